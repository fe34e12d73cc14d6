//! What the interview says between prompts.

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
    pub fn settled(how: &'static str, topic: &str, answer: &str) -> Self {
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
