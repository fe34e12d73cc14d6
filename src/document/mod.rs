//! Reads and splices Markdown: `.progress.md` and a spec's documents.
//!
//! No Markdown formatter leaves a real file unchanged, so a file is never rendered anew. It is
//! read into values with byte offsets, and only the lines whose values changed are replaced.

mod basis;
mod comment;
mod consequences;
mod fact;
mod guard;
mod inline;
mod layout;
mod merge;
pub mod outline;
mod place;
mod read;
mod record;
mod splice;
mod stage;
mod write;

pub use comment::Comment;
pub use consequences::{Consequences, Step, Task};
pub use fact::{Citation, FactLine, FactValue};
pub use guard::Guard;
pub use inline::escape;
pub use merge::{
    Generated, Ledger, Proposal, adopt, is_as_written, is_generated, item_sum, written_lines,
};
pub use place::Place;
pub use read::conflict_markers;
pub use record::{
    Approach, Decision, Detail, Entry, Line, Origin, Progress, StageRecord, digest, split_label,
};
pub use stage::{Marker, Phase, Stage, Status};
