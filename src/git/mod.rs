//! The repository: revisions, files at a revision, changes and commits.
//!
//! git2 reads revisions, trees and blobs, which saves starting a process for each. The `git`
//! program makes commits, so that hooks, signing and filters work, and compares the index and the
//! work tree, where it is faster and knows sparse checkouts. `store` alone falls back from the one
//! to the other. Every path here is relative to the project root and written with `/`.

mod blame;
mod branch;
mod busy;
mod cache;
mod changes;
mod commit;
mod conflicts;
mod fate;
mod history;
mod hook;
mod ignored;
mod job;
mod journal;
mod log;
mod processes;
mod program;
mod store;
#[cfg(test)]
mod tests;

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use crate::error::{Error, Result};
pub use blame::{Authored, Blame};
pub use changes::{Change, ChangeKind};
pub use commit::{CommitOutcome, Message};
pub use fate::Fate;
pub use history::PastCommit;
pub use hook::{Advice, HookOutcome, HookReport};
pub use job::interrupt;
pub use journal::{some_of, wait_until};
pub use log::{Line, Logged};

/// How the id of an empty file starts, in SHA-1 and in SHA-256.
const EMPTY_BLOBS: [&str; 2] = [" e69de29bb2d1d643", " 473a0f4c3be8a936"];

pub struct Repo {
    /// The project root, at or below `top`.
    root: PathBuf,
    /// The top of the work tree.
    top: PathBuf,
    /// `root` as seen from `top`: empty, or ending in `/`.
    prefix: String,
    git_dir: PathBuf,
    /// The index of the commit being made, when we run inside one of this repository's hooks.
    hook_index: Option<PathBuf>,
    library: OnceLock<Option<Mutex<git2::Repository>>>,
    treeless_remote: OnceLock<Option<String>>,
    large_trees: store::LargeTrees,
}

/// A commit's full name, in SHA-1 or SHA-256.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CommitId(String);

/// One state of the project's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Snapshot {
    Commit(CommitId),
    Index,
    /// Untracked files included, ignored ones not.
    WorkTree,
    Empty,
}

impl Repo {
    /// The repository around `project_root`. This only looks for `.git`, so it costs next to nothing.
    ///
    /// `GIT_DIR` is not followed: git sets it in a hook without saying where the work tree is, and
    /// it would be wrong once `-C` has led to another repository.
    pub fn open(project_root: &Path) -> Option<Self> {
        let root = dunce::canonicalize(project_root).ok()?;
        let (top, git_dir) = root
            .ancestors()
            .find_map(|folder| Some((folder.to_owned(), git_dir_of(folder)?)))?;
        let below = root.strip_prefix(&top).ok()?.iter();
        Some(Self {
            prefix: below.map(|part| format!("{}/", part.display())).collect(),
            hook_index: None,
            root,
            top,
            git_dir,
            library: OnceLock::new(),
            treeless_remote: OnceLock::new(),
            large_trees: Mutex::default(),
        })
    }

    /// Reads the index that git gave a hook in `GIT_INDEX_FILE`, unless it is another repository's.
    /// A relative one starts at the top of the work tree, wherever the hook has gone since.
    pub fn with_hook_index(mut self, index: Option<&Path>) -> Self {
        let is_ours = |index: &PathBuf| {
            let folder = index
                .parent()
                .and_then(|folder| dunce::canonicalize(folder).ok());
            folder.is_some_and(|folder| folder == self.git_dir || !is_git_dir(&folder))
        };
        self.hook_index = index.map(|index| self.top.join(index)).filter(is_ours);
        self
    }

    /// This work tree's own git directory. Our caches and locks go in its `spec/` folder.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// `None` on a branch without commits.
    pub fn head(&self) -> Option<CommitId> {
        self.find_commit("HEAD").ok()?
    }

    /// HEAD's files, or none on a branch without commits.
    pub fn head_snapshot(&self) -> Snapshot {
        self.head().map_or(Snapshot::Empty, Snapshot::Commit)
    }

