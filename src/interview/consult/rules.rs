//! The rules that all of a model's text must meet: one clean line, short, and true to the paths.

use std::collections::BTreeSet;

use crate::catalog::Words;
use crate::codebase::{Evidence, looks_secret, redact};
use crate::document::{Approach, Citation, Decision};
use crate::interview::Need;
use crate::interview::dialogue::Dialogue;
use crate::interview::note::Brief;

const MAX_NAME_CHARS: usize = 60;

/// Two questions that share this much of their words are the same question.
const SAME_QUESTION: f64 = 0.8;

/// One of these, shortly before a path, says that the file is still to be written.
const PLANNED: [&str; 3] = ["new", "create", "creates"];
const PLANNED_REACH: usize = 4;

/// Gathers all of a reply's faults, since the model has only one chance to mend them.
#[derive(Default)]
pub(super) struct Review {
    faults: Vec<String>,
    texts: Vec<String>,
}

/// One line, without the characters that a terminal or a reviewer could be misled by.
pub(super) fn clean(text: &str) -> String {
    let is_hidden = |c: char| {
        crate::text::is_unsafe(c) || c.is_whitespace() || matches!(c, '\u{200B}' | '\u{FEFF}')
    };
    let words: Vec<_> = text.split(is_hidden).filter(|it| !it.is_empty()).collect();
    let line = words.join(" ");
    match looks_secret(&line) {
        true => redact(&line).into_owned(),
        false => line,
    }
}

/// A topic's or an approach's name as it can stand before a colon, if it is fit to be one.
pub(super) fn name(text: &str) -> Option<String> {
    let text = clean(
        &text
            .replace([':', '：', '*', '`', '_'], " ")
            .replace("--", " "),
    );
    let text = text.trim_matches(['.', '?', '-', ' ']);
    let words = Words::split(text);
    let fits = text.contains(char::is_alphanumeric) && text.chars().count() <= MAX_NAME_CHARS;
    (fits && !words.is(Approach::TOPIC)).then(|| super::log::capitalised(text))
}

pub(super) fn says_the_same(one: &str, other: &str) -> bool {
    let (one, other) = (Words::split(one), Words::split(other));
    let [one, other] = [&one, &other].map(|words| words.plain().collect::<BTreeSet<_>>());
    let shared = one.intersection(&other).count();
    shared > 0 && shared as f64 >= SAME_QUESTION * one.union(&other).count() as f64
}

impl Review {
    pub fn fault(&mut self, fault: impl Into<String>) {
        self.faults.push(fault.into());
    }

    /// A field that may be empty.
    pub fn optional(&mut self, field: &str, text: &str, max_chars: usize) -> String {
        let text = clean(text);
        if text.chars().count() > max_chars {
            self.fault(format!("`{field}` is longer than {max_chars} characters"));
        } else {
            self.texts.push(text.clone());
        }
        text
    }

    pub fn text(&mut self, field: &str, text: &str, max_chars: usize) -> String {
        if !text.contains(char::is_alphanumeric) {
            self.fault(format!("`{field}` is empty"));
        }
        self.optional(field, text, max_chars)
    }

    pub fn name(&mut self, field: &str, text: &str) -> String {
        name(text).unwrap_or_else(|| {
            self.fault(format!("`{field}` must be a name of a few words"));
            String::new()
        })
    }

    pub fn distinct<'t>(&mut self, what: &str, texts: impl IntoIterator<Item = &'t str>) {
        let mut seen = BTreeSet::new();
        if !texts.into_iter().all(|it| seen.insert(it.to_lowercase())) {
            self.fault(format!("two {what} are the same"));
        }
    }
}

