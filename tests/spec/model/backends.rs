//! Each HTTP back end: its wire format, and every way to fail.

use std::net::TcpListener;
use std::process::Stdio;

use serde_json::{Value, json};

use super::scene::*;
use super::server::{PROVIDERS, Provider, Response};
use crate::sandbox::Output;

/// Answers one question, so that a model that was not given up would be asked again.
#[track_caller]
fn fails(provider: Provider, responses: Vec<Response>, cause: &str) {
    let (scene, requests) = (Scene::of(provider), responses.len());
    scene.server.will(responses);
    assert_fell_back(&scene.talk(&["a"]).expect(3), provider.model(), cause);
    assert_eq!(scene.server.requests().len(), requests, "{cause}");
    assert_eq!(scene.decisions(), ["Reader: Everyone (picked)"]);
}

/// Hosted servers refuse a schema unless every object is closed and needs all of its fields.
fn assert_strict(schema: &Value) {
    if let Some(fields) = schema["properties"].as_object() {
        assert_eq!(schema["required"], json!(fields.keys().collect::<Vec<_>>()));
        assert_eq!(schema["additionalProperties"], false);
        fields.values().for_each(assert_strict);
    }
    schema.get("items").into_iter().for_each(assert_strict);
}

#[test]
fn each_back_end_holds_a_whole_interview() {
    let wires = [
        (
            "/v1/chat/completions",
            "/response_format/json_schema/schema",
        ),
        ("/api/chat", "/format"),
        ("/v1/messages", "/output_config/format/schema"),
    ];
    for (provider, (path, schema)) in PROVIDERS.into_iter().zip(wires) {
        let scene = Scene::of(provider);
        scene.will_say([read(&[lines(VIEWS)]), ask_reader()]);
        let spent = format!(
            "Used {}: 2 requests, 200 tokens in and 40 out.",
            provider.model()
        );
        let output = scene.talk(&["a"; 3]).expect(0).says(&spent);
        assert_eq!(output.stderr, "");
        assert!(scene.file().contains("take the first way"));
        assert!(!(scene.file() + &output.stdout).contains(KEY));
        for request in scene.server.requests() {
            assert!(request.head.starts_with(&format!("POST {path} ")));
            assert!(
                request
                    .head
                    .contains(&format!("authorization: Bearer {KEY}"))
            );
            let is_versioned = request.head.contains("anthropic-version: ");
            assert_eq!(is_versioned, provider == Provider::Anthropic);
            assert_eq!(request.body["model"], "m");
            assert!(request.message().contains(GOAL));
            let schema = request.body.pointer(schema).unwrap();
            assert_eq!(schema["type"], "object");
            assert_strict(schema);
            assert!(provider != Provider::Anthropic || !schema.to_string().contains("\"max"));
        }
    }
}

#[test]
fn a_passing_error_is_retried() {
    for provider in PROVIDERS {
        let scene = Scene::of(provider);
        let errors = [Response::error(429, "Slow down"), Response::HangUp];
        scene.server.will(errors);
        scene.will_say([ask_reader()]);
        assert_eq!(scene.talk(&[]).says("Whom do we greet?").stderr, "");
    }
}

#[test]
fn a_lasting_error_is_retried_twice() {
    for provider in PROVIDERS {
        for code in [429, 500, 529] {
            let busy = vec![Response::error(code, "Busy."); 3];
            fails(provider, busy, &format!("HTTP {code}: Busy."));
        }
    }
}

#[test]
fn what_waiting_cannot_mend_is_not_retried() {
    for provider in PROVIDERS {
        let quoting = |code| vec![Response::error(code, &format!("Not {KEY}"))];
        let rejected = format!("the key in {} was rejected", provider.key_variable());
        fails(provider, quoting(401), &rejected);
        fails(provider, quoting(404), "HTTP 404: Not [key]");
        let broke = Response::error(429, "insufficient_quota");
        fails(provider, vec![broke], "insufficient_quota");
        let later = Response::Http(429, "retry-after: 3600\r\n".to_owned(), String::new());
        fails(provider, vec![later], "HTTP 429");
    }
}

