//! `spec diff`: what counts as a change, and how it is shown.

use crate::findings::{NONE, progress};
use crate::sandbox::Sandbox;

const PROGRESS: &str = "specs/login/.progress.md";
const REQUIREMENTS: &str = "specs/login/requirements.md";
const CART: &str = "openspec/specs/cart/spec.md";

fn login() -> Sandbox {
    let sandbox = Sandbox::repo();
    let lines = "- Limit key: Per account and per IP address <!-- limit.key picked -->\n- Counter store: Redis\n\n\
        **Guards:**\n\n- Leave alone: `shop/billing/**`\n- Stay within: `shop/**`\n- No new dependencies";
    sandbox.write(PROGRESS, progress(lines));
    let requirements = "# Requirements\n\nSee [the policy](https://example.com/a).\n\n\
        - **FR-1** When a login fails, the system shall count it <!-- key sum=1 -->\n  - Acceptance: 10 tries in 15 minutes pass\n\
        - **FR-2** When the limit is reached, the system shall answer 429\n- **FR-3** The system shall log each refusal\n";
    sandbox.write(REQUIREMENTS, requirements);
    sandbox.write(
        "specs/login/tasks.md",
        "- [ ] 1.1 Count failures\n  - _Requirements: FR-1_\n",
    );
    sandbox.commit_all("Start");
    sandbox.git(&["checkout", "-qb", "topic"]);
    sandbox
}

#[test]
fn what_needs_a_look_comes_first() {
    let sandbox = login();
    sandbox.replace(PROGRESS, "account and per ", "");
    sandbox.replace(
        PROGRESS,
        "Redis\n",
        "Redis\n- Over the limit: Answer 429 <!-- limit.response assumed -->\n",
    );
    sandbox.replace(
        PROGRESS,
        "- No new dependencies",
        "\n**Open questions:**\n\n- How long is the log kept?",
    );
    sandbox.replace(REQUIREMENTS, "10 tries", "20 tries");
    sandbox.replace(
        REQUIREMENTS,
        "- **FR-2** When the limit is reached, the system shall answer 429\n- **FR-3**",
        "- **FR-2**",
    );
    sandbox.replace(REQUIREMENTS, "com/a", "com/b");
    sandbox.replace("specs/login/tasks.md", "[ ]", "[x]");
    for format in ["text", "markdown", "json"] {
        insta::assert_snapshot!(format, sandbox.spec(&["diff", "--format", format]));
    }
}

#[test]
fn reordering_restyling_and_bookkeeping_are_no_change() {
    let sandbox = login();
    sandbox.replace(PROGRESS, "- Counter store: Redis\n", "");
    sandbox.replace(
        PROGRESS,
        "- Limit key",
        "- **Counter store:** Redis <!-- limit.store typed -->\n- Limit key",
    );
    sandbox.replace(PROGRESS, "Limit logins", "Limit\nlogins");
    sandbox.replace(
        REQUIREMENTS,
        "- **FR-3** The system shall log each refusal\n",
        "",
    );
    sandbox.replace(
        REQUIREMENTS,
        "- **FR-1**",
        "* FR-3: The system shall\n  log _each_ refusal\n- **FR-1**",
    );
    sandbox.replace(REQUIREMENTS, "sum=1", "sum=2");
    sandbox
        .spec(&["diff"])
        .expect(0)
        .says("No spec changed from main to the working tree.");
}

#[test]
fn a_rename_is_not_taken_for_a_removal() {
    let sandbox = Sandbox::fixture("other-tools");
    let text = sandbox.read(CART).replace("Empty cart", "No items");
    sandbox.write(CART, &text[..text.rfind("#### Scenario").unwrap()]);
    assert_eq!(
        sandbox.changes(&[]),
        [
            "scenario renamed Checkout / No items",
            "scenario removed Checkout / Retry"
        ]
    );
    sandbox.spec(&["diff"]).says("the bank does not answer");
    sandbox.git(&["checkout", "-q", "."]);
    sandbox.replace(CART, "Checkout", "Payment");
    sandbox.replace(
        ".kiro/specs/reminders/requirements.md",
        "1. WHEN a member",
        "1. IF asked THEN it SHALL stop\n2. WHEN a member",
    );
    assert_eq!(
        sandbox.changes(&[]),
        [
            "criterion added 2.1",
            "criterion renamed 2.2",
            "requirement renamed Payment"
        ]
    );
}

