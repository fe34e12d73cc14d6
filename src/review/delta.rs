//! An OpenSpec delta, read against the spec that it changes.
//!
//! A delta names requirements under `## ADDED`, `MODIFIED`, `REMOVED` and `RENAMED Requirements`.
//! A modified requirement replaces the old one whole, so what it leaves out is lost.

use super::item::{Item, Kind, Scope};
use super::read::Document;
use super::vocabulary::Vocabulary;
use crate::workspace::home::Home;
use crate::workspace::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Part {
    Added,
    Modified,
    Removed,
    Renamed,
}

impl Part {
    /// The part that a heading such as `REMOVED Requirements` opens.
    pub fn opened_by(heading: &str) -> Option<Self> {
        let (part, rest) = heading.split_once(' ')?;
        part.parse()
            .ok()
            .filter(|_| rest.eq_ignore_ascii_case("requirements"))
    }

    pub fn of(item: &Item) -> Option<Self> {
        match &item.scope {
            Scope::Part(part) => part.parse().ok(),
            _ => None,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Rename<'d> {
    pub from: &'d str,
    pub to: &'d str,
    pub line: usize,
}

/// The spec that a delta changes, if this version has it and it can be read.
pub fn base(
    version: &Version,
    home: &Home,
    delta: &str,
    vocabulary: &Vocabulary,
) -> Option<Document> {
    let (capability, file) = home.changed_by(delta)?;
    let source = version.text(&file).ok()??;
    Document::read(&capability, &file, source, vocabulary).ok()
}

/// The pairs of lines `FROM:` and `TO:`, and the line of each one that has no partner.
pub fn renames(delta: &Document) -> (Vec<Rename<'_>>, Vec<usize>) {
    let (mut pairs, mut alone, mut open) = (Vec::new(), Vec::new(), None);
    if !delta.source.contains("FROM:") && !delta.source.contains("TO:") {
        return (pairs, alone);
    }
    for (line, text) in delta.prose_lines() {
        let text = text.trim_start_matches(['-', '*', '+', ' ', '\t']);
        let named = |label| requirement_name(text.strip_prefix(label)?);
        if let Some(from) = named("FROM:") {
            alone.extend(open.replace((line, from)).map(|(line, _)| line));
        } else if let Some(to) = named("TO:") {
            match open.take() {
                Some((line, from)) => pairs.push(Rename { from, to, line }),
                None => alone.push(line),
            }
        }
    }
    alone.extend(open.map(|(line, _)| line));
    (pairs, alone)
}

/// The name in a heading that is quoted within a line: `` `### Requirement: Logout` ``.
pub fn requirement_name(text: &str) -> Option<&str> {
    let text = text.trim();
    let quoted = text
        .strip_prefix('`')
        .map(|rest| rest.strip_suffix('`').unwrap_or(rest));
    let heading = quoted.unwrap_or(text).strip_prefix("###")?;
    Some(heading.trim_start().strip_prefix("Requirement:")?.trim())
}

/// The name that a requirement of the delta has in the spec, which differs if it is renamed too.
pub fn former_name<'d>(renames: &[Rename<'d>], name: &'d str) -> &'d str {
    renames
        .iter()
        .find(|it| it.to == name)
        .map_or(name, |it| it.from)
}

impl Document {
    /// Its requirements, each with its index.
    pub fn requirements(&self) -> impl Iterator<Item = (usize, &Item)> {
        let items = self.items.iter().enumerate();
        items.filter(|(_, item)| item.kind == Kind::Requirement)
    }

    pub fn requirement(&self, name: &str) -> Option<(usize, &Item)> {
        self.requirements().find(|(_, item)| item.name == name)
    }

    /// The scenarios of the requirement at `index`.
    pub fn scenarios(&self, index: usize) -> impl Iterator<Item = &Item> {
        let after = self.items[index + 1..].iter();
        after
            .take_while(move |item| item.parent == Some(index))
            .filter(|item| item.kind == Kind::Scenario)
    }
}
