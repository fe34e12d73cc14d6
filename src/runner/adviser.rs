//! Lets a model plan the stage, and does without one that fails.

use super::{Outcome, Session};
use crate::error::Result;
use crate::interview::Input;
use crate::model::Model;
use crate::text::counted;

impl Session<'_> {
    /// Lets a model lead the interview. Nothing is sent until a step needs it.
    pub fn consult(&mut self, model: Model) {
        self.background.model = Some(model);
    }

    /// Takes the step that a [`crate::interview::Purpose::Planner`] prompt waits for.
    pub fn consult_model(&mut self) -> Result<Outcome> {
        self.background.model = None;
        self.take(Input::Open, None)
    }

    /// What the model has cost in this run, if it answered at all.
    pub fn spending(&self) -> Option<String> {
        let model = self.background.model.as_ref()?;
        let usage = model.usage();
        let tokens = usage
            .tokens
            .map(|tokens| format!(", {} tokens in and {} out", tokens.input, tokens.output));
        let requests = counted(usize::try_from(usage.requests).ok()?, "request");
        (usage.requests > 0).then(|| {
            format!(
                "Used {}: {requests}{}.",
                model.name(),
                tokens.unwrap_or_default()
            )
        })
    }
}
