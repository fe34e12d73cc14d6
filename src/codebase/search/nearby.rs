//! The tests and the commits that belong with the files at the top of a ranking.

use rustc_hash::FxHashMap;

use super::rank::Ranked;
use super::{Searched, words};
use crate::codebase::layout::Role;
use crate::codebase::secrets::redact;
use crate::codebase::survey::RecentCommit;
use crate::codebase::walk::File;
use crate::git::PastCommit;

const LEADERS: usize = 3;
const TESTS: usize = 3;
const COMMITS: usize = 5;

/// Some test always shares a word with the goal. Below this, it is better to name none.
const NEAR_ENOUGH: f64 = 0.5;

/// The source files that stand out at the top.
pub fn leaders<'a>(ranked: &[Ranked<'a>]) -> Vec<&'a File> {
    let floor = ranked.first().map_or(0.0, |best| best.score * 0.7);
    let close = ranked.iter().take_while(|it| it.score >= floor);
    let sources = close.filter(|it| it.is_place);
    sources.take(LEADERS).map(|it| it.file).collect()
}

/// The tests that are named after the leaders, lie beside them, change along with them, or share
/// the goal's words.
pub fn tests(
    leaders: &[&File],
    ranked: &[Ranked],
    files: &[Searched],
    history: &[PastCommit],
) -> Vec<String> {
    let is_test = |file: &File| {
        file.role == Role::Test && (file.is_program || matches!(file.extension(), "sh" | "bats"))
    };
    let mut scores = FxHashMap::<&str, f64>::default();
    let top = ranked.first().map_or(1.0, Ranked::likeness);
    for test in ranked.iter().filter(|it| is_test(it.file)) {
        scores.insert(&test.file.path, (test.likeness() / top).min(1.0).powi(2));
    }
    let tests: Vec<_> = files
        .iter()
        .map(|it| it.0)
        .filter(|it| is_test(it))
        .collect();
    for (position, leader) in (1..).zip(leaders) {
        let mut credit = |path, worth: f64| {
            *scores.entry(path).or_default() += worth / f64::from(position);
        };
        let name = words::split(leader.stem());
        for test in tests.iter().filter(|test| is_named_after(test, &name)) {
            credit(&test.path, 0.5 + shared_folders(test, leader));
        }
        for test in tests.iter().filter(|test| lies_beside(test, leader)) {
            credit(&test.path, NEAR_ENOUGH);
        }
        let own: Vec<_> = history
            .iter()
            .filter(|it| it.paths.contains(&leader.path))
            .collect();
        for path in own.iter().flat_map(|commit| &commit.paths) {
            credit(path, 1.0 / (own.len() + 2) as f64);
        }
    }
    let scored = |test: &&File| Some((*scores.get(test.path.as_str())?, test.path.clone()));
    let mut best: Vec<_> = tests.iter().filter_map(scored).collect();
    best.sort_by(|a, b| b.0.total_cmp(&a.0));
    let floor = best.first().map_or(0.0, |it| NEAR_ENOUGH.max(it.0 / 2.0));
    let close = best.into_iter().take_while(|it| it.0 >= floor);
    close.take(TESTS).map(|(_, path)| path).collect()
}

pub fn is_named_after(test: &File, name: &[String]) -> bool {
    let stem = test.stem();
    // Splitting the name of every test would be slow.
    let may_be = name.first().is_some_and(|word| {
        let mut places = stem.as_bytes().windows(word.len());
        places.any(|place| place.eq_ignore_ascii_case(word.as_bytes()))
    });
    may_be
        && words::split(stem)
            .iter()
            .filter(|it| !is_marker(it))
            .eq(name)
}

/// In the source's folder, or in one of tests directly below it.
fn lies_beside(test: &File, source: &File) -> bool {
    let below = test.folder().strip_prefix(source.folder());
    below.is_some_and(|below| {
        let name = below.trim_matches(['/', '_']).to_ascii_lowercase();
        name.is_empty() || is_marker(&name)
    })
}

fn is_marker(word: &str) -> bool {
    matches!(word, "test" | "tests" | "spec")
}

/// The share of the source's folder names that the test's path has too.
fn shared_folders(test: &File, source: &File) -> f64 {
    let names = || source.folder().split('/');
    let shared = names().filter(|name| test.folder().split('/').any(|it| it == *name));
    (shared.count() as f64 / names().count() as f64).powi(2)
}

pub fn commits(leaders: &[&File], history: &[PastCommit]) -> Vec<RecentCommit> {
    let touches = |commit: &&PastCommit| leaders.iter().any(|it| commit.paths.contains(&it.path));
    let newest = history.iter().filter(touches).take(COMMITS);
    newest
        .map(|commit| RecentCommit {
            id: commit.id.short().to_owned(),
            date: commit.date(),
            subject: redact(&commit.subject).into_owned(),
        })
        .collect()
}
