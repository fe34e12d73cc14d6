//! The canvas: which topics apply, and how far each is settled.
//!
//! It is computed afresh from the file's values after every change, so a hand edit counts the same
//! as a reply.

use std::collections::BTreeMap;

use serde::Serialize;

use super::context::territories;
use super::{Context, Need, facts};
use crate::catalog::{Answer, Goal, Pack, Scope, Settled, Sighting, Text, Topic, Wording, Words};
use crate::document::{Decision, Entry, Guard, Origin, Progress, Stage};

/// The key, in a stage's marker, of a pack that the user dismissed.
pub(super) const DISMISSED: &str = "off";

/// The key, in a stage's marker, of a pack that the user chose.
pub(super) const CHOSEN: &str = "on";

/// The key, in a stage's marker, of the kind of goal, where the user corrected it.
pub(super) const INTENT: &str = "intent";

/// Answers that say what to leave out switch nothing on.
const EXCLUDING_CONCERN: &str = "scope";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Strength {
    Empty,
    /// Assumed, or too vague to build on.
    Weak,
    Settled,
    Skipped,
}

pub struct Canvas<'a> {
    pub(super) cx: Context<'a>,
    pub progress: Progress,
    pub wording: Wording,
    /// The packs that are on, the leading one first.
    pub packs: Vec<&'a Pack>,
    /// That one, if the goal is about it. One that only an answer switched on does not lead.
    pub(super) lead: Option<&'a Pack>,
}

