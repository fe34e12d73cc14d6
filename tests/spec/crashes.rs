//! Kills, a full disk and two runs at once. The file always parses, no acknowledged answer is lost,
//! nothing is left in the work tree, and the next run commits what is owed.

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::commits::{FILE, START, assert_committed, interview, phases, project, status};
use crate::sandbox::{Output, Sandbox};

/// The waiting prompt's token, or `None` once the stage is done.
fn token(step: &Value) -> Option<String> {
    step["prompt"]["token"].as_str().map(str::to_owned)
}

fn look(sandbox: &Sandbox, stage: &str) -> Option<String> {
    let args = [&START[..], &["--stage", stage, "--json"]].concat();
    token(&sandbox.spec(&args).expect(0).json())
}

/// A stage that writes `.progress.md` alone, and one that also writes a document and updates another.
const STAGES: [&str; 2] = ["goal", "design"];

/// A project in which `stage` comes next.
fn before(stage: &str) -> Sandbox {
    let sandbox = project();
    for earlier in ["goal", "requirements"].iter().filter(|_| stage != "goal") {
        let args = [&START[..], &["--stage", earlier, "--yes"]].concat();
        sandbox.spec(&args).expect(0);
    }
    sandbox
}

/// Every file of the spec, with its name.
fn files(sandbox: &Sandbox) -> String {
    let all = "cd specs/limit && tail -n +1 $(ls -A)";
    Output::of(sandbox.command("sh").args(["-c", all]), "")
        .expect(0)
        .stdout
}

#[track_caller]
fn assert_no_stray_file(sandbox: &Sandbox) {
    let status = status(sandbox);
    assert!(status.lines().all(|line| line.ends_with(".md")), "{status}");
}

fn reply(token: &str) -> [&str; 7] {
    [
        "interview",
        "limit",
        "--json",
        "--reply",
        "A",
        "--expect",
        token,
    ]
}

/// An interview that nothing disturbed.
struct Calm {
    /// Each prompt's token, and how long its reply took.
    steps: Vec<(String, Duration)>,
    files: String,
}

impl Calm {
    fn run(stage: &str) -> Self {
        let sandbox = before(stage);
        let (mut steps, mut waiting) = (Vec::new(), look(&sandbox, stage));
        while let Some(current) = waiting {
            let start = Instant::now();
            waiting = token(&sandbox.spec(&reply(&current)).expect(0).json());
            steps.push((current, start.elapsed()));
            assert!(steps.len() < 50, "the interview does not end");
        }
        let files = files(&sandbox);
        Self { steps, files }
    }

    #[track_caller]
    fn assert_same_end(&self, sandbox: &Sandbox) {
        assert_eq!(files(sandbox), self.files);
        assert_committed(sandbox);
        assert_tidy(sandbox);
    }
}

#[track_caller]
fn assert_tidy(sandbox: &Sandbox) {
    assert_eq!(status(sandbox), "");
    let locks = Output::of(sandbox.command("find").args([".", "-name", "*.lock"]), "");
    assert_eq!(locks.stdout, "");
    sandbox.git(&["fsck", "--no-dangling"]);
}

/// Runs `spec`, and after `delay` kills it alone or with its whole process group.
fn kill_after(sandbox: &Sandbox, args: &[&str], delay: Duration, with_children: bool) -> bool {
    let mut command = sandbox.spec_command(args);
    command
        .process_group(0)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    std::thread::sleep(delay);
    let target = format!("{}{}", if with_children { "-" } else { "" }, child.id());
    Output::of(
        sandbox
            .command("sh")
            .args(["-c", "kill -9 \"$0\"", &target]),
        "",
    );
    !child.wait().unwrap().success()
}

/// Kills the replies of one interview, and gives how many died before they had ended.
fn kill_replies(stage: &str, calm: &Calm, random: &mut TestRng) -> usize {
    let sandbox = before(stage);
    let (mut waiting, mut kills) = (look(&sandbox, stage), 0);
    for (position, (current, usual)) in calm.steps.iter().enumerate() {
        assert_eq!(waiting.as_ref(), Some(current), "at step {position}");
        // A run reads before it writes, so its later part is the one that can do harm.
        let delay = *usual * (400 + random.next_u32() % 600) / 1000;
        let with_children = !random.next_u32().is_multiple_of(4);
        let killed = kill_after(&sandbox, &reply(current), delay, with_children);
        kills += usize::from(killed);
        assert_no_stray_file(&sandbox);
        waiting = look(&sandbox, stage);
        if killed && waiting.as_ref() == Some(current) {
            waiting = token(&sandbox.spec(&reply(current)).expect(0).json());
        }
    }
    calm.assert_same_end(&sandbox);
    kills
}

/// For a long run: `SPEC_TEST_KILLS=250 cargo test random_kills -- --nocapture`.
#[test]
fn random_kills() {
    let wanted: usize = std::env::var("SPEC_TEST_KILLS").map_or(6, |count| count.parse().unwrap());
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for stage in STAGES {
        let (mut kills, mut interviews) = (0, 0);
        while kills < wanted {
            assert!(interviews < 4 * wanted, "the kills come too late");
            // Timed anew, since the machine's load changes.
            let calm = Calm::run(stage);
            for _ in 0..wanted.div_ceil(50) {
                kills += kill_replies(stage, &calm, &mut random);
                interviews += 1;
            }
        }
        println!("{stage}: {kills} kills in {interviews} interviews");
    }
}

