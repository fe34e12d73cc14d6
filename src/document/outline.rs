//! The top-level blocks of a Markdown file and their list items, as plain text with byte offsets.
//!
//! Headings count only at the top level, so that one in a quote, a list or a fence is no section.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::Comment;
use crate::encoding::line_at;
use crate::error::{Error, Result};

/// The deepest nesting of lists, quotes and emphasis that is read.
pub const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Heading(usize),
    Paragraph,
    List,
    Item,
    /// HTML, which is how a comment on a line of its own is parsed.
    Html,
    Code,
    /// Only from [`parse_in_full`], like its rows, whose cells are joined by ` | `.
    Table,
    Row,
    /// A quote, table or rule.
    #[default]
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub kind: Kind,
    /// The words, without emphasis, links' targets or comments. Code spans keep their backticks,
    /// and wrapped lines are joined. An item's text leaves out its children's.
    pub text: String,
    pub comments: Vec<Comment>,
    /// A list's items, or an item's children.
    pub items: Vec<Block>,
    /// Whether an item's box is ticked, if it has one.
    pub checked: Option<bool>,
    /// Whole lines, with the last line end and without blank lines after it.
    pub span: Range<usize>,
    pub line: usize,
}

/// The blocks of `source`, which messages call `name`. Front matter is passed over.
pub fn parse(name: &str, source: &str) -> Result<Vec<Block>> {
    parse_mended(name, source, |_| None)
}

/// Gives the Markdown that a line's author meant, where the line itself is not quite that.
pub(super) type Mend = fn(&str) -> Option<String>;

/// Like [`parse`], with each line read as `mend` gives it. Spans are still those of `source`.
pub(super) fn parse_mended(name: &str, source: &str, mend: Mend) -> Result<Vec<Block>> {
    let [blocks] = build(name, &Body::of(source, mend), [Builder::default()])?;
    Ok(blocks)
}

/// What [`parse_mended`] and [`parse_in_full`] give, from one pass over the Markdown.
pub(super) fn parse_both(name: &str, source: &str, mend: Mend) -> Result<[Vec<Block>; 2]> {
    build(
        name,
        &Body::of(source, mend),
        [Builder::default(), Builder::full()],
    )
}

/// Like [`parse`], with nothing left out that says something: line ends, links' targets and
/// `~~` stay in the text, and tables and an item's code become blocks of their own.
pub fn parse_in_full(name: &str, source: &str) -> Result<Vec<Block>> {
    let [blocks] = build(name, &Body::of(source, |_| None), [Builder::full()])?;
    Ok(blocks)
}

fn build<const N: usize>(
    name: &str,
    body: &Body,
    mut builders: [Builder; N],
) -> Result<[Vec<Block>; N]> {
    let options =
        Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES;
    for (event, range) in Parser::new_ext(&body.text, options).into_offset_iter() {
        for builder in &mut builders {
            if matches!(event, Event::Start(_)) && builder.tags.len() >= MAX_DEPTH {
                let fault = format!("nested deeper than the limit of {MAX_DEPTH} levels");
                return Err(Error::at(name, body.locate(range).1, fault)
                    .hint("Flatten the lists or quotes there."));
            }
            builder.take(&event, || body.locate(range.clone()));
        }
    }
    Ok(builders.map(|builder| builder.blocks))
}

#[derive(Default)]
struct Builder {
    blocks: Vec<Block>,
    open: Vec<Block>,
    /// For each open tag, whether it opened a block of ours.
    tags: Vec<bool>,
    /// An HTML block arrives a line at a time.
    html: String,
    full: bool,
    /// The targets of the open links.
    targets: Vec<String>,
    /// How many cells of the current row have begun.
    cells: usize,
}

impl Builder {
    fn full() -> Self {
        Self {
            full: true,
            ..Self::default()
        }
    }

