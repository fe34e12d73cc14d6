//! `spec why`: what bears on a file, and who confirmed it.

use serde_json::Value;

use crate::commits::{FILE, START, project};
use crate::sandbox::Sandbox;

const SPEC: &str = "\
# Progress: limit

## Original Goal

Slow down guessing

## Interview Responses

### Goal Interview

<!-- spec v1 MARKER -->

- Limit key: Per account
- Chosen approach: Throttle -- count in the view
  - Not chosen: Proxy -- configure `proxy.conf`

**Codebase facts:**

- Related code: `src/login.py:1`

**Guards:**

- Leave alone: `billing/**`
- No new dependencies
";

fn commit_as(sandbox: &Sandbox, who: &str, phase: Option<&str>) -> String {
    let trailers = phase.map(|phase| format!("Spec: limit\nSpec-Stage: goal\nSpec-Phase: {phase}"));
    let message = format!("Subject\n\n{}", trailers.unwrap_or_default());
    sandbox.git(&["add", "-A"]);
    sandbox.git(&[
        "commit",
        "-qm",
        &message,
        &format!("--author={who} <{who}@example.com>"),
    ]);
    sandbox.git(&["rev-parse", "HEAD"]).trim().to_owned()
}

fn edit(sandbox: &Sandbox, from: &str, to: &str) {
    sandbox.write(FILE, sandbox.read(FILE).replace(from, to));
}

/// A spec that Ada answered and Bo confirmed.
fn confirmed() -> Sandbox {
    let sandbox = project();
    sandbox.write(FILE, SPEC.replace("MARKER", "propose"));
    commit_as(&sandbox, "Ada", Some("understand"));
    edit(&sandbox, "v1 propose", "v1 confirmed");
    commit_as(&sandbox, "Bo", Some("confirm"));
    sandbox
}

fn why(sandbox: &Sandbox, path: &str) -> Value {
    sandbox.spec(&["why", path, "--json"]).expect(0).json()["specs"].take()
}

