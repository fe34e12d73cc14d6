//! UNDERSTAND with a model: each turn it asks, probes the last answer, or concludes.

use super::Task;
use super::board::{Board, Move, required};
use super::brief::row;
use super::log::{PROBE, PROBE_WHY, READ};
use super::rules::Review;
use crate::document::{Decision, Detail, Marker};
use crate::interview::dialogue::{Dialogue, Next, Step};
use crate::interview::follow_up::MAX_ROUNDS;
use crate::interview::note::{Brief, counted};
use crate::interview::understand::FINISHED;
use crate::interview::{Prompt, Purpose};

/// The label of an interpretation that the user agreed with.
const READ_AS: &str = "Read as";

impl<'a> Dialogue<'a> {
    /// Holds the place of the model's next question. `last` is the reply that it may probe.
    pub(in crate::interview) fn defer_question(&mut self, last: Prompt) -> Option<Prompt> {
        let is_asking = self.marker() == Marker::Understand
            && self.memory.reopen.is_empty()
            && !self.memory.trail.iter().any(|step| step == FINISHED);
        (self.counsel()?.max_questions > 0 && is_asking && self.defers(Task::Ask)).then_some(last)
    }

    pub(super) fn take_turn(&mut self, held: Prompt) -> Step {
        let canvas = self.infer()?;
        self.record_facts(&canvas);
        let Some(max) = self.counsel().map(|counsel| counsel.max_questions) else {
            return self.catalog_turn(held);
        };
        let count = self.memory.model.count;
        if count >= max {
            if count == max {
                self.memory.model.count += 1;
                self.say(format!(
                    "The model has asked {}, its limit for a stage, so we move on.",
                    counted(max, "question")
                ));
            }
            return self.wrap_up();
        }
        let may_probe = |decision: &Decision| {
            held.purpose == Purpose::FollowUp && decision.meta.all(PROBE).count() < MAX_ROUNDS
        };
        let probed = self.decision_mut(&held.id).cloned().filter(may_probe);
        let board = Board::new(self.earlier_questions(&canvas), canvas, probed);
        let mut briefing = self.briefing(&board.canvas)?;
        let last = self.memory.trail.last().cloned().unwrap_or_default();
        let last = self.decision_mut(&last).map(|it| row(&board.canvas, it));
        briefing.set("last_reply", last);
        briefing.set("questions_left", max - count);
        board.describe(&mut briefing, &self.memory.researched);
        let check = |reply, review: &mut Review| board.check(reply, review);
        let Some((updates, next)) = self.exchange(Task::Ask, briefing, check)? else {
            return self.catalog_turn(held);
        };
        for decision in updates {
            self.add_inference(decision)?;
        }
        self.make(next, held)
    }

    fn make(&mut self, next: Move, held: Prompt) -> Step {
        let prompt = match next {
            Move::Conclude => return self.wrap_up(),
            Move::Ask(asked, choices) => {
                let prompt = asked.prompt(Purpose::Topic, choices);
                self.memory.model.asked = Some(asked);
                prompt
            }
            Move::FollowUp(asked, choices) => {
                if let Some(decision) = self.decision_mut(&held.id) {
                    decision.meta.push(PROBE, &asked.text);
                    decision.meta.push(PROBE_WHY, &asked.why);
                }
                Prompt {
                    about: held.about,
                    round: held.round,
                    ..asked.prompt(Purpose::FollowUp, choices)
                }
            }
            Move::Interpret(reading) => {
                let Some(decision) = self.decision_mut(&held.id) else {
                    return self.catalog_turn(held);
                };
                decision.meta.push(READ, &reading);
                let words = Some(&held.text).filter(|typed| !typed.is_empty());
                let words = Brief(words.unwrap_or(&decision.answer));
                let text = format!("I read \"{words}\" as: {reading}. Is that right?");
                let about = vec![format!("{READ_AS}: {reading}")];
                Prompt::interpretation(&held.id, &decision.topic, text, about)
            }
        };
        self.memory.model.count += 1;
        Ok(prompt.into())
    }

    /// Keeps a model's interpretation below the words, once the user has agreed with it.
    pub(in crate::interview) fn keep_reading(&mut self, id: &str, reading: &str) {
        if let Some((READ_AS, reading)) = reading.split_once(": ") {
            self.add_detail(id, Detail::new(READ_AS, reading));
        }
    }

    /// What would have come next without a model.
    fn catalog_turn(&mut self, held: Prompt) -> Step {
        if held.purpose == Purpose::FollowUp
            && let Next::Ask(prompt) =
                self.follow_up(&held.id, &held.text, &held.about, held.round)?
        {
            return Ok(Next::Ask(prompt));
        }
        Ok(self.advance()?.into())
    }

    /// Ends the questions, once the catalog has asked the required ones that are left.
    fn wrap_up(&mut self) -> Step {
        let canvas = self.infer()?;
        if let Some((pack, topic)) = required(&canvas).first() {
            return Ok(self.question(&canvas, pack, topic).into());
        }
        self.record().marker = Marker::Propose;
        Ok(Next::Advance)
    }
}
