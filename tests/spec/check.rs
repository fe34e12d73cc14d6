//! The rules that look at a spec by itself, and what `spec check` takes and prints.

use std::process::Stdio;

use crate::findings::{NONE, progress};
use crate::sandbox::Sandbox;

const REQUIREMENTS: &str = "specs/login/requirements.md";
const TWICE: &str = "- FR-1: One\n- FR-1: Two\n";

fn flawed() -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write(REQUIREMENTS, "# Login\n\n- FR-1: Login is fast\n- FR-2: Lock after TBD tries\n- FR-2: Unlock 100%, by email\n");
    sandbox
}

#[test]
fn a_finding_has_its_place_an_excerpt_and_a_hint() {
    let sandbox = flawed();
    for format in ["text", "json", "github"] {
        insta::assert_snapshot!(format, sandbox.spec(&["check", "--format", format]));
    }
}

#[test]
fn severities_can_be_set_and_strict_fails_on_warnings() {
    let sandbox = flawed();
    sandbox.write(
        ".specrc.toml",
        "[check]\nduplicate-id = 'warning'\nplaceholder = 'off'\n",
    );
    sandbox.spec(&["check"]).expect(0).says("2 warnings");
    sandbox.spec(&["check", "--strict"]).expect(1);
    sandbox.write(
        ".specrc.toml",
        "[check]\nduplicate-id = 'off'\nvague-wording = 'error'\n",
    );
    sandbox
        .spec(&["check"])
        .expect(1)
        .says("error[vague-wording]");
}

#[test]
fn a_comment_silences_one_finding() {
    let sandbox = Sandbox::folder();
    let text = "- FR-1: Be fast <!-- spec-ignore vague-wording agreed with ops -->\n- FR-2: Be fast\n\n\
        <!-- spec-ignore placeholder -->\n- FR-3: TBD\n- FR-4: TBD <!-- spec-ignore placeholdr -->\n";
    sandbox.write(REQUIREMENTS, text);
    let expected = ["vague-wording :2", "unreadable-item :6", "placeholder :6"];
    assert_eq!(
        sandbox.findings(&[]),
        expected.map(|it| it.replace(':', &format!("{REQUIREMENTS}:")))
    );
    sandbox
        .spec(&["check"])
        .says("<!-- spec-ignore placeholder -->");
}

