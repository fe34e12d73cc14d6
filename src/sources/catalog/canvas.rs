//! The canvas: which topics apply, and how far each is settled.
//!
//! It is computed afresh from the file's values after every change, so a hand edit counts the same
//! as a reply.

use std::collections::BTreeMap;

use std::sync::Arc;

use super::{Course, facts};
use crate::catalog::{Answer, Catalog, Pack, Scope, Settled, Sighting, Text, Topic, Wording};
use crate::codebase::Like;
use crate::document::{Decision, Entry, Guard, Origin, Progress, Stage};
use crate::language::{Goal, Intent};
use crate::sources::context::{territories, touched};
use crate::sources::{Context, Need};

/// Answers that say what to leave out are not read by conditions.
const EXCLUDING_CONCERN: &str = "scope";

/// How a topic comes to be asked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    /// Without an agenda.
    Leads,
    /// If it wins a line on the agenda, and the user ticks that.
    Competes,
    /// It is not, but conditions may refer to its answer.
    Aside,
}

pub struct Canvas<'a> {
    pub cx: Context<'a>,
    pub progress: Progress,
    pub wording: Wording,
    pub course: Course,
    /// The packs that lead, in the order in which the goal names them.
    pub packs: Vec<&'a Pack>,
    pub shapes: Vec<&'a Pack>,
    /// The packs that the goal only has a word of.
    pub(super) touched: Vec<&'a Pack>,
    topics: Vec<(&'a Pack, &'a Topic, Standing)>,
}

