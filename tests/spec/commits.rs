//! An interview's commits: our files only, through the user's hooks, or put off for a reason.

mod clones;
mod meanwhile;
mod messages;

use std::fs;

use crate::sandbox::{Output, Sandbox};

pub const FILE: &str = "specs/limit/.progress.md";
pub const REQUIREMENTS: &str = "specs/limit/requirements.md";
pub const START: [&str; 4] = [
    "interview",
    "limit",
    "--goal",
    "Add rate limiting to the login endpoint",
];
const HOOK: &str = ".git/hooks/pre-commit";

/// A repository with two files in one commit.
pub fn project() -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write("src/login.py", "def login():\n    pass\n");
    sandbox.write("src/old.py", "old = 1\n");
    sandbox.commit_all("Start");
    sandbox
}

/// Runs the goal stage to its end, or makes up the commit that it is owed.
pub fn interview(sandbox: &Sandbox) -> Output {
    sandbox.spec(&[&START[..], &["--stage", "goal", "--yes"]].concat())
}

pub fn status(sandbox: &Sandbox) -> String {
    sandbox.git(&["status", "--porcelain", "--untracked-files=all"])
}

/// The phases that have commits, oldest first.
pub fn phases(sandbox: &Sandbox) -> Vec<String> {
    let format = "--format=%(trailers:key=Spec-Phase,valueonly)";
    let log = sandbox.git(&["log", "--reverse", format]);
    log.split_whitespace().map(str::to_owned).collect()
}

#[track_caller]
pub fn assert_committed(sandbox: &Sandbox) {
    let committed = sandbox.git(&["show", &format!("HEAD:./{FILE}")]);
    assert!(committed.contains("spec v1 confirmed"), "{committed}");
    assert!(!status(sandbox).contains("specs/"), "{}", status(sandbox));
}

#[test]
fn the_users_work_stays_out_of_our_commits() {
    let sandbox = project();
    sandbox.write("src/wip.rs", "staged\n");
    sandbox.write("specs/limit/notes.md", "staged\n");
    sandbox.git(&["add", "."]);
    sandbox.git(&["rm", "-q", "src/old.py"]);
    sandbox.write("src/wip.rs", "staged, then edited\n");
    let before = status(&sandbox);
    interview(&sandbox).expect(0);
    assert_eq!(phases(&sandbox), ["understand", "propose", "confirm"]);
    assert_eq!(
        sandbox
            .git(&["diff", "--name-only", "HEAD~3", "HEAD"])
            .trim(),
        FILE
    );
    assert_eq!(status(&sandbox), before);
}

#[test]
fn an_ignored_file_is_saved_and_the_line_that_is_named_lets_it_in() {
    for (source, rule, undo) in [
        (".gitignore", "**/.progress.md", "!.progress.md"),
        (".gitignore", "specs/", "!/specs/"),
        (".git/info/exclude", "specs/*", "!/specs/limit/"),
    ] {
        let sandbox = project();
        sandbox.write(source, format!("*.log\n{rule}\n"));
        interview(&sandbox)
            .expect(0)
            .says(rule)
            .says(&format!("{source}:2"))
            .says(&format!("`{undo}`"));
        assert!(phases(&sandbox).is_empty() && sandbox.read(FILE).contains("confirmed"));

        let rules = fs::read_to_string(sandbox.root.join(".gitignore")).unwrap_or_default();
        sandbox.write(".gitignore", format!("{rules}{undo}\n"));
        interview(&sandbox).expect(0);
        assert_committed(&sandbox);
    }
}

#[test]
fn a_refused_commit_is_made_by_the_next_run() {
    let sandbox = project();
    let rule = "test \"$(git branch --show-current)\" != main || { echo use a branch; exit 1; }";
    sandbox.script(HOOK, rule);
    interview(&sandbox).expect(2).says("use a branch");
    assert_eq!(status(&sandbox), format!("?? {FILE}\n"));
    let saved = sandbox.read(FILE);

    sandbox.git(&["switch", "-qc", "work"]);
    sandbox.spec(&["interview", "limit"]).expect(0);
    assert_eq!(phases(&sandbox), ["confirm"]);
    assert_eq!(sandbox.read(FILE), saved);
    assert_committed(&sandbox);
}

#[test]
fn a_refusal_leaves_what_the_user_staged_of_our_file() {
    let sandbox = project();
    sandbox.write(FILE, "# Notes\n");
    sandbox.git(&["add", FILE]);
    sandbox.script(HOOK, "exit 1");
    interview(&sandbox).expect(2);
    assert_eq!(sandbox.git(&["show", &format!(":{FILE}")]), "# Notes\n");
}

#[test]
fn hooks_may_rewrite_our_file() {
    let mend = format!("grep -q Mended {FILE} && exit; printf '\\n## Mended\\n' >>{FILE}");
    for then in ["exit 1", &format!("git add {FILE}")] {
        let sandbox = project();
        sandbox.script(HOOK, &format!("{mend}; {then}"));
        interview(&sandbox).expect(0);
        assert_eq!(phases(&sandbox).len(), 3);
        assert!(sandbox.read(FILE).contains("## Mended"));
        assert_committed(&sandbox);
    }
}

#[test]
fn a_commit_into_which_a_hook_pulled_other_files_is_taken_back() {
    let sandbox = project();
    sandbox.script(HOOK, "git add -u");
    sandbox.write("src/old.py", "unfinished\n");
    let head = sandbox.git(&["rev-parse", "HEAD"]);
    interview(&sandbox)
        .expect(2)
        .says("src/old.py")
        .says("taken back");
    assert_eq!(sandbox.git(&["rev-parse", "HEAD"]), head);
    assert_eq!(status(&sandbox), format!(" M src/old.py\n?? {FILE}\n"));
}

