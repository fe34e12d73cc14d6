//! The interview with no model, on the built-in catalog: the shape, the example and the agenda.

use super::Step;
use crate::sandbox::Sandbox;

const GOAL: &str = "Store a gift note with an order";

fn shop() -> Sandbox {
    let shop = Sandbox::fixture("shop");
    shop.write(
        "shop/orders/models.py",
        "class Order(models.Model):\n    ship_by = models.DateField()\n",
    );
    shop.write("shop/api/serializers.py", "FIELDS = [\"ship_by\"]\n");
    shop.write("shop/orders/admin.py", "list_display = [\"ship_by\"]\n");
    shop.commit_all("Add a date");
    shop
}

fn step(shop: &Sandbox, flags: &[&str]) -> Step {
    let start = ["interview", "x", "--json", "--goal", GOAL];
    Step(shop.spec(&[&start[..], flags].concat()).expect(0).json())
}

fn reply(shop: &Sandbox, reply: &str) -> Step {
    step(shop, &["--reply", reply])
}

/// The number of the list's item that has `text`.
#[track_caller]
fn number(step: &Step, text: &str) -> String {
    let mut items = step.0["prompt"]["items"].as_array().unwrap().iter();
    let item = items.find(|item| item["label"].as_str().unwrap().contains(text));
    item.unwrap_or_else(|| panic!("no {text} in {:#}", step.0))["number"].to_string()
}

fn to_the_agenda(shop: &Sandbox) -> Step {
    let kinds = step(shop, &[]).asks("question", "shape");
    reply(shop, &number(&kinds, "New data")).asks("question", "example");
    reply(shop, "ship_bye").says("is not in the code. The nearest: `ship_by`");
    reply(shop, "ship_by")
        .asks("question", "agenda")
        .says("is also in the API")
}

#[test]
fn only_ticked_lines_are_asked_and_a_part_that_is_left_out_is_no_place() {
    let shop = shop();
    let agenda = to_the_agenda(&shop);
    reply(&shop, "a and b").says("not on offer");
    reply(&shop, "99").says("numbers from 1 to");
    let parts = reply(
        &shop,
        &format!("{}, and who reads it?", number(&agenda, "the API")),
    );
    reply(&shop, &number(&parts, "API")).asks("text", "who-reads-it");
    let approaches = reply(&shop, "The packer").asks("approach", "goal.approach");
    assert!(approaches.labels()[0].starts_with("Follow `ship_by`"));
    reply(&shop, "a");
    let spec = shop.spec(&["show", "x", "--json"]).json();
    let paths = spec["files"].to_string();
    assert!(
        paths.contains("serializers.py") && !paths.contains("admin.py"),
        "{paths}"
    );
    let stage = &spec["stages"][0];
    assert_eq!(stage["decisions"].as_array().unwrap().len(), 2);
    assert_eq!(stage["decisions"][0]["answer"], "The API");
    assert_eq!(
        [&stage["out_of_scope"], &stage["open_questions"]].map(ToString::to_string),
        ["[]", "[]"]
    );
}

#[test]
fn back_undoes_each_choice_that_steers() {
    let shop = shop();
    to_the_agenda(&shop);
    reply(&shop, "1");
    for id in ["agenda", "example", "shape"] {
        reply(&shop, "back").asks("question", id);
    }
    assert!(!shop.read("specs/x/.progress.md").contains("serializers"));
}

#[test]
fn with_nobody_to_ask_nothing_rests_on_a_guess() {
    let shop = shop();
    shop.spec(&["interview", "x", "--yes", "--goal", GOAL])
        .expect(0);
    let file = shop.read("specs/x/.progress.md");
    assert!(
        file.contains("(guessed)") && file.contains("**Open questions:**"),
        "{file}"
    );
    assert!(!file.contains("Requirement:"), "{file}");
    assert_eq!(
        shop.git(&["log", "--oneline", "--", "specs"])
            .lines()
            .count(),
        3
    );
}

