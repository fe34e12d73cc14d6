//! The kind of goal: a guess is admitted, and a reply corrects it.

use super::{Step, strings};
use crate::sandbox::Sandbox;

fn step(shop: &Sandbox, goal: &str, reply: &[&str]) -> Step {
    let start = ["interview", "x", "--json", "--goal", goal];
    Step(shop.spec(&[&start[..], reply].concat()).expect(0).json())
}

fn first_kind(step: &Step) -> &str {
    step.0["prompt"]["items"][0]["label"].as_str().unwrap()
}

#[test]
fn a_statement_is_taken_for_a_bug_until_the_user_denies_it() {
    let shop = Sandbox::fixture("shop");
    let goal = "The basket lists the gift wrap last";
    assert!(first_kind(&step(&shop, goal, &[])).starts_with("A bug"));
    let as_feature = step(&shop, goal, &["--reply", "not a bug"]).says("Taking it as a feature.");
    assert!(!first_kind(&as_feature).starts_with("A bug"));
    assert!(first_kind(&step(&shop, goal, &["--reply", "back"])).starts_with("A bug"));
}

#[test]
fn a_goal_that_names_its_kind_needs_no_remark() {
    let first = step(&Sandbox::fixture("shop"), "Fix the gift wrap", &[]);
    assert!(!strings(&first.0["notes"]).concat().contains("reads as"));
}

#[test]
fn the_latest_correction_holds_and_back_undoes_one_at_a_time() {
    let first_of = |goal| step(&Sandbox::fixture("shop"), goal, &[]);
    let (bug, rework) = (first_of("Fix gift wrap"), first_of("Refactor gift wrap"));
    let shop = Sandbox::fixture("shop");
    let feature = step(&shop, "Gift wrap", &[]);
    for (reply, wanted) in [
        ("no, this is a bug", &bug),
        ("Actually it's just a refactoring", &rework),
        ("treat it as a bug", &bug),
        ("back", &rework),
        ("back", &bug),
        ("back", &feature),
    ] {
        let now = step(&shop, "Gift wrap", &["--reply", reply]);
        assert_eq!(first_kind(&now), first_kind(wanted), "{reply}");
    }
}
