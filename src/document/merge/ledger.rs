//! What was written into a document, and under which ids: `<!-- spec wrote KEY=SUM/ID ... -->`.
//! An item that is known only by its words has its sum alone.

use super::notes::Note;
use super::pieces::Pieces;
use crate::document::{Comment, digest};

const WORDS: [&str; 2] = ["spec", "wrote"];

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    entries: Vec<Entry>,
    /// Every id in the text, a person's included.
    taken: Vec<String>,
    /// The words of each ticked task.
    ticked: Vec<String>,
    /// The sum of everything in the text.
    present: Vec<String>,
    /// The keys of the items that stay as they are, whatever a template gives for them.
    kept: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Entry {
    /// A digest of what the item stands for, such as a decision.
    key: String,
    /// A digest of its words. None once it is gone, while its id stays reserved.
    sum: Option<String>,
    id: Option<String>,
}

impl Entry {
    fn read(key: &str, value: &str) -> Self {
        let (sum, id) = value.split_once('/').unwrap_or((value, ""));
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        Self {
            key: key.to_owned(),
            sum: given(sum),
            id: given(id),
        }
    }
}

impl Ledger {
    pub fn is_ledger(comment: &Comment) -> bool {
        comment.words.iter().take(WORDS.len()).eq(WORDS)
    }

    /// The key of the item that stands for `name`.
    pub fn key(name: &str) -> String {
        digest(name)
    }

    /// The comment by which a template says what an item stands for.
    pub fn tag(name: &str) -> String {
        Comment::default().with("key", Self::key(name)).to_string()
    }

    pub(super) fn read(comment: &Comment) -> Self {
        let entry = |(key, value): &(String, String)| Entry::read(key, value);
        let bare = comment.words.iter().skip(WORDS.len());
        let bare = bare.map(|sum| entry(&(sum.clone(), sum.clone())));
        Self {
            entries: bare.chain(comment.pairs.iter().map(entry)).collect(),
            ..Self::default()
        }
    }

    /// For proposals to a document that was never ours: gives out only ids that it does not use.
    pub fn after(document: &super::Generated) -> Self {
        Self::default().beside(&document.pieces)
    }

    pub(super) fn beside(self, pieces: &Pieces) -> Self {
        Self {
            taken: pieces.ids(),
            ticked: pieces.ticked(),
            present: pieces.sums(),
            ..self
        }
    }

    /// With what the notes say in place of what was first written.
    pub(super) fn amended(mut self, notes: impl Iterator<Item = Note>) -> Self {
        let mut entries: Vec<_> = notes.map(|it| Entry::read(&it.key, &it.value)).collect();
        // A merge can leave two notes for one key. The one whose item is there is right.
        entries.sort_by_key(|entry| self.is_present(entry));
        for entry in entries {
            let key = entry.key.clone();
            *self.entry(&key) = entry;
        }
        self
    }

    fn is_present(&self, entry: &Entry) -> bool {
        let sum = entry.sum.as_ref();
        sum.is_some_and(|sum| self.present.contains(sum))
    }

    pub(super) fn note(&self, key: &str) -> Note {
        let sum = self.sum_of(key).unwrap_or_default();
        let id = self.id_of(key).map(|id| format!("/{id}"));
        Note::new(key, format!("{sum}{}", id.unwrap_or_default()))
    }

    /// The ledger of a merged document, which is `self`'s, from those of its three versions.
    pub fn merged(&self, [base, ours, theirs]: [&Self; 3]) -> Self {
        let mut merged = Self::default();
        for key in ours.keys().chain(theirs.keys()).chain(base.keys()) {
            let [base, ours, theirs] =
                [base, ours, theirs].map(|it| Entry::read(&key, &it.note(&key).value));
            let is_theirs = match (self.is_present(&ours), self.is_present(&theirs)) {
                _ if ours == base || theirs == base => ours == base,
                (false, true) => true,
                _ => false,
            };
            *merged.entry(&key) = if is_theirs { theirs } else { ours };
        }
        merged
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = String> {
        self.entries.iter().map(|entry| entry.key.clone())
    }

    pub(super) fn has_key(&self, key: &str) -> bool {
        self.entries.iter().any(|entry| entry.key == key)
    }

    /// Each id that was ever given out, and the key of its item.
    pub fn ids(&self) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.entries.iter();
        entries.filter_map(|entry| Some((entry.id.as_deref()?, entry.key.as_str())))
    }

    /// The key of the item that we wrote with these words.
    pub fn key_of(&self, sum: &str) -> Option<&str> {
        let mut entries = self.entries.iter();
        let entry = entries.find(|entry| entry.sum.as_deref() == Some(sum))?;
        Some(&entry.key)
    }

    pub(super) fn sum_of(&self, key: &str) -> Option<&str> {
        let entry = self.entries.iter().find(|entry| entry.key == key)?;
        entry.sum.as_deref()
    }

