//! The one-time offer of an agent program. `PATH` holds nothing but stand-ins.

use std::fs;
use std::process::Command;

use rexpect::session::{PtySession, spawn_command};

use super::scene::*;
use crate::sandbox::Output;

const OFFER: &str = "for interviews?";

fn having(programs: &[&str]) -> Scene {
    let scene = Scene::new([]);
    for name in programs {
        let body = format!("echo {name} >> \"$HOME/ran\"; echo '{}'", ask_reader());
        scene.sandbox.script(&format!("bin/{name}"), &body);
    }
    scene
}

fn command(scene: &Scene, args: &[&str]) -> Command {
    let mut command = scene.unchosen(&[&["--no-commit"], args].concat());
    command
        .env("PATH", scene.sandbox.root.join("bin"))
        .env("TERM", "dumb");
    command
}

fn terminal(command: Command) -> PtySession {
    spawn_command(command, Some(60_000)).unwrap()
}

fn at_home(scene: &Scene, path: &str) -> String {
    fs::read_to_string(scene.sandbox.home.join(path)).unwrap_or_default()
}

fn settings(scene: &Scene) -> String {
    at_home(scene, ".config/spec/config.toml")
}

#[test]
fn a_yes_is_remembered_and_nothing_runs_before_it() {
    for (typed, chosen) in [("y", "claude"), ("codex", "codex")] {
        let scene = having(&["claude", "codex"]);
        scene.set("max_questions = 3 # few");
        let mut session = terminal(command(&scene, &[]));
        assert!(session.exp_string(OFFER).unwrap().contains("provider"));
        session.send_line("a").unwrap();
        session.exp_string("Type y or n").unwrap();
        assert_eq!(at_home(&scene, "ran"), "");
        session.send_line(typed).unwrap();
        session.exp_string("Whom do we greet?").unwrap();
        assert_eq!(at_home(&scene, "ran").trim(), chosen);
        let expected = format!("[model]\nname = \"command:{chosen}\"\nmax_questions = 3 # few\n");
        assert_eq!(settings(&scene), expected);
    }
}

#[test]
fn a_no_is_remembered_too() {
    let scene = having(&["codex"]);
    let mut session = terminal(command(&scene, &[]));
    session.exp_string(OFFER).unwrap();
    session.send_line("").unwrap();
    session.exp_string(FROM_CATALOG).unwrap();
    drop(session);
    let shown = terminal(command(&scene, &[]))
        .exp_string(FROM_CATALOG)
        .unwrap();
    assert!(!shown.contains(OFFER));
    assert_eq!(settings(&scene), "[model]\nname = \"none\"\n");
    assert_eq!(at_home(&scene, "ran"), "");
}

#[test]
fn stopping_at_the_offer_starts_nothing() {
    let scene = having(&["claude"]);
    for keys in ["stop\n", "\u{4}"] {
        let mut session = terminal(command(&scene, &[]));
        session.exp_string(OFFER).unwrap();
        session.send(keys).unwrap();
        session.flush().unwrap();
        assert!(!session.exp_eof().unwrap().contains(FROM_CATALOG));
    }
    assert_eq!(settings(&scene), "");
    assert!(!scene.sandbox.root.join("specs").exists());
}

#[test]
fn scripts_and_those_who_have_chosen_get_no_offer() {
    let scene = having(&["claude"]);
    let piped = Output::of(&mut command(&scene, &[]), "y\n").says(FROM_CATALOG);
    assert!(!piped.stdout.contains(OFFER));
    for (args, end) in [
        (&["--model", "none"][..], "?"),
        (&["--json"], "schema"),
        (&["--yes"], "greeting"),
    ] {
        let shown = terminal(command(&scene, args)).exp_string(end).unwrap();
        assert!(!shown.contains("installed"), "{shown}");
    }
    assert_eq!(settings(&scene) + &at_home(&scene, "ran"), "");
}

#[test]
fn a_program_in_a_relative_folder_is_not_offered() {
    let scene = having(&["claude"]);
    let mut command = command(&scene, &[]);
    command.env("PATH", "bin");
    assert!(
        !terminal(command)
            .exp_string(FROM_CATALOG)
            .unwrap()
            .contains(OFFER)
    );
}
