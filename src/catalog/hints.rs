//! Guesses at a pack, from its hints, for a goal that switches none on.

use std::cmp::Reverse;
use std::ops::Range;

use serde::Deserialize;

use super::{Catalog, Goal, Pack, Words};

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
    /// Those with a strong hint or two weak ones, the likeliest first.
    pub packs: Vec<&'a Pack>,
    /// Where the first is well ahead: the words of the goal that point to it most.
    pub evidence: Option<String>,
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
    pub fn guess(&self, goal: &Goal) -> Guess<'_> {
        // A complaint names its subject under a negation: "people can't find old messages".
        let words = Words::split(goal.words.text());
        let mut scored = Vec::new();
        for pack in self.packs() {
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
        let evidence = scored
            .first()
            .filter(|(score, ..)| *score >= (STRONG + WEAK).max(second + LEAD))
            .map(|(_, best, _)| words.quote(best.clone()).to_owned());
        scored.retain(|(score, ..)| *score >= 2 * WEAK);
        Guess {
            packs: scored.into_iter().map(|(.., pack)| pack).collect(),
            evidence,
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
            let guess = catalog.guess(&catalog.lexicon.goal(text));
            let ids: Vec<_> = guess.packs.iter().map(|pack| pack.id.as_str()).collect();
            (ids.join(" "), guess.evidence)
        };
        assert_eq!(
            guess("Bots are hammering us"),
            ("rate-limit".into(), Some("hammering".into()))
        );
        assert_eq!(
            guess("Scrapers and passwords"),
            ("auth rate-limit".into(), None)
        );
        assert_eq!(guess("Stop the hammering"), ("rate-limit".into(), None));
        assert_eq!(guess("Crossfade between tracks"), (String::new(), None));
    }
}
