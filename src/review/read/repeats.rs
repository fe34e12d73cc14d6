//! Tells an id that is given to two items from one that is only listed again.
//!
//! Documents repeat their ids in summaries, traceability tables and sections of detail. Those
//! differ from the definitions in form, or repeat a whole list, and neither sign needs English.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::blocks::{Block, Shape};
use super::definition::Definition;
use crate::review::id::Id;
use crate::review::item::Kind;

/// An id's second definition.
#[derive(Clone, Debug)]
pub struct Repeat {
    pub name: String,
    pub line: usize,
    pub first_line: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    kind: Kind,
    name: Result<Id, String>,
    /// The heading within which it must be unique, or 0 for the whole document.
    within: usize,
}

/// The ids that open the items of one list or the rows of one table.
#[derive(Default)]
struct List {
    ids: usize,
    from_other_chapters: usize,
    /// One of them is defined here.
    defines: bool,
}

/// Takes away the definitions that only list an id again, and gives those that clash.
pub fn settle(blocks: &[Block], definitions: &mut [Option<Definition>]) -> Vec<Repeat> {
    keep_one_keyword(definitions);
    let (keys, sections) = keys(blocks, definitions);
    let mut firsts: HashMap<&Key, usize> = HashMap::new();
    // A remark may stand above the definition that it is about.
    let mut by_rank: Vec<_> = keys.iter().collect();
    by_rank.sort_by_key(|(index, _)| {
        let found = definitions[*index].as_ref();
        found.map(|it| (!it.marked, it.style.qualified || blocks[*index].is_remark()))
    });
    for (index, key) in by_rank {
        firsts.entry(key).or_insert(*index);
    }
    let mut lists: HashMap<usize, List> = HashMap::new();
    for (index, key) in &keys {
        let list = lists.entry(blocks[*index].first).or_default();
        list.ids += 1;
        list.from_other_chapters += usize::from(sections[firsts[key]] != sections[*index]);
        list.defines |= firsts[key] == *index;
    }
    let mut repeats = Vec::new();
    for (index, key) in keys.iter().filter(|(index, key)| firsts[key] != *index) {
        let first = firsts[key];
        let form = |at: usize| form(blocks, at, definitions[at].as_ref());
        let list = &lists[&blocks[*index].first];
        let is_summary = list.ids > 1 && list.ids == list.from_other_chapters;
        let style = |at: usize| {
            let block = &blocks[at];
            let has_box = block.checkbox().0.is_some();
            (
                definitions[at].as_ref().map(|it| it.style),
                has_box,
                block.is_remark(),
            )
        };
        // A list that defines nothing new, and is laid out otherwise, only cites.
        let is_heading = matches!(blocks[*index].shape, Shape::Heading(_));
        let cites = !list.defines && !is_heading && style(first) != style(*index);
        match &definitions[*index] {
            Some(found)
                if !is_summary
                    && !cites
                    && form(first).is_some()
                    && form(first) == form(*index) =>
            {
                repeats.push(Repeat {
                    name: found.name.clone(),
                    line: blocks[*index].line,
                    first_line: blocks[first].line,
                })
            }
            _ if key.kind == Kind::Task && (is_heading || style(*index).1) => {}
            _ => definitions[*index] = None,
        }
    }
    repeats
}

/// A translated `Requirement 2` looks like a `Phase 2`. Of such words in one document, the format's
/// own is meant, or else the one that counts furthest.
fn keep_one_keyword(definitions: &mut [Option<Definition>]) {
    let keyword = |found: &Definition| {
        let is_numbered = found.kind == Kind::Requirement && found.id.as_ref()?.family.is_empty();
        let word = found.name.split(|c: char| c.is_ascii_digit()).next()?;
        is_numbered.then(|| word.trim().to_lowercase())
    };
    let mut numbers: BTreeMap<String, HashSet<Id>> = BTreeMap::new();
    for found in definitions.iter().flatten() {
        if let Some(word) = keyword(found) {
            numbers.entry(word).or_default().extend(found.id.clone());
        }
    }
    let meant = numbers
        .into_iter()
        .max_by_key(|(word, numbers)| (word == "requirement", numbers.len()));
    for slot in definitions {
        slot.take_if(|found| {
            keyword(found)
                .zip(meant.as_ref())
                .is_some_and(|(word, (meant, _))| word != *meant)
        });
    }
}

/// The key of each definition that must be unique, and each block's chapter.
fn keys(blocks: &[Block], definitions: &[Option<Definition>]) -> (Vec<(usize, Key)>, Vec<usize>) {
    let (mut keys, mut chapters) = (Vec::new(), Vec::new());
    let (mut chapter, mut heading, mut item, mut numbering, mut last_task) = (0, 0, 0, 0, 0);
    for (index, (block, found)) in blocks.iter().zip(definitions).enumerate() {
        if let Shape::Heading(level) = block.shape {
            // A task that is a heading opens no new part of the plan.
            let is_task = found.as_ref().is_some_and(|it| it.kind == Kind::Task);
            heading = if is_task { heading } else { index };
            chapter = if level <= 2 { index } else { chapter };
        }
        chapters.push(chapter);
        let Some(found) = found
            .as_ref()
            .filter(|found| !found.name.is_empty() && found.kind != Kind::Scenario)
        else {
            continue;
        };
        let within = match (found.kind, &found.id) {
            (Kind::Task, _) => {
                // A plan that grew in parts may count from one in each.
                if last_task < heading && matches!(found.name.as_str(), "1" | "1.1") {
                    numbering = heading;
                }
                last_task = index;
                if found.name.starts_with(|c: char| c.is_ascii_digit()) {
                    numbering
                } else {
                    0
                }
            }
            // `AC-1` starts anew in each story, unlike `AC-2.1`.
            (Kind::Criterion, Some(id)) if id.numbers.len() == 1 => item.max(chapter),
            // So may a family of one letter, which often numbers the options or rules of a section.
            (_, Some(id)) if id.family.chars().count() == 1 => {
                if heading == index {
                    chapter
                } else {
                    heading
                }
            }
            // An OpenSpec change may name one requirement as both renamed and modified.
            (_, None) => chapter,
            _ => 0,
        };
        if matches!(found.kind, Kind::Story | Kind::Requirement) {
            item = index;
        }
        let name = found.id.clone().ok_or_else(|| found.name.clone());
        keys.push((
            index,
            Key {
                kind: found.kind,
                name,
                within,
            },
        ));
    }
    (keys, chapters)
}

/// How a definition is laid out. `None` where it may be only a sentence that starts with an id.
fn form<'b>(
    blocks: &'b [Block],
    index: usize,
    found: Option<&Definition>,
) -> Option<(Shape, bool, &'b str)> {
    let (block, found) = (&blocks[index], found?);
    match block.shape {
        Shape::Heading(_) => Some((block.shape, found.marked, "")),
        _ if !found.marked => None,
        Shape::Row => Some((Shape::Row, false, &blocks[block.first].text)),
        _ => Some((
            Shape::Paragraph,
            block.parent.is_some() && found.kind != Kind::Task,
            "",
        )),
    }
}
