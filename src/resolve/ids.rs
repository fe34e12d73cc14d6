//! Gives new numbers to the items that both sides added under one id, and to their citations.
//!
//! This is done to one side's files before they are merged. Since the id is new on that side,
//! every mention of it there means that side's item.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::tree::{Node, Tree};
use crate::document::adopt;

const LETTERED: &str = r"[A-Z]{1,5}(?:-\d+(?:\.\d+)*|\d{3})";
const DOTTED: &str = r"\d+(?:\.\d+)*";

fn pattern(source: &str) -> Option<Regex> {
    Regex::new(source).ok()
}

/// An id opens a task, a heading or a row, or is bold at the start of an item.
static DEFINITION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    pattern(&format!(
        r"^\s*(?:(?:[-*+] +\[[ xX]\] +|#+ +)\**({LETTERED}|{DOTTED})|(?:[-*+] +\*\*|\*\*|\| *\**)({LETTERED}))\b"
    ))
});

/// A bare number is an id only in a definition, in the ledger, and in a list after "task".
static MENTION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    pattern(&format!(
        r"(?m)(?:\b|_)({LETTERED})|(?:^\s*[-*+] +\[[ xX]\] +\**|^#+ +|\b[0-9a-f]{{6}}=[0-9a-f]*/|\b[Tt]asks? )({DOTTED}(?:(?:,? and|,? or|,) \d+\.{DOTTED})*)\b"
    ))
});

fn matched<'t>(found: &Captures<'t>) -> Option<regex::Match<'t>> {
    found.get(1).or(found.get(2))
}

/// The id that a block defines.
pub(super) fn defined_by(text: &str) -> Option<&str> {
    Some(matched(&DEFINITION.as_ref()?.captures(text)?)?.as_str())
}

/// For a line such as `_Requirements: FR-1, FR-2_`: the list as it is written, and its ids.
pub(super) fn cited(node: &Node) -> Option<(&str, Vec<&str>)> {
    let list = node
        .head
        .split_once(": ")?
        .1
        .trim_end()
        .trim_end_matches(['_', '*', '.']);
    let cited: Vec<_> = list.split(", ").collect();
    let is_id = |id: &&str| defined_by(&format!("**{id}")) == Some(id);
    cited.iter().all(is_id).then_some((list, cited))
}

/// Whether the id means the same in every file of a spec. Each file may have its own `1.2`.
pub(super) fn is_lettered(id: &str) -> bool {
    id.starts_with(char::is_alphabetic)
}

/// Old ids, and the ones that take their place.
pub(super) type Renames = BTreeMap<String, String>;

pub(super) fn rename(text: &str, renames: &Renames) -> String {
    let Some(mention) = MENTION.as_ref().filter(|_| !renames.is_empty()) else {
        return text.to_owned();
    };
    let renamed = mention.replace_all(text, |found: &Captures| {
        let list = matched(found).map_or("", |list| list.as_str());
        let mut renamed = found[0].strip_suffix(list).unwrap_or_default().to_owned();
        for word in list.split_inclusive([',', ' ']) {
            let id = word.trim_end_matches([',', ' ']);
            renamed.extend([
                renames.get(id).map_or(id, String::as_str),
                &word[id.len()..],
            ]);
        }
        renamed
    });
    adopt(text, renamed.into_owned())
}

/// The words of a line that may be ids, whatever stands around them.
pub(super) fn candidates(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| !c.is_alphanumeric() && !"-.".contains(c));
    words.map(|word| word.trim_matches(['-', '.']))
}

/// The ids that the lines of a text define.
pub(super) fn defined_in(text: &str) -> BTreeSet<&str> {
    text.lines().filter_map(defined_by).collect()
}

/// The id and the words of each item that has an id.
fn written(tree: &Tree) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    tree.all().into_iter().filter_map(|node| {
        let id = node.id.as_deref()?;
        Some((id, node.words.split_once(id).map_or("", |(_, rest)| rest)))
    })
}

fn given(tree: &Tree) -> impl Iterator<Item = (&str, &str)> {
    tree.ledger.iter().flat_map(|ledger| ledger.ids())
}

/// Each id of a version, and what it stands for: its key in the ledger, or else its words.
fn meanings(tree: &Tree) -> BTreeMap<&str, &str> {
    written(tree).chain(given(tree)).collect()
}

/// Each id of a version, with the words of its first item, or the key of one that was removed.
fn wordings(tree: &Tree) -> BTreeMap<&str, &str> {
    given(tree).chain(written(tree).rev()).collect()
}

