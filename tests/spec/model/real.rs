//! A whole interview with a real model. It tests the wire and the rules, and not the questions.

use super::scene::Scene;
use crate::sandbox::{Output, Sandbox};

#[test]
#[ignore = "needs a model: set SPEC_TEST_MODEL_URL to an OpenAI-compatible server"]
fn a_real_model_leads_an_interview_or_fails_safely() {
    let url = std::env::var("SPEC_TEST_MODEL_URL").expect("SPEC_TEST_MODEL_URL is not set");
    let model = std::env::var("SPEC_TEST_MODEL").unwrap_or_else(|_| "openai:local".to_owned());
    let scene = Scene {
        sandbox: Sandbox::fixture("shop"),
        ..Scene::new([])
    };
    // Small enough for a context of 4,096 tokens, and patient enough for a CPU.
    scene.set("max_request_bytes = 7500\ntimeout_seconds = 900\nmax_questions = 2");
    let goal = "Add rate limiting to the login endpoint";
    let args = ["interview", "login", "--goal", goal, "--model", &model];
    let mut command = scene.sandbox.spec_command(&args);
    let output = Output::of(command.env("SPEC_MODEL_URL", url), &"a\n".repeat(30));
    let file = scene.sandbox.read("specs/login/.progress.md");
    std::io::Write::write_all(
        &mut std::io::stderr(),
        format!("{output}\n{file}").as_bytes(),
    )
    .unwrap();
    assert!(
        output
            .expect(0)
            .says(" tokens in and ")
            .stderr
            .matches("warning:")
            .count()
            <= 1
    );
    assert!(file.contains("spec v1 confirmed"));
}