#[test]
fn a_commit_that_a_later_hook_makes_is_not_taken_for_ours() {
    let sandbox = project();
    let follow_up = "test -e log && exit; touch log; git add log; git commit -qm Log";
    sandbox.script(".git/hooks/post-commit", follow_up);
    interview(&sandbox).expect(0);
    assert_eq!(phases(&sandbox).len(), 3);
    assert!(sandbox.git(&["log", "--format=%s"]).contains("Log\n"));
}

#[test]
fn hooks_get_none_of_the_replies() {
    let sandbox = project();
    sandbox.script(HOOK, "cat >>.git/heard");
    let replies = "done\nA\nyes\n".repeat(5000);
    sandbox.spec_with(&START, &replies).expect(0);
    assert_eq!(sandbox.read(".git/heard"), "");
}

#[test]
fn without_an_identity_the_commands_to_run_are_named() {
    let sandbox = project();
    sandbox.write("../home/.gitconfig", "[user]\nuseConfigOnly = true\n");
    interview(&sandbox)
        .expect(2)
        .says("git config --global user.name");
    sandbox.git(&["config", "user.name", "Ada"]);
    sandbox.git(&["config", "user.email", "ada@example.com"]);
    interview(&sandbox).expect(0);
    assert_committed(&sandbox);
}

#[test]
fn the_message_is_committed_as_it_is() {
    let sandbox = project();
    sandbox.write(".specrc.toml", "[git]\nsubject = \"#12 {name} {phase}\"\n");
    sandbox.git(&["config", "commit.cleanup", "strip"]);
    interview(&sandbox).expect(0);
    assert_eq!(
        sandbox.git(&["log", "-1", "--format=%s"]),
        "#12 limit confirm\n"
    );
}

#[test]
fn a_spec_that_was_deleted_and_begun_anew_is_committed() {
    let sandbox = project();
    interview(&sandbox).expect(0);
    fs::remove_file(sandbox.root.join(FILE)).unwrap();
    sandbox
        .spec(&[
            "interview",
            "limit",
            "--goal",
            "Cache the start page",
            "--yes",
        ])
        .expect(0);
    assert_eq!(phases(&sandbox).len(), 6);
    assert_committed(&sandbox);
}

#[test]
fn stages_that_were_not_committed_are_made_up_in_one_commit() {
    let sandbox = project();
    for stage in ["goal", "requirements"] {
        let rest = ["--stage", stage, "--yes", "--no-commit"];
        sandbox.spec(&[&START[..], &rest].concat()).expect(0);
    }
    sandbox.write("specs/limit/design.md", "# A person's draft\n");
    sandbox.spec(&["interview", "limit"]).expect(0);
    assert_eq!(
        sandbox.git(&["show", "--format=%s", "--name-only"]),
        format!("docs(spec): limit requirements confirm\n\n{FILE}\n{REQUIREMENTS}\n")
    );
    assert_eq!(status(&sandbox), "?? specs/limit/design.md\n");
}

#[test]
fn a_hook_that_refuses_the_message_is_heard() {
    let sandbox = project();
    let rule = "grep -q ^PROJ- \"$1\" || { echo name a ticket; exit 1; }";
    sandbox.script(".git/hooks/commit-msg", rule);
    interview(&sandbox).expect(2).says("name a ticket");
    sandbox.write(".specrc.toml", "[git]\nsubject = \"PROJ-1 {name}\"\n");
    interview(&sandbox).expect(0);
    assert_committed(&sandbox);
}

#[test]
fn commits_wait_for_an_operation_that_is_under_way() {
    for (start, end, reason) in [
        ("merge other", "merge --abort", "a merge"),
        ("merge --squash other", "reset", "a squash merge"),
        ("rebase other", "rebase --abort", "a rebase"),
        ("cherry-pick other", "cherry-pick --abort", "a cherry-pick"),
        ("revert other", "revert --abort", "a revert"),
        ("bisect start", "bisect reset", "a bisection"),
    ] {
        let sandbox = project();
        for (branch, text) in [(["-qc", "other"], "theirs\n"), (["-q", "main"], "ours\n")] {
            sandbox.git(&["switch", branch[0], branch[1]]);
            sandbox.write("src/old.py", text);
            sandbox.commit_all(text);
        }
        Output::of(sandbox.command("git").args(start.split(' ')), "");
        interview(&sandbox)
            .expect(0)
            .says(&format!("{reason} is under way"))
            .says(&format!("`git {end}`"));
        assert!(phases(&sandbox).is_empty());
        sandbox.spec(&["check", "--staged"]).expect(0);
        sandbox.spec(&["diff", "--staged"]).expect(0);

        sandbox.git(&Vec::from_iter(end.split(' ')));
        interview(&sandbox).expect(0);
        assert_committed(&sandbox);
    }
}

#[test]
fn inside_a_hook_nothing_is_committed() {
    let sandbox = project();
    sandbox.script(
        HOOK,
        "spec interview limit --goal 'Add rate limiting' --yes",
    );
    let commit = ["commit", "--allow-empty", "-m", "Work"];
    Output::of(sandbox.command("git").args(commit), "")
        .expect(0)
        .says("inside a git hook");
    assert!(phases(&sandbox).is_empty());
}

#[test]
fn another_programs_lock_is_reported_and_kept() {
    let sandbox = project();
    sandbox.write(".git/index.lock", "");
    sandbox.write(".specrc.toml", "[git]\ncommit = \"stage\"\n");
    interview(&sandbox).expect(2).says("index.lock");
    assert!(sandbox.root.join(".git/index.lock").exists());
}
