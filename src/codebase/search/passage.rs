//! Picks the line of a file that best shows a goal, and quotes lines safely.

use super::lexicon::Hit;
use super::{Lines, Place, Search, reach};
use crate::codebase::content::HEAD_BYTES;
use crate::codebase::secrets::redact;
use crate::codebase::survey::{Definition, Evidence};
use crate::codebase::syntax::{line_around, line_number};
use crate::codebase::walk::{File, Tree};

const MAX_SNIPPET_CHARS: usize = 160;

/// Terms this near each other are likely to be about the same thing.
const WINDOW_BYTES: usize = 300;

/// A line that defines one of the goal's words shows more than one that uses several.
const NAME_WORTH: f64 = 4.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Passage {
    /// Somewhere in the best line.
    pub offset: usize,
    /// The weight of the distinct terms in one line, in a few lines together, and in one defined
    /// name, each where it is highest.
    pub line: f64,
    pub window: f64,
    pub name: f64,
    /// The same for a name that is little more than the goal's place: `def login`.
    pub place: f64,
    /// The same for a type that is named after the goal's subject: `class Bundle`.
    pub subject: f64,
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
        let is_bulk = lines.place(*first) == Place::Bulk;
        let (line, later) = rest.split_at(1 + before(&rest[1..], lines.end()));
        let around = weight_of(&rest[..before(rest, first.start + WINDOW_BYTES)], weights);
        let own = weight_of(line, weights) * if is_bulk { 0.02 } else { 1.0 };
        let (mut named, fit) = in_name(line, &mut lines);
        let name = weight_of(&named, weights) * fit.sqrt();
        if lines.defines_type() {
            passage.subject = passage.subject.max(weight_of(&named, weights) * fit);
        }
        named.retain(|hit| search.goal.place.contains(&hit.term));
        passage.place = passage.place.max(weight_of(&named, weights) * fit * fit);
        let place = line.iter().map(|hit| lines.place(*hit)).max();
        let worth =
            NAME_WORTH * name + line_worth(place.unwrap_or_default()) * (own + 0.3 * around);
        if worth > top {
            (top, passage.offset) = (worth, first.start);
        }
        passage.line = passage.line.max(own);
        passage.window = passage.window.max(around);
        passage.name = passage.name.max(name);
        rest = later;
    }
    passage
}

fn line_worth(place: Place) -> f64 {
    match place {
        Place::Bulk => 0.01,
        Place::Prose | Place::Import => 0.3,
        Place::Literal => 0.6,
        Place::Code | Place::Name => 1.0,
    }
}

/// The hits in the name that a line defines, and the share of the name that they make up.
fn in_name(line: &[Hit], lines: &mut Lines) -> (Vec<Hit>, f64) {
    let named = line.iter().filter(|hit| lines.defines(**hit));
    let named: Vec<_> = named.copied().collect();
    let (mut covered, mut end) = (0, 0);
    for hit in &named {
        covered += hit.end.saturating_sub(hit.start.max(end));
        end = end.max(hit.end);
    }
    let fit = covered as f64 / lines.name().len().max(1) as f64;
    (named, fit.min(1.0))
}

fn before(hits: &[Hit], offset: usize) -> usize {
    hits.partition_point(|hit| hit.start < offset)
}

pub fn weight_of(hits: &[Hit], weights: &[f64]) -> f64 {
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
