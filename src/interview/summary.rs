//! The two or three sentences that close a stage.

use std::cmp::Reverse;

use super::dialogue::Dialogue;
use super::note::{Brief, counted};
use crate::catalog::{in_sentence, list};
use crate::document::{Decision, Origin, Stage, StageRecord};

/// How many decisions the summary names.
const NAMED: usize = 3;

impl Dialogue<'_> {
    /// The approach, the weightiest decisions, and what is still uncertain: a sentence each.
    pub(super) fn summary(&self, record: &StageRecord) -> String {
        let goal = self.progress.goal.as_deref().unwrap_or_default();
        let goal = Brief(goal.lines().next().unwrap_or_default()).to_string();
        let goal = goal.trim_end_matches('.');
        let opening = match &record.approach {
            // The first stage's summary has the goal.
            Some(approach) if record.stage > Stage::Goal && approach.origin != Origin::Typed => {
                format!("The approach is \"{}\".", approach.name)
            }
            Some(own) if own.origin == Origin::Typed && !own.description.is_empty() => {
                format!("{goal}: \"{}\".", Brief(&own.description))
            }
            Some(approach) => format!("{goal}: {}.", in_sentence(&approach.name)),
            None => format!("{goal}."),
        };
        let sentences = [Some(opening), Some(self.weightiest(record)), doubts(record)];
        sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn weightiest(&self, record: &StageRecord) -> String {
        let topic = |decision: &Decision| Some(self.cx.catalog.topic(decision.id.as_deref()?)?.1);
        let mut decisions: Vec<_> = record
            .decisions
            .iter()
            .filter(|decision| !decision.topic.is_empty())
            .collect();
        decisions.sort_by_key(|decision| Reverse(topic(decision).map(|topic| topic.weight)));
        let line = |decision: &&Decision| {
            // A follow-up has made the user's first words exact.
            let exact = decision
                .details
                .last()
                .filter(|_| decision.origin == Origin::Typed);
            let exact = exact
                .map(|detail| format!(" ({})", Brief(&detail.text)))
                .unwrap_or_default();
            let answer = Brief(decision.answer.trim_end_matches('.'));
            format!("{}: \"{answer}\"{exact}", in_sentence(&decision.topic))
        };
        let named: Vec<_> = decisions.iter().take(NAMED).map(line).collect();
        match named.len() {
            0 => "Nothing else is decided yet.".to_owned(),
            1 => format!("The one decision is {}.", named.concat()),
            _ => format!("The main decisions are {}.", named.join("; ")),
        }
    }
}

fn doubts(record: &StageRecord) -> Option<String> {
    let assumed = record
        .decisions
        .iter()
        .filter(|decision| decision.origin == Origin::Assumed);
    let doubts = [
        (assumed.count(), "assumed decision"),
        (record.open_questions.len(), "open question"),
    ];
    let doubts: Vec<_> = doubts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    (!doubts.is_empty()).then(|| format!("To review: {}.", list(&doubts)))
}
