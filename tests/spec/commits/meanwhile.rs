//! What the user's own git does while an interview is open, or while it commits.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::{FILE, HOOK, START, assert_committed, interview, project};
use crate::sandbox::{Output, Sandbox};

/// As the pre-commit framework does: sets unstaged changes aside, checks until `~/go` exists, and
/// puts them back, discarding what conflicts.
const SETS_ASIDE: &str = r#"
git diff --binary >~/patch; test -s ~/patch || exit 0
git checkout -q -- .; echo $$ >~/inside
tries=0; until test -e ~/go || test $tries = 600; do sleep 0.1; tries=$((tries + 1)); done
git apply ~/patch || { git checkout -q -- .; git apply ~/patch; }"#;

#[track_caller]
fn wait_for(ready: impl Fn() -> bool) {
    let start = Instant::now();
    while !ready() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn record(sandbox: &Sandbox, line: &str) -> Output {
    sandbox.spec(&["interview", "limit", "--no-commit", "--record", line])
}

#[test]
fn an_answer_given_during_the_users_commit_is_kept() {
    let sandbox = project();
    interview(&sandbox).expect(0);
    record(&sandbox, "First: AAA").expect(0);
    sandbox.script(HOOK, SETS_ASIDE);
    std::thread::scope(|scope| {
        scope.spawn(|| sandbox.git(&["commit", "--allow-empty", "-qm", "Mine"]));
        wait_for(|| sandbox.home.join("inside").exists());
        scope.spawn(|| record(&sandbox, "Second: BBB").expect(0));
        // Time for a run that does not wait to do its harm.
        std::thread::sleep(Duration::from_secs(2));
        sandbox.write("../home/go", "");
    });
    let saved = sandbox.read(FILE);
    assert!(saved.contains("AAA") && saved.contains("BBB"), "{saved}");
}

#[test]
fn a_commit_message_that_is_being_written_holds_nothing_up() {
    let sandbox = project();
    interview(&sandbox).expect(0);
    sandbox.script(HOOK, "true");
    let editor = "unset GIT_INDEX_FILE
        spec interview limit --no-commit --record 'First: AAA' && echo Mine >\"$1\"";
    sandbox.script("../editor", editor);
    sandbox.git(&["-c", "core.editor=../editor", "commit", "--allow-empty"]);
    assert!(sandbox.read(FILE).contains("AAA"));
}

#[test]
fn a_file_that_goes_while_a_prompt_waits_is_not_begun_anew() {
    let sandbox = project();
    let mut command = sandbox.spec_command(&START);
    let piped = (command.stdin(Stdio::piped()).stdout(Stdio::piped())).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let mut shown = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(shown.any(|line| line.unwrap().contains("A) ")));
    let saved = sandbox.read(FILE);
    sandbox.git(&["stash", "-qu"]);
    writeln!(child.stdin.take().unwrap(), "A").unwrap();
    shown.for_each(drop);
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("has gone since it was last read"), "{said}");
    sandbox.git(&["stash", "pop"]);
    assert_eq!(sandbox.read(FILE).replace('\r', ""), saved);
}

#[test]
fn what_a_finished_operation_left_behind_puts_nothing_off() {
    let sandbox = project();
    sandbox.write(".git/SQUASH_MSG", "Squashed commit of the following:\n");
    fs::create_dir(sandbox.root.join(".git/sequencer")).unwrap();
    interview(&sandbox).expect(0);
    assert_committed(&sandbox);
}

#[test]
fn a_squash_that_was_given_up_puts_nothing_off() {
    let sandbox = project();
    sandbox.git(&["switch", "-qc", "other"]);
    sandbox.write("src/old.py", "theirs\n");
    sandbox.commit_all("Theirs");
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.git(&["merge", "--squash", "other"]);
    sandbox.git(&["restore", "--staged", "--worktree", "src/old.py"]);
    sandbox.write("src/mine.py", "mine\n");
    sandbox.git(&["add", "src/mine.py"]);
    interview(&sandbox).expect(0);
    assert_committed(&sandbox);
}

/// Elsewhere a script's process has the name of its shell.
#[cfg(target_os = "linux")]
#[test]
fn an_answer_given_while_a_hook_manager_runs_is_kept() {
    let sandbox = project();
    interview(&sandbox).expect(0);
    record(&sandbox, "First: AAA").expect(0);
    sandbox.write(".pre-commit-config.yaml", "repos: []\n");
    // A manager's own hook must not wait for it.
    let script = format!("spec check --fix >~/checked 2>&1\n{SETS_ASIDE}");
    sandbox.script("../home/pre-commit", &script);
    std::thread::scope(|scope| {
        scope.spawn(|| Output::of(sandbox.command("sh").args(["-c", "~/pre-commit run"]), ""));
        wait_for(|| sandbox.home.join("inside").exists());
        scope.spawn(|| record(&sandbox, "Second: BBB").expect(0));
        std::thread::sleep(Duration::from_secs(2));
        sandbox.write("../home/go", "");
    });
    assert!(sandbox.read("../home/checked").contains("Checked 1 spec"));
    let saved = sandbox.read(FILE);
    assert!(saved.contains("AAA") && saved.contains("BBB"), "{saved}");
}

