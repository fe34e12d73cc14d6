//! The project's files as they are on disk, in the index or in a commit, behind one interface.

use std::collections::BTreeSet;
use std::fs;
use std::sync::OnceLock;

use super::home::{Format, Home, below, is_document};
use crate::encoding;
use crate::error::{Error, Result};
use crate::git::{Repo, Snapshot};
use crate::workspace::{PROGRESS_FILE, Project};

/// How many folders deep a spec's files are looked for on disk, which also ends a loop of links.
const MAX_DEPTH: usize = 8;

pub struct Version<'a> {
    pub project: &'a Project,
    /// `None` for the disk, where ignored files count too: other tools ignore `.progress.md`.
    stored: Option<(&'a Repo, Snapshot)>,
    /// Every stored file, sorted. One listing costs less than one for each spec.
    listing: OnceLock<Result<Vec<String>>>,
}

impl<'a> Version<'a> {
    pub fn on_disk(project: &'a Project) -> Self {
        Self {
            project,
            stored: None,
            listing: OnceLock::new(),
        }
    }

    pub fn at(project: &'a Project, repo: &'a Repo, snapshot: &Snapshot) -> Self {
        let stored = (*snapshot != Snapshot::WorkTree).then(|| (repo, snapshot.clone()));
        Self {
            stored,
            ..Self::on_disk(project)
        }
    }

    pub fn is_on_disk(&self) -> bool {
        self.stored.is_none()
    }

    pub fn text(&self, path: &str) -> Result<Option<String>> {
        let decoded = match &self.stored {
            None => encoding::read(path, &self.project.locate(path)?)?,
            Some((repo, at)) => (repo
                .read(at, path)?
                .map(|bytes| encoding::decode(path, &bytes)))
            .transpose()?,
        };
        Ok(decoded.map(|(text, _)| text))
    }

    /// Whether there is a file or a folder at `path`.
    pub fn has(&self, path: &str) -> Result<bool> {
        // A project inside a larger repository may cite that one's CI files.
        Ok(match self.listing()?.filter(|_| !path.starts_with("../")) {
            None => self.project.root.join(path).symlink_metadata().is_ok(),
            Some(all) => {
                all.binary_search_by(|file| file.as_str().cmp(path)).is_ok()
                    || !inside(all, path).is_empty()
            }
        })
    }

    /// Every spec in the usual folders, sorted. A folder that cannot be listed counts, so that
    /// the failure is reported when it is read.
    pub fn homes(&self) -> Result<BTreeSet<Home>> {
        let mut found = Found::default();
        if self.has(PROGRESS_FILE)? {
            found.files.push(PROGRESS_FILE.to_owned());
        }
        for (root, format) in Home::roots(self.project) {
            let depth = if format == Format::OpenSpecCapability {
                MAX_DEPTH
            } else {
                1
            };
            self.walk(root, depth, &mut found)?;
        }
        let closed = found
            .failures
            .iter()
            .map(|(folder, _)| format!("{folder}/{PROGRESS_FILE}"));
        let home = |path: String| {
            Home::of(self.project, &path).filter(|home| is_document(home.file(&path)))
        };
        Ok(found
            .files
            .into_iter()
            .chain(closed)
            .filter_map(home)
            .collect())
    }

    /// A spec's files, sorted. None if the folder is no spec in this version.
    pub fn files_of(&self, home: &Home) -> Result<Vec<String>> {
        let shallow = matches!(home.format, Format::Loose | Format::OpenSpecCapability);
        let mut found = Found::default();
        self.walk(
            &home.folder,
            if shallow { 0 } else { MAX_DEPTH },
            &mut found,
        )?;
        if let Some((_, failure)) = found.failures.pop() {
            return Err(failure);
        }
        let mut files = found.files;
        if *home == Home::of_root(self.project) && self.has(PROGRESS_FILE)? {
            files.push(PROGRESS_FILE.to_owned());
        }
        files.retain(|path| home.format != Format::Loose || is_document(home.file(path)));
        files.sort_unstable();
        let is_spec = files.iter().any(|path| is_document(home.file(path)));
        Ok(if is_spec { files } else { Vec::new() })
    }

    pub fn is_spec(&self, home: &Home) -> bool {
        !self.files_of(home).is_ok_and(|files| files.is_empty())
    }

    /// Adds the files that are at most `depth` folders below `folder`.
    fn walk(&self, folder: &str, depth: usize, found: &mut Found) -> Result<()> {
        match self.listing()? {
            Some(all) => {
                let near = |path: &&String| path[folder.len() + 1..].matches('/').count() <= depth;
                found
                    .files
                    .extend(inside(all, folder).iter().filter(near).cloned());
            }
            None => self.walk_disk(folder, depth, found),
        }
        Ok(())
    }

    fn walk_disk(&self, folder: &str, depth: usize, found: &mut Found) {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        let entries = match self.project.locate(folder).map(fs::read_dir) {
            Ok(Ok(entries)) => entries,
            Ok(Err(cause)) if matches!(cause.kind(), NotFound | NotADirectory) => return,
            Ok(Err(cause)) => {
                return found.failures.push((
                    folder.to_owned(),
                    Error::io("read", folder.as_ref(), &cause),
                ));
            }
            Err(outside) => return found.failures.push((folder.to_owned(), outside)),
        };
        for entry in entries.flatten() {
            let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
            let is_folder = entry.file_type().is_ok_and(|kind| {
                kind.is_dir() || (depth == 1 && kind.is_symlink() && entry.path().is_dir())
            });
            match depth.checked_sub(1) {
                Some(depth) if is_folder => self.walk_disk(&path, depth, found),
                None if is_folder => {}
                _ => found.files.push(path),
            }
        }
    }

    fn listing(&self) -> Result<Option<&[String]>> {
        let Some((repo, at)) = &self.stored else {
            return Ok(None);
        };
        let listing = self.listing.get_or_init(|| repo.files(at, ""));
        listing.as_deref().map(Some).map_err(Error::clone)
    }
}

#[derive(Default)]
struct Found {
    files: Vec<String>,
    failures: Vec<(String, Error)>,
}

/// The part of a sorted listing that is below `folder`.
fn inside<'l>(all: &'l [String], folder: &str) -> &'l [String] {
    let first = format!("{folder}/");
    let rest = &all[all.partition_point(|path| *path < first)..];
    &rest[..rest.partition_point(|path| below(folder, path).is_some())]
}
