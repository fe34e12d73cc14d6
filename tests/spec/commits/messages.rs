//! A user's words in a commit message or a printed command: read by people, and obeyed by nothing.

use super::{FILE, assert_committed, interview, project};
use crate::sandbox::{Output, Sandbox};

fn messages(sandbox: &Sandbox) -> String {
    sandbox.git(&["log", "--format=%B"])
}

fn record(sandbox: &Sandbox, line: &str) {
    sandbox
        .spec(&["interview", "limit", "--record", line])
        .expect(0);
}

#[test]
fn an_answer_gives_no_orders_to_a_forge() {
    let sandbox = project();
    interview(&sandbox).expect(0);
    let answer = "Fixes #123 for @ada, even with [skip ci]";
    record(&sandbox, &format!("Origin: {answer}"));
    assert!(messages(&sandbox).contains("Fixes # 123 for @ ada, even with (skip ci)"));
    let shown = sandbox.spec(&["show", "limit", "--json"]);
    shown.expect(0).says(answer);
}

#[test]
fn a_secret_reaches_no_message_and_no_listing() {
    let sandbox = project();
    let goal = "Move src/login.py to redis://app:S3cr3tPw9@cache/0";
    sandbox
        .spec(&["interview", "limit", "--goal", goal, "--yes"])
        .expect(0);
    record(&sandbox, "Store: src/login.py uses password=S3cr3tPw9");
    assert!(sandbox.read(FILE).contains("S3cr3tPw9"));
    assert!(messages(&sandbox).contains("password=[redacted]"));
    assert!(!messages(&sandbox).contains("S3cr3tPw9"));
    for command in ["list", "show limit", "why src/login.py"] {
        for format in ["--color=never", "--json"] {
            let args = Vec::from_iter(command.split(' ').chain([format]));
            let output = sandbox.spec(&args).expect(0).says("[redacted]");
            assert!(!output.stdout.contains("S3cr3tPw9"), "{output}");
        }
    }
    let copies = ["-rl", "S3cr3tPw9", ".git"];
    assert_eq!(
        Output::of(sandbox.command("grep").args(copies), "").stdout,
        ""
    );
}

#[test]
fn a_message_keeps_to_commitlints_defaults() {
    let sandbox = project();
    let name = format!("Login{}", "-limit".repeat(18));
    sandbox
        .spec(&["interview", &name, "--goal", "Add a cache", "--yes"])
        .expect(0);
    let line = format!("Key: {}", "試行回数を数える".repeat(20));
    sandbox
        .spec(&["interview", &name, "--record", &line])
        .expect(0);
    let messages = messages(&sandbox);
    assert!(messages.starts_with("docs(spec): login-limit-") && messages.contains("試行"));
    let fits = |line: &str| line.encode_utf16().count() <= 100;
    assert!(messages.lines().all(fits), "{messages}");
}

#[test]
fn a_hook_that_wants_a_sign_off_is_told_of_the_setting() {
    let sandbox = project();
    let rule = "grep -q ^Signed-off-by: \"$1\" || { echo missing Signed-off-by; exit 1; }";
    sandbox.script(".git/hooks/commit-msg", rule);
    interview(&sandbox).expect(2).says("`signoff = true`");
    sandbox.write(".specrc.toml", "[git]\nsignoff = true\n");
    interview(&sandbox).expect(0);
    assert_committed(&sandbox);
    assert!(
        messages(&sandbox)
            .contains("Spec-Phase: confirm\nSigned-off-by: Test <test@example.com>\n")
    );
}

/// The last word of the command that follows `lead` in `text`, as a shell reads it.
fn last_word(sandbox: &Sandbox, text: &str, lead: &str) -> String {
    let (_, rest) = text.split_once(lead).expect(text);
    let command = rest.lines().next().unwrap();
    let script = format!("spec() {{ for word; do :; done; printf %s \"$word\"; }}; {command}");
    Output::of(sandbox.command("sh").args(["-c", &script]), "").stdout
}

#[test]
fn a_printed_command_does_not_run_the_users_words() {
    let sandbox = project();
    let goal = "Rename `touch ran`, it's $HOME's";
    let output = sandbox.spec(&["interview", goal]).expect(2);
    assert_eq!(last_word(&sandbox, &output.stderr, "run: "), goal);

    let name = "größe$(id);x";
    let output = sandbox.spec(&["interview", name, "--goal", "Add a cache"]);
    assert_eq!(last_word(&sandbox, &output.stdout, "Resume with: "), name);
}

#[test]
fn a_secret_in_the_goal_does_not_name_the_spec() {
    let sandbox = project();
    let goal = "Use password=S3cr3tPw9 for the cache";
    sandbox
        .spec(&["interview", "--goal", goal, "--yes"])
        .expect(0);
    let log = sandbox.git(&["log", "--name-only"]).to_lowercase();
    assert!(log.contains("cache") && !log.contains("s3cr3tpw9"), "{log}");
}

#[test]
fn a_secret_is_copied_to_no_summary_and_no_document() {
    let sandbox = project();
    let goal = "Add rate limiting with redis://app:S3cr3tPw9@cache/0 to the login";
    let run = |args: &[&str]| {
        let args = [&["interview", "limit", "--yes"], args].concat();
        sandbox.spec(&args).expect(0);
    };
    run(&["--goal", goal]);
    record(&sandbox, "Store: use redis://app:S3cr3tPw9@cache/1");
    for stage in ["research", "requirements", "design", "tasks"] {
        run(&["--stage", stage]);
    }
    let copies = Output::of(sandbox.command("grep").args(["-r", "S3cr3t", "specs"]), "");
    assert_eq!(copies.stdout.lines().count(), 2, "{copies}");

    let tasks = "specs/limit/tasks.md";
    sandbox.write(tasks, sandbox.read(tasks).replace("- [ ]", "- [x]"));
    record(&sandbox, "Retention: 90 days");
    let tasks = sandbox.read(tasks);
    assert_eq!(tasks.matches("cache/1").count(), 1, "{tasks}");
}

#[test]
fn a_secret_goes_with_the_answer_that_held_it() {
    let sandbox = project();
    interview(&sandbox).expect(0);
    record(&sandbox, "Store: redis://app:S3cr3tPw9@cache/0");
    for stage in ["requirements", "design", "tasks"] {
        sandbox
            .spec(&["interview", "limit", "--stage", stage, "--yes"])
            .expect(0);
    }
    sandbox.spec(&["check"]);
    let replace = [
        "interview",
        "limit",
        "--stage",
        "goal",
        "--record",
        "Store: Memory",
    ];
    sandbox.spec(&replace).expect(0);
    let undo = ["interview", "other", "--goal", "Add a cache", "--no-commit"];
    sandbox
        .spec_with(&undo, "use redis://app:S3cr3tPw9@cache/0\nback\n")
        .says("Undid");
    let copies = Output::of(sandbox.command("grep").args(["-r", "S3cr3tPw9", "."]), "");
    assert_eq!(copies.stdout, "");
}
