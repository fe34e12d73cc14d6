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
        ["要件1", "要件2", "要件9"],
        ["ＦＲ－1", "ＦＲ－2", "ＦＲ－9"],
        ["Req-1", "Req-2", "Req-9"],
        ["Anf-1", "Anf-2", "Anf-9"],
        ["fr-1", "fr-2", "fr-9"],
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
    let others = "- FR-1: a\n\n## Formats\n\n- **UTF-8**: in\n- **UTF-8**: out\n- P1: a\n- P2: b\n- P1: c\n- **X509**: a\n- **X509**: b\n- node-1: a\n- node-1: b\n- **步骤1**: a\n- **步骤2**: b\n- **步骤1**: c\n";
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
fn a_check_or_a_question_does_not_stand_in_for_a_dropped_requirement() {
    for remark in [
        "## Checklist\n\n- [ ] FR-2: try a late book\n- [ ] FR-1: try a loan\n",
        "## Checklist\n\n- [x] FR-2: try a late book\n",
        "## Open questions\n\n- **FR-2**: do children pay?\n",
    ] {
        let text = format!("## Requirements\n\n- **FR-1**: Lend\n- **FR-2**: Fine\n\n{remark}");
        let tasks = "- [ ] T001 Build (FR-1, FR-2)\n";
        let sandbox = with(&[("specs/a/spec.md", &text), ("specs/a/tasks.md", tasks)]);
        sandbox.commit_all("Specify");
        sandbox.replace("specs/a/spec.md", "- **FR-2**: Fine\n", "");
        assert_eq!(sandbox.changes(&[]), ["requirement removed FR-2"]);
        let expected = [
            "unknown-reference specs/a/spec.md:7",
            "unknown-reference specs/a/tasks.md:1",
        ];
        let mut findings = sandbox.findings(&[]);
        findings.retain(|it| !it.starts_with("open-question"));
        assert_eq!(findings, expected, "{remark}");
    }
    for text in [
        "- **FR-1**: Lend\n\n## Release notes\n\n- **FR-2**: List them\n",
        "- [ ] FR-1: Lend\n- [ ] FR-2: Fine\n\n## First\n\n- **FR-1**: Lending\n",
        "- **FR-1**: Lend\n\n## Fines\n\n- [ ] **FR-2**: Fine\n",
        "- FR-1: Lend\n- **FR-2**: Ask: are you sure?\n",
    ] {
        let tasks = "- [ ] T001 Build (FR-1, FR-2)\n";
        let sandbox = with(&[("specs/a/spec.md", text), ("specs/a/tasks.md", tasks)]);
        assert_eq!(sandbox.findings(&[]), NONE, "{text}");
    }
}

#[test]
fn an_unknown_id_in_a_tasks_sentence_is_a_warning() {
    for (task, is_reported) in [
        ("Add the fine per FR-009 (missing)", true),
        ("Do `FR-009`", true),
        ("Do FR-001–FR-009", true),
        ("实现FR-009的功能", true),
        ("Do as FR-009 of 003-login does", false),
        ("Limit FR-001 to 5 tries", false),
        ("Meet NFR-009", false),
        ("Run `grep FR-009`", false),
    ] {
        let sandbox = with(&[
            ("specs/a/spec.md", "- **FR-001**: Lend books\n"),
            (
                "specs/a/tasks.md",
                &format!("- [ ] T001 Lend (FR-001)\n- [ ] T002 {task}\n"),
            ),
        ]);
        let output = sandbox
            .spec(&["check", "--strict"])
            .expect(is_reported.into());
        let warns = output.stdout.contains("warning[unknown-reference]");
        assert_eq!(warns, is_reported, "{output}");
    }
}

#[test]
fn what_is_not_read_as_a_spec_is_named() {
    let change = "apps/web/openspec/changes/c";
    let sandbox = with(&[
        ("backend/.kiro/specs/x/requirements.md", TWICE),
        (&format!("{change}/tasks.md"), "- [ ] 1.1 Lend\n"),
        ("specs/README.md", "Our specs\n"),
        ("specs/b/requisitos.md", TWICE),
        ("specs/archive/old/spec.md", TWICE),
    ]);
    for command in ["check", "list"] {
        let output = sandbox.spec(&[command]).expect(0);
        output
            .says("the specs in apps/web and 1 more are not read")
            .says("no spec holds specs/b/requisitos.md.");
    }
    sandbox.spec(&["list"]).says("adds 1 archived spec");
    sandbox.spec(&["show", change]).expect(0).says("1.1");
    sandbox.write("apps/web/.specrc.toml", "");
    sandbox
        .spec(&["-C", "apps/web", "check"])
        .says("Checked 1 spec");

    sandbox.write(".specify/specs/002-b/spec.md", TWICE);
    sandbox.write(
        "specs/_epics/big/epic.md",
        "<<<<<<< a\n=======\n>>>>>>> b\n",
    );
    let expected = [
        "duplicate-id .specify/specs/002-b/spec.md:2",
        "conflict-marker specs/_epics/big/epic.md:1",
    ];
    assert_eq!(sandbox.findings(&[]), expected);
}

#[test]
fn no_spec_is_begun_in_an_archive() {
    let path = "specs/orders/archive/purge";
    let start = ["interview", path, "--goal", "Purge orders", "--yes"];
    with(&[])
        .spec(&start)
        .expect(2)
        .says("would count as archived");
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
fn a_change_to_a_capability_is_checked_against_its_deltas() {
    let sandbox = with_delta("## MODIFIED Requirements\n\n### Requirement: Logout\nLeave.\n");
    sandbox.commit_all("Propose");
    sandbox.replace("openspec/specs/lending/spec.md", "Logout", "Exit");
    sandbox.git(&["add", "-A"]);
    for change in [&["--staged"][..], &["--base", "main"]] {
        assert_eq!(
            sandbox.findings(change),
            [format!("delta-mismatch {DELTA}:3")]
        );
    }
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
