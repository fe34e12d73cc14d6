//! `delta-mismatch`: where an OpenSpec change does not fit the spec that it changes.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::{Context, Finding, Notes, Place, Rule};
use crate::error::{Result, nearest};
use crate::review::delta::{self, Part};
use crate::review::read::{Document, Spec};
use crate::review::vocabulary::Vocabulary;
use crate::workspace::home::Format;

/// The specs that deltas change, by file. Many deltas change the same one, and it is checked itself
/// after them, so it is kept until then.
#[derive(Default)]
pub struct Bases(Mutex<HashMap<String, Arc<Document>>>);

impl Bases {
    fn get(&self, file: &str, read: impl FnOnce() -> Option<Document>) -> Option<Arc<Document>> {
        if let Some(known) = self.0.lock().ok()?.get(file) {
            return Some(Arc::clone(known));
        }
        let document = Arc::new(read()?);
        self.0
            .lock()
            .ok()?
            .insert(file.to_owned(), Arc::clone(&document));
        Some(document)
    }

    pub fn take(&self, file: &str) -> Option<Document> {
        Arc::into_inner(self.0.lock().ok()?.remove(file)?)
    }
}

pub fn check(context: &Context, spec: &Spec, bases: &Bases, notes: &mut Notes) -> Result<()> {
    let vocabulary = context.vocabulary()?;
    for document in spec.sound().filter(|_| context.wants(Rule::DeltaMismatch)) {
        let Some((_, file)) = spec.home.changed_by(&document.path) else {
            continue;
        };
        let base = bases.get(&file, || {
            delta::base(&context.version, &spec.home, &document.path, vocabulary)
        });
        // A spec that cannot be read is reported by its own check.
        if base.is_none() && context.version.has(&file)? {
            continue;
        }
        let comparison = Comparison {
            context,
            vocabulary,
            spec,
            delta: document,
            base: base.as_deref(),
            file: &file,
            planned: OnceCell::new(),
        };
        for finding in comparison.findings() {
            notes.add(document, finding);
        }
    }
    Ok(())
}

struct Comparison<'a> {
    context: &'a Context<'a>,
    vocabulary: &'a Vocabulary,
    spec: &'a Spec,
    delta: &'a Document,
    /// `None` for a new capability.
    base: Option<&'a Document>,
    file: &'a str,
    /// The requirements that other changes will bring, which this one may build on.
    planned: OnceCell<HashSet<String>>,
}

impl Comparison<'_> {
    fn findings(&self) -> Vec<Finding> {
        let (renames, alone) = delta::renames(self.delta);
        let mut findings = Vec::from_iter(alone.into_iter().map(|line| {
            let hint = "Write each `FROM:` line with its `TO:` line below it.";
            self.finding(line, "this rename lacks its other half".to_owned(), hint)
        }));
        // Where the spec has the new name, the change was applied already.
        for rename in renames.iter().filter(|it| self.existing(it.to).is_none()) {
            findings.extend(self.missing(rename.from, Part::Renamed, rename.line));
        }
        for (index, item) in self
            .delta
            .requirements()
            .filter(|(_, it)| !it.name.is_empty())
        {
            let name = delta::former_name(&renames, &item.name);
            let existing = self.existing(name).or_else(|| self.existing(&item.name));
            findings.extend(match (Part::of(item), existing) {
                (Some(Part::Modified), Some((base, at))) => self.lost_scenarios(index, base, at),
                (Some(part @ (Part::Modified | Part::Removed)), None) if name == item.name => {
                    self.missing(name, part, item.line)
                }
                (Some(Part::Added), Some((base, at)))
                    if name == item.name && base.items[at].parts != item.parts =>
                {
                    let message = format!("`{name}` is ADDED, but {} has it already", self.file);
                    let hint = "Move it under `## MODIFIED Requirements`, or give it another name.";
                    Some(
                        self.finding(item.line, message, hint)
                            .related(Place::at(base, base.items[at].line)),
                    )
                }
                (None, _) => {
                    let message = format!(
                        "`{}` stands in no part of the delta, so it changes nothing",
                        item.name
                    );
                    let hint =
                        "Put it under `## ADDED Requirements` or `## MODIFIED Requirements`.";
                    Some(self.finding(item.line, message, hint))
                }
                _ => None,
            });
        }
        findings
    }

    fn existing(&self, name: &str) -> Option<(&Document, usize)> {
        let base = self.base?;
        Some((base, base.requirement(name)?.0))
    }

    fn lost_scenarios(&self, index: usize, base: &Document, at: usize) -> Option<Finding> {
        let kept: HashSet<_> = self.delta.scenarios(index).map(|it| &it.name).collect();
        let lost: Vec<_> = base
            .scenarios(at)
            .filter(|it| !kept.contains(&it.name))
            .collect();
        let place = Place::at(base, lost.first()?.line);
        let names: Vec<_> = lost.iter().map(|it| format!("`{}`", it.name)).collect();
        let item = &self.delta.items[index];
        let noun = if lost.len() == 1 {
            "scenario"
        } else {
            "scenarios"
        };
        let message = format!(
            "MODIFIED `{}` leaves out the {noun} {}",
            item.name,
            names.join(", ")
        );
        let hint = "A MODIFIED requirement replaces the old one whole. Copy in each scenario that should stay.";
        Some(self.finding(item.line, message, hint).related(place))
    }

    fn missing(&self, name: &str, part: Part, line: usize) -> Option<Finding> {
        if self.existing(name).is_some()
            || self
                .planned
                .get_or_init(|| self.read_planned())
                .contains(name)
        {
            return None;
        }
        let names = self.base.into_iter().flat_map(Document::requirements);
        let hint = match (nearest(name, names.map(|(_, it)| it.name.as_str())), part) {
            (Some(near), _) => format!("Did you mean `{near}`?"),
            (None, Part::Modified) => {
                "Use the spec's name for it, or move it under `## ADDED Requirements`.".to_owned()
            }
            (None, _) => "Use the spec's name for it, or delete this entry.".to_owned(),
        };
        let lack = if self.base.is_some() {
            "has no such requirement"
        } else {
            "does not exist"
        };
        Some(self.finding(
            line,
            format!("`{name}` is {part}, but {} {lack}", self.file),
            &hint,
        ))
    }

    fn read_planned(&self) -> HashSet<String> {
        let (version, own) = (&self.context.version, &self.spec.home);
        let mut planned = HashSet::new();
        for home in version.homes().into_iter().flatten() {
            let path = format!("{}/{}", home.folder, own.file(&self.delta.path));
            let is_other = home.format == Format::OpenSpecChange && home != *own;
            let source = is_other
                .then(|| version.text(&path).ok().flatten())
                .flatten();
            let Some(Ok(other)) =
                source.map(|it| Document::read(&home, &path, it, self.vocabulary))
            else {
                continue;
            };
            let added = other
                .requirements()
                .filter(|(_, it)| Part::of(it) == Some(Part::Added));
            planned.extend(added.map(|(_, it)| it.name.clone()));
            planned.extend(delta::renames(&other).0.iter().map(|it| it.to.to_owned()));
        }
        planned
    }

    fn finding(&self, line: usize, message: String, hint: &str) -> Finding {
        Finding::new(
            Rule::DeltaMismatch,
            Place::at(self.delta, line),
            message,
            hint,
        )
    }
}
