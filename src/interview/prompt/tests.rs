//! How replies to each sort of prompt are read.

use std::sync::LazyLock;

use proptest::prelude::*;

use super::*;
use crate::interview::Phrasebook;
use crate::language::reply::{ReadAs, Replies, Reply};
use crate::templates::Templates;

static REPLIES: LazyLock<Replies> =
    LazyLock::new(|| Phrasebook::load(&Templates::default()).unwrap().replies);

fn prompt(labels: &[&str]) -> Prompt {
    Prompt::new(
        Purpose::Topic { researched: false },
        "a.b",
        "Topic",
        "Which?",
    )
    .offering(labels.iter().map(|label| Choice::new("id", *label)), true)
}

fn line(purpose: Purpose) -> Prompt {
    Prompt::new(purpose, "a.b", "Topic", "What?")
}

fn words(text: &str) -> Option<String> {
    Some(text.to_owned())
}

#[track_caller]
fn assert_reads(prompt: &Prompt, rows: &[(&str, Reply)]) {
    for (typed, reply) in rows {
        assert_eq!(REPLIES.read(typed, &prompt.menu()), *reply, "{typed}");
    }
}

#[track_caller]
fn assert_answers(prompt: &Prompt, answers: &[&str]) {
    for typed in answers {
        assert_eq!(
            REPLIES.read(typed, &prompt.menu()),
            Reply::Text((*typed).into())
        );
    }
}

/// The samples are model-labelled, for a question with these three options.
#[test]
fn the_samples_are_read_as_labelled() {
    let prompt = prompt(&["Sessions", "Signed tokens", "API keys"]);
    let files = [
        include_str!("../../../fixtures/replies.tsv"),
        include_str!("../../../fixtures/replies-typed.tsv"),
    ];
    let wrong: Vec<_> = files
        .into_iter()
        .flat_map(|file| file.lines().skip(1))
        .map(|row| row.split_once('\t').unwrap())
        .map(|(label, reply)| (label, reply, REPLIES.read(reply, &prompt.menu())))
        .filter(|(label, _, read)| serde_json::json!(read.read_as()) != *label)
        .collect();
    // A noun that is spelt like a command cannot be told from one.
    let known = (
        "text",
        "investigate flag on the order",
        Reply::Research(words("flag on the order")),
    );
    assert_eq!(wrong, [known]);
}

#[test]
fn a_pick_is_read_with_its_reason() {
    assert_reads(
        &prompt(&["5 retries", "No retries", "1 retry, then stop"]),
        &[
            ("A - fits our App", Reply::Pick(0, words("fits our App"))),
            (
                "b because it is simple",
                Reply::Pick(1, words("because it is simple")),
            ),
            ("a (as in billing)", Reply::Pick(0, words("as in billing"))),
            ("yes, but log each", Reply::Pick(0, words("but log each"))),
            ("Ｂ, thanks", Reply::Pick(1, None)),
            ("a, looks good to me", Reply::Pick(0, None)),
            ("no, C", Reply::Pick(2, None)),
            ("not sure, B I guess", Reply::Pick(1, None)),
            ("the first", Reply::Pick(0, None)),
            ("the last one", Reply::Pick(2, None)),
            ("1 retry, then stop", Reply::Pick(2, None)),
            ("d: twice a day", Reply::Other(words("twice a day"))),
            ("none of these", Reply::Other(None)),
            ("B, but what does that mean?", Reply::Clarify),
        ],
    );
}

#[test]
fn a_number_is_an_options_value_before_it_is_a_position() {
    let prompt = prompt(&["5 retries", "1,000 retries", "1 retry"]);
    assert_reads(
        &prompt,
        &[
            ("1", Reply::Pick(2, None)),
            ("2", Reply::Pick(1, None)),
            ("1000", Reply::Pick(1, None)),
            ("7", Reply::NotOnOffer),
            ("0", Reply::NotOnOffer),
            ("z", Reply::NotOnOffer),
        ],
    );
    assert_answers(
        &prompt,
        &["2 - 3 days", "2%", "-1", "$2", "<3", "6 retries"],
    );
}

#[test]
fn what_only_opens_like_a_pick_is_an_answer() {
    assert_answers(
        &prompt(&["Redis", "Over HTTP", "Memory"]),
        &[
            "no Redis",
            "over HTTPS",
            "C++",
            "C#",
            "a, b",
            "Redis, or maybe memory",
            "A, B and C",
            "right now",
            "1. count 2. refuse",
            "1. count\n2. refuse",
            "no undo",
            "Finnish",
            "continues",
        ],
    );
}

#[test]
fn yes_and_no_pick_the_options_that_say_so() {
    let mut prompt = prompt(&["No, by hand", "Yes, first"]);
    assert_reads(
        &prompt,
        &[
            ("yes", Reply::Pick(1, None)),
            ("ok", Reply::Pick(0, None)),
            ("recommended", Reply::Pick(0, None)),
            ("no thanks", Reply::Pick(0, None)),
            ("none", Reply::Pick(0, None)),
            ("looks wrong", Reply::Decline),
        ],
    );
    prompt.recommends = false;
    assert_reads(&prompt, &[("ok", Reply::NotOnOffer)]);
    let neither = self::prompt(&["Drop it", "Keep it"]);
    assert_reads(
        &neither,
        &[
            ("no", Reply::Decline),
            ("none", Reply::Text("none".into())),
            ("keep", Reply::Pick(1, None)),
            ("remove it", Reply::Pick(0, None)),
        ],
    );
}

