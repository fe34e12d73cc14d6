//! `unknown-reference` and `uncovered-requirement`: the two directions of tracing.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use regex::Regex;

use super::finding::MAX_PER_BLOCK;
use super::{Finding, Notes, Place, Rule};
use crate::review::home::Role;
use crate::review::id::{Id, Mention};
use crate::review::item::{Item, Kind};
use crate::review::read::{Block, Document, Spec};
use crate::review::vocabulary::{Vocabulary, prose};

/// The families that Kiro and Spec Kit define by a heading in words, which may be in any language.
const HEADINGS: [&str; 2] = ["", "US"];

/// A finished spec with more uncited requirements than this gets one finding for them all.
const MAX_FOR_FINISHED: usize = 2;

/// How often one unknown id is reported in one document.
const MAX_PER_ID: usize = 3;

pub fn check(spec: &Spec, vocabulary: &Vocabulary, notes: &mut Notes) {
    let sources: Vec<_> = spec
        .sound()
        .filter(|document| document.role == Role::Requirements)
        .collect();
    // OpenSpec's requirements have names, which nothing cites.
    if sources.is_empty() || !spec.is_whole(Role::Requirements) || spec.home.is_openspec() {
        return;
    }
    let mut trace = Trace::new(&sources, vocabulary);
    for document in spec.sound().filter(|document| {
        matches!(
            document.role,
            Role::Requirements | Role::Design | Role::Tasks
        )
    }) {
        for (block, item) in document.prose() {
            trace.follow(document, block, item, notes);
        }
    }
    let mut plans = spec.sound().filter(|document| document.role == Role::Tasks);
    if let Some(plan) = plans.next().filter(|_| spec.is_active()) {
        report_uncovered(
            &trace.uncovered(plan.basis().is_some()),
            spec.is_built(),
            notes,
        );
    }
}

fn report_uncovered(uncovered: &[&Defined], is_built: bool, notes: &mut Notes) {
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

struct Defined<'s> {
    id: &'s Id,
    item: &'s Item,
    document: &'s Document,
}

struct Trace<'s> {
    vocabulary: &'s Vocabulary,
    sources: &'s [&'s Document],
    /// By id, so that an id's parts follow it and a range is a slice.
    defined: Vec<Defined<'s>>,
    /// The ids of lines that could not be read, which are reported as such.
    unread: HashSet<&'s Id>,
    /// Families that the requirements use in a form that is not read.
    unread_families: HashSet<String>,
    label: Option<Regex>,
    /// How often each document has cited each unknown id.
    reported: HashMap<(String, Id), usize>,
    /// The slices of `defined` that tasks name.
    covered: Vec<Range<usize>>,
    /// The families that tasks cite as a habit, with a label and a colon.
    traced: HashSet<String>,
    /// Requirements with the criteria or stories that they name as their own.
    links: Vec<(&'s Id, Range<usize>)>,
}

