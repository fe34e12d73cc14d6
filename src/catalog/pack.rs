//! The format of a pack, a shape or a territory. `docs/packs.md` explains each key.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;
use strum::VariantArray;

use super::wording::{Condition, Names};
use super::{Text, Wording};
use crate::codebase::ExampleKind;
use crate::document::{Stage, Step};
use crate::error::Result;
use crate::language::{Goal, Intent};
use crate::plan::Picks;
use crate::templates::Source;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    #[serde(skip)]
    pub id: String,
    /// The stage in which it is always on. A pack has none.
    pub territory: Option<Stage>,
    #[serde(skip)]
    pub(super) source: Source,
    #[serde(rename = "format")]
    _format: u32,
    pub title: String,
    pub shape: Option<Shape>,
    /// Whether a territory's topics are asked without an agenda.
    leads: Option<bool>,
    /// Phrases that name its very subject.
    #[serde(default)]
    pub about: Vec<String>,
    /// Phrases in a goal that let its topics compete for agenda lines.
    #[serde(default)]
    pub touches: Vec<String>,
    /// The ids of other files' topics that count as its own.
    #[serde(default)]
    pub include: Vec<String>,
    /// The pack, shape or territory that its topics are added to.
    pub extends: Option<String>,
    #[serde(default)]
    pub triggers: Vec<String>,
    #[serde(default)]
    pub subjects: Vec<String>,
    pub also: Option<Condition>,
    /// A territory's question for PROPOSE.
    pub proposal: Option<Text>,
    #[serde(default)]
    pub unless: Vec<String>,
    /// Released packs may have these. Nothing is guessed from them.
    #[serde(rename = "hints")]
    _hints: Option<serde::de::IgnoredAny>,
    intents: Option<Vec<Intent>>,
    #[serde(default)]
    pub synonyms: Vec<String>,
    #[serde(default)]
    pub facts: Vec<String>,
    #[serde(default)]
    signals: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub(super) names: Names,
    #[serde(default, rename = "topic")]
    topics: Vec<Topic>,
    #[serde(default, rename = "approach")]
    recipes: Vec<Recipe>,
    /// Where only the head of its file was read: the whole pack, once it is needed.
    #[serde(skip)]
    whole: Option<OnceLock<Box<Pack>>>,
}

/// What a change does to the code.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    pub label: String,
    pub example: Option<ExampleKind>,
    /// The question that asks for the example.
    pub ask: Option<String>,
    pub when: Option<Condition>,
    #[serde(default)]
    pub cues: Vec<String>,
    #[serde(default)]
    pub intent: Intent,
}

/// Which of the example's lists gives a topic its numbered items.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Listing {
    Parts,
    Family,
    Options,
    Callers,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Topic {
    /// With its pack's id in front, once loaded, as are the ids that it refers to.
    pub id: String,
    pub stage: Stage,
    pub name: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    pub weight: u8,
    #[serde(default)]
    pub after: Vec<String>,
    pub when: Option<Condition>,
    intents: Option<Vec<Intent>>,
    pub concern: Option<String>,
    /// Its line on an agenda.
    pub line: Option<Text>,
    /// Whether it is worth a line where the goal only touches its pack.
    #[serde(default)]
    pub agenda: bool,
    pub items: Option<Listing>,
    pub question: Text,
    pub plain: Option<Text>,
    pub why: Option<Text>,
    #[serde(default)]
    pub recommend: Vec<Recommendation>,
    precedent: Option<bool>,
    pub in_goal: Option<String>,
    pub situation: Option<Text>,
    #[serde(default)]
    pub quality: bool,
    #[serde(default)]
    pub step: Step,
    #[serde(rename = "option")]
    pub answers: Vec<Answer>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recommendation {
    pub when: Option<Condition>,
    pub option: String,
    pub because: Text,
}

/// One of a topic's options.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub id: String,
    pub label: Text,
    pub when: Option<Condition>,
    pub tradeoff: Option<Text>,
    #[serde(default)]
    pub means: Vec<String>,
    #[serde(default)]
    pub search: Vec<String>,
    #[serde(default)]
    pub implies: BTreeMap<String, String>,
    pub ask: Option<Ask>,
    pub picks: Option<Picks>,
    #[serde(default)]
    pub adds_dependency: bool,
    pub requirement: Option<Text>,
    pub acceptance: Option<Text>,
    pub task: Option<Text>,
    pub failure: Option<Text>,
    pub excludes: Option<Text>,
    #[serde(default)]
    pub guards: Vec<Text>,
}

/// A request for a line of the user's own words.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    pub name: String,
    pub question: Text,
}

/// An approach that may be offered. The one chosen is a [`crate::document::Approach`].
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub id: String,
    pub stage: Stage,
    pub name: Text,
    pub description: Text,
    pub gain: Text,
    pub cost: Text,
    pub when: Option<Condition>,
    pub prefer: Option<Condition>,
    intents: Option<Vec<Intent>>,
    #[serde(default)]
    pub adds_dependency: bool,
    pub task: Option<Text>,
    #[serde(default)]
    pub tasks: Vec<RecipeTask>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecipeTask {
    pub text: Text,
    /// The roles of the example's files that it changes.
    #[serde(default)]
    pub roles: Vec<String>,
}

/// `id` as the whole catalog knows it, where the pack `owner` wrote it.
pub(super) fn qualify(owner: &str, id: &str) -> String {
    if id.contains('.') {
        id.to_owned()
    } else {
        format!("{owner}.{id}")
    }
}

