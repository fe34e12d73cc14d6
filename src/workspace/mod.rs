//! The project on disk: where it starts, which specs it has, and how they are saved and committed.

mod commit;
pub mod home;
mod left_out;
mod lock;
mod mergeable;
mod message;
pub mod parallel;
mod project;
mod spec_file;
mod specs;
pub mod version;
mod write;

pub use commit::Owed;
pub use project::{Environment, Project};
pub use spec_file::SpecFile;
pub use specs::{PROGRESS_FILE, Spec, is_path};
