//! Commits our own files and nothing else, with the user's hooks, signing and identity, and
//! leaves whatever else is staged as it was.

use std::fs;
use std::path::PathBuf;
use std::process::Output;

use super::journal::{Journal, Note, some_of};
use super::program::{remedy, words};
use super::{CommitId, Repo};
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Message {
    pub text: String,
    /// Whether git adds the committer's `Signed-off-by`.
    pub signoff: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommitOutcome {
    Made {
        sha: String,
    },
    /// HEAD holds these files as they are.
    Unchanged,
    /// Put off. The reason completes "Not committed: ...".
    Skipped {
        reason: String,
    },
    /// The reason holds git's or the hook's own words, perhaps several lines.
    Refused {
        reason: String,
        hint: String,
    },
}

impl Repo {
    /// Commits `paths` as they are on disk. If the first is ignored nothing is committed; other
    /// ignored paths are left out.
    pub fn commit(&self, paths: &[String], message: &Message) -> CommitOutcome {
        self.try_commit(paths, message)
            .unwrap_or_else(|error| CommitOutcome::Refused {
                reason: error.message,
                hint: error.hint.unwrap_or_default(),
            })
    }

    /// Where git keeps `name`, which linked work trees may share or a setting may move.
    pub fn git_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.git(["rev-parse", "--git-path", name]).answer()?;
        Ok(self.top.join(path.unwrap_or_default()))
    }

    fn try_commit(&self, paths: &[String], message: &Message) -> Result<CommitOutcome> {
        self.recover()?;
        let mut names = Vec::new();
        for (position, path) in paths.iter().enumerate() {
            let path = self.without_links(path);
            let Some(name) = self.name_in_git(&path).filter(|_| self.is_modified(&path)) else {
                continue;
            };
            match self
                .why_not_ours(&name)
                .map_or_else(|| self.why_ignored(&name), |why| Ok(Some(why)))?
            {
                Some(reason) if position == 0 => return Ok(CommitOutcome::Skipped { reason }),
                Some(_) => {}
                None => names.push(name),
            }
        }
        if names.is_empty() {
            return Ok(CommitOutcome::Unchanged);
        }
        if let Some(reason) = self.why_not_now(&names)? {
            return Ok(CommitOutcome::Skipped { reason });
        }
        let mut unstaged = self.unstaged()?;
        unstaged.retain(|name| !names.contains(name));
        let note = Note {
            ours: names,
            unstaged,
            head: self.head().map(|head| head.0),
        };
        let (journal, names) = (Journal::begin(self, &note)?, &note.ours);
        let staged = (self.git(["ls-files", "--stage", "-z"]).paths(names)).fields()?;
        let made = self
            .run_commit(&journal, &note, message)
            .and_then(|id| self.keep_if_ours(&journal, id, names));
        match made {
            // A hook that stages a fix does so in a temporary index, and leaves the real one stale.
            Ok(_) => journal.reset(names),
            // If this fails too, the worst is that `git status` shows our files as staged.
            Err(_) => drop(restore_index(&journal, names, &staged)),
        }
        made.map(|id| CommitOutcome::Made { sha: id.0 })
    }

    /// git follows no links, so a file that was written through one is committed where it lies.
    pub(super) fn without_links(&self, path: &str) -> String {
        let real = dunce::canonicalize(self.root.join(path)).unwrap_or_default();
        match real.strip_prefix(&self.root) {
            Ok(inside) => {
                Vec::from_iter(inside.iter().map(|part| part.to_string_lossy())).join("/")
            }
            Err(_) => path.to_owned(),
        }
    }

    fn why_not_ours(&self, name: &str) -> Option<String> {
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        let other = folders.find(|folder| self.top.join(folder).join(".git").exists())?;
        Some(format!(
            "{other} is a repository of its own, so commit the spec there"
        ))
    }

    fn run_commit(&self, journal: &Journal, note: &Note, message: &Message) -> Result<CommitId> {
        let names = &note.ours;
        let message_file = self.git_dir.join("spec/message");
        // git refuses a NUL, and under `verbatim` adds no final newline.
        let text = message.text.trim_end_matches('\n').replace('\0', "\\0") + "\n";
        fs::write(&message_file, text)
            .map_err(|cause| Error::io("write", &message_file, &cause))?;
        // `git add --intent-to-add` would break `git stash` if left behind.
        (journal.git(&["update-index", "--add", "--remove", "--"])?)
            .args(names)
            .succeed()?;
        let contents =
            || Vec::from_iter(names.iter().map(|name| fs::read(self.top.join(name)).ok()));
        let attempt = || {
            (journal.git(&["commit", "--only", "--cleanup=verbatim", "--file"])?)
                .args([&message_file])
                .args(message.signoff.then_some("--signoff"))
                .paths(names)
                .run(!note.unstaged.is_empty())
        };
        let before = contents();
        let mut output = attempt()?;
        // A hook that mends a file fails once, so that somebody looks at what it did.
        if !output.status.success() && contents() != before {
            output = attempt()?;
        }
        if !output.status.success() {
            return Err(self.refusal(&output));
        }
        // HEAD may have moved on already, by a post-commit hook or in another terminal.
        let summary = String::from_utf8_lossy(&output.stdout);
        self.resolve(id_in_summary(&summary).unwrap_or("HEAD"))
    }

    fn refusal(&self, output: &Output) -> Error {
        let known = |who| self.git(["var", who]).line().is_some();
        if known("GIT_AUTHOR_IDENT") && known("GIT_COMMITTER_IDENT") {
            let words = words(output);
            return Error::new(&words).hint(remedy(&words));
        }
        Error::new("git does not know your name and email").hint(
            "Run `git config --global user.name \"Your Name\"` and `git config --global \
             user.email you@example.com`, then run the command again.",
        )
    }

    /// Takes the commit back if a hook has pulled the user's work into it.
    fn keep_if_ours(&self, journal: &Journal, id: CommitId, names: &[String]) -> Result<CommitId> {
        let mut others = self
            .git(["diff-tree", "--root", "-r", "-z", "--name-only"])
            .args(["--no-commit-id", &id.0])
            .fields()?;
        others.retain(|name| !names.contains(name));
        let Some(which) = some_of(&others) else {
            return Ok(id);
        };
        let update = journal.git(&["update-ref", "-m", "spec: take back a commit"])?;
        let update = match self.find_commit(&format!("{id}^"))? {
            Some(parent) => update.args(["HEAD", &parent.0, &id.0]),
            None => update.args(["-d", "HEAD", &id.0]),
        };
        let fate = match update.succeed() {
            Ok(()) => "so the commit was taken back".to_owned(),
            Err(_) => format!("and the branch has moved on, so {} holds them", id.short()),
        };
        Err(Error::new(format!(
            "a hook added other files to the commit ({which}), {fate}"
        ))
        .hint("Commit or stash your other changes, then run the command again."))
    }
}

/// Puts back the index entries that `git ls-files --stage` gave for `names`.
fn restore_index(journal: &Journal, names: &[String], staged: &[String]) -> Result<()> {
    let mut git = (journal.git(&["update-index", "--add"])?).args(["--force-remove"]);
    let entries: Vec<_> = staged
        .iter()
        .filter_map(|line| line.split_once('\t'))
        .collect();
    for (entry, name) in &entries {
        git = git
            .args(["--cacheinfo"])
            .args(entry.split(' ').take(2))
            .args([name]);
    }
    let is_new = |name: &&String| !entries.iter().any(|(_, staged)| staged == name);
    git.args(["--"]).args(names.iter().filter(is_new)).succeed()
}

/// The commit in git's `[main (root-commit) 1a2b3c4] Subject`.
fn id_in_summary(summary: &str) -> Option<&str> {
    (summary.lines().next()?.split(' ').skip(1))
        .find_map(|word| word.strip_suffix(']'))
        .filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
