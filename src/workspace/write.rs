//! Replaces a file in one step, so that a crash or a full disk leaves the old one or the new.
//!
//! The new content is drafted in the git directory, where a draft left by a kill bothers nobody.
//! Where that cannot be done it is drafted beside the file, and the next write there sweeps up.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::Project;
use crate::error::{Error, Result};
use crate::git::wait_until;

const DRAFT_PREFIX: &str = ".spec-draft-";

const RENAME_WAIT: Duration = Duration::from_secs(2);

impl Project {
    /// Writes a file inside the project, keeping its mode. A read-only file is refused.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.wait_for_hooks()?;
        let target = self.locate(path)?;
        let folder = target.parent().unwrap_or(&self.root);
        let aside = self.repo().map(|repo| repo.git_dir().join("spec/drafts"));
        let write = || {
            let old = replaceable(&target)?;
            fs::create_dir_all(folder)?;
            let via = |drafts: &Path| replace(&target, bytes, old.as_ref(), drafts);
            match aside.map(|drafts| fs::create_dir_all(&drafts).and_then(|()| via(&drafts))) {
                Some(Ok(())) => {}
                Some(Err(cause)) if cause.kind() == io::ErrorKind::StorageFull => {
                    return Err(cause);
                }
                _ => via(folder)?,
            }
            // The rename outlasts a power cut only once the folder is on disk. Not every system can.
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
            Ok(())
        };
        write().map_err(|cause| Error::io("write", Path::new(path), &cause))
    }
}

/// The file that is there now, if any. A rename would replace even one that may not be written.
fn replaceable(target: &Path) -> io::Result<Option<Metadata>> {
    let old = match fs::metadata(target) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        old => old?,
    };
    if !old.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if old.permissions().readonly() {
        let kind = io::ErrorKind::PermissionDenied;
        return Err(io::Error::new(kind, "the file is read-only"));
    }
    File::options().append(true).open(target)?;
    Ok(Some(old))
}

fn replace(target: &Path, bytes: &[u8], old: Option<&Metadata>, drafts: &Path) -> io::Result<()> {
    sweep(drafts);
    // Made like any new file, so that it gets the usual mode and not a temporary file's 0600.
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(drafts, |path| File::create_new(path))?;
    let file = draft.as_file_mut();
    // Tells another run's sweep that this draft is alive.
    let _ = file.try_lock();
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Matters when run as root in a container, and is not allowed to most others.
            let _ = fchown(&*file, Some(old.uid()), Some(old.gid()));
        }
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    // Windows refuses while an editor or a virus scanner has the old file open.
    let is_passing =
        |cause: &io::Error| cfg!(windows) && cause.kind() == io::ErrorKind::PermissionDenied;
    let mut renamed = Ok(());
    wait_until(RENAME_WAIT, || {
        renamed = fs::rename(draft.path(), target);
        !renamed.as_ref().is_err_and(is_passing)
    });
    draft.disable_cleanup(renamed.is_ok());
    renamed
}

/// Removes the drafts of runs that were killed.
fn sweep(drafts: &Path) {
    for entry in fs::read_dir(drafts).into_iter().flatten().flatten() {
        let is_draft = entry
            .file_name()
            .to_string_lossy()
            .starts_with(DRAFT_PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_file());
        if is_draft && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn project() -> (tempfile::TempDir, Project) {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("project")).unwrap();
        let (project, _) =
            Project::open(&folder.path().join("project"), Default::default()).unwrap();
        (folder, project)
    }

    #[test]
    fn modes_are_kept_and_a_read_only_file_is_refused() {
        let (_folder, project) = project();
        let at = |name| project.root.join(name);
        let mode = |name| fs::metadata(at(name)).unwrap().permissions().mode() & 0o777;
        fs::write(at("usual"), "").unwrap();
        project.write("new", b"1").unwrap();
        assert_eq!(mode("new"), mode("usual"));

        fs::set_permissions(at("new"), PermissionsExt::from_mode(0o750)).unwrap();
        project.write("new", b"2").unwrap();
        assert_eq!(mode("new"), 0o750);

        fs::set_permissions(at("new"), PermissionsExt::from_mode(0o444)).unwrap();
        assert!(
            project
                .write("new", b"3")
                .unwrap_err()
                .message
                .contains("read-only")
        );
        assert_eq!(fs::read(at("new")).unwrap(), b"2");
    }

    #[test]
    fn the_draft_of_a_killed_run_is_swept_up() {
        let (_folder, project) = project();
        fs::write(project.root.join(format!("{DRAFT_PREFIX}abc")), "half").unwrap();
        project.write("file", b"whole").unwrap();
        assert_eq!(fs::read_dir(&project.root).unwrap().count(), 1);
    }

    #[test]
    fn links_are_followed_inside_the_project_only() {
        let (folder, project) = project();
        for (link, target) in [
            ("dangling", "../elsewhere"),
            ("twice", "dangling/deeper"),
            ("hooks", ".git/hooks"),
            ("loop", "loop"),
        ] {
            symlink(target, project.root.join(link)).unwrap();
            assert!(project.write(link, b"").is_err());
            assert!(project.write(&format!("{link}/file"), b"").is_err());
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

        symlink("docs/real", project.root.join("inside")).unwrap();
        project.write("inside", b"text").unwrap();
        assert!(project.root.join("inside").is_symlink());
        assert_eq!(fs::read(project.root.join("docs/real")).unwrap(), b"text");
    }
}
