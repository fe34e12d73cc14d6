use proptest::prelude::*;

use super::*;
use crate::interview::{Choice, Phrasebook};
use crate::templates::Templates;

static REPLIES: LazyLock<Replies> =
    LazyLock::new(|| Phrasebook::load(&Templates::default()).unwrap().replies);

fn prompt(labels: &[&str]) -> Prompt {
    Prompt::new(Purpose::Topic, "a.b", "Topic", "Which?")
        .offering(labels.iter().map(|label| Choice::new("id", *label)), true)
}

#[test]
fn every_sample_is_read_as_labelled() {
    let prompt = prompt(&["Sessions", "Signed tokens", "API keys"]);
    let rows = include_str!("../../../fixtures/replies.tsv")
        .lines()
        .skip(1)
        .filter_map(|row| row.split_once('\t'));
    let wrong: Vec<_> = rows
        .map(|(label, reply)| (label, reply, REPLIES.read(reply, &prompt)))
        .filter(|(label, _, read)| serde_json::json!(read.read_as()) != *label)
        .map(|row| format!("{row:?}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_pick_is_read_with_its_reason() {
    let prompt = prompt(&["5 retries", "No retries", "1 retry, then stop"]);
    let reason = |text: &str| Some(text.to_owned());
    for (typed, reply) in [
        ("A - fits our App", Reply::Pick(0, reason("fits our App"))),
        (
            "b because it is simple",
            Reply::Pick(1, reason("because it is simple")),
        ),
        ("Ｂ, thanks", Reply::Pick(1, None)),
        ("1", Reply::Pick(2, None)),
        ("2", Reply::Pick(1, None)),
        ("1 retry, then stop", Reply::Pick(2, None)),
        ("no", Reply::Pick(1, None)),
        ("d: twice a day", Reply::Other(reason("twice a day"))),
        ("7", Reply::NotOnOffer),
        ("z", Reply::NotOnOffer),
        ("\"stop\"", Reply::Text("stop".into())),
        ("a, b", Reply::Text("a, b".into())),
        (
            "look into the Session store",
            Reply::Research(reason("the session store")),
        ),
        ("can you look into that", Reply::Research(None)),
    ] {
        assert_eq!(REPLIES.read(typed, &prompt), reply, "{typed}");
    }
}

#[test]
fn after_other_almost_any_words_are_the_answer() {
    let prompt = Prompt {
        typing: true,
        ..prompt(&["One"])
    };
    for typed in ["a", "skip", "done", "not sure", "yes"] {
        assert_eq!(REPLIES.read(typed, &prompt), Reply::Text(typed.into()));
    }
    assert_eq!(
        ["", "back", "stop"].map(|typed| REPLIES.read(typed, &prompt)),
        [Reply::Clarify, Reply::Back, Reply::Abort]
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_answer_is_never_altered(typed in "(a|1|no|yes|skip|because|[-,.?()\" —，\n]|\\PC){0,12}") {
        if let Reply::Text(words) = REPLIES.read(&typed, &prompt(&["One", "Two"])) {
            prop_assert!(!words.is_empty() && typed.contains(&words) && words.len() + 6 >= typed.trim().replace(char::is_whitespace, "").len());
        }
    }
}
