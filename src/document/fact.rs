//! A line of Codebase facts: ``Database: PostgreSQL (`compose.yaml:4`), SQLite (`settings.py:9`)``.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::record::split_label;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FactLine {
    pub label: String,
    pub values: Vec<FactValue>,
}

/// A value with its evidence. A line that only lists places has one value, whose text is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FactValue {
    pub text: String,
    pub evidence: Vec<Citation>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Citation {
    pub path: String,
    pub line: Option<usize>,
}

impl FactLine {
    /// The value of a topic that was looked for in vain.
    pub const NONE_FOUND: &str = "none found";

    /// The label of a reader's finding: a sentence, and then its evidence.
    pub const FOUND: &str = "Found";

    pub fn parse(line: &str) -> Self {
        let (label, mut rest) = split_label(line);
        let mut values = Vec::new();
        if let Some(evidence) = citations(rest) {
            values.push(FactValue {
                text: String::new(),
                evidence,
            });
            rest = "";
        }
        while !rest.is_empty() {
            let cited = rest.split_once(" (`").and_then(|(text, tail)| {
                let (places, after) = tail.split_once("`)")?;
                Some((
                    FactValue {
                        text: text.to_owned(),
                        evidence: citations(&format!("`{places}`"))?,
                    },
                    after,
                ))
            });
            let (value, after) = cited.unwrap_or((
                FactValue {
                    text: rest.to_owned(),
                    evidence: Vec::new(),
                },
                "",
            ));
            values.push(value);
            rest = after.trim_start_matches([',', '.', ' ']);
        }
        Self {
            label: label.to_owned(),
            values,
        }
    }
}

/// The places in a text that is nothing but a list of them.
fn citations(text: &str) -> Option<Vec<Citation>> {
    let places = text.strip_prefix('`')?.strip_suffix('`')?.split("`, `");
    places
        .map(|place| (!place.contains('`')).then(|| Citation::parse(place)))
        .collect()
}

impl Citation {
    pub fn parse(place: &str) -> Self {
        match place
            .rsplit_once(':')
            .and_then(|(path, line)| Some((path, line.parse().ok()?)))
        {
            Some((path, line)) => Self {
                path: path.to_owned(),
                line: Some(line),
            },
            None => Self {
                path: place.to_owned(),
                line: None,
            },
        }
    }
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

impl fmt::Display for FactValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = self
            .evidence
            .iter()
            .map(|place| format!("`{place}`"))
            .collect::<Vec<_>>()
            .join(", ");
        match (self.text.as_str(), places.as_str()) {
            (only, "") | ("", only) => f.write_str(only),
            (text, places) => write!(f, "{text} ({places})"),
        }
    }
}

impl fmt::Display for FactLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<_> = self.values.iter().map(FactValue::to_string).collect();
        write!(f, "{}: {}", self.label, values.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_round_trips() {
        for (line, values, places) in [
            (
                "Auth: Passkeys (WebAuthn) (`a.txt:3`), TOTP (`a.txt:4`, `b`)",
                2,
                3,
            ),
            ("Related code: `a.py:88`, `b (1).py:14`", 1, 2),
            ("Test framework: none found", 1, 0),
        ] {
            let fact = FactLine::parse(line);
            assert_eq!(fact.to_string(), line);
            assert_eq!(
                (
                    fact.values.len(),
                    fact.values.iter().map(|value| value.evidence.len()).sum()
                ),
                (values, places)
            );
        }
    }
}
