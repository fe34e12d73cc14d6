//! Where a branch left the one that it will be merged into.

use crate::error::Result;
use crate::git::{CommitId, Repo};

/// The merge base of HEAD and `rev`.
pub fn fork_from(repo: &Repo, rev: &str) -> Result<CommitId> {
    repo.merge_base(&repo.resolve(rev)?, &repo.resolve("HEAD")?)
}

/// The merge base of HEAD and the default branch. The local branch and the remote's are often
/// apart, and the older would count other people's work as this branch's.
pub fn fork_from_default(repo: &Repo, default: &str) -> Result<CommitId> {
    let local = fork_from(repo, default);
    let remote = format!("refs/remotes/origin/{default}");
    let Some(remote) = repo
        .has_reference(&remote)
        .then(|| fork_from(repo, &remote).ok())
        .flatten()
    else {
        return local;
    };
    Ok(match local {
        Ok(local) if local == remote || repo.merge_base(&local, &remote)? == remote => local,
        _ => remote,
    })
}
