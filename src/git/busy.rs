//! What the user's own git is in the middle of.

use std::ffi::OsString;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::Repo;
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

/// The hooks during which a hook manager may have set unstaged changes aside.
const COMMIT_HOOKS: [&str; 4] = [
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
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
        // The message of a squash merge stays behind when its changes are unstaged or stashed.
        let is_squashing = has("SQUASH_MSG")
            && (self.diff(&["--cached"])?.iter()).any(|change| !ours.contains(&change.path));
        let reason = if is_squashing {
            "a squash merge is under way. Finish it with `git commit`, or give it up with \
             `git reset --merge`"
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

    fn is_reverting(&self) -> bool {
        std::fs::read(self.git_dir.join("sequencer/todo"))
            .is_ok_and(|todo| todo.starts_with(b"revert"))
    }

    /// Whether a `git commit` in this work tree is running a hook, and we are not that hook.
    ///
    /// pre-commit and its kin set unstaged changes aside meanwhile, and discard what is written over
    /// them. git holds no lock during a hook, so only the list of processes shows it.
    pub fn is_running_hooks(&self) -> bool {
        let has_hooks =
            |hooks: std::path::PathBuf| COMMIT_HOOKS.iter().any(|hook| hooks.join(hook).exists());
        if self.hook_index.is_some() || !self.git_path("hooks").is_ok_and(has_hooks) {
            return false;
        }
        let Ok(mut system) = System::new() else {
            return false;
        };
        let names = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, false, names);
        let is_git = |process: &Process| matches!(process.name().to_str(), Some("git" | "git.exe"));
        let pairs: Vec<_> = (system.processes().values())
            .filter_map(|child| Some([child.parent()?, child.pid()]))
            .filter(|[parent, _]| system.process(*parent).is_some_and(is_git))
            .collect();
        let details = (names.with_cmd(UpdateKind::Always)).with_cwd(UpdateKind::Always);
        let wanted = ProcessesToUpdate::Some(pairs.as_flattened());
        system.refresh_processes_specifics(wanted, false, details);
        pairs
            .iter()
            .any(|pair| match pair.map(|id| system.process(id)) {
                [Some(git), Some(child)] => {
                    git.cwd() == Some(&self.top)
                        && git.cmd().iter().any(|word| word == "commit")
                        && !is_editor(child.cmd())
                }
                _ => false,
            })
    }
}

/// Both the editor and the hooks that check a message are given the message's file.
fn is_editor(command: &[OsString]) -> bool {
    let has = |end| (command.iter()).any(|word| word.to_string_lossy().ends_with(end));
    has("COMMIT_EDITMSG") && !has("commit-msg")
}
