//! What `spec diff` puts before a reviewer: a new spec's page, and what needs a look.

use crate::findings::progress;
use crate::sandbox::Sandbox;

const FILE: &str = "specs/limit/.progress.md";

const DECISIONS: &str = "\
- Key: Per account, ask @ada about #12 \\<img src=x\\>
  - Acceptance: The 11th try gets 429.
- Store: Redis <!-- rate-limit.store assumed -->

**Open questions:**

- Who is told?";

fn on_a_branch() -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.commit_all("Start");
    sandbox.git(&["checkout", "-qb", "topic"]);
    sandbox.write(FILE, progress(DECISIONS));
    sandbox.commit_all("Confirm");
    sandbox
}

#[test]
fn a_new_spec_is_shown_as_its_page() {
    let sandbox = on_a_branch();
    sandbox.write("specs/limit/notes.md", "Ask the desk first.\n");
    for format in ["text", "markdown", "html"] {
        let output = sandbox.spec(&["diff", "--format", format]).expect(0);
        let at = |words| {
            output
                .stdout
                .find(words)
                .unwrap_or_else(|| panic!("no {words} in {output}"))
        };
        assert!(
            at("1 new spec") < at("Assumed or open") && at("Who is told?") < at("The 11th try")
        );
        assert!(at("The 11th try") < at("Ask the desk"));
        assert!(!output.stdout.contains("Decision added"), "{output}");
        assert!(
            format == "text" || !output.stdout.contains(" <img"),
            "{output}"
        );
        assert!(
            format != "markdown" || !output.stdout.contains("@ada"),
            "{output}"
        );
    }
    assert!(
        sandbox
            .changes(&[])
            .contains(&"decision added Key".to_owned())
    );
}

#[test]
fn a_decision_that_changed_after_it_was_confirmed_needs_a_look() {
    let sandbox = on_a_branch();
    assert!(!sandbox.spec(&["diff"]).stdout.contains("Needs a look"));
    sandbox.replace(FILE, "Redis", "PostgreSQL");
    sandbox.commit_all("Think again");
    for range in ["main", "main..topic"] {
        let output = sandbox
            .spec(&["diff", range])
            .expect(0)
            .says("Needs a look");
        output
            .says("Changed after it was confirmed: Store")
            .says("was: Redis");
    }
    let revised = &sandbox.spec(&["diff", "--json"]).json()["specs"][0]["revised"][0];
    assert_eq!(
        [&revised["before"], &revised["after"]],
        ["Redis", "PostgreSQL"]
    );
}

#[test]
fn a_changed_decision_shows_only_the_lines_that_differ() {
    let sandbox = on_a_branch();
    sandbox.replace(FILE, "Per account", "Per address");
    let output = sandbox.spec(&["diff", "HEAD"]).says("now: Per address");
    assert!(!output.stdout.contains("11th"), "{output}");
}

#[test]
fn what_weakens_the_checks_needs_a_look() {
    let looks = |sandbox: &Sandbox, words: &str| {
        let output = sandbox.spec(&["diff", "HEAD"]).expect(0);
        let section = output
            .stdout
            .split("\n\n")
            .find(|it| it.starts_with("Needs a look"));
        assert!(section.is_some_and(|it| it.contains(words)), "{output}");
        sandbox.commit_all("Next");
    };
    let sandbox = on_a_branch();
    sandbox.git(&["mv", "specs/limit", "specs/other"]);
    looks(&sandbox, "Spec renamed: specs/limit → specs/other");
    sandbox.spec(&["close", "other"]).expect(0);
    looks(&sandbox, "Spec closed");
    sandbox.write(
        ".specrc.toml",
        "[check]\nguard-broken = 'off'\nplaceholder = 'error'\n",
    );
    let settings = sandbox.spec(&["diff", "HEAD", "--json"]).json()["settings"].take();
    assert_eq!(settings.as_array().unwrap().len(), 1);
    looks(&sandbox, "Check turned down: guard-broken");
    sandbox.write(".specrc.toml", "specs_dirs = ['plans']\n");
    looks(&sandbox, "Specs no longer read");
}

#[test]
fn the_page_stands_for_a_document_only_until_someone_edits_it() {
    let sandbox = on_a_branch();
    let stage = ["interview", "limit", "--stage", "requirements", "--yes"];
    sandbox.spec(&stage).expect(0);
    let note = "Written from these decisions: requirements.md";
    sandbox.spec(&["diff"]).says(note);
    let path = "specs/limit/requirements.md";
    sandbox.write(path, sandbox.read(path) + "\nAdmins are exempt.\n");
    let output = sandbox.spec(&["diff"]).says("Admins are exempt.");
    assert!(!output.stdout.contains(note), "{output}");
}

#[test]
fn an_item_that_was_deleted_from_a_new_specs_document_needs_a_look() {
    let sandbox = on_a_branch();
    let stage = ["interview", "limit", "--stage", "requirements", "--yes"];
    sandbox.spec(&stage).expect(0);
    let path = "specs/limit/requirements.md";
    let text = sandbox.read(path);
    let (before, item) = text.split_once("- **FR-1**").unwrap();
    let after = item
        .lines()
        .skip(1)
        .skip_while(|line| line.starts_with(' '));
    sandbox.write(path, before.to_owned() + &Vec::from_iter(after).join("\n"));
    let output = sandbox
        .spec(&["diff"])
        .says("Deleted by hand from its document: FR-1");
    assert!(!output.stdout.contains("Written from these"), "{output}");
}

/// What `spec diff` lists as changed after it was confirmed.
fn revised(sandbox: &Sandbox) -> Vec<String> {
    let list = sandbox.spec(&["diff", "--json"]).json()["specs"][0]["revised"].take();
    let line = |it: &serde_json::Value| format!("{} {}", it["change"], it["id"]).replace('"', "");
    list.as_array().into_iter().flatten().map(line).collect()
}

#[test]
fn so_does_a_confirmed_check_or_guard_also_after_a_rename() {
    let sandbox = on_a_branch();
    let guard = "**Guards:**\n\n- Tests required\n\n**Open";
    sandbox.replace(FILE, "**Open", guard);
    sandbox.replace(FILE, "429.\n", "429.\n  - Requirement: Count each try.\n");
    sandbox.commit_all("Add");
    assert_eq!(revised(&sandbox), [""; 0]);
    sandbox.replace(FILE, guard, "**Open");
    sandbox.replace(FILE, "The 11th try gets 429", "It seems to work");
    sandbox.commit_all("Weaken");
    let expected = ["changed Key", "removed Tests required"];
    assert_eq!(revised(&sandbox), expected);
    sandbox.spec(&["diff"]).says("The 11th try");
    sandbox.git(&["mv", "specs/limit", "specs/other"]);
    assert_eq!(revised(&sandbox), expected);
    sandbox.commit_all("Rename");
    assert_eq!(revised(&sandbox), expected);
}

#[test]
fn of_an_older_spec_only_what_the_branch_itself_confirmed_is_listed() {
    let sandbox = on_a_branch();
    sandbox.git(&["branch", "-f", "main"]);
    for (old, new) in [
        (
            "Who is told?",
            "Who is told?\n\n### Design Interview\n\n<!-- spec v1 confirmed -->\n\n- Log: all",
        ),
        ("Log: all", "Log: all\n- Email: send"),
        ("Email: send", "Email: never"),
        ("Redis", "SQL"),
    ] {
        sandbox.replace(FILE, old, new);
        sandbox.commit_all("Revise");
    }
    assert_eq!(revised(&sandbox), ["changed Email"]);
}
