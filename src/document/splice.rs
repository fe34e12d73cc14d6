//! Replaces whole lines of a text, in its own line ends, and leaves every other byte alone.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::outline::Block;
use super::{Comment, escape};
use crate::encoding::line_end;

/// A list item as it is written: one line of Markdown, and the items below it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Bullet {
    pub line: String,
    pub children: Vec<Bullet>,
}

impl Bullet {
    pub fn new(text: &str, comment: &Comment, children: Vec<Bullet>) -> Self {
        let line = if comment.is_empty() {
            escape(text)
        } else {
            format!("{} {comment}", escape(text))
        };
        Self { line, children }
    }

    /// Lines for `bullets`, each opening with `prefix`, such as `"  - "`.
    pub fn render(bullets: &[Self], prefix: &str) -> String {
        let nested = child_prefix(prefix);
        bullets
            .iter()
            .map(|bullet| {
                format!(
                    "{prefix}{}\n{}",
                    bullet.line,
                    Self::render(&bullet.children, &nested)
                )
            })
            .collect()
    }
}

fn child_prefix(prefix: &str) -> String {
    let indent: String = prefix
        .chars()
        .map(|c| if c == '\t' { c } else { ' ' })
        .collect();
    format!(
        "{indent}{} ",
        prefix.chars().find(|c| "*+".contains(*c)).unwrap_or('-')
    )
}

/// Changes to one text, applied together.
pub(super) struct Splice<'a> {
    text: &'a str,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Splice<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            edits: Vec::new(),
        }
    }

    pub fn replace(&mut self, span: Range<usize>, lines: String) {
        self.edits.push((span, lines));
    }

    /// Adds a block at the start of a line, set off by blank lines.
    pub fn insert_block(&mut self, at: usize, block: &str) {
        let (before, after) = self.text.split_at(at);
        let lead = if before.lines().next_back().is_none_or(is_blank) {
            ""
        } else {
            "\n"
        };
        // An indented line that follows would otherwise join a list.
        let indented = after
            .lines()
            .find(|line| !is_blank(line))
            .is_some_and(|line| line.starts_with([' ', '\t']));
        let fence = if indented
            && block
                .lines()
                .next_back()
                .is_some_and(|line| line.trim_start().starts_with(['-', '*', '+']))
        {
            "\n<!-- -->\n"
        } else {
            ""
        };
        let tail = if after.lines().next().is_none_or(is_blank) {
            ""
        } else {
            "\n"
        };
        self.replace(
            at..at,
            format!("{lead}{}\n{fence}{tail}", block.trim_end_matches('\n')),
        );
    }

    /// Removes a block, and the blank line that set it off.
    pub fn remove_block(&mut self, span: Range<usize>) {
        let before = self.text[..span.start]
            .split_inclusive('\n')
            .next_back()
            .filter(|line| is_blank(line));
        let stands_alone = self.text[span.end..].lines().next().is_none_or(is_blank);
        let blank = before.filter(|_| stands_alone).map_or(0, str::len);
        self.replace(span.start - blank..span.end, String::new());
    }

    /// Makes a block be `wanted`: replaced or removed where it stands, or else added at `at`.
    pub fn set_block(&mut self, span: Option<Range<usize>>, at: usize, wanted: Option<String>) {
        match (span, wanted) {
            (Some(span), Some(block)) => self.replace(span, block + "\n"),
            (Some(span), None) => self.remove_block(span),
            (None, Some(block)) => self.insert_block(at, &block),
            (None, None) => {}
        }
    }

    /// Like [`Self::set_block`], for our comment with `word` in it. What a person wrote beside it
    /// stays.
    pub fn set_comment(
        &mut self,
        (span, word): (Option<Range<usize>>, &str),
        at: usize,
        wanted: Option<Comment>,
    ) {
        let wanted = wanted.map(|comment| comment.to_string());
        let lines = self.text[span.clone().unwrap_or_default()].replace("\r\n", "\n");
        let beside = lines.match_indices("<!--").find_map(|(start, open)| {
            let (body, after) = lines[start + open.len()..].split_once("-->")?;
            let comment = Comment::parse(body);
            (comment.has("spec") && comment.has(word)).then_some((&lines[..start], after))
        });
        match (span, beside) {
            (Some(span), Some((before, after))) if !is_blank(before) || !is_blank(after) => {
                self.replace(span, [before, &wanted.unwrap_or_default(), after].concat());
            }
            (span, _) => self.set_block(span, at, wanted),
        }
    }

    /// Turns `items`, which read as `old`, into `new`. An item that is in both keeps its bytes.
    pub fn reconcile(&mut self, items: &[Block], old: &[Bullet], new: &[Bullet]) {
        let Some(first) = items.first() else { return };
        let lines = |bullets: &[Bullet]| {
            bullets
                .iter()
                .map(|bullet| bullet.line.clone())
                .collect::<Vec<_>>()
        };
        for operation in capture_diff_slices(Algorithm::Myers, &lines(old), &lines(new)) {
            let (tag, gone, added) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                for (was, is) in gone
                    .zip(added)
                    .filter(|&(was, is)| old[was].children != new[is].children)
                {
                    self.reconcile_children(&items[was], &old[was].children, &new[is].children);
                }
                continue;
            }
            let (neighbour, at) = match (items[gone.clone()].first(), items[..gone.start].last()) {
                (Some(replaced), _) => (replaced, replaced.span.start),
                (None, Some(previous)) => (previous, previous.span.end),
                (None, None) => (first, first.span.start),
            };
            self.replace(at..at, Bullet::render(&new[added], &self.prefix(neighbour)));
            for item in &items[gone] {
                self.remove_block(item.span.clone());
            }
        }
    }

    fn reconcile_children(&mut self, item: &Block, old: &[Bullet], new: &[Bullet]) {
        if item.items.is_empty() {
            self.replace(
                item.span.end..item.span.end,
                Bullet::render(new, &child_prefix(&self.prefix(item))),
            );
        }
        self.reconcile(&item.items, old, new);
    }

    /// An item's indent, its bullet, and the gap after that, which sets its children's indent.
    fn prefix(&self, item: &Block) -> String {
        let line = self.text[item.span.clone()].replace(['\u{A0}', '\r'], " ");
        let content = line.trim_start();
        let bullet = content.split(char::is_whitespace).next().unwrap_or("-");
        let rest = &content[bullet.len()..];
        let words = rest.trim_start_matches([' ', '\t']);
        // A wider gap starts a code block, and one before the line's end counts for nothing.
        let gap = Some(&rest[..rest.len() - words.len()])
            .filter(|gap| ["\t", "  ", "   ", "    "].contains(gap) && !words.starts_with('\n'))
            .unwrap_or(" ");
        format!("{}{bullet}{gap}", &line[..line.len() - content.len()])
    }

    pub fn apply(mut self) -> String {
        let line_end = line_end(self.text);
        self.edits.sort_by_key(|(span, _)| (span.start, span.end));
        let mut result = String::with_capacity(self.text.len());
        let mut done = 0;
        for (span, lines) in &self.edits {
            result.push_str(&self.text[done..span.start.max(done)]);
            if !lines.is_empty() && !result.is_empty() && !result.ends_with('\n') {
                result.push_str(line_end);
            }
            result.push_str(&lines.replace('\n', line_end));
            done = done.max(span.end);
        }
        result + &self.text[done..]
    }
}

/// As the outline reads it. To Markdown, other wide spaces are text.
fn is_blank(line: &str) -> bool {
    line.chars()
        .all(|c| matches!(c, ' ' | '\t' | '\r' | '\n' | '\u{A0}'))
}
