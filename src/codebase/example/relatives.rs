//! What stands beside an example: its siblings, its callers, and names that resemble it.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::holders::Holder;
use super::outline::{Item, Kind};
use super::{Context, ExampleKind, Named, Role, Spot};
use crate::codebase::content::MAX_BYTES;
use crate::codebase::layout;
use crate::codebase::search::words;
use crate::codebase::walk::File;

const MAX_OPTIONS: usize = 8;
const MAX_CALLERS: usize = 20;
const MAX_NEAREST: usize = 5;

/// Flags and settings are looked for in this many files.
const OPTION_FILES: usize = 12;

/// The Jaro-Winkler similarity from which a name may be what was meant.
const NEAR_ENOUGH: f64 = 0.85;

/// The other items of its kind and owner, or for a file or its only type, the files beside it.
pub fn family(context: Context, item: Option<&Item>, home: &File, all: &[&File]) -> Vec<Named> {
    if let Some(item) = item {
        let last_word = |it: &Item| words::split(&it.name).pop();
        let mut items = context.outline(home).items;
        items.retain(|it| {
            (it.kind, &it.owner) == (item.kind, &item.owner)
                && it.name != item.name
                && (it.kind != Kind::Type || last_word(it) == last_word(item))
        });
        items.sort_by_key(|it| it.line.abs_diff(item.line));
        if item.kind != Kind::Type || !items.is_empty() {
            return items.iter().map(|it| it.named(home)).collect();
        }
    }
    let mut beside: Vec<_> = all.iter().filter(|it| it.is_sibling_of(home)).collect();
    beside.retain(|it| !context.vocabulary.telling(it.stem()).is_empty());
    beside.sort_by_key(|it| &it.path);
    let named = |file: &&File| Named {
        name: match file.name() == home.name() {
            true => file.parent().1.to_owned(),
            false => file.subject().to_owned(),
        },
        at: Spot {
            path: file.path.clone(),
            line: 1,
        },
    };
    beside.into_iter().map(named).collect()
}

/// `all` starts with the files that have the name.
pub fn options(context: Context, name: &str, all: &[&File]) -> Vec<Named> {
    let lists = context.vocabulary;
    let stems = |name: &str| Vec::from_iter(lists.telling(name).iter().map(|it| words::stem(it)));
    let own = stems(name);
    let may_declare = |file: &&&File| {
        file.is_program
            && file.role == layout::Role::Source
            && matches!(lists.role(file), Role::Cli | Role::Settings)
    };
    let files = all
        .iter()
        .take(1)
        .chain(all.iter().skip(1).filter(may_declare));
    let mut found: Vec<(_, Named)> = Vec::new();
    for file in files.take(OPTION_FILES) {
        for item in context.outline(file).items {
            let shared = stems(&item.name)
                .iter()
                .filter(|it| own.contains(it))
                .count();
            let is_same = |other: &str| words::split(other) == words::split(&item.name);
            if shared > 0
                && (item.kind == Kind::Flag || is_setting(context, &item, file))
                && !is_same(name)
                && !found.iter().any(|it| is_same(&it.1.name))
            {
                found.push((Reverse((item.kind == Kind::Flag, shared)), item.named(file)));
            }
        }
    }
    found.sort_by_key(|it| it.0);
    found.into_iter().take(MAX_OPTIONS).map(|it| it.1).collect()
}

pub fn is_setting(context: Context, item: &Item, file: &File) -> bool {
    let is_home = |text: &str| context.vocabulary.is_home(ExampleKind::Setting, text);
    match (item.kind, &item.owner) {
        (Kind::Field, Some(owner)) => is_home(owner) || is_home(file.subject()),
        (Kind::Constant, None) | (Kind::Key, _) => is_home(&file.path),
        (Kind::Variable, _) => true,
        _ => false,
    }
}

pub fn callers(context: Context, item: &Item, holders: &[Holder]) -> Vec<Named> {
    let mut callers: Vec<Named> = Vec::new();
    let is_code =
        |it: &&Holder| context.vocabulary.role(&it.file).holds_code() && !it.uses.is_empty();
    let holders = holders
        .iter()
        .filter(|_| matches!(item.kind, Kind::Function | Kind::Type));
    for holder in holders.filter(is_code).take(MAX_CALLERS) {
        let outline = context.outline(&holder.file);
        let starts: Vec<_> = memchr::memchr_iter(b'\n', outline.text.as_bytes()).collect();
        for &line in &holder.uses {
            let end = starts
                .get(line as usize - 1)
                .copied()
                .unwrap_or(outline.text.len() - 1);
            let mut functions = outline.items.iter().filter(|it| it.kind == Kind::Function);
            let Some(caller) = functions.rfind(|it| it.line <= line && it.span.contains(&end))
            else {
                continue;
            };
            let is_known = |it: &Named| it.name == caller.name && it.at.path == holder.file.path;
            if caller.name != item.name && !callers.iter().any(is_known) {
                let mut named = caller.named(&holder.file);
                named.at.line = line;
                callers.push(named);
            }
        }
    }
    callers.truncate(MAX_CALLERS);
    callers
}

/// The defined names, or for a path the paths, that `wanted` may be a slip for.
pub fn nearest_names(context: Context, wanted: &str) -> Vec<String> {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let key = plain(wanted);
    let found = context.tree.walk(&HashMap::new(), |file, content| {
        let names = if file.role != layout::Role::Source {
            Vec::new()
        } else if wanted.contains('/') {
            vec![file.path]
        } else {
            let items = context.items(&file, &String::from_utf8_lossy(content.first(MAX_BYTES)));
            items.into_iter().map(|it| it.name).collect()
        };
        let scored = names
            .into_iter()
            .map(|it| (strsim::jaro_winkler(&key, &plain(&it)), it));
        scored.filter(|it| it.0 >= NEAR_ENOUGH).collect::<Vec<_>>()
    });
    let mut names: Vec<_> = found.into_iter().flatten().collect();
    names.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    names.dedup_by(|a, b| a.1 == b.1);
    names.into_iter().take(MAX_NEAREST).map(|it| it.1).collect()
}
