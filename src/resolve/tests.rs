use std::collections::BTreeMap;

use proptest::prelude::*;

use super::spec::{self, Versions};
use super::*;
use crate::document::{Decision, Entry, Ledger, Marker, Origin, Progress};

/// Merges one file, answering `choice`. Gives the text, and how many questions were asked.
fn merge_one(texts: [&str; 3], choice: Option<Choice>) -> (String, usize) {
    let mut files = [Versions {
        path: "file.md".to_owned(),
        texts: texts.map(str::to_owned),
        by_hand: None,
    }];
    spec::renumber(&mut files, Side::Theirs).unwrap();
    let mut asked = 0;
    let mut merged = spec::merge(&files, &mut |_| {
        asked += 1;
        Ok(choice)
    });
    (merged.as_mut().unwrap().remove(0).text, asked)
}

fn clean(texts: [&str; 3]) -> String {
    let (text, asked) = merge_one(texts, None);
    assert_eq!(asked, 0, "{text}");
    text
}

const STAGE: &str =
    "### Goal Interview\n\n<!-- spec v1 confirmed -->\n\n- Store: Redis\n- Rate: 10\n";

#[test]
fn a_decision_stays_out_of_a_list_that_the_other_side_began() {
    let guards = "\n**Guards:**\n\n- Tests required\n";
    let (listed, decided) = (format!("{STAGE}{guards}"), format!("{STAGE}- Owner: Ann\n"));
    assert_eq!(
        clean([STAGE, &listed, &decided]),
        format!("{decided}{guards}")
    );
    assert_eq!(
        clean([STAGE, &decided, &listed]),
        format!("{decided}{guards}")
    );
}

#[test]
fn only_the_item_that_both_changed_is_asked_about() {
    let ours = STAGE.replace("Redis", "Memory").replace("10", "20");
    let theirs = STAGE.replace("Redis", "SQL");
    let versions = [STAGE, &ours, &theirs];
    assert_eq!(
        merge_one(versions, Some(Choice::Theirs)),
        (theirs.replace("10", "20"), 1)
    );
    let markers = "<<<<<<< ours\n- Store: Memory\n=======\n- Store: SQL\n>>>>>>> theirs\n";
    assert_eq!(
        merge_one(versions, None).0,
        ours.replace("- Store: Memory\n", markers)
    );
}

#[test]
fn deleting_what_the_other_side_changed_is_a_disagreement() {
    let (ours, theirs) = (
        STAGE.replace("- Store: Redis\n", ""),
        STAGE.replace("Redis", "SQL"),
    );
    assert_eq!(
        merge_one([STAGE, &ours, &theirs], Some(Choice::Ours)),
        (ours, 1)
    );
}

#[test]
fn the_further_marker_and_a_persons_summary_stay() {
    let summary = |words: &str| {
        format!(
            "\n**Summary:** {words}<!-- sum={} -->\n",
            crate::document::digest(words)
        )
    };
    let base = STAGE.replace("confirmed", "understand") + &summary("One.");
    let ours = STAGE.replace("confirmed", "propose off=cache") + &summary("Two.");
    let theirs = format!("{STAGE}\n**Summary:** Mine.\n");
    assert_eq!(
        clean([&base, &ours, &theirs]),
        theirs.replace("confirmed", "confirmed off=cache")
    );
}

#[test]
fn rows_links_and_front_matter_are_merged_too() {
    let base = "---\na: b\n---\n# T\n\n| Id | Text |\n|---|---|\n| FR-1 | One |\n\nSee [it](a.md).\n\n[x]: y\n";
    let row = |text: &str| base.replace("One |\n", &format!("One |\n{text}"));
    let ours = row("| FR-2 | Ours |\n").replace("a.md", "b.md");
    let theirs = row("| FR-2 | Theirs |\n") + "\nFR-2 and FR-20 matter.\n";
    assert_eq!(
        clean([base, &ours, &theirs]),
        row("| FR-2 | Ours |\n| FR-3 | Theirs |\n").replace("a.md", "b.md")
            + "\nFR-3 and FR-20 matter.\n"
    );
}

