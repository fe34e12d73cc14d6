//! The nine readings of a reply, at every kind of prompt.

use super::{FILE, Shop, TO_PROPOSE, TO_RECAP, strings};

const REPLIES: [(&str, &str); 9] = [
    ("option", "A"),
    ("abort", "stop"),
    ("research", "look into throttle"),
    ("unknown", "not sure"),
    ("clarify", "?"),
    ("skip", "skip"),
    ("finish", "done"),
    ("back", "back"),
    ("text", "one per tenant"),
];

/// Gives each of [`REPLIES`] to the prompt that `replies` lead to. Each outcome is the kind and id
/// of the next prompt, or else the status.
#[track_caller]
fn assert_outcomes(replies: &[&str], outcomes: [&str; 9]) {
    let shop = Shop::new();
    shop.start(&["--no-commit"], &super::lines(replies))
        .expect(3);
    let waiting = shop.file();
    let outcome = |(reading, reply): (&str, &str)| {
        shop.write(FILE, &waiting);
        let step = super::Step(
            shop.start(&["--no-commit", "--json", "--reply", reply], "")
                .json(),
        );
        assert_eq!(step.0["read_as"], reading, "{reply}");
        match step.0["status"].as_str().unwrap() {
            "waiting" => format!("{} {}", step.prompt("kind"), step.prompt("id")),
            status => status.to_owned(),
        }
    };
    assert_eq!(REPLIES.map(outcome), outcomes);
}

const KEY: &str = "question limit.key";
const STORE: &str = "question limit.store";
const RATE: &str = "question limit.rate";
const APPROACH: &str = "approach goal.approach";
const RECAP: &str = "recap recap";

#[test]
fn at_a_question() {
    assert_outcomes(
        &["a"],
        [
            RATE, "paused", STORE, STORE, STORE, RATE, APPROACH, KEY, RATE,
        ],
    );
}

#[test]
fn at_a_follow_up() {
    let again = "follow-up limit.store";
    assert_outcomes(
        &["a", "somewhere fast"],
        [
            RATE, "paused", again, RATE, again, RATE, APPROACH, STORE, RATE,
        ],
    );
}

#[test]
fn at_an_interpretation() {
    let again = "interpretation limit.store";
    assert_outcomes(
        &["a", "keep them in postgres"],
        [RATE, "paused", again, again, again, RATE, RATE, STORE, RATE],
    );
}

#[test]
fn at_the_approaches() {
    let last = "question goal.problem";
    assert_outcomes(
        &TO_PROPOSE,
        [
            RECAP, "paused", APPROACH, APPROACH, APPROACH, RECAP, RECAP, last, APPROACH,
        ],
    );
}

#[test]
fn at_the_recap() {
    assert_outcomes(
        &TO_RECAP,
        [
            "done", "paused", RECAP, RECAP, RECAP, RECAP, "done", APPROACH, RECAP,
        ],
    );
}

#[test]
fn after_other_the_words_are_the_answer_and_a_blank_line_is_not() {
    let shop = Shop::after(&["D", "", "one file per tenant", "other", "back", "D", "skip"]);
    assert_eq!(
        shop.decisions(),
        [
            "limit.key typed: one file per tenant",
            "limit.store typed: skip"
        ]
    );
    assert!(
        shop.reply("C")
            .asks("text", "limit.rate")
            .labels()
            .is_empty()
    );
    assert_eq!(shop.reply("stop").0["status"], "paused");
    shop.look().asks("text", "limit.rate");
}

#[test]
fn a_pick_is_a_letter_a_value_a_label_or_a_no() {
    let shop = Shop::after(&["B - offices are rare", "ｐｏｓｔｇｒｅｓｑｌ", "1", "no"]);
    assert_eq!(
        shop.decisions(),
        [
            "limit.key picked: Per address | Reason: offices are rare",
            "limit.store picked: PostgreSQL",
            "limit.rate picked: 1 try a minute",
            "limit.outage picked: No, they are refused",
        ]
    );
}