/// Whether a hand-written label is this topic's.
pub(super) fn is_named(topic: &Topic, label: &str) -> bool {
    fn bare(name: &str) -> impl Iterator<Item = char> {
        let name = name.trim_end_matches(|c: char| !c.is_alphanumeric() || matches!(c, 's' | 'S'));
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    let mut names = [&topic.name].into_iter().chain(&topic.aliases);
    bare(label).next().is_some() && names.any(|name| bare(name).eq(bare(label)))
}

/// Whether a line of Out of scope or Open questions stands for this topic.
pub(super) fn stands_for(entry: &Entry, topic: &Topic) -> bool {
    entry.meta.words.first().map_or_else(
        || is_named(topic, entry.text.trim_end_matches("(skipped)")),
        |id| *id == topic.id,
    )
}

impl<'a> Canvas<'a> {
    pub fn new(cx: Context<'a>, progress: &Progress) -> Result<Self, Need> {
        let goal = goal(cx, progress);
        let mut scope = Scope {
            goal: goal.clone(),
            ..facts::scope(cx, progress, goal.intent)
        };
        let typed: Vec<_> = typed_answers(cx, progress)
            .map(|text| cx.catalog.lexicon.read(text))
            .collect();
        let (packs, named) = if cx.stage == Stage::Idea {
            Default::default()
        } else {
            packs_on(cx, progress, &scope, &typed)
        };
        scope.typed = typed;
        scope.packs = packs.iter().map(|pack| pack.id.clone()).collect();
        let owners: Vec<_> = packs
            .iter()
            .copied()
            .chain(territories(cx.catalog, progress, cx.stage))
            .collect();
        scope.sightings = sightings(cx, progress, &owners)?;
        let mut canvas = Self {
            cx,
            progress: progress.clone(),
            wording: cx.catalog.wording(scope.clone()),
            lead: packs.first().copied().filter(|_| named),
            packs,
        };
        for (pack, topic) in owners
            .iter()
            .flat_map(|&pack| pack.topics().iter().map(move |topic| (pack, topic)))
        {
            if let Some(decision) = canvas.decision(topic) {
                let option = canvas.option_of(pack, topic, decision);
                let detail = option
                    .and_then(|option| decision.detail(&option.ask.as_ref()?.name))
                    .unwrap_or_default()
                    .to_owned();
                scope.settled.insert(
                    topic.id.clone(),
                    Settled {
                        option: option.map(|option| option.id.clone()),
                        answer: option
                            .filter(|_| decision.origin == Origin::Typed)
                            .map_or(decision.answer.clone(), |option| {
                                canvas.text(pack, &option.label)
                            }),
                        detail,
                    },
                );
            }
        }
        canvas.wording = cx.catalog.wording(scope);
        Ok(canvas)
    }

    pub fn scope(&self) -> &Scope {
        &self.wording.scope
    }

    pub fn catalog(&self) -> &'a crate::catalog::Catalog {
        self.cx.catalog
    }

    pub fn text(&self, pack: &Pack, text: &Text) -> String {
        self.wording.text(&pack.id, text)
    }

    /// The decision that settles a topic: ours, or a line written under one of its names.
    pub fn decision(&self, topic: &Topic) -> Option<&Decision> {
        let settles = |decision: &&Decision| match &decision.id {
            Some(id) if self.cx.catalog.owner(id).is_some() => *id == topic.id,
            _ => is_named(topic, &decision.topic),
        };
        self.progress
            .decisions()
            .rev()
            .filter(|decision| !decision.answer.is_empty())
            .find(settles)
    }

    /// The option that a decision stands for. An answer written by hand may be an option's label.
    pub fn option_of<'t>(
        &self,
        pack: &Pack,
        topic: &'t Topic,
        decision: &Decision,
    ) -> Option<&'t Answer> {
        let by_label = || {
            topic.answers.iter().find(|answer| {
                self.text(pack, &answer.label)
                    .eq_ignore_ascii_case(&decision.answer)
            })
        };
        decision
            .meta
            .get("option")
            .and_then(|id| topic.answer(id))
            .or_else(by_label)
    }

    /// The topics of the packs that are on and of the stages begun, whether they apply or not.
    pub fn topics(&self) -> impl Iterator<Item = (&'a Pack, &'a Topic)> {
        let owners = self.packs.clone().into_iter().chain(territories(
            self.cx.catalog,
            &self.progress,
            self.cx.stage,
        ));
        owners.flat_map(|pack| pack.topics().iter().map(move |topic| (pack, topic)))
    }

    /// The topic that a decision settles.
    pub fn topic_of(&self, decision: &Decision) -> Option<(&'a Pack, &'a Topic)> {
        let by_id = decision
            .id
            .as_deref()
            .and_then(|id| self.cx.catalog.topic(id));
        by_id.or_else(|| {
            self.topics().find(|(_, topic)| {
                is_named(topic, &decision.topic) && self.decision(topic) == Some(decision)
            })
        })
    }

    pub fn applies(&self, pack: &Pack, topic: &Topic) -> bool {
        topic.suits(self.scope().goal.intent)
            && self.wording.holds(&pack.id, topic.when.as_ref())
            && !self.options(pack, topic).is_empty()
    }

    /// The options that may be offered.
    pub fn options<'t>(&self, pack: &Pack, topic: &'t Topic) -> Vec<&'t Answer> {
        let offered = |answer: &&Answer| {
            self.wording.holds(&pack.id, answer.when.as_ref())
                && (!answer.adds_dependency || self.may_add_dependency())
                && !self.text(pack, &answer.label).is_empty()
        };
        topic.answers.iter().filter(offered).collect()
    }

    pub(super) fn may_add_dependency(&self) -> bool {
        !self
            .progress
            .stages
            .iter()
            .flat_map(|record| record.guard_lines())
            .any(|(guard, _)| guard == Guard::NoNewDependencies)
    }

    pub fn strength(&self, topic: &Topic) -> Strength {
        match self.decision(topic) {
            Some(decision) if decision.origin == Origin::Assumed || self.is_vague(decision) => {
                Strength::Weak
            }
            Some(_) => Strength::Settled,
            None if self
                .progress
                .stages
                .iter()
                .flat_map(|record| &record.out_of_scope)
                .any(|entry| stands_for(entry, topic)) =>
            {
                Strength::Skipped
            }
            None => Strength::Empty,
        }
    }

    /// Answered, skipped, or left open in this stage.
    pub(super) fn is_closed(&self, topic: &Topic) -> bool {
        let mut open = self
            .progress
            .stage(self.cx.stage)
            .into_iter()
            .flat_map(|record| &record.open_questions);
        self.strength(topic) != Strength::Empty || open.any(|entry| stands_for(entry, topic))
    }
}

