//! The comment that silences a finding: `<!-- spec-ignore RULE any reason -->`.
//!
//! It covers the block that it stands in, or on a line of its own the next block.

use std::ops::Range;

use super::blocks::Block;
use crate::config::Rule;
use crate::review::item::{Item, Kind};

pub const SILENCE: &str = "spec-ignore";

/// Added to a guard's text, so that a diff shows when the guard stops counting.
pub const SILENCED: &str = "(silenced)";

#[derive(Default)]
pub struct Silences {
    /// In the order of their lines.
    ranges: Vec<(Range<usize>, Vec<Rule>)>,
    /// Comments that name no rule, each with its line and its first word.
    pub unknown: Vec<(usize, String)>,
}

impl Silences {
    pub fn of(blocks: &[Block]) -> Self {
        let mut silences = Self::default();
        for (index, block) in blocks.iter().enumerate() {
            let mut rules = Vec::new();
            for comment in block
                .comments
                .iter()
                .filter(|comment| comment.words.iter().any(|word| word.starts_with(SILENCE)))
            {
                let words = comment
                    .words
                    .iter()
                    .skip_while(|word| !word.starts_with(SILENCE))
                    .skip(1);
                let mut names = words
                    .flat_map(|word| word.split([',', ':']))
                    .filter(|name| !name.is_empty())
                    .peekable();
                let first = names
                    .peek()
                    .map(|name| (*name).to_owned())
                    .unwrap_or_default();
                let known = rules.len();
                rules.extend(names.map_while(|name| name.parse::<Rule>().ok()));
                if rules.len() == known {
                    silences.unknown.push((block.line, first));
                }
            }
            if !rules.is_empty() {
                let next = index + if block.text.is_empty() { 2 } else { 1 };
                let end = blocks
                    .get(next)
                    .map_or(usize::MAX, |next| next.line.max(block.line + 1));
                silences.ranges.push((block.line..end, rules));
            }
        }
        silences
    }

    pub fn covers(&self, rule: Rule, line: usize) -> bool {
        let started = &self.ranges[..self
            .ranges
            .partition_point(|(lines, _)| lines.start <= line)];
        let mut open = started
            .iter()
            .rev()
            .take_while(|(lines, _)| lines.contains(&line));
        open.any(|(_, rules)| rules.contains(&rule))
    }

    pub(super) fn mark_guards(&self, items: &mut [Item]) {
        for guard in items
            .iter_mut()
            .filter(|item| item.kind == Kind::Guard && self.covers(Rule::GuardBroken, item.line))
        {
            guard.parts.push(SILENCED.to_owned());
        }
    }
}
