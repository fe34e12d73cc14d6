//! An interview driven as the agent skill says, by running the skill's own commands.

use serde_json::Value;

use crate::sandbox::{Output, Sandbox};

struct Agent {
    sandbox: Sandbox,
    skill: String,
    last: Value,
}

impl Agent {
    /// Runs the skill's first command that holds `part`, filled in from the last result.
    fn run(&mut self, part: &str) -> Output {
        let mut lines = self.skill.lines().map(str::trim);
        let line = lines.find(|line| line.starts_with("spec ") && line.contains(part));
        let field = |path| {
            self.last
                .pointer(path)
                .and_then(Value::as_str)
                .unwrap_or_default()
        };
        let line = line.unwrap().replace("NAME", field("/spec"));
        let line = line.replace("TOKEN", field("/prompt/token"));
        Output::of(self.sandbox.command("sh").args(["-c", &line]), "")
    }

    fn step(&mut self, part: &str) {
        self.last = self.run(part).expect(0).json();
    }

    fn reach_recap(&mut self) {
        for _ in 0..30 {
            if self.last["prompt"]["kind"] != "recap" {
                self.step("--reply");
            }
        }
    }
}

#[test]
fn the_skills_commands_run_an_interview_to_its_end() {
    let sandbox = Sandbox::fixture("shop");
    sandbox.spec(&["init", "--skill"]).expect(0);
    let mut agent = Agent {
        skill: sandbox.read(".claude/skills/spec/SKILL.md"),
        sandbox,
        last: Value::Null,
    };
    agent.step("--goal");
    let first = agent.last["prompt"].clone();
    agent.step("NAME --json");
    assert_eq!(agent.last["prompt"], first);

    let next = agent.run("--reply").expect(0).json();
    let retried = agent.run("--reply").expect(2).json();
    assert!(
        retried["error"]["hint"]
            .as_str()
            .unwrap()
            .contains("--json")
    );
    agent.last = next;
    agent.reach_recap();
    agent.step("--record");
    agent.reach_recap();
    assert!(
        agent.last["prompt"]["text"]
            .as_str()
            .unwrap()
            .contains("Lockout notice")
    );
    agent.step("--reply");
    assert_eq!(agent.last["status"], "done");
    assert_eq!(agent.last["commit"]["status"], "made");
}