#[test]
fn a_renumbered_section_takes_its_tasks_along() {
    let base = "## 1. Build\n\n- [ ] 1.1 Write it\n";
    let ours = format!("{base}\n## 2. Check\n\n- [ ] 2.1 Test it\n");
    let theirs = format!("{base}\n## 2. Finish\n\n- [ ] 2.1 Ship version 2.1\n");
    assert_eq!(
        clean([base, &ours, &theirs]),
        format!("{ours}\n## 3. Finish\n\n- [ ] 3.1 Ship version 2.1\n")
    );
}

#[test]
fn each_number_in_a_list_of_tasks_is_a_citation() {
    let renames = [("1.6".to_owned(), "1.7".to_owned())].into();
    assert_eq!(
        ids::rename("Tasks 1.6, 1.5, and 1.6 need Django 1.6.", &renames),
        "Tasks 1.7, 1.5, and 1.7 need Django 1.6."
    );
}

#[test]
fn an_item_that_one_side_renumbered_is_still_the_same_item() {
    let base = "- [ ] 1.1 Audit\n";
    let renumbered = "- [ ] 1.1 Email\n- [ ] 1.2 Audit\n";
    let ticked = "- [x] 1.1 Audit\n- [ ] 1.2 Limit, after task 1.1\n";
    let merged = "- [ ] 1.1 Email\n- [x] 1.2 Audit\n- [ ] 1.3 Limit, after task 1.2\n";
    assert_eq!(clean([base, renumbered, ticked]), merged);
    assert_eq!(clean([base, ticked, renumbered]), merged);
}

#[test]
fn no_item_follows_another_to_an_id_that_is_in_use() {
    let old = tree::Tree::parse("", "- [ ] 1.1 A\n- [ ] 1.2 B\n- [ ] 1.3 C\n").unwrap();
    let new = tree::Tree::parse("", "- [ ] 1.2 A\n- [ ] 1.3 B\n- [ ] 1.4 D\n").unwrap();
    assert!(ids::moved(&old, &new).is_empty());
}

/// A spec on one branch, which is revised as the tool would revise it.
#[derive(Clone, Debug)]
struct Branch {
    answers: BTreeMap<usize, String>,
    /// The decisions, the requirements and the tasks.
    texts: [String; 3],
}

#[derive(Clone, Debug)]
enum Change {
    Answer(usize),
    Remove(usize),
    Tick(usize),
    EditRequirement(usize),
    AddNote(usize),
    AddGuard,
}

fn key(topic: usize) -> String {
    format!("pack.t{topic}")
}

impl Branch {
    fn start() -> Self {
        let mut branch = Self {
            answers: (0..4)
                .map(|topic| (topic, format!("first{topic}")))
                .collect(),
            texts: [Progress::blank("a"), String::new(), String::new()],
        };
        branch.update();
        branch
    }

    fn edit_progress(&mut self, edit: impl FnOnce(&mut crate::document::StageRecord)) {
        let mut progress = Progress::parse("", &self.texts[0]).unwrap();
        edit(progress.stage_mut(Stage::Goal));
        self.texts[0] = progress.splice_into("", &self.texts[0]).unwrap();
    }

