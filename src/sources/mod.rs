//! Where questions come from: the catalog, an agent or a model.
//!
//! The catalog works its questions out afresh at each step, on a [`Canvas`]. Any other source
//! writes a [`Draft`], which [`Draft::check`] turns into a plan.

mod catalog;
mod context;
mod draft;
mod model;
mod validate;

pub use catalog::{
    CORRECTED, Canvas, Course, DROPPED, FROM, GOAL, Line, Steer, UNREACHED, goal, is_named,
};
pub use context::{Context, Knowledge, Need, Precedent, Sought, first_query, sought_words};
pub use draft::{Draft, MAX_PLAN_BYTES};
pub use model::{Advice, Briefing, Planner};
