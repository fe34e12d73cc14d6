//! With no reader.

use serde_json::json;

use super::*;

#[test]
fn it_claims_only_what_it_saw() {
    let sandbox = built();
    tick_all(&sandbox);
    sandbox.write("shop/extra.py", "X = 1\n");
    sandbox.write("tests/test_loans.py", "X = 1\n");
    let report = report(&sandbox, 0);
    let expected = [
        "loan-period shown",
        "where-it-shows shown",
        "order no-evidence",
        "FR-1 shown",
        "FR-2 no-evidence",
        "1.1 touched",
        "1.2 touched",
        "1.3 touched",
        "shop/loans.py touched",
        "shop/api.py touched",
    ];
    assert_eq!(statuses(&report), expected);
    let line = json!([{"path": LOANS, "line": 1, "quote": "LOAN_DAYS = 14"}]);
    assert_eq!(item(&report, "loan-period")["evidence"], line);
    assert_eq!(report["unplanned"], json!(["shop/extra.py"]));
    sandbox.spec(&["verify", "--strict"]).expect(1);
    sandbox.write(LOANS, format!("# spec: loans order, FR-002\n{CODE}"));
    sandbox.spec(&["verify", "--strict"]).expect(0);
}

#[test]
fn another_value_contradicts_whatever_comments_marks_and_tests_say() {
    let sandbox = built();
    sandbox.write(LOANS, "# spec: loans FR-1\nLOAN_DAYS = 3  # 14 days\n");
    sandbox.write("tests/test_loans.py", "LOAN_DAYS = 14\n");
    let report = report(&sandbox, 1);
    for id in ["loan-period", "FR-1"] {
        assert_eq!(item(&report, id)["status"], "contradicted");
        assert_eq!(item(&report, id)["evidence"][0]["line"], 2);
    }
}

#[test]
fn ticks_with_no_code_fail() {
    let sandbox = planned();
    report(&sandbox, 0);
    tick_all(&sandbox);
    let all = statuses(&report(&sandbox, 1));
    assert!(all.iter().all(|it| it.ends_with("no-evidence")), "{all:?}");
    sandbox.write("README.md", "Loans end.\n");
    assert_eq!(
        item(&report(&sandbox, 1), "1.3")["why"],
        "ticked, but no code changed"
    );
    sandbox.write(LOANS, CODE);
    let output = sandbox.spec(&["verify"]).expect(1);
    output.says("ticked, but `shop/api.py` did not change");
}

#[test]
fn a_task_that_was_ticked_before_the_branch_is_not_its_work() {
    let sandbox = built();
    tick_all(&sandbox);
    sandbox.commit_all("Tick");
    sandbox.git(&["branch", "-f", "main"]);
    let output = sandbox.spec(&["verify"]).expect(0);
    output.says("ticked before this branch: 3");
}

#[test]
fn a_comment_shows_nothing_and_a_missing_place_is_named() {
    let sandbox = planned();
    sandbox.write(LOANS, format!("# LOAN_DAYS = 14\n{}", sandbox.read(LOANS)));
    let report = report(&sandbox, 0);
    assert_eq!(item(&report, "loan-period")["status"], "no-evidence");
    assert_eq!(item(&report, LOANS)["needs_look"], true);
    assert_eq!(item(&report, "shop/api.py")["status"], "no-evidence");
    let why = &item(&report, "where-it-shows")["why"];
    assert_eq!(why, "`shop/api.py` did not change");
}

#[test]
fn reaching_a_part_that_was_left_out_contradicts() {
    let sandbox = built();
    sandbox.write("shop/export.py", "# As it was\nCOLUMNS = ['id']\n");
    report(&sandbox, 0);
    sandbox.write("shop/export.py", "COLUMNS = ['id', 'due_date']\n");
    let report = report(&sandbox, 1);
    assert_eq!(item(&report, "where-it-shows")["status"], "contradicted");
}

#[test]
fn a_mark_is_stale_until_its_code_follows_the_new_decision() {
    for is_merged in [false, true] {
        let sandbox = built();
        sandbox.write("tests/test_order.py", "# r[verify loans.order]\nassert 1\n");
        sandbox.commit_all("Test");
        assert_eq!(item(&report(&sandbox, 0), "order")["status"], "shown");
        if is_merged {
            sandbox.git(&["branch", "-f", "main"]);
        }
        sandbox.replace(PROGRESS, "By title", "By author");
        assert_eq!(item(&report(&sandbox, 0), "order")["status"], "stale");
        sandbox.commit_all("Decide anew");
        assert_eq!(item(&report(&sandbox, 0), "order")["status"], "stale");
        sandbox.replace("tests/test_order.py", "assert 1", "assert 2");
        let status = item(&report(&sandbox, 0), "order")["status"].clone();
        assert_eq!(status, if is_merged { "no-evidence" } else { "shown" });
    }
}

