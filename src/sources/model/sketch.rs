//! The plan that a model is working on, as the JSON of `--plan`.
//!
//! A reply amends it, so neither a repair nor a change of course has to repeat what still holds.

use serde_json::{Map, Value, json};

use super::Briefing;
use super::reply::{Action, Reply, line};
use crate::codebase::Reader;
use crate::document::{Citation, Progress};
use crate::language::slug;
use crate::plan::{Plan, Proposal, Question};
use crate::sources::Draft;

const QUESTIONS: &str = "questions";
const APPROACHES: &str = "approaches";

/// In an order in which no part refers to a later one.
const PARTS: [&str; 5] = ["files", "facts", QUESTIONS, APPROACHES, "wording"];

const MAX_LOST_CHARS: usize = 600;

type Parts = Map<String, Value>;

pub struct Sketch {
    /// What the stage had before this consultation.
    standing: Parts,
    /// The parts that replies have changed.
    changed: Parts,
    /// The versions of questions that replies have rewritten, the oldest first.
    replaced: Vec<Value>,
    /// The ids of the questions that there was no room for.
    cut: Vec<String>,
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
            replaced: Vec::new(),
            cut: Vec::new(),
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
                    Some(old) => self.replaced.push(std::mem::replace(old, question)),
                    None => questions.push(question),
                }
            }
            questions.append(&mut kept);
            let cut = questions.split_off(questions.len().min(self.max_questions));
            let cut: Vec<_> = cut.iter().map(id).collect();
            forget_dropped(&mut questions, &[&reply.drop[..], &cut].concat());
            self.cut.extend(cut);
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

    /// The ids of the questions that newer ones have pushed past the limit.
    pub fn unreached(&self) -> Vec<String> {
        let is_back = |cut: &&String| self.entries(QUESTIONS).iter().any(|it| id(it) == **cut);
        self.cut.iter().filter(|it| !is_back(it)).cloned().collect()
    }

    /// What passes, and the names of what does not. None if no plan is left.
    pub fn salvage(&self, reader: &Reader, progress: &Progress) -> Option<(Plan, String)> {
        let mut salvage = Salvage {
            reader,
            progress,
            sound: Parts::new(),
            lost: Vec::new(),
        };
        for part in PARTS
            .into_iter()
            .filter(|it| self.changed.contains_key(*it))
        {
            let entries = self.entries(part);
            match part {
                QUESTIONS => salvage.questions(entries, &self.replaced),
                APPROACHES => salvage.approaches(entries),
                _ => salvage.each(part, entries),
            }
        }
        let Salvage { sound, lost, .. } = salvage;
        let needed = if self.is_first {
            sound.contains_key(QUESTIONS)
        } else {
            !sound.is_empty()
        };
        let plan = check(&sound, reader, progress).ok()?;
        (needed && !lost.is_empty()).then(|| (plan, line(&lost.join(", "), MAX_LOST_CHARS)))
    }
}

/// A plan that is put together again from the entries that pass.
struct Salvage<'a> {
    reader: &'a Reader<'a>,
    progress: &'a Progress,
    sound: Parts,
    lost: Vec<String>,
}

impl Salvage<'_> {
    /// The sound parts with these entries added, if they pass.
    fn with(&self, part: &str, entries: &[Value]) -> Option<Parts> {
        let mut tried = self.sound.clone();
        let list = tried.entry(part).or_insert(json!([])).as_array_mut()?;
        list.extend_from_slice(entries);
        check(&tried, self.reader, self.progress).ok()?;
        Some(tried)
    }

    fn admit(&mut self, part: &str, entries: &[Value]) -> bool {
        self.with(part, entries).map(|it| self.sound = it).is_some()
    }

    fn each(&mut self, part: &str, entries: &[Value]) {
        let failed = entries.chunks(1).filter(|it| !self.admit(part, it)).count();
        let lost = (failed > 0).then(|| format!("{failed} of {} in `{part}`", entries.len()));
        self.lost.extend(lost);
    }

    /// A question that fails gives way to the latest version of it that passes.
    fn questions(&mut self, questions: &[Value], replaced: &[Value]) {
        for question in questions {
            let mut admit = |it| self.admit(QUESTIONS, std::slice::from_ref(it));
            if admit(question) {
                continue;
            }
            let mut earlier = replaced.iter().rev().filter(|it| id(it) == id(question));
            let what = match earlier.any(admit) {
                true => "a rewrite of the question",
                false => "the question",
            };
            self.lost.push(format!("{what} \"{}\"", topic(question)));
        }
    }

    /// Approaches are only valid two or three at a time, so a task's false path is taken out first.
    fn approaches(&mut self, approaches: &[Value]) {
        let mut approaches = approaches.to_vec();
        let tasks = approaches.iter_mut().filter_map(|it| list_mut(it, "tasks"));
        for paths in tasks.flatten().filter_map(|it| list_mut(it, "files")) {
            let is_false =
                |path: &mut Value| self.with("files", &[json!({"path": path})]).is_none();
            let lost = paths.extract_if(.., is_false);
            let lost: Vec<_> = lost.map(|it| format!("a task's path {it}")).collect();
            self.lost.extend(lost);
        }
        if !self.admit(APPROACHES, &approaches) {
            self.lost.push("the approaches".to_owned());
        }
    }
}

fn list_mut<'v>(entry: &'v mut Value, key: &str) -> Option<&'v mut Vec<Value>> {
    entry.get_mut(key)?.as_array_mut()
}

fn check(parts: &Parts, reader: &Reader, progress: &Progress) -> Result<Plan, String> {
    let draft = Draft::from_value(Value::Object(parts.clone()));
    let plan = draft.and_then(|draft| draft.check(reader, progress));
    plan.map_err(|error| error.message)
}

fn topic(question: &Value) -> &str {
    question["topic"].as_str().unwrap_or_default()
}

fn id(question: &Value) -> String {
    slug(topic(question))
}

/// A question that stays no longer waits for one that went.
fn forget_dropped(questions: &mut [Value], dropped: &[String]) {
    let is_dropped = |topic: &str| dropped.iter().any(|it| slug(it) == slug(topic));
    for after in questions.iter_mut().filter_map(|it| list_mut(it, "after")) {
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
