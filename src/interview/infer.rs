//! Records what the goal, a document or another answer has decided already.

use super::Note;
use super::dialogue::Dialogue;
use crate::catalog::Topic;
use crate::document::{Comment, Decision, Entry, Guard, Origin};
use crate::sources::{Canvas, FROM, Need};

impl<'a> Dialogue<'a> {
    /// Infers until nothing more follows, and gives the canvas as it then stands.
    pub(super) fn infer(&mut self) -> Result<Canvas<'a>, Need> {
        loop {
            let canvas = self.canvas()?;
            let free = |topic: &Topic| !self.memory.is_reopened(&topic.id);
            let stated = || {
                let mut open = canvas.open_topics().into_iter().filter(|(_, it)| free(it));
                open.find_map(|(pack, topic)| canvas.stated(pack, topic))
            };
            let Some(decision) = canvas.implied(free).or_else(stated) else {
                return Ok(canvas);
            };
            self.add_inference(decision)?;
        }
    }

    pub(super) fn add_inference(&mut self, decision: Decision) -> Result<(), Need> {
        let id = decision.key();
        self.notes
            .push(Note::settled("Inferred", &decision.topic, &decision.answer));
        self.log.forget_entries(&id);
        self.log.record().decisions.push(decision);
        self.add_restrictions(&id)
    }

    /// Adds what a decision's option puts out of scope, and the guards that it offers.
    pub(super) fn add_restrictions(&mut self, id: &str) -> Result<(), Need> {
        let Some(decision) = self.log.decision(id).cloned() else {
            return Ok(());
        };
        let question = self
            .planner(&self.canvas()?)
            .question(id)
            .unwrap_or_default();
        let by_label = || {
            question
                .options
                .iter()
                .find(|it| it.label.eq_ignore_ascii_case(&decision.answer))
        };
        let offer = decision
            .meta
            .get("option")
            .and_then(|it| question.option(it));
        let Some(offer) = offer.or_else(by_label) else {
            return Ok(());
        };
        if !offer.excludes.is_empty() {
            let entry = Entry::new(&offer.excludes, Comment::default().with(FROM, id));
            self.log.record().out_of_scope.push(entry);
        }
        if decision.origin != Origin::Assumed && !self.unattended {
            for guard in offer.guards.iter().filter_map(|text| Guard::parse(text)) {
                self.add_guard(&guard, id);
            }
        }
        Ok(())
    }
}
