//! Finds a text that a goal quotes, such as a typo or an error message, exactly as it is written.

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, sinks};

use super::content::{Content, MAX_BYTES};
use super::layout::Role;
use super::survey::Evidence;
use super::walk::File;

/// A text on more lines of one file than this tells no more about where to look.
const MAX_LINES: usize = 100;

pub struct Exact(RegexMatcher);

impl Exact {
    pub fn new(text: &str) -> Option<Self> {
        let mut builder = RegexMatcherBuilder::new();
        builder
            .fixed_strings(true)
            .case_smart(true)
            .line_terminator(Some(b'\n'));
        builder.build(text).ok().map(Self)
    }

    /// The lines that have the text, in a file that the project's own people edit.
    pub fn places(&self, file: &File, content: &mut Content) -> Vec<Evidence> {
        let mut places = Vec::new();
        let note = sinks::Bytes(|line, _| {
            places.push(Evidence {
                path: file.path.clone(),
                line: line as usize,
            });
            Ok(places.len() < MAX_LINES)
        });
        if file.role < Role::Generated {
            // Neither a slice nor this sink can fail.
            let _ = Searcher::new().search_slice(&self.0, content.first(MAX_BYTES), note);
        }
        places
    }
}
