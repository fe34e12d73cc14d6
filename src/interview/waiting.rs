//! The waiting state, and its one form as a comment in the file.

use serde::{Deserialize, Serialize};

use super::key::Listed;
use super::memory::{Looked, Memory, Move};
use super::prompt::Reading;
use super::{Choice, Key, Prompt, Purpose};
use crate::document::{Comment, Guard, StageRecord};
use crate::sources::Steer;

const STATE: &str = "state";

#[derive(Deserialize, Serialize)]
pub(super) struct Waiting {
    pub prompt: Prompt,
    pub memory: Memory,
}

/// The prompt that was shown in a stage, and not yet answered.
pub fn waiting_prompt(record: &StageRecord) -> Option<Prompt> {
    Some(Waiting::of(record)?.prompt)
}

impl Waiting {
    pub fn to_comment(&self) -> Comment {
        Comment::default().with(STATE, serde_json::json!(self).to_string())
    }

    /// None for a comment that was damaged, whose prompt is then built afresh.
    pub fn of(record: &StageRecord) -> Option<Self> {
        let comment = record.waiting.as_ref()?;
        match comment.get(STATE) {
            Some(state) => serde_json::from_str(state).ok(),
            None => Self::from_pairs(comment),
        }
    }

    /// Reads the comment as version 0.1 wrote it: `for=topic id=... option=... label=...`.
    fn from_pairs(comment: &Comment) -> Option<Self> {
        let number = |key| comment.get(key).and_then(|it| it.parse().ok()).unwrap_or(0);
        let about: Vec<_> = comment.all("about").map(str::to_owned).collect();
        let mut choices: Vec<Choice> = Vec::new();
        for (key, value) in &comment.pairs {
            match (key.as_str(), choices.last_mut()) {
                ("option", _) => choices.push(Choice::new(value, "")),
                ("label", Some(choice)) => choice.label.clone_from(value),
                ("gain", Some(choice)) => choice.gain.clone_from(value),
                ("cost", Some(choice)) => choice.cost.clone_from(value),
                _ => {}
            }
        }
        let (id, mut memory) = (comment.get("id")?, memory_from_pairs(comment, number("n")));
        let purpose = match comment.get("for")? {
            _ if comment.get("model-task").is_some() => Purpose::Planner { remark: None },
            "topic" if choices.iter().any(|choice| choice.id == "@open") => Purpose::Unsure {
                held: about
                    .first()
                    .zip(about.get(1))
                    .map(|(id, it)| Choice::new(id, it)),
            },
            "topic" => Purpose::Topic {
                researched: number("round") > 0,
            },
            "kind" => Purpose::Shape,
            "detail" => Purpose::Detail,
            "follow-up" => Purpose::FollowUp {
                asked: about,
                round: number("round"),
                reopens: choices.iter_mut().find_map(|choice| {
                    let earlier = choice.id.strip_prefix('@')?.to_owned();
                    choice.id.clear();
                    Some(earlier)
                }),
            },
            "interpretation" => Purpose::Interpretation(about.into_iter().map(reading).collect()),
            "approach" => {
                memory.wishes = about;
                Purpose::Approach
            }
            "recap" => Purpose::Recap(about.iter().map(|it| key(it)).collect()),
            "correction" => Purpose::Correction(key(id)),
            "place" => Purpose::Place,
            _ => return None,
        };
        let text = comment.get("text")?;
        let (text, reason) = text.split_at(text.find("? ").map_or(text.len(), |end| end + 1));
        let mut prompt = Prompt::new(purpose, id, comment.get("topic")?, text)
            .because(reason.trim_start())
            .offering(choices, number("recommends") > 0);
        (prompt.typing, prompt.serial) = (number("typing") > 0, number("n"));
        Some(Self { prompt, memory })
    }
}

fn memory_from_pairs(comment: &Comment, replies: usize) -> Memory {
    let mut memory = Memory::with_replies(replies);
    for step in comment.all("trail") {
        let steer = step
            .split_once('=')
            .and_then(|(key, it)| Steer::read(key, it));
        memory.push(match steer {
            Some(steer) => Move::Steered(vec![steer], Vec::new()),
            None if step == "@finish" => Move::Finished,
            None => Move::Answered(step.to_owned()),
        });
    }
    comment.all("reopen").for_each(|id| memory.reopen_later(id));
    for looked in comment.all("researched") {
        if looked == "@goal" {
            memory.look(Looked::Goal);
        } else {
            memory.look(Looked::Pack(looked.to_owned()));
            memory.look(Looked::Line(looked.to_owned()));
        }
    }
    memory
}

fn reading(text: String) -> Reading {
    match text.rsplit_once('.') {
        _ if Guard::parse(&text).is_some() => Reading::Guard(text),
        Some((topic, option)) if !text.contains(' ') => Reading::Option {
            topic: topic.to_owned(),
            option: option.to_owned(),
        },
        _ => Reading::Meaning(text),
    }
}

fn key(text: &str) -> Key {
    match text.split_once(':') {
        Some(("fact", label)) => Key::Fact(label.to_owned()),
        Some(("guard", line)) => Key::Line(Listed::Guard, line.to_owned()),
        Some(("out", line)) => Key::Line(Listed::Excluded, line.to_owned()),
        Some(("open", line)) => Key::Line(Listed::Open, line.to_owned()),
        _ => Key::Topic(text.to_owned()),
    }
}
