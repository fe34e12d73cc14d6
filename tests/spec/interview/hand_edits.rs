//! The file is the whole state: an interview resumes from it, and what a person writes in it counts.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use super::{FILE, GOAL, START, Shop, TO_RECAP, TO_THE_END};

/// An interview that is kept waiting at a prompt.
struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Running {
    fn start(shop: &Shop) -> Self {
        let mut command = shop.spec_command(&START);
        let command = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut running = Self { child, output };
        running.await_prompt();
        running
    }

    fn await_prompt(&mut self) {
        let mut lines = (&mut self.output).lines();
        assert!(lines.any(|line| line.unwrap().ends_with(") Other")));
    }

    fn reply(&mut self, reply: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{reply}").unwrap();
        self.await_prompt();
    }

    /// Ends the input, and gives what was said on stderr.
    fn pause(self) -> String {
        let output = self.child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        String::from_utf8(output.stderr).unwrap()
    }
}

#[test]
fn killed_after_two_answers_it_resumes_at_the_third_question() {
    let shop = Shop::new();
    let mut running = Running::start(&shop);
    running.reply("b");
    running.reply("b");
    running.child.kill().unwrap();
    running.child.wait().unwrap();
    shop.look().asks("question", "limit.rate");
    assert_eq!(shop.decisions().len(), 2);
}

#[test]
fn a_teammates_clone_resumes_at_the_same_prompt() {
    let shop = Shop::after(&["a", "somewhere fast"]);
    shop.commit_all("Hand over");
    let clone = shop.home.join("clone");
    let clone = clone.to_str().unwrap();
    shop.git(&["clone", "-q", ".", clone]);
    let theirs = shop
        .spec(&["-C", clone, "interview", "login", "--json"])
        .json();
    assert_eq!(
        theirs["prompt"],
        shop.look().asks("follow-up", "limit.store").0["prompt"]
    );
}

#[test]
fn edits_made_while_a_prompt_waits_survive_and_count() {
    let shop = Shop::new();
    let mut running = Running::start(&shop);
    running.reply("a");
    shop.edit(
        "Limit key: Per account and address",
        "Limit key: Per tenant",
    );
    shop.edit("- Limit key", "- Allowed rate: 3 a day\n- Limit key");
    shop.write(FILE, shop.file() + "\n## Notes\n\n*  Ask   Support.\n");
    running.reply("b");
    running.pause();
    shop.look().asks("question", "limit.outage");
    assert_eq!(
        shop.decisions(),
        [
            "allowed-rate written: 3 a day",
            "limit.key written: Per tenant",
            "limit.store picked: PostgreSQL"
        ]
    );
    assert!(shop.file().ends_with("\n## Notes\n\n*  Ask   Support.\n"));
}

#[test]
fn a_reply_applies_to_what_was_shown_though_an_editor_saved_an_older_copy() {
    let shop = Shop::new();
    let mut running = Running::start(&shop);
    let older = shop.file();
    running.reply("a");
    shop.write(FILE, older);
    running.reply("b");
    running.pause();
    assert_eq!(shop.decisions(), ["limit.store picked: PostgreSQL"]);
    shop.look().asks("question", "limit.key");
}

#[test]
fn a_reply_applies_to_what_was_shown_though_the_code_has_changed() {
    let shop = Shop::after(&["a"]);
    shop.git(&[
        "rm",
        "-rq",
        "shop",
        "tests",
        "requirements.txt",
        "compose.yaml",
    ]);
    shop.reply("a");
    assert_eq!(shop.decisions()[1], "limit.store picked: Redis");
}

#[test]
fn a_question_that_was_answered_by_hand_is_not_asked_on_resuming() {
    let shop = Shop::after(&["a"]);
    shop.edit("- Limit key", "- Counter store: Memcached\n- Limit key");
    shop.look().asks("question", "limit.rate");
}

#[test]
fn the_recap_shows_an_edit_and_a_damaged_prompt_is_asked_afresh() {
    let shop = Shop::after(&TO_RECAP);
    shop.edit("10 tries in 15 minutes", "12 tries in 15 minutes");
    shop.edit(r#"{"for":{"recap""#, "nonsense");
    shop.look().asks("recap", "recap").says("12 tries");
}

#[test]
fn a_file_written_by_hand_is_continued_in_its_own_style() {
    let own = format!(
        "\u{FEFF}---\r\nowner: support\r\n---\r\n## Goal\r\n\r\n{GOAL}\r\n\r\n## Sample\r\n\r\n~~~~\r\n~~~\r\n## Interview Responses\r\n- Counter store: Kafka\r\n~~~~\r\n\r\n## interview responses\r\n\r\n* **Limit by**: tenant\r\n* Access: none of the guests may export\r\n"
    );
    let shop = Shop::new();
    shop.write(FILE, &own);
    shop.look().asks("question", "limit.store");
    shop.talk(&TO_THE_END[1..]).expect(0);
    let text = shop.file();
    assert!(text.starts_with(&own), "{text}");
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    assert_eq!(
        text.to_lowercase()
            .matches("## interview responses")
            .count(),
        2
    );
    assert_eq!(shop.decisions()[0], "limit.store picked: Redis");
}

#[test]
fn another_tools_interview_counts_as_confirmed() {
    let theirs = format!(
        "## Original Goal\r\n{GOAL}\r\n\r\n## Interview Responses\r\n\r\n### Goal Interview (from start.md)\r\n- Storage: SQLite\r\n"
    );
    let shop = Shop::new();
    shop.write(FILE, &theirs);
    assert_eq!(shop.look().0["stage"], "research");
    assert_eq!(shop.decisions(), ["storage written: SQLite"]);
    let text = shop.file();
    assert!(text.starts_with(&theirs) && text.matches("## Interview Responses").count() == 1);
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}