    /// `None` when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let target = self.symbolic_target("HEAD")?;
        Some(target.strip_prefix("refs/heads/")?.to_owned())
    }

    /// The name of the branch that work is merged into, such as `main`. It may exist only on the
    /// remote: [`Self::resolve`] finds it there too.
    pub fn default_branch(&self) -> Option<String> {
        let exists = |name: &String| {
            ["refs/heads", "refs/remotes/origin"]
                .iter()
                .any(|folder| self.has_reference(&format!("{folder}/{name}")))
        };
        let announced = self
            .symbolic_target("refs/remotes/origin/HEAD")
            .and_then(|target| Some(target.strip_prefix("refs/remotes/origin/")?.to_owned()));
        let usual = ["main", "master", "trunk", "develop"].map(str::to_owned);
        announced
            .into_iter()
            .chain(usual)
            .chain(std::iter::once_with(|| self.setting("init.defaultBranch")).flatten())
            .find(exists)
    }

    /// The commit that `rev` names. A CI checkout has no local branches, so `origin` is tried too.
    pub fn resolve(&self, rev: &str) -> Result<CommitId> {
        for name in [rev, &format!("refs/remotes/origin/{rev}")] {
            if let Some(id) = self.find_commit(name)? {
                return Ok(id);
            }
        }
        let hint = if self.head().is_none() {
            "This branch has no commits yet. Make one first."
        } else if self.is_shallow() {
            "This clone is shallow. Fetch the rest with `git fetch --unshallow origin \
             '+refs/heads/*:refs/remotes/origin/*'`, or set `fetch-depth: 0` on actions/checkout."
        } else {
            "Name a branch, tag or commit. `git branch --all` lists the branches."
        };
        Err(Error::new(format!("unknown revision `{rev}`")).hint(hint))
    }

    pub fn merge_base(&self, a: &CommitId, b: &CommitId) -> Result<CommitId> {
        self.find_merge_base(a, b)?.ok_or_else(|| {
            let (a, b) = (a.short(), b.short());
            if self.is_shallow() {
                Error::new(format!(
                    "this shallow clone lacks the commit where {a} and {b} parted"
                ))
                .hint(
                    "Deepen it with `git fetch --unshallow`, or set `fetch-depth: 0` on \
                     actions/checkout.",
                )
            } else {
                Error::new(format!("{a} and {b} have no history in common"))
                    .hint("Name a revision that this branch started from.")
            }
        })
    }

    /// A file's bytes, or `None` if there is no such file.
    pub fn read(&self, at: &Snapshot, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(name) = self.name_in_git(path) else {
            return Ok(None);
        };
        match at {
            Snapshot::Commit(id) => self.committed_file(id, &name),
            Snapshot::Index => Ok(self
                .staged_file(&name)?
                .filter(|bytes| !bytes.is_empty() || !self.only_announced(&name).contains(&name))),
            Snapshot::WorkTree => match dunce::canonicalize(self.top.join(&name)) {
                Ok(real) if real.starts_with(&self.top) && real.is_file() => fs::read(real)
                    .map(Some)
                    .map_err(|cause| Error::io("read", Path::new(path), &cause)),
                Err(cause) if cause.kind() == std::io::ErrorKind::PermissionDenied => {
                    Err(Error::io("read", Path::new(path), &cause))
                }
                _ => Ok(None),
            },
            Snapshot::Empty => Ok(None),
        }
    }

    /// The files at or below `under`, sorted. An empty `under` is the whole project.
    pub fn files(&self, at: &Snapshot, under: &str) -> Result<Vec<String>> {
        let Some(name) = self.name_in_git(under) else {
            return Ok(Vec::new());
        };
        let names = match at {
            Snapshot::Commit(id) => self.committed_files(id, &name)?,
            Snapshot::Index => self.staged_files(&name)?,
            Snapshot::WorkTree => {
                let mut names = self.list(&["--cached", "--others"], &name)?;
                names.retain(|name| self.top.join(name).symlink_metadata().is_ok());
                names
            }
            Snapshot::Empty => Vec::new(),
        };
        let mut paths: Vec<_> = names
            .iter()
            .filter_map(|name| self.path_in_project(name))
            .collect();
        paths.sort_unstable();
        paths.dedup();
        Ok(paths)
    }

    /// The project's files that match one of these patterns, in which `*` also matches `/`.
    pub fn files_like(&self, patterns: &[String]) -> Result<Vec<String>> {
        let names = self
            .git([
                "ls-files",
                "-z",
                "--exclude-standard",
                "--cached",
                "--others",
                "--",
            ])
            .args(patterns)
            .fields()?;
        Ok((names.iter().filter_map(|name| self.path_in_project(name))).collect())
    }

    /// Whether the file on disk is new or differs from HEAD's, once git has converted line ends.
    pub fn is_modified(&self, path: &str) -> bool {
        let read = |at| self.read(&at, path).ok().flatten();
        match (read(self.head_snapshot()), read(Snapshot::WorkTree)) {
            (Some(old), Some(new)) if old != new => {
                let name = self.name_in_git(path).unwrap_or_default();
                let stored = self.git(["rev-parse", &format!("HEAD:{name}")]).line();
                stored.is_none() || stored != self.git(["hash-object", "--", &name]).line()
            }
            (old, new) => old != new,
        }
    }

    /// Whether git has this file, and a sparse checkout keeps it off the disk.
    pub fn is_left_out(&self, path: &str) -> bool {
        let is_sparse = self.git_dir.join("info/sparse-checkout").exists();
        let name = self.name_in_git(path).filter(|_| is_sparse);
        name.and_then(|name| self.git(["ls-files", "-t"]).paths([name]).line())
            .is_some_and(|entry| entry.starts_with("S "))
    }

    /// Fails, in git's words, if git will not work here, as when another user owns the repository.
    pub fn require_usable(&self) -> Result<()> {
        self.git(["rev-parse", "--git-dir"]).bytes().map(drop)
    }

    fn staged_files(&self, under: &str) -> Result<Vec<String>> {
        let entries = self.list(&["--stage"], under)?;
        let entries = entries.iter().filter_map(|entry| entry.split_once('\t'));
        let is_empty = |(about, _): (&str, &str)| EMPTY_BLOBS.iter().any(|id| about.contains(id));
        let announced = if entries.clone().any(is_empty) {
            self.only_announced(under)
        } else {
            Vec::new()
        };
        let names = entries.map(|(_, name)| name.to_owned());
        Ok(names.filter(|name| !announced.contains(name)).collect())
    }

    /// The files of `git add --intent-to-add`. The index holds them as empty, and no commit does.
    fn only_announced(&self, under: &str) -> Vec<String> {
        self.git([
            "diff",
            "--name-only",
            "-z",
            "--no-renames",
            "--diff-filter=A",
        ])
        .paths([under])
        .fields()
        .unwrap_or_default()
    }

    fn list(&self, which: &[&str], name: &str) -> Result<Vec<String>> {
        self.git(["ls-files", "-z", "--exclude-standard"])
            .args(which)
            .paths([name])
            .fields()
    }

    pub fn is_shallow(&self) -> bool {
        self.with_library(|git| Ok(git.is_shallow()))
            .unwrap_or_else(|| {
                let answer = self.git(["rev-parse", "--is-shallow-repository"]).line();
                answer.as_deref() == Some("true")
            })
    }

    /// A project path as git names it: from the top of the work tree. `None` if it leaves that.
    fn name_in_git(&self, path: &str) -> Option<String> {
        join(&self.prefix, path).filter(|name| !name.contains('\0'))
    }

    fn path_in_project(&self, name: &str) -> Option<String> {
        name.strip_prefix(&self.prefix).map(str::to_owned)
    }
}

/// `path` as seen from where `folder` starts, without `.` and `..`. `None` if it leads above that.
pub fn join(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The git directory that `folder/.git` is, or in a linked work tree or a submodule points to.
fn git_dir_of(folder: &Path) -> Option<PathBuf> {
    let mut git_dir = folder.join(".git");
    if git_dir.is_file() {
        let link = fs::read_to_string(&git_dir).ok()?;
        git_dir = folder.join(link.strip_prefix("gitdir:")?.trim());
    }
    dunce::canonicalize(git_dir)
        .ok()
        .filter(|dir| is_git_dir(dir))
}

fn is_git_dir(folder: &Path) -> bool {
    folder.join("HEAD").symlink_metadata().is_ok()
}

impl CommitId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        self.0.get(..7).unwrap_or(&self.0)
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Repo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Repo").field(&self.root).finish()
    }
}
