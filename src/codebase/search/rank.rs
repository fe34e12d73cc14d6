//! Orders files by how likely a change is to touch them.
//!
//! A file's score is a weighted sum of separate signals. Each is a share of the goal's terms,
//! where a rare term counts for more, so that scores mean the same for short and long goals.

use rustc_hash::FxHashMap;

use super::goal::{Goal, Kind, Term};
use super::lexicon::Hit;
use super::passage::{self, Passage};
use super::{Lines, Search, Searched, nearby, words};
use crate::codebase::layout::Role;
use crate::codebase::walk::{File, Tree};
use crate::git::PastCommit;

/// This many of the best files are read again, to see how close together the terms stand.
const READ_AGAIN: usize = 30;

/// This many of the best tests speak for the files that they are named after.
const TESTS_CREDITED: usize = 3;

/// All the synonyms together count for at most this share of the goal's own words.
const SYNONYM_SHARE: f64 = 0.3;

/// Added for a file whose name the goal spells out. Few files reach this by their words.
const NAMED: f64 = 10.0;

/// One term in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Count {
    term: u8,
    text: u16,
    /// Hits in the names that the file defines.
    defined: u16,
    in_name: bool,
    in_folder: bool,
}

pub struct Counter<'a> {
    goal: &'a Goal,
    counts: Vec<Count>,
}

impl<'a> Counter<'a> {
    pub fn new(goal: &'a Goal) -> Self {
        let counts = vec![Count::default(); goal.terms.len()];
        Self { goal, counts }
    }

    pub fn add(&mut self, hit: Hit, lines: &mut Lines) {
        let count = &mut self.counts[hit.term];
        count.text = count.text.saturating_add(1);
        if lines.is_shipped() && lines.defines(hit) {
            count.defined = count.defined.saturating_add(1);
        }
    }

    pub fn add_path(&mut self, term: usize, in_name: bool) {
        self.counts[term].in_name |= in_name;
        self.counts[term].in_folder |= !in_name;
    }

    pub fn finish(mut self, file: &File) -> Box<[Count]> {
        // File names often run words together: `sendalerts.py`.
        let name = file.stem();
        for (count, term) in self.counts.iter_mut().zip(&self.goal.terms) {
            count.in_name |= term.text.len() > 3 && name.contains(&term.text);
        }
        let numbered = (0..).zip(self.counts);
        numbered
            .filter(|(_, count)| *count != Count::default())
            .map(|(term, count)| Count { term, ..count })
            .collect()
    }
}

pub struct Ranked<'a> {
    pub file: &'a File,
    pub score: f64,
    /// Somewhere in the best line.
    pub offset: usize,
    /// The change could be made in it.
    pub is_place: bool,
    factor: f64,
}

