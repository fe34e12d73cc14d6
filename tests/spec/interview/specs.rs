//! `spec list`, `spec show` and `spec close`.

use serde_json::json;

use super::{FILE, GOAL, Shop, TO_THE_END};

#[test]
fn list_says_how_far_each_spec_has_come_and_survives_a_broken_one() {
    let shop = Shop::new();
    let empty = shop.spec(&["list"]).expect(0).says("spec interview");
    assert_eq!(empty.stdout, "");
    shop.talk(&TO_THE_END);
    shop.spec(&["interview", "注文", "--goal", "Export\norders"]);
    shop.write(
        "specs/merged/.progress.md",
        "<<<<<<< ours\n=======\n>>>>>>> theirs\n",
    );
    let list = shop
        .spec(&["list"])
        .expect(0)
        .says("specs/merged/.progress.md:1");
    assert_eq!(
        list.stdout,
        format!("login  goal confirmed  {GOAL}\n注文   goal under way  Export orders\n")
    );
    let specs = shop.spec(&["list", "--json"]).json()["specs"].take();
    assert_eq!(
        specs[0],
        json!({"name": "login", "path": FILE, "goal": GOAL, "status": "active", "next_stage": "research"})
    );
    assert_eq!(specs[1]["next_stage"], "goal");
}

#[test]
fn show_marks_the_topics_that_are_weak_or_empty_and_changes_nothing() {
    let shop = Shop::after(&["a", "you decide", "skip"]);
    let before = shop.file();
    shop.spec(&["show"])
        .expect(0)
        .says("Limit key: Per account and address  [limit.key picked]")
        .says("Counter store: Redis  [limit.store assumed, weak]")
        .says("Store outage: empty")
        .says("Out of scope: Allowed rate (skipped)");
    assert_eq!(shop.file(), before);
    let stage = shop.stage();
    assert_eq!(stage["status"], "understand");
    let django = json!({"topic": "framework", "value": "Django", "evidence": [{"path": "requirements.txt", "line": 3}]});
    assert!(
        stage["facts"].as_array().unwrap().contains(&django),
        "{stage:#}"
    );
}

#[test]
fn show_and_close_need_a_spec_that_exists() {
    let shop = Shop::new();
    shop.spec(&["show"]).expect(2).says("spec interview");
    shop.talk(&[]);
    shop.spec(&["interview", "--goal", "Export orders"]);
    shop.spec(&["show"]).expect(2).says("spec list");
    for command in ["show", "close"] {
        shop.spec(&[command, "logn"])
            .expect(2)
            .says("Did you mean `login`?");
    }
}

#[test]
fn a_closed_spec_is_not_interviewed_until_that_is_undone() {
    let shop = Shop::after(&TO_THE_END);
    let state = || {
        let spec = shop.spec(&["list", "--json"]).json()["specs"][0].take();
        json!([spec["status"], spec["next_stage"]])
    };
    shop.spec(&["close", "login"]).expect(0);
    shop.spec(&["close", "login"]).expect(0).says("already");
    assert_eq!(state(), json!(["done", null]));
    shop.talk(&["a"]).expect(2).says("spec close login --undo");
    shop.spec(&["close", "login", "--dropped"]).expect(0);
    assert_eq!(state(), json!(["dropped", null]));
    shop.spec(&["close", "login", "--undo"]).expect(0);
    assert!(shop.is_clean() && shop.commits().len() == 3);
}
