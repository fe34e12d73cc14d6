//! The changes between two versions of one file.

use std::borrow::Cow;
use std::collections::HashMap;

use super::concern::{self, Concern};
use super::pair::{Entry, body, pairs};
use super::{Change, deltas};
use crate::codebase::redact;
use crate::document::Status;
use crate::error::Error;
use crate::review::home::{Home, Role};
use crate::review::item::{Item, Kind, Scope};
use crate::review::read::Document;
use crate::review::version::Version;
use crate::review::vocabulary::Vocabulary;

/// One version of one file.
pub struct Side {
    /// Its path within the spec.
    name: String,
    content: Content,
    /// Why it is not read as items, though it is Markdown.
    fault: Option<Error>,
}

enum Content {
    Items(Box<Document>),
    Lines(String),
}

impl Side {
    pub fn read(version: &Version, home: &Home, path: &str, vocabulary: &Vocabulary) -> Self {
        let side = |content, fault| Self {
            name: home.file(path).to_owned(),
            content,
            fault,
        };
        let is_markdown = home.role(path).is_some();
        let source = match version.text(path) {
            Ok(source) => source.unwrap_or_default(),
            Err(fault) => {
                return side(
                    Content::Lines(format!("({fault})")),
                    Some(fault).filter(|_| is_markdown),
                );
            }
        };
        if !is_markdown {
            return side(Content::Lines(source), None);
        }
        let fault = match Document::read(home, path, source.clone(), vocabulary) {
            Ok(document) => match document.conflicts.first() {
                Some(line) => Error::at(path, *line, "a merge left conflict markers here"),
                None => return side(Content::Items(Box::new(document)), None),
            },
            Err(fault) => fault,
        };
        side(Content::Lines(source), Some(fault))
    }

    pub fn document(&self) -> Option<&Document> {
        match &self.content {
            Content::Items(document) => Some(document),
            Content::Lines(_) => None,
        }
    }

    fn lines(&self) -> Vec<&str> {
        match &self.content {
            Content::Items(document) => document.source.lines().collect(),
            Content::Lines(source) => source.lines().collect(),
        }
    }
}

/// `base` is the spec that the file changes, if it is an OpenSpec delta.
pub fn files(
    old: Option<Side>,
    mut new: Option<Side>,
    base: Option<&Document>,
    warnings: &mut Vec<String>,
) -> Vec<Change> {
    let mut changes = Vec::new();
    if let Some(Side {
        name,
        content: Content::Items(delta),
        ..
    }) = &mut new
        && delta.role == Role::Requirements
    {
        changes = deltas::take_renames(old.as_ref().and_then(Side::document), delta, name);
    }
    let (old, new) = (old.as_ref(), new.as_ref());
    let name = new.or(old).map_or("", |side| &side.name);
    if let Some(was) = old.filter(|old| old.name != name) {
        changes.push(Change::renamed(Kind::Text, name, &was.name, name, name));
    }
    let faults = [old, new]
        .into_iter()
        .flatten()
        .filter_map(|side| side.fault.as_ref());
    warnings.extend(faults.map(|fault| format!("{fault}, so the file is compared line by line")));
    if [old, new]
        .into_iter()
        .flatten()
        .any(|side| side.document().is_none())
    {
        changes.push(by_lines(old, new, name));
        changes.retain(|change| change.before != change.after || change.concern.is_some());
    } else {
        let documents = [old, new].map(|side| side.and_then(Side::document));
        changes.extend(status(documents, name));
        let fenced = documents[0].is_some_and(|old| old.items.iter().any(concern::is_fence));
        let [mut old_items, new_items] =
            documents.map(|it| Cow::from(it.map_or(&[][..], |it| &it.items)));
        if let (Some(delta), Some(base)) = (documents[1], base) {
            deltas::add_replaced(old_items.to_mut(), delta, base);
        }
        let mut comparison = Comparison {
            below: [scoped_items(&old_items), scoped_items(&new_items)],
            name,
            fenced,
            changes: &mut changes,
        };
        comparison.siblings([None, None], None);
        // A heading with nothing but items below it says nothing of its own in a file that is new
        // or gone, nor in a progress file, which gains one with each stage.
        if documents
            .iter()
            .any(|side| side.is_none_or(|side| side.progress.is_some()))
        {
            let is_bare = |change: &Change| match (&change.before, &change.after) {
                (None, Some(only)) | (Some(only), None) => *only == change.id,
                _ => false,
            };
            changes.retain(|change| change.kind != Kind::Text || !is_bare(change));
        }
    }
    for value in changes
        .iter_mut()
        .flat_map(|change| [&mut change.before, &mut change.after])
        .flatten()
    {
        *value = value.lines().map(redact).collect::<Vec<_>>().join("\n");
    }
    changes
}

fn by_lines(old: Option<&Side>, new: Option<&Side>, name: &str) -> Change {
    let [mut before, mut after] = [old, new].map(|side| side.map(Side::lines));
    if let (Some(before), Some(after)) = (&mut before, &mut after) {
        // Here order may matter, so only what the two share at either end is left out.
        let head = before
            .iter()
            .zip(after.iter())
            .take_while(|(old, new)| old == new)
            .count();
        let ends = before[head..].iter().rev().zip(after[head..].iter().rev());
        let tail = ends.take_while(|(old, new)| old == new).count();
        for lines in [before, after] {
            *lines = lines[head..lines.len() - tail].to_vec();
        }
    }
    let [before, after] = [before, after].map(|lines| Some(lines?.join("\n")));
    let is_faulty = new.is_some_and(|new| new.fault.is_some());
    Change {
        concern: is_faulty.then_some(Concern::Unreadable),
        ..Change::new(Kind::Text, name, before, after, name)
    }
}

