//! Documents that we write, and people then edit.
//!
//! A document ends with a ledger of what was written, so neither git history nor the old template
//! is needed to tell our items from a person's. Only an item that still reads as we wrote it is
//! ever replaced or removed.

mod ledger;
mod pieces;
#[cfg(test)]
mod tests;

use super::{Comment, Decision, outline};
use crate::error::{Error, Result};
pub use ledger::Ledger;
use pieces::{Piece, Pieces};

const HEADER: [&str; 2] = ["spec", "v1"];
const BASIS: &str = "basis";

/// A stage's document as it stands, which may be blank.
pub struct Generated {
    name: String,
    pieces: Pieces,
    /// None for a document that was never ours.
    pub ledger: Option<Ledger>,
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
    let Some(mut ledger) = new.ledger.filter(|_| was.len() == is.len()) else {
        return after;
    };
    was.iter()
        .zip(&is)
        .for_each(|(was, is)| ledger.reword(was, is));
    new.pieces
        .set_comment(Ledger::is_ledger, ledger.to_comment(), usize::MAX);
    new.pieces.join()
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
        let ledger = match written {
            Some(comment) => Some(Ledger::read(comment)),
            None => text.trim().is_empty().then(Ledger::default),
        };
        Ok(Self {
            name: name.to_owned(),
            ledger: ledger.map(|ledger| ledger.beside(&pieces)),
            pieces,
        })
    }

    /// The digest of the decisions that it was written from.
    pub fn basis(&self) -> Option<&str> {
        self.pieces.comment(is_header)?.get(BASIS)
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
        }
        let mut headings = Vec::new();
        for (sum, id) in ledger.retire(|key| wanted.iter().all(|(other, _)| other != key)) {
            match self.pieces.find(&sum) {
                Some(at) if self.pieces[at].heading().is_some() => headings.push(sum),
                Some(at) => self.pieces.withdraw(at),
                None => proposals.extend(
                    id.filter(|id| self.pieces.with_id(id).is_some())
                        .map(Proposal::Drop),
                ),
            }
        }
        let wanted: Vec<Piece> = wanted.into_iter().map(|(_, piece)| piece).collect();
        for sum in &headings {
            self.pieces.rename(sum, &wanted, &mut new);
        }
        for place in new {
            self.pieces.add(&wanted, place);
        }
        for sum in headings.iter().rev() {
            self.pieces.drop_if_empty(sum);
        }
        let header = self.pieces.comment(is_header).cloned();
        let mut header = header.unwrap_or_else(|| Comment::of(&HEADER));
        header.set(BASIS, basis);
        self.pieces.set_comment(is_header, header, 1);
        self.pieces
            .set_comment(Ledger::is_ledger, ledger.to_comment(), usize::MAX);
        Ok((self.pieces.join(), proposals))
    }
}