/// The goal as read, and as the user corrected that.
pub fn goal(cx: Context, progress: &Progress) -> Goal {
    let mut goal = cx
        .catalog
        .lexicon
        .goal(progress.goal.as_deref().unwrap_or_default());
    let corrected = progress
        .stages
        .iter()
        .rev()
        .find_map(|record| record.meta.all(INTENT).last()?.parse().ok());
    goal.intent = corrected.unwrap_or(goal.intent);
    goal
}

fn typed_answers<'p>(cx: Context<'p>, progress: &'p Progress) -> impl Iterator<Item = &'p str> {
    let excludes = move |decision: &Decision| {
        let topic = decision.id.as_deref().and_then(|id| cx.catalog.topic(id));
        topic.is_some_and(|(_, topic)| topic.concern.as_deref() == Some(EXCLUDING_CONCERN))
    };
    progress
        .decisions()
        .filter(move |decision| decision.origin == Origin::Typed && !excludes(decision))
        .map(|decision| decision.answer.as_str())
}

/// In the order in which the goal names them, then those that answers switched on; and whether
/// the goal names any.
fn packs_on<'a>(
    cx: Context<'a>,
    progress: &Progress,
    scope: &Scope,
    typed: &[Words],
) -> (Vec<&'a Pack>, bool) {
    let dismissed: Vec<_> = progress
        .stages
        .iter()
        .flat_map(|record| record.meta.all(DISMISSED))
        .collect();
    let position = |pack: &Pack, in_goal: Option<usize>| {
        let in_use = || {
            progress.decisions().any(|decision| {
                decision
                    .id
                    .as_deref()
                    .and_then(|id| cx.catalog.owner(id))
                    .is_some_and(|owner| owner.id == pack.id)
            })
        };
        let by_answers = || in_use() || typed.iter().any(|words| words.has_any(&pack.triggers));
        let chosen = progress
            .stages
            .iter()
            .any(|record| record.meta.get(CHOSEN) == Some(&pack.id));
        chosen
            .then_some(0)
            .or(in_goal)
            .or_else(|| by_answers().then_some(usize::MAX))
    };
    let mut packs: Vec<_> = cx
        .catalog
        .positions(scope)
        .filter(|(pack, _)| !dismissed.contains(&pack.id.as_str()))
        .filter_map(|(pack, in_goal)| Some((position(pack, in_goal)?, pack)))
        .filter(|(_, pack)| pack.suits(scope.goal.intent))
        .collect();
    packs.sort_by_key(|(position, _)| *position);
    let named = packs
        .first()
        .is_some_and(|(position, _)| *position < usize::MAX);
    (packs.into_iter().map(|(_, pack)| pack).collect(), named)
}

fn sightings(
    cx: Context,
    progress: &Progress,
    owners: &[&Pack],
) -> Result<BTreeMap<String, Sighting>, Need> {
    let searches: Vec<_> = owners.iter().flat_map(|pack| pack.searches()).collect();
    let usages = cx
        .knowledge
        .usages(searches.iter().map(|(_, terms)| *terms))?;
    let mut sightings = BTreeMap::new();
    for ((name, _), usage) in searches.into_iter().zip(usages) {
        if let Some(best) = usage.best.first().filter(|_| usage.files > 0) {
            sightings.insert(
                name,
                Sighting {
                    path: best.at.path.clone(),
                    line: best.at.line,
                    files: usage.files,
                },
            );
        }
    }
    facts::correct_sightings(progress, owners, &mut sightings);
    Ok(sightings)
}
