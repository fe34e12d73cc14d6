//! The change that `--base` or `--staged` puts up for checking, and the branch that it is part of.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::Request;
use crate::error::{Error, Result};
use crate::git::{Change, CommitId, Repo, Snapshot};
use crate::review::revisions::fork_from;
use crate::review::version::Version;
use crate::workspace::Project;

/// Branches that collect other branches' work, beside the default one.
const SHARED_BRANCHES: [&str; 3] = ["main", "master", "develop"];

/// Where a clone keeps them. In a fork, `upstream` is the repository that it was forked from.
const UPSTREAM: &str = "upstream/";
const BRANCH_FOLDERS: [&str; 3] = ["refs/heads", "refs/remotes/origin", "refs/remotes/upstream"];

pub struct Work<'a> {
    pub repo: &'a Repo,
    pub to: Snapshot,
    /// What is being checked now: one commit in the hook, and with `--base` the whole branch.
    pub now: Step,
    /// Where the branch starts, if that is before `now`.
    fork: Option<CommitId>,
    /// The changes since `fork`, which most commits never need.
    since_fork: OnceLock<Result<Step>>,
    /// The paths that differ from the other side of a merge that is under way.
    unmerged: Option<HashSet<String>>,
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
    /// The default branch, or another that is shared. Work there implements no one spec.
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
                let now = Step::new(repo, nearest_fork(repo, base, &[])?, &to)?;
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
        let work = Self::new(repo, to, now, branch)?;
        Ok(Some(Self {
            fork,
            warning,
            ..work
        }))
    }

    /// The whole branch as it is on disk, from `base` or else from the branch that it left.
    pub fn on_disk(repo: &'a Repo, request: &Request) -> Result<Self> {
        let default = repo.default_branch();
        let fork = match (&request.base, &default) {
            (Some(base), _) => nearest_fork(repo, base, &[])?,
            (None, Some(default)) => nearest_fork(repo, default, &SHARED_BRANCHES)?,
            (None, None) => {
                repo.require_usable()?;
                return Err(no_start(repo));
            }
        };
        let now = Step::new(repo, fork, &Snapshot::WorkTree)?;
        let branch = branch(repo, request, &default, true);
        // A clone may take the branch under test for the default one, which would then pass for
        // being the same as itself.
        let is_own_base =
            request.base.is_none() && branch == Branch::Default && now.from == repo.head_snapshot();
        if is_own_base && (now.changes.is_empty() || repo.is_shallow()) {
            return Err(no_start(repo));
        }
        Self::new(repo, Snapshot::WorkTree, now, branch)
    }

    fn new(repo: &'a Repo, to: Snapshot, now: Step, branch: Branch) -> Result<Self> {
        let unmerged = match repo.has_reference("MERGE_HEAD") {
            true => Some(Step::new(repo, repo.resolve("MERGE_HEAD")?, &to)?.paths()),
            false => None,
        };
        let now = now.without_merged(unmerged.as_ref());
        Ok(Self {
            repo,
            to,
            paths: now.paths(),
            now,
            fork: None,
            since_fork: OnceLock::new(),
            unmerged,
            branch,
            warning: None,
        })
    }

    /// Where the branch starts.
    pub fn start(&self) -> Snapshot {
        (self.fork.clone()).map_or_else(|| self.now.from.clone(), Snapshot::Commit)
    }

    /// The whole branch.
    pub fn whole(&self) -> Result<&Step> {
        let Some(fork) = &self.fork else {
            return Ok(&self.now);
        };
        let step = self.since_fork.get_or_init(|| {
            let step = Step::new(self.repo, fork.clone(), &self.to)?;
            Ok(step.without_merged(self.unmerged.as_ref()))
        });
        step.as_ref().map_err(Error::clone)
    }

    /// `false` where it is certain, and cheap to tell, that the branch writes to no spec.
    pub fn may_add_specs(&self, project: &Project) -> bool {
        let in_spec = |path: &str| Version::on_disk(project).home_of(path).is_some();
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
        if self.unmerged.is_some() {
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

    fn paths(&self) -> HashSet<String> {
        let paths = self.changes.iter().flat_map(Change::paths);
        paths.map(str::to_owned).collect()
    }

    /// Leaves out the files that a merge takes from its other side as they are.
    fn without_merged(mut self, unmerged: Option<&HashSet<String>>) -> Self {
        if let Some(unmerged) = unmerged {
            self.changes
                .retain(|change| change.paths().any(|path| unmerged.contains(path)));
        }
        self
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
    match nearest_fork(repo, name, &SHARED_BRANCHES) {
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

fn no_start(repo: &Repo) -> Error {
    let hint = match repo.is_shallow() {
        true => {
            "This clone is shallow. Fetch the rest with `git fetch --unshallow origin \
             '+refs/heads/*:refs/remotes/origin/*'`, and name the base with --base REV."
        }
        false => "Name it with --base REV.",
    };
    Error::new("cannot tell which branch this one started from").hint(hint)
}

/// Where HEAD last left `base` or one of `others`. The copies of a branch are often apart, and
/// `develop` is ahead of `main`, so an earlier point would count other people's work as this
/// branch's.
fn nearest_fork(repo: &Repo, base: &str, others: &[&str]) -> Result<CommitId> {
    let mut nearest = fork_from(repo, base);
    // `main~3` names one commit, and no branch.
    let own = (!base.contains(['~', '^', '@', ':'])).then_some(base);
    let references = (others.iter().copied().filter(|name| *name != base))
        .chain(own)
        .flat_map(|name| BRANCH_FOLDERS.map(|folder| format!("{folder}/{name}")));
    for reference in references.filter(|reference| repo.has_reference(reference)) {
        let Ok(fork) = fork_from(repo, &reference) else {
            continue;
        };
        if !nearest.as_ref().is_ok_and(|it| repo.is_within(&fork, it)) {
            nearest = Ok(fork);
        }
    }
    nearest
}

fn branch(repo: &Repo, request: &Request, default: &Option<String>, forked: bool) -> Branch {
    let is_shared =
        |name: &str| default.as_deref() == Some(name) || SHARED_BRANCHES.contains(&name);
    let own = repo.branch();
    let is_default = match (&own, &request.branch) {
        (Some(own), _) => {
            let base = request.base.as_deref().unwrap_or_default();
            is_shared(own) && !base.starts_with(UPSTREAM)
        }
        // A pull request from a fork's `main` has that name, and commits that our `main` lacks.
        (None, Some(name)) => is_shared(name) && is_checked_out(repo, name),
        (None, None) => (default.as_ref()).is_some_and(|it| repo.resolve(it).ok() == repo.head()),
    };
    if is_default {
        return Branch::Default;
    }
    let name = own.or_else(|| request.branch.clone());
    Branch::Other { name, forked }
}

/// Whether HEAD is a commit of this repository's branch, or CI's trial merge of one.
fn is_checked_out(repo: &Repo, branch: &str) -> bool {
    let tip = repo.resolve(&format!("refs/remotes/origin/{branch}"));
    tip.or_else(|_| repo.resolve(branch)).is_ok_and(|tip| {
        repo.head().is_some_and(|head| repo.is_within(&head, &tip))
            || repo.resolve("HEAD^2").is_ok_and(|merged| {
                // A fork that has just merged our branch has it as a parent too.
                let is_shared = |name: &&str| repo.resolve(name).ok() == repo.resolve("HEAD^").ok();
                merged == tip && SHARED_BRANCHES.iter().any(is_shared)
            })
    })
}
