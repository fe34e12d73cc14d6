//! What a model is told: one JSON object, filtered for secrets and shortened until it fits.
//!
//! Everything that leaves the machine passes through [`Briefing::within`].

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Consult;
use super::log::{ASKED, PROBE, PROBE_WHY, WHY};
use crate::codebase::{Evidence, looks_secret, redact};
use crate::document::{Comment, Decision, Entry, Origin, Stage, StageRecord};
use crate::interview::dialogue::Dialogue;
use crate::interview::{Canvas, Need, Strength};

/// How many of the closest files are quoted.
const QUOTED_FILES: usize = 4;

const HIDDEN: &str = "[redacted]";

/// Each way to make a request shorter, in the order in which they are tried.
const SHORTENINGS: [fn(&mut Value); 8] = [
    |all| {
        let is_settled = |row: &&mut Value| row["status"] == "settled";
        (rows(all, "canvas").filter(is_settled)).for_each(|row| cut_all(row, 100));
    },
    |all| {
        keep_first(all, "open_topics", 6);
        all.get_mut("rejected")
            .into_iter()
            .for_each(|it| cut_all(it, 400));
    },
    |all| {
        keep_first(all, "code", 2);
        rows(all, "asked_so_far").for_each(|row| cut_all(row, 100));
    },
    |all| {
        keep_first(all, "open_topics", 3);
        rows(all, "findings").for_each(|row| row["code"] = Value::Null);
    },
    |all| {
        keep_first(all, "code", 0);
        keep_first(all, "later_topics", 0);
        cut_all(all, 1000);
    },
    |all| cut_all(all, 200),
    |all| {
        keep_first(all, "open_topics", 1);
        cut_all(all, 100);
    },
    |all| {
        keep_first(all, "asked_so_far", 0);
        cut_all(all, 60);
    },
];

pub(super) struct Briefing(Value);

/// A question that was put to the user, by a model or from the catalog.
#[derive(Serialize)]
pub(super) struct Earlier {
    pub question: String,
    why: String,
}

impl Briefing {
    pub fn set(&mut self, key: &str, value: impl Serialize) {
        self.0[key] = json!(value);
    }

    pub fn extend(&mut self, key: &str, more: Vec<Value>) {
        match self.0[key].as_array_mut() {
            Some(rows) => rows.extend(more),
            None => self.set(key, more),
        }
    }

    /// The message, unless even its shortest form is longer than `bytes`.
    pub fn within(&self, bytes: usize) -> Option<String> {
        let mut all = self.0.clone();
        // Cutting first could leave half of a secret that the filter no longer knows.
        each_text(&mut all, &|text| {
            let lines: Vec<_> = redact(text)
                .lines()
                .map(|l| redact(l).into_owned())
                .collect();
            lines.join("\n")
        });
        let mut shortenings = SHORTENINGS.iter();
        loop {
            drop_empty(&mut all);
            let message = all.to_string();
            if message.len() <= bytes {
                return Some(message);
            }
            shortenings.next()?(&mut all);
        }
    }
}

