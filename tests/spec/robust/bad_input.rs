//! What cannot work gets a message with the next step, and costs no answer.

use std::fs;
use std::process::Stdio;

use super::{record, sample};
use crate::commits::{FILE, START, assert_committed, interview, phases};
use crate::sandbox::{Output, Sandbox};

#[test]
fn without_a_repository_the_answers_are_saved_and_committed_later() {
    let sandbox = Sandbox::folder();
    interview(&sandbox).expect(0).says("git init");
    sandbox.git(&["init", "-q"]);
    interview(&sandbox).expect(0);
    assert_eq!(phases(&sandbox), ["confirm"]);
}

#[test]
fn without_the_git_program_the_answers_are_saved_and_committed_later() {
    let sandbox = Sandbox::repo();
    let mut command = sandbox.spec_command(&START);
    Output::of(command.arg("--yes").env("PATH", ""), "")
        .expect(2)
        .says("Install git");
    assert!(sandbox.read(FILE).contains("v1 confirmed"));
    interview(&sandbox).expect(0);
    assert_committed(&sandbox);
}

#[test]
fn a_file_that_is_not_safe_to_write_is_left_alone() {
    let sandbox = sample();
    let sound = sandbox.read(FILE);
    for (text, message) in [
        (
            format!("\n<<<<<<< a\n=======\n>>>>>>> b\n{sound}"),
            ":2: a merge left conflict markers",
        ),
        (
            sound.replace("spec v1", "spec v2"),
            ":11: written in format v2",
        ),
        (
            "## Goal\n\nLimit logins\n\n```\nopen\n".to_owned(),
            ":5: new lines would not read back",
        ),
    ] {
        sandbox.write(FILE, &text);
        record(&sandbox, "Owner: Ada")
            .expect(2)
            .says(&format!("{FILE}{message}"))
            .says("hint:");
        assert_eq!(sandbox.read(FILE), text);
    }
}

#[test]
fn a_reply_that_cannot_be_saved_is_shown_again() {
    let sandbox = Sandbox::repo();
    sandbox.spec(&START).expect(3);
    let path = sandbox.root.join(FILE);
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let output = sandbox.spec_with(&START, "one per tenant\n").expect(2);
    assert!(output.stderr.contains("one per tenant"), "{output}");
    output.says("read-only");
}

#[test]
fn a_folder_or_a_named_pipe_in_place_of_the_file_is_named() {
    for make in ["mkdir", "mkfifo"] {
        let sandbox = sample();
        fs::remove_file(sandbox.root.join(FILE)).unwrap();
        Output::of(sandbox.command(make).arg(FILE), "").expect(0);
        interview(&sandbox).expect(2).says("not a regular file");
        sandbox.spec(&["list"]).expect(0).says("not a regular file");
    }
}

#[test]
fn broken_settings_are_named_with_their_line() {
    let sandbox = sample();
    for settings in [
        "[git]\ncommit = \"often\"\n",
        "[git]\ncommit = never\n",
        "\ngit = 1\n",
    ] {
        sandbox.write(".specrc.toml", settings);
        interview(&sandbox)
            .expect(2)
            .says(".specrc.toml:2: ")
            .says("hint:");
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = sample();
    for command in [
        "list",
        "show limit",
        "facts",
        "why src/login.py",
        "completions man",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = (sandbox.spec_command(&Vec::from_iter(command.split(' '))))
            .stdin(Stdio::null())
            .stdout(writer)
            .output()
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{command}: {output:?}"
        );
    }
}
