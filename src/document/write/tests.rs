use proptest::prelude::*;

use crate::document::*;

const EXAMPLE: &str = "\
# Progress: login

## Original Goal

Limit logins

## Interview Responses

### Goal Interview

<!-- spec v1 confirmed -->

- Limit key: Per account <!-- rate-limit.key picked option=both future=\"kept as is\" -->
- Chosen approach: Extend the throttle -- reuse `throttle.py`
  - Not chosen: Limit at the proxy -- cannot count per account
- Location: here

**Guards:**

- No new dependencies

## Learnings

Theirs.
";

fn changed(text: &str, change: impl FnOnce(&mut Progress)) -> String {
    let mut progress = Progress::parse("f", text).unwrap();
    change(&mut progress);
    progress.splice_into("f", text).unwrap()
}

fn answer(text: &str, stage: Stage, words: &str) -> String {
    changed(text, |progress| {
        progress.stage_mut(stage).decisions.push(Decision::new(
            "a.b",
            "Topic",
            words,
            Origin::Typed,
        ))
    })
}

fn only_adds_lines(before: &str, after: &str) -> bool {
    let mut lines = after.split_inclusive('\n');
    before.split_inclusive('\n').all(|line| {
        lines.any(|other| other == line || (!line.ends_with('\n') && other.starts_with(line)))
    })
}

#[test]
fn a_new_file_has_every_part_in_order() {
    let text = changed(&Progress::blank("x"), |progress| {
        progress.goal = Some("Do it".into());
        let record = progress.stage_mut(Stage::Goal);
        record
            .guards
            .push(Entry::new("Tests required", Comment::default()));
        record
            .facts
            .push(Entry::new("CI: none found", Comment::default()));
        record.approach = Some(Approach::new(
            "goal.small",
            "Small -- edit `a.rs`",
            Origin::Picked,
        ));
        record.summary = Some("Short.".into());
        record.waiting = Some(Comment::default().with("id", "recap"));
    });
    insta::assert_snapshot!(answer(&text, Stage::Goal, "words"));
}

#[test]
fn adding_and_removing_restores_every_byte() {
    let grown = changed(EXAMPLE, |progress| {
        progress.status = Status::Done;
        let record = progress.stage_mut(Stage::Goal);
        record.decisions[0]
            .details
            .push(Detail::new("Reason", "why not"));
        record
            .open_questions
            .extend(["One?", "Two?"].map(|text| Entry::new(text, Comment::default())));
        record.waiting = Some(Comment::default().with("id", "x"));
    });
    assert!(only_adds_lines(EXAMPLE, &grown));
    assert_eq!(
        Progress::parse("f", EXAMPLE)
            .unwrap()
            .splice_into("f", &grown)
            .unwrap(),
        EXAMPLE
    );
}

#[test]
fn crlf_stays_crlf() {
    let text = "## Interview Responses\r\n\r\n### Goal Interview\r\n- Storage: SQLite\r\n";
    let after = answer(text, Stage::Design, "x");
    assert_eq!(
        Progress::parse("f", &after).unwrap().stages[0].decisions[0].answer,
        "SQLite"
    );
    assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
    assert_eq!(after.matches("Interview Responses").count(), 1);
}

#[test]
fn structure_inside_a_fence_is_not_structure() {
    let text = "~~~~\n~~~\n## Interview Responses\n- Queue: Kafka\n~~~~\n";
    assert_eq!(Progress::parse("f", text).unwrap(), Progress::default());
    assert!(
        answer(text, Stage::Goal, "x").starts_with(&format!("{text}\n## Interview Responses\n"))
    );
}

#[test]
fn a_heading_keeps_its_spelling_and_lists_their_bullet() {
    let text = "## interview responses\n\n### GOAL interview (from start.md)\n\n* **Access**: none of the guests may export\n\n  \n ## Next\n";
    let after = answer(&answer(text, Stage::Goal, "x"), Stage::Tasks, "y");
    assert!(only_adds_lines(text, &after), "{after}");
    assert!(
        after.contains("export\n* Topic: x") && !after.contains("Interview Responses"),
        "{after}"
    );
}

#[test]
fn an_edited_answer_becomes_written() {
    let text = answer("", Stage::Goal, "one two");
    let origin = |text: &str| Progress::parse("f", text).unwrap().stages[0].decisions[0].origin;
    assert_eq!(
        origin(&text.replace("one two", "one\n  two")),
        Origin::Typed
    );
    assert_eq!(origin(&text.replace("one two", "three")), Origin::Written);
}

