//! Guards hold the change that implements their spec, and no other.

mod unseen;

use crate::findings::{NONE, progress};
use crate::sandbox::{Output, Sandbox};

const PROGRESS: &str = "specs/login/.progress.md";
const BASE: &[&str] = &["--base", "main"];
const ALONE: &str = "- Leave alone: `shop/billing/**`";
const BILLING: [&str; 1] = ["guard-broken shop/billing/tax.py:2"];

/// On a branch that has added a spec with these guards.
fn guarded(guards: &str) -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write("requirements.txt", "Django==5.1\npython_dateutil\n");
    sandbox.write("shop/views.py", "def login():\n    print('old')\n");
    sandbox.write("shop/billing/tax.py", "NAME = 'tax'\nRATE = 19\n");
    sandbox.commit_all("Start");
    sandbox.git(&["checkout", "-qb", "topic"]);
    sandbox.write(PROGRESS, progress(&format!("**Guards:**\n\n{guards}")));
    sandbox.commit_all("Add the spec");
    sandbox
}

fn touch_billing(sandbox: &Sandbox) {
    sandbox.write("shop/billing/tax.py", "NAME = 'tax'\nRATE = 20\n");
    sandbox.git(&["add", "-A"]);
}

#[test]
fn a_finding_points_at_the_line_and_at_the_decision() {
    let sandbox = guarded(ALONE);
    touch_billing(&sandbox);
    insta::assert_snapshot!(sandbox.spec(&["check", "--staged"]));
    assert_eq!(sandbox.findings(BASE), BILLING);
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn moving_or_deleting_a_file_touches_it() {
    let sandbox = guarded(ALONE);
    sandbox.git(&["mv", "shop/billing/tax.py", "shop/tax.py"]);
    sandbox
        .spec(&["check", "--staged"])
        .expect(1)
        .says("moves `shop/billing/tax.py`");
    sandbox.git(&["rm", "-qf", "shop/tax.py"]);
    sandbox
        .spec(&["check", "--staged"])
        .expect(1)
        .says("deletes `shop/billing/tax.py`");
}

#[test]
fn stay_within_adds_up_and_spares_spec_files() {
    let sandbox =
        guarded("- Stay within: `shop/*.py`\n- Stay within: docs/\n- Never add: `secret`");
    for path in [
        "shop/new.py",
        "docs/a.md",
        "specs/login/api.yaml",
        "specs/other/tasks.md",
        "specs/unit/a.js",
    ] {
        sandbox.write(
            path,
            if path.contains("login") {
                "secret\n"
            } else {
                "x\n"
            },
        );
    }
    assert_eq!(sandbox.findings(BASE), ["guard-broken specs/unit/a.js:1"]);
}

#[test]
fn never_add_counts_only_new_lines() {
    let sandbox = guarded("- Never add: `print(`");
    let code = "def login():\n    if True:\n        print('old')\n    pprint(1)\n    print('new')\n\
        \x20   print(2)  # spec-ignore guard-broken\n";
    sandbox.write("shop/views.py", code);
    sandbox.write("logo.png", b"\0print(");
    assert_eq!(sandbox.findings(BASE), ["guard-broken shop/views.py:5"]);
}

#[test]
fn only_a_new_package_is_a_new_dependency() {
    let sandbox = guarded("- No new dependencies");
    sandbox.write("requirements.txt", "# pinned\ndjango==5.2\n");
    sandbox.write("requirements-dev.txt", "Python-Dateutil==2\n");
    assert_eq!(sandbox.findings(BASE), NONE);
    sandbox.write(
        "package.json",
        "{\n\"scripts\": {\"test\": \"x\"},\n\"devDependencies\": {\n\"left-pad\": \"1\"}}\n",
    );
    assert_eq!(sandbox.findings(BASE), ["guard-broken package.json:4"]);
    sandbox.write("package.json", "{\"dependencies\": ");
    assert_eq!(sandbox.findings(BASE), ["unreadable-item package.json:1"]);
}

#[test]
fn tests_required_looks_at_the_branch_and_only_warns_in_the_hook() {
    let sandbox = guarded("- Tests required");
    sandbox.write("README.md", "Words need no test.\n");
    assert_eq!(sandbox.findings(BASE), NONE);
    touch_billing(&sandbox);
    sandbox
        .spec(&["check", "--staged", "--strict"])
        .expect(0)
        .says("warning[guard-broken]");
    sandbox
        .spec(&["check", "--base", "main"])
        .expect(1)
        .says("changes code and no test");
    sandbox.write("src/lib.rs", "#[test]\nfn works() {}\n");
    assert_eq!(sandbox.findings(BASE), NONE);
    std::fs::remove_file(sandbox.root.join("src/lib.rs")).unwrap();
    sandbox.write("tests/test_tax.py", "def test_rate(): pass\n");
    sandbox.commit_all("Test it");
    sandbox.write("shop/views.py", "more = 1\n");
    sandbox.git(&["add", "-A"]);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
}

#[test]
fn an_older_spec_binds_only_its_own_branch_or_by_name() {
    let sandbox = guarded(ALONE);
    sandbox.git(&["branch", "-M", "main"]);
    touch_billing(&sandbox);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
    assert_eq!(sandbox.findings(&["--base", "HEAD~"]), NONE);
    assert_eq!(sandbox.findings(&["--staged", "--spec", "login"]), BILLING);
    sandbox.replace(PROGRESS, "Limit logins", "Limit all logins");
    sandbox.git(&["add", "-A"]);
    for (branch, binds) in [
        ("fix-tax", false),
        ("relogin", false),
        ("login", true),
        ("feat/12-login", true),
    ] {
        sandbox.git(&["checkout", "-qb", branch]);
        for scope in [BASE, &["--staged"]] {
            assert_eq!(
                sandbox.findings(scope).len(),
                usize::from(binds),
                "{branch}"
            );
        }
    }
    sandbox.git(&["checkout", "-q", "--detach"]);
    let mut in_ci = sandbox.spec_command(&["check", "--base", "main"]);
    Output::of(in_ci.env("GITHUB_HEAD_REF", "login"), "").expect(1);
    sandbox.git(&["checkout", "-qb", "tidy"]);
    sandbox.git(&["mv", "specs/login", "specs/sign-in"]);
    assert_eq!(sandbox.findings(BASE), NONE);
}

#[test]
fn a_closed_spec_binds_nothing() {
    let sandbox = guarded(ALONE);
    sandbox.replace(
        PROGRESS,
        "# Progress\n",
        "# Progress\n\n<!-- spec v1 dropped -->\n",
    );
    touch_billing(&sandbox);
    sandbox
        .spec(&["check", "--staged", "--spec", "login"])
        .expect(0)
        .says("login is closed");
}

#[test]
fn the_hook_takes_guards_from_the_index_unless_the_file_is_ignored() {
    let sandbox = guarded(ALONE);
    touch_billing(&sandbox);
    sandbox.replace(PROGRESS, "billing", "other");
    assert_eq!(sandbox.findings(&["--staged"]), BILLING);
    sandbox.git(&["checkout", "-q", PROGRESS]);
    sandbox.git(&["branch", "-m", "login"]);
    sandbox.git(&["rm", "-q", "--cached", PROGRESS]);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
    sandbox.write(".gitignore", "**/.progress.md\n");
    assert_eq!(sandbox.findings(&["--staged"]), BILLING);
}

#[test]
fn undoing_a_breach_and_merging_the_default_branch_pass_the_hook() {
    let sandbox = guarded(ALONE);
    touch_billing(&sandbox);
    sandbox.commit_all("Break the guard");
    sandbox.git(&["checkout", "-q", "main", "shop/billing"]);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
    sandbox.commit_all("Undo that");
    sandbox.git(&["checkout", "-q", "main"]);
    touch_billing(&sandbox);
    sandbox.commit_all("Somebody else's work");
    sandbox.git(&["checkout", "-q", "topic"]);
    sandbox.git(&["merge", "-q", "--no-commit", "main"]);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
}

#[test]
fn a_local_default_branch_that_lags_adds_no_specs() {
    let sandbox = guarded(ALONE);
    sandbox.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    touch_billing(&sandbox);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
}

#[test]
fn a_spec_that_an_earlier_commit_of_the_branch_added_binds_the_hook() {
    for file in [
        "specs/a/.progress.md",
        "docs/a/.progress.md",
        ".progress.md",
    ] {
        let sandbox = Sandbox::repo();
        sandbox.write("docs/a/notes.txt", "Notes\n");
        sandbox.commit_all("Start");
        sandbox.git(&["checkout", "-b", "topic"]);
        sandbox.write(file, progress("**Guards:**\n\n- Leave alone: `*.py`"));
        sandbox.commit_all("Plan");
        sandbox.write("x.py", "X = 1\n");
        sandbox.git(&["add", "x.py"]);
        assert_eq!(
            sandbox.findings(&["--staged"]),
            ["guard-broken x.py:1"],
            "{file}"
        );
    }
}

/// The spec is on `main` already, with a task, and billing is changed on a new branch.
fn merged_first(branch: &str) -> Sandbox {
    let sandbox = guarded(ALONE);
    sandbox.write("specs/login/tasks.md", "- [ ] 1.1 Count tries\n");
    sandbox.commit_all("Plan");
    sandbox.git(&["branch", "-M", "main"]);
    sandbox.git(&["checkout", "-qb", branch]);
    touch_billing(&sandbox);
    sandbox
}

#[track_caller]
fn assert_binds(sandbox: &Sandbox, expected: &[&str]) {
    sandbox.git(&["add", "-A"]);
    assert_eq!(sandbox.findings(BASE), expected);
    assert_eq!(sandbox.findings(&["--staged"]), expected);
}

#[test]
fn a_spec_that_was_merged_first_binds_by_a_tick_a_trailer_or_a_name() {
    let sandbox = merged_first("work");
    assert_binds(&sandbox, &[]);
    sandbox.replace("specs/login/tasks.md", "[ ]", "[x]");
    assert_binds(&sandbox, &BILLING);
    let report = sandbox.spec(&["check", "--base", "main", "--json"]).json();
    assert_eq!(report["implements"][0], "specs/login");

    let sandbox = merged_first("work");
    let message = "Start\n\nImplements: login";
    sandbox.git(&["commit", "-q", "--allow-empty", "--only", "-m", message]);
    assert_binds(&sandbox, &BILLING);

    assert_binds(&merged_first("ada/Login_part-2"), &BILLING);
    assert_binds(&merged_first("logins"), &[]);
}

#[test]
fn a_longer_name_wins_and_a_number_ties_as_in_spec_kit() {
    let sandbox = merged_first("login-page");
    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.git(&["reset", "-q", "--hard"]);
    sandbox.write("specs/login-page/.progress.md", progress(""));
    sandbox.write("specs/004-tax/.progress.md", sandbox.read(PROGRESS));
    sandbox.commit_all("More specs");
    touch_billing(&sandbox);
    sandbox.git(&["checkout", "-qB", "login-page"]);
    assert_binds(&sandbox, &[]);
    sandbox.git(&["checkout", "-qb", "004-dates"]);
    assert_binds(&sandbox, &BILLING);
}

#[test]
fn closing_moving_or_deleting_the_spec_leaves_its_guards_on() {
    let sandbox = merged_first("login");
    sandbox.spec(&["close", "login"]).expect(0);
    assert_binds(&sandbox, &BILLING);

    let sandbox = merged_first("login");
    sandbox.git(&["mv", "specs/login", "specs/sign-in"]);
    assert_binds(&sandbox, &BILLING);
    sandbox.git(&["rm", "-qrf", "specs/sign-in"]);
    assert_binds(&sandbox, &BILLING);
}

#[test]
fn guards_that_cannot_be_read_are_no_pass() {
    let sandbox = guarded(ALONE);
    sandbox.replace(PROGRESS, "spec v1", "spec v99");
    let output = sandbox.spec(&["check", "--base", "main"]);
    output.expect(1).says("guards of login cannot be checked");
}

#[test]
fn a_spec_on_develop_does_not_bind_the_branches_that_start_there() {
    let sandbox = guarded(ALONE);
    sandbox.git(&["branch", "-m", "develop"]);
    touch_billing(&sandbox);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
    sandbox.git(&["checkout", "-qb", "tax"]);
    assert_eq!(sandbox.findings(&["--staged"]), NONE);
}

#[test]
fn in_ci_a_forks_main_is_bound_and_a_release_from_develop_is_not() {
    let sandbox = guarded(ALONE);
    touch_billing(&sandbox);
    sandbox.commit_all("Work");
    sandbox.git(&["update-ref", "refs/remotes/origin/develop", "HEAD"]);
    sandbox.git(&["checkout", "-q", "--detach"]);
    for (name, code) in [("main", 1), ("develop", 0)] {
        let mut in_ci = sandbox.spec_command(&["check", "--base", "main"]);
        Output::of(in_ci.env("GITHUB_HEAD_REF", name), "").expect(code);
    }
}

#[test]
fn a_merge_is_not_blamed_for_the_specs_that_it_brings() {
    let sandbox = guarded(ALONE);
    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.write("specs/fines/tasks.md", "- [x] T001 Add\n- [x] T001 Test\n");
    sandbox.commit_all("Somebody else's mistake");
    sandbox.git(&["checkout", "-q", "topic"]);
    sandbox.git(&["merge", "-q", "--no-commit", "main"]);
    assert_binds(&sandbox, &[]);
}

#[test]
fn a_comment_frees_one_line() {
    let sandbox = guarded(ALONE);
    let free = "# spec-ignore guard-broken";
    for (code, line) in [
        (format!("NAME = 'tax'\nRATE = 20  {free}\n"), None),
        (format!("NAME = 'tax'\n{free}\nRATE = 20\n"), None),
        (format!("NAME = 'vat'  {free}\nRATE = 20\n"), Some(2)),
        (format!("NAME = 'tax'\nRATE = '{free}'\n"), Some(2)),
        (format!("A = 1  {free}\nNAME = 'tax'\n"), Some(2)),
    ] {
        sandbox.write("shop/billing/tax.py", &code);
        let expected = line.map(|line| format!("guard-broken shop/billing/tax.py:{line}"));
        assert_eq!(sandbox.findings(BASE), Vec::from_iter(expected), "{code}");
    }
}

#[test]
fn a_dependency_given_as_an_address_counts() {
    let sandbox = guarded("- No new dependencies");
    let host = "git+https://example.com/a";
    let listed = format!("{host}/django.git@fix\n-e {host}/x.git#egg=new\n{host}/other.git\n");
    sandbox.write("requirements.txt", listed);
    let expected = [2, 3].map(|line| format!("guard-broken requirements.txt:{line}"));
    assert_eq!(sandbox.findings(BASE), expected);
}

#[test]
fn findings_have_a_cap() {
    let sandbox = guarded(ALONE);
    for number in 0..130 {
        sandbox.write(&format!("shop/billing/{number}.py"), "X = 1\n");
    }
    assert_eq!(sandbox.findings(BASE).len(), 100);
    let output = sandbox.spec(&["check", "--base", "main"]);
    output.expect(1).says("30 more that are not shown");
}

#[test]
fn a_change_in_a_specs_places_is_told_how_to_tie_itself() {
    let sandbox = guarded(&format!("{ALONE}\n\n**Places:**\n\n- `shop/views.py`"));
    sandbox.git(&["branch", "-M", "main"]);
    sandbox.git(&["checkout", "-qb", "work"]);
    sandbox.write("shop/views.py", "more = 1\n");
    touch_billing(&sandbox);
    for scope in [BASE, &["--staged"]] {
        let output = sandbox.spec(&[&["check", "--strict"], scope].concat());
        output.expect(0).says("`Implements: login`");
    }
    sandbox.commit_all("Work\n\nImplements: login");
    let output = sandbox.spec(&["check", "--base", "main"]).expect(1);
    assert!(!output.stdout.contains("not tied"), "{output}");
}
