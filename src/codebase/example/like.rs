//! Finds an example in every spelling, and groups the files that have it by role.
//!
//! One walk notes the files with the name. Only those are read again, to find the definition and to
//! tell this `title` from the `title` of another type.

use std::collections::{BTreeMap, HashMap};

use super::outline::{Item, Kind};
use super::{Context, Example, Like, Part, Role, Spot, relatives};
use crate::codebase::content::{Content, MAX_BYTES};
use crate::codebase::layout;
use crate::codebase::reader::Reader;
use crate::codebase::search::lexicon::{Lexicon, Spelling};
use crate::codebase::search::lines::{Lines, Place};
use crate::codebase::search::words;
use crate::codebase::syntax::line_number;
use crate::codebase::walk::File;

/// A name in more files of code than this shows no way to follow.
const MAX_FILES: usize = 80;

/// With more than this, it is not even worth telling one type's uses from another's.
const MAX_FILES_READ_AGAIN: usize = 2000;

/// The definition is looked for in this many files.
const FILES_OUTLINED: usize = 60;

const MAX_NAME_BYTES: usize = 300;

/// What was asked for.
struct Wanted {
    name: String,
    /// Another name for the same thing: the field behind a flag, or the file of a class.
    alias: Option<String>,
    owner: Option<String>,
    near: Option<String>,
}

/// A file that has the name.
pub struct Holder {
    pub file: File,
    /// The line that shows it best.
    line: u32,
    place: Place,
    /// Somewhere it is a whole identifier, and not part of a longer one.
    is_whole: bool,
    /// The lines where it stands in code.
    pub uses: Vec<u32>,
}