impl Ranked<'_> {
    /// The score that it would have as a source file.
    pub fn likeness(&self) -> f64 {
        self.score / self.factor
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Signals {
    /// BM25 of the goal's words, and of its phrases.
    words: f64,
    phrases: f64,
    /// The words' counts, however long the file is: a large file is often the one that changes.
    mentions: f64,
    /// The words that the text or the path has at all.
    coverage: f64,
    defined: f64,
    name: f64,
    /// How much of the file's name is made of the goal's words.
    name_fit: f64,
    folder: f64,
    /// The words of the goal's place that the path has.
    place: f64,
    /// How like the goal a test is that is named after the file.
    tested: f64,
    past: Past,
    passage: Passage,
}

/// What the history says of a file.
#[derive(Clone, Copy, Debug, Default)]
struct Past {
    /// The likeness of the goal to the subjects of the file's commits: the best, and the sum.
    best: f64,
    sum: f64,
    /// Its part in the last few dozen commits.
    recent: f64,
}

impl Signals {
    /// The weights were fitted to real commits and rounded. Those of the place were then raised,
    /// since a goal names one far more often than a commit's subject does.
    fn score(&self) -> f64 {
        let (passage, past) = (self.passage, self.past);
        let text = 2.1 * self.words + 0.6 * self.phrases + self.mentions + 1.2 * self.coverage;
        let names = 0.5 * self.defined + 1.3 * passage.name + 0.8 * passage.subject;
        let nearness = 0.3 * passage.line + 1.8 * passage.window;
        let path = 1.7 * self.name + 1.3 * self.name_fit + 1.2 * self.folder;
        let place = 2.0 * self.place + 2.5 * passage.place;
        let past = 2.2 * past.best + 1.5 * past.sum.ln_1p() + 0.6 * past.recent.ln_1p();
        text + names + nearness + path + place + past + 0.3 * self.tested
    }
}

fn role_factor(file: &File, is_place: bool) -> f64 {
    match file.role {
        Role::Source | Role::Config | Role::Tooling if !is_place => 0.5,
        Role::Data if is_place => 0.7,
        Role::Source if file.is_numbered() => 0.5,
        Role::Source if !file.is_program => 0.9,
        Role::Source => 1.0,
        Role::Config | Role::Tooling => 0.7,
        Role::Test | Role::Doc => 0.4,
        _ => 0.2,
    }
}

pub fn rank<'a>(
    search: &Search,
    tree: &Tree,
    files: &[Searched<'a>],
    history: &[PastCommit],
) -> Vec<Ranked<'a>> {
    let weights = term_weights(&search.goal, files);
    let past = past(search, history);
    let sources = files.iter().filter(|it| it.0.role == Role::Source);
    let (count, bytes) = sources.fold((1, 1), |sum, it| (sum.0 + 1, sum.1 + it.1.bytes));
    let mean_bytes = bytes as f64 / f64::from(count);
    let score = |ranked: &Ranked, signals: &Signals| {
        let file = ranked.file;
        let is_named = file.role < Role::Generated && search.goal.names(&file.path);
        signals.score() * ranked.factor + NAMED * f64::from(is_named)
    };
    let mut scored = Vec::new();
    for &(file, hits) in files {
        let past = past.get(file.path.as_str()).copied().unwrap_or_default();
        if !hits.counts.is_empty() || (past.best > 0.0 && hits.bytes > 0) {
            let mut signals = signals(&search.goal, (file, hits), &weights, mean_bytes);
            signals.past = past;
            // The goal may name a settings file in plain words, as "close stale issues" does `stale.yml`.
            let is_meant = file.role <= Role::Tooling
                && file.language.is_none()
                && signals.name_fit >= 1.0
                && signals.coverage > 0.75;
            let is_place = is_meant || search.goal.may_change(file);
            let mut ranked = Ranked {
                file,
                score: 0.0,
                offset: 0,
                is_place,
                factor: role_factor(file, is_place),
            };
            ranked.score = score(&ranked, &signals);
            scored.push((ranked, signals));
        }
    }
    scored.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
    credit_tests(&mut scored);
    for (ranked, signals) in scored.iter_mut().filter(|it| it.1.tested > 0.0) {
        ranked.score = score(ranked, signals);
    }
    scored.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
    let wanted = READ_AGAIN.max(search.query.limit);
    for (index, (ranked, signals)) in scored.iter_mut().take(wanted).enumerate() {
        let passage = passage::best(search, tree, ranked.file, &weights);
        ranked.offset = passage.offset;
        // Otherwise the order would depend on how many files were asked for.
        if index < READ_AGAIN {
            signals.passage = passage;
            ranked.score = score(ranked, signals);
        }
    }
    let mut ranked: Vec<_> = scored.into_iter().map(|(ranked, _)| ranked).collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranked
}

/// Tests say in plain words what their subject does, which its code may never say.
fn credit_tests(scored: &mut [(Ranked, Signals)]) {
    let tests = scored
        .iter()
        .map(|it| &it.0)
        .filter(|it| it.file.role == Role::Test);
    let tests: Vec<_> = tests
        .take(TESTS_CREDITED)
        .map(|it| (it.file, it.likeness()))
        .collect();
    let sources = scored
        .iter_mut()
        .filter(|it| it.0.file.role == Role::Source);
    for (ranked, signals) in sources.take(10 * READ_AGAIN) {
        let name = words::split(ranked.file.stem());
        let own = tests.iter().find(|it| nearby::is_named_after(it.0, &name));
        signals.tested = own.map_or(0.0, |it| it.1);
    }
}

/// Each term's inverse document frequency, scaled so that the goal's words sum to one.
pub fn term_weights(goal: &Goal, files: &[Searched]) -> Vec<f64> {
    let mut holders = vec![0.0; goal.terms.len()];
    let mut anywhere = vec![false; goal.terms.len()];
    let mut total = 0.0;
    for (file, hits) in files {
        let share = f64::from(file.role == Role::Source);
        total += share;
        for count in &hits.counts {
            holders[usize::from(count.term)] += share;
            anywhere[usize::from(count.term)] = true;
        }
    }
    scaled(goal, |term| {
        f64::from(anywhere[term]) * rarity(holders[term], total)
    })
}

