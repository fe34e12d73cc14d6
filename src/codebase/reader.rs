//! Lists, searches and reads the project for someone else: a model, or a plan that quotes it.
//!
//! It shows no more than the walk sees, and all text passes the secret filter. A search matches the
//! filtered text, so that a secret cannot be guessed from whether a pattern has hits.

use std::collections::HashMap;
use std::path::{Component, Path};
use std::{fmt, fs};

use regex::bytes::RegexBuilder;
use serde::Serialize;

use super::content::MAX_BYTES;
use super::ignores::{Ignores, Rules};
use super::layout::Role;
use super::secrets::{is_secret_file, redact_source};
use super::walk::Tree;

const MAX_HIT_CHARS: usize = 240;
const MAX_PATTERN_BYTES: usize = 1000;

/// Why a path or a pattern was turned down. It reads as a predicate: "`.env` may hold secrets".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    Outside,
    Link,
    Ignored,
    Secret,
    Missing,
    Binary,
    TooLarge,
    NotAFile,
    NotAFolder,
    Unreadable(std::io::ErrorKind),
    BadPattern(String),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Outside => f.write_str("is not a relative path inside the project"),
            Self::Link => f.write_str("is a symbolic link, or lies behind one"),
            Self::Ignored => f.write_str("is ignored, or excluded from searches"),
            Self::Secret => f.write_str("may hold secrets"),
            Self::Missing => f.write_str("does not exist"),
            Self::Binary => f.write_str("is a binary, lock or environment file"),
            Self::TooLarge => write!(f, "is larger than {} MiB", MAX_BYTES >> 20),
            Self::NotAFile => f.write_str("is not a file"),
            Self::NotAFolder => f.write_str("is not a folder"),
            Self::Unreadable(cause) => write!(f, "cannot be read: {cause}"),
            Self::BadPattern(cause) => write!(f, "is not a usable pattern: {cause}"),
        }
    }
}

impl std::error::Error for Refusal {}

/// One line that a search matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hit {
    pub path: String,
    pub line: u32,
    pub text: String,
}

pub struct Reader<'a> {
    tree: &'a Tree,
    ignores: Ignores,
}

impl<'a> Reader<'a> {
    pub(super) fn new(tree: &'a Tree) -> Self {
        let ignores = tree.outer_ignores();
        Self { tree, ignores }
    }

    /// Whether a plan may name this path, whether or not it exists.
    pub fn admits(&self, path: &str) -> Result<(), Refusal> {
        match self.check(path)?.as_str() {
            "" => Err(Refusal::NotAFile),
            _ => Ok(()),
        }
    }

    /// The names in a folder, sorted. Those of folders end in `/`. The root is `""` or `"."`.
    pub fn list(&self, dir: &str) -> Result<Vec<String>, Refusal> {
        let (dir, metadata) = self.existing(dir)?;
        if !metadata.is_dir() {
            return Err(Refusal::NotAFolder);
        }
        let folder = self.tree.root.join(&dir);
        self.ignores.enter(&folder);
        let mut rules = Rules::default();
        let entries = fs::read_dir(&folder).map_err(|it| Refusal::Unreadable(it.kind()))?;
        let shown = entries.flatten().filter_map(|entry| {
            let kind = entry.file_type().ok()?;
            let name = entry.file_name().into_string().ok()?;
            let is_shown = (kind.is_dir() || kind.is_file() && !is_secret_file(&name))
                && !self.hides(&entry.path(), kind.is_dir(), &mut rules);
            is_shown.then(|| name + if kind.is_dir() { "/" } else { "" })
        });
        let mut names: Vec<_> = shown.collect();
        names.sort_unstable();
        Ok(names)
    }

    /// The path of a file that may be read, as the walk would write it.
    pub(super) fn file(&self, path: &str) -> Result<String, Refusal> {
        let (path, metadata) = self.existing(path)?;
        metadata.is_file().then_some(path).ok_or(Refusal::NotAFile)
    }

    /// A file's whole text, with secrets masked and every line where it was.
    pub fn read(&self, path: &str) -> Result<String, Refusal> {
        let (path, metadata) = self.existing(path)?;
        let file = self.tree.file(&path);
        if !metadata.is_file() {
            return Err(Refusal::NotAFile);
        } else if file.role == Role::Opaque {
            return Err(Refusal::Binary);
        } else if metadata.len() > MAX_BYTES as u64 {
            return Err(Refusal::TooLarge);
        }
        let mut content = self.tree.content(&file);
        let text = redact_source(
            &String::from_utf8_lossy(content.first(MAX_BYTES)),
            file.is_program,
        );
        match content.failure {
            Some(cause) => Err(Refusal::Unreadable(cause)),
            // Three bytes may be a byte order mark and nothing else.
            None if text.is_empty() && metadata.len() > 3 => Err(Refusal::Binary),
            None => Ok(text),
        }
    }