impl Dialogue<'_> {
    /// All faults, with one for each place that is cited and does not exist.
    pub(super) fn conclude_review(&self, review: Review) -> Result<Vec<String>, Need> {
        let Review { mut faults, texts } = review;
        let mut cited: Vec<_> = texts.iter().flat_map(|text| citations(text)).collect();
        cited.retain(|place| place.line.is_some() || !self.user_named(&place.path));
        if cited.is_empty() {
            return Ok(faults);
        }
        let paths = self.cx.knowledge.paths.as_ref().ok_or(Need::Paths)?;
        // `request.user` is code, and `views.py` is a file where others end that way.
        cited.retain(|place| {
            let ending = extension(&place.path);
            place.path.contains('/') || paths.iter().any(|path| extension(path) == ending)
        });
        let places: Vec<_> = cited
            .iter()
            .map(|place| Evidence {
                path: place.path.clone(),
                line: place.line.unwrap_or(1),
            })
            .collect();
        for (place, excerpt) in cited.iter().zip(self.excerpts(&places)?) {
            let tail = format!("/{}", place.path);
            let is_short_for_one = || paths.iter().any(|path| path.ends_with(&tail));
            if excerpt.is_none() && (place.line.is_some() || !is_short_for_one()) {
                let place = Brief(&place.to_string()).to_string();
                faults.push(format!("`{place}` does not exist"));
            }
        }
        faults.dedup();
        Ok(faults)
    }

    fn user_named(&self, path: &str) -> bool {
        let approaches = self.progress.stages.iter().flat_map(|it| &it.approach);
        let decided = self.progress.decisions().map(Decision::to_string);
        (self.progress.goal.iter().cloned())
            .chain(decided.chain(approaches.map(Approach::to_string)))
            .any(|text| text.contains(path))
    }
}

fn extension(path: &str) -> Option<&str> {
    let (_, ending) = path.rsplit('/').next()?.rsplit_once('.')?;
    let is_word = ending.starts_with(|c: char| c.is_ascii_alphabetic())
        && ending.chars().all(|c| c.is_ascii_alphanumeric());
    is_word.then_some(ending)
}

/// What a text gives as existing files: any `path:line`, and a path in backticks.
fn citations(text: &str) -> Vec<Citation> {
    let words: Vec<_> = text.split(' ').collect();
    let cited = words.iter().enumerate().filter_map(|(at, word)| {
        let quoted = word
            .split('`')
            .nth(1)
            .filter(|_| word.matches('`').count() > 1);
        let bare = word.trim_matches(|c: char| "()[],;:.?!\"'".contains(c));
        let written = quoted.unwrap_or(bare).trim_start_matches("./");
        // Of a range of lines, the first stands for all.
        let ranged = written
            .rsplit_once('-')
            .map(|(start, _)| Citation::parse(start));
        let place = ranged.filter(|place| place.line.is_some());
        let place = place.unwrap_or_else(|| Citation::parse(written));
        let is_path = extension(&place.path).is_some()
            && !place.path.starts_with(['/', '~', '@'])
            && !place.path.contains([':', '*', '{', '<', '(', '=', '$']);
        let is_planned = words[at.saturating_sub(PLANNED_REACH)..at]
            .iter()
            .any(|word| PLANNED.contains(&word.to_lowercase().as_str()));
        (is_path && (place.line.is_some() || (quoted.is_some() && !is_planned))).then_some(place)
    });
    cited.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_claims_to_be_a_file_is_a_citation() {
        for (text, cited) in [
            (
                "See `a/b.py:12`, and (c/d-e.rs:3-9).",
                "a/b.py:12 c/d-e.rs:3",
            ),
            ("Is it `./src/rate-limit.ts`?", "src/rate-limit.ts"),
            ("Put it in a new module, `a/b.py`.", ""),
            ("The new check at `a/b.py:4`", "a/b.py:4"),
            ("`/api/v1.json`, `text/csv`, `src/*.rs`, `v1.2`, 10:30", ""),
            ("Node.js/Next.js or `https://example.com/a.html`", ""),
        ] {
            let found: Vec<_> = citations(text).iter().map(Citation::to_string).collect();
            assert_eq!(found.join(" "), cited, "{text}");
        }
    }

    #[test]
    fn a_question_with_a_word_changed_is_the_same() {
        let first = "Who should be told when an account is locked?";
        assert!(says_the_same(
            first,
            "So who should be told when an account is locked"
        ));
        assert!(!says_the_same(
            first,
            "Who may unlock an account that is locked?"
        ));
    }
}
