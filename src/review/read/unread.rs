//! Lines that were meant as items and did not read as any, so that no check passes in silence.

use super::blocks::{Block, Shape, split_box};
use super::definition::{Grammar, after};
use crate::id::{self, Id};
use crate::review::home::{Format, Role};

#[derive(Clone, Debug)]
pub struct Unread {
    pub line: usize,
    /// The id that it would have had, which others may therefore cite.
    pub id: Option<Id>,
    pub cause: &'static str,
    pub hint: &'static str,
}

impl Grammar<'_> {
    /// Whether a line in the middle of a paragraph was meant to start an item.
    pub fn stands_alone(&self, above: &str, line: &str) -> bool {
        let line = line.trim_start();
        let is_labelled = |rest: &str| rest.starts_with([':', '：']);
        let opening = self
            .ids
            .opening(line)
            .filter(|_| self.role == Role::Requirements);
        opening.is_some_and(|opening| is_labelled(opening.rest))
            || (line.starts_with(['#', '-', '+']) && self.meant(line).is_some())
            || self.is_next_criterion(above, line)
    }

    /// `2.4 The system` below `2.3 The system`, but not a wrapped `2.5 seconds`.
    fn is_next_criterion(&self, above: &str, line: &str) -> bool {
        let numbered = |text| {
            let (number, rest) = id::number(text)?;
            Some((Id::new("", number).whole()?, rest))
        };
        self.format == Format::Kiro
            && self.role == Role::Requirements
            && numbered(above)
                .zip(numbered(line))
                .is_some_and(|((first, _), (next, rest))| {
                    first == next && !rest.trim_start().starts_with(char::is_lowercase)
                })
    }

    /// What is wrong with a block that starts no item. `source` is its lines.
    pub fn unread(&self, block: &Block, source: &str) -> Option<Unread> {
        let at = |id, cause, hint| {
            Some(Unread {
                line: block.line,
                id,
                cause,
                hint,
            })
        };
        let text = block.text.as_str();
        match block.shape {
            Shape::Code | Shape::Other => self.swallowed(block, source),
            Shape::Paragraph if text.starts_with('#') => at(
                self.meant(text)?,
                "this is no heading to Markdown",
                "Put a space after the last `#`.",
            ),
            Shape::Paragraph if text.starts_with(['-', '*', '+', '•', '[']) => at(
                self.meant(text)?,
                "this is no list item to Markdown",
                "Start the line with `-` and a space.",
            ),
            _ if self.role != Role::Requirements => None,
            _ if self.is_loose_keyword(block) => at(
                None,
                "this is not read as a requirement or a scenario",
                "Write it as `### Requirement: NAME` or `#### Scenario: NAME`.",
            ),
            _ => {
                let (ids, text) = (self.ids, block.checkbox().1);
                let id = ids
                    .opening_askew(text)
                    .filter(|_| ids.opening(text).is_none())?;
                at(
                    Some(id),
                    "this id is malformed",
                    "Write it in capitals with a hyphen, as in `FR-2`.",
                )
            }
        }
    }

    fn is_loose_keyword(&self, block: &Block) -> bool {
        let is_heading = matches!(block.shape, Shape::Heading(3..));
        let keywords: &[&str] = if is_heading {
            &["requirement ", "scenario "]
        } else {
            &["requirement:", "scenario:"]
        };
        self.format.is_openspec()
            && block.parent.is_none()
            && keywords
                .iter()
                .any(|keyword| after(keyword, &block.text).is_some())
    }

    /// The first item that ended up in code or HTML by accident. A closed fence, a closed comment
    /// and a quote are on purpose.
    fn swallowed(&self, block: &Block, source: &str) -> Option<Unread> {
        let trimmed = source.trim();
        let fence = ["```", "~~~"]
            .into_iter()
            .find(|fence| trimmed.starts_with(fence));
        let (cause, hint) = match (fence, block.shape) {
            (Some(fence), _) if trimmed.contains('\n') && trimmed.ends_with(fence) => return None,
            (Some(_), _) => (
                "a code fence above is never closed, and takes in this item",
                "Close the fence.",
            ),
            _ if block.text.is_empty() || block.span.start == 0 || trimmed.starts_with('>') => {
                return None;
            }
            (None, Shape::Code) => (
                "this item is indented so far that it is code",
                "Take the indent away.",
            ),
            _ => (
                "HTML above takes in this item",
                "Close the comment, or put a blank line after the tag.",
            ),
        };
        let mut lines = source.lines().map(str::trim_start).enumerate();
        let (offset, id) = lines.find_map(|(offset, line)| Some((offset, self.meant(line)?)))?;
        Some(Unread {
            line: block.line + offset,
            id,
            cause,
            hint,
        })
    }

    /// Whether a line would be an item if its markup were right, and with which id.
    fn meant(&self, line: &str) -> Option<Option<Id>> {
        let text = line.trim_start_matches(['#', '-', '*', '+', '•', ' ']);
        match self.role {
            Role::Tasks => split_box(text).is_some().then_some(None),
            Role::Requirements => {
                let titled = self.titled(text).filter(|_| line.starts_with('#'));
                let opening = || self.ids.opening(text).map(|opening| Some(opening.id));
                titled.map(|found| found.id).or_else(opening)
            }
            _ => None,
        }
    }
}
