//! Only the user removes the user's words, and only an answer is stored as one.

use super::{Shop, Step, TO_RECAP, TO_THE_END};
use crate::sandbox::Sandbox;

fn run(shop: &Sandbox, flags: &[&str]) -> Step {
    let start = ["interview", "login", "--json"];
    Step(shop.spec(&[&start[..], flags].concat()).expect(0).json())
}

#[test]
fn what_may_be_meant_for_the_tool_is_stored_only_once_the_user_says_so() {
    let shop = Shop::new();
    shop.look();
    for words in [
        "look into how signing in works, and every place that queries User.objects",
        "this has nothing to do with my change",
        "any downside to A?",
        "what does the billing code do today",
        "is there a limiter already",
        "show me the order model",
        "find all callers of charge()",
        "sorry, I meant B for the last one",
        "none of this is relevant",
        "为什么推荐A？",
    ] {
        assert_eq!(
            shop.reply(words).says("is it meant for me?").0["read_as"],
            "clarify"
        );
        shop.reply("a").asks("question", "limit.key");
    }
    assert_eq!(shop.decisions(), [""; 0]);
    shop.reply("per tenant, I think?");
    shop.reply("b");
    assert_eq!(shop.decisions(), ["limit.key typed: per tenant, I think?"]);
}

#[test]
fn a_remark_at_a_reopened_question_and_yes_both_leave_its_answer() {
    let shop = Shop::after(&TO_THE_END);
    let before = shop.decisions();
    run(&shop, &["--revise", "limit.store"]);
    shop.reply("this is a bug").says("is it meant for me?");
    shop.start(&["--yes"], "").expect(0);
    assert_eq!(shop.decisions(), before);
}

#[test]
fn a_guard_an_exclusion_or_a_place_stands_beside_those_there_or_is_refused() {
    let shop = Shop::after(&TO_RECAP);
    shop.reply("Leave alone: billing");
    shop.reply("Leave alone: `shop/orders/**`");
    assert!(shop.file().contains("`shop/accounts/views.py` (guessed)"));
    shop.reply("Leave alone: accounts");
    assert!(!shop.file().contains("`shop/accounts/views.py` (guessed)"));
    shop.reply("Leave alone: nowhere").says("is no guard");
    shop.reply("Out of scope: the admin");
    shop.reply("yes");
    run(
        &shop,
        &["--record", "Place: shop/limits.py: holds the counter"],
    );
    run(&shop, &["--record", "Guard: no new dependencies"]);
    shop.start(&["--record", "Place: ../elsewhere.py"], "")
        .expect(2)
        .says("no path in this project");
    let file = shop.file();
    for line in [
        "`shop/billing/**`",
        "`shop/orders/**`",
        "- the admin",
        "- No new dependencies",
        "(new): holds",
    ] {
        assert!(file.contains(line), "no {line} in {file}");
    }
    assert_eq!(shop.decisions().len(), 5);

    run(&shop, &["--revise", "shop/orders"]);
    shop.reply("be careful please").says("is no guard");
    assert!(shop.file().contains("- Leave alone: `shop/orders/**`"));
    shop.reply("drop it");
    assert!(!shop.file().contains("- Leave alone: `shop/orders/**`"));
}

#[test]
fn a_goal_is_read_whole_and_one_that_is_given_is_saved() {
    let repo = Sandbox::repo();
    let goal = "# P\n\n## Original Goal\n\nTwo things:\n\n### Speed\n\nCache it.\n\n## Current Task\n\nNone\n";
    repo.write("specs/two/.progress.md", goal);
    assert_eq!(
        repo.spec(&["show", "two", "--json"]).json()["goal"],
        "Two things:\nSpeed\nCache it."
    );

    repo.write("specs/001-renew/tasks.md", "- [ ] T001 Add the form\n");
    repo.spec(&["interview", "001-renew", "--yes", "--goal", "Renew online"])
        .expect(0);
    assert!(
        repo.read("specs/001-renew/.progress.md")
            .contains("Renew online")
    );
}
