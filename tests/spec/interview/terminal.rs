//! The interview at a terminal, through a pseudo-terminal.
#![cfg(unix)]

use rexpect::process::WaitStatus;
use rexpect::session::{PtySession, spawn_command};

use super::{GOAL, Shop};

/// What the line editor sends once it is ready for keys.
const READY: &str = "\u{1b}[?2004h";

/// Runs a shell command, in which `$GOAL` is set, at a terminal 40 columns wide.
fn at_terminal(shop: &Shop, script: &str) -> PtySession {
    let mut command = shop.command("sh");
    command
        .args(["-c", &format!("stty cols 40 rows 24; {script}")])
        .env("TERM", "xterm")
        .env("GOAL", GOAL);
    spawn_command(command, Some(60_000)).unwrap()
}

/// Waits for the next prompt, types the keys, and gives what was shown meanwhile.
fn press(terminal: &mut PtySession, keys: &str) -> String {
    let shown = terminal.exp_string(READY).unwrap();
    terminal.send(keys).unwrap();
    terminal.flush().unwrap();
    shown
}

#[track_caller]
fn assert_exits(mut terminal: PtySession, code: i32) -> String {
    let rest = terminal.exp_eof().unwrap();
    let status = terminal.process().wait().unwrap();
    assert!(
        matches!(status, WaitStatus::Exited(_, actual) if actual == code),
        "{status:?}\n{rest}"
    );
    rest
}

const INTERVIEW: &str = "exec spec interview login --goal \"$GOAL\"";

#[test]
fn a_line_can_be_edited_and_a_paste_is_one_answer() {
    let shop = Shop::new();
    let mut terminal = at_terminal(&shop, INTERVIEW);
    // Backspace, Ctrl-A and the right arrow.
    let first = press(&mut terminal, "pr tenantt\u{7f}\u{1}\u{1b}[Ce\r");
    assert!(first.contains("\u{1b}[32m[Recommended]"), "{first:?}");
    press(
        &mut terminal,
        "\u{1b}[200~1. a table\r\r2. skip\u{1b}[201~\r",
    );
    for reply in ["done\r", "a\r", "yes\r"] {
        press(&mut terminal, reply);
    }
    assert_exits(terminal, 0);
    assert_eq!(
        shop.decisions(),
        [
            "limit.key typed: per tenant",
            "limit.store typed: 1. a table\n\n2. skip"
        ]
    );
    assert_eq!(shop.commits().len(), 3);
}

#[test]
fn ctrl_c_and_ctrl_d_pause() {
    let shop = Shop::new();
    for keys in ["half a thought\u{3}", "\u{4}"] {
        let mut terminal = at_terminal(&shop, INTERVIEW);
        press(&mut terminal, "b\r");
        press(&mut terminal, keys);
        assert!(assert_exits(terminal, 3).contains("Paused"));
    }
    assert_eq!(
        shop.decisions(),
        [
            "limit.key picked: Per address",
            "limit.store picked: PostgreSQL"
        ]
    );
}

#[test]
fn text_wraps_to_the_width_and_no_color_is_heeded() {
    let shop = Shop::new();
    let script = "export NO_COLOR=1; printf 'a\\nnot sure\\ndone\\na\\nyes\\n' | spec interview login --goal \"$GOAL\" && spec list && spec show";
    let shown = assert_exits(at_terminal(&shop, script), 0);
    assert!(!shown.contains('\u{1b}'), "{shown:?}");
    // The reader takes each byte for a character, so "·" comes as two.
    for line in shown.replace('\u{c2}', "").lines() {
        let is_one_word = !line.trim().contains(' ');
        assert!(
            line.chars().count() <= 40 || is_one_word,
            "{line:?} in\n{shown}"
        );
    }
}

#[test]
fn redirected_output_is_a_plain_transcript() {
    let shop = Shop::new();
    let mut terminal = at_terminal(&shop, &format!("{INTERVIEW} > ../log"));
    terminal.send_line("b\nstop").unwrap();
    assert_exits(terminal, 3);
    let log = shop.read("../log");
    assert!(
        log.contains("\n> b\n") && !log.contains('\u{1b}'),
        "{log:?}"
    );
}

#[test]
fn replies_typed_ahead_are_not_lost() {
    let shop = Shop::new();
    let mut terminal = at_terminal(&shop, INTERVIEW);
    press(&mut terminal, "a\ra\ra\rstop\r");
    assert_exits(terminal, 3);
    assert_eq!(shop.decisions().len(), 3);
}
