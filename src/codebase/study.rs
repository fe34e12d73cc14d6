//! What given files define that a text names, and the tests that use those definitions.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::{Codebase, Named, Query, Spot, layout};
use crate::error::Result;

const MAX_DEFINITIONS: usize = 4;

/// A name that no one would take for a word: quoted, called, or with a joint in it.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"`-{0,2}([\w-]+)(?:\(\))?`|\b(\w+)\(\)|\b([[:alnum:]]+_\w+|\w*[a-z][A-Z]\w*)\b";
    Regex::new(pattern).expect("a valid pattern")
});

/// A path, whose folders and stem name nothing in the code.
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\S*/\S*").expect("a valid pattern"));

#[derive(Debug, Serialize)]
pub struct Studied {
    pub path: String,
    /// In the order of the file. Each is named by the text, or uses something that is.
    pub definitions: Vec<Named>,
    pub tests: Vec<String>,
}

fn names(text: &str) -> Vec<String> {
    let text = PATH.replace_all(text, "");
    let mut names = Vec::new();
    for found in NAME.captures_iter(&text) {
        let name = found.iter().skip(1).flatten().next();
        let name = name.map_or("", |name| name.as_str()).to_owned();
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// The offsets at which `name` stands as a whole word.
fn uses<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> + 't {
    let joins = |c: char| c.is_alphanumeric() || c == '_';
    let places = text.match_indices(name).map(|(at, _)| at);
    places.filter(move |&at| {
        !text[..at].ends_with(joins) && !text[at + name.len()..].starts_with(joins)
    })
}

impl Codebase {
    /// Whether the path alone says that this is documentation.
    pub fn is_doc(&self, path: &str) -> bool {
        self.tree.file(path).role == layout::Role::Doc
    }

    /// The files of the project that a text gives by their paths.
    pub fn files_named(&self, text: &str) -> Vec<String> {
        let reader = self.reader();
        let words = text.split(|c: char| c.is_whitespace() || "`\"',;:()".contains(c));
        let words = words.map(|word| word.trim_end_matches(['.', '?', '!']));
        let paths = words.filter(|word| word.contains(['.', '/']));
        paths.filter_map(|path| reader.file(path).ok()).collect()
    }

    /// One for each of `paths` that can be read.
    pub fn study(&self, paths: &[String], text: &str) -> Result<Vec<Studied>> {
        let (names, reader) = (names(text), self.reader());
        let readable = paths.iter().filter_map(|path| reader.file(path).ok());
        let mut studied: Vec<_> = readable
            .map(|path| Studied {
                definitions: self.definitions(&path, &names),
                tests: Vec::new(),
                path,
            })
            .collect();
        let mut defining: Vec<_> = (studied.iter_mut())
            .filter(|file| !file.definitions.is_empty() && !self.is_test(&file.path))
            .collect();
        // A name such as `save` is in every test.
        let terms = |file: &Studied| {
            let own = file.definitions.iter().map(|it| it.name.split('.').next());
            let own = own.flatten().filter(|name| NAME.is_match(name));
            own.map(str::to_owned).collect::<Vec<_>>()
        };
        defining.retain(|file| !terms(file).is_empty());
        if !defining.is_empty() {
            let survey = self.survey(&Query {
                searches: defining.iter().map(|file| terms(file)).collect(),
                ..Query::default()
            })?;
            for (file, usage) in defining.into_iter().zip(survey.usages) {
                file.tests = usage.tests;
            }
        }
        Ok(studied)
    }

    fn definitions(&self, path: &str, names: &[String]) -> Vec<Named> {
        let file = self.tree.file(path);
        if !file.is_program {
            return Vec::new();
        }
        let outline = self.context().outline(&file);
        let items = || outline.items.iter();
        let mut found = Vec::new();
        for name in names {
            let defined = items().find(|it| it.name == *name || it.alias.as_ref() == Some(name));
            let using = || {
                uses(&outline.text, name).find_map(|at| {
                    let around = items().filter(|item| item.span.contains(&at));
                    around.min_by_key(|item| item.span.len())
                })
            };
            found.extend(defined.or_else(using).map(|item| Named {
                name: match &item.owner {
                    Some(owner) => format!("{owner}.{}", item.name),
                    None => item.name.clone(),
                },
                at: Spot {
                    path: path.to_owned(),
                    line: item.line,
                },
            }));
        }
        let mut kept: Vec<Named> = Vec::new();
        for named in found {
            if kept.len() < MAX_DEFINITIONS && !kept.contains(&named) {
                kept.push(named);
            }
        }
        kept.sort_by_key(|named| named.at.line);
        kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_from_words_and_paths() {
        let text = "`shop/order_views.py`: has `total`, `--exec`, cancel() and all_tags of OrderLine. Keep it";
        assert_eq!(
            names(text),
            ["total", "exec", "cancel", "all_tags", "OrderLine"]
        );
    }
}
