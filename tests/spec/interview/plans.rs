//! `--plan`: an agent's questions, checked, asked, kept, and carried into the documents.

use serde_json::{Value, json};

use super::{Step, strings};
use crate::sandbox::{Output, Sandbox};

const GOAL: &str = "Let an order be cancelled for 30 days";
const FILE: &str = "specs/cancel/.progress.md";
const MODELS: &str = "shop/orders/models.py";

fn plan() -> Value {
    json!({
        "files": [{"path": MODELS, "why": "holds the state"},
                  {"path": "shop/orders/cancel.py", "new": true}],
        "facts": [{"text": "Orders have one model", "path": MODELS, "line": 999, "quote": "class   Order("}],
        "questions": [
            {"topic": "Window", "text": "How long may it be cancelled?", "after": "Who may cancel",
             "options": [{"label": "30 days", "requirement": "The system shall refuse after 30 days.",
                          "acceptance": "It works on day 29."}]},
            {"topic": "Who may cancel", "text": "Who may cancel?", "after": null,
             "reason": "Staff refund today.", "evidence": [{"path": MODELS, "quote": "class Order("}],
             "options": [{"label": "Only staff", "tradeoff": "customers must write in",
                          "requirement": "When a customer cancels, the system shall refuse.",
                          "acceptance": "A customer gets 403.", "files": ["shop/orders/views.py"]},
                         {"label": "The customer too"}]},
            {"topic": "Shown in", "text": "Where is it shown?",
             "items": [{"label": "The history"}, {"label": "The API"}, {"label": "The mail"}]}],
        "approaches": [
            {"name": "A service", "description": "One function.", "gain": "one path", "cost": "a file",
             "tasks": [{"text": "Write cancel()", "files": ["shop/orders/cancel.py"], "topics": ["Window"]}]},
            {"name": "In the view"}]
    })
}

fn give(shop: &Sandbox, plan: &str, flags: &[&str]) -> Output {
    let start = ["interview", "cancel", "--goal", GOAL, "--plan", "-"];
    shop.spec_with(&[&start[..], flags].concat(), plan)
}

fn replan(shop: &Sandbox, plan: Value, flags: &[&str]) -> Step {
    let flags = [&["--json"], flags].concat();
    Step(give(shop, &plan.to_string(), &flags).expect(0).json())
}

fn planned() -> (Sandbox, Step) {
    let shop = Sandbox::fixture("shop");
    let step = replan(&shop, plan(), &[]);
    (shop, step)
}

fn reply(shop: &Sandbox, reply: &str) -> Step {
    let output = shop.spec(&["interview", "cancel", "--json", "--reply", reply]);
    Step(output.expect(0).json())
}

fn shown(shop: &Sandbox) -> Value {
    shop.spec(&["show", "cancel", "--json"]).expect(0).json()
}

#[test]
fn a_person_answers_an_agents_plan_later_and_every_decision_reaches_the_documents() {
    let (shop, first) = planned();
    assert!(first.recommends() && !first.0["suggestions"].as_array().unwrap().is_empty());
    first
        .asks("question", "who-may-cancel")
        .says("See `shop/orders/models.py:");
    shop.spec_with(&["interview", "cancel"], "a\n14 days\nall but 2\na\nyes\n")
        .expect(0)
        .says("customers must write in")
        .says("The goal still says 30");
    let spec = shown(&shop);
    assert_eq!(
        spec["files"][1],
        json!({"path": "shop/orders/cancel.py", "why": "", "new": true})
    );
    let decisions = &spec["stages"][0]["decisions"];
    assert_eq!(decisions[0]["question"], "Who may cancel?");
    assert_eq!(decisions[1]["acceptance"], "It works on day 13.");
    assert_eq!(decisions[2]["answer"], "The history and the mail");
    assert!(!shop.read(FILE).contains("999") && !shop.read(FILE).contains("Related code"));

    for _ in 0..4 {
        shop.spec(&["interview", "cancel", "--yes"]).expect(0);
    }
    assert!(!shop.read(FILE).contains("assumed") && !shop.read(FILE).contains("Open questions"));
    let [requirements, tasks] =
        ["requirements", "tasks"].map(|it| shop.read(&format!("specs/cancel/{it}.md")));
    for text in [
        "A customer gets 403.",
        "refuse after 14 days",
        "he history and the mail",
    ] {
        assert!(requirements.contains(text), "no {text} in {requirements}");
    }
    for text in [
        "Write cancel()",
        "Implement: When a customer cancels, the system shall refuse.",
        "FR-1",
        "FR-2",
        "FR-3",
        "shop/orders/views.py",
    ] {
        assert!(tasks.contains(text), "no {text} in {tasks}");
    }
}

