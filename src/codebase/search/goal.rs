//! Turns a goal in plain words into weighted terms.

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::lexicon::{Lexicon, Spelling};
use super::words::{self, English};
use crate::codebase::layout::Role;
use crate::codebase::walk::File;

/// A pasted page of text is read no further than this.
const MAX_TERMS: usize = 96;

/// A flag or a quoted text is written in the code just as it is in the goal.
const LITERAL_WEIGHT: f64 = 2.0;
const WEAK_WEIGHT: f64 = 0.4;
const SYNONYM_WEIGHT: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// Neighbouring words, as in one name.
    Phrase,
    Synonym,
}

#[derive(Debug)]
pub struct Term {
    /// The stem, or for a phrase the stems.
    pub text: String,
    pub kind: Kind,
    pub weight: f64,
}

/// The words that show a goal to be about a sort of file that holds no logic.
#[derive(Debug, Deserialize)]
pub struct About {
    styles: Vec<String>,
    settings: Vec<String>,
    translations: Vec<String>,
}

/// The parts of a sentence that name no code.
#[derive(Debug, Deserialize)]
pub struct Filler {
    idioms: Vec<String>,
    actors: Vec<String>,
    before_actor: Vec<String>,
    after_actor: Vec<String>,
}

impl Filler {
    /// `words` without the idioms, and without whoever is to benefit: "Let *users* export".
    fn strip(&self, words: &[String]) -> Vec<String> {
        let mut kept = Vec::new();
        let mut at = 0;
        while let Some(word) = words.get(at) {
            let starts_here = |it: &&String| {
                words[at..]
                    .iter()
                    .take(it.split(' ').count())
                    .eq(it.split(' '))
            };
            let is_actor = self.actors.contains(word)
                && (words[..at]
                    .last()
                    .is_some_and(|it| self.before_actor.contains(it))
                    || words
                        .get(at + 1)
                        .is_some_and(|it| self.after_actor.contains(it)));
            let idiom = self.idioms.iter().find(starts_here);
            // A stop word in its place keeps the neighbours from being read as one name.
            kept.push(
                if is_actor || idiom.is_some() {
                    "so"
                } else {
                    word
                }
                .to_owned(),
            );
            at += idiom.map_or(1, |it| it.split(' ').count());
        }
        kept
    }
}

/// A term's place in the list is its id in the lexicon.
#[derive(Debug, Default)]
pub struct Goal {
    pub terms: Vec<Term>,
    /// The words that name the new thing asked for, if the goal asks for one.
    pub thing: Vec<usize>,
    /// The words that say where the change goes, if the goal says so.
    pub place: Vec<usize>,
    /// The words that may be a file's name or path.
    file_names: Vec<String>,
    is_about_styles: bool,
    is_about_settings: bool,
    is_about_translations: bool,
}

