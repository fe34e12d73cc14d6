//! `spec interview`, `list`, `show` and `close`, on the shop and a small catalog of their own.
//!
//! The catalog asks, in order: `limit.key`, `limit.store`, `limit.rate`, `limit.outage` and
//! `goal.problem`. Only the last has no recommendation.

mod bad_input;
mod choosing;
mod drivers;
mod free_text;
mod hand_edits;
mod intent;
mod phases;
mod plans;
mod random;
mod readings;
mod released;
mod shapes;
mod specs;
mod terminal;
mod transcripts;
mod words_kept;

use std::fs;
use std::ops::Deref;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::{Output, Sandbox, fixture_path};

const GOAL: &str = "Add rate limiting to the login endpoint";
const START: [&str; 4] = ["interview", "login", "--goal", GOAL];
const FILE: &str = "specs/login/.progress.md";

/// The replies that lead to the approaches, and on to the recap.
const TO_PROPOSE: [&str; 5] = ["a", "a", "a", "a", "b"];
const TO_RECAP: [&str; 6] = ["a", "a", "a", "a", "b", "a"];
const TO_THE_END: [&str; 7] = ["a", "a", "a", "a", "b", "a", "yes"];

/// A sandbox in which the small catalog is the only one.
struct Shop(Sandbox);

/// What `--json` printed.
#[derive(Debug)]
struct Step(Value);

fn lines<S: AsRef<str>>(replies: &[S]) -> String {
    replies
        .iter()
        .map(|reply| reply.as_ref().to_owned() + "\n")
        .collect()
}

impl Shop {
    fn new() -> Self {
        let shop = Self::around(Sandbox::fixture("shop"));
        shop.git(&["add", "-A"]);
        shop.git(&["commit", "-q", "--amend", "--no-edit"]);
        shop
    }

    fn around(sandbox: Sandbox) -> Self {
        let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("templates");
        for folder in ["packs", "territories"] {
            for file in fs::read_dir(built_in.join(folder)).unwrap() {
                let file = file.unwrap();
                let text = fs::read_to_string(file.path()).unwrap();
                let stage = text.lines().find(|line| line.starts_with("territory ="));
                sandbox.write(
                    &format!(".spec/{folder}/{}", file.file_name().display()),
                    format!("format = 1\ntitle = \"Off\"\n{}", stage.unwrap_or_default()),
                );
            }
        }
        for file in [
            "packs/limit.toml",
            "packs/mail.toml",
            "territories/goal.toml",
        ] {
            let text = fs::read(fixture_path("small-catalog").join(file)).unwrap();
            sandbox.write(&format!(".spec/{file}"), text);
        }
        Self(sandbox)
    }

    /// A shop whose interview has had these replies.
    fn after(replies: &[&str]) -> Self {
        let shop = Self::new();
        shop.talk(replies);
        shop
    }

    fn start(&self, flags: &[&str], input: &str) -> Output {
        self.spec_with(&[&START[..], flags].concat(), input)
    }

    /// Starts or resumes the interview, with a piped line for each reply.
    fn talk(&self, replies: &[&str]) -> Output {
        self.start(&[], &lines(replies))
    }

    fn look(&self) -> Step {
        Step(self.start(&["--json"], "").expect(0).json())
    }

    fn reply(&self, reply: &str) -> Step {
        let output = self.start(&["--json", "--reply", reply], "");
        let step = Step(output.json());
        output.expect(if step.0["status"] == "paused" { 3 } else { 0 });
        step
    }

    fn file(&self) -> String {
        self.read(FILE)
    }

    /// Replaces the first `from` in the spec's file, as someone with an editor would.
    #[track_caller]
    fn edit(&self, from: &str, to: &str) {
        let text = self.file();
        assert!(text.contains(from), "no {from:?} in\n{text}");
        self.write(FILE, text.replacen(from, to, 1));
    }

    /// The goal stage, as `spec show --json` has it.
    fn stage(&self) -> Value {
        self.spec(&["show", "login", "--json"]).expect(0).json()["stages"][0].take()
    }

    /// Each decision as `id origin: answer`, with its details after bars.
    fn decisions(&self) -> Vec<String> {
        let line = |decision: &Value| {
            let [id, origin, answer] =
                ["id", "origin", "answer"].map(|key| decision[key].as_str().unwrap());
            let parts = [vec![answer], strings(&decision["details"])].concat();
            format!("{id} {origin}: {}", parts.join(" | "))
        };
        self.stage()["decisions"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    /// The subjects of the commits since the first, oldest first.
    fn commits(&self) -> Vec<String> {
        let log = self.git(&["log", "--reverse", "--format=%s"]);
        log.lines().skip(1).map(str::to_owned).collect()
    }

    fn is_clean(&self) -> bool {
        self.git(&["status", "--porcelain"]).is_empty()
    }
}

impl Deref for Shop {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

fn strings(list: &Value) -> Vec<&str> {
    let items = list.as_array().into_iter().flatten();
    items.map(|item| item.as_str().unwrap()).collect()
}

impl Step {
    /// A field of the prompt, or nothing where none waits.
    fn prompt(&self, field: &str) -> &str {
        self.0["prompt"][field].as_str().unwrap_or_default()
    }

    fn labels(&self) -> Vec<&str> {
        let options = self.0["prompt"]["options"].as_array().unwrap();
        options
            .iter()
            .map(|option| option["label"].as_str().unwrap())
            .collect()
    }

    fn recommends(&self) -> bool {
        self.0["prompt"]["options"][0]["recommended"] == true
    }

    #[track_caller]
    fn asks(self, kind: &str, id: &str) -> Self {
        assert_eq!(
            (self.prompt("kind"), self.prompt("id")),
            (kind, id),
            "{:#}",
            self.0
        );
        self
    }

    /// Asserts that a note or the prompt's text holds `text`.
    #[track_caller]
    fn says(self, text: &str) -> Self {
        let said = strings(&self.0["notes"]).join("\n") + "\n" + self.prompt("text");
        assert!(said.contains(text), "no {text:?} in\n{said}");
        self
    }

    /// The number of the recap's item that opens with `text`.
    #[track_caller]
    fn item(&self, text: &str) -> &str {
        let mut items = self
            .prompt("text")
            .lines()
            .filter_map(|line| line.split_once(". "));
        let found = items.find(|(_, item)| item.starts_with(text));
        found
            .unwrap_or_else(|| panic!("no item {text:?} in\n{}", self.prompt("text")))
            .0
    }
}
