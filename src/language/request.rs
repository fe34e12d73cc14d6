//! Reads a pasted request, such as an issue's text, as a title and a body.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;
use serde::Deserialize;

use super::Words;

/// A comment of an issue template. One that is not closed loses only its opening.
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)<!--(.*?-->)?").expect("a valid pattern"));

static BLANK_LINES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\n{3,}").expect("a valid pattern"));

/// A path, a flag, an identifier, or a text in quotes.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"`[^`\n]{3,60}`|"[^"\n]{4,80}"|--[a-z][\w-]+|\b\w+(_\w+)+|\b[a-z]+[A-Z]\w+"#)
        .expect("a valid pattern")
});

const MAX_FIRM: usize = 10;
const MAX_LEADS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub title: String,
    pub body: Option<String>,
}

/// The contents of `words/requests.toml`, which explains each list.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequestWords {
    #[serde(rename = "format")]
    _format: u32,
    firm: Vec<String>,
    telling_headings: Vec<String>,
}

impl Request {
    /// The title is the `title:` of what `gh issue view` prints, or else the first line.
    pub fn read(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let text = text.trim_start_matches('\u{FEFF}').trim();
        // A goal that is only wrapped over several lines has no body.
        if !text.contains("\n\n") && !text.starts_with("title:") && !text.contains("\n#") {
            return Self {
                title: text.to_owned(),
                body: None,
            };
        }
        let text = COMMENT.replace_all(text, "");
        let text = text.trim();
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let (title, body) = match (first.strip_prefix("title:"), rest.split_once("\n--\n")) {
            (Some(title), Some((_, body))) => (title, body),
            (Some(title), None) if rest.ends_with("\n--") => (title, ""),
            _ => (first.trim_start_matches('#'), rest),
        };
        let lines: Vec<_> = body.lines().map(str::trim_end).collect();
        let body = lines.join("\n");
        let body = BLANK_LINES.replace_all(body.trim_matches('\n'), "\n\n");
        Self {
            title: title.trim().to_owned(),
            body: (!body.is_empty()).then(|| body.into_owned()),
        }
    }

    /// The identifiers, paths and quoted messages of a body's prose, which lead the search.
    pub fn leads(body: &str) -> Vec<String> {
        let mut leads: Vec<String> = Vec::new();
        for (_, paragraph) in prose(body) {
            for found in LEAD.find_iter(&paragraph) {
                let lead = found.as_str().trim_matches(['`', '"']).to_owned();
                if !leads.contains(&lead) && leads.len() < MAX_LEADS {
                    leads.push(lead);
                }
            }
        }
        leads
    }
}

impl RequestWords {
    /// The sentences of a body that decide something, in its own words.
    pub fn decided(&self, body: &str) -> Vec<String> {
        let mut firm: Vec<String> = Vec::new();
        for (heading, paragraph) in prose(body) {
            if Words::split(&heading).has_any(&self.telling_headings) {
                firm.push(format!(
                    "{}: {paragraph}",
                    heading.trim_end_matches([':', '?'])
                ));
                continue;
            }
            let sentences = paragraph.split_inclusive(". ").map(str::trim);
            let decides = |sentence: &&str| {
                !sentence.ends_with('?') && Words::split(sentence).has_any(&self.firm)
            };
            firm.extend(sentences.filter(decides).map(str::to_owned));
        }
        firm.dedup();
        firm.truncate(MAX_FIRM);
        firm
    }
}

/// Each paragraph or list item, with the heading above it. Code, quotations and boxes to tick are
/// left out, and a paragraph that is all bold is a heading.
fn prose(body: &str) -> Vec<(String, String)> {
    let (mut found, mut heading, mut text) = (Vec::new(), String::new(), String::new());
    let (mut hidden, mut bold, mut is_all_bold) = (0_usize, false, true);
    for event in Parser::new(body) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_)) => hidden += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::BlockQuote(_)) => {
                hidden = hidden.saturating_sub(1);
            }
            _ if hidden > 0 => {}
            Event::Start(Tag::Strong) => bold = true,
            Event::End(TagEnd::Strong) => bold = false,
            Event::Text(words) => {
                is_all_bold &= bold;
                text.push_str(&words);
            }
            Event::Code(code) => text.push_str(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak if !is_all_bold => text.push(' '),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Heading(_)) => {
                (heading, is_all_bold) = (std::mem::take(&mut text), true);
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item) | Event::Start(Tag::List(_)) => {
                let words = std::mem::take(&mut text).trim().to_owned();
                match std::mem::replace(&mut is_all_bold, true) {
                    _ if words.is_empty() || words.starts_with('[') => {}
                    true => heading = words,
                    false => found.push((heading.clone(), words)),
                }
            }
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::templates::Templates;

    const ISSUE: &str = "title:\tPin a bookmark\nstate:\tOPEN\n--\n<!-- Fill this in -->\n\
        **Is your feature request related to a problem? It must be described.**\n\
        I lose links. Only the owner may pin, with `is_pinned`.\n\n\
        ### Expected behaviour\n\nPins come first.\n\n```\nbuild cache_key must fail\n```\n\n\
        - [x] I should have searched first\n";

    #[test]
    fn headings_logs_and_boxes_decide_nothing() {
        let request = Request::read(ISSUE);
        assert_eq!(request.title, "Pin a bookmark");
        let body = request.body.unwrap();
        let words = Templates::default().file("words/requests.toml").unwrap();
        assert_eq!(
            words.parse::<RequestWords>().unwrap().decided(&body),
            [
                "Only the owner may pin, with `is_pinned`.",
                "Expected behaviour: Pins come first."
            ]
        );
        assert_eq!(Request::leads(&body), ["is_pinned"]);
    }
}
