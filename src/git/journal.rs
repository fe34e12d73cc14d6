//! A note in the git directory that a commit of ours is under way, so that the next run can clear
//! up after a kill: git leaves its lock files behind, and then refuses to commit.
//!
//! The note is locked, and each git that we start inherits that lock. A note that can be locked
//! and still names files therefore proves that both we and our git died at work.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::Repo;
use super::program::{Git, fields};
use crate::error::{Error, Result};

const NOTE: &str = "spec/committing";

/// How long to wait for the git of a killed run, whose hooks may still be working.
const ORPHAN_WAIT: Duration = Duration::from_secs(30);

/// How long to wait for another git, such as an editor's `git status`, to drop its locks.
const LOCK_WAIT: Duration = Duration::from_secs(1);

/// git writes the index's lock as it starts. One written later than this is somebody else's.
const START_UP: Duration = Duration::from_secs(3);

pub(super) struct Journal<'r> {
    repo: &'r Repo,
    file: File,
    path: PathBuf,
}

impl Repo {
    /// Clears up after a run that was killed while it committed. Cheap when there was none.
    pub fn recover(&self) -> Result<()> {
        if self.has_note() && self.hook_index.is_none() {
            Journal::begin(self, &[])?;
        }
        Ok(())
    }

    /// Whether a hook started us during a commit that another `spec` is making.
    pub fn is_in_hook_of_our_commit(&self) -> bool {
        self.hook_index.is_some() && self.has_note()
    }

    fn has_note(&self) -> bool {
        fs::metadata(self.git_dir.join(NOTE)).is_ok_and(|note| note.len() > 0)
    }
}

impl<'r> Journal<'r> {
    /// Notes that the files `names` are being committed, until the journal is dropped.
    pub fn begin(repo: &'r Repo, names: &[String]) -> Result<Self> {
        let path = repo.git_dir.join(NOTE);
        let failed = |cause| Error::io("write", &path, &cause);
        fs::create_dir_all(path.parent().unwrap_or(&repo.git_dir)).map_err(failed)?;
        let file = (File::options().read(true).append(true).create(true))
            .open(&path)
            .map_err(failed)?;
        let free = || !matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        if !wait_until(ORPHAN_WAIT, free) {
            return Err(Error::new("an earlier commit of a spec is still running")
                .hint("Wait for git and its hooks to end, then run the command again."));
        }
        let mut journal = Self {
            repo,
            file,
            path: path.clone(),
        };
        journal.clear_up().map_err(failed)?;
        let note: String = names.iter().map(|name| format!("{name}\0")).collect();
        journal.file.set_len(0).map_err(failed)?;
        journal.file.write_all(note.as_bytes()).map_err(failed)?;
        Ok(journal)
    }

    /// A call that may take git's locks.
    pub fn git(&self, args: &[&str]) -> Result<Git> {
        wait_until(LOCK_WAIT, || !self.index_lock().exists());
        let failed = |cause| Error::io("write", &self.path, &cause);
        self.file.set_modified(SystemTime::now()).map_err(failed)?;
        let held = self.file.try_clone().map_err(failed)?;
        Ok(self.repo.git_as_user(args).holding(held))
    }

    fn index_lock(&self) -> PathBuf {
        self.repo.git_dir.join("index.lock")
    }

    fn clear_up(&mut self) -> std::io::Result<()> {
        let mut note = Vec::new();
        self.file.rewind()?;
        self.file.read_to_end(&mut note)?;
        if note.is_empty() {
            return Ok(());
        }
        let locks = self.locks_since(self.file.metadata()?.modified()?);
        if !wait_until(LOCK_WAIT, || !locks.iter().any(|lock| lock.exists())) {
            for lock in locks {
                // git names a lock that stays, when it next needs it.
                let _ = fs::remove_file(lock);
            }
        }
        // git moves HEAD before it writes the index, and the kill may have come between the two.
        let _ = (self.git(&["reset", "--quiet"])).and_then(|git| git.paths(fields(&note)).bytes());
        Ok(())
    }

    /// The lock files that a git started at `start` may have left.
    fn locks_since(&self, start: SystemTime) -> Vec<PathBuf> {
        let branch = self.repo.symbolic_target("HEAD");
        let place = |name: &str| self.repo.git_path(name).ok();
        let named = branch
            .iter()
            .map(String::as_str)
            .chain(["objects/maintenance"]);
        // `packed-refs` is in the folder that linked work trees share.
        let shared = place("packed-refs").and_then(|file| Some(file.parent()?.to_owned()));
        let listed = (shared.into_iter().chain([self.repo.git_dir.clone()]))
            .flat_map(|folder| [folder.join("reftable"), folder])
            .flat_map(fs::read_dir)
            .flatten();
        // The clock that stamps files runs a little behind the system's.
        let earliest = start - Duration::from_millis(100);
        let is_ours = |lock: &Path| {
            let written = fs::metadata(lock).and_then(|file| file.modified());
            let is_another_work_trees = lock.ends_with("index.lock") && lock != self.index_lock();
            lock.extension().is_some_and(|end| end == "lock")
                && !is_another_work_trees
                && written.is_ok_and(|time| {
                    time >= earliest && (lock != self.index_lock() || time <= start + START_UP)
                })
        };
        listed
            .filter_map(|entry| Some(entry.ok()?.path()))
            .chain(named.filter_map(|name| place(&format!("{name}.lock"))))
            .filter(|lock| is_ours(lock))
            .collect()
    }
}

impl Drop for Journal<'_> {
    fn drop(&mut self) {
        // A note that stays only makes the next run look for locks.
        let _ = self.file.set_len(0);
        // Something that a hook started may hold the file open for much longer.
        let _ = self.file.unlock();
    }
}

/// Whether `ready` came true within `patience`.
pub fn wait_until(patience: Duration, mut ready: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !ready() {
        if start.elapsed() > patience {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}
