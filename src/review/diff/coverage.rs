//! Which changes of a new spec its page stands for. The others are listed below the page.

use super::{Change, Concern, Kind};
use crate::codebase::redact;
use crate::document::{self, Generated, Ledger, Progress};
use crate::review::home::Role;
use crate::review::read::Document;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// The progress file, which the page is made from.
    Progress,
    /// A document that was written from it, and that nobody has edited.
    Written,
}

impl Coverage {
    pub fn of(document: &Document) -> Option<Self> {
        if document.progress.is_some() {
            return Some(Self::Progress);
        }
        let is_ours = document.basis().is_some() && document::is_as_written(&document.source);
        is_ours.then_some(Self::Written)
    }

    pub fn covers(self, change: &Change) -> bool {
        // The page opens with what is assumed or open.
        if !matches!(
            change.concern,
            None | Some(Concern::Assumed | Concern::OpenQuestion)
        ) {
            return false;
        }
        let mut lines = change.after.iter().flat_map(|text| text.lines());
        self == Self::Written
            || change.kind != Kind::Text
            || change.id == "Request"
            || lines.all(|line| line.starts_with("Summary:"))
    }
}

/// The items that a person deleted from a document, while the page still has their decisions.
pub fn deleted(document: &Document, page: &Progress, place: &str) -> Vec<Change> {
    let kind = match document.role {
        Role::Requirements => Kind::Requirement,
        Role::Tasks => Kind::Task,
        _ => Kind::Text,
    };
    let ledger = Generated::read(place, &document.source)
        .ok()
        .and_then(|it| it.ledger);
    let change = |(id, key): (&str, &str)| {
        let decision = page.decisions().find(|it| Ledger::key(&it.key()) == key);
        let before = decision.map_or(id.to_owned(), |it| redact(&it.to_string()).to_string());
        Change {
            concern: Some(Concern::DeletedByHand),
            ..Change::new(kind, id, Some(before), None, place)
        }
    };
    ledger
        .iter()
        .flat_map(Ledger::deleted)
        .map(change)
        .collect()
}
