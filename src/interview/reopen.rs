//! Changing one's mind: `back`, a correction at the recap, `--revise`, and what a change reopens.
//!
//! A reopened decision stays in the file until its new answer replaces it, so that stopping
//! halfway loses nothing.

use super::dialogue::{Dialogue, Next, Step};
use super::note::Brief;
use super::propose::{approach_id, approach_stage};
use super::understand::{FINISHED, UNREACHED};
use super::{Canvas, Need, Note, Prompt, Purpose};
use crate::catalog::{Pack, Topic, Words};
use crate::document::{Approach, Decision, Marker, Origin, Progress, Stage};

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
        } else if let Some((key, value)) = last.split_once('=') {
            self.unmark(key, value);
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
}