#[test]
fn what_cannot_be_written_safely_is_refused_with_its_line() {
    let mut progress = Progress::default();
    progress.stage_mut(Stage::Goal);
    for (text, message) in [
        ("# T\n\n```\nopen", "f:3: new lines would not read back"),
        (
            "a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> x\n",
            "f:2: a merge left conflict markers",
        ),
        (
            "<!-- spec waiting\n\n- A: b <!-- c -->\n",
            "f:1: this comment is not closed",
        ),
        (
            "\n<!-- spec v2 confirmed -->\n",
            "f:2: written in format v2",
        ),
    ] {
        let error = progress.splice_into("f", text).unwrap_err();
        assert!(error.message.starts_with(message), "{error}");
    }
}

#[test]
fn a_detail_is_indented_as_far_as_its_decision_needs() {
    for bullet in ["-\t", "-   ", "  * ", "10. ", "1)  "] {
        let text = format!("### Goal Interview\n\n{bullet}Speed: fast\n");
        let after = changed(&text, |progress| {
            progress.stages[0].decisions[0]
                .details
                .push(Detail::new("How fast", "1 s"));
        });
        assert!(after.starts_with(&text), "{after}");
    }
}

#[test]
fn words_beside_our_comments_stay() {
    let text = "### Goal Interview\r\n\r\n<!-- spec v1 propose --> ask Ada\r\n\r\nWhy? <!-- spec waiting -->\r\n";
    let after = changed(text, |progress| {
        progress.stages[0].marker = Marker::Confirm;
        progress.stages[0].waiting = None;
    });
    assert_eq!(
        after,
        text.replace("propose", "confirm")
            .replace("<!-- spec waiting -->", "")
    );
}

#[test]
fn only_a_summary_that_is_still_ours_is_replaced() {
    let summed = |text: &str, words: &str| {
        changed(text, |progress| {
            progress.stage_mut(Stage::Design).summary = Some(words.into())
        })
    };
    let ours = summed("", "First try.");
    assert_eq!(summed(&ours, "Second try."), summed("", "Second try."));
    for theirs in [
        &ours.replace("First", "My"),
        "### Design Interview\n\nSummary: we talked.\n",
    ] {
        assert_eq!(summed(theirs, "Second try."), theirs);
    }
}

/// Pieces of the format, which random characters alone would never spell.
const PIECES: &str = "\n¦\n¦\n\n¦\r\n¦\r¦\n- ¦\n- ¦\n  - ¦\n\t- ¦\n1. ¦\n* ¦\n-\t¦\n- [x] ¦\n> ¦\n    ¦\n```¦\n---\n¦\n===\n¦\
    \n| a |\n|-|\n¦\n# T\n¦\n## Goal\n¦\n## Interview Responses\n¦\n### Goal Interview\n¦\n###Design interview\n¦\n#### Guards\n¦\
    \n**Guards:**\n¦\n**Open questions**\n¦\n**Codebase facts:**\n¦\n**Summary:** ¦Chosen approach: ¦Topic: ¦ -- ¦a¦é¦\u{A0}¦\u{3000}¦\u{FEFF}¦\u{C}¦\
    <!-- ¦ -->¦\n<!-- spec v1 propose -->\n¦\n<!-- spec v1 done -->\n¦<!-- spec waiting a=\"¦ <!-- a.b typed sum=1 -->¦`¦**¦[¦]: ¦<div>¦ (`a:1`)";

