//! The `spec` command. Its interface is the command line, so [`run`] is the only export.
//!
//! `docs/architecture.md` lists the modules in the order in which imports may run.

mod cli;
mod config;
mod encoding;
mod error;
mod git;
mod model;
mod templates;
mod ui;
mod workspace;

pub use cli::run;