/// Closing a spec is written in a comment, and takes all its guards away.
fn status(documents: [Option<&Document>; 2], place: &str) -> Option<Change> {
    let [old, new] = documents.map(|document| document?.progress.as_ref());
    let (before, after) = (old.map_or(Status::Active, |old| old.status), new?.status);
    let has_guards = new?.stages.iter().any(|record| !record.guards.is_empty());
    (before != after).then(|| Change {
        concern: (before == Status::Active).then_some(if has_guards {
            Concern::GuardsLifted
        } else {
            Concern::SpecClosed
        }),
        ..Change::new(
            Kind::Status,
            "",
            Some(before.to_string()),
            Some(after.to_string()),
            place,
        )
    })
}

/// The items whose names count only within one parent, by that parent, and the rest under `None`.
type Below<'d> = HashMap<Option<usize>, Vec<Entry<'d>>>;

fn scoped_items(items: &[Item]) -> Below<'_> {
    let mut below = Below::new();
    for (index, item) in items.iter().enumerate() {
        let parent = item.parent.filter(|_| item.scope == Scope::Parent);
        if item.kind != Kind::Text || !(item.name.is_empty() && item.parts.is_empty()) {
            below.entry(parent).or_default().push((index, item));
        }
    }
    below
}

struct Comparison<'d> {
    below: [Below<'d>; 2],
    name: &'d str,
    fenced: bool,
    changes: &'d mut Vec<Change>,
}

impl Comparison<'_> {
    /// Compares the items below two parents, or with no `context` those at the top.
    fn siblings(&mut self, parents: [Option<usize>; 2], context: Option<&str>) {
        let [old, new] = [0, 1].map(|at| {
            let is_there = parents[at].is_some() || context.is_none();
            is_there
                .then(|| self.below[at].remove(&parents[at]))
                .flatten()
                .unwrap_or_default()
        });
        for (old, new) in pairs(old, new) {
            let Some((_, item)) = new.or(old) else {
                continue;
            };
            let is_self_contained = item.id.as_ref().is_some_and(|id| id.numbers.len() > 1);
            let id = match context.filter(|_| !is_self_contained) {
                Some(context) if item.name.is_empty() => context.to_owned(),
                Some(context) => format!("{context} / {}", item.name),
                None => item.name.clone(),
            };
            self.item(
                old.map(|(_, item)| item),
                new.map(|(_, item)| item),
                &id,
                context.is_some() && parents.contains(&None),
            );
            if item.kind.is_promise() {
                self.siblings([old, new].map(|entry| Some(entry?.0)), Some(&id));
            }
        }
    }

    /// `carried` is an item that came or went with its parent, which speaks for both.
    fn item(&mut self, old: Option<&Item>, new: Option<&Item>, id: &str, carried: bool) {
        let Some(item) = new.or(old) else { return };
        let place = match (&item.scope, new) {
            (Scope::Part(part), _) => format!("{}, {part}", self.name),
            (_, Some(new)) => format!("{}:{}", self.name, new.line),
            (_, None) => self.name.to_owned(),
        };
        let [before, after] = match (old, new) {
            (Some(old), Some(new)) => {
                // Kiro's criteria take their requirement's number, whose change is reported once.
                let own = |item: &Item| {
                    item.id
                        .as_ref()
                        .filter(|_| item.scope == Scope::Parent)?
                        .numbers
                        .last()
                        .copied()
                };
                if old.name != new.name && (own(old).is_none() || own(old) != own(new)) {
                    self.changes
                        .push(Change::renamed(item.kind, id, &old.name, &new.name, &place));
                }
                if body(old) == body(new) {
                    return;
                }
                match item.kind {
                    Kind::Text => [only_in(old, new), only_in(new, old)],
                    _ => [Some(old.text()), Some(new.text())],
                }
            }
            _ => [old, new].map(|item| {
                item.map(|item| {
                    if item.parts.is_empty() {
                        item.name.clone()
                    } else {
                        item.text()
                    }
                })
            }),
        };
        let concern = concern::of(old, new, self.fenced).filter(|_| !carried || new.is_some());
        self.changes.push(Change {
            concern,
            with_parent: carried && concern.is_none(),
            ..Change::new(item.kind, id, before, after, &place)
        });
    }
}

/// The blocks of a section that the other version of it lacks.
fn only_in(section: &Item, other: &Item) -> Option<String> {
    let mut shared: HashMap<&String, usize> = HashMap::new();
    for part in &other.parts {
        *shared.entry(part).or_default() += 1;
    }
    let mut own = Vec::new();
    for part in &section.parts {
        match shared.get_mut(part) {
            Some(count @ 1..) => *count -= 1,
            _ => own.push(part.as_str()),
        }
    }
    (!own.is_empty()).then(|| own.join("\n"))
}
