//! Applies git's ignore rules during a parallel walk.
//!
//! The walker could do this itself, but it opens whatever is named `.gitignore`. A clone can
//! make that a link to any file or device, which git refuses to follow.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use crate::git::Repo;

#[derive(Default)]
pub struct Ignores {
    /// The rules of each folder entered so far that has any.
    folders: RwLock<FxHashMap<PathBuf, Arc<Gitignore>>>,
    /// The clone's `info/exclude`, then the user's own file.
    personal: Vec<Gitignore>,
}

/// The rules that hold in one folder, the nearest first. A thread keeps its latest, since a
/// folder's files arrive together.
#[derive(Default)]
pub struct Rules {
    folder: PathBuf,
    nearest_first: Vec<Arc<Gitignore>>,
}

impl Ignores {
    /// The rules that hold in all of the repository at `top`.
    pub fn of_repository(top: &Path) -> Self {
        let mut builder = GitignoreBuilder::new(top);
        if let Some(repo) = Repo::open(top) {
            // A linked work tree names the git directory that it shares.
            let shared = fs::read_to_string(repo.git_dir().join("commondir")).unwrap_or_default();
            let path = repo.git_dir().join(shared.trim()).join("info/exclude");
            if path.is_file() {
                builder.add(path);
            }
        }
        let (global, _) = GitignoreBuilder::new(top).build_global();
        Self {
            personal: builder.build().into_iter().chain([global]).collect(),
            ..Self::default()
        }
    }

    /// Reads a folder's rules, which must be done before asking about anything in it.
    pub fn enter(&self, folder: &Path) {
        let path = folder.join(".gitignore");
        if fs::symlink_metadata(&path).is_ok_and(|it| it.is_file()) {
            // A line that is not a valid pattern matches nothing, as in git.
            let (rules, _) = Gitignore::new(path);
            let mut all = self.folders.write().unwrap_or_else(PoisonError::into_inner);
            all.insert(folder.to_owned(), Arc::new(rules));
        }
    }

    pub fn has(&self, path: &Path, is_folder: bool, latest: &mut Rules) -> bool {
        let folder = path.parent().unwrap_or(path);
        if latest.folder.as_os_str() != folder.as_os_str() {
            let all = self.folders.read().unwrap_or_else(PoisonError::into_inner);
            let rules = folder.ancestors().filter_map(|it| all.get(it).cloned());
            *latest = Rules {
                folder: folder.to_owned(),
                nearest_first: rules.collect(),
            };
        }
        let all = latest
            .nearest_first
            .iter()
            .map(Arc::as_ref)
            .chain(&self.personal);
        let mut verdicts = all.map(|it| it.matched(path, is_folder));
        matches!(verdicts.find(|it| !it.is_none()), Some(Match::Ignore(_)))
    }
}
