//! Visits the project's files in parallel, and tells what part each plays.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder, WalkState};

use super::content::Content;
use super::ignores::{Ignores, Rules};
use super::layout::{Ecosystem, LanguageId, Layout, Role};
use crate::config::{self, Config};
use crate::encoding;
use crate::error::{Error, Result};
use crate::templates::TEAM_DIR;

const PROGRESS_FILE: &str = ".progress.md";

#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub role: Role,
    /// What the folder alone says, whatever the file's own name and content.
    pub folder_role: Role,
    pub language: Option<LanguageId>,
    pub ecosystem: Option<Ecosystem>,
    /// In a programming language, and not markup, styles, a schema or a shell script.
    pub is_program: bool,
}

impl File {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Empty in the root, and otherwise ending in `/`.
    pub fn folder(&self) -> &str {
        &self.path[..self.path.len() - self.name().len()]
    }

    /// The name up to its first dot.
    pub fn stem(&self) -> &str {
        let name = self.name().trim_start_matches('.');
        name.split('.').next().unwrap_or_default()
    }

    /// What the file is named after: its stem, or for an `index.js` its folder.
    pub fn subject(&self) -> &str {
        let folder = self.path.rsplit('/').nth(1);
        let is_index = matches!(self.stem(), "index" | "mod" | "__init__");
        folder.filter(|_| is_index).unwrap_or(self.stem())
    }

    pub fn extension(&self) -> &str {
        self.name().rsplit_once('.').map_or("", |it| it.1)
    }

    pub fn is_style(&self) -> bool {
        matches!(self.extension(), "css" | "scss" | "sass" | "less")
    }

    /// Another file of the same sort in the same folder, or its counterpart in the next folder:
    /// `slack/slack.go` and `irc/irc.go`, or `slack/send.py` and `irc/send.py`.
    pub fn is_sibling_of(&self, other: &Self) -> bool {
        let ((above, folder), (other_above, other_folder)) = (self.parent(), other.parent());
        let is_counterpart =
            self.name() == other.name() || (self.stem(), other.stem()) == (folder, other_folder);
        (self.extension(), self.role, above) == (other.extension(), other.role, other_above)
            && self.path != other.path
            && (folder == other_folder || is_counterpart)
    }

    /// The path above its folder, and that folder's name.
    pub fn parent(&self) -> (&str, &str) {
        let folder = self.folder().trim_end_matches('/');
        folder.rsplit_once('/').unwrap_or(("", folder))
    }

    pub fn depth(&self) -> usize {
        self.path.matches('/').count()
    }

    /// Above the project root, in the repository around it.
    pub fn is_outer(&self) -> bool {
        self.path.starts_with("../")
    }

    /// One of a series, as migrations are: a change adds the next, and leaves this one alone.
    pub fn is_numbered(&self) -> bool {
        let digits = self.stem().bytes().take_while(u8::is_ascii_digit).count();
        digits >= 4
    }

    pub fn is_own_code(&self) -> bool {
        self.language.is_some() && self.role <= Role::Test
    }
}

/// The files that belong to a project.
#[derive(Debug)]
pub struct Tree {
    pub root: PathBuf,
    pub git_root: Option<PathBuf>,
    pub layout: Layout,
    excluded: Gitignore,
    /// The paths that `.gitattributes` calls vendored or generated.
    foreign: Gitignore,
    specs_dirs: Vec<PathBuf>,
}

impl Tree {
    pub fn new(
        root: &Path,
        git_root: Option<&Path>,
        config: &Config,
        layout: Layout,
    ) -> Result<Self> {
        let mut excluded = GitignoreBuilder::new(root);
        let refused = |cause: ignore::Error| {
            Error::new(format!("cannot use `search.exclude`: {cause}"))
                .hint("Write each entry as a line of .gitignore.")
        };
        for pattern in &config.search.exclude {
            excluded.add_line(None, pattern).map_err(refused)?;
        }
        let specs_dirs = config.specs_dirs.all().iter();
        Ok(Self {
            root: root.to_owned(),
            git_root: git_root.map(Path::to_owned),
            layout,
            excluded: excluded.build().map_err(refused)?,
            foreign: marked_foreign(root).unwrap_or_else(Gitignore::empty),
            specs_dirs: specs_dirs.map(|folder| root.join(folder)).collect(),
        })
    }

    /// Calls `examine` on every regular file that is not ignored, in no fixed order.
    pub fn walk<T: Send>(
        &self,
        instead: &HashMap<String, Option<Vec<u8>>>,
        examine: impl Fn(File, &mut Content) -> T + Sync,
    ) -> Vec<T> {
        let results = Mutex::new(Vec::new());
        let ignores = self.outer_ignores();
        walker(&self.root).build_parallel().run(|| {
            let mut content = Content::default();
            let mut folder = (String::new(), Role::Source);
            let mut rules = Rules::default();
            let (results, examine, ignores) = (&results, &examine, &ignores);
            Box::new(move |entry| {
                let Ok(entry) = entry else {
                    return WalkState::Continue;
                };
                let mut is_ignored = || ignores.has(entry.path(), is_folder(&entry), &mut rules);
                if entry.depth() > 0
                    && (is_ignored() || self.leaves_out(entry.path(), is_folder(&entry)))
                {
                    return WalkState::Skip;
                }
                if is_folder(&entry) {
                    ignores.enter(entry.path());
                }
                if let Some(path) =
                    file_path(&entry, &self.root).filter(|path| !instead.contains_key(path))
                {
                    let file = self.classify(path, &mut folder);
                    content.open(entry.into_path(), file.role);
                    let result = examine(file, &mut content);
                    let mut results = results.lock().unwrap_or_else(PoisonError::into_inner);
                    results.push(result);
                }
                WalkState::Continue
            })
        });
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (path, bytes) in instead
            .iter()
            .filter_map(|(path, bytes)| Some((path, bytes.as_ref()?)))
        {
            results.push(examine(self.file(path), &mut Content::of(bytes)));
        }
        results
    }

