//! The sentence that closes a stage.
//!
//! It names no single decision, so that two branches that change different ones merge cleanly.
//! It repeats no secret, which would outlive an edit of the words that held it.

use super::dialogue::Dialogue;
use crate::codebase::without_secrets;
use crate::document::{Origin, Stage, StageRecord};
use crate::text::Brief;

impl Dialogue<'_> {
    pub(super) fn summary(&self, record: &StageRecord) -> String {
        let goal = without_secrets(self.log.goal.as_deref().unwrap_or_default());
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
                let words = without_secrets(own.description.trim_end_matches('.'));
                format!("{goal}: \"{}\".", Brief(&words))
            }
            Some(approach) => format!("{goal}. The approach is \"{}\".", approach.name),
            None => format!("{goal}."),
        }
    }
}
