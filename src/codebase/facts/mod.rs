//! What a project is built with: from the clues in each file to facts in order of importance.

mod clues;
pub mod dependencies;
mod imports;
mod manifest;
mod probes;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::layout::{Ecosystem, Layout, Role};
use super::secrets::redact;
use super::survey::{Evidence, Fact};
use super::walk::File;
pub use clues::Clues;
use clues::{Clue, Proof};
use probes::Probe;
pub use probes::Probes;

pub const LANGUAGE: &str = "language";
const WORKSPACE: &str = "workspace";

/// The built-in topics with their labels, in the order in which they are shown.
const TOPICS: [(&str, &str); 31] = [
    (LANGUAGE, "Language"),
    ("package-manager", "Package manager"),
    (WORKSPACE, "Workspace"),
    ("framework", "Framework"),
    ("ui", "UI"),
    ("cli", "CLI"),
    ("api-style", "API style"),
    ("database", "Database"),
    ("orm", "ORM"),
    ("migrations", "Migrations"),
    ("cache", "Cache"),
    ("queue", "Queue"),
    ("search", "Search"),
    ("storage", "Storage"),
    ("realtime", "Real-time"),
    ("auth", "Authentication"),
    ("rate-limit", "Rate limiting"),
    ("email", "Email"),
    ("payments", "Payments"),
    ("llm", "LLM"),
    ("i18n", "Internationalisation"),
    ("feature-flags", "Feature flags"),
    ("logging", "Logging"),
    ("monitoring", "Monitoring"),
    ("test-framework", "Test framework"),
    ("lint", "Lint"),
    ("ci", "CI"),
    ("deploy", "Deployment"),
    ("test-command", "Test command"),
    ("lint-command", "Lint command"),
    ("build-command", "Build command"),
];

/// The topics that files above the project root can speak to.
const OUTER_TOPICS: [&str; 3] = ["ci", "package-manager", WORKSPACE];

const MAX_EVIDENCE: usize = 3;
const COMMANDS_PER_LANGUAGE: usize = 2;
const MAX_MEMBERS: usize = 12;

/// A language with a smaller share of the code than this is incidental.
const MIN_LANGUAGE_PERCENT: usize = 10;

type Examined<'a> = (&'a File, &'a Clues);
type Support<'a> = Vec<(&'a File, Clue)>;

