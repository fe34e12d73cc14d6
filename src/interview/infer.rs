//! Settles what the goal, a document or another answer has decided already.

use regex::RegexBuilder;

use super::canvas::is_named;
use super::dialogue::Dialogue;
use super::{Canvas, Need, Note};
use crate::catalog::{Answer, Pack, Topic, Words};
use crate::document::{Comment, Decision, Entry, Guard, Origin, Stage};

/// The key of what a line follows from: a decision's id, the goal, or a document.
pub(super) const FROM: &str = "from";
pub(super) const GOAL: &str = "goal";

impl<'a> Dialogue<'a> {
    /// Infers until nothing more follows, and gives the canvas as it then stands.
    pub(super) fn infer(&mut self) -> Result<Canvas<'a>, Need> {
        loop {
            let canvas = self.canvas()?;
            let free = |topic: &Topic| !self.memory.reopen.contains(&topic.id);
            let stated = || {
                canvas
                    .open_topics()
                    .into_iter()
                    .filter(|(_, topic)| free(topic))
                    .find_map(|(pack, topic)| canvas.stated(pack, topic))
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
        self.forget_entries(&id);
        self.record().decisions.push(decision);
        self.add_consequences(&id)
    }

    /// Adds what a decision's option puts out of scope, and the guards that it offers.
    pub(super) fn add_consequences(&mut self, id: &str) -> Result<(), Need> {
        let canvas = self.canvas()?;
        let Some((pack, topic)) = self.cx.catalog.topic(id) else {
            return Ok(());
        };
        let Some((decision, answer)) = canvas
            .decision(topic)
            .and_then(|decision| Some((decision, canvas.option_of(pack, topic, decision)?)))
        else {
            return Ok(());
        };
        let excluded = answer
            .excludes
            .iter()
            .map(|text| canvas.text(pack, text))
            .filter(|text| !text.is_empty());
        self.record()
            .out_of_scope
            .extend(excluded.map(|text| Entry::new(&text, Comment::default().with(FROM, id))));
        if decision.origin != Origin::Assumed && !self.unattended {
            for guard in answer
                .guards
                .iter()
                .filter_map(|text| Guard::parse(&canvas.text(pack, text)))
            {
                self.add_guard(&guard, id);
            }
        }
        Ok(())
    }
}

impl Canvas<'_> {
    pub(super) fn inference(
        &self,
        pack: &Pack,
        topic: &Topic,
        answer: &Answer,
        from: &str,
    ) -> Decision {
        let mut decision = Decision::new(
            &topic.id,
            &topic.name,
            &self.text(pack, &answer.label),
            Origin::Inferred,
        );
        decision.meta = Comment::default()
            .with("option", &answer.id)
            .with(FROM, from);
        decision
    }

    /// The options that a text names. One whose phrase lies inside another's is not named.
    pub(super) fn named_options<'t>(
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

    pub(super) fn implied_for(&self, topic: &Topic) -> Option<Decision> {
        self.implied(|other| other.id == topic.id)
    }

    fn latest_stage(&self) -> Stage {
        let begun = self.progress.stages.iter().map(|record| record.stage);
        begun.fold(self.cx.stage, Stage::max)
    }

    fn implied(&self, free: impl Fn(&Topic) -> bool) -> Option<Decision> {
        self.scope().settled.iter().find_map(|(from, settled)| {
            let (_, source) = self.cx.catalog.topic(from)?;
            source
                .answer(settled.option.as_ref()?)?
                .implies
                .iter()
                .find_map(|(id, option)| {
                    let (pack, topic) = self.topics().find(|(_, topic)| topic.id == *id)?;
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
    fn stated(&self, pack: &Pack, topic: &Topic) -> Option<Decision> {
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
        let by_option = || match self.named_options(pack, topic, goal)[..] {
            [only] => Some(self.inference(pack, topic, only, GOAL)),
            _ => None,
        };
        let by_pattern = || Some(quoted(self.measure(topic, goal.text())?, GOAL));
        documented
            .or_else(by_pattern)
            .or_else(by_option)
            .filter(|decision| !decision.answer.is_empty())
    }

    /// The part of a text that matches the topic's `in_goal`.
    pub(super) fn measure<'t>(&self, topic: &Topic, text: &'t str) -> Option<&'t str> {
        let pattern = RegexBuilder::new(topic.in_goal.as_ref()?)
            .case_insensitive(true)
            .build()
            .ok()?;
        Some(pattern.find(text)?.as_str())
    }
}
