//! What a document's template is given. `docs/documents.md` lists the names.

use serde::Serialize;

use super::Order;
use super::choices::{Approach, Decision, Source};
use super::lookup::{Link, Usage};
use super::places::{self, Site};
use super::prose::{code, one_line};
use super::research::Research;
use super::work::{Task, Work};
use crate::codebase::Role;
use crate::document::{Entry, Ledger, Origin, Stage, StageRecord, escape};
use crate::error::Result;
use crate::id::Written;

#[derive(Serialize)]
pub(super) struct Material {
    name: String,
    summary: String,
    decisions: Vec<Decision>,
    approaches: Vec<Approach>,
    places: Vec<Place>,
    named: Vec<Named>,
    /// Not `tasks`, which a team's template may have as a macro.
    work: Vec<Task>,
    found: Vec<Fact>,
    in_use: Vec<Usage>,
    #[serde(flatten)]
    research: Research,
    out_of_scope: Vec<String>,
    open_questions: Vec<String>,
    guards: Vec<String>,
    /// The files to change.
    paths: Vec<String>,
    links: Vec<Link>,
    /// The ids of the requirements that people wrote.
    written_ids: Vec<String>,
}

#[derive(Serialize)]
struct Place {
    path: String,
    why: String,
    new: bool,
    guessed: bool,
    role: Option<Role>,
    line: String,
}

/// A file that the user's own words name, and that is no place.
#[derive(Serialize)]
struct Named {
    path: String,
    /// Empty for the goal.
    topic: String,
}

#[derive(Serialize)]
struct Fact {
    key: String,
    label: String,
    line: String,
}

impl Material {
    /// Marks in `ledger` the items that are to stay as they were written.
    pub fn gather(order: &Order, template: &str, ledger: &mut Ledger) -> Result<Self> {
        // A pitch stands apart, and a stage under way has decided nothing yet.
        let records: Vec<_> = (order.progress.stages.iter())
            .filter(|record| (record.stage == Stage::Idea) == (order.stage == Stage::Idea))
            .filter(|record| record.is_confirmed())
            .collect();
        let entries = |list: fn(&StageRecord) -> &Vec<Entry>| {
            let entries = records.iter().flat_map(|record| list(record));
            entries.map(|entry| one_line(&entry.text)).collect()
        };
        let mut decisions = decisions(order, &records);
        let approaches = records.iter().filter_map(|it| Approach::new(order, it));
        let approaches: Vec<_> = approaches.collect();
        let written_ids = written_ids(order, &decisions);
        keep_items(order, ledger, &mut decisions, &approaches);

        let sites = places::gather(&records);
        let structure = approaches.iter().filter(|approach| approach.is_structure());
        let structure: String = structure.map(|it| it.description.as_str()).collect();
        let paths = match sites.is_empty() {
            true => order.lookup.closest(&structure),
            false => sites.iter().map(|site| site.place.path.clone()).collect(),
        };
        let picked = decisions.iter().filter(|decision| !decision.own_words);
        let picked: Vec<_> = picked.map(|it| (&*it.topic, &*it.answer)).collect();
        let mut links = order.lookup.links(&structure, &picked);
        if links.iter().any(|link| !paths.contains(&link.from)) {
            links.clear();
        }
        let work = Work {
            goal: order.progress.goal.as_deref().unwrap_or_default(),
            decisions: &decisions,
            approaches: &approaches,
            sites: &sites,
            codebase: order.codebase,
        };
        // Beside places that someone has confirmed, a guess is not worth studying.
        let firm = sites.iter().filter(|site| !site.place.guessed);
        let firm: Vec<_> = firm.map(|site| site.place.path.clone()).collect();
        let named = named(order, &decisions, &paths);
        let mut studied = if firm.is_empty() { paths.clone() } else { firm };
        studied.extend(named.iter().map(|it| it.path.clone()));
        let record = order.progress.stage(order.stage);
        let summary = record.and_then(|record| record.summary.as_deref());
        Ok(Self {
            name: order.name.to_owned(),
            summary: one_line(summary.unwrap_or_default()),
            work: work.tasks(),
            found: facts(&records),
            in_use: order.lookup.in_use(),
            research: Research::of(order, template, &records, &studied)?,
            named,
            out_of_scope: entries(|record| &record.out_of_scope),
            open_questions: entries(|record| &record.open_questions),
            guards: entries(|record| &record.guards),
            paths: paths.iter().map(|path| code(path)).collect(),
            places: sites.into_iter().map(place).collect(),
            links,
            written_ids,
            decisions,
            approaches,
        })
    }
}

fn place(Site { place, role }: Site) -> Place {
    Place {
        guessed: place.guessed,
        line: one_line(&place.to_string()),
        role,
        new: place.new,
        path: place.path,
        why: place.why,
    }
}

