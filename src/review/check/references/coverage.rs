//! `uncovered-requirement`: the requirements that no task leads to.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::{Defined, Trace};
use crate::review::check::{Finding, Notes, Place, Rule};
use crate::review::id::Id;
use crate::review::item::Kind;
use crate::review::read::Document;

/// A finished spec with more uncited requirements than this gets one finding for them all.
const MAX_FOR_FINISHED: usize = 2;

/// A shorter word says little, and the letters past the longer count are mostly an ending.
const MIN_LETTERS: usize = 4;
const STEM_LETTERS: usize = 6;

/// How much of a requirement's words one task must have to speak of it.
const MIN_SHARE: f64 = 0.4;

pub fn check(trace: &Trace, plans: &[&Document], is_built: bool, notes: &mut Notes) {
    let is_ours = plans.iter().any(|plan| plan.basis().is_some());
    let mut uncovered = trace.uncovered(is_ours);
    if !is_ours && !uncovered.is_empty() {
        let done = Done::of(plans, &trace.defined);
        uncovered.retain(|requirement| !done.speaks_of(requirement));
    }
    report(&uncovered, is_built, notes);
}

/// What the ticked tasks say. Other tools' plans often build a requirement without citing it, and
/// once that is done the missing id helps nobody.
struct Done {
    /// Each stem, with the tasks that use it.
    tasks: HashMap<String, Vec<usize>>,
    /// Stems such as `system` and `shall`, which tell no requirement from another.
    common: HashSet<String>,
}

impl Done {
    fn of(plans: &[&Document], defined: &[Defined]) -> Self {
        let mut tasks: HashMap<String, Vec<usize>> = HashMap::new();
        let items = plans.iter().flat_map(|plan| &plan.items);
        for (index, task) in items.enumerate().filter(|(_, it)| it.done) {
            for stem in stems(&task.text()) {
                tasks.entry(stem).or_default().push(index);
            }
        }
        let requirements = defined
            .iter()
            .filter(|it| it.item.kind == Kind::Requirement);
        let most = (requirements.clone().count() / 2).max(2);
        let mut uses: HashMap<String, usize> = HashMap::new();
        for stem in requirements.flat_map(Defined::stems) {
            *uses.entry(stem).or_default() += 1;
        }
        uses.retain(|_, count| *count > most);
        Self {
            tasks,
            common: uses.into_keys().collect(),
        }
    }

    /// Whether one task has enough of the requirement's own words. The fewer tasks use a word, the
    /// more it weighs, so that the one which none uses is not outvoted by `file` and `with`.
    fn speaks_of(&self, requirement: &Defined) -> bool {
        let mut whole = 0.0;
        let mut shared: HashMap<usize, f64> = HashMap::new();
        for stem in requirement
            .stems()
            .iter()
            .filter(|it| !self.common.contains(*it))
        {
            let tasks = self.tasks.get(stem).map_or(&[][..], Vec::as_slice);
            let weight = 1.0 / (tasks.len().max(1) as f64).sqrt();
            whole += weight;
            for task in tasks {
                *shared.entry(*task).or_default() += weight;
            }
        }
        shared
            .into_values()
            .any(|weight| weight > MIN_SHARE * whole)
    }
}

impl Defined<'_> {
    /// Those of its statement, without a table's further cells.
    fn stems(&self) -> BTreeSet<String> {
        let statement = self
            .item
            .parts
            .first()
            .and_then(|it| it.split(" | ").next());
        stems(statement.unwrap_or_default())
    }
}

fn stems(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| word.chars().count() >= MIN_LETTERS)
        .map(|word| {
            word.to_lowercase()
                .trim_end_matches('s')
                .chars()
                .take(STEM_LETTERS)
                .collect()
        })
        .collect()
}

fn report(uncovered: &[&Defined], is_built: bool, notes: &mut Notes) {
    let is_heard = |it: &&&Defined| {
        !it.document
            .silences
            .covers(Rule::UncoveredRequirement, it.item.line)
    };
    let uncovered: Vec<_> = uncovered.iter().filter(is_heard).collect();
    let size = if is_built && uncovered.len() > MAX_FOR_FINISHED {
        uncovered.len()
    } else {
        1
    };
    for group in uncovered.chunks(size) {
        let names: Vec<_> = group
            .iter()
            .map(|it| format!("`{}`", it.item.name))
            .collect();
        let (message, hint) = match is_built {
            true => (
                format!("every task is done, and none cites {}", names.join(", ")),
                "Check that it was built, and cite it in the task that did the work.",
            ),
            false => (
                format!("no task cites {}", names.join(", ")),
                "Add a task for it, or cite it in the task that does the work.",
            ),
        };
        let Defined { document, item, .. } = group[0];
        notes.add(
            document,
            Finding::new(
                Rule::UncoveredRequirement,
                Place::at(document, item.line),
                message,
                hint,
            ),
        );
    }
}

impl<'s> Trace<'s> {
    /// Only where tasks cite requirements at all: Spec Kit's name user stories instead. Our own
    /// plans always do.
    fn uncovered(&self, is_ours: bool) -> Vec<&Defined<'s>> {
        // How many of the items before each place are named, which answers for any slice at once.
        let mut opened = vec![0_isize; self.defined.len() + 1];
        for slice in self.covered.iter().filter(|slice| !slice.is_empty()) {
            opened[slice.start] += 1;
            opened[slice.end] -= 1;
        }
        let (mut open, mut named) = (0, vec![0]);
        for (index, change) in opened.iter().enumerate() {
            open += change;
            named.push(named[index] + usize::from(open > 0));
        }
        let any = |slice: Range<usize>| named[slice.end] > named[slice.start];
        let mut reached: HashSet<&Id> = self
            .links
            .iter()
            .filter(|(_, slice)| any(slice.clone()))
            .map(|(id, _)| *id)
            .collect();
        for (index, Defined { item, document, .. }) in self.defined.iter().enumerate() {
            let parent = item.parent.filter(|_| any(index..index + 1));
            reached.extend(parent.and_then(|parent| document.items[parent].id.as_ref()));
        }
        let is_traced = |family: &str| {
            let all = self.family(family);
            // A plan cites a family if it names half of it, or a fifth and with a label.
            let share = if self.traced.contains(family) { 5 } else { 2 };
            is_ours || share * (named[all.end] - named[all.start]) >= all.len()
        };
        // Stories and requirements say the same twice, so tasks need to trace only one of them.
        let by_requirement = self
            .defined
            .iter()
            .any(|it| it.item.kind == Kind::Requirement && is_traced(&it.id.family));
        let kind = if by_requirement {
            Kind::Requirement
        } else {
            Kind::Story
        };
        let needs_task = |it: &&Defined| {
            let is_exempt = !is_ours && self.vocabulary.words.cross_cutting.contains(&it.id.family);
            it.item.kind == kind && is_traced(&it.id.family) && !is_exempt
        };
        let is_covered =
            |it: &&Defined| reached.contains(it.id) || self.find(it.id).is_some_and(any);
        self.defined
            .iter()
            .filter(needs_task)
            .filter(|it| !is_covered(it))
            .collect()
    }
}
