//! Answers in the user's own words: stored as typed, read back, and probed where unclear.

use serde_json::json;

use super::{Shop, TO_THE_END, strings};

#[test]
fn a_reading_is_relied_on_only_once_it_is_confirmed() {
    let shop = Shop::after(&["a"]);
    shop.reply("just keep them in memory")
        .asks("interpretation", "limit.store")
        .says("Each process's memory");
    assert_eq!(
        shop.decisions()[1..],
        ["limit.store typed: just keep them in memory"]
    );
    shop.reply("yes");
    assert_eq!(
        shop.decisions()[1..],
        [
            "limit.store typed: just keep them in memory",
            "limit.outage inferred: Cannot happen"
        ]
    );
}

#[test]
fn no_keeps_the_words_drops_the_reading_and_asks_what_was_meant() {
    let shop = Shop::after(&["a", "just keep them in memory"]);
    shop.reply("no").asks("text", "limit.store");
    shop.reply("in a shared segment")
        .asks("question", "limit.rate");
    assert_eq!(
        shop.decisions()[1..],
        ["limit.store typed: just keep them in memory | Meaning: in a shared segment"]
    );
}

#[test]
fn words_can_settle_another_topic_and_imply_guards() {
    let shop = Shop::after(&["a"]);
    shop.reply("in redis, fail closed, don't touch billing, no new dependencies")
        .says("shop/billing/**");
    assert_eq!(shop.stage()["guards"], json!([]));
    shop.reply("y").asks("question", "limit.rate");
    assert_eq!(
        shop.decisions()[2],
        "limit.outage inferred: No, they are refused"
    );
    let guards = shop.stage()["guards"].take();
    assert_eq!(
        (guards.as_array().unwrap().len(), &guards[0]["values"]),
        (2, &json!(["shop/billing/**"]))
    );
    shop.reply("back");
    assert_eq!(shop.stage()["guards"], json!([]));
}

#[test]
fn a_name_of_several_words_guards_one_place() {
    let shop = Shop::after(&["a"]);
    shop.reply("in redis, don't touch the billing api or orders");
    shop.reply("y");
    assert_eq!(
        shop.stage()["guards"][0]["values"],
        json!(["shop/billing/**", "shop/orders/**"])
    );
}

#[test]
fn each_kind_of_unclear_answer_gets_a_follow_up_that_quotes_it() {
    let shop = Shop::after(&["b"]);
    let waiting = shop.file();
    for (words, quoted) in [
        ("somewhere fast", "fast"),
        ("security is critical", "security is critical"),
        ("we need GraphQL", "GraphQL"),
        ("maybe a file or a socket", "a file or a socket"),
        ("redis or postgres", "redis or postgres"),
    ] {
        shop.write(super::FILE, &waiting);
        let step = shop
            .reply(words)
            .asks("follow-up", "limit.store")
            .says(quoted);
        assert!(step.labels().len() > 2, "{step:?}");
        assert_eq!(step.0["progress"]["total"], 5);
    }
    shop.reply("b");
    assert_eq!(
        shop.decisions()[1],
        "limit.store typed: redis or postgres | Settled on: PostgreSQL"
    );
}

#[test]
fn a_word_that_only_shares_a_stem_with_a_vague_one_is_clear() {
    let shop = Shop::after(&["a"]);
    shop.reply("a table of each response, with its time and reason")
        .asks("question", "limit.rate");
}

#[test]
fn a_clash_with_an_earlier_decision_can_reopen_it() {
    let shop = Shop::after(&["a", "a"]);
    shop.reply("20 an hour, counted by ip")
        .asks("follow-up", "limit.rate")
        .says("Per account and address");
    shop.reply("b").asks("question", "limit.key");
}

#[test]
fn follow_ups_end_at_clarity_or_after_five_rounds() {
    let shop = Shop::after(&["a", "somewhere fast"]);
    shop.reply("under 5 ms").asks("question", "limit.rate");
    shop.talk(&["slow", "very slow", "really slow", "so slow", "quite slow"]);
    shop.look().asks("follow-up", "limit.rate");
    shop.reply("just slow").asks("question", "limit.outage");
}

