//! Finds an example in every spelling, and groups the files that have it by role.
//!
//! One walk notes the files with the name. Only those are read again, to find the definition and to
//! tell this `title` from the `title` of another type.

use std::collections::BTreeMap;

use super::families::Families;
use super::holders::{self, Holder, NAME, OWN_WORD};
use super::outline::{Item, Kind};
use super::{Context, Example, Like, Part, Role, Spot, relatives};
use crate::codebase::content::MAX_BYTES;
use crate::codebase::layout;
use crate::codebase::reader::Reader;
use crate::codebase::search::lexicon::Lexicon;
use crate::codebase::search::lines::Place;
use crate::codebase::search::words;
use crate::codebase::walk::File;

/// A name in more files of code than this shows no way to follow.
const MAX_FILES: usize = 80;

/// With more than this, it is not even worth telling one type's uses from another's.
const MAX_FILES_READ_AGAIN: usize = 2000;

/// A word of the name that is in more files than this is an everyday word.
const MAX_FILES_OF_WORD: usize = 15;

/// The definition is looked for in this many files.
const FILES_OUTLINED: usize = 60;

const MAX_NAME_BYTES: usize = 300;

/// What was asked for.
struct Wanted {
    name: String,
    /// Another name for the same thing: the field behind a flag, or the file of a class.
    alias: Option<String>,
    /// The word that tells it from the rest of its family.
    own_word: Option<String>,
    owner: Option<String>,
    near: Option<String>,
}

pub fn like(context: Context, name_or_path: &str, near: Option<&str>) -> Like {
    let wanted = Wanted::new(context, name_or_path, near);
    if wanted.name.len() > MAX_NAME_BYTES
        || wanted.name.chars().filter(|it| it.is_alphabetic()).count() < 2
    {
        return Like::Missing {
            nearest: Vec::new(),
        };
    }
    let (mut holders, others) = holders::find(context, &wanted.lexicon(), wanted.near.as_deref());
    if holders
        .iter()
        .filter(|it| it.is_indirect && it.file.is_program)
        .count()
        > MAX_FILES_OF_WORD
    {
        holders.retain(|it| !it.is_indirect);
    }
    let is_home = |it: &Holder| wanted.near.as_ref() == Some(&it.file.path);
    if holders.len() > MAX_FILES_READ_AGAIN && holders.iter().any(is_home) {
        holders.retain(is_home);
    } else if holders.len() > MAX_FILES_READ_AGAIN {
        return Like::TooCommon {
            files: holders.len(),
        };
    }
    // `Nope.unread` is not `Bookmark.unread`.
    let fits = |(_, item): &(usize, Option<Item>)| {
        let owners = wanted
            .owner
            .as_ref()
            .zip(item.as_ref().and_then(|it| it.owner.as_ref()));
        owners.is_none_or(|(asked, found)| asked.ends_with(found) || found.ends_with(asked))
    };
    let Some((index, item)) = definition(context, &wanted, &holders).filter(fits) else {
        let nearest = relatives::nearest_names(context, &wanted.name);
        return Like::Missing { nearest };
    };
    let home = holders.remove(index);
    narrow(context, item.as_ref(), &mut holders);
    if item.as_ref().is_some_and(|it| it.kind == Kind::Flag) {
        follow_flag(context, &home, &mut holders);
    }
    let files = holders
        .iter()
        .filter(|it| context.vocabulary.role(&it.file).holds_code());
    match files.count() {
        ..=MAX_FILES => {}
        // Its file was given, and it cannot be narrowed further than that.
        _ if is_home(&home) => holders.clear(),
        files => return Like::TooCommon { files: files + 1 },
    }
    let definition = Spot {
        path: home.file.path.clone(),
        line: item.as_ref().map_or(home.line, |it| it.line),
    };
    let parts = parts(context, &definition, &holders);
    holders.insert(0, home);
    let all: Vec<_> = holders.iter().map(|it| &it.file).chain(&others).collect();
    let name = item.as_ref().map_or(wanted.name, |it| it.name.clone());
    Like::Found(Example {
        family: relatives::family(context, item.as_ref(), &holders[0].file, &all),
        options: relatives::options(context, &name, &all),
        callers: (item.as_ref())
            .map_or_else(Vec::new, |it| relatives::callers(context, it, &holders)),
        is_defined: item.is_some(),
        owner: item.and_then(|it| it.owner),
        name,
        definition,
        parts,
    })
}

