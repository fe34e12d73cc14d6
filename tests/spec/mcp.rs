//! `spec mcp`, driven line by line as a client would. `.ci/mcp_client.py` uses a real client.

mod forms;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const CURRENT: &str = "2026-07-28";
const ERAS: [&str; 3] = [CURRENT, "2025-11-25", "2025-06-18"];
const GOAL: &str = "Let a customer cancel an order";
const FILE: &str = "specs/cancel/.progress.md";

struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    version: &'static str,
    capabilities: Value,
    /// What the user will do with the next forms, and the forms that they were shown.
    answers: Vec<Value>,
    forms: Vec<Value>,
    greeting: Value,
}

impl Client {
    fn start(sandbox: &Sandbox, version: &'static str, capabilities: Value) -> Self {
        let mut command = sandbox.spec_command(&["mcp"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut client = Self {
            output: BufReader::new(server.stdout.take().unwrap()),
            server,
            version,
            capabilities: capabilities.clone(),
            answers: Vec::new(),
            forms: Vec::new(),
            greeting: Value::Null,
        };
        if version == CURRENT {
            client.greeting = client.request("server/discover", json!({}));
            return client;
        }
        let info = json!({"name": "test", "version": "1"});
        let params =
            json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": info});
        client.greeting = client.request("initialize", params);
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, line: impl std::fmt::Display) {
        let line = format!("{line}\n");
        let input = self.server.stdin.as_mut().unwrap();
        input.write_all(line.as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn fill(&mut self, request: &Value) -> Value {
        assert!(!self.answers.is_empty(), "an unexpected form: {request}");
        self.forms.push(request["params"].clone());
        self.answers.remove(0)
    }

    fn request(&mut self, method: &str, mut params: Value) -> Value {
        if self.version == CURRENT {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": CURRENT,
                "io.modelcontextprotocol/clientCapabilities": self.capabilities,
            });
        }
        self.send(json!({"jsonrpc": "2.0", "id": "call", "method": method, "params": params}));
        loop {
            let message = self.receive();
            if message["method"] != "elicitation/create" {
                return message;
            }
            let answer = self.fill(&message);
            self.send(json!({"jsonrpc": "2.0", "id": message["id"], "result": answer}));
        }
    }

    /// The tool's JSON, once every form has been dealt with.
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut params = json!({"name": tool, "arguments": arguments});
        loop {
            let result = self.request("tools/call", params.clone())["result"].take();
            if result["resultType"] == "input_required" {
                let answer = self.fill(&result["inputRequests"]["answer"]);
                params["inputResponses"] = json!({"answer": answer});
                params["requestState"] = result["requestState"].clone();
                continue;
            }
            let text = result["content"][0]["text"].as_str().unwrap();
            let body: Value = serde_json::from_str(text).unwrap();
            assert_eq!(body, result["structuredContent"]);
            assert_eq!(result["isError"], body.get("error").is_some());
            return body;
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

/// The arguments that start an interview of two questions and a list.
fn start() -> Value {
    let question = |topic: &str, first: &str, second: &str| {
        let option = |label: &str| json!({"label": label, "requirement": format!("{label}.")});
        json!({"topic": topic, "text": format!("{topic}?"), "reason": "It is the least work.",
               "options": [option(first), option(second)]})
    };
    let items = ["The API", "The history page", "The invoice"].map(|it| json!({"label": it}));
    json!({"name": "cancel", "goal": GOAL, "plan": {
        "files": [{"path": "shop/orders/views.py", "why": "gets the new view"}],
        "questions": [
            question("Until when", "Until it is paid", "Until it ships"),
            question("What is kept", "The order stays", "The order is deleted"),
            {"topic": "Where it shows", "text": "Where does it show?", "items": items},
        ],
        "approaches": [{"name": "A new view"}, {"name": "A method of Order"}],
    }})
}

#[test]
fn every_era_gets_the_method_and_the_tools() {
    let sandbox = Sandbox::fixture("shop");
    for version in ERAS {
        let mut client = Client::start(&sandbox, version, json!({}));
        let instructions = client.greeting["result"]["instructions"].as_str().unwrap();
        assert!(instructions.contains("Never answer for the user"));
        assert!(instructions.len() <= 2048, "some clients cut the rest off");
        let listed = client.request("tools/list", json!({}));
        let tools = listed["result"]["tools"].as_array().unwrap();
        let names = Vec::from_iter(tools.iter().map(|it| it["name"].as_str().unwrap()));
        let all = "interview list show facts find why check diff verify";
        assert_eq!(names.join(" "), all);
        for (tool, name) in tools.iter().zip(names) {
            assert_eq!(tool["annotations"]["readOnlyHint"], name != "interview");
            // The error for an unknown argument names those that the code takes.
            let error = client.call(name, json!({"?": 1}))["error"]["message"].to_string();
            let mut taken = Vec::from_iter(error.split('`').skip(3).step_by(2));
            let mut listed =
                Vec::from_iter((tool["inputSchema"]["properties"].as_object().unwrap()).keys());
            taken.sort_unstable();
            listed.sort_unstable();
            assert_eq!(listed, taken, "{name}");
        }
    }
}

#[test]
fn each_tool_returns_its_commands_json_and_sees_later_changes() {
    let sandbox = Sandbox::fixture("shop");
    sandbox.git(&["switch", "-qc", "cancel"]);
    let mut client = Client::start(&sandbox, CURRENT, json!({}));
    assert_eq!(client.call("list", json!({}))["specs"], json!([]));
    let step = client.call("interview", start());
    let reply = json!({"name": "cancel", "reply": "B", "expect": step["prompt"]["token"]});
    client.call("interview", reply.clone());
    assert!(client.call("interview", reply)["error"].is_object());
    assert!(sandbox.read(FILE).contains("via=agent"));
    sandbox.write(FILE, sandbox.read(FILE).replace("it ships", "it is packed"));
    sandbox.commit_all("Edit by hand");

    let view = "shop/orders/views.py";
    for (command, arguments) in [
        ("interview cancel", json!({"name": "cancel"})),
        ("list", json!({})),
        ("show", json!({})),
        ("show cancle", json!({"name": "cancle"})),
        ("facts", json!({})),
        (
            "find order --limit 2",
            json!({"words": "order", "limit": 2}),
        ),
        ("find --like throttle", json!({"like": "throttle"})),
        (&format!("why {view}"), json!({"path": view})),
        ("check --base main", json!({"base": "main"})),
        ("diff main", json!({"range": "main"})),
        ("verify cancel", json!({"name": "cancel"})),
    ] {
        let words = Vec::from_iter(command.split(' ').chain(["--json"]));
        let printed = sandbox.spec(&words).json();
        assert_eq!(client.call(words[0], arguments), printed, "{command}");
    }
    let shown = client.call("show", json!({})).to_string();
    assert!(shown.contains("Until it is packed"));
}

#[test]
fn a_bad_message_gets_an_error_and_the_server_goes_on() {
    let sandbox = Sandbox::fixture("shop");
    let long = "x".repeat(5 << 20);
    let oversized = json!({"jsonrpc": "2.0", "method": "ping", "params": {"a": long}, "id": 7});
    for version in ERAS {
        let mut client = Client::start(&sandbox, version, json!({}));
        client.send(json!({"jsonrpc": "2.0", "id": 1, "result": {}}));
        for (line, code, id) in [
            ("{\"jsonrpc\": ", -32700, Value::Null),
            (&"[".repeat(1000), -32700, Value::Null),
            ("{\"id\": 3}", -32600, json!(3)),
            (&oversized.to_string(), -32600, json!(7)),
            (&long, -32600, Value::Null),
        ] {
            client.send(line);
            let answer = client.receive();
            assert_eq!(
                (&answer["error"]["code"], &answer["id"]),
                (&json!(code), &id)
            );
        }
        let unknown = client.request("tools/call", json!({"name": "push"}));
        assert_eq!(unknown["error"]["code"], -32602);
        for arguments in [
            json!({"goal": 1}),
            json!({"goal": GOAL, "stage": "later"}),
            json!({"goal": GOAL, "plan": {"files": [{"path": "../home/.gitconfig"}]}}),
            json!({"goal": GOAL, "record": "Topic: answer", "reply": "A"}),
            json!({"goal": GOAL, "expect": "abc"}),
        ] {
            assert!(client.call("interview", arguments)["error"]["hint"].is_string());
        }
        assert_eq!(client.call("list", json!({}))["specs"], json!([]));
    }
}
