//! The dialogue as a state machine, free of terminal, file, network and git calls.
//!
//! A [`step`] takes the file's values and one input, and gives new values, notes and the next
//! prompt. All that must outlive a step is in those values, so any run can take the next one. When
//! a step lacks something it stops with a [`Need`](crate::sources::Need); the caller meets it and
//! takes the step again.

mod advance;
mod answer;
mod confirm;
mod correction;
mod dialogue;
mod doubt;
mod follow_up;
mod guards;
mod infer;
mod interpret;
mod key;
mod log;
mod memory;
mod note;
mod places;
mod planner;
mod prompt;
mod propose;
mod recall;
mod record;
mod redirect;
mod reopen;
mod replan;
mod research;
mod setting;
mod steer;
mod summary;
mod understand;
mod waiting;

pub use crate::language::reply::{ReadAs, Reply};
pub use dialogue::{Input, Turn, step};
pub use key::Key;
pub use note::Note;
pub use planner::{Strength, Tally, unasked, unsettled};
pub use prompt::{Choice, Prompt, Purpose};
pub use setting::{Phrasebook, Setting, Via};
pub use waiting::waiting_prompt;
