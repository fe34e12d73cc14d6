//! Finds families: the cases of an enum, names that differ in one end, and files that are built alike.

use rustc_hash::FxHashMap;

use super::Context;
use super::outline::{Item, Kind, Outline};
use crate::codebase::search::words;
use crate::codebase::walk::File;

/// This many of the files beside one are read, to see whether they are its family.
const SIBLINGS_READ: usize = 8;

/// The kind and the owner of a family's members, and the word that they share.
type Key = (Kind, Option<String>, String);

pub struct Families(FxHashMap<Key, usize>);

impl Families {
    pub const SMALLEST: usize = 3;

    pub fn of(context: Context, items: &[Item]) -> Self {
        let lists = context.vocabulary;
        let mut sizes = FxHashMap::default();
        for (key, _) in items.iter().filter_map(split) {
            if !lists.plain.contains(&key.2) && !lists.verbs.contains(&key.2) {
                *sizes.entry(key).or_default() += 1;
            }
        }
        Self(sizes)
    }

    pub fn size(&self, item: &Item) -> usize {
        let size = split(item).and_then(|(key, _)| self.0.get(&key));
        size.copied().unwrap_or(0)
    }

    /// The one word that tells a member from the others: `brotli` for `BrotliDecoder`.
    pub fn own_word(&self, item: &Item) -> Option<String> {
        let (_, mut own) = split(item).filter(|_| self.size(item) >= Self::SMALLEST)?;
        own.pop().filter(|word| own.is_empty() && word.len() > 2)
    }
}

/// `GzipDecoder` belongs with the other decoders, and `produce_csv` with the other producers.
fn split(item: &Item) -> Option<(Key, Vec<String>)> {
    let mut words = words::split(&item.name);
    let shared = match item.kind {
        Kind::Variant => String::new(),
        Kind::Type if words.len() > 1 => words.pop()?,
        Kind::Function | Kind::Constant if words.len() > 1 => words.remove(0),
        _ => return None,
    };
    Some(((item.kind, item.owner.clone(), shared), words))
}

/// About how many files are built like this one, itself included, among `files`.
pub fn kin<'a>(
    context: Context,
    file: &File,
    outline: &Outline,
    files: impl Iterator<Item = &'a File>,
) -> usize {
    let (beside, nearby): (Vec<_>, Vec<_>) = files
        .filter(|it| it.is_sibling_of(file))
        .partition(|it| it.folder() == file.folder());
    let count = |siblings: Vec<&File>| {
        let read = siblings.iter().take(SIBLINGS_READ);
        let alike = read
            .clone()
            .filter(|it| are_alike(outline, &context.outline(it)))
            .count();
        if alike * 2 >= read.len() {
            siblings.len() * alike / read.len().max(1)
        } else {
            0
        }
    };
    1 + count(beside).max(count(nearby))
}

/// Whether two files extend the same type, or define mostly the same names.
fn are_alike(one: &Outline, other: &Outline) -> bool {
    fn names(outline: &Outline) -> Vec<&str> {
        let items = outline
            .items
            .iter()
            .filter(|it| matches!(it.kind, Kind::Type | Kind::Function));
        items.map(|it| it.name.as_str()).collect()
    }
    let (own, theirs) = (names(one), names(other));
    let shared = own.iter().filter(|it| theirs.contains(it)).count();
    (base(one).is_some() && base(one) == base(other))
        || (shared > 1 && shared * 3 >= own.len().max(theirs.len()))
}

/// The words after the name of a file's first type: `extends Provider`.
fn base(outline: &Outline) -> Option<Vec<String>> {
    let item = outline.items.iter().find(|it| it.kind == Kind::Type)?;
    let line = outline.text.lines().nth(item.line as usize - 1)?;
    let (_, after) = line.split_once(&item.name)?;
    after
        .contains(char::is_uppercase)
        .then(|| words::split(after))
}