impl Dialogue<'_> {
    /// What every task is told.
    pub(super) fn briefing(&self, canvas: &Canvas) -> Result<Briefing, Need> {
        let stages = &self.progress.stages;
        let lines = |list: fn(&StageRecord) -> &Vec<Entry>| -> Vec<&str> {
            let entries = stages.iter().flat_map(list);
            entries.map(|entry| entry.text.as_str()).collect()
        };
        let approaches = stages.iter().filter_map(|record| {
            let approach = record.approach.as_ref()?;
            Some(json!({"stage": record.stage, "approach": approach.to_string()}))
        });
        let related = &self.cx.knowledge.survey.related;
        let closest = related.iter().take(QUOTED_FILES).map(|file| Evidence {
            path: file.path.clone(),
            line: file.line,
        });
        let kind = (self.cx.stage != Stage::Idea).then(|| canvas.scope().goal.intent.to_string());
        let decisions = self.progress.decisions();
        Ok(Briefing(json!({
            "goal": self.progress.goal,
            "kind": kind,
            "stage": self.cx.stage,
            "facts": lines(|record| &record.facts),
            "code": self.code_at(closest.collect())?,
            "canvas": decisions.map(|decision| row(canvas, decision)).collect::<Vec<_>>(),
            "chosen_approaches": approaches.collect::<Vec<_>>(),
            "out_of_scope": lines(|record| &record.out_of_scope),
            "left_open": lines(|record| &record.open_questions),
            "guards": lines(|record| &record.guards),
        })))
    }

    /// The excerpt at each place, or None where there is no such place.
    pub(super) fn excerpts(&self, places: &[Evidence]) -> Result<Vec<Option<&str>>, Need> {
        let known = |place| self.counsel()?.excerpts.get(place);
        let all: Option<_> = places
            .iter()
            .map(|place| Some(known(place)?.as_deref()))
            .collect();
        match all {
            None if self.counsel().is_some() => {
                Err(Need::Model(Consult::Excerpts(places.to_vec())))
            }
            all => Ok(all.unwrap_or_default()),
        }
    }

    /// Only for places that a search gave: it leaves out ignored files and those that hold secrets.
    pub(super) fn code_at(&self, places: Vec<Evidence>) -> Result<Vec<Value>, Need> {
        let quoted = places.iter().zip(self.excerpts(&places)?);
        Ok(quoted
            .filter_map(|(place, lines)| Some(json!({"path": place.path, "lines": lines?})))
            .collect())
    }

    /// The questions behind every decision, and behind what this stage skipped or left open.
    pub(super) fn earlier_questions(&self, canvas: &Canvas) -> Vec<Earlier> {
        let logged = |meta: &Comment, [question, why]: [&str; 2]| -> Vec<Earlier> {
            let pairs = meta.all(question).zip(meta.all(why));
            let earlier = pairs.map(|(question, why)| Earlier {
                question: question.to_owned(),
                why: why.to_owned(),
            });
            earlier.collect()
        };
        let mut all = Vec::new();
        for decision in self.progress.decisions() {
            let was_asked = !matches!(decision.origin, Origin::Inferred | Origin::Written);
            let known = (canvas.topic_of(decision))
                .filter(|_| was_asked && decision.meta.get(ASKED).is_none());
            all.extend(known.map(|(pack, topic)| Earlier {
                question: canvas.text(pack, &topic.question),
                why: topic.why.iter().map(|why| canvas.text(pack, why)).collect(),
            }));
            all.extend(logged(&decision.meta, [ASKED, WHY]));
            all.extend(logged(&decision.meta, [PROBE, PROBE_WHY]));
        }
        let record = self.progress.stage(self.cx.stage).into_iter();
        for entry in record.flat_map(|it| it.out_of_scope.iter().chain(&it.open_questions)) {
            all.extend(logged(&entry.meta, [ASKED, WHY]));
        }
        all
    }
}

/// A decision as the model sees it.
pub(super) fn row(canvas: &Canvas, decision: &Decision) -> Value {
    let is_weak = decision.origin == Origin::Assumed || canvas.is_vague(decision);
    // The label may be what shows an answer to be a secret, and they are sent apart.
    let is_secret = looks_secret(&decision.to_string()) && !looks_secret(&decision.answer);
    json!({
        "topic": decision.topic,
        "status": if is_weak { Strength::Weak } else { Strength::Settled },
        "origin": decision.origin,
        "answer": if is_secret { HIDDEN } else { &decision.answer },
        "details": decision.details.iter().map(ToString::to_string).collect::<Vec<_>>(),
    })
}

pub(super) fn cut(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

fn rows<'v>(all: &'v mut Value, key: &str) -> impl Iterator<Item = &'v mut Value> {
    let list = all.get_mut(key).and_then(Value::as_array_mut);
    list.into_iter().flatten()
}

fn keep_first(all: &mut Value, key: &str, count: usize) {
    if let Some(list) = all.get_mut(key).and_then(Value::as_array_mut) {
        list.truncate(count);
    }
}

fn cut_all(value: &mut Value, chars: usize) {
    each_text(value, &|text| cut(text, chars));
}

fn each_text(value: &mut Value, change: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|it| each_text(it, change)),
        _ => {}
    }
}

fn drop_empty(value: &mut Value) {
    let says_something = |fields: &mut Map<String, Value>| {
        fields.values_mut().for_each(drop_empty);
        fields.retain(|_, value| !(value.is_null() || *value == "" || *value == json!([])));
    };
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty),
        Value::Object(fields) => says_something(fields),
        _ => {}
    }
}
