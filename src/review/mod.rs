//! Specs in review: what changed in them, and whether they and the code still agree.
//!
//! `read` turns every format into the items of `item`. `check` and `diff` work on those alone.

pub mod check;
pub mod diff;
mod glob;
mod home;
mod id;
mod item;
pub mod provenance;
mod read;
mod revisions;
mod version;
mod vocabulary;
pub mod why;

pub use glob::PathSet;
