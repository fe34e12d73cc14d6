//! Whether one block starts an item, in any of the forms that spec tools write.
//!
//! Ids are told by their shape. The only words are the formats' own keywords.

use super::blocks::{Block, Shape};
use crate::review::home::{Format, Role};
use crate::review::id::Id;
use crate::review::item::Kind;
use crate::review::vocabulary::Vocabulary;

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
}

pub struct Grammar<'a> {
    pub vocabulary: &'a Vocabulary,
    pub format: Format,
    pub role: Role,
}

impl Grammar<'_> {
    /// `source` starts with the block's first line.
    pub fn definition(&self, block: &Block, source: &str) -> Option<Definition> {
        match (self.role, block.shape) {
            (Role::Tasks, Shape::Item(_)) => self.task(block),
            (Role::Requirements, Shape::Heading(_)) => self
                .titled(&block.text)
                .or_else(|| self.identified(block, source)),
            (Role::Requirements, Shape::Paragraph | Shape::Item(_) | Shape::Row) => {
                self.identified(block, source)
            }
            _ => None,
        }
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
        let (number, rest) = self.vocabulary.ids.number(rest)?;
        let word = label.trim_end();
        // Both keywords get translated. Spec Kit's heading can still be told by its priority.
        let is_words = !word.is_empty()
            && word.chars().all(|c| c.is_alphabetic() || c == ' ')
            && self.vocabulary.ids.opening(heading).is_none();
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
        let ids = &self.vocabulary.ids;
        let (ticked, text) = block.checkbox();
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '~' && c != '(');
        let Some(opening) = ids.opening(text) else {
            let numbered = self.format == Format::Kiro
                && matches!(block.shape, Shape::Paragraph | Shape::Item(None));
            let (number, rest) = ids
                .number(text)
                .filter(|(number, _)| numbered && number.contains('.'))?;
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
        let is_bold = source
            .split(opening.written)
            .next()
            .is_some_and(|before| before.ends_with("**") || before.ends_with("__"));
        let mut found = Definition::new(opening.kind, opening.written, Some(opening.id), rest);
        found.marked = is_bold
            || rest.is_empty()
            || rest.starts_with(SEPARATORS)
            || rest.starts_with(['(', '[']);
        if ticked == Some(true) {
            found.text.insert_str(0, "[x] ");
        }
        Some(found)
    }

    /// `[ ] 1.1 text`, `[x] 2. text`, `[ ] T012 text`, or a box with no id.
    fn task(&self, block: &Block) -> Option<Definition> {
        let (ticked, text) = block.checkbox();
        let token = text.split([' ', ':', '：']).next().unwrap_or_default();
        let name = token.trim_end_matches('.').trim_matches(['[', ']']);
        let prefixes = self.vocabulary.words.task_prefixes.iter();
        let is_number = |text: &str| {
            let number = self.vocabulary.ids.number(text);
            number.is_some_and(|(_, rest)| rest.is_empty() || rest.starts_with('-'))
        };
        let is_id = (token.contains('.') && is_number(name))
            || prefixes
                .filter_map(|prefix| name.strip_prefix(prefix.as_str()))
                .any(is_number);
        let (name, rest) = if is_id {
            (name, &text[token.len()..])
        } else {
            ("", text)
        };
        let mut found = Definition::new(Kind::Task, name, None, rest);
        let mark = if ticked? {
            "[x]"
        } else {
            &block.text[.."[ ]".len()]
        };
        let optional = if block.text["[ ]".len()..].starts_with('*') {
            "*"
        } else {
            ""
        };
        found.text = format!("{mark}{optional} {}", found.text);
        Some(found)
    }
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