#[test]
fn nothing_hides_outside_the_items() {
    let sandbox = login();
    for (path, from, to, shown) in [
        (
            REQUIREMENTS,
            "# Requirements",
            "# Wishes",
            "Requirements → Wishes",
        ),
        (
            REQUIREMENTS,
            "# Requirements",
            "---\nowner: Ann\n---\n# Requirements",
            "owner: Ann",
        ),
        (
            REQUIREMENTS,
            "See",
            "<!-- approve this -->\n\nSee",
            "approve this",
        ),
        (REQUIREMENTS, "See", "```\nrm -r /\n```\n\nSee", "rm -r /"),
        (REQUIREMENTS, "log each", "~~log~~ each", "~~"),
        (
            PROGRESS,
            "## Interview",
            "## Learnings\n\nRedis is slow here.\n\n## Interview",
            "Redis is slow",
        ),
        (PROGRESS, "Limit logins", "Limit sign-ups", "Goal changed"),
        (
            PROGRESS,
            "# Progress\n",
            "# Progress\n\n<!-- spec v1 done -->\n",
            "its guards bind nothing after this branch",
        ),
        (
            PROGRESS,
            "dependencies",
            "dependencies <!-- spec-ignore guard-broken -->",
            "Guard loosened",
        ),
    ] {
        sandbox.replace(path, from, to);
        sandbox
            .spec(&["diff"])
            .expect(0)
            .says(shown)
            .says("1 change in 1 spec");
        sandbox.git(&["checkout", "-q", "."]);
    }
    sandbox.write("specs/login/contracts/api.yaml", "limit: 10\n");
    sandbox
        .spec(&["diff"])
        .says("contracts/api.yaml")
        .says("limit: 10");
}

#[test]
fn only_a_guard_that_lets_more_through_is_loosened() {
    let sandbox = login();
    for (from, to, is_loosened) in [
        ("billing/**", "billing/tax/**", true),
        ("`shop/billing/**`", "`shop/**`, `db/**`", false),
        ("within: `shop/**`", "within: `shop/**`, `docs/**`", true),
        ("within: `shop/**`", "within: `shop/api/**`", false),
        ("- No new", "- Stay within: `**`\n- No new", true),
        ("- No new", "- Tests required\n- No new", false),
    ] {
        sandbox.replace(PROGRESS, from, to);
        let output = sandbox.spec(&["diff"]).says("1 change");
        assert_eq!(
            output.stdout.contains("Guard loosened"),
            is_loosened,
            "{output}"
        );
        sandbox.git(&["checkout", "-q", "."]);
    }
}

#[test]
fn revisions_mean_what_they_do_in_git() {
    let sandbox = login();
    let add = |id: &str| {
        sandbox.replace(
            REQUIREMENTS,
            "- **FR-3**",
            &format!("- **{id}** Also {id}\n- **FR-3**"),
        )
    };
    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.replace(PROGRESS, "Redis", "Memory");
    sandbox.commit_all("On main");
    sandbox.git(&["checkout", "-q", "topic"]);
    add("FR-4");
    sandbox.commit_all("Committed");
    add("FR-5");
    sandbox.git(&["add", "-A"]);
    add("FR-6");
    let added = |ids: &[u8]| {
        ids.iter()
            .map(|id| format!("requirement added FR-{id}"))
            .collect::<Vec<_>>()
    };
    assert_eq!(sandbox.changes(&[]), added(&[4, 5, 6]));
    assert_eq!(sandbox.changes(&["HEAD"]), added(&[5, 6]));
    assert_eq!(sandbox.changes(&["--staged"]), added(&[5]));
    assert_eq!(sandbox.changes(&["--staged", "main"]), added(&[4, 5]));
    assert_eq!(sandbox.changes(&["main...topic"]), added(&[4]));
    assert_eq!(
        sandbox.changes(&["main.."]),
        ["decision changed Counter store", "requirement added FR-4"]
    );
    assert_eq!(sandbox.changes(&["topic..topic"]), NONE);
    sandbox.spec(&["diff", "--staged", "main..topic"]).expect(2);
}