fn any_file() -> impl Strategy<Value = String> {
    let pieces = prop::sample::select(Vec::from_iter(PIECES.split('¦').map(str::to_owned)));
    let piece = prop_oneof![30 => pieces, 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

fn any_words() -> impl Strategy<Value = String> {
    let tricky = prop::sample::select(vec![
        "<!--",
        "-->",
        "`",
        "```",
        "\n",
        "\r\n",
        "\r",
        "\t",
        "  ",
        "## ",
        "- ",
        "[a]",
        "[ ] ",
        "](b)",
        "*",
        "**",
        "_",
        "~~",
        "&amp;",
        "\\",
        "|",
        "1. ",
        ": ",
        " -- ",
        "<b>",
        "http://a.b/",
        "a@b.c",
        "\u{A0}",
        "\u{1b}",
        "\u{85}",
        "\u{FEFF}",
        "<<<<<<< ",
        "=",
        "---",
        "word",
        "www.",
        "##Goal",
        "**A:**",
    ]);
    prop::collection::vec(
        prop_oneof![tricky.prop_map(str::to_owned), "[^\\x00]{1,3}"],
        1..10,
    )
    .prop_map(|parts| parts.concat().trim().to_owned())
    .prop_filter("an answer has words", |words| !words.is_empty())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_words_read_back_exactly_and_change_no_other_byte(words in any_words(), crlf: bool, stage in prop::sample::select(Stage::ORDER.to_vec())) {
        let before = format!("[a]: /link\n\n{}", EXAMPLE.replace("Limit logins\n", "")).replace('\n', if crlf { "\r\n" } else { "\n" });
        let after = changed(&before, |progress| {
            progress.goal = Some(words.clone());
            let record = progress.stage_mut(stage);
            let mut decision = Decision::new("a.b", "Topic", &words, Origin::Typed);
            decision.details.push(Detail::new("Reason", &words));
            decision.meta.push("question", &words);
            record.decisions.push(decision);
            record.open_questions.push(Entry::new(&words, Comment::default()));
            record.summary = Some(words.clone());
        });
        let read = Progress::parse("f", &after).unwrap();
        let decision = read.stage(stage).unwrap().decisions.last().unwrap();
        prop_assert_eq!((&decision.answer, decision.origin), (&words, Origin::Typed));
        prop_assert!(only_adds_lines(&before, &after));
        prop_assert!(!after.replace(['\r', '\n'], "").contains(char::is_control));
    }

    #[test]
    fn in_any_file_an_answer_only_adds_lines_and_no_change_panics(text in any_file(), stage in prop::sample::select(Stage::ORDER.to_vec())) {
        let Ok(read) = Progress::parse("f", &text) else { return Ok(()) };
        prop_assert_eq!(read.splice_into("f", &text), Ok(text.clone()));
        let mut grown = read.clone();
        let record = grown.stage_mut(stage);
        record.decisions.push(Decision::new("c.d", "New", "x", Origin::Typed));
        record.decisions[0].details.push(Detail::new("Reason", "y"));
        record.guards.push(Entry::new("Tests required", Comment::default()));
        if let Ok(after) = grown.splice_into("f", &text) {
            // A prompt that waits in a stage not yet begun is ours, and goes.
            let loses_a_prompt = read.stage(stage).is_none() && text.contains("waiting");
            prop_assert!(loses_a_prompt || only_adds_lines(&text, &after), "{after:?}");
        }
        let mut emptied = Progress { status: Status::Dropped, ..read };
        *emptied.stage_mut(stage) = StageRecord::new(stage);
        if let Ok(after) = emptied.splice_into("f", &text) {
            let left = Progress::parse("f", &after).unwrap();
            prop_assert_eq!(left.status, Status::Dropped);
            prop_assert_eq!(&left.stage(stage).unwrap().decisions, &[]);
        }
    }

    #[test]
    fn a_damaged_file_is_continued_whole_or_refused(noise in any_words(), at in 0..EXAMPLE.len()) {
        let text = format!("{}{noise}{}", &EXAMPLE[..at], &EXAMPLE[at..]);
        if let Ok(mut progress) = Progress::parse("f", &text) {
            progress.stage_mut(Stage::Design).decisions.push(Decision::new("a.b", "Topic", "x", Origin::Typed));
            if let Ok(after) = progress.splice_into("f", &text) {
                prop_assert!(only_adds_lines(&text, &after));
            }
        }
    }
}

#[test]
fn a_line_of_wide_spaces_is_set_off_like_any_text() {
    let text = "## Interview Responses\n\u{3000}\n---\n\n**Summary:** mine\n";
    let mut grown = Progress::parse("f", text).unwrap();
    let decision = Decision::new("c.d", "New", "x", Origin::Typed);
    grown.stage_mut(Stage::Goal).decisions.push(decision);
    assert!(only_adds_lines(
        text,
        &grown.splice_into("f", text).unwrap()
    ));
}

#[test]
fn an_approach_stays_above_a_decision_that_changes() {
    let text = "### Goal Interview\n\n- Chosen approach: Mine \n- Store: Redis\n";
    let mut grown = Progress::parse("f", text).unwrap();
    let store = &mut grown.stage_mut(Stage::Goal).decisions[0];
    store.details.push(Detail::new("Reason", "y"));
    assert!(only_adds_lines(
        text,
        &grown.splice_into("f", text).unwrap()
    ));
}