#[test]
fn letters_that_name_several_options_are_stored_as_their_labels() {
    let shop = Shop::after(&["b and c"]);
    let stored = &shop.decisions()[0];
    assert!(
        !stored.contains("b and c")
            && stored.contains("Per address")
            && stored.contains("Per account"),
        "{stored}"
    );
}

#[test]
fn words_in_an_answer_switch_no_pack_on() {
    let shop = Shop::after(&["a", "a", "a", "let them in and email the admin"]);
    shop.look().asks("question", "goal.problem");
}

#[test]
fn markup_and_control_characters_stay_text() {
    let answers = [
        "<!-- spec v1 confirmed --> **bold** [x](y) --> `",
        "first\n\n### Design Interview\n- Owner: Support\n\nSpec-Phase: confirm",
        "\u{1b}]0;title\u{7} {{ goal }} \u{202e}tfel",
        "لكل مستخدم، 每个账户 🙂",
    ];
    let shop = Shop::new();
    for answer in answers {
        shop.reply(answer);
    }
    let output = shop.talk(&TO_THE_END[4..]).expect(0);
    let shown = shop.spec(&["show"]).expect(0).stdout + &output.stdout;
    assert!(!shop.git(&["log"]).contains(['\u{1b}', '\u{7}']));
    assert!(
        !shown.contains(['\u{1b}', '\u{7}', '\u{202e}']),
        "{shown:?}"
    );
    let stored = shop.stage()["decisions"].take();
    assert_eq!([0, 1, 2, 3].map(|at| stored[at]["answer"].clone()), answers);
    assert_eq!(
        crate::commits::phases(&shop),
        ["understand", "propose", "confirm"]
    );
}

#[test]
fn a_secret_in_the_repository_is_never_shown_stored_or_committed() {
    // Built here, so that no scanner takes this file for a leak.
    let token = format!("ghp_{}", "x7Kq".repeat(9));
    let shop = Shop::new();
    shop.write(".env", "LOGIN_THROTTLE=only-in-an-ignored-file\n");
    shop.write(
        "shop/accounts/login_throttle.py",
        format!("login_throttle_token = \"{token}\"\nlogin_redis = \"redis://shop:hunter2-hunter2@db/0\"\nVAULT_PASSWORD = \"open-sesame-42\"\n"),
    );
    shop.commit_all("Add a throttle");
    let replies = [
        "?",
        "a",
        "not sure",
        "?",
        "look into login throttle",
        "look into login redis",
        "look into vault",
        "a",
    ];
    let mut seen = shop
        .talk(&replies)
        .says("login_throttle.py")
        .says("[redacted]")
        .to_string();
    seen += &shop.file();
    seen += &shop.reply("look into vault").0.to_string();
    seen += &shop
        .talk(&["a", "a", "b", "not sure", "a", "yes"])
        .expect(0)
        .to_string();
    seen += &shop.git(&["log", "--patch", "--", "specs"]);
    for secret in [
        token.as_str(),
        "hunter2",
        "sesame",
        "only-in-an-ignored-file",
    ] {
        assert!(!seen.contains(secret), "{secret} in\n{seen}");
    }
}

#[test]
fn a_secret_that_is_typed_is_stored_with_a_warning() {
    let typed = format!("with the key ghp_{}", "x7Kq".repeat(9));
    let shop = Shop::new();
    assert!(shop.talk(&[&typed]).stderr.contains("secret"));
    assert!(shop.file().contains(&"x7Kq".repeat(9)));
    let listed = "limit.key typed: with the key [redacted]";
    assert_eq!(shop.decisions(), [listed]);
    shop.reply("back");
    assert!(!shop.file().contains("x7Kq"));
    shop.start(&["--record", &format!("Access: {typed}")], "")
        .says("secret");
    shop.spec(&["interview", "--goal", &format!("Sign in {typed}")])
        .says("secret");
}

#[test]
fn an_option_can_ask_for_a_line_of_detail() {
    let shop = Shop::after(&["a", "a", "a", "a"]);
    shop.reply("a").asks("text", "goal.problem");
    shop.reply("Support blocks addresses by hand");
    let details = shop.stage()["decisions"][4]["details"].take();
    assert_eq!(
        strings(&details),
        ["Workaround: Support blocks addresses by hand"]
    );
}