    fn take(&mut self, event: &Event, locate: impl Fn() -> (Range<usize>, usize)) {
        match event {
            Event::Start(tag) => {
                let kind = self.kind_of(tag, self.tags.is_empty());
                self.tags.push(kind.is_some());
                self.start_markup(tag);
                if let Some(kind) = kind {
                    self.open(kind, locate());
                }
            }
            &Event::End(tag) => {
                self.end_markup(tag);
                if matches!(
                    tag,
                    TagEnd::Paragraph | TagEnd::TableCell | TagEnd::Heading(_)
                ) {
                    self.space();
                }
                if tag == TagEnd::HtmlBlock {
                    self.end_html();
                }
                if self.tags.pop() == Some(true) {
                    self.close();
                }
            }
            Event::Rule if self.tags.is_empty() => {
                self.open(Kind::Other, locate());
                self.close();
            }
            other => self.inline(other),
        }
    }

    fn kind_of(&self, tag: &Tag, top_level: bool) -> Option<Kind> {
        match tag {
            Tag::Table(_) if self.full => return Some(Kind::Table),
            Tag::TableHead | Tag::TableRow if self.full => return Some(Kind::Row),
            Tag::CodeBlock(_) if self.full => return Some(Kind::Code),
            _ => {}
        }
        if !top_level {
            let in_list = self
                .open
                .first()
                .is_some_and(|block| block.kind == Kind::List);
            return (in_list && *tag == Tag::Item).then_some(Kind::Item);
        }
        Some(match tag {
            Tag::Heading { level, .. } => Kind::Heading(*level as usize),
            Tag::Paragraph => Kind::Paragraph,
            Tag::List(_) => Kind::List,
            Tag::HtmlBlock => Kind::Html,
            Tag::CodeBlock(_) => Kind::Code,
            _ => Kind::Other,
        })
    }

    fn open(&mut self, kind: Kind, (span, line): (Range<usize>, usize)) {
        self.open.push(Block {
            kind,
            span,
            line,
            ..Block::default()
        });
    }

    fn close(&mut self) {
        let Some(mut block) = self.open.pop() else {
            return;
        };
        block.text = block.text.trim().to_owned();
        self.open
            .last_mut()
            .map_or(&mut self.blocks, |parent| &mut parent.items)
            .push(block);
    }

    fn start_markup(&mut self, tag: &Tag) {
        match tag {
            Tag::Link {
                dest_url,
                link_type,
                ..
            }
            | Tag::Image {
                dest_url,
                link_type,
                ..
            } => {
                let is_own_text = matches!(link_type, LinkType::Autolink | LinkType::Email);
                self.markup(if is_own_text { "" } else { "[" });
                self.targets.push(if is_own_text {
                    String::new()
                } else {
                    format!("]({dest_url})")
                });
            }
            Tag::Strikethrough => self.markup("~~"),
            Tag::TableHead | Tag::TableRow => self.cells = 0,
            Tag::TableCell => {
                self.markup(if self.cells > 0 { "| " } else { "" });
                self.cells += 1;
            }
            _ => {}
        }
    }

    fn end_markup(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Link | TagEnd::Image => {
                let target = self.targets.pop().unwrap_or_default();
                self.markup(&target);
            }
            TagEnd::Strikethrough => self.markup("~~"),
            _ => {}
        }
    }

    fn markup(&mut self, text: &str) {
        if let Some(block) = self.open.last_mut().filter(|_| self.full) {
            block.text.push_str(text);
        }
    }

    fn space(&mut self) {
        if let Some(block) = self
            .open
            .last_mut()
            .filter(|block| !block.text.ends_with(' '))
        {
            block.text.push(' ');
        }
    }

    fn inline(&mut self, event: &Event) {
        let Some(block) = self.open.last_mut() else {
            return;
        };
        match event {
            Event::Text(text) => block.text.push_str(text),
            Event::Code(code) => block.text.extend(["`", code, "`"]),
            Event::Html(html) => self.html.push_str(html),
            Event::InlineHtml(html) => add_html(block, html),
            Event::TaskListMarker(checked) => block.checked = Some(*checked),
            Event::SoftBreak | Event::HardBreak if self.full => block.text.push('\n'),
            _ => self.space(),
        }
    }

    fn end_html(&mut self) {
        let html = std::mem::take(&mut self.html);
        self.space();
        if let Some(block) = self.open.last_mut() {
            add_html(block, &html);
        }
    }
}

