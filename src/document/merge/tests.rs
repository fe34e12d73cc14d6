use proptest::prelude::*;

use super::*;

/// Writes `tasks`, each a name and its words, over `text`, under the heading `Work`.
fn write(text: &str, tasks: &[(&str, &str)]) -> (String, Vec<Proposal>) {
    let document = Generated::read("tasks.md", text).unwrap();
    let mut ledger = document.ledger.clone().unwrap();
    let mut rendered = "# Tasks\n\n## Work\n\n".to_owned();
    for (name, words) in tasks {
        let id = ledger.number("1.", name, Some(words));
        rendered += &format!(
            "- [ ] {id} {words} {}\n\n  - For {name}\n",
            Ledger::tag(name)
        );
    }
    rendered += "\n## End\n\nDone.\n";
    document.merge(&rendered, ledger, "abc").unwrap()
}

/// The text above the ledger, without notes.
fn body(text: &str) -> String {
    let above = text.split("<!-- spec wrote").next().unwrap();
    let lines = above.split_inclusive('\n');
    let kept = lines.filter(|line| notes::Note::parse(line).is_none());
    let mut kept: Vec<_> = kept.collect();
    kept.dedup_by(|line, last| line.trim().is_empty() && last.trim().is_empty());
    kept.concat()
}

const BOTH: [(&str, &str); 2] = [("a", "One"), ("b", "Two")];

#[test]
fn a_new_document_has_no_tags_and_no_empty_section() {
    assert_eq!(
        body(&write("", &BOTH).0),
        "# Tasks\n\n<!-- spec v1 basis=abc -->\n\n## Work\n\n- [ ] 1.1 One\n  - For a\n- [ ] 1.2 Two\n  - For b\n\n## End\n\nDone.\n\n"
    );
    assert!(!write("", &[]).0.contains("Work"));
}

#[test]
fn ids_stay_and_are_never_given_to_another_item() {
    let text = write("", &BOTH).0;
    let text = write(&text, &[("c", "Three"), ("a", "First")]).0;
    assert!(
        body(&text).contains(
            "## Work\n\n- [ ] 1.3 Three\n  - For c\n- [ ] 1.1 First\n  - For a\n\n## End"
        ),
        "{text}"
    );
    assert!(write(&text, &BOTH).0.contains("1.2 Two"));
}

#[test]
fn an_edited_item_stays_and_its_change_is_proposed() {
    let text = write("", &BOTH).0.replace("One", "Mine");
    assert_eq!(write(&text, &BOTH), (text.clone(), vec![]));
    let (changed, proposals) = write(&text, &[("a", "First"), ("b", "Second")]);
    assert_eq!(body(&changed), body(&text).replace("Two", "Second"));
    assert_eq!(
        proposals,
        [Proposal::Write("- [ ] 1.1 First\n  - For a\n".to_owned())]
    );
    let (kept, proposals) = write(&text, &BOTH[1..]);
    assert_eq!(body(&kept), body(&text));
    assert_eq!(proposals, [Proposal::Drop("1.1".to_owned())]);
}

#[test]
fn a_deleted_item_does_not_come_back() {
    let text = write("", &BOTH).0.replace("- [ ] 1.1 One\n  - For a\n", "");
    assert_eq!(write(&text, &BOTH), (text, vec![]));
}

#[test]
fn a_ticked_task_stays_and_its_new_work_is_another_task() {
    let text = write("", &BOTH).0.replace("[ ] 1.1", "[x] 1.1");
    assert_eq!(write(&text, &BOTH).0, text);
    let changed = write(&text, &[("a", "First"), ("b", "Two")]).0;
    assert!(
        body(&changed).contains("- [x] 1.1 One\n- [ ] 1.3 First\n"),
        "{changed}"
    );
}

#[test]
fn a_section_goes_with_its_last_item_unless_a_person_wrote_in_it() {
    let text = write("", &BOTH).0;
    let emptied = write(&text, &[]).0;
    assert_eq!(body(&emptied), body(&write("", &[]).0));
    assert_eq!(body(&write(&emptied, &BOTH).0), body(&text));
    let noted = text.replace("## End", "A note.\n\n## End");
    assert!(body(&write(&noted, &[]).0).contains("## Work\n\nA note.\n\n## End"));
}

#[test]
fn reformatting_is_no_edit_and_its_style_is_followed() {
    let styled = |text: &str| {
        text.replace("- ", "* ")
            .replace("--* ", "-- ")
            .replace("<!-* ", "<!-- ")
            .replace('\n', "\r\n")
    };
    let text = styled(&write("", &BOTH).0.replace("Two", "**Two**"));
    let (changed, proposals) = write(&text, &[("a", "One"), ("b", "Second"), ("c", "Three")]);
    let expected = write("", &[("a", "One"), ("b", "Second"), ("c", "Three")]).0;
    assert_eq!(
        (body(&changed), proposals),
        (styled(&body(&expected)), vec![])
    );
}

#[test]
fn a_persons_id_is_not_given_out() {
    let text = write("", &BOTH)
        .0
        .replace("\n## End", "- [ ] 1.7 Mine\n\n## End");
    assert!(
        write(&text, &[("c", "Three")])
            .0
            .contains("- [ ] 1.8 Three")
    );
}

#[test]
fn a_change_is_noted_above_its_item_and_leaves_the_ledger_alone() {
    let text = write("", &BOTH).0;
    let changed = write(&text, &[("a", "One"), ("b", "Second")]).0;
    let new: Vec<_> = changed.lines().filter(|it| !text.contains(it)).collect();
    assert!(matches!(new[..], [note, "- [ ] 1.2 Second"] if note.starts_with("<!-- spec rewrote")));
    assert_eq!(write(&changed, &BOTH).0, text);
}

#[test]
fn an_item_that_was_added_later_and_then_deleted_stays_deleted() {
    let text = write(&write("", &BOTH[..1]).0, &BOTH).0;
    let text = text.replace("- [ ] 1.2 Two\n  - For b\n", "");
    assert_eq!(write(&text, &BOTH), (text, vec![]));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_persons_lines_survive_any_revision(
        at in 1..14_usize,
        before in prop::sample::subsequence(vec![("a", "One"), ("b", "Two"), ("c", "Three")], 0..=3),
        after in prop::sample::subsequence(vec![("c", "Third"), ("a", "One"), ("d", "Four")], 0..=3),
        mine in prop::sample::select(vec!["- Mine", "  - Mine", "\nMine\n", "\n## Mine\n", "\n[mine]: a\n", "\n```\nMine\n```\n"]),
    ) {
        let text = write("", &before).0;
        let mut lines: Vec<_> = text.split('\n').collect();
        lines.insert(at.min(lines.len() - 2), mine);
        let once = write(&lines.join("\n"), &after).0;
        prop_assert!(once.contains(mine.trim()), "{once}");
        prop_assert_eq!(write(&once, &after), (once.clone(), vec![]));
    }
}
