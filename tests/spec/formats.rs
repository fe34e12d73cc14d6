//! The specs that other tools write are read as they are.

use crate::findings::NONE;
use crate::sandbox::Sandbox;

const RALPH: &str = "specs/export/requirements.md";
const CART: &str = "openspec/specs/cart/spec.md";

#[test]
fn sound_specs_of_every_tool_pass() {
    Sandbox::fixture("other-tools")
        .spec(&["check", "--strict"])
        .expect(0)
        .says("Checked 5 specs: no findings.");
}

#[test]
fn every_kind_of_item_is_read() {
    let sandbox = Sandbox::fixture("other-tools");
    sandbox.git(&["checkout", "-q", "--orphan", "anew"]);
    let mut items = sandbox.changes(&["--staged"]);
    items.retain(|item| !item.starts_with("text"));
    insta::assert_snapshot!(items.join("\n").replace(" added", ""));
}

#[test]
fn each_tool_has_its_mistakes_found() {
    for (path, from, to, expected) in [
        (
            "specs/export/tasks.md",
            "through AC-2.1",
            "through AC-2.9",
            "unknown-reference specs/export/tasks.md:7",
        ),
        (
            "specs/export/tasks.md",
            "AC-2.1-2.2",
            "AC-2.1-2.7",
            "unknown-reference specs/export/tasks.md:9",
        ),
        (
            "specs/export/tasks.md",
            "FR-2, ",
            "",
            "uncovered-requirement specs/export/requirements.md:23",
        ),
        (
            "specs/export/tasks.md",
            "1.2 Expire",
            "1.1 Expire",
            "duplicate-id specs/export/tasks.md:8",
        ),
        (
            RALPH,
            "| Low |\n",
            "| Low |\n| FR-1 | Sign each file | Low |\n",
            "duplicate-id specs/export/requirements.md:24",
        ),
        (
            RALPH,
            "AC-1.2:",
            "AC-1.1:",
            "duplicate-id specs/export/requirements.md:11",
        ),
        (
            "specs/001-albums/spec.md",
            "FR-002",
            "FR-001",
            "duplicate-id specs/001-albums/spec.md:12",
        ),
        (
            "specs/001-albums/spec.md",
            "500",
            "[NEEDS CLARIFICATION: how many?]",
            "open-question specs/001-albums/spec.md:12",
        ),
        (
            "specs/001-albums/spec.md",
            "Group photos",
            "[Brief Title]",
            "placeholder specs/001-albums/spec.md:5",
        ),
        (
            "specs/001-albums/tasks.md",
            "US1",
            "US2",
            "unknown-reference specs/001-albums/tasks.md:4",
        ),
        (
            "specs/001-albums/tasks.md",
            "T002",
            "T001",
            "duplicate-id specs/001-albums/tasks.md:4",
        ),
        (
            ".kiro/specs/reminders/tasks.md",
            "1.1, 1.2",
            "1.1, 1.3",
            "unknown-reference .kiro/specs/reminders/tasks.md:5",
        ),
        (
            ".kiro/specs/reminders/tasks.md",
            "ments 2.1",
            "ments 1.1",
            "uncovered-requirement .kiro/specs/reminders/requirements.md:14",
        ),
        (
            CART,
            "#### Scenario: Retry",
            "### Requirement: Checkout",
            "duplicate-id openspec/specs/cart/spec.md:14",
        ),
        (
            CART,
            "in one step",
            "seamlessly",
            "vague-wording openspec/specs/cart/spec.md:7",
        ),
    ] {
        let sandbox = Sandbox::fixture("other-tools");
        sandbox.replace(path, from, to);
        assert_eq!(sandbox.findings(&[]), [expected], "{to}");
    }
}

