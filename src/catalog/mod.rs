//! The shapes, packs and territories: what there is to ask, as data from `templates/`.

mod pack;
mod scope;
#[cfg(test)]
mod tests;
mod validate;
mod wording;

pub use pack::{Answer, Listing, Pack, Recipe, Shape, Topic};
pub use scope::{Known, Scope, Settled, Sighting};
pub use wording::{Text, Wording, is_optional};

use std::sync::Arc;

use crate::document::Stage;
use crate::error::Result;
use crate::language::{Lexicon, RequestWords};
use crate::templates::Templates;
use wording::Conditions;

pub struct Catalog {
    pub lexicon: Lexicon,
    pub requests: RequestWords,
    /// The territories, the packs, the shapes, and the topics that they share.
    packs: Vec<Pack>,
    conditions: Conditions,
}

impl Catalog {
    /// Built-in files are checked by a test, and a team's own here.
    pub fn load(templates: &Templates) -> Result<Self> {
        let mut packs = Vec::new();
        for source in templates.folder("territories")? {
            let stage = source.stem().parse().ok();
            let territory = Pack::load(source, stage)?;
            if territory.territory.is_none() {
                let fault = "a territory is named after its stage, or gives it as `territory`";
                return Err(territory
                    .source
                    .error(0, fault)
                    .hint("Add that key, or move the file to .spec/packs/."));
            }
            packs.push(territory);
        }
        for folder in ["packs", "shapes", "topics"] {
            for source in templates.folder(folder)? {
                packs.push(Pack::load(source, None)?);
            }
        }
        let mut conditions: Conditions = templates.file("words/conditions.toml")?.parse()?;
        let own = packs
            .iter()
            .map(|pack| (pack.id.clone(), pack.names.clone()));
        conditions.own = Arc::new(own.collect());
        let catalog = Self {
            lexicon: Lexicon::load(templates)?,
            requests: templates.file("words/requests.toml")?.parse()?,
            packs,
            conditions,
        };
        for pack in catalog
            .packs
            .iter()
            .filter(|pack| !pack.source.is_built_in())
        {
            validate::pack(&catalog, pack)?;
        }
        Ok(catalog)
    }

    pub fn wording(&self, scope: Scope) -> Wording {
        Wording::new(scope, &self.conditions)
    }

    pub fn packs(&self) -> impl Iterator<Item = &Pack> {
        let packs = self.packs.iter();
        packs.filter(|pack| pack.territory.is_none() && pack.shape.is_none())
    }

    pub fn shapes(&self) -> impl Iterator<Item = (&Pack, &Shape)> {
        let packs = self.packs.iter();
        packs.filter_map(|pack| Some((pack, pack.shape.as_ref()?)))
    }

    /// A file's own topics, those that it includes, and those that a team added to it.
    pub fn topics_of<'a>(&'a self, pack: &'a Pack) -> impl Iterator<Item = (&'a Pack, &'a Topic)> {
        let extends = move |other: &&Pack| other.extends.as_ref() == Some(&pack.id);
        let files = [pack].into_iter().chain(self.packs.iter().filter(extends));
        let own = files.flat_map(|file| file.topics().iter().map(move |topic| (file, topic)));
        own.chain(pack.include.iter().filter_map(|id| self.topic(id)))
    }

    /// A warning for each call in a team's files that can never be true. `probed` has the topic and
    /// the value of every fact that a probe can give.
    pub fn never_true(&self, probed: &[(String, String)]) -> Vec<String> {
        let own = self.packs.iter().filter(|pack| !pack.source.is_built_in());
        own.flat_map(|pack| validate::never_true(self, pack, probed))
            .collect()
    }

    /// The territory that is named after the stage, and holds its approaches.
    pub fn territory(&self, stage: Stage) -> Option<&Pack> {
        self.owner(&stage.to_string())
    }

    /// All that is always on in a stage.
    pub fn territories(&self, stage: Stage) -> impl Iterator<Item = &Pack> {
        let packs = self.packs.iter();
        packs.filter(move |pack| pack.territory == Some(stage))
    }

    #[cfg(test)]
    pub fn topics(&self) -> impl Iterator<Item = (&Pack, &Topic)> {
        self.packs
            .iter()
            .flat_map(|pack| pack.topics().iter().map(move |topic| (pack, topic)))
    }

    /// The pack or territory that an id such as `cache.store` belongs to.
    pub fn owner(&self, id: &str) -> Option<&Pack> {
        let owner = id.split('.').next()?;
        self.packs.iter().find(|pack| pack.id == owner)
    }

    pub fn topic(&self, id: &str) -> Option<(&Pack, &Topic)> {
        let pack = self.owner(id)?;
        Some((pack, pack.topics().iter().find(|topic| topic.id == id)?))
    }

    pub fn recipe(&self, id: &str) -> Option<(&Pack, &Recipe)> {
        let pack = self.owner(id)?;
        Some((pack, pack.recipes().iter().find(|it| it.id == id)?))
    }

    /// The packs that the goal makes lead, the one that it names first in front.
    pub fn leading(&self, wording: &Wording) -> Vec<&Pack> {
        let goal = &wording.scope.goal;
        let position = |pack: &Pack| {
            let is_subject = self.lexicon.adds(goal, &pack.about);
            is_subject.then_some(0).or_else(|| pack.position(wording))
        };
        let named = self
            .packs()
            .filter_map(|pack| Some((position(pack)?, pack)));
        let mut packs: Vec<_> = named.collect();
        packs.sort_by_key(|(position, _)| *position);
        packs.into_iter().map(|(_, pack)| pack).collect()
    }
}
