//! Who confirmed a line of a spec, when, and in which commit.
//!
//! Blame finds the commit that wrote the line. If that ended a phase of an interview, its trailers
//! lead on to the commit that confirmed the stage. After a squash or a hand edit, blame is all.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde::Serialize;

use super::why::Statement;
use crate::document::Stage;
use crate::error::Result;
use crate::git::{Authored, Blame, Repo};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Provenance {
    pub state: State,
    /// For a line that is confirmed or committed.
    pub commit: Option<Commit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Confirmed,
    /// In a commit that is not an interview's confirmation.
    Committed,
    /// Its stage is under way.
    Unconfirmed,
    Uncommitted,
    /// In history that a shallow or treeless clone lacks.
    CutOff,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Commit {
    pub sha: String,
    pub author: String,
    pub email: String,
    pub date: String,
}

impl Provenance {
    /// What can be said without git.
    pub fn untraced(is_confirmed: bool) -> Self {
        let state = if is_confirmed {
            State::Uncommitted
        } else {
            State::Unconfirmed
        };
        Self {
            state,
            commit: None,
        }
    }

    fn new(state: State, commit: &Authored) -> Self {
        let commit = Some(Commit {
            sha: commit.id.to_string(),
            author: commit.name.clone(),
            email: commit.email.clone(),
            date: commit.date.clone(),
        });
        Self { state, commit }
    }
}

pub fn trace<'s>(repo: &Repo, statements: impl Iterator<Item = &'s mut Statement>) -> Result<()> {
    let (mut blames, mut written) = (HashMap::new(), Vec::new());
    for statement in statements.filter(|it| it.provenance.state != State::Unconfirmed) {
        let lines = match blames.entry(statement.path.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(repo.blame(&statement.path)?),
        };
        match lines.get(statement.line.saturating_sub(1)) {
            Some(Blame::Commit(id)) => written.push((statement, id.clone())),
            Some(Blame::CutOff) => statement.provenance.state = State::CutOff,
            Some(Blame::Uncommitted) | None => {}
        }
    }
    let commits = repo.authored(written.iter().map(|(_, id)| id))?;
    let any_phases = commits
        .iter()
        .any(|commit| commit.trailer("Spec").is_some());
    let phases = if any_phases {
        repo.with_trailer("Spec")?
    } else {
        Vec::new()
    };
    let commits: HashMap<_, _> = commits.iter().map(|commit| (&commit.id, commit)).collect();
    for (statement, id) in written {
        if let Some(commit) = commits.get(&id) {
            statement.provenance = match confirmation(&phases, commit, statement.stage) {
                Some(confirming) => Provenance::new(State::Confirmed, confirming),
                None => Provenance::new(State::Committed, commit),
            };
        }
    }
    Ok(())
}

/// The first commit from `writer` on that confirmed or revised the stage which it wrote for.
fn confirmation<'p>(
    phases: &'p [Authored],
    writer: &Authored,
    stage: Option<Stage>,
) -> Option<&'p Authored> {
    let (spec, own) = (writer.trailer("Spec")?, writer.trailer("Spec-Stage")?);
    // A commit takes the whole file, and with it any hand edit to another stage.
    if stage.is_some_and(|stage| own.parse() != Ok(stage)) {
        return None;
    }
    (phases.iter().skip_while(|phase| phase.id != writer.id)).find(|phase| {
        phase.trailer("Spec") == Some(spec)
            && phase.trailer("Spec-Stage") == Some(own)
            && matches!(phase.trailer("Spec-Phase"), Some("confirm" | "revise"))
    })
}
