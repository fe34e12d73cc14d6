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
        ExampleKind::Setting => [kind, ExampleKind::Field]
            .iter()
            .any(|it| lists.is_home(*it, &file.path)),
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

/// A file that is one of several built alike, under the name of its type or else its own.
fn whole_file(context: Context, closest: &Closest, source: &Source) -> Option<Scored> {
    let file = source.file;
    let others = closest.files.iter().map(|it| it.0);
    let size = families::kin(context, file, &source.outline, others);
    let is_repeated = closest
        .files
        .iter()
        .any(|it| it.0.is_sibling_of(file) && it.0.name() == file.name());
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
    let suits = match (kind, item.kind) {
        (ExampleKind::Field, Kind::Field) => {
            let is_copy = !matches!(lists.role(file), Role::Code);
            f64::from(is_home) - 0.5 * f64::from(is_copy)
        }
        (ExampleKind::Flag, Kind::Flag) => 0.0,
        // A getter has no room for a fault.
        (ExampleKind::Function, Kind::Function) => -f64::from(source.statements(item) < 2),
        (ExampleKind::Setting, _) if relatives::is_setting(context, item, file) => {
            let is_form = item.owner.as_ref().is_some_and(|it| it.ends_with("Form"));
            if item.kind == Kind::Field && !is_form {
                1.2
            } else {
                0.4
            }
        }
        (ExampleKind::Setting, Kind::Flag) => 0.7,
        (ExampleKind::Setting, Kind::Constant) if item.owner.is_none() => 0.0,
        (ExampleKind::Action, Kind::Function) => f64::from(is_home),
        (ExampleKind::Member, _) => {
            let size = families.size(item);
            let is_declared = matches!(item.kind, Kind::Type | Kind::Variant);
            let is_neat = item.kind == Kind::Variant || families.own_word(item).is_some();
            let suits =
                0.3 * (size as f64).ln() + 0.7 * f64::from(is_declared) + 0.7 * f64::from(is_neat);
            (size >= Families::SMALLEST).then_some(suits)?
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

/// Credits each candidate with the other close files that have its name.
fn add_reach(kind: ExampleKind, sources: &[Source], scored: &mut [Scored]) {
    let mut lexicon = Lexicon::default();
    for (id, it) in scored.iter().enumerate() {
        lexicon.add_name(id, &it.sign);
    }
    let mut reach = vec![0.0; scored.len()];
    for source in sources {
        let mut has = vec![false; scored.len()];
        lexicon.scan(source.outline.text.as_bytes(), |hit| has[hit.term] = true);
        for (id, it) in scored.iter().enumerate() {
            let is_elsewhere = has[id] && it.candidate.path != source.file.path;
            reach[id] += f64::from(is_elsewhere) * source.closeness.powi(2);
        }
    }
    let (worth, most) = match kind {
        ExampleKind::Function | ExampleKind::Action => (0.2, 2.0),
        _ => (0.8, 3.0),
    };
    for (it, reach) in scored.iter_mut().zip(reach) {
        // A single word is in many files by chance.
        let is_one_word = words::split(&it.sign).len() == 1;
        let is_everywhere = is_one_word && reach > most;
        let reach = if is_everywhere { 0.0 } else { reach.min(most) };
        it.score += worth * f64::ln_1p(reach) * if is_one_word { 0.5 } else { 1.0 };
    }
}
