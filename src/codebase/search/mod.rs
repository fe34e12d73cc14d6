//! Searches for a goal's words and for the terms of every search, in one pass over each file.

mod closest;
mod exists;
mod goal;
pub mod lexicon;
pub mod lines;
mod nearby;
mod passage;
mod rank;
mod usage;
pub mod words;

use super::content::{Content, HEAD_BYTES, MAX_BYTES};
use super::layout::Role;
use super::survey::{Query, Related, Survey};
use super::syntax::Syntax;
use super::walk::{File, Tree};
use crate::git::PastCommit;
pub use closest::Closest;
use goal::Goal;
pub use goal::{About, Filler};
use lexicon::{Hit, Lexicon};
use lines::{Lines, Place};
use rank::Count;
use usage::Use;
pub use words::English;

pub struct Search<'a> {
    query: &'a Query,
    syntax: &'a Syntax,
    goal: Goal,
    /// The goal's terms, and after them one term for each search.
    lexicon: Lexicon,
}

/// What one file holds of the terms.
#[derive(Debug, Default)]
pub struct Hits {
    bytes: usize,
    counts: Box<[Count]>,
    uses: Box<[Use]>,
}

/// A file and what the walk found in it. Lists of these are sorted by path.
type Searched<'a> = (&'a File, &'a Hits);

impl<'a> Search<'a> {
    pub fn new(
        query: &'a Query,
        english: &English,
        about: &About,
        filler: &Filler,
        syntax: &'a Syntax,
    ) -> Self {
        let mut lexicon = Lexicon::default();
        let goal = query.goal.as_ref().map_or_else(Goal::default, |text| {
            Goal::new(text, &query.synonyms, english, about, filler, &mut lexicon)
        });
        for (id, terms) in (goal.terms.len()..).zip(&query.searches) {
            for term in terms {
                words::add_term(&mut lexicon, id, term);
            }
        }
        Self {
            query,
            syntax,
            goal,
            lexicon,
        }
    }

    pub fn examine(&self, file: &File, content: &mut Content) -> Hits {
        let counts_uses = usage::counts_in(file) && !self.query.searches.is_empty();
        if file.role == Role::Opaque || (self.goal.terms.is_empty() && !counts_uses) {
            return Hits::default();
        }
        let text = content.first(reach(file));
        let mut counts = rank::Counter::new(&self.goal);
        let mut uses = usage::Counter::new(if counts_uses {
            self.query.searches.len()
        } else {
            0
        });
        let mut lines = Lines::new(text, self.syntax, file);
        self.lexicon.scan(text, |hit| {
            match hit.term.checked_sub(self.goal.terms.len()) {
                None => counts.add(hit, &mut lines),
                Some(search) => uses.add(search, hit, &mut lines),
            }
        });
        let name_start = file.folder().len();
        self.lexicon.scan(file.path.as_bytes(), |hit| {
            match hit.term.checked_sub(self.goal.terms.len()) {
                None => counts.add_path(hit.term, hit.end > name_start),
                Some(search) => uses.add_path(search),
            }
        });
        Hits {
            bytes: text.len(),
            counts: counts.finish(file),
            uses: uses.finish(),
        }
    }

    pub fn conclude(
        &self,
        tree: &Tree,
        files: &[Searched],
        history: &[PastCommit],
        survey: &mut Survey,
    ) {
        survey.usages = usage::conclude(tree, files, self.query.searches.len());
        if self.goal.terms.is_empty() {
            return;
        }
        let ranked = rank::rank(self, tree, files, history);
        let top = nearby::leaders(&ranked);
        survey.tests = nearby::tests(&top, &ranked, files, history);
        survey.commits = nearby::commits(&top, history);
        survey.exists = exists::find(self, tree, &ranked);
        let shown = ranked.iter().take(self.query.limit).enumerate();
        survey.related = shown.map(|(at, it)| related(tree, it, at == 0)).collect();
    }

    /// The goal's own telling words that a text has, each once.
    pub fn words_in(&self, text: &str) -> Vec<usize> {
        let hits = self.goal_hits(text.as_bytes()).into_iter();
        let mut terms: Vec<_> = hits.map(|hit| hit.term).collect();
        terms.retain(|id| self.goal.terms[*id].weight >= 1.0);
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// The hits of the goal's terms alone.
    fn goal_hits(&self, text: &[u8]) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.lexicon.scan(text, |hit| {
            if hit.term < self.goal.terms.len() {
                hits.push(hit);
            }
        });
        hits.sort_by_key(|hit| hit.start);
        hits
    }
}

fn related(tree: &Tree, ranked: &rank::Ranked, is_first: bool) -> Related {
    let quoted = passage::quote(tree, ranked.file, ranked.offset);
    Related {
        path: quoted.at.path,
        score: (ranked.score * 100.0).round() / 100.0,
        line: quoted.at.line,
        snippet: quoted.snippet,
        is_source: ranked.is_place && (ranked.file.language.is_some() || is_first),
    }
}

/// How much of a file is searched. Bulk that nobody edits is most of some repositories' bytes.
fn reach(file: &File) -> usize {
    match file.role {
        Role::Source | Role::Tooling => MAX_BYTES,
        Role::Config | Role::Test | Role::Doc => 64 << 10,
        _ => HEAD_BYTES,
    }
}
