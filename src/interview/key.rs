//! Names a line of the record, so that the recap or `--revise` can reopen it.

use serde::{Deserialize, Serialize};

use super::propose::approach_id;
use crate::document::{Approach, Entry, Place, Progress, Stage, StageRecord, split_label};
use crate::language::Words;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Key {
    /// A decision, an approach, or a question that was skipped or left open, by its id.
    Topic(String),
    /// By its label, or for a finding, which shares its label, by its text.
    Fact(String),
    /// By its text.
    Line(Listed, String),
}

/// The lists whose lines no question stands behind.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Listed {
    Guard,
    Excluded,
    Open,
    Place,
}

impl Listed {
    pub const ALL: [Self; 4] = [Self::Guard, Self::Excluded, Self::Open, Self::Place];

    pub fn label(self) -> &'static str {
        match self {
            Self::Guard => "Guard",
            Self::Excluded => "Out of scope",
            Self::Open => "Open",
            Self::Place => "Place",
        }
    }

    /// The list that a label names, as in "Out of scope: imports".
    pub fn named(label: &str) -> Option<Self> {
        let words = Words::split(label);
        let others = [(Self::Open, "Open question"), (Self::Place, "File")];
        let mut names = Self::ALL
            .map(|it| (it, it.label()))
            .into_iter()
            .chain(others);
        names.find(|(_, name)| words.is(name)).map(|(it, _)| it)
    }

    pub fn of(self, record: &StageRecord) -> &[Entry] {
        match self {
            Self::Guard => &record.guards,
            Self::Excluded => &record.out_of_scope,
            Self::Open => &record.open_questions,
            Self::Place => &record.places,
        }
    }

    pub fn of_mut(self, record: &mut StageRecord) -> &mut Vec<Entry> {
        match self {
            Self::Guard => &mut record.guards,
            Self::Excluded => &mut record.out_of_scope,
            Self::Open => &mut record.open_questions,
            Self::Place => &mut record.places,
        }
    }

    /// An entry's key, and what the user may call it.
    pub(super) fn key(self, entry: &Entry) -> (Key, String) {
        let name = match (self, split_label(&entry.text)) {
            (Self::Place, _) => Place::parse(&entry.text).unwrap_or_default().path,
            (_, ("", text)) => text.trim_end_matches("(skipped)").trim().to_owned(),
            (_, (label, _)) => label.to_owned(),
        };
        let name = entry.meta.get("topic").map_or(name, str::to_owned);
        match entry.meta.words.first() {
            Some(id) if matches!(self, Self::Excluded | Self::Open) => {
                (Key::Topic(id.clone()), name)
            }
            _ => (Key::Line(self, entry.text.clone()), name),
        }
    }
}

impl Key {
    /// The id of the prompt that corrects it.
    pub fn id(&self) -> String {
        match self {
            Self::Topic(id) => id.clone(),
            Self::Fact(label) => format!("fact:{label}"),
            Self::Line(Listed::Guard, text) => format!("guard:{text}"),
            Self::Line(Listed::Excluded, text) => format!("out:{text}"),
            Self::Line(Listed::Open, text) => format!("open:{text}"),
            Self::Line(Listed::Place, text) => format!("place:{text}"),
        }
    }

    /// What `--revise` names by its id, its topic or its words, and its stage. The latest wins.
    pub fn find(progress: &Progress, name: &str) -> Option<(Stage, Self)> {
        let words = Words::split(name);
        let is_meant = |id: &str, topic: &str| id == name || (words.count() > 0 && words.is(topic));
        let lines = |record: &'_ StageRecord| {
            let lines = Listed::ALL.map(|list| list.of(record).iter().map(move |it| (list, it)));
            let keyed = lines.into_iter().flatten();
            keyed
                .map(|(list, it)| (list.key(it), it.text.clone()))
                .collect::<Vec<_>>()
        };
        let whole = |record: &StageRecord| {
            let mut decisions = record.decisions.iter();
            let decision = decisions.find(|it| is_meant(&it.key(), &it.topic));
            let approach = approach_id(record.stage);
            let is_approach = is_meant(&approach, Approach::TOPIC) || words.is("approach");
            let approach = (record.approach.is_some() && is_approach).then_some(approach);
            let line = || {
                let mut lines = lines(record).into_iter();
                let line = lines.find(|((key, called), text)| {
                    is_meant(&key.id(), called) || is_meant("", text)
                });
                line.map(|((key, _), _)| key)
            };
            decision
                .map(|it| it.key())
                .or(approach)
                .map(Self::Topic)
                .or_else(line)
        };
        let in_part = |record: &StageRecord| {
            let mut lines = lines(record).into_iter();
            let line = lines.find(|(_, text)| Words::split(text).find(name).is_some());
            line.map(|((key, _), _)| key)
        };
        let latest = |find: &dyn Fn(&StageRecord) -> Option<Self>| {
            let mut records = progress.stages.iter().rev();
            records.find_map(|record| Some((record.stage, find(record)?)))
        };
        latest(&whole).or_else(|| latest(&in_part))
    }
}
