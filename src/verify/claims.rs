//! What a spec holds a change to: its decisions, requirements, tasks and places, whoever wrote it.

use std::collections::HashSet;

use super::places::named_in;
use super::report::{Kind, Source};
use super::terms::{self, Term};
use super::words::Words;
use crate::codebase::Codebase;
use crate::document::{Decision, Progress, Stage};
use crate::review::{self, Document, Home, Id, Label, Part, Role, Spec, Vocabulary};
use crate::workspace::Project;

pub struct Claim {
    pub kind: Kind,
    pub id: String,
    /// The id by value, where `FR-001` is `FR-1`.
    pub number: Option<Id>,
    /// A decision's topic.
    pub topic: String,
    pub text: String,
    /// What else the spec says of it, for a reader.
    pub detail: String,
    pub source: Source,
    /// What the code must hold.
    pub terms: Vec<Term>,
    /// What its acceptance check names, which may be no more than an example.
    pub hints: Vec<Term>,
    /// Each of these must change.
    pub places: Vec<String>,
    /// Any of these may hold it.
    pub files: Vec<String>,
    pub left_out: Vec<String>,
    /// For a requirement, the index of the decision that it was written from.
    pub decision: Option<usize>,
    pub ticked: bool,
    /// A task that looks at its files, and need not change them.
    pub only_checks: bool,
    /// A place that nobody has confirmed.
    pub guessed: bool,
}

pub struct Claims<'a> {
    pub project: &'a Project,
    pub codebase: &'a Codebase,
    pub vocabulary: &'a Vocabulary,
    pub words: &'a Words,
}

impl Claim {
    fn new(kind: Kind, id: &str, text: &str, document: &Document, line: usize) -> Self {
        Self {
            kind,
            id: id.to_owned(),
            number: None,
            topic: String::new(),
            text: text.to_owned(),
            detail: String::new(),
            source: Source {
                path: document.path.clone(),
                line,
            },
            terms: Vec::new(),
            hints: Vec::new(),
            places: Vec::new(),
            files: Vec::new(),
            left_out: Vec::new(),
            decision: None,
            ticked: false,
            only_checks: false,
            guessed: false,
        }
    }

    /// Whether a mark or a reader means this one.
    pub fn is_called(&self, name: &str) -> bool {
        let by_value = |own: &Id| {
            let at = name.find(|c: char| c.is_ascii_digit());
            at.is_some_and(|at| *own == Id::new(&name[..at], &name[at..]))
        };
        let dashed = |text: &str| text.to_lowercase().replace(' ', "-");
        dashed(&self.id) == dashed(name)
            || (!self.topic.is_empty() && dashed(&self.topic) == dashed(name))
            || self.number.as_ref().is_some_and(by_value)
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.places.iter().chain(&self.files).chain(&self.left_out)
    }
}

