//! Which changes of a new spec its page stands for. The others are listed below the page.

use super::{Change, Concern, Kind};
use crate::document;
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
