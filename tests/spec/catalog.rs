//! A team's own knowledge: its packs and templates, and the decisions of its other specs.

use crate::documents::shop;
use crate::sandbox::Sandbox;

const START: [&str; 4] = [
    "interview",
    "--goal",
    "Keep an audit log of logins",
    "--json",
];

fn question(sandbox: &Sandbox) -> serde_json::Value {
    sandbox.spec(&START).expect(0).json()["prompt"].take()
}

#[test]
fn a_fault_in_a_teams_pack_names_its_file_and_line() {
    let sandbox = shop();
    let path = ".spec/packs/audit.toml";
    let pack = sandbox.read(path);
    for (old, new, message) in [
        ("weight = 9", "wieght = 9", "unknown field `wieght`"),
        ("option = \"year\"", "option = \"decade\"", "decade"),
        ("entries be kept?", "entries be {{ kpet }}?", "kpet"),
        ("entries be kept?", "entries be {% if %}?", "unexpected"),
        ("format = 1", "format = 2", "newer than this version"),
    ] {
        sandbox.write(path, pack.replacen(old, new, 1));
        let line = pack.lines().position(|line| line.contains(old)).unwrap() + 1;
        sandbox
            .spec(&START)
            .expect(2)
            .says(&format!("{path}:{line}:"))
            .says(message);
    }
    sandbox.write(
        path,
        pack.replacen("weight = 9", "weight = 9\nafter = [\"clean-up\"]", 1),
    );
    sandbox.spec(&START).expect(2).says(path).says("itself");
    assert!(!sandbox.root.join("specs").exists());
}

#[test]
fn a_template_that_never_ends_is_stopped() {
    let sandbox = shop();
    let endless = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
    let pack = sandbox.read(".spec/packs/audit.toml");
    sandbox.write(
        ".spec/packs/audit.toml",
        pack.replacen("How long", endless, 1),
    );
    sandbox
        .spec(&START)
        .expect(2)
        .says(".spec/packs/audit.toml:10:");
}

#[test]
fn a_teams_document_template_is_checked_before_the_first_question() {
    let sandbox = shop();
    for (template, message) in [
        ("# Tasks\n", "tasks.md:1: the format is missing"),
        ("{# format = 1 #}\n# Tasks\n{% for %}\n", "tasks.md:3:"),
    ] {
        sandbox.write(".spec/documents/tasks.md", template);
        sandbox.spec(&START).expect(2).says(message);
    }
}

#[test]
fn another_specs_decision_is_recommended_unless_assumed_or_dropped() {
    let sandbox = shop();
    let earlier = [
        "interview",
        "orders",
        "--goal",
        "Keep an audit log of orders",
    ];
    let recommended = || {
        let prompt = question(&sandbox);
        std::fs::remove_dir_all(sandbox.root.join("specs/keep-audit-log-logins")).unwrap();
        format!(
            "{} {}",
            prompt["options"][0]["label"],
            prompt["text"].as_str().unwrap()
        )
    };
    sandbox.spec(&[&earlier[..], &["--yes"]].concat()).expect(0);
    assert!(!recommended().contains("orders"));

    sandbox
        .spec_with(
            &["interview", "orders", "--revise", "Audit retention"],
            "b\nyes\n",
        )
        .expect(0);
    let text = recommended();
    assert!(
        text.starts_with("\"90 days\"") && text.contains("`orders` chose \"90 days\""),
        "{text}"
    );

    sandbox.spec(&["close", "orders", "--dropped"]).expect(0);
    assert!(recommended().starts_with("\"One year\""));
}

#[test]
fn a_pack_that_is_on_by_mistake_is_dismissed_in_one_reply() {
    let sandbox = shop();
    assert_eq!(question(&sandbox)["id"], "audit.retention");
    let step = sandbox
        .spec(&[&START[..], &["--reply", "not about audit log"]].concat())
        .json();
    assert_eq!(step["prompt"]["kind"], "recap");
    sandbox
        .spec(&[&START[..], &["--reply", "yes"]].concat())
        .expect(0);
    let later = sandbox
        .spec(&[&START[..], &["--stage", "design"]].concat())
        .json();
    assert_eq!(later["prompt"]["kind"], "recap");
}

#[test]
fn a_released_pack_may_have_hints_and_refer_to_dropped_topics() {
    let sandbox = shop();
    let pack = sandbox.read(".spec/packs/audit.toml");
    let pack = pack.replacen("triggers =", "hints.strong = [\"subpoena\"]\ntriggers =", 1);
    let refers = "weight = 9\nafter = [\"cache.gone\", \"behaviour.gone\"]";
    sandbox.write(
        ".spec/packs/audit.toml",
        pack.replacen("weight = 9", refers, 1),
    );
    assert_eq!(question(&sandbox)["id"], "audit.retention");
}

#[test]
fn a_condition_that_fails_or_names_no_fact_is_reported() {
    let sandbox = shop();
    let pack = sandbox.read(".spec/packs/audit.toml");
    let when = "weight = 9\nwhen = \"fact('databse') or uses('Postgress') or on('cahce') or (goal and 1 // (goal|length * 0))\"";
    sandbox.write(
        ".spec/packs/audit.toml",
        pack.replacen("weight = 9", when, 1),
    );
    sandbox
        .spec(&START)
        .says("no probe gives the fact `databse`")
        .says("no probe gives the value `Postgress`")
        .says("no shape or pack has the id `cahce`")
        .says("of `audit` failed");
}

#[test]
fn a_team_adds_a_topic_to_a_built_in_pack_without_copying_it() {
    let sandbox = Sandbox::fixture("shop");
    sandbox.write(
        ".spec/packs/ours.toml",
        r#"format = 1
title = "Ours"
extends = "rate-limit"
[[topic]]
id = "partners"
stage = "goal"
name = "Partners"
weight = 10
question = "Are partners limited too?"
option = [{ id = "yes", label = "Yes" }]
"#,
    );
    let run = |goal| sandbox.spec(&["interview", "--dry-run", "--yes", "--goal", goal]);
    run("Add rate limiting to the login endpoint")
        .says("Are partners limited too?")
        .says("Limit key");
    assert!(!run("Show the basket's total").stdout.contains("partners"));
}

#[test]
fn a_text_that_a_small_goal_quotes_is_found_exactly() {
    let sandbox = Sandbox::fixture("shop");
    sandbox.write(
        "docs/help.md",
        "# Help\n\nYou will recieve (once) a mail.\n",
    );
    sandbox.write("ignored.txt", "recieve (once)\n");
    sandbox.write(".git/info/exclude", "ignored.txt\n");
    let start = |goal| {
        sandbox
            .spec(&["interview", "--dry-run", "--yes", "--goal", goal])
            .expect(0)
    };
    start("Fix the typo 'recieve (once)' in the login mail")
        .says("\"recieve (once)\" is on 1 line: docs/help.md:3")
        .says("Closest code: docs/help.md:3");
    start("Login fails with \"can't reach it\"")
        .says("\"can't reach it\" is not in the code as written");
}
