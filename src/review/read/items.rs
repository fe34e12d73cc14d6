//! Gives every block of a document to one item: the one that it starts, else the one that it is
//! nested in or that the heading above it starts, else the text of its section.

use super::blocks::{Block, Shape};
use super::definition::{Definition, after};
use crate::review::delta::Part;
use crate::review::id::Id;
use crate::review::item::{Item, Kind, Scope};

/// `starts` gives the item that a block starts, if any.
pub fn items(
    blocks: &mut [Block],
    mut starts: impl FnMut(usize, &Block) -> Option<Item>,
) -> Vec<Item> {
    let mut reader = Reader {
        items: vec![Item::new(Kind::Text, "", 1)],
        headings: Vec::new(),
        part: Scope::Document,
        criteria: (0, 0),
    };
    for index in 0..blocks.len() {
        let block = &blocks[index];
        let started = starts(index, block);
        let nested_in = block.parent.map(|parent| blocks[parent].owner);
        blocks[index].owner = match block.shape {
            Shape::Heading(level) => reader.heading(level, block, started),
            _ => reader.content(block, nested_in, started),
        };
    }
    reader.items
}

impl Definition {
    pub fn into_item(self, line: usize) -> Item {
        let done = self.kind == Kind::Task && self.text.starts_with("[x]");
        Item {
            id: self.id,
            done,
            ..Item::new(self.kind, self.name, line).saying(self.text)
        }
    }
}

struct Reader {
    items: Vec<Item>,
    /// The open headings' levels, each with the item that takes what stands below it.
    headings: Vec<(usize, usize)>,
    part: Scope,
    /// The requirement whose numbered criteria are being read, and the last one's number.
    criteria: (usize, u32),
}

impl Reader {
    fn current(&self) -> usize {
        self.headings.last().map_or(0, |(_, item)| *item)
    }

    fn heading(&mut self, level: usize, block: &Block, started: Option<Item>) -> usize {
        let is_scenario = started
            .as_ref()
            .is_some_and(|item| item.kind == Kind::Scenario);
        while let Some(&(open, item)) = self.headings.last() {
            // A scenario is its requirement's, even with a heading of the same rank.
            if open < level || (is_scenario && self.items[item].kind == Kind::Requirement) {
                break;
            }
            self.headings.pop();
        }
        let around = self.current();
        let owner = match started {
            Some(item) => self.start(item, around),
            None if self.items[around].kind.is_promise()
                || self.items[around].kind == Kind::Task =>
            {
                self.extend(around, block)
            }
            None => {
                if level <= 2 {
                    self.part = Part::opened_by(&block.text)
                        .map_or(Scope::Document, |part| Scope::Part(part.to_string()));
                }
                self.items
                    .push(Item::new(Kind::Text, &block.text, block.line));
                self.items.len() - 1
            }
        };
        self.headings.push((level, owner));
        owner
    }

    fn content(&mut self, block: &Block, nested_in: Option<usize>, started: Option<Item>) -> usize {
        let around = nested_in.unwrap_or(self.current());
        let is_step = |item: &Item| {
            item.kind == Kind::Task && item.name.is_empty() && self.items[around].kind == Kind::Task
        };
        match started
            .filter(|item| !is_step(item))
            .or_else(|| self.criterion(block, around))
        {
            Some(item) => self.start(item, around),
            None => self.extend(around, block),
        }
    }

    /// A criterion without an id of its own: a numbered line below a story or below Kiro's
    /// `Requirement 2`, or an `Acceptance:` line below one of our requirements.
    fn criterion(&mut self, block: &Block, around: usize) -> Option<Item> {
        let Shape::Item(number) = block.shape else {
            return None;
        };
        let parent = &self.items[around];
        let mut item = Item::new(Kind::Criterion, "", block.line).within(Scope::Parent);
        if let (Kind::Requirement, Some(text)) = (parent.kind, after("acceptance:", &block.text)) {
            return Some(item.saying(text));
        }
        let written = number.filter(|_| block.parent.is_none())?;
        match parent.id.as_ref().filter(|id| id.family.is_empty()) {
            Some(id) => {
                let last = if self.criteria.0 == around {
                    self.criteria.1
                } else {
                    0
                };
                // Markdown lets every line of a list be `1.`.
                let number = if written == 1 {
                    last.saturating_add(1)
                } else {
                    written
                };
                self.criteria = (around, number.max(last));
                let numbers: Vec<_> = id
                    .numbers
                    .iter()
                    .chain([&number])
                    .map(u32::to_string)
                    .collect();
                item.name = numbers.join(".");
                item.id = Some(Id::new("", &item.name));
            }
            None if parent.kind == Kind::Story => {}
            None => return None,
        }
        Some(item.saying(&block.text))
    }

    fn start(&mut self, mut item: Item, around: usize) -> usize {
        item.parent = (self.items[around].kind != Kind::Text).then_some(around);
        let counts_anew = item.kind == Kind::Criterion
            && item.id.as_ref().is_some_and(|id| id.numbers.len() == 1);
        if item.parent.is_some() && (item.kind == Kind::Scenario || counts_anew) {
            item.scope = Scope::Parent;
        } else if item.scope == Scope::Document {
            item.scope = self.part.clone();
        }
        self.items.push(item);
        self.items.len() - 1
    }

    fn extend(&mut self, owner: usize, block: &Block) -> usize {
        let item = &mut self.items[owner];
        if !block.text.is_empty() {
            item.parts.push(block.text.clone());
        } else if block.shape == Shape::Other {
            // A comment on a line of its own is shown, since it hides from the rendered page.
            let foreign = block.comments.iter().filter(|comment| !comment.has("spec"));
            item.parts.extend(foreign.map(ToString::to_string));
        }
        owner
    }
}
