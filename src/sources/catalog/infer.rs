//! Finds what the goal, a document or another answer has decided already.

use regex::RegexBuilder;

use super::canvas::Standing;
use super::{Canvas, is_named};
use crate::catalog::{Answer, Pack, Topic};
use crate::document::{Comment, Decision, Origin, Stage};
use crate::language::Words;

/// The key of what a line follows from: a decision's id, the goal, or a document.
pub const FROM: &str = "from";
pub const GOAL: &str = "goal";

impl Canvas<'_> {
    pub fn inference(&self, pack: &Pack, topic: &Topic, answer: &Answer, from: &str) -> Decision {
        let mut decision = Decision::new(
            &topic.id,
            &topic.name,
            &self.text(pack, &answer.label),
            Origin::Inferred,
        );
        decision.meta = Comment::default()
            .with("option", &answer.id)
            .with(FROM, from);
        let question = self.bare_question(pack, topic);
        question.traits.mark(&mut decision);
        decision.set_question(&question.text);
        decision.set_consequences(&self.offer(pack, answer).consequences);
        decision
    }

    /// The options that a text names. One whose phrase lies inside another's is not named.
    pub fn named_options<'t>(
        &self,
        pack: &Pack,
        topic: &'t Topic,
        words: &Words,
    ) -> Vec<&'t Answer> {
        let found: Vec<_> = self
            .options(pack, topic)
            .into_iter()
            .filter_map(|answer| Some((answer, words.find_any(&answer.means)?)))
            .collect();
        let inside = |own: &std::ops::Range<usize>| {
            found
                .iter()
                .any(|(_, other)| other != own && other.start <= own.start && own.end <= other.end)
        };
        found
            .iter()
            .filter(|(_, range)| !inside(range))
            .map(|(answer, _)| *answer)
            .collect()
    }

    pub fn implied_for(&self, topic: &Topic) -> Option<Decision> {
        self.implied(|other| other.id == topic.id)
    }

    fn latest_stage(&self) -> Stage {
        let begun = self.progress.stages.iter().map(|record| record.stage);
        begun.fold(self.cx.stage, Stage::max)
    }

    pub fn implied(&self, free: impl Fn(&Topic) -> bool) -> Option<Decision> {
        self.scope().settled.iter().find_map(|(from, settled)| {
            let (_, source) = self.cx.catalog.topic(from)?;
            source
                .answer(settled.option.as_ref()?)?
                .implies
                .iter()
                .find_map(|(id, option)| {
                    let (pack, topic) = self
                        .standing(Standing::Leads)
                        .chain(self.open_topics())
                        .find(|(_, topic)| topic.id == *id)?;
                    let answer = topic.answer(option).filter(|_| {
                        free(topic)
                            && topic.stage <= self.latest_stage()
                            && !self.is_closed(topic)
                            && self.applies(pack, topic)
                    })?;
                    Some(self.inference(pack, topic, answer, from))
                        .filter(|decision| !decision.answer.is_empty())
                })
        })
    }

    /// The answer that a document or the goal gives.
    pub fn stated(&self, pack: &Pack, topic: &Topic) -> Option<Decision> {
        let goal = &self.scope().goal.words;
        let quoted = |answer: &str, from: &str| Decision {
            meta: Comment::default().with(FROM, from),
            ..Decision::new(&topic.id, &topic.name, answer, Origin::Inferred)
        };
        let documented = self
            .cx
            .documented
            .iter()
            .find(|(_, line)| is_named(topic, &line.topic))
            .map(|(file, line)| quoted(&line.answer, file));
        // What the user ticked is asked, whatever words the goal has.
        let is_ticked = self
            .course
            .agenda
            .iter()
            .flatten()
            .any(|id| *id == topic.id);
        let by_option = || match self.named_options(pack, topic, goal)[..] {
            [only] if !is_ticked => Some(self.inference(pack, topic, only, GOAL)),
            _ => None,
        };
        let by_pattern = || Some(quoted(self.measure(topic, goal.text())?, GOAL));
        documented
            .or_else(by_pattern)
            .or_else(by_option)
            .filter(|decision| !decision.answer.is_empty())
    }

    /// The part of a text that matches the topic's `in_goal`.
    pub fn measure<'t>(&self, topic: &Topic, text: &'t str) -> Option<&'t str> {
        let pattern = RegexBuilder::new(topic.in_goal.as_ref()?)
            .case_insensitive(true)
            .build()
            .ok()?;
        Some(pattern.find(text)?.as_str())
    }
}
