//! The two versions that `spec diff` compares, from its arguments.

use crate::error::{Error, Result};
use crate::git::{Repo, Snapshot};
use crate::review::revisions::{fork_from, fork_from_default};

pub struct Sides {
    pub(super) old: Snapshot,
    pub(super) new: Snapshot,
    pub(super) from: String,
    pub(super) to: String,
}

impl Sides {
    /// `range` is `REV`, `A..B` or `A...B`. As in git, an end that is left out is HEAD.
    pub fn new(repo: &Repo, range: Option<&str>, staged: bool) -> Result<Self> {
        if let Some((from, to)) = range.and_then(|range| range.split_once("..")) {
            if staged {
                return Err(
                    Error::new("--staged cannot be used with a range of commits").hint(
                        "Give one revision to compare the index with, or leave --staged out.",
                    ),
                );
            }
            return Self::of_commits(repo, from, to);
        }
        let default = || {
            repo.default_branch()
                .filter(|_| !staged && repo.head().is_some())
        };
        let (old, from) = match (range, range.is_none().then(default).flatten()) {
            (Some(rev), _) => (Snapshot::Commit(fork_from(repo, rev)?), rev.to_owned()),
            (None, Some(branch)) => (Snapshot::Commit(fork_from_default(repo, &branch)?), branch),
            (None, None) => (repo.head_snapshot(), "HEAD".to_owned()),
        };
        let (new, to) = if staged {
            (Snapshot::Index, "the index")
        } else {
            (Snapshot::WorkTree, "the working tree")
        };
        Ok(Self {
            old,
            new,
            from,
            to: to.to_owned(),
        })
    }

    fn of_commits(repo: &Repo, from: &str, to: &str) -> Result<Self> {
        let since_fork = to.strip_prefix('.');
        let [from, to] =
            [from, since_fork.unwrap_or(to)].map(|end| if end.is_empty() { "HEAD" } else { end });
        let (mut old, new) = (repo.resolve(from)?, repo.resolve(to)?);
        if since_fork.is_some() {
            old = repo.merge_base(&old, &new)?;
        }
        Ok(Self {
            old: Snapshot::Commit(old),
            new: Snapshot::Commit(new),
            from: from.to_owned(),
            to: to.to_owned(),
        })
    }
}