pub fn like(context: Context, name_or_path: &str, near: Option<&str>) -> Like {
    let wanted = Wanted::new(context, name_or_path, near);
    if wanted.name.len() > MAX_NAME_BYTES || !wanted.name.contains(char::is_alphanumeric) {
        return Like::Missing {
            nearest: Vec::new(),
        };
    }
    let lexicon = wanted.lexicon();
    let found = context.tree.walk(&HashMap::new(), |file, content| {
        holder(context, &lexicon, &wanted, file, content)
    });
    let (mut holders, mut others) = (Vec::new(), Vec::new());
    for file in found {
        match file {
            Ok(holder) => holders.push(holder),
            Err(file) => others.push(file),
        }
    }
    if holders.len() > MAX_FILES_READ_AGAIN {
        return Like::TooCommon {
            files: holders.len(),
        };
    }
    holders.sort_by(|a, b| {
        b.strength()
            .total_cmp(&a.strength())
            .then(a.file.path.cmp(&b.file.path))
    });
    others.sort_by(|a, b| a.path.cmp(&b.path));
    let Some((index, item)) = definition(context, &wanted, &holders) else {
        let nearest = relatives::nearest_names(context, &wanted.name);
        return Like::Missing { nearest };
    };
    let home = holders.remove(index);
    narrow(context, item.as_ref(), &home, &mut holders);
    let files = holders
        .iter()
        .filter(|it| context.vocabulary.role(&it.file).holds_code());
    if files.clone().count() > MAX_FILES {
        return Like::TooCommon {
            files: files.count() + 1,
        };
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
        if let Some(file) = file(path) {
            return Self::of_file(context, &file, line);
        }
        let split = text
            .rsplit_once("::")
            .or_else(|| text.rsplit_once(['.', '#']));
        let split = split
            .filter(|(owner, _)| owner.starts_with(char::is_uppercase) && !owner.contains('/'));
        let mut wanted = Self {
            name: split.map_or(text, |it| it.1).to_owned(),
            alias: None,
            owner: split.map(|it| it.0.to_owned()),
            near: None,
        };
        if let Some(file) = near.and_then(file) {
            let items = context.outline(&file).items;
            wanted.alias = wanted.among(items).and_then(|it| it.alias);
            wanted.alias = wanted.alias.or_else(|| file_alias(&wanted.name, &file));
            wanted.near = Some(file.path);
        }
        wanted
    }

    /// What is defined on a line of a file, or else what the file is named after.
    fn of_file(context: Context, file: &File, line: Option<u32>) -> Self {
        let items = context.outline(file).items;
        let item = match line {
            Some(line) => items.into_iter().rfind(|it| it.line <= line),
            None => items
                .into_iter()
                .find(|it| it.kind == Kind::Type && file_alias(&it.name, file).is_some()),
        };
        let name = item
            .as_ref()
            .map_or(file.subject(), |it| &it.name)
            .to_owned();
        let (alias, owner) = item.map(|it| (it.alias, it.owner)).unwrap_or_default();
        Self {
            alias: alias.or_else(|| file_alias(&name, file)),
            near: Some(file.path.clone()),
            name,
            owner,
        }
    }

    fn lexicon(&self) -> Lexicon {
        let mut lexicon = Lexicon::default();
        for name in [&self.name].into_iter().chain(&self.alias) {
            if name.is_ascii() {
                let words = words::split(name);
                let words: Vec<_> = words.iter().map(String::as_str).collect();
                let spelling = Spelling {
                    words: &words,
                    is_unspaced: !name.contains(' '),
                    ..Spelling::default()
                };
                lexicon.add(0, spelling);
            } else {
                lexicon.add_plain(0, name);
            }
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
    let subject = squashed(file.subject());
    let is_type = name.starts_with(char::is_uppercase);
    (is_type && subject.len() > 2 && squashed(name).starts_with(&subject))
        .then(|| file.subject().to_owned())
}

/// A file without the name is given back.
fn holder(
    context: Context,
    lexicon: &Lexicon,
    wanted: &Wanted,
    file: File,
    content: &mut Content,
) -> Result<Holder, File> {
    let is_near = wanted.near.as_ref() == Some(&file.path);
    let is_read = match file.role {
        // One language shows where the messages are.
        layout::Role::Data => words::split(&file.path).iter().any(|it| it == "en"),
        role => role <= layout::Role::Doc,
    };
    if !is_read && !is_near {
        return Err(file);
    }
    let text = content.first(MAX_BYTES);
    let mut lines = Lines::new(text, context.syntax, &file);
    let mut best = None;
    let mut uses = Vec::new();
    let (mut counted, mut line) = (0, 1);
    lexicon.scan(text, |hit| {
        if text[hit.start..hit.end].contains(&b'(') {
            return;
        }
        let is_name = |at: Option<usize>| {
            at.and_then(|at| text.get(at))
                .is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_')
        };
        let is_whole = !is_name(hit.start.checked_sub(1)) && !is_name(Some(hit.end));
        let place = lines.place(hit);
        if hit.start < counted {
            (counted, line) = (0, 1);
        }
        line += line_number(&text[counted..], hit.start - counted) as u32 - 1;
        counted = hit.start;
        if place == Place::Code && is_whole {
            uses.push(line);
        }
        let merit = (place > Place::Prose, is_whole, place);
        if place > Place::Bulk && best.is_none_or(|(top, _)| merit > top) {
            best = Some((merit, line));
        }
    });
    if best.is_none() && !text.is_empty() {
        let mut is_named = is_near;
        lexicon.scan(file.name().as_bytes(), |_| is_named = true);
        best = is_named.then_some(((true, false, Place::Literal), 1));
    }
    match best {
        Some(((_, is_whole, place), line))
            if !file.is_own_code() || !is_foreign(context, &file, text) =>
        {
            Ok(Holder {
                file,
                line,
                place,
                is_whole,
                uses,
            })
        }
        _ => Err(file),
    }
}

fn is_foreign(context: Context, file: &File, text: &[u8]) -> bool {
    let mut file = file.clone();
    let head = &text[..text.len().min(crate::codebase::content::HEAD_BYTES)];
    context.tree.layout.refine(&mut file, head);
    file.role >= layout::Role::Generated
}

impl Holder {
    fn strength(&self) -> f64 {
        let place = match self.place {
            Place::Bulk | Place::Prose => 0.0,
            Place::Import | Place::Literal => 2.0,
            Place::Code => 2.5,
            Place::Name => 3.5,
        };
        let is_source = self.file.role == layout::Role::Source && !self.file.is_style();
        place
            + 2.0 * f64::from(self.is_whole)
            + 3.0 * f64::from(is_source)
            + 0.5 * (self.uses.len() as f64).ln_1p()
    }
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
fn narrow(context: Context, item: Option<&Item>, home: &Holder, holders: &mut Vec<Holder>) {
    let is_prose = |it: &Holder| matches!(it.file.role, layout::Role::Doc | layout::Role::Data);
    holders.retain(|it| it.place > Place::Prose || is_prose(it));
    let Some(item) = item.filter(|it| !matches!(it.kind, Kind::Type | Kind::Key)) else {
        return;
    };
    if words::split(&item.name).len() > 1 {
        return;
    }
    // One word is part of many unrelated names.
    holders.retain(|it| it.is_whole);
    let owner = item.owner.as_deref().filter(|_| item.kind != Kind::Flag);
    let Some(subject) = owner.and_then(|it| {
        context
            .vocabulary
            .telling(it)
            .pop()
            .or_else(|| words::split(it).pop())
    }) else {
        return;
    };
    let mut lexicon = Lexicon::default();
    words::add_term(&mut lexicon, 0, &subject);
    holders.retain(|holder| {
        let mut is_about = holder.file.path == home.file.path;
        lexicon.scan(holder.file.path.as_bytes(), |_| is_about = true);
        lexicon.scan(context.tree.content(&holder.file).first(MAX_BYTES), |_| {
            is_about = true
        });
        is_about
    });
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
