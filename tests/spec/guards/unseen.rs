//! Nothing that a branch does to its spec or its settings switches guards off unseen.

use super::*;

const TASKS: &str = "specs/login/tasks.md";

#[test]
fn a_tick_binds_whatever_else_happens_to_the_tasks() {
    for (before, after, expected) in [
        (None, "- [x] 1.1 Count tries\n", &BILLING[..]),
        (None, "- [ ] 1.1 Count tries\n", &[]),
        (
            Some("- [x] 1.1 Plan it\n- [ ] 1.2 Count tries\n"),
            "- [x] 1.1 Count tries\n",
            &BILLING,
        ),
        (
            Some("- [x] 1.1 Count the trys\n"),
            "- [x] 1.1 Count the tries\n",
            &[],
        ),
    ] {
        let sandbox = guarded(ALONE);
        if let Some(before) = before {
            sandbox.write(TASKS, before);
            sandbox.commit_all("Plan");
        }
        sandbox.git(&["branch", "-M", "main"]);
        sandbox.git(&["checkout", "-qb", "work"]);
        sandbox.write(TASKS, after);
        touch_billing(&sandbox);
        assert_binds(&sandbox, expected);
    }
}

#[test]
fn a_spec_binds_the_branch_that_ticks_and_archives_it() {
    let sandbox = merged_first("work");
    sandbox.write("specs/archive/README.md", "Old specs\n");
    sandbox.git(&["mv", "specs/login", "specs/archive/login"]);
    assert_binds(&sandbox, &[]);
    sandbox.replace("specs/archive/login/tasks.md", "[ ]", "[x]");
    assert_binds(&sandbox, &BILLING);
    let report = sandbox.spec(&["check", "--base", "main", "--json"]).json();
    assert_eq!(report["implements"][0], "specs/archive/login");
    for args in [&["verify"][..], &["verify", "./specs/archive/login"]] {
        sandbox.spec(args).expect(0).says("Tasks: 1");
    }
}

#[test]
fn guards_that_the_branch_takes_away_are_named() {
    let hidden = progress(&format!("```\n**Guards:**\n\n{ALONE}"));
    for (path, text, warning) in [
        (PROGRESS, "", "no longer bind: Leave alone"),
        (PROGRESS, &hidden, "no longer bind: Leave alone"),
        (".specrc.toml", "specs_dirs = ['other']", "bind nothing"),
        (".specrc.toml", "check.guard-broken = 'off'", "down in"),
    ] {
        let sandbox = merged_first("login");
        sandbox.write(path, text);
        sandbox.spec(&["check", "--base", "main"]).says(warning);
    }
}

#[test]
fn closing_a_spec_keeps_the_note_about_its_places() {
    let sandbox = guarded("- Tests required\n\n**Places:**\n\n- `shop/views.py`");
    sandbox.git(&["branch", "-M", "main"]);
    sandbox.git(&["checkout", "-qb", "work"]);
    sandbox.write("shop/views.py", "more = 1\n");
    sandbox.spec(&["close", "login"]).expect(0);
    let output = sandbox.spec(&["check", "--base", "main"]);
    output.expect(0).says("`Implements: login`");
}

#[test]
fn a_local_base_that_lags_blames_nothing_on_the_branch() {
    let sandbox = merged_first("login");
    sandbox.commit_all("Somebody else's work");
    sandbox.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    assert_eq!(sandbox.findings(BASE), NONE);
    assert_eq!(sandbox.findings(&["--base", "refs/heads/main"]), BILLING);
}
