//! Makes the comparison of an OpenSpec delta show what the delta does to the spec.
//!
//! A requirement that is new under `## MODIFIED` is no new requirement. Its old version is the one
//! in the spec, so that one is copied into the delta's old side before the two are compared.

use super::Change;
use crate::review::delta::{self, Part};
use crate::review::item::{Item, Kind};
use crate::review::read::Document;

/// Adds to `old` what `new` newly modifies in `base`.
pub fn add_replaced(old: &mut Vec<Item>, new: &Document, base: &Document) {
    let (renames, _) = delta::renames(new);
    let is_modified =
        |item: &Item| item.kind == Kind::Requirement && Part::of(item) == Some(Part::Modified);
    for item in new.items.iter().filter(|item| is_modified(item)) {
        let was_there = old.iter().any(|it| is_modified(it) && it.name == item.name);
        let replaced = base.requirement(delta::former_name(&renames, &item.name));
        let Some((at, replaced)) = replaced.filter(|_| !was_there) else {
            continue;
        };
        let parent = Some(old.len());
        old.push(Item {
            parts: replaced.parts.clone(),
            asks: replaced.asks,
            ..item.clone()
        });
        old.extend(base.scenarios(at).map(|it| Item {
            parent,
            ..it.clone()
        }));
    }
}

/// The renames that `new` adds, which are taken out of its text.
pub fn take_renames(old: Option<&Document>, new: &mut Document, place: &str) -> Vec<Change> {
    let known = old.map(|old| delta::renames(old).0).unwrap_or_default();
    let (mut changes, mut names) = (Vec::new(), Vec::new());
    for rename in delta::renames(new).0 {
        if !known
            .iter()
            .any(|it| (it.from, it.to) == (rename.from, rename.to))
        {
            let place = format!("{place}:{}", rename.line);
            changes.push(Change::renamed(
                Kind::Requirement,
                rename.to,
                rename.from,
                rename.to,
                &place,
            ));
            names.extend([
                ("FROM:", rename.from.to_owned()),
                ("TO:", rename.to.to_owned()),
            ]);
        }
    }
    let is_shown = |part: &String| {
        let mut names = names.iter();
        names.any(|(label, name)| {
            part.strip_prefix(label).and_then(delta::requirement_name) == Some(name)
        })
    };
    for section in new.items.iter_mut().filter(|item| item.kind == Kind::Text) {
        section.parts.retain(|part| !is_shown(part));
    }
    changes
}
