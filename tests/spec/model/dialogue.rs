//! The interview with a model that behaves.

use serde_json::{Value, json};

use super::scene::*;
use crate::sandbox::Output;

fn place() -> Value {
    ask("Place", "Where does it show?")
}

fn follow_up(text: &str) -> Value {
    with(ask("Which ones", text), "kind", "follow-up")
}

#[test]
fn each_turn_sends_the_canvas_the_code_and_the_log() {
    let scene = Scene::new([place(), ask_reader()]);
    scene.sandbox.write(
        "shop/greeting.py",
        "def greeting(customer):\n    return 'Hello'\n",
    );
    scene.talk(&["b - it is seen most"]).expect(3);
    let (first, second) = (scene.message(0), scene.message(1));
    assert!(
        first["facts"]
            .to_string()
            .contains("Django (`requirements.txt:")
    );
    let lines = "1| def greeting(customer):\n2|     return 'Hello'";
    assert_eq!(
        first["code"][0],
        json!({"path": "shop/greeting.py", "lines": lines})
    );
    assert_eq!(first["open_topics"][0]["topic_id"], "goal.reader");
    assert_eq!(first["open_topics"][0]["required"], true);
    assert_eq!(first["later_topics"][0]["after"], "goal.reader");
    let row = json!({
        "topic": "Place", "status": "settled", "origin": "picked", "answer": "Second way",
        "details": ["Reason: it is seen most"],
    });
    assert_eq!((&second["canvas"][0], &second["last_reply"]), (&row, &row));
    let log = json!([{"question": "Where does it show?", "why": "It sets the size of the work."}]);
    assert_eq!(second["asked_so_far"], log);
}

#[test]
fn a_waiting_question_is_never_asked_for_again() {
    let scene = Scene::new([place()]);
    let prompt = scene.run(&["--json"]).expect(0).json()["prompt"].clone();
    assert_eq!(prompt["text"], "Where does it show? It is the smaller.");
    let labels = prompt["options"].as_array().unwrap().iter();
    let labels: Vec<_> = labels.map(|option| &option["label"]).collect();
    assert_eq!(labels, ["First way", "Second way", "Other"]);
    assert_eq!(scene.run(&["--json"]).json()["prompt"], prompt);
    // A teammate without a model can have it explained, and answer it.
    let output = Output::of(&mut scene.unchosen(&[]), "why?\na\n");
    output
        .says("It sets the size of the work.")
        .says(FROM_CATALOG);
    assert_eq!(scene.server.requests().len(), 1);
    let kept = r#"asked="Where does it show?" why="It sets the size of the work.""#;
    assert!(scene.file().contains(kept), "{}", scene.file());
}

#[test]
fn a_recorded_line_answers_the_models_question_and_renews_its_summary() {
    let renewed = json!({"summary": "It lasts a week."});
    let scene = Scene::new([place()].into_iter().chain(shortest()).chain([renewed]));
    scene.talk(&[]);
    let step = scene
        .run(&["--json", "--record", "Place: The basket"])
        .json();
    assert_eq!(step["prompt"]["topic"], "Reader");
    scene.talk(&["a"; 3]).expect(0);
    scene.run(&["--record", "Duration: A week"]).expect(0);
    assert!(scene.file().contains("**Summary:** It lasts a week."));
    let subjects = scene.sandbox.git(&["log", "--format=%s"]);
    assert!(subjects.starts_with("docs(spec): greeting goal revise\n"));
    assert_eq!(subjects.matches("revise").count(), 1);
}

#[test]
fn a_catalog_option_keeps_its_words_and_what_follows_from_it() {
    let scene = Scene::new([ask_reader(), place()]);
    let output = scene.talk(&["a"]).says("Staff alone");
    assert!(!output.stdout.contains("Clerks"));
    assert!(scene.file().contains("option=staff") && scene.file().contains("- Customers"));
}

#[test]
fn research_is_fed_back_a_bounded_number_of_times() {
    let searches = [["throttle"], ["no such thing"], ["invoice"]].map(|it| research(&it));
    let scene = Scene::new(searches.into_iter().chain([place()]));
    let output = scene.talk(&[]).says("Looked for throttle");
    assert!(
        !output
            .says("Where does it show?")
            .stdout
            .contains("invoice")
    );
    let last = scene.message(3);
    assert_eq!(
        last["findings"][0]["code"][0]["path"],
        "shop/api/throttle.py"
    );
    assert!(last["findings"][1].to_string().contains("nothing found"));
    assert_eq!(last["findings"].as_array().unwrap().len(), 2);
    assert_eq!(
        last["rejected"]["faults"][0],
        "no round of research is left"
    );
}

