//! Merges the files of one spec together, since they cite each other's ids.

use std::collections::HashMap;

use super::ids::{self, Numbers, Renames};
use super::merge::{Merged, Merger};
use super::tree::Tree;
use super::{Choice, Disagreement, Renumbered, Side};
use crate::error::Result;

/// A file in the base, in ours and in theirs, with LF line ends. Where it is missing it is empty.
#[derive(Clone, Debug)]
pub(super) struct Versions {
    pub path: String,
    pub texts: [String; 3],
    /// What a person made of the three, whose ids the other files must follow.
    pub by_hand: Option<String>,
}

impl Versions {
    pub fn trees(&self) -> Result<[Tree; 3]> {
        let [base, ours, theirs] = self.texts.each_ref().map(|it| Tree::parse(&self.path, it));
        Ok([base?, ours?, theirs?])
    }
}

const BASE: usize = 0;

/// Renumbers the items of `moving` whose ids the other side gave out too.
pub(super) fn renumber(files: &mut [Versions], moving: Side) -> Result<Vec<Renumbered>> {
    let mut numbers = Numbers::default();
    for file in &*files {
        numbers.enter(&file.trees()?);
    }
    let mut renumbered = Vec::new();
    for at in 0..files.len() {
        let trees = files[at].trees()?;
        numbers.enter(&trees);
        let (moving, moved) = lagging(&trees).unwrap_or((moving, Renames::new()));
        rename(files, at, BASE, &moved);
        let renames = numbers.clashes(facing(&trees, moving), moved);
        rename(files, at, moving as usize, &renames);
        let mut given = vec![(moving, renames)];
        for side in [moving, moving.other()] {
            let trees = files[at].trees()?;
            let [base, ticked, revised] = facing(&trees, side);
            let renames = numbers.new_work(base, ticked, revised);
            rename(files, at, side as usize, &renames);
            given.push((side, renames));
        }
        let path = files[at].path.clone();
        if let Some(text) = &files[at].by_hand {
            let (trees, merged) = (files[at].trees()?, Tree::parse(&path, text));
            for side in [Side::Ours, Side::Theirs] {
                let [_, other, own] = facing(&trees, side);
                let renames = merged.as_ref().map(|it| numbers.as_merged(own, other, it));
                rename(files, at, side as usize, &renames.unwrap_or_default());
            }
            continue;
        }
        for (side, renames) in given {
            renumbered.extend(renames.into_iter().map(|(from, to)| Renumbered {
                path: path.clone(),
                side,
                from,
                to,
            }));
        }
    }
    Ok(renumbered)
}

/// The base, the other side and `side`.
fn facing(trees: &[Tree; 3], side: Side) -> [&Tree; 3] {
    [BASE, side.other() as usize, side as usize].map(|at| &trees[at])
}

/// The side that still has the base's ids for items that the other has renumbered, and their new
/// ids. So it is at each step of a rebase after the one that renumbered them.
fn lagging(trees: &[Tree; 3]) -> Option<(Side, Renames)> {
    let [base, ours, theirs] = trees;
    match [ours, theirs].map(|it| ids::moved(base, it)) {
        [ours, theirs] if ours.is_empty() == theirs.is_empty() => None,
        [ours, theirs] if ours.is_empty() => Some((Side::Ours, theirs)),
        [ours, _] => Some((Side::Theirs, ours)),
    }
}

/// Changes the ids of the file `at` in one version of all the files. A number that another file
/// defines too may mean either item, so it changes only in its own.
fn rename(files: &mut [Versions], at: usize, version: usize, renames: &Renames) {
    if renames.is_empty() {
        return;
    }
    let mut elsewhere = renames.clone();
    for (_, file) in files.iter().enumerate().filter(|(place, _)| *place != at) {
        let defined = ids::defined_in(&file.texts[version]);
        elsewhere.retain(|id, _| ids::is_lettered(id) || !defined.contains(id.as_str()));
    }
    for (place, file) in files.iter_mut().enumerate() {
        let text = &mut file.texts[version];
        *text = ids::rename(text, if place == at { renames } else { &elsewhere });
    }
}

/// The decisions must come first in `files`, so that the documents can follow what is chosen there.
pub(super) fn merge(
    files: &[Versions],
    ask: &mut dyn FnMut(&Disagreement) -> Result<Option<Choice>>,
) -> Result<Vec<Merged>> {
    let mut merger = Merger {
        ask,
        chosen: HashMap::new(),
    };
    files
        .iter()
        .map(|file| merger.merge(&file.path, file.trees()?))
        .collect()
}
