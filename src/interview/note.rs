//! What the interview says between prompts.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// The facts that were looked up, a line each.
    Discovered(Vec<String>),
    /// A line such as `Topic -> answer`, after a word that says how it came about.
    Settled {
        how: &'static str,
        topic: String,
        answer: String,
    },
    /// Options side by side, or the results of a search: a heading with lines below it.
    Findings(Vec<(String, Vec<String>)>),
    Say(String),
    Warning(String),
}

impl Note {
    pub(super) fn settled(how: &'static str, topic: &str, answer: &str) -> Self {
        Self::Settled {
            how,
            topic: topic.to_owned(),
            answer: answer.to_owned(),
        }
    }

    /// Gives a reply back to the user, so that its words are not lost.
    pub fn not_applied(cause: &str, typed: &str) -> Self {
        Self::Warning(format!("{cause}, so this reply was not applied: {typed}"))
    }

    /// The note as plain sentences.
    pub fn lines(&self) -> Vec<String> {
        match self {
            Self::Discovered(lines) => lines
                .iter()
                .map(|line| format!("Discovered: {line}"))
                .collect(),
            Self::Settled { how, topic, answer } => vec![format!("{how}: {topic} -> {answer}")],
            Self::Findings(rows) => rows
                .iter()
                .map(|(heading, lines)| format!("{heading}: {}", lines.join("; ")))
                .collect(),
            Self::Say(text) | Self::Warning(text) => vec![text.clone()],
        }
    }
}

/// "1 file", "1,204 files".
pub fn counted(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text that may be long, on one line.
pub struct Brief<'a>(pub &'a str);

impl fmt::Display for Brief<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_CHARS: usize = 100;
        let line = self.0.split_whitespace().collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MAX_CHARS) {
            Some((cut, _)) => write!(f, "{}...", line[..cut].trim_end()),
            None => f.write_str(&line),
        }
    }
}
