//! What a rule says of one claim, and the wording that the rules share.

use std::collections::HashSet;

use super::change::File;
use super::report::{Evidence, Status};
use super::search::Line;

pub const MAX_EVIDENCE: usize = 5;

pub struct Verdict {
    pub status: Status,
    pub why: String,
    pub evidence: Vec<Evidence>,
    pub weight: Weight,
}

#[derive(PartialEq)]
pub enum Weight {
    Plain,
    /// A reviewer should look, and a reader may settle it.
    Doubt,
    /// No reader can clear it.
    Firm,
}

impl Verdict {
    pub fn new(
        status: Status,
        weight: Weight,
        why: impl Into<String>,
        evidence: Vec<Evidence>,
    ) -> Self {
        Self {
            status,
            why: why.into(),
            evidence,
            weight,
        }
    }
}

/// A file that is gone, or whose code is the same, needs a look.
pub fn touched(files: &[&File], why: &str) -> Verdict {
    let those = |fits: fn(&File) -> bool| {
        let paths = files.iter().filter(|it| fits(it)).map(|it| it.path());
        Some(listed(paths)).filter(|paths| !paths.is_empty())
    };
    let (weight, why) = match (those(File::is_deleted), those(|it| !it.changes_code())) {
        (Some(gone), _) => (Weight::Doubt, format!("the branch deletes {gone}")),
        (_, Some(idle)) => (
            Weight::Doubt,
            format!("only comments or spacing changed in {idle}"),
        ),
        (None, None) => (Weight::Plain, why.to_owned()),
    };
    Verdict::new(Status::Touched, weight, why, starts(files))
}

pub fn unchanged(paths: &[String]) -> String {
    match paths {
        [] => "nothing changed outside the specs".to_owned(),
        _ => format!(
            "{} did not change",
            listed(paths.iter().map(String::as_str))
        ),
    }
}

pub fn quote((file, line): Line) -> Evidence {
    Evidence::new(file.path(), line.number, file.line(line))
}

/// Where each file's change starts.
pub fn starts(files: &[&File]) -> Vec<Evidence> {
    let start = |file: &&File| {
        let line = file.added_code().next().or(file.added.first());
        Evidence {
            removed: file.is_deleted(),
            ..Evidence::new(file.path(), line.map_or(1, |line| line.number), "")
        }
    };
    files.iter().take(MAX_EVIDENCE).map(start).collect()
}

pub fn listed<'p>(paths: impl IntoIterator<Item = &'p str>) -> String {
    let mut seen = HashSet::new();
    let paths = Vec::from_iter(paths.into_iter().filter(|path| seen.insert(*path)));
    let shown = Vec::from_iter(paths.iter().take(3).map(|path| format!("`{path}`"))).join(", ");
    match paths.len().saturating_sub(3) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
