//! What the user's own git is in the middle of.

use std::collections::HashSet;

use super::{Change, Repo};
use crate::error::Result;

/// What git keeps while an operation is under way, as a file or a reference, then the operation
/// and its command. git would accept a commit during a rebase, and `git rebase --abort` would then
/// throw the answers away.
const UNDER_WAY: [(&str, &str, &str); 7] = [
    ("rebase-merge", "a rebase", "rebase"),
    ("rebase-apply/applying", "`git am`", "am"),
    ("rebase-apply", "a rebase", "rebase"),
    ("MERGE_HEAD", "a merge", "merge"),
    ("CHERRY_PICK_HEAD", "a cherry-pick", "cherry-pick"),
    ("REVERT_HEAD", "a revert", "revert"),
    ("sequencer/todo", "a cherry-pick or revert", "cherry-pick"),
];

impl Repo {
    /// Why `ours` cannot be committed yet, and how the user can end that.
    pub(super) fn why_not_now(&self, ours: &[String]) -> Result<Option<String>> {
        if self.hook_index.is_some() {
            let reason = "spec is running inside a git hook. Run it again outside the hook";
            return Ok(Some(reason.to_owned()));
        }
        // With reftable, these are references and not files.
        let has_reftable = self.git_dir.join("reftable").is_dir();
        let has = |name: &str| self.git_dir.join(name).exists();
        for (name, operation, command) in UNDER_WAY {
            let is_reference = has_reftable && name.ends_with("_HEAD");
            if has(name) || (is_reference && self.find_commit(name)?.is_some()) {
                let command = if name == "sequencer/todo" && self.is_reverting() {
                    "revert"
                } else {
                    command
                };
                return Ok(Some(format!(
                    "{operation} is under way. Finish it with `git {command} --continue`, or \
                     give it up with `git {command} --abort`"
                )));
            }
        }
        let reason = if self.is_squashing(ours)? {
            "a squash merge is under way. Finish it with `git commit`, or unstage it with \
             `git reset`"
        } else if has("BISECT_LOG") {
            "a bisection is under way. End it with `git bisect reset`"
        } else if !self.git(["ls-files", "--unmerged"]).bytes()?.is_empty() {
            "some files have unresolved conflicts. Resolve those that `git status` lists, and \
             `git add` them"
        } else {
            return Ok(None);
        };
        Ok(Some(reason.to_owned()))
    }

    /// The message of a squash merge stays behind when it is given up, so it counts only while one
    /// of the squashed branch's files is staged.
    fn is_squashing(&self, ours: &[String]) -> Result<bool> {
        let message = std::fs::read(self.git_dir.join("SQUASH_MSG")).unwrap_or_default();
        let message = String::from_utf8_lossy(&message);
        let tip =
            (message.lines()).find_map(|line| line.strip_prefix("commit ")?.split(' ').next());
        let Some(tip) = tip.and_then(|tip| self.find_commit(tip).ok()?) else {
            return Ok(false);
        };
        // Unrelated histories have no merge base.
        let squashed = (self.diff(&[&format!("HEAD...{tip}")]))
            .or_else(|_| self.diff(&["--cached", tip.as_str()]))?;
        let squashed: HashSet<_> = squashed.iter().flat_map(Change::paths).collect();
        let is_squashed = |it: &Change| !ours.contains(&it.path) && squashed.contains(&*it.path);
        Ok(self.diff(&["--cached"])?.iter().any(is_squashed))
    }

    fn is_reverting(&self) -> bool {
        std::fs::read(self.git_dir.join("sequencer/todo"))
            .is_ok_and(|todo| todo.starts_with(b"revert"))
    }
}