#[test]
fn a_new_plan_replaces_what_is_unasked_and_changes_no_answer() {
    let (shop, _) = planned();
    let questions = json!([
        {"topic": "Who may cancel", "text": "Who?", "options": [{"label": "Nobody"}]},
        {"topic": "Refund", "text": "Is it refunded?", "options": [{"label": "Yes"}]}]);
    reply(&shop, "Support and the owner");
    let wording = json!([{"topic": "Who may cancel", "requirement": "Support may cancel.", "acceptance": "It can."}]);
    replan(
        &shop,
        json!({"questions": questions, "wording": wording}),
        &[],
    )
    .asks("question", "refund")
    .says("is not asked again");
    let more = json!([{"topic": "Stock", "text": "Is it restocked?"}]);
    replan(&shop, json!({"questions": more}), &["--reply", "a"]).asks("text", "stock");
    reply(&shop, "At once").asks("approach", "goal.approach");
    reply(&shop, "a")
        .says("Who may cancel: Support and the owner\n   Requirement: Support may cancel.");
    assert_eq!(shown(&shop)["stages"][0]["decisions"][1]["answer"], "Yes");
}

#[test]
fn a_later_plan_renews_the_tasks_of_the_chosen_approach_without_asking() {
    let (shop, _) = planned();
    for _ in 0..4 {
        shop.spec(&["interview", "cancel", "--yes"]).expect(0);
    }
    let tasks = json!([{"text": "Write and call cancel()", "files": ["shop/orders/cancel.py"]}]);
    let plan = json!({"approaches": [{"name": "A service", "tasks": tasks}]});
    replan(&shop, plan, &[]).asks("recap", "recap");
    reply(&shop, "yes");

    let page = shop
        .spec(&["show", "cancel", "--format", "markdown"])
        .stdout;
    assert_eq!(page.matches("**A service").count(), 1, "{page}");
    assert!(page.contains("Write and call") && page.contains("Gain: one path"));
    let tasks = shop.read("specs/cancel/tasks.md");
    assert!(tasks.contains("Write and call") && !tasks.contains("Write cancel()"));
    assert!(!shop.spec(&["check"]).stdout.contains("stale"));
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_fact_may_name_code_and_quote_a_line_that_holds_a_secret() {
    let shop = Sandbox::fixture("shop");
    shop.write("shop/login.py", "user.set_password('a1b2c3d4e5')\n");
    shop.commit_all("Add a login");
    let fact = json!({"text": "Tests will need `pytest.warns`", "path": "shop/login.py",
                      "quote": "set_password('a1b2c3d4e5')"});
    give(&shop, &json!({"facts": [fact]}).to_string(), &["--yes"]).expect(0);
    assert!(shop.read(FILE).contains("`shop/login.py:1`") && !shop.read(FILE).contains("a1b2"));
    assert!(!shop.spec(&["check"]).stdout.contains("missing-path"));
    std::fs::remove_file(shop.root.join("shop/login.py")).unwrap();
    assert!(shop.spec(&["check"]).stdout.contains("missing-path"));
}

#[test]
fn a_planned_question_is_revised_after_its_plan_has_gone() {
    let (shop, _) = planned();
    shop.spec_with(&["interview", "cancel"], "a\na\na\na\nyes\n")
        .expect(0);
    let revise = [
        "interview",
        "cancel",
        "--json",
        "--revise",
        "who may cancel",
    ];
    assert_eq!(
        Step(shop.spec(&revise).json()).labels(),
        ["Only staff", "The customer too", "Other"]
    );
    reply(&shop, "b")
        .says("Reopening Window")
        .says("`skip` keeps it");
    reply(&shop, "skip").says("Kept");
    reply(&shop, "yes");
    let decision = |at: usize| shown(&shop)["stages"][0]["decisions"][at].clone();
    assert_eq!(decision(0)["answer"], "The customer too");
    assert_eq!(decision(1)["acceptance"], "It works on day 29.");

    let revise = |topic: &str, replies: &[&str]| {
        shop.spec(&["interview", "cancel", "--json", "--revise", topic])
            .expect(0);
        replies.iter().for_each(|it| drop(reply(&shop, it)));
    };
    revise("who may cancel", &["a", "skip", "yes"]);
    assert_eq!(decision(0)["acceptance"], "A customer gets 403.");
    revise("shown in", &["1-3 but not 2, and the admin", "yes"]);
    assert_eq!(
        decision(2)["answer"],
        "The history and the mail, and also the admin"
    );
    revise("approach", &["b", "yes"]);
    assert!(shop.read(FILE).contains("Chosen approach: In the view"));
    revise("approach", &["b", "yes"]);
    assert!(shop.read(FILE).contains("Task: Write cancel()"));
}

#[test]
fn a_number_that_picks_no_item_is_not_stored_and_a_finding_can_be_dropped() {
    let (shop, _) = planned();
    reply(&shop, "a");
    reply(&shop, "14 days");
    reply(&shop, "all of them save 2").says("not on offer");
    reply(&shop, "not 2");
    let recap = reply(&shop, "a");
    reply(&shop, recap.item("Found: Orders have one model"));
    reply(&shop, "a");
    reply(&shop, "imports are out of scope");
    reply(&shop, "Leave alone billing and the mobile app").says("names no path");
    reply(&shop, "Leave alone shop/api, except throttle.py").says("names no path");
    reply(&shop, "Leave alone billing and shop/urls.py").says("`shop/billing/**`, `shop/urls.py`");
    assert!(!shop.read(FILE).contains("one model"));
    shop.spec(&["show", "cancel", "--format", "markdown"])
        .says("## Out of scope\n\n- imports")
        .says("The goal still says 30, but the decision is");
}

#[test]
fn one_error_lists_every_fault_and_nothing_changes() {
    let (shop, _) = planned();
    shop.write(".env", "KEY=1\n");
    shop.write("out.log", "text\n");
    shop.write(".git/info/exclude", "out.log\n");
    let before = shop.read(FILE);
    let fact = |path: &str| json!({"text": "It is so", "path": path, "quote": "KEY"});
    let faulty = json!({
        "files": [{"path": "../other/a.py", "new": true}, {"path": "shop/gone.py"}],
        "facts": [fact(".env"), fact("out.log"), fact(MODELS)],
        "questions": [{"topic": "A", "text": "A?", "after": "B"}, {"topic": "B", "text": "B?", "after": "a"},
                      {"topic": "b", "after": "C"}],
        "approaches": [{"name": "Alone"}],
        "wording": [{"topic": "Window"}]});
    let mut output = give(&shop, &faulty.to_string(), &["--json", "--reply", "a"]).expect(2);
    for fault in [
        "files[0]",
        "files[1]",
        "facts[0]",
        "facts[1]",
        "facts[2]",
        "cycle",
        "is repeated",
        "questions[2]: `text` is missing",
        "questions[2].after[0]",
        "approaches:",
        "wording[0]",
    ] {
        output = output.says(fault);
    }
    let huge = format!("{{\"facts\": [{}]}}", " ".repeat(300_000));
    for (plan, fault) in [
        ("questions: none", "not JSON"),
        (&huge, "256 KiB"),
        (
            r#"{"files": [{"path": 1}, {"pth": "a"}]}"#,
            "files[1]: unknown field `pth`",
        ),
    ] {
        shop.write("plan.json", plan);
        shop.spec(&["interview", "cancel", "--plan", "plan.json"])
            .expect(2)
            .says(fault);
    }
    assert_eq!(shop.read(FILE), before);
}

#[test]
fn a_plans_text_stays_text() {
    let shop = Sandbox::fixture("shop");
    let label = "--> <b>x</b> [a](b) \u{1b}[31m\n## Goal Interview";
    let question = json!({"topic": "<!-- T", "text": label, "options": [{"label": label, "requirement": label}]});
    let step = replan(&shop, json!({"questions": [question]}), &[]);
    let recap = reply(&shop, "a").asks("recap", "recap");
    assert!(!strings(&recap.0["notes"]).concat().contains('\u{1b}'));
    let decision = &shown(&shop)["stages"][0]["decisions"][0];
    assert_eq!(
        (&decision["answer"], &decision["requirement"]),
        (&json!(step.labels()[0]), &decision["answer"])
    );
}
