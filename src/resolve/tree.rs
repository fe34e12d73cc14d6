//! One version of a file as a tree of sections, items and rows, which together hold every byte.

use super::ids;
use crate::document::outline::{self, Block, Kind};
use crate::document::{Comment, Generated, Ledger, Marker, Origin, digest, item_sum, split_label};
use crate::error::Result;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    /// A heading or a label such as `**Guards:**`, whose children stand below it.
    Section,
    Item,
    /// A comment of ours on a line of its own, other than a note.
    Comment,
    /// A change to the ledger, which stands directly above its item.
    Note,
    Table,
    Row,
    #[default]
    Text,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub shape: Shape,
    /// The blank lines above it, and the shape of the block above those.
    pub lead: String,
    pub follows: Option<Shape>,
    /// Its own lines, without its children's.
    pub head: String,
    pub children: Vec<Node>,
    /// What `head` says, without styling, wrapping, a tick or our comments.
    pub words: String,
    /// What it is, whatever it says: an id, a decision's topic, or which of our comments.
    pub name: Option<String>,
    /// Such as `FR-1` or `2.3`.
    pub id: Option<String>,
    pub label: String,
    pub is_ticked: bool,
    /// Set if it is still as we wrote it, to its key in the ledger.
    pub generated: Option<String>,
    pub comment: Comment,
}

pub(super) struct Tree {
    pub nodes: Vec<Node>,
    pub ledger: Option<Ledger>,
}

/// The rank of a label among the headings: it holds only the items that follow it.
const LABEL: usize = 7;

impl Tree {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let ledger = Generated::read(name, text)?.ledger;
        let blocks = outline::parse(name, text)?.into_iter();
        let blocks = blocks.flat_map(|block| match block.kind {
            Kind::List => block.items,
            _ => vec![block],
        });
        let mut builder = Builder::default();
        let mut done = 0;
        for block in blocks {
            let start = block.span.start.max(done);
            let end = block.span.end.max(start);
            let lead = builder.between(&text[done..start]);
            let mut node = node(text, &block, start..end);
            let sum = item_sum(&block);
            let key = ledger.as_ref().and_then(|ledger| ledger.key_of(&sum));
            node.identify(&block, key, builder.in_stage());
            builder.add(Node { lead, ..node }, &block);
            done = end;
        }
        builder.between(&text[done..]);
        builder.close(0);
        Ok(Self {
            nodes: builder.top,
            ledger,
        })
    }

    /// Every node, parents first.
    pub fn all(&self) -> Vec<&Node> {
        self.nodes.iter().flat_map(Node::all).collect()
    }
}

#[derive(Default)]
struct Builder {
    top: Vec<Node>,
    /// The sections that are still open, each with its rank.
    open: Vec<(usize, Node)>,
    last: Option<Shape>,
}

impl Builder {
    /// Front matter and link definitions are in no block. Gives the blank lines that are left.
    fn between(&mut self, gap: &str) -> String {
        let lines: Vec<_> = gap.split_inclusive('\n').collect();
        let mut lead = String::new();
        for run in lines.chunk_by(|a, b| a.trim().is_empty() == b.trim().is_empty()) {
            let text = run.concat();
            if text.trim().is_empty() {
                lead = text;
            } else {
                let lead = std::mem::take(&mut lead);
                self.add(
                    Node {
                        lead,
                        ..Node::of(Shape::Text, &text)
                    },
                    &Block::default(),
                );
            }
        }
        lead
    }

    /// Whether an item here would be a decision.
    fn in_stage(&self) -> bool {
        self.open.last().is_some_and(|(rank, section)| {
            *rank < LABEL && section.words.to_lowercase().contains("interview")
        })
    }

    fn add(&mut self, mut node: Node, block: &Block) {
        node.follows = self.last.replace(node.shape);
        let rank = match (block.kind, node.shape) {
            (Kind::Heading(level), _) => level,
            _ if Ledger::is_ledger(&node.comment) => 0,
            (_, Shape::Item | Shape::Comment | Shape::Note) => usize::MAX,
            _ => LABEL,
        };
        self.close(rank);
        match node.shape {
            Shape::Section => self.open.push((rank, node)),
            _ => self.push(node),
        }
    }

    fn close(&mut self, rank: usize) {
        while let Some((_, section)) = self.open.pop_if(|(own, _)| *own >= rank) {
            self.push(section);
        }
    }

    fn push(&mut self, node: Node) {
        let parent = self.open.last_mut().map(|(_, it)| &mut it.children);
        parent.unwrap_or(&mut self.top).push(node);
    }
}

fn node(text: &str, block: &Block, span: std::ops::Range<usize>) -> Node {
    let body = &text[span.clone()];
    let is_ours = |comment: &Comment| comment.words.first().is_some_and(|word| word == "spec");
    let shape = match (block.kind, &block.comments[..]) {
        (Kind::Heading(_), _) => Shape::Section,
        (Kind::Paragraph, _) if body.starts_with("**") && block.text.ends_with(':') => {
            Shape::Section
        }
        (Kind::Item, _) => Shape::Item,
        (Kind::Html, [only]) if block.text.is_empty() && is_ours(only) => match only.has("rewrote")
        {
            true => Shape::Note,
            false => Shape::Comment,
        },
        (Kind::Other, _) if body.starts_with('|') => Shape::Table,
        _ => Shape::Text,
    };
    let (mut children, mut own) = (Vec::new(), body.len());
    if shape == Shape::Table {
        own = body.split_inclusive('\n').take(2).map(str::len).sum();
        children.extend(body[own..].split_inclusive('\n').map(|line| Node {
            label: line.split('|').nth(1).unwrap_or_default().trim().to_owned(),
            id: ids::defined_by(line).map(str::to_owned),
            ..Node::of(Shape::Row, line)
        }));
    }
    // A child runs up to the next, so whatever follows a nested list stays with its last item.
    let mut end = span.end;
    for child in block.items.iter().rev() {
        if (span.start + 1..end).contains(&child.span.start) {
            children.insert(0, node(text, child, child.span.start..end));
            end = child.span.start;
            own = end - span.start;
        }
    }
    Node {
        children,
        id: ids::defined_by(body).map(str::to_owned),
        label: split_label(&block.text).0.to_lowercase(),
        is_ticked: block.checked == Some(true),
        comment: block.comments.first().cloned().unwrap_or_default(),
        ..Node::of(shape, &body[..own])
    }
}

