//! What a step is given beside the file.

use super::doubt::Remarks;
use super::follow_up::Probes;
use super::guards::GuardPhrases;
use crate::document::Comment;
use crate::error::Result;
use crate::language::reply::Replies;
use crate::sources::Context;
use crate::templates::Templates;

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub cx: Context<'a>,
    pub phrasebook: &'a Phrasebook,
    /// The folders that a new spec may still be moved to, its present one first.
    pub folders: &'a [String],
    /// Someone stands by to plan the stage, and to plan again after an answer that surprises.
    pub has_planner: bool,
    /// How replies reach the interview, where that is not a terminal or a script.
    pub via: Option<Via>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Via {
    /// The user filled in a form that the agent could not.
    Form,
    Agent,
    /// The agent, while the user could be asked in a form. It may add a decision, and change none.
    #[strum(serialize = "agent")]
    AgentBesideForms,
}

impl Setting<'_> {
    /// Says in a line's comment how the reply behind it came.
    pub(super) fn sign(&self, meta: &mut Comment) {
        meta.take(Via::KEY);
        meta.pairs
            .extend(self.via.map(|via| (Via::KEY.to_owned(), via.to_string())));
    }
}

impl Via {
    pub const KEY: &str = "via";
}

/// The word lists by which replies are read.
pub struct Phrasebook {
    pub replies: Replies,
    pub(super) probes: Probes,
    pub(super) guards: GuardPhrases,
    pub(super) remarks: Remarks,
}

impl Phrasebook {
    pub fn load(templates: &Templates) -> Result<Self> {
        Ok(Self {
            replies: templates.file("words/replies.toml")?.parse()?,
            probes: templates.file("words/unclear.toml")?.parse()?,
            guards: templates.file("words/guards.toml")?.parse()?,
            remarks: templates.file("words/remarks.toml")?.parse()?,
        })
    }
}
