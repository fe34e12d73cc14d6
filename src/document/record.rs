//! What a `.progress.md` says, as values.

use serde::Serialize;
use strum::{Display, EnumString};

use super::{Comment, FactLine, Guard, Marker, Stage, Status};

#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Origin {
    Picked,
    Typed,
    /// A recommendation taken by `--yes`, or on request.
    Assumed,
    /// Follows from the goal or from another answer.
    Inferred,
    /// Written or edited in the file, by a person or another tool.
    Written,
}

/// Where a value was read, or 0 for a new one. It takes no part in equality: a value that only
/// moved is the same value.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Line(pub usize);

impl PartialEq for Line {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub goal: Option<String>,
    /// The body of a pasted request, whose title is the goal.
    pub request: Option<String>,
    pub status: Status,
    /// Lines under Interview Responses that stand in no stage. They are read, and never written.
    pub unstaged: Vec<Decision>,
    /// In the order of [`Stage`].
    pub stages: Vec<StageRecord>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StageRecord {
    pub stage: Stage,
    pub marker: Marker,
    /// Another tool's interview, which has no marker and counts as confirmed.
    pub foreign: bool,
    /// The marker comment's pairs.
    pub meta: Comment,
    /// The prompt that was shown and not yet answered.
    pub waiting: Option<Comment>,
    pub decisions: Vec<Decision>,
    pub approach: Option<Approach>,
    pub places: Vec<Entry>,
    pub facts: Vec<Entry>,
    pub out_of_scope: Vec<Entry>,
    pub open_questions: Vec<Entry>,
    pub guards: Vec<Entry>,
    pub summary: Option<String>,
    pub line: Line,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The topic's id in the catalog. A line written by hand has none.
    pub id: Option<String>,
    /// Empty for a line without a colon.
    pub topic: String,
    pub answer: String,
    pub origin: Origin,
    /// The rest of the comment, such as `option` and `from`.
    pub meta: Comment,
    pub details: Vec<Detail>,
    pub line: Line,
}

/// A line below a decision or an approach: a reason, a follow-up's answer, an approach not chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Detail {
    pub label: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Approach {
    pub id: Option<String>,
    pub name: String,
    pub description: String,
    pub origin: Origin,
    pub meta: Comment,
    pub details: Vec<Detail>,
    pub line: Line,
}

/// A line of the places, the facts, Out of scope, Open questions or Guards.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub text: String,
    pub meta: Comment,
    pub line: Line,
}

impl Progress {
    pub fn stage(&self, stage: Stage) -> Option<&StageRecord> {
        self.stages.iter().find(|record| record.stage == stage)
    }

    /// The stage's record, begun if it was not.
    pub fn stage_mut(&mut self, stage: Stage) -> &mut StageRecord {
        let at = self
            .stages
            .binary_search_by_key(&stage, |record| record.stage)
            .unwrap_or_else(|at| {
                self.stages.insert(at, StageRecord::new(stage));
                at
            });
        &mut self.stages[at]
    }

    pub fn decisions(&self) -> impl DoubleEndedIterator<Item = &Decision> {
        self.unstaged
            .iter()
            .chain(self.stages.iter().flat_map(|record| &record.decisions))
    }
}

impl StageRecord {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            marker: Marker::Understand,
            foreign: false,
            meta: Comment::default(),
            waiting: None,
            decisions: Vec::new(),
            approach: None,
            places: Vec::new(),
            facts: Vec::new(),
            out_of_scope: Vec::new(),
            open_questions: Vec::new(),
            guards: Vec::new(),
            summary: None,
            line: Line::default(),
        }
    }

    pub fn is_confirmed(&self) -> bool {
        self.marker == Marker::Confirmed
    }

    /// A number that differs from the last commit's once the confirmed stage has changed.
    pub fn revision(&self) -> u32 {
        self.meta
            .get("revision")
            .and_then(|count| count.parse().ok())
            .unwrap_or(0)
    }

    /// Changes the marker, so that the commit is known to be owed. Another tool's stage gets one.
    pub fn count_revision(&mut self) {
        self.set_revision(self.revision().wrapping_add(1));
        self.foreign = false;
    }

    /// Makes the revision the other one of a pair with the `committed` one: 0 and 1, or 2 and 3.
    /// A line that has only two forms cannot conflict, however often two branches change it.
    pub fn revise_from(&mut self, committed: u32) {
        self.set_revision(committed ^ 1);
    }

    fn set_revision(&mut self, revision: u32) {
        let pairs = &mut self.meta.pairs;
        match (
            pairs.iter().position(|(key, _)| key == "revision"),
            revision,
        ) {
            (Some(at), 0) => drop(pairs.remove(at)),
            (Some(at), _) => pairs[at].1 = revision.to_string(),
            (None, 0) => {}
            (None, _) => self.meta.push("revision", revision.to_string()),
        }
    }

    pub fn fact_lines(&self) -> impl Iterator<Item = (FactLine, &Entry)> {
        self.facts
            .iter()
            .map(|entry| (FactLine::parse(&entry.text), entry))
    }

    /// The guards that can be read. Any other line there binds nothing.
    pub fn guard_lines(&self) -> impl Iterator<Item = (Guard, &Entry)> {
        self.guards
            .iter()
            .filter_map(|entry| Some((Guard::parse(&entry.text)?, entry)))
    }
}

