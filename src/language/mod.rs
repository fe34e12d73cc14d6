//! Reads English: a goal, a pasted request, a reply, a selection from a list, and a quantity.

mod goal;
mod quantity;
pub mod reply;
mod request;
mod selection;
mod sentence;
mod statement;
mod subject;
mod words;

pub use goal::{Goal, Intent, Lexicon};
pub use quantity::Quantity;
pub use request::{Request, RequestWords};
pub use selection::Selection;
pub use sentence::{capitalised, in_sentence, list, slug};
pub use words::Words;
