//! The catalog as a source: which of its topics apply, in what order, and as which questions.

mod agenda;
mod approaches;
mod canvas;
mod course;
mod facts;
mod infer;
mod order;
mod question;
mod shapes;

pub use agenda::Line;
pub use canvas::{Canvas, goal, is_named};
pub use course::{Course, Steer};
pub use facts::{CORRECTED, DROPPED};
pub use infer::{FROM, GOAL};
pub use order::UNREACHED;
