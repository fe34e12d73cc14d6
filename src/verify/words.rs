//! The word lists of `templates/words/verify.toml`, and the words of a line of code.

use std::collections::{BTreeMap, HashMap, HashSet};

use rust_stemmers::{Algorithm, Stemmer};
use serde::Deserialize;

use crate::error::Result;
use crate::templates::Templates;

#[derive(Deserialize)]
pub struct Words {
    pub negations: HashSet<String>,
    pub comparisons: HashSet<String>,
    pub conditions: HashSet<String>,
    pub checks: HashSet<String>,
    pub defaults: HashSet<String>,
    on: HashSet<String>,
    off: HashSet<String>,
    pub numbers: Vec<String>,
    pub filler: HashSet<String>,
    units: Units,
    pub http: Http,
}

/// By each of their spellings.
#[derive(Deserialize)]
#[serde(from = "Vec<Scale>")]
struct Units(HashMap<String, Unit>);

#[derive(Deserialize)]
struct Scale {
    kind: Measure,
    sizes: Vec<(f64, Vec<String>)>,
}

impl From<Vec<Scale>> for Units {
    fn from(scales: Vec<Scale>) -> Self {
        let mut units = HashMap::new();
        for Scale { kind, sizes } in scales {
            for (size, names) in sizes {
                units.extend(names.into_iter().map(|name| (name, Unit { kind, size })));
            }
        }
        Self(units)
    }
}

#[derive(Deserialize)]
pub struct Http {
    pub words: Vec<String>,
    pub everyday: Vec<u16>,
    pub codes: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    Time,
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub kind: Measure,
    /// In the smallest unit of its kind.
    pub size: f64,
}

impl Words {
    pub fn load(templates: &Templates) -> Result<Self> {
        templates.file("words/verify.toml")?.parse()
    }

    pub fn unit(&self, word: &str) -> Option<Unit> {
        self.units.0.get(word).copied()
    }

    /// A unit, and the smaller ones of its kind.
    pub fn units_up_to(&self, unit: Unit) -> Vec<Unit> {
        let mut units = Vec::from_iter(self.units.0.values().copied());
        units.retain(|it| it.kind == unit.kind && it.size <= unit.size);
        units.sort_by(|a, b| a.size.total_cmp(&b.size));
        units.dedup();
        units
    }

    /// What a word such as `off` or `True` means.
    pub fn switch(&self, word: &str) -> Option<bool> {
        let word = word.to_lowercase();
        (self.on.contains(&word) || self.off.contains(&word)).then(|| self.on.contains(&word))
    }

    /// The stems of the words that tell what a text or a name is about.
    pub fn subjects(&self, text: &str) -> HashSet<String> {
        let telling = |word: &&str| {
            word.starts_with(char::is_alphabetic)
                && !self.filler.contains(*word)
                && self.unit(word).is_none()
        };
        spaced(text).split(' ').filter(telling).map(stem).collect()
    }
}

pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// The words of `text` in lower case with a space around each, and `|` where one name ends. So
/// `--dry-run`, `dryRun` and `DRY_RUN` all hold ` dry run `.
pub fn spaced(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 8);
    out.push(' ');
    let mut chars = text.chars().peekable();
    let mut last = ' ';
    while let Some(c) = chars.next() {
        if c.is_alphanumeric() {
            let ends_capitals =
                last.is_uppercase() && chars.peek().is_some_and(|next| next.is_lowercase());
            if c.is_uppercase() && (last.is_lowercase() || last.is_numeric() || ends_capitals) {
                out.push(' ');
            }
            match c.is_ascii() {
                true => out.push(c.to_ascii_lowercase()),
                false => out.extend(c.to_lowercase()),
            }
        } else {
            if !out.ends_with(' ') {
                out.push(' ');
            }
            if !is_in_name(c) && out.len() > 1 && !out.ends_with("| ") {
                out.push_str("| ");
            }
        }
        last = c;
    }
    if !out.ends_with(' ') {
        out.push(' ');
    }
    out
}

/// Whether a character can be part of a name such as `mail.smtp_host` or `campaigns:send`.
pub fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | ':')
}

#[cfg(test)]
pub fn built_in() -> Words {
    Words::load(&Templates::default()).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_name_has_the_same_words() {
        for name in ["--dry-run", "dryRun", "DRY_RUN", "DryRun", "DRYRun"] {
            assert_eq!(spaced(name), " dry run ", "{name}");
        }
        assert_eq!(spaced("dry(run)"), " dry | run | ");
    }
}
