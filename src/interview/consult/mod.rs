//! A model as the interviewer. It proposes, and this module decides what of that stands.
//!
//! A request can take a minute or be interrupted, so it is never made in the step that takes a
//! reply. That step ends on a prompt that nobody sees, marked with a [`Task`], and is saved. The
//! next step does the task, or falls back on the catalog, in this run or in a later one.

mod board;
mod brief;
mod closing;
mod exchange;
mod log;
mod question;
mod rules;
#[cfg(test)]
mod tests;
mod turn;

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use strum::{Display, EnumString};

use super::dialogue::{Dialogue, Next};
use super::{Input, Need, Note, Prompt};
use crate::codebase::Evidence;
pub(super) use log::Notebook;

/// What a model is asked to do.
#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Task {
    /// Chooses the next question, or concludes.
    Ask,
    /// Puts its question again, to a user who could not answer it.
    Reword,
    Propose,
    Summarise,
}

/// The limits on a model, and what it has said in this run.
#[derive(Debug, Default)]
pub struct Counsel {
    pub max_questions: usize,
    pub max_request_bytes: usize,
    /// By the message that they answer.
    pub replies: HashMap<String, String>,
    /// The messages whose replies broke the rules, and that the catalog answers instead.
    pub overruled: HashSet<String>,
    /// The numbered lines around each place, free of secrets. None where there is no such place.
    pub excerpts: HashMap<Evidence, Option<String>>,
}

/// What a step needs to go on with a model.
#[derive(Debug, PartialEq)]
pub enum Consult {
    /// [`Counsel::replies`] for this message.
    Ask {
        instructions: String,
        message: String,
        schema: Value,
    },
    /// [`Counsel::excerpts`] for these places.
    Excerpts(Vec<Evidence>),
    /// The reply to this message still broke a rule after its repair.
    Overrule { message: String, fault: String },
    /// Asking the model again would be of no use.
    Dismiss(String),
}

impl Prompt {
    /// Whether this only holds the place of a model's prompt. [`Input::Open`] replaces it.
    pub fn awaits_model(&self) -> bool {
        self.memory.model.task.is_some()
    }
}

impl<'a> Dialogue<'a> {
    fn counsel(&self) -> Option<&'a Counsel> {
        self.cx.knowledge.counsel.as_ref()
    }

    /// Leaves `task` to the next step, if there is a model. While a task falls back on the catalog
    /// it is still marked, and nothing more is put off.
    pub(super) fn defers(&mut self, task: Task) -> bool {
        let defers = self.counsel().is_some() && self.memory.model.task.is_none();
        if defers {
            self.memory.model.task = Some(task);
        }
        defers
    }

    /// Does the task that the last step left. An input that changes the spec cancels it instead.
    pub(super) fn take_up(
        &mut self,
        waiting: &mut Option<Prompt>,
        input: Input,
    ) -> Result<Option<Next>, Need> {
        let Some(task) = self.memory.model.task else {
            return Ok(None);
        };
        if matches!(input, Input::Reply { .. }) {
            return Ok(None);
        }
        let next = match (input, waiting.take()) {
            (Input::Open, Some(held)) => Some(match task {
                Task::Ask => self.take_turn(held)?,
                Task::Reword => self.reword(held)?,
                Task::Propose => self.propose_with_model(held)?,
                Task::Summarise => self.summarise()?,
            }),
            _ => None,
        };
        self.memory.model.task = None;
        Ok(next)
    }

    /// A reply applies only to a prompt that was shown.
    pub(super) fn refuses_early(&mut self, typed: &str) -> bool {
        let is_early = self.memory.model.task.is_some();
        if is_early {
            self.notes
                .push(Note::not_applied("no prompt was waiting yet", typed));
        }
        is_early
    }
}
