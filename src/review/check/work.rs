//! The change that `--base` or `--staged` puts up for checking, and the branch that it is part of.

use std::collections::HashSet;

use super::Request;
use crate::error::Result;
use crate::git::{Change, Repo, Snapshot};
use crate::review::revisions::{fork_from, fork_from_default};

pub struct Work<'a> {
    pub repo: &'a Repo,
    pub to: Snapshot,
    /// What is being checked now: one commit in the hook, and with `--base` the whole branch.
    pub now: Step,
    /// The whole branch, where that is more than `now`.
    earlier: Option<Step>,
    pub branch: Branch,
    pub warning: Option<String>,
    /// Every name that `now` touches.
    pub paths: HashSet<String>,
}

/// The changes that lead from a snapshot to [`Work::to`].
#[derive(Clone)]
pub struct Step {
    pub from: Snapshot,
    pub changes: Vec<Change>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Branch {
    /// Work there implements no one spec.
    Default,
    /// `forked` says that its start is known, and so which specs it adds.
    Other { name: Option<String>, forked: bool },
}

impl<'a> Work<'a> {
    /// `None` where the request names no change.
    pub fn of(repo: &'a Repo, request: &Request) -> Result<Option<Self>> {
        let to = match (request.staged, &request.base) {
            (true, _) => Snapshot::Index,
            (false, Some(_)) => Snapshot::WorkTree,
            (false, None) => return Ok(None),
        };
        let step = |from: Snapshot| {
            Ok(Step {
                changes: repo.changes(&from, &to)?,
                from,
            })
        };
        let (now, (branch, earlier, warning)) = match &request.base {
            Some(base) => {
                let now = step(Snapshot::Commit(fork_from(repo, base)?))?;
                (
                    now,
                    (
                        branch(repo, request, &repo.default_branch(), true),
                        None,
                        None,
                    ),
                )
            }
            // The hook's time is mostly git's, so the rest is found out while git runs.
            None => std::thread::scope(|scope| {
                let staged = scope.spawn(|| repo.staged_changes());
                let rest = whole_branch(repo, request, step);
                let changes = staged
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                Ok((
                    Step {
                        from: repo.head_snapshot(),
                        changes,
                    },
                    rest?,
                ))
            })?,
        };
        let paths = now
            .changes
            .iter()
            .flat_map(Change::paths)
            .map(str::to_owned)
            .collect();
        Ok(Some(Self {
            repo,
            to,
            now,
            earlier,
            branch,
            warning,
            paths,
        }))
    }

    pub fn whole(&self) -> &Step {
        self.earlier.as_ref().unwrap_or(&self.now)
    }

    /// The versions against which something must be new to be this change's doing. Undoing an
    /// earlier commit of the branch is not, and neither is what a merge brings in.
    pub fn baselines(&self) -> Result<Vec<Step>> {
        let mut steps: Vec<_> = [&self.now]
            .into_iter()
            .chain(&self.earlier)
            .cloned()
            .collect();
        if self.to == Snapshot::Index && self.repo.has_reference("MERGE_HEAD") {
            let from = Snapshot::Commit(self.repo.resolve("MERGE_HEAD")?);
            steps.push(Step {
                changes: self.repo.changes(&from, &self.to)?,
                from,
            });
        }
        Ok(steps)
    }
}

fn whole_branch(
    repo: &Repo,
    request: &Request,
    step: impl Fn(Snapshot) -> Result<Step>,
) -> Result<(Branch, Option<Step>, Option<String>)> {
    let default = repo.default_branch();
    let unforked = branch(repo, request, &default, false);
    let Some(name) = default
        .as_ref()
        .filter(|_| unforked != Branch::Default && repo.head().is_some())
    else {
        return Ok((unforked, None, None));
    };
    match fork_from_default(repo, name).map(Snapshot::Commit) {
        Ok(fork) => {
            let earlier = (fork != repo.head_snapshot())
                .then(|| step(fork))
                .transpose()?;
            Ok((branch(repo, request, &default, true), earlier, None))
        }
        // A shallow clone must still be able to commit.
        Err(cause) => {
            let hint = cause.hint.as_deref().unwrap_or_default();
            Ok((
                unforked,
                None,
                Some(format!(
                    "the guards of specs that this branch adds are not checked: {cause}. {hint}"
                )),
            ))
        }
    }
}

fn branch(repo: &Repo, request: &Request, default: &Option<String>, forked: bool) -> Branch {
    let name = repo.branch().or_else(|| request.branch.clone());
    let is_default = default.as_ref().is_some_and(|default| match &name {
        Some(name) => name == default,
        None => repo.resolve(default).ok() == repo.head(),
    });
    if is_default {
        Branch::Default
    } else {
        Branch::Other { name, forked }
    }
}
