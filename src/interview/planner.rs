//! The planner: knows every question by its id, and which come next, whatever their source.

use serde::Serialize;

use super::memory::{Looked, Memory};
use super::waiting::Waiting;
use super::{Phrasebook, Prompt, recall};
use crate::document::{Decision, Marker, Origin, Stage};
use crate::language::{capitalised, slug};
use crate::plan::{Proposal, Question, Unasked};
use crate::sources::{Canvas, UNREACHED};

/// The category of the questions that no pack or shape has.
const OWN_CATEGORY: &str = "This change";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Strength {
    Empty,
    /// Assumed, or too vague to build on.
    Weak,
}

/// How many of a category's topics have an answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    pub category: String,
    pub answered: usize,
    pub total: usize,
}

pub(super) struct Planner<'p, 'a> {
    pub canvas: &'p Canvas<'a>,
    pub memory: &'p Memory,
}

/// A line that the user added to the agenda, as a question with no options.
fn own_question(line: &str) -> Question {
    let topic = capitalised(line.trim_end_matches(['?', '.'])).replace(':', "");
    let (text, reason) = match line.ends_with('?') {
        true => (capitalised(line), String::new()),
        false => (format!("{topic}:"), "what do you decide?".to_owned()),
    };
    Question {
        id: slug(line),
        text,
        reason,
        topic,
        ..Question::default()
    }
}

impl Planner<'_, '_> {
    /// The questions of the stage's plan, and the user's own.
    fn given(&self) -> impl Iterator<Item = Question> {
        let own = self.canvas.course.own_lines.iter();
        let planned = self.memory.plan.questions.iter().cloned();
        planned.chain(own.map(|line| own_question(line)))
    }

    pub fn question(&self, id: &str) -> Option<Question> {
        let progress = &self.canvas.progress;
        if let Some((pack, topic)) = self.canvas.catalog().topic(id) {
            let researched = self.memory.has_looked(&Looked::Pack(pack.id.clone()));
            return Some(self.canvas.question(pack, topic, researched));
        }
        let left = || {
            let mut open = progress.stages.iter().flat_map(|it| &it.open_questions);
            let entry = open.find(|entry| entry.meta.has(id))?;
            Some(Question {
                id: id.to_owned(),
                topic: entry.meta.get("topic").unwrap_or(&entry.text).to_owned(),
                text: entry.text.clone(),
                ..Question::default()
            })
        };
        (self.given().find(|question| question.id == id))
            .or_else(|| recall::question(progress.decisions().rfind(|it| it.key() == id)?))
            .or_else(left)
    }

    /// Answered, skipped, or left open.
    pub fn is_closed(&self, id: &str) -> bool {
        if let Some((_, topic)) = self.canvas.catalog().topic(id) {
            return self.canvas.is_closed(topic);
        }
        let progress = &self.canvas.progress;
        let records = progress.stages.iter();
        let mut left = records.flat_map(|it| it.out_of_scope.iter().chain(&it.open_questions));
        progress
            .decisions()
            .any(|it| it.key() == id || slug(&it.topic) == id)
            || left.any(|entry| entry.meta.words.first().is_some_and(|other| other == id))
    }

    /// The ids and topics of the questions still to come, in order.
    pub fn coming(&self) -> Vec<(String, String)> {
        let asks = self.canvas.progress.stage(self.canvas.cx.stage);
        let asks = asks.is_none_or(|record| record.marker == Marker::Understand);
        let topics = asks.then(|| self.canvas.coming()).into_iter().flatten();
        let mut coming: Vec<_> = topics
            .map(|(_, it)| (it.id.clone(), it.name.clone()))
            .collect();
        let mut given: Vec<_> = self.given().filter(|it| !self.is_closed(&it.id)).collect();
        while !given.is_empty() {
            let waits = |it: &Question| given.iter().any(|other| it.after.contains(&other.id));
            let next = given.remove(given.iter().position(|it| !waits(it)).unwrap_or(0));
            coming.push((next.id, next.topic));
        }
        coming
    }

    /// The approaches that a plan offers for the stage, or once did.
    pub fn planned_proposals(&self, stage: Stage) -> Option<Vec<Proposal>> {
        match self.memory.plan.approaches.as_slice() {
            planned @ [_, ..] if stage == self.canvas.cx.stage => Some(planned.to_vec()),
            _ => recall::proposals(self.canvas.progress.stage(stage)?.approach.as_ref()?),
        }
    }

    /// The approaches on offer, the recommended one first.
    pub fn proposals(&self, stage: Stage) -> Vec<Proposal> {
        self.planned_proposals(stage)
            .unwrap_or_else(|| self.canvas.approaches(stage))
    }

    pub fn prompt(&self, id: &str) -> Option<Prompt> {
        Some(Prompt::asking(
            &self.question(id)?,
            self.canvas.course.has_plan,
        ))
    }

    /// Progress by category.
    pub fn tallies(&self) -> Vec<Tally> {
        let Some(record) = self.canvas.progress.stage(self.canvas.cx.stage) else {
            return Vec::new();
        };
        let decided = record.decisions.iter().filter_map(|decision| {
            let known = self.canvas.topic_of(decision).map(|(_, it)| it.id.clone());
            Some((known.or(decision.question().map(|_| decision.key()))?, 1))
        });
        let left = record.out_of_scope.iter().chain(&record.open_questions);
        let left = left.filter_map(|entry| {
            let answered = usize::from(!entry.meta.has(UNREACHED));
            Some((entry.meta.words.first()?.clone(), answered))
        });
        let coming = self.coming().into_iter().map(|(id, _)| (id, 0));
        let mut tallies: Vec<Tally> = Vec::new();
        for (id, answered) in decided.chain(left).chain(coming) {
            let pack = self
                .canvas
                .catalog()
                .topic(&id)
                .filter(|_| self.canvas.is_led());
            let category = pack.map_or(OWN_CATEGORY, |(pack, _)| &pack.title);
            match tallies.iter_mut().find(|tally| tally.category == category) {
                Some(it) => (it.answered, it.total) = (it.answered + answered, it.total + 1),
                None => tallies.push(Tally {
                    category: category.to_owned(),
                    answered,
                    total: 1,
                }),
            }
        }
        tallies
    }
}

/// What the stage's plans have given, without the questions that the user has dealt with.
pub fn unasked(canvas: &Canvas) -> Unasked {
    let waiting = canvas.progress.stage(canvas.cx.stage).and_then(Waiting::of);
    let memory = &waiting.map(|it| it.memory).unwrap_or_default();
    let (planner, mut plan) = (Planner { canvas, memory }, memory.plan.clone());
    plan.questions.retain(|it| !planner.is_closed(&it.id));
    plan
}

/// The names of the stage's topics that are weak, or still to be asked.
pub fn unsettled(canvas: &Canvas, phrasebook: &Phrasebook) -> Vec<(String, Strength)> {
    let Some(record) = canvas.progress.stage(canvas.cx.stage) else {
        return Vec::new();
    };
    let memory = &Waiting::of(record).map(|it| it.memory).unwrap_or_default();
    let is_weak =
        |it: &&Decision| it.origin == Origin::Assumed || phrasebook.probes.is_vague(canvas, it);
    let weak = record.decisions.iter().filter(is_weak);
    let coming = Planner { canvas, memory }.coming().into_iter();
    (weak.map(|it| (it.topic.clone(), Strength::Weak)))
        .chain(coming.map(|(_, topic)| (topic, Strength::Empty)))
        .collect()
}