/// The items of `old` that stand under another id in `new`.
pub(super) fn moved(old: &Tree, new: &Tree) -> Renames {
    fn by_words<'t>(ids: &BTreeMap<&'t str, &'t str>) -> BTreeMap<&'t str, Vec<&'t str>> {
        let mut found = BTreeMap::<_, Vec<_>>::new();
        for (&id, &words) in ids {
            found.entry(words).or_default().push(id);
        }
        found
    }
    let (old, new) = (wordings(old), by_words(&wordings(new)));
    let mut moved = Renames::new();
    for (words, was) in by_words(&old) {
        if let ([was], Some([is])) = (&was[..], new.get(words).map(Vec::as_slice))
            && was != is
        {
            moved.insert((*was).to_owned(), (*is).to_owned());
        }
    }
    // No item can move to the id of one that stays.
    while let Some((blocked, _)) =
        (moved.iter()).find(|(_, to)| old.contains_key(to.as_str()) && !moved.contains_key(*to))
    {
        moved.remove(&blocked.clone());
    }
    moved
}

/// The ids in use in any version: the lettered ones of a spec, and the numbers of one of its files.
#[derive(Default)]
pub(super) struct Numbers(BTreeSet<String>);

impl Numbers {
    /// Goes on to the file that has these versions.
    pub fn enter(&mut self, trees: &[Tree; 3]) {
        self.0.retain(|id| is_lettered(id));
        let ids = trees.iter().flat_map(|tree| meanings(tree).into_keys());
        self.0.extend(ids.map(str::to_owned));
    }

    /// An id like `id` with a number that was never used.
    fn next(&mut self, id: &str) -> String {
        let prefix = id.trim_end_matches(|c: char| c.is_ascii_digit());
        let numbers = self
            .0
            .iter()
            .filter_map(|it| it.strip_prefix(prefix)?.parse::<u32>().ok());
        let number = u64::from(numbers.max().unwrap_or(0)) + 1;
        let next = format!("{prefix}{number:00$}", id.len() - prefix.len());
        self.0.insert(next.clone());
        next
    }

    /// The new ids for what `moving` added: one that `staying` gave to another item is replaced,
    /// and an item that both added gets the id that it has in `staying`. They are added to
    /// `renames`, which has those for the items of the base.
    pub fn clashes(&mut self, trees: [&Tree; 3], mut renames: Renames) -> Renames {
        let [base, staying, moving] = trees.map(meanings);
        let is_new = |id: &&str| !base.contains_key(id);
        // In this order a section's number comes before its tasks'.
        for (&id, &meaning) in moving.iter().filter(|(id, _)| is_new(id)) {
            let in_section = id
                .rsplit_once('.')
                .and_then(|(section, own)| Some(format!("{}.{own}", renames.get(section)?)));
            let twin = staying
                .iter()
                .find(|(other, it)| is_new(other) && **it == meaning);
            let new = match (twin, in_section.as_deref().unwrap_or(id)) {
                (Some((twin, _)), _) => (*twin).to_owned(),
                (None, own) if staying.contains_key(own) => self.next(own),
                (None, own) => own.to_owned(),
            };
            self.0.insert(new.clone());
            if new != id {
                renames.insert(id.to_owned(), new);
            }
        }
        renames
    }

    /// The ids that a person's merge of `own` and `other` gave to the items of `own`. An item that
    /// lost its id to another gets an unused one, so that its citations do not pass for the other's.
    pub fn as_merged(&mut self, own: &Tree, other: &Tree, merged: &Tree) -> Renames {
        let mut renames = moved(own, merged);
        let (was, is) = (wordings(own), wordings(merged));
        for id in moved(other, merged).into_values() {
            let is_lost = |words| is.get(id.as_str()) != Some(words);
            if was.get(id.as_str()).is_some_and(is_lost) && !renames.contains_key(&id) {
                let unused = self.next(&id);
                renames.insert(id, unused);
            }
        }
        renames
    }

    /// New ids for the tasks that a revision reworded in `revised` while `ticked` finished them.
    /// The old words are work done, and the new ones are not.
    pub fn new_work(&mut self, base: &Tree, ticked: &Tree, revised: &Tree) -> Renames {
        fn by_id(tree: &Tree) -> BTreeMap<&str, &Node> {
            let nodes = tree.all().into_iter();
            nodes
                .filter_map(|it| Some((it.id.as_deref()?, it)))
                .collect()
        }
        let [base, ticked, revised] = [base, ticked, revised].map(by_id);
        let is_new_work = |id: &str, new: &Node| {
            new.generated.is_some()
                && base.get(id).is_none_or(|old| old.words != new.words)
                && ticked
                    .get(id)
                    .is_some_and(|done| done.is_ticked && done.words != new.words)
        };
        let tasks = revised.into_iter().filter(|(id, new)| is_new_work(id, new));
        tasks
            .map(|(id, _)| (id.to_owned(), self.next(id)))
            .collect()
    }
}
