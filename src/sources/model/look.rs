//! One thing that a model asks to see, and the text that it gets.

use std::collections::VecDeque;

use serde::Deserialize;

use super::reply::{cut, line};
use crate::codebase::{Hit, Reader, Refusal};

const MAX_LINES: usize = 400;
const MAX_LINE_CHARS: usize = 240;
const MAX_NAMES: usize = 300;

/// A search shows lines from its first files, and the names of the rest.
const MAX_HITS: usize = 2000;
const QUOTED_FILES: usize = 20;
const NAMED_FILES: usize = 120;
const HITS_A_FILE: usize = 4;

const OVERVIEW_BYTES: usize = 10_000;
const OVERVIEW_NAMES: usize = 40;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Tool {
    List,
    Search,
    Regex,
    Lines,
}

/// A flat object and not an enum, because strict providers refuse a schema with alternatives.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Look {
    tool: Tool,
    #[serde(default)]
    path: String,
    #[serde(default)]
    pattern: String,
    #[serde(default)]
    from: usize,
    #[serde(default)]
    to: usize,
}

pub struct Reading {
    pub look: Look,
    pub text: String,
    /// It is from the latest round.
    pub is_fresh: bool,
}

impl Look {
    pub fn around(path: &str, line: usize, reach: usize) -> Self {
        Self {
            tool: Tool::Lines,
            path: path.to_owned(),
            pattern: String::new(),
            from: line.saturating_sub(reach / 2),
            to: line + reach,
        }
    }

    pub fn title(&self) -> String {
        let Self {
            path,
            pattern,
            from,
            to,
            ..
        } = self;
        let folder = if path.is_empty() { "." } else { path };
        let title = match self.tool {
            Tool::List => format!("list {folder}"),
            Tool::Search => format!("search `{pattern}` in {folder}"),
            Tool::Regex => format!("regex `{pattern}` in {folder}"),
            Tool::Lines if (*from, *to) == (0, 0) => path.clone(),
            Tool::Lines => format!("{path}:{}-{to}", from.max(&1)),
        };
        line(&title, MAX_LINE_CHARS)
    }

    /// A refusal is a reading too: the model is told why.
    pub fn take(&self, reader: &Reader) -> Reading {
        let under = Some(self.path.as_str());
        let search = |is_regex| reader.search(&self.pattern, is_regex, under, MAX_HITS);
        let found = match self.tool {
            Tool::List => reader.list(&self.path).map(|all| names(&all, MAX_NAMES)),
            Tool::Search => search(false).map(|all| hits(&all)),
            Tool::Regex => search(true).map(|all| hits(&all)),
            Tool::Lines => reader.read(&self.path).map(|text| self.lines(&text)),
        };
        let text = found.unwrap_or_else(|refusal| match refusal {
            Refusal::BadPattern(_) => format!("Refused: that {refusal}."),
            _ => format!("Refused: that path {refusal}."),
        });
        Reading {
            look: self.clone(),
            text: format!("### {}\n{text}", self.title()),
            is_fresh: true,
        }
    }

    fn lines(&self, text: &str) -> String {
        let (first, count) = (self.from.max(1), text.lines().count());
        let wanted = if self.to < first { count } else { self.to };
        let last = wanted.min(count).min(first.saturating_add(MAX_LINES - 1));
        let shown = (1..=last).zip(text.lines()).skip(first - 1);
        let shown = shown.filter(|(_, text)| !text.trim().is_empty());
        let rows = shown
            .map(|(number, text)| format!("{number}|{}\n", cut(text.trim_end(), MAX_LINE_CHARS)));
        let rows: String = rows.collect();
        match last < wanted.min(count) {
            true => format!("{rows}(Stopped at line {last}. The file has {count} lines.)"),
            false => format!("{rows}(The file has {count} lines.)"),
        }
    }
}

/// What a round is after, for the progress line.
pub fn summary(looks: &[Look]) -> String {
    let subject = |look: &Look| match look.tool {
        Tool::Search | Tool::Regex => format!("\"{}\"", line(&look.pattern, 20)),
        Tool::List => format!("{}/", line(look.path.trim_end_matches('/'), 20)),
        Tool::Lines => line(look.path.rsplit('/').next().unwrap_or_default(), 20),
    };
    let first: Vec<_> = looks.iter().take(2).map(subject).collect();
    match looks.len() - first.len() {
        0 => first.join(" and "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// Of too many names, the folders and the last files: migrations are numbered, and the newest count.
fn names(all: &[String], most: usize) -> String {
    let (folders, files): (Vec<_>, Vec<_>) = all.iter().partition(|name| name.ends_with('/'));
    let files = &files[files.len().saturating_sub(most)..];
    let shown = folders.iter().take(most).chain(files);
    let shown: Vec<_> = shown.map(|name| line(name, MAX_LINE_CHARS)).collect();
    match all.len() - shown.len() {
        0 if shown.is_empty() => "(Empty.)".to_owned(),
        0 => shown.join("  "),
        more => format!("{}  (and {more} more)", shown.join("  ")),
    }
}

fn hits(all: &[Hit]) -> String {
    let mut rows = Vec::new();
    let files: Vec<_> = all.chunk_by(|a, b| a.path == b.path).collect();
    let each = HITS_A_FILE.max(QUOTED_FILES * 2 / files.len().max(1));
    for (index, file) in files.iter().take(NAMED_FILES).enumerate() {
        let path = line(&file[0].path, MAX_LINE_CHARS);
        let shown = if index < QUOTED_FILES { each } else { 0 };
        rows.push(match file.len() {
            count if count > shown => format!("{path} ({shown} of {count} shown)"),
            count => format!("{path} ({count})"),
        });
        let quoted = file.iter().take(shown);
        rows.extend(quoted.map(|hit| format!("{}|{}", hit.line, hit.text)));
    }
    if all.is_empty() {
        rows.push("(No line matches.)".to_owned());
    } else if all.len() == MAX_HITS || files.len() > NAMED_FILES {
        rows.push("(There are more. Narrow the search.)".to_owned());
    }
    rows.join("\n")
}

/// The project's folders, a line each: those above `closest` first, then from the top down.
pub fn overview(reader: &Reader, closest: &[&str]) -> String {
    let above = closest
        .iter()
        .flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..=at]));
    let mut pending: VecDeque<_> = [""].into_iter().chain(above).map(str::to_owned).collect();
    let (mut seen, mut text) = (Vec::new(), String::new());
    while let Some(folder) = pending.pop_front().filter(|_| text.len() < OVERVIEW_BYTES) {
        if seen.contains(&folder) {
            continue;
        }
        let all = reader.list(&folder).unwrap_or_default();
        let below = all
            .iter()
            .filter(|name| name.ends_with('/') && !name.starts_with('.'));
        pending.extend(
            below
                .take(OVERVIEW_NAMES)
                .map(|name| format!("{folder}{name}")),
        );
        let name = line(&folder, MAX_LINE_CHARS);
        text += &format!("./{name}: {}\n", names(&all, OVERVIEW_NAMES));
        seen.push(folder);
    }
    text
}
