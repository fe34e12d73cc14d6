//! Says where the kind of goal is a guess, and lets the user correct it.

use super::canvas::INTENT;
use super::dialogue::Dialogue;
use super::{Canvas, Need, Prompt, Purpose};
use crate::catalog::Intent;
use crate::document::{Marker, Origin, Stage};

impl Dialogue<'_> {
    /// Before the first question, says what the goal was taken for, if its words leave room for doubt.
    pub(super) fn admit_guess(&mut self, canvas: &Canvas) {
        let goal = &canvas.scope().goal;
        let is_start = self.cx.stage != Stage::Idea
            && self.progress.stages.len() == 1
            && self.memory.trail.is_empty();
        if is_start && goal.is_guess && goal.intent != Intent::Feature && !self.unattended {
            let name = self.cx.catalog.lexicon.name_of(goal.intent);
            self.say(format!(
                "This reads as a {name}. If it is not, reply \"not a {name}\"."
            ));
        }
    }

    /// Acts on "this is a bug" or "not a bug", and tells whether the reply was that.
    pub(super) fn correct_intent(&mut self, prompt: &Prompt, typed: &str) -> Result<bool, Need> {
        let (lexicon, replies) = (&self.cx.catalog.lexicon, &self.cx.phrasebook.replies);
        let asking = self.marker() == Marker::Understand
            && self.cx.stage != Stage::Idea
            && matches!(prompt.purpose, Purpose::Topic | Purpose::Kind)
            && !prompt.typing;
        if !asking {
            return Ok(false);
        }
        let named = |words: Option<String>| lexicon.named(&words?);
        let (denied, declared) = (
            named(replies.dismissed(typed)),
            named(replies.declared(typed)),
        );
        if denied.or(declared).is_none() {
            return Ok(false);
        }
        let before = self.canvas()?;
        let present = before.scope().goal.intent;
        let intent = match declared {
            Some(intent) => intent,
            None if denied == Some(present) && present != Intent::Feature => Intent::Feature,
            None => return Ok(false),
        };
        self.say(format!(
            "Taking it as a {}. `back` undoes that.",
            lexicon.name_of(intent)
        ));
        let catalog = self.cx.catalog;
        self.record().decisions.retain(|decision| {
            let topic = decision.id.as_deref().and_then(|id| catalog.topic(id));
            decision.origin != Origin::Inferred || topic.is_none_or(|(_, it)| it.suits(intent))
        });
        self.change_course(&before, INTENT, &intent.to_string())?;
        Ok(true)
    }
}
