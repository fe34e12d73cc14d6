//! Guesses at a pack, from its hints, for a goal that switches none on.

use std::cmp::Reverse;
use std::ops::Range;

use serde::Deserialize;

use super::{Catalog, Goal, Intent, Pack, Words};

const STRONG: usize = 5;
const WEAK: usize = 2;

/// How far a pack must be ahead of the next to be the likely one: by more than a weak hint.
const LEAD: usize = WEAK + 1;

/// Phrases that people use for a pack's kind of work when they do not name it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Hints {
    strong: Vec<String>,
    weak: Vec<String>,
}

pub struct Guess<'a> {
    /// Those with enough hints, the likeliest first, each with the words of the goal that point
    /// to it most.
    pub packs: Vec<(&'a Pack, String)>,
    /// Whether the first has more than one hint, and is well ahead.
    pub is_clear: bool,
}

impl Pack {
    /// The weight and the place of each hint in `words`, the weightiest first. No word counts twice.
    fn hints_in(&self, words: &Words) -> Vec<(usize, Range<usize>)> {
        let lists = [
            (STRONG, &self.triggers),
            (STRONG, &self.hints.strong),
            (WEAK, &self.subjects),
            (WEAK, &self.hints.weak),
        ];
        let mut found = Vec::new();
        for (weight, phrases) in lists {
            let places = phrases.iter().filter_map(|phrase| words.find(phrase));
            found.extend(places.map(|place| (weight, place)));
        }
        found.sort_by_key(|(weight, place)| Reverse((*weight, place.len())));
        let mut counted: Vec<(usize, Range<usize>)> = Vec::new();
        for (weight, place) in found {
            let is_apart =
                |other: &Range<usize>| other.end <= place.start || place.end <= other.start;
            if counted.iter().all(|(_, other)| is_apart(other)) {
                counted.push((weight, place));
            }
        }
        counted
    }
}

impl Catalog {
    /// `dismissed` are the ids of packs that are not to be guessed.
    pub fn guess(&self, goal: &Goal, dismissed: &[&str]) -> Guess<'_> {
        // A complaint names its subject under a negation: "people can't find old messages".
        let words = Words::split(goal.words.text());
        let mut scored = Vec::new();
        for pack in self
            .packs()
            .filter(|pack| !dismissed.contains(&pack.id.as_str()))
        {
            let hints = pack.hints_in(&words);
            let score: usize = hints.iter().map(|(weight, _)| weight).sum();
            if let Some((_, best)) = hints.into_iter().next()
                && !goal.words.has_any(&pack.unless)
                && pack.suits(goal.intent)
            {
                scored.push((score, best, pack));
            }
        }
        scored.sort_by_key(|(score, ..)| Reverse(*score));
        let second = scored.get(1).map_or(0, |(score, ..)| *score);
        let is_clear = scored
            .first()
            .is_some_and(|(score, ..)| *score >= (STRONG + WEAK).max(second + LEAD));
        // A refactoring's words name code, so "split" or "files" alone points to no kind of work.
        let least = match goal.intent {
            Intent::Refactor => STRONG + WEAK,
            _ => 2 * WEAK,
        };
        let likely = scored.into_iter().filter(|(score, ..)| *score >= least);
        Guess {
            packs: likely
                .map(|(_, best, pack)| (pack, words.quote(best).to_owned()))
                .collect(),
            is_clear,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::templates::Templates;

    #[test]
    fn hints_offer_a_pack_and_only_a_clear_lead_recommends_it() {
        let catalog = Catalog::load(&Templates::default()).unwrap();
        let guess = |text: &str| {
            let guess = catalog.guess(&catalog.lexicon.goal(text), &[]);
            let packs = guess
                .packs
                .iter()
                .map(|(pack, words)| format!("{}: {words}", pack.id));
            (packs.collect::<Vec<_>>().join(", "), guess.is_clear)
        };
        for (goal, packs, is_clear) in [
            ("Bots are hammering us", "rate-limit: hammering", true),
            ("End the hammering", "rate-limit: hammering", false),
            (
                "Scrapers and passwords",
                "auth: passwords, rate-limit: Scrapers",
                false,
            ),
            ("Crossfade between tracks", "", false),
            ("Split entry.go into smaller files", "", false),
        ] {
            assert_eq!(guess(goal), (packs.to_owned(), is_clear));
        }
    }
}
