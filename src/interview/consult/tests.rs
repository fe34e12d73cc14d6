//! Whatever a model says, the interview ends, the file can be written, and the user's words stand.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{Consult, Counsel};
use crate::catalog::Catalog;
use crate::document::{Origin, Progress, Stage};
use crate::interview::{Context, Input, Knowledge, Need, Phrasebook, Prompt, Turn, step};
use crate::templates::Templates;

const MAX_QUESTIONS: usize = 4;

/// Two searches, a reply and its repair.
const MAX_REQUESTS_A_STEP: usize = 4;

const TYPED: [&str; 4] = ["Gardeners nearby", "Swap seeds", "By post", "No fees"];

fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        6 => "[a-z]{1,7}",
        1 => "\\PC{1,3}",
        3 => select(&["-->", "<!--", "\n\n# ", "```", ": ", " -- ", "**", "\0", "\u{1b}[1m", "\\", "&amp;", "`a/b.rs:1`", "1.", "(skipped)"][..]).prop_map(str::to_owned),
    ];
    prop::collection::vec(piece, 1..5).prop_map(|pieces| pieces.join(" "))
}

/// Has the fields of every task's reply, so that it fits whichever is asked.
fn reply() -> impl Strategy<Value = String> {
    let id = || select(&["", "", "idea.problem", "idea.audience", "idea.value"][..]);
    let kind = select(&["topic", "topic", "follow-up", "interpretation"][..]);
    let action = select(&["ask", "ask", "ask", "conclude", "research"][..]);
    let words = prop::array::uniform9(text());
    let shaped = (action, kind, id(), id(), select(&TYPED[..]), words).prop_map(
        |(action, kind, asked, updated, quote, [a, b, c, d, e, f, g, h, i])| {
            let approach =
                |name, text| json!({"name": name, "description": text, "gain": e, "cost": f});
            let options: Value = [&c, &d]
                .map(|label| json!({"label": label}))
                .into_iter()
                .collect();
            json!({
                "action": action, "searches": [a], "summary": b, "recommendation": c,
                "approaches": [approach(&a, &g), approach(&b, &h)],
                "updates": [{"topic_id": updated, "topic": g, "answer": h, "quote": quote}],
                "question": {
                    "kind": kind, "topic_id": asked, "topic": a, "text": format!("{b}?"),
                    "options": options, "recommendation": i, "why_it_matters": f,
                },
            })
            .to_string()
        },
    );
    prop_oneof![30 => shaped, 1 => text()]
}

/// Takes a step as the runner does, except that the model is never given up.
fn take<'r>(
    (catalog, phrasebook): (&Catalog, &Phrasebook),
    knowledge: &mut Knowledge,
    (progress, input): (&Progress, Input),
    replies: &mut impl Iterator<Item = &'r String>,
) -> Turn {
    let (mut requests, mut dismissed) = (0, None);
    loop {
        let cx = Context {
            catalog,
            phrasebook,
            knowledge,
            stage: Stage::Idea,
            precedents: &[],
            documented: &[],
            folders: &[],
        };
        let need = match step(cx, progress, input) {
            Ok(turn) => {
                knowledge.counsel = knowledge.counsel.take().or(dismissed);
                return turn;
            }
            Err(Need::Model(need)) => need,
            Err(other) => panic!("an idea needs no {other:?}"),
        };
        let counsel = knowledge.counsel.as_mut().unwrap();
        match need {
            Consult::Ask { message, .. } => {
                requests += 1;
                assert!(requests <= MAX_REQUESTS_A_STEP);
                counsel
                    .replies
                    .insert(message, replies.next().unwrap().clone());
            }
            Consult::Excerpts(places) => counsel
                .excerpts
                .extend(places.into_iter().map(|it| (it, None))),
            Consult::Overrule { message, .. } => drop(counsel.overruled.insert(message)),
            Consult::Dismiss(_) => dismissed = knowledge.counsel.take(),
        }
    }
}

fn interview(books: (&Catalog, &Phrasebook), replies: &[String], answers: &[&str]) {
    let mut knowledge = Knowledge {
        paths: Some(Vec::new()),
        counsel: Some(Counsel {
            max_questions: MAX_QUESTIONS,
            max_request_bytes: 24_000,
            ..Counsel::default()
        }),
        ..Knowledge::default()
    };
    let mut text = Progress::blank("seeds") + "\n## Original Goal\n\nA seed exchange\n";
    let mut replies = replies.iter().cycle();
    let mut answers = answers.iter().copied().chain(std::iter::repeat("a"));
    let mut input = Input::Open;
    for _ in 0..100 {
        let before = Progress::parse("file", &text).unwrap();
        let turn = take(books, &mut knowledge, (&before, input), &mut replies);
        text = turn.progress.splice_into("file", &text).unwrap();
        if matches!(input, Input::Open) {
            let (added, kept): (Vec<_>, Vec<_>) = (turn.progress.decisions())
                .partition(|it| before.decisions().all(|old| old.id != it.id));
            assert!(added.iter().all(|it| it.origin == Origin::Inferred));
            let said =
                |it: &crate::document::Decision| (it.to_string(), it.origin, it.details.clone());
            assert!(kept.into_iter().map(said).eq(before.decisions().map(said)));
        }
        let Some(prompt) = turn.prompt else {
            return assert!(
                turn.confirmed
                    && turn.progress.decisions().count() + text.matches("(skipped)").count() > 0
            );
        };
        assert!(prompt.options().len() <= Prompt::MAX_CHOICES + 1);
        assert!(!prompt.text.contains(char::is_control));
        input = match prompt.awaits_model() {
            true => Input::Open,
            false => Input::Reply {
                typed: answers.next().unwrap(),
                shown: None,
            },
        };
    }
    panic!("the interview did not end:\n{text}");
}

#[test]
fn no_reply_breaks_the_interview() {
    let templates = Templates::default();
    let catalog = Catalog::load(&templates).unwrap();
    let phrasebook = Phrasebook::load(&templates).unwrap();
    let answer = select([&TYPED[..], &["a", "b", "?", "not sure", "skip", "back"]].concat());
    let cases = (
        prop::collection::vec(reply(), 1..12),
        prop::collection::vec(answer, 0..6),
    );
    let mut config = crate::seeded();
    config.cases /= 4;
    proptest!(config, |((replies, answers) in cases)| {
        interview((&catalog, &phrasebook), &replies, &answers);
    });
}
