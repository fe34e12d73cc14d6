//! What a document's template is given. `docs/documents.md` lists the names.

use serde::Serialize;

use super::Order;
use crate::catalog::{Pack, Step, Text};
use crate::document::{self, Detail, Entry, Origin, Stage, StageRecord};
use crate::interview::Canvas;

/// The fact topics whose values are parts of a running system.
const STORES: [&str; 3] = ["database", "cache", "queue"];

#[derive(Serialize)]
pub(super) struct Material {
    name: String,
    summary: String,
    decisions: Vec<Decision>,
    approaches: Vec<Approach>,
    found: Vec<Fact>,
    in_use: Vec<Usage>,
    commits: Vec<String>,
    out_of_scope: Vec<String>,
    open_questions: Vec<String>,
    guards: Vec<String>,
    /// The files to change.
    paths: Vec<String>,
    links: Vec<Link>,
    /// The ids of the requirements that people wrote.
    written_ids: Vec<String>,
}

#[derive(Default, Serialize)]
struct Decision {
    key: String,
    stage: String,
    topic: String,
    answer: String,
    /// `Topic: answer`, marked if it was assumed.
    line: String,
    details: Vec<String>,
    /// Whether it is in the user's own words, and stands for no option.
    own_words: bool,
    /// Whether it shows as a guard or as out of scope.
    restricts: bool,
    concern: String,
    quality: bool,
    step: Step,
    situation: String,
    requirement: String,
    acceptance: String,
    task: String,
    failure: String,
    tradeoff: String,
    /// Its requirement's id in `requirements.md`.
    cited: String,
}

#[derive(Serialize)]
struct Approach {
    stage: Stage,
    name: String,
    description: String,
    assumed: bool,
    /// Whether it is particular to the kind of work.
    from_pack: bool,
    task: String,
    gain: String,
    cost: String,
    details: Vec<String>,
    not_chosen: Vec<String>,
}

#[derive(Serialize)]
struct Fact {
    label: String,
    line: String,
}

/// An option of a pack that the code has a use of.
#[derive(Serialize)]
struct Usage {
    key: String,
    topic: String,
    option: String,
    files: usize,
    place: String,
}

/// One real part's use of another.
#[derive(Serialize)]
struct Link {
    from: String,
    to: String,
    label: String,
    is_store: bool,
}

/// A user's paragraphs and line breaks would end a list item's sentence early.
fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn lines<'a>(details: impl IntoIterator<Item = &'a Detail>) -> Vec<String> {
    let details = details.into_iter();
    details
        .map(|detail| one_line(&detail.to_string()))
        .collect()
}

impl Material {
    pub fn gather(order: &Order) -> Self {
        let canvas = order.canvas;
        // A pitch stands apart, and a stage under way has decided nothing yet.
        let records: Vec<_> = canvas
            .progress
            .stages
            .iter()
            .filter(|record| (record.stage == Stage::Idea) == (order.stage == Stage::Idea))
            .filter(|record| record.is_confirmed())
            .collect();
        let entries = |list: fn(&StageRecord) -> &Vec<Entry>| {
            let entries = records.iter().flat_map(|record| list(record));
            entries.map(|entry| one_line(&entry.text)).collect()
        };
        let decisions: Vec<_> = records
            .iter()
            .flat_map(|record| {
                let made = record
                    .decisions
                    .iter()
                    .filter(|made| !made.answer.is_empty());
                made.map(|made| decision(order, record.stage, made))
            })
            .collect();
        let approaches: Vec<_> = records
            .iter()
            .filter_map(|record| Some(approach(canvas, record.stage, record.approach.as_ref()?)))
            .collect();
        let facts = records.iter().flat_map(|record| record.fact_lines());
        let ids = order
            .requirements
            .iter()
            .flat_map(|document| document.ids());
        let is_written = |id: &String| {
            let number = id.trim_start_matches('N').strip_prefix("FR-");
            number.is_some_and(|number| number.parse::<u32>().is_ok())
                && decisions.iter().all(|decision| decision.cited != *id)
        };
        let mut written_ids: Vec<_> = ids.filter(is_written).collect();
        written_ids.sort_by_key(|id| (id.starts_with('N'), id.len(), id.clone()));
        written_ids.dedup();
        let summary = canvas
            .progress
            .stage(order.stage)
            .and_then(|record| record.summary.as_deref());
        Self {
            name: order.name.to_owned(),
            summary: one_line(summary.unwrap_or_default()),
            found: facts
                .map(|(fact, entry)| Fact {
                    label: fact.label,
                    line: one_line(&entry.text),
                })
                .collect(),
            in_use: in_use(canvas),
            commits: canvas.recent_commits(),
            out_of_scope: entries(|record| &record.out_of_scope),
            open_questions: entries(|record| &record.open_questions),
            guards: entries(|record| &record.guards),
            paths: paths(canvas, &approaches),
            links: links(canvas, &decisions, &approaches),
            written_ids,
            decisions,
            approaches,
        }
    }
}