fn named(order: &Order, decisions: &[Decision], places: &[String]) -> Vec<Named> {
    let goal = ("", order.progress.goal.clone().unwrap_or_default());
    let typed = decisions.iter().map(|decision| {
        let answer = decision.own_words.then_some(&decision.answer);
        let words: Vec<_> = answer
            .into_iter()
            .chain(&decision.details)
            .cloned()
            .collect();
        (decision.topic.as_str(), words.join(" "))
    });
    let is_left_out = |path: &String| decisions.iter().any(|it| it.left_out.contains(path));
    let mut named: Vec<Named> = Vec::new();
    for (topic, words) in std::iter::once(goal).chain(typed) {
        for path in order.codebase.files_named(&words) {
            let is_new = !places.contains(&path) && named.iter().all(|it| it.path != path);
            if is_new && !is_left_out(&path) {
                let topic = topic.to_owned();
                named.push(Named { path, topic });
            }
        }
    }
    named
}

/// Each has a key of its own, since a document holds one item for a key.
fn decisions(order: &Order, records: &[&StageRecord]) -> Vec<Decision> {
    let mut decisions: Vec<Decision> = Vec::new();
    for record in records {
        for made in record.decisions.iter().filter(|it| !it.answer.is_empty()) {
            let mut decision = Decision::new(order, record.stage, made);
            if decisions.iter().any(|other| other.key == decision.key) {
                decision.key = format!("{} {}", decision.key, decision.answer);
            }
            let ledger = order.requirements.and_then(|it| it.ledger.as_ref());
            let cited = ledger.and_then(|ledger| ledger.cited(&decision.key));
            cited.unwrap_or_default().clone_into(&mut decision.cited);
            decisions.push(decision);
        }
    }
    decisions
}

fn facts(records: &[&StageRecord]) -> Vec<Fact> {
    let mut facts: Vec<Fact> = Vec::new();
    for (fact, entry) in records.iter().flat_map(|record| record.fact_lines()) {
        let line = one_line(&entry.text);
        let stands_alone = fact.label.is_empty() || fact.label == crate::document::FactLine::FOUND;
        facts.push(Fact {
            key: format!("fact {}", if stands_alone { &line } else { &fact.label }),
            label: fact.label,
            line,
        });
    }
    facts
}

fn written_ids(order: &Order, decisions: &[Decision]) -> Vec<String> {
    let ids = order.requirements.iter().flat_map(|it| it.ids());
    let is_written = |id: &String| {
        let written = Written::at_start(id).filter(|it| it.rest.is_empty());
        written.is_some_and(|it| {
            matches!(it.prefix, "FR-" | "NFR-") && it.number.parse::<u32>().is_ok()
        }) && decisions.iter().all(|decision| decision.cited != *id)
    };
    let mut ids: Vec<_> = ids.filter(is_written).collect();
    ids.sort_by_key(|id| (id.starts_with('N'), id.len(), id.clone()));
    ids.dedup();
    ids
}

/// Where the file does not hold a decision's wording, the document is its only record. A catalog
/// that has changed since must not reword it, nor turn a ticked task into new work.
fn keep_items(
    order: &Order,
    ledger: &mut Ledger,
    decisions: &mut Vec<Decision>,
    approaches: &[Approach],
) {
    // One option's wording may quote another answer, so an edit by hand has them all worded anew.
    let mut made = order.progress.decisions();
    let is_edited = made.any(|made| made.id.is_some() && made.origin == Origin::Written);
    let stands = |source, key: &String| match source {
        Source::File => false,
        Source::Catalog => !is_edited && !order.changed.contains(key),
        Source::Nowhere => true,
    };
    for approach in approaches {
        if stands(approach.source, &approach.key()) {
            ledger.keep(&approach.key());
            ledger.keep(&Ledger::code_under("Approach"));
        }
    }
    decisions.retain_mut(|decision| {
        let key = &decision.key;
        let names = [
            key.clone(),
            format!("decision {key}"),
            format!("failure {key}"),
        ];
        let is_quoted = decision.own_words
            && decision.question.is_empty()
            && order.stage == Stage::Tasks
            && order
                .written
                .contains(&escape(&format!("\": {}", decision.answer)))
            && !order.changed.contains(key);
        let is_kept = (is_quoted || stands(decision.source, key))
            && names.iter().any(|name| ledger.has(name));
        if is_kept {
            names.iter().for_each(|name| ledger.keep(name));
            if order.stage == Stage::Requirements {
                decision.numbered = ledger.cited(key).is_some();
            }
        }
        // Such a decision had its chance of a line when the document was first written.
        let is_passed_over = order.stage == Stage::Requirements && !is_kept && !decision.numbered;
        order.written.is_empty()
            || match decision.source {
                Source::File => true,
                Source::Catalog => !is_passed_over,
                Source::Nowhere => false,
            }
    });
}