#[test]
fn a_mark_for_an_unknown_id_is_listed() {
    let sandbox = built();
    let marks = "# spec: loans FR-9\n# spec: fines FR-8\n# r[impl http.retry]\n";
    sandbox.write("shop/new.py", marks);
    let expected = json!([{"id": "FR-9", "path": "shop/new.py", "line": 1}]);
    assert_eq!(report(&sandbox, 0)["unknown_marks"], expected);
}

#[test]
fn a_planned_migration_may_get_another_number() {
    let sandbox = built();
    let place = "lists loans\n- `db/0002_due.py` (new): the column";
    sandbox.replace(PROGRESS, "lists loans", place);
    sandbox.write("db/0003_loan_due.py", "X = 1\n");
    let report = report(&sandbox, 0);
    assert_eq!(item(&report, "db/0002_due.py")["status"], "touched");
    assert_eq!(report["unplanned"], json!([]));
}

#[test]
fn it_reads_the_specs_of_other_tools() {
    let period = "end a loan after 14 days";
    let task = "End loans in shop/loans.py";
    for (folder, file, requirements, tasks, id) in [
        (
            "specs/001-loans",
            "spec.md",
            format!("- **FR-001**: System MUST {period}\n"),
            format!("- [x] T001 {task} (FR-001)\n"),
            "FR-001",
        ),
        (
            "specs/loans",
            "requirements.md",
            format!("| ID | Requirement |\n|---|---|\n| FR-1 | We {period} |\n"),
            "- [x] 1.1 End loans\n  - **Files**: `shop/loans.py`\n  - _Requirements: FR-1_\n"
                .into(),
            "FR-1",
        ),
        (
            ".kiro/specs/loans",
            "requirements.md",
            format!("### Requirement 1\n\n1. THE system SHALL {period}\n"),
            format!("- [x] 1. {task}\n  - _Requirements: 1.1_\n"),
            "1.1",
        ),
        (
            "openspec/changes/loans",
            "specs/loans/spec.md",
            format!("## ADDED Requirements\n\n### Requirement: Period\n\nIt SHALL {period}.\n"),
            format!("- [x] 1.1 {task}\n"),
            "Period",
        ),
    ] {
        let sandbox = Sandbox::repo();
        sandbox.write(LOANS, "");
        sandbox.commit_all("Start");
        sandbox.git(&["checkout", "-qb", "work"]);
        sandbox.write(&format!("{folder}/{file}"), requirements);
        sandbox.write(&format!("{folder}/tasks.md"), tasks);
        sandbox.write("README.md", "Loans end.\n");
        sandbox.spec(&["verify"]).expect(1).says("ticked, but");
        sandbox.write(LOANS, CODE);
        assert_eq!(item(&report(&sandbox, 0), id)["status"], "shown");
        sandbox.write(LOANS, "LOAN_DAYS = 3\n");
        assert_eq!(item(&report(&sandbox, 1), id)["status"], "contradicted");
    }
}

#[test]
fn what_it_cannot_verify_is_no_pass() {
    let fails = |sandbox: &Sandbox, args: &[&str], text: &str| {
        let output = sandbox.spec(&[&["verify"], args].concat());
        output.expect(2).says(text);
    };
    let sandbox = built();
    fails(&sandbox, &["--base", "nope"], "unknown revision `nope`");
    fails(&sandbox, &["lons"], "Did you mean `loans`?");
    sandbox.git(&["checkout", "-qb", "work"]);
    fails(&sandbox, &[], "Run `spec verify loans`");
    sandbox.write("specs/fines/.progress.md", progress(""));
    fails(&sandbox, &[], "fines has no decision");
    tick_all(&sandbox);
    fails(&sandbox, &[], "several specs: fines, loans");
    sandbox.replace(PROGRESS, "spec v1", "spec v99");
    fails(&sandbox, &["loans"], PROGRESS);

    let mut clone = built();
    let url = format!("file://{}", clone.root.display());
    clone.git(&[
        "clone",
        "-q",
        "--depth=1",
        "--no-single-branch",
        &url,
        "../shallow",
    ]);
    clone.root.set_file_name("shallow");
    fails(&clone, &["--base", "main"], "shallow");
    fails(&clone, &["loans"], "shallow");
}

