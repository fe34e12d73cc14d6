//! Tells from a file's path and first bytes what part it plays, and what language it is in.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::walk::File;
use super::wildcard::Index;
use crate::error::Result;
use crate::templates::Source;

/// Of two roles that a path suggests, the later one here holds.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Source,
    /// Settings, manifests, and any text of an unknown kind.
    Config,
    /// Code that serves the project's developers and is not shipped.
    Tooling,
    Test,
    Doc,
    /// Examples, benchmarks and fixtures, whose dependencies are not the project's.
    Sample,
    /// Translations, tables and other bulk text.
    Data,
    Generated,
    Vendored,
    /// Known by name only: never opened.
    Opaque,
}

/// Languages that share packages and a way to import them.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(rename_all = "lowercase")]
pub enum Ecosystem {
    C,
    Dart,
    Dotnet,
    Elixir,
    Go,
    Js,
    Jvm,
    Php,
    Python,
    Ruby,
    Rust,
    Swift,
}

/// A language, as its place in the [`Layout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LanguageId(usize);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    extensions: Vec<String>,
    pub ecosystem: Option<Ecosystem>,
    /// Source, but not what a project is said to be written in: markup, styles, scripts.
    #[serde(default)]
    pub auxiliary: bool,
}

#[derive(Debug, Deserialize)]
struct Words {
    skip: Vec<String>,
    code_folders: Vec<String>,
    #[serde(default)]
    message_folders: Vec<String>,
    generated_marks: Vec<String>,
    vendored_marks: Vec<String>,
    roles: BTreeMap<Role, Names>,
    languages: BTreeMap<String, Language>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Names {
    folders: Vec<String>,
    /// Folder names that mean something else below a code folder, as in `src/com/example`.
    outer_folders: Vec<String>,
    files: Vec<String>,
    extensions: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
enum Folder {
    Skipped,
    Code,
    Always(Role),
    Outer(Role),
}

#[derive(Debug, Default)]
pub struct Layout {
    languages: Vec<(String, Language)>,
    extensions: FxHashMap<String, (Role, Option<LanguageId>)>,
    folders: Index<Folder>,
    files: Index<Role>,
    message_folders: Vec<String>,
    marks: Vec<(memchr::memmem::Finder<'static>, Role)>,
}

/// A generator or a library says what it is within this many bytes.
const BANNER_BYTES: usize = 400;

/// Nobody writes lines that are this long on average.
const MINIFIED_LINE_BYTES: usize = 400;

impl Layout {
    pub fn parse(source: &Source) -> Result<Self> {
        let words: Words = source.parse()?;
        let mut layout = Self {
            message_folders: words.message_folders,
            ..Self::default()
        };
        layout.add_folders(&words.skip, Folder::Skipped);
        layout.add_folders(&words.code_folders, Folder::Code);
        for (role, names) in words.roles {
            layout.add_folders(&names.folders, Folder::Always(role));
            layout.add_folders(&names.outer_folders, Folder::Outer(role));
            for name in &names.files {
                layout.files.insert(name, role);
            }
            let extensions = names.extensions.into_iter();
            layout
                .extensions
                .extend(extensions.map(|extension| (extension, (role, None))));
        }
        for (index, (name, language)) in words.languages.into_iter().enumerate() {
            for extension in &language.extensions {
                let kind = (Role::Source, Some(LanguageId(index)));
                layout.extensions.insert(extension.clone(), kind);
            }
            layout.languages.push((name, language));
        }
        for (marks, role) in [
            (words.generated_marks, Role::Generated),
            (words.vendored_marks, Role::Vendored),
        ] {
            let finders = marks.iter().map(memchr::memmem::Finder::new);
            layout
                .marks
                .extend(finders.map(|finder| (finder.into_owned(), role)));
        }
        Ok(layout)
    }

    fn add_folders(&mut self, names: &[String], folder: Folder) {
        for name in names {
            self.folders.insert(name, folder);
        }
    }

    pub fn language(&self, id: LanguageId) -> (&str, &Language) {
        let (name, language) = &self.languages[id.0];
        (name, language)
    }

    /// The names of the languages that a project can be written in.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        let main = self.languages.iter().filter(|(_, it)| !it.auxiliary);
        main.map(|(name, _)| name.as_str())
    }

    pub fn skips_folder(&self, name: &str) -> bool {
        let mut kinds = self.folders.exactly(name).iter();
        kinds.any(|kind| matches!(kind, Folder::Skipped))
    }

    /// The role that a folder gives to every file in it.
    pub fn folder_role(&self, folder: &str) -> Role {
        let mut role = Role::Source;
        let mut in_code = false;
        for name in folder.to_ascii_lowercase().split('/') {
            for kind in self.folders.get(name) {
                match *kind {
                    Folder::Code => in_code = true,
                    Folder::Always(given) => role = role.max(given),
                    Folder::Outer(given) if !in_code => role = role.max(given),
                    Folder::Outer(_) | Folder::Skipped => {}
                }
            }
        }
        role
    }

    pub fn classify(&self, path: String, folder_role: Role) -> File {
        let name = path.rsplit('/').next().unwrap_or_default();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let known = self.extensions.get(&extension.to_ascii_lowercase());
        let (by_extension, language) = known.copied().unwrap_or((Role::Config, None));
        // `.github/workflows/test.yml` runs tests, and is not one.
        let is_setting = language.is_none() && path.trim_start_matches("../").starts_with('.');
        let fitting = self.files.get(name).copied();
        let by_name = fitting
            .filter(|it| !(is_setting && *it == Role::Test))
            .max();
        let written_in = language.map(|id| self.language(id).1);
        let by_extension = match self.is_translation(&path, language) {
            true => by_extension.max(Role::Data),
            false => by_extension,
        };
        File {
            role: folder_role.max(by_name.map_or(by_extension, |role| match role {
                Role::Config => role,
                _ => role.max(by_extension),
            })),
            folder_role,
            language,
            ecosystem: written_in.and_then(|it| it.ecosystem),
            is_program: written_in.is_some_and(|it| !it.auxiliary || it.ecosystem.is_some()),
            path,
        }
    }

    /// A folder such as `i18n` holds messages, and often also the code that loads them.
    fn is_translation(&self, path: &str, language: Option<LanguageId>) -> bool {
        let mut folders = path.rsplit('/').skip(1);
        let is_listed = |name: &str| {
            self.message_folders
                .iter()
                .any(|it| it.eq_ignore_ascii_case(name))
        };
        let Some(depth) = folders.position(is_listed) else {
            return false;
        };
        let name = path.rsplit('/').nth(depth).unwrap_or_default();
        let code = name.split(['.', '-', '_']).next().unwrap_or_default();
        language.is_none() || code.len() == 2
    }

    /// Corrects the role of a file whose first bytes show that nobody here wrote it.
    pub fn refine(&self, file: &mut File, head: &[u8]) {
        let lines = memchr::memchr_iter(b'\n', head).count() + 1;
        let banner = head[..head.len().min(BANNER_BYTES)].to_ascii_lowercase();
        let in_comment = |at: usize| {
            let line = banner[..=at].rsplit(|byte| *byte == b'\n').next();
            let first = line.and_then(|line| line.trim_ascii_start().first());
            first.is_some_and(|byte| b"/#*<-;%".contains(byte))
        };
        let mut marks = self.marks.iter();
        if let Some((_, role)) = marks.find(|(mark, _)| mark.find(&banner).is_some_and(in_comment))
        {
            file.role = *role;
        } else if head.len() / lines > MINIFIED_LINE_BYTES {
            file.role = Role::Generated;
        }
    }
}
