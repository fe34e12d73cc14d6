//! One line of Markdown or HTML, written by comrak from a syntax tree.
//!
//! A spec's text enters the tree only as text and code nodes, and is never parsed, so it cannot
//! become markup. Tags come from string constants alone.

use comrak::nodes::{NodeCode, NodeValue};
use comrak::{Arena, Options};

use crate::review::diff::Mark;

#[derive(Default)]
pub struct Line(Vec<NodeValue>);

impl Line {
    pub fn tag(&mut self, tag: &'static str) -> &mut Self {
        self.0.push(NodeValue::Raw(tag.to_owned()));
        self
    }

    /// Text, with what stands between backticks as code.
    pub fn text(&mut self, text: &str) -> &mut Self {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.tag("<br>");
            }
            let mut rest = line;
            while let Some((before, code, after)) = code_span(rest) {
                self.plain(before);
                self.0.push(NodeValue::Code(NodeCode::new(code)));
                rest = after;
            }
            self.plain(rest);
        }
        self
    }

    /// Code that may itself hold backticks.
    pub fn code(&mut self, code: &str) -> &mut Self {
        let code = code.replace(['\n', '\r'], " ");
        self.0.push(NodeValue::Code(NodeCode::new(&code)));
        self
    }

    fn plain(&mut self, text: &str) {
        if !text.is_empty() {
            self.0.push(NodeValue::Text(text.to_owned().into()));
        }
    }

    pub fn runs(&mut self, runs: &[(Mark, String)]) -> &mut Self {
        for (index, (mark, text)) in runs.iter().enumerate() {
            // An old 10 and a new 20 must not read as 1020.
            if *mark == Mark::Added && index > 0 && runs[index - 1].0 == Mark::Removed {
                self.text(" ");
            }
            match mark {
                Mark::Same => self.text(text),
                Mark::Removed => self.tag("<del>").text(text).tag("</del>"),
                Mark::Added => self.tag("<ins>").text(text).tag("</ins>"),
            };
        }
        self
    }

    pub fn html(&self) -> String {
        let html = format(self.0.iter().cloned(), |node, options, out| {
            comrak::format_html(node, options, out)
        });
        let inner = html
            .strip_prefix("<p>")
            .and_then(|html| html.strip_suffix("</p>"));
        inner.unwrap_or(&html).to_owned()
    }

    pub fn markdown(&self) -> String {
        let nodes = self.0.iter().map(|node| match node {
            NodeValue::Text(text) => NodeValue::Text(inert(text).into()),
            other => other.clone(),
        });
        format(nodes, |node, options, out| {
            comrak::format_commonmark(node, options, out)
        })
    }
}

fn code_span(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('`')?;
    let (code, after) = rest.split_once('`')?;
    // Two spans that touch would read as one with other limits.
    (!code.trim().is_empty() && !after.starts_with('`')).then_some((before, code, after))
}

/// GitHub turns `@name` into a notification, and `#12` and addresses into links, even where they
/// are escaped. A word joiner, which takes no room, stops that.
pub fn inert(text: &str) -> String {
    ["@", "#", ":/", "www"]
        .iter()
        .fold(text.to_owned(), |text, trigger| {
            text.replace(trigger, &format!("{trigger}\u{2060}"))
        })
}

fn format(
    nodes: impl Iterator<Item = NodeValue>,
    write: impl Fn(comrak::Node, &Options, &mut String) -> std::fmt::Result,
) -> String {
    let arena = Arena::new();
    let document = arena.alloc(NodeValue::Document.into());
    let paragraph = arena.alloc(NodeValue::Paragraph.into());
    document.append(paragraph);
    for node in nodes {
        paragraph.append(arena.alloc(node.into()));
    }
    let mut out = String::new();
    // Writing to a string cannot fail.
    let _ = write(document, &options(), &mut out);
    out.trim_end().to_owned()
}

pub fn options() -> Options<'static> {
    let mut options = Options::default();
    // What GitHub reads as markup must be escaped too.
    options.extension.strikethrough = true;
    options.extension.math_dollars = true;
    options
}
