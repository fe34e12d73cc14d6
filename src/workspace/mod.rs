//! The project on disk: where it starts, which specs it has, and how they are saved and committed.

mod lock;
mod project;
mod write;

pub use project::Project;
