//! A pass means that it looked: specs are found wherever they stand, and their items in any form.

use crate::findings::{NONE, progress};
use crate::sandbox::Sandbox;

const TWICE: &str = "- **FR-1**: Lend books\n- **FR-1**: Charge fines\n";

fn with(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.commit_all("Start");
    files
        .iter()
        .for_each(|(path, text)| sandbox.write(path, text));
    sandbox
}

fn listed(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let list = sandbox
        .spec(&[&["list", "--json"], args].concat())
        .expect(0)
        .json();
    let specs = list["specs"].as_array().unwrap().iter();
    specs
        .map(|it| format!("{} {}", it["name"], it["path"]).replace('"', ""))
        .collect()
}

#[test]
fn every_command_sees_the_same_specs_at_their_real_paths() {
    let sandbox = with(&[
        ("specs/desk/README.md", "The desk's specs\n"),
        (
            "specs/desk/loans/.progress.md",
            &progress("- Period: 21 days"),
        ),
        ("specs/desk/001-fines/spec.md", TWICE),
        ("specs/desk/001-fines/checklists/requirements.md", TWICE),
        (".kiro/specs/team/holds/requirements.md", TWICE),
        (
            "openspec/changes/team/cards/proposal.md",
            "## Why\n\nQueues\n",
        ),
        ("specs/archive/old/spec.md", TWICE),
    ]);
    assert_eq!(
        listed(&sandbox, &[]),
        [
            "loans specs/desk/loans/.progress.md",
            "holds .kiro/specs/team/holds",
            "cards openspec/changes/team/cards",
            "001-fines specs/desk/001-fines",
        ]
    );
    assert!(listed(&sandbox, &["--all"]).contains(&"old specs/archive/old".to_owned()));
    let duplicates = [
        "duplicate-id .kiro/specs/team/holds/requirements.md:2",
        "duplicate-id specs/desk/001-fines/spec.md:2",
    ];
    assert_eq!(sandbox.findings(&[]), duplicates);
    sandbox.spec(&["check"]).says("Checked 4 specs");
    sandbox.spec(&["show", "loans"]).expect(0).says("21 days");
    let mut added = sandbox.changes(&[]);
    added.retain(|change| change.starts_with("spec "));
    assert_eq!(
        added,
        ["holds", "cards", "001-fines", "loans"].map(|name| format!("spec added {name}"))
    );
    sandbox.git(&["add", "-A"]);
    assert_eq!(sandbox.findings(&["--staged"]), duplicates);
}

#[test]
fn documents_in_sub_folders_belong_to_the_spec_around_them() {
    let sandbox = with(&[
        ("specs/a/requirements/loans.md", "- **FR-1**: Lend books\n"),
        ("specs/a/design.md", "# Design\n"),
        (
            "specs/a/docs/spec.md",
            "- RF-1 Prestar libros\n- RF-2 Cobrar multas\n",
        ),
        (
            "specs/a/phase-2/tasks.md",
            "- [ ] 1.1 Lend (FR-1, FR-7, RF-1, RF-2)\n",
        ),
        ("specs/a/child/.progress.md", &progress("- Period: 21 days")),
        ("specs/archive/.progress.md", &progress("- Keep: 30 days")),
    ]);
    assert_eq!(
        sandbox.findings(&[]),
        ["unknown-reference specs/a/phase-2/tasks.md:1"]
    );
    sandbox.spec(&["check"]).says("Checked 3 specs");
}

#[test]
fn archiving_is_one_move_and_drops_nothing() {
    let sandbox = with(&[("specs/001-loans/spec.md", "- **FR-1**: Lend books\n")]);
    sandbox.commit_all("Specify");
    sandbox.write("specs/archive/.gitkeep", "");
    sandbox.git(&["mv", "specs/001-loans", "specs/archive/"]);
    assert_eq!(sandbox.changes(&[]), ["spec renamed 001-loans"]);
    sandbox
        .spec(&["check", "001-loans"])
        .expect(2)
        .says("is archived");
    sandbox
        .spec(&["diff"])
        .says("specs/001-loans → specs/archive/001-loans");
}

#[test]
fn another_tools_spec_can_be_closed() {
    let sandbox = with(&[
        (
            ".kiro/specs/loans/tasks.md",
            "- [x] 1. Create `src/loans.py`\n",
        ),
        ("src/loans.py", "pass\n"),
    ]);
    sandbox.commit_all("Build");
    sandbox.git(&["rm", "-q", "src/loans.py"]);
    sandbox
        .spec(&["check"])
        .says("`spec close .kiro/specs/loans`");
    sandbox.spec(&["close", "loans"]).expect(0);
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox
        .spec(&["list"])
        .says("loans  done  .kiro/specs/loans/");
}

