//! Lets the user say that a guess is wrong: "this is a bug", or "not about caching".

use super::dialogue::Dialogue;
use super::{Prompt, Purpose};
use crate::catalog::Pack;
use crate::document::{Marker, Origin, Stage};
use crate::language::{Intent, Words, in_sentence};
use crate::sources::{Canvas, Need, Steer};

impl Dialogue<'_> {
    /// Before the first question, says what the goal was taken for, if its words leave room for doubt.
    pub(super) fn admit_guess(&mut self, canvas: &Canvas) {
        let goal = &canvas.scope().goal;
        let is_start = self.log.stages.len() == 1 && self.memory.is_at_start();
        let is_doubtful = goal.is_guess || goal.intent == Intent::Trivial;
        if is_start && is_doubtful && goal.intent != Intent::Feature && !self.unattended {
            let name = self.cx.catalog.lexicon.name_of(goal.intent);
            self.say(format!(
                "This reads as a {name}. If it is not, reply \"not a {name}\"."
            ));
        }
    }

    /// Before a leading pack's first question, how to dismiss it, unless the user plainly asked for it.
    pub(super) fn introduce(&mut self, canvas: &Canvas, id: &str) {
        let is_its = |pack: &Pack, id: &str| pack.topics().iter().any(|topic| topic.id == id);
        let Some(at) = canvas.packs.iter().position(|pack| is_its(pack, id)) else {
            return;
        };
        let (pack, words) = (canvas.packs[at], &canvas.scope().goal.words);
        let mut decided = pack
            .topics()
            .iter()
            .filter_map(|topic| canvas.decision(topic));
        let is_met = self.memory.dealt_with().any(|id| is_its(pack, id))
            || decided.any(|decision| decision.origin != Origin::Inferred);
        let is_wanted = canvas.course.chosen.contains(&pack.id)
            || (at == 0 && (words.has_any(&pack.triggers) || words.has_any(&pack.about)));
        if !is_met && !is_wanted && !self.unattended {
            let (kind, too) = (in_sentence(&pack.title), if at == 0 { "" } else { " too" });
            self.say(format!(
                "This seems to touch {kind}{too}. If it does not, reply \"not about {kind}\"."
            ));
        }
    }

    /// Acts on either kind of correction, and tells whether the reply was one.
    pub(super) fn redirect(&mut self, prompt: &Prompt, typed: &str) -> Result<bool, Need> {
        let is_asking = match prompt.purpose {
            Purpose::Topic { .. } | Purpose::Shape => self.log.marker() == Marker::Understand,
            // A small edit has no earlier prompt.
            Purpose::Approach => self.cx.stage == Stage::Goal && self.memory.is_at_start(),
            _ => false,
        };
        let is_asking = is_asking && self.cx.stage != Stage::Idea && !prompt.takes_plain_line();
        let replies = &self.setting.phrasebook.replies;
        let (denied, declared) = (replies.dismissed(typed), replies.declared(typed));
        if !is_asking || (denied.is_none() && declared.is_none()) {
            return Ok(false);
        }
        let before = self.canvas()?;
        let steer = (self.other_intent(&before, denied.as_deref(), declared.as_deref()))
            .or_else(|| self.dismissal(&before, prompt, denied.as_deref()?));
        let Some(steer) = steer else { return Ok(false) };
        self.memory.leave_all();
        self.log.record().marker = Marker::Understand;
        self.steer(vec![steer], Vec::new());
        self.forget_facts(&before)?;
        Ok(true)
    }

    fn other_intent(
        &mut self,
        before: &Canvas,
        denied: Option<&str>,
        declared: Option<&str>,
    ) -> Option<Steer> {
        let (catalog, present) = (self.cx.catalog, before.scope().goal.intent);
        let named = |words: Option<&str>| catalog.lexicon.named(words?);
        let intent = match named(declared) {
            Some(intent) => intent,
            None if named(denied) == Some(present) && present != Intent::Feature => Intent::Feature,
            None => return None,
        };
        let name = catalog.lexicon.name_of(intent);
        self.say(format!("Taking it as a {name}. `back` undoes that."));
        self.log.record().decisions.retain(|decision| {
            let topic = decision.id.as_deref().and_then(|id| catalog.topic(id));
            decision.origin != Origin::Inferred || topic.is_none_or(|(_, it)| it.suits(intent))
        });
        Some(Steer::Intent(intent))
    }

    /// An empty `subject` means the pack of the question on the screen.
    fn dismissal(&mut self, before: &Canvas, prompt: &Prompt, subject: &str) -> Option<Steer> {
        let words = Words::split(subject);
        let is_its = |pack: &Pack, id: &str| pack.topics().iter().any(|topic| topic.id == id);
        let pack = before.packs.iter().find(|pack| match subject {
            "" => is_its(pack, &prompt.id),
            _ => pack.names().any(|name| words.is(name)),
        })?;
        let kind = in_sentence(&pack.title);
        self.say(format!(
            "No more questions about {kind}. `back` undoes that."
        ));
        let decisions = &mut self.log.record().decisions;
        decisions.retain(|it| it.origin != Origin::Inferred || !is_its(pack, &it.key()));
        Some(Steer::Dismiss(pack.id.clone()))
    }
}
