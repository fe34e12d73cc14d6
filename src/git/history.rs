//! The subjects and paths of HEAD's newest commits.
//!
//! Listing commits is cheap and is done on every run. Comparing their trees is not, so that is
//! cached by commit, under a checksum: what a commit changed never goes stale, and a cache that is
//! damaged or cannot be written only costs time.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::io::Write;

use git2::{ObjectType, Oid, Repository, TreeEntry};
use rustc_hash::FxHashMap;

use super::{CommitId, Repo};

const COMMITS: usize = 1000;

/// A commit that changes more files than this says little about any one of them.
const MAX_PATHS: usize = 100;

/// Deeper trees are made only to exhaust the stack.
const MAX_DEPTH: usize = 64;

const CACHE: &str = "spec/history-v1";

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

type Attempt<T> = Result<T, git2::Error>;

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
        let mut cached = self.read_cache().unwrap_or_default();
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
            self.write_cache(&entries);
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

    fn read_cache(&self) -> Option<Changed> {
        let path = self.git_dir.join(CACHE);
        let bytes = path.is_file().then(|| fs::read(path))?.ok()?;
        let (sum, body) = bytes.split_first_chunk()?;
        (*sum == checksum(body)).then(|| serde_json::from_slice(body).ok())?
    }

    fn write_cache(&self, entries: &[(String, PastCommit)]) -> Option<()> {
        let changed = entries.iter().map(|(key, commit)| (key, &commit.paths));
        let body = serde_json::to_vec(&changed.collect::<FxHashMap<_, _>>()).ok()?;
        let path = self.git_dir.join(CACHE);
        fs::create_dir_all(path.parent()?).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
        file.write_all(&[&checksum(&body), &*body].concat()).ok()?;
        file.persist(path).ok().map(drop)
    }
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish().to_le_bytes()
}

/// git2's own comparison opens every folder of both trees. This opens only those that differ.
fn changed_paths(git: &Repository, old: Oid, new: Oid) -> Attempt<Vec<String>> {
    let is_tree = |entry: &TreeEntry| entry.kind() == Some(ObjectType::Tree);
    let mut paths = Vec::new();
    let mut open = vec![(String::new(), Some(old), new)];
    while let Some((folder, old, new)) = open.pop() {
        let old = old.map(|id| git.find_tree(id)).transpose()?;
        for (index, entry) in git.find_tree(new)?.iter().enumerate() {
            let before = old.as_ref().and_then(|old| {
                let beside = old.get(index);
                let same = beside.filter(|it| it.name_bytes() == entry.name_bytes());
                same.or_else(|| old.get_name_bytes(entry.name_bytes()))
            });
            let state = |entry: &TreeEntry| (entry.id(), entry.filemode());
            if before.as_ref().map(state) == Some(state(&entry)) {
                continue;
            }
            let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            if !is_tree(&entry) {
                paths.push(path);
            } else if path.matches('/').count() < MAX_DEPTH {
                let before = before.filter(is_tree).map(|it| it.id());
                open.push((path + "/", before, entry.id()));
            }
        }
        if paths.len() > MAX_PATHS {
            return Ok(Vec::new());
        }
    }
    paths.sort_unstable();
    Ok(paths)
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
