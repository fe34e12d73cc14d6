//! What the dialogue remembers until its stage is confirmed.

use serde::{Deserialize, Serialize};

use crate::plan::{Unasked, is_default};
use crate::sources::Steer;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub(super) struct Memory {
    /// Counts the replies, so that a question asked again has a new token.
    #[serde(skip_serializing_if = "is_default")]
    replies: usize,
    /// What `back` undoes, the latest last.
    #[serde(skip_serializing_if = "is_default")]
    trail: Vec<Move>,
    /// Topics and approaches to ask next, though they may have an answer.
    #[serde(skip_serializing_if = "is_default")]
    reopen: Vec<String>,
    /// Those of `reopen` that another change reopened, and not the user.
    #[serde(skip_serializing_if = "is_default")]
    knock_on: Vec<String>,
    /// The user's decisions that a later change may have made pointless.
    #[serde(skip_serializing_if = "is_default")]
    doubted: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    looked: Vec<Looked>,
    /// What the user asked to have changed in the approaches on offer.
    #[serde(skip_serializing_if = "is_default")]
    pub wishes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub plan: Unasked,
    /// A reply that the planner has yet to see.
    #[serde(skip_serializing_if = "is_default")]
    pub unreviewed: Option<String>,
}

/// One step that `back` can undo.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Move {
    /// The user dealt with this topic or approach.
    Answered(String),
    /// The user ended the questions early.
    Finished,
    /// With the keys of the decisions that the same reply made.
    Steered(Vec<Steer>, Vec<String>),
}

/// What is looked into only once.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Looked {
    /// Its questions are then asked in the light of what the code does.
    Pack(String),
    /// A line that was written by hand.
    Line(String),
    Goal,
}

impl Memory {
    pub fn count_reply(&mut self) {
        self.replies = self.replies.saturating_add(1);
    }

    pub fn replies(&self) -> usize {
        self.replies
    }

    pub fn with_replies(replies: usize) -> Self {
        Self {
            replies,
            ..Self::default()
        }
    }

    pub fn push(&mut self, step: Move) {
        if let Move::Answered(id) = &step {
            self.leave(id);
            self.trail.retain(|other| *other != step);
        }
        self.trail.push(step);
    }

    pub fn answered(&mut self, id: &str) {
        self.push(Move::Answered(id.to_owned()));
    }

    pub fn pop(&mut self) -> Option<Move> {
        self.trail.pop()
    }

    pub fn forget(&mut self, step: &Move) {
        self.trail.retain(|other| other != step);
    }

    /// The ids of what the user has dealt with since the stage or revision began.
    pub fn dealt_with(&self) -> impl Iterator<Item = &String> {
        self.trail.iter().flat_map(|step| match step {
            Move::Answered(id) => std::slice::from_ref(id),
            Move::Steered(_, ids) => ids,
            Move::Finished => &[],
        })
    }

    pub fn has_dealt_with(&self, id: &str) -> bool {
        self.dealt_with().any(|other| other == id)
    }

    pub fn has_finished(&self) -> bool {
        self.trail.contains(&Move::Finished)
    }

    pub fn is_at_start(&self) -> bool {
        self.trail.is_empty()
    }

    pub fn reopened(&self) -> &[String] {
        &self.reopen
    }

    pub fn is_reopened(&self, id: &str) -> bool {
        self.reopen.iter().any(|other| other == id)
    }

    pub fn reopen_first(&mut self, id: &str) {
        self.leave(id);
        self.reopen.insert(0, id.to_owned());
    }

    pub fn reopen_later(&mut self, id: &str) {
        if !self.is_reopened(id) {
            self.reopen.push(id.to_owned());
            self.knock_on.push(id.to_owned());
        }
    }

    pub fn is_knock_on(&self, id: &str) -> bool {
        self.knock_on.iter().any(|other| other == id)
    }

    /// Leaves a reopened or doubted decision as it is.
    pub fn leave(&mut self, id: &str) {
        self.reopen.retain(|other| other != id);
        self.knock_on.retain(|other| other != id);
        self.doubted.retain(|other| other != id);
    }

    pub fn leave_all(&mut self) {
        self.reopen.clear();
        self.knock_on.clear();
        self.doubted.clear();
    }

    pub fn doubt(&mut self, id: &str) {
        self.leave(id);
        self.doubted.push(id.to_owned());
    }

    pub fn doubted(&self) -> &[String] {
        &self.doubted
    }

    pub fn look(&mut self, at: Looked) {
        if !self.has_looked(&at) {
            self.looked.push(at);
        }
    }

    pub fn has_looked(&self, at: &Looked) -> bool {
        self.looked.contains(at)
    }
}