    pub fn file(&self, path: &str) -> File {
        self.classify(path.to_owned(), &mut (String::new(), Role::Source))
    }

    /// For a project inside a larger repository, calls `examine` on the files of each folder above
    /// it and on their hidden folders, where CI files and workspace manifests are.
    pub fn outer_files<T>(&self, examine: impl Fn(File, &mut Content) -> T) -> Vec<T> {
        let ignores = Arc::new(self.outer_ignores());
        let mut content = Content::default();
        let mut results = Vec::new();
        for (level, folder) in self.outer_folders().enumerate() {
            let mut walker = walker(folder);
            walker.max_depth(Some(3)).sort_by_file_name(Ord::cmp);
            let ignores = Arc::clone(&ignores);
            walker.filter_entry(move |entry| {
                let name = entry.file_name().to_string_lossy();
                let is_hidden = name.starts_with('.') && name != ".git";
                (entry.depth() > 1 || !is_folder(entry) || is_hidden)
                    && !ignores.has(entry.path(), is_folder(entry), &mut Rules::default())
            });
            for entry in walker.build().flatten() {
                if let Some(path) = file_path(&entry, folder) {
                    let path = "../".repeat(level + 1) + &path;
                    let file = self.classify(path, &mut (String::new(), Role::Source));
                    content.open(entry.into_path(), file.role);
                    results.push(examine(file, &mut content));
                }
            }
        }
        results
    }

    /// The folders of the repository that lie above the project, the nearest first.
    fn outer_folders(&self) -> impl Iterator<Item = &Path> {
        let in_repository =
            |folder: &&Path| (self.git_root.as_ref()).is_some_and(|top| folder.starts_with(top));
        self.root.ancestors().skip(1).take_while(in_repository)
    }

    pub fn outer_ignores(&self) -> Ignores {
        let ignores = self.git_root.as_deref().map(Ignores::of_repository);
        let ignores = ignores.unwrap_or_default();
        self.outer_folders().for_each(|it| ignores.enter(it));
        ignores
    }

    /// Opens a file of the walk again.
    pub fn content(&self, file: &File) -> Content {
        let mut content = Content::default();
        content.open(self.root.join(&file.path), file.role);
        content
    }

    /// `last` remembers the previous file's folder, since a folder's files arrive together.
    fn classify(&self, path: String, last: &mut (String, Role)) -> File {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        if last.0 != folder {
            *last = (folder.to_owned(), self.layout.folder_role(folder));
        }
        let foreign = self.foreign.matched(&path, false).is_ignore();
        let role = if foreign { Role::Vendored } else { last.1 };
        self.layout.classify(path, role)
    }

    /// Other repositories are not this project, and a spec's text must not change a result.
    pub fn leaves_out(&self, path: &Path, is_folder: bool) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let in_specs = || self.specs_dirs.iter().any(|dir| path.starts_with(dir));
        let left_out = if is_folder {
            self.layout.skips_folder(&name)
                || name == TEAM_DIR
                || path.join(".git").exists()
                || (in_specs() && path.join(PROGRESS_FILE).exists())
        } else if name.ends_with(".md") {
            name == PROGRESS_FILE
                || in_specs()
                || (path.parent() != Some(&self.root)
                    && path.with_file_name(PROGRESS_FILE).exists())
        } else {
            name == ".git" || name == config::FILE_NAME
        };
        left_out || self.excluded.matched(path, is_folder).is_ignore()
    }
}

fn walker(folder: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(folder);
    walker.standard_filters(false);
    walker
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// The path below `root` of a regular file. Links and named pipes have none.
fn file_path(entry: &DirEntry, root: &Path) -> Option<String> {
    entry.file_type().filter(fs::FileType::is_file)?;
    let path = entry.path().to_str()?.strip_prefix(root.to_str()?)?;
    let path = path.trim_start_matches(std::path::MAIN_SEPARATOR);
    Some(path.replace(std::path::MAIN_SEPARATOR, "/"))
}

fn marked_foreign(root: &Path) -> Option<Gitignore> {
    let path = root.join(".gitattributes");
    fs::symlink_metadata(&path).ok().filter(|it| it.is_file())?;
    let (text, _) = encoding::read(".gitattributes", &path).ok()??;
    let mut marked = GitignoreBuilder::new("");
    for line in text.lines() {
        let mut words = line.split_whitespace();
        let pattern = words.next().unwrap_or_default();
        for attribute in words {
            let name = attribute.trim_end_matches("=true");
            if matches!(name, "linguist-vendored" | "linguist-generated") {
                marked.add_line(None, pattern).ok();
            }
        }
    }
    marked.build().ok()
}
