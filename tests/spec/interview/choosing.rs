//! Which spec an interview is about, and where a new one is kept.

use super::{FILE, GOAL, Shop, Step, TO_THE_END, lines};

fn names(shop: &Shop) -> Vec<String> {
    let specs = shop.spec(&["list", "--json"]).expect(0).json()["specs"].take();
    let name = |spec: &serde_json::Value| spec["name"].as_str().unwrap().to_owned();
    specs.as_array().unwrap().iter().map(name).collect()
}

fn json(shop: &Shop, args: &[&str]) -> Step {
    Step(
        shop.spec(&[&["interview", "--json"], args].concat())
            .expect(0)
            .json(),
    )
}

#[test]
fn with_no_arguments_the_goal_is_asked_for_and_nothing_is_written_before_it() {
    let shop = Shop::new();
    let no_goals = ["", "skip", "not sure", "yes", "a", "!!!", "back"];
    shop.spec_with(&["interview"], &lines(&no_goals))
        .expect(3)
        .says("A goal names");
    assert!(json(&shop, &[]).asks("text", "goal").0["spec"].is_null());
    assert!(shop.is_clean());
    shop.spec_with(&["interview"], "Export orders\nb\n")
        .expect(3);
    assert!(
        shop.read("specs/export-orders/.progress.md")
            .contains("live with the risk")
    );
}

#[test]
fn a_goal_names_its_spec_and_another_goal_never_takes_that_name() {
    let shop = Shop::new();
    for (goal, name) in [
        ("Export orders", "export-orders"),
        ("export  ORDERS", "export-orders"),
        ("Export the orders", "export-orders-2"),
    ] {
        assert_eq!(json(&shop, &["--goal", goal]).0["spec"], name);
    }
    shop.spec(&["interview", "export-orders", "--goal", GOAL])
        .expect(2)
        .says("another goal");
}

#[test]
fn the_folder_or_the_branch_says_which_spec_is_meant() {
    let shop = Shop::after(&[]);
    json(&shop, &["--goal", "Export orders"]);
    assert_eq!(
        json(&shop, &[]).asks("question", "spec").labels(),
        ["export-orders", "login", "Other"]
    );
    shop.git(&["switch", "-qc", "feat/12-export-orders"]);
    assert_eq!(json(&shop, &[]).0["spec"], "export-orders");
    for args in [
        &["-C", "specs/login"][..],
        &["specs/login"],
        &[FILE],
        &["-C", "shop/api", "login"],
    ] {
        assert_eq!(json(&shop, args).0["file"], FILE, "{args:?}");
    }
}

#[test]
fn otherwise_an_interview_under_way_is_picked_or_a_new_one_begun() {
    let shop = Shop::after(&[]);
    let choose = |replies: &[&str]| shop.spec_with(&["interview"], &lines(replies)).expect(3);
    choose(&["z", "lgoin2", "stop"]).says("Did you mean `login`?");
    choose(&["yes", "b"]);
    assert_eq!(shop.decisions(), ["limit.key picked: Per address"]);
    choose(&["other", "Export orders"]);
    choose(&["Print invoices"]);
    assert_eq!(names(&shop), ["export-orders", "login", "print-invoices"]);
    shop.spec(&["interview", "--yes"])
        .expect(2)
        .says("export-orders, login");
}

#[test]
fn a_confirmed_spec_goes_on_to_its_next_stage_when_named() {
    let shop = Shop::after(&TO_THE_END);
    json(&shop, &[]).asks("text", "goal").says("login");
    assert_eq!(json(&shop, &["--reply", "login"]).0["stage"], "research");
    assert_eq!(names(&shop), ["login"]);
}

#[test]
fn expect_holds_before_there_is_a_file() {
    let shop = Shop::new();
    let asked = json(&shop, &[]);
    let reply = [
        "interview",
        "--json",
        "--reply",
        "Export orders",
        "--expect",
        asked.prompt("token"),
    ];
    shop.spec(&reply).expect(0);
    shop.spec(&reply).expect(2).says("token");
}

#[test]
fn a_progress_file_in_the_root_is_a_spec_and_may_lack_a_goal() {
    let shop = Shop::new();
    shop.write(".progress.md", "# Notes\n");
    assert!(shop.spec(&["show", "--json"]).expect(0).json()["goal"].is_null());
    shop.spec(&["interview", "--record", "Owner: Support"])
        .expect(2)
        .says("no goal");
    shop.spec_with(&["interview"], &(format!("{GOAL}\n") + &lines(&TO_THE_END)))
        .expect(0);
    assert!(shop.read(".progress.md").starts_with("# Notes\n") && shop.is_clean());
    assert_eq!(shop.commits()[2], "docs(spec): project goal confirm");
}

#[test]
fn with_several_folders_a_new_spec_asks_where_to_go() {
    let shop = Shop::new();
    shop.write(".specrc.toml", "specs_dirs = [\"specs\", \"docs/rfc\"]\n");
    shop.talk(&["elsewhere"]).expect(3).says("docs/rfc");
    assert_eq!(
        shop.reply("b").asks("question", "limit.key").0["file"],
        "docs/rfc/login/.progress.md"
    );
    shop.talk(&TO_THE_END).expect(0);
    assert!(!shop.root.join("specs").exists());
    assert_eq!(
        shop.git(&["diff", "--name-only", "HEAD~3"]),
        "docs/rfc/login/.progress.md\n"
    );
    json(&shop, &["specs/given", "--goal", GOAL]).asks("question", "limit.key");
}

#[test]
fn goals_names_and_paths_may_be_in_any_script() {
    let shop = Shop::new();
    shop.write("店/注文.py", "def экспорт_заказов():\n    pass\n");
    for (goal, name) in [
        ("Экспорт заказов", "экспорт-заказов"),
        ("注文を出力する", "注文を出力する"),
        ("تصدير الطلبات", "تصدير-الطلبات"),
        ("ऑर्डर निर्यात करें", "ऑर्डर-निर्यात-करें"),
    ] {
        shop.spec_with(&["interview", "--goal", goal], &lines(&[goal, "a", "yes"]))
            .expect(0);
        let shown = shop.spec(&["show", name, "--json"]).expect(0).json();
        assert_eq!(
            [
                &shown["goal"],
                &shown["stages"][0]["decisions"][0]["answer"]
            ],
            [goal, goal]
        );
        assert_eq!(
            shop.commits().pop().unwrap(),
            format!("docs(spec): {name} goal confirm")
        );
    }
    assert!(
        shop.read("specs/экспорт-заказов/.progress.md")
            .contains("`店/注文.py:1`")
    );
}