#[test]
fn research_names_its_subject_or_means_the_question() {
    assert_reads(
        &prompt(&["One"]),
        &[
            (
                "look into the Session store please",
                Reply::Research(words("the session store")),
            ),
            (
                "are we using redis anywhere?",
                Reply::Research(words("redis")),
            ),
            ("can you look into that", Reply::Research(None)),
            ("check the codebase", Reply::Research(None)),
            ("hmm let me check", Reply::Unknown),
        ],
    );
}

#[test]
fn double_quotes_make_anything_an_answer() {
    let prompt = prompt(&["One"]);
    assert_reads(
        &prompt,
        &[
            ("\"stop\"", Reply::Text("stop".into())),
            ("“a”", Reply::Text("a".into())),
        ],
    );
    assert_answers(&prompt, &["\"a\" and \"b\""]);
}

#[test]
fn after_other_almost_any_words_are_the_answer() {
    let prompt = Prompt {
        typing: true,
        ..prompt(&["One"])
    };
    assert_answers(&prompt, &["a", "7", "skip", "done", "not sure", "yes"]);
    assert_reads(
        &prompt,
        &[
            ("", Reply::Clarify),
            ("back", Reply::Back),
            ("stop", Reply::Abort),
        ],
    );
}

#[test]
fn a_word_to_the_tool_is_no_goal_and_no_detail() {
    let (goal, detail) = (line(Purpose::Place), line(Purpose::Detail));
    for typed in ["skip", "not sure", "done", "a", "yes", "hi"] {
        assert_ne!(
            REPLIES.read(typed, &goal.menu()).read_as(),
            ReadAs::Text,
            "{typed}"
        );
        assert_ne!(
            REPLIES.read(typed, &detail.menu()).read_as(),
            ReadAs::Text,
            "{typed}"
        );
    }
    assert_answers(&goal, &["Investigate the slow login", "Skip empty rows"]);
    assert_answers(&detail, &["2"]);
    assert_reads(
        &line(Purpose::Recap(Vec::new())),
        &[("nothing", Reply::Back), ("3", Reply::Text("3".into()))],
    );
}

#[test]
fn only_not_about_this_dismisses_the_pack_on_the_screen() {
    assert_eq!(REPLIES.dismissed("no, it's not about this"), words(""));
    assert_eq!(
        REPLIES.dismissed("skip the caching questions"),
        words("caching")
    );
    for typed in ["skip this one", "ignore it", "not that"] {
        assert_ne!(REPLIES.dismissed(typed), words(""), "{typed}");
    }
}

#[test]
fn a_recap_item_is_named_among_other_words() {
    for typed in ["3", "change 3", "no, 3 is wrong", "no. 3", "item 3 please"] {
        assert_eq!(REPLIES.item_named(typed), "3", "{typed}");
    }
}

#[test]
fn a_recap_item_can_be_given_its_new_answer_in_one_line() {
    for (typed, parts) in [
        ("3 should be Redis", ("3", "Redis")),
        ("no, 3 -> Redis", ("no, 3", "Redis")),
        ("3 b", ("3", "b")),
        ("Change the store to Redis", ("Change the store", "Redis")),
    ] {
        assert_eq!(REPLIES.amendment(typed), parts);
    }
    for typed in [
        "the cache should be warm",
        "3 retries at most",
        "no. 3",
        "write to disk",
    ] {
        assert_eq!(REPLIES.amendment(typed), (typed, ""));
    }
}

fn any_prompt() -> impl Strategy<Value = Prompt> {
    use Purpose::*;
    let purposes = vec![
        Topic { researched: false },
        Detail,
        Check,
        Agenda,
        Interpretation(Vec::new()),
        Approach,
        Recap(Vec::new()),
        Place,
    ];
    let labels = prop::collection::vec("Yes|No, never|3 tries|A -- b|\\PC{0,6}", 0..4);
    (prop::sample::select(purposes), labels, any::<[bool; 2]>()).prop_map(
        |(purpose, labels, [recommends, typing])| {
            let choices = labels.into_iter().map(|label| Choice::new("id", label));
            Prompt {
                typing,
                ..line(purpose)
            }
            .offering(choices, recommends)
        },
    )
}

const ANY_REPLY: &str = "( ?(a|b|1|3|no|yes|ok|skip|stpo|not sure|look into|because|İ|ß|ﬁ|[-,.?()\"#+ —，\n]|\\PC|.)){0,10}";

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_reply_is_read_and_its_words_are_never_altered(typed in ANY_REPLY, prompt in any_prompt()) {
        match REPLIES.read(&typed, &prompt.menu()) {
            Reply::Text(words) => {
                let around = typed.replacen(&words, "", 1);
                prop_assert!(!words.is_empty() && typed.contains(&words));
                prop_assert!(around.chars().all(|c| c.is_whitespace() || "\"“”＂".contains(c)));
            }
            Reply::Pick(position, reason) => {
                prop_assert!(position < prompt.choices().len() && !prompt.typing);
                prop_assert!(reason.is_none_or(|reason| !reason.is_empty() && typed.contains(&reason)));
            }
            Reply::Other(words) => prop_assert!(words.is_none_or(|words| typed.contains(&words))),
            _ => {}
        }
        REPLIES.dismissed(&typed);
        REPLIES.item_named(REPLIES.amendment(&typed).0);
    }
}
