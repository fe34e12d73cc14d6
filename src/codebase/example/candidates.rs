//! Offers examples from the definitions in the code that is closest to a goal.
//!
//! A good example shares the goal's words, and appears in the other close files too: those are the
//! files that the change will need.

use super::families::{self, Families};
use super::outline::{Item, Kind, Outline};
use super::{Candidate, Context, ExampleKind, Role, relatives};
use crate::codebase::search::Closest;
use crate::codebase::search::lexicon::Lexicon;
use crate::codebase::search::words;
use crate::codebase::walk::File;
use crate::codebase::{layout, syntax};

/// Definitions are taken from this many of the closest files, and as many again of those further
/// down whose path says that they hold the kind of example.
const FILES: usize = 12;

/// This many are compared by where else they appear.
const SHORTLIST: usize = 60;
const OFFERED: usize = 6;

struct Source<'a> {
    file: &'a File,
    /// Its score, as a share of the best file's.
    closeness: f64,
    outline: Outline,
}

impl Source<'_> {
    /// About how many lines of code an item's body has.
    fn statements(&self, item: &Item) -> usize {
        let lines = self
            .outline
            .text
            .get(item.span.clone())
            .unwrap_or_default()
            .lines();
        let is_code =
            |it: &&str| it.contains(char::is_alphabetic) && !syntax::is_comment(it.as_bytes());
        lines.filter(is_code).count().saturating_sub(1)
    }
}

struct Scored {
    candidate: Candidate,
    /// What other files would call it.
    sign: String,
    score: f64,
}

pub fn candidates(context: Context, closest: &Closest, kind: ExampleKind) -> Vec<Candidate> {
    let sources = sources(context, closest, kind);
    let mut scored = Vec::new();
    for source in &sources {
        if kind == ExampleKind::Member {
            scored.extend(whole_file(context, closest, source));
        }
        let family = Families::of(context, &source.outline.items);
        for item in &source.outline.items {
            let Some(prior) = prior(context, kind, source, item, &family) else {
                continue;
            };
            let candidate = Candidate {
                name: item.name.clone(),
                owner: item.owner.clone(),
                path: source.file.path.clone(),
                line: item.line,
            };
            let score = prior + likeness(closest, kind, source, item);
            let own_word = family
                .own_word(item)
                .filter(|_| kind == ExampleKind::Member);
            let sign = own_word.unwrap_or_else(|| item.name.clone());
            scored.push(Scored {
                candidate,
                sign,
                score,
            });
        }
    }
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));
    scored.truncate(SHORTLIST);
    add_reach(context, kind, &sources, &mut scored);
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
        ExampleKind::Setting => {
            lists.is_home(kind, &file.path) || lists.is_home(ExampleKind::Field, &file.path)
        }
        ExampleKind::Member => is_in_named_folder(closest, file),
        _ => lists.is_home(kind, &file.path),
    };
    let mut ranked = closest.files.iter().copied().filter(|it| is_code(it.0));
    let mut files: Vec<_> = ranked.by_ref().take(FILES).collect();
    files.extend(ranked.clone().filter(|it| is_home(it.0)).take(FILES));
    if kind == ExampleKind::Field {
        let forms = ranked.filter(|it| lists.role(it.0) == Role::Form && !is_home(it.0));
        files.extend(forms.take(FILES / 3));
        let schemas = closest
            .all
            .iter()
            .filter(|it| lists.schemas.contains(&it.path));
        files.extend(schemas.map(|it| (*it, top)));
    }
    let source = |(file, score): (&'a File, f64)| Source {
        file,
        closeness: score / top,
        outline: context.outline(file),
    };
    files.into_iter().map(source).collect()
}

/// Whether its folder or the one above is named by the goal, as `integrations/slack/` is by "Add an
/// integration".
fn is_in_named_folder(closest: &Closest, file: &File) -> bool {
    let mut folders = file.folder().rsplit('/').skip(1).take(2);
    folders.any(|it| closest.share(it) >= 0.5)
}

/// A file that is one of several built alike, under the name of its type or else its own.
fn whole_file(context: Context, closest: &Closest, source: &Source) -> Option<Scored> {
    let file = source.file;
    let siblings: Vec<_> = closest
        .all
        .iter()
        .copied()
        .filter(|it| it.is_sibling_of(file))
        .collect();
    let is_repeated = siblings.iter().any(|it| it.name() == file.name());
    let is_named = closest.share(file.parent().0.rsplit('/').next().unwrap_or_default()) >= 0.5;
    let counterparts = siblings
        .iter()
        .filter(|it| is_named && it.folder() != file.folder())
        .count();
    // In the family that the goal means, the other members are about as close to it.
    let floor = 0.6 * source.closeness * closest.files.first().map_or(1.0, |it| it.1);
    let close = closest.files.iter().take_while(|it| it.1 >= floor);
    let size =
        families::kin(context, file, &source.outline, close.map(|it| it.0)).max(counterparts);
    let subject = if is_repeated {
        file.parent().1
    } else {
        file.subject()
    };
    let key = words::split(subject).concat();
    let mut types = source
        .outline
        .items
        .iter()
        .filter(|it| it.kind == Kind::Type);
    let named = types.find(|it| words::split(&it.name).concat().starts_with(&key));
    let name = named.map_or(subject, |it| &it.name);
    // The file that is named after the goal's subject is the family's base, and no member.
    let is_base = context.vocabulary.is_plain(name) || closest.share(name) >= 1.0;
    let likeness = 2.0 * source.closeness
        + closest.weight(&source.outline.text) / 2.0
        + 2.0 * closest.weight(file.folder());
    (size >= Families::SMALLEST && !is_base).then(|| Scored {
        candidate: Candidate {
            name: name.to_owned(),
            owner: None,
            path: file.path.clone(),
            line: named.map_or(1, |it| it.line),
        },
        sign: subject.to_owned(),
        score: 0.3 * (size as f64).ln() + 1.2 + likeness,
    })
}