impl Node {
    pub fn of(shape: Shape, head: &str) -> Self {
        Self {
            shape,
            words: words(head),
            head: match head.ends_with('\n') {
                true => head.to_owned(),
                false => format!("{head}\n"),
            },
            ..Self::default()
        }
    }

    /// Gives a block its name, and notes whether we wrote it.
    fn identify(&mut self, block: &Block, key: Option<&str>, in_stage: bool) {
        self.generated = key.map(str::to_owned);
        self.name = match self.shape {
            Shape::Comment | Shape::Note => Some(comment_name(&self.comment)),
            Shape::Item if in_stage && !self.label.is_empty() => Some(self.label.clone()),
            Shape::Text if self.label == "summary" => {
                let sum = digest(split_label(&block.text).1);
                let is_intact = self.comment.get("sum") == Some(&sum);
                self.generated = self.generated.take().or(is_intact.then(String::new));
                Some(self.label.clone())
            }
            _ => self.id.clone().or(self.generated.clone()),
        };
    }

    /// The stage marker that it is, if it is one.
    pub fn marker(&self) -> Option<Marker> {
        self.comment.words.get(2)?.parse().ok()
    }

    pub fn all(&self) -> Vec<&Self> {
        let below = self.children.iter().flat_map(Self::all);
        std::iter::once(self).chain(below).collect()
    }

    /// Whether both say the same throughout, ticks aside.
    pub fn says_the_same(&self, other: &Self) -> bool {
        let content = |node| {
            let all = Self::all(node).into_iter();
            all.filter(|it| it.shape != Shape::Note).map(|it| &it.words)
        };
        content(self).eq(content(other))
    }

    /// Its lines and its children's.
    pub fn text(&self) -> String {
        let mut text = String::new();
        self.write(&mut text, &mut None);
        text
    }

    /// Its lines as a person reads them.
    pub fn shown(&self) -> String {
        let text = without_our_comments(&self.text());
        let lines = text.lines().map(str::trim_end).filter(|it| !it.is_empty());
        Vec::from_iter(lines).join("\n")
    }

    /// A node that follows a block of another shape than before gets the blank line that suits.
    fn write(&self, text: &mut String, last: &mut Option<Shape>) {
        text.push_str(match (*last, self.shape) {
            (None, _) => "",
            _ if *last == self.follows => &self.lead,
            (Some(Shape::Item | Shape::Note), Shape::Item | Shape::Note) => "",
            _ => "\n",
        });
        text.push_str(&self.head);
        *last = Some(self.shape);
        for child in &self.children {
            match self.shape {
                Shape::Section => child.write(text, last),
                _ => child.write(text, &mut None),
            }
        }
    }
}

pub(super) fn render(nodes: &[Node]) -> String {
    let (mut text, mut last) = (String::new(), None);
    for node in nodes {
        node.write(&mut text, &mut last);
    }
    text
}

fn comment_name(comment: &Comment) -> String {
    let word = |at: usize| comment.words.get(at).map_or("", String::as_str);
    match (word(1), comment.pairs.first()) {
        ("rewrote", Some((key, _))) => format!("note {key}"),
        ("v1", _) if word(2).parse::<Marker>().is_ok() => "marker".to_owned(),
        ("v1", _) if !word(2).is_empty() => "status".to_owned(),
        (other, _) => other.to_owned(),
    }
}

/// Leaves out the comments that we put at the end of a line.
fn without_our_comments(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, open)) = rest.split_once("<!--")
        && let Some((body, after)) = open.split_once("-->")
    {
        let comment = Comment::parse(body);
        let origin = comment.words.get(1).map(|word| word.parse::<Origin>());
        let is_ours = matches!(origin, Some(Ok(_)))
            || (comment.words.is_empty() && !comment.pairs.is_empty());
        kept.push_str(match is_ours {
            true => before,
            false => &rest[..rest.len() - after.len()],
        });
        rest = after;
    }
    kept + rest
}

fn words(head: &str) -> String {
    let text = without_our_comments(head);
    let mut rest = text.trim_start();
    for openers in [["- ", "* ", "+ "], ["[ ] ", "[x] ", "[X] "]] {
        let opened = openers.iter().find_map(|it| rest.strip_prefix(it));
        rest = opened.unwrap_or(rest).trim_start();
    }
    // Inside backticks, these marks are a part of the text.
    let parts = rest.split('`').enumerate().flat_map(|(at, part)| {
        part.split_whitespace().map(move |word| match at % 2 {
            0 => word.trim_matches(['*', '_']).replace('\\', ""),
            _ => word.to_owned(),
        })
    });
    Vec::from_iter(parts.filter(|word| !word.is_empty())).join(" ")
}