#[test]
fn wording_that_only_looks_wrong_passes() {
    let sandbox = Sandbox::folder();
    let text = "- FR-1: Answer fast, within 200 ms\n- FR-2: Fail fast on `TODO` and \"TBD\"\n\
        - FR-3: Find TODO comments in the todo app\n- FR-4: The states are TODO, DOING and DONE\n\
        - FR-5: Load quickly\n  - Acceptance: 95% of pages load in 1 s\n\n\
        ## Open Questions\n\n- None\n- ~~Which port?~~\n- Which host? Decision: any\n";
    sandbox.write(REQUIREMENTS, text);
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn reflowed_text_has_the_same_findings_and_is_no_change() {
    let sandbox = Sandbox::repo();
    sandbox.write(
        REQUIREMENTS,
        "- FR-1: The exporter MUST retry twice.\n- FR-2: It is easy to use.\n",
    );
    sandbox.commit_all("Start");
    assert_eq!(
        sandbox.findings(&[]),
        [format!("vague-wording {REQUIREMENTS}:2")]
    );
    sandbox.write(
        REQUIREMENTS,
        "- FR-1: The exporter MUST\n  retry twice.\n- FR-2: It is easy\n  to use.\n",
    );
    assert_eq!(
        sandbox.findings(&[]),
        [format!("vague-wording {REQUIREMENTS}:3")]
    );
    assert_eq!(sandbox.changes(&[]), NONE);
}

#[test]
fn a_conflict_is_one_error_and_an_example_of_one_is_none() {
    let sandbox = Sandbox::folder();
    let conflict = "<<<<<<< HEAD\n- FR-1: One\n=======\n- FR-1: Two\n>>>>>>> theirs\n";
    sandbox.write(REQUIREMENTS, format!("# Login\n\n{conflict}"));
    sandbox.write("specs/login/.progress.md", progress(conflict));
    sandbox.write(
        "specs/login/tasks.md",
        "- [ ] 1.1 Do\n  - _Requirements: FR-5_\n",
    );
    sandbox.write(
        "specs/login/design.md",
        format!("Title\n=======\n\n```\n{conflict}```\n"),
    );
    let expected = [
        "conflict-marker specs/login/.progress.md:13",
        "conflict-marker specs/login/requirements.md:3",
    ];
    assert_eq!(sandbox.findings(&[]), expected);
}

#[test]
fn a_reference_needs_requirements_to_compare_with() {
    let sandbox = Sandbox::folder();
    sandbox.write(
        "specs/login/tasks.md",
        "- [ ] 1.1 Do\n  - _Requirements: FR-5_\n",
    );
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write(REQUIREMENTS, "Logins are limited (FR-5).\n");
    assert_eq!(
        sandbox.findings(&[]),
        ["unreadable-item specs/login/tasks.md:2"]
    );
}

#[test]
fn a_progress_file_has_rules_of_its_own() {
    let sandbox = Sandbox::repo();
    let lines = "- Key: Account <!-- limit.key picked -->\n- Key: Address <!-- limit.key picked -->\n\n\
        **Open questions:**\n\n- How long?\n\n**Guards:**\n\n- Be careful\n- Leave alone: `a/{b`";
    sandbox.write(
        "specs/login/.progress.md",
        progress(lines).replace("confirmed", "propose"),
    );
    sandbox.write(REQUIREMENTS, "# Login\n\n<!-- spec v1 basis=000000 -->\n");
    let expected = [
        "duplicate-id specs/login/.progress.md:14",
        "unfinished-interview specs/login/.progress.md:9",
        "open-question specs/login/.progress.md:18",
        "unreadable-item specs/login/.progress.md:22",
        "unreadable-item specs/login/.progress.md:23",
        "stale-document specs/login/requirements.md:3",
    ];
    assert_eq!(sandbox.findings(&[]), expected);
    sandbox
        .spec(&["check"])
        .says("spec interview login --stage requirements");
}

#[test]
fn an_unfinished_interview_never_fails_the_hook() {
    let sandbox = Sandbox::repo();
    sandbox.write(".specrc.toml", "[check]\nunfinished-interview = 'error'\n");
    sandbox.write(
        "specs/login/.progress.md",
        progress("- Key: Account").replace("confirmed", "propose"),
    );
    sandbox.git(&["add", "-A"]);
    sandbox.spec(&["check"]).expect(1);
    sandbox
        .spec(&["check", "--staged", "--strict"])
        .expect(0)
        .says("warning[unfinished-interview]");
}

#[test]
fn an_unreadable_spec_is_reported_and_the_others_are_checked() {
    let sandbox = Sandbox::folder();
    sandbox.write("specs/a/requirements.md", b"# A\ncaf\xE9\n");
    sandbox.write("specs/b/.progress.md", progress("").replace("v1", "v9"));
    sandbox.write("specs/c/requirements.md", TWICE);
    crate::sandbox::symlink("nowhere", sandbox.root.join("specs/c/design.md")).unwrap();
    crate::sandbox::symlink(
        sandbox.home.join(".gitconfig"),
        sandbox.root.join("specs/c/tasks.md"),
    )
    .unwrap();
    let expected = [
        "duplicate-id specs/c/requirements.md:2",
        "unreadable-item specs/a/requirements.md:2",
        "unreadable-item specs/b/.progress.md:11",
        "unreadable-item specs/c/design.md:1",
        "unreadable-item specs/c/tasks.md:1",
    ];
    assert_eq!(sandbox.findings(&[]), expected);
    sandbox
        .spec(&["check"])
        .says("not valid UTF-8")
        .says("Upgrade spec")
        .says("leads outside the project");
}

#[test]
fn paths_choose_the_specs() {
    let sandbox = Sandbox::fixture("other-tools");
    sandbox.write("docs/idea/spec.md", TWICE);
    for (path, checked) in [
        ("specs", "2 specs"),
        ("openspec", "2 specs"),
        (".", "5 specs"),
        ("specs/export/tasks.md", "1 spec"),
        ("specs/export/", "1 spec"),
        ("reminders", "1 spec"),
        ("docs/idea", "1 spec: 1 error"),
        ("docs/idea/spec.md", "1 spec: 1 error"),
    ] {
        sandbox
            .spec(&["check", path])
            .says(&format!("Checked {checked}"));
    }
    sandbox
        .spec(&["-C", "specs/export", "check", "tasks.md"])
        .says("Checked 1 spec");
    sandbox
        .spec(&["check", "specs/exprot"])
        .expect(2)
        .says("Did you mean `export`?");
    sandbox
        .spec(&["check", "--spec", "nope"])
        .expect(2)
        .says("no spec named `nope`");
    sandbox
        .spec(&["check", "specs/gone", "specs/export"])
        .says("no spec at `specs/gone`")
        .says("Checked 1 spec");
}

#[test]
fn a_progress_file_in_the_root_is_a_spec() {
    let sandbox = Sandbox::repo();
    sandbox.write(".progress.md", progress("- Key: TBD"));
    sandbox.write("specs/project/requirements.md", TWICE);
    sandbox
        .spec(&["check"])
        .expect(1)
        .says("Checked 1 spec: 1 error, 1 warning");
}

#[test]
fn staged_reads_the_index_and_only_the_specs_that_it_touches() {
    let sandbox = Sandbox::repo();
    sandbox.write("specs/old/requirements.md", TWICE);
    sandbox.commit_all("Start");
    sandbox.write(REQUIREMENTS, TWICE);
    sandbox
        .spec(&["check", "--staged"])
        .expect(0)
        .says("Checked 0 specs");
    sandbox.git(&["add", "-A"]);
    sandbox.write(REQUIREMENTS, "- FR-1: One\n");
    assert_eq!(
        sandbox.findings(&["--staged"]),
        [format!("duplicate-id {REQUIREMENTS}:2")]
    );
    sandbox.git(&["add", "-A"]);
    sandbox.write(REQUIREMENTS, TWICE);
    sandbox.git(&["rm", "-rq", "specs/old"]);
    sandbox
        .spec(&["check", "--staged"])
        .expect(0)
        .says("Checked 1 spec");
}

#[test]
fn the_hook_sees_what_each_form_of_commit_would_commit() {
    let sandbox = Sandbox::repo();
    sandbox.write(REQUIREMENTS, "- FR-1: One\n");
    sandbox.write("a.txt", "1");
    sandbox.commit_all("Start");
    sandbox.script(".git/hooks/pre-commit", "exec spec check --staged");
    let commits = |args: &[&str]| {
        sandbox
            .command("git")
            .args(["commit", "-qm", "x"])
            .args(args)
            .output()
            .unwrap()
            .status
            .success()
    };
    sandbox.write(REQUIREMENTS, TWICE);
    sandbox.write("a.txt", "2");
    assert!(!commits(&["-a"]) && !commits(&[REQUIREMENTS]));
    sandbox.git(&["add", REQUIREMENTS]);
    assert!(commits(&["a.txt"]));
    assert!(!commits(&[]));
}

#[test]
fn it_never_waits_for_stdin() {
    let sandbox = Sandbox::repo();
    for checked in ["Checked 0 specs", "Checked 1 spec"] {
        let mut child = sandbox
            .spec_command(&["check"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let _open_and_silent = child.stdin.take();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains(checked)
        );
        sandbox.write(REQUIREMENTS, "- FR-1: One\n");
    }
}

#[test]
fn a_revision_that_cannot_be_used_gets_the_next_step() {
    let sandbox = Sandbox::fixture("other-tools");
    sandbox.git(&["checkout", "-qb", "topic"]);
    sandbox.commit_all("On the branch");
    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.commit_all("On main");
    let url = format!("file://{}", sandbox.root.display());
    sandbox.git(&[
        "clone",
        "-q",
        "--depth=1",
        "--no-single-branch",
        &url,
        "shallow",
    ]);
    sandbox.git(&["-C", "shallow", "checkout", "-q", "topic"]);
    for command in [&["check", "--base"][..], &["diff"]] {
        sandbox
            .spec(&[command, &["nope"]].concat())
            .expect(2)
            .says("unknown revision `nope`");
        sandbox
            .spec(&[&["-C", "shallow"], command, &["main"]].concat())
            .expect(2)
            .says("git fetch --unshallow");
        Sandbox::folder()
            .spec(&[command, &["main"]].concat())
            .expect(2)
            .says("needs a git repository");
    }
    sandbox
        .spec(&["-C", "shallow", "check", "--staged"])
        .expect(0)
        .says("git fetch --unshallow");
}

#[test]
fn annotations_name_files_from_the_top_of_the_repository() {
    let sandbox = Sandbox::repo();
    sandbox.write("web/.specrc.toml", "");
    sandbox.write("web/specs/a,b/requirements.md", TWICE);
    sandbox
        .spec(&["-C", "web", "check", "--format", "github"])
        .says("::error file=web/specs/a%2Cb/requirements.md,line=2,");
}
