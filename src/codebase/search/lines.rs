//! Tells where in a file a hit stands: in a defined name, in other code, in a string or in prose.

use std::cell::OnceCell;
use std::ops::Range;

use super::lexicon::Hit;
use crate::codebase::layout::Role;
use crate::codebase::prose;
use crate::codebase::syntax::{self, Line, Syntax};
use crate::codebase::walk::File;

/// A longer line is data, and is not worth quoting.
const MAX_LINE_BYTES: usize = 500;

/// With this many plain words around it, a hit is part of a sentence. Outside a string it takes
/// more, since a shell command is plain words too.
const WORDS_IN_MESSAGE: usize = 2;
const WORDS_IN_MARKUP: usize = 4;

/// From the least telling place to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    #[default]
    Bulk,
    /// A comment, or a sentence for people to read.
    Prose,
    /// Any other string, such as the name of a header.
    Literal,
    Import,
    Code,
    /// In the name that a line defines.
    Name,
}

/// Reads the line of each hit, once for all the hits on it.
pub struct Lines<'a> {
    text: &'a [u8],
    syntax: &'a Syntax,
    file: &'a File,
    long_comments: OnceCell<Vec<Range<usize>>>,
    span: Range<usize>,
    line: Line,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8], syntax: &'a Syntax, file: &'a File) -> Self {
        Self {
            text,
            syntax,
            file,
            long_comments: OnceCell::new(),
            span: 0..0,
            line: Line::Code,
        }
    }

    /// Only in shipped code does it matter which line defines a name.
    pub fn is_shipped(&self) -> bool {
        self.file.role <= Role::Tooling
    }

    /// Where the line of the latest hit ends.
    pub fn end(&self) -> usize {
        self.span.end
    }

    /// Whether the line of the latest hit is at the top level of its file.
    pub fn is_at_margin(&self) -> bool {
        !self.text[self.span.start].is_ascii_whitespace()
    }

    /// The name that the line of the latest hit defines.
    pub fn name(&self) -> &'a [u8] {
        match &self.line {
            Line::Definition(name) => &self.text[self.span.clone()][name.clone()],
            _ => &[],
        }
    }

    /// Whether that name is a type's, to judge by its first letter and its indent.
    pub fn defines_type(&self) -> bool {
        let name = self.name();
        let before = &self.text[self.span.clone()];
        name.first().is_some_and(u8::is_ascii_uppercase)
            && name.iter().any(u8::is_ascii_lowercase)
            && !before.starts_with(b"func ")
            && self.is_at_margin()
    }

    /// The same as a [`Self::place`] of [`Place::Name`], and faster for the hits that are not.
    pub fn defines(&mut self, hit: Hit) -> bool {
        self.go_to(hit);
        self.is_in_name(hit) && self.place(hit) == Place::Name
    }

    pub fn place(&mut self, hit: Hit) -> Place {
        self.go_to(hit);
        if self.span.len() > MAX_LINE_BYTES {
            return Place::Bulk;
        }
        if self.line == Line::Comment || self.is_in_long_comment(hit) {
            return Place::Prose;
        }
        let before = &self.text[self.span.start..hit.start];
        let after = &self.text[hit.end.min(self.span.end)..self.span.end];
        // Capitals in a long string are SQL, or the name of a setting.
        let is_among = |words| {
            let mut letters = self.text[hit.start..hit.end].iter();
            prose::words_around(before, after) >= words && letters.any(u8::is_ascii_lowercase)
        };
        if !self.file.is_program && is_among(WORDS_IN_MARKUP) {
            Place::Prose
        } else if self.is_in_name(hit) {
            Place::Name
        } else if self.line == Line::Import {
            Place::Import
        } else if syntax::opens_comment(before) {
            Place::Prose
        } else if !prose::opens_string(before) {
            Place::Code
        } else if self.file.is_program && is_among(WORDS_IN_MESSAGE) {
            Place::Prose
        } else {
            Place::Literal
        }
    }

    fn go_to(&mut self, hit: Hit) {
        if self.span.contains(&hit.start) {
            return;
        }
        self.span = syntax::line_around(self.text, hit.start);
        let line = &self.text[self.span.clone()];
        self.line = match self.file.language {
            Some(_) => self.syntax.read(&line[..line.len().min(MAX_LINE_BYTES)]),
            None if syntax::is_comment(line) => Line::Comment,
            // What only another dependency needs, in `go.mod`.
            None if line.trim_ascii_end().ends_with(b"// indirect") => Line::Comment,
            None => Line::Code,
        };
    }

    fn is_in_name(&self, hit: Hit) -> bool {
        let at = hit.start - self.span.start;
        matches!(&self.line, Line::Definition(name) if name.contains(&at))
    }

    fn is_in_long_comment(&self, hit: Hit) -> bool {
        if !self.file.is_program {
            return false;
        }
        let comments = (self.long_comments).get_or_init(|| prose::long_comments(self.text));
        let next = comments.partition_point(|it| it.end <= hit.start);
        comments.get(next).is_some_and(|it| it.start <= hit.start)
    }
}
