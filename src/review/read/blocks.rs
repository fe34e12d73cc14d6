//! A document's outline as one flat list, in the order of its lines.

use std::ops::Range;

use crate::document::Comment;
use crate::document::outline::{self, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Heading(usize),
    Paragraph,
    /// A list item, with its number as written if the list is ordered.
    Item(Option<u32>),
    /// A table row, whose cells are joined by ` | `.
    Row,
    /// Front matter too.
    Code,
    /// A quote, or HTML.
    Other,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub shape: Shape,
    /// One line with single spaces, except in code. A ticked box starts it as `[x] `.
    pub text: String,
    pub comments: Vec<Comment>,
    pub line: usize,
    /// Its lines in the source, those of its children included.
    pub span: Range<usize>,
    /// The list item that it stands in.
    pub parent: Option<usize>,
    /// The first block of its list or table, or else itself.
    pub first: usize,
    /// The item that it is part of.
    pub owner: usize,
    /// It stands in a section that only speaks of items, such as a list of risks or questions.
    pub aside: bool,
}

impl Block {
    /// Whether its box is ticked, if it has one, and the text after the box.
    pub fn checkbox(&self) -> (Option<bool>, &str) {
        match split_box(&self.text).filter(|_| matches!(self.shape, Shape::Item(_))) {
            // Kiro marks an optional task with a star.
            Some((mark, rest)) => (Some(mark == 'x'), rest.trim_start_matches(['*', ' '])),
            None => (None, &self.text),
        }
    }

    pub fn asks(&self) -> bool {
        self.text.ends_with(['?', '？'])
    }

    /// Whether it is a question, or stands among notes.
    pub fn is_remark(&self) -> bool {
        self.aside || self.asks()
    }

    pub fn first_line<'s>(&self, source: &'s str) -> &'s str {
        source[self.span.clone()].lines().next().unwrap_or_default()
    }
}

/// The mark in the box with which `text` starts, and the rest. Any tick is given as `x`. Tools
/// take `[]`, `[ x]` and any sign, such as Kiro's `[-]` for a task under way.
pub fn split_box(text: &str) -> Option<(char, &str)> {
    let inside = text.strip_prefix('[')?;
    let end = inside.bytes().take(8).position(|byte| byte == b']')?;
    let (mut marks, rest) = (inside[..end].trim().chars(), &inside[end + 1..]);
    let mark = match (marks.next(), marks.next()) {
        _ if rest.starts_with('(') => return None,
        (None, _) => ' ',
        (Some('x' | 'X' | '✓' | '✔' | '✅'), None) => 'x',
        (Some(sign), None) if sign.is_ascii_punctuation() => sign,
        _ => return None,
    };
    Some((mark, rest))
}

/// Marks the blocks below each heading that `is_aside` takes. The title never counts.
pub fn mark_asides(blocks: &mut [Block], is_aside: impl Fn(&str) -> bool) {
    let mut open = None;
    for block in blocks {
        if let Shape::Heading(level) = block.shape {
            open = open.filter(|open| *open < level);
            open = open.or((level > 1 && is_aside(&block.text)).then_some(level));
        }
        block.aside = open.is_some();
    }
}

/// Given the text above a line and the line: whether its author meant it as an item, though
/// Markdown joins the two. It then becomes a paragraph of its own.
type StandsAlone<'a> = &'a dyn Fn(&str, &str) -> bool;

pub fn flatten(
    source: &str,
    outline: Vec<outline::Block>,
    stands_alone: StandsAlone,
) -> Vec<Block> {
    let mut flat = Flattener {
        source,
        stands_alone,
        blocks: Vec::new(),
    };
    let span = 0..outline::body_start(source);
    let text = source[span.clone()]
        .trim_matches(['\u{FEFF}', '-', '+', ' ', '\r', '\n'])
        .replace('\u{A0}', " ");
    let front_matter = outline::Block {
        kind: Kind::Code,
        text,
        span,
        line: 1,
        ..Default::default()
    };
    for block in std::iter::once(front_matter).chain(outline) {
        flat.add(block, None, None);
    }
    flat.blocks
}

struct Flattener<'a> {
    source: &'a str,
    stands_alone: StandsAlone<'a>,
    blocks: Vec<Block>,
}

impl Flattener<'_> {
    fn add(&mut self, mut block: outline::Block, parent: Option<usize>, first: Option<usize>) {
        let children = std::mem::take(&mut block.items);
        let index = self.blocks.len();
        let shape = match block.kind {
            Kind::Heading(level) => Shape::Heading(level),
            Kind::Paragraph => Shape::Paragraph,
            Kind::Item => Shape::Item(list_number(&self.source[block.span.clone()])),
            Kind::Row => Shape::Row,
            Kind::Code => Shape::Code,
            Kind::List | Kind::Table | Kind::Html | Kind::Other => Shape::Other,
        };
        let is_item = block.kind == Kind::Item;
        if is_item || !block.text.is_empty() || !block.comments.is_empty() {
            self.push(shape, block, parent, first.unwrap_or(index));
        }
        let first = self.blocks.len();
        for child in children {
            self.add(
                child,
                if is_item { Some(index) } else { parent },
                Some(first),
            );
        }
    }

    fn push(&mut self, shape: Shape, block: outline::Block, parent: Option<usize>, first: usize) {
        let text = match block.checked {
            Some(true) => "[x]",
            Some(false) => "[ ]",
            None => "",
        };
        let outline::Block {
            comments,
            line,
            span,
            ..
        } = block;
        let mut open = Block {
            shape,
            text: text.to_owned(),
            comments,
            line,
            span,
            parent,
            first,
            owner: 0,
            aside: false,
        };
        if shape == Shape::Code {
            open.text = block
                .text
                .lines()
                .map(str::trim_end)
                .collect::<Vec<_>>()
                .join("\n");
            return self.blocks.push(open);
        }
        let splits = matches!(shape, Shape::Paragraph | Shape::Item(_));
        let mut starts = self.source[open.span.clone()]
            .match_indices('\n')
            .map(|(at, _)| at + 1);
        let whole = open.span.clone();
        for (offset, words) in block.text.lines().enumerate() {
            let start = if offset > 0 { starts.next() } else { None };
            if let Some(start) = start.filter(|_| splits && (self.stands_alone)(&open.text, words))
            {
                let next = Block {
                    shape: Shape::Paragraph,
                    text: String::new(),
                    comments: Vec::new(),
                    line: line + offset,
                    span: whole.start + start..whole.end,
                    ..open
                };
                open.span.end = next.span.start;
                self.blocks.push(std::mem::replace(&mut open, next));
            }
            append_words(&mut open.text, words);
        }
        self.blocks.push(open);
    }
}

/// With single spaces, which most lines have already.
fn append_words(text: &mut String, line: &str) {
    let mut append = |words: &str| {
        if !text.is_empty() && !words.is_empty() {
            text.push(' ');
        }
        text.push_str(words);
    };
    // With no early exit, the test runs on many bytes at once.
    let is_odd = line
        .bytes()
        .fold(false, |odd, byte| odd | !matches!(byte, b' '..=b'~'));
    if !is_odd && !line.contains("  ") {
        append(line.trim_ascii());
    } else {
        line.split_whitespace().for_each(append);
    }
}

fn list_number(source: &str) -> Option<u32> {
    let marker = source.trim_start();
    marker[..marker.find(|c: char| !c.is_ascii_digit())?]
        .parse()
        .ok()
}
