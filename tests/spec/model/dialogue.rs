//! When the model is asked, what it is told, and what its replies do to the interview.

use serde_json::json;

use super::scene::*;

#[test]
fn recommendations_are_taken_without_a_further_request() {
    let scene = Scene::new([read(&[lines(VIEWS)]), three_questions()]);
    let output = scene.talk(&["a"; 5]).expect(0).says("2 requests");
    assert_eq!(output.stderr, "");
    assert!(!output.stdout.contains(FROM_CATALOG));
    for kept in [
        "The system shall take the first way for Rate.",
        "shows the greeting",
        "The history needs a login",
        "shop/orders/views.py:7",
        "Greet in the view",
    ] {
        assert!(scene.file().contains(kept), "{kept} in {}", scene.file());
    }
}

#[test]
fn it_starts_from_the_code_the_rules_and_the_catalogs_advice() {
    let scene = Scene::new([ask_reader()]);
    let sandbox = &scene.sandbox;
    sandbox.write("shop/greeting.py", "def greeting(customer):\n    pass\n");
    sandbox.write(
        "AGENTS.md",
        "A greeting must never name regular customers.\n",
    );
    scene.talk(&[]).says("Whom do we greet?");
    for (title, text) in [
        ("Goal", GOAL),
        ("Stage", "goal: Decide"),
        ("The project", "Django"),
        ("Its own rules", "AGENTS.md:1: A greeting must never"),
        ("Its folders", "./shop/orders/: templates/"),
        ("Closest files", "1|def greeting(customer):"),
        ("Checklist", "Reader"),
        ("Budget", "Rounds of reading left: 4"),
    ] {
        assert!(
            scene.section(0, title).contains(text),
            "{text} in {}",
            scene.message(0)
        );
    }
}

#[test]
fn a_later_run_goes_on_from_the_plan_and_the_findings() {
    let noted = with(
        read(&[lines(VIEWS)]),
        "findings",
        json!(["Orders are sorted by date"]),
    );
    let scene = Scene::new([noted, three_questions(), unchanged()]);
    let topic =
        |args: &[&str]| scene.run(&[&["--json"], args].concat()).json()["prompt"]["topic"].clone();
    assert_eq!(
        [topic(&[]), topic(&[]), topic(&["--reply", "a"])],
        ["Reader", "Reader", "Place"]
    );
    assert_eq!(scene.requests(), 2);
    assert_eq!(topic(&["--reply", "b"]), "Rate");
    assert!(scene.section(2, "Your findings").contains("sorted by date"));
    assert!(scene.section(2, "Decisions").contains("Place: second way"));
    let waiting = scene.section(2, "The plan so far");
    assert!(
        waiting.contains("How often") && !waiting.contains("Whom"),
        "{waiting}"
    );
}

#[test]
fn a_typed_answer_is_worded_and_the_rest_replanned() {
    let replan = json!({
        "action": "plan", "drop": ["Place"],
        "questions": [question("Returning", "After how many orders?")],
        "wording": [{"topic": "Reader", "requirement": "The system shall greet those who return.", "acceptance": "One does."}],
    });
    let scene = Scene::new([three_questions(), replan]);
    scene
        .talk(&["People who came back to us", "a", "a", "a", "a"])
        .expect(0);
    assert!(scene.section(1, "Decisions").contains("needs_wording"));
    let decided = [
        "Reader: People who came back to us (typed)",
        "Returning: first way (picked)",
        "Rate: first way (picked)",
    ];
    assert_eq!(scene.decisions(), decided);
    assert!(scene.file().contains("shall greet those who return"));
}

#[test]
fn it_may_conclude_early() {
    let scene = Scene::new([three_questions(), json!({"action": "conclude"})]);
    scene.talk(&["b", "a", "a"]).expect(0).says("Banner");
    assert_eq!(scene.decisions(), ["Reader: second way (picked)"]);
}

#[test]
fn it_answers_a_request_to_look_and_the_question_still_waits() {
    let answer = with(unchanged(), "say", "Only \u{1b}[2Jcustomers see that page.");
    let scene = Scene::new([ask_reader(), read(&[search("order_history")]), answer]);
    let output = scene
        .talk(&["look into who sees the history", "a"])
        .says("customers see that page.");
    assert!(!output.stdout.contains('\u{1b}'));
    assert!(
        scene
            .section(1, "The user just said")
            .contains("who sees the history")
    );
    assert_eq!(scene.decisions(), ["Reader: first way (picked)"]);
}

#[test]
fn its_answer_stands_alone_and_its_places_are_checked() {
    let say = format!("See `{VIEWS}:7-8`, {VIEWS}:99 and (shop/absent.py:1).");
    let scene = Scene::new([ask_reader(), with(unchanged(), "say", say)]);
    scene.run(&["--json"]);
    let step = scene.run(&["--json", "--reply", "look into who calls this"]);
    let notes = step.json()["notes"].to_string();
    let doubt = format!("has no {VIEWS}:99 or shop/absent.py:1.");
    assert!(
        notes.contains(&doubt) && !notes.contains("nothing found"),
        "{notes}"
    );
}

