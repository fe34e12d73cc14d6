//! Guesses at a pack for a goal that has none of the packs' phrases.
//!
//! A pack's whole text is its vocabulary. A word of the goal counts for a pack by the square of
//! that pack's share of the word's uses, so that only a word peculiar to it counts for much.

use rust_stemmers::{Algorithm, Stemmer};

use super::{Catalog, Goal, Pack, Words};

/// A word among a pack's phrases or synonyms counts as this many more uses.
const NAMED_USES: usize = 5;

/// Added to a word's uses, so that one stray use is no evidence.
const DOUBT: usize = 4;

/// Words that differ within this many letters have different stems.
const SHARED_LETTERS: usize = 3;

/// A goal is a sentence. Of a longer one, only the start is read.
const MAX_WORDS: usize = 40;

pub struct Resemblance<'a> {
    pub pack: &'a Pack,
    pub score: f64,
    /// The goal's word that points to the pack most.
    pub word: String,
}

impl Pack {
    /// How often its text has each of the stems.
    fn uses(&self, stems: &[&str]) -> Vec<usize> {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut uses = vec![0; stems.len()];
        let mut count = |text: &str, weight: usize| {
            for word in text.split(|c: char| !c.is_ascii_alphanumeric()) {
                let starts_alike = |stem: &&str| {
                    let shared = stem.len().min(SHARED_LETTERS);
                    word.as_bytes()
                        .get(..shared)
                        .is_some_and(|start| start.eq_ignore_ascii_case(&stem.as_bytes()[..shared]))
                };
                if stems.iter().any(starts_alike) {
                    let word = word.to_ascii_lowercase();
                    let stem = stemmer.stem(&word);
                    if let Some(at) = stems.iter().position(|other| *other == stem) {
                        uses[at] += weight;
                    }
                }
            }
        };
        // What keeps a pack off says nothing for it.
        let lines = self.source.text.lines();
        lines
            .filter(|line| !line.starts_with("unless"))
            .for_each(|line| count(line, 1));
        for phrase in self
            .triggers
            .iter()
            .chain(&self.subjects)
            .chain(&self.synonyms)
        {
            count(phrase, NAMED_USES);
        }
        uses
    }
}

impl Catalog {
    /// The packs that could be on for the goal, the likeliest first. One peculiar word scores about 1.
    pub fn resembling(&self, goal: &Goal) -> Vec<Resemblance<'_>> {
        let words = Words::split(&self.lexicon.key_words(goal.words.text()).join(" "));
        let words: Vec<_> = words.words.iter().take(MAX_WORDS).collect();
        let stems: Vec<_> = words.iter().map(|word| word.stem.as_str()).collect();
        let uses: Vec<_> = self.packs().map(|pack| (pack, pack.uses(&stems))).collect();
        let share = |own: &[usize], at: usize| {
            let all: usize = uses.iter().map(|(_, uses)| uses[at]).sum();
            (own[at] as f64 / (all + DOUBT) as f64).powi(2)
        };
        let suitable = uses
            .iter()
            .filter(|(pack, _)| !goal.words.has_any(&pack.unless) && pack.suits(goal.intent));
        let mut found: Vec<_> = suitable
            .filter_map(|(pack, own)| {
                let best =
                    (0..stems.len()).max_by(|&a, &b| share(own, a).total_cmp(&share(own, b)))?;
                Some(Resemblance {
                    pack,
                    score: (0..stems.len()).map(|at| share(own, at)).sum(),
                    word: words[best].plain.clone(),
                })
            })
            .collect();
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        found
    }
}
