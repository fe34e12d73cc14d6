//! The one page that a reviewer signs and an agent builds from.
//!
//! It is made from `.progress.md` alone, so it reads the same in every clone and at any commit.

use super::places::{self, Site};
use super::prose::{code_list, is_catalogs_pick, is_from_request, lead_in, one_line, sentence};
use crate::document::outline::{self, Kind};
use crate::document::{
    Approach, Decision, Entry, Origin, Progress, Stage, StageRecord, Status, Task, escape,
};
use crate::language::Quantity;

/// How much of a pasted request is quoted.
const REQUEST_LINES: usize = 8;

/// Where the page stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Alone,
    /// In a pull request's comment, below a heading of this level that names the spec. What is
    /// assumed or open comes first.
    Review {
        below: usize,
    },
}

pub fn markdown(name: &str, progress: &Progress, setting: Setting) -> String {
    // A pitch stands apart from the change that grew out of it.
    let stages = || progress.stages.iter();
    let is_pitch = stages().all(|record| record.stage == Stage::Idea);
    let records: Vec<_> = stages()
        .filter(|record| is_pitch || record.stage != Stage::Idea)
        .collect();
    let staged = records.iter().flat_map(|record| &record.decisions);
    let decisions: Vec<_> = (progress.unstaged.iter().chain(staged))
        .filter(|made| !made.answer.is_empty())
        .collect();
    let goal = progress.goal.as_deref().unwrap_or("No goal yet");
    let sites = places::gather(&records);
    let chosen = records.iter().filter_map(|record| record.approach.as_ref());
    let tasks: Vec<_> = chosen.flat_map(Approach::tasks).collect();
    let entries = |list: fn(&StageRecord) -> &Vec<Entry>| {
        let entries = records.iter().flat_map(|record| list(record));
        let entries = entries.filter(|entry| !super::is_skipped(&entry.text));
        entries.map(|entry| item(&entry.text)).collect()
    };
    let mut sections: Vec<(&str, Vec<String>)> = vec![
        ("Request", request(progress)),
        (
            "Decisions",
            decisions
                .iter()
                .flat_map(|made| decision(made, &tasks))
                .collect(),
        ),
        ("Approach", approaches(&records)),
        (
            "Places",
            sites
                .iter()
                .filter(|site| !site.place.guessed)
                .map(|site| item(&site.place.to_string()))
                .collect(),
        ),
        ("Guards", entries(|record| &record.guards)),
        ("Out of scope", entries(|record| &record.out_of_scope)),
        (
            "Assumed or open",
            doubts(goal, &records, &decisions, &sites),
        ),
    ];
    let mut blocks = Vec::new();
    let level = match setting {
        Setting::Alone => {
            blocks.push(format!("# {}", escape(name)));
            1
        }
        Setting::Review { below } => {
            sections.rotate_right(1);
            below
        }
    };
    blocks.push(escape(&sentence(goal)));
    if progress.status != Status::Active {
        blocks.push(format!("This spec is closed as {}.", progress.status));
    }
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        blocks.push(format!("{} {heading}", "#".repeat(level + 1)));
        blocks.push(lines.join("\n"));
    }
    blocks.join("\n\n") + "\n"
}

fn item(text: &str) -> String {
    format!("- {}", escape(&one_line(text)))
}

fn below(text: &str) -> String {
    format!("  {}", item(text))
}