    fn update(&mut self) {
        let answers = self.answers.clone();
        self.edit_progress(|record| {
            let decision = |(topic, answer): (&usize, &String)| {
                Decision::new(
                    &key(*topic),
                    &format!("Topic {topic}"),
                    answer,
                    Origin::Typed,
                )
            };
            record.decisions = answers.iter().map(decision).collect();
            record.marker = Marker::Confirmed;
        });
        let [requirements, tasks] = [1, 2].map(|at| Generated::read("", &self.texts[at]).unwrap());
        let [mut ids, mut numbers] = [&requirements, &tasks].map(|it| it.ledger.clone().unwrap());
        let (mut required, mut work) = (
            "# R\n\n## Functional\n\n".to_owned(),
            "# T\n\n## Work\n\n".to_owned(),
        );
        let mut all = Vec::new();
        for (topic, answer) in &answers {
            let (key, words) = (key(*topic), format!("Build t{topic} as {answer}"));
            let (id, tag) = (ids.number("FR-", &key, None), Ledger::tag(&key));
            required +=
                &format!("- **{id}** Require t{topic} as {answer} {tag}\n  - Check {answer}\n");
            let number = numbers.number("1.", &key, Some(&words));
            work += &format!("- [ ] {number} {words} {tag}\n  - _Requirements: {id}_\n");
            all.push(id);
        }
        let last = numbers.number("1.", "all", None);
        work += &format!(
            "- [ ] {last} Test {}\n  - _Requirements: {}_\n",
            Ledger::tag("all"),
            all.join(", ")
        );
        self.texts[1] = requirements.merge(&required, ids, "abc").unwrap().0;
        self.texts[2] = tasks.merge(&work, numbers, "abc").unwrap().0;
    }

    fn edit_line(&mut self, file: usize, holds: &str, edit: impl Fn(&str) -> String) {
        if let Some(line) = self.texts[file].lines().rfind(|line| line.contains(holds)) {
            self.texts[file] = self.texts[file].replacen(line, &edit(line), 1);
        }
    }

    /// `word` is found nowhere else.
    fn apply(&mut self, change: &Change, word: &str) {
        match *change {
            Change::Answer(topic) => drop(self.answers.insert(topic, word.to_owned())),
            Change::Remove(topic) => drop(self.answers.remove(&topic)),
            Change::Tick(topic) => self.edit_line(2, &format!("Build t{topic} "), |it| {
                it.replace("[ ]", "[x]")
            }),
            Change::EditRequirement(topic) => {
                self.edit_line(1, &format!("Require t{topic} "), |it| {
                    format!("{it} {word}")
                })
            }
            Change::AddNote(file) => self.edit_line(file, "## ", |it| format!("{it}\n\n{word}")),
            Change::AddGuard => {
                self.edit_progress(|it| it.guards.push(Entry::new(word, Default::default())))
            }
        }
        self.update();
    }
}

fn changes() -> impl Strategy<Value = Vec<Change>> {
    let change = prop_oneof![
        4 => (0..8_usize).prop_map(Change::Answer),
        1 => (1..8_usize).prop_map(Change::Remove),
        2 => (0..8_usize).prop_map(Change::Tick),
        1 => (0..8_usize).prop_map(Change::EditRequirement),
        1 => (1..3_usize).prop_map(Change::AddNote),
        1 => Just(Change::AddGuard),
    ];
    prop::collection::vec(change, 0..6)
}

#[test]
fn a_finished_task_keeps_its_note_and_not_our_citation_of_what_is_gone() {
    let mut branches = [Branch::start(), Branch::start(), Branch::start()];
    branches[1].apply(&Change::Remove(1), "");
    branches[2].edit_line(2, "Build t1 ", |it| {
        it.replace("[ ]", "[x]") + "\n  - Note: shipped"
    });
    let merged = clean(branches.each_ref().map(|it| it.texts[2].as_str()));
    assert!(
        merged.contains("Note: shipped") && !merged.contains("FR-2"),
        "{merged}"
    );
}

/// The topic whose decision or requirement a change is about.
fn topic(change: &Change) -> Option<usize> {
    match *change {
        Change::Answer(topic) | Change::Remove(topic) | Change::EditRequirement(topic) => {
            Some(topic)
        }
        _ => None,
    }
}

