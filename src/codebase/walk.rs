//! Visits the project's files in parallel, and reads of each only as much as is asked for.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder, WalkState};

use super::layout::{Ecosystem, LanguageId, Layout, Role};
use crate::config::{self, Config};
use crate::encoding;
use crate::error::{Error, Result};
use crate::templates::TEAM_DIR;

/// Imports and banners are looked for within this many bytes.
pub const HEAD_BYTES: usize = 8 << 10;

/// No file is read further than this.
pub const MAX_BYTES: usize = 1 << 20;

const PROGRESS_FILE: &str = ".progress.md";

#[derive(Debug)]
pub struct File {
    pub path: String,
    pub role: Role,
    /// What the folder alone says, whatever the file's own name and content.
    pub folder_role: Role,
    pub language: Option<LanguageId>,
    pub ecosystem: Option<Ecosystem>,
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

    pub fn depth(&self) -> usize {
        self.path.matches('/').count()
    }

    /// Above the project root, in the repository around it.
    pub fn is_outer(&self) -> bool {
        self.path.starts_with("../")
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
        self.walker(&self.root).build_parallel().run(|| {
            let mut content = Content::default();
            let mut folder = (String::new(), Role::Source);
            let (results, examine) = (&results, &examine);
            Box::new(move |entry| {
                let Ok(entry) = entry else {
                    return WalkState::Continue;
                };
                if entry.depth() > 0 && self.leaves_out(&entry) {
                    return WalkState::Skip;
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
        let in_repository =
            |folder: &&Path| (self.git_root.as_ref()).is_some_and(|top| folder.starts_with(top));
        let folders = self.root.ancestors().skip(1).take_while(in_repository);
        let mut content = Content::default();
        let mut results = Vec::new();
        for (level, folder) in folders.enumerate() {
            let mut walker = self.walker(folder);
            walker.max_depth(Some(3)).sort_by_file_name(Ord::cmp);
            walker.filter_entry(|entry| {
                let name = entry.file_name().to_string_lossy();
                entry.depth() > 1 || !is_folder(entry) || (name.starts_with('.') && name != ".git")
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

    /// Opens a file of the walk again.
    pub fn content(&self, file: &File) -> Content {
        let mut content = Content::default();
        content.open(self.root.join(&file.path), file.role);
        content
    }

    fn walker(&self, folder: &Path) -> WalkBuilder {
        let mut walker = WalkBuilder::new(folder);
        walker
            .hidden(false)
            .current_dir(folder)
            .require_git(self.git_root.is_some())
            .parents(self.git_root.is_some());
        walker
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
    fn leaves_out(&self, entry: &DirEntry) -> bool {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let in_specs = || self.specs_dirs.iter().any(|dir| path.starts_with(dir));
        let left_out = if is_folder(entry) {
            self.layout.skips_folder(&name)
                || name == TEAM_DIR
                || path.join(".git").exists()
                || (in_specs() && path.join(PROGRESS_FILE).exists())
        } else if name.ends_with(".md") {
            name == PROGRESS_FILE
                || in_specs()
                || (entry.depth() > 1 && path.with_file_name(PROGRESS_FILE).exists())
        } else {
            name == ".git" || name == config::FILE_NAME
        };
        left_out || self.excluded.matched(path, is_folder(entry)).is_ignore()
    }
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

/// One file's text, read on demand into a buffer that the next file uses again. A file that is
/// binary or cannot be read has no text.
#[derive(Default)]
pub struct Content {
    state: State,
    bytes: Vec<u8>,
    /// How many bytes of `bytes` are this file's. The rest spares clearing the buffer.
    filled: usize,
    /// Why the file could not be read.
    pub failure: Option<std::io::ErrorKind>,
}

#[derive(Default)]
enum State {
    Unopened(PathBuf),
    Open(fs::File),
    #[default]
    Ended,
}

impl Content {
    fn of(bytes: &[u8]) -> Self {
        let mut content = Self {
            bytes: bytes.to_vec(),
            filled: bytes.len(),
            ..Self::default()
        };
        if memchr::memchr(0, bytes).is_some() {
            // There is no file left to read, so this cannot fail.
            let _ = content.transcode();
        }
        content
    }

    fn open(&mut self, path: PathBuf, role: Role) {
        self.filled = 0;
        self.failure = None;
        self.state = match role {
            Role::Opaque => State::Ended,
            _ => State::Unopened(path),
        };
    }

    pub fn head(&mut self) -> &[u8] {
        self.first(HEAD_BYTES)
    }

    /// The first `limit` bytes, as UTF-8 if the file is UTF-16.
    pub fn first(&mut self, limit: usize) -> &[u8] {
        if let Err(cause) = self.advance(limit) {
            self.failure = Some(cause.kind());
            self.state = State::Ended;
            self.filled = 0;
        }
        let text = &self.bytes[..self.filled.min(limit)];
        text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text)
    }

    fn advance(&mut self, limit: usize) -> std::io::Result<()> {
        if let State::Unopened(path) = &self.state {
            self.state = State::Open(fs::File::open(path)?);
            self.fill(HEAD_BYTES)?;
            if memchr::memchr(0, &self.bytes[..self.filled]).is_some() {
                return self.transcode();
            }
        }
        self.fill(limit)
    }

    fn fill(&mut self, limit: usize) -> std::io::Result<()> {
        while let State::Open(file) = &mut self.state
            && self.filled < limit
        {
            if self.filled == self.bytes.len() {
                self.bytes.resize((self.filled * 2).max(HEAD_BYTES), 0);
            }
            let end = limit.min(self.bytes.len());
            match file.read(&mut self.bytes[self.filled..end])? {
                0 => self.state = State::Ended,
                count => self.filled += count,
            }
        }
        Ok(())
    }

    /// A file with zero bytes is UTF-16, or else binary.
    fn transcode(&mut self) -> std::io::Result<()> {
        let mut text = String::new();
        if encoding::is_utf16(&self.bytes[..self.filled]) {
            self.fill(MAX_BYTES)?;
            if let Ok((decoded, _)) = encoding::decode("", &self.bytes[..self.filled]) {
                text = decoded;
            }
        }
        self.state = State::Ended;
        self.filled = if text.contains('\0') { 0 } else { text.len() };
        self.bytes = text.into_bytes();
        Ok(())
    }
}
