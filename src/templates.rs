//! The data files: those embedded from `templates/`, overlaid by a team's own in `.spec/`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;

use crate::encoding;
use crate::error::{Error, Result};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// The folder, in the project root, that holds a team's own data files.
pub const TEAM_DIR: &str = ".spec";

/// The newest `format` of data file that this version reads.
const FORMAT: u32 = 1;

/// Where data files come from. The default is the built-in ones alone.
#[derive(Clone, Debug, Default)]
pub struct Templates {
    root: Option<PathBuf>,
}

/// One data file.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The path that messages show.
    pub name: String,
    pub text: Cow<'static, str>,
}

impl Templates {
    pub fn of_project(root: &Path) -> Self {
        Self {
            root: Some(root.to_owned()),
        }
    }

    /// The file at `path` below `templates/`, or the team's file that replaces it.
    pub fn file(&self, path: &str) -> Result<Source> {
        self.team_file(path)?
            .or_else(|| Source::built_in(path))
            .ok_or_else(|| Error::new(format!("there is no template named {path}")))
    }

    /// The `.toml` files of one folder, by name. A team's file replaces the one of the same name.
    pub fn folder(&self, folder: &str) -> Result<Vec<Source>> {
        let built_in = BUILT_IN
            .get_dir(folder)
            .into_iter()
            .flat_map(Dir::files)
            .map(|f| f.path().to_owned());
        let team = self
            .root
            .iter()
            .filter_map(|root| fs::read_dir(root.join(TEAM_DIR).join(folder)).ok());
        let mut sources = BTreeMap::new();
        for path in built_in.chain(team.flatten().flatten().map(|entry| entry.path())) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.ends_with(".toml") && !name.starts_with('.') {
                sources.insert(name.to_string(), self.file(&format!("{folder}/{name}"))?);
            }
        }
        Ok(sources.into_values().collect())
    }

    fn team_file(&self, path: &str) -> Result<Option<Source>> {
        let Some(root) = &self.root else {
            return Ok(None);
        };
        let name = format!("{TEAM_DIR}/{path}");
        let Ok(real) = dunce::canonicalize(root.join(&name)) else {
            return Ok(None);
        };
        if !dunce::canonicalize(root).is_ok_and(|root| real.starts_with(root)) {
            return Err(Error::new(format!("{name} is a link out of the project"))
                .hint("Copy the file into the project."));
        }
        Ok(encoding::read(&name, &real)?.map(|(text, _)| Source {
            name,
            text: text.into(),
        }))
    }
}

impl Source {
    fn built_in(path: &str) -> Option<Self> {
        let text = BUILT_IN.get_file(path)?.contents_utf8()?;
        Some(Self {
            name: format!("templates/{path}"),
            text: text.into(),
        })
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.text, Cow::Borrowed(_))
    }

    /// For a built-in file, the part that stands before `mark`.
    pub fn built_in_before(&self, mark: &str) -> Option<Self> {
        let Cow::Borrowed(text) = self.text else {
            return None;
        };
        Some(Self {
            name: self.name.clone(),
            text: text.split_once(mark)?.0.into(),
        })
    }

    /// The file's name without its folder and extension.
    pub fn stem(&self) -> &str {
        let file = self.name.rsplit('/').next().unwrap_or_default();
        file.split('.').next().unwrap_or_default()
    }

    /// Parses a data file, which opens with `format = 1`. A team's file is checked for that first,
    /// since a newer format would otherwise show as an unknown key.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        #[derive(serde::Deserialize)]
        struct Header {
            format: Option<toml::Spanned<u32>>,
        }
        if !self.is_built_in() {
            let Some(format) = self.toml::<Header>()?.format else {
                return Err(self
                    .error(0, "`format` is missing")
                    .hint(format!("Start the file with `format = {FORMAT}`.")));
            };
            if *format.get_ref() > FORMAT {
                return Err(self
                    .error(
                        format.span().start,
                        format_args!("format {format} is newer than this version reads"),
                    )
                    .hint("Upgrade spec."));
            }
        }
        self.toml()
    }

    fn toml<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&plain_spaces(&self.text)).map_err(|cause| {
            let line = encoding::line_at(
                &plain_spaces(&self.text),
                cause.span().map_or(0, |span| span.start),
            );
            Error::at(&self.name, line, cause.message())
                .hint("Mend that line, then run the command again.")
        })
    }

    /// A fault at a byte offset of this file.
    pub fn error(&self, offset: usize, message: impl std::fmt::Display) -> Error {
        Error::at(
            &self.name,
            encoding::line_at(&plain_spaces(&self.text), offset),
            message,
        )
        .hint("Mend that line, then run the command again.")
    }
}

/// TOML refuses the non-breaking spaces that text copied from a web page brings along.
pub fn plain_spaces(text: &str) -> Cow<'_, str> {
    if text.contains('\u{A0}') {
        text.replace('\u{A0}', " ").into()
    } else {
        text.into()
    }
}