#[test]
fn a_spec_may_be_renamed_archived_deleted_or_unreadable() {
    let sandbox = Sandbox::fixture("other-tools");
    sandbox.git(&["mv", "specs/export", "specs/csv"]);
    sandbox.replace("specs/csv/requirements.md", "7 days", "9 days");
    sandbox.git(&[
        "mv",
        "openspec/changes/gift-cards",
        "openspec/changes/archive/2026-gift-cards",
    ]);
    assert_eq!(
        sandbox.changes(&[]),
        [
            "spec renamed 2026-gift-cards",
            "spec renamed csv",
            "requirement changed FR-2"
        ]
    );
    sandbox.git(&["rm", "-rq", ".kiro"]);
    sandbox.write(CART, b"caf\xE9");
    sandbox.replace(
        "specs/001-albums/spec.md",
        "- **FR-002",
        "<<<<<<< HEAD\n- **FR-002",
    );
    let output = sandbox
        .spec(&["diff"])
        .expect(0)
        .says("Spec removed: reminders")
        .says("[-7-]{+9+}");
    assert_eq!(output.stdout.matches("Not readable as a spec").count(), 2);
    output.says("not valid UTF-8").says("conflict markers");
}

#[test]
fn spec_text_cannot_become_markup() {
    let sandbox = login();
    let text = r"\<script>alert(1)\</script> Vec<T> <img src=x onerror=y> ![i](//x.test/i) @octocat #12 `</code><u>` &#27;[2J";
    sandbox.replace(PROGRESS, "Redis", text);
    sandbox.write("specs/<i>x/tasks.md", "- [ ] 1.1 </details> | **a**\n");
    sandbox.replace(REQUIREMENTS, "See", "Set api_key = \"hunter2hunter2\". See");
    let html = sandbox
        .spec(&["diff", "--format", "html"])
        .expect(0)
        .says("&lt;script&gt;")
        .says("Vec&lt;T&gt;")
        .stdout;
    let markdown = sandbox
        .spec(&["diff", "--format", "markdown"])
        .expect(0)
        .stdout;
    let mut permissive = comrak::Options::default();
    permissive.render.r#unsafe = true;
    for page in [&html, &comrak::markdown_to_html(&markdown, &permissive)] {
        for markup in [
            "<script", "<img", "<i>", "<u>", "<T>", "<a ", "\x1b", "hunter2",
        ] {
            assert!(!page.contains(markup), "{markup} in {page}");
        }
    }
    assert!(
        !markdown.contains("@octocat") && !markdown.contains("#12"),
        "{markdown}"
    );
}

#[test]
fn markdown_fits_a_comment_and_keeps_what_matters() {
    let sandbox = login();
    for number in 0..40 {
        let items: String = (1..60)
            .map(|id| format!("- FR-{id}: {}\n", "長い<説明> ".repeat(id)))
            .collect();
        sandbox.write(&format!("specs/a{number}/requirements.md"), items);
    }
    sandbox.replace(PROGRESS, "Redis", "Memory");
    let output = sandbox
        .spec(&["diff", "--format", "markdown"])
        .says("Decision changed")
        .says("did not fit");
    assert!(
        (50_000..65_000).contains(&output.stdout.len()),
        "{}",
        output.stdout.len()
    );
    assert_eq!(
        output.stdout.matches("<details>").count(),
        output.stdout.matches("</details>").count()
    );
}

#[test]
fn a_decision_that_follows_a_renamed_file_needs_no_look() {
    let sandbox = Sandbox::repo();
    let file = "specs/a/.progress.md";
    sandbox.write("old.py", "LIMIT = 10\n");
    sandbox.write(file, progress("- Place: In `old.py:1`"));
    sandbox.commit_all("Plan");
    sandbox.git(&["mv", "old.py", "new.py"]);
    sandbox.replace(file, "old.py", "new.py");
    let followed = sandbox.spec(&["diff"]).says("Decision changed");
    assert!(!followed.stdout.contains("Needs a look"));
    sandbox.replace(file, "new.py", "other.py");
    sandbox.spec(&["diff"]).says("Needs a look");
}

#[test]
fn a_new_requirement_is_shown_with_its_criteria() {
    let sandbox = Sandbox::repo();
    sandbox.write("specs/a/requirements.md", "- FR-1: Export\n");
    sandbox.commit_all("Plan");
    sandbox.write(
        "specs/a/requirements.md",
        "- FR-1: Export\n  - Acceptance: A file appears\n- FR-2: Compress\n  - Acceptance: It is gzip\n",
    );
    let text = sandbox.spec(&["diff"]).says("2 changes");
    text.says("Criterion added: FR-1")
        .says("Compress\n      Criterion: It is gzip");
    assert_eq!(sandbox.changes(&[]).len(), 3);
    sandbox.commit_all("Compress");
    sandbox.replace("specs/a/requirements.md", "It is gzip", "Half the size");
    assert_eq!(sandbox.changes(&[]), ["criterion changed FR-2"]);
}
