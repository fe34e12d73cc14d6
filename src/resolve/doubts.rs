//! The mentions of ids that a merge may have made wrong, and that only a person can mend.

use std::collections::BTreeSet;

use super::ids::{self, Renames};
use super::spec::Versions;
use super::{Renumbered, Side};

#[derive(Debug)]
pub struct Doubt {
    pub path: String,
    pub line: usize,
    pub id: String,
    pub suspicion: Suspicion,
}

#[derive(Debug)]
pub enum Suspicion {
    /// The merged spec has no such item.
    Gone,
    /// The line is from this side, whose item now has this id.
    Renumbered(Side, String),
}

/// The lines that a person reads, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.starts_with("<!--"))
}

/// The citations of items that a side had, and that none of the merged `texts` has.
pub(super) fn dangling(files: &[Versions], texts: &[&str]) -> Vec<Doubt> {
    let sides = files.iter().flat_map(|file| &file.texts[1..]);
    let mut gone: BTreeSet<_> = sides.flat_map(|text| ids::defined_in(text)).collect();
    let kept: BTreeSet<_> = texts
        .iter()
        .flat_map(|text| ids::defined_in(text))
        .collect();
    gone.retain(|id| ids::is_lettered(id) && !kept.contains(id));
    let mut doubts = Vec::new();
    for (file, text) in files.iter().zip(texts) {
        for (number, line) in lines(text) {
            let cited = ids::candidates(line).filter(|id| gone.contains(id));
            doubts.extend(cited.map(|id| Doubt {
                path: file.path.clone(),
                line: number,
                id: id.to_owned(),
                suspicion: Suspicion::Gone,
            }));
        }
    }
    doubts
}

/// The lines of `text` that came from one side of `file` and still have an id which that side gave
/// up. `is_renamed` says that the certain citations were changed, in `file` and so in `text`.
pub(super) fn outdated(
    file: &Versions,
    text: &str,
    renumbered: &[Renumbered],
    is_renamed: bool,
) -> Vec<Doubt> {
    let count = |text: &str, line: &str| text.lines().filter(|it| *it == line).count();
    let mut doubts = Vec::new();
    for Renumbered {
        path,
        side,
        from,
        to,
    } in renumbered
    {
        let [own, other] = [*side, side.other()].map(|it| &file.texts[it as usize]);
        let is_own_id = *path != file.path && ids::defined_in(own).contains(from.as_str());
        // A section's number is like any other number.
        if is_own_id || from.parse::<u64>().is_ok() {
            continue;
        }
        // Where another item took the id over, the certain citations of it are that item's.
        let is_reused = renumbered
            .iter()
            .any(|it| it.side == *side && it.to == *from);
        let certain =
            Renames::from_iter((is_renamed && is_reused).then(|| (from.clone(), to.clone())));
        let mentions = |line: &str| ids::candidates(line).any(|id| id == from);
        // Both sides may have added the same line, of which git keeps one.
        let may_be_shared = !is_renamed && !ids::candidates(text).any(|id| id == to);
        let others = if may_be_shared { &file.texts[0] } else { other };
        let found = lines(text).filter(|(_, line)| {
            mentions(line)
                && mentions(&ids::rename(line, &certain))
                && count(own, line) > 0
                && count(text, line) > count(others, line)
        });
        doubts.extend(found.map(|(line, _)| Doubt {
            path: file.path.clone(),
            line,
            id: from.clone(),
            suspicion: Suspicion::Renumbered(*side, to.clone()),
        }));
    }
    doubts
}
