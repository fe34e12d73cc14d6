//! What the repository says about a spec's places, for `research.md`.

use serde::Serialize;

use super::Order;
use super::prose::{code, one_line};
use crate::codebase::{Passage, Studied, redact};
use crate::document::StageRecord;
use crate::error::Result;
use crate::git::PastCommit;

const COMMITS: usize = 5;

/// How many of the latest commits on the places they are chosen from.
const RECENT: usize = 40;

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
            research.commits = commits(&history.unwrap_or_default(), paths);
        }
        if template.contains("studied") {
            research.studied = order.codebase.study(paths, &wording(goal, records))?;
        }
        if template.contains("rules") {
            let passages = order.codebase.rules(goal, paths).into_iter();
            let rule = |passage: Passage| Rule {
                place: code(&format!("{}:{}", passage.path, passage.line)),
                text: passage.text,
            };
            research.rules = passages.map(rule).collect();
        }
        Ok(research)
    }
}

/// Newest first. A commit on several places and little else says more than one that only passed
/// through a busy file.
fn commits(history: &[PastCommit], paths: &[String]) -> Vec<String> {
    let touched = |it: &PastCommit| it.paths.iter().filter(|it| paths.contains(it)).count();
    let recent = history.iter().filter(|commit| touched(commit) > 0);
    let mut recent: Vec<_> = recent.take(RECENT).enumerate().collect();
    let focus = |commit: &PastCommit| touched(commit).pow(3) as f64 / commit.paths.len() as f64;
    recent.sort_by(|(_, a), (_, b)| focus(b).total_cmp(&focus(a)));
    recent.truncate(COMMITS);
    recent.sort_by_key(|(age, _)| *age);
    let line = |(_, commit): &(usize, &PastCommit)| {
        let subject = one_line(&redact(&commit.subject));
        format!("{} {} {subject}", commit.id.short(), commit.date())
    };
    recent.iter().map(line).collect()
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
