//! What UNDERSTAND asks and leaves unasked, the approaches, and corrections at the recap.

use serde_json::json;

use super::{GOAL, Shop, Step, TO_PROPOSE, TO_RECAP, TO_THE_END, lines, strings};
use crate::sandbox::Sandbox;

fn open(shop: &Shop, name: &str, goal: &str, replies: &[&str]) -> Step {
    shop.spec_with(&["interview", name, "--goal", goal], &lines(replies));
    Step(shop.spec(&["interview", name, "--json"]).expect(0).json())
}

#[test]
fn each_phase_ends_in_one_commit_with_its_decisions() {
    let shop = Shop::new();
    shop.talk(&TO_THE_END)
        .expect(0)
        .says("spec interview login");
    let subjects =
        ["understand", "propose", "confirm"].map(|phase| format!("docs(spec): login goal {phase}"));
    assert_eq!(shop.commits(), subjects);
    let first = shop.git(&["show", "--name-only", "--format=%b", "HEAD~2"]);
    assert!(
        first.contains("Counter store: Redis")
            && first.contains("Spec: login\nSpec-Stage: goal\nSpec-Phase: understand")
    );
    assert!(shop.is_clean() && !shop.file().contains("waiting"));
}

#[test]
fn what_the_goal_settles_is_not_asked() {
    let shop = Shop::new();
    open(
        &shop,
        "login",
        "Rate limit sign-in by IP to 5 tries a minute",
        &[],
    )
    .asks("question", "limit.store");
    assert_eq!(
        shop.decisions(),
        [
            "limit.key inferred: Per address",
            "limit.rate inferred: 5 tries a minute"
        ]
    );
}

#[test]
fn the_kind_of_goal_chooses_the_questions() {
    let shop = Shop::new();
    open(&shop, "typo", "Fix a typo in the README", &[]).asks("approach", "goal.approach");
    let form = "shop/accounts/forms.py";
    shop.write(form, shop.read(form).replace("Wrong email", "Wrong login"));
    shop.commit_all("Reword the error");
    open(&shop, "bug", "Login crashes on a wrong password", &[])
        .asks("question", "goal.test")
        .says("Reword the error");
}

#[test]
fn the_same_goal_in_another_repository_gets_another_recommendation() {
    let here = Shop::new()
        .reply("a")
        .says("With limits per account and address");
    assert_eq!(here.labels()[0], "Redis");
    assert_eq!(here.0["prompt"]["evidence"][0]["path"], "requirements.txt");
    let bare = Shop::around(Sandbox::repo()).reply("a");
    assert_eq!(bare.labels(), ["Each process's memory", "Redis", "Other"]);
}

#[test]
fn another_specs_confirmed_decision_is_recommended_and_its_assumed_one_is_not() {
    let shop = Shop::new();
    open(&shop, "unconfirmed", GOAL, &["a", "c"]);
    shop.spec(&["interview", "assumed", "--goal", GOAL, "--yes"])
        .expect(0);
    let step = open(&shop, "second", GOAL, &["a"]);
    assert!(
        step.labels()[0] == "Redis" && !step.prompt("text").contains("assumed"),
        "{step:?}"
    );
    shop.talk(&["a", "b", "a", "a", "b", "a", "yes"]).expect(0);
    let step = open(&shop, "third", GOAL, &["a"]).says("`login`");
    assert_eq!(step.labels()[0], "PostgreSQL");
}

#[test]
fn no_approach_contradicts_a_decision_and_the_others_are_recorded() {
    let shop = Shop::after(&TO_PROPOSE);
    let step = shop.look();
    assert!(step.recommends() && step.labels().len() == 3);
    assert!(step.labels()[0].contains("`shop/api/throttle.py`, counting per account and address"));
    shop.reply("b");
    assert_eq!(
        shop.stage()["approach"],
        json!({"name": "Check in the view", "description": "Count at the top of the view."})
    );
    assert!(
        shop.file()
            .contains("  - Not chosen: Extend the throttle -- one mechanism")
    );
}

