//! The catalog's approaches: the leading pack's, the shape's, or else the stage's own.

use super::Canvas;
use crate::catalog::{Pack, Recipe};
use crate::codebase::Role;
use crate::document::{Place, Stage, Task};
use crate::language::Intent;
use crate::plan::Proposal;

impl<'a> Canvas<'a> {
    /// The approaches that fit, the recommended one first. After a plan there are none.
    pub fn approaches(&self, stage: Stage) -> Vec<Proposal> {
        if self.course.follows_plan {
            return Vec::new();
        }
        let fitting = |pack: &'a Pack| -> Vec<(&'a Pack, &'a Recipe)> {
            let fits = |recipe: &&Recipe| {
                recipe.stage == stage
                    && recipe.suits(self.scope().goal.intent)
                    && (!recipe.adds_dependency || self.may_add_dependency())
                    && self.wording.holds(&pack.id, recipe.when.as_ref())
            };
            let mut recipes: Vec<_> = pack.recipes().iter().filter(fits).collect();
            let is_preferred = |recipe: &&Recipe| {
                recipe.prefer.is_some() && self.wording.holds(&pack.id, recipe.prefer.as_ref())
            };
            if let Some(at) = recipes.iter().position(is_preferred) {
                recipes[..=at].rotate_right(1);
            }
            recipes.into_iter().map(|recipe| (pack, recipe)).collect()
        };
        // A shape's approaches build on the code that is there.
        let has_code =
            self.scope().fact("language").is_some() || self.scope().goal.intent != Intent::Feature;
        let first = self
            .packs
            .first()
            .or(self.shapes.first().filter(|_| has_code));
        let mut recipes = first.map(|pack| fitting(pack)).unwrap_or_default();
        if recipes.len() < 2 {
            recipes.extend(
                self.catalog()
                    .territory(stage)
                    .into_iter()
                    .flat_map(fitting),
            );
        }
        let recipes = recipes.into_iter();
        recipes.map(|(pack, it)| self.proposal(pack, it)).collect()
    }

    fn proposal(&self, pack: &Pack, recipe: &Recipe) -> Proposal {
        let first = recipe.task.iter().map(|text| Task {
            text: self.text(pack, text),
            ..Task::default()
        });
        let kept = self.progress.places();
        let mut places = self.example_places();
        places.retain(|(_, place)| kept.iter().any(|other| other.path == place.path));
        let has_migration = self.example().is_some_and(|example| {
            example
                .parts
                .iter()
                .any(|part| part.role == Role::Migration)
        });
        let rest = recipe.tasks.iter().filter_map(|task| {
            let wanted = |role: Role| task.roles.iter().any(|key| key == role.key());
            let files = places.iter().filter(|(role, _)| wanted(*role));
            let files: Vec<_> = files.map(|(_, Place { path, .. })| path.clone()).collect();
            let is_called_for = task.roles.is_empty()
                || !files.is_empty()
                || wanted(Role::Tests)
                || (has_migration && wanted(Role::Migration));
            is_called_for.then(|| Task {
                text: self.text(pack, &task.text),
                files,
                topics: Vec::new(),
            })
        });
        Proposal {
            id: recipe.id.clone(),
            name: self.text(pack, &recipe.name),
            description: self.text(pack, &recipe.description),
            gain: self.text(pack, &recipe.gain),
            cost: self.text(pack, &recipe.cost),
            tasks: first.chain(rest).filter(|it| !it.text.is_empty()).collect(),
        }
    }
}
