//! The territories and packs: what there is to ask, as data from `templates/`.

mod goal;
mod hints;
mod pack;
mod statement;
mod subject;
#[cfg(test)]
mod tests;
mod validate;
mod wording;
mod words;

pub use goal::{Goal, Intent, Lexicon};
pub use pack::{Answer, Pack, Plan, Step, Topic};
pub use wording::{Known, Scope, Settled, Sighting, Text, Wording, in_sentence, list};
pub use words::Words;

use std::sync::{Arc, Mutex, PoisonError};

use crate::document::Stage;
use crate::error::Result;
use crate::templates::Templates;
use wording::Conditions;

pub struct Catalog {
    pub lexicon: Lexicon,
    /// The territories, then the packs.
    packs: Vec<Pack>,
    conditions: Conditions,
    /// What [`Self::positions`] was last asked, and gave. It is asked the same after most replies.
    positions: Mutex<Option<(Scope, Vec<Option<usize>>)>>,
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
        for source in templates.folder("packs")? {
            packs.push(Pack::load(source, None)?);
        }
        let mut conditions: Conditions = templates.file("words/conditions.toml")?.parse()?;
        let own = packs
            .iter()
            .map(|pack| (pack.id.clone(), pack.names.clone()));
        conditions.own = Arc::new(own.collect());
        let catalog = Self {
            lexicon: Lexicon::load(templates)?,
            packs,
            conditions,
            positions: Mutex::default(),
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
        self.packs.iter().filter(|pack| pack.territory.is_none())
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

    pub fn plan(&self, id: &str) -> Option<(&Pack, &Plan)> {
        let pack = self.owner(id)?;
        Some((pack, pack.plans().iter().find(|plan| plan.id == id)?))
    }

    /// Each pack, with how early the goal names it if it switches it on.
    pub fn positions(
        &self,
        scope: &Scope,
    ) -> impl Iterator<Item = (&Pack, Option<usize>)> + use<'_> {
        let mut last = self
            .positions
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(asked, _)| asked != scope);
        let (_, positions) = last.get_or_insert_with(|| {
            let wording = self.wording(scope.clone());
            let positions = self.packs().map(|pack| pack.position(&wording));
            (scope.clone(), positions.collect())
        });
        self.packs().zip(positions.clone())
    }

    /// The packs that a goal switches on by its words alone.
    pub fn packs_for(&self, goal: &str) -> Vec<&Pack> {
        let scope = Scope {
            goal: self.lexicon.goal(goal),
            ..Scope::default()
        };
        self.positions(&scope)
            .filter_map(|(pack, position)| position.map(|_| pack))
            .collect()
    }
}
