//! The shop with a small catalog of its own and a scripted model, and the replies to script it with.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::server::{Provider, Server};
use crate::sandbox::{Output, Sandbox};

pub const GOAL: &str = "Add a greeting for regular customers";
pub const FILE: &str = "specs/greeting/.progress.md";
pub const KEY: &str = "not-a-real-key";

/// The catalog's own first question.
pub const FROM_CATALOG: &str = "Who is it for?";

/// `reader` is required, and `tone` is optional and waits for it.
const TERRITORY: &str = r#"format = 1
title = "Goal"
proposal = "How should it be built?"

[[topic]]
id = "reader"
stage = "goal"
name = "Reader"
weight = 10
question = "Who is it for?"
recommend = [{ option = "all", because = "That is simplest." }]
option = [
  { id = "all", label = "Everyone", tradeoff = "blunt" },
  { id = "staff", label = "Staff alone", tradeoff = "narrow", excludes = "Customers" },
]

[[topic]]
id = "tone"
stage = "goal"
name = "Tone"
weight = 5
after = ["reader"]
question = "How should it sound?"
option = [
  { id = "warm", label = "Warm", tradeoff = "long" },
  { id = "curt", label = "Curt", tradeoff = "cold" },
]

[[approach]]
id = "inline"
stage = "goal"
name = "In place"
description = "Write it where it shows."
gain = "quick"
cost = "not shared"

[[approach]]
id = "shared"
stage = "goal"
name = "Shared"
description = "Write it once."
gain = "shared"
cost = "slower"
"#;

pub struct Scene {
    pub sandbox: Sandbox,
    pub server: Server,
    pub provider: Provider,
}

impl Scene {
    pub fn new(replies: impl IntoIterator<Item = Value>) -> Self {
        let scene = Self::of(Provider::OpenAi);
        scene.will_say(replies);
        scene
    }

    pub fn of(provider: Provider) -> Self {
        let sandbox = Sandbox::fixture("shop");
        sandbox.write(".spec/territories/goal.toml", TERRITORY);
        Self {
            sandbox,
            server: Server::start(),
            provider,
        }
    }

    pub fn will_say(&self, replies: impl IntoIterator<Item = Value>) {
        let responses = replies.into_iter().map(|it| self.provider.says(it));
        self.server.will(responses);
    }

    /// Writes the `[model]` table of the user's own settings.
    pub fn set(&self, settings: &str) {
        let folder = self.sandbox.home.join(".config/spec");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("config.toml"), format!("[model]\n{settings}\n")).unwrap();
    }

    /// The interview, with the server's address and a key at hand, and no model chosen.
    pub fn unchosen(&self, args: &[&str]) -> Command {
        let start = ["interview", "greeting", "--goal", GOAL];
        let mut command = self.sandbox.spec_command(&[&start, args].concat());
        command
            .env_remove("SPEC_MODEL")
            .env("SPEC_MODEL_URL", &self.server.url)
            .env(self.provider.key_variable(), KEY);
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.unchosen(&[&["--model", self.provider.model()], args].concat())
    }

    /// Runs the interview with these lines as its replies.
    pub fn talk(&self, lines: &[&str]) -> Output {
        let input: String = lines.iter().map(|line| format!("{line}\n")).collect();
        Output::of(&mut self.command(&[]), &input)
    }

    pub fn run(&self, args: &[&str]) -> Output {
        Output::of(&mut self.command(args), "")
    }

    pub fn file(&self) -> String {
        self.sandbox.read(FILE)
    }

    pub fn message(&self, number: usize) -> String {
        self.server.requests()[number].message()
    }

    /// The body of one section of a request's message.
    pub fn section(&self, number: usize, title: &str) -> String {
        let message = format!("\n{}", self.message(number));
        let mut sections = message.split("\n## ");
        let found = sections.find(|it| it.starts_with(title));
        found.unwrap_or_default().to_owned()
    }

    pub fn requests(&self) -> usize {
        self.server.requests().len()
    }

    /// Each decision as `Topic: answer (origin)`.
    pub fn decisions(&self) -> Vec<String> {
        let shown = self.sandbox.spec(&["show", "greeting", "--json"]).json();
        let decisions = shown["stages"][0]["decisions"].as_array().unwrap().iter();
        let line = |it: &Value| format!("{}: {} ({})", it["topic"], it["answer"], it["origin"]);
        decisions.map(|it| line(it).replace('"', "")).collect()
    }
}

/// Asserts that the run warned once, of `cause`, and went on from the catalog.
#[track_caller]
pub fn assert_fell_back(output: &Output, model: &str, cause: &str) {
    let lines: Vec<_> = output.stderr.lines().collect();
    let start = format!("warning: {model} failed: ");
    assert!(
        matches!(lines[..], [only] if only.starts_with(&start) && only.contains(cause)),
        "not one warning of {cause:?} in\n{output}"
    );
    assert!(output.stdout.contains(FROM_CATALOG), "{output}");
    assert!(!output.to_string().contains(KEY), "{output}");
}

#[track_caller]
pub fn wait_until(mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !done() {
        assert!(Instant::now() < deadline, "waited in vain");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub const VIEWS: &str = "shop/orders/views.py";

pub fn question(topic: &str, text: &str) -> Value {
    let option = |label: &str| {
        json!({
            "label": label, "tradeoff": "a cost", "files": [],
            "requirement": format!("The system shall take the {label} for {topic}."),
            "acceptance": format!("The {label} shows."),
        })
    };
    json!({
        "topic": topic, "text": text, "after": [], "reason": "It is the smaller.",
        "evidence": [{"path": VIEWS, "line": 8, "quote": "def order_history"}],
        "options": [option("first way"), option("second way")],
    })
}

/// A whole plan with these questions.
pub fn planning(questions: &[Value]) -> Value {
    let approach = |name| {
        let task = json!({"text": "Greet in the view", "files": [VIEWS], "topics": ["Reader"]});
        json!({"name": name, "description": "As named.", "gain": "little code", "cost": "one page", "tasks": [task]})
    };
    json!({
        "action": "plan", "say": "", "findings": [], "read": [], "drop": [], "wording": [],
        "files": [{"path": VIEWS, "why": "shows the greeting", "new": false}],
        "facts": [{"text": "The history needs a login", "path": VIEWS, "line": 1, "quote": "@login_required"}],
        "questions": questions, "approaches": [approach("Banner"), approach("Letter")],
    })
}

/// A plan that `a`, three times, takes to a confirmed stage.
pub fn ask_reader() -> Value {
    planning(&[question("Reader", "Whom do we greet?")])
}

pub fn three_questions() -> Value {
    planning(&[
        question("Reader", "Whom do we greet?"),
        question("Place", "Where does it show?"),
        question("Rate", "How often does it show?"),
    ])
}

pub fn unchanged() -> Value {
    json!({"action": "plan"})
}

pub fn read(looks: &[Value]) -> Value {
    json!({"action": "read", "read": looks})
}

pub fn lines(path: &str) -> Value {
    json!({"tool": "lines", "path": path})
}

pub fn search(pattern: &str) -> Value {
    json!({"tool": "search", "pattern": pattern})
}

pub fn with(mut object: Value, field: &str, value: impl Into<Value>) -> Value {
    object[field] = value.into();
    object
}
