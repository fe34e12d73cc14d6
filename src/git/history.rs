//! The subjects and paths of HEAD's newest commits.
//!
//! Listing commits is cheap and is done on every run. Comparing their trees is not, so that is
//! cached by commit: what a commit changed never goes stale.

use std::ops::ControlFlow;

use git2::{Oid, Repository};
use rustc_hash::FxHashMap;

use super::store::{Attempt, each_written};
use super::{CommitId, Repo};

const COMMITS: usize = 1000;

/// A commit that changes more files than this says little about any one of them.
const MAX_PATHS: usize = 100;

const CACHE: &str = "history-v1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastCommit {
    pub id: CommitId,
    /// The author's date, in seconds since 1970.
    pub time: i64,
    pub subject: String,
    /// The files added or changed.
    pub paths: Vec<String>,
}

/// The paths changed, by the ids of a commit and its parent.
type Changed = FxHashMap<String, Vec<String>>;

impl Repo {
    /// The commits among HEAD's last 1,000 that touch the project, newest first. Merges, first
    /// commits and sweeping changes are left out. A history that cannot be read is empty.
    pub fn history(&self) -> Vec<PastCommit> {
        let commits = self.with_library(|git| self.walk_history(git));
        let mut commits = commits.unwrap_or_else(|| self.ask_history());
        for commit in &mut commits {
            if !self.prefix.is_empty() {
                let names = commit.paths.iter();
                commit.paths = names.filter_map(|it| self.path_in_project(it)).collect();
            }
        }
        commits.retain(|commit| !commit.paths.is_empty());
        commits
    }

    fn walk_history(&self, git: &Repository) -> Attempt<Vec<PastCommit>> {
        let mut cached: Changed = serde_json::from_str(&self.recall(CACHE)).unwrap_or_default();
        let mut entries = Vec::new();
        let mut is_new = false;
        let mut walk = git.revwalk()?;
        walk.push_head()?;
        for id in walk {
            let commit = git.find_commit(id?)?;
            if commit.parent_count() != 1 {
                continue;
            }
            let key = format!("{} {}", commit.id(), commit.parent_id(0)?);
            let paths = match cached.remove(&key) {
                Some(paths) => paths,
                None => {
                    is_new = true;
                    changed_paths(git, commit.parent(0)?.tree_id(), commit.tree_id())?
                }
            };
            let past = PastCommit {
                id: CommitId(commit.id().to_string()),
                time: commit.author().when().seconds(),
                subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into(),
                paths,
            };
            entries.push((key, past));
            if entries.len() == COMMITS {
                break;
            }
        }
        if is_new {
            let changed = entries.iter().map(|(key, commit)| (key, &commit.paths));
            let text = serde_json::to_string(&FxHashMap::from_iter(changed));
            self.remember(CACHE, &text.unwrap_or_default());
        }
        Ok(entries.into_iter().map(|(_, commit)| commit).collect())
    }

    /// The same from the `git` program, which must not fetch what a partial clone lacks.
    fn ask_history(&self) -> Vec<PastCommit> {
        let list = self
            .git(["rev-list", "--min-parents=1", "--max-parents=1"])
            .args([&format!("--max-count={COMMITS}"), "HEAD", "--"]);
        let fields = self
            .git(["diff-tree", "--stdin", "-r", "-z", "--name-only"])
            .args(["--no-renames", "--diff-filter=d", "--format=/%H %at %s"])
            .offline()
            .input(list.bytes().unwrap_or_default())
            .fields();
        let mut commits: Vec<PastCommit> = Vec::new();
        for field in fields.unwrap_or_default() {
            if let Some(header) = field.strip_prefix('/') {
                let mut parts = header.splitn(3, ' ');
                let mut part = || parts.next().unwrap_or_default().to_owned();
                commits.push(PastCommit {
                    id: CommitId(part()),
                    time: part().parse().unwrap_or_default(),
                    subject: part(),
                    paths: Vec::new(),
                });
            } else if let Some(commit) = commits.last_mut() {
                commit.paths.push(field.trim_start_matches('\n').to_owned());
            }
        }
        commits.retain(|commit| commit.paths.len() <= MAX_PATHS);
        commits
    }
}

/// Sorted, and none for a sweeping change.
fn changed_paths(git: &Repository, old: Oid, new: Oid) -> Attempt<Vec<String>> {
    let mut paths = Vec::new();
    let flow = each_written(git, old, new, |path| {
        paths.push(path);
        match paths.len() {
            ..=MAX_PATHS => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    })?;
    paths.sort_unstable();
    Ok(if flow.is_break() { Vec::new() } else { paths })
}

impl PastCommit {
    /// `YYYY-MM-DD`, in UTC.
    pub fn date(&self) -> String {
        const DAYS_IN_400_YEARS: i64 = 146_097;
        let is_leap = |year: i64| year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let days = self.time.div_euclid(24 * 60 * 60);
        let mut year = 1970 + 400 * days.div_euclid(DAYS_IN_400_YEARS);
        let mut day = days.rem_euclid(DAYS_IN_400_YEARS);
        loop {
            let february = 28 + i64::from(is_leap(year));
            for (month, length) in (1..).zip([31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
            {
                if day < length {
                    return format!("{year}-{month:02}-{:02}", day + 1);
                }
                day -= length;
            }
            year += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_follow_the_calendar() {
        for (time, date) in [
            (0, "1970-01-01"),
            (-1, "1969-12-31"),
            (951_782_400, "2000-02-29"),
            (1_767_323_045, "2026-01-02"),
        ] {
            let commit = PastCommit {
                id: CommitId(String::new()),
                time,
                subject: String::new(),
                paths: Vec::new(),
            };
            assert_eq!(commit.date(), date);
        }
    }
}
