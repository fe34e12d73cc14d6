//! What the documents take from the catalog, and not from the spec's file.
//!
//! That is the wording of decisions which were stored without their consequences, and the names
//! that a team's templates share with packs.

use minijinja::Environment;
use serde::Serialize;

use crate::catalog::{Pack, Text};
use crate::document::{Approach, Citation, Consequences, Decision, Origin, Step};
use crate::sources::Canvas;

/// The fact topics whose values are parts of a running system.
const STORES: [&str; 3] = ["database", "cache", "queue"];

#[derive(Clone, Copy)]
pub struct Lookup<'a>(pub &'a Canvas<'a>);

/// What the catalog says of a decision.
#[derive(Default)]
pub(super) struct KnownTopic {
    pub id: String,
    pub concern: String,
    pub quality: bool,
    pub step: Step,
    pub situation: String,
    pub option: Option<KnownOption>,
}

#[derive(Default)]
pub(super) struct KnownOption {
    pub consequences: Consequences,
    pub tradeoff: String,
    pub restricts: bool,
}

#[derive(Default)]
pub(super) struct KnownApproach {
    pub is_general: bool,
    pub task: String,
    pub gain: String,
    pub cost: String,
}

/// An option of a pack that the code has a use of.
#[derive(Serialize)]
pub(super) struct Usage {
    key: String,
    topic: String,
    option: String,
    files: usize,
    place: String,
}

/// One real part's use of another.
#[derive(Serialize)]
pub(super) struct Link {
    pub from: String,
    to: String,
    label: String,
    is_store: bool,
}

impl Lookup<'_> {
    pub(super) fn environment(self) -> Environment<'static> {
        self.0.wording.environment()
    }

    fn text(self, pack: &Pack, text: Option<&Text>) -> String {
        text.map(|text| self.0.text(pack, text)).unwrap_or_default()
    }

    pub(super) fn topic(self, made: &Decision) -> Option<KnownTopic> {
        let (pack, topic) = self.0.topic_of(made)?;
        let text = |text: &Option<Text>| self.text(pack, text.as_ref());
        let option = self.0.option_of(pack, topic, made);
        Some(KnownTopic {
            id: topic.id.clone(),
            concern: topic.concern.clone().unwrap_or_default(),
            quality: topic.quality,
            step: topic.step,
            situation: text(&topic.situation),
            option: option.map(|option| KnownOption {
                consequences: Consequences {
                    requirement: text(&option.requirement),
                    acceptance: text(&option.acceptance),
                    task: text(&option.task),
                    failure: text(&option.failure),
                    ..Consequences::default()
                },
                tradeoff: text(&option.tradeoff),
                restricts: option.excludes.is_some() || !option.guards.is_empty(),
            }),
        })
    }

    pub(super) fn approach(self, chosen: &Approach) -> Option<KnownApproach> {
        let id = chosen.id.as_deref();
        let id = id.filter(|_| chosen.origin != Origin::Written)?;
        let (pack, recipe) = self.0.catalog().recipe(id)?;
        Some(KnownApproach {
            is_general: pack.territory.is_some(),
            task: self.text(pack, recipe.task.as_ref()),
            gain: self.text(pack, Some(&recipe.gain)),
            cost: self.text(pack, Some(&recipe.cost)),
        })
    }

    pub(super) fn in_use(self) -> Vec<Usage> {
        let canvas = self.0;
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

    /// For a spec without places: the closest file, and those of the code found that `approaches`
    /// name.
    pub(super) fn closest(self, approaches: &str) -> Vec<String> {
        let scope = self.0.scope();
        let existing = scope.existing.iter();
        let existing = existing.map(|place| Citation::parse(place).path);
        let seen = scope.sightings.values().map(|seen| seen.path.clone());
        let is_named = |path: &String| {
            let opened = [format!("`{path}`"), format!("`{path}:")];
            opened.iter().any(|cited| approaches.contains(cited))
        };
        let found = scope.files.iter().cloned().chain(existing).chain(seen);
        let mut paths: Vec<_> = scope.files.first().cloned().into_iter().collect();
        for path in found.filter(is_named) {
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }

    /// The closest file, the existing code that `approaches` have it use, and the stores that
    /// the picked answers name. Each answer comes after its topic.
    pub(super) fn links(self, approaches: &str, picked: &[(&str, &str)]) -> Vec<Link> {
        let scope = self.0.scope();
        let Some(mut from) = scope.files.first() else {
            return Vec::new();
        };
        let mut links = Vec::new();
        let reused = self.0.packs.first().and_then(|pack| {
            let name = format!("{}.{}", pack.id, Pack::EXISTS);
            let seen = scope.sightings.get(&name)?;
            let is_named = approaches.contains(&format!("`{}`", seen.path));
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
        let facts = scope.facts.iter();
        for store in facts.filter(|fact| STORES.contains(&fact.topic.as_str())) {
            let names = picked.iter().find(|(_, it)| it.contains(&store.value));
            let is_new = links.iter().all(|link| link.to != store.value);
            if let Some((topic, _)) = names.filter(|_| is_new) {
                links.push(Link {
                    from: from.clone(),
                    to: store.value.clone(),
                    label: (*topic).to_owned(),
                    is_store: true,
                });
            }
        }
        links
    }
}
