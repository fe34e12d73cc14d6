//! The agenda: the topics that may need deciding, for the user to tick, and why each is on it.

use std::cmp::Reverse;

use serde::Serialize;

use super::Canvas;
use super::canvas::Standing;
use crate::catalog::{Pack, Shape, Topic};
use crate::document::Stage;
use crate::language::{Intent, capitalised};

const MAX_LINES: usize = 10;
const MAX_LATER_LINES: usize = 6;

/// The lines of packs that the goal only touches, and then those that fit any change, are seldom
/// ticked. In the goal stage they only fill an agenda up to these lengths.
const MAX_WITH_PACKS: usize = 8;
const MAX_WITH_GENERAL: usize = 5;

/// How many lines the packs that the goal only touches may have between them.
const MAX_FROM_PACKS: usize = 2;

/// A topic that the stage could ask, and whether it does.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub id: String,
    pub topic: String,
    pub line: String,
    /// Whether it is on the agenda, or is asked without one.
    pub listed: bool,
    pub why: String,
}

impl<'a> Canvas<'a> {
    fn line(&self, pack: &Pack, topic: &Topic, listed: bool, why: String) -> Line {
        let line = topic.line.as_ref().map(|line| self.text(pack, line));
        Line {
            id: topic.id.clone(),
            topic: topic.name.clone(),
            line: capitalised(&line.unwrap_or_else(|| topic.name.clone())),
            listed,
            why,
        }
    }

    /// The lines to tick, best first.
    pub fn agenda(&self) -> Vec<Line> {
        let lines = self.contest().into_iter();
        lines.filter(|line| line.listed).collect()
    }

    /// What the catalog would ask, as advice to whoever plans the stage.
    pub fn suggestions(&self) -> Vec<Line> {
        let mut lines = self.topic_lines();
        lines.retain(|line| line.listed);
        // Until a shape is chosen, one that the goal points to is the best advice there is.
        let goal = &self.scope().goal;
        let is_hinted = |shape: &Shape| {
            shape.intent == goal.intent
                && (goal.intent != Intent::Feature || goal.words.has_any(&shape.cues))
        };
        let likeliest = self
            .lacks_shape()
            .then(|| self.kinds())
            .into_iter()
            .flatten()
            .take(1);
        let shapes = likeliest.filter_map(|kind| self.catalog().owner(&kind.id));
        let shapes = shapes.filter(|pack| pack.shape.as_ref().is_some_and(is_hinted));
        let topics = shapes.flat_map(|shape| self.catalog().topics_of(shape));
        let topics = topics.filter(|(pack, it)| !self.is_closed(it) && self.applies(pack, it));
        let guessed = topics.map(|(pack, it)| self.line(pack, it, true, self.why_listed(pack)));
        guessed
            .chain(lines)
            .take(MAX_LINES + MAX_FROM_PACKS)
            .collect()
    }

    /// Every topic that could have a line, best first.
    fn contest(&self) -> Vec<Line> {
        let is_touched = |pack: &Pack| self.touched.iter().any(|other| other.id == pack.id);
        let mut topics: Vec<_> = self.standing(Standing::Competes).collect();
        topics.retain(|(pack, topic)| self.is_due(pack, topic));
        topics.sort_by_key(|(pack, topic)| {
            let is_general = pack.territory.is_some();
            (is_general, is_touched(pack), Reverse(topic.weight))
        });
        let room = |pack: &Pack| match self.cx.stage {
            _ if self.scope().goal.intent == Intent::Trivial => 0,
            Stage::Goal if pack.territory.is_some() => MAX_WITH_GENERAL,
            Stage::Goal if is_touched(pack) => MAX_WITH_PACKS,
            Stage::Goal => MAX_LINES,
            _ => MAX_LATER_LINES,
        };
        let mut taken: Vec<(&Pack, &Topic)> = Vec::new();
        let mut lines = Vec::new();
        for (pack, topic) in topics {
            let closed = self.topics().filter(|(_, other)| self.is_closed(other));
            let mut rivals = taken.iter().copied().chain(closed);
            let rival = rivals.find(|(_, it)| it.concern.is_some() && it.concern == topic.concern);
            let from_packs = taken.iter().filter(|(pack, _)| is_touched(pack)).count();
            let against = match rival {
                _ if self.is_closed(topic) => {
                    Some("it is settled, skipped or left open".to_owned())
                }
                _ if !self.applies(pack, topic) => Some(self.why_not(pack, topic)),
                Some((_, rival)) => Some(format!("\"{}\" has the same concern", rival.name)),
                None if taken.len() >= room(pack)
                    || (is_touched(pack) && from_packs >= MAX_FROM_PACKS) =>
                {
                    Some("weightier topics fill the agenda".to_owned())
                }
                None => None,
            };
            let listed = against.is_none();
            taken.extend(listed.then_some((pack, topic)));
            let why = against.unwrap_or_else(|| self.why_listed(pack));
            lines.push(self.line(pack, topic, listed, why));
        }
        lines
    }

    fn why_listed(&self, pack: &Pack) -> String {
        let words = &self.scope().goal.words;
        let word = words.find_as_written(&pack.touches);
        match (
            &pack.shape,
            word.or(words.find_any(&pack.about).map(|it| words.quote(it))),
        ) {
            (Some(shape), _) => format!("it belongs to the shape \"{}\"", shape.label),
            (None, Some(word)) => format!("the goal says \"{word}\""),
            (None, None) if pack.territory.is_some() => "it fits any change".to_owned(),
            (None, None) => "the shape or the stage includes it".to_owned(),
        }
    }

    fn why_not(&self, pack: &Pack, topic: &Topic) -> String {
        let intent = self.scope().goal.intent;
        match &topic.when {
            _ if !topic.suits(intent) => {
                format!(
                    "it does not suit a {}",
                    self.catalog().lexicon.name_of(intent)
                )
            }
            Some(when) if !self.wording.holds(&pack.id, Some(when)) => {
                format!("its condition does not hold: {when}")
            }
            _ => "it has nothing to list or to offer here".to_owned(),
        }
    }

    /// For `--explain`: every topic of this stage, and why it is or is not asked.
    pub fn explanation(&self) -> Vec<Line> {
        let shape = (self.lacks_shape() && self.course.shapes.is_none() && !self.course.has_plan)
            .then(|| Line {
                id: "shape".to_owned(),
                topic: "Kind of work".to_owned(),
                line: "What kind of change it is".to_owned(),
                listed: true,
                why:
                    "it is asked first, and its lines then take the place of most of those below, \
                  so run this again once it is answered"
                        .to_owned(),
            });
        shape.into_iter().chain(self.topic_lines()).collect()
    }

    fn lacks_shape(&self) -> bool {
        self.cx.stage == Stage::Goal && self.shapes.is_empty() && !self.is_led()
    }

    fn topic_lines(&self) -> Vec<Line> {
        let coming = self.coming();
        let leading = self.standing(Standing::Leads);
        let leading = leading.filter(|(pack, topic)| self.is_due(pack, topic));
        let leading = leading.map(|(pack, topic)| {
            let listed = coming.iter().any(|(_, other)| other.id == topic.id);
            let why = match listed {
                true => format!("\"{}\" leads, and asks without an agenda", pack.title),
                false if self.is_closed(topic) => "it is settled, skipped or left open".to_owned(),
                false if !self.applies(pack, topic) => self.why_not(pack, topic),
                false => "weightier topics fill the stage".to_owned(),
            };
            self.line(pack, topic, listed, why)
        });
        leading.chain(self.contest()).collect()
    }
}
