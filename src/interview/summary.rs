//! The sentence that closes a stage.
//!
//! It names no single decision, so that two branches that change different ones merge cleanly.

use super::dialogue::Dialogue;
use crate::document::{Origin, Stage, StageRecord};
use crate::language::in_sentence;
use crate::text::Brief;

impl Dialogue<'_> {
    pub(super) fn summary(&self, record: &StageRecord) -> String {
        let goal = self.log.goal.as_deref().unwrap_or_default();
        let goal = goal
            .lines()
            .next()
            .unwrap_or_default()
            .trim_end_matches('.');
        match &record.approach {
            // The first stage's summary has the goal.
            Some(approach) if record.stage > Stage::Goal && approach.origin != Origin::Typed => {
                format!("The approach is \"{}\".", approach.name)
            }
            Some(own) if own.origin == Origin::Typed && !own.description.is_empty() => {
                format!(
                    "{goal}: \"{}\".",
                    Brief(own.description.trim_end_matches('.'))
                )
            }
            Some(approach) => format!("{goal}: {}.", in_sentence(&approach.name)),
            None => format!("{goal}."),
        }
    }
}