#[test]
fn ids_are_known_by_their_form_and_use() {
    for [one, two, nine] in [
        ["RF-001", "RF-002", "RF-009"],
        ["ФТ-1", "ФТ-2", "ФТ-9"],
        ["要件-1", "要件-2", "要件-9"],
        ["R1", "R2", "R9"],
        ["R.1", "R.2", "R.9"],
        ["FR-1_web", "FR-1_mobile", "FR-9_web"],
        ["AUTH-FR-01", "AUTH-FR-02", "AUTH-FR-09"],
        ["004-FR-1", "004-FR-2", "004-FR-9"],
        ["FR-A11Y-1", "FR-A11Y-2", "FR-A11Y-9"],
        ["FR-1-A", "FR-1-B", "FR-9-A"],
    ] {
        let sandbox = with(&[
            (
                "specs/a/spec.md",
                &format!("- **{one}**: a\n- **{two}**: b\n- **{two}**: c\n"),
            ),
            (
                "specs/a/tasks.md",
                &format!("- [ ] T001 Do ({one}, {two})\n- [ ] T002 Do ({nine})\n"),
            ),
        ]);
        let expected = [
            "duplicate-id specs/a/spec.md:3",
            "unknown-reference specs/a/tasks.md:2",
        ];
        assert_eq!(sandbox.findings(&[]), expected, "{one}");
    }
    let others = "- FR-1: a\n\n## Formats\n\n- **UTF-8**: in\n- **UTF-8**: out\n- P1: a\n- P2: b\n- P1: c\n- **X509**: a\n- **X509**: b\n";
    assert_eq!(with(&[("specs/a/spec.md", others)]).findings(&[]), NONE);
}

#[test]
fn citing_an_id_is_not_defining_it() {
    let defined = "## Requirements\n\n- **FR-1**: Lend books\n- **FR-2**: Charge fines\n\n";
    for remark in [
        "### Before release\n\n- [ ] FR-1: try it\n- [ ] FR-2: try it\n\n",
        "## Edge Cases\n\n- **FR-2 exception**: staff pay none\n\n",
        "## Dudas\n\n- **FR-2**: ¿y los niños?\n\n",
        "## Notes\n\n- **FR-2**: came up in review\n\n",
    ] {
        for text in [format!("{defined}{remark}"), format!("{remark}{defined}")] {
            assert_eq!(
                with(&[("specs/a/spec.md", &text)]).findings(&[]),
                NONE,
                "{text}"
            );
        }
    }
    let again = format!("{defined}## More\n\n- FR-3: Send receipts\n- FR-2: Hold books\n");
    assert_eq!(
        with(&[("specs/a/spec.md", &again)]).findings(&[]),
        ["duplicate-id specs/a/spec.md:9"]
    );
}

#[test]
fn tasks_are_read_as_headings_and_without_boxes() {
    for (plan, expected) in [
        (
            "### Task 1.1: Add [x]\n\n### Task 1.2: Test\n\n- [ ] Step\n",
            &["1.1", "1.2"][..],
        ),
        (
            "## 1. Holds\n\n### 1.1 Add\n\n### 1.2 Test\n",
            &["1.1", "1.2"],
        ),
        ("## 1. Holds\n\n- 1.1 Add\n- 1.2 Test\n", &["1.1", "1.2"]),
        ("| Id | Task |\n|-|-|\n| T001 | Add |\n", &["T001"]),
        ("1. Add the table\n1. Test it\n", &["", ""]),
        (
            "- [ x] 1.1 Add\n- [] 1.2 Test\n- [!] 1.3 Ship\n",
            &["1.1", "1.2", "1.3"],
        ),
        ("- [ ] ЗД-1 Add\n- [ ] ЗД-2 Test\n", &["ЗД-1", "ЗД-2"]),
        (
            "## Task 1: Holds\n\n- [ ] T001 Add\n\n## Order\n\n- T001 comes first\n",
            &["T001"],
        ),
    ] {
        let sandbox = with(&[("specs/a/tasks.md", plan)]);
        let changes = sandbox.changes(&[]);
        let tasks = changes
            .iter()
            .filter_map(|it| it.strip_prefix("task added"));
        assert_eq!(Vec::from_iter(tasks.map(str::trim)), expected, "{plan}");
        assert_eq!(sandbox.findings(&[]), NONE, "{plan}");
    }
    for plan in [
        "### Task 1.1: Add\n\n### Task 1.1: Test\n",
        "- 1.1 Add\n\n- 1.1 Test\n",
    ] {
        let findings = with(&[("specs/a/tasks.md", plan)]).findings(&[]);
        assert_eq!(findings, ["duplicate-id specs/a/tasks.md:3"], "{plan}");
    }
}

#[test]
fn a_document_that_yields_no_items_is_reported() {
    let sandbox = with(&[
        ("specs/a/spec.md", "# Loans\n\nThe desk lends books.\n"),
        (
            "specs/a/tasks.md",
            "# Tasks\n\nFirst the table, then the form.\n",
        ),
    ]);
    let expected = [
        "unreadable-item specs/a/spec.md:1",
        "unreadable-item specs/a/tasks.md:1",
    ];
    assert_eq!(sandbox.findings(&[]), expected);
}

