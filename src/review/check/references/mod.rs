//! `unknown-reference` and `uncovered-requirement`: the two directions of tracing.

mod coverage;
mod sentences;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::finding::MAX_PER_BLOCK;
use super::{Finding, Notes, Place, Rule};
use crate::id::Written;
use crate::review::home::Role;
use crate::review::id::{Id, IdSyntax, Label, Mention};
use crate::review::item::{Item, Kind};
use crate::review::read::{Block, Document, Spec};
use crate::review::vocabulary::{Vocabulary, prose};

/// The families that Kiro and Spec Kit define by a heading in words, which may be in any language.
const HEADINGS: [&str; 2] = ["", "US"];

/// How often one unknown id is reported in one document.
const MAX_PER_ID: usize = 3;

pub fn check(spec: &Spec, vocabulary: &Vocabulary, notes: &mut Notes) {
    let sources: Vec<_> = spec
        .sound()
        .filter(|document| document.role == Role::Requirements)
        .collect();
    // OpenSpec's requirements have names, which nothing cites.
    if sources.is_empty() || !spec.is_whole(Role::Requirements) || spec.home.format.is_openspec() {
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
    let plans = Vec::from_iter(spec.sound().filter(|document| document.role == Role::Tasks));
    if !plans.is_empty() && spec.is_active() {
        coverage::check(&trace, &plans, spec.is_built(), notes);
    }
}

struct Defined<'s> {
    id: &'s Id,
    item: &'s Item,
    document: &'s Document,
}

impl Defined<'_> {
    /// Its family, as the document spells it.
    fn prefix(&self) -> String {
        let written = Written::in_any_case(&self.item.name);
        let own = written.filter(|it| it.family() == self.id.family);
        own.map_or(&*self.id.family, |it| it.spelling()).to_owned()
    }
}

struct Trace<'s> {
    vocabulary: &'s Vocabulary,
    sources: &'s [&'s Document],
    /// By id, so that an id's parts follow it and a range is a slice.
    defined: Vec<Defined<'s>>,
    /// The ids of lines that could not be read, which are reported as such.
    unread: HashSet<Id>,
    /// The first line of the requirements that each id opens, whether or not as an item.
    openings: OnceCell<HashMap<Id, (&'s Document, usize)>>,
    /// Families that the requirements use in a form that is not read.
    unread_families: HashSet<String>,
    /// With the families that these requirements use.
    ids: IdSyntax,
    label: Label,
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
            label: Label::new(numbered.map(|defined| defined.item.name.as_str())),
            ids: vocabulary.with_families(defined.iter().map(Defined::prefix)),
            defined,
            unread: sources
                .iter()
                .flat_map(|document| &document.unread)
                .filter_map(|unread| unread.id.clone())
                .collect(),
            openings: OnceCell::new(),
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
        let is_task = item.kind == Kind::Task;
        let text = match is_task {
            true => prose(&sentences::with_plain_ids(&block.text, &self.ids)),
            false => prose(&block.text),
        };
        let mut mentions = self.ids.mentions(&text, Some(&self.label));
        if let Some(subject) = mentions.first_mut() {
            subject.cited |= document.citations.binary_search(&block.line).is_ok();
        }
        for mention in mentions {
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
                None if self.unread.contains(&mention.id) => {}
                None if mention.cited || (is_task && sentences::is_ours(&mention, &text)) => {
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

    /// Where an id that is not defined opens a line all the same. It is struck out, or laid out in
    /// a way that the reader does not know, and either way citing it must not fail a commit.
    fn passed_over(&self, id: &Id) -> Option<(&'s Document, usize)> {
        let ids = &self.ids;
        let openings = self.openings.get_or_init(|| {
            let mut openings = HashMap::new();
            for &source in self.sources {
                let is_citation = |line: &usize| source.citations.binary_search(line).is_ok();
                for (line, text) in source.prose_lines().filter(|(line, _)| !is_citation(line)) {
                    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
                    let dotted = || {
                        let (number, _) =
                            crate::id::number(text).filter(|it| it.0.contains('.'))?;
                        Some(Id::new("", number))
                    };
                    if let Some(id) = ids.opening(text).map(|it| it.id).or_else(dotted) {
                        openings.entry(id).or_insert((source, line));
                    }
                }
            }
            openings
        });
        openings.get(id).copied()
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
        // A wrapped line may start with the very citation.
        let is_elsewhere = |(source, line): &(&Document, usize)| {
            source.path != document.path || *line != place().line
        };
        if let Some((source, line)) = self.passed_over(&mention.id).filter(is_elsewhere) {
            if !source.line(line).contains("~~") {
                let message = format!("`{written}` is cited, but this line is not read as an item");
                let hint = "Make it a list item, a heading or a table row of its own.";
                let place = Place::at(source, line);
                notes.add(
                    source,
                    Finding::new(Rule::UnreadableItem, place, message, hint),
                );
            }
            self.unread.insert(mention.id.clone());
            return;
        }
        if self.unread_families.contains(family) {
            // Said once for a family.
            if document.role == Role::Tasks && mention.cited && self.traced.insert(family.clone()) {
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
        let message = format!("`{written}` is not defined in {source}");
        let mut finding = Finding::new(Rule::UnknownReference, place(), message, hint);
        finding.doubtful = !mention.cited;
        notes.add(document, finding);
    }
}
