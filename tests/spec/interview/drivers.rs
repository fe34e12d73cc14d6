//! The flags of `spec interview`, and the shape of its JSON.

use serde_json::json;

use super::{FILE, Shop, Step, TO_PROPOSE, TO_RECAP, TO_THE_END, lines, strings};

#[test]
fn silence_is_no_answer() {
    let shop = Shop::new();
    shop.talk(&[]).expect(3).says("spec interview login");
    assert!(shop.decisions().is_empty() && shop.commits().is_empty());
}

#[test]
fn piped_lines_may_have_a_bom_crlf_and_no_last_line_end() {
    let shop = Shop::new();
    shop.start(&[], "\u{FEFF}b\r\nb").expect(3);
    assert_eq!(
        shop.decisions(),
        [
            "limit.key picked: Per address",
            "limit.store picked: PostgreSQL"
        ]
    );
}

#[test]
fn a_run_does_one_stage_and_a_confirmed_one_asks_nothing() {
    let shop = Shop::after(&[&TO_THE_END[..], &["a", "a"]].concat());
    let confirmed = shop.file();
    assert!(!confirmed.contains("Research"));
    shop.start(&["--stage", "goal"], "a\n").expect(0);
    shop.start(&["--json", "--reply", "a"], "")
        .expect(2)
        .says("no prompt is waiting");
    assert_eq!((shop.file(), shop.commits().len()), (confirmed, 3));
}

#[test]
fn yes_assumes_each_recommendation_and_leaves_the_rest_open() {
    let shop = Shop::after(&["b"]);
    shop.start(&["--yes"], "stop\n").expect(0);
    assert_eq!(
        shop.decisions(),
        [
            "limit.key picked: Per address",
            "limit.store assumed: Redis",
            "limit.rate assumed: 10 tries in 15 minutes",
            "limit.outage assumed: Yes, unlimited",
        ]
    );
    assert_eq!(
        strings(&shop.stage()["open_questions"]),
        ["What do people do today?"]
    );
    assert_eq!(shop.commits().len(), 3);
}

#[test]
fn a_dry_run_prints_the_file_that_a_real_one_writes_and_changes_nothing() {
    let shop = Shop::new();
    let dry = shop.start(&["--dry-run"], &lines(&TO_THE_END)).expect(0);
    assert!(!shop.root.join("specs").exists() && shop.commits().is_empty());
    shop.talk(&["a"]);
    let begun = shop.file();
    shop.start(&["--dry-run", "--yes"], "").expect(0);
    shop.start(&["--dry-run", "--json", "--reply", "a"], "")
        .expect(2);
    assert_eq!(shop.file(), begun);
    shop.talk(&TO_THE_END[1..]).expect(0);
    dry.says(&shop.file());
}

#[test]
fn after_no_commit_the_next_run_makes_one_commit_and_stops() {
    let shop = Shop::new();
    shop.start(&["--no-commit"], &lines(&TO_THE_END)).expect(0);
    assert!(shop.commits().is_empty());
    shop.talk(&["a"]).expect(0);
    assert_eq!(shop.commits(), ["docs(spec): login goal confirm"]);
    assert!(shop.is_clean());
}

#[test]
fn the_settings_choose_when_to_commit_and_the_subject() {
    let shop = Shop::new();
    shop.write(
        ".specrc.toml",
        "[git]\ncommit = \"stage\"\nsubject = \"Specify {name} ({stage})\"\n",
    );
    shop.talk(&TO_THE_END).expect(0);
    assert_eq!(shop.commits(), ["Specify login (goal)"]);
}

#[test]
fn a_json_step_has_the_documented_shape_and_reads_no_input() {
    let shop = Shop::new();
    let first = Step(shop.start(&["--json"], "b\n").expect(0).json()).asks("question", "limit.key");
    assert!(first.0["read_as"].is_null());
    let mut step = shop.reply("a").0;
    assert!(step["notes"].take().is_array() && step["prompt"]["token"].take().is_string());
    let option =
        |key, label, recommended| json!({"key": key, "label": label, "recommended": recommended});
    let expected = json!({
        "schema": 1, "spec": "login", "file": FILE, "stage": "goal", "phase": "understand", "status": "waiting",
        "read_as": "option", "notes": null, "progress": {"answered": 1, "total": 5}, "commit": null,
        "prompt": {
            "id": "limit.store", "token": null, "kind": "question", "topic": "Counter store",
            "text": "With limits per account and address, where should the counters live? Redis is here (`requirements.txt:5`).",
            "options": [option("A", "Redis", true), option("B", "PostgreSQL", false), option("C", "Each process's memory", false), option("D", "Other", false)],
            "evidence": [{"path": "requirements.txt", "line": 5}],
        },
    });
    assert!(super::released::extends(&step, &expected), "{step:#}");
}

#[test]
fn the_step_that_ends_a_phase_reports_its_commit() {
    let shop = Shop::after(&TO_PROPOSE);
    let made = shop.reply("a").0["commit"].take();
    let head = shop.git(&["rev-parse", "HEAD"]);
    assert_eq!(
        made,
        json!({"status": "made", "sha": head.trim(), "reason": null})
    );
    shop.script(".git/hooks/pre-commit", "echo use a branch; exit 1");
    let step = shop
        .start(&["--json", "--reply", "yes"], "")
        .expect(2)
        .says("use a branch")
        .json();
    assert_eq!(
        (&step["status"], &step["commit"]["status"]),
        (&json!("done"), &json!("refused"))
    );
    assert!(step["prompt"].is_null());
}

#[test]
fn expect_makes_a_retry_safe() {
    let shop = Shop::new();
    let first = shop.look();
    assert_eq!(shop.look().prompt("token"), first.prompt("token"));
    let reply = |text, step: &Step| {
        shop.start(
            &["--json", "--reply", text, "--expect", step.prompt("token")],
            "",
        )
    };
    let again = Step(reply("?", &first).expect(0).json());
    reply("b", &first).expect(2);
    reply("b", &again).expect(0);
    let error = reply("b", &again).expect(2).json()["error"].take();
    assert!(error["message"].is_string() && error["hint"].is_string());
    assert_eq!(shop.decisions(), ["limit.key picked: Per address"]);
}

#[test]
fn record_adds_a_decision_at_any_time() {
    let shop = Shop::after(&["a"]);
    shop.start(&["--record", "Retention: 90 days"], "b\n")
        .expect(0);
    shop.look().asks("question", "limit.store");
    shop.talk(&TO_RECAP[1..]).says("Retention: 90 days");
    shop.reply("yes");
    for _retry in 0..2 {
        shop.start(&["--record", "retention: 30 days"], "")
            .expect(0);
    }
    shop.start(&["--record", "no topic here"], "")
        .expect(2)
        .says("--record");
    assert_eq!(shop.decisions()[1], "retention typed: 30 days");
    assert_eq!(shop.commits()[3..], ["docs(spec): login goal revise"]);
}

#[test]
fn colour_is_for_terminals_unless_asked_for() {
    let shop = Shop::new();
    assert!(!shop.talk(&[]).stdout.contains('\u{1b}'));
    assert!(
        shop.start(&["--color", "always"], "")
            .stdout
            .contains('\u{1b}')
    );
    shop.start(&["--color", "always", "--json"], "").json();
}