/// Comments are set apart. Other HTML is most often prose such as `Vec<T>`, so it stays text.
fn add_html(block: &mut Block, html: &str) {
    let mut rest = html;
    while let Some((before, (body, after))) = rest
        .split_once("<!--")
        .and_then(|(before, open)| Some((before, open.split_once("-->")?)))
    {
        block.text.push_str(before);
        block.comments.push(Comment::parse(body));
        rest = after;
    }
    block.text.push_str(rest);
}

/// What the parser sees: the source after its front matter, with non-breaking spaces made plain,
/// since one after a `#` or a `-` would hide the structure that its author saw.
struct Body {
    text: String,
    /// How many lines the front matter has.
    skipped: usize,
    /// For each line after those, where it starts in `text` and where it stands in the source.
    lines: Vec<(usize, Range<usize>)>,
}

impl Body {
    fn of(source: &str, mend: Mend) -> Self {
        let mut at = body_start(source);
        let mut body = Self {
            text: String::with_capacity(source.len()),
            skipped: line_at(source, at) - 1,
            lines: Vec::new(),
        };
        for line in source[at..].split_inclusive('\n') {
            body.lines.push((body.text.len(), at..at + line.len()));
            at += line.len();
            let content = line.lines().next().unwrap_or_default();
            // A lone carriage return would end a line for the parser, but not for git.
            let plain: Cow<str> = if content.contains('\r') || content.contains('\u{A0}') {
                content.replace(['\u{A0}', '\r'], " ").into()
            } else {
                content.into()
            };
            body.text.push_str(&mend(&plain).map_or(plain, Cow::Owned));
            body.text.push_str(&line[content.len()..]);
        }
        body
    }

    /// The whole source lines that a range of `text` has content on, and the first one's number.
    fn locate(&self, range: Range<usize>) -> (Range<usize>, usize) {
        let content = self.text.get(range.clone()).unwrap_or_default();
        let first = range.start + (content.len() - content.trim_ascii_start().len());
        let last = (range.start + content.trim_ascii_end().len())
            .saturating_sub(1)
            .max(first);
        // There is a line at 0, or the parser would have found nothing to locate.
        let [first, last] = [first, last]
            .map(|offset| self.lines.partition_point(|(start, _)| *start <= offset) - 1);
        let span = self.lines[first].1.start..self.lines[last].1.end;
        (span, self.skipped + first + 1)
    }
}

/// Where the Markdown starts, after any byte order mark and front matter.
pub fn body_start(source: &str) -> usize {
    let bom = source.len() - source.trim_start_matches('\u{FEFF}').len();
    let mut lines = source[bom..].split_inclusive('\n');
    let Some(opening) = lines
        .next()
        .filter(|line| matches!(line.trim_end(), "---" | "+++"))
    else {
        return bom;
    };
    let mut end = bom + opening.len();
    for line in lines {
        let is_first = end == bom + opening.len();
        end += line.len();
        if line.trim_end() == opening.trim_end() {
            return end;
        }
        // A rule above ordinary Markdown is no front matter.
        if is_first && !line.contains([':', '=']) {
            break;
        }
    }
    bom
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_are_whole_lines_of_the_source() {
        let source = "---\na: b\n---\n##\u{A0}Title\r\n\r\n* **Key**: one\n  two <!-- id -->\n\t- child\n\n> # quoted\n";
        let blocks = parse("f", source).unwrap();
        let kinds: Vec<_> = blocks.iter().map(|block| block.kind).collect();
        assert_eq!(kinds, [Kind::Heading(2), Kind::List, Kind::Other]);
        assert_eq!(&source[blocks[0].span.clone()], "##\u{A0}Title\r\n");
        let item = &blocks[1].items[0];
        assert_eq!((item.text.as_str(), item.line), ("Key: one two", 6));
        assert_eq!(item.comments, [Comment::of(&["id"])]);
        assert_eq!(&source[item.items[0].span.clone()], "\t- child\n");
    }

    #[test]
    fn deep_nesting_is_refused() {
        let error = parse("f", &format!("\n{}x", "- ".repeat(10_000))).unwrap_err();
        assert!(error.message.starts_with("f:2: nested deeper"), "{error}");
    }
}
