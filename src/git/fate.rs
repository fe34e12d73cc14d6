//! What became of files that are gone.
//!
//! Walking the history costs more than all the rest of a check, so its answers for HEAD are kept.

use std::collections::{BTreeSet, HashMap};
use std::thread;

use serde::{Deserialize, Serialize};

use super::program::fields;
use super::{Change, CommitId, Repo, Snapshot};
use crate::error::Result;

/// A file that was renamed more often than this is reported as gone.
const MAX_RENAMES: usize = 16;

/// How far back deletions are looked for, so that the cost does not grow with a project's age.
const MAX_COMMITS: usize = 2000;

/// Fewer commits than this are compared in less time than it takes to start git.
const MIN_COMMITS_PER_PROCESS: usize = 150;

/// With more paths than this, it is cheaper to have git list every deletion than to match each.
const MAX_PATHSPECS: usize = 200;

/// The cache that holds a [`Past`].
const PAST: &str = "departures";

/// The new name of each file that a change took away, or `None` if it was deleted.
type Departures = HashMap<String, Option<String>>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fate {
    /// The last commit that had it, unless that is HEAD.
    pub last_seen: Option<CommitId>,
    /// Its present name, if it was renamed once or several times.
    pub moved_to: Option<String>,
}

/// How a path ceased to exist.
#[derive(Clone, Deserialize, Serialize)]
struct Departure {
    /// The last commit that had it, unless that is HEAD.
    last_seen: Option<String>,
    renamed_to: Option<String>,
}

/// What one commit's history says of the paths that were asked about.
#[derive(Default, Deserialize, Serialize)]
struct Past {
    head: String,
    project: String,
    departures: HashMap<String, Option<Departure>>,
}

impl Repo {
    /// The fate of each of `paths` that git once had. `pending` gives the changes that lead from
    /// HEAD to the files in which `exists` looks.
    pub fn fates(
        &self,
        paths: &BTreeSet<&str>,
        pending: impl Fn() -> Result<Vec<Change>>,
        exists: impl Fn(&str) -> bool,
    ) -> Result<HashMap<String, Fate>> {
        let mut fates = HashMap::new();
        let Some(head) = self.head() else {
            return Ok(fates);
        };
        let mut past = self.past(&head);
        let known = past.departures.len();
        let mut uncommitted = None;
        // Each path, with the latest name that it is known to have had.
        let mut trails: Vec<_> = paths.iter().map(|&path| (path, path.to_owned())).collect();
        for _ in 0..MAX_RENAMES {
            let names = trails.iter().map(|(_, name)| name.as_str());
            let (in_head, unknown): (Vec<_>, Vec<_>) = names
                .filter(|name| !past.departures.contains_key(*name))
                .partition(|name| self.object_id(&head, name).is_some());
            if !in_head.is_empty() && uncommitted.is_none() {
                uncommitted = Some(departures(&pending()?));
            }
            past.departures.extend(self.look_up(&unknown));
            trails.retain_mut(|(path, name)| {
                let departure = past.departures.get(name).cloned().unwrap_or_else(|| {
                    let renamed_to = uncommitted.as_ref()?.get(name)?.clone();
                    Some(Departure {
                        last_seen: None,
                        renamed_to,
                    })
                });
                let Some(Departure {
                    last_seen,
                    renamed_to,
                }) = departure
                else {
                    return false;
                };
                let fate = fates.entry((*path).to_owned()).or_insert(Fate {
                    last_seen: last_seen.map(CommitId),
                    moved_to: None,
                });
                let Some(next) = renamed_to else {
                    return false;
                };
                fate.moved_to = exists(&next).then(|| next.clone());
                *name = next;
                fate.moved_to.is_none()
            });
        }
        // Deepening a clone changes its history and not its HEAD.
        if past.departures.len() > known && !self.is_shallow() && !self.is_treeless() {
            self.remember(PAST, &serde_json::to_string(&past).unwrap_or_default());
        }
        Ok(fates)
    }