fn decision(order: &Order, stage: Stage, made: &document::Decision) -> Decision {
    let canvas = order.canvas;
    let known = canvas.topic_of(made);
    let key = known.map_or_else(|| made.key(), |(_, topic)| topic.id.clone());
    // A line with no topic has only its words to go by.
    let key = if key.is_empty() {
        made.answer.clone()
    } else {
        key
    };
    let mark = if made.origin == Origin::Assumed {
        " (assumed)"
    } else {
        ""
    };
    let ledger = order
        .requirements
        .and_then(|document| document.ledger.as_ref());
    let plain = Decision {
        stage: stage.to_string(),
        topic: made.topic.clone(),
        answer: one_line(&made.answer),
        line: one_line(&format!("{made}{mark}")),
        details: lines(&made.details),
        own_words: true,
        cited: ledger
            .and_then(|ledger| ledger.cited(&key))
            .unwrap_or_default()
            .to_owned(),
        key,
        ..Decision::default()
    };
    let Some((pack, topic)) = known else {
        return plain;
    };
    let text = |text: &Option<Text>| {
        text.as_ref()
            .map(|text| canvas.text(pack, text))
            .unwrap_or_default()
    };
    let of_topic = Decision {
        concern: topic.concern.clone().unwrap_or_default(),
        quality: topic.quality,
        step: topic.step,
        situation: text(&topic.situation),
        ..plain
    };
    match canvas.option_of(pack, topic, made) {
        Some(option) => Decision {
            own_words: false,
            restricts: option.excludes.is_some() || !option.guards.is_empty(),
            requirement: text(&option.requirement),
            acceptance: text(&option.acceptance),
            task: text(&option.task),
            failure: text(&option.failure),
            tradeoff: text(&option.tradeoff),
            ..of_topic
        },
        None => of_topic,
    }
}

fn approach(canvas: &Canvas, stage: Stage, chosen: &document::Approach) -> Approach {
    let id = chosen
        .id
        .as_deref()
        .filter(|_| chosen.origin != Origin::Written);
    let plan = id.and_then(|id| canvas.catalog().plan(id));
    let text = |part: fn(&crate::catalog::Plan) -> Option<&Text>| {
        let text = plan.and_then(|(pack, plan)| Some(canvas.text(pack, part(plan)?)));
        text.unwrap_or_default()
    };
    let (others, details): (Vec<_>, Vec<_>) = chosen
        .details
        .iter()
        .partition(|detail| detail.label == document::Approach::NOT_CHOSEN);
    Approach {
        stage,
        name: one_line(&chosen.name),
        description: one_line(&chosen.description),
        assumed: chosen.origin == Origin::Assumed,
        from_pack: plan.is_none_or(|(pack, _)| pack.territory.is_none()),
        task: text(|plan| plan.task.as_ref()),
        gain: text(|plan| Some(&plan.gain)),
        cost: text(|plan| Some(&plan.cost)),
        details: lines(details),
        not_chosen: others.iter().map(|other| one_line(&other.text)).collect(),
    }
}

fn in_use(canvas: &Canvas) -> Vec<Usage> {
    let topics = canvas
        .topics()
        .filter(|(pack, topic)| pack.territory.is_none() && canvas.applies(pack, topic));
    let options = topics.flat_map(|(pack, topic)| {
        let options = canvas.options(pack, topic).into_iter();
        options.map(move |option| (pack, topic, option))
    });
    options
        .filter_map(|(pack, topic, option)| {
            let seen = canvas.sighting(topic, option)?;
            Some(Usage {
                key: topic.search_name(option),
                topic: topic.name.clone(),
                option: canvas.text(pack, &option.label),
                files: seen.files,
                place: format!("`{}:{}`", seen.path, seen.line),
            })
        })
        .collect()
}

/// The descriptions of how the change is built.
fn structure(approaches: &[Approach]) -> impl Iterator<Item = &str> {
    let built = approaches
        .iter()
        .filter(|approach| matches!(approach.stage, Stage::Goal | Stage::Design));
    built.map(|approach| approach.description.as_str())
}

/// The closest file, and those of the code found that an approach names.
fn paths(canvas: &Canvas, approaches: &[Approach]) -> Vec<String> {
    let scope = canvas.scope();
    let existing = scope
        .existing
        .iter()
        .map(|place| document::Citation::parse(place).path);
    let seen = scope.sightings.values().map(|seen| seen.path.clone());
    let is_named = |path: &String| {
        let opened = [format!("`{path}`"), format!("`{path}:")];
        structure(approaches).any(|text| opened.iter().any(|cited| text.contains(cited)))
    };
    let named = scope
        .files
        .iter()
        .cloned()
        .chain(existing)
        .chain(seen)
        .filter(is_named);
    let mut paths: Vec<String> = Vec::new();
    for path in scope.files.first().cloned().into_iter().chain(named) {
        let path = format!("`{path}`");
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
}

/// The closest file, the existing code that the approach has it use, and the stores decided on.
fn links(canvas: &Canvas, decisions: &[Decision], approaches: &[Approach]) -> Vec<Link> {
    let scope = canvas.scope();
    let Some(mut from) = scope.files.first() else {
        return Vec::new();
    };
    let mut links = Vec::new();
    let reused = canvas.packs.first().and_then(|pack| {
        let seen = scope
            .sightings
            .get(&format!("{}.{}", pack.id, Pack::EXISTS))?;
        let is_named = structure(approaches).any(|text| text.contains(&format!("`{}`", seen.path)));
        (is_named && seen.path != *from).then_some((pack, &seen.path))
    });
    if let Some((pack, path)) = reused {
        links.push(Link {
            from: from.clone(),
            to: path.clone(),
            label: pack.title.clone(),
            is_store: false,
        });
        from = path;
    }
    let stores = scope
        .facts
        .iter()
        .filter(|fact| STORES.contains(&fact.topic.as_str()));
    for store in stores {
        let decision = decisions
            .iter()
            .find(|decision| !decision.own_words && decision.answer.contains(&store.value));
        if let Some(decision) = decision.filter(|_| links.iter().all(|link| link.to != store.value))
        {
            links.push(Link {
                from: from.clone(),
                to: store.value.clone(),
                label: decision.topic.clone(),
                is_store: true,
            });
        }
    }
    links
}
