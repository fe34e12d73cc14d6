//! With an agent's or a model's verdicts.

use serde_json::json;

use super::*;
use crate::sandbox::Output;

const SORTED: &str = "return sorted(loan.books)";

fn verdict(id: &str, status: &str, path: &str, quote: &str) -> Value {
    json!({"id": id, "status": status, "why": "I read it",
           "evidence": [{"path": path, "line": 99, "quote": quote}]})
}

fn give(sandbox: &Sandbox, items: &[Value]) -> Output {
    let evidence = json!({"items": items}).to_string();
    sandbox.spec_with(&["verify", "--json", "--evidence", "-"], &evidence)
}

#[test]
fn a_checked_quote_shows_a_decision_and_gets_its_true_line() {
    let sandbox = built();
    let removed = verdict("FR-2", "shown", LOANS, "return loan.books");
    let report = give(
        &sandbox,
        &[verdict("Order", "shown", LOANS, SORTED), removed],
    );
    let report = report.expect(0).json();
    let order = item(&report, "order");
    assert_eq!(
        (&order["status"], &order["by"]),
        (&json!("shown"), &json!("agent"))
    );
    assert_eq!(order["evidence"][0]["line"], 5);
    assert_eq!(item(&report, "FR-2")["evidence"][0]["removed"], true);
    assert_eq!(order["needs_look"], false);
    assert_eq!(item(&report, "FR-2")["needs_look"], true);
}

#[test]
fn every_fault_is_listed_and_nothing_passes() {
    let sandbox = built();
    sandbox.write(".env", "DAYS=14\n");
    let items = [
        verdict("ordre", "shown", LOANS, SORTED),
        verdict("order", "shown", LOANS, "sort_by_title()"),
        verdict("order", "shown", PROGRESS, "By title"),
        verdict("order", "shown", "../home/.gitconfig", "name = Test"),
        verdict("order", "shown", ".env", "DAYS=14"),
        json!({"id": "order", "status": "contradicted"}),
    ];
    let output = give(&sandbox, &items).expect(2);
    (output.says("Did you mean `order`?"))
        .says("items[1].evidence[0]: the quote is not in `shop/loans.py`")
        .says("is part of a spec")
        .says("inside the project")
        .says("items[4]")
        .says("`contradicted` needs a quote");
    let output = sandbox.spec_with(&["verify", "--evidence", "-"], "{\"items\": 3}");
    output.expect(2).says("the evidence cannot be read");
    sandbox.write("huge.json", " ".repeat(2 << 20));
    let output = sandbox.spec(&["verify", "--evidence", "huge.json"]);
    output.expect(2).says("over the limit of 1 MiB");
}

#[test]
fn a_comment_or_old_code_shows_nothing() {
    let sandbox = built();
    sandbox.write(LOANS, format!("{CODE}x = 1  # sorts by title\ny = 2\n"));
    for (path, quote) in [
        (LOANS, "sorts by title"),
        (LOANS, "by title\ny"),
        ("shop/export.py", "COLUMNS"),
    ] {
        let output = give(&sandbox, &[verdict("order", "shown", path, quote)]);
        let report = output.says("quotes no code that this branch adds").json();
        assert_eq!(item(&report, "order")["status"], "no-evidence");
    }
}

#[test]
fn a_reader_may_find_more_wrong_and_cannot_clear_a_rule() {
    let sandbox = built();
    let worse = verdict("loan-period", "contradicted", LOANS, SORTED);
    let report = give(&sandbox, &[worse]).expect(1).json();
    assert_eq!(item(&report, "FR-1")["by"], "agent");

    sandbox.replace(LOANS, "14", "3");
    sandbox.git(&["checkout", "main", "shop/api.py"]);
    tick_all(&sandbox);
    let ids = ["loan-period", "where-it-shows", "1.2", "shop/api.py"];
    let output = give(&sandbox, &ids.map(|id| verdict(id, "shown", LOANS, SORTED)));
    let report = output.expect(1).says("cannot overrule a rule").json();
    assert!(ids.iter().all(|id| item(&report, id)["by"] == "rule"));
}

/// A model that gives these replies in turn, and keeps each request in `../asked-N`.
fn scripted(sandbox: &Sandbox, replies: &[Value]) -> Output {
    for (number, reply) in replies.iter().enumerate() {
        sandbox.write(&format!("../reply-{number}"), reply.to_string());
    }
    let base = sandbox.root.parent().unwrap().display();
    let script = format!("cd {base}; n=$(ls | grep -c asked); cat > asked-$n; cat reply-$n");
    sandbox.script("../model", &script);
    sandbox.spec(&[
        "verify",
        "--json",
        "--model",
        &format!("command:{base}/model"),
    ])
}

#[test]
fn a_model_reads_the_diff_and_more_and_sees_no_secret() {
    let sandbox = built();
    sandbox.write(
        "shop/keys.py",
        "API_KEY = 'sk-abcdefghijklmnopqrstuvwxyz012345'\n",
    );
    sandbox.write(".env", "PLAIN=hunter2\n");
    let asks = json!({"items": [], "read": [{"path": "shop/export.py"}, {"path": ".env"}]});
    let judges = json!({"items": [verdict("order", "shown", LOANS, SORTED)]});
    let report = scripted(&sandbox, &[asks, judges]).expect(0).json();
    assert_eq!(item(&report, "order")["by"], "model");
    let asked = sandbox.read("../asked-1");
    assert!(asked.contains("+ LOAN_DAYS = 14") && asked.contains("COLUMNS"));
    assert!(
        !asked.contains("sk-abc") && !asked.contains("hunter2"),
        "{asked}"
    );
}

#[test]
fn a_models_false_quote_is_dropped_and_its_silence_is_no_pass() {
    let sandbox = built();
    let false_quote = json!({"items": [verdict("order", "contradicted", LOANS, "by_author")]});
    let output = scripted(&sandbox, &vec![false_quote; 3]).expect(0);
    let report = output.says("was dropped").json();
    assert_eq!(item(&report, "order")["by"], "rule");
    assert!(sandbox.read("../asked-1").contains("the quote is not in"));
    let output = scripted(&built(), &vec![json!("No idea"); 3]);
    output.expect(2).says("gave no verdicts");
}