impl Wanted {
    fn new(context: Context, text: &str, near: Option<&str>) -> Self {
        let text = text
            .trim()
            .trim_matches(['`', '"', '\''])
            .trim_end_matches("()");
        let reader = Reader::new(context.tree);
        let file = |path: &str| Some(context.tree.file(&reader.file(path).ok()?));
        let (path, line) = match text
            .rsplit_once(':')
            .map(|(path, line)| (path, line.parse::<u32>()))
        {
            Some((path, Ok(line))) => (path, Some(line)),
            _ => (text, None),
        };
        let has_line = |file: &File| {
            line.is_none_or(|it| it as usize <= context.outline(file).text.lines().count())
        };
        if let Some(file) = file(path).filter(has_line) {
            return Self::of_file(context, &file, line);
        }
        let in_file = text.rsplit_once(':').and_then(|(path, name)| {
            let path = path.trim_end_matches(':');
            file(path).map(|_| (name, Some(path)))
        });
        let (text, near) = in_file.unwrap_or((text, near));
        let split = text
            .rsplit_once("::")
            .or_else(|| text.rsplit_once(['.', '#']));
        let split = split
            .filter(|(owner, _)| owner.starts_with(char::is_uppercase) && !owner.contains('/'));
        let mut wanted = Self {
            name: split.map_or(text, |it| it.1).to_owned(),
            alias: None,
            own_word: None,
            owner: split.map(|it| it.0.to_owned()),
            near: None,
        };
        if let Some(file) = near.and_then(file) {
            let items = context.outline(&file).items;
            let families = Families::of(context, &items);
            if let Some(item) = wanted.among(items) {
                return Self::of_item(item, &file, &families);
            }
            wanted.near = Some(file.path);
        }
        wanted
    }

    /// What is defined on a line of a file, or else what the file is named after.
    fn of_file(context: Context, file: &File, line: Option<u32>) -> Self {
        let items = context.outline(file).items;
        let families = Families::of(context, &items);
        let item = match line {
            Some(line) => items.into_iter().rfind(|it| it.line <= line),
            None => items
                .into_iter()
                .find(|it| it.kind == Kind::Type && file_alias(&it.name, file).is_some()),
        };
        let whole = || Self {
            name: file.subject().to_owned(),
            alias: None,
            own_word: None,
            owner: None,
            near: Some(file.path.clone()),
        };
        item.map_or_else(whole, |item| Self::of_item(item, file, &families))
    }

    fn of_item(item: Item, file: &File, families: &Families) -> Self {
        Self {
            own_word: families.own_word(&item),
            alias: item
                .alias
                .or_else(|| file_alias(&item.name, file).filter(|_| item.kind == Kind::Type)),
            near: Some(file.path.clone()),
            name: item.name,
            owner: item.owner,
        }
    }

    fn lexicon(&self) -> Lexicon {
        let mut lexicon = Lexicon::default();
        for name in [&self.name].into_iter().chain(&self.alias) {
            lexicon.add_name(NAME, name);
        }
        if let Some(word) = &self.own_word {
            lexicon.add_name(OWN_WORD, word);
        }
        lexicon
    }

    /// The item that it names. Of several, the one that is spelled the same and has the right owner.
    fn among(&self, items: Vec<Item>) -> Option<Item> {
        let key = squashed(&self.name);
        let is_named =
            |it: &Item| squashed(&it.name) == key || it.alias.as_ref() == Some(&self.name);
        let fitting = items.into_iter().filter(is_named);
        fitting.rev().max_by_key(|it| self.fit(it))
    }

    fn fit(&self, item: &Item) -> (bool, bool) {
        (
            self.owner.is_some() && item.owner == self.owner,
            item.name == self.name,
        )
    }
}

