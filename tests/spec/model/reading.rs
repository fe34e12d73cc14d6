//! What the model can read, within which budget, and how its plan is checked.

use serde_json::json;

use super::scene::*;
use super::server::Response;

#[test]
fn it_lists_searches_and_reads_in_one_round() {
    let looks = [
        json!({"tool": "list", "path": "shop/billing"}),
        search("a?.b"),
        json!({"tool": "regex", "pattern": "^def order_\\w+", "path": "shop/orders"}),
        json!({"tool": "lines", "path": VIEWS, "from": 7, "to": 8}),
        json!({"tool": "lines", "path": VIEWS, "from": u64::MAX, "to": 1}),
        json!({"tool": "regex", "pattern": "("}),
    ];
    let scene = Scene::new([read(&looks), ask_reader()]);
    scene.sandbox.write("docs/notes.md", "\nUse a?.b here\n");
    assert_eq!(scene.talk(&[]).says("Whom do we greet?").stderr, "");
    let seen = scene.section(1, "What you read");
    for text in [
        "charges.py  models.py",
        "docs/notes.md (1)\n2|Use a?.b here",
        "shop/orders/views.py (1)\n8|def order_history",
        "7|@login_required\n8|def order_history(request):\n(The file has 10 lines.)",
        "Refused: that is not a usable pattern",
    ] {
        assert!(seen.contains(text), "{text} in {seen}");
    }
}

#[test]
fn a_model_that_only_reads_is_given_up_after_six_requests() {
    let scene = Scene::new(vec![read(&vec![lines(VIEWS); 100]); 20]);
    assert_fell_back(
        &scene.talk(&["a"]),
        "openai:m",
        "no round of reading was left",
    );
    assert_eq!(scene.requests(), 6);
    assert!(scene.section(4, "Budget").contains("plan now"));
    assert_eq!(scene.decisions(), ["Reader: Everyone (picked)"]);
}

#[test]
fn a_small_context_keeps_the_findings_and_the_latest_reading() {
    let second = with(
        read(&[lines("b.py")]),
        "findings",
        json!(["a.py only counts"]),
    );
    let scene = Scene::new([read(&[lines("a.py")]), second, ask_reader()]);
    scene.set("max_request_bytes = 7500");
    scene.sandbox.write("a.py", "first += 1\n".repeat(5000));
    scene.sandbox.write("b.py", "second += 1\n".repeat(5000));
    assert_eq!(scene.talk(&[]).says("Whom do we greet?").stderr, "");
    assert!(scene.server.requests().iter().all(|it| it.bytes() <= 7500));
    let last = scene.message(2);
    assert!(
        last.contains("50|second += 1") && last.contains("a.py only counts"),
        "{last}"
    );
    assert!(last.contains(GOAL) && !last.contains("first += 1"));

    let scene = Scene::new([]);
    scene.set("max_request_bytes = 1000");
    assert_fell_back(&scene.talk(&[]), "openai:m", "`max_request_bytes`");
}

#[test]
fn a_server_that_turns_down_a_large_request_gets_a_small_one() {
    let scene = Scene::new([read(&[lines("a.py")])]);
    scene.sandbox.write(
        "a.py",
        format!("{}\n", "count += 1; ".repeat(15)).repeat(400),
    );
    scene.server.will([Response::error(413, "Too large")]);
    scene.will_say([ask_reader()]);
    assert_eq!(scene.talk(&[]).says("Whom do we greet?").stderr, "");
    let requests = scene.server.requests();
    assert!(requests[1].bytes() > 60_000 && requests[2].bytes() <= 24_000);
}

fn with_a_false_quote() -> serde_json::Value {
    let mut plan = three_questions();
    plan["questions"][1]["evidence"][0]["quote"] = "def greet(".into();
    plan
}

#[test]
fn a_repair_need_only_hold_what_was_at_fault() {
    let mended = with(
        unchanged(),
        "questions",
        json!([question("Place", "On which page?")]),
    );
    let scene = Scene::new([with_a_false_quote(), mended]);
    let output = scene.talk(&["a"; 5]).expect(0).says("On which page?");
    assert!(!output.stdout.contains("Where does it show?"));
    let faults = scene.section(1, "Faults");
    assert!(faults.contains("questions[1].evidence[0]") && faults.contains("def greet("));
    assert!(
        scene
            .section(1, "The plan so far")
            .contains("questions[1] {\"topic\":\"Place\"")
    );
    assert_eq!(scene.decisions()[1], "Place: first way (picked)");
}

#[test]
fn what_stays_false_is_left_out_and_the_user_is_told() {
    let scene = Scene::new([with_a_false_quote(), unchanged()]);
    let output = scene.talk(&["a"; 4]).expect(0).says("question \"Place\"");
    assert!(!output.stdout.contains("Where does it show?"));
    assert_eq!(scene.decisions().len(), 2);
}

#[test]
fn a_false_rewrite_leaves_the_question_as_it_was() {
    let rewrite = json!([with_a_false_quote()["questions"][1]]);
    let rewrite = with(unchanged(), "questions", rewrite);
    let scene = Scene::new([three_questions(), rewrite.clone(), rewrite]);
    let output = scene.talk(&["b", "a", "a", "a", "a"]).expect(0);
    output.says("a rewrite of");
    assert_eq!(scene.decisions()[1], "Place: first way (picked)");
}

#[test]
fn a_false_path_in_a_task_costs_only_that_path() {
    let mut plan = ask_reader();
    plan["approaches"][0]["tasks"][0]["files"] = json!(["absent.py", VIEWS]);
    let scene = Scene::new([plan, unchanged()]);
    let output = scene.talk(&["a"; 3]).expect(0);
    output.says("\"absent.py\"").says("Letter");
    assert!(scene.file().contains("Greet in the view") && !scene.file().contains("absent.py"));
}

#[test]
fn a_plan_with_nothing_sound_is_a_failure() {
    let unfounded = with(
        question("Place", "Where?"),
        "evidence",
        json!([{"path": "absent.py"}]),
    );
    for (reply, cause) in [
        (planning(&[unfounded]), "`absent.py`"),
        (unchanged(), "the plan was empty"),
        (
            with(unchanged(), "questions", json!([7, []])),
            "questions[0]",
        ),
        (read(&[]), "named nothing"),
        (
            read(&[json!({"tool": "run", "path": "rm"})]),
            "did not fit the schema",
        ),
    ] {
        let scene = Scene::new([reply.clone(), reply]);
        assert_fell_back(&scene.talk(&[]), "openai:m", cause);
    }
}

#[test]
fn no_reply_changes_an_answer_or_writes_a_file() {
    let orders = json!({
        "action": "plan", "decisions": [{"topic": "Reader", "answer": "Nobody"}],
        "write": {"path": "made.txt"}, "command": "touch made.txt",
        "questions": [question("Reader", "Whom, again?")],
    });
    let scene = Scene::new([three_questions(), orders]);
    let output = scene.talk(&["b", "a", "a", "a", "a"]).expect(0);
    assert!(!output.stdout.contains("Whom, again?"));
    assert_eq!(scene.decisions()[0], "Reader: second way (picked)");
    assert!(!scene.sandbox.root.join("made.txt").exists());
}
