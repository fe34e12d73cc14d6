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
    let lines = tasks.split_inclusive('\n');
    let tasks: String = lines.filter(|it| !it.starts_with("<!--")).collect();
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
    assert!(read(&sandbox, "requirements.md").contains(" Seven years.\n"));
    assert!(!read(&sandbox, "requirements.md").contains("a year old"));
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
        requirements.contains(r"** Note: \<b\>bold\</b\> \*x\* \<\!-- y --\> \[z\](w)"),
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

/// The shop, with a spec whose goal stage had a plan and whose later stages asked nothing.
fn planned(prepare: impl Fn(&Sandbox)) -> Sandbox {
    let sandbox = Sandbox::fixture("shop");
    prepare(&sandbox);
    let mut text = std::fs::read_to_string(fixture_path("documents/planned.md")).unwrap();
    for stage in ["Research", "Requirements", "Design", "Tasks"] {
        text += &format!("\n### {stage} Interview\n\n<!-- spec v1 confirmed -->\n");
    }
    sandbox.write("specs/audit/.progress.md", text);
    for stage in ["research", "requirements", "design", "tasks"] {
        sandbox
            .spec(&["interview", "audit", "--stage", stage])
            .expect(0);
    }
    sandbox
}

fn without_comments(text: &str) -> String {
    let blocks = text.split("\n\n").filter(|it| !it.starts_with("<!--"));
    blocks.collect::<Vec<_>>().join("\n\n")
}

#[test]
fn the_page_is_whole_after_the_goal_stage() {
    let sandbox = Sandbox::fixture("shop");
    let text = std::fs::read(fixture_path("documents/planned.md")).unwrap();
    sandbox.write("specs/audit/.progress.md", text);
    let page = || sandbox.spec(&["show", "--format", "markdown"]).expect(0);
    insta::assert_snapshot!(page().stdout);

    edit(&sandbox, ".progress.md", "Partial refunds", r"\<b\> \# x");
    edit(&sandbox, ".progress.md", "v1 confirmed", "v1 propose");
    page()
        .says(r"- \<b\> \# x")
        .says("- The goal interview is not confirmed yet.");
    let json = sandbox.spec(&["show", "--format", "json"]).json();
    assert_eq!(json, sandbox.spec(&["show", "--json"]).json());
}

#[test]
fn documents_come_from_the_decisions_and_places_in_the_file() {
    let sandbox = planned(|sandbox| {
        sandbox.write(
            "tests/test_lines.py",
            "from shop.orders.models import OrderLine\n",
        );
        sandbox.write(
            "AGENTS.md",
            "# Rules\n\nA paid order is changed only in `shop/orders/models.py`.\n\nWrite dates in UTC.\n",
        );
        sandbox.commit_all("Test the lines");
    });
    let all = DOCUMENTS.map(|name| without_comments(&read(&sandbox, name)));
    insta::assert_snapshot!(all.join("\n\n"));
    let findings = sandbox.spec(&["check", "--json"]).json();
    let findings = findings["findings"].as_array().unwrap().iter();
    let rules: Vec<_> = findings.map(|finding| &finding["rule"]).collect();
    assert_eq!(rules, ["open-question"]);
}

#[test]
fn research_lists_the_commits_on_the_places_alone() {
    let sandbox = planned(|sandbox| {
        for (path, subject) in [
            ("shop/orders/views.py", "Page the history"),
            ("shop/urls.py", "Tidy the routes"),
        ] {
            sandbox.write(path, sandbox.read(path) + "\n");
            sandbox.commit_all(subject);
        }
    });
    let research = read(&sandbox, "research.md");
    assert!(research.contains("Page the history"), "{research}");
    assert!(!research.contains("Tidy the routes"), "{research}");
}

#[test]
fn a_recorded_decision_gets_a_requirement_and_a_task() {
    let sandbox = planned(|_| ());
    sandbox
        .spec(&[
            "interview",
            "audit",
            "--record",
            "Stock: goes back on sale",
            "--stage",
            "goal",
        ])
        .expect(0);
    let requirements = read(&sandbox, "requirements.md");
    let line = requirements.lines().find(|line| line.contains("**FR-5**"));
    assert!(line.unwrap().ends_with(" goes back on sale."));
    let tasks = read(&sandbox, "tasks.md");
    assert!(
        tasks.contains("Stock: goes back on sale.\n  - _Requirements: FR-5_"),
        "{tasks}"
    );
}

#[test]
fn templates_written_for_the_first_release_still_work() {
    let sandbox = planned(|sandbox| {
        for name in DOCUMENTS {
            let template = std::fs::read(fixture_path(&format!("documents/released/{name}")));
            sandbox.write(&format!(".spec/documents/{name}"), template.unwrap());
        }
    });
    for (name, part) in [
        ("requirements.md", "**FR-1** When a customer cancels"),
        ("requirements.md", "- Refund: In full"),
        ("design.md", "- `shop/orders/refunds.py`"),
        ("tasks.md", "is stalled.\n  - _Requirements: NFR-1_"),
    ] {
        let text = read(&sandbox, name);
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}

#[test]
fn released_items_stay_whether_their_topics_were_reworded_or_dropped() {
    for dropped in [false, true] {
        let sandbox = Sandbox::fixture("shop");
        for name in DOCUMENTS.into_iter().chain([".progress.md"]) {
            let path = fixture_path(&format!("released/finished/specs/change/{name}"));
            let text = std::fs::read_to_string(path).unwrap();
            let text = text.replace(": change", ": audit").replace("[ ]", "[x]");
            sandbox.write(&format!("specs/audit/{name}"), text);
        }
        if dropped {
            let empty = "format = 1\ntitle = \"Unused\"\n";
            sandbox.write(".spec/packs/rate-limit.toml", empty);
        }
        sandbox.commit_all("Add the spec");
        let items = |name| {
            let text = read(&sandbox, name);
            let lines = text.lines().filter(|it| !it.starts_with("<!--"));
            lines.map(str::to_owned).collect::<Vec<_>>()
        };
        let names = ["requirements.md", "tasks.md", "design.md"];
        let before = names.map(items);
        sandbox
            .spec(&["interview", "audit", "--record", "Pager: nobody is woken"])
            .expect(0);
        let mut after = names.map(items);
        for lines in &mut after[..2] {
            let count = lines.len();
            lines.retain(|line| !line.contains("nobody is woken") && !line.contains("FR-8"));
            assert!(lines.len() < count);
        }
        assert_eq!(after, before);
    }
}
