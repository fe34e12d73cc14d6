//! A model's reply, read leniently. What it claims is checked later.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::look::Look;
use crate::codebase::{Reader, redact};
use crate::sources::draft::{MAX_PLAN_BYTES, drop_nulls};
use crate::text::is_unsafe;

const MAX_FINDING_CHARS: usize = 400;
const MAX_SENTENCE_CHARS: usize = 800;

/// How many braces are tried as the start of the object.
const MAX_BRACES: usize = 50;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Read,
    Plan,
    Conclude,
}

#[derive(Debug, Deserialize)]
pub struct Reply {
    pub action: Action,
    #[serde(default)]
    say: String,
    #[serde(default)]
    findings: Vec<String>,
    #[serde(default)]
    pub read: Vec<Look>,
    #[serde(default)]
    pub questions: Vec<Value>,
    /// The topics of the questions to take out.
    #[serde(default)]
    pub drop: Vec<String>,
    /// The other parts of a plan.
    #[serde(flatten)]
    pub parts: Map<String, Value>,
}

impl Reply {
    /// A program that no schema binds tends to put a fence or a sentence around its object.
    pub fn read(text: &str) -> Result<Self, String> {
        if text.len() > MAX_PLAN_BYTES {
            return Err(format!("the reply was over {} KiB", MAX_PLAN_BYTES >> 10));
        }
        let thought = text.trim_start().strip_prefix("<think>");
        let text = thought
            .and_then(|it| it.split_once("</think>"))
            .map_or(text, |it| it.1);
        let value_at = |at: usize| {
            let values = serde_json::Deserializer::from_str(&text[at..]);
            values.into_iter::<Value>().next()
        };
        let mut starts = text.match_indices('{').map(|(at, _)| at).take(MAX_BRACES);
        let is_reply =
            |at: &usize| matches!(value_at(*at), Some(Ok(it)) if it.get("action").is_some());
        let start = starts.find(is_reply).or(text.find('{'));
        let mut value = match value_at(start.unwrap_or_default()) {
            Some(Ok(value)) => value,
            Some(Err(cause)) => return Err(format!("the reply was not JSON ({cause})")),
            None => return Err("the reply was not JSON (it was empty)".to_owned()),
        };
        drop_nulls(&mut value);
        serde_json::from_value(value)
            .map_err(|cause| format!("the reply did not fit the schema ({cause})"))
    }

    pub fn findings(&self) -> Vec<String> {
        let lines = self.findings.iter().map(|it| line(it, MAX_FINDING_CHARS));
        lines.filter(|it| !it.is_empty()).collect()
    }

    /// What it has to say to the user.
    pub fn sentence(&self) -> Option<String> {
        Some(line(&self.say, MAX_SENTENCE_CHARS)).filter(|it| !it.is_empty())
    }
}

/// Each `path:line` in a sentence that the repository does not have.
pub fn false_places<'s>(sentence: &'s str, reader: &Reader) -> Vec<&'s str> {
    let is_false = |place: &&str| {
        let (path, lines) = place.split_once(':').unwrap_or_default();
        let first = lines.split(['-', ':']).next().unwrap_or_default();
        let extension = path.rsplit_once('.').map_or("", |it| it.1);
        let has = |line| {
            let text = reader.read(path);
            text.is_ok_and(|it| (1..=it.lines().count()).contains(&line))
        };
        extension.starts_with(char::is_alphabetic) && first.parse().is_ok_and(|line| !has(line))
    };
    let words = sentence.split([' ', '`', '(', ')', ',', ';', '"']);
    let words = words.map(|it| it.trim_end_matches(['.', ':', '!', '?']));
    words.filter(is_false).collect()
}

/// One line of at most `chars`, with no secret and nothing that could steer a terminal.
pub fn line(text: &str, chars: usize) -> String {
    let words = redact(text)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    cut(&words.replace(is_unsafe, "\u{FFFD}"), chars)
}

pub fn cut(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
