//! The one grammar of our HTML comments: words, then `key=value` pairs.
//!
//! A value that is not a plain word is a JSON string or object, in which `>` and `--` are escaped too, so that
//! no value can end the comment or break its line.

use std::fmt;

use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comment {
    pub words: Vec<String>,
    /// In order. A key may repeat, and keys that this version does not know are kept.
    pub pairs: Vec<(String, String)>,
}

impl Comment {
    pub fn of(words: &[&str]) -> Self {
        Self {
            words: words.iter().map(|&word| word.to_owned()).collect(),
            pairs: Vec::new(),
        }
    }

    /// Reads what stands between `<!--` and `-->`. Anyone's comment reads as some words.
    pub fn parse(body: &str) -> Self {
        let mut comment = Self::default();
        let mut rest = body.trim();
        while !rest.is_empty() {
            let word = rest.split(char::is_whitespace).next().unwrap_or(rest);
            let mut length = word.len();
            match word.split_once('=').filter(|(key, _)| !key.is_empty()) {
                Some((key, bare)) => {
                    let (value, quoted_length) =
                        unquote(&rest[key.len() + 1..]).unwrap_or((bare.to_owned(), bare.len()));
                    length = key.len() + 1 + quoted_length;
                    comment.pairs.push((key.to_owned(), value));
                }
                None => comment.words.push(word.to_owned()),
            }
            rest = rest[length..].trim_start();
        }
        comment
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.pairs.is_empty()
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|other| other == word)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.pairs
            .iter()
            .find(|(other, _)| other == key)
            .map(|(_, value)| value.as_str())
    }

    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.pairs
            .iter()
            .filter(move |(other, _)| other == key)
            .map(|(_, value)| value.as_str())
    }

    pub fn with(mut self, key: &str, value: impl Into<String>) -> Self {
        self.push(key, value);
        self
    }

    pub fn push(&mut self, key: &str, value: impl Into<String>) {
        self.pairs.push((key.to_owned(), value.into()));
    }

    pub fn set(&mut self, key: &str, value: impl Into<String>) {
        self.take(key);
        self.push(key, value);
    }

    /// Removes a key, and gives its first value.
    pub fn take(&mut self, key: &str) -> Option<String> {
        let value = self.get(key).map(str::to_owned);
        self.pairs.retain(|(other, _)| other != key);
        value
    }
}

/// The string that `text` opens with, and the bytes that it takes up.
fn unquote(text: &str) -> Option<(String, usize)> {
    text.strip_prefix(['"', '{'])?;
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let value = match values.next()?.ok()? {
        Value::String(text) => text,
        object => object.to_string(),
    };
    Some((value, values.byte_offset()))
}

fn quote(value: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "._-,:/+".contains(c);
    if !value.is_empty() && value.chars().all(plain) && !value.contains("--") {
        return value.to_owned();
    }
    let mut quoted = String::new();
    let object = serde_json::from_str::<Value>(value)
        .ok()
        .filter(Value::is_object);
    let json = object.map(|it| it.to_string()).filter(|json| json == value);
    for c in json
        .unwrap_or_else(|| Value::from(value).to_string())
        .chars()
    {
        if c == '>'
            || c.is_control()
            || (c.is_whitespace() && c != ' ')
            || (c == '-' && quoted.ends_with('-'))
        {
            quoted.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            quoted.push(c);
        }
    }
    quoted
}

impl fmt::Display for Comment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<!--")?;
        for word in &self.words {
            write!(f, " {word}")?;
        }
        for (key, value) in &self.pairs {
            write!(f, " {key}={}", quote(value))?;
        }
        f.write_str(" -->")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_end_the_comment() {
        let comment = Comment::of(&["id", "typed"])
            .with("why", "a --> b\n\"c\" --!> d")
            .with("option", "both");
        let text = comment.to_string();
        let body = text
            .strip_prefix("<!--")
            .unwrap()
            .strip_suffix("-->")
            .unwrap();
        assert!(
            !body.contains("--") && !body.contains(['>', '\n']),
            "{body}"
        );
        assert_eq!(Comment::parse(body), comment);
    }

    #[test]
    fn an_unclosed_quote_is_a_plain_value() {
        let comment = Comment::parse("todo a=\"b c");
        assert_eq!((comment.get("a"), comment.words.len()), (Some("\"b"), 2));
    }
}
