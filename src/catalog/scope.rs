//! A snapshot of what is known, for conditions and wording to refer to.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::pack::qualify;
use crate::codebase::Example;
use crate::document::Stage;
use crate::language::{Goal, Words};

/// All that wording can refer to. Paths are bare here, and get their backticks on the way out.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub goal: Goal,
    pub typed: Vec<Words>,
    pub files: Vec<String>,
    pub test_file: Option<String>,
    /// The place of code that seems to be what the goal asks for.
    pub existing: Option<String>,
    /// The latest commit on the closest code.
    pub commit: Option<String>,
    pub facts: Vec<Known>,
    /// By the search's name in the whole catalog. One that found nothing is left out.
    pub sightings: BTreeMap<String, Sighting>,
    /// By topic id.
    pub settled: BTreeMap<String, Settled>,
    /// How many lines have the text that the goal quotes.
    pub quoted: usize,
    /// Whether the spec has a guard.
    pub guarded: bool,
    /// The id of each stage's chosen approach.
    pub approaches: BTreeMap<Stage, String>,
    /// The ids of the packs that are on.
    pub packs: Vec<String>,
    /// The ids of the shapes that the user chose.
    pub shapes: Vec<String>,
    /// The one of them that the example was not chosen for.
    pub without_example: Option<String>,
    pub example: Option<Arc<Example>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Known {
    pub topic: String,
    pub value: String,
    /// `path:line`, or none for a fact that the user gave.
    pub place: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub path: String,
    pub line: usize,
    pub files: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settled {
    pub option: Option<String>,
    pub answer: String,
    pub detail: String,
}

impl Scope {
    pub fn fact(&self, topic: &str) -> Option<&Known> {
        self.facts.iter().find(|fact| fact.topic == topic)
    }

    /// "Passkeys (WebAuthn)" goes by either name.
    pub fn using(&self, value: &str) -> Option<&Known> {
        self.facts.iter().find(|fact| is_called(&fact.value, value))
    }

    /// The closest file's folder, with its final slash.
    pub fn area(&self) -> Option<&str> {
        folder(self.files.first()?)
    }

    /// The nearest test's folder, if it lies outside the area.
    pub(super) fn test_area(&self) -> Option<&str> {
        folder(self.test_file.as_ref()?)
            .filter(|tests| self.area().is_none_or(|area| !tests.starts_with(area)))
    }

    pub(super) fn sighting(&self, owner: &str, name: &str) -> Option<&Sighting> {
        self.sightings
            .get(&format!("{owner}.{name}"))
            .or_else(|| self.sightings.get(name))
    }

    pub(super) fn settled(&self, owner: &str, id: &str) -> Option<&Settled> {
        self.settled.get(&qualify(owner, id))
    }
}

fn folder(file: &str) -> Option<&str> {
    Some(&file[..=file.rfind('/')?])
}

/// A fact's value goes by all of it, and by the parts before and inside its brackets.
pub(super) fn is_called(value: &str, name: &str) -> bool {
    let mut names = std::iter::once(value).chain(value.split(['(', ')']));
    !name.is_empty() && names.any(|it| it.trim().eq_ignore_ascii_case(name))
}