fn titled(title: &str, text: &str) -> String {
    let parts = [
        (!title.is_empty()).then(|| format!("**{}**", escape(title))),
        (!text.is_empty()).then(|| escape(&sentence(text))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The request's first paragraphs of prose, each whole.
fn request(progress: &Progress) -> Vec<String> {
    let text = progress.request.as_deref().unwrap_or_default();
    let (mut lines, mut is_cut) = (Vec::new(), false);
    let blocks = outline::parse("", text).unwrap_or_default();
    for block in &blocks {
        let quoted: Vec<_> = match block.kind {
            Kind::Heading(_) => vec![format!("**{}**", escape(&one_line(&block.text)))],
            Kind::Paragraph => vec![escape(&one_line(&block.text))],
            Kind::List => block.items.iter().map(|it| item(&it.text)).collect(),
            _ => {
                is_cut |= !block.text.is_empty();
                continue;
            }
        };
        if lines.len() + quoted.len() > REQUEST_LINES {
            is_cut = true;
            break;
        }
        is_cut |= block.items.iter().any(|it| !it.items.is_empty());
        lines.extend(quoted.iter().map(|line| format!("> {line}")));
        lines.push(">".to_owned());
    }
    // A heading whose text was cut off says nothing.
    while lines
        .pop_if(|last| last == ">" || last.starts_with("> **"))
        .is_some()
    {}
    if is_cut {
        lines.extend((!lines.is_empty()).then(String::new));
        lines.push("The whole request is in `.progress.md`.".to_owned());
    }
    lines
}

fn decision(made: &Decision, tasks: &[Task]) -> Vec<String> {
    let mut brought = made.consequences();
    // The approach's steps give the files of the decisions that they carry out.
    let is_placed = |path: &String| {
        let mut serving = tasks.iter().filter(|it| it.topics.contains(&made.topic));
        serving.any(|it| it.files.contains(path))
    };
    if brought.places.iter().all(is_placed) {
        brought.places.clear();
    }
    let is_said = |text: &str| {
        let text = text.trim_end_matches('.');
        brought.requirement.contains(text) || brought.acceptance.contains(text)
    };
    let remarks = made.remarks().filter(|remark| !is_said(&remark.text));
    let labelled = [
        ("", brought.requirement.clone()),
        ("Check: ", brought.acceptance.clone()),
        ("If it fails: ", brought.failure.clone()),
        ("To do: ", brought.task.clone()),
        ("In: ", code_list(&brought.places)),
        ("Not in: ", code_list(&brought.left_out)),
    ];
    let labelled = labelled
        .iter()
        .filter(|(_, text)| !text.is_empty() && sentence(text) != sentence(&made.answer));
    let mut first = format!("- {}", titled(&lead_in(made), &made.answer));
    if matches!(made.origin, Origin::Assumed | Origin::Inferred) {
        first += &format!(" ({})", made.origin);
    }
    std::iter::once(first)
        .chain(remarks.map(|remark| below(&remark.to_string())))
        .chain(labelled.map(|(label, text)| below(&format!("{label}{text}"))))
        .collect()
}

fn approaches(records: &[&StageRecord]) -> Vec<String> {
    let mut blocks = Vec::new();
    for approach in records.iter().filter_map(|record| record.approach.as_ref()) {
        let name = match approach.origin {
            Origin::Assumed => format!("{} (assumed)", approach.name),
            _ => approach.name.clone(),
        };
        let mut paragraph = titled(&sentence(&name), &approach.description);
        let terms = [("Gain", approach.gain()), ("Cost", approach.cost())];
        let terms = terms
            .into_iter()
            .filter_map(|(label, text)| Some(format!("{label}: {}", text?)));
        let remarks = (approach.details.iter())
            .filter(|detail| detail.is_remark() && detail.label != Approach::NOT_CHOSEN);
        for text in terms.chain(remarks.map(ToString::to_string)) {
            paragraph = format!("{paragraph} {}", escape(&sentence(&text)));
        }
        blocks.push(paragraph);
        let steps: Vec<_> = (1..)
            .zip(approach.tasks())
            .map(|(number, mut task)| {
                task.files.retain(|path| !task.text.contains(path));
                let text = match code_list(&task.files).as_str() {
                    "" => sentence(&task.text),
                    files => format!("{} ({files}).", task.text.trim_end_matches('.')),
                };
                format!("{number}. {}", escape(&one_line(&text)))
            })
            .collect();
        blocks.extend((!steps.is_empty()).then(|| steps.join("\n")));
    }
    Vec::from_iter((!blocks.is_empty()).then(|| blocks.join("\n\n")))
}

/// What a reviewer must not take as settled.
fn doubts(
    goal: &str,
    records: &[&StageRecord],
    decisions: &[&Decision],
    sites: &[Site],
) -> Vec<String> {
    let topics = |holds: fn(&Decision) -> bool| {
        let found = decisions.iter().filter(|made| holds(made));
        found.map(|made| made.topic.clone()).collect::<Vec<_>>()
    };
    let mut assumed = topics(|made| made.origin == Origin::Assumed);
    let approaches = records.iter().filter_map(|record| record.approach.as_ref());
    assumed.extend(
        approaches
            .filter(|approach| approach.origin == Origin::Assumed)
            .map(|approach| format!("the approach \"{}\"", approach.name)),
    );
    // A pack's option has nothing to check without a requirement, or the user's words below it.
    let unchecked = topics(|made| {
        let states_a_rule = made.requirement().is_some()
            || !is_catalogs_pick(made)
            || made.remarks().next().is_some();
        states_a_rule && made.acceptance().is_none() && !is_from_request(made)
    });
    let guessed = sites.iter().filter(|site| site.place.guessed);
    let guessed: Vec<_> = guessed.map(|site| site.place.path.clone()).collect();
    let lists = [
        ("Assumed, and chosen by nobody", assumed.join("; ")),
        ("Places guessed by a search", code_list(&guessed)),
        ("No check is written yet for", unchecked.join("; ")),
    ];
    let unfinished = (records.iter().filter(|record| !record.is_confirmed()))
        .map(|record| format!("The {} interview is not confirmed yet.", record.stage));
    let lists = (lists.into_iter().filter(|(_, list)| !list.is_empty()))
        .map(|(label, list)| sentence(&format!("{label}: {list}")));
    let open = records.iter().flat_map(|record| &record.open_questions);
    let open = open.map(|entry| format!("Open: {}", entry.text));
    let clashes = decisions.iter().filter_map(|made| {
        let number = Quantity::of(goal)?.number.to_string();
        (made.meta.get(Decision::IN_PLACE_OF) == Some(&number))
            .then(|| format!("The goal still says {number}, but the decision is \"{made}\"."))
    });
    let lines = unfinished.chain(clashes).chain(open).chain(lists);
    lines.map(|line| item(&line)).collect()
}