#[test]
fn it_sees_a_skip_and_a_second_approach() {
    let files = json!([{"path": "shop/letter.py", "why": "writes it", "new": true}]);
    let scene = Scene::new([ask_reader(), unchanged(), with(unchanged(), "files", files)]);
    assert_eq!(scene.talk(&["skip", "b", "a"]).expect(0).stderr, "");
    assert!(scene.section(1, "Out of scope").contains("Reader"));
    assert!(scene.section(2, "Chosen approaches").contains("Letter"));
    assert!(scene.file().contains("shop/letter.py"));
}

#[test]
fn a_question_that_a_follow_up_pushes_out_is_left_open() {
    let follow_up = json!([question("Extra", "And this?")]);
    let follow_up = with(unchanged(), "questions", follow_up);
    let scene = Scene::new([
        three_questions(),
        follow_up,
        with(unchanged(), "drop", json!(["None"])),
    ]);
    scene.set("max_questions = 3");
    let output = scene.talk(&["b", "b", "a", "a", "a"]).expect(0);
    output.says("\"Rate\" no longer fits");
    assert_eq!(scene.decisions()[2], "Place: first way (picked)");
    let shown = scene.sandbox.spec(&["show", "--json"]).json();
    let open = &shown["stages"][0]["open_questions"];
    assert_eq!(*open, json!(["How often does it show?"]));
}

#[test]
fn a_failure_at_any_request_loses_no_answer() {
    let replies = [read(&[lines(VIEWS)]), three_questions(), unchanged()];
    for count in 0..=replies.len() {
        let scene = Scene::new(replies[..count].to_vec());
        let output = scene.talk(&[&["b", "b"][..], &["a"; 8]].concat()).expect(0);
        assert_eq!(output.stderr.matches("warning:").count(), 1, "{output}");
        assert_eq!(scene.requests(), count + 1);
        let second = if count < 2 {
            "Staff alone"
        } else {
            "second way"
        };
        assert_eq!(scene.decisions()[0], format!("Reader: {second} (picked)"));
    }
}

#[test]
fn yes_assumes_the_recommendations_and_a_dry_run_writes_nothing() {
    let scene = Scene::new([three_questions(), ask_reader()]);
    scene
        .run(&["--yes", "--dry-run"])
        .expect(0)
        .says("1 request");
    assert!(!scene.sandbox.root.join("specs").exists());
    scene.run(&["--yes"]).expect(0);
    assert_eq!(scene.decisions(), ["Reader: first way (assumed)"]);
}

#[test]
fn every_stage_can_be_led_by_a_model() {
    let scene = Scene::new([]);
    for (number, stage) in ["goal", "research", "requirements", "design", "tasks"]
        .into_iter()
        .enumerate()
    {
        scene.will_say([planning(&[question(&format!("On {stage}"), "Which way?")])]);
        scene.talk(&["a"; 3]).expect(0).says("Which way?");
        assert!(
            scene
                .section(number, "Stage")
                .contains(&format!("{stage}: "))
        );
    }
    let requirements = scene.sandbox.read("specs/greeting/requirements.md");
    assert!(requirements.contains("take the first way for On goal"));
}

#[test]
fn an_idea_sends_no_code() {
    let idea = with(question("Buyer", "Who pays?"), "evidence", json!([]));
    let scene = Scene::new([
        read(&[lines(VIEWS)]),
        with(unchanged(), "questions", json!([idea])),
    ]);
    scene.run(&["--stage", "idea"]).says("Who pays?");
    let sent = scene.message(0) + &scene.message(1);
    assert!(
        !sent.contains(".py") && sent.contains("no round of reading"),
        "{sent}"
    );
}

#[test]
fn its_questions_are_capped_across_runs() {
    let more = [
        question("Extra", "And this?"),
        question("Further", "And that?"),
    ];
    let scene = Scene::new([
        three_questions(),
        with(unchanged(), "questions", json!(more)),
    ]);
    scene.set("max_questions = 2");
    scene.talk(&[]);
    scene.talk(&["b", "a", "a", "a"]).expect(0);
    assert_eq!(
        scene.decisions(),
        ["Reader: second way (picked)", "Extra: first way (picked)"]
    );
}

#[test]
fn with_no_questions_allowed_the_catalog_asks() {
    let scene = Scene::new([ask_reader()]);
    scene.set("max_questions = 0");
    let output = scene.talk(&["a"; 4]).expect(0).says(FROM_CATALOG);
    assert!(!output.stdout.contains("Whom do we greet?"));
}
