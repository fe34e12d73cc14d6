//! Offers examples from the definitions in the code that is closest to a goal.
//!
//! A good example shares the goal's words, and appears in the other close files too: those are the
//! files that the change will need.

use rustc_hash::FxHashMap;

use super::outline::{Item, Kind, Outline};
use super::{Candidate, Context, ExampleKind, Role, relatives};
use crate::codebase::layout;
use crate::codebase::search::Closest;
use crate::codebase::search::lexicon::{Lexicon, Spelling};
use crate::codebase::search::words;
use crate::codebase::walk::File;

/// Definitions are taken from this many of the closest files, and as many again of those further
/// down whose path says that they hold the kind of example.
const FILES: usize = 12;

/// This many are compared by where else they appear.
const SHORTLIST: usize = 60;
const OFFERED: usize = 6;

/// Fewer than this are not a family.
const FAMILY: usize = 3;

struct Source<'a> {
    file: &'a File,
    /// Its score, as a share of the best file's.
    closeness: f64,
    outline: Outline,
}

struct Scored {
    candidate: Candidate,
    score: f64,
}

pub fn candidates(context: Context, closest: &Closest, kind: ExampleKind) -> Vec<Candidate> {
    let sources = sources(context, closest, kind);
    let mut scored = Vec::new();
    for source in &sources {
        let family = Families::of(&source.outline.items);
        for item in &source.outline.items {
            let Some(prior) = prior(context, closest, kind, source, item, &family) else {
                continue;
            };
            let candidate = Candidate {
                name: item.name.clone(),
                owner: item.owner.clone(),
                path: source.file.path.clone(),
                line: item.line,
            };
            let score = prior + likeness(closest, kind, source, item);
            scored.push(Scored { candidate, score });
        }
    }
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));
    scored.truncate(SHORTLIST);
    add_reach(kind, &sources, &mut scored);
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut offered: Vec<Candidate> = Vec::new();
    for Scored { candidate, .. } in scored {
        let name = words::split(&candidate.name);
        if offered.len() < OFFERED && !offered.iter().any(|it| words::split(&it.name) == name) {
            offered.push(candidate);
        }
    }
    offered
}

fn sources<'a>(context: Context, closest: &Closest<'a>, kind: ExampleKind) -> Vec<Source<'a>> {
    let lists = context.vocabulary;
    let top = closest.files.first().map_or(1.0, |it| it.1);
    let is_code = |file: &File| {
        let is_settings = kind == ExampleKind::Setting && file.role == layout::Role::Config;
        (file.role == layout::Role::Source || is_settings)
            && !file.is_style()
            && lists.role(file).holds_code()
    };
    let is_home = |file: &File| match kind {
        ExampleKind::Flag => lists.role(file) == Role::Cli || file.stem().contains("main"),
        _ => lists.is_home(kind, &file.path),
    };
    let mut ranked = closest.files.iter().filter(|it| is_code(it.0));
    let mut files: Vec<_> = ranked.by_ref().take(FILES).collect();
    files.extend(ranked.filter(|it| is_home(it.0)).take(FILES));
    let source = |&(file, score): &(&'a File, f64)| Source {
        file,
        closeness: score / top,
        outline: context.outline(file),
    };
    files.into_iter().map(source).collect()
}

/// How many items of a file share each first or last word.
struct Families(FxHashMap<(Kind, Option<String>, String), usize>);

impl Families {
    fn of(items: &[Item]) -> Self {
        let mut counts = FxHashMap::default();
        for key in items.iter().filter_map(Self::key) {
            *counts.entry(key).or_default() += 1;
        }
        Self(counts)
    }

    /// `GzipDecoder` belongs with the other decoders, and `produce_csv` with the other producers.
    fn key(item: &Item) -> Option<(Kind, Option<String>, String)> {
        let mut words = words::split(&item.name);
        let shared = match item.kind {
            Kind::Variant => String::new(),
            Kind::Type if words.len() > 1 => words.pop()?,
            Kind::Function | Kind::Constant if words.len() > 1 => words.swap_remove(0),
            _ => return None,
        };
        Some((item.kind, item.owner.clone(), shared))
    }

    fn size(&self, context: Context, item: &Item) -> usize {
        let key = Self::key(item).filter(|key| !context.vocabulary.plain.contains(&key.2));
        key.and_then(|key| self.0.get(&key).copied()).unwrap_or(0)
    }
}