#[test]
fn what_is_not_on_offer_is_queried_and_not_stored() {
    let shop = Shop::after(&["z", "7", "no"]);
    assert!(!shop.look().asks("question", "limit.key").recommends());
    shop.reply("yes").asks("question", "limit.key");
    assert!(shop.decisions().is_empty());
    shop.reply("\"7\"");
    assert_eq!(shop.decisions(), ["limit.key typed: 7"]);
}

#[test]
fn a_question_about_the_question_is_not_its_answer() {
    let shop = Shop::new();
    shop.talk(&["why the first one?", "2"])
        .says("Whose requests are added up together?")
        .says("It decides who is locked out.")
        .says("two counters to keep");
    assert_eq!(shop.decisions(), ["limit.key picked: Per address"]);
}

#[test]
fn one_skip_leaves_out_one_topic() {
    for skip in ["skip", "skip this one"] {
        let shop = Shop::after(&[skip, "use Next.js", "skip"]);
        let stage = shop.stage();
        assert_eq!(strings(&stage["out_of_scope"])[0], "Limit key (skipped)");
        assert_eq!(shop.decisions(), ["limit.store typed: use Next.js"]);
        assert_eq!(shop.reply("that's all").0["phase"], "propose");
    }
}

#[test]
fn done_leaves_open_questions_and_back_returns_to_them() {
    let shop = Shop::after(&["a", "a"]);
    shop.reply("done").says("3 topics").says("`back`");
    let open = [
        "How many tries are allowed?",
        "If the store is down, do requests go through?",
        "What do people do today?",
    ];
    assert_eq!(strings(&shop.stage()["open_questions"]), open);
    shop.reply("back").asks("question", "limit.rate");
    assert!(strings(&shop.stage()["open_questions"]).is_empty());
}

#[test]
fn back_reopens_a_decision_and_what_was_inferred_from_it() {
    let shop = Shop::after(&["back", "a"]);
    shop.reply("Each process's memory")
        .says("Inferred: Store outage -> Cannot happen");
    assert_eq!(shop.decisions()[2], "limit.outage inferred: Cannot happen");
    shop.reply("undo").asks("question", "limit.store");
    shop.talk(&["a", "a"]);
    shop.look().asks("question", "limit.outage");
    assert_eq!(shop.decisions()[1], "limit.store picked: Redis");
}

#[test]
fn not_sure_compares_the_options_and_then_offers_to_assume() {
    let shop = Shop::after(&["a"]);
    shop.reply("not sure")
        .says("counters expire by themselves")
        .says("shop/settings.py")
        .says("nothing found")
        .asks("question", "limit.store");
    let second = shop.reply("no idea");
    assert!(second.labels()[0].contains("Redis") && second.labels()[1].contains("open"));
    shop.talk(&["a", "idk", "idk", "leave it open"]);
    assert_eq!(shop.decisions()[1..], ["limit.store assumed: Redis"]);
    assert_eq!(
        strings(&shop.stage()["open_questions"]),
        ["How many tries are allowed?"]
    );
}

#[test]
fn research_shows_evidence_and_can_change_the_recommendation() {
    let shop = Shop::after(&["a"]);
    shop.reply("can you look into stripe")
        .says("shop/billing/charges.py:");
    shop.reply("look into kafka").says("nothing found");
    let step = shop.reply("look into postgres");
    assert!(
        step.recommends() && step.labels()[0] == "PostgreSQL",
        "{step:?}"
    );
    assert_eq!(shop.decisions().len(), 1);
}

#[test]
fn a_pack_that_does_not_apply_is_dismissed_until_back() {
    let shop = Shop::new();
    shop.reply("this is not about limits")
        .asks("question", "goal.problem");
    shop.look().asks("question", "goal.problem");
    shop.reply("back").asks("question", "limit.key");
}