impl Goal {
    pub fn new(
        text: &str,
        synonyms: &[String],
        english: &English,
        about: &About,
        filler: &Filler,
        lexicon: &mut Lexicon,
    ) -> Self {
        let text: String = text.nfkc().collect();
        let mut goal = Self::default();
        let is_foreign = |token: &&str| !token.is_ascii() && !token.contains(is_unspaced);
        let tokens = text.split(|c: char| !c.is_alphanumeric());
        let (foreign, plain): (Vec<_>, Vec<_>) = tokens.partition(is_foreign);
        let all = english.joined(plain.into_iter().flat_map(words::split_goal));
        let all = filler.strip(&all);
        let tells = |word: &String| {
            let is_number = word.starts_with(|c: char| c.is_ascii_digit());
            (word.len() > 1
                || is_number
                    && text
                        .split_whitespace()
                        .any(|it| it.trim_end_matches(['.', ',']) == word))
                && !english.stop.contains(word)
        };
        let has_topic = all.iter().any(tells) || !text.is_ascii();
        for word in all.iter().filter(|word| tells(word) || !has_topic) {
            let is_weak = english.weak.contains(word);
            let weight = if is_weak { WEAK_WEIGHT } else { 1.0 };
            if let Some(id) = goal.add(words::stem(word), Kind::Word, weight) {
                for form in english.forms(word) {
                    lexicon.add(id, spelled(&Vec::from_iter(form.split(' '))));
                }
            }
        }
        for piece in foreign_pieces(&foreign, &text) {
            if let Some(id) = goal.add(piece.clone(), Kind::Word, 1.0) {
                lexicon.add_plain(id, &piece);
            }
        }
        goal.add_literals(&text, lexicon);
        let has = |list: &[String]| {
            all.iter()
                .flat_map(|it| words::numbers(it))
                .any(|it| list.contains(&it))
        };
        goal.is_about_styles = has(&about.styles);
        goal.is_about_settings = has(&about.settings);
        goal.is_about_translations = has(&about.translations);
        // A name may hold words that say nothing alone: `toJSON`, `S3`.
        let names = text.split_whitespace().map(words::split);
        let pairs = all.windows(2).filter(|pair| pair.iter().all(tells));
        for phrase in pairs.map(<[_]>::to_vec).chain(names) {
            goal.add_phrase(&phrase, lexicon);
        }
        let place = place_named(&all, english);
        let part = place.split_last().filter(|(_, name)| !name.is_empty());
        let part = part.and_then(|(last, _)| Some((last, english.part(last)?)));
        if let Some(id) = part.and_then(|(word, _)| goal.find(&words::stem(word))) {
            goal.terms[id].weight = WEAK_WEIGHT;
        }
        goal.place = goal.strong_terms(place);
        for synonym in part.into_iter().flat_map(|it| it.1).chain(synonyms) {
            let stems = stems(&words::split(synonym));
            if let Some(id) = goal.add(stems, Kind::Synonym, SYNONYM_WEIGHT) {
                words::add_term(lexicon, id, synonym);
            }
        }
        goal.thing = goal.thing_asked_for(&all, english);
        let bare = text.split_whitespace().map(|word| {
            let word = word
                .trim_start_matches(['`', '"', '\'', '('])
                .trim_start_matches("./");
            word.trim_end_matches(|c: char| !c.is_alphanumeric())
        });
        let file_names = bare.filter(|word| word.contains('.')).take(MAX_TERMS);
        goal.file_names = file_names.map(str::to_owned).collect();
        goal
    }

    /// Whether it spells out the file's name, or the end of its path.
    pub fn names(&self, path: &str) -> bool {
        let mut folders = self
            .file_names
            .iter()
            .filter_map(|name| path.strip_suffix(name));
        folders.any(|folder| folder.is_empty() || folder.ends_with('/'))
    }

    /// Whether the change could be made in this file. One that holds no logic needs a goal about it.
    pub fn may_change(&self, file: &File) -> bool {
        let by_sort = match file.role {
            Role::Source | Role::Tooling if file.is_style() => self.is_about_styles,
            Role::Source | Role::Tooling | Role::Config if file.language.is_none() => {
                self.is_about_settings
            }
            Role::Source | Role::Tooling | Role::Config => true,
            Role::Data => self.is_about_translations,
            _ => return false,
        };
        by_sort || self.names(&file.path)
    }

    fn add_literals(&mut self, text: &str, lexicon: &mut Lexicon) {
        let tokens = text.split(|c: char| c.is_whitespace() || "`'\"=,.;()".contains(c));
        let flags = tokens.filter(|it| it.starts_with("--"));
        let quoted = ['`', '"']
            .into_iter()
            .flat_map(|mark| text.split(mark).skip(1).step_by(2));
        for literal in flags.chain(quoted) {
            let words = words::split(literal);
            let before = if literal.starts_with("--") { "--" } else { "" };
            let is_more = words.len() > usize::from(before.is_empty()) && words.len() <= MAX_TERMS;
            let id = is_more.then(|| {
                self.add(
                    format!("{before}{}", stems(&words)),
                    Kind::Phrase,
                    LITERAL_WEIGHT,
                )
            });
            if let Some(id) = id.flatten() {
                let words: Vec<_> = words.iter().map(String::as_str).collect();
                lexicon.add(
                    id,
                    Spelling {
                        before,
                        ..spelled(&words)
                    },
                );
            }
        }
    }

