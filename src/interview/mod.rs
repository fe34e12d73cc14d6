//! The dialogue as a state machine, free of terminal, file, network and git calls.
//!
//! A [`step`] takes the file's values and one input, and gives new values, notes and the next
//! prompt. All that must outlive a step is in those values, so any run can take the next one. When
//! a step lacks something it stops with a [`Need`]; the caller meets it and takes the step again.

mod agenda;
mod canvas;
mod confirm;
mod consult;
mod context;
mod dialogue;
mod facts;
mod follow_up;
mod guards;
mod infer;
mod intent;
mod interpret;
mod kind;
mod note;
mod prompt;
mod propose;
mod question;
mod record;
mod reopen;
mod reply;
mod research;
mod summary;
mod understand;

pub use agenda::Tally;
pub use canvas::{Canvas, Strength, goal};
pub use consult::{Consult, Counsel};
pub use context::{Context, Knowledge, Need, Phrasebook, Precedent, first_query};
pub use dialogue::{Input, Turn, step, waiting_token};
pub use note::{Brief, Note, counted};
pub use prompt::{Choice, Prompt, Purpose};
pub use reopen::find_decision;
pub use reply::{ReadAs, Reply};
