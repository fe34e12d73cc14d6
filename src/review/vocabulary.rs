//! The word lists of `templates/words/review.toml` and `ids.toml`, ready to match.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use serde::Deserialize;

use super::id::IdSyntax;
use super::item::Kind;
use crate::error::Result;
use crate::templates::Templates;

pub struct Vocabulary {
    pub ids: IdSyntax,
    pub words: Words,
    pub id_words: IdWords,
}

#[derive(Deserialize)]
pub struct IdWords {
    pub not_ids: Vec<String>,
    cross_cutting: Vec<String>,
    pub asides: Phrases,
    pub task_words: Vec<String>,
    #[serde(default)]
    pub requirement_words: Vec<String>,
    kinds: BTreeMap<String, Kind>,
}

#[derive(Deserialize)]
pub struct Words {
    pub task_prefixes: Vec<String>,
    pub cross_cutting: Vec<String>,
    pub everything: Phrases,
    pub inline_tests: Phrases,
    families: BTreeMap<String, Kind>,
    pub placeholder: Placeholder,
    pub vague: Vague,
    pub questions: Questions,
    pub paths: Paths,
}

#[derive(Deserialize)]
pub struct Placeholder {
    pub markers: Phrases,
    pub values: Vec<String>,
    pub after: Vec<String>,
    pub before: Vec<String>,
    pub phrases: Phrases,
}

#[derive(Deserialize)]
pub struct Vague {
    pub unmeasured: Phrases,
    pub untestable: Phrases,
    pub terms: Phrases,
}

#[derive(Deserialize)]
pub struct Questions {
    pub headings: Phrases,
    pub answered: Phrases,
    pub none: Phrases,
}

#[derive(Deserialize)]
pub struct Paths {
    pub transient: Vec<String>,
    pub data: Vec<String>,
    pub changed: Phrases,
    pub planned: Phrases,
    pub unwanted: Phrases,
}

impl Vocabulary {
    pub fn load(templates: &Templates) -> Result<Self> {
        let mut words: Words = templates.file("words/review.toml")?.parse()?;
        let families = std::mem::take(&mut words.families).into_iter().collect();
        let mut id_words: IdWords = templates.file("words/ids.toml")?.parse()?;
        words.cross_cutting.append(&mut id_words.cross_cutting);
        Ok(Self {
            ids: IdSyntax::new(families),
            words,
            id_words,
        })
    }

    /// The listed families, and these that one spec uses.
    pub fn with_families(&self, families: impl Iterator<Item = String>) -> IdSyntax {
        self.ids.with(families, &self.id_words.kinds)
    }
}

/// Phrases that match as whole words, in any case.
#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Phrases(AhoCorasick);

impl TryFrom<Vec<String>> for Phrases {
    type Error = aho_corasick::BuildError;

    fn try_from(phrases: Vec<String>) -> Result<Self, Self::Error> {
        AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(phrases.iter().filter(|phrase| !phrase.is_empty()))
            .map(Self)
    }
}

impl Phrases {
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '/');
        let found = self
            .0
            .find_overlapping_iter(text)
            .map(|found| found.range());
        found.filter(move |at| {
            let phrase = &text[at.clone()];
            let cuts_start = phrase.starts_with(in_word) && text[..at.start].ends_with(in_word);
            let cuts_end = phrase.ends_with(in_word) && text[at.end..].starts_with(in_word);
            !cuts_start && !cuts_end
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.find(text).next().is_some()
    }

    pub fn starts(&self, text: &str) -> bool {
        self.find(text).any(|at| at.start == 0)
    }
}

/// `text` with code, quotations and struck words blanked out, at the same offsets. What is left
/// is what the author says, as opposed to what the author shows.
pub fn prose(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut pairs = vec![("`", "`"), ("\"", "\""), ("“", "”"), ("~~", "~~")];
    let mut rest = text;
    // Bytes are searched faster than characters.
    let may_open = |byte: u8| matches!(byte, b'`' | b'"' | b'~') || byte == "“".as_bytes()[0];
    while let Some(at) = rest.bytes().position(may_open) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let pair = pairs.iter().position(|(open, _)| rest.starts_with(open));
        let quoted = pair.and_then(|pair| {
            let (open, close) = pairs[pair];
            let end = rest[open.len()..].find(close);
            if end.is_none() {
                // Never search to the end twice for the same mark.
                pairs.remove(pair);
            }
            Some(open.len() + end? + close.len())
        });
        let len = quoted.unwrap_or(rest.ceil_char_boundary(1));
        if quoted.is_some() || rest.starts_with(['`', '"', '“', '~']) {
            out.extend(std::iter::repeat_n(BLANK, len));
        } else {
            out.push_str(&rest[..len]);
        }
        rest = &rest[len..];
    }
    out + rest
}

/// Stands for a byte that [`prose`] left out. It is no letter, no space and no punctuation.
const BLANK: char = '\u{1}';

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_match_whole_words_of_the_prose() {
        let phrases = Phrases::try_from(vec!["fast".to_owned(), "[date]".to_owned()]).unwrap();
        let found = |text| phrases.find(&prose(text)).collect::<Vec<_>>();
        assert_eq!(found("Fast, “é” on[DATE]"), [0..4, 17..23]);
        assert!(found("breakfast, --fast, `fast`, \"fast\" and ~~fast~~").is_empty());
    }
}