impl Claims<'_> {
    /// Decisions, then requirements, tasks and files.
    pub fn of(&self, spec: &Spec) -> Vec<Claim> {
        let mut claims = Vec::new();
        if let Some((document, progress)) = spec.progress() {
            claims.extend(decisions(progress).map(|it| self.decision(it, document)));
        }
        self.requirements(spec, &mut claims);
        self.tasks(spec, &mut claims);
        self.files(spec, &mut claims);
        claims
    }

    fn paths_in(&self, spec: &Spec, text: &str) -> Vec<String> {
        let exists = |path: &str| self.project.root.join(path).exists();
        let mut paths = named_in(text, self.codebase, exists);
        let own = format!("{}/", spec.home.folder);
        let is_of_specs = |path: &str| {
            let folder = format!("{}/", path.trim_end_matches('/'));
            let is_note = path.ends_with(".md") || path.ends_with('/');
            path.starts_with(&own)
                || (!exists(path) && exists(&format!("{own}{path}")))
                || Home::roots(self.project)
                    .map(|(root, _)| format!("{root}/"))
                    .any(|root| {
                        root.starts_with(&folder) && exists(&root)
                            || is_note && path.starts_with(&root)
                    })
        };
        // Such as the `.cache/` that the program writes on a user's machine.
        let is_elsewhere = |path: &str| {
            let top = path.split('/').next().unwrap_or_default();
            let is_vague = path.contains('*') || path.ends_with('/') || path.ends_with(".md");
            is_vague && (path.starts_with('.') || path.ends_with(".md")) && !exists(top)
        };
        paths.retain(|path| !is_of_specs(path) && !is_elsewhere(path));
        paths
    }

    /// The terms of a text, without the names of files.
    fn terms(&self, text: &str) -> Vec<Term> {
        let mut terms = terms::terms(text, self.words);
        terms.retain(|term| match term {
            Term::Name(name) if name.contains('.') => !self.project.root.join(name).exists(),
            _ => true,
        });
        terms
    }

    fn decision(&self, decision: &Decision, document: &Document) -> Claim {
        let (id, text) = match decision.key() {
            id if id.is_empty() => (format!("line-{}", decision.line.0), decision.to_string()),
            id => (id, decision.to_string()),
        };
        let requirement = decision.requirement().unwrap_or_default();
        let acceptance = decision.acceptance().unwrap_or_default();
        let remarks = Vec::from_iter(decision.remarks().map(ToString::to_string)).join("\n");
        let mut terms = self.terms(&format!("{}\n{requirement}", decision.answer));
        if terms.is_empty() {
            terms.extend(terms::lone_number(
                &decision.topic,
                &decision.answer,
                self.words,
            ));
        }
        let question = decision.question().unwrap_or_default();
        Claim {
            topic: decision.topic.clone(),
            detail: [question, &remarks, requirement, acceptance].join("\n"),
            terms,
            hints: self.hints(acceptance),
            places: decision.places(),
            left_out: decision.left_out(),
            ..Claim::new(Kind::Decision, &id, &text, document, decision.line.0)
        }
    }

    /// An acceptance check's amounts are cases, as in "an entry that is 366 days old".
    fn hints(&self, acceptance: &str) -> Vec<Term> {
        let mut terms = self.terms(acceptance);
        terms.retain(|term| matches!(term, Term::Name(_) | Term::Status(_)));
        terms
    }

    fn requirements(&self, spec: &Spec, claims: &mut Vec<Claim>) {
        use review::Kind::{Criterion, Requirement, Story};
        let decided = claims.len();
        for document in spec.sound().filter(|it| it.role == Role::Requirements) {
            let items = &document.items;
            let has_requirements = items.iter().any(|item| item.kind == Requirement);
            let top = if has_requirements { Requirement } else { Story };
            // Kiro's tasks cite a requirement's numbered criteria, which then take its place.
            let is_part = |item: &review::Item| {
                let is_plain = item.id.as_ref().is_some_and(|id| id.family.is_empty());
                item.kind == Criterion
                    && is_plain
                    && item.parent.is_some_and(|at| items[at].kind == top)
            };
            let split: HashSet<_> = items
                .iter()
                .filter(|it| is_part(it))
                .map(|it| it.parent)
                .collect();
            for (index, item) in items.iter().enumerate() {
                if !(is_part(item) || (item.kind == top && !split.contains(&Some(index)))) {
                    continue;
                }
                let below = items[index + 1..]
                    .iter()
                    .take_while(|it| it.parent >= Some(index));
                let checks = Vec::from_iter(below.map(review::Item::text)).join("\n");
                let text = item.parts.first().unwrap_or(&item.name);
                let mut claim = Claim {
                    number: item.id.clone(),
                    hints: self.hints(&checks),
                    detail: checks,
                    files: self.paths_in(spec, text),
                    ..Claim::new(Kind::Requirement, &name_of(item), text, document, item.line)
                };
                // What a removed requirement names should be gone, and is not looked for.
                if Part::of(item) != Some(Part::Removed) {
                    claim.terms = self.terms(text);
                }
                let origin = item
                    .parts
                    .iter()
                    .find_map(|it| it.strip_prefix("Decision: "));
                claim.decision = claims[..decided].iter().position(|decision| {
                    origin.is_some_and(|it| it.starts_with(&format!("{}:", decision.topic)))
                });
                if let Some(decision) = claim.decision.map(|at| &claims[at]) {
                    let more = decision.terms.iter().filter(|it| !claim.terms.contains(it));
                    claim.terms.splice(..0, Vec::from_iter(more.cloned()));
                    claim.topic.clone_from(&decision.topic);
                    claim.places.clone_from(&decision.places);
                    claim.left_out.clone_from(&decision.left_out);
                }
                claims.push(claim);
            }
        }
    }

    /// A task and the requirements that it cites lend each other their files.
    fn tasks(&self, spec: &Spec, claims: &mut Vec<Claim>) {
        let label = Label::new(None);
        let numbers = claims.iter().filter_map(|claim| claim.number.as_ref());
        let ids = self
            .vocabulary
            .with_families(numbers.map(|id| id.family.clone()));
        let stated = claims.len();
        for document in spec.sound().filter(|it| it.role == Role::Tasks) {
            let tasks = document.items.iter().enumerate();
            for (index, item) in tasks.filter(|(_, it)| it.kind == review::Kind::Task) {
                let whole = item.text();
                let mut files = self.paths_in(spec, &whole);
                let next = document.items.get(index + 1);
                // A task that only heads others is done when they are.
                if files.is_empty()
                    && next.is_some_and(|it| it.parent == Some(index) && it.kind == item.kind)
                {
                    continue;
                }
                let mentions = ids.mentions(&whole, Some(&label));
                let is_cited = |claim: &Claim| {
                    let mut ids = mentions.iter().map(|mention| &mention.id);
                    claim
                        .number
                        .as_ref()
                        .is_some_and(|own| ids.any(|id| id.includes(own)))
                };
                let named = files.clone();
                for at in (0..stated)
                    .filter(|at| is_cited(&claims[*at]))
                    .collect::<Vec<_>>()
                {
                    if named.is_empty() {
                        files.extend(claims[at].places.iter().cloned());
                    }
                    for at in [Some(at), claims[at].decision].into_iter().flatten() {
                        claims[at].files.extend(named.iter().cloned());
                    }
                }
                let first = item.parts.first().map_or("", String::as_str);
                let text = first.trim_start_matches("[x]").trim_start_matches("[ ]");
                let text = text.trim_start_matches('*').trim();
                let mut words = text.split(' ').filter(|word| !word.starts_with('['));
                let verb = words.next().unwrap_or_default().trim_end_matches(':');
                claims.push(Claim {
                    number: item.id.clone(),
                    only_checks: self.words.checks.contains(&verb.to_lowercase()),
                    files,
                    ticked: item.done,
                    ..Claim::new(Kind::Task, &name_of(item), text, document, item.line)
                });
            }
        }
    }

    fn files(&self, spec: &Spec, claims: &mut Vec<Claim>) {
        let file = |path: &str, why: &str, document: &Document, line: usize| Claim {
            places: vec![path.to_owned()],
            ..Claim::new(Kind::File, path, why, document, line)
        };
        let mut files = Vec::new();
        if let Some((document, progress)) = spec.progress() {
            let entries = || progress.stages.iter().flat_map(|record| &record.places);
            for place in progress.places() {
                let entry = entries().rfind(|entry| entry.text.contains(&place.path));
                let line = entry.map_or(1, |entry| entry.line.0);
                files.push(Claim {
                    guessed: place.guessed,
                    ..file(&place.path, &place.why, document, line)
                });
            }
        }
        if files.is_empty() {
            for document in spec.sound().filter(|it| it.role == Role::Design) {
                let lists = document.prose().filter(|(block, item)| {
                    block.text.starts_with('`') && item.name.to_lowercase().starts_with("file")
                });
                for (block, _) in lists {
                    let path = self.paths_in(spec, &block.text).into_iter().next();
                    files.extend(path.map(|path| file(&path, "", document, block.line)));
                }
            }
        }
        if let Some((document, _)) = spec.progress() {
            for decision in claims.iter().filter(|claim| claim.kind == Kind::Decision) {
                let places = decision.places.iter();
                files.extend(
                    places.map(|it| file(it, &decision.topic, document, decision.source.line)),
                );
            }
        }
        // A guess is no plan once a decision has ruled it out.
        let left_out: HashSet<_> = claims.iter().flat_map(|it| it.left_out.clone()).collect();
        let mut seen = HashSet::new();
        files.retain(|it| !(it.guessed && left_out.contains(&it.id)) && seen.insert(it.id.clone()));
        claims.extend(files);
    }
}

/// The decisions about the product. Those of the other stages are about how to work.
fn decisions(progress: &Progress) -> impl Iterator<Item = &Decision> {
    let stages = progress.stages.iter();
    let built =
        stages.filter(|it| matches!(it.stage, Stage::Goal | Stage::Requirements | Stage::Design));
    (progress.unstaged.iter()).chain(built.flat_map(|record| &record.decisions))
}

fn name_of(item: &review::Item) -> String {
    match item.name.as_str() {
        "" => format!("line-{}", item.line),
        name => name.to_owned(),
    }
}
