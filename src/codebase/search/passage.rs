//! Picks the line of a file that best shows a goal, and quotes lines safely.

use super::lexicon::Hit;
use super::{Lines, Place, Search, reach};
use crate::codebase::secrets::redact;
use crate::codebase::survey::{Definition, Evidence};
use crate::codebase::syntax::{line_around, line_number};
use crate::codebase::walk::{File, HEAD_BYTES, Tree};

const MAX_SNIPPET_CHARS: usize = 160;

/// Terms this near each other are likely to be about the same thing.
const WINDOW_BYTES: usize = 300;

#[derive(Clone, Copy, Debug, Default)]
pub struct Passage {
    /// Somewhere in the best line.
    pub offset: usize,
    /// The weight of the distinct terms in that line, and in the best few lines together.
    pub line: f64,
    pub window: f64,
}

/// `weights` has the worth of each of the goal's terms.
pub fn best(search: &Search, tree: &Tree, file: &File, weights: &[f64]) -> Passage {
    let mut content = tree.content(file);
    let text = content.first(reach(file));
    let hits = search.goal_hits(text);
    let mut lines = Lines::new(text, search.syntax, file);
    let mut passage = Passage::default();
    let mut top = 0.0;
    let mut rest = hits.as_slice();
    while let [first, ..] = rest {
        lines.place(*first);
        let (line, later) = rest.split_at(1 + before(&rest[1..], lines.span.end));
        let places = line.iter().map(|hit| lines.place(*hit));
        let factor = match places.max().unwrap_or_default() {
            Place::Bulk => 0.01,
            Place::Import => 0.4,
            Place::Comment => 0.6,
            Place::Code => 1.0,
            Place::Name => 1.6,
        };
        let own = weight_of(line, weights);
        let around = weight_of(&rest[..before(rest, first.start + WINDOW_BYTES)], weights);
        let worth = factor * (own + 0.3 * around);
        if worth > top {
            (top, passage.offset) = (worth, first.start);
        }
        passage.line = passage.line.max(own * f64::min(factor * 2.0, 1.0));
        passage.window = passage.window.max(around);
        rest = later;
    }
    passage
}

fn before(hits: &[Hit], offset: usize) -> usize {
    hits.partition_point(|hit| hit.start < offset)
}

fn weight_of(hits: &[Hit], weights: &[f64]) -> f64 {
    let mut seen = 0_u128;
    let is_first = |hit: &&Hit| {
        let before = seen;
        seen |= 1 << hit.term;
        seen != before
    };
    hits.iter()
        .filter(is_first)
        .map(|it| weights[it.term])
        .sum()
}

/// The line around `offset`, short and free of secrets.
pub fn quote(tree: &Tree, file: &File, offset: usize) -> Definition {
    let mut content = tree.content(file);
    let text = content.first(offset + HEAD_BYTES);
    let offset = offset.min(text.len());
    let line = String::from_utf8_lossy(&text[line_around(text, offset)]);
    // Cutting first could leave half of a secret that the filter no longer knows.
    let safe = redact(line.trim()).replace(['\t', '\u{A0}'], " ");
    Definition {
        at: Evidence {
            path: file.path.clone(),
            line: line_number(text, offset),
        },
        snippet: match safe.char_indices().nth(MAX_SNIPPET_CHARS) {
            Some((end, _)) => format!("{}…", &safe[..end]),
            None => safe,
        },
    }
}
