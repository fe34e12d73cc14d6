//! The project's files as they are on disk, in the index or in a commit, behind one interface.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::home::{self, Format, Home, below, is_document};
use super::{PROGRESS_FILE, Project};
use crate::encoding;
use crate::error::{Error, Result};
use crate::git::{Repo, Snapshot};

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

    /// The spec that `path` would be part of in this version, archived or not.
    pub fn home_of(&self, path: &str) -> Option<Home> {
        Home::containing(self.project, path, |folder| match self.listing() {
            Ok(Some(all)) => (inside(all, folder).iter())
                .filter_map(|path| below(folder, path).filter(|name| !name.contains('/')))
                .map(str::to_owned)
                .collect(),
            _ => home::names_on_disk(self.project, folder),
        })
    }

    /// Every spec in the usual folders that is not archived, sorted. A folder that cannot be
    /// listed counts, so that the failure is reported when it is read.
    pub fn homes(&self) -> Result<BTreeSet<Home>> {
        let mut homes = self.find_homes(Reach::Specs)?;
        homes.retain(|home| !home.is_archived());
        Ok(homes)
    }

    pub fn homes_and_archives(&self) -> Result<BTreeSet<Home>> {
        self.find_homes(Reach::SpecsAndArchives)
    }

    fn find_homes(&self, reach: Reach) -> Result<BTreeSet<Home>> {
        let found = self.below_roots(reach)?;
        let closed = (found.failures.iter()).map(|(folder, _)| format!("{folder}/{PROGRESS_FILE}"));
        let documents = (found.files.into_iter().chain(closed))
            .filter(|path| path.to_lowercase().ends_with(".md"));
        let home = |path: String| self.home_of(&path).filter(|home| home.is_main(&path));
        Ok(documents.filter_map(home).collect())
    }

    /// The files in the folders that specs stand in, and a progress file in the project root.
    pub fn spec_files(&self) -> Result<Vec<String>> {
        Ok(self.below_roots(Reach::Specs)?.files)
    }

    fn below_roots(&self, reach: Reach) -> Result<Found> {
        let mut found = Found::default();
        if self.has(PROGRESS_FILE)? {
            found.files.push(PROGRESS_FILE.to_owned());
        }
        for (root, format) in Home::roots(self.project) {
            let reach = match format {
                // A capability may well be about archives.
                Format::OpenSpecCapability => Reach::SpecsAndArchives,
                _ => reach,
            };
            self.walk(root, reach, &mut found)?;
        }
        Ok(found)
    }

    /// A spec's files, sorted, without those of the specs nested in it. None if the folder is no
    /// spec in this version.
    pub fn files_of(&self, home: &Home) -> Result<Vec<String>> {
        let reach = match home.format {
            Format::Loose | Format::OpenSpecCapability => Reach::Folder,
            _ => Reach::Everything,
        };
        let mut found = Found::default();
        self.walk(&home.folder, reach, &mut found)?;
        if let Some((_, failure)) = found.failures.pop() {
            return Err(failure);
        }
        let mut files = found.files;
        if *home == Home::of_root(self.project) && self.has(PROGRESS_FILE)? {
            files.push(PROGRESS_FILE.to_owned());
        }
        files.retain(|path| match home.file(path) {
            file if home.format == Format::Loose => is_document(file),
            file => !file.contains('/') || self.home_of(path).as_ref() == Some(home),
        });
        files.sort_unstable();
        let is_spec = files.iter().any(|path| home.is_main(path));
        Ok(if is_spec { files } else { Vec::new() })
    }

    pub fn is_spec(&self, home: &Home) -> bool {
        !self.files_of(home).is_ok_and(|files| files.is_empty())
    }

    /// Adds the files below `folder`. A stored listing costs the same whatever the reach, so it may
    /// give more.
    fn walk(&self, folder: &str, reach: Reach, found: &mut Found) -> Result<()> {
        match self.listing()? {
            Some(all) => {
                let near = |path: &&String| {
                    reach != Reach::Folder || !path[folder.len() + 1..].contains('/')
                };
                found
                    .files
                    .extend(inside(all, folder).iter().filter(near).cloned());
            }
            None => self.walk_disk(folder, self.project.locate(folder), reach, 0, found),
        }
        Ok(())
    }

    /// `real` is where `folder` is on disk.
    fn walk_disk(
        &self,
        folder: &str,
        real: Result<PathBuf>,
        reach: Reach,
        depth: usize,
        found: &mut Found,
    ) {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        let entries = match real.map(fs::read_dir) {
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
        let seeks_specs = matches!(reach, Reach::Specs | Reach::SpecsAndArchives);
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{folder}/{name}");
            let real = match entry.file_type() {
                // A folder in place of the file is reported when it is read.
                Ok(kind) if kind.is_dir() && name != PROGRESS_FILE => Ok(entry.path()),
                // A spec's folder may be a link.
                Ok(kind)
                    if kind.is_symlink() && seeks_specs && depth == 0 && entry.path().is_dir() =>
                {
                    self.project.locate(&path)
                }
                _ => {
                    found.files.push(path);
                    continue;
                }
            };
            let inner = match reach {
                Reach::Folder => continue,
                _ if depth == MAX_DEPTH || (seeks_specs && home::is_hidden(&name)) => continue,
                // It may be a spec of that name.
                Reach::Specs if home::is_archive(&name) => Reach::Folder,
                _ => reach,
            };
            self.walk_disk(&path, real, inner, depth + 1, found);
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

/// Which sub-folders a walk enters.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// None.
    Folder,
    Specs,
    SpecsAndArchives,
    Everything,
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
