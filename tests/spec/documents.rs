//! The documents that confirmed stages write, and their revision.
//!
//! The questions come from a pack of the test's own, so that rewording a built-in one breaks
//! nothing here. The last tests take the built-in catalog through all its stages.

use crate::sandbox::{Output, Sandbox, fixture_path};

const GOAL: &str = "Keep an audit log of logins";
const DOCUMENTS: [&str; 4] = ["research.md", "requirements.md", "design.md", "tasks.md"];

/// The shop, where the audit pack asks every question.
pub fn shop() -> Sandbox {
    let sandbox = Sandbox::fixture("shop");
    let pack = std::fs::read(fixture_path("audit.toml")).unwrap();
    sandbox.write(".spec/packs/audit.toml", pack);
    for pack in ["auth", "observability", "privacy"] {
        sandbox.write(
            &format!(".spec/packs/{pack}.toml"),
            "format = 1\ntitle = \"Unused\"\n",
        );
    }
    for stage in ["goal", "research", "requirements", "design", "tasks"] {
        sandbox.write(
            &format!(".spec/territories/{stage}.toml"),
            "format = 1\ntitle = \"General\"\n",
        );
    }
    sandbox.commit_all("Add the pack");
    sandbox
}

fn five_stages(sandbox: &Sandbox, goal: &str) {
    for _ in 0..5 {
        sandbox
            .spec(&["interview", "audit", "--goal", goal, "--yes"])
            .expect(0);
    }
}

fn specified() -> Sandbox {
    let sandbox = shop();
    five_stages(&sandbox, GOAL);
    sandbox
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    sandbox.read(&format!("specs/audit/{name}"))
}

fn edit(sandbox: &Sandbox, name: &str, old: &str, new: &str) {
    let text = read(sandbox, name);
    assert!(text.contains(old), "no {old:?} in\n{text}");
    sandbox.write(&format!("specs/audit/{name}"), text.replace(old, new));
}

/// Changes the retention to 90 days, and takes the first option of what depends on it.
fn revise(sandbox: &Sandbox) -> Output {
    sandbox.spec_with(
        &["interview", "audit", "--revise", "Audit retention"],
        "90 days\na\nyes\n",
    )
}

fn last_commit(sandbox: &Sandbox) -> String {
    sandbox.git(&["show", "--name-only", "--format=%s"])
}

