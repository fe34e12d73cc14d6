//! The change that `--base` or `--staged` puts up for checking, and the branch that it is part of.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::Request;
use crate::error::{Error, Result};
use crate::git::{Change, CommitId, Repo, Snapshot};
use crate::review::home::Home;
use crate::review::revisions::{fork_from, fork_from_default};
use crate::workspace::Project;

pub struct Work<'a> {
    pub repo: &'a Repo,
    pub to: Snapshot,
    /// What is being checked now: one commit in the hook, and with `--base` the whole branch.
    pub now: Step,
    /// Where the branch starts, if that is before `now`.
    fork: Option<CommitId>,
    /// The changes since `fork`, which most commits never need.
    since_fork: OnceLock<Result<Step>>,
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
        let (now, (branch, fork, warning)) = match &request.base {
            Some(base) => {
                let now = Step::new(repo, fork_from(repo, base)?, &to)?;
                let branch = branch(repo, request, &repo.default_branch(), true);
                (now, (branch, None, None))
            }
            // The hook's time is mostly git's, so the rest is found out while git runs.
            None => std::thread::scope(|scope| {
                let staged = scope.spawn(|| repo.staged_changes());
                let (from, rest) = (repo.head_snapshot(), whole_branch(repo, request));
                let changes = staged
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                changes.map(|changes| (Step { from, changes }, rest))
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
            fork,
            since_fork: OnceLock::new(),
            branch,
            warning,
            paths,
        }))
    }

    /// The whole branch.
    pub fn whole(&self) -> Result<&Step> {
        let Some(fork) = &self.fork else {
            return Ok(&self.now);
        };
        let step = self
            .since_fork
            .get_or_init(|| Step::new(self.repo, fork.clone(), &self.to));
        step.as_ref().map_err(Error::clone)
    }

    /// `false` where it is certain, and cheap to tell, that the branch writes to no spec.
    pub fn may_add_specs(&self, project: &Project) -> bool {
        let in_spec = |path: &str| Home::of(project, path).is_some();
        self.paths.iter().any(|path| in_spec(path))
            || match (&self.fork, &self.now.from) {
                (Some(fork), Snapshot::Commit(head)) => {
                    self.repo.writes_any(fork, head, in_spec).unwrap_or(true)
                }
                _ => false,
            }
    }

    /// The versions against which something must be new to be this change's doing. Undoing an
    /// earlier commit of the branch is not, and neither is what a merge brings in.
    pub fn baselines(&self) -> Result<Vec<Step>> {
        let mut steps = vec![self.now.clone()];
        if self.fork.is_some() {
            steps.push(self.whole()?.clone());
        }
        if self.to == Snapshot::Index && self.repo.has_reference("MERGE_HEAD") {
            steps.push(Step::new(
                self.repo,
                self.repo.resolve("MERGE_HEAD")?,
                &self.to,
            )?);
        }
        Ok(steps)
    }
}

impl Step {
    fn new(repo: &Repo, from: CommitId, to: &Snapshot) -> Result<Self> {
        let from = Snapshot::Commit(from);
        let changes = repo.changes(&from, to)?;
        Ok(Self { from, changes })
    }
}

/// The branch, where it starts if that is before HEAD, and a warning if that cannot be found.
fn whole_branch(repo: &Repo, request: &Request) -> (Branch, Option<CommitId>, Option<String>) {
    let default = repo.default_branch();
    let unforked = branch(repo, request, &default, false);
    let (Some(name), Some(head), Branch::Other { name: own, .. }) =
        (&default, repo.head(), &unforked)
    else {
        return (unforked, None, None);
    };
    match fork_from_default(repo, name) {
        Ok(fork) => {
            let forked = Branch::Other {
                name: own.clone(),
                forked: true,
            };
            (forked, (fork != head).then_some(fork), None)
        }
        // A shallow clone must still be able to commit.
        Err(cause) => {
            let hint = cause.hint.as_deref().unwrap_or_default();
            let warning = format!(
                "the guards of specs that this branch adds are not checked: {cause}. {hint}"
            );
            (unforked, None, Some(warning))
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