/// Each decision's state and author.
fn who(sandbox: &Sandbox) -> Vec<String> {
    let describe =
        |it: &Value| format!("{} {}", it["state"], it["commit"]["author"]).replace('"', "");
    why(sandbox, "src/login.py")[0]["decisions"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[test]
fn each_decision_has_the_commit_that_confirmed_it() {
    let sandbox = confirmed();
    assert_eq!(who(&sandbox), ["confirmed Bo", "confirmed Bo"]);
    edit(&sandbox, "Per account", "Per address");
    assert_eq!(who(&sandbox), ["uncommitted null", "confirmed Bo"]);
    let revision = commit_as(&sandbox, "Cy", Some("revise"));
    edit(&sandbox, "in the view", "in middleware");
    commit_as(&sandbox, "Di", None);
    assert_eq!(who(&sandbox), ["confirmed Cy", "committed Di"]);
    let heading = format!(
        "Confirmed by Cy on 2026-01-02 in {}\n    - Limit key: Per address",
        &revision[..7]
    );
    sandbox
        .spec(&["-C", "src", "why", "login.py:1"])
        .expect(0)
        .says(&heading);
}

#[test]
fn an_interviews_own_commits_are_understood() {
    let sandbox = project();
    sandbox.spec(&[&START[..], &["--yes"]].concat()).expect(0);
    let head = sandbox.git(&["rev-parse", "HEAD"]);
    let decision = &why(&sandbox, "src/login.py")[0]["decisions"][0];
    assert_eq!(decision["state"], "confirmed");
    assert_eq!(decision["commit"]["sha"], head.trim());
}

#[test]
fn history_that_is_unfinished_squashed_or_cut_off_is_told_as_such() {
    let sandbox = confirmed();
    let url = format!("file://{}", sandbox.root.display());
    sandbox.git(&["clone", "-q", "--depth=1", &url, "../shallow"]);
    sandbox
        .spec(&["-C", "../shallow", "why", "src/login.py"])
        .expect(0)
        .says("--unshallow");

    sandbox.git(&["reset", "-q", "--soft", "HEAD~2"]);
    commit_as(&sandbox, "Cy", None);
    assert_eq!(who(&sandbox), ["committed Cy", "committed Cy"]);
    edit(&sandbox, "v1 confirmed", "v1 confirm");
    assert_eq!(who(&sandbox), ["unconfirmed null", "unconfirmed null"]);
}

#[test]
fn a_guard_bears_on_the_files_that_it_covers() {
    let sandbox = confirmed();
    let guards = |path| {
        let guards = why(&sandbox, path)[0]["guards"].take();
        Vec::from_iter(
            guards
                .as_array()
                .unwrap()
                .iter()
                .map(|guard| guard["text"].clone()),
        )
    };
    for path in ["billing/not/written/yet.py", "billing"] {
        assert_eq!(
            guards(path),
            ["Leave alone: `billing/**`", "No new dependencies"]
        );
    }
    assert_eq!(guards("src/login.py"), ["No new dependencies"]);
}

#[test]
fn a_closed_spec_answers_for_a_file_that_was_renamed_since() {
    let sandbox = confirmed();
    sandbox.spec(&["close", "limit"]).expect(0);
    sandbox.git(&["mv", "src/login.py", "src/sign_in.py"]);
    sandbox
        .spec(&["why", "src/sign_in.py"])
        .expect(0)
        .says("Limit key");
    sandbox.commit_all("Rename");
    sandbox
        .spec(&["why", "src/sign_in.py"])
        .expect(0)
        .says("limit (done)")
        .says("Limit key");
}

#[test]
fn other_tools_specs_answer_too_and_a_broken_one_stops_nothing() {
    let sandbox = Sandbox::folder();
    sandbox.write(
        "specs/001-export/tasks.md",
        "- [ ] T001 Write CSV in src/export.py\n",
    );
    sandbox.write(FILE, "<<<<<<< a\n=======\n>>>>>>> b\n");
    let output = sandbox.spec(&["why", "src/export.py"]).expect(0);
    output
        .says("T001 Write CSV")
        .says("tasks.md:1")
        .says("merge conflict");
}

#[test]
fn a_file_that_nothing_bears_on_is_no_error_but_a_wrong_path_is() {
    let sandbox = confirmed();
    for path in ["src/old.py", "proxy.conf"] {
        sandbox.write(path, "");
        sandbox.spec(&["why", path]).expect(0).says("No spec names");
    }
    for (path, words) in [
        ("src/logn.py", "no file"),
        ("../home", "outside"),
        (".", "whole project"),
    ] {
        sandbox.spec(&["why", path]).expect(2).says(words);
    }
}

#[test]
fn only_the_lines_about_the_file_are_shown_unless_all_are_asked_for() {
    let sandbox = confirmed();
    let brief = sandbox.spec(&["why", "billing/a.py"]).expect(0);
    assert!(!brief.stdout.contains("Limit key"), "{brief}");
    brief.says("Leave alone").says("spec why --all");
    sandbox
        .spec(&["why", "billing/a.py", "--all"])
        .says("Limit key");
}

/// How each spec is tied to a file by the history.
fn ties(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let specs = why(sandbox, path);
    let tie = |it: &Value| format!("{} {}", it["name"], it["commits"][0]["tie"]).replace('"', "");
    specs.as_array().unwrap().iter().map(tie).collect()
}

#[test]
fn a_file_that_no_spec_names_is_known_by_the_commits_that_made_it() {
    let sandbox = project();
    sandbox.git(&["checkout", "-qb", "topic"]);
    let spec = SPEC.replace("MARKER", "confirmed");
    sandbox.write(
        FILE,
        format!("{spec}\n**Places:**\n\n- `src/login.py`: counts\n"),
    );
    sandbox.commit_all("Specify");
    sandbox.write("src/counter.py", "");
    sandbox.commit_all("Count");
    assert_eq!(ties(&sandbox, "src/counter.py"), ["limit together"]);
    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.git(&["merge", "-q", "--no-ff", "-m", "Merge the work", "topic"]);
    let output = sandbox.spec(&["why", "src/counter.py"]).expect(0);
    output
        .says("Added for this spec in")
        .says("Merge the work")
        .says("Limit key");

    sandbox.write("src/window.py", "");
    sandbox.commit_all("Slide\n\nImplements: limit");
    assert_eq!(ties(&sandbox, "src/window.py"), ["limit named"]);
    for (path, expected) in [
        ("src/first.py", &["limit places"][..]),
        ("src/later.py", &[]),
    ] {
        sandbox.write(path, "");
        sandbox.write("src/login.py", path);
        sandbox.commit_all("Work");
        assert_eq!(ties(&sandbox, path), expected);
    }
}

#[test]
fn a_merged_branch_and_a_trailer_name_a_spec_also_after_its_rename() {
    let sandbox = confirmed();
    sandbox.git(&["checkout", "-qb", "limit"]);
    sandbox.write("src/counter.py", "");
    sandbox.commit_all("Count");
    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.git(&["merge", "-q", "--no-ff", "--no-edit", "limit"]);
    sandbox.write("src/window.py", "");
    sandbox.commit_all("Slide\n\nImplements: limit");
    assert_eq!(ties(&sandbox, "src/counter.py"), ["limit named"]);
    sandbox.git(&["mv", "specs/limit", "specs/throttle"]);
    sandbox.commit_all("Rename");
    for path in ["src/counter.py", "src/window.py"] {
        assert_eq!(ties(&sandbox, path), ["throttle named"]);
    }
}

#[test]
fn a_branch_that_only_revises_a_spec_did_not_build_it() {
    let (sandbox, tasks) = (confirmed(), "specs/limit/tasks.md");
    sandbox.write(tasks, "- [ ] 1.1 Count in `src/login.py`\n");
    sandbox.commit_all("Plan");
    sandbox.git(&["checkout", "-qb", "typos"]);
    sandbox.write("src/other.py", "");
    edit(&sandbox, "Per account", "Per address");
    sandbox.replace(tasks, "Count", "Count tries");
    assert_eq!(ties(&sandbox, "src/other.py"), [""; 0]);
    sandbox.write("src/login.py", "tries = 0");
    assert_eq!(ties(&sandbox, "src/other.py"), ["limit places"]);
    sandbox.replace(tasks, "[ ]", "[x]");
    assert_eq!(ties(&sandbox, "src/other.py"), ["limit together"]);
}