impl Decision {
    pub fn new(id: &str, topic: &str, answer: &str, origin: Origin) -> Self {
        Self {
            id: Some(id.to_owned()),
            topic: label(topic),
            answer: storable(answer),
            origin,
            meta: Comment::default(),
            details: Vec::new(),
            line: Line::default(),
        }
    }

    /// The id that commands print and take. A line written by hand gets one from its topic.
    pub fn key(&self) -> String {
        self.id.clone().unwrap_or_else(|| {
            let words = self
                .topic
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty());
            words.collect::<Vec<_>>().join("-").to_lowercase()
        })
    }

    pub fn detail(&self, label: &str) -> Option<&str> {
        self.details
            .iter()
            .find(|detail| detail.label == label)
            .map(|detail| detail.text.as_str())
    }
}

impl Detail {
    pub fn new(name: &str, text: &str) -> Self {
        Self {
            label: label(name),
            text: storable(text),
        }
    }
}

impl Approach {
    /// The topic of its line in the file.
    pub const TOPIC: &str = "Chosen approach";
    /// The label of the details that list the others.
    pub const NOT_CHOSEN: &str = "Not chosen";
    const SEPARATOR: &str = " -- ";

    pub(super) fn from_decision(decision: Decision) -> Self {
        let Decision {
            id,
            answer,
            origin,
            meta,
            details,
            line,
            ..
        } = decision;
        let (name, description) = answer.split_once(Self::SEPARATOR).unwrap_or((&answer, ""));
        Self {
            id,
            name: name.to_owned(),
            description: description.to_owned(),
            origin,
            meta,
            details,
            line,
        }
    }

    /// An approach from its line's text: `name -- description`, or a name alone.
    pub fn new(id: &str, text: &str, origin: Origin) -> Self {
        Self::from_decision(Decision::new(id, Self::TOPIC, text, origin))
    }

    pub fn to_decision(&self) -> Decision {
        let Self {
            id,
            origin,
            meta,
            details,
            line,
            ..
        } = self.clone();
        Decision {
            id,
            topic: Self::TOPIC.to_owned(),
            answer: self.to_string(),
            origin,
            meta,
            details,
            line,
        }
    }
}

impl Entry {
    pub fn new(text: &str, meta: Comment) -> Self {
        Self {
            text: storable(text),
            meta,
            line: Line::default(),
        }
    }
}

/// Markdown can hold neither a NUL nor space around a text.
fn storable(text: &str) -> String {
    text.trim().replace('\0', "\u{FFFD}")
}

/// A label ends at the first colon, so it cannot hold one.
fn label(name: &str) -> String {
    storable(name)
        .replace([':', '：'], " ")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Splits `Label: text`. The colon of `https://` or `file.rs:12` is no label's end.
pub fn split_label(line: &str) -> (&str, &str) {
    let ends_label = |&(at, c): &(usize, char)| {
        c == '：'
            || (c == ':'
                && line[at + 1..]
                    .chars()
                    .next()
                    .is_none_or(char::is_whitespace))
    };
    match line.char_indices().find(ends_label) {
        Some((at, colon)) if at > 0 => (line[..at].trim(), line[at + colon.len_utf8()..].trim()),
        _ => ("", line),
    }
}

fn write_labelled(f: &mut std::fmt::Formatter<'_>, label: &str, text: &str) -> std::fmt::Result {
    match (label, text) {
        ("", text) => f.write_str(text),
        (label, "") => write!(f, "{label}:"),
        (label, text) => write!(f, "{label}: {text}"),
    }
}

impl std::fmt::Display for Decision {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write_labelled(f, &self.topic, &self.answer)
    }
}

impl std::fmt::Display for Detail {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write_labelled(f, &self.label, &self.text)
    }
}

impl std::fmt::Display for Approach {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        if self.description.is_empty() {
            Ok(())
        } else {
            write!(f, "{}{}", Self::SEPARATOR, self.description)
        }
    }
}

/// A short digest of a text's words, the same however they are spaced or wrapped. Files store it,
/// so the function is fixed for good: 32-bit FNV-1a, folded to 24 bits.
pub fn digest(text: &str) -> String {
    let bytes = text
        .split_whitespace()
        .flat_map(|word| word.bytes().chain([b' ']));
    let hash = bytes.fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("{:06x}", (hash >> 24) ^ (hash & 0xff_ffff))
}
