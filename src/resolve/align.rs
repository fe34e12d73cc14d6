//! Works out which nodes of three versions are the same node, and the order of the merged ones.

use super::ids;
use super::tree::{Node, Shape};

/// How alike two texts must be for one to count as an edit of the other.
const MIN_LIKENESS: f64 = 0.5;

/// Texts are compared pair by pair, so only where this few are left unmatched.
const MAX_UNMATCHED: usize = 200;

/// One node in the base, in ours and in theirs.
pub(super) type Versions<'a> = [Option<&'a Node>; 3];

/// Each node of any version once, in the order in which the merged file has them.
pub(super) fn align<'a>([base, ours, theirs]: [&'a [Node]; 3]) -> Vec<Versions<'a>> {
    let from_ours = origins(base, ours);
    let from_theirs = origins(base, theirs);
    // A row is a node of the base, or else one that a side added.
    let mut rows: Vec<Versions> = base.iter().map(|node| [Some(node), None, None]).collect();
    let mut orders = [Vec::new(), Vec::new()];
    for (side, nodes, origins) in [(1, ours, &from_ours), (2, theirs, &from_theirs)] {
        for (node, origin) in nodes.iter().zip(origins) {
            let is_twin = |row: &Versions| match row {
                [None, Some(ours), None] if side == 2 => {
                    same_words(ours, node) || same_name(ours, node) || same_citation(ours, node)
                }
                _ => false,
            };
            let row = origin.or_else(|| rows.iter().position(is_twin));
            let row = row.unwrap_or_else(|| {
                rows.push([None; 3]);
                rows.len() - 1
            });
            rows[row][side] = Some(node);
            orders[side - 1].push(row);
        }
    }
    let is_in_order = |origins: &[Option<usize>]| origins.iter().flatten().is_sorted();
    if is_in_order(&from_ours) && !is_in_order(&from_theirs) {
        orders.reverse();
    }
    let [first, second] = orders;
    let is_listed = |row: usize| {
        let mut nodes = rows[row].iter().flatten();
        nodes.all(|node| matches!(node.shape, Shape::Item | Shape::Note | Shape::Row))
    };
    let (mut order, mut at) = (first, 0);
    for &row in &second {
        if let Some(known) = order.iter().position(|other| *other == row) {
            at = known + 1;
            continue;
        }
        // It follows what only the other side has here, but an item never leaves its list.
        let goes_first =
            |other: &usize| !second.contains(other) && (is_listed(*other) || !is_listed(row));
        at += order[at..].iter().take_while(|it| goes_first(it)).count();
        order.insert(at, row);
        at += 1;
    }
    order.into_iter().map(|row| rows[row]).collect()
}

fn same_words(a: &Node, b: &Node) -> bool {
    a.shape == b.shape && a.words == b.words
}

fn same_name(a: &Node, b: &Node) -> bool {
    a.shape == b.shape && a.name.is_some() && a.name == b.name
}

/// A task has one line of citations, whichever side began it.
fn same_citation(a: &Node, b: &Node) -> bool {
    a.label == b.label && ids::cited(a).and(ids::cited(b)).is_some()
}

/// For each node of `side`, the node of `base` that it was.
fn origins(base: &[Node], side: &[Node]) -> Vec<Option<usize>> {
    let mut origins = vec![None; side.len()];
    let mut free: Vec<usize> = (0..base.len()).collect();
    let may_be = |old: &Node, new: &Node| {
        old.shape == new.shape
            && !matches!(old.shape, Shape::Comment | Shape::Note)
            && (old.id.is_none() || new.id.is_none() || old.id == new.id)
            && (old.generated.is_none()
                || new.generated.is_none()
                || old.generated == new.generated)
    };
    let same_label = |old: &Node, new: &Node| {
        may_be(old, new) && !old.label.is_empty() && old.label == new.label
    };
    type Likeness<'a> = &'a dyn Fn(&Node, &Node) -> bool;
    let tests: [Likeness; 3] = [&same_words, &same_name, &same_label];
    for test in tests {
        for (origin, node) in origins.iter_mut().zip(side).filter(|(it, _)| it.is_none()) {
            let found = free.iter().position(|&old| test(&base[old], node));
            *origin = found.map(|at| free.remove(at));
        }
    }
    if free.len() > MAX_UNMATCHED {
        return origins;
    }
    for (origin, node) in origins.iter_mut().zip(side).filter(|(it, _)| it.is_none()) {
        let olds = free.iter().map(|&old| &base[old]).enumerate();
        let best = olds
            .filter(|(_, old)| may_be(old, node))
            .map(|(at, old)| (at, strsim::sorensen_dice(&old.words, &node.words)))
            .filter(|(_, likeness)| *likeness >= MIN_LIKENESS)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        *origin = best.map(|(at, _)| free.remove(at));
    }
    origins
}
