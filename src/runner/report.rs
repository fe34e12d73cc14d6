//! Where a request left the interview: the JSON of `spec interview --json`, as types.

use serde::{Deserialize, Serialize};

use super::{Commit, Ending};
use crate::document::{Citation, Phase, Stage};
use crate::git::CommitOutcome;
use crate::interview::{Choice, Note, Prompt, ReadAs};
use crate::plan::Item;

#[derive(Serialize)]
pub struct StepReport {
    /// None while the spec is still being chosen.
    pub spec: Option<String>,
    pub file: Option<String>,
    pub stage: Stage,
    pub phase: Phase,
    pub status: StepStatus,
    pub read_as: Option<ReadAs>,
    pub notes: Vec<String>,
    pub progress: Count,
    pub commit: Option<CommitReport>,
    pub suggestions: Vec<Suggestion>,
    pub prompt: Option<PromptReport>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepStatus {
    Waiting,
    Paused,
    Done,
}

#[derive(Serialize)]
pub struct Count {
    answered: usize,
    total: usize,
}

#[derive(Deserialize, Serialize)]
pub struct CommitReport {
    status: CommitStatus,
    sha: Option<String>,
    reason: Option<String>,
}

#[derive(PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum CommitStatus {
    Made,
    Skipped,
    Refused,
}

/// A line of the catalog's agenda, as advice to whoever plans the stage.
#[derive(Serialize)]
pub struct Suggestion {
    topic: String,
    text: String,
}

/// The text and the options hold all that a terminal would show.
#[derive(Serialize)]
pub struct PromptReport {
    pub id: String,
    pub token: String,
    pub kind: &'static str,
    pub topic: String,
    pub text: String,
    pub items: Vec<ItemReport>,
    pub options: Vec<OptionReport>,
    pub evidence: Vec<Citation>,
}

#[derive(Serialize)]
pub struct ItemReport {
    pub number: usize,
    pub label: String,
    pub suggested: bool,
    pub evidence: Vec<Citation>,
}

#[derive(Serialize)]
pub struct OptionReport {
    pub key: char,
    pub label: String,
    pub recommended: bool,
    pub tradeoff: Option<String>,
}

impl StepReport {
    pub fn of(ending: &Ending) -> Self {
        let total = &ending.total;
        let notes = total.notes.iter().flat_map(Note::lines);
        let closing = ending.spent.iter().chain(&ending.advice).cloned();
        let suggestions = total.suggestions.iter().map(|it| Suggestion {
            topic: it.topic.clone(),
            text: it.line.clone(),
        });
        Self {
            spec: ending.spec.as_ref().map(|spec| spec.name.clone()),
            file: ending.spec.as_ref().map(|spec| spec.file.clone()),
            stage: ending.stage,
            phase: ending.phase,
            status: match (&total.prompt, total.confirmed) {
                (Some(_), _) => StepStatus::Waiting,
                (None, true) => StepStatus::Done,
                (None, false) => StepStatus::Paused,
            },
            read_as: total.read_as,
            notes: notes.chain(closing).collect(),
            progress: Count {
                answered: total.tallies.iter().map(|tally| tally.answered).sum(),
                total: total.tallies.iter().map(|tally| tally.total).sum(),
            },
            commit: total.commit.as_ref().and_then(CommitReport::of),
            suggestions: suggestions.collect(),
            prompt: total.prompt.as_ref().map(PromptReport::of),
        }
    }

    pub fn is_commit_refused(&self) -> bool {
        let commit = self.commit.as_ref();
        commit.is_some_and(|commit| commit.status == CommitStatus::Refused)
    }
}

impl CommitReport {
    fn of(commit: &Commit) -> Option<Self> {
        let (status, sha, reason) = match commit.outcome.clone() {
            CommitOutcome::Made { sha } => (CommitStatus::Made, Some(sha), None),
            CommitOutcome::Skipped { reason } => (CommitStatus::Skipped, None, Some(reason)),
            CommitOutcome::Refused { reason, hint } => (
                CommitStatus::Refused,
                None,
                Some(format!("{reason}\n{hint}")),
            ),
            CommitOutcome::Unchanged => return None,
        };
        Some(Self {
            status,
            sha,
            reason,
        })
    }
}

impl PromptReport {
    fn of(prompt: &Prompt) -> Self {
        let lines = prompt.lines.iter().zip(1..).filter(|_| !prompt.typing);
        let lines = lines.map(|(line, at)| format!("{at}. {}\n", line.replace('\n', "\n   ")));
        let items = prompt.items.iter().zip(1..).filter(|_| !prompt.typing);
        let listed = items.clone();
        let listed = listed.map(|(item, number)| format!("\n{number}. {}", item_line(item)));
        let items = items.map(|(item, number)| ItemReport {
            number,
            label: item.label.clone(),
            suggested: item.suggested,
            evidence: item.evidence.clone(),
        });
        let options = prompt.options().into_iter().enumerate();
        let options = options.map(|(at, (key, choice))| OptionReport {
            key,
            label: label(&choice),
            recommended: at == 0 && prompt.recommends,
            tradeoff: Some(choice.tradeoff).filter(|text| !text.is_empty()),
        });
        Self {
            id: prompt.id.clone(),
            token: prompt.token(),
            kind: prompt.kind(),
            topic: prompt.topic.clone(),
            text: lines.chain([prompt.wording()]).chain(listed).collect(),
            items: items.collect(),
            options: options.collect(),
            evidence: prompt.evidence(),
        }
    }
}

fn label(choice: &Choice) -> String {
    let parts = [("Gain", &choice.gain), ("Cost", &choice.cost)].into_iter();
    let parts = parts.filter(|(_, text)| !text.is_empty());
    let parts: String = parts
        .map(|(name, text)| format!(" {name}: {text}."))
        .collect();
    format!("{}{parts}", choice.label)
}

/// A list's item, with its mark and its evidence.
pub fn item_line(item: &Item) -> String {
    let cited: Vec<_> = item.evidence.iter().map(|at| format!("`{at}`")).collect();
    let mark = if item.suggested { " (marked)" } else { "" };
    format!("{}{mark}  {}", item.label, cited.join(", "))
        .trim_end()
        .to_owned()
}
