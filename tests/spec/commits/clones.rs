//! Repositories that git reads only in part, or not at all.

use super::{FILE, interview, project};
use crate::sandbox::{Output, Sandbox};

const CITING: &str = "\
# Progress: limit

## Interview Responses

### Goal Interview

<!-- spec v1 confirmed -->

- Limit key: Per account

**Codebase facts:**

- Related code: `src/login.py:1`, `src/old.py:1`
";

fn with_spec() -> Sandbox {
    let sandbox = project();
    sandbox.write(FILE, CITING);
    sandbox.commit_all("Plan");
    sandbox
}

#[test]
fn a_treeless_clone_is_read_without_a_fetch() {
    let sandbox = with_spec();
    sandbox.git(&["rm", "-q", "src/old.py"]);
    for count in 0..20 {
        sandbox.write("count", count.to_string());
        sandbox.commit_all("Count");
    }
    sandbox.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", sandbox.root.display());
    sandbox.git(&["clone", "-q", "--filter=tree:0", &url, "../clone"]);
    let objects = || sandbox.git(&["-C", "../clone", "count-objects", "-v"]);
    let before = objects();
    let run = |args: &[&str]| {
        sandbox
            .spec(&[&["-C", "../clone"], args].concat())
            .expect(0)
    };
    run(&["check"]).says("src/old.py");
    let why = run(&["why", "src/login.py"]).says("treeless clone");
    assert!(!why.stderr.contains("fatal"), "{why}");
    run(&["find", "login"]);
    assert_eq!(objects(), before);

    let packs = || {
        sandbox
            .root
            .join("../clone/.git/objects/pack")
            .read_dir()
            .unwrap()
            .filter(|it| it.as_ref().unwrap().path().extension().unwrap() == "pack")
            .count()
    };
    let before = packs();
    run(&["verify", "limit", "--base", "HEAD~20"]);
    assert!(packs() - before < 6, "{} fetches", packs() - before);
}

#[test]
fn a_missing_list_of_commits_to_ignore_does_not_hide_the_author() {
    let sandbox = with_spec();
    sandbox.git(&[
        "config",
        "--global",
        "blame.ignoreRevsFile",
        ".git-blame-ignore-revs",
    ]);
    sandbox
        .spec(&["why", "src/login.py"])
        .expect(0)
        .says("by Test");
}

#[test]
fn a_repository_that_git_distrusts_is_reported_in_gits_words() {
    let sandbox = with_spec();
    for command in [
        "check --staged",
        "why src/login.py",
        "verify limit",
        "interview new --goal Cache --yes",
    ] {
        let mut command = sandbox.spec_command(&Vec::from_iter(command.split(' ')));
        command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
        let output = Output::of(&mut command, "").expect(2);
        assert_eq!(
            output.stderr.matches("safe.directory").count(),
            1,
            "{output}"
        );
    }
}

#[test]
fn a_file_that_is_only_announced_is_not_staged() {
    let sandbox = project();
    interview(&sandbox).expect(0);
    sandbox.write("specs/limit/requirements.md", "- FR-1: Lock the account\n");
    sandbox.write(
        "specs/limit/tasks.md",
        "- [ ] 1. Lock it\n  - _Requirements: FR-1_\n",
    );
    sandbox.git(&["add", "specs/limit/tasks.md"]);
    let check = || sandbox.spec(&["check", "--staged"]).to_string();
    let untracked = check();
    sandbox.git(&["add", "--intent-to-add", "specs/limit/requirements.md"]);
    assert_eq!(check(), untracked);
}
