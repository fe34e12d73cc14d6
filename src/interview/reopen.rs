//! Changing one's mind: `back`, a correction at the recap, `--revise`, and what a change reopens.
//!
//! A reopened decision stays in the file until its new answer replaces it, so that stopping
//! halfway loses nothing.

use super::dialogue::{Dialogue, Next, Step};
use super::key::Listed;
use super::memory::Move;
use super::propose::{approach_id, approach_stage};
use super::{Key, Note, Prompt, Purpose, recall};
use crate::catalog::{Pack, Topic};
use crate::document::{Decision, Marker, Origin};
use crate::sources::{Canvas, Need, Steer, UNREACHED};
use crate::text::Brief;

/// A topic that a change makes relevant is asked at once only if it weighs this much.
const WORTH_ASKING_LATE: u8 = 8;

impl Dialogue<'_> {
    /// After a change to `id`, reopens each decision that came after it or whose question now
    /// reads otherwise, asks about those that no longer apply, and checks the approaches.
    pub(super) fn reopen_dependents(&mut self, before: &Canvas, id: &str) -> Result<(), Need> {
        let after = self.canvas()?;
        self.reopen_planned(before, id);
        for (pack, topic) in after.topics() {
            let is_ticked = after
                .course
                .agenda
                .iter()
                .flatten()
                .any(|it| *it == topic.id);
            let has_lapsed = || before.applies(pack, topic) && !after.applies(pack, topic);
            if is_ticked && !after.is_closed(topic) && has_lapsed() {
                self.say(format!(
                    "After that answer, \"{}\" does not need asking.",
                    topic.name
                ));
            }
        }
        let answer = |canvas: &Canvas| {
            canvas
                .scope()
                .settled
                .get(id)
                .map(|settled| (settled.option.clone(), settled.answer.clone()))
        };
        let changed = answer(before).is_some() && answer(before) != answer(&after);
        if !changed && self.log.marker() == Marker::Understand {
            return Ok(());
        }
        let offer = |canvas: &Canvas, pack: &Pack, topic: &Topic| {
            let question = Prompt::asking(&canvas.question(pack, topic, false), false);
            (question.choices().to_vec(), question.recommends)
        };
        let mut reopened = Vec::new();
        for (pack, topic) in after
            .topics()
            .filter(|(_, topic)| topic.id != id && !self.memory.is_reopened(&topic.id))
            .collect::<Vec<_>>()
        {
            let (applied, applies) = (before.applies(pack, topic), after.applies(pack, topic));
            let again = match (before.decision(topic), after.decision(topic)) {
                (_, Some(decision)) if decision.origin == Origin::Written => false,
                (_, Some(_)) if applied && !applies && self.has_users_answer(&topic.id) => {
                    self.memory.doubt(&topic.id);
                    false
                }
                (_, Some(decision)) if applied && !applies => {
                    self.notes.push(Note::settled(
                        "Dropped, as it no longer applies",
                        &decision.topic,
                        &decision.answer,
                    ));
                    self.log.retract(&topic.id);
                    false
                }
                (_, Some(_)) => {
                    (changed && topic.after.iter().any(|earlier| earlier == id))
                        || offer(before, pack, topic) != offer(&after, pack, topic)
                }
                (Some(_), None) => applies && after.implied_for(topic).is_none(),
                (None, None) => {
                    let passed = self
                        .log
                        .stage(topic.stage)
                        .is_some_and(|record| record.marker != Marker::Understand);
                    passed
                        && after
                            .open_topics()
                            .iter()
                            .any(|(_, open)| open.id == topic.id)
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
        reopened
            .iter()
            .for_each(|it| self.memory.reopen_later(&it.id));
        self.refit_approaches(before, &after);
        Ok(())
    }

    /// The same for the answered questions of a plan that came after `id`.
    fn reopen_planned(&mut self, before: &Canvas, id: &str) {
        let old = before.progress.decisions().rfind(|it| it.key() == id);
        if old.is_some_and(|old| {
            self.log
                .decision(id)
                .is_none_or(|new| new.answer != old.answer)
        }) {
            let recalled = self.log.decisions().filter_map(recall::question);
            let planned = self.memory.plan.questions.iter().cloned();
            for question in planned.chain(recalled).collect::<Vec<_>>() {
                if question.after.iter().any(|it| it == id)
                    && self.log.decision(&question.id).is_some()
                {
                    self.memory.reopen_later(&question.id);
                }
            }
        }
    }

    /// An approach that still fits is reworded for the new decisions, and any other is reopened.
    fn refit_approaches(&mut self, before: &Canvas, after: &Canvas) {
        for record in self.log.stages_mut() {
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
                    approach.set_work((&is.gain, &is.cost), &is.tasks);
                    (approach.name, approach.description) = (is.name, is.description);
                }
                (Some(_), None) if !after.course.follows_plan => {
                    self.memory.reopen_later(&approach_id(record.stage));
                }
                _ => {}
            }
        }
    }

    /// The prompt for the next reopened topic or approach.
    pub(super) fn reopened(&mut self, canvas: &Canvas) -> Option<Prompt> {
        loop {
            let (planner, all) = (self.planner(canvas), self.memory.reopened());
            let waits = |id: &String| {
                let earlier = planner.question(id).map(|it| it.after).unwrap_or_default();
                approach_stage(id).is_some() || earlier.iter().any(|it| all.contains(it))
            };
            let id = all.iter().find(|id| !waits(id)).or(all.first())?.clone();
            let prompt = match approach_stage(&id) {
                Some(stage) => self.proposal(canvas, stage).or_else(|| own_approach(&id)),
                None => planner.prompt(&id),
            };
            let known = self
                .cx
                .catalog
                .topic(&id)
                .and_then(|(_, it)| canvas.decision(it));
            if let Some(old) = known
                .or(self.log.decision(&id))
                .filter(|_| prompt.is_some())
            {
                let (topic, answer) = (&old.topic, Brief(&old.answer));
                let keeps = match self.memory.is_knock_on(&id) {
                    true => " `skip` keeps it.",
                    false => "",
                };
                self.say(format!(
                    "Reopening {topic}, which is \"{answer}\" so far.{keeps}"
                ));
            }
            match prompt {
                Some(prompt) => return Some(prompt),
                None => self.memory.leave(&id),
            }
        }
    }

    /// Asks again about the item with this key.
    pub(super) fn reopen(&mut self, key: &Key) -> Step {
        let canvas = self.canvas()?;
        if let Key::Topic(id) = key {
            let written = self.log.decision(id).and_then(|it| canvas.topic_of(it));
            let id = written.map_or(id, |(_, topic)| &topic.id);
            if approach_stage(id).is_some() || self.planner(&canvas).question(id).is_some() {
                self.memory.reopen_first(id);
                return Ok(self.reopened(&canvas).map_or(Next::Advance, Next::from));
            }
        }
        Ok(self.correction(key).map_or(Next::Advance, Next::from))
    }

    pub(super) fn revise(&mut self, key: &Key) -> Step {
        self.memory.count_reply();
        self.reopen(key)
    }

    pub(super) fn back(&mut self, prompt: Prompt) -> Step {
        let is_approach = prompt.purpose.is_approach();
        // Leaving a reopened decision leaves it as it was.
        let had_answer = self.memory.is_reopened(&prompt.id)
            && (self.log.decision(&prompt.id).is_some() || is_approach);
        if is_approach && !std::mem::take(&mut self.memory.wishes).is_empty() {
            return Ok(Next::Advance);
        }
        self.memory.leave(&prompt.id);
        if prompt.purpose.is_correction() || (had_answer && self.log.marker() != Marker::Understand)
        {
            return Ok(Next::Advance);
        }
        let own =
            |it: &&Decision| matches!(it.origin, Origin::Picked | Origin::Typed | Origin::Assumed);
        let record = self
            .log
            .stage(self.cx.stage)
            .filter(|it| !it.is_confirmed());
        let latest = record.and_then(|record| record.decisions.iter().rfind(own));
        let Some(last) = self
            .memory
            .pop()
            .or(latest.map(|it| Move::Answered(it.key())))
        else {
            return self.again(
                prompt,
                "There is nothing to go back to: this is the first question.",
            );
        };
        match &last {
            Move::Answered(id) if self.log.marker() == Marker::Confirmed => {
                return self.reopen(&Key::Topic(id.clone()));
            }
            Move::Answered(id) if approach_stage(id) == Some(self.cx.stage) => {
                self.log.record().approach = None;
            }
            _ => self.undo(last)?,
        }
        Ok(Next::Advance)
    }

    fn undo(&mut self, step: Move) -> Result<(), Need> {
        let record = self.log.record();
        if record.approach.is_none() && !record.is_confirmed() {
            record.marker = Marker::Understand;
        }
        match step {
            Move::Finished => self
                .log
                .remove(&[Listed::Open], |it| it.meta.has(UNREACHED)),
            Move::Steered(steers, made) => {
                steers.iter().for_each(|steer| self.log.unmark(steer));
                made.iter().for_each(|key| self.log.retract(key));
                if steers
                    .iter()
                    .any(|steer| matches!(steer, Steer::Example(_)))
                {
                    self.place_example()?;
                }
            }
            Move::Answered(id) => {
                let old = self.log.decision(&id).cloned();
                self.log.retract(&id);
                self.log.forget_entries(&id);
                self.memory.reopen_first(&id);
                if let Some(old) = old {
                    self.say(format!("Undid \"{}\".", Brief(&old.to_string())));
                    if !old.left_out().is_empty() {
                        self.place_example()?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// Where no other approach was ever on offer, the user gives the new one in words.
fn own_approach(id: &str) -> Option<Prompt> {
    let topic = crate::document::Approach::TOPIC;
    let text = "What should the approach be now? `back` leaves it as it is.";
    Some(Prompt::new(Purpose::Approach, id, topic, text))
}
