//! Specs in review: what changed in them, and whether they and the code still agree.
//!
//! `read` turns every format into the items of `item`. `check` and `diff` work on those alone.

pub mod built;
pub mod check;
pub mod contents;
mod delta;
pub mod diff;
mod glob;
mod id;
mod item;
mod naming;
pub mod provenance;
mod read;
mod revisions;
mod vocabulary;
pub mod why;

use crate::workspace::{home, version};
pub use delta::Part;
pub use glob::PathSet;
pub use home::{Home, Role};
pub use id::{Id, Label};
pub use item::{Item, Kind};
pub use read::{Document, Spec};
pub use version::Version;
pub use vocabulary::Vocabulary;
