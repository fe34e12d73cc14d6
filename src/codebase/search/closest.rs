//! A ranking of the files, with the means to weigh any other text against the same goal.

use super::goal::Kind;
use super::passage::weight_of;
use super::{Search, Searched, rank, words};
use crate::codebase::walk::{File, Tree};
use crate::git::PastCommit;

pub struct Closest<'a> {
    /// With their scores, the best first.
    pub files: Vec<(&'a File, f64)>,
    /// Every file of the walk.
    pub all: Vec<&'a File>,
    search: &'a Search<'a>,
    weights: Vec<f64>,
}

impl<'a> Closest<'a> {
    pub fn new(
        search: &'a Search<'a>,
        tree: &Tree,
        files: &[Searched<'a>],
        history: &[PastCommit],
    ) -> Self {
        let ranked = rank::rank(search, tree, files, history);
        Self {
            files: ranked.iter().map(|it| (it.file, it.score)).collect(),
            all: files.iter().map(|it| it.0).collect(),
            weights: rank::term_weights(&search.goal, files),
            search,
        }
    }

    /// The share of the goal that a text has, where a rare word counts for more.
    pub fn weight(&self, text: &str) -> f64 {
        weight_of(&self.search.goal_hits(text.as_bytes()), &self.weights)
    }

    /// The share of a name's words that are the goal's.
    pub fn share(&self, name: &str) -> f64 {
        let mut hits = self.search.goal_hits(name.as_bytes());
        hits.retain(|hit| self.search.goal.terms[hit.term].kind == Kind::Word);
        hits.dedup_by_key(|hit| hit.start);
        hits.len() as f64 / words::split(name).len().max(1) as f64
    }
}
