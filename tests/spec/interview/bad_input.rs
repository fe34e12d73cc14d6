//! Each fault gets a message with the next step, and loses no answer.

use std::fs;
use std::process::Stdio;

use super::{FILE, START, Shop, TO_THE_END};
use crate::sandbox::{Output, Sandbox};

#[track_caller]
fn assert_fails(output: Output, cause: &str) {
    let output = output.expect(2);
    assert!(
        output.stderr.contains(cause) && output.stderr.contains("hint: "),
        "{output}"
    );
}

#[test]
fn without_a_repository_the_answers_are_saved_and_committed_later() {
    let shop = Shop::around(Sandbox::folder());
    shop.start(&["--yes"], "").expect(0).says("git init");
    shop.git(&["init", "-q"]);
    shop.talk(&[]).expect(0);
    assert_eq!(shop.git(&["ls-files"]), format!("{FILE}\n"));
}

#[test]
fn without_an_identity_the_interview_goes_on_to_its_end() {
    let shop = Shop::new();
    fs::write(
        shop.home.join(".gitconfig"),
        "[user]\nuseConfigOnly = true\n",
    )
    .unwrap();
    assert_fails(shop.talk(&TO_THE_END), "user.email");
    assert_eq!(shop.stage()["status"], "confirmed");
}

#[test]
fn a_bad_goal_name_or_setting_writes_nothing() {
    let shop = Shop::new();
    for (args, cause) in [
        (&["--goal", " "][..], "the goal is empty"),
        (&["--goal", "???"], "the goal has no words"),
        (&["login", "--yes"], "no goal"),
        (&["Add a login page"], "--goal"),
        (&["what?", "--goal", "Export"], "cannot name a spec"),
        (&["README.md/", "--goal", "Export"], "not a spec"),
        (&["login", "--revise", "Limit key"], "no spec named"),
    ] {
        assert_fails(shop.spec(&[&["interview"], args].concat()), cause);
    }
    assert!(shop.is_clean());
    shop.write(".specrc.toml", "\nspecs_dirs = [\n");
    assert_fails(shop.talk(&["a"]), ".specrc.toml:2");
    let error = shop.start(&["--json"], "").expect(2).json();
    assert!(error["schema"] == 1 && error["error"]["hint"].is_string());
    assert!(!shop.root.join("specs").exists());
}

/// Permissions do not stop root, whom tests often run as, but a file in the folder's place does.
#[test]
fn a_folder_that_cannot_be_written_is_named_before_any_question() {
    let shop = Shop::new();
    shop.write("specs", "");
    let output = shop.talk(&["a"]);
    assert!(!output.stdout.contains('?'), "{output}");
    assert_fails(output, "specs");
}

#[test]
fn a_file_with_conflict_markers_or_a_newer_format_is_left_alone() {
    let shop = Shop::after(&["a"]);
    let sound = shop.file();
    for (from, to) in [
        (
            "- Limit key",
            "<<<<<<< HEAD\n- Rate: 1\n=======\n- Rate: 2\n>>>>>>> other\n- Limit key",
        ),
        ("<!-- spec v1", "<!-- spec v2"),
    ] {
        shop.write(FILE, &sound);
        shop.edit(from, to);
        let (broken, line) = (
            shop.file(),
            sound[..sound.find(from).unwrap()].lines().count() + 1,
        );
        assert_fails(shop.talk(&["a"]), &format!("{FILE}:{line}"));
        assert_fails(shop.spec(&["close", "login"]), &format!("{FILE}:{line}"));
        assert_eq!(shop.file(), broken);
    }
}

#[test]
fn a_reply_that_is_too_long_is_refused_and_one_that_is_not_utf8_is_kept() {
    let shop = Shop::after(&["a"]);
    assert_fails(shop.talk(&[&"word ".repeat(20_000)]), "KiB");
    shop.write("../replies", b"caf\xE9\0 table\n");
    let replies = fs::File::open(shop.root.join("../replies")).unwrap();
    shop.spec_command(&START).stdin(replies).output().unwrap();
    assert_eq!(
        shop.decisions()[1..],
        ["limit.store typed: caf\u{FFFD}\u{FFFD} table"]
    );
}

#[test]
fn a_closed_pipe_pauses_the_interview_and_ends_a_list_quietly() {
    let shop = Shop::after(&["a"]);
    let unread = |args: &[&str]| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = shop
            .spec_command(args)
            .stdin(Stdio::null())
            .stdout(writer)
            .output()
            .unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let (code, said) = unread(&START);
    assert!(
        code == Some(3) && said.contains("spec interview login"),
        "{code:?} {said}"
    );
    assert_eq!(unread(&["list"]), (Some(0), String::new()));
    assert_eq!(shop.decisions().len(), 1);
}
