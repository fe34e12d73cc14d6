//! A change to one entry of the ledger: `<!-- spec rewrote KEY=SUM/ID -->`, on a line of its own.

use std::fmt;

use crate::document::Comment;

const REWROTE: &str = "rewrote";
const DECIDED: &str = "decided";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Note {
    pub key: String,
    /// As in the ledger. Without a sum, the item was removed.
    pub value: String,
    /// The item was added for a decision, and so is out of date once that decision is gone.
    pub is_decided: bool,
}

impl Note {
    pub fn new(key: &str, value: String) -> Self {
        Self {
            key: key.to_owned(),
            value,
            is_decided: false,
        }
    }

    pub fn parse(line: &str) -> Option<Self> {
        let body = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
        let comment = Comment::parse(body);
        let is_note = comment.words.iter().take(2).eq(["spec", REWROTE]) && !body.contains('\n');
        let (key, value) = comment.pairs.first().filter(|_| is_note)?;
        Some(Self {
            is_decided: comment.has(DECIDED),
            ..Self::new(key, value.clone())
        })
    }

    pub fn is_written(&self) -> bool {
        !self.value.is_empty() && !self.value.starts_with('/')
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut comment = Comment::of(&["spec", REWROTE]).with(&self.key, &self.value);
        comment
            .words
            .extend(self.is_decided.then(|| DECIDED.to_owned()));
        comment.fmt(f)
    }
}

/// The notes in the text between two pieces.
pub(super) fn of(lead: &str) -> impl Iterator<Item = Note> {
    lead.lines().filter_map(Note::parse)
}

/// Takes the notes for `key` out of `lead`, which becomes `gap` if only blank lines are left.
pub(super) fn remove(lead: &mut String, key: &str, gap: &str) -> bool {
    if !of(lead).any(|note| note.key == key) {
        return false;
    }
    let mut lines: Vec<_> = lead.split_inclusive('\n').collect();
    lines.retain(|line| Note::parse(line).is_none_or(|note| note.key != key));
    lines.dedup_by(|line, last| line.trim().is_empty() && last.trim().is_empty());
    let rest = lines.concat();
    *lead = if rest.trim().is_empty() {
        gap.to_owned()
    } else {
        rest
    };
    true
}
