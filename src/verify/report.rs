//! What `spec verify` found. These types are its JSON.

use serde::{Deserialize, Serialize};

use crate::review::check::Place;

#[derive(Debug, Serialize)]
pub struct Report {
    pub spec: String,
    /// The commit that the change starts from.
    pub base: String,
    /// How many files changed outside the specs.
    pub changed: usize,
    pub items: Vec<Item>,
    /// Changed source files that the spec does not name.
    pub unplanned: Vec<String>,
    /// Marks in the change that cite something which the spec does not have.
    pub unknown_marks: Vec<UnknownMark>,
    /// What was not read or not accepted, and why.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub kind: Kind,
    pub id: String,
    pub text: String,
    pub status: Status,
    pub by: By,
    pub why: String,
    pub evidence: Vec<Evidence>,
    pub needs_look: bool,
    /// Where the spec says it.
    pub source: Source,
    /// For a requirement, the id of the decision that it was written from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<String>,
    /// For a task, whether this branch ticks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticked: Option<bool>,
    /// A rule found something wrong, which no reader can clear.
    #[serde(skip)]
    pub is_firm: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Decision,
    Requirement,
    Task,
    File,
}

/// The worst first.
#[derive(
    Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    Contradicted,
    /// It was decided anew after its evidence was written.
    Stale,
    NoEvidence,
    /// Its places changed, and no more is known.
    Touched,
    /// The change holds a mark, a decided name or a checked quote.
    Shown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum By {
    Rule,
    Model,
    Agent,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Evidence {
    pub path: String,
    pub line: usize,
    /// The line, with secrets masked. Empty where it is only the file that counts.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub quote: String,
    /// The change deletes the line, whose number is the one that it had.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Source {
    pub path: String,
    pub line: usize,
}

#[derive(Debug, Serialize)]
pub struct UnknownMark {
    pub id: String,
    pub path: String,
    pub line: usize,
}

impl Report {
    pub fn fails(&self, strict: bool) -> bool {
        let is_lacking = |item: &Item| strict && item.lacks_evidence();
        self.items.iter().any(|it| it.fails() || is_lacking(it))
    }
}

impl Item {
    /// Whether it fails the command with `--strict`.
    pub fn lacks_evidence(&self) -> bool {
        self.status < Status::Touched
    }

    /// Whether it fails the command even without `--strict`.
    pub fn fails(&self) -> bool {
        self.status == Status::Contradicted
            || (self.is_firm && self.ticked == Some(true) && self.status == Status::NoEvidence)
    }
}

impl Evidence {
    pub fn new(path: &str, line: usize, text: &str) -> Self {
        let quote = match text {
            "" => String::new(),
            _ => Place::new(path, line, text, "").excerpt,
        };
        Self {
            path: path.to_owned(),
            line,
            quote,
            removed: false,
        }
    }
}
