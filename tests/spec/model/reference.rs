//! Holds `docs/json.md` to what the commands print.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::sandbox::Sandbox;

const REFERENCE: &str = include_str!("../../../docs/json.md");

/// The name of every field, at any depth.
fn fields(value: &Value) -> BTreeSet<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(fields).collect(),
        Value::Object(own) => (own.keys().cloned())
            .chain(own.values().flat_map(fields))
            .collect(),
        _ => BTreeSet::new(),
    }
}

#[track_caller]
fn assert_documented(heading: &str, printed: &[Value]) {
    let mut sections = REFERENCE.split("\n## ");
    let section = sections.find(|it| it.starts_with(heading)).unwrap();
    let example = section.split("```").find_map(|it| it.strip_prefix("json"));
    let shown = fields(&serde_json::from_str(example.unwrap()).unwrap());
    let printed = fields(&Value::from(printed));
    let invented: Vec<_> = shown.difference(&printed).collect();
    assert!(invented.is_empty(), "{heading} prints no {invented:?}");
    for field in printed.difference(&shown) {
        let is_explained = section.contains(&format!("`{field}`"));
        assert!(is_explained, "{heading} prints `{field}` too");
    }
}

#[test]
fn the_reference_has_every_field_and_no_other() {
    let sandbox = Sandbox::fixture("shop");
    let json = |args: &[&str]| sandbox.spec(&[args, &["--json"]].concat()).json();
    let goal = "Add rate limiting to the login endpoint";
    let mut steps = vec![json(&["interview", "login", "--goal", goal])];
    while steps.last().unwrap()["status"] == "waiting" && steps.len() < 30 {
        steps.push(json(&["interview", "login", "--reply", "A"]));
    }
    assert_documented("interview", &steps);

    let path = "specs/login/.progress.md";
    let guard = "\n**Guards:**\n\n- Leave alone: `shop/billing/**`\n";
    sandbox.write(path, sandbox.read(path) + guard);
    assert_documented("diff", &[json(&["diff"])]);
    sandbox.commit_all("Guard the billing code");
    sandbox.write("shop/billing/views.py", "import stripe\n");
    for args in [
        &["list"][..],
        &["show", "login"],
        &["facts"],
        &["find", "login"],
        &["check", "--base", "HEAD", "--spec", "login"],
        &["why", "shop/api/throttle.py"],
    ] {
        assert_documented(args[0], &[json(args)]);
    }
    assert_documented("Errors", &[json(&["show", "logn"])]);
}
