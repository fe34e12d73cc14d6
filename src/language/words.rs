//! A sentence as stemmed words, in which phrases can be looked for.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Words {
    text: String,
    pub(super) words: Vec<Word>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Word {
    /// In lower case, without apostrophes.
    pub plain: String,
    pub stem: String,
    span: Range<usize>,
    /// Ruled out by what stands before it, as in "without a cache".
    pub negated: bool,
}

impl Words {
    /// Splits a text, with no word negated. [`super::Lexicon::read`] knows negation.
    pub fn split(text: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let is_inside =
            |c: char| c.is_alphanumeric() || is_combining_mark(c) || matches!(c, '\'' | '’');
        let mut start = 0;
        let mut words = Vec::new();
        for piece in text.split_inclusive(|c| !is_inside(c)) {
            let word = piece.trim_end_matches(|c| !is_inside(c));
            let plain = word.to_lowercase().replace(['\'', '’'], "");
            if !plain.is_empty() {
                words.push(Word {
                    stem: stemmer.stem(&plain).into_owned(),
                    plain,
                    span: start..start + word.len(),
                    negated: false,
                });
            }
            start += piece.len();
        }
        Self {
            text: text.to_owned(),
            words,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The words as they stand, then with the plain forms that the last may be an inflection of:
    /// "pausing" gives "pause", and "retries" gives "retry".
    pub fn forms(&self) -> Vec<String> {
        let Some((last, before)) = self.words.split_last() else {
            return Vec::new();
        };
        let stem = last.stem.as_str();
        let mut endings = vec![last.plain.clone()];
        match stem.strip_suffix('i') {
            _ if stem == last.plain => {}
            Some(root) => endings.push(format!("{root}y")),
            None => endings.extend([stem.to_owned(), format!("{stem}e")]),
        }
        endings.dedup();
        let before: String = before.iter().flat_map(|word| [&word.plain, " "]).collect();
        endings
            .iter()
            .map(|ending| format!("{before}{ending}"))
            .collect()
    }

    pub fn count(&self) -> usize {
        self.words.len()
    }

    /// The words in lower case.
    pub fn plain(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| word.plain.as_str())
    }

    /// Whether both say the same, ignoring case, punctuation and word endings.
    pub fn is(&self, phrase: &str) -> bool {
        self.words
            .iter()
            .map(|word| &word.stem)
            .eq(Self::split(phrase).words.iter().map(|word| &word.stem))
    }

    /// The positions of the first use of `phrase` that is not negated.
    pub fn find(&self, phrase: &str) -> Option<Range<usize>> {
        if !phrase.split(' ').all(|word| self.may_have(word)) {
            return None;
        }
        let phrase = Self::split(phrase).words;
        let matches = |here: &[Word]| {
            !phrase.is_empty()
                && !here[0].negated
                && here
                    .iter()
                    .zip(&phrase)
                    .all(|(word, wanted)| word.stem == wanted.stem)
        };
        let start = self.words.windows(phrase.len().max(1)).position(matches)?;
        Some(start..start + phrase.len())
    }

    /// Stemming keeps a word's first two letters, and most phrases can be dismissed by those alone.
    fn may_have(&self, word: &str) -> bool {
        let letters = word.bytes().take(2).take_while(u8::is_ascii_alphanumeric);
        let start = &word.as_bytes()[..letters.count()];
        self.words.iter().any(|other| {
            let theirs = other.plain.as_bytes().get(..start.len());
            theirs.is_some_and(|theirs| theirs.eq_ignore_ascii_case(start))
        })
    }

    /// The earliest of the phrases, and of those that start there the longest.
    pub fn find_any<S: AsRef<str>>(&self, phrases: &[S]) -> Option<Range<usize>> {
        let found = phrases
            .iter()
            .filter_map(|phrase| self.find(phrase.as_ref()));
        found.min_by_key(|range| (range.start, std::cmp::Reverse(range.end)))
    }

    pub fn has_any<S: AsRef<str>>(&self, phrases: &[S]) -> bool {
        phrases
            .iter()
            .any(|phrase| self.find(phrase.as_ref()).is_some())
    }

    /// The first of the phrases that stands here as it is written, or in the plural. Endings count:
    /// "logged in" is not "logging".
    pub fn find_as_written<S: AsRef<str>>(&self, phrases: &[S]) -> Option<&str> {
        phrases.iter().find_map(|phrase| {
            let found = self.find(phrase.as_ref())?;
            let written = Self::split(phrase.as_ref());
            let mut pairs = self.plain().skip(found.start).zip(written.plain());
            let is_same =
                pairs.all(|(ours, its)| ours.trim_end_matches('s') == its.trim_end_matches('s'));
            is_same.then(|| self.quote(found))
        })
    }

    /// The words at these positions, as they were typed.
    pub fn quote(&self, range: Range<usize>) -> &str {
        match self.words.get(range) {
            Some([first, .., last]) => &self.text[first.span.start..last.span.end],
            Some([only]) => &self.text[only.span.clone()],
            _ => "",
        }
    }

    /// The text without any of the phrases at its two ends.
    pub fn without<S: AsRef<str>>(&self, phrases: &[S]) -> &str {
        let (mut start, mut end) = (0, self.count());
        let phrases: Vec<_> = phrases
            .iter()
            .map(|phrase| Self::split(phrase.as_ref()).words)
            .filter(|phrase| !phrase.is_empty())
            .collect();
        let stands_at = |phrase: &[Word], at: usize| {
            self.words.get(at..at + phrase.len()).is_some_and(|here| {
                here.iter()
                    .zip(phrase)
                    .all(|(word, other)| word.stem == other.stem)
            })
        };
        while let Some(phrase) = phrases.iter().find(|phrase| stands_at(phrase, start)) {
            start += phrase.len();
        }
        while let Some(phrase) = phrases
            .iter()
            .find(|phrase| start + phrase.len() <= end && stands_at(phrase, end - phrase.len()))
        {
            end -= phrase.len();
        }
        self.quote(start..end)
    }

    /// Whether punctuation ends a clause before the word at `position`.
    pub(super) fn is_break_before(&self, position: usize) -> bool {
        let gap = self.gap_before(position);
        gap.contains([',', ';', '.', ':', '(', '\n']) && gap.contains(char::is_whitespace)
    }

    /// What separates the word at `position` from the one before it.
    pub(super) fn gap_before(&self, position: usize) -> &str {
        let start = position
            .checked_sub(1)
            .map_or(0, |before| self.words[before].span.end);
        &self.text[start..self.words[position].span.start]
    }
}
