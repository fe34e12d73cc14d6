//! Documents that we write, and people then edit.
//!
//! A document ends with a ledger of what was written, so neither git history nor the old template
//! is needed to tell our items from a person's. Only an item that still reads as we wrote it is
//! ever replaced or removed.
//!
//! The ledger is written once. A later change to an item is noted on the line above that item, so
//! two branches that change different items change different lines.

mod ledger;
mod notes;
mod pieces;
#[cfg(test)]
mod tests;

use super::{Comment, Decision, Progress, Stage, outline};
use crate::error::{Error, Result};
pub use ledger::Ledger;
pub use pieces::sum as item_sum;
use pieces::{Piece, Pieces};

const HEADER: [&str; 2] = ["spec", "v1"];
const BASIS: &str = "basis";

/// A stage's document as it stands, which may be blank.
pub struct Generated {
    name: String,
    pieces: Pieces,
    /// None for a document that was never ours.
    pub ledger: Option<Ledger>,
    /// The ledger's own line, without the notes. None until it is written.
    first: Option<Ledger>,
}

/// A change that was not made, because the text is a person's.
#[derive(Debug, PartialEq)]
pub enum Proposal {
    /// The lines of Markdown that the decisions now call for.
    Write(String),
    /// The id of an item that no decision calls for any more.
    Drop(String),
}

fn is_header(comment: &Comment) -> bool {
    comment.words == HEADER
}

/// Whether a document is one that we wrote.
pub fn is_generated(text: &str) -> bool {
    Generated::read("", text).is_ok_and(|document| document.basis().is_some())
}

/// Whether a document is ours, with all that we wrote and nothing else below its headings.
pub fn is_as_written(text: &str) -> bool {
    let Ok(Generated {
        ledger: Some(ledger),
        ..
    }) = Generated::read("", text)
    else {
        return false;
    };
    let blocks = outline::parse("", text).unwrap_or_default();
    let mut pieces = blocks.iter().flat_map(|block| match block.kind {
        outline::Kind::List => &block.items[..],
        outline::Kind::Heading(_) => &[],
        _ => std::slice::from_ref(block),
    });
    ledger.is_intact()
        && pieces.all(|piece| piece.text.is_empty() || ledger.has_sum(&pieces::sum(piece)))
}

/// The `Topic: answer` items of a document that are not ours.
pub fn written_lines(text: &str) -> Vec<Decision> {
    let ledger = Generated::read("", text)
        .ok()
        .and_then(|document| document.ledger);
    let blocks = outline::parse("", text).unwrap_or_default();
    let is_ours = |item: &&outline::Block| {
        ledger
            .as_ref()
            .is_some_and(|ledger| ledger.has_sum(&pieces::sum(item)))
    };
    blocks
        .iter()
        .flat_map(|block| &block.items)
        .filter(|item| !is_ours(item))
        .map(super::read::decision)
        .filter(|line| !line.topic.is_empty() && !line.answer.is_empty())
        .collect()
}

/// `after` is `before` with some words changed by us. The items that were ours in it stay ours.
pub fn adopt(before: &str, after: String) -> String {
    let (Ok(old), Ok(mut new)) = (Generated::read("", before), Generated::read("", &after)) else {
        return after;
    };
    let (was, is) = (old.pieces.sums(), new.pieces.sums());
    let (Some(mut ledger), Some(mut first)) = (new.ledger.clone(), new.first.clone()) else {
        return after;
    };
    if was.len() != is.len() {
        return after;
    }
    for (was, is) in was.iter().zip(&is).filter(|(was, is)| was != is) {
        ledger.reword(was, is);
        first.reword(was, is);
    }
    new.pieces
        .set_comment(Ledger::is_ledger, first.to_comment(), usize::MAX);
    new.first = Some(first);
    new.with_ledger(&ledger)
}

impl Generated {
    pub fn read(name: &str, text: &str) -> Result<Self> {
        if let Some(&line) = super::conflict_markers(text).first() {
            return Err(Error::at(name, line, "a merge conflict is not resolved")
                .hint("Resolve it, then run the command again."));
        }
        let pieces = Pieces::parse(name, text)?;
        let written = pieces
            .comment(Ledger::is_ledger)
            .filter(|_| pieces.comment(is_header).is_some());
        let first = written.map(Ledger::read);
        let ledger = match &first {
            Some(first) => Some(first.clone().beside(&pieces).amended(pieces.notes())),
            None => text.trim().is_empty().then(Ledger::default),
        };
        Ok(Self {
            name: name.to_owned(),
            ledger,
            first,
            pieces,
        })
    }

    /// The digest of the decisions that it was written from.
    pub fn basis(&self) -> Option<&str> {
        self.pieces.comment(is_header)?.get(BASIS)
    }

    /// Whether it is ours, and the decisions have changed since it was written.
    pub fn is_stale(&self, progress: &Progress, stage: Stage) -> bool {
        // Deleting a decision that was added later gives the first basis again.
        let lost_a_decision = || {
            let keys = decision_keys(progress);
            let mut notes = self.pieces.notes();
            notes.any(|note| note.is_decided && !keys.contains(&note.key))
        };
        self.basis()
            .is_some_and(|basis| !progress.is_basis(stage, basis) || lost_a_decision())
    }

    /// The text, with another basis.
    pub fn with_basis(mut self, basis: &str) -> String {
        self.set_basis(basis);
        self.pieces.join()
    }