    fn past(&self, head: &CommitId) -> Past {
        let kept = serde_json::from_str(&self.recall(PAST)).ok();
        kept.filter(|past: &Past| past.head == head.0 && past.project == self.prefix)
            .unwrap_or_else(|| Past {
                head: head.0.clone(),
                project: self.prefix.clone(),
                departures: HashMap::new(),
            })
    }

    /// The latest departure of each path, if it had one. Empty if git cannot tell.
    fn look_up(&self, paths: &[&str]) -> Vec<(String, Option<Departure>)> {
        let Ok(deleted_in) = self.deletions(paths) else {
            return Vec::new();
        };
        let mut commits = HashMap::new();
        let departure = |&path: &&str| {
            let departure = deleted_in.get(path).map(|commit| {
                let (parent, departures) = commits
                    .entry(commit)
                    .or_insert_with(|| self.departures_in(commit));
                Departure {
                    last_seen: parent.clone().map(|parent| parent.0),
                    renamed_to: departures.get(path).cloned().flatten(),
                }
            });
            (path.to_owned(), departure)
        };
        paths.iter().map(departure).collect()
    }

    /// The latest commit that took each path away. Rename detection would be far slower here.
    fn deletions(&self, paths: &[&str]) -> Result<HashMap<String, String>> {
        if paths.is_empty() {
            return Ok(HashMap::new());
        }
        let newest = format!("--max-count={MAX_COMMITS}");
        let listed = thread::scope(|scope| {
            // Asked now, so that its answer is there when the commits are.
            scope.spawn(|| self.is_treeless());
            self.git(["rev-list", &newest, "HEAD", "--"]).bytes()
        })?;
        let commits: Vec<_> = listed.split_inclusive(|byte| *byte == b'\n').collect();
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let share = commits.len().div_ceil(cores).max(MIN_COMMITS_PER_PROCESS);
        thread::scope(|scope| {
            let searches: Vec<_> = (commits.chunks(share))
                .map(|commits| scope.spawn(|| self.deletions_in(commits.concat(), paths)))
                .collect();
            let mut deletions = HashMap::new();
            // The oldest first, so that a later deletion replaces an earlier one.
            for search in searches.into_iter().rev() {
                deletions.extend(
                    search
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                );
            }
            Ok(deletions)
        })
    }

    /// The same for some commits, one to a line and the newest first.
    fn deletions_in(&self, commits: Vec<u8>, paths: &[&str]) -> Result<HashMap<String, String>> {
        let mut deletions = HashMap::new();
        let names = paths
            .iter()
            .filter(|_| paths.len() <= MAX_PATHSPECS)
            .filter_map(|path| self.name_in_git(path));
        let list = self.git_on_history(&[
            "diff-tree",
            "--stdin",
            "-r",
            "-z",
            "--no-renames",
            "--diff-filter=D",
            "--name-status",
        ]);
        let list = list.paths(names).input(commits);
        let mut fields = if self.is_treeless() {
            // git stops at the first commit whose trees it lacks, and what it said until then holds.
            fields(&list.output()?.stdout).into_iter()
        } else {
            list.fields()?.into_iter()
        };
        let mut commit = String::new();
        while let Some(field) = fields.next() {
            if field != "D" {
                commit = field;
            } else if let Some(path) = fields.next().and_then(|name| self.path_in_project(&name)) {
                deletions.entry(path).or_insert_with(|| commit.clone());
            }
        }
        Ok(deletions)
    }

    /// A commit's parent, and what the commit took away from it.
    fn departures_in(&self, commit: &str) -> (Option<CommitId>, Departures) {
        let parent = self.find_commit(&format!("{commit}^")).ok().flatten();
        let to = Snapshot::Commit(CommitId(commit.to_owned()));
        let changes = parent
            .clone()
            .and_then(|from| self.changes(&Snapshot::Commit(from), &to).ok());
        (parent, departures(&changes.unwrap_or_default()))
    }
}

fn departures(changes: &[Change]) -> Departures {
    let departure = |change: &Change| {
        Some((
            change.vacated_path()?.to_owned(),
            change.new_path().map(str::to_owned),
        ))
    };
    changes.iter().filter_map(departure).collect()
}