impl<'s> Trace<'s> {
    fn new(sources: &'s [&'s Document], vocabulary: &'s Vocabulary) -> Self {
        let mut defined = Vec::new();
        for &document in sources {
            let items = document.items.iter();
            defined.extend(items.filter_map(|item| {
                Some(Defined {
                    id: item.id.as_ref()?,
                    item,
                    document,
                })
            }));
        }
        defined.sort_by_key(|defined| defined.id);
        let numbered = defined
            .iter()
            .find(|defined| defined.id.family.is_empty() && defined.item.kind == Kind::Requirement);
        let mut trace = Self {
            vocabulary,
            sources,
            label: vocabulary
                .ids
                .label(numbered.map(|defined| defined.item.name.as_str())),
            defined,
            unread: sources
                .iter()
                .flat_map(|document| &document.unread)
                .filter_map(|unread| unread.id.as_ref())
                .collect(),
            unread_families: HashSet::new(),
            reported: HashMap::new(),
            covered: Vec::new(),
            traced: HashSet::new(),
            links: Vec::new(),
        };
        let blocks = sources
            .iter()
            .flat_map(|document| document.prose())
            .filter(|(_, item)| item.kind == Kind::Text);
        let used = blocks
            .flat_map(|(block, _)| vocabulary.ids.mentions(&prose(&block.text), None))
            .map(|mention| mention.id.family);
        trace.unread_families = used
            .chain(HEADINGS.map(str::to_owned))
            .filter(|family| trace.family(family).is_empty())
            .collect();
        trace
    }

    fn family(&self, family: &str) -> Range<usize> {
        let start = self
            .defined
            .partition_point(|defined| defined.id.family.as_str() < family);
        start
            ..self
                .defined
                .partition_point(|defined| defined.id.family.as_str() <= family)
    }

    /// The items that `id` stands for: itself with its parts, or else the item that it is a part
    /// of, if that has no numbered parts to compare it with.
    fn find(&self, id: &Id) -> Option<Range<usize>> {
        let parts = |id: &Id| {
            let start = self.defined.partition_point(|defined| defined.id < id);
            start..start + self.defined[start..].partition_point(|defined| id.includes(defined.id))
        };
        let whole = || {
            Some(parts(&id.whole()?))
                .filter(|whole| whole.len() == 1 && self.defined[whole.start].id.includes(id))
        };
        Some(parts(id)).filter(|own| !own.is_empty()).or_else(whole)
    }

    fn resolve(&self, mention: &Mention) -> Option<Range<usize>> {
        let as_range = mention
            .as_range()
            .and_then(|(first, last)| Some(self.find(&first)?.start..self.find(&last)?.end));
        let exact = self
            .defined
            .binary_search_by_key(&&mention.id, |defined| defined.id)
            .is_ok();
        as_range
            .filter(|_| !exact)
            .or_else(|| self.find(&mention.id))
    }

    fn follow(&mut self, document: &Document, block: &Block, item: &'s Item, notes: &mut Notes) {
        let is_plan = document.role == Role::Tasks;
        let mut previous: Option<Range<usize>> = None;
        let mut unknown = Vec::new();
        for mention in self
            .vocabulary
            .ids
            .mentions(&prose(&block.text), self.label.as_ref())
        {
            let found = self.resolve(&mention);
            let start = previous
                .filter(|_| mention.ends_range)
                .map(|previous| previous.start);
            previous = found.clone();
            match found.map(|found| start.unwrap_or(found.start).min(found.start)..found.end) {
                Some(found) if is_plan => {
                    self.traced
                        .extend(mention.labelled.then_some(mention.id.family));
                    self.covered.push(found);
                }
                Some(found) => self.links.extend(
                    item.id
                        .as_ref()
                        .filter(|id| id.family != mention.id.family)
                        .map(|id| (id, found)),
                ),
                None if mention.cited && !self.unread.contains(&mention.id) => {
                    unknown.push(mention)
                }
                None => {}
            }
        }
        for mention in unknown.iter().take(MAX_PER_BLOCK) {
            self.unknown(document, block, mention, notes);
        }
        let cites_all = |(label, rest): (&str, &str)| {
            label.eq_ignore_ascii_case("requirements")
                && self.vocabulary.words.everything.starts(rest)
        };
        if is_plan && block.text.split_once(": ").is_some_and(cites_all) {
            self.covered.push(0..self.defined.len());
        }
    }

    fn unknown(
        &mut self,
        document: &Document,
        block: &Block,
        mention: &Mention,
        notes: &mut Notes,
    ) {
        let (family, written) = (&mention.id.family, &mention.written);
        let source = self.sources[0].path.rsplit('/').next().unwrap_or_default();
        let place = || Place::of(document, block, written);
        if self.unread_families.contains(family) {
            // Said once for a family.
            if document.role == Role::Tasks && self.traced.insert(family.clone()) {
                let message = format!(
                    "`{written}` cannot be looked up: {source} has no such ids in a form that is read"
                );
                let hint = "Start each requirement's heading, list item or table row with its id.";
                notes.add(
                    document,
                    Finding::new(Rule::UnreadableItem, place(), message, hint),
                );
            }
            return;
        }
        let known = &self.defined[self.family(family)];
        let times = self
            .reported
            .entry((document.path.clone(), mention.id.clone()))
            .or_default();
        *times += 1;
        // In brackets, an id of a family that this spec lacks is some other numbering.
        if *times > MAX_PER_ID || (known.is_empty() && !mention.labelled) {
            return;
        }
        let hint = match (known.first(), known.last()) {
            (Some(first), Some(last)) if known.len() > 1 => {
                format!(
                    "Cite one that exists ({} to {}), or add it to {source}.",
                    first.item.name, last.item.name
                )
            }
            _ => format!("Cite one that exists, or add it to {source}."),
        };
        notes.add(
            document,
            Finding::new(
                Rule::UnknownReference,
                place(),
                format!("`{written}` is not defined in {source}"),
                hint,
            ),
        );
    }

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
            is_ours
                || self.traced.contains(family)
                || 2 * (named[all.end] - named[all.start]) >= all.len()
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
