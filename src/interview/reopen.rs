//! Recording a decision and changing one's mind: `back`, a correction at the recap, `--revise`.
//!
//! A reopened decision stays in the file until its new answer replaces it, so that stopping
//! halfway loses nothing.

use super::canvas::is_named;
use super::dialogue::{Dialogue, Next, Step};
use super::infer::FROM;
use super::note::Brief;
use super::propose::{approach_id, approach_stage};
use super::understand::{FINISHED, UNREACHED};
use super::{Canvas, Need, Note, Prompt, Purpose};
use crate::catalog::{Pack, Topic, Words};
use crate::document::{Approach, Decision, Detail, Marker, Origin, Progress, Stage};

/// A topic that a change makes relevant is asked at once only if it weighs this much.
const WORTH_ASKING_LATE: u8 = 8;

/// The stage and key of what `--revise` names, by its id or its topic. The latest wins.
pub fn find_decision(progress: &Progress, name: &str) -> Option<(Stage, String)> {
    let words = Words::split(name);
    progress.stages.iter().rev().find_map(|record| {
        let is_meant =
            |key: &str, topic: &str| key == name || (words.count() > 0 && words.is(topic));
        let decision = record
            .decisions
            .iter()
            .find(|decision| is_meant(&decision.key(), &decision.topic))
            .map(Decision::key);
        let approach = approach_id(record.stage);
        let approach = (record.approach.is_some()
            && (is_meant(&approach, Approach::TOPIC) || words.is("approach")))
        .then_some(approach);
        let entries = record.out_of_scope.iter().chain(&record.open_questions);
        let unanswered = entries
            .filter_map(|entry| Some((entry.meta.words.first()?, entry)))
            .find(|(id, entry)| is_meant(id, entry.text.trim_end_matches("(skipped)")));
        Some((
            record.stage,
            decision
                .or(approach)
                .or(unanswered.map(|(id, _)| id.clone()))?,
        ))
    })
}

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

    /// After a change to `id`, reopens each decision that came after it or whose question now
    /// reads otherwise, drops those that no longer apply, and checks the approaches.
    pub(super) fn reopen_dependents(&mut self, before: &Canvas, id: &str) -> Result<(), Need> {
        let after = self.canvas()?;
        let answer = |canvas: &Canvas| {
            canvas
                .scope()
                .settled
                .get(id)
                .map(|settled| (settled.option.clone(), settled.answer.clone()))
        };
        let changed = answer(before).is_some() && answer(before) != answer(&after);
        if !changed && self.marker() == Marker::Understand {
            return Ok(());
        }
        let offer = |canvas: &Canvas, pack: &Pack, topic: &Topic| {
            let question = canvas.question(pack, topic, false);
            (question.choices().to_vec(), question.recommends)
        };
        let mut reopened = Vec::new();
        for (pack, topic) in after
            .topics()
            .filter(|(_, topic)| topic.id != id && !self.memory.reopen.contains(&topic.id))
            .collect::<Vec<_>>()
        {
            let (applied, applies) = (before.applies(pack, topic), after.applies(pack, topic));
            let again = match (before.decision(topic), after.decision(topic)) {
                (_, Some(decision)) if decision.origin == Origin::Written => false,
                (_, Some(decision)) if applied && !applies => {
                    self.notes.push(Note::settled(
                        "Dropped, as it no longer applies",
                        &decision.topic,
                        &decision.answer,
                    ));
                    self.retract(&topic.id);
                    false
                }
                (_, Some(_)) => {
                    (changed && topic.after.iter().any(|earlier| earlier == id))
                        || offer(before, pack, topic) != offer(&after, pack, topic)
                }
                (Some(_), None) => applies && after.implied_for(topic).is_none(),
                (None, None) => {
                    let passed = self
                        .progress
                        .stage(topic.stage)
                        .is_some_and(|record| record.marker != Marker::Understand);
                    passed
                        && applies
                        && !applied
                        && topic.weight >= WORTH_ASKING_LATE
                        && !after.is_closed(topic)
                        && after.implied_for(topic).is_none()
                }
            };
            reopened.extend(again.then_some(topic));
        }
        reopened.sort_by_key(|topic| topic.stage);
        self.memory
            .reopen
            .extend(reopened.iter().map(|topic| topic.id.clone()));
        self.refit_approaches(before, &after);
        Ok(())
    }

    /// An approach that still fits is reworded for the new decisions, and any other is reopened.
    fn refit_approaches(&mut self, before: &Canvas, after: &Canvas) {
        for record in &mut self.progress.stages {
            let Some(approach) = record
                .approach
                .as_mut()
                .filter(|approach| approach.origin != Origin::Written)
            else {
                continue;
            };
            let offered = |canvas: &Canvas| {
                canvas
                    .approaches(record.stage)
                    .into_iter()
                    .find(|choice| approach.id.as_ref() == Some(&choice.id))
            };
            match (offered(before), offered(after)) {
                (Some(was), Some(is)) if was != is => {
                    (approach.name, approach.description) =
                        (is.parts().0.to_owned(), is.parts().1.to_owned())
                }
                (Some(_), None) if !self.memory.reopen.contains(&approach_id(record.stage)) => {
                    self.memory.reopen.push(approach_id(record.stage))
                }
                _ => {}
            }
        }
    }

    /// The prompt for the next reopened topic or approach.
    pub(super) fn reopened(&mut self, canvas: &Canvas) -> Option<Prompt> {
        loop {
            let waits = |id: &String| {
                approach_stage(id).is_some()
                    || self.cx.catalog.topic(id).is_some_and(|(_, topic)| {
                        topic
                            .after
                            .iter()
                            .any(|earlier| self.memory.reopen.contains(earlier))
                    })
            };
            let id = self
                .memory
                .reopen
                .iter()
                .find(|id| !waits(id))
                .or(self.memory.reopen.first())?
                .clone();
            let prompt = match (approach_stage(&id), self.cx.catalog.topic(&id)) {
                (Some(stage), _) => self.proposal(canvas, stage),
                (None, Some((pack, topic))) => {
                    if let Some(old) = canvas.decision(topic) {
                        self.say(format!(
                            "Reopening {}, which is \"{}\" so far.",
                            old.topic,
                            Brief(&old.answer)
                        ));
                    }
                    Some(self.question(canvas, pack, topic))
                }
                (None, None) => self.recall(&id),
            };
            match prompt {
                Some(prompt) => return Some(prompt),
                None => self.memory.reopen.retain(|other| *other != id),
            }
        }
    }

    /// Asks again about the item with this key.
    pub(super) fn reopen(&mut self, key: &str) -> Step {
        let canvas = self.canvas()?;
        let written = self
            .decision_mut(key)
            .and_then(|decision| canvas.topic_of(decision))
            .map(|(_, topic)| topic.id.clone());
        let id = written.unwrap_or_else(|| key.to_owned());
        let was_asked = self.cx.catalog.topic(&id).is_some() || self.recall(&id).is_some();
        if approach_stage(&id).is_none() && !was_asked {
            return Ok(self.correction(key).map_or(Next::Advance, Next::from));
        }
        self.memory.reopen.retain(|other| *other != id);
        self.memory.reopen.insert(0, id);
        Ok(self.reopened(&canvas).map_or(Next::Advance, Next::from))
    }

    pub(super) fn revise(&mut self, key: &str) -> Step {
        self.memory.serial += 1;
        self.reopen(key)
    }

    pub(super) fn back(&mut self, prompt: Prompt) -> Step {
        if prompt.purpose == Purpose::Correction {
            return Ok(Next::Advance);
        }
        if prompt.purpose == Purpose::Approach && !prompt.about.is_empty() {
            return Ok(Next::Advance);
        }
        // Leaving a reopened decision leaves it as it was.
        let had_answer = self.memory.reopen.contains(&prompt.id)
            && (self.decision_mut(&prompt.id).is_some() || prompt.purpose == Purpose::Approach);
        self.memory.reopen.retain(|id| *id != prompt.id);
        let own = |decision: &&Decision| {
            matches!(
                decision.origin,
                Origin::Picked | Origin::Typed | Origin::Assumed
            )
        };
        let fallback = self
            .progress
            .stage(self.cx.stage)
            .filter(|record| !record.is_confirmed())
            .and_then(|record| record.decisions.iter().rfind(own))
            .map(Decision::key);
        if had_answer && self.marker() != Marker::Understand {
            return Ok(Next::Advance);
        }
        let Some(last) = self.memory.trail.pop().or(fallback) else {
            return self.again(
                prompt,
                "There is nothing to go back to: this is the first question.",
            );
        };
        if self.marker() == Marker::Confirmed {
            return self.reopen(&last);
        }
        if approach_stage(&last) == Some(self.cx.stage) {
            self.record().approach = None;
            return Ok(Next::Advance);
        }
        let record = self.record();
        if record.approach.is_none() {
            record.marker = Marker::Understand;
        }
        if last == FINISHED {
            record
                .open_questions
                .retain(|entry| !entry.meta.has(UNREACHED));
        } else if let Some(pair) = last.split_once('=') {
            record
                .meta
                .pairs
                .retain(|(key, value)| (key.as_str(), value.as_str()) != pair);
        } else {
            if let Some(old) = self.decision_mut(&last).map(|old| old.to_string()) {
                self.say(format!("Undid \"{}\".", Brief(&old)));
            }
            self.recall(&last);
            self.retract(&last);
            self.forget_entries(&last);
            self.memory.reopen.insert(0, last);
        }
        Ok(Next::Advance)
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