fn rarity(holders: f64, total: f64) -> f64 {
    ((total - holders + 0.5) / (holders + 0.5)).ln_1p()
}

fn scaled(goal: &Goal, rarity: impl Fn(usize) -> f64) -> Vec<f64> {
    let terms = || goal.terms.iter().enumerate();
    let mut weights: Vec<_> = terms().map(|(id, term)| term.weight * rarity(id)).collect();
    let sum_of = |weights: &[f64], kind| -> f64 {
        let chosen = terms().filter(|(_, term)| term.kind == kind);
        chosen.map(|(id, _)| weights[id]).sum()
    };
    // What a goal adds is rare in the code because it is not there yet. That must not outweigh
    // the place where it is to go.
    let place: f64 = goal.place.iter().map(|id| weights[*id]).sum();
    let lift = (sum_of(&weights, Kind::Word) - place) / place.max(0.1);
    for id in &goal.place {
        weights[*id] *= lift.max(1.0);
    }
    let words = sum_of(&weights, Kind::Word).max(0.1);
    let synonyms = words.max(sum_of(&weights, Kind::Synonym) / SYNONYM_SHARE);
    let share = |(id, term): (usize, &Term)| match term.kind {
        Kind::Synonym => weights[id] / synonyms,
        Kind::Word | Kind::Phrase => weights[id] / words,
    };
    terms().map(share).collect()
}

fn signals(goal: &Goal, (file, hits): Searched, weights: &[f64], mean_bytes: f64) -> Signals {
    let relative_size = hits.bytes as f64 / mean_bytes;
    let saturated = |count: u16, half: f64| f64::from(count) / (f64::from(count) + half);
    let mut signals = Signals::default();
    let mut name_bytes = 0.0;
    for count in &hits.counts {
        let term = &goal.terms[usize::from(count.term)];
        let weight = weights[usize::from(count.term)];
        let in_text = weight * saturated(count.text, 1.2 * (0.25 + 0.75 * relative_size));
        signals.defined += weight * saturated(count.defined, 0.5);
        if term.kind == Kind::Phrase {
            signals.phrases += in_text;
        } else {
            signals.words += in_text;
            signals.mentions += weight * f64::from(count.text).ln_1p();
            signals.coverage += weight;
            signals.name += weight * f64::from(count.in_name);
            signals.folder += weight * f64::from(count.in_folder && !count.in_name);
            name_bytes += f64::from(count.in_name) * term.weight * (term.text.len() + 2) as f64;
        }
        if goal.place.contains(&usize::from(count.term)) {
            signals.place += weight * f64::from(count.in_name || count.in_folder);
        }
    }
    signals.name_fit = (name_bytes / file.stem().len().max(1) as f64)
        .min(1.0)
        .powi(2);
    signals
}

fn past<'h>(search: &Search, history: &'h [PastCommit]) -> FxHashMap<&'h str, Past> {
    let terms_of = |commit: &PastCommit| {
        let hits = search.goal_hits(commit.subject.as_bytes());
        let mut terms: Vec<_> = hits.iter().map(|hit| hit.term).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
    };
    let subjects: Vec<_> = history.iter().map(terms_of).collect();
    let mut holders = vec![0.0_f64; search.goal.terms.len()];
    for term in subjects.iter().flatten() {
        holders[*term] += 1.0;
    }
    let total = history.len() as f64;
    let weights = scaled(&search.goal, |term| rarity(holders[term].max(1.0), total));
    let mut files = FxHashMap::<_, Past>::default();
    for (age, (commit, terms)) in (0..).zip(history.iter().zip(subjects)) {
        let focus = (commit.paths.len() as f64).sqrt().recip();
        let likeness: f64 = terms.iter().map(|term| weights[*term]).sum();
        for path in &commit.paths {
            let past = files.entry(path.as_str()).or_default();
            past.best = past.best.max(likeness * focus.sqrt());
            past.sum += likeness * focus;
            past.recent += focus * (-f64::from(age) / 20.0).exp();
        }
    }
    files
}
