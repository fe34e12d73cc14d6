//! No document makes `check` or `diff` panic, hang or pass over an edit.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::findings::progress;
use crate::sandbox::Sandbox;

const FILES: [&str; 8] = [
    "specs/N/.progress.md",
    "specs/N/requirements.md",
    "specs/N/tasks.md",
    "specs/N/design.md",
    ".kiro/specs/N/requirements.md",
    ".kiro/specs/N/tasks.md",
    "openspec/specs/N/spec.md",
    "specs/N/notes.txt",
];

/// Pieces of every format, which random characters alone would never spell.
const PIECES: &str = "\n¦\n¦\n\n¦\r\n¦\n- ¦\n- ¦\n  - ¦\n1. ¦\n- [ ] ¦\n- [x] ¦\n- [-]* ¦\n# ¦\n### ¦\n#### ¦\n###¦\n> ¦\n    ¦\
    \n```¦\n~~~¦\n---\n¦\n| a | b |\n|-|-|\n| ¦ | ¦**¦`¦~~¦\"¦“¦_¦(¦)¦[¦]¦](¦: ¦：¦, ¦-¦–¦..¦/¦ ¦ ¦\u{A0}¦é¦要件¦😀¦<!-- ¦ -->¦<b>¦\
    FR-1¦FR-2a¦AC-1.1¦AC-1¦US-1¦FR 3¦T001¦1.1¦2¦99999999999¦ through ¦Requirement¦Requirement 1¦Requirement: ¦Requirements: ¦\
    Scenario: ¦User Story 1¦(P1)¦Acceptance: ¦REMOVED Requirements¦Open Questions¦NEEDS CLARIFICATION¦TODO¦fast¦all¦\
    `src/a.py`¦`src/a.py:1`¦../../src/a.py¦(new)¦spec-ignore placeholder¦spec v1 basis=1¦\n\n**Guards:**\n\n- ¦Leave alone: ¦\
    Stay within: ¦Never add: ¦\n\n**Codebase facts:**\n\n- ¦Framework: Django (`src/a.py:1`)¦Chosen approach: ¦\n<<<<<<< ";

fn document() -> impl Strategy<Value = String> {
    let pieces = prop::sample::select(PIECES.split('¦').map(str::to_owned).collect::<Vec<_>>());
    prop::collection::vec(
        prop_oneof![30 => pieces, 1 => any::<char>().prop_map(String::from)],
        0..60,
    )
    .prop_map(|pieces| pieces.concat())
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.
#[test]
fn no_document_causes_a_panic() {
    let mut config = Config::default();
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let (cases, mut runner, documents) = (config.cases, TestRunner::new(config), document());
    let mut random = || documents.new_tree(&mut runner).unwrap().current();
    let paths: Vec<_> = (0..cases)
        .flat_map(|case| FILES.map(|file| file.replace('N', &case.to_string())))
        .collect();
    let sandbox = Sandbox::repo();
    sandbox.write("src/a.py", "import os\n");
    for path in &paths {
        sandbox.write(
            path,
            if path.ends_with(".progress.md") {
                progress(&random())
            } else {
                random()
            },
        );
    }
    sandbox.commit_all("Start");
    sandbox.git(&["checkout", "-qb", "7"]);
    sandbox.git(&["mv", "src/a.py", "src/b.py"]);
    for path in &paths {
        let old = sandbox.read(path);
        let (head, tail) = old.split_at(old.floor_char_boundary(old.len() / 2));
        sandbox.write(path, [head, &random(), tail].concat());
    }
    for format in ["text", "markdown", "html"] {
        sandbox.spec(&["diff", "--format", format]).expect(0);
    }
    sandbox.spec(&["check", "--base", "main"]).expect(1);
    sandbox.spec(&["check", "--fix"]).expect(1).says("Fixed");
}

#[test]
fn hostile_nesting_and_size_are_refused_by_name() {
    let sandbox = Sandbox::fixture("other-tools");
    sandbox.write(
        "specs/deep/requirements.md",
        format!("# A\n\n{}x\n", "> - ".repeat(50_000)),
    );
    sandbox.write("specs/large/requirements.md", "- FR-1: x\n".repeat(500_000));
    for command in ["check", "diff"] {
        let output = sandbox.spec(&[command]).expect(0);
        output
            .says("nested deeper than the limit of 64 levels")
            .says("larger than the limit of 4 MiB");
    }
    sandbox.spec(&["check"]).says("Checked 7 specs");
}