#[test]
fn files_that_are_not_read_are_named() {
    let sandbox = built();
    sandbox.write("logo.dat", b"\0LOAN_DAYS = 3");
    sandbox.write("shop/big.py", "LOAN_DAYS = 3\n".repeat(200_000));
    sandbox.write(".env", "LOAN_DAYS=3\n");
    let output = sandbox.spec(&["verify"]).expect(0);
    let output = output.says("`logo.dat`").says("2 MiB): `shop/big.py`");
    output.says("secrets): `.env`");
}

#[test]
fn a_task_need_not_change_every_path_that_it_mentions() {
    let sandbox = built();
    for (task, code) in [
        ("Confirm that `shop/export.py` is as before", 0),
        ("Write the list to `.cache/`", 0),
        ("Tidy `specs/fines/`", 0),
        ("Create shop/fines/rates.py", 1),
        ("Add `.github/workflows/ci.yml`", 1),
    ] {
        sandbox.write(TASKS, format!("- [x] 2.1 {task}\n"));
        assert_eq!(sandbox.spec(&["verify"]).code, code, "{task}");
    }
}

#[test]
fn a_tick_needs_more_than_spacing_comments_or_prose() {
    let sandbox = planned();
    sandbox.write(TASKS, "- [x] 2.1 Fill `shop/api.py`\n- [x] 2.2 Build it\n");
    sandbox.write("README.md", "Loans end.\n");
    sandbox.write("shop/api.py", "FIELDS = ['id']  # TODO\n");
    for id in ["2.1", "2.2"] {
        let report = report(&sandbox, 1);
        assert_eq!(item(&report, id)["why"], "ticked, but no code changed");
    }
    sandbox.write(LOANS, CODE);
    assert_eq!(item(&report(&sandbox, 0), "2.1")["needs_look"], true);
    sandbox.write("shop/api.py", "FIELDS = ['id']\n\n");
    sandbox.spec(&["verify"]).expect(1).says("only spacing");
}

#[test]
fn a_deleted_place_needs_a_look() {
    let sandbox = built();
    sandbox.git(&["rm", "-q", "shop/api.py"]);
    let report = report(&sandbox, 0);
    let place = item(&report, "shop/api.py");
    assert_eq!(place["why"], "the branch deletes `shop/api.py`");
    assert_eq!(place["needs_look"], true);
}

#[test]
fn tasks_with_one_title_are_told_apart() {
    let sandbox = built();
    let tasks = "- [x] 1.1 Add tests\n  - `shop/api.py`\n- [ ] 2.1 Add tests\n  - `shop/b.py`\n";
    sandbox.write(TASKS, tasks);
    sandbox.commit_all("First phase");
    sandbox.git(&["branch", "-f", "main"]);
    tick_all(&sandbox);
    let output = sandbox.spec(&["verify"]).expect(1);
    (output.says("ticked before this branch: 1")).says("`shop/b.py` did not change");
}

#[test]
fn a_task_that_only_checks_passes_if_its_files_exist() {
    let sandbox = built();
    sandbox.write(PROGRESS, progress("- Loan period: 14 days"));
    sandbox.write("specs/loans/requirements.md", "");
    sandbox.write(TASKS, "- [x] 2.1 Run the tests\n");
    sandbox.spec(&["verify", "--strict"]).expect(0);
    sandbox.write(TASKS, "- [x] 2.1 Confirm renewals in shop/mail.py\n");
    let output = sandbox.spec(&["verify"]).expect(0);
    output.says("there is no `shop/mail.py`");
}

#[test]
fn whatever_fails_a_strict_run_is_listed() {
    let sandbox = built();
    for format in ["text", "markdown", "github"] {
        let output = sandbox.spec(&["verify", "--strict", "--format", format]);
        output.expect(1).says("Task 1.3");
    }
}

#[test]
fn only_a_spec_that_never_decided_anything_has_nothing_to_verify() {
    let sandbox = planned();
    let kind = |name: &str| {
        let output = sandbox.spec(&["verify", name, "--json"]).expect(2);
        output.json()["error"]["kind"].take()
    };
    sandbox.write("specs/fines/.progress.md", progress(""));
    assert_eq!(kind("fines"), "nothing-to-verify");
    sandbox.git(&["rm", "-q", TASKS, "specs/loans/requirements.md"]);
    sandbox.write(PROGRESS, progress(""));
    assert_eq!(kind("loans"), "other");
}
