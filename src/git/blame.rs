//! Who wrote a line, and what the trailers of the commits around it say.
//!
//! The `git` program does this: it blames uncommitted text, follows `.mailmap`, and reads trailers.

use std::collections::BTreeSet;

use super::program::fields;
use super::{ChangeKind, CommitId, Repo, Snapshot};
use crate::error::Result;

const FORMAT: &str = "--format=%H%x00%aN%x00%aE%x00%aI%x00%(trailers:only,unfold)";

/// Where a line of a file on disk comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blame {
    Commit(CommitId),
    Uncommitted,
    /// In history that this shallow or treeless clone lacks.
    CutOff,
}

#[derive(Clone, Debug)]
pub struct Authored {
    pub id: CommitId,
    pub name: String,
    pub email: String,
    /// ISO 8601, in the author's time zone.
    pub date: String,
    trailers: String,
}

impl Authored {
    /// The value of the last trailer called `key`.
    pub fn trailer(&self, key: &str) -> Option<&str> {
        (self.trailers.lines().rev()).find_map(|line| line.strip_prefix(key)?.strip_prefix(": "))
    }
}

impl Repo {
    /// The origin of each line, changes of spacing aside. Empty for a file that git does not know.
    pub fn blame(&self, path: &str) -> Result<Vec<Blame>> {
        let path = self.without_links(path);
        let ask = |flag: Option<&str>| {
            self.git_on_history(&[
                "blame",
                "--no-textconv",
                "--no-root",
                "--line-porcelain",
                "-w",
            ])
            .args(flag)
            .args(["--"])
            .args(self.name_in_git(&path))
            .bytes()
        };
        // A global `blame.ignoreRevsFile` names a file that most repositories lack.
        match ask(None).or_else(|_| ask(Some("--no-ignore-revs-file"))) {
            Ok(output) => Ok(self.origins(&String::from_utf8_lossy(&output))),
            Err(error) => {
                self.require_usable()?;
                let committed = self.head().and_then(|head| self.object_id(&head, &path));
                match committed {
                    None => Ok(Vec::new()),
                    Some(_) if self.is_treeless() => {
                        let text = self.read(&Snapshot::WorkTree, &path)?.unwrap_or_default();
                        let lines = text.split(|byte| *byte == b'\n');
                        Ok(lines.map(|_| Blame::CutOff).collect())
                    }
                    Some(_) => Err(error),
                }
            }
        }
    }

    /// Reads what `git blame --line-porcelain` printed.
    fn origins(&self, text: &str) -> Vec<Blame> {
        let is_shallow = text.contains("\nboundary\n") && self.is_shallow();
        let (mut lines, mut origin) = (Vec::new(), None);
        // For each line: a commit's name, its details, and the line's text after a tab.
        for line in text.split('\n') {
            if line.starts_with('\t') {
                lines.extend(origin.take());
            } else if line == "boundary" && is_shallow {
                origin = Some(Blame::CutOff);
            } else if origin.is_none() {
                origin = line
                    .split_once(' ')
                    .map(|(id, _)| match id.trim_matches('0') {
                        "" => Blame::Uncommitted,
                        _ => Blame::Commit(CommitId(id.to_owned())),
                    });
            }
        }
        lines
    }

    /// The names that a file had before `path`, the latest first.
    pub fn former_names(&self, path: &str) -> Vec<String> {
        let pending = self.changes(&self.head_snapshot(), &Snapshot::WorkTree);
        let moved_from = pending
            .into_iter()
            .flatten()
            .find_map(|change| match change.kind {
                ChangeKind::Renamed { from } if change.path == path => Some(from),
                _ => None,
            });
        let committed = self
            .git_on_history(&["log", "--follow", "--diff-filter=R", "--name-status", "-z"])
            .args(["--no-show-signature", "--format="])
            .paths(self.name_in_git(moved_from.as_deref().unwrap_or(path)))
            .output()
            // A treeless clone gives what it can before it fails.
            .map(|output| fields(&output.stdout));
        let mut names = Vec::from_iter(moved_from);
        // For a folder, git lists the renames of the files in it.
        for [_, old, new] in committed.unwrap_or_default().as_chunks().0 {
            if self.path_in_project(new).as_deref()
                == Some(names.last().map_or(path, String::as_str))
            {
                names.extend(self.path_in_project(old));
            }
        }
        names
    }

    /// These commits, in no particular order.
    pub fn authored<'i>(
        &self,
        ids: impl IntoIterator<Item = &'i CommitId>,
    ) -> Result<Vec<Authored>> {
        let ids: BTreeSet<_> = ids.into_iter().map(|id| format!("{id}\n")).collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        self.log(&["--no-walk", "--stdin"], String::from_iter(ids))
    }

    /// HEAD's commits that have the trailer `key`, each after its parents.
    pub fn with_trailer(&self, key: &str) -> Result<Vec<Authored>> {
        let pattern = format!("--grep=^{key}: ");
        let args = [
            "--topo-order",
            "--reverse",
            "--basic-regexp",
            &pattern,
            "HEAD",
            "--",
        ];
        self.log(&args, String::new())
    }

    fn log(&self, args: &[&str], input: String) -> Result<Vec<Authored>> {
        let fields = self
            .git([
                "log",
                "-z",
                "--no-show-signature",
                "--encoding=UTF-8",
                FORMAT,
            ])
            .args(args)
            .input(input)
            .fields()?;
        let commit = |[id, name, email, date, trailers]: [String; 5]| Authored {
            id: CommitId(id),
            name,
            email,
            date,
            trailers,
        };
        Ok(fields.as_chunks().0.iter().cloned().map(commit).collect())
    }
}
