//! What can be asked of a codebase, and the answers. Paths are relative to the project root.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub facts: bool,
    pub goal: Option<String>,
    /// Other words for what the goal is about. They weigh less than the goal's own.
    pub synonyms: Vec<String>,
    /// A text to find exactly.
    pub quoted: Option<String>,
    /// How many files to rank.
    pub limit: usize,
    /// Each search is a list of alternative terms.
    pub searches: Vec<Vec<String>>,
    /// Files to read as holding these bytes, or as absent, whatever is on disk.
    pub instead: HashMap<String, Option<Vec<u8>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub files_read: usize,
    /// Grouped by topic, and within a topic the most important first.
    pub facts: Vec<Fact>,
    /// The files that the goal would touch, best first.
    pub related: Vec<Related>,
    /// The lines that have the quoted text, the source's first.
    pub quoted: Vec<Evidence>,
    /// The test files nearest the top related files.
    pub tests: Vec<String>,
    /// Where the thing that the goal asks for seems to be defined already.
    pub exists: Option<Definition>,
    /// The newest commits on the top related files.
    pub commits: Vec<RecentCommit>,
    /// One for each of the query's searches, in the same order.
    pub usages: Vec<Usage>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Evidence {
    pub path: String,
    pub line: usize,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    pub topic: String,
    pub value: String,
    /// Never empty, and the most telling first.
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Related {
    pub path: String,
    pub score: f64,
    pub line: usize,
    pub snippet: String,
    /// The project's own code, and not a test. A style sheet or a settings file counts only for a
    /// goal about it.
    pub is_source: bool,
}

/// A quoted line of code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    pub at: Evidence,
    pub snippet: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecentCommit {
    /// Abbreviated.
    pub id: String,
    /// `YYYY-MM-DD`.
    pub date: String,
    pub subject: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// The source and configuration files that use a term outside comments and sentences.
    pub files: usize,
    /// The folder that holds most of them, such as `src/api/`.
    pub mostly: Option<String>,
    /// Up to three lines: definitions, then other code, then strings, then prose. With `files` at
    /// zero, these are prose only.
    pub best: Vec<Definition>,
    /// Up to two test files that use a term.
    pub tests: Vec<String>,
}