/// How well an item suits the kind of example, whatever the goal. `None` if it is another kind.
fn prior(
    context: Context,
    kind: ExampleKind,
    source: &Source,
    item: &Item,
    families: &Families,
) -> Option<f64> {
    let lists = context.vocabulary;
    let file = source.file;
    let is_home = lists.is_home(kind, &file.path);
    let owner = words::split(item.owner.as_deref().unwrap_or_default());
    let is_carried = owner.last().is_some_and(|it| lists.carriers.contains(it));
    let suits = match (kind, item.kind) {
        (ExampleKind::Field, Kind::Field) => {
            let is_copy = is_carried || lists.role(file) != Role::Code;
            f64::from(is_home) - f64::from(is_copy)
        }
        (ExampleKind::Flag, Kind::Flag) => 0.0,
        // A getter has no room for a fault.
        (ExampleKind::Function, Kind::Function) => -f64::from(source.statements(item) < 2),
        (ExampleKind::Setting, _) if relatives::is_setting(context, item, file) => {
            let is_stored = item.kind == Kind::Field && !is_carried;
            0.4 + 0.8 * f64::from(is_stored || item.kind == Kind::Variable)
        }
        (ExampleKind::Setting, Kind::Flag) => 0.7,
        (ExampleKind::Setting, Kind::Constant) if item.owner.is_none() => 0.0,
        (ExampleKind::Action, Kind::Function) => {
            let name = words::split(&item.name);
            let acts = name.iter().any(|it| lists.acts.contains(it));
            let is_helper =
                item.name.starts_with('_') || name.iter().any(|it| lists.carriers.contains(it));
            1.5 * (f64::from(is_home) + f64::from(acts) - f64::from(is_helper))
        }
        (ExampleKind::Member, _) => {
            let size = families.size(item);
            let is_declared = matches!(item.kind, Kind::Type | Kind::Variant);
            let is_neat = item.kind == Kind::Variant || families.own_word(item).is_some();
            let suits =
                0.3 * (size as f64).ln() + 0.7 * f64::from(is_declared) + 0.7 * f64::from(is_neat);
            (size >= Families::SMALLEST && (is_declared || is_neat)).then_some(suits)?
        }
        _ => return None,
    };
    let is_plain = lists.is_plain(&item.name);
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
    let text = source
        .outline
        .text
        .get(item.span.clone())
        .unwrap_or_default();
    let owner = item.owner.as_deref().unwrap_or_default();
    let name = closest.weight(&item.name);
    // A long body has most words by chance.
    let body = closest.weight(text) / (1.0 + text.len() as f64 / 6000.0);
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
        ExampleKind::Action => 1.5 * source.closeness + name + 0.5 * body + 1.5 * owned,
        // These weights were fitted to the functions that real commits changed.
        ExampleKind::Function => {
            let mentions: f64 = text.lines().map(|line| closest.weight(line)).sum();
            let naming = 0.5 * name + 1.5 * closest.share(&item.name) + 1.5 * closest.weight(owner);
            3.3 * source.closeness + naming + 2.2 * body + 1.9 * mentions.ln_1p()
        }
    }
}

/// Credits each candidate with the other close files that have its name.
fn add_reach(context: Context, kind: ExampleKind, sources: &[Source], scored: &mut [Scored]) {
    let mut lexicon = Lexicon::default();
    for (id, it) in scored.iter().enumerate() {
        lexicon.add_name(id, &it.sign);
    }
    let mut reach = vec![0.0; scored.len()];
    let mut is_entered = vec![false; scored.len()];
    for source in sources {
        let is_form =
            kind == ExampleKind::Field && context.vocabulary.role(source.file) == Role::Form;
        let mut has = vec![false; scored.len()];
        lexicon.scan(source.outline.text.as_bytes(), |hit| has[hit.term] = true);
        for (id, it) in scored.iter().enumerate() {
            let is_elsewhere = has[id] && it.candidate.path != source.file.path;
            reach[id] += f64::from(is_elsewhere) * source.closeness.powi(2);
            is_entered[id] |= is_elsewhere && is_form;
        }
    }
    let (worth, most) = match kind {
        ExampleKind::Function | ExampleKind::Action => (0.2, 2.0),
        _ => (0.8, 3.0),
    };
    for ((it, reach), is_entered) in scored.iter_mut().zip(reach).zip(is_entered) {
        // A single word is in many files by chance.
        let is_one_word = words::split(&it.sign).len() == 1;
        let is_everywhere = is_one_word && reach > most;
        let reach = if is_everywhere { 0.0 } else { reach.min(most) };
        // A field that people fill in shows more of the way than one that the program keeps.
        let credit = worth * f64::ln_1p(reach) + 0.5 * f64::from(is_entered);
        it.score += credit * if is_one_word { 0.5 } else { 1.0 };
    }
}
