//! The files that a merge left in conflict, and the commits that it merges.

use std::collections::BTreeMap;
use std::fs;

use super::{CommitId, Repo};
use crate::error::Result;

/// Each file in conflict, with its object in the base, in ours and in theirs.
type Conflicts = BTreeMap<String, [Option<String>; 3]>;

impl Repo {
    pub fn conflicts(&self) -> Result<Conflicts> {
        let mut conflicts = Conflicts::new();
        for entry in self.git(["ls-files", "--unmerged", "-z"]).fields()? {
            if let Some((about, name)) = entry.split_once('\t')
                && let [_mode, object, stage] = about.split(' ').collect::<Vec<_>>()[..]
                && let Some(side) = ["1", "2", "3"].iter().position(|it| *it == stage)
                && let Some(path) = self.path_in_project(name)
            {
                conflicts.entry(path).or_default()[side] = Some(object.to_owned());
            }
        }
        Ok(conflicts)
    }

    /// The bytes of an object that [`Self::conflicts`] named.
    pub fn blob(&self, object: &str) -> Result<Vec<u8>> {
        self.git(["cat-file", "blob", object]).bytes()
    }

    /// The base, ours and theirs of the merge, rebase, cherry-pick or revert that is under way.
    pub fn merging(&self) -> Option<[CommitId; 3]> {
        let commit = |rev: &str| self.find_commit(rev).ok().flatten();
        let ours = self.head()?;
        if let Some(theirs) = commit("MERGE_HEAD") {
            return Some([self.merge_base(&ours, &theirs).ok()?, ours, theirs]);
        }
        let pairs = [
            Some(("CHERRY_PICK_HEAD^", "CHERRY_PICK_HEAD")),
            Some(("REVERT_HEAD", "REVERT_HEAD^")),
            // `REBASE_HEAD` can outlast its rebase.
            self.is_rebasing()
                .then_some(("REBASE_HEAD^", "REBASE_HEAD")),
        ];
        let mut pairs = pairs.into_iter().flatten();
        pairs.find_map(|(base, theirs)| Some([commit(base)?, ours.clone(), commit(theirs)?]))
    }

    /// The same for a squash merge or `git stash pop`. Neither leaves a sure sign that it is under
    /// way, so one counts only if their side of a conflict is from it.
    pub fn cause_of(&self, conflicts: &Conflicts) -> Option<[CommitId; 3]> {
        let commit = |rev: &str| self.find_commit(rev).ok().flatten();
        let ours = self.head()?;
        let squashed = || {
            let message = fs::read(self.git_dir.join("SQUASH_MSG")).ok()?;
            let message = String::from_utf8_lossy(&message);
            let tip = commit(message.lines().find_map(|it| it.strip_prefix("commit "))?)?;
            Some((self.merge_base(&ours, &tip).ok()?, tip))
        };
        let stashed = commit("refs/stash^").zip(commit("refs/stash"));
        let (base, theirs) = squashed().into_iter().chain(stashed).find(|(_, theirs)| {
            (conflicts.iter())
                .any(|(path, [.., it])| it.is_some() && *it == self.object_id(theirs, path))
        })?;
        Some([base, ours, theirs])
    }

    pub fn is_rebasing(&self) -> bool {
        let mut folders = ["rebase-merge", "rebase-apply"].iter();
        folders.any(|it| self.git_dir.join(it).exists())
    }
}
