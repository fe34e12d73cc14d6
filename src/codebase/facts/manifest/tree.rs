//! JSON, TOML and YAML as one kind of tree, in which every key and string knows its line.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::de::{DeTable, DeValue};
use yaml_rust2::parser::{Event, Parser};

use super::Fault;

/// No manifest nests deeper, and a tree that did could exhaust the stack.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Default)]
pub struct Node {
    /// Empty for an item of a list.
    pub key: String,
    /// Empty for anything but a scalar.
    pub text: String,
    /// The line of the key, and the line on which the text starts.
    pub line: usize,
    pub text_line: usize,
    pub children: Vec<Node>,
}

impl Node {
    /// The nodes at a path of keys joined by `.`, where `*` stands for every child.
    pub fn at(&self, path: &str) -> Vec<&Self> {
        path.split('.').fold(vec![self], |nodes, key| {
            let children = nodes.into_iter().flat_map(|node| &node.children);
            children.filter(|it| key == "*" || it.key == key).collect()
        })
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        let child = self.children.iter().find(|child| child.key == key)?;
        Some(&child.text)
    }

    /// Calls `visit` on every node below this one.
    pub fn descend<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        for child in &self.children {
            visit(child);
            child.descend(visit);
        }
    }

    fn scalar(text: &str, line: usize) -> Self {
        Self {
            text: text.to_owned(),
            line,
            text_line: line,
            ..Self::default()
        }
    }

    fn parent(children: Vec<Self>) -> Self {
        Self {
            children,
            ..Self::default()
        }
    }

    fn under(self, key: Self) -> Self {
        Self {
            key: key.text,
            line: key.line,
            ..self
        }
    }
}

/// The offsets of a text's line ends.
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    pub fn line(&self, offset: usize) -> usize {
        self.0.partition_point(|end| *end < offset) + 1
    }
}

pub fn toml(text: &str) -> Result<Node, Fault> {
    fn convert(value: &DeValue, line: usize, lines: &LineIndex) -> Node {
        let child =
            |it: &toml::Spanned<DeValue>| convert(it.get_ref(), lines.line(it.span().start), lines);
        match value {
            DeValue::String(text) => Node::scalar(text, line),
            DeValue::Boolean(flag) => Node::scalar(&flag.to_string(), line),
            DeValue::Array(items) => Node::parent(items.iter().map(child).collect()),
            DeValue::Table(table) => {
                let entries = table.iter().map(|(key, value)| {
                    child(value).under(Node::scalar(key.get_ref(), lines.line(key.span().start)))
                });
                Node::parent(entries.collect())
            }
            _ => Node::scalar("", line),
        }
    }
    let lines = LineIndex::new(text);
    let table = DeTable::parse(text).map_err(|cause| Fault {
        line: lines.line(cause.span().map_or(0, |span| span.start)),
        format: "TOML",
    })?;
    Ok(convert(&DeValue::Table(table.into_inner()), 1, &lines))
}

pub fn yaml(text: &str) -> Result<Node, Fault> {
    let fault = |line| Fault {
        line,
        format: "YAML",
    };
    let mut parser = Parser::new_from_str(text);
    // Each open collection, and whether its nodes are keys and values in turn.
    let mut open = vec![(Vec::new(), false)];
    loop {
        let (event, mark) = parser
            .next_token()
            .map_err(|it| fault(it.marker().line()))?;
        let node = match event {
            _ if open.len() > MAX_DEPTH => return Err(fault(mark.line())),
            Event::StreamEnd => break,
            Event::Scalar(text, ..) => Node::scalar(&text, mark.line()),
            // What an alias stands for was read where it was defined.
            Event::Alias(_) => Node::scalar("", mark.line()),
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push((Vec::new(), matches!(event, Event::MappingStart(..))));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => match open.pop() {
                Some((nodes, true)) => {
                    let mut nodes = nodes.into_iter();
                    let pair = || Some((nodes.next()?, nodes.next()?));
                    let pairs = std::iter::from_fn(pair);
                    Node::parent(
                        pairs
                            .map(|(key, value): (Node, Node)| value.under(key))
                            .collect(),
                    )
                }
                list => Node::parent(list.unwrap_or_default().0),
            },
            _ => continue,
        };
        open.last_mut().ok_or(fault(mark.line()))?.0.push(node);
    }
    let documents = open.pop().unwrap_or_default().0.into_iter();
    Ok(Node::parent(documents.flat_map(|it| it.children).collect()))
}

pub fn json(text: &str) -> Result<Node, Fault> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let lines = &LineIndex::new(text);
    let node = Json { text, lines }.deserialize(&mut parser);
    node.and_then(|node| parser.end().map(|()| node))
        .map_err(|cause| Fault {
            line: cause.line(),
            format: "JSON",
        })
}

/// serde_json tells no positions, but a string that it borrows from the text has an address there.
#[derive(Clone, Copy)]
struct Json<'a> {
    text: &'a str,
    lines: &'a LineIndex,
}

impl<'de> DeserializeSeed<'de> for Json<'de> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Json<'de> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Node, E> {
        let offset = text
            .as_ptr()
            .addr()
            .saturating_sub(self.text.as_ptr().addr());
        Ok(Node::scalar(text, self.lines.line(offset)))
    }

    /// A string with escapes is a copy, so its line is not known.
    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::scalar(text, 0))
    }

    fn visit_bool<E>(self, _: bool) -> Result<Node, E> {
        Ok(Node::default())
    }

    fn visit_i64<E>(self, _: i64) -> Result<Node, E> {
        Ok(Node::default())
    }

    fn visit_u64<E>(self, _: u64) -> Result<Node, E> {
        Ok(Node::default())
    }

    fn visit_f64<E>(self, _: f64) -> Result<Node, E> {
        Ok(Node::default())
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        let mut children = Vec::new();
        while let Some(item) = items.next_element_seed(self)? {
            children.push(item);
        }
        Ok(Node::parent(children))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut children = Vec::new();
        while let Some((key, mut value)) = map.next_entry_seed(self, self)? {
            value.text_line = value.text_line.max(key.line);
            children.push(value.under(key));
        }
        Ok(Node::parent(children))
    }
}
