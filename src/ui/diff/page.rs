//! A new spec's page, which comes as Markdown, for a terminal, a comment and an HTML file.

use comrak::Options;
use comrak::nodes::NodeValue;

use super::markup::inert;
use crate::codebase::redact;
use crate::compose::page::{self, Setting};
use crate::document::outline::{self, Block, Kind};
use crate::review::diff::SpecDiff;
use crate::ui::{Page, Tone};

/// The page below a heading of this level, if the spec is new and has one.
fn source(spec: &SpecDiff, below: usize) -> Option<String> {
    let page = page::markdown(&spec.name, spec.page.as_ref()?, Setting::Review { below });
    Some(
        page.lines()
            .map(|line| format!("{}\n", redact(line)))
            .collect(),
    )
}

pub fn text(page: &mut Page, spec: &SpecDiff) {
    let blocks = outline::parse("", &source(spec, 1).unwrap_or_default());
    let mut indent = "  ";
    for block in blocks.unwrap_or_default() {
        match block.kind {
            Kind::Heading(_) => {
                page.put(Tone::Accent, format!("  {}", block.text)).end();
                indent = "    ";
            }
            Kind::List => items(page, &block.items, "    - "),
            _ => {
                page.put(Tone::Plain, indent).hang().line(&block.text);
            }
        }
    }
}

fn items(page: &mut Page, list: &[Block], bullet: &str) {
    for item in list {
        page.put(Tone::Faint, bullet).hang().line(&item.text);
        items(page, &item.items, &format!("  {bullet}"));
    }
}

pub fn markdown(spec: &SpecDiff) -> Option<String> {
    render(&source(spec, 3)?, true, |node, options, out| {
        comrak::format_commonmark(node, options, out)
    })
}

pub fn html(spec: &SpecDiff) -> Option<String> {
    render(&source(spec, 2)?, false, |node, options, out| {
        comrak::format_html(node, options, out)
    })
}

/// The page has escaped the spec's words already. `is_comment` also keeps them from notifying.
fn render(
    source: &str,
    is_comment: bool,
    write: impl Fn(comrak::Node, &Options, &mut String) -> std::fmt::Result,
) -> Option<String> {
    let (arena, options) = (comrak::Arena::new(), super::markup::options());
    let root = comrak::parse_document(&arena, source, &options);
    for node in root.descendants() {
        let value = &mut node.data_mut().value;
        match value {
            NodeValue::HtmlInline(html) => *value = NodeValue::Text(std::mem::take(html).into()),
            NodeValue::Link(_) | NodeValue::Image(_) => {
                *value = NodeValue::Emph(Default::default())
            }
            _ => {}
        }
        if let (NodeValue::Text(text), true) = (value, is_comment) {
            *text = inert(text).into();
        }
    }
    let mut out = String::new();
    write(root, &options, &mut out).ok()?;
    Some(out)
}
