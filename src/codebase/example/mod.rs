//! The existing field, flag, member or function that a change follows, and where it appears.
//!
//! The files that name an example are the best guess at the files that its new sibling will need.

mod candidates;
mod families;
mod flags;
mod holders;
mod like;
mod outline;
mod relatives;
mod vocabulary;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(super) use candidates::candidates;
pub(super) use like::like;
pub(super) use vocabulary::Vocabulary;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ExampleKind {
    Field,
    Flag,
    /// One of a family: a back end, a format, a case of an enum.
    Member,
    Function,
    Setting,
    /// Something that a user can do: a view, a handler, a command.
    Action,
}

/// A definition that could serve as the example.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    pub name: String,
    /// The type that it belongs to.
    pub owner: Option<String>,
    pub path: String,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Like {
    Found(Example),
    Missing { nearest: Vec<String> },
    TooCommon { files: usize },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    pub name: String,
    pub owner: Option<String>,
    pub definition: Spot,
    /// False where no definition was found, and `definition` is only its likeliest use.
    pub is_defined: bool,
    /// In the order of [`Role`], so the definition is first.
    pub parts: Vec<Part>,
    /// Its siblings, the nearest first.
    pub family: Vec<Named>,
    /// The flags and settings that share its words.
    pub options: Vec<Named>,
    /// For a function or a type, the functions that use it.
    pub callers: Vec<Named>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub path: String,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    pub at: Spot,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub role: Role,
    /// One for each file, the best first.
    pub spots: Vec<Spot>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Definition,
    Code,
    Api,
    Page,
    Form,
    Export,
    Admin,
    Cli,
    Completion,
    Settings,
    Migration,
    Translation,
    Docs,
    Tests,
}

impl Role {
    pub fn key(self) -> &'static str {
        self.into()
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Definition => "The definition",
            Self::Code => "Other code",
            Self::Api => "The API",
            Self::Page => "The pages",
            Self::Form => "The form",
            Self::Export => "Import and export",
            Self::Admin => "The admin pages",
            Self::Cli => "The command line",
            Self::Completion => "Shell completion",
            Self::Settings => "The settings",
            Self::Migration => "The migrations",
            Self::Translation => "The translations",
            Self::Docs => "The docs",
            Self::Tests => "The tests",
        }
    }

    /// Whether a change edits the product's code in such a file. It adds a migration and leaves
    /// the old ones alone.
    pub fn holds_code(self) -> bool {
        self < Self::Migration
    }
}

impl Example {
    /// Up to `limit` files of code that a change like this would edit. Every role gets its best
    /// file before any gets a second.
    pub fn places(&self, limit: usize) -> Vec<(Role, &Spot)> {
        let parts = self.parts.iter().filter(|part| part.role.holds_code());
        let mut all: Vec<_> = parts
            .flat_map(|part| (0..).zip(&part.spots).map(|(nth, it)| (nth, part.role, it)))
            .collect();
        all.sort_by_key(|&(nth, role, _): &(usize, _, _)| (nth, role));
        let best = all.into_iter().take(limit);
        best.map(|(_, role, spot)| (role, spot)).collect()
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

/// What every search for an example reads with.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub tree: &'a super::walk::Tree,
    pub syntax: &'a super::syntax::Syntax,
    pub vocabulary: &'a Vocabulary,
}