#[test]
fn an_item_is_read_or_reported_with_its_line() {
    let unreadable = |line| vec![format!("unreadable-item specs/a/requirements.md:{line}")];
    for (second, expected) in [
        ("- **FR-2 (revised)** gzip", vec![]),
        ("- FR-2 gzip the file", vec![]),
        ("FR-2: gzip", vec![]),
        ("\n| Id | Text |\n|-|-|\n| **FR-02** | gzip |", vec![]),
        ("-FR-2: gzip", unreadable(4)),
        ("- FR 2: gzip", unreadable(4)),
        ("- fr_2 gzip", unreadable(4)),
        ("\n###FR-2: gzip", unreadable(5)),
        ("\n```\n- FR-2: gzip", unreadable(6)),
        ("\n<!-- old\n- FR-2: gzip", unreadable(6)),
        ("\nThen:\n\n    - FR-2: gzip", unreadable(7)),
    ] {
        let sandbox = Sandbox::folder();
        sandbox.write(
            "specs/a/requirements.md",
            format!("# A\n\n- FR-1: Export\n{second}\n"),
        );
        sandbox.write(
            "specs/a/tasks.md",
            "- [ ] 1.1 Export\n  - _Requirements: FR-1, FR-2_\n",
        );
        assert_eq!(sandbox.findings(&[]), expected, "{second}");
    }
    for (from, to, line) in [
        ("### Requirement", "###Requirement", 5),
        ("\n\n#### Scenario: Empty", "\n####Scenario: Empty", 8),
        ("#### Scenario: Empty cart", "**Scenario: Empty cart**", 9),
    ] {
        let sandbox = Sandbox::fixture("other-tools");
        sandbox.replace(CART, from, to);
        assert_eq!(
            sandbox.findings(&[]),
            [format!("unreadable-item {CART}:{line}")]
        );
    }
}

#[test]
fn no_error_depends_on_english() {
    let sandbox = Sandbox::folder();
    sandbox.write(
        ".kiro/specs/a/requirements.md",
        "### 要件1\n\n1. 保存する\n\n### 要件2\n\n1. 削除する\n\n### 段階1\n",
    );
    sandbox.write(
        ".kiro/specs/a/tasks.md",
        "- [ ] 1. 保存\n  - _要件: 1.1, 2.2, 2.1_\n  - _見積: 4.5_\n",
    );
    sandbox.write(
        "specs/b/spec.md",
        "### Historia 1 - Guardar (Prioridad: P1)\n\n## Requisitos\n\n- FR-1: Uno\n- FR-1: Dos\n",
    );
    sandbox.write(
        "specs/b/tasks.md",
        "- [ ] T1 [US1] Guardar TODO el estado\n  - _Requisitos: FR-1, FR-7_\n",
    );
    let expected = [
        "unknown-reference .kiro/specs/a/tasks.md:2",
        "duplicate-id specs/b/spec.md:6",
        "unknown-reference specs/b/tasks.md:2",
    ];
    assert_eq!(sandbox.findings(&[]), expected);
}

