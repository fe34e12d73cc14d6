//! Puts a decision on record or takes it off, with all that follows from it.

use super::canvas::is_named;
use super::dialogue::{Dialogue, Next, Step};
use super::infer::FROM;
use super::note::Brief;
use super::propose::approach_id;
use super::{Canvas, Need, Note, Prompt};
use crate::document::{Approach, Decision, Detail, Marker, Origin};

impl Dialogue<'_> {
    /// The decision with this key, in the stage under way if it has one.
    pub(super) fn decision_mut(&mut self, key: &str) -> Option<&mut Decision> {
        let stage = self.cx.stage;
        let all = self.progress.stages.iter_mut().flat_map(|record| {
            let here = record.stage == stage;
            record
                .decisions
                .iter_mut()
                .map(move |decision| (here, decision))
        });
        all.filter(|(_, decision)| decision.key() == key)
            .max_by_key(|(here, _)| *here)
            .map(|(_, decision)| decision)
    }

    /// Words must not be lost because their decision was deleted by hand meanwhile.
    pub(super) fn add_detail(&mut self, key: &str, detail: Detail) {
        match self.decision_mut(key) {
            Some(decision) => decision.details.push(detail),
            None => self.record().decisions.push(Decision::new(
                key,
                &detail.label,
                &detail.text,
                Origin::Typed,
            )),
        }
    }

    /// Notes that the user has dealt with a topic or an approach.
    pub(super) fn answered(&mut self, id: &str) {
        self.memory.reopen.retain(|other| other != id);
        self.memory.trail.retain(|other| other != id);
        self.memory.trail.push(id.to_owned());
    }

    /// The key of the decision that a new answer to `id` replaces. A line that was written by hand
    /// while the prompt waited is not replaced.
    fn replaced_key(&self, canvas: &Canvas, id: &str) -> String {
        let topic = self
            .cx
            .catalog
            .topic(id)
            .filter(|_| self.memory.reopen.iter().any(|other| other == id));
        topic
            .and_then(|(_, topic)| canvas.decision(topic))
            .map_or(id.to_owned(), Decision::key)
    }

    /// Records a decision, in place of the one that it replaces.
    pub(super) fn settle(&mut self, mut decision: Decision) -> Result<(), Need> {
        let before = self.canvas()?;
        let id = decision.key();
        let old_key = self.replaced_key(&before, &id);
        self.answered(&id);
        self.forget_entries(&id);
        match self.decision_mut(&old_key) {
            Some(old) if old.answer == decision.answer => {
                decision.details.splice(..0, old.details.drain(..));
                *old = decision;
                self.forget_consequences(&id, false);
            }
            Some(old) => {
                *old = decision;
                self.forget_consequences(&id, true);
                self.doubt_approach();
            }
            None => self.record().decisions.push(decision),
        }
        self.add_consequences(&id)?;
        self.reopen_dependents(&before, &id)
    }

    /// Leaves a topic without an answer.
    pub(super) fn withdraw(&mut self, id: &str) -> Result<(), Need> {
        let before = self.canvas()?;
        self.retract(&self.replaced_key(&before, id));
        self.forget_entries(id);
        self.answered(id);
        self.reopen_dependents(&before, id)
    }

    /// Removes a decision, and all that followed from it.
    pub(super) fn retract(&mut self, key: &str) {
        if let Some(gone) = self.decision_mut(key).cloned() {
            self.progress
                .stages
                .iter_mut()
                .for_each(|record| record.decisions.retain(|decision| *decision != gone));
            self.forget_consequences(key, true);
        }
    }

    fn forget_consequences(&mut self, id: &str, inferences_too: bool) {
        let inferred: Vec<_> = self
            .progress
            .decisions()
            .filter(|decision| inferences_too && decision.meta.get(FROM) == Some(id))
            .map(Decision::key)
            .collect();
        for record in &mut self.progress.stages {
            for entries in [
                &mut record.out_of_scope,
                &mut record.open_questions,
                &mut record.guards,
            ] {
                entries.retain(|entry| entry.meta.get(FROM) != Some(id));
            }
        }
        for key in inferred {
            self.retract(&key);
        }
    }

    /// Takes a topic off Out of scope and Open questions.
    pub(super) fn forget_entries(&mut self, id: &str) {
        for record in &mut self.progress.stages {
            for entries in [&mut record.out_of_scope, &mut record.open_questions] {
                entries.retain(|entry| entry.meta.words.first().is_none_or(|other| other != id));
            }
        }
    }

    /// Adds `Topic: answer` as a typed decision, and gives its id.
    pub(super) fn add_line(
        &mut self,
        topic: &str,
        answer: &str,
        replacing: bool,
    ) -> Result<String, Need> {
        if topic.trim().eq_ignore_ascii_case(Approach::TOPIC) {
            let id = approach_id(self.cx.stage);
            self.record().approach = Some(Approach::new("own", answer, Origin::Typed));
            self.recorded(Approach::TOPIC, answer);
            self.answered(&id);
            return Ok(id);
        }
        let canvas = self.canvas()?;
        let mut decision = Decision {
            id: None,
            ..Decision::new("", topic, answer, Origin::Typed)
        };
        let same = self
            .progress
            .decisions()
            .rfind(|other| other.topic.eq_ignore_ascii_case(&decision.topic))
            .filter(|_| replacing);
        let known = canvas
            .topics()
            .find(|(_, known)| replacing && is_named(known, topic))
            .map(|(_, known)| known.id.clone());
        let taken = |id: &String| self.progress.decisions().any(|other| other.key() == *id);
        let base = Some(decision.key())
            .filter(|key| !key.is_empty())
            .unwrap_or_else(|| "note".to_owned());
        let fresh = || {
            [base.clone()]
                .into_iter()
                .chain((2..).map(|number| format!("{base}-{number}")))
                .find(|id| !taken(id))
        };
        let id = same
            .map(Decision::key)
            .or(known.filter(|id| !taken(id)))
            .or_else(fresh)
            .unwrap_or_default();
        if let Some(old) = same.filter(|old| old.answer != decision.answer) {
            self.notes.push(Note::Say(format!(
                "{} was \"{}\".",
                old.topic,
                Brief(&old.answer)
            )));
        }
        decision.id = Some(id.clone());
        self.notes
            .push(Note::settled("Recorded", &decision.topic, &decision.answer));
        self.settle(decision)?;
        Ok(id)
    }

    /// `--record`: in a confirmed stage this is a whole revision, and otherwise the prompt waits on.
    pub(super) fn record_line(
        &mut self,
        topic: &str,
        answer: &str,
        waiting: Option<Prompt>,
    ) -> Step {
        let is_same = |old: &Decision| {
            old.topic.eq_ignore_ascii_case(topic.trim())
                && old.answer == answer.trim()
                && old.origin != Origin::Assumed
        };
        if self.progress.decisions().any(is_same) {
            self.say("That is recorded already.");
            let is_over = self.marker() == Marker::Confirmed && waiting.is_none();
            return if is_over {
                Ok(Next::Confirmed)
            } else {
                self.resume(waiting)
            };
        }
        let reopen = self.memory.reopen.clone();
        self.add_line(topic, answer, true)?;
        if self.marker() == Marker::Confirmed && waiting.is_none() && self.memory.reopen == reopen {
            return self.confirm();
        }
        self.resume(waiting)
    }
}
