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

const MAX_FIRM: usize = 30;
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
    silent_headings: Vec<String>,
    placeholders: Vec<String>,
}

impl Request {
    /// The title is the `title:` of what `gh issue view` prints, or else the first line.
    pub fn read(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let text = text.trim_start_matches('\u{FEFF}').trim();
        // A goal that is only wrapped over several lines has no body.
        let mut later = text.lines().skip(1);
        if !text.starts_with("title:") && later.all(|line| line.starts_with(char::is_lowercase)) {
            return Self {
                title: text.to_owned(),
                body: None,
            };
        }
        let text = without_comments(text);
        let text = text.trim();
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let opening = opens_with_template(text).then(|| prose(text).into_iter().next());
        let opening = opening.flatten().map(|it| it.text).unwrap_or_default();
        let (title, body) = match (first.strip_prefix("title:"), rest.split_once("\n--\n")) {
            (Some(title), Some((_, body))) => (title, body),
            (Some(title), None) if rest.ends_with("\n--") => (title, ""),
            _ => match sentences(&opening).first() {
                Some(sentence) => (*sentence, text),
                None => (first.trim_start_matches('#'), rest),
            },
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
        for paragraph in prose(body) {
            for found in LEAD.find_iter(&paragraph.text) {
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
        let mut all = prose(body).into_iter().peekable();
        while let Some(Paragraph {
            heading, mut text, ..
        }) = all.next()
        {
            let (title, words) = (Words::split(&heading), Words::split(&text));
            if title.has_any(&self.silent_headings)
                || self.placeholders.iter().any(|it| words.is(it))
            {
                continue;
            }
            if text.ends_with(':') && words.has_any(&self.firm) {
                let items = std::iter::from_fn(|| all.next_if(|it| it.is_item));
                text = format!(
                    "{text} {}",
                    Vec::from_iter(items.map(|it| it.text)).join("; ")
                );
            }
            if title.has_any(&self.telling_headings) {
                firm.push(format!("{}: {text}", heading.trim_end_matches([':', '?'])));
                continue;
            }
            let decides = |sentence: &&str| {
                !sentence.ends_with('?') && Words::split(sentence).has_any(&self.firm)
            };
            firm.extend(
                sentences(&text)
                    .into_iter()
                    .filter(decides)
                    .map(str::to_owned),
            );
        }
        firm.dedup();
        firm.truncate(MAX_FIRM);
        firm
    }
}

/// In code, a comment is part of what the request says.
fn without_comments(text: &str) -> String {
    let events = Parser::new(text).into_offset_iter();
    let code =
        events.filter(|(it, _)| matches!(it, Event::Code(_) | Event::Start(Tag::CodeBlock(_))));
    let (mut kept, mut done) = (String::new(), 0);
    for (_, span) in code {
        kept += &COMMENT.replace_all(text.get(done..span.start).unwrap_or_default(), "");
        done = span.end;
        kept += &text[span];
    }
    kept + &COMMENT.replace_all(&text[done..], "")
}

/// Whether the first line is one of several like headings, and so no title.
fn opens_with_template(text: &str) -> bool {
    let marks = ["## ", "### ", "**"].into_iter();
    let mut marks = marks.filter(|mark| text.starts_with(mark));
    marks.any(|mark| text.contains(&format!("\n{mark}")))
}

/// A full stop before a small letter ends an abbreviation, and not the sentence.
fn sentences(text: &str) -> Vec<&str> {
    let stops = text.match_indices(". ").map(|(at, _)| at + 1);
    let ends = stops.filter(|&end| !text[end..].trim_start().starts_with(char::is_lowercase));
    let mut start = 0;
    let pieces = ends
        .chain([text.len()])
        .map(|end| text[std::mem::replace(&mut start, end)..end].trim());
    pieces.filter(|it| !it.is_empty()).collect()
}

/// A paragraph or a list item.
struct Paragraph {
    heading: String,
    text: String,
    is_item: bool,
}

/// Code, quotations and the boxes that a reporter ticks are left out. A paragraph that is all bold
/// is a heading.
fn prose(body: &str) -> Vec<Paragraph> {
    let (mut found, mut heading, mut text) = (Vec::new(), String::new(), String::new());
    let (mut hidden, mut lists, mut bold, mut is_all_bold) = (0_usize, 0_usize, false, true);
    for event in Parser::new(body) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_)) => hidden += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::BlockQuote(_)) => {
                hidden = hidden.saturating_sub(1);
            }
            _ if hidden > 0 => {}
            Event::Start(Tag::Strong) => bold = true,
            Event::End(TagEnd::Strong) => bold = false,
            Event::Text(words) | Event::InlineHtml(words) => {
                is_all_bold &= bold && lists == 0;
                text.push_str(&words);
            }
            Event::Code(code) => text.push_str(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak if !is_all_bold => text.push(' '),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Heading(_)) => {
                (heading, is_all_bold) = (std::mem::take(&mut text), true);
            }
            Event::End(TagEnd::List(_)) => lists = lists.saturating_sub(1),
            Event::End(TagEnd::Paragraph | TagEnd::Item) | Event::Start(Tag::List(_)) => {
                let taken = std::mem::take(&mut text);
                let words = taken.trim().trim_start_matches("[ ] ").to_owned();
                match std::mem::replace(&mut is_all_bold, true) {
                    _ if words.is_empty() || words.starts_with('[') => {}
                    true => heading = words,
                    false => found.push(Paragraph {
                        heading: heading.clone(),
                        text: words,
                        is_item: lists > 0,
                    }),
                }
                lists += usize::from(matches!(event, Event::Start(_)));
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

    fn decided(body: &str) -> Vec<String> {
        let words = Templates::default().file("words/requests.toml").unwrap();
        words.parse::<RequestWords>().unwrap().decided(body)
    }

    #[test]
    fn a_decision_is_a_whole_sentence_in_any_form() {
        let body = "- Pins must lead, e.g. in the archive.\n- [ ] Only the owner unpins\n\
                    - **Pins must survive.**\n\nThe <select> must stay.\n\nIt must cover:\n1. a\n2. b\n\n\
                    ### Expected\n\n_No response_\n\n### Logs\n\nWARN should never be nil\n";
        assert_eq!(
            decided(body),
            [
                "Pins must lead, e.g. in the archive.",
                "Only the owner unpins",
                "Pins must survive.",
                "The <select> must stay.",
                "It must cover: a; b"
            ]
        );
    }

    #[test]
    fn the_title_is_found_and_nothing_is_lost() {
        for (text, title, body) in [
            (
                "Strip `<!--` here\n\nThen --> `<!-- a -->`",
                "Strip `<!--` here",
                Some("Then --> `<!-- a -->`"),
            ),
            (
                "It crashes\nExpected: a file.",
                "It crashes",
                Some("Expected: a file."),
            ),
            ("Let people\npin one", "Let people\npin one", None),
            (
                "## Bug\nIt fails. Often.\n## Logs",
                "It fails.",
                Some("## Bug\nIt fails. Often.\n## Logs"),
            ),
        ] {
            let request = Request::read(text);
            assert_eq!((&*request.title, request.body.as_deref()), (title, body));
        }
    }

    #[test]
    fn headings_logs_and_boxes_decide_nothing() {
        let request = Request::read(ISSUE);
        assert_eq!(request.title, "Pin a bookmark");
        let body = request.body.unwrap();
        assert_eq!(
            decided(&body),
            [
                "Only the owner may pin, with `is_pinned`.",
                "Expected behaviour: Pins come first."
            ]
        );
        assert_eq!(Request::leads(&body), ["is_pinned"]);
    }
}