#[test]
fn another_gits_locks_are_kept_after_an_interrupted_commit() {
    let sandbox = project();
    sandbox.write(
        ".git/spec/committing",
        format!("{{\"ours\": [\"{FILE}\"], \"unstaged\": []}}"),
    );
    sandbox.write(".specrc.toml", "[git]\ncommit = \"stage\"\n");
    let locks = [".git/HEAD.lock", ".git/refs/heads/main.lock"];
    locks.iter().for_each(|lock| sandbox.write(lock, ""));
    interview(&sandbox).expect(2).says("delete the lock file");
    assert!(locks.iter().all(|lock| sandbox.root.join(lock).exists()));
}

#[cfg(unix)]
mod signals {
    use std::os::unix::process::CommandExt;

    use rexpect::session::{PtySession, spawn_command};

    use super::*;

    const WORK: &str = "a day of work\n";

    fn with_unstaged_work() -> Sandbox {
        let sandbox = project();
        sandbox.write(".specrc.toml", "[git]\ncommit = \"stage\"\n");
        sandbox.write("src/old.py", WORK);
        sandbox
    }

    fn at_terminal(sandbox: &Sandbox) -> PtySession {
        let command = sandbox.spec_command(&[&START[..], &["--yes"]].concat());
        spawn_command(command, Some(60_000)).unwrap()
    }

    fn kill(sandbox: &Sandbox, signal: &str, target: &str) {
        let script = format!("kill -{signal} {target}");
        Output::of(sandbox.command("sh").args(["-c", &script]), "").expect(0);
    }

    #[test]
    fn a_closed_terminal_strands_no_work() {
        let sandbox = with_unstaged_work();
        sandbox.script(HOOK, SETS_ASIDE);
        let mut command = sandbox.spec_command(&[&START[..], &["--yes"]].concat());
        let mut child = (command.process_group(0).stdout(Stdio::null()).spawn()).unwrap();
        wait_for(|| sandbox.home.join("inside").exists());
        kill(&sandbox, "HUP", &format!("-{}", child.id()));
        child.wait().unwrap();
        sandbox.write("../home/go", "");

        assert_eq!(interview(&sandbox).expect(0).stderr, "");
        assert_eq!(sandbox.read("src/old.py"), WORK);
        assert_committed(&sandbox);
    }

    #[test]
    fn work_that_a_killed_hook_kept_is_named() {
        let sandbox = with_unstaged_work();
        sandbox.script(HOOK, "git checkout -q -- .; kill -9 $VICTIM 0");
        let mut doomed = sandbox.command("sh");
        doomed
            .args(["-c", "VICTIM=$$ exec spec \"$@\" --yes", "sh"])
            .args(START);
        Output::of(doomed.process_group(0), "").expect(-1);
        wait_for(|| sandbox.spec(&["list"]).stderr.contains("src/old.py"));
        sandbox.spec(&["list"]).expect(0).says("git stash list");

        sandbox.write("src/old.py", WORK);
        fs::remove_file(sandbox.root.join(HOOK)).unwrap();
        fs::remove_file(sandbox.root.join(".git/index.lock")).unwrap();
        sandbox.commit_all("Found again");
        assert_eq!(sandbox.spec(&["list"]).stderr, "");
    }

    #[test]
    fn ctrl_c_reaches_the_hook() {
        let sandbox = with_unstaged_work();
        sandbox.script(
            HOOK,
            "trap 'touch ~/told; exit 1' INT; touch ~/inside; for _ in $(seq 600); do sleep 0.1; done",
        );
        let mut terminal = at_terminal(&sandbox);
        wait_for(|| sandbox.home.join("inside").exists());
        terminal.send_control('c').unwrap();
        terminal.exp_eof().unwrap();
        wait_for(|| sandbox.home.join("told").exists());
    }

    #[test]
    fn ssh_signing_asks_for_its_passphrase() {
        for sandbox in [project(), with_unstaged_work()] {
            let set_up = "ssh-keygen -q -t ed25519 -N sesame -f ~/key; git config gpg.format ssh
                git config user.signingKey ~/key; git config commit.gpgSign true";
            Output::of(sandbox.command("sh").args(["-ec", set_up]), "").expect(0);
            sandbox.write(".specrc.toml", "[git]\ncommit = \"stage\"\n");
            let mut command = sandbox.spec_command(&[&START[..], &["--yes"]].concat());
            command.env("DISPLAY", "none").env("SSH_ASKPASS", "false");
            let mut terminal = spawn_command(command, Some(60_000)).unwrap();
            terminal.exp_string("passphrase").unwrap();
            // What is typed before ssh-keygen has set the terminal up is thrown away.
            wait_for_commit(&sandbox, &mut terminal);
            terminal.exp_string("Committed").unwrap();
            assert!(
                sandbox
                    .git(&["cat-file", "-p", "HEAD"])
                    .contains("SSH SIGNATURE")
            );
        }
    }

    fn wait_for_commit(sandbox: &Sandbox, terminal: &mut PtySession) {
        for _ in 0..100 {
            if !crate::commits::phases(sandbox).is_empty() {
                return;
            }
            let _ = terminal.send_line("sesame");
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}
