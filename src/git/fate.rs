//! What became of files that are gone.

use std::collections::{BTreeSet, HashMap};

use super::{Change, CommitId, Repo, Snapshot};

/// A file that was renamed more often than this is reported as gone.
const MAX_RENAMES: usize = 16;

/// How far back deletions are looked for, so that the cost does not grow with a project's age.
const MAX_COMMITS: usize = 2000;

/// With more paths than this, it is cheaper to have git list every deletion than to match each.
const MAX_PATHSPECS: usize = 200;

/// The new name of each file that a change took away, or `None` if it was deleted.
type Departures = HashMap<String, Option<String>>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fate {
    /// The last commit that had it, unless that is HEAD.
    pub last_seen: Option<CommitId>,
    /// Its present name, if it was renamed once or several times.
    pub moved_to: Option<String>,
}

impl Repo {
    /// The fate of each of `paths` that git once had. `pending` leads from HEAD to the files in
    /// which `exists` looks.
    pub fn fates(
        &self,
        paths: &BTreeSet<&str>,
        pending: &[Change],
        exists: impl Fn(&str) -> bool,
    ) -> HashMap<String, Fate> {
        let pending = (None, departures(pending));
        let mut commits = HashMap::new();
        let mut fates = HashMap::new();
        // Each path, with the latest name that it is known to have had.
        let mut trails: Vec<_> = paths.iter().map(|&path| (path, path.to_owned())).collect();
        for _ in 0..MAX_RENAMES {
            let committed = trails
                .iter()
                .map(|(_, name)| name.as_str())
                .filter(|name| !pending.1.contains_key(*name));
            let deleted_in = self.deletions(&committed.collect::<Vec<_>>());
            trails.retain_mut(|(path, name)| {
                let (parent, departures) = match deleted_in.get(name) {
                    _ if pending.1.contains_key(name) => &pending,
                    Some(commit) => commits
                        .entry(commit.clone())
                        .or_insert_with(|| self.departures_in(commit)),
                    None => return false,
                };
                let fate = fates.entry((*path).to_owned()).or_insert_with(|| Fate {
                    last_seen: parent.clone(),
                    moved_to: None,
                });
                let Some(Some(next)) = departures.get(name) else {
                    return false;
                };
                fate.moved_to = exists(next).then(|| next.clone());
                name.clone_from(next);
                fate.moved_to.is_none()
            });
        }
        fates
    }

    /// The latest commit that took each path away. Rename detection would be far slower here.
    fn deletions(&self, paths: &[&str]) -> HashMap<String, String> {
        let mut deletions = HashMap::new();
        if paths.is_empty() {
            return deletions;
        }
        let newest = format!("--max-count={MAX_COMMITS}");
        let commits = self
            .git(["rev-list", &newest, "HEAD", "--"])
            .bytes()
            .unwrap_or_default();
        let names = paths
            .iter()
            .filter(|_| paths.len() <= MAX_PATHSPECS)
            .filter_map(|path| self.name_in_git(path));
        let list = self.git([
            "diff-tree",
            "--stdin",
            "-r",
            "-z",
            "--no-renames",
            "--diff-filter=D",
            "--name-status",
        ]);
        let mut fields = list
            .paths(names)
            .input(commits)
            .fields()
            .unwrap_or_default()
            .into_iter();
        let mut commit = String::new();
        while let Some(field) = fields.next() {
            if field != "D" {
                commit = field;
            } else if let Some(path) = fields.next().and_then(|name| self.path_in_project(&name)) {
                deletions.entry(path).or_insert_with(|| commit.clone());
            }
        }
        deletions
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