    pub(super) fn to_comment(&self) -> Comment {
        let mut comment = Comment::of(&WORDS);
        for Entry { key, sum, id } in &self.entries {
            let sum = sum.as_deref().unwrap_or_default();
            match id {
                Some(id) => comment.push(key, format!("{sum}/{id}")),
                None if sum.is_empty() => {}
                None if sum == key => comment.words.push(key.clone()),
                None => comment.push(key, sum),
            }
        }
        comment
    }

    fn entry(&mut self, key: &str) -> &mut Entry {
        let known = self.entries.iter().position(|entry| entry.key == key);
        let at = known.unwrap_or_else(|| {
            self.entries.push(Entry {
                key: key.to_owned(),
                ..Entry::default()
            });
            self.entries.len() - 1
        });
        &mut self.entries[at]
    }

    pub(super) fn id_of(&self, key: &str) -> Option<&str> {
        let entry = self.entries.iter().find(|entry| entry.key == key)?;
        entry.id.as_deref()
    }

    /// The id of the item that stands for `name`, if the text still has it.
    pub fn cited(&self, name: &str) -> Option<&str> {
        self.id_of(&Self::key(name))
            .filter(|id| self.taken.iter().any(|taken| taken == id))
    }

    /// The name of the code block below a heading that has no tag.
    pub fn code_under(heading: &str) -> String {
        format!("code in {}", Self::key(heading))
    }

    /// Whether an item was written for `name`.
    pub fn has(&self, name: &str) -> bool {
        self.sum_of(&Self::key(name)).is_some()
    }

    /// Has the item that was written for `name`, if there is one, neither reworded nor removed.
    pub fn keep(&mut self, name: &str) {
        self.kept.extend(self.has(name).then(|| Self::key(name)));
    }

    /// The sum of the item with this key, if that is kept.
    pub(super) fn kept(&self, key: &str) -> Option<&str> {
        self.kept.iter().find(|kept| *kept == key)?;
        self.sum_of(key)
    }

    /// The id for the item that stands for `name`: the one that it has, or else `prefix` and a
    /// number never used before. A ticked task whose `words` would change is work already done, so
    /// it keeps its id and the new work gets another.
    pub fn number(&mut self, prefix: &str, name: &str, words: Option<&str>) -> String {
        let key = Self::key(name);
        if let Some(id) = self.id_of(&key).map(str::to_owned) {
            let done_otherwise = |words: &str| {
                let mut done = self.ticked.iter();
                done.find_map(|task| task.strip_prefix(&format!("{id} ")))
                    .is_some_and(|done| digest(done) != digest(words))
            };
            if !words.is_some_and(done_otherwise)
                || self.is_edited(&key)
                || self.kept.contains(&key)
            {
                return id;
            }
            self.entry(&key).key = Self::key(&format!("done {id}"));
        } else if self.has(name) && !self.kept.contains(&key) {
            // An item that gains an id belongs in another section, so it is written anew.
            self.entry(&key).key = Self::key(&format!("unnumbered {name}"));
        }
        let ids = self.entries.iter().filter_map(|entry| entry.id.as_ref());
        let numbers = ids
            .chain(&self.taken)
            .filter_map(|id| id.strip_prefix(prefix)?.parse::<u32>().ok());
        let id = format!("{prefix}{}", u64::from(numbers.max().unwrap_or(0)) + 1);
        self.entry(&key).id = Some(id.clone());
        id
    }

    fn is_edited(&self, key: &str) -> bool {
        let entry = self.entries.iter().find(|entry| entry.key == key);
        entry
            .and_then(|entry| entry.sum.as_ref())
            .is_some_and(|sum| !self.present.contains(sum))
    }

    /// Whether the text has every item as it was written.
    pub(super) fn is_intact(&self) -> bool {
        (self.entries.iter()).all(|entry| entry.sum.is_none() || self.is_present(entry))
    }

    /// The id and key of each item that a person deleted.
    pub fn deleted(&self) -> impl Iterator<Item = (&str, &str)> {
        self.ids()
            .filter(|(id, key)| self.is_edited(key) && !self.taken.iter().any(|it| it == id))
    }

    pub(super) fn has_sum(&self, sum: &str) -> bool {
        let mut sums = self.entries.iter().filter_map(|entry| entry.sum.as_ref());
        sums.any(|other| other == sum)
    }

    pub(super) fn reword(&mut self, was: &str, is: &str) {
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.sum.as_deref() == Some(was))
        {
            entry.sum = Some(is.to_owned());
            if entry.key == was {
                is.clone_into(&mut entry.key);
            }
        }
    }

    /// Notes what is written for `key` now, and gives what was before.
    pub fn write(&mut self, key: &str, sum: &str) -> Option<String> {
        self.entry(key).sum.replace(sum.to_owned())
    }

    /// Forgets the words of the items that are no longer wanted. Gives each one's key, sum and id.
    pub(super) fn retire(
        &mut self,
        gone: impl Fn(&str) -> bool,
    ) -> Vec<(String, String, Option<String>)> {
        let entries = self.entries.iter_mut();
        entries
            .filter(|entry| gone(&entry.key) && !self.kept.contains(&entry.key))
            .filter_map(|entry| Some((entry.key.clone(), entry.sum.take()?, entry.id.clone())))
            .collect()
    }
}