fn squashed(name: &str) -> String {
    let letters = name.chars().filter(|it| it.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// The name of a file that is named after a type: `slack.py` for `SlackTransport`.
fn file_alias(name: &str, file: &File) -> Option<String> {
    let is_prefix = |it: &&str| squashed(it).len() > 2 && squashed(name).starts_with(&squashed(it));
    let subject = [file.subject(), file.parent().1]
        .into_iter()
        .find(is_prefix)?;
    name.starts_with(char::is_uppercase)
        .then(|| subject.to_owned())
}

/// Which holder defines the name. One that is only used, such as a string, has no item.
fn definition(
    context: Context,
    wanted: &Wanted,
    holders: &[Holder],
) -> Option<(usize, Option<Item>)> {
    let defined = |holder: &Holder| wanted.among(context.outline(&holder.file).items);
    if let Some(index) = holders
        .iter()
        .position(|it| wanted.near.as_ref() == Some(&it.file.path))
    {
        return Some((index, defined(&holders[index])));
    }
    let code = || {
        let all = holders.iter().enumerate();
        all.filter(|(_, it)| {
            it.place > Place::Prose && context.vocabulary.role(&it.file).holds_code()
        })
    };
    let items = code().take(FILES_OUTLINED).filter_map(|(index, holder)| {
        let item = defined(holder)?;
        let is_home = context
            .vocabulary
            .is_home(super::ExampleKind::Field, &holder.file.path);
        let merit = (
            wanted.fit(&item),
            item.kind != Kind::Key,
            item.kind == Kind::Flag,
            is_home,
            holder.file.is_program,
            std::cmp::Reverse(index),
        );
        Some((merit, index, item))
    });
    match items.max_by_key(|it| it.0) {
        Some((_, index, item)) => Some((index, Some(item))),
        None => code().next().map(|(index, _)| (index, None)),
    }
}

/// Drops the files where the name is likely to mean something else.
fn narrow(context: Context, item: Option<&Item>, holders: &mut Vec<Holder>) {
    let is_prose = |it: &Holder| matches!(it.file.role, layout::Role::Doc | layout::Role::Data);
    holders.retain(|it| {
        it.file.role != layout::Role::Data || context.vocabulary.role(&it.file) != Role::Docs
    });
    holders.retain(|it| it.place > Place::Prose || is_prose(it));
    let Some(item) = item.filter(|it| !matches!(it.kind, Kind::Type | Kind::Key)) else {
        return;
    };
    // One word is part of many unrelated names.
    let is_one_word = words::split(&item.name).len() == 1;
    holders.retain(|it| it.is_whole || !is_one_word);
    let Some(owner) = item.owner.as_deref().filter(|_| item.kind != Kind::Flag) else {
        return;
    };
    let mut lexicon = Lexicon::default();
    let subject = context.vocabulary.telling(owner).pop();
    words::add_term(&mut lexicon, 0, subject.as_deref().unwrap_or(owner));
    let has = |holder: &Holder, lexicon: &Lexicon| {
        let mut content = context.tree.content(&holder.file);
        let mut is_found = false;
        for text in [holder.file.path.as_bytes(), content.first(MAX_BYTES)] {
            lexicon.scan(text, |_| is_found = true);
        }
        is_found
    };
    let is_about_owner = |holder: &Holder| has(holder, &lexicon);
    if is_one_word {
        holders.retain(is_about_owner);
    } else {
        if item.kind == Kind::Field {
            // Other code has a local variable or a field of its own by that name as often as not.
            let mut of_owner = Lexicon::default();
            of_owner.add_name(0, owner);
            let last = words::split(owner).pop().unwrap_or_default();
            of_owner.add_name(0, &format!("{last} {}", item.name));
            holders
                .retain(|it| context.vocabulary.role(&it.file) != Role::Code || has(it, &of_owner));
        }
        holders.sort_by_cached_key(|it| !is_about_owner(it));
    }
}

fn parts(context: Context, definition: &Spot, holders: &[Holder]) -> Vec<Part> {
    let mut roles = BTreeMap::from([(Role::Definition, vec![definition.clone()])]);
    for holder in holders {
        let spots = roles
            .entry(context.vocabulary.role(&holder.file))
            .or_default();
        spots.push(Spot {
            path: holder.file.path.clone(),
            line: holder.line,
        });
    }
    let parts = roles.into_iter();
    parts.map(|(role, spots)| Part { role, spots }).collect()
}

/// A flag's value is often copied into a setting of another name, which the rest of the code reads.
fn follow_flag(context: Context, home: &Holder, holders: &mut Vec<Holder>) {
    let mut lexicon = Lexicon::default();
    let mut is_copied = false;
    for holder in holders
        .iter()
        .filter(|it| it.file.role == layout::Role::Source)
    {
        let text = context.outline(&holder.file).text;
        let lines: Vec<_> = text.lines().collect();
        for above in holder
            .uses
            .iter()
            .filter_map(|line| lines.get(..*line as usize))
        {
            let is_continued = |line: &&&str| line.trim_start().starts_with(['|', '&', '.']);
            let start = above.iter().rev().find(|it| !is_continued(it));
            let target = start.and_then(|it| it.split_once(": ").or_else(|| it.split_once(" = ")));
            let name = target.and_then(|(left, _)| left.trim().rsplit('.').next());
            if let Some(name) =
                name.filter(|it| !it.contains([' ', '(']) && words::split(it).len() > 1)
            {
                lexicon.add_name(OWN_WORD, name);
                is_copied = true;
            }
        }
    }
    if is_copied {
        let (mut readers, _) = holders::find(context, &lexicon, None);
        let known = || holders.iter().chain([home]);
        readers.retain(|it| {
            it.file.role == layout::Role::Source
                && it.place > Place::Prose
                && known().all(|old| old.file.path != it.file.path)
        });
        holders.extend(readers.into_iter().take(MAX_FILES_OF_WORD));
    }
}