#[test]
fn each_stage_commits_its_document() {
    let sandbox = specified();
    let all = DOCUMENTS.map(|name| read(&sandbox, name)).join("\n");
    insta::assert_snapshot!(all.split("# Requirements").nth(1).unwrap());
    assert!(
        all.contains("- Framework: Django (`requirements.txt:"),
        "{all}"
    );
    assert!(last_commit(&sandbox).contains("specs/audit/tasks.md"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.spec(&["check", "--strict"]).expect(0);
}

#[test]
fn a_revision_reaches_later_stages_and_keeps_ids() {
    let sandbox = specified();
    revise(&sandbox).expect(0).says("Reopening Audit clean-up");
    let requirements = read(&sandbox, "requirements.md");
    assert!(
        requirements.contains("**FR-1** When an audit entry is 90 days old"),
        "{requirements}"
    );
    assert!(!requirements.contains("a year"), "{requirements}");
    assert!(read(&sandbox, "tasks.md").contains("1.2 Delete entries after 90 days."));
    assert!(last_commit(&sandbox).starts_with("docs(spec): audit goal revise"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.spec(&["check", "--strict"]).expect(0);
}

#[test]
fn edits_and_ticks_survive_without_history_and_under_a_new_template() {
    let sandbox = specified();
    edit(
        &sandbox,
        "requirements.md",
        "shall delete it",
        "shall archive it",
    );
    edit(&sandbox, "tasks.md", "[ ] 1.2", "[x] 1.2");
    edit(
        &sandbox,
        "design.md",
        "## Files to change",
        "My own note.\n\n## Files to change",
    );
    std::fs::remove_dir_all(sandbox.root.join(".git")).unwrap();
    let template = include_str!("../../templates/documents/design.md");
    sandbox.write(
        ".spec/documents/design.md",
        template.replace("## Failure modes", "## Risks"),
    );

    revise(&sandbox)
        .expect(0)
        .says("Your text in specs/audit/requirements.md stays")
        .says("**FR-1** When an audit entry is 90 days old");
    assert!(read(&sandbox, "requirements.md").contains("a year old, the system shall archive it"));
    let tasks = read(&sandbox, "tasks.md");
    assert!(
        tasks.contains(
            "- [x] 1.2 Delete entries after a year.\n- [ ] 1.5 Delete entries after 90 days."
        ),
        "{tasks}"
    );
    let design = read(&sandbox, "design.md");
    assert!(
        design.contains("My own note.") && !design.contains("Failure modes"),
        "{design}"
    );
    assert!(
        design.contains("## Risks\n\n- A missed clean-up"),
        "{design}"
    );
}

#[test]
fn a_document_that_was_never_ours_is_only_proposed_to() {
    let sandbox = shop();
    let theirs = "# Requirements\n\n- **FR-1** Log every login.\n";
    sandbox
        .spec(&["interview", "audit", "--goal", GOAL, "--yes"])
        .expect(0);
    sandbox.write("specs/audit/requirements.md", theirs);
    revise(&sandbox)
        .expect(0)
        .says("**FR-2** When an audit entry is 90 days old");
    sandbox
        .spec(&["interview", "audit", "--stage", "tasks", "--yes"])
        .expect(0);
    assert_eq!(read(&sandbox, "requirements.md"), theirs);
    assert!(read(&sandbox, "tasks.md").contains("written by hand.\n  - _Requirements: FR-1_"));
    assert_eq!(
        sandbox.git(&["status", "--porcelain"]),
        "?? specs/audit/requirements.md\n"
    );
}

#[test]
fn a_hand_edited_decision_makes_documents_stale_until_they_are_refreshed() {
    let sandbox = specified();
    let refresh = ["interview", "audit", "--stage", "requirements"];
    let head = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.spec(&refresh).expect(0);
    assert_eq!(sandbox.git(&["rev-parse", "HEAD"]), head);

    edit(
        &sandbox,
        ".progress.md",
        "- Audit retention: One year",
        "- Audit retention: Seven years",
    );
    sandbox
        .spec(&["check", "--strict"])
        .expect(1)
        .says("stale-document");
    sandbox
        .spec(&refresh)
        .expect(0)
        .says("Updated specs/audit/requirements.md");
    assert!(read(&sandbox, "requirements.md").contains(
        "**FR-1** When an audit entry grows old, the system shall meet this rule: \"Seven years\"."
    ));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.spec(&["check", "--strict"]).expect(0);
}

#[test]
fn a_document_keeps_its_encoding_and_one_in_conflict_is_left_alone() {
    let sandbox = specified();
    let utf16 = |text: &str| -> Vec<u8> {
        "\u{FEFF}"
            .encode_utf16()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    sandbox.write(
        "specs/audit/requirements.md",
        utf16(&read(&sandbox, "requirements.md").replace('\n', "\r\n")),
    );
    edit(
        &sandbox,
        "tasks.md",
        "## 1. Build\n",
        "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n\n## 1. Build\n",
    );
    let tasks = read(&sandbox, "tasks.md");
    revise(&sandbox)
        .expect(0)
        .says("specs/audit/tasks.md:5: a merge conflict");
    assert_eq!(read(&sandbox, "tasks.md"), tasks);

    let plain = specified();
    revise(&plain).expect(0);
    let written = std::fs::read(sandbox.root.join("specs/audit/requirements.md")).unwrap();
    assert_eq!(
        written,
        utf16(&read(&plain, "requirements.md").replace('\n', "\r\n"))
    );
}

#[test]
fn a_users_words_stay_text() {
    let sandbox = specified();
    let line = "Note: <b>bold</b> *x* <!-- y --> [z](w)\n## Heading";
    sandbox
        .spec(&["interview", "audit", "--stage", "goal", "--record", line])
        .expect(0);
    let requirements = read(&sandbox, "requirements.md");
    assert!(
        requirements.contains(r"- Note: \<b\>bold\</b\> \*x\* \<\!-- y --\> \[z\](w)"),
        "{requirements}"
    );
    assert!(!requirements.contains("\n## Heading"));
}

#[test]
fn a_dry_run_shows_the_document_and_writes_nothing() {
    let sandbox = shop();
    sandbox
        .spec(&[
            "interview",
            "audit",
            "--goal",
            GOAL,
            "--stage",
            "tasks",
            "--yes",
            "--dry-run",
        ])
        .expect(0)
        .says("Would write specs/audit/tasks.md")
        .says("  - Done when: After the clean-up");
    assert!(!sandbox.root.join("specs").exists());
}

#[test]
fn an_idea_needs_no_repository_and_gives_a_pitch() {
    let sandbox = Sandbox::folder();
    let replies =
        "a\nRotas take an evening a month\n".to_owned() + &"a\nskip\n".repeat(5) + "a\nyes\n";
    sandbox
        .spec_with(
            &[
                "interview",
                "audit",
                "--stage",
                "idea",
                "--goal",
                "A rota app for choirs",
            ],
            &replies,
        )
        .expect(0);
    let pitch = read(&sandbox, "pitch.md");
    for part in [
        "A rota app for choirs",
        "## Problem",
        "Rotas take an evening a month",
        "## Audience",
        "## First version",
    ] {
        assert!(pitch.contains(part), "no {part:?} in\n{pitch}");
    }
}

#[test]
fn the_built_in_catalog_writes_short_documents_that_check_clean() {
    for goal in [
        "Add rate limiting to the login endpoint",
        "Let customers pause an order",
        "The invoice total is wrong when a line has no price",
        "Split the billing module",
        "Fix a typo in the login form",
    ] {
        let sandbox = Sandbox::fixture("shop");
        five_stages(&sandbox, goal);
        let all = DOCUMENTS.map(|name| read(&sandbox, name)).concat();
        assert!(all.lines().count() < 200, "{all}");
        let findings = sandbox.spec(&["check", "--json"]).json();
        let mut findings = findings["findings"].as_array().unwrap().iter();
        assert_eq!(
            findings.find(|finding| finding["rule"] != "open-question"),
            None,
            "{all}"
        );
    }
}

#[test]
fn an_item_that_fix_has_changed_is_still_ours() {
    let sandbox = specified();
    sandbox.git(&["mv", "shop/accounts/views.py", "shop/accounts/pages.py"]);
    sandbox.commit_all("Rename");
    sandbox.spec(&["check", "--fix"]).expect(0);
    let revised = sandbox
        .spec_with(&["interview", "audit", "--revise", "approach"], "b\nyes\n")
        .expect(0);
    assert!(!revised.stdout.contains("Your text"), "{revised}");
    let design = read(&sandbox, "design.md");
    assert!(
        design.contains("**In the view.** Write the entry in `shop/accounts/pages.py`."),
        "{design}"
    );
}
