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
}

impl Versions {
    pub fn trees(&self) -> Result<[Tree; 3]> {
        let [base, ours, theirs] = self.texts.each_ref().map(|it| Tree::parse(&self.path, it));
        Ok([base?, ours?, theirs?])
    }
}

/// Finds new ids for the last of three versions: the base, one side and the other.
type Round = fn(&mut Numbers, &Tree, &Tree, &Tree) -> Renames;

/// Renumbers the items of `moving` whose ids the other side gave out too. Only the files for which
/// `may_change` holds give up an id.
pub(super) fn renumber(
    files: &mut [Versions],
    moving: Side,
    may_change: impl Fn(&str) -> bool,
) -> Result<Vec<Renumbered>> {
    let mut renumbered = Vec::new();
    let rounds: [(Side, Round); 3] = [
        (moving, Numbers::clashes),
        (moving, Numbers::new_work),
        (moving.other(), Numbers::new_work),
    ];
    for at in 0..files.len() {
        for (side, round) in rounds {
            if !may_change(&files[at].path) {
                continue;
            }
            let trees = files[at].trees()?;
            let [base, other, own] = [0, side.other() as usize, side as usize].map(|it| &trees[it]);
            let renames = round(&mut Numbers::of(trees.each_ref()), base, other, own);
            let mut lettered = renames.clone();
            lettered.retain(|id, _| ids::is_lettered(id));
            for (place, file) in files.iter_mut().enumerate() {
                let text = &mut file.texts[side as usize];
                *text = ids::rename(text, if place == at { &renames } else { &lettered });
            }
            renumbered.extend(renames.into_iter().map(|(from, to)| Renumbered {
                path: files[at].path.clone(),
                side,
                from,
                to,
            }));
        }
    }
    Ok(renumbered)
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
