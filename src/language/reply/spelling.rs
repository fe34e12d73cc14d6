//! Corrects slips of the fingers in the words that steer the interview.
//!
//! There is no dictionary, so a short word may slip only in ways that seldom make another word:
//! "skpi" is "skip", and "ship" is not.

use std::collections::HashMap;

use serde::Deserialize;

use super::clause::{MAX_WORDS, bare};

/// A word of this many letters is still recognised with any one of them wrong.
const LONG: usize = 6;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spelling {
    words: Vec<String>,
    lookalikes: Vec<String>,
    short_forms: HashMap<String, String>,
}

impl Spelling {
    /// The reply in lower case as it was meant, if that differs.
    pub fn correct(&self, typed: &str) -> Option<String> {
        if typed.split_whitespace().nth(MAX_WORDS).is_some() {
            return None;
        }
        let typed = typed.to_lowercase();
        let meant = |token: &str| {
            let word = bare(token);
            let spelt = self.short_forms.get(word).or_else(|| {
                let mut known = self.words.iter().filter(|_| !self.is_word(word));
                known.find(|known| is_slip(word, known))
            });
            let in_place = || Some(token.replacen(word, spelt?, 1));
            self.short_forms.get(token).cloned().or_else(in_place)
        };
        let mut tokens: Vec<_> = typed
            .split(' ')
            .map(|token| meant(token).unwrap_or_else(|| token.to_owned()))
            .collect();
        // "Stop stop" is "stop".
        tokens.dedup_by(|token, before| token == before && token.starts_with(char::is_alphabetic));
        Some(tokens.join(" ")).filter(|corrected| *corrected != typed)
    }

    /// "continues" is no slip for "continue", nor "Finnish" for "finish".
    fn is_word(&self, word: &str) -> bool {
        let stem = word
            .strip_suffix(['s', 'd'])
            .filter(|stem| stem.len() >= LONG);
        let is_known = |word: &str| self.words.iter().any(|known| known == word);
        is_known(word)
            || stem.is_some_and(is_known)
            || self.lookalikes.iter().any(|other| other == word)
    }
}

/// Whether `typed` is `word` mistyped. Both are in lower case.
pub(super) fn is_slip(typed: &str, word: &str) -> bool {
    let is_letters = |text: &str| text.bytes().all(|byte| byte.is_ascii_lowercase());
    if !is_letters(typed) || !is_letters(word) || word.len() < 3 || typed.get(..1) != word.get(..1)
    {
        return false;
    }
    let one_edit = typed.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(typed, word) == 1;
    let swapped = one_edit && strsim::levenshtein(typed, word) == 2;
    let squeezed = |text: &str| {
        let mut letters = text.as_bytes().to_vec();
        letters.dedup();
        letters
    };
    let held_down = typed.len() > word.len() && squeezed(typed) == squeezed(word);
    let no_vowel = typed.len() >= 3
        && typed.len() < word.len()
        && !typed.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    swapped || held_down || (one_edit && (word.len() >= LONG || no_vowel))
}
