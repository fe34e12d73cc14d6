//! One writer at a time.
//!
//! The lock is the operating system's and is taken on the work tree's folder itself, so it needs
//! no file, works without a repository, and ends with the process however that ends.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault};
use std::io;
use std::path::Path;
use std::time::Duration;

use super::Project;
use crate::error::{Error, Result};
use crate::git::{Repo, wait_until};

/// The holder may be waiting for the user's hooks, which can be slow.
const PATIENCE: Duration = Duration::from_secs(60);

/// Keeps other runs from writing or committing until it is dropped.
#[derive(Debug)]
#[must_use = "the lock ends when this is dropped"]
pub struct Lock(Option<File>);

impl Project {
    /// Waits for other runs to finish their write, then clears up after any that was killed. Hold
    /// it from reading a file to committing it, never while a prompt waits, and never twice.
    pub fn lock(&self) -> Result<Lock> {
        self.lock_within(PATIENCE)
    }

    /// Waits while the user's own hooks run, which may have set the spec's latest answers
    /// aside and would discard a new one.
    pub(super) fn wait_for_hooks(&self) -> Result<()> {
        let is_free = |repo: Repo| wait_until(PATIENCE, || !repo.is_running_hooks());
        if self.repo().is_none_or(is_free) {
            return Ok(());
        }
        Err(Error::new(
            "git or a hook manager is still running its hooks here, so nothing was saved",
        )
        .hint("Let it finish, or stop it, then run the command again."))
    }

    fn lock_within(&self, patience: Duration) -> Result<Lock> {
        let repo = self.repo();
        // The run that holds the lock is waiting for this very hook.
        if repo.as_ref().is_some_and(Repo::is_in_hook_of_our_commit) {
            return Ok(Lock(None));
        }
        self.wait_for_hooks()?;
        // Projects that share a work tree share its index, and so one lock.
        let folder = self.git_root.as_ref().unwrap_or(&self.root);
        let held = File::open(folder)
            .and_then(|file| acquire(file, patience))
            .or_else(|_| acquire(stand_in(folder)?, patience))
            .map_err(|cause| Error::io("lock", folder, &cause))?;
        let lock = Lock(Some(held.ok_or_else(|| {
            Error::new("another `spec` has been saving or committing in this project for too long")
                .hint("Let it finish, or stop it, then run the command again.")
        })?));
        repo.map_or(Ok(()), |repo| repo.recover())?;
        Ok(lock)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while another thread is starting a process, which copies the handle.
        let _ = self.0.as_ref().map(File::unlock);
    }
}

/// `file`, locked, or `None` if somebody else kept it for longer than `patience`.
fn acquire(file: File, patience: Duration) -> io::Result<Option<File>> {
    let mut attempt = Ok(());
    wait_until(patience, || {
        attempt = file.try_lock();
        !matches!(attempt, Err(TryLockError::WouldBlock))
    });
    match attempt {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

/// A file to lock where a folder cannot be locked, as on Windows and NFS.
fn stand_in(folder: &Path) -> io::Result<File> {
    let id = BuildHasherDefault::<rustc_hash::FxHasher>::default().hash_one(folder);
    let path = std::env::temp_dir().join(format!("spec-{id:016x}.lock"));
    fs::OpenOptions::new()
        .append(true)
        .read(true)
        .create(true)
        .open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_writer_waits_for_the_first_and_no_file_is_made() {
        let folder = tempfile::tempdir().unwrap();
        let (project, _) = Project::open(folder.path(), Default::default()).unwrap();
        let first = project.lock().unwrap();
        let busy = project.lock_within(Duration::ZERO).unwrap_err();
        assert!(busy.message.contains("another `spec`"));
        drop(first);
        assert!(project.lock_within(Duration::ZERO).is_ok());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