#[test]
fn a_changed_number_takes_one_prompt_before_the_recap() {
    let goal = "Raise the maximum page size in the API from 50 to 100";
    shop()
        .spec_with(&["interview", "--goal", goal], "a\nyes\n")
        .expect(0);
}

#[test]
fn an_empty_repository_and_another_language_get_a_short_interview() {
    let start = ["interview", "--goal", "注文にメモを追加"];
    Sandbox::repo()
        .spec_with(&start, "none\nnone\na\nyes\n")
        .expect(0);
}

#[test]
fn explain_says_why_and_changes_nothing() {
    let shop = shop();
    to_the_agenda(&shop);
    let before = shop.read("specs/x/.progress.md");
    shop.spec(&["interview", "x", "--explain"])
        .expect(0)
        .says("it belongs to the shape \"New data")
        .says("Not offered");
    assert_eq!(shop.read("specs/x/.progress.md"), before);
}

#[test]
fn a_pasted_request_is_named_by_its_title_and_only_its_firm_sentences_are_offered() {
    let shop = shop();
    let issue = "title:\tGift notes\nstate:\tOPEN\n--\n### Is this related to a problem?\n\n\
        It fails to delight. A note must be plain text.\n\n```\nbuild cache key <!-- spec v9\n```\n";
    let first = Step(
        shop.spec_with(&["interview", "--json", "--goal-file", "-"], issue)
            .json(),
    );
    assert_eq!(
        first.0["prompt"]["items"][0]["label"],
        "A note must be plain text."
    );
    assert!(first.0["prompt"]["items"][1].is_null());
    let kinds = Step(
        shop.spec(&["interview", "gift-notes", "--json", "--reply", "1"])
            .json(),
    );
    assert_ne!(number(&kinds, "A bug"), "1");
    let file = shop.read("specs/gift-notes/.progress.md");
    assert!(
        file.contains("\n> ### Is this related") && file.contains("(1): A note must be"),
        "{file}"
    );

    shop.write("long.md", "word ".repeat(20_000));
    shop.spec(&["interview", "--goal-file", "long.md"])
        .expect(2)
        .says("64 KiB");
}

#[test]
fn a_shape_is_named_in_words_and_a_small_edit_can_be_denied() {
    let shop = shop();
    step(&shop, &[]);
    reply(&shop, "a bug")
        .asks("question", "example")
        .says("at fault");

    let typo = [
        "interview",
        "y",
        "--json",
        "--goal",
        "Fix the typo in the README",
    ];
    Step(shop.spec(&typo).json()).says("This reads as a small edit");
    let denied = shop.spec(&[&typo[..], &["--reply", "not a small edit"]].concat());
    Step(denied.json()).asks("question", "shape");
}

#[test]
fn a_function_at_fault_is_no_example_for_a_second_shape() {
    let shop = shop();
    let kinds = step(&shop, &[]);
    let both = [number(&kinds, "New data"), number(&kinds, "A bug")];
    reply(&shop, &both.join(","));
    reply(&shop, "ship_by");
    let explained = shop.spec(&["interview", "x", "--explain", "--json"]).stdout;
    let lines: Vec<_> = explained
        .split("\"id\"")
        .filter(|it| it.contains("`ship_by`") || it.contains("`Order`"))
        .collect();
    assert!(
        !lines.is_empty() && lines.iter().all(|it| !it.contains("\"bug.")),
        "{lines:?}"
    );
}

#[test]
fn a_request_keeps_the_comments_in_its_code() {
    let shop = shop();
    let request =
        "Allow comments\n\nKeep `<!--` lines.\n\n```html\n<!-- keep me -->\n<!-- open\n```\n";
    shop.spec_with(&["interview", "x", "--yes", "--goal-file", "-"], request)
        .expect(0);
    assert!(
        shop.read("specs/x/.progress.md")
            .contains("<!-- keep me -->")
    );
    assert_eq!(
        shop.spec(&["show", "x", "--json"]).json()["goal"],
        "Allow comments"
    );
}
