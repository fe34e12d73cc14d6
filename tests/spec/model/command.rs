//! The command back end, against shell scripts.

use std::process::Stdio;

use serde_json::json;

use super::scene::*;
use crate::sandbox::Output;

/// A scene whose model is the script `bin/NAME`. Scripts leave what they saw in `$HOME`.
fn scripted(name: &str, body: &str) -> Scene {
    let scene = Scene::new([]);
    scene.sandbox.script(&format!("bin/{name}"), body);
    scene.set(&format!("name = 'command:bin/{name}'"));
    scene
}

fn talk(scene: &Scene, input: &str) -> Output {
    Output::of(&mut scene.unchosen(&[]), input)
}

fn left(scene: &Scene, name: &str) -> String {
    std::fs::read_to_string(scene.sandbox.home.join(name)).unwrap_or_default()
}

fn is_running(scene: &Scene, pid: &str) -> bool {
    let mut ps = scene.sandbox.command("ps");
    let state = Output::of(ps.args(["-o", "stat=", "-p", pid.trim()]), "").stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

/// Starts a child of its own, and waits for it.
const SLOW: &str = "sleep 300 & echo $! > ~/child; wait";

#[test]
fn a_program_holds_a_whole_interview_from_an_empty_folder() {
    let replies = [read(&[lines(VIEWS)]), ask_reader()]
        .map(|reply| reply.to_string())
        .join("\n");
    let script = format!(
        "cat >> ~/prompts; ls -A >> ~/folder; echo >> ~/count\n\
         sed -n \"$(wc -l < ~/count | tr -d ' ')p\" <<'END'\n{replies}\nEND"
    );
    let scene = scripted("ask", &script);
    let output = talk(&scene, "a\na\na\n").expect(0);
    assert_eq!(output.says("Used command:ask: 2 requests.").stderr, "");
    assert!(scene.file().contains("take the first way"));
    assert_eq!(left(&scene, "prompts").matches(GOAL).count(), 2);
    assert_eq!(left(&scene, "folder"), "");
}

#[test]
fn each_way_to_fail_is_one_warning() {
    for (body, cause) in [
        (
            "echo 'Log in first' >&2; exit 7",
            "exit status: 7: Log in first",
        ),
        ("echo \"bad $OPENAI_API_KEY\" >&2; exit 1", "bad [key]"),
        ("kill -KILL $$", "signal: 9"),
        ("echo Certainly", "not JSON"),
        ("true", "not JSON"),
        ("echo '{\"action\": \"ask\", \"quest'", "not JSON"),
        ("yes", "larger than 1 MiB"),
    ] {
        let output = talk(&scripted("ask", body), "a\n").expect(3);
        assert_fell_back(&output, "command:ask", cause);
    }
    let scene = Scene::new([]);
    scene.set("name = 'command:bin/absent --flag'");
    assert_fell_back(&talk(&scene, ""), "command:absent", "cannot run");
}

#[test]
fn a_time_out_ends_the_program_and_its_children() {
    let scene = scripted("ask", SLOW);
    scene.set("name = 'command:bin/ask'\ntimeout_seconds = 3");
    assert_fell_back(&talk(&scene, ""), "command:ask", "no reply in 3 s");
    let child = left(&scene, "child");
    assert!(child.ends_with('\n'));
    wait_until(|| !is_running(&scene, &child));
}

#[test]
fn ctrl_c_ends_the_program_and_its_children() {
    let scene = scripted("ask", SLOW);
    let mut command = scene.unchosen(&["--json"]);
    let mut spec = command.stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| left(&scene, "child").ends_with('\n'));
    let child = left(&scene, "child");
    assert!(is_running(&scene, &child));
    let mut kill = scene.sandbox.command("sh");
    Output::of(kill.args(["-c", &format!("kill -INT {}", spec.id())]), "").expect(0);
    assert_eq!(spec.wait().unwrap().code(), Some(3));
    wait_until(|| !is_running(&scene, &child));
    // With no model, the held place gives way to the catalog.
    Output::of(&mut scene.unchosen(&["--model", "none"]), "").says(FROM_CATALOG);
}

#[test]
fn a_script_named_claude_gets_its_settings_and_is_unwrapped() {
    let usage = json!({"input_tokens": 9, "output_tokens": 2});
    let result = json!({"is_error": false, "structured_output": ask_reader(), "usage": usage});
    let scene = scripted("claude", &format!("echo \"$@\" > ~/args; echo '{result}'"));
    let output = talk(&scene, "").says("Whom do we greet?");
    output.says("1 request, 9 tokens in and 2 out");
    let args = left(&scene, "args");
    assert!(args.starts_with(r#"-p --output-format json --json-schema {"type":"object""#));

    let result = json!({"is_error": true, "result": "Not logged in"});
    let scene = scripted("claude", &format!("echo '{result}'; exit 1"));
    assert_fell_back(&talk(&scene, ""), "command:claude", "Not logged in");
}

#[test]
fn a_script_named_codex_gets_the_schema_as_a_file() {
    let copy = "echo \"$@\" > ~/args; until [ \"$1\" = --output-schema ]; do shift; done; cp \"$2\" ~/schema";
    let scene = scripted("codex", &format!("{copy}; echo '{}'", ask_reader()));
    talk(&scene, "").says("Whom do we greet?");
    assert!(left(&scene, "args").starts_with("exec --ephemeral"));
    let schema = left(&scene, "schema");
    assert!(schema.starts_with(r#"{"type":"object""#) && !schema.contains("\"max"));
}
