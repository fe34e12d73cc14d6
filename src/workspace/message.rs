//! Makes a user's words fit for a commit message.
//!
//! A message cannot be mended later, and programs act on it: forges close issues and notify people,
//! CI skips the run, and commitlint refuses a long line. The file keeps the words as they were typed.

use std::sync::LazyLock;

use regex::Regex;

use crate::codebase::without_secrets;
use crate::text::{between_words, is_unsafe};

/// commitlint's default for every line. It counts as JavaScript does, in UTF-16 units.
pub const MAX_LINE: usize = 100;

const WIDTH: usize = 72;
const INDENT: &str = "  ";

/// What a program would take for an order, and how to write it so that only people read it. These
/// are code and not data, so that a repository's own `.spec/` cannot switch them off.
const ORDERS: [(&str, &str); 8] = [
    // `Fixes https://host/issues/1` and `closes ENG-1`.
    (
        r"(?i)\b((?:clos|fix|resolv|implement|complet)(?:e|es|ed|s|ing)?:? (?:issues? )?)(https?://\S+|[a-z][a-z0-9]*-[0-9]+\b)",
        "$1($2)",
    ),
    // `#1`, `owner/repo#1` and Jira's `#close`.
    (r"#([0-9])", "# $1"),
    (r"(^| )#(\w)", "$1# $2"),
    (r"(^|[^A-Za-z0-9])@([A-Za-z0-9_])", "$1@ $2"),
    (
        r"(?i)\[((?:skip|no)[ _-][^\[\]]*|[^\[\]]*[ _-]skip)\]",
        "($1)",
    ),
    (r"\*\*\*NO_CI\*\*\*", "NO_CI"),
    (r"(?i)\b(skip-checks|co-authored-by|signed-off-by):", "$1 -"),
    // It would make a release tool raise the major version.
    (r"(?i)\bBREAKING[ -](CHANGES?)\b:?", "breaking ($1)"),
];

static PATTERNS: LazyLock<[(Regex, &str); ORDERS.len()]> = LazyLock::new(|| {
    ORDERS.map(|(pattern, harmless)| (Regex::new(pattern).expect("a valid pattern"), harmless))
});

/// `text` on one line, with no secret and no order in it.
pub fn inert(text: &str) -> String {
    let text = without_secrets(text);
    // `git log` would print an unsafe character as it is.
    let words = text.split(|c: char| c.is_whitespace() || is_unsafe(c));
    let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    PATTERNS.iter().fold(line, |line, (order, harmless)| {
        order.replace_all(&line, *harmless).into_owned()
    })
}

/// Breaks at spaces, and inside a word only where that is longer than a line may be.
pub fn wrapped(line: &str) -> String {
    let mut lines = Vec::new();
    for line in textwrap::wrap(line, between_words(WIDTH, INDENT)) {
        let mut rest = line.into_owned();
        while length(&rest) > MAX_LINE {
            let (start, end) = split(&rest, WIDTH);
            lines.push(start.to_owned());
            // The break may have brought an `@name` to the start of a word.
            rest = format!("{INDENT}{}", inert(end));
        }
        lines.push(rest);
    }
    lines.join("\n")
}

/// `text`, or as much of it as leaves room for "..." within `limit`.
pub fn shortened(text: &str, limit: usize) -> String {
    if length(text) <= limit {
        return text.to_owned();
    }
    format!("{}...", split(text, limit.saturating_sub(3)).0)
}

pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Splits after at most `limit` UTF-16 units.
fn split(text: &str, limit: usize) -> (&str, &str) {
    let mut units = 0;
    let end = text.find(|c: char| {
        units += c.len_utf16();
        units > limit
    });
    text.split_at(end.unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_are_written_as_words() {
        for (typed, written) in [
            ("Fix #123, closes a/b#4", "Fix # 123, closes a/b# 4"),
            ("resolves: GH-7", "resolves: (GH-7)"),
            (
                "Fixes\nhttps://x.io/issues/1",
                "Fixes (https://x.io/issues/1)",
            ),
            ("ABC-1 #close", "ABC-1 # close"),
            ("ask @ada (@org/team)", "ask @ ada (@ org/team)"),
            ("[skip ci] [CI SKIP] [no ci]", "(skip ci) (CI SKIP) (no ci)"),
            ("***NO_CI*** skip-checks: true", "NO_CI skip-checks - true"),
            ("a BREAKING CHANGE: none", "a breaking (CHANGE) none"),
            (
                "redis://app:S3cr3tPw9@cache",
                "redis://app:[redacted]@ cache",
            ),
        ] {
            assert_eq!(inert(typed), written);
        }
    }

    #[test]
    fn everyday_words_stay() {
        for typed in [
            "Mail ada@example.com about C# and items[0]",
            "Limit key: IP",
            "Fix the link to https://x.io/a#usage",
        ] {
            assert_eq!(inert(typed), typed);
        }
    }

    #[test]
    fn no_script_makes_a_line_too_long() {
        for word in ["試行回数", "นี่คือที่นี่", "🙂", "a/", "e\u{301}\u{302} "]
        {
            let typed = format!("- Topic: {}", word.repeat(70));
            let body = wrapped(&typed);
            assert!(body.lines().all(|line| length(line) <= MAX_LINE), "{body}");
            assert_eq!(body.replace(['\n', ' '], ""), typed.replace(' ', ""));
        }
    }
}
