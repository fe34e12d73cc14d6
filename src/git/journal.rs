//! A note in the git directory that a commit of ours is under way, so that the next run can put
//! the index right after a kill, and tell the user of work that a hook may have kept.
//!
//! The note is locked, and each git that we start inherits that lock, so the next run waits for a
//! git that outlived us. git's own lock files are never removed: nothing tells a dead git's from a
//! live one's.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Repo;
use super::program::Git;
use crate::error::{Error, Result};

const NOTE: &str = "spec/committing";

/// How long to wait for the git of a killed run, whose hooks may still be working.
const ORPHAN_WAIT: Duration = Duration::from_secs(30);

/// How long to wait for another git, such as an editor's `git status`, to drop its locks.
const LOCK_WAIT: Duration = Duration::from_secs(1);

/// Files are named as git names them.
#[derive(Default, Deserialize, Serialize)]
pub(super) struct Note {
    /// What is being committed.
    pub ours: Vec<String>,
    /// The user's files with unstaged changes, which a hook may set aside while it runs.
    pub unstaged: Vec<String>,
    /// The commit that HEAD was at.
    pub head: Option<String>,
}

pub(super) struct Journal<'r> {
    repo: &'r Repo,
    file: File,
    path: PathBuf,
}

impl Repo {
    /// Clears up after a run that was killed while it committed. Cheap when there was none.
    pub fn recover(&self) -> Result<()> {
        if self.has_note() && self.hook_index.is_none() {
            Journal::begin(self, &Note::default())?;
        }
        Ok(())
    }

    /// A warning, if unstaged changes have gone missing since a commit of ours was cut short.
    pub fn stranded_work(&self) -> Option<String> {
        if !self.has_note() || self.hook_index.is_some() {
            return None;
        }
        let mut file = File::open(self.git_dir.join(NOTE)).ok()?;
        file.try_lock_shared().ok()?;
        let note = read(&mut file).ok()?;
        file.unlock().ok()?;
        let mut safe = self.unstaged().ok()?;
        let committed = note.head.and_then(|then| self.diff(&[&then, "HEAD"]).ok());
        safe.extend(committed.into_iter().flatten().map(|change| change.path));
        let mut gone = note.unstaged;
        gone.retain(|name| !safe.contains(name));
        Some(format!(
            "a commit of a spec was interrupted, and the unstaged changes that {} had then are no \
             longer there. Unless you staged or dropped them, a hook set them aside: look in \
             `git stash list`, or for the newest patch in ~/.cache/pre-commit or \
             ~/.cache/prek/patches, which `git apply` restores",
            some_of(&gone)?
        ))
    }

    /// Whether a hook started us during a commit that another `spec` is making.
    pub fn is_in_hook_of_our_commit(&self) -> bool {
        self.hook_index.is_some() && self.has_note()
    }

    /// The tracked files that differ from the index, in the whole work tree.
    pub(super) fn unstaged(&self) -> Result<Vec<String>> {
        let changes = self.diff(&["--no-renames"])?;
        Ok(changes.into_iter().map(|change| change.path).collect())
    }

    fn has_note(&self) -> bool {
        fs::metadata(self.git_dir.join(NOTE)).is_ok_and(|note| note.len() > 0)
    }
}

impl<'r> Journal<'r> {
    /// Keeps `note` until the journal is dropped.
    pub fn begin(repo: &'r Repo, note: &Note) -> Result<Self> {
        let path = repo.git_dir.join(NOTE);
        let failed = |cause| Error::io("write", &path, &cause);
        fs::create_dir_all(path.parent().unwrap_or(&repo.git_dir)).map_err(failed)?;
        // Windows cannot shorten a file that was opened for appending.
        let file = (File::options().read(true).write(true))
            .create(true)
            .truncate(false)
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
        let earlier = read(&mut journal.file).map_err(failed)?;
        // git moves HEAD before it writes the index, and a kill may have come between the two.
        journal.reset(&earlier.ours);
        journal.write(note).map_err(failed)?;
        Ok(journal)
    }

    /// A call that may take git's locks.
    pub fn git(&self, args: &[&str]) -> Result<Git> {
        wait_until(LOCK_WAIT, || !self.repo.git_dir.join("index.lock").exists());
        let held =
            (self.file.try_clone()).map_err(|cause| Error::io("write", &self.path, &cause))?;
        Ok(self.repo.git_as_user(args).holding(held))
    }

    /// Makes the index hold what HEAD does for these files. If that fails, the worst is that
    /// `git status` shows them as staged.
    pub fn reset(&self, names: &[String]) {
        if !names.is_empty() {
            let _ = (self.git(&["reset", "--quiet"])).and_then(|git| git.paths(names).succeed());
        }
    }

    fn write(&mut self, note: &Note) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.file.write_all(&serde_json::to_vec(note)?)
    }
}

impl Drop for Journal<'_> {
    fn drop(&mut self) {
        // A note that stays only makes the next run refresh the index.
        let _ = self.file.set_len(0);
        // Something that a hook started may hold the file open for much longer.
        let _ = self.file.unlock();
    }
}

/// A note that is empty, or was cut short as it was written, names nothing.
fn read(file: &mut File) -> io::Result<Note> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(serde_json::from_slice(&bytes).unwrap_or_default())
}

/// "a.py", or "a.py and 2 more". `None` for no names.
pub fn some_of(names: &[String]) -> Option<String> {
    Some(match names.split_first()? {
        (only, []) => only.clone(),
        (first, rest) => format!("{first} and {} more", rest.len()),
    })
}

/// Whether `ready` came true within `patience`.
pub fn wait_until(patience: Duration, mut ready: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !ready() {
        if start.elapsed() > patience {
            return false;
        }
        // Looking may be costly, so it is done less often as the wait goes on.
        let pause = start.elapsed() / 4;
        std::thread::sleep(pause.clamp(Duration::from_millis(10), Duration::from_millis(200)));
    }
    true
}
