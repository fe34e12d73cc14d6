//! Which of the canvas's topics a stage asks, and in what order.

use std::cmp::Reverse;

use super::Canvas;
use super::canvas::{Standing, stands_for};
use crate::catalog::{Pack, Topic};
use crate::document::{Origin, Stage};
use crate::language::Intent;

/// The comment word of an open question that `done` left behind.
pub const UNREACHED: &str = "unreached";

/// A topic this weighty is asked even when the stage has reached its usual length.
const ALWAYS_ASKED: u8 = 9;

/// How many general questions a feature's goal stage asks, where it has two or more of its own.
const GENERAL_QUESTIONS: usize = 3;

impl<'a> Canvas<'a> {
    /// Whether this stage may ask the topic: its own, and what an earlier one did not get to.
    pub(super) fn is_due(&self, pack: &Pack, topic: &Topic) -> bool {
        let stage = self.cx.stage;
        let left_open = self
            .progress
            .stages
            .iter()
            .flat_map(|record| &record.open_questions)
            .any(|entry| stands_for(entry, topic));
        let carried = if left_open {
            // It gets one more chance, and is not raised in every stage.
            stage == Stage::Requirements
                || (stage == Stage::Design && topic.stage == Stage::Requirements)
        } else {
            stage > Stage::Research && self.packs.iter().any(|lead| lead.id == pack.id)
        };
        topic.stage == stage || (topic.stage != Stage::Idea && topic.stage < stage && carried)
    }

    /// Whether another topic with the same concern has been asked, or will be.
    fn is_covered(&self, pack: &Pack, topic: &Topic) -> bool {
        let rank = |pack: &Pack, topic: &Topic| {
            (
                pack.territory.is_none(),
                self.is_due(pack, topic),
                self.weight(pack, topic),
                Reverse(topic.id.clone()),
            )
        };
        let closed = self.topics().filter(|(_, other)| self.is_closed(other));
        let mut rivals = self
            .standing(Standing::Leads)
            .chain(closed)
            .filter(|(_, other)| {
                topic.concern.is_some() && other.concern == topic.concern && other.id != topic.id
            });
        rivals.any(|(owner, other)| {
            if self.is_closed(other) {
                // A pack's question is sharper than the territory's that we asked before it.
                owner.territory.is_none()
                    || pack.territory.is_some()
                    || self
                        .decision(other)
                        .is_some_and(|decision| decision.origin == Origin::Written)
            } else {
                // The goal stage must be complete by itself, so it waits for no later one.
                let coming = self.is_due(owner, other)
                    || (other.stage > self.cx.stage && self.cx.stage != Stage::Goal);
                coming && self.applies(owner, other) && rank(owner, other) > rank(pack, topic)
            }
        })
    }

    /// The topics that this stage could still ask: those that lead, and those that were ticked.
    pub fn open_topics(&self) -> Vec<(&'a Pack, &'a Topic)> {
        [self.open_leading(), self.open_ticked()].concat()
    }

    fn open_leading(&self) -> Vec<(&'a Pack, &'a Topic)> {
        let is_open = |(pack, topic): &(&Pack, &Topic)| {
            self.is_due(pack, topic)
                && !self.is_closed(topic)
                && self.applies(pack, topic)
                && !self.is_covered(pack, topic)
        };
        self.standing(Standing::Leads).filter(is_open).collect()
    }

    fn open_ticked(&self) -> Vec<(&'a Pack, &'a Topic)> {
        let ids = self.course.agenda.iter().flatten();
        let ids = ids.filter(|_| !self.course.has_plan);
        let topics = ids.filter_map(|id| self.cx.catalog.topic(id));
        topics
            .filter(|(pack, topic)| !self.is_closed(topic) && self.applies(pack, topic))
            .collect()
    }

    /// The topics still to come, in order.
    pub fn coming(&self) -> Vec<(&'a Pack, &'a Topic)> {
        let (mut coming, mut ticked) = (self.by_stakes(), self.open_ticked());
        while !ticked.is_empty() {
            let waits = |topic: &Topic| ticked.iter().any(|(_, it)| topic.after.contains(&it.id));
            let next = ticked.iter().position(|(_, topic)| !waits(topic));
            coming.push(ticked.remove(next.unwrap_or(0)));
        }
        coming
    }

    /// A pack weighs less than the one that the goal names first.
    fn weight(&self, pack: &Pack, topic: &Topic) -> u8 {
        topic.weight.saturating_sub(u8::from(
            self.packs.iter().skip(1).any(|other| other.id == pack.id),
        ))
    }

    /// This stage's topics that were put to the user or settled for them, each with whether it was asked.
    fn covered_here(&self) -> Vec<(&'a Pack, bool)> {
        let Some(record) = self.progress.stage(self.cx.stage) else {
            return Vec::new();
        };
        let decided = record.decisions.iter().filter_map(|decision| {
            Some((
                self.topic_of(decision)?.0,
                decision.origin != Origin::Inferred,
            ))
        });
        let entries = record.out_of_scope.iter().chain(&record.open_questions);
        decided
            .chain(
                entries
                    .filter(|entry| !entry.meta.has(UNREACHED))
                    .filter_map(|entry| {
                        Some((self.cx.catalog.topic(entry.meta.words.first()?)?.0, true))
                    }),
            )
            .collect()
    }

    /// The leading topics in order: each time the unblocked topic where the stakes are
    /// highest; of equals, a particular one before a general one, then the least explored category.
    fn by_stakes(&self) -> Vec<(&'a Pack, &'a Topic)> {
        let covered = self.covered_here();
        let room = self
            .cx
            .catalog
            .lexicon
            .depth(self.scope().goal.intent)
            .saturating_sub(covered.iter().filter(|(_, asked)| *asked).count());
        let mut open = self.open_leading();
        let mut plan: Vec<(&Pack, &Topic)> = Vec::new();
        let is_general = |pack: &Pack| pack.id == self.cx.stage.to_string();
        let owners = covered
            .iter()
            .map(|(pack, _)| pack)
            .chain(open.iter().map(|(pack, _)| pack));
        let has_its_own = owners.filter(|pack| !is_general(pack)).count() > 1
            && (self.cx.stage, self.scope().goal.intent) == (Stage::Goal, Intent::Feature);
        loop {
            let explored = |pack: &Pack| {
                covered
                    .iter()
                    .map(|(owner, _)| owner)
                    .chain(plan.iter().map(|(owner, _)| owner))
                    .filter(|owner| owner.id == pack.id)
                    .count()
            };
            let unblocked = |topic: &Topic| {
                !open
                    .iter()
                    .any(|(_, other)| topic.after.contains(&other.id))
            };
            // What a weighty topic waits for is as weighty.
            let stakes = |pack: &Pack, topic: &Topic| {
                let waiting = open
                    .iter()
                    .filter(|(_, other)| other.after.contains(&topic.id))
                    .map(|(owner, other)| self.weight(owner, other));
                waiting.fold(self.weight(pack, topic), u8::max)
            };
            let candidates = open.iter().enumerate().filter(|(_, (pack, topic))| {
                let is_enough =
                    has_its_own && is_general(pack) && explored(pack) >= GENERAL_QUESTIONS;
                unblocked(topic)
                    && ((plan.len() < room && !is_enough) || stakes(pack, topic) >= ALWAYS_ASKED)
            });
            let best = candidates.min_by_key(|(_, (pack, topic))| {
                (
                    Reverse(stakes(pack, topic)),
                    is_general(pack),
                    explored(pack),
                )
            });
            let Some((at, _)) = best else { return plan };
            plan.push(open.remove(at));
        }
    }
}
