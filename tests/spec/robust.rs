//! Input as it really arrives: saved by any editor, damaged, too large, or hostile.
//!
//! `fixtures/format-v1` holds files of format 1, which every later version must still open.

mod bad_input;
mod faults;
mod limits;
mod packs;
mod saved;
mod terminal;

use serde_json::Value;

use crate::sandbox::{Output, Sandbox};

const PACK: &str = ".spec/packs/parcel.toml";

/// Starts an interview that switches on [`PACK`].
const PARCELS: [&str; 4] = ["interview", "parcels", "--goal", "Add parcel shipping"];

fn sample() -> Sandbox {
    Sandbox::fixture("format-v1")
}

fn shown(sandbox: &Sandbox) -> Value {
    sandbox.spec(&["show", "limit", "--json"]).expect(0).json()
}

fn record(sandbox: &Sandbox, line: &str) -> Output {
    sandbox.spec(&["interview", "limit", "--no-commit", "--record", line])
}

/// Asserts that every line of `before` is still there, in order and with its own line end.
#[track_caller]
fn assert_only_adds_lines(before: &str, after: &str) {
    let mut rest = after.split_inclusive('\n');
    for line in before.split_inclusive('\n') {
        assert!(
            rest.any(|other| other.starts_with(line)),
            "{line:?} is gone from\n{after}"
        );
    }
    assert!(after.len() > before.len(), "nothing was added");
}
