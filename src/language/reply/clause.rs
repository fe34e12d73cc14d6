//! Takes a reply apart: into clauses, in plain characters, without the politeness around them.

use std::iter::successors;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

/// A clause with more words than this is an answer, whatever it opens with.
pub(super) const MAX_WORDS: usize = 30;

/// Where a pick ends and its reason starts, or one clause and the next.
pub(super) static BREAK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[,;:.!?)]+ +|[，。；：！？]| +-+ +|-+ +| +--+| *[–—] *| +\(")
        .expect("a valid pattern")
});

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Filler {
    before: Vec<String>,
    after: Vec<String>,
    asides: Vec<String>,
}

/// Lower case, plain characters and single spaces, without apostrophes or punctuation around words.
pub fn plain(text: &str) -> String {
    let text: String = text
        .nfkc()
        .filter(|c| !matches!(c, '\'' | '’' | '‘' | 'ʼ'))
        .collect();
    let text = text.to_lowercase();
    let words: Vec<_> = text
        .split_whitespace()
        .map(bare)
        .filter(|word| word.contains(char::is_alphanumeric))
        .collect();
    words.join(" ")
}

/// A word without its punctuation. "C++", "2%" and "-1" keep theirs, and so name no option.
pub(super) fn bare(word: &str) -> &str {
    let is_kept = |c: char| c.is_alphanumeric() || "+%$€£<>~".contains(c);
    let word = word.trim_end_matches(|c| !is_kept(c) && c != '#');
    let is_negative = word
        .strip_prefix('-')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    word.trim_start_matches(|c| !is_kept(c) && !is_negative)
}

impl Filler {
    /// A plain text as it is, then with more and more of its filler taken off.
    pub fn forms<'t>(&self, text: &'t str) -> Vec<&'t str> {
        self.forms_within(text, &[], &[])
    }

    /// The same, with further phrases that may stand `before` and `after`.
    pub fn forms_within<'t>(
        &self,
        text: &'t str,
        before: &[String],
        after: &[String],
    ) -> Vec<&'t str> {
        // "Right now" is not "right".
        if text.split(' ').nth(MAX_WORDS).is_some()
            || self.after.iter().any(|phrase| phrase == text)
        {
            return vec![text];
        }
        let later = |text: &&'t str| {
            let phrases = self.before.iter().chain(before);
            phrases
                .filter_map(|phrase| text.strip_prefix(phrase.as_str())?.strip_prefix(' '))
                .min_by_key(|rest| rest.len())
        };
        let earlier = |text: &&'t str| {
            let phrases = self.after.iter().chain(after);
            phrases
                .filter_map(|phrase| text.strip_suffix(phrase.as_str())?.strip_suffix(' '))
                .min_by_key(|rest| rest.len())
        };
        successors(Some(text), later)
            .flat_map(|start| successors(Some(start), earlier))
            .collect()
    }

    /// A plain text without any of its filler.
    pub fn core<'t>(&self, text: &'t str) -> &'t str {
        self.forms(text).pop().unwrap_or(text)
    }

    /// Whether a plain clause says nothing by itself.
    pub fn is_aside(&self, clause: &str) -> bool {
        let forms = self.forms(clause);
        let mut phrases = self.before.iter().chain(&self.after).chain(&self.asides);
        clause.is_empty() || phrases.any(|phrase| forms.contains(&phrase.as_str()))
    }

    /// A reply without the asides that it opens with: "No, B" picks B, though "no B" does not.
    pub fn after_asides<'t>(&self, typed: &'t str) -> &'t str {
        let mut start = 0;
        for cut in BREAK.find_iter(typed) {
            if !self.is_aside(&plain(&typed[start..cut.start()])) {
                break;
            }
            start = cut.end();
        }
        &typed[start..]
    }
}
