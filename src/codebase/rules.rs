//! The passages of a project's own rules that bear on a change.
//!
//! A passage is a paragraph or a list item. It is quoted only if it names one of the places, has
//! the goal's rarer words, or lays down a rule for a folder that holds a place.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use ignore::gitignore::GitignoreBuilder;
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use super::search::{Search, words};
use super::syntax::line_number;
use crate::text::cut_between_words;

const MAX_FILES: usize = 300;
const MAX_PASSAGES: usize = 5;
const MAX_PASSAGES_OF_FILE: usize = 3;
const MAX_CHARS: usize = 400;

/// The tags with which Markdown is commonly dressed. `Vec<T>` is none.
static HTML_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"</?(?:details|summary|p|b|i|br|div|kbd)\s*/?>").expect("a valid pattern")
});

/// What a passage must score. One rare word of the goal in a firm sentence is just enough.
const ENOUGH: f64 = 1.5;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Passage {
    pub path: String,
    pub line: u32,
    /// The heading that it stands under.
    pub heading: Option<String>,
    /// On one line, and cut if it is long.
    pub text: String,
}

#[derive(Debug, Deserialize)]
pub struct Lists {
    nested: Vec<String>,
    files: Vec<String>,
    folders: Vec<String>,
    firm: Vec<String>,
    retired: Vec<String>,
}

struct Found {
    passage: Passage,
    /// The goal's words in its text and heading.
    terms: Vec<usize>,
    /// What it scores without them.
    base: f64,
}

pub fn rules(reader: &Reader, lists: &Lists, search: &Search, places: &[String]) -> Vec<Passage> {
    let mut all = Vec::new();
    for (path, is_nested) in lists.paths(reader, places).into_iter().take(MAX_FILES) {
        let Some(text) = reader.read(&path).ok().filter(|it| !lists.is_retired(it)) else {
            continue;
        };
        let scope = covers(&text, places);
        let is_local = scope.unwrap_or(is_nested);
        for passage in passages(&path, &text)
            .into_iter()
            .filter(|_| scope != Some(false))
        {
            let is_firm = words::split(&passage.text)
                .iter()
                .any(|it| lists.firm.contains(it));
            let names_place = places.iter().any(|it| names(&passage.text, it));
            // Any other passage only happens to share words with the goal.
            if !(is_firm || is_local || names_place) {
                continue;
            }
            let heading = passage.heading.as_deref().unwrap_or_default();
            all.push(Found {
                terms: search.words_in(&format!("{heading}\n{}", passage.text)),
                base: 0.6 * f64::from(is_firm)
                    + 0.95 * f64::from(is_local)
                    + 1.0 * f64::from(names_place),
                passage,
            });
        }
    }
    let worth = |term: &usize| {
        let holders = all.iter().filter(|it| it.terms.contains(term)).count();
        if holders <= 3 + all.len() / 30 {
            1.0
        } else {
            0.4
        }
    };
    let scored = all.iter().map(|it| {
        (
            it.base + it.terms.iter().map(worth).sum::<f64>(),
            &it.passage,
        )
    });
    let mut scored: Vec<_> = scored.filter(|it| it.0 >= ENOUGH).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut best: Vec<Passage> = Vec::new();
    for (_, passage) in scored {
        // `CLAUDE.md` is often a copy of `AGENTS.md`.
        let is_new = best.iter().all(|it| it.text != passage.text);
        let of_file = best.iter().filter(|it| it.path == passage.path).count();
        if is_new && of_file < MAX_PASSAGES_OF_FILE && best.len() < MAX_PASSAGES {
            best.push(passage.clone());
        }
    }
    best
}

impl Lists {
    /// The files that may hold rules, and whether each is for one part of the project.
    fn paths(&self, reader: &Reader, places: &[String]) -> Vec<(String, bool)> {
        let above = places
            .iter()
            .flat_map(|it| it.match_indices('/').map(|(at, _)| &it[..=at]));
        let mut paths = Vec::new();
        for folder in above.chain([""]).collect::<BTreeSet<_>>() {
            let nested = self.nested.iter();
            paths.extend(nested.map(|name| (format!("{folder}{name}"), !folder.is_empty())));
        }
        paths.extend(self.files.iter().map(|it| (it.clone(), false)));
        for folder in &self.folders {
            let names = reader.list(folder).unwrap_or_default().into_iter();
            let pages = names.filter(|it| {
                (it.ends_with(".md") || it.ends_with(".mdc")) && !it.contains("template")
            });
            paths.extend(pages.map(|name| (format!("{folder}/{name}"), false)));
        }
        paths
    }

    /// Whether the word after the first "Status" says so.
    fn is_retired(&self, text: &str) -> bool {
        let words = words::split(&text[..text.floor_char_boundary(600)]);
        let mut status = words.iter().skip_while(|it| *it != "status");
        status.nth(1).is_some_and(|it| self.retired.contains(it))
    }
}

/// For a file whose front matter limits it to some paths, whether a place is among them.
fn covers(text: &str, places: &[String]) -> Option<bool> {
    let (front, _) = text.strip_prefix("---")?.split_once("\n---")?;
    let patterns = front.lines().find_map(|line| {
        let (key, value) = line.split_once(':')?;
        let is_scope = matches!(key, "fileMatchPattern" | "globs" | "applyTo" | "paths");
        (is_scope && !value.trim().is_empty()).then_some(value)
    })?;
    let mut builder = GitignoreBuilder::new("");
    let separator = if patterns.contains('{') { ", " } else { "," };
    for pattern in patterns.split(separator) {
        builder
            .add_line(None, pattern.trim_matches([' ', '\r', '"', '\'', '[', ']']))
            .ok()?;
    }
    let globs = builder.build().ok()?;
    let is_covered = |it: &String| {
        !Path::new(it).has_root() && globs.matched_path_or_any_parents(it, false).is_ignore()
    };
    Some(places.iter().any(is_covered))
}

/// Whether a text has a place's path, its file's name, or the folder that it is in.
fn names(text: &str, place: &str) -> bool {
    let (folder, name) = place.rsplit_once('/').unwrap_or(("", place));
    let mut tokens = text.split(|c: char| c.is_whitespace() || "`'\"(),;:".contains(c));
    tokens.any(|token| {
        let token = token.trim_start_matches("./").trim_end_matches(['.', '*']);
        let is_folder = token.contains('/') && token.trim_end_matches('/') == folder;
        is_folder || token == place || (token == name && name.contains('.'))
    })
}

fn passages(path: &str, text: &str) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut heading = None;
    let mut done = 0;
    let parser = Parser::new_ext(
        text,
        Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_TABLES,
    );
    for (event, span) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                let title = text[span].lines().next().unwrap_or_default();
                heading = Some(title.trim_matches(['#', ' ']).to_owned());
            }
            Event::Start(Tag::Paragraph | Tag::Item) if span.start >= done => {
                done = span.end;
                let line = text[span.clone()]
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ");
                let line = line.trim_start_matches(['-', '+', ' ']);
                let line = line.strip_prefix("* ").unwrap_or(line);
                let line = HTML_TAG.replace_all(line, "");
                let line = line.trim();
                passages.push(Passage {
                    path: path.to_owned(),
                    line: line_number(text.as_bytes(), span.start) as u32,
                    heading: heading.clone(),
                    text: match cut_between_words(line, MAX_CHARS) {
                        Some(start) => format!("{start}…"),
                        None => line.to_owned(),
                    },
                });
            }
            _ => {}
        }
    }
    passages
}