#[test]
fn a_refusal_or_a_cut_off_reply_ends_the_models_part() {
    let whole = ask_reader().to_string();
    for (provider, reason, cause) in [
        (Provider::OpenAi, "length", "cut off"),
        (Provider::Ollama, "length", "cut off"),
        (Provider::Anthropic, "max_tokens", "cut off"),
        (Provider::OpenAi, "content_filter", "refused"),
        (Provider::Anthropic, "refusal", "refused"),
        (Provider::Anthropic, "novel", "ended early (novel)"),
    ] {
        fails(provider, vec![provider.ends(&whole, reason)], cause);
    }
    let refusal = json!({"choices": [{"message": {"content": null, "refusal": "No."}}]});
    let refusal = Response::Http(200, String::new(), refusal.to_string());
    fails(Provider::OpenAi, vec![refusal], "refused");
}

#[test]
fn another_kind_of_server_is_named_as_such() {
    let page = |body: String| vec![Response::Http(200, String::new(), body)];
    for provider in PROVIDERS {
        fails(provider, page("<html>".to_owned()), "provider's format");
        fails(provider, page("{}".to_owned()), "provider's format");
    }
    fails(Provider::OpenAi, page(" ".repeat(2 << 20)), "larger than");
}

#[test]
fn invalid_json_gets_one_repair() {
    for provider in PROVIDERS {
        let prose = provider.says("Happy to help!");
        fails(provider, vec![prose.clone(); 2], "not JSON");
        let scene = Scene::of(provider);
        let fenced = provider.says(format!("Sorry:\n```json\n{}\n```", ask_reader()));
        scene.server.will([prose, fenced]);
        assert_eq!(scene.talk(&[]).says("Whom do we greet?").stderr, "");
        assert!(scene.section(1, "Faults").contains("not JSON"));
    }
    let odd = Provider::OpenAi.says(json!({"action": "dance"}));
    fails(Provider::OpenAi, vec![odd; 2], "did not fit the schema");
}

