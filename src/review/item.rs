//! The one model of what a spec says, whichever tool wrote it.
//!
//! Every block of a document belongs to exactly one item. What no format claims becomes a
//! [`Kind::Text`] item for its section, so a diff of the items cannot hide an edit.

use serde::{Deserialize, Serialize};

use super::id::Id;

/// In the order in which a diff lists them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Setting,
    Spec,
    Status,
    Goal,
    Decision,
    Approach,
    Guard,
    #[strum(to_string = "open question")]
    OpenQuestion,
    #[strum(to_string = "out of scope")]
    OutOfScope,
    Place,
    Fact,
    Story,
    Requirement,
    Criterion,
    Scenario,
    Task,
    Text,
}

impl Kind {
    /// Whether it says what the software must do.
    pub fn is_promise(self) -> bool {
        matches!(
            self,
            Self::Story | Self::Requirement | Self::Criterion | Self::Scenario
        )
    }
}

/// Where an item's name tells it from others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    #[default]
    Document,
    /// A stage of the interview, or a part of an OpenSpec change such as `REMOVED`.
    Part(String),
    /// The item that it stands in.
    Parent,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: Kind,
    /// Its id, topic or title. Empty where it has only its text.
    pub name: String,
    /// What other documents cite it by.
    pub id: Option<Id>,
    pub scope: Scope,
    /// The index of the item that it stands in, which comes before it.
    pub parent: Option<usize>,
    /// The text of each of its blocks, free of line breaks and styling.
    pub parts: Vec<String>,
    pub line: usize,
    /// A task that is ticked.
    pub done: bool,
    /// A decision that the tool took, not a person.
    pub assumed: bool,
    /// It holds a question that has no answer yet.
    pub asks: bool,
}

impl Item {
    pub fn new(kind: Kind, name: impl Into<String>, line: usize) -> Self {
        Self {
            kind,
            name: name.into(),
            id: None,
            scope: Scope::Document,
            parent: None,
            parts: Vec::new(),
            line,
            done: false,
            assumed: false,
            asks: false,
        }
    }

    pub fn saying(mut self, text: impl Into<String>) -> Self {
        self.parts
            .extend(Some(text.into()).filter(|text| !text.is_empty()));
        self
    }

    pub fn within(mut self, scope: Scope) -> Self {
        self.scope = scope;
        self
    }

    pub fn text(&self) -> String {
        self.parts.join("\n")
    }
}
