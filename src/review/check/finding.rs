//! What a rule reports. A finding knows no output format.

use serde::Serialize;

use crate::config::{Rule, Severity};
use crate::review::home::Role;
use crate::review::read::{Block, Document, SILENCE};

/// The longest excerpt. A minified file has lines that would fill the screen.
const MAX_EXCERPT_BYTES: usize = 160;

/// The most findings of one rule for one block. Each costs a pass over the block.
pub const MAX_PER_BLOCK: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    pub hint: String,
    /// The other end: the guard that a line breaks, or an id's first use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub related: Option<Place>,
    /// It is a warning whatever the settings say, and `--strict` lets it pass.
    #[serde(skip)]
    pub advisory: bool,
    /// It may be mistaken, so it is at most a warning.
    #[serde(skip)]
    pub doubtful: bool,
}

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    pub path: String,
    pub line: usize,
    /// Empty where the file cannot be quoted.
    pub excerpt: String,
}

impl Finding {
    pub fn new(
        rule: Rule,
        place: Place,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            severity: Severity::Warning,
            place,
            message: message.into(),
            hint: hint.into(),
            related: None,
            advisory: false,
            doubtful: false,
        }
    }

    pub fn related(mut self, place: Place) -> Self {
        self.related = Some(place);
        self
    }
}

impl Place {
    pub fn at(document: &Document, line: usize) -> Self {
        Self::new(&document.path, line, quoted(document, line), "")
    }

    /// Where `words` stand in a block.
    pub fn of(document: &Document, block: &Block, words: &str) -> Self {
        let line = document.line_of(block, words);
        Self::new(&document.path, line, quoted(document, line), words)
    }

    /// `text` is the line, which is quoted without secrets, and around `focus` if it is long.
    pub fn new(path: &str, line: usize, text: &str, focus: &str) -> Self {
        let safe = crate::codebase::redact(text.trim());
        let at = safe
            .find(focus)
            .filter(|at| at + focus.len() > MAX_EXCERPT_BYTES);
        let start =
            safe.floor_char_boundary(at.map_or(0, |at| at.saturating_sub(MAX_EXCERPT_BYTES / 2)));
        let end = safe.floor_char_boundary(start + MAX_EXCERPT_BYTES);
        let cut = |cut: bool| if cut { "…" } else { "" };
        Self {
            path: path.to_owned(),
            line,
            excerpt: format!(
                "{}{}{}",
                cut(start > 0),
                &safe[start..end],
                cut(end < safe.len())
            ),
        }
    }
}

/// A line without the comment in which a progress file keeps its books.
fn quoted(document: &Document, line: usize) -> &str {
    let text = document.line(line);
    match text.split_once(" <!--") {
        Some((said, comment))
            if document.role == Role::Progress
                && !comment.contains(SILENCE)
                && !said.trim().is_empty() =>
        {
            said
        }
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_quoted_around_what_matters() {
        let line = format!("{} eval(x) {}", "é".repeat(500), "b".repeat(500));
        let excerpt = Place::new("f", 1, &line, "eval(").excerpt;
        assert!(excerpt.starts_with('…') && excerpt.contains("eval(x)") && excerpt.len() < 200);
    }
}