#[test]
fn a_question_is_reworded_on_request() {
    let plainer = ask("Another name", "Which page greets them?");
    let scene = Scene::new([place(), plainer, research(&["order_history"]), place()]);
    let output = scene.talk(&["?", "not sure", "not sure", "b"]);
    let output = output
        .says("Which page greets them?")
        .says("Looked for order_history");
    output.says("Left open: Place");
    assert_eq!(
        scene.message(1)["the_user"],
        "does not understand the question"
    );
    assert_eq!(scene.message(2)["question"]["topic"], "Place");
    assert!(
        scene
            .file()
            .contains("\n- Where does it show? <!-- model.place")
    );
}

#[test]
fn our_own_search_stands_in_when_rewording_fails() {
    let scene = Scene::new([place()]);
    let output = scene.talk(&["look into throttle", "a"]);
    output
        .says("shop/api/throttle.py:")
        .says("Recorded: Place -> First way");
}

#[test]
fn typed_words_get_a_follow_up_and_stay_as_typed() {
    let probe = follow_up("Which are \"the usual pages\"?");
    let scene = Scene::new([place(), probe, ask_reader()]);
    let output = scene.talk(&["On the usual pages", "why?", "b"]);
    output
        .says("Why it matters: It sets the size")
        .says("Whom do we greet?");
    assert_eq!(scene.message(1)["may_follow_up"], true);
    assert_eq!(scene.decisions(), ["Place: On the usual pages (typed)"]);
    assert!(scene.file().contains("\n  - Which ones: Second way\n"));
    assert_eq!(
        scene.message(2)["asked_so_far"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn the_catalog_follows_up_when_the_model_fails() {
    let scene = Scene::new([place()]);
    let output = scene.run(&["--json"]);
    assert_eq!(output.json()["prompt"]["kind"], "question");
    let output = scene.run(&["--json", "--reply", "Anywhere that is fast"]);
    assert_eq!(
        output.says("openai:m failed").json()["prompt"]["kind"],
        "follow-up"
    );
}

#[test]
fn an_interpretation_is_kept_only_on_a_yes() {
    let reading = with(ask("", "Only the order history."), "kind", "interpretation");
    let question = "I read \"Where they look back\" as: Only the order history. Is that right?";
    for (replies, kept) in [
        (&["yes"][..], "Read as: Only the order history"),
        (&["no", "The invoices"], "Meaning: The invoices"),
    ] {
        let scene = Scene::new([place(), reading.clone(), ask_reader()]);
        let lines = [&["Where they look back"], replies].concat();
        scene.talk(&lines).says(question).says("Whom do we greet?");
        assert_eq!(scene.message(2)["last_reply"]["details"], json!([kept]));
        assert_eq!(scene.message(2)["may_interpret"], false);
    }
}

#[test]
fn an_update_is_an_inference_that_the_recap_marks_and_back_takes_away() {
    let update = json!([{"topic_id": "goal.tone", "option_id": "warm", "quote": "old friends"}]);
    let concluding = updating(conclude(), update);
    let scene = Scene::new([ask_reader(), concluding, propose(&["Banner", "Letter"])]);
    let output = scene.talk(&["Our old friends", "a"]);
    output
        .says("Inferred: Tone -> Warm")
        .says("Tone: Warm (inferred)");
    assert_eq!(scene.decisions()[1], "Tone: Warm (inferred)");
    scene.will_say([propose(&["Banner", "Letter"])]);
    scene.talk(&["back", "back"]).says(FROM_CATALOG);
    assert_eq!(scene.decisions(), [""; 0]);
}

#[test]
fn back_and_revise_ask_the_models_own_question_without_it() {
    let scene = Scene::new([place(), ask_reader()]);
    let output = scene.talk(&["a", "back"]);
    assert_eq!(
        output
            .stdout
            .matches("Where does it show? It is the smaller.")
            .count(),
        2
    );
    assert_eq!(scene.server.requests().len(), 2);
    scene.will_say(shortest());
    scene.talk(&["a"; 4]).expect(0);
    let mut revise = scene.unchosen(&["--revise", "Place"]);
    Output::of(&mut revise, "b\nyes\n")
        .expect(0)
        .says("B) Second way");
    assert_eq!(scene.decisions()[0], "Place: Second way (picked)");
    assert!(scene.file().contains(r#"asked="Where does it show?""#));
}

#[test]
fn approaches_are_proposed_again_on_request_and_after_a_change() {
    let rounds = [
        ["Banner", "Letter"],
        ["Both at once", "Banner"],
        ["Badge", "Banner"],
    ];
    let replies = [ask_reader(), conclude()].into_iter();
    let scene = Scene::new(replies.chain(rounds.map(|names| propose(&names))));
    let lines = ["a", "Mix the first two", "a", "Reader", "Everyone", "a"];
    let output = scene.talk(&lines).says("Chosen approach -> Both at once");
    output.says("How should it be built? It is the least work.");
    let again = scene.message(3);
    assert_eq!(again["changes_asked_for"], json!(["Mix the first two"]));
    assert_eq!(again["offered_approaches"][1]["name"], "Letter");
    assert!(scene.file().contains("Chosen approach: Badge"));
    assert!(
        scene
            .file()
            .contains("Not chosen: Banner -- little code, but one page")
    );
}

#[test]
fn a_failure_at_any_request_still_ends_in_a_confirmed_stage() {
    for good in 0..4 {
        let scene = Scene::new(shortest().into_iter().take(good));
        let output = scene.talk(&["a"; 4]).expect(0);
        assert_eq!(output.stderr.matches("warning: ").count(), 1, "{output}");
        assert_eq!(scene.server.requests().len(), good + 1);
        assert!(scene.file().contains("**Summary:** "));
        let subjects = scene.sandbox.git(&["log", "--format=%s"]);
        assert_eq!(subjects.matches("docs(spec): greeting goal").count(), 3);
    }
}

#[test]
fn yes_assumes_the_models_recommendations_and_a_dry_run_writes_nothing() {
    let even = with(place(), "recommendation", "");
    let scene = Scene::new([even].into_iter().chain(shortest()));
    let output = scene.run(&["--yes", "--dry-run"]).expect(0);
    output
        .says("Assumed: Reader -> Staff alone")
        .says("Left open: Place");
    assert!(!scene.sandbox.root.join("specs").exists());
}

#[test]
fn every_stage_can_be_led_by_a_model() {
    for stage in ["idea", "research", "requirements", "design", "tasks"] {
        let [_, _, approaches, summary] = shortest();
        let scene = Scene::new([place(), ask("Hour", "At what hour?"), approaches, summary]);
        let output = Output::of(&mut scene.command(&["--stage", stage]), "a\ndone\na\nyes\n");
        assert_eq!(output.expect(0).stderr, "");
        for line in ["Place: First way", "approach: Banner", "greeted by name"] {
            assert!(scene.file().contains(line), "{stage}: {line}");
        }
        let (document, line) = match stage {
            "idea" => ("pitch", "Regulars are greeted by name."),
            _ => (stage, "First way"),
        };
        let document = scene.sandbox.read(&format!("specs/greeting/{document}.md"));
        assert!(document.contains(line), "{document}");
        let message = scene.message(0);
        assert_eq!(message["stage"], stage);
        assert_eq!(message.get("facts").is_none(), stage == "idea");
    }
}

#[test]
fn a_long_canvas_is_shortened_from_its_settled_topics() {
    let long = "the page and then ".repeat(400) + "the end";
    let scene = Scene::new([place(), ask_reader()]);
    scene.set("max_request_bytes = 9000");
    scene.talk(&[&long]).says("Whom do we greet?");
    let request = &scene.server.requests()[1];
    let parts = request.body["messages"].as_array().unwrap().iter();
    let size: usize = parts.map(|it| it["content"].as_str().unwrap().len()).sum();
    assert!(size <= 9000, "{size}");
    assert_eq!(
        request.message()["canvas"][0]["answer"]
            .as_str()
            .unwrap()
            .len(),
        103
    );
    assert!(scene.file().contains(&long));

    let scene = Scene::new([]);
    scene.set("max_request_bytes = 100");
    assert_fell_back(&scene.talk(&[]), "openai:m", "`max_request_bytes`");
    assert!(scene.server.requests().is_empty());
}