#[test]
fn a_server_that_cannot_enforce_a_schema_is_asked_without_one() {
    let scene = Scene::of(Provider::OpenAi);
    let objection = Response::error(400, "response_format is not supported");
    scene.server.will([objection]);
    scene.will_say([ask_reader()]);
    scene.talk(&[]).says("Whom do we greet?");
    let body = &scene.server.requests()[1].body;
    assert_eq!(body.get("response_format"), None);
    let instructions = body["messages"][0]["content"].as_str().unwrap();
    assert!(instructions.contains(r#""tradeoff": """#));
}

#[test]
fn a_server_that_refuses_the_cap_is_asked_without_it() {
    let detail = json!({"message": {"detail": [{"loc": ["body", "max_completion_tokens"], "msg": "Not permitted"}]}});
    for objection in [
        Response::Http(422, String::new(), detail.to_string()),
        Response::error(400, "The context has 4096 tokens, and you asked for 9000"),
    ] {
        let scene = Scene::of(Provider::OpenAi);
        scene.server.will([objection]);
        scene.will_say([ask_reader()]);
        scene.talk(&[]).says("Whom do we greet?");
        let body = &scene.server.requests()[1].body;
        assert!(body.get("max_completion_tokens").is_none() && body["response_format"].is_object());
    }
}

#[test]
fn an_errors_words_are_shown_however_it_is_wrapped() {
    for (status, body, cause) in [
        (
            404,
            json!([{"error": {"message": "No such model"}}]),
            "HTTP 404: No such model",
        ),
        (
            403,
            json!({"message": {"detail": [{"loc": ["model"], "msg": "Closed"}]}}),
            "model: Closed",
        ),
        (
            200,
            json!({"error": {"code": 402, "message": "No credit"}}),
            "HTTP 402: No credit",
        ),
        (
            200,
            json!({"choices": [{"message": {"content": ""}, "error": {"code": 403, "message": "Barred"}}]}),
            "HTTP 403: Barred",
        ),
    ] {
        let response = Response::Http(status, String::new(), body.to_string());
        fails(Provider::OpenAi, vec![response], cause);
    }
    let plain = Response::Http(400, String::new(), format!("No model for {KEY}\n"));
    fails(
        Provider::OpenAi,
        vec![plain],
        "HTTP 400: No model for [key]",
    );
}

#[test]
fn a_plan_is_found_in_a_reply_of_several_parts_and_after_other_braces() {
    let texts = [
        "The route is /orders/{id}, which gives {}.\n```json\n".to_owned(),
        format!("{}\n```", ask_reader()),
    ];
    let parts = texts.map(|text| json!({"type": "text", "text": text}));
    let body = json!({"choices": [{"message": {"content": parts}, "finish_reason": "stop"}]});
    let scene = Scene::new([]);
    scene
        .server
        .will([Response::Http(200, String::new(), body.to_string())]);
    assert_eq!(scene.talk(&[]).says("Whom do we greet?").stderr, "");
}

#[test]
fn a_reply_that_missed_the_schema_is_repaired() {
    for (provider, reason) in [
        (Provider::Anthropic, "schema_enforcement_failed"),
        (Provider::Ollama, "stop"),
    ] {
        let scene = Scene::of(provider);
        scene.server.will([provider.ends("Gladly!", reason)]);
        scene.will_say([ask_reader()]);
        assert_eq!(scene.talk(&[]).says("Whom do we greet?").stderr, "");
        if provider == Provider::Ollama {
            let requests = scene.server.requests();
            assert_eq!(requests[0].body["think"], false);
            assert_eq!(requests[1].body.get("think"), None);
        }
    }
}

#[test]
fn a_silent_server_times_out() {
    for provider in PROVIDERS {
        let scene = Scene::of(provider);
        scene.set("timeout_seconds = 1");
        scene.server.will([Response::Silence]);
        assert_fell_back(&scene.talk(&[]), provider.model(), "no reply in 1 s");
    }
}

#[test]
fn a_dead_server_is_named() {
    for provider in PROVIDERS {
        fails(
            provider,
            vec![Response::HangUp; 3],
            "cannot reach 127.0.0.1:",
        );
    }
    // A connected socket holds its port, on which nothing listens.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let closed = held.local_addr().unwrap();
    let scene = Scene::of(Provider::Ollama);
    let mut command = scene.command(&[]);
    let output = Output::of(
        command.env("SPEC_MODEL_URL", format!("http://{closed}")),
        "",
    );
    assert_fell_back(&output, "ollama:m", &format!("cannot reach {closed}"));
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = super::server::Server::start();
    let location = format!("location: {}/v1/chat/completions\r\n", elsewhere.url);
    let moved = Response::Http(307, location, String::new());
    fails(Provider::OpenAi, vec![moved], "HTTP 307");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn ctrl_c_during_a_request_pauses_with_the_last_reply_saved() {
    let scene = Scene::new([ask_reader()]);
    scene.server.will([Response::Silence]);
    let token = scene.run(&["--json"]).json()["prompt"]["token"].clone();
    let reply = [
        "--json",
        "--reply",
        "b",
        "--expect",
        token.as_str().unwrap(),
    ];
    let mut command = scene.command(&reply);
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| scene.server.requests().len() == 2);
    let mut kill = scene.sandbox.command("sh");
    Output::of(kill.args(["-c", &format!("kill -INT {}", child.id())]), "").expect(0);
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert_eq!(scene.decisions(), ["Reader: second way (picked)"]);

    // Neither form of a retry may answer a question that nobody has seen.
    scene.run(&reply).expect(2).says("was not applied");
    scene.will_say([planning(&[question("Place", "Where does it show?")])]);
    let output = scene.run(&reply[..3]).says("was not applied");
    assert_eq!(output.json()["prompt"]["topic"], "Place");
    assert_eq!(scene.decisions().len(), 1);
}

#[test]
#[cfg(unix)]
fn a_terminal_shows_a_spinner_while_it_waits() {
    let scene = Scene::of(Provider::OpenAi);
    scene.server.will([Response::Silence]);
    let mut command = scene.command(&[]);
    command.env("TERM", "xterm");
    let mut terminal = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
    terminal.exp_string("Asking openai:m").unwrap();
    terminal.send_control('c').unwrap();
    terminal.exp_string("Paused").unwrap();
}
