//! The items of a `.progress.md`, by the line on which each starts.

use std::collections::HashMap;

use super::blocks::{Block, Shape};
use crate::document::{Decision, Entry, FactLine, Guard, Origin, Place, Progress, StageRecord};
use crate::review::item::{Item, Kind, Scope};

/// An item's text is taken from its block, which unlike the record keeps the targets of links.
pub struct Starts {
    by_line: HashMap<usize, Item>,
    /// The goal has no line of its own, so its blocks are found by their text.
    goal: Vec<String>,
}

impl Starts {
    pub fn of(progress: &Progress) -> Self {
        let unstaged = progress.unstaged.iter().map(decision);
        let staged = progress.stages.iter().flat_map(|record| {
            let scope = Scope::Part(record.stage.to_string());
            stage(record).map(move |item| item.within(scope.clone()))
        });
        Self {
            by_line: unstaged
                .chain(staged)
                .map(|item| (item.line, item))
                .collect(),
            goal: progress
                .goal
                .iter()
                .flat_map(|goal| goal.lines().rev())
                .map(squeezed)
                .collect(),
        }
    }

    /// `Guards:` above a list only says what the items below it are.
    pub fn drop_labels(&self, blocks: &mut [Block]) {
        for index in 1..blocks.len() {
            let heads_items = self
                .by_line
                .get(&blocks[index].line)
                .is_some_and(|item| item.kind > Kind::Approach);
            let label = &mut blocks[index - 1];
            if heads_items
                && label.shape == Shape::Paragraph
                && label.text.ends_with(':')
                && label.text.split(' ').count() <= 3
            {
                label.text.clear();
            }
        }
    }

    pub fn take(&mut self, block: &Block) -> Option<Item> {
        if block.shape == Shape::Paragraph && self.goal.pop_if(|goal| *goal == block.text).is_some()
        {
            return Some(Item::new(Kind::Goal, "", block.line).saying(&block.text));
        }
        let item = self.by_line.remove(&block.line)?;
        let value = match item.kind {
            Kind::Guard => Guard::parse(&block.text).map_or(block.text.clone(), canonical),
            Kind::Fact => values(FactLine::parse(&block.text)),
            Kind::Place => {
                let rest = block.text.trim_start_matches('`').strip_prefix(&item.name);
                rest.unwrap_or(&block.text)
                    .trim_start_matches(['`', ':', ' '])
                    .to_owned()
            }
            _ if item.name.is_empty() => block.text.clone(),
            _ => {
                let answer = block.text.strip_prefix(&item.name).map(str::trim_start);
                answer
                    .and_then(|rest| rest.strip_prefix([':', '：']))
                    .unwrap_or(&block.text)
                    .trim()
                    .to_owned()
            }
        };
        Some(item.saying(value))
    }
}

fn stage(record: &StageRecord) -> impl Iterator<Item = Item> {
    let approach = record.approach.iter().map(|approach| Item {
        kind: Kind::Approach,
        ..decision(&approach.to_decision())
    });
    let facts = record
        .fact_lines()
        .map(|(fact, entry)| Item::new(Kind::Fact, squeezed(&fact.label), entry.line.0));
    let guards = record.guards.iter().map(|entry| {
        let name = Guard::parse(&entry.text).map_or("", |guard| guard.name());
        Item::new(Kind::Guard, name, entry.line.0)
    });
    let places = record.places.iter().map(|entry| {
        let path = Place::parse(&entry.text).map(|place| place.path);
        Item::new(Kind::Place, path.unwrap_or_default(), entry.line.0)
    });
    let unnamed = |kind| move |entry: &Entry| Item::new(kind, "", entry.line.0);
    (record.decisions.iter().map(decision))
        .chain(approach)
        .chain(places)
        .chain(facts)
        .chain(guards)
        .chain(record.out_of_scope.iter().map(unnamed(Kind::OutOfScope)))
        .chain(
            record
                .open_questions
                .iter()
                .map(unnamed(Kind::OpenQuestion)),
        )
}

fn decision(decision: &Decision) -> Item {
    let item = Item::new(Kind::Decision, squeezed(&decision.topic), decision.line.0);
    Item {
        assumed: decision.origin == Origin::Assumed,
        ..item
    }
}

/// The same text for a guard however it is spelled, and in whatever order its values stand.
fn canonical(mut guard: Guard) -> String {
    if let Guard::LeaveAlone(values) | Guard::StayWithin(values) | Guard::NeverAdd(values) =
        &mut guard
    {
        values.sort();
    }
    guard.to_string()
}

fn values(fact: FactLine) -> String {
    fact.values
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
