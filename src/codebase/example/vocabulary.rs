//! The word lists of `words/examples.toml`.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::{ExampleKind, Role};
use crate::codebase::layout;
use crate::codebase::search::words;
use crate::codebase::walk::File;

#[derive(Debug, Deserialize)]
pub struct Vocabulary {
    pub types: FxHashSet<String>,
    pub functions: FxHashSet<String>,
    pub declarers: FxHashSet<String>,
    pub not_fields: FxHashSet<String>,
    pub flag_calls: Vec<String>,
    pub plain: FxHashSet<String>,
    pub verbs: FxHashSet<String>,
    pub acts: FxHashSet<String>,
    pub carriers: FxHashSet<String>,
    pub schemas: Vec<String>,
    homes: FxHashMap<ExampleKind, FxHashSet<String>>,
    parts: Vec<PartNames>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct PartNames {
    role: Role,
    #[serde(default)]
    folders: Vec<String>,
    #[serde(default)]
    names: Vec<String>,
    #[serde(default)]
    extensions: Vec<String>,
}

impl Vocabulary {
    /// Whether a path or a type's name says that this kind of example is defined there.
    pub fn is_home(&self, kind: ExampleKind, text: &str) -> bool {
        let homes = self.homes.get(&kind);
        homes.is_some_and(|homes| words::split(text).iter().any(|it| homes.contains(it)))
    }

    /// The words of a name that tell it from other names.
    pub fn telling(&self, name: &str) -> Vec<String> {
        let mut words = words::split(name);
        words.retain(|word| word.len() > 1 && !self.plain.contains(word));
        words
    }

    /// Whether a name makes a poor example: nearly every type has it, or it names a base or a test.
    pub fn is_plain(&self, name: &str) -> bool {
        let words = words::split(name);
        self.telling(name).is_empty()
            || self.plain.contains(&words.concat())
            || words
                .first()
                .is_some_and(|it| matches!(it.as_str(), "base" | "abstract" | "test"))
            || words.last().is_some_and(|it| it == "id")
    }

    pub fn role(&self, file: &File) -> Role {
        match file.role {
            layout::Role::Test => return Role::Tests,
            layout::Role::Doc => return Role::Docs,
            layout::Role::Data => return Role::Translation,
            _ => {}
        }
        let name = words::split(file.stem());
        let folder = file.folder().to_ascii_lowercase();
        let fits = |part: &&PartNames| {
            let has_folder = |it: &str| {
                let last = it.rsplit('_').next();
                part.folders.iter().any(|name| last == Some(name))
            };
            part.names.iter().any(|it| name.contains(it))
                || folder.split('/').any(has_folder)
                || part.extensions.iter().any(|it| it == file.extension())
        };
        match self.parts.iter().find(fits) {
            Some(part) => part.role,
            None if file.is_numbered() => Role::Migration,
            None if file.role == layout::Role::Config => Role::Settings,
            None => Role::Code,
        }
    }
}