/// Whether a hand-written label is this topic's.
pub fn is_named(topic: &Topic, label: &str) -> bool {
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
        let course = Course::of(progress, cx.stage);
        let goal = goal(cx.catalog, progress, &course);
        let mut scope = facts::scope(cx, progress, goal.intent);
        scope.goal = goal;
        let typed = typed_answers(cx, progress);
        scope.typed = typed.map(|text| cx.catalog.lexicon.read(text)).collect();
        if let Some(Some(sought)) = &course.example
            && let Like::Found(example) = cx.knowledge.like(sought)?
        {
            scope.example = Some(Arc::new(example.clone()));
        }
        let mut canvas = Self {
            cx,
            progress: progress.clone(),
            wording: cx.catalog.wording(scope.clone()),
            shapes: shapes(cx.catalog, &course, &scope.goal),
            course,
            packs: Vec::new(),
            touched: Vec::new(),
            topics: Vec::new(),
        };
        canvas.enlist();
        let ids = |packs: &[&Pack]| packs.iter().map(|pack| pack.id.clone()).collect();
        (scope.packs, scope.shapes) = (ids(&canvas.packs), ids(&canvas.shapes));
        scope.without_example = canvas.shape_without_example().map(|it| it.id.clone());
        scope.sightings = canvas.sightings()?;
        scope.settled = canvas.settled();
        canvas.wording = cx.catalog.wording(scope);
        Ok(canvas)
    }

    /// Finds the packs that bear on the goal, and gives every topic its standing.
    fn enlist(&mut self) {
        let (catalog, course) = (self.cx.catalog, &self.course);
        let is_wanted = |pack: &&Pack| {
            self.cx.stage != Stage::Idea
                && !course.dismissed.contains(&pack.id)
                && pack.suits(self.scope().goal.intent)
        };
        let chosen = course.chosen.iter().filter_map(|id| catalog.owner(id));
        let mut leading: Vec<_> = chosen.chain(catalog.leading(&self.wording)).collect();
        leading.retain(is_wanted);
        leading.dedup_by_key(|pack| &pack.id);
        let mut touched = touched(catalog, self.scope());
        touched.retain(|pack| leading.is_empty() && is_wanted(pack));
        // A planner is offered all that the catalog would ask, and the user is asked none of it.
        let leads = match course.follows_plan {
            true => Standing::Competes,
            false => Standing::Leads,
        };
        let general = match leading.is_empty() {
            true => Standing::Competes,
            false => Standing::Aside,
        };
        let mut topics: Vec<(&Pack, &Topic, Standing)> = Vec::new();
        let mut add = |file: &'a Pack, standing: &dyn Fn(&Topic) -> Standing| {
            for (pack, topic) in catalog.topics_of(file) {
                if topics.iter().all(|(_, other, _)| other.id != topic.id) {
                    topics.push((pack, topic, standing(topic)));
                }
            }
        };
        leading.iter().for_each(|pack| add(pack, &|_| leads));
        self.shapes.iter().for_each(|it| add(it, &|_| general));
        for territory in territories(catalog, &self.progress, self.cx.stage) {
            add(territory, &|_| {
                if territory.leads() { leads } else { general }
            });
        }
        for pack in &touched {
            add(pack, &|topic| {
                if topic.agenda {
                    general
                } else {
                    Standing::Aside
                }
            });
        }
        let ids = self.progress.decisions().filter_map(|it| it.id.as_deref());
        for (pack, _) in ids.filter_map(|id| catalog.topic(id)) {
            add(pack, &|_| Standing::Aside);
        }
        self.packs = if course.follows_plan {
            Vec::new()
        } else {
            leading
        };
        (self.touched, self.topics) = (touched, topics);
    }

    fn sightings(&self) -> Result<BTreeMap<String, Sighting>, Need> {
        let general = territories(self.cx.catalog, &self.progress, self.cx.stage);
        let owners: Vec<_> = [&self.packs[..], &self.shapes, &general].concat();
        let signals = self.touched.iter().flat_map(|pack| pack.signals());
        let searches = owners.iter().flat_map(|pack| pack.searches());
        let searches: Vec<_> = searches.chain(signals).collect();
        let terms = searches.iter().map(|(_, terms)| *terms);
        let usages = self.cx.knowledge.usages(terms)?;
        let mut sightings = BTreeMap::new();
        for ((name, _), usage) in searches.into_iter().zip(usages) {
            if let Some(best) = usage.best.first().filter(|_| usage.files > 0) {
                let seen = Sighting {
                    path: best.at.path.clone(),
                    line: best.at.line,
                    files: usage.files,
                };
                sightings.insert(name, seen);
            }
        }
        facts::correct_sightings(&self.progress, &owners, &mut sightings);
        Ok(sightings)
    }

    fn settled(&self) -> BTreeMap<String, Settled> {
        let settled = self.topics().filter_map(|(pack, topic)| {
            let decision = self.decision(topic)?;
            let option = self.option_of(pack, topic, decision);
            let detail = option.and_then(|it| decision.detail(&it.ask.as_ref()?.name));
            let meant = option.filter(|_| decision.origin == Origin::Typed);
            let settled = Settled {
                option: option.map(|option| option.id.clone()),
                answer: meant.map_or(decision.answer.clone(), |it| self.text(pack, &it.label)),
                detail: detail.unwrap_or_default().to_owned(),
            };
            Some((topic.id.clone(), settled))
        });
        settled.collect()
    }

    /// Whether a pack, or a territory of this stage, asks without an agenda.
    pub fn is_led(&self) -> bool {
        let own = self.cx.catalog.territory(self.cx.stage);
        !self.packs.is_empty() || (own.is_some_and(Pack::leads) && !self.course.follows_plan)
    }

    pub(super) fn standing(&self, wanted: Standing) -> impl Iterator<Item = (&'a Pack, &'a Topic)> {
        let topics = self.topics.iter().filter(move |(.., it)| *it == wanted);
        topics.map(|&(pack, topic, _)| (pack, topic))
    }

    pub fn scope(&self) -> &Scope {
        &self.wording.scope
    }

    pub fn catalog(&self) -> &'a Catalog {
        self.cx.catalog
    }

    pub fn text(&self, pack: &Pack, text: &Text) -> String {
        self.wording.text(&pack.id, text)
    }

    /// The decision that settles a topic: ours, or a line written under one of its names.
    pub fn decision(&self, topic: &Topic) -> Option<&Decision> {
        let settles = |decision: &&Decision| match &decision.id {
            Some(id) if id.contains('.') && self.cx.catalog.owner(id).is_some() => *id == topic.id,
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

    /// The topics of every file that bears on the spec, whether they apply or not.
    pub fn topics(&self) -> impl Iterator<Item = (&'a Pack, &'a Topic)> {
        self.topics.iter().map(|&(pack, topic, _)| (pack, topic))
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
            && topic
                .items
                .is_none_or(|listing| !self.items(pack, listing).is_empty())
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

    /// Answered, skipped, or left open in this stage.
    pub fn is_closed(&self, topic: &Topic) -> bool {
        let mut entries = self.progress.stages.iter().flat_map(|record| {
            let open = record.open_questions.iter();
            let open = open.filter(|_| record.stage == self.cx.stage);
            record.out_of_scope.iter().chain(open)
        });
        self.decision(topic).is_some() || entries.any(|entry| stands_for(entry, topic))
    }
}

/// The shapes that the user chose. A small edit leaves no doubt of its own.
fn shapes<'a>(catalog: &'a Catalog, course: &Course, goal: &Goal) -> Vec<&'a Pack> {
    let all = || catalog.shapes();
    match &course.shapes {
        Some(ids) => {
            let known = ids
                .iter()
                .filter_map(|id| all().find(|(it, _)| it.id == *id));
            known.map(|(pack, _)| pack).collect()
        }
        None if goal.intent == Intent::Trivial && !goal.is_guess => {
            let own = catalog.territory(Stage::Goal).filter(|it| !it.leads());
            let edit = all().filter(|(_, shape)| own.is_some() && shape.intent == goal.intent);
            edit.map(|(pack, _)| pack).take(1).collect()
        }
        None => Vec::new(),
    }
}

/// The goal as read, with the kind that the user gave it in words or by its shape.
pub fn goal(catalog: &Catalog, progress: &Progress, course: &Course) -> Goal {
    let text = progress.goal.as_deref().unwrap_or_default();
    let mut goal = catalog.lexicon.goal(text);
    let chosen = course.shapes.iter().flatten();
    let intents = chosen.filter_map(|id| Some(catalog.owner(id)?.shape.as_ref()?.intent));
    if let Some(intent) = course.intent.or(intents.min()) {
        (goal.intent, goal.is_guess) = (intent, false);
    }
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
