//! The plan that a model is working on, as the JSON of `--plan`.
//!
//! A reply amends it, so neither a repair nor a change of course has to repeat what still holds.

use serde_json::{Map, Value, json};

use super::Briefing;
use super::reply::{Action, Reply};
use crate::codebase::Reader;
use crate::document::{Citation, Progress};
use crate::language::slug;
use crate::plan::{Plan, Proposal, Question};
use crate::sources::Draft;

const QUESTIONS: &str = "questions";
const APPROACHES: &str = "approaches";

/// In an order in which no part refers to a later one.
const PARTS: [&str; 5] = ["files", "facts", QUESTIONS, APPROACHES, "wording"];

type Parts = Map<String, Value>;

pub struct Sketch {
    /// What the stage had before this consultation.
    standing: Parts,
    /// The parts that replies have changed.
    changed: Parts,
    is_first: bool,
    is_concluded: bool,
    max_questions: usize,
}

impl Sketch {
    pub fn of(briefing: &Briefing, max_questions: usize) -> Self {
        let places = briefing.progress.places().into_iter();
        let files: Vec<_> = places.filter(|it| !it.guessed).collect();
        let questions = briefing.unasked.questions.iter().map(question);
        let approaches = briefing.unasked.approaches.iter().map(approach);
        let standing = [
            ("files", json!(files)),
            (QUESTIONS, questions.collect()),
            (APPROACHES, approaches.collect()),
        ];
        Self {
            standing: standing
                .into_iter()
                .map(|(key, it)| (key.to_owned(), it))
                .collect(),
            changed: Parts::new(),
            is_first: briefing.is_first,
            is_concluded: false,
            max_questions: max_questions.saturating_sub(briefing.asked()),
        }
    }

    pub fn max_questions(&self) -> usize {
        self.max_questions
    }

    fn entries(&self, part: &str) -> &[Value] {
        let list = self.changed.get(part).or(self.standing.get(part));
        list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Each part as one text, with every entry under the name that a fault would give it.
    pub fn rows(&self) -> [String; PARTS.len()] {
        PARTS.map(|part| {
            let entries = self.entries(part).iter().enumerate();
            entries
                .map(|(at, it)| format!("{part}[{at}] {it}\n"))
                .collect()
        })
    }

    pub fn amend(&mut self, mut reply: Reply) {
        self.is_concluded = reply.action == Action::Conclude;
        if self.is_first
            || self.is_concluded
            || !(reply.questions.is_empty() && reply.drop.is_empty())
        {
            let mut kept = self.entries(QUESTIONS).to_vec();
            kept.retain(|it| {
                !self.is_concluded && reply.drop.iter().all(|topic| slug(topic) != id(it))
            });
            let mut questions = Vec::new();
            for question in reply.questions {
                match kept.iter_mut().find(|it| id(it) == id(&question)) {
                    Some(old) => *old = question,
                    None => questions.push(question),
                }
            }
            questions.append(&mut kept);
            questions.truncate(self.max_questions);
            forget_dropped(&mut questions, &reply.drop);
            self.changed.insert(QUESTIONS.to_owned(), questions.into());
        }
        for part in PARTS {
            let given = reply.parts.remove(part).filter(|it| *it != json!([]));
            self.changed.extend(given.map(|it| (part.to_owned(), it)));
        }
    }

    /// The plan, or all of its faults.
    pub fn check(&self, reader: &Reader, progress: &Progress) -> Result<Plan, String> {
        if self.is_first && !self.is_concluded && self.changed.values().all(|it| *it == json!([])) {
            return Err("the plan was empty".to_owned());
        }
        check(&self.changed, reader, progress)
    }

    /// The entries that pass, and the names of those that do not. None if no plan is left.
    pub fn salvage(&self, reader: &Reader, progress: &Progress) -> Option<(Plan, String)> {
        let (mut sound, mut lost) = (Parts::new(), Vec::new());
        let mut admit = |part: &str, entries: &[Value]| {
            let mut tried = sound.clone();
            let list = tried.entry(part).or_insert(json!([])).as_array_mut();
            list.into_iter()
                .for_each(|it| it.extend_from_slice(entries));
            check(&tried, reader, progress)
                .map(|_| sound = tried)
                .is_ok()
        };
        for part in PARTS
            .into_iter()
            .filter(|it| self.changed.contains_key(*it))
        {
            let entries = self.entries(part);
            // Approaches are only valid two or three at a time.
            let size = if part == APPROACHES {
                entries.len().max(1)
            } else {
                1
            };
            let failed = entries
                .chunks(size)
                .filter(|it| !admit(part, it))
                .flatten()
                .count();
            lost.extend((failed > 0).then(|| format!("{failed} of {} in `{part}`", entries.len())));
        }
        let needed = if self.is_first {
            sound.contains_key(QUESTIONS)
        } else {
            !sound.is_empty()
        };
        let plan = check(&sound, reader, progress).ok()?;
        (needed && !lost.is_empty()).then(|| (plan, lost.join(", ")))
    }
}

fn check(parts: &Parts, reader: &Reader, progress: &Progress) -> Result<Plan, String> {
    let draft = Draft::from_value(Value::Object(parts.clone()));
    let plan = draft.and_then(|draft| draft.check(reader, progress));
    plan.map_err(|error| error.message)
}

fn id(question: &Value) -> String {
    slug(question["topic"].as_str().unwrap_or_default())
}

/// A question that stays no longer waits for one that went.
fn forget_dropped(questions: &mut [Value], dropped: &[String]) {
    let is_dropped = |topic: &str| dropped.iter().any(|it| slug(it) == slug(topic));
    for after in questions
        .iter_mut()
        .filter_map(|it| it.get_mut("after")?.as_array_mut())
    {
        after.retain(|topic| !topic.as_str().is_some_and(is_dropped));
    }
}

/// A checked question, as it would be drafted.
fn question(question: &Question) -> Value {
    let cited = |all: &[Citation]| -> Value {
        all.iter()
            .map(|it| json!({"path": it.path, "line": it.line}))
            .collect()
    };
    let options = question.options.iter().map(|offer| {
        let it = &offer.consequences;
        tidied(json!({
            "label": offer.label, "tradeoff": offer.tradeoff, "requirement": it.requirement,
            "acceptance": it.acceptance, "task": it.task, "files": it.places, "picks": offer.picks,
        }))
    });
    let items = question.items.iter();
    let items = items.map(
        |it| json!({"label": it.label, "suggested": it.suggested, "evidence": cited(&it.evidence)}),
    );
    tidied(json!({
        "topic": question.topic, "text": question.text, "after": question.after,
        "reason": question.reason, "evidence": cited(&question.evidence),
        "options": options.collect::<Value>(), "items": items.collect::<Value>(),
    }))
}

fn approach(it: &Proposal) -> Value {
    json!({"name": it.name, "description": it.description, "gain": it.gain, "cost": it.cost, "tasks": it.tasks})
}

/// The object without its empty fields.
fn tidied(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, it| !(it.is_null() || *it == "" || *it == json!([])));
    }
    object
}
