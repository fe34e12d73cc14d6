//! Whether one block starts an item, in any of the forms that spec tools write.
//!
//! Ids are told by their shape. The only words are the formats' own keywords.

use super::blocks::{Block, Shape};
use crate::id::{self, Written};
use crate::review::delta::{self, Part};
use crate::review::home::{Format, Role};
use crate::review::id::{Id, IdSyntax};
use crate::review::item::Kind;

/// What may stand between an id and its text.
const SEPARATORS: [char; 7] = [':', '：', '|', '-', '–', '—', '.'];

#[derive(Clone, Debug)]
pub struct Definition {
    pub kind: Kind,
    pub name: String,
    pub id: Option<Id>,
    /// The block's text without the name.
    pub text: String,
    /// The name is set off from the text, so this is not a sentence that happens to start with it.
    pub marked: bool,
    pub style: Style,
}

/// How an id is set off from its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub bold: bool,
    /// A colon or a dash follows at once.
    separated: bool,
    /// The bold goes on into a remark, as in `**FR-2 exception**`.
    pub qualified: bool,
}

pub struct Grammar<'a> {
    pub ids: &'a IdSyntax,
    pub format: Format,
    pub role: Role,
}

impl Grammar<'_> {
    /// For each block of a requirements document, the item that it starts.
    pub fn requirements(&self, blocks: &[Block], source: &str) -> Vec<Option<Definition>> {
        let mut part = None;
        let definition = |block: &Block| {
            let line = block.first_line(source);
            match block.shape {
                Shape::Heading(level) => {
                    part = if level <= 2 {
                        Part::opened_by(&block.text)
                    } else {
                        part
                    };
                    self.titled(&block.text)
                        .or_else(|| self.identified(block, line))
                }
                // A mistyped heading or list item is reported, and not guessed at.
                Shape::Paragraph if block.text.starts_with(['#', '-', '+', '•']) => None,
                // OpenSpec also takes a removal as a list of quoted headings.
                Shape::Item(_) if part == Some(Part::Removed) => {
                    let name = delta::requirement_name(line.trim_start().get(1..)?)?;
                    Some(Definition::new(Kind::Requirement, name, None, ""))
                }
                Shape::Paragraph | Shape::Item(_) | Shape::Row => self.identified(block, line),
                Shape::Code | Shape::Other => None,
            }
        };
        blocks.iter().map(definition).collect()
    }

    /// `Requirement: Export`, `Scenario: Empty cart`, `Requirement 2` and `User Story 1 - Title`.
    pub fn titled(&self, heading: &str) -> Option<Definition> {
        let heading = heading.trim_start_matches(|c: char| !c.is_alphanumeric());
        for (keyword, kind) in [
            ("requirement", Kind::Requirement),
            ("scenario", Kind::Scenario),
        ] {
            if let Some(name) =
                after(keyword, heading).and_then(|rest| rest.strip_prefix([':', '：']))
            {
                return Some(Definition::new(kind, name.trim(), None, ""));
            }
        }
        let (label, rest) = heading.split_at(heading.find(|c: char| c.is_ascii_digit())?);
        let (number, rest) = id::number(rest)?;
        let word = label.trim_end();
        // Both keywords get translated. Spec Kit's heading can still be told by its priority.
        let is_words = !word.is_empty()
            && word.chars().all(|c| c.is_alphabetic() || c == ' ')
            && self.ids.opening(heading).is_none();
        let has_priority = || {
            let level = rest
                .rsplit_once('P')
                .and_then(|(_, end)| end.strip_prefix(|c: char| c.is_ascii_digit()));
            level.is_some_and(|end| end.starts_with([')', '）']))
        };
        let (kind, family) = match self.format {
            _ if word.eq_ignore_ascii_case("user story") => (Kind::Story, "US"),
            _ if word.eq_ignore_ascii_case("requirement") => (Kind::Requirement, ""),
            Format::Kiro if is_words && !word.contains(' ') => (Kind::Requirement, ""),
            Format::Plain if is_words && has_priority() => (Kind::Story, "US"),
            _ => return None,
        };
        let name = format!("{label}{number}");
        Some(Definition::new(
            kind,
            &name,
            Some(Id::new(family, number)),
            rest,
        ))
    }

    /// `FR-1: text` as a heading, list item, paragraph or table row, and Kiro's `2.3 text`.
    fn identified(&self, block: &Block, source: &str) -> Option<Definition> {
        let (ids, text) = (self.ids, opening_text(block));
        let Some(opening) = ids.opening(text) else {
            let numbered = self.format == Format::Kiro
                && matches!(block.shape, Shape::Paragraph | Shape::Item(None));
            let (number, rest) =
                id::number(text).filter(|(number, _)| numbered && number.contains('.'))?;
            let found = Definition::new(Kind::Criterion, number, Some(Id::new("", number)), rest);
            return Some(Definition {
                marked: false,
                ..found
            });
        };
        let rest = opening.rest.trim_start_matches([']', '`']).trim_start();
        let next = rest.trim_start_matches([',', '/', '&', '-', '–', '.', '~', ' ']);
        let is_bare =
            rest.is_empty() && !matches!(block.shape, Shape::Heading(_)) && !source.contains("**");
        if is_bare || ids.opening(next).is_some() {
            return None;
        }
        let mut found = Definition::new(opening.kind, opening.written, Some(opening.id), rest);
        found.marked = Written::in_any_case(text).is_some_and(|it| is_set_off(&it, source));
        let bold = is_bold(opening.written, source);
        let after = source
            .split_once(opening.written)
            .map_or("", |(_, after)| after);
        found.style = Style {
            bold,
            separated: rest.starts_with(SEPARATORS),
            qualified: bold
                && after
                    .trim_start_matches([' ', '('])
                    .starts_with(char::is_lowercase),
        };
        if block.checkbox().0 == Some(true) {
            found.text.insert_str(0, "[x] ");
        }
        Some(found)
    }
}

/// A block's text from where its id would stand.
pub fn opening_text(block: &Block) -> &str {
    let (_, text) = block.checkbox();
    text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '~' && c != '(')
}

/// Whether an id is set off from its text. `source` is the line that it opens.
pub fn is_set_off(id: &Written, source: &str) -> bool {
    let rest = id.rest.trim_start_matches([']', '`']).trim_start();
    is_bold(id.whole, source)
        || rest.is_empty()
        || rest.starts_with(SEPARATORS)
        || rest.starts_with(['(', '['])
}

fn is_bold(words: &str, source: &str) -> bool {
    let before = source.split(words).next();
    before.is_some_and(|before| before.ends_with("**") || before.ends_with("__"))
}

impl Definition {
    pub fn new(kind: Kind, name: &str, id: Option<Id>, rest: &str) -> Self {
        let rest = rest.trim_start();
        let separated = rest.strip_prefix(SEPARATORS).filter(|text| {
            !name.is_empty() && (rest.starts_with([':', '：']) || text.starts_with(' '))
        });
        Self {
            kind,
            name: name.to_owned(),
            id,
            text: separated.unwrap_or(rest).trim().to_owned(),
            marked: true,
            style: Style::default(),
        }
    }
}

/// What follows `keyword`, in any case, at the start of `text`.
pub fn after<'t>(keyword: &str, text: &'t str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(keyword.len())?;
    start
        .eq_ignore_ascii_case(keyword)
        .then(|| rest.trim_start())
}
