//! A model that misbehaves is held to the rules.

use serde_json::{Value, json};

use super::scene::*;

fn faults(scene: &Scene, request: usize) -> String {
    scene.message(request)["rejected"]["faults"].to_string()
}

fn labelled(labels: &[&str]) -> Value {
    let options: Value = labels.iter().map(|it| json!({"label": it})).collect();
    with(ask("Place", "Where?"), "options", options)
}

#[test]
fn a_question_that_breaks_a_rule_is_sent_back_and_never_shown() {
    let valid = || ask("Place", "Where?");
    for (reply, fault) in [
        (labelled(&["a1", "b1", "c1", "d1"]), "two or three options"),
        (labelled(&["Other"]), "two or three options"),
        (labelled(&["Here", "here"]), "two options are the same"),
        (labelled(&["Here", " "]), "`label` is empty"),
        (ask("Place", "Tell me more."), "is not a question"),
        (ask("Place", &"Where? ".repeat(99)), "longer than 400"),
        (ask("Chosen approach", "Where?"), "must be a name"),
        (ask("Tone", "Where?"), "must wait for"),
        (
            ask("Reader", "How should it sound?"),
            "question of `goal.tone`",
        ),
        (
            ask("Place", "In `shop/made_up.py`?"),
            "`shop/made_up.py` does not exist",
        ),
        (
            ask("Place", "At shop/urls.py:900?"),
            "`shop/urls.py:900` does not exist",
        ),
        (
            with(valid(), "why_it_matters", ""),
            "`why_it_matters` is empty",
        ),
        (with(valid(), "kind", "follow-up"), "cannot be probed"),
        (research(&["  "]), "needs a name"),
    ] {
        let scene = Scene::new([reply.clone(), reply]);
        let output = scene.talk(&[]).says("was set aside").says(FROM_CATALOG);
        assert!(faults(&scene, 1).contains(fault), "{fault}\n{output}");
        assert_eq!(
            (scene.server.requests().len(), output.stderr.as_str()),
            (2, "")
        );
    }
}

#[test]
fn harmless_slips_are_mended_without_a_request() {
    let slipping = labelled(&[
        "Top\u{1b}[2J\nof `views.py`",
        "A new `shop/hi.py` (Recommended)",
        "Other (say)",
    ]);
    let text = "Near `shop/urls.py:2` or `request.user`?";
    let scene = Scene::new([with(slipping, "text", text)]);
    let prompt = &scene.run(&["--json"]).json()["prompt"];
    let options = json!([
        {"key": "A", "label": "Top [2J of `views.py`", "recommended": true},
        {"key": "B", "label": "A new `shop/hi.py`", "recommended": false},
        {"key": "C", "label": "Other", "recommended": false},
    ]);
    assert_eq!(prompt["options"], options);
    assert_eq!(
        prompt["evidence"],
        json!([{"path": "shop/urls.py", "line": 2}])
    );
}

#[test]
fn it_cannot_repeat_itself() {
    let first = ask("Place", "Where does it show?");
    for (reply, again, fault) in [
        ("a", ask("Spot", "So where does it show?"), "asked already"),
        ("a", ask("Places", "On which page?"), "dealt with already"),
        ("skip", ask("Place", "On which page?"), "dealt with already"),
    ] {
        let scene = Scene::new([first.clone(), again, ask_reader()]);
        scene.talk(&[reply]).says("Whom do we greet?");
        assert!(faults(&scene, 2).contains(fault), "{fault}");
    }
}

#[test]
fn it_cannot_change_what_the_user_said_or_invent_what_they_did_not() {
    let updates = json!([
        {"topic_id": "goal.reader", "option_id": "all", "answer": "Everyone", "quote": "Regulars"},
        {"topic": "reader", "answer": "Nobody", "quote": "Regulars"},
        {"topic_id": "goal.tone", "option_id": "curt", "quote": "keep it short"},
        {"topic": "Budget", "answer": "None", "quote": "for"},
    ]);
    let again = with(ask_reader(), "text", "Surely everyone?");
    let replies = [ask_reader(), again, updating(conclude(), updates)];
    let scene = Scene::new(replies.into_iter().chain([propose(&["Banner", "Letter"])]));
    scene.talk(&["b"]).says("Banner");
    assert!(faults(&scene, 2).contains("dealt with already"));
    assert_eq!(scene.decisions(), ["Reader: Regulars (picked)"]);
}

#[test]
fn it_cannot_conclude_while_a_required_topic_is_empty() {
    let scene = Scene::new([conclude(), conclude()]);
    scene.talk(&[]).says(FROM_CATALOG);
    assert!(faults(&scene, 1).contains("too early to conclude without \\\"Reader"));

    // Nor can it fill the canvas by itself, and end the questions before the first.
    let update =
        json!([{"topic_id": "goal.reader", "answer": "Regulars", "quote": "regular customers"}]);
    let scene = Scene::new([updating(conclude(), update)]);
    scene.talk(&[]).says("How should it sound?");
    assert_eq!(scene.decisions(), ["Reader: Regulars (inferred)"]);
}

#[test]
fn one_that_keeps_breaking_the_rules_is_given_up() {
    let scene = Scene::new(vec![labelled(&[]); 9]);
    let output = scene.talk(&["a"; 4]).expect(0);
    assert_fell_back(&output, "openai:m", "keeps breaking the rules");
    assert_eq!(scene.server.requests().len(), 6);
}

#[test]
fn its_questions_are_capped_across_runs() {
    let questions = [ask("Place", "Where?"), ask("Hour", "When?")];
    let scene = Scene::new(
        questions
            .into_iter()
            .chain([propose(&["Banner", "Letter"])]),
    );
    scene.set("max_questions = 2");
    scene.talk(&["a"]);
    let output = scene.talk(&["a", "a"]).says(FROM_CATALOG).says("Banner");
    assert_eq!(
        output
            .stdout
            .matches("has asked 2 questions, its limit")
            .count(),
        1
    );
    assert_eq!(scene.server.requests().len(), 3);
}

#[test]
fn bad_approaches_and_a_bad_summary_give_way_to_the_catalogs() {
    let untrue = json!({"summary": "It lives in `shop/made_up.py`."});
    let approaches = [propose(&["Banner"]), propose(&["Banner", "banner"])];
    let replies = [ask_reader(), conclude()].into_iter().chain(approaches);
    let scene = Scene::new(replies.chain([untrue.clone(), untrue]));
    scene
        .talk(&["a"; 3])
        .expect(0)
        .says("two approaches are the same");
    assert!(faults(&scene, 3).contains("two or three approaches"));
    let file = scene.file();
    assert!(file.contains("Chosen approach: In place") && !file.contains("made_up"));
}
