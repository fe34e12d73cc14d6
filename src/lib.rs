//! The `spec` command. Its interface is the command line, so [`run`] is the only export.
//!
//! `docs/architecture.md` lists the modules in the order in which imports may run.

mod catalog;
mod cli;
mod codebase;
mod compose;
mod config;
mod document;
mod encoding;
mod error;
mod git;
mod id;
mod interview;
mod language;
mod mcp;
mod model;
mod plan;
mod query;
mod resolve;
mod review;
mod runner;
mod sources;
mod templates;
mod text;
mod ui;
mod verify;
mod workspace;

pub use cli::run;

/// Property tests run the same cases every time. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen them.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    let config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if config.rng_seed == RngSeed::Random {
        Config {
            rng_seed: RngSeed::Fixed(1),
            ..config
        }
    } else {
        config
    }
}
