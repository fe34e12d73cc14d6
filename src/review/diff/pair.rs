//! Finds which old item became which new one.
//!
//! Rounds go from the surest sign to the weakest. Text comes before name, so that inserting a
//! requirement and renumbering the rest reads as renames, not as every one of them changed.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use super::words::{likeness, sorted_words};
use crate::review::item::{Item, Kind};

/// How alike two texts must be to count as one item that was edited.
const MIN_LIKENESS: f32 = 0.6;

/// With more candidate pairs than this, edited items are left as a removal and an addition.
const MAX_COMPARISONS: usize = 10_000;

/// An item with its index in its document.
pub type Entry<'d> = (usize, &'d Item);

/// At least one side is there.
pub type Pair<'d> = (Option<Entry<'d>>, Option<Entry<'d>>);

/// Every item once: the new ones in their order, then the removed ones in theirs.
pub fn pairs<'d>(old: Vec<Entry<'d>>, new: Vec<Entry<'d>>) -> Vec<Pair<'d>> {
    // A requirement's only criterion, however it is reworded, is still that criterion.
    if let ([was], [is]) = (&old[..], &new[..])
        && [was, is]
            .iter()
            .all(|(_, it)| it.kind == Kind::Criterion && it.name.is_empty())
    {
        return vec![(Some(*was), Some(*is))];
    }
    let mut pairing = Pairing {
        old: old.into_iter().map(Some).collect(),
        pairs: new.into_iter().map(|entry| (None, Some(entry))).collect(),
    };
    pairing.by(|item| Some((item.kind, &item.scope, &item.name, body(item))));
    pairing.by(|item| {
        (may_be_renamed(item) && !item.parts.is_empty())
            .then(|| (item.kind, &item.scope, body(item)))
    });
    pairing.by_likeness(|old, new| old.name == new.name);
    pairing.by(|item| {
        (!item.name.is_empty() || item.kind == Kind::Goal).then_some((
            item.kind,
            &item.scope,
            &item.name,
        ))
    });
    pairing.by_likeness(|old, _| may_be_renamed(old));
    let removed = pairing
        .old
        .into_iter()
        .flatten()
        .map(|entry| (Some(entry), None));
    pairing.pairs.into_iter().chain(removed).collect()
}

/// What an item says, whatever the order of its blocks.
pub fn body(item: &Item) -> Vec<&str> {
    let mut parts: Vec<_> = item.parts.iter().map(String::as_str).collect();
    parts.sort_unstable();
    parts
}

/// Two facts, guards or places with the same value are still about different things.
fn may_be_renamed(item: &Item) -> bool {
    !matches!(item.kind, Kind::Fact | Kind::Guard | Kind::Place)
}

struct Pairing<'d> {
    /// `None` once taken.
    old: Vec<Option<Entry<'d>>>,
    pairs: Vec<Pair<'d>>,
}

impl<'d> Pairing<'d> {
    /// Pairs the items that have the same key, first with first.
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(&'d Item) -> Option<K>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (slot, entry) in self.old.iter().enumerate() {
            if let Some(key) = entry.and_then(|(_, item)| key(item)) {
                waiting.entry(key).or_default().push_back(slot);
            }
        }
        for (old, new) in self.pairs.iter_mut().filter(|(old, _)| old.is_none()) {
            let slot = new.and_then(|(_, item)| waiting.get_mut(&key(item)?)?.pop_front());
            *old = slot.and_then(|slot| self.old[slot].take());
        }
    }

    /// Pairs the items that read most alike, the closest first.
    fn by_likeness(&mut self, allowed: impl Fn(&Item, &Item) -> bool) {
        let old: Vec<_> = (self.old.iter().enumerate())
            .filter_map(|(slot, entry)| Some((slot, (*entry)?.1)))
            .collect();
        let new: Vec<_> = (self.pairs.iter().enumerate())
            .filter_map(|(slot, (old, new))| Some((slot, new.filter(|_| old.is_none())?.1)))
            .collect();
        if !(1..=MAX_COMPARISONS).contains(&(old.len() * new.len())) {
            return;
        }
        let new_words: Vec<_> = new
            .iter()
            .map(|(_, item)| sorted_words(&item.parts))
            .collect();
        let mut candidates = Vec::new();
        for (from, was) in old {
            let old_words = sorted_words(&was.parts);
            for ((to, is), words) in new.iter().zip(&new_words) {
                if (was.kind, &was.scope) == (is.kind, &is.scope)
                    && allowed(was, is)
                    && !words.is_empty()
                {
                    candidates.push((likeness(&old_words, words), from, *to));
                }
            }
        }
        candidates.retain(|(likeness, ..)| *likeness >= MIN_LIKENESS);
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, from, to) in candidates {
            if self.pairs[to].0.is_none() {
                self.pairs[to].0 = self.old[from].take();
            }
        }
    }
}
