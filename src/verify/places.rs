//! The paths that a spec names, and the changed files that they stand for.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::change::File;
use crate::codebase::Codebase;
use crate::git::{self, ChangeKind};
use crate::review::PathSet;

/// Which changed files each of the spec's paths stands for.
pub struct Places<'c> {
    files: HashMap<String, Vec<&'c File>>,
    /// The paths that stand for no file, changed or not.
    absent: HashSet<String>,
}

impl<'c> Places<'c> {
    /// `exists` tells whether the project has a path, which then stands for itself alone.
    pub fn new<'p>(
        paths: impl IntoIterator<Item = &'p String>,
        changed: &'c [File],
        exists: impl Fn(&str) -> bool,
    ) -> Self {
        let names = |file: &'c File| file.change.paths().map(move |path| (path, file));
        let by_path: BTreeMap<_, _> = changed.iter().flat_map(names).collect();
        let matching = |fits: &dyn Fn(&str) -> bool| {
            let fitting = changed.iter().filter(|file| file.change.paths().any(fits));
            Vec::from_iter(fitting)
        };
        let mut files = HashMap::new();
        for written in paths.into_iter().collect::<HashSet<_>>() {
            let path = git::join("", &written.replace('\\', "/")).unwrap_or_default();
            let (folder, ending) = (format!("{path}/"), format!("/{path}"));
            let found = match by_path.get(path.as_str()) {
                Some(file) => vec![*file],
                None if path.contains('*') => PathSet::new(std::slice::from_ref(&path))
                    .map_or(Vec::new(), |set| matching(&|it| set.contains(it))),
                None if exists(&path) => {
                    let below = by_path.range(folder.as_str()..);
                    let inside = below.take_while(|(it, _)| it.starts_with(&folder));
                    inside.map(|(_, file)| *file).collect()
                }
                // Other tools' documents often start a path from some folder below the root.
                None => matching(&|it| it.ends_with(&ending) || it.starts_with(&folder)),
            };
            files.insert(written.clone(), found);
        }
        let mut taken: HashSet<_> = files.values().flatten().map(|it| it.path()).collect();
        let mut unmet = Vec::from_iter(files.iter_mut().filter(|(_, found)| found.is_empty()));
        unmet.sort_by_key(|(path, _)| *path);
        for (path, found) in unmet.into_iter().filter(|(path, _)| !exists(path)) {
            let mut new = changed
                .iter()
                .filter(|it| it.change.kind == ChangeKind::Added);
            found.extend(
                new.find(|it| is_next_in_series(path, it.path()) && taken.insert(it.path())),
            );
        }
        let unmet = files.iter().filter(|(_, found)| found.is_empty());
        let absent = unmet
            .map(|(path, _)| path.clone())
            .filter(|path| !path.contains('*') && !exists(path))
            .collect();
        Self { files, absent }
    }

    pub fn changed(&self, path: &str) -> &[&'c File] {
        self.files.get(path).map_or(&[], Vec::as_slice)
    }

    /// The changed files that any of `paths` stands for, each once.
    pub fn all(&self, paths: &[String]) -> Vec<&'c File> {
        let mut seen = HashSet::new();
        let files = paths.iter().flat_map(|path| self.changed(path));
        files.filter(|it| seen.insert(it.path())).copied().collect()
    }

    pub fn is_absent(&self, path: &str) -> bool {
        self.absent.contains(path)
    }

    pub fn named(&self) -> HashSet<&'c str> {
        self.files.values().flatten().map(|it| it.path()).collect()
    }
}

/// A migration's number or date is not known when it is planned.
fn is_next_in_series(planned: &str, added: &str) -> bool {
    let shape = |path: &str| {
        let (folder, name) = path.rsplit_once('/')?;
        let (name, extension) = name.rsplit_once('.')?;
        let is_numbered = name.chars().filter(char::is_ascii_digit).count() >= 3;
        is_numbered.then(|| (folder.to_owned(), extension.to_owned()))
    };
    shape(planned).is_some_and(|planned| Some(planned) == shape(added))
}

/// The files and folders that a text names.
pub fn named_in(text: &str, codebase: &Codebase, exists: impl Fn(&str) -> bool) -> Vec<String> {
    let mut paths = Vec::new();
    for (index, piece) in text.split('`').enumerate() {
        let is_code = index % 2 == 1;
        // Backticks around several words hold a command, whose arguments it does not change.
        if is_code && piece.trim().contains(' ') && !exists(piece) {
            continue;
        }
        let words: Vec<_> = match is_code {
            true => vec![piece.trim()],
            false => piece.split_whitespace().collect(),
        };
        for word in words {
            let word = match is_code {
                true => word,
                false => word
                    .trim_start_matches('(')
                    .trim_end_matches([')', ',', '.', ':', ';']),
            };
            let path = word.split([':', '#']).next().unwrap_or_default();
            let is_plain = |c: char| c.is_alphanumeric() || "/._-+@[]()* ".contains(c);
            let name = path.rsplit('/').next().unwrap_or_default();
            let has_extension = name.rsplit_once('.').is_some_and(|(_, it)| {
                it.starts_with(char::is_alphabetic) && it.chars().all(char::is_alphanumeric)
            });
            let is_path = match (path.contains('/'), has_extension) {
                _ if path.starts_with('/') || word.contains("://") || path.contains("..") => false,
                (true, true) => true,
                (true, false) => path.ends_with(['/', '*']) || (is_code && exists(path)),
                (false, true) => exists(path) || (is_code && codebase.is_source(path)),
                (false, false) => false,
            };
            if is_path && path.chars().all(is_plain) && !paths.iter().any(|it| it == path) {
                paths.push(path.to_owned());
            }
        }
    }
    paths
}