/// How well an item suits the kind of example, whatever the goal. `None` if it is another kind.
fn prior(
    context: Context,
    closest: &Closest,
    kind: ExampleKind,
    source: &Source,
    item: &Item,
    families: &Families,
) -> Option<f64> {
    let lists = context.vocabulary;
    let file = source.file;
    let is_home = lists.is_home(kind, &file.path);
    let suits = match (kind, item.kind) {
        (ExampleKind::Field, Kind::Field) => {
            let is_copy = !matches!(lists.role(file), Role::Code);
            f64::from(is_home) - 0.5 * f64::from(is_copy)
        }
        (ExampleKind::Flag, Kind::Flag) | (ExampleKind::Function, Kind::Function) => 0.0,
        (ExampleKind::Setting, _) if relatives::is_setting(context, item, file) => {
            let is_form = item.owner.as_ref().is_some_and(|it| it.ends_with("Form"));
            1.0 - 0.5 * f64::from(item.kind == Kind::Key || is_form)
        }
        (ExampleKind::Setting, Kind::Flag) => 0.7,
        (ExampleKind::Setting, Kind::Constant) if item.owner.is_none() => 0.0,
        (ExampleKind::Action, Kind::Function) => f64::from(is_home),
        (ExampleKind::Member, _) => {
            let is_files_type = item.kind == Kind::Type && item.owner.is_none() && {
                let name = words::split(&item.name).concat();
                name.starts_with(&words::split(file.subject()).concat())
            };
            let in_folder = if is_files_type {
                closest.alike(file)
            } else {
                0
            };
            let size = families.size(context, item).max(in_folder);
            let is_declared = matches!(item.kind, Kind::Type | Kind::Variant);
            (size >= FAMILY).then(|| 0.4 * (size as f64).ln() + 0.4 * f64::from(is_declared))?
        }
        _ => return None,
    };
    let is_plain = lists.telling(&item.name).is_empty();
    let is_one_word = words::split(&item.name).len() == 1 && kind != ExampleKind::Member;
    let is_private = item.name.starts_with('_') && item.kind == Kind::Field;
    Some(
        suits
            - 2.0 * f64::from(is_plain)
            - 0.4 * f64::from(is_one_word)
            - 0.5 * f64::from(is_private),
    )
}

/// How much of the goal an item's name, owner, body and file have.
fn likeness(closest: &Closest, kind: ExampleKind, source: &Source, item: &Item) -> f64 {
    let body = source
        .outline
        .text
        .get(item.span.clone())
        .unwrap_or_default();
    let owner = item.owner.as_deref().unwrap_or_default();
    let name = closest.weight(&item.name);
    // A long body has most words by chance.
    let body = closest.weight(body) / (1.0 + body.len() as f64 / 6000.0);
    let owned = closest.weight(owner) + 0.3 * closest.share(owner);
    match kind {
        ExampleKind::Field => 1.5 * source.closeness + 2.0 * name + body + 3.0 * owned,
        ExampleKind::Flag | ExampleKind::Setting => {
            source.closeness + 3.0 * name + 2.0 * body + owned
        }
        ExampleKind::Member => {
            2.0 * source.closeness
                + name
                + body
                + owned
                + 2.0 * closest.weight(source.file.folder())
        }
        ExampleKind::Function | ExampleKind::Action => {
            2.0 * source.closeness + 3.0 * name + 2.5 * body + 0.5 * owned
        }
    }
}

/// Credits each candidate with the close files that have its name.
fn add_reach(kind: ExampleKind, sources: &[Source], scored: &mut [Scored]) {
    let mut lexicon = Lexicon::default();
    for (id, it) in scored.iter().enumerate() {
        let words = words::split(&it.candidate.name);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let spelling = Spelling {
            words: &words,
            is_unspaced: true,
            ..Spelling::default()
        };
        lexicon.add(id, spelling);
    }
    let mut reach = vec![0.0; scored.len()];
    for source in sources {
        let mut has = vec![false; scored.len()];
        lexicon.scan(source.outline.text.as_bytes(), |hit| has[hit.term] = true);
        for id in (0..scored.len()).filter(|id| has[*id]) {
            reach[id] += source.closeness.powi(2);
        }
    }
    let worth = if kind == ExampleKind::Function {
        0.2
    } else {
        0.8
    };
    for (it, reach) in scored.iter_mut().zip(reach) {
        // A single word is in many files by chance.
        let is_one_word = words::split(&it.candidate.name).len() == 1;
        it.score += worth * f64::ln_1p(reach) * if is_one_word { 0.5 } else { 1.0 };
    }
}
