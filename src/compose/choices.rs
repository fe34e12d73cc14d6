//! A decision and an approach as a document's template sees them.

use serde::Serialize;

use super::Order;
use super::prose::{is_from_request, lead_in, one_line, sentence};
use crate::document::{self, Consequences, Detail, Origin, Stage, StageRecord, Step, Task};

/// The id under which a user's own words for the kind of change are kept.
const KIND_OF_WORK: &str = "kind-of-work";

#[derive(Serialize)]
pub(super) struct Decision {
    pub key: String,
    pub stage: Stage,
    pub topic: String,
    pub question: String,
    pub answer: String,
    /// `Topic: answer`, marked if it was assumed.
    pub line: String,
    /// The answer as a sentence, after its question.
    pub statement: String,
    /// The words of its task, if it has none of its own and no other serves it.
    #[serde(skip)]
    pub work: String,
    #[serde(skip)]
    pub is_catalogs_option: bool,
    pub assumed: bool,
    pub details: Vec<String>,
    /// Whether it is in the user's own words, and nothing was worded for it.
    pub own_words: bool,
    /// Whether it shows as a guard or as out of scope.
    pub restricts: bool,
    /// Whether it has an id in `requirements.md`, or is to get one.
    pub numbered: bool,
    pub concern: String,
    pub quality: bool,
    pub step: Step,
    pub situation: String,
    pub requirement: String,
    pub acceptance: String,
    pub task: String,
    pub failure: String,
    pub tradeoff: String,
    pub places: Vec<String>,
    pub left_out: Vec<String>,
    /// Its requirement's id in `requirements.md`.
    pub cited: String,
    #[serde(skip)]
    pub source: Source,
}

/// Where the words for a decision's items come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    File,
    /// The file has only the option that was taken, and the catalog has its wording.
    Catalog,
    /// The file has only the option, and the catalog has dropped it.
    Nowhere,
}

#[derive(Serialize)]
pub(super) struct Approach {
    pub stage: Stage,
    pub name: String,
    pub description: String,
    assumed: bool,
    /// Whether it is particular to the kind of work.
    pub from_pack: bool,
    pub task: String,
    gain: String,
    cost: String,
    details: Vec<String>,
    not_chosen: Vec<String>,
    #[serde(skip)]
    pub tasks: Vec<Task>,
    #[serde(skip)]
    pub source: Source,
}

fn lines<'a>(details: impl Iterator<Item = &'a Detail>) -> Vec<String> {
    details.map(|it| one_line(&it.to_string())).collect()
}

/// Whether the file names an option, and holds neither the question nor what the option brings.
fn is_bare_option(made: &document::Decision) -> bool {
    made.question().is_none()
        && made.meta.get("option").is_some()
        && made.consequences() == Consequences::default()
}

impl Decision {
    pub fn new(order: &Order, stage: Stage, made: &document::Decision) -> Self {
        let known = order.lookup.topic(made);
        let key = known
            .as_ref()
            .map_or_else(|| made.key(), |it| it.id.clone());
        // A line with no topic has only its words to go by.
        let key = if key.is_empty() { &made.answer } else { &key }.clone();
        let is_known = known.is_some();
        let topic = known.unwrap_or_default();
        let stored = made.consequences();
        let is_bare = made.question().is_none() && stored == Consequences::default();
        let source = match &topic.option {
            Some(_) if is_bare => Source::Catalog,
            None if is_bare_option(made) => Source::Nowhere,
            _ => Source::File,
        };
        let is_users = matches!(made.origin, Origin::Typed | Origin::Written);
        let own_words = is_users && source == Source::File && stored.requirement.is_empty();
        let is_catalogs_option = source == Source::Catalog || (!is_users && is_known);
        let option = topic.option.unwrap_or_default();
        let brought = match source {
            Source::Catalog => option.consequences,
            Source::File | Source::Nowhere => stored,
        };
        // How to go about the work is no rule for the product.
        let is_method = key == KIND_OF_WORK
            || (matches!(stage, Stage::Research | Stage::Tasks) && !brought.task.is_empty());
        let assumed = made.origin == Origin::Assumed;
        let mark = if assumed { " (assumed)" } else { "" };
        let stated = |name| made.meta.get(name);
        let statement = format!("{} {}", lead_in(made), sentence(&made.answer));
        Self {
            stage,
            topic: made.topic.clone(),
            question: one_line(made.question().unwrap_or_default()),
            answer: one_line(&made.answer),
            line: one_line(&format!("{made}{mark}")),
            work: match (is_from_request(made), made.question(), made.requirement()) {
                (true, ..) => one_line(&statement),
                (_, Some(_), Some(rule)) => one_line(&format!("Implement: {rule}")),
                (_, Some(_), None) => one_line(&format!("Implement the answer: {statement}")),
                (_, None, _) => sentence(&made.to_string()),
            },
            is_catalogs_option,
            statement: one_line(&statement),
            assumed,
            details: lines(made.remarks()),
            own_words,
            restricts: option.restricts,
            numbered: !brought.requirement.is_empty() || (source == Source::File && !is_method),
            concern: stated("concern").map_or(topic.concern, str::to_owned),
            quality: stated("quality").is_some() || topic.quality,
            step: (stated("step").and_then(|step| step.parse().ok())).unwrap_or(topic.step),
            situation: topic.situation,
            requirement: one_line(&brought.requirement),
            acceptance: one_line(&brought.acceptance),
            task: one_line(&brought.task),
            failure: one_line(&brought.failure),
            tradeoff: option.tradeoff,
            places: brought.places,
            left_out: brought.left_out,
            cited: String::new(),
            key,
            source,
        }
    }
}

impl Approach {
    pub fn new(order: &Order, record: &StageRecord) -> Option<Self> {
        let chosen = record.approach.as_ref()?;
        let tasks = chosen.tasks();
        let known = order.lookup.approach(chosen);
        let is_bare = tasks.is_empty() && chosen.gain().or(chosen.cost()).is_none();
        let was_offered = matches!(chosen.origin, Origin::Picked | Origin::Assumed);
        let source = match &known {
            Some(_) if is_bare => Source::Catalog,
            None if is_bare && was_offered && record.decisions.iter().any(is_bare_option) => {
                Source::Nowhere
            }
            _ => Source::File,
        };
        let from_pack = known.as_ref().is_none_or(|known| !known.is_general);
        let known = known.filter(|_| is_bare).unwrap_or_default();
        let term = |stored: Option<&str>, known: &str| {
            one_line(stored.unwrap_or(known).trim_end_matches('.'))
        };
        let (others, details): (Vec<_>, Vec<_>) = (chosen.details.iter())
            .filter(|detail| detail.is_remark())
            .partition(|detail| detail.label == document::Approach::NOT_CHOSEN);
        Some(Self {
            stage: record.stage,
            name: one_line(&chosen.name),
            description: one_line(&chosen.description),
            assumed: chosen.origin == Origin::Assumed,
            from_pack,
            gain: term(chosen.gain(), &known.gain),
            cost: term(chosen.cost(), &known.cost),
            task: tasks.first().map_or(known.task, |it| one_line(&it.text)),
            details: lines(details.into_iter()),
            not_chosen: others.iter().map(|other| one_line(&other.text)).collect(),
            tasks,
            source,
        })
    }

    pub fn key(&self) -> String {
        format!("{}.approach", self.stage)
    }

    /// Whether it says how the change is built.
    pub fn is_structure(&self) -> bool {
        matches!(self.stage, Stage::Goal | Stage::Design)
    }
}