    fn set_basis(&mut self, basis: &str) {
        let header = self.pieces.comment(is_header).cloned();
        let mut header = header.unwrap_or_else(|| Comment::of(&HEADER));
        header.set(BASIS, basis);
        self.pieces.set_comment(is_header, header, 1);
    }

    /// Marks the notes of the items that were added for one of these decisions.
    pub fn mark_decided(&mut self, progress: &Progress) {
        let keys = decision_keys(progress);
        for mut note in self.pieces.notes().collect::<Vec<_>>() {
            let is_new = self.first.as_ref().is_some_and(|it| !it.has_key(&note.key));
            if is_new && note.is_written() && keys.contains(&note.key) && !note.is_decided {
                note.is_decided = true;
                self.pieces.set_note(&note.key.clone(), Some(note), None);
            }
        }
    }

    /// The text, with whatever comments make it read as having `ledger`.
    pub fn with_ledger(mut self, ledger: &Ledger) -> String {
        if self.first.is_none() {
            self.pieces
                .set_comment(Ledger::is_ledger, ledger.to_comment(), usize::MAX);
        }
        let noted = self.pieces.notes().map(|note| note.key);
        for key in noted.chain(ledger.keys()).collect::<Vec<_>>() {
            let at = self.pieces.locate(ledger.sum_of(&key), ledger.id_of(&key));
            self.note(ledger, &key, at);
        }
        self.pieces.join()
    }

    /// Notes above the piece at `at` how `ledger` differs from the first for `key`.
    fn note(&mut self, ledger: &Ledger, key: &str, at: Option<usize>) {
        if let Some(first) = &self.first {
            let note = Some(ledger.note(key)).filter(|note| *note != first.note(key));
            self.pieces.set_note(key, note, at);
        }
    }

    /// The words that open its headings, items and table rows, which is where ids stand.
    pub fn ids(&self) -> Vec<String> {
        self.pieces.ids()
    }

    /// For a document that was never ours: the items of `rendered` that stand for one of `keys`.
    pub fn propose(&self, rendered: &str, keys: &[String]) -> Result<Vec<Proposal>> {
        let keys: Vec<_> = keys.iter().map(|key| Ledger::key(key)).collect();
        let wanted = pieces::wanted(&self.name, rendered)?.into_iter();
        let missing = wanted
            .filter(|(key, piece)| keys.contains(key) && self.pieces.find(&piece.sum).is_none());
        Ok(missing
            .map(|(_, piece)| Proposal::Write(piece.body))
            .collect())
    }

    /// Brings the text up to `rendered`, whose ids `ledger` gave out.
    pub fn merge(
        mut self,
        rendered: &str,
        mut ledger: Ledger,
        basis: &str,
    ) -> Result<(String, Vec<Proposal>)> {
        let wanted = pieces::wanted(&self.name, rendered)?;
        let (mut proposals, mut new) = (Vec::new(), Vec::new());
        for (place, (key, piece)) in wanted.iter().enumerate() {
            if let Some(sum) = ledger.kept(key) {
                let by_id = || self.pieces.with_id(ledger.id_of(key)?);
                if let Some(at) = self.pieces.find(sum).or_else(by_id) {
                    self.pieces.claim(at, place);
                }
                continue;
            }
            let written = ledger.write(key, &piece.sum);
            let intact = || self.pieces.find(written.as_ref()?);
            let at = match (self.pieces.find(&piece.sum), intact(), &written) {
                (Some(at), ..) => Some(at),
                (None, Some(at), _) => {
                    self.pieces.replace(at, piece);
                    Some(at)
                }
                (None, None, Some(written)) => {
                    if *written != piece.sum {
                        proposals.push(Proposal::Write(piece.body.clone()));
                    }
                    ledger.id_of(key).and_then(|id| self.pieces.with_id(id))
                }
                (None, None, None) => {
                    new.push(place);
                    None
                }
            };
            if let Some(at) = at {
                self.pieces.claim(at, place);
            }
            if written.is_some() {
                let at = at.or_else(|| self.pieces.gap_for(place));
                self.note(&ledger, key, at);
            }
        }
        let mut headings = Vec::new();
        for (key, sum, id) in ledger.retire(|key| wanted.iter().all(|(other, _)| other != key)) {
            self.note(&ledger, &key, self.pieces.locate(Some(&sum), id.as_deref()));
            match self.pieces.find(&sum) {
                Some(at) if self.pieces[at].heading().is_some() => headings.push((key, sum)),
                Some(at) => self.pieces.withdraw(at),
                None => proposals.extend(
                    id.filter(|id| self.pieces.with_id(id).is_some())
                        .map(Proposal::Drop),
                ),
            }
        }
        let wanted: Vec<Piece> = wanted.into_iter().map(|(_, piece)| piece).collect();
        for (_, sum) in &headings {
            self.pieces.rename(sum, &wanted, &mut new);
        }
        for place in new {
            self.pieces.add(&wanted, place);
        }
        for (key, sum) in headings.iter().rev() {
            self.pieces.drop_if_empty(sum);
            if self.pieces.find(sum).is_some() {
                ledger.write(key, sum);
            }
        }
        self.set_basis(basis);
        Ok((self.with_ledger(&ledger), proposals))
    }
}

fn decision_keys(progress: &Progress) -> Vec<String> {
    let keys = progress.decisions().map(Decision::key);
    keys.map(|key| Ledger::key(&key)).collect()
}
