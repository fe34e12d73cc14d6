//! Lists of regular expressions from a word file, which match a whole text.

use std::sync::OnceLock;

use regex::Regex;
use serde::Deserialize;

/// Checked when read, and compiled when first used: most replies need few of the lists.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Patterns {
    source: String,
    compiled: OnceLock<Option<Regex>>,
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        let mut sources = Vec::new();
        for pattern in &patterns {
            let source = pattern.replace('(', "(?:").replace("<X>", "(.+?)");
            regex_syntax::ast::parse::Parser::new()
                .parse(&source)
                .map_err(|fault| format!("`{pattern}`: {}", fault.kind()))?;
            sources.push(source);
        }
        Ok(Self {
            source: format!("^(?:{})$", sources.join("|")),
            compiled: OnceLock::new(),
        })
    }
}

impl Patterns {
    fn regex(&self) -> Option<&Regex> {
        self.compiled
            .get_or_init(|| Regex::new(&self.source).ok())
            .as_ref()
    }

    /// If one matches, what its `<X>` stood for, or else the empty string.
    pub fn capture<'t>(&self, text: &'t str) -> Option<&'t str> {
        let groups = self.regex()?.captures(text)?;
        let named = groups.iter().skip(1).flatten().next();
        Some(named.map_or("", |group| group.as_str()))
    }

    pub fn matches(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }
}
