//! The shapes on offer, and what the chosen example gives: items for lists, and places.

use std::cmp::Reverse;

use super::Canvas;
use crate::catalog::{Listing, Pack, Shape, is_optional};
use crate::codebase::{Example, ExampleKind, Named, Role, Spot};
use crate::document::{Citation, Place};
use crate::language::{Intent, in_sentence};
use crate::plan::Item;

const MAX_PLACES: usize = 12;
const MAX_ITEMS: usize = 8;

/// How many of a part's files its item names.
const SHOWN: usize = 2;

/// How many packs the list of kinds ends with.
const MAX_PACKS: usize = 2;

fn cite(spot: &Spot) -> Citation {
    Citation {
        path: spot.path.clone(),
        line: Some(spot.line as usize),
    }
}

impl<'a> Canvas<'a> {
    /// The kinds of change that this repository can have. A guess only orders them.
    pub fn kinds(&self) -> Vec<Item> {
        let goal = &self.scope().goal;
        let likelihood = |shape: &Shape| {
            let cues = shape
                .cues
                .iter()
                .filter(|cue| goal.words.find(cue).is_some());
            let fit = match goal.intent {
                intent if intent != shape.intent => 0,
                Intent::Feature => 1,
                _ => 3,
            };
            cues.count() * 2 + fit
        };
        let shapes = self.catalog().shapes();
        let mut shapes: Vec<_> = shapes
            .filter(|(pack, shape)| self.wording.holds(&pack.id, shape.when.as_ref()))
            .collect();
        shapes.sort_by_cached_key(|(_, shape)| Reverse(likelihood(shape)));
        let item = |pack: &Pack, label: String| Item {
            id: pack.id.clone(),
            label,
            ..Item::default()
        };
        let whole = self.touched.iter().filter(|pack| {
            goal.words.has_any(&pack.about) && pack.suits(goal.intent) && !shapes.is_empty()
        });
        let whole = whole.take(MAX_PACKS).map(|pack| {
            item(
                pack,
                format!("Setting up {} from scratch", in_sentence(&pack.title)),
            )
        });
        let shapes = shapes
            .iter()
            .map(|(pack, shape)| item(pack, shape.label.clone()));
        shapes.chain(whole).collect()
    }

    /// The first chosen shape that follows an example.
    pub fn shape_with_example(&self) -> Option<&'a Shape> {
        let mut shapes = self.shapes.iter().filter_map(|pack| pack.shape.as_ref());
        shapes.find(|shape| shape.example.is_some())
    }

    /// The second of two shapes. To it the example would be something else, such as the function at
    /// fault where the user named one to copy. Only a field means the same to both.
    pub(super) fn shape_without_example(&self) -> Option<&'a Pack> {
        let kinds = self.shapes.iter();
        let mut kinds = kinds.filter_map(|pack| Some((*pack, pack.shape.as_ref()?.example?)));
        let ((_, first), (pack, second)) = (kinds.next()?, kinds.next()?);
        (first != ExampleKind::Field || second != first).then_some(pack)
    }

    pub fn example(&self) -> Option<&Example> {
        self.scope().example.as_deref()
    }

    pub(super) fn items(&self, pack: &Pack, listing: Listing) -> Vec<Item> {
        let is_its = self.scope().without_example.as_ref() != Some(&pack.id);
        let Some(example) = self.example().filter(|_| is_its) else {
            return Vec::new();
        };
        let named = |all: &[Named]| {
            let item = |it: &Named| Item {
                label: format!("`{}`", it.name),
                evidence: vec![cite(&it.at)],
                ..Item::default()
            };
            all.iter().take(MAX_ITEMS).map(item).collect()
        };
        let parts = example.parts.iter().filter(|part| is_optional(part.role));
        let parts = parts.map(|part| Item {
            id: part.role.key().to_owned(),
            label: part.role.label().to_owned(),
            suggested: matches!(part.role, Role::Form | Role::Page | Role::Cli | Role::Docs),
            evidence: part.spots.iter().take(SHOWN).map(cite).collect(),
            is_place: true,
        });
        match listing {
            Listing::Parts => parts.collect(),
            Listing::Family => named(&example.family),
            Listing::Options => named(&example.options),
            Listing::Callers => named(&example.callers),
        }
    }

    /// The files that a change like the example touches, each with its role.
    pub fn example_places(&self) -> Vec<(Role, Place)> {
        let Some(example) = self.example() else {
            return Vec::new();
        };
        let mut spots = vec![(Role::Definition, &example.definition)];
        spots.extend(example.places(MAX_PLACES - 2));
        let firsts = example
            .parts
            .iter()
            .filter_map(|it| Some((it.role, it.spots.first()?)));
        spots.extend(firsts.filter(|(role, _)| matches!(role, Role::Tests | Role::Docs)));
        let mut places: Vec<(Role, Place)> = Vec::new();
        for (role, spot) in spots {
            let (name, line) = (&example.name, spot.line);
            let why = match role {
                Role::Definition if example.is_defined => {
                    format!("defines `{name}`, on line {line}")
                }
                Role::Definition | Role::Code => format!("names `{name}`, on line {line}"),
                Role::Tests => format!("a test that names `{name}`, on line {line}"),
                _ => format!(
                    "has `{name}` in {}, on line {line}",
                    in_sentence(role.label())
                ),
            };
            let place = Place {
                path: spot.path.clone(),
                why,
                ..Place::default()
            };
            if places.iter().all(|(_, other)| other.path != place.path) {
                places.push((role, place));
            }
        }
        places.sort_by_key(|(role, _)| *role);
        places
    }
}
