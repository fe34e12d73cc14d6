//! A guard: a decision that a diff can be checked against.

use std::fmt;

use serde::Serialize;

use super::record::split_label;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    LeaveAlone(Vec<String>),
    StayWithin(Vec<String>),
    NoNewDependencies,
    NeverAdd(Vec<String>),
    TestsRequired,
}

impl Guard {
    /// Reads a guard's line. Values stand in backticks, or else are separated by commas.
    pub fn parse(text: &str) -> Option<Self> {
        let (label, rest) = split_label(text);
        let name = if label.is_empty() { rest } else { label };
        let name = name
            .to_lowercase()
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ");
        let values = || {
            let values: Vec<_> = if rest.contains('`') {
                rest.split('`').skip(1).step_by(2).collect()
            } else {
                rest.split(',')
                    .map(|value| value.trim().trim_matches('"'))
                    .collect()
            };
            let values: Vec<_> = values
                .into_iter()
                .filter(|value| !value.is_empty())
                .map(str::to_owned)
                .collect();
            (!label.is_empty() && !values.is_empty()).then_some(values)
        };
        match name.as_str() {
            "leave alone" => values().map(Self::LeaveAlone),
            "stay within" => values().map(Self::StayWithin),
            "never add" => values().map(Self::NeverAdd),
            "no new dependencies" => Some(Self::NoNewDependencies),
            "tests required" => Some(Self::TestsRequired),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::LeaveAlone(_) => "Leave alone",
            Self::StayWithin(_) => "Stay within",
            Self::NoNewDependencies => "No new dependencies",
            Self::NeverAdd(_) => "Never add",
            Self::TestsRequired => "Tests required",
        }
    }

    /// The name as JSON gives it, such as `leave-alone`.
    pub fn kind(&self) -> String {
        self.name().to_lowercase().replace(' ', "-")
    }

    pub fn values(&self) -> &[String] {
        match self {
            Self::LeaveAlone(values) | Self::StayWithin(values) | Self::NeverAdd(values) => values,
            Self::NoNewDependencies | Self::TestsRequired => &[],
        }
    }
}

impl fmt::Display for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        if self.values().is_empty() {
            Ok(())
        } else {
            write!(f, ": `{}`", self.values().join("`, `"))
        }
    }
}

impl Serialize for Guard {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({"kind": self.kind(), "values": self.values()}).serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guards_are_read_as_people_write_them() {
        let alone = Guard::LeaveAlone(vec!["a/**".into(), "b.rs".into()]);
        assert_eq!(Guard::parse(&alone.to_string()), Some(alone.clone()));
        assert_eq!(Guard::parse("leave alone: a/**, b.rs"), Some(alone));
        assert_eq!(
            Guard::parse("No new dependencies."),
            Some(Guard::NoNewDependencies)
        );
        assert_eq!(Guard::parse("Leave alone"), None);
        assert_eq!(Guard::parse("Be careful"), None);
    }
}