#[test]
fn a_kill_between_a_document_and_the_file_costs_nothing() {
    let calm = Calm::run("design");
    let sandbox = before("design");
    look(&sandbox, "design");
    let ((last, _), earlier) = calm.steps.split_last().unwrap();
    for (current, _) in earlier {
        sandbox.spec(&reply(current)).expect(0);
    }
    let at_the_recap = sandbox.read(FILE);
    sandbox
        .spec(&[&reply(last)[..], &["--no-commit"]].concat())
        .expect(0);
    sandbox.write(FILE, at_the_recap);

    assert_eq!(look(&sandbox, "design").as_ref(), Some(last));
    sandbox.spec(&reply(last)).expect(0);
    calm.assert_same_end(&sandbox);
}

#[test]
fn a_kill_at_each_step_of_gits_commit() {
    for (hook, when, victim) in [
        ("post-index-change", "true", "$VICTIM 0"),
        ("pre-commit", "true", "$VICTIM 0"),
        ("reference-transaction", "test $1 = prepared", "$VICTIM 0"),
        ("reference-transaction", "test $1 = committed", "$VICTIM 0"),
        ("post-commit", "true", "$VICTIM 0"),
        // git lives on, and is still at work when the next run starts.
        ("pre-commit", "true", "$VICTIM; sleep 1"),
    ] {
        let sandbox = project();
        sandbox.write(".specrc.toml", "[git]\ncommit = \"stage\"\n");
        sandbox.commit_all("Settings");
        let script = format!("if test -n \"$VICTIM\" && {when}; then kill -9 {victim}; fi");
        sandbox.script(&format!(".git/hooks/{hook}"), &script);
        let mut doomed = sandbox.command("sh");
        doomed
            .args(["-c", "VICTIM=$$ exec spec \"$@\" --yes", "sh"])
            .args(START);
        // A group of its own, so that `kill 0` reaches nothing else.
        Output::of(doomed.process_group(0), "").expect(-1);

        // A git that is killed leaves its locks, and only the user can know that they are stale.
        if victim.ends_with('0') {
            let locks = [".git", "-name", "*.lock", "-delete"];
            Output::of(sandbox.command("find").args(locks), "").expect(0);
        }
        interview(&sandbox).expect(0);
        assert_eq!(phases(&sandbox), ["confirm"], "{hook} {when}");
        assert_committed(&sandbox);
        assert_tidy(&sandbox);
    }
}

#[test]
fn a_full_disk_loses_nothing() {
    for stage in STAGES {
        let (calm, sandbox) = (Calm::run(stage), before(stage));
        look(&sandbox, stage);
        for (current, _) in &calm.steps {
            let saved = files(&sandbox);
            // With no room for any file, every write fails as it does on a full disk.
            let full = "trap '' XFSZ; ulimit -f 0; exec spec \"$@\"";
            let mut command = sandbox.command("sh");
            command.args(["-c", full, "sh"]).args(reply(current));
            Output::of(&mut command, "").expect(2).says("disk space");
            assert_eq!(files(&sandbox), saved);
            assert_no_stray_file(&sandbox);
            sandbox.spec(&reply(current)).expect(0);
        }
        calm.assert_same_end(&sandbox);
    }
}

fn at_once<const N: usize>(sandbox: &Sandbox, runs: [&[&str]; N]) -> [Output; N] {
    std::thread::scope(|scope| {
        runs.map(|args| scope.spawn(|| sandbox.spec(args)))
            .map(|run| run.join().unwrap())
    })
}

#[test]
fn of_two_replies_to_one_prompt_exactly_one_is_taken() {
    for stage in STAGES {
        let (calm, sandbox) = (Calm::run(stage), before(stage));
        let earlier = phases(&sandbox).len();
        look(&sandbox, stage);
        for (current, _) in &calm.steps {
            let runs = at_once(&sandbox, [&reply(current), &reply(current)]);
            let mut codes = runs.map(|run| run.code);
            codes.sort_unstable();
            assert_eq!(codes, [0, 2]);
        }
        // The design stage has no approach to choose, so its first two phases end together.
        let ended = ["understand", "propose", "confirm"];
        let ended = &ended[usize::from(stage != "goal")..];
        assert_eq!(phases(&sandbox)[earlier..], *ended);
        calm.assert_same_end(&sandbox);
    }
}

#[test]
fn whole_interviews_at_once_commit_each_phase_once() {
    let sandbox = project();
    let ours = [&START[..], &["--stage", "goal", "--yes"]].concat();
    let other = [
        "interview",
        "other",
        "--goal",
        "Cache the start page",
        "--yes",
    ];
    for run in at_once(&sandbox, [&ours, &ours, &other]) {
        run.expect(0);
    }
    assert_eq!(phases(&sandbox).len(), 6);
    assert_eq!(sandbox.read(FILE).matches("### Goal Interview").count(), 1);
    assert_committed(&sandbox);
    assert_tidy(&sandbox);
}
