//! What the repository says about a spec's places, for `research.md`.

use serde::Serialize;

use super::Order;
use super::prose::one_line;
use crate::codebase::{Studied, redact};
use crate::document::StageRecord;
use crate::error::Result;
use crate::git::PastCommit;

const COMMITS: usize = 5;

#[derive(Default, Serialize)]
pub(super) struct Research {
    studied: Vec<Studied>,
    commits: Vec<String>,
    rules: Vec<Rule>,
}

/// A passage of the project's own rules.
#[derive(Serialize)]
struct Rule {
    place: String,
    text: String,
}

impl Research {
    /// Reading the repository takes time, so only what `template` mentions is looked up.
    pub fn of(
        order: &Order,
        template: &str,
        records: &[&StageRecord],
        paths: &[String],
    ) -> Result<Self> {
        let mut research = Self::default();
        let goal = order.progress.goal.as_deref().unwrap_or_default();
        if template.contains("commits") {
            let history = order.project.repo().map(|repo| repo.history());
            let touches = |it: &&PastCommit| it.paths.iter().any(|path| paths.contains(path));
            let commits = history.iter().flatten().filter(touches).take(COMMITS);
            research.commits = commits.map(commit).collect();
        }
        if template.contains("studied") {
            let codebase = order.project.codebase()?;
            research.studied = codebase.study(paths, &wording(goal, records))?;
        }
        Ok(research)
    }
}

fn commit(commit: &PastCommit) -> String {
    let subject = one_line(&redact(&commit.subject));
    format!("{} {} {subject}", commit.id.short(), commit.date())
}

/// The parts of a spec that name things in the code, the most particular first.
fn wording(goal: &str, records: &[&StageRecord]) -> String {
    let mut lines = Vec::new();
    for record in records {
        lines.extend(record.places.iter().map(|entry| entry.text.clone()));
        lines.extend(record.approach.iter().map(ToString::to_string));
        lines.extend(record.decisions.iter().map(ToString::to_string));
        let found = record.facts.iter().map(|entry| entry.text.clone());
        lines.extend(found.filter(|line| line.starts_with("Found:")));
    }
    lines.push(goal.to_owned());
    lines.join("\n")
}