fn merge_branches(ours: &[Change], theirs: &[Change]) -> ([Branch; 3], [String; 3], usize) {
    let mut branches = [Branch::start(), Branch::start(), Branch::start()];
    for (side, changes) in [(Side::Ours, ours), (Side::Theirs, theirs)] {
        for (at, change) in changes.iter().enumerate() {
            branches[side as usize].apply(change, &format!("{side}{at}"));
        }
    }
    let mut files = [0, 1, 2].map(|file| Versions {
        path: format!("{file}.md"),
        texts: branches.each_ref().map(|it| it.texts[file].clone()),
        by_hand: None,
    });
    spec::renumber(&mut files, Side::Theirs).unwrap();
    let merged = spec::merge(&files, &mut |_| Ok(None)).unwrap();
    let open = merged.iter().map(|it| it.open).sum();
    (
        branches,
        [0, 1, 2].map(|file| merged[file].text.clone()),
        open,
    )
}

fn has_ticked(tasks: &str, line: &str) -> bool {
    let words = line.split_once("Build").map_or("Test", |(_, words)| words);
    tasks
        .lines()
        .any(|it| it.contains("[x]") && it.ends_with(words))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn revisions_of_different_decisions_merge_unasked(ours in changes(), mut theirs in changes()) {
        theirs.retain(|it| topic(it).is_none() || ours.iter().all(|own| topic(own) != topic(it)));
        let ([base, ours, theirs], texts, open) = merge_branches(&ours, &theirs);
        let all = texts.concat();
        prop_assert_eq!(open, 0, "{}", all);

        let mut answers = ours.answers.clone();
        for topic in (0..8).filter(|it| theirs.answers.get(it) != base.answers.get(it)) {
            answers.remove(&topic);
            answers.extend(theirs.answers.get(&topic).map(|it| (topic, it.clone())));
        }
        let progress = Progress::parse("", &texts[0]).unwrap();
        let mut decided: Vec<_> = progress.decisions().map(|it| (it.key(), it.answer.clone(), it.origin)).collect();
        decided.sort_by(|a, b| a.0.cmp(&b.0));
        let wanted = answers.iter().map(|(topic, answer)| (key(*topic), answer.clone(), Origin::Typed));
        prop_assert_eq!(decided, wanted.collect::<Vec<_>>());

        for text in &texts[1..] {
            let mut ids: Vec<_> = text.lines().filter_map(ids::defined_by).collect();
            ids.sort_unstable();
            prop_assert!(ids.windows(2).all(|pair| pair[0] != pair[1]), "{text}");
        }
        // An update finds every item, id and citation in place, and changes at most their order.
        let mut updated = Branch { answers, texts: texts.clone() };
        updated.update();
        for (merged, updated) in texts.iter().zip(&updated.texts) {
            let words = |text: &str| {
                let lines = text.lines().filter(|line| !line.starts_with("<!--"));
                let words = lines.flat_map(|line| line.split([' ', ',', '_'])).filter(|it| !it.is_empty());
                let mut words: Vec<_> = words.map(str::to_owned).collect();
                words.sort();
                words
            };
            prop_assert!(words(merged) == words(updated), "{merged}\nbecame\n{updated}");
        }
    }

    #[test]
    fn no_decision_tick_or_hand_edit_is_lost(ours in changes(), theirs in changes()) {
        let (branches, texts, _) = merge_branches(&ours, &theirs);
        for (side, changes) in [(Side::Ours, &ours), (Side::Theirs, &theirs)] {
            let branch = &branches[side as usize];
            for (at, change) in changes.iter().enumerate() {
                let word = format!("{side}{at}");
                let file = match *change {
                    Change::EditRequirement(_) => 1,
                    Change::AddNote(file) => file,
                    _ => 0,
                };
                let is_kept = !branch.texts[file].contains(&word) || texts[file].contains(&word);
                prop_assert!(is_kept, "no {word} in\n{}", texts[file]);
            }
            for line in branch.texts[2].lines().filter(|line| line.contains("[x]")) {
                prop_assert!(has_ticked(&texts[2], line), "no {line} in\n{}", texts[2]);
            }
        }
        // Nor does a tick spread to words that nobody ticked.
        for line in texts[2].lines().filter(|line| line.contains("[x]")) {
            prop_assert!(branches.iter().any(|it| has_ticked(&it.texts[2], line)), "{}", texts[2]);
        }
    }
}
