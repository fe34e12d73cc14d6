//! Styled text for a terminal. All text enters through one filter, so that nothing from a file
//! or a reply can move the cursor, retitle the window or reorder what is shown.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use textwrap::core::Word;
use textwrap::{WordSeparator, WrapAlgorithm};

use crate::text::{between_words, is_unsafe};

/// Longer lines are hard to read, however wide the terminal.
const MAX_WIDTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Accent,
    Good,
    Warning,
    Error,
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Accent => AnsiColor::Cyan.on_default(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warning => AnsiColor::Yellow.on_default().bold(),
            Self::Error => AnsiColor::Red.on_default().bold(),
        }
    }
}

#[derive(Debug)]
pub struct Page {
    text: String,
    width: Option<usize>,
    /// Where the unfinished line starts in `text`, and how far its wrapped parts are indented.
    line_start: usize,
    indent: usize,
}

impl Page {
    pub(super) fn new(width: Option<usize>) -> Self {
        Self {
            text: String::new(),
            width: width.map(|width| width.clamp(20, MAX_WIDTH)),
            line_start: 0,
            indent: 0,
        }
    }

    /// Adds to the current line.
    pub fn put(&mut self, tone: Tone, text: impl AsRef<str>) -> &mut Self {
        let style = tone.style();
        let _ = write!(self.text, "{style}{}{style:#}", printable(text.as_ref()));
        self
    }

    /// Lines up the rest of this line, where it wraps, below this point.
    pub fn hang(&mut self) -> &mut Self {
        self.indent = textwrap::core::display_width(&self.text[self.line_start..]);
        self
    }

    /// Adds plain text and ends the line.
    pub fn line(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.put(Tone::Plain, text).end()
    }

    /// Ends the line, wrapping it between words so that paths and commands stay whole.
    pub fn end(&mut self) -> &mut Self {
        let line = self.text.split_off(self.line_start);
        let indent = " ".repeat(
            std::mem::take(&mut self.indent).min(self.width.map_or(MAX_WIDTH, |width| width / 2)),
        );
        match self.width {
            Some(width) => {
                let options = between_words(width, &indent)
                    .word_separator(WordSeparator::Custom(words))
                    .wrap_algorithm(WrapAlgorithm::FirstFit);
                self.text.push_str(&textwrap::fill(&line, options));
            }
            None => self
                .text
                .push_str(&line.replace('\n', &format!("\n{indent}"))),
        }
        self.text.push('\n');
        self.line_start = self.text.len();
        self
    }

    pub(super) fn ansi(&self) -> &str {
        &self.text
    }
}

/// A command that ends a line after a colon counts as one word, so that it can be pasted.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let start = line.find(": spec ").map(|colon| colon + ": ".len());
    let (prose, command) = line.split_at(start.unwrap_or(line.len()));
    let words = WordSeparator::AsciiSpace.find_words(prose);
    Box::new(words.chain(start.map(|_| Word::from(command))))
}

/// `text` with control characters spelled out.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let spell = |c: char| {
        if is_unsafe(c) {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.replace("\r\n", "\n").chars().map(spell).collect()
}

/// JSON with the control characters escaped that serde_json leaves alone. It means the same.
pub(super) fn printable_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unsafe(c) {
            let _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(
            Page::new(None).line("a\x1b[2J\u{9b}\rb").ansi(),
            "a\\u{1b}[2J\\u{9b}\\rb\n"
        );
    }

    #[test]
    fn wrapped_text_hangs_and_keeps_paths_whole() {
        let mut page = Page::new(Some(24));
        page.put(Tone::Plain, "  A) ")
            .hang()
            .line("reuse the code in shop/api/rate-limit.py");
        assert_eq!(
            page.ansi(),
            "  A) reuse the code in\n     shop/api/rate-limit.py\n"
        );
    }

    #[test]
    fn a_closing_command_is_not_wrapped() {
        assert_eq!(
            Page::new(Some(30))
                .line("Paused. Resume with: spec interview login --stage design")
                .ansi(),
            "Paused. Resume with:\nspec interview login --stage design\n"
        );
    }
}
