//! Whether another program may have set this work tree's unstaged changes aside.
//!
//! pre-commit and its kin do so while their hooks run, and discard what is written over them. They
//! hold no lock meanwhile, and neither does git, so only the list of processes shows it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::Repo;
use super::hook::Manager;

/// The hooks during which a hook manager may have set unstaged changes aside.
const HOOKS: [&str; 6] = [
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-merge-commit",
    "pre-push",
];

/// The managers that do so in any hook, and also when they are run by hand.
const MANAGERS: [&str; 3] = ["pre-commit", "pre_commit", "prek"];

/// How many parents of this process are looked at, which also ends a loop of reused ids.
const MAX_ANCESTORS: usize = 64;

impl Repo {
    /// Whether a `git commit` or a hook manager is running hooks here, and we are not one of them.
    pub fn is_running_hooks(&self) -> bool {
        let has_hooks = |hooks: PathBuf| HOOKS.iter().any(|hook| hooks.join(hook).exists());
        if self.hook_index.is_some()
            || !(Manager::configured(&self.top).is_some()
                || self.git_path("hooks").is_ok_and(has_hooks))
        {
            return false;
        }
        let Ok(mut system) = System::new() else {
            return false;
        };
        let names = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, false, names);
        let parent = |id: &Pid| system.process(*id)?.parent();
        let ours = std::iter::successors(sysinfo::get_current_pid().ok(), parent);
        let ours = Vec::from_iter(ours.take(MAX_ANCESTORS));
        let suspects: Vec<_> = (system.processes().values())
            .filter(|it| may_run_hooks(it) && !ours.contains(&it.pid()))
            .map(Process::pid)
            .collect();
        let children = (system.processes().values())
            .filter(|it| it.parent().is_some_and(|id| suspects.contains(&id)));
        let others = children
            .map(Process::pid)
            .filter(|id| !suspects.contains(id));
        let wanted = Vec::from_iter(others.chain(suspects.iter().copied()));
        let details = (names.with_cmd(UpdateKind::Always)).with_cwd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&wanted), false, details);
        let has_hook = |git: &Process| {
            let mut all = system.processes().values();
            all.any(|it| it.parent() == Some(git.pid()) && !is_editor(it.cmd()))
        };
        (suspects.iter().filter_map(|id| system.process(*id)))
            .filter(|it| it.cwd() == Some(&self.top))
            .any(|it| match program(it.name()).as_str() {
                "git" => has(it.cmd(), "commit") && has_hook(it),
                _ => sets_aside(it.cmd()),
            })
    }
}

fn program(path: impl AsRef<Path>) -> String {
    let name = path.as_ref().file_stem().unwrap_or_default();
    name.to_string_lossy().to_lowercase()
}

fn may_run_hooks(process: &Process) -> bool {
    let name = program(process.name());
    name == "git" || name.starts_with("python") || MANAGERS.contains(&name.as_str())
}

fn has(command: &[OsString], word: &str) -> bool {
    command.iter().any(|it| it == word)
}

/// Whether this is a manager, perhaps after `python -m`. One that is given files sets nothing aside.
fn sets_aside(command: &[OsString]) -> bool {
    let is_manager = |word| MANAGERS.contains(&program(word).trim_start_matches("-m"));
    command.iter().take(3).any(is_manager)
        && !["--all-files", "-a", "--files"]
            .iter()
            .any(|flag| has(command, flag))
}

/// Both the editor and the hooks that check a message are given the message's file.
fn is_editor(command: &[OsString]) -> bool {
    let has = |end| (command.iter()).any(|word| word.to_string_lossy().ends_with(end));
    has("COMMIT_EDITMSG") && !has("commit-msg")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manager_is_known_however_it_was_started() {
        for (command, expected) in [
            ("/usr/bin/python3 -mpre_commit hook-impl", true),
            ("python -m pre_commit run", true),
            ("python3 /venv/bin/pre-commit run", true),
            ("prek.exe", true),
            ("pre-commit run --all-files", false),
            ("python3 manage.py runserver", false),
        ] {
            let words = Vec::from_iter(command.split(' ').map(OsString::from));
            assert_eq!(sets_aside(&words), expected, "{command}");
        }
    }
}