    /// The first `limit` lines that match, source files first. Case matters only if the pattern has
    /// a capital. `under` is a folder or a file.
    pub fn search(
        &self,
        pattern: &str,
        regex: bool,
        under: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Hit>, Refusal> {
        let matcher = matcher(pattern, regex)?;
        let (under, _) = self.existing(under.unwrap_or_default())?;
        let found = self.tree.walk(&HashMap::new(), |file, content| {
            let is_wanted = Path::new(&file.path).starts_with(&under)
                && !is_secret_file(file.name())
                && matcher.is_match(content.first(MAX_BYTES));
            is_wanted.then_some(file)
        });
        let mut files: Vec<_> = found.into_iter().flatten().collect();
        files.sort_by(|a, b| (a.role, &a.path).cmp(&(b.role, &b.path)));
        let hits = files.iter().flat_map(|file| {
            let mut content = self.tree.content(file);
            let text = redact_source(
                &String::from_utf8_lossy(content.first(MAX_BYTES)),
                file.is_program,
            );
            let hits = (1..).zip(text.lines()).filter_map(|(line, text)| {
                let start = matcher.find(text.as_bytes())?.start();
                Some(Hit {
                    path: file.path.clone(),
                    line,
                    text: excerpt(text, start),
                })
            });
            hits.take(limit).collect::<Vec<_>>()
        });
        Ok(hits.take(limit).collect())
    }

    /// The path as the walk would write it, if no step of it is a link or is hidden.
    fn check(&self, path: &str) -> Result<String, Refusal> {
        let path = path.replace('\\', "/");
        let has_drive =
            matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        if has_drive || path.starts_with("~/") || path.contains(char::is_control) {
            return Err(Refusal::Outside);
        }
        let mut names = Vec::new();
        for component in Path::new(&path).components() {
            match component {
                Component::Normal(name) => names.extend(name.to_str()),
                Component::CurDir => {}
                _ => return Err(Refusal::Outside),
            }
        }
        let mut full = self.tree.root.clone();
        for (depth, name) in (1..).zip(&names) {
            self.ignores.enter(&full);
            full.push(name);
            let kind = fs::symlink_metadata(&full).ok().map(|it| it.file_type());
            let is_folder = kind.map_or(depth < names.len(), |it| it.is_dir());
            if kind.is_some_and(|it| it.is_symlink()) {
                return Err(Refusal::Link);
            } else if !is_folder && is_secret_file(name) {
                return Err(Refusal::Secret);
            } else if name.eq_ignore_ascii_case(".git")
                || self.hides(&full, is_folder, &mut Rules::default())
            {
                return Err(Refusal::Ignored);
            }
        }
        Ok(names.join("/"))
    }

    fn existing(&self, path: &str) -> Result<(String, fs::Metadata), Refusal> {
        let path = self.check(path)?;
        let real = |path: &Path| dunce::canonicalize(path).map_err(|_| Refusal::Missing);
        let found = real(&self.tree.root.join(&path))?;
        // Where the file system ignores case, another spelling would get past the ignore rules.
        if found != real(&self.tree.root)?.join(&path) {
            return Err(Refusal::Missing);
        }
        let metadata = fs::metadata(found).map_err(|it| Refusal::Unreadable(it.kind()))?;
        Ok((path, metadata))
    }

    fn hides(&self, path: &Path, is_folder: bool, rules: &mut Rules) -> bool {
        self.ignores.has(path, is_folder, rules) || self.tree.leaves_out(path, is_folder)
    }
}

fn matcher(pattern: &str, is_regex: bool) -> Result<regex::bytes::Regex, Refusal> {
    if pattern.trim().is_empty() {
        return Err(Refusal::BadPattern("it is empty".into()));
    } else if pattern.len() > MAX_PATTERN_BYTES {
        let cause = format!("it is longer than {MAX_PATTERN_BYTES} bytes");
        return Err(Refusal::BadPattern(cause));
    }
    let escaped = regex::escape(pattern);
    RegexBuilder::new(if is_regex { pattern } else { &escaped })
        .case_insensitive(!pattern.contains(char::is_uppercase))
        .multi_line(true)
        .crlf(true)
        .build()
        .map_err(|cause| {
            let cause = cause.to_string();
            let last = cause.lines().last().unwrap_or_default();
            Refusal::BadPattern(last.trim_start_matches("error: ").to_owned())
        })
}

/// The line, or of a long one the part around the byte at `at`.
fn excerpt(line: &str, at: usize) -> String {
    if line.trim().len() <= MAX_HIT_CHARS {
        return line.trim().to_owned();
    }
    let start = line.floor_char_boundary(at.saturating_sub(MAX_HIT_CHARS / 3));
    let end = line.floor_char_boundary(start + MAX_HIT_CHARS);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    let part = line[start..end].trim();
    format!("{}{part}{}", mark(start > 0), mark(end < line.len()))
}
