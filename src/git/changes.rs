//! Which files differ between two snapshots.

use std::collections::HashMap;
use std::ops::ControlFlow;

use super::store::{each_written, tree};
use super::{CommitId, Repo, Snapshot};
use crate::error::Result;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The new name, or for a deleted file the last one.
    pub path: String,
    pub kind: ChangeKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    /// The content may have changed too.
    Renamed {
        from: String,
    },
}

impl Change {
    /// The file's name before the change, unless it is new.
    pub fn old_path(&self) -> Option<&str> {
        match &self.kind {
            ChangeKind::Added => None,
            ChangeKind::Renamed { from } => Some(from),
            ChangeKind::Modified | ChangeKind::Deleted => Some(&self.path),
        }
    }

    /// The file's name after the change, unless it is deleted.
    pub fn new_path(&self) -> Option<&str> {
        (self.kind != ChangeKind::Deleted).then_some(&self.path)
    }

    /// The name that a deletion or a rename leaves free.
    pub fn vacated_path(&self) -> Option<&str> {
        self.old_path()
            .filter(|_| self.kind != ChangeKind::Modified)
    }

    /// Each name that it touches, the old one first.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.vacated_path().into_iter().chain(self.new_path())
    }

    fn reversed(self) -> Self {
        let (path, kind) = match self.kind {
            ChangeKind::Added => (self.path, ChangeKind::Deleted),
            ChangeKind::Deleted => (self.path, ChangeKind::Added),
            ChangeKind::Modified => (self.path, ChangeKind::Modified),
            ChangeKind::Renamed { from } => (from, ChangeKind::Renamed { from: self.path }),
        };
        Self { path, kind }
    }
}

impl Repo {
    /// The changes inside the project that lead from one snapshot to the other, sorted by path.
    pub fn changes(&self, from: &Snapshot, to: &Snapshot) -> Result<Vec<Change>> {
        use Snapshot::{Commit, Empty, Index, WorkTree};
        let mut changes = match (from, to) {
            _ if from == to => Vec::new(),
            (Empty, _) => self.files(to, "")?.into_iter().map(added).collect(),
            (Commit(old), Commit(new)) => self.within_project(self.committed_changes(old, new)?),
            (Commit(old), Index) => self.within_project(self.diff(&["--cached", &old.0])?),
            (Commit(old), WorkTree) => self.with_untracked(from, self.diff(&[&old.0])?)?,
            (Index, WorkTree) => self.with_untracked(from, self.diff(&[])?)?,
            _ => (self.changes(to, from)?.into_iter())
                .map(Change::reversed)
                .collect(),
        };
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        changes.dedup_by(|a, b| a.path == b.path);
        Ok(changes)
    }

    /// What the next commit would change. Unlike [`Self::changes`], this does not wait for git2.
    pub fn staged_changes(&self) -> Result<Vec<Change>> {
        Ok(self.within_project(self.diff(&["--cached"])?))
    }

    /// Whether `to` adds or changes a file that is `wanted`. `None` if git2 cannot tell.
    pub fn writes_any(
        &self,
        from: &CommitId,
        to: &CommitId,
        wanted: impl Fn(&str) -> bool,
    ) -> Option<bool> {
        let look = |name: String| match self.path_in_project(&name) {
            Some(path) if wanted(&path) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        self.with_library(|git| {
            let (old, new) = (tree(git, from)?.id(), tree(git, to)?.id());
            Ok(each_written(git, old, new, look)?.is_break())
        })
    }

    /// `git diff` with these arguments, whatever the user's settings. Names are git's.
    pub(super) fn diff(&self, sides: &[&str]) -> Result<Vec<Change>> {
        let fields = self
            .git(["diff", "--name-status", "-z", "--find-renames"])
            .args([
                "--no-ext-diff",
                "--no-textconv",
                "--ignore-submodules=dirty",
            ])
            .args(sides)
            .args(["--"])
            .fields()
            // Where it cannot use the repository, `git diff` prints only its usage.
            .or_else(|error| self.require_usable().and(Err(error)))?;
        let mut fields = fields.into_iter();
        let next = || {
            let kind = match fields.next()?.chars().next()? {
                'A' => ChangeKind::Added,
                'D' => ChangeKind::Deleted,
                'R' => ChangeKind::Renamed {
                    from: fields.next()?,
                },
                _ => ChangeKind::Modified,
            };
            let path = fields.next()?;
            Some(Change { path, kind })
        };
        Ok(std::iter::from_fn(next).collect())
    }

    /// A file moved across the project's border counts as added or deleted.
    fn within_project(&self, changes: Vec<Change>) -> Vec<Change> {
        let convert = |change: Change| {
            let path = self.path_in_project(&change.path);
            let (path, kind) = match change.kind {
                ChangeKind::Renamed { from } => match (self.path_in_project(&from), path) {
                    (Some(from), Some(path)) => (path, ChangeKind::Renamed { from }),
                    (Some(from), None) => (from, ChangeKind::Deleted),
                    (None, path) => (path?, ChangeKind::Added),
                },
                kind => (path?, kind),
            };
            Some(Change { path, kind })
        };
        changes.into_iter().filter_map(convert).collect()
    }

    /// Adds the untracked files. git sees a plain `mv` as a deletion and an untracked file, so one
    /// with a deleted file's very content is taken for that file.
    fn with_untracked(&self, from: &Snapshot, tracked: Vec<Change>) -> Result<Vec<Change>> {
        let (deleted, mut changes): (Vec<_>, Vec<_>) = (self.within_project(tracked).into_iter())
            .partition(|change| change.kind == ChangeKind::Deleted);
        let mut by_size: HashMap<usize, Vec<String>> = HashMap::new();
        for name in self.list(&["--others"], &self.prefix)? {
            let size = self.top.join(&name).metadata().map_or(0, |file| file.len());
            let alike = by_size.entry(usize::try_from(size).unwrap_or(0));
            alike.or_default().extend(self.path_in_project(&name));
        }
        for gone in deleted {
            let old = if by_size.is_empty() {
                None
            } else {
                self.read(from, &gone.path)?
            };
            let twin = old.filter(|old| !old.is_empty()).and_then(|old| {
                let alike = by_size.get_mut(&old.len())?;
                let same = |path: &String| {
                    self.read(&Snapshot::WorkTree, path)
                        .is_ok_and(|new| new.as_ref() == Some(&old))
                };
                Some(alike.remove(alike.iter().position(same)?))
            });
            match twin {
                Some(path) if path == gone.path => {}
                Some(path) => changes.push(Change {
                    path,
                    kind: ChangeKind::Renamed { from: gone.path },
                }),
                // Only taken out of the index, and edited.
                None if self.root.join(&gone.path).is_file() => changes.push(Change {
                    kind: ChangeKind::Modified,
                    ..gone
                }),
                None => changes.push(gone),
            }
        }
        changes.extend(by_size.into_values().flatten().map(added));
        Ok(changes)
    }
}

fn added(path: String) -> Change {
    let kind = ChangeKind::Added;
    Change { path, kind }
}
