//! The commits that changed some files, each with its message and all else that it changed.

use super::{Change, ChangeKind, CommitId, Repo};
use crate::error::{Error, Result};

/// Starts each commit in git's output. No status letter is like it.
const START: char = '\u{1}';

/// Which of the commits that changed a file are wanted.
#[derive(Clone, Copy)]
pub enum Line {
    /// Those that are no merges, on any branch that was merged.
    Own,
    /// The merges into the main line, each with all that its branch changed.
    Merges,
}

#[derive(Clone, Debug)]
pub struct Logged {
    pub id: CommitId,
    /// `None` for the first commit, and where a shallow clone ends.
    pub parent: Option<CommitId>,
    pub message: String,
    /// A rename is given as a deletion and an addition.
    pub changes: Vec<Change>,
}

impl Repo {
    /// The latest `limit` commits up to `tip` that changed one of `paths`, the newest first.
    pub fn log_of(
        &self,
        paths: &[String],
        tip: &CommitId,
        line: Line,
        limit: usize,
    ) -> Result<Vec<Logged>> {
        let which: &[&str] = match line {
            Line::Own => &["--no-merges"],
            Line::Merges => &["--merges", "--first-parent", "-m"],
        };
        let fields = self
            .git([
                "log",
                "-z",
                "--no-show-signature",
                "--encoding=UTF-8",
                "--no-follow",
            ])
            .args([
                "--full-diff",
                "--no-renames",
                "--no-relative",
                "--name-status",
            ])
            .args(which)
            .args([
                "--format=%x01%H %P%x00%B",
                &format!("--max-count={limit}"),
                tip.as_str(),
            ])
            .paths(paths.iter().filter_map(|path| self.name_in_git(path)))
            .offline()
            .fields()
            .map_err(|cause| match self.is_treeless() {
                true => Error::new("this treeless clone lacks their files"),
                false => cause,
            })?;
        let mut commits: Vec<Logged> = Vec::new();
        for [head, value] in fields.as_chunks().0 {
            let head = head.trim_start_matches('\n');
            if let Some(ids) = head.strip_prefix(START) {
                let mut ids = ids.split_whitespace().map(|id| CommitId(id.to_owned()));
                commits.extend(ids.next().map(|id| Logged {
                    id,
                    parent: ids.next(),
                    message: value.clone(),
                    changes: Vec::new(),
                }));
            } else if let (Some(commit), Some(path)) =
                (commits.last_mut(), self.path_in_project(value))
            {
                let kind = match head {
                    "A" => ChangeKind::Added,
                    "D" => ChangeKind::Deleted,
                    _ => ChangeKind::Modified,
                };
                commit.changes.push(Change { path, kind });
            }
        }
        Ok(commits)
    }

    /// The latest `limit` commits up to `tip` that changed `path` and that `start` lacks, the
    /// newest first.
    pub fn versions_of(
        &self,
        path: &str,
        start: Option<&CommitId>,
        tip: &CommitId,
        limit: usize,
    ) -> Result<Vec<CommitId>> {
        let ids = self
            .git([
                "rev-list",
                "--topo-order",
                &format!("--max-count={limit}"),
                tip.as_str(),
            ])
            .args(start.map(|start| format!("^{start}")))
            .paths(self.name_in_git(path))
            .offline()
            .bytes()?;
        let ids = String::from_utf8_lossy(&ids);
        Ok(ids.lines().map(|id| CommitId(id.to_owned())).collect())
    }
}