#[test]
fn an_id_that_is_only_listed_again_is_no_duplicate() {
    let sandbox = Sandbox::folder();
    let requirements = "## Notes\n\n- FR-2 came up in review\n\n\
        ## Stories\n\n### US-1: One\n\n- AC-1: a\n\n### US-2: Two\n\n- AC-1: b\n\n\
        ## Requirements\n\n- FR-1: a\n- FR-2: b\n- FR-2a: c\n\n### FR-1 in detail\n\n\
        ## Coverage\n\n- FR-1: unit tests\n- FR-2: by hand\n\n```\n- FR-1: an example\n```\n";
    sandbox.write("specs/a/requirements.md", requirements);
    let tasks = "## Now\n\n- [ ] 1. Do as spec 7 says of FR-9\n- [ ] E2E tests\n- [ ] E2E docs\n\n## Later\n\n- [ ] 1. More\n";
    sandbox.write("specs/a/tasks.md", tasks);
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let utf16 = |text: &str| {
        format!("\u{FEFF}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    type Saving<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let variants: [Saving; 6] = [
        &|text| text.replace('\n', "\r").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| format!("\u{FEFF}{}", text.trim_end()).into(),
        &|text| {
            text.replace("\n  - ", "\n\t* ")
                .replace("_Req", "*Req")
                .replace("_\n", "*\n")
                .into()
        },
        &|text| {
            text.replace("# ", "#\u{A0}")
                .replace(": ", ":\u{A0}")
                .into()
        },
        &utf16,
    ];
    let sandbox = Sandbox::fixture("other-tools");
    sandbox.replace("specs/export/tasks.md", "FR-2,", "FR-4,");
    sandbox.commit_all("Cite what is not there");
    let expected = sandbox.findings(&[]);
    assert_eq!(expected.len(), 2);
    for variant in variants {
        for path in [
            RALPH,
            CART,
            "specs/export/tasks.md",
            "specs/export/.progress.md",
        ] {
            sandbox.write(
                path,
                variant(&sandbox.git(&["show", &format!("HEAD:{path}")])),
            );
        }
        assert_eq!(sandbox.findings(&[]), expected);
        assert_eq!(sandbox.changes(&[]), NONE);
    }
}

#[test]
fn kiros_criteria_may_be_numbered_lines_of_one_paragraph() {
    let sandbox = Sandbox::folder();
    sandbox.write(
        ".kiro/specs/a/requirements.md",
        "### Requirement 1\n\n1.1 The shop shall save\n1.2 The shop shall answer within\n1.5 seconds\n1.3 保存する\n",
    );
    sandbox.write(
        ".kiro/specs/a/tasks.md",
        "- [ ] 1. Save\n  - _Requirements: 1.1, 1.2, 1.3, 1.4_\n",
    );
    let output = sandbox.spec(&["check"]).expect(1);
    output
        .says("`1.4` is not defined")
        .says("(Requirement 1 to 1.3)")
        .says("1 error.");
}

#[test]
fn a_heading_that_is_used_again_is_not_the_word_for_a_requirement() {
    let sandbox = Sandbox::folder();
    let phases = "#### Fase 1\n\n#### Fase 2\n\n".repeat(2);
    sandbox.write(
        ".kiro/specs/a/requirements.md",
        format!("{phases}### Requisito 1\n\n### Requisito 2\n\n### Requisito 3\n"),
    );
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn an_id_that_opens_a_line_is_never_an_error() {
    let unreadable = vec!["unreadable-item specs/a/spec.md:2"];
    let unknown = vec!["unknown-reference specs/a/tasks.md:2"];
    for (second, expected) in [
        ("- ~~**FR-2**: gzip~~ deferred", vec![]),
        ("FR-2 gzips the file", unreadable.clone()),
        ("> FR-2: gzip", unreadable),
        ("- Unlike FR-2 of the old spec", unknown.clone()),
        ("\n```\nFR-2: an example\n```", unknown),
    ] {
        let sandbox = Sandbox::folder();
        sandbox.write("specs/a/spec.md", format!("- FR-1: Export\n{second}\n"));
        sandbox.write(
            "specs/a/tasks.md",
            "- [ ] 1.1 Export\n  - _Requirements: FR-1, FR-2_\n",
        );
        assert_eq!(sandbox.findings(&[]), expected, "{second}");
    }
}

#[test]
fn a_ticked_task_covers_a_requirement_that_it_speaks_of() {
    let sandbox = Sandbox::folder();
    sandbox.write(
        "specs/a/requirements.md",
        "- FR-1: Export orders\n- FR-2: Compress large exports\n- FR-3: Email large customers\n",
    );
    let tasks = "- [ ] 1.1 Export\n  - _Requirements: FR-1_\n- [ ] 1.2 Add compression to the large export\n";
    let uncovered = |line| format!("uncovered-requirement specs/a/requirements.md:{line}");
    sandbox.write("specs/a/tasks.md", tasks);
    assert_eq!(sandbox.findings(&[]), [uncovered(2), uncovered(3)]);
    sandbox.write("specs/a/tasks.md", tasks.replace("[ ]", "[x]"));
    assert_eq!(sandbox.findings(&[]), [uncovered(3)]);
}

#[test]
fn an_optional_task_keeps_no_spec_unfinished_and_its_star_is_a_change() {
    let sandbox = Sandbox::repo();
    sandbox.write(
        ".kiro/specs/a/requirements.md",
        "### Requirement 1\n\n1. It shall be intuitive\n",
    );
    sandbox.write(".kiro/specs/a/tasks.md", "- [x] 1. Build\n- [ ] 2. Test\n");
    sandbox.commit_all("Plan");
    assert_eq!(
        sandbox.findings(&[]),
        ["vague-wording .kiro/specs/a/requirements.md:3"]
    );
    sandbox.replace(".kiro/specs/a/tasks.md", "[ ]", "[ ]*");
    assert_eq!(sandbox.findings(&[]), NONE);
    assert_eq!(sandbox.changes(&[]), ["task changed 2"]);
}
