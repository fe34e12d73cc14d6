//! Questions that go straight to the user.

use serde_json::{Value, json};

use super::{CURRENT, Client, ERAS, FILE, start};
use crate::sandbox::Sandbox;

fn with_forms(sandbox: &Sandbox, version: &'static str) -> Client {
    Client::start(sandbox, version, json!({"elicitation": {}}))
}

fn accept(content: Value) -> Value {
    json!({"action": "accept", "content": content})
}

fn pick(key: &str) -> Value {
    accept(json!({"choice": key}))
}

fn decisions(sandbox: &Sandbox) -> Vec<String> {
    let shown = sandbox.spec(&["show", "--json"]).json();
    let decisions = shown["stages"][0]["decisions"].as_array().unwrap().iter();
    Vec::from_iter(decisions.map(|it| it["answer"].as_str().unwrap().to_owned()))
}

#[test]
fn forms_go_on_until_an_answer_may_change_the_plan() {
    for version in ERAS {
        let sandbox = Sandbox::fixture("shop");
        let mut client = with_forms(&sandbox, version);
        let remark = accept(json!({"choice": "B", "words": "we keep too much"}));
        client.answers = vec![pick("A"), remark];
        let step = client.call("interview", start());
        assert_eq!(step["prompt"]["topic"], "Where it shows");
        assert_eq!(step["form"]["answers"][1]["topic"], "What is kept");
        let message = client.forms[0]["message"].as_str().unwrap();
        assert!(message.contains("A) [Recommended] Until it is paid"));

        client.answers = vec![accept(match version {
            "2025-06-18" => json!({"words": "1,3"}),
            _ => json!({"items": ["1", "3"]}),
        })];
        let step = client.call("interview", json!({"name": "cancel"}));
        assert_eq!(step["phase"], "propose");
        client.answers = vec![pick("A"), pick("A")];
        let step = client.call("interview", json!({"name": "cancel"}));
        assert_eq!(step["status"], "done");
        assert_eq!(step["commit"]["status"], "made");
        let recap = client.forms.last().unwrap();
        assert_eq!(recap["requestedSchema"]["required"], json!(["choice"]));

        let decided = decisions(&sandbox);
        assert_eq!(decided[..2], ["Until it is paid", "The order is deleted"]);
        assert_eq!(decided[2], "The API and the invoice");
        let text = sandbox.read(FILE);
        assert!(text.contains("we keep too much"));
        assert!(text.matches("via=form").count() >= 3 && !text.contains("via=agent"));
    }
}

#[test]
fn a_declined_or_empty_form_is_no_answer_and_a_reply_still_works() {
    for version in ERAS {
        let sandbox = Sandbox::fixture("shop");
        let mut client = with_forms(&sandbox, version);
        for answer in [
            json!({"action": "decline", "content": {"choice": "A"}}),
            json!({"action": "cancel"}),
            json!({"action": "accept"}),
            accept(json!({"choice": "", "words": " "})),
            accept(json!({"choice": "Z"})),
            accept(json!({"choice": 1})),
            json!({"action": "approve"}),
        ] {
            client.answers = vec![answer];
            let step = client.call("interview", start());
            assert_eq!(step["prompt"]["topic"], "Until when");
            assert!(step["form"]["next"].as_str().unwrap().contains("`reply`"));
            assert!(decisions(&sandbox).is_empty());
        }
        client.answers = vec![json!({"action": "decline"})];
        client.call("interview", json!({"name": "cancel", "reply": "B"}));
        assert_eq!(decisions(&sandbox), ["Until it ships"]);
        assert!(sandbox.read(FILE).contains("via=agent"));
    }
}

#[test]
fn a_command_counts_whatever_is_picked_beside_it() {
    let sandbox = Sandbox::fixture("shop");
    let mut client = with_forms(&sandbox, CURRENT);
    client.answers = vec![accept(json!({"choice": "B", "words": "Stop."}))];
    assert_eq!(client.call("interview", start())["status"], "paused");
    client.answers = vec![accept(json!({"choice": "A", "words": "skip"}))];
    assert_eq!(client.call("interview", start())["read_as"], "skip");
    assert!(decisions(&sandbox).is_empty());
    assert!(sandbox.read(FILE).contains("<!-- until-when via=form -->"));
}

#[test]
fn the_agent_cannot_answer_in_place_of_a_form() {
    for version in ERAS {
        let sandbox = Sandbox::fixture("shop");
        let mut client = with_forms(&sandbox, version);
        client.answers = vec![json!({"action": "decline"}), pick("B")];
        client.call("interview", start());
        let token = client.call("interview", start())["prompt"]["token"].take();
        let before = sandbox.read(FILE);
        for mut arguments in [
            json!({"reply": "B"}),
            json!({"reply": "B", "expect": token}),
            json!({"record": "until when: never"}),
            json!({"record": "What is kept: nothing"}),
            json!({"record": "Chosen approach: my own"}),
        ] {
            arguments["name"] = "cancel".into();
            let error = client.call("interview", arguments)["error"].take();
            assert!(error.to_string().contains("in a form"), "{error}");
        }
        assert_eq!(sandbox.read(FILE), before);
        client.answers = vec![json!({"action": "decline"})];
        client.call(
            "interview",
            json!({"name": "cancel", "record": "Fee: none"}),
        );
        assert_eq!(decisions(&sandbox), ["Until it ships", "none"]);
    }
}

#[test]
fn show_says_who_answered_and_who_confirmed() {
    let sandbox = Sandbox::fixture("shop");
    let mut client = with_forms(&sandbox, CURRENT);
    client.answers = vec![pick("A"), accept(json!({"words": "done"}))];
    client.call("interview", start());
    client.answers = vec![pick("A"), json!({"action": "decline"})];
    client.call("interview", json!({"name": "cancel"}));
    client.call("interview", json!({"name": "cancel", "reply": "yes"}));
    let stage = client.call("show", json!({"name": "cancel"}))["stages"][0].take();
    assert_eq!(
        [&stage["via"], &stage["decisions"][0]["via"]],
        ["agent", "form"]
    );
    let shown = sandbox.spec(&["show", "cancel"]);
    shown.says("confirmed via agent").says("via form]");
}

#[test]
fn a_form_outlives_the_server_and_answers_only_its_own_prompt() {
    let sandbox = Sandbox::fixture("shop");
    let mut params = json!({"name": "interview", "arguments": start()});
    let asked = with_forms(&sandbox, CURRENT).request("tools/call", params.clone());
    params["requestState"] = asked["result"]["requestState"].clone();
    let words = "Until the warehouse has packed the order";
    params["inputResponses"] = json!({"answer": accept(json!({"choice": "C", "words": words}))});

    let mut client = with_forms(&sandbox, CURRENT);
    let mut call = |params| client.request("tools/call", params)["result"].take();
    assert_eq!(call(params.clone())["isError"], false);
    let again = call(params.clone());
    let hint = again["structuredContent"]["error"]["hint"].as_str();
    assert!(hint.unwrap().contains(words));
    params["requestState"] = json!("{}");
    assert_eq!(call(params)["isError"], true);
    assert_eq!(decisions(&sandbox), [words]);
}
