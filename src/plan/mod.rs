//! What a stage may ask, as values that say nothing of where they came from.

mod question;

pub use question::{Ask, Item, Offer, Picks, Question, Traits};

use serde::{Deserialize, Serialize};

use crate::document::{Citation, Place, Task};

/// Places, facts, questions and approaches for a stage, checked and from one source. A part that
/// is given replaces that part of the stage's unasked plan.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub places: Option<Vec<Place>>,
    pub facts: Option<Vec<Fact>>,
    pub questions: Option<Vec<Question>>,
    pub approaches: Option<Vec<Proposal>>,
    pub wording: Vec<Wording>,
    /// A model's notes to itself on the code. They are unchecked, and nobody else is shown them.
    pub findings: Option<Vec<String>>,
    /// The ids of waiting questions that there is no more room to ask. They are left open.
    pub unreached: Vec<String>,
}

/// The part of a plan that waits for the user. Questions stay after their answer, for `back`.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Unasked {
    pub questions: Vec<Question>,
    pub approaches: Vec<Proposal>,
    #[serde(skip_serializing_if = "is_default")]
    pub findings: Vec<String>,
}

/// Something that the code shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub text: String,
    pub at: Citation,
}

/// An approach on offer. The one chosen is a [`crate::document::Approach`].
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Proposal {
    pub id: String,
    pub name: String,
    pub description: String,
    pub gain: String,
    pub cost: String,
    pub tasks: Vec<Task>,
}

/// The requirement and the check for an answer that was typed.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub topic: String,
    #[serde(default)]
    pub requirement: String,
    #[serde(default)]
    pub acceptance: String,
}

/// Whether a field holds its default, and so need not be stored.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