/// A topic's name as a heading: "Test framework", "CI".
pub fn topic_label(topic: &str) -> String {
    if let Some((_, label)) = TOPICS.iter().find(|(id, _)| *id == topic) {
        return (*label).to_owned();
    }
    let mut letters = topic.chars().map(|c| if c == '-' { ' ' } else { c });
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// The topic that a heading names.
pub fn topic_id(label: &str) -> String {
    match TOPICS
        .iter()
        .find(|(_, known)| known.eq_ignore_ascii_case(label))
    {
        Some((id, _)) => (*id).to_owned(),
        None => label.to_lowercase().replace(' ', "-"),
    }
}

/// Whether the values under a label are read from the project, and so are on no list.
pub fn takes_any_value(label: &str) -> bool {
    let topic = TOPICS
        .iter()
        .find(|(_, own)| own.eq_ignore_ascii_case(label));
    topic.is_some_and(|(topic, _)| is_command(topic) || *topic == WORKSPACE)
}

fn is_command(topic: &str) -> bool {
    topic.ends_with("-command")
}

pub fn warnings(files: &[Examined]) -> Vec<String> {
    let warnings = files.iter().filter_map(|(_, clues)| clues.warning.as_ref());
    warnings.map(|text| redact(text).into_owned()).collect()
}

pub fn conclude(probes: &Probes, layout: &Layout, files: &[Examined]) -> Vec<Fact> {
    let (mut facts, ecosystems) = languages(layout, files);
    let support = settle(probes, gather(probes, files, &ecosystems));
    let mut found: Vec<_> = probes.all.iter().zip(support).collect();
    found.retain(|(_, support)| !support.is_empty());
    found.sort_by_cached_key(|(probe, support)| importance(probe, support, &ecosystems));
    let mut commands = BTreeMap::new();
    for (probe, support) in found {
        if !is_command(&probe.topic) {
            facts.push(fact(probe, support));
        } else if let Some(command) = command(probe, &support, &ecosystems) {
            let language = language_rank(&support, &ecosystems);
            let count = commands.entry((&probe.topic, language)).or_insert(0);
            *count += 1;
            facts.extend((*count <= COMMANDS_PER_LANGUAGE).then_some(command));
        }
    }
    facts.extend(members(files));
    facts.sort_by_cached_key(|fact| {
        let position = TOPICS.iter().position(|(id, _)| *id == fact.topic);
        (position.unwrap_or(TOPICS.len()), fact.topic.clone())
    });
    facts
}

/// The languages of real weight, and their ecosystems, the main one first.
fn languages(layout: &Layout, files: &[Examined]) -> (Vec<Fact>, Vec<Ecosystem>) {
    let tally = |admits: &dyn Fn(&File, bool) -> bool| {
        let mut tally = BTreeMap::new();
        for (file, clues) in files.iter().filter(|it| !it.0.is_outer()) {
            if let Some(id) = file.language
                && clues.weight > 0
                && admits(file, layout.language(id).1.auxiliary)
            {
                let (weight, sample) = tally.entry(id).or_insert((0, (*file, clues.weight)));
                *weight += clues.weight;
                if (clues.weight, Reverse(file.depth())) > (sample.1, Reverse(sample.0.depth())) {
                    *sample = (*file, clues.weight);
                }
            }
        }
        Vec::from_iter(tally)
    };
    let mut tally = Some(tally(&|file, auxiliary| {
        !auxiliary && file.role == Role::Source
    }))
    .filter(|tally| !tally.is_empty())
    .unwrap_or_else(|| tally(&|file, _| file.role != Role::Config));
    tally.sort_by_key(|(_, (weight, _))| Reverse(*weight));
    let total: usize = tally.iter().map(|(_, (weight, _))| weight).sum();
    tally.retain(|(_, (weight, _))| weight * 100 >= total * MIN_LANGUAGE_PERCENT);
    let facts = tally.iter().map(|(id, (_, (sample, _)))| Fact {
        topic: LANGUAGE.to_owned(),
        value: layout.language(*id).0.to_owned(),
        evidence: vec![evidence(sample, 1)],
    });
    let ecosystems = tally
        .iter()
        .filter_map(|(id, _)| layout.language(*id).1.ecosystem);
    (facts.collect(), ecosystems.collect())
}

/// For each probe, the clues that count, the most telling first.
fn gather<'a>(probes: &Probes, files: &[Examined<'a>], main: &[Ecosystem]) -> Vec<Support<'a>> {
    let mut files: Vec<_> = files.iter().filter(|it| !it.1.found.is_empty()).collect();
    // Of several pipelines or manifests, the one that says most is the one to show.
    files.sort_by_key(|(_, clues)| Reverse(clues.found.len()));
    let mut all = vec![Support::new(); probes.all.len()];
    for (file, clues) in files {
        let is_stray =
            file.role == Role::Source && file.ecosystem.is_some_and(|it| !main.contains(&it));
        for clue in &clues.found {
            let topic = probes.all[clue.probe].topic.as_str();
            // Beside another language, C is glue, such as the window that Flutter generates.
            let is_glue = clue.ecosystem == Some(Ecosystem::C)
                && !(main.is_empty() || main.contains(&Ecosystem::C));
            let is_incidental =
                is_glue || (is_stray && matches!(clue.proof, Proof::Import | Proof::Text));
            if !is_incidental && (!file.is_outer() || OUTER_TOPICS.contains(&topic)) {
                all[clue.probe].push((file, *clue));
            }
        }
    }
    for support in &mut all {
        let has = |proof| support.iter().any(|(_, clue)| clue.proof == proof);
        if !(has(Proof::DevPackage) && has(Proof::PackageImport)) {
            support.retain(|(_, clue)| clue.proof < Proof::DevPackage);
        }
        support.sort_by_cached_key(|(file, clue)| (clue.proof, file.folder_role, file.depth()));
    }
    all
}