#[test]
fn skip_at_the_approaches_takes_the_first_as_assumed() {
    let shop = Shop::after(&TO_PROPOSE);
    let recap = shop.reply("skip");
    let line = recap
        .prompt("text")
        .lines()
        .find(|line| line.contains("Extend the throttle"));
    assert!(line.unwrap().contains("assumed"));
}

#[test]
fn after_three_rounds_of_other_the_users_description_stands() {
    let shop = Shop::after(&[&TO_PROPOSE[..], &["other"]].concat());
    let step = shop
        .reply("B, with a log line")
        .asks("approach", "goal.approach");
    assert!(
        step.labels()[0].contains("Check in the view")
            && step.labels()[0].contains("with a log line")
    );
    shop.reply("log only the refusals")
        .asks("approach", "goal.approach");
    shop.reply("Wrap the view in a decorator")
        .asks("recap", "recap");
    assert_eq!(
        shop.stage()["approach"]["description"],
        "Wrap the view in a decorator"
    );
    assert!(
        shop.file().contains("with a log line") && shop.file().contains("log only the refusals")
    );
}

#[test]
fn a_number_at_the_recap_reopens_that_item_and_what_rested_on_it() {
    let shop = Shop::after(&["b", "a", "a", "a", "b", "Limit at the proxy"]);
    shop.reply("99").asks("recap", "recap");
    shop.reply("1").asks("question", "limit.key");
    shop.reply("Per account").asks("question", "limit.store");
    let approaches = shop.reply("a").asks("approach", "goal.approach");
    assert!(!approaches.labels().concat().contains("proxy"));
    shop.reply("a")
        .asks("recap", "recap")
        .says("Limit key: Per account\n");
    assert_eq!(shop.reply("yes").0["status"], "done");
}

#[test]
fn a_topic_at_the_recap_is_reopened_or_answered_in_one_line() {
    let shop = Shop::after(&TO_RECAP);
    shop.reply("the allowed rate is wrong")
        .asks("question", "limit.rate");
    shop.reply("back").asks("recap", "recap");
    shop.talk(&["Allowed rate: 3 a day", "looks wrong", "Retention: 90 days"]);
    let decisions = shop.decisions();
    assert_eq!(decisions[2], "limit.rate typed: 3 a day");
    assert_eq!(decisions[5..], ["retention typed: 90 days"]);
}

#[test]
fn an_item_is_changed_in_everyday_words() {
    let shop = Shop::after(&TO_RECAP);
    shop.talk(&["3 should be 4 a day", "change the store outage to b"]);
    assert_eq!(
        shop.decisions()[2..4],
        [
            "limit.rate typed: 4 a day",
            "limit.outage picked: No, they are refused"
        ]
    );
}

#[test]
fn a_yes_with_more_to_say_does_not_confirm_yet() {
    let shop = Shop::after(&TO_RECAP);
    shop.reply("yes, and keep logs for 90 days")
        .asks("recap", "recap")
        .says("keep logs for 90 days");
    assert_eq!(shop.reply("yes, looks right to me").0["status"], "done");
}

#[test]
fn a_wrong_fact_is_corrected_and_what_rested_on_it_is_asked_again() {
    let shop = Shop::after(&TO_RECAP);
    shop.reply(shop.look().item("Cache: Redis"));
    let step = shop.reply("drop it").asks("question", "limit.store");
    assert_eq!(step.labels()[0], "Each process's memory");
    shop.talk(&["b", "Framework: Flask", "yes"]).expect(0);
    let facts = shop.stage()["facts"].to_string();
    assert!(
        facts.contains("Flask") && !facts.contains("Django"),
        "{facts}"
    );
}

#[test]
fn a_skipped_or_open_topic_can_be_answered_from_the_recap() {
    let shop = Shop::after(&["a", "a", "skip", "done", "a"]);
    shop.reply(shop.look().item("Out of scope: Allowed rate"))
        .asks("question", "limit.rate");
    let recap = shop.reply("a");
    shop.reply(recap.item("Open: What do people do"))
        .asks("question", "goal.problem");
    shop.reply("b");
    let stage = shop.stage();
    assert!(strings(&stage["out_of_scope"]).is_empty());
    assert_eq!(
        strings(&stage["open_questions"]),
        ["If the store is down, do requests go through?"]
    );
}