#[test]
fn todo_is_a_placeholder_unless_it_titles_a_list() {
    let found = |text| with(&[("specs/a/plan.md", text)]).findings(&[]);
    assert_eq!(found("## TODO\n\n- Add the table\n"), NONE);
    assert_eq!(
        found("## TODO\n\n## Next\n"),
        ["placeholder specs/a/plan.md:1"]
    );
}

const DELTA: &str = "openspec/changes/longer/specs/lending/spec.md";

fn with_delta(delta: &str) -> Sandbox {
    let sandbox = with(&[(
        "openspec/specs/lending/spec.md",
        "## Requirements\n\n### Requirement: Period\nLend for 21 days.\n\n\
         #### Scenario: Adult\n- THEN due in 21 days\n\n#### Scenario: Child\n- THEN due in 14 days\n\n\
         ### Requirement: Logout\nEnd the visit.\n",
    )]);
    sandbox.commit_all("Specify");
    sandbox.write(DELTA, delta);
    sandbox
}

#[test]
fn a_delta_is_read_against_the_spec_that_it_changes() {
    let sandbox = with_delta(
        "## RENAMED Requirements\n\n- FROM: `### Requirement: Period`\n- TO: `### Requirement: Term`\n\n\
         ## MODIFIED Requirements\n\n### Requirement: Term\nLend for 28 days.\n\n\
         #### Scenario: Adult\n- THEN due in 21 days\n\n\
         ## REMOVED Requirements\n\n- `### Requirement: Logout`\n",
    );
    assert_eq!(sandbox.findings(&[]), [format!("delta-mismatch {DELTA}:8")]);
    sandbox
        .spec(&["check"])
        .says("leaves out the scenario `Child`");
    assert_eq!(
        sandbox.changes(&[]),
        [
            "spec added longer",
            "requirement renamed Term",
            "requirement changed Term",
            "scenario removed Term / Child",
            "requirement added Logout",
        ]
    );
    let output = sandbox.spec(&["diff"]).says("[-21-]{+28+}");
    output
        .says("Scenario dropped: Term / Child")
        .says("Requirement dropped: Logout");
}

#[test]
fn a_delta_that_does_not_fit_is_reported_unless_another_change_makes_it_fit() {
    for (delta, words) in [
        (
            "## MODIFIED Requirements\n\n### Requirement: Perod\nLend.\n",
            "Did you mean `Period`?",
        ),
        (
            "## ADDED Requirements\n\n### Requirement: Logout\nLeave.\n",
            "has it already",
        ),
        (
            "## RENAMED Requirements\n\n- FROM: `### Requirement: Period`\n",
            "lacks its other half",
        ),
        (
            "## Requirements\n\n### Requirement: Holds\nHold.\n",
            "changes nothing",
        ),
        (
            "## ADDED Requirements\n\n### Requirement: <!-- name -->\n",
            "still to be filled in",
        ),
    ] {
        with_delta(delta)
            .spec(&["check", "--strict"])
            .expect(1)
            .says(words);
    }
    let holds = |part| format!("## {part} Requirements\n\n### Requirement: Holds\nHold a book.\n");
    let sandbox = with_delta(&holds("MODIFIED"));
    sandbox.write(&DELTA.replace("longer", "holds"), holds("ADDED"));
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn answers_under_goal_context_are_decisions() {
    let text = "## Original Goal\n\nRenew a loan\n\n## Goal Context\n\nAnswers:\n- Constraints: No new tables\n";
    let sandbox = with(&[("specs/a/.progress.md", text)]);
    sandbox
        .spec(&["show", "a"])
        .expect(0)
        .says("Constraints: No new tables");
}

#[test]
fn another_tools_spec_is_shown_by_its_items() {
    let sandbox = with(&[("specs/desk/001-loans/spec.md", "- **FR-1**: Lend books\n")]);
    let shown = sandbox.spec(&["show", "001-loans"]).expect(0);
    shown.says("specs/desk/001-loans/spec.md\n  FR-1 Lend books");
    let shown = sandbox.spec(&["show", "--json"]).expect(0).json();
    assert_eq!(shown["documents"][0]["items"][0]["id"], "FR-1");
}

#[test]
fn a_nested_spec_binds_the_branch_that_is_named_after_it() {
    let guard = progress("**Guards:**\n\n- Leave alone: `src/**`");
    let sandbox = with(&[("specs/desk/loans/.progress.md", &guard)]);
    sandbox.commit_all("Specify");
    sandbox.git(&["checkout", "-qb", "feature/loans"]);
    sandbox.write("src/loans.py", "pass\n");
    sandbox.git(&["add", "-A"]);
    for change in [&["--staged"][..], &["--base", "main"]] {
        assert_eq!(sandbox.findings(change), ["guard-broken src/loans.py:1"]);
    }
}