/// Applies what probes say of each other.
fn settle<'a>(probes: &Probes, mut all: Vec<Support<'a>>) -> Vec<Support<'a>> {
    let first_found = |all: &[Support], values: &[String], asker: usize| {
        let is_it = |id: &usize| {
            *id != asker && !all[*id].is_empty() && values.contains(&probes.all[*id].value)
        };
        (!values.is_empty()).then(|| (0..all.len()).find(is_it))?
    };
    // Commands come last, since they depend on what else was found.
    let mut order: Vec<_> = probes.all.iter().enumerate().collect();
    order.sort_by_key(|(_, probe)| is_command(&probe.topic));
    for (id, probe) in order {
        if all[id].is_empty()
            && let Some(cause) = first_found(&all, &probe.implied_by, id)
        {
            all[id] = all[cause].clone();
        }
        let lacks = || !probe.with.is_empty() && first_found(&all, &probe.with, id).is_none();
        if !all[id].is_empty() && (lacks() || first_found(&all, &probe.unless, id).is_some()) {
            all[id].clear();
        }
    }
    all
}

/// The place, among the project's ecosystems, of the first that the clues belong to.
fn language_rank(support: &Support, ecosystems: &[Ecosystem]) -> usize {
    let position = |ecosystem| ecosystems.iter().position(|it| *it == ecosystem);
    let stated = support.iter().filter_map(|(file, clue)| {
        clue.ecosystem
            .or_else(|| manifest::ecosystem_of(file.name()))
    });
    let ranks = stated.map(|it| position(it).unwrap_or(usize::MAX));
    ranks.min().unwrap_or(0)
}

/// Lower is more important: the main language's first, then those proved in more ways.
fn importance(probe: &Probe, support: &Support, ecosystems: &[Ecosystem]) -> impl Ord + use<> {
    let language = language_rank(support, ecosystems);
    let depth = support.iter().map(|(file, _)| file.depth()).min();
    let mut proofs: Vec<_> = support.iter().map(|(_, clue)| clue.proof).collect();
    proofs.dedup();
    match is_command(&probe.topic) {
        true => (language, depth, Reverse(0)),
        false => (language, None, Reverse(proofs.len())),
    }
}

/// A command, as run from the project root. One in a subfolder counts only if it is the way to
/// work on a main part of the project, as in `backend/` and `frontend/`.
fn command(probe: &Probe, support: &Support, main: &[Ecosystem]) -> Option<Fact> {
    let (file, clue) = support.iter().min_by_key(|(file, _)| file.depth())?;
    let folder = file.folder();
    let folder = folder
        .strip_suffix("requirements/")
        .filter(|it| it.is_empty() || it.ends_with('/'))
        .unwrap_or(folder);
    let value = match folder.trim_end_matches('/') {
        "" => probe.value.clone(),
        _ if probe.value.contains(&file.path) => probe.value.clone(),
        folder => {
            let ecosystem = manifest::ecosystem_of(&file.path);
            let is_main = ecosystem.map_or(clue.proof == Proof::File, |it| main.contains(&it));
            let folder = shlex::try_quote(folder)
                .ok()
                .filter(|_| is_main && file.depth() <= 2)?;
            format!("cd {folder} && {}", probe.value)
        }
    };
    Some(Fact {
        topic: probe.topic.clone(),
        value,
        evidence: vec![evidence(file, clue.line)],
    })
}

fn fact(probe: &Probe, mut support: Support) -> Fact {
    // One piece of evidence of each kind says more than three of the same.
    support.dedup_by_key(|(_, clue)| clue.proof);
    support.dedup_by_key(|(file, _)| &file.path);
    let shown = support.iter().take(MAX_EVIDENCE);
    Fact {
        topic: probe.topic.clone(),
        value: probe.value.clone(),
        evidence: shown
            .map(|(file, clue)| evidence(file, clue.line))
            .collect(),
    }
}

/// The members that the outermost workspace manifests list.
fn members(files: &[Examined]) -> Vec<Fact> {
    let lists = || files.iter().filter(|(_, clues)| !clues.members.is_empty());
    let top = lists().map(|(file, _)| file.depth()).min();
    let mut facts: Vec<Fact> = Vec::new();
    for (file, clues) in lists().filter(|(file, _)| Some(file.depth()) == top) {
        for (member, line) in &clues.members {
            let value = format!(
                "{}{}",
                file.folder(),
                redact(member.trim_start_matches("./"))
            );
            if facts.len() < MAX_MEMBERS && facts.iter().all(|fact| fact.value != value) {
                facts.push(Fact {
                    topic: WORKSPACE.to_owned(),
                    value,
                    evidence: vec![evidence(file, *line)],
                });
            }
        }
    }
    facts
}

fn evidence(file: &File, line: usize) -> Evidence {
    Evidence {
        path: file.path.clone(),
        line,
    }
}