    /// The id of a new term.
    fn add(&mut self, text: String, kind: Kind, weight: f64) -> Option<usize> {
        (self.terms.len() < MAX_TERMS && self.find(&text).is_none()).then(|| {
            self.terms.push(Term { text, kind, weight });
            self.terms.len() - 1
        })
    }

    fn find(&self, text: &str) -> Option<usize> {
        self.terms.iter().position(|term| term.text == text)
    }

    fn add_phrase(&mut self, phrase: &[String], lexicon: &mut Lexicon) {
        let [first, middle @ .., last] = phrase else {
            return;
        };
        let Some(id) = self.add(stems(phrase), Kind::Phrase, 1.0) else {
            return;
        };
        let lasts = words::family(last);
        for first in words::numbers(first)
            .into_iter()
            .chain([words::stem(first)])
        {
            for last in &lasts {
                let all = [&first].into_iter().chain(middle).chain([last]);
                lexicon.add(id, spelled(&all.map(String::as_str).collect::<Vec<_>>()));
            }
        }
    }

    fn strong_terms(&self, words: &[String]) -> Vec<usize> {
        let ids = words.iter().filter_map(|it| self.find(&words::stem(it)));
        let mut ids: Vec<_> = ids.filter(|id| self.terms[*id].weight >= 1.0).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// In "Add support for rate limiting to the login page", the terms of "rate limiting".
    fn thing_asked_for(&self, all: &[String], english: &English) -> Vec<usize> {
        if !all.first().is_some_and(|it| english.creating.contains(it)) {
            return Vec::new();
        }
        let mut thing = all.iter().take_while(|it| !english.linking.contains(*it));
        if thing.any(|it| english.extending.contains(it)) {
            return Vec::new();
        }
        let is_filler = |word: &&String| {
            [&english.stop, &english.weak, &english.creating]
                .iter()
                .any(|list| list.contains(*word))
        };
        all.iter()
            .skip_while(is_filler)
            .take_while(|word| !english.linking.contains(*word))
            .filter(|word| !is_filler(word))
            .filter_map(|word| self.find(&words::stem(word)))
            .collect()
    }
}

/// In "Add rate limiting to the login endpoint for staff", the words "login endpoint".
fn place_named<'a>(all: &'a [String], english: &English) -> &'a [String] {
    let opens = |pair: &[String]| english.locating.contains(&pair[0]) && pair[1] == "the";
    let rest = all
        .windows(2)
        .position(opens)
        .map_or(&[][..], |at| &all[at + 2..]);
    let is_name =
        |word: &&String| !english.stop.contains(*word) && !english.linking.contains(*word);
    &rest[..rest.iter().take_while(is_name).count()]
}

fn spelled<'a>(words: &'a [&'a str]) -> Spelling<'a> {
    Spelling {
        words,
        ..Spelling::default()
    }
}

fn stems(phrase: &[String]) -> String {
    let stems: Vec<_> = phrase.iter().map(|word| words::stem(word)).collect();
    stems.join(" ")
}

/// Thai, Chinese, Japanese and Korean, where spaces do not mark off each word.
fn is_unspaced(c: char) -> bool {
    c.is_alphabetic() && matches!(c, '\u{E00}'..='\u{EFF}' | '\u{3040}'..='\u{D7AF}')
}

/// What to search for without knowing the language: a word less its likely ending, and in a script
/// without spaces each pair of characters.
fn foreign_pieces(words: &[&str], text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    for word in words {
        let length = word.chars().count();
        let kept = length.saturating_sub(2).max(4);
        pieces.extend((length > 2).then(|| word.to_lowercase().chars().take(kept).collect()));
    }
    for run in text.split(|c| !is_unspaced(c)) {
        let run: Vec<_> = run.chars().collect();
        pieces.extend(run.windows(run.len().clamp(1, 2)).map(String::from_iter));
    }
    pieces
}
