//! An interview driven as the agent skill says, by running the skill's own commands and plans.

use serde_json::Value;

use crate::sandbox::{Output, Sandbox};

const PLAN_FILE: &str = "../plan.json";
const FIRST_OPTION: &str = "--reply A";

struct Agent {
    sandbox: Sandbox,
    skill: String,
    last: Value,
}

impl Agent {
    /// Starts the skill's interview with the skill's plan.
    fn start() -> Self {
        let sandbox = Sandbox::fixture("shop");
        sandbox.spec(&["init", "--skill"]).expect(0);
        let mut agent = Self {
            skill: sandbox.read(".claude/skills/spec/SKILL.md"),
            sandbox,
            last: Value::Null,
        };
        agent.plan("\"questions\"");
        agent.step("--goal");
        agent
    }

    /// Makes the skill's first JSON block that holds `part` the plan.
    fn plan(&self, part: &str) {
        let blocks = self.skill.split("```json").skip(1);
        let mut blocks = blocks.filter_map(|block| block.split("```").next());
        let plan = blocks.find(|block| block.contains(part)).unwrap();
        self.sandbox.write(PLAN_FILE, plan);
    }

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
        let line = line.replace("PLAN", PLAN_FILE);
        Output::of(self.sandbox.command("sh").args(["-c", &line]), "")
    }

    fn step(&mut self, part: &str) {
        self.last = self.run(part).expect(0).json();
    }

    fn document(&self, name: &str) -> String {
        let file = self.last["file"].as_str().unwrap();
        self.sandbox.read(&file.replace(".progress.md", name))
    }

    /// Confirms the recap that is waiting, then each later stage with an empty plan.
    fn finish(&mut self) {
        self.sandbox.write(PLAN_FILE, "{}");
        for stage in ["goal", "research", "requirements", "design", "tasks"] {
            if stage != "goal" {
                self.step("NAME --json --plan");
            }
            assert_eq!(self.last["stage"], stage);
            assert_eq!(self.last["prompt"]["kind"], "recap", "{}", self.last);
            self.step(FIRST_OPTION);
            assert_eq!(self.last["status"], "done");
            assert_eq!(self.last["commit"]["status"], "made");
        }
    }
}

#[test]
fn the_skills_commands_run_all_five_stages() {
    let mut agent = Agent::start();
    let first = agent.last["prompt"].clone();
    assert_eq!(first["topic"], "What is counted");
    assert!(agent.last["suggestions"].is_array());
    agent.step("NAME --json");
    assert_eq!(agent.last["prompt"], first);

    let next = agent.run(FIRST_OPTION).expect(0).json();
    let retried = agent.run(FIRST_OPTION).expect(2).json();
    let hint = retried["error"]["hint"].as_str().unwrap();
    assert!(hint.contains("--json"));
    agent.last = next;
    agent.step(FIRST_OPTION);
    agent.step("--record");
    agent.finish();

    let requirements = agent.document("requirements.md");
    assert!(requirements.contains("and count no other request"));
    assert!(requirements.contains("Email the owner"));
    assert!(agent.document("tasks.md").contains("Count attempts in"));
}

#[test]
fn a_typed_answer_and_its_wording_go_in_one_call() {
    let mut agent = Agent::start();
    agent.plan("\"wording\"");
    agent.step("--reply \"");
    agent.step(FIRST_OPTION);
    agent.finish();
    let progress = agent.document(".progress.md");
    assert!(progress.contains("Only failures for accounts that exist"));
    let requirements = agent.document("requirements.md");
    assert!(requirements.contains("When a sign-in to a known account fails"));
}
