//! PROPOSE and CONFIRM with a model: the approaches, and the summary or pitch.

use serde::Deserialize;
use serde_json::json;

use super::Task;
use super::log::{OWN, own_id};
use super::question::{MAX_LABEL_CHARS, MAX_SENTENCE_CHARS};
use super::rules::Review;
use crate::catalog::in_sentence;
use crate::document::{Origin, Stage};
use crate::interview::dialogue::{Dialogue, Step};
use crate::interview::propose::{approach_id, approach_stage};
use crate::interview::{Choice, Prompt, Reply};

const MAX_SUMMARY_CHARS: usize = 700;
const MAX_PITCH_CHARS: usize = 1200;

#[derive(Deserialize)]
struct Proposal {
    approaches: Vec<Proposed>,
    #[serde(default)]
    recommendation: String,
}

#[derive(Deserialize)]
struct Proposed {
    name: String,
    description: String,
    gain: String,
    cost: String,
}

#[derive(Deserialize)]
struct Summary {
    summary: String,
}

impl Proposal {
    /// The approaches, and the reason for the first.
    fn check(self, review: &mut Review) -> (Vec<Choice>, String) {
        let choice = |proposed: &Proposed| {
            let name = review.name("name", &proposed.name);
            let description = review.text("description", &proposed.description, MAX_SENTENCE_CHARS);
            // They are stored in one sentence, as "gain, but cost".
            let mut clause = |field, text| {
                in_sentence(
                    review
                        .text(field, text, MAX_LABEL_CHARS)
                        .trim_end_matches('.'),
                )
            };
            Choice {
                gain: clause("gain", &proposed.gain),
                cost: clause("cost", &proposed.cost),
                ..Choice::new(&own_id(&name), format!("{name} -- {description}"))
            }
        };
        let choices: Vec<_> = self.approaches.iter().map(choice).collect();
        if !(2..=Prompt::MAX_CHOICES).contains(&choices.len()) {
            review.fault("two or three approaches are needed");
        }
        review.distinct("approaches", choices.iter().map(|it| it.id.as_str()));
        review.distinct("descriptions", choices.iter().map(|it| it.parts().1));
        let because = review.text("recommendation", &self.recommendation, MAX_SENTENCE_CHARS);
        (choices, because)
    }
}

impl Dialogue<'_> {
    /// `held` offers the catalog's approaches, or else those that the user has asked to change.
    pub(super) fn propose_with_model(&mut self, mut held: Prompt) -> Step {
        let canvas = self.canvas()?;
        let offered = ('A'..).zip(held.choices()).map(|(key, choice)| {
            let (name, description) = choice.parts();
            json!({
                "key": key,
                "name": name,
                "description": description,
                "gain": choice.gain,
                "cost": choice.cost,
            })
        });
        let offered: Vec<_> = offered.collect();
        let question = held.text.split_inclusive('?').next().unwrap_or_default();
        let mut briefing = self.briefing(&canvas)?;
        briefing.set("stage", approach_stage(&held.id));
        briefing.set("question", question);
        match held.about.is_empty() {
            true => briefing.set("usual_approaches", offered),
            false => briefing.set("offered_approaches", offered),
        }
        briefing.set("changes_asked_for", &held.about);
        if let Some((choices, because)) = self.exchange(Task::Propose, briefing, Proposal::check)? {
            let text = format!("{question} {because}");
            return Ok(Prompt { text, ..held }.offering(choices, true).into());
        }
        match held.about.pop() {
            Some(words) => self.on_approach(held, Reply::Text(words)),
            None => Ok(held.into()),
        }
    }

    /// A model's approach was written for the decisions as they stood, so a change reopens it.
    pub(in crate::interview) fn doubt_approach(&mut self) {
        let id = approach_id(self.cx.stage);
        let is_models = self.record().approach.iter().any(|approach| {
            approach.origin != Origin::Written && approach.id.iter().any(|id| id.starts_with(OWN))
        });
        if is_models && self.counsel().is_some() && !self.memory.reopen.contains(&id) {
            self.memory.reopen.push(id);
        }
    }

    /// Confirms the stage, as the user asked in the last step.
    pub(super) fn summarise(&mut self) -> Step {
        let next = self.confirm()?;
        if self.record().summary.is_some() {
            let briefing = self.briefing(&self.canvas()?)?;
            let max_chars = match self.cx.stage {
                Stage::Idea => MAX_PITCH_CHARS,
                _ => MAX_SUMMARY_CHARS,
            };
            let check = |reply: Summary, review: &mut Review| {
                review.text("summary", &reply.summary, max_chars)
            };
            if let Some(summary) = self.exchange(Task::Summarise, briefing, check)? {
                self.record().summary = Some(summary);
            }
        }
        Ok(next)
    }
}