impl Pack {
    /// The signal that shows that the pack's subject is in the code already.
    pub const EXISTS: &str = "exists";

    /// Of a built-in file, only the head is read now: an interview uses few of them, and reading
    /// all would take longer than searching a small repository.
    pub(super) fn load(source: Source, territory: Option<Stage>) -> Result<Self> {
        let Some(head) = source.built_in_before("\n[[") else {
            return Self::parse(source, territory);
        };
        Ok(Self {
            source,
            whole: Some(OnceLock::new()),
            ..Self::parse(head, territory)?
        })
    }

    fn whole(&self) -> &Self {
        let parse = || Self::parse(self.source.clone(), self.territory).map(Box::new);
        self.whole.as_ref().map_or(self, |whole| {
            whole.get_or_init(|| parse().expect("a test reads every built-in pack"))
        })
    }

    pub fn topics(&self) -> &[Topic] {
        &self.whole().topics
    }

    pub fn recipes(&self) -> &[Recipe] {
        &self.whole().recipes
    }

    /// Whether a territory asks without an agenda. A team's does, unless it says otherwise.
    pub fn leads(&self) -> bool {
        self.leads.unwrap_or(!self.source.is_built_in())
    }

    /// The phrases by which a user may name it.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let phrases = self
            .about
            .iter()
            .chain(&self.triggers)
            .chain(&self.subjects);
        let titles = [self.title.as_str(), &self.id].into_iter();
        let label = self.shape.iter().map(|shape| shape.label.as_str());
        let titles = titles.chain(self.title.split(" and ")).chain(label);
        titles.chain(phrases.map(String::as_str))
    }

    /// Whether it has a question for this kind of goal.
    pub fn suits(&self, intent: Intent) -> bool {
        self.topics().iter().any(|topic| topic.suits(intent))
    }

    fn parse(source: Source, territory: Option<Stage>) -> Result<Self> {
        let mut pack: Self = source.parse()?;
        pack.id = source.stem().to_owned();
        pack.territory = territory.or(pack.territory);
        pack.source = source;
        let is_pack = pack.territory.is_none() && pack.shape.is_none();
        if pack.shape.is_some() {
            pack.intents = Some(Intent::VARIANTS.to_vec());
        }
        for topic in &mut pack.topics {
            topic.id = format!("{}.{}", pack.id, topic.id);
            topic.after = topic.after.iter().map(|id| qualify(&pack.id, id)).collect();
            topic.intents = topic.intents.take().or_else(|| pack.intents.clone());
            topic.precedent.get_or_insert(is_pack);
            for answer in &mut topic.answers {
                answer.implies = answer
                    .implies
                    .iter()
                    .map(|(id, option)| (qualify(&pack.id, id), option.clone()))
                    .collect();
            }
        }
        for plan in &mut pack.recipes {
            plan.id = format!("{}.{}", pack.id, plan.id);
            plan.intents = plan.intents.take().or_else(|| pack.intents.clone());
        }
        Ok(pack)
    }

    /// Whether the goal, with the facts that `wording` has, switches this pack on, and how early:
    /// by a word of what it asks for, then by `also`, then by a word of its setting.
    pub fn position(&self, wording: &Wording) -> Option<usize> {
        let goal = &wording.scope.goal;
        let also = self.also.as_ref().filter(|also| {
            !goal.words.has_any(&self.unless) && wording.holds(&self.id, Some(also))
        });
        self.named_in(goal)
            .into_iter()
            .chain(also.map(|_| goal.head))
            .min()
    }

    fn named_in(&self, goal: &Goal) -> Option<usize> {
        let subject = goal
            .words
            .find_any(&self.subjects)
            .filter(|found| found.start < goal.head);
        let first = goal
            .words
            .find_any(&self.triggers)
            .into_iter()
            .chain(subject)
            .map(|found| found.start)
            .min()?;
        (!goal.words.has_any(&self.unless)).then_some(first)
    }

    /// Every search that the pack's conditions can refer to, by its name in the whole catalog.
    pub fn searches(&self) -> impl Iterator<Item = (String, &Vec<String>)> {
        let options = self.topics().iter().flat_map(|topic| {
            topic
                .answers
                .iter()
                .map(move |answer| (topic.search_name(answer), &answer.search))
        });
        self.signals()
            .chain(options.filter(|(_, terms)| !terms.is_empty()))
    }

    pub fn signals(&self) -> impl Iterator<Item = (String, &Vec<String>)> {
        let signals = self.signals.iter().filter(|(_, terms)| !terms.is_empty());
        signals.map(|(name, terms)| (format!("{}.{name}", self.id), terms))
    }

    pub fn exists_terms(&self) -> Option<&Vec<String>> {
        self.signals.get(Self::EXISTS)
    }
}

fn suits(intents: Option<&Vec<Intent>>, intent: Intent) -> bool {
    intents.map_or(intent == Intent::Feature, |intents| {
        intents.contains(&intent)
    })
}

impl Topic {
    pub fn suits(&self, intent: Intent) -> bool {
        suits(self.intents.as_ref(), intent)
    }

    pub fn follows_precedent(&self) -> bool {
        self.precedent == Some(true)
    }

    pub fn answer(&self, id: &str) -> Option<&Answer> {
        self.answers.iter().find(|answer| answer.id == id)
    }

    pub fn search_name(&self, answer: &Answer) -> String {
        format!("{}.{}", self.id, answer.id)
    }
}

impl Recipe {
    pub fn suits(&self, intent: Intent) -> bool {
        suits(self.intents.as_ref(), intent)
    }
}
