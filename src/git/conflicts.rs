//! The files that a merge left in conflict, and the commits that it merges.

use std::collections::BTreeMap;

use super::{CommitId, Repo};
use crate::error::Result;

impl Repo {
    /// Each file in conflict, with its object in the base, in ours and in theirs.
    pub fn conflicts(&self) -> Result<BTreeMap<String, [Option<String>; 3]>> {
        let mut conflicts: BTreeMap<_, [_; 3]> = BTreeMap::new();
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
        // `REBASE_HEAD` can outlast its rebase.
        let mut folders = ["rebase-merge", "rebase-apply"].iter();
        let is_rebasing = folders.any(|it| self.git_dir.join(it).exists());
        let pairs = [
            Some(("CHERRY_PICK_HEAD^", "CHERRY_PICK_HEAD")),
            Some(("REVERT_HEAD", "REVERT_HEAD^")),
            is_rebasing.then_some(("REBASE_HEAD^", "REBASE_HEAD")),
        ];
        let mut pairs = pairs.into_iter().flatten();
        pairs.find_map(|(base, theirs)| Some([commit(base)?, ours.clone(), commit(theirs)?]))
    }
}
