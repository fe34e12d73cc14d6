//! Faults in handling the file that similar tools have shipped.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::json;

use super::{assert_only_adds_lines, shown};
use crate::commits::{FILE, START, phases, project};
use crate::sandbox::Sandbox;

/// Runs the next stage on a file that holds `text`, which must only gain lines.
fn continued(text: &str) -> Sandbox {
    let sandbox = project();
    sandbox.write(FILE, text);
    sandbox.spec(&[&START[..], &["--yes"]].concat()).expect(0);
    assert_only_adds_lines(text, &sandbox.read(FILE));
    sandbox
}

#[test]
fn crlf_reaches_no_value_and_ends_every_new_line() {
    let sandbox =
        continued("## Interview Responses\r\n\r\n### Goal Interview\r\n- Storage: SQLite\r\n");
    let (text, stages) = (sandbox.read(FILE), &shown(&sandbox)["stages"]);
    assert_eq!(stages[0]["decisions"][0]["answer"], "SQLite");
    assert_eq!(stages[1]["status"], "confirmed");
    assert_eq!(text.matches("Interview Responses").count(), 1);
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[test]
fn structure_inside_a_fence_is_neither_read_nor_written_to() {
    let fence = "~~~~\n~~~\n## Interview Responses\n- Queue: Kafka\n~~~~\n";
    let sandbox = continued(fence);
    assert!(!shown(&sandbox).to_string().contains("Kafka"));
    let text = sandbox.read(FILE);
    assert!(
        text.strip_prefix(fence)
            .unwrap()
            .contains("\n## Interview Responses\n")
    );
}

#[test]
fn a_heading_in_another_case_is_used_and_keeps_its_spelling() {
    let text = continued("## interview responses\n\n## Notes\n").read(FILE);
    assert!(
        text.starts_with("## interview responses\n\n### Goal Interview\n"),
        "{text}"
    );
    assert!(!text.contains("Interview Responses"));
}

#[test]
fn a_line_that_starts_like_a_placeholder_stays() {
    let sandbox = continued("## Interview Responses\n\n- Access: none of the guests may export\n");
    assert_eq!(shown(&sandbox)["unstaged"][0]["topic"], "Access");
}

#[test]
fn silence_is_no_answer() {
    let sandbox = project();
    sandbox.spec(&START).expect(3);
    assert_eq!(shown(&sandbox)["stages"][0]["decisions"], json!([]));
    assert!(phases(&sandbox).is_empty());
}

/// An interview on pipes that stay open, as at a terminal.
struct Sitting {
    child: Child,
    lines: std::io::Lines<BufReader<std::process::ChildStdout>>,
}

impl Sitting {
    fn start(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.spec_command(&START);
        let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut sitting = Self { child, lines };
        sitting.await_question();
        sitting
    }

    fn await_question(&mut self) {
        assert!(self.lines.any(|line| line.unwrap().ends_with(") Other")));
    }

    fn reply(&mut self, words: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{words}").unwrap();
        self.await_question();
    }
}

impl Drop for Sitting {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn a_kill_after_two_answers_resumes_at_the_third_question() {
    let (killed, calm) = (project(), project());
    let mut sitting = Sitting::start(&killed);
    sitting.reply("A");
    sitting.reply("A");
    drop(sitting);
    calm.spec_with(&START, "A\nA\n").expect(3);
    let [resumed, third] = [&killed, &calm].map(|sandbox| {
        sandbox
            .spec(&["interview", "limit", "--json"])
            .expect(0)
            .json()
    });
    assert_eq!(resumed["prompt"], third["prompt"]);
    assert!(resumed["progress"]["answered"].as_u64() >= Some(2));
}

#[test]
fn an_edit_made_while_a_prompt_waits_survives() {
    let sandbox = project();
    let mut sitting = Sitting::start(&sandbox);
    let edited = format!(
        "Mine, above.\n\n{}\n## Notes\n\nMine, below.\n",
        sandbox.read(FILE)
    );
    sandbox.write(FILE, edited);
    sitting.reply("A");
    let text = sandbox.read(FILE);
    assert!(text.starts_with("Mine, above.\n") && text.ends_with("Mine, below.\n"));
    assert_eq!(
        shown(&sandbox)["stages"][0]["decisions"][0]["origin"],
        "picked"
    );
}

#[test]
fn of_two_people_at_one_question_the_slower_does_not_answer_the_next() {
    let sandbox = project();
    let (mut quick, mut slow) = (Sitting::start(&sandbox), Sitting::start(&sandbox));
    quick.reply("A");
    let after_one = shown(&sandbox);
    slow.reply("A");
    assert_eq!(shown(&sandbox), after_one);
}
