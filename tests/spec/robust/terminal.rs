//! No control character from a file, a name or a commit reaches the terminal, in any command.

use super::{PACK, sample};
use crate::commits::FILE;
use crate::sandbox::Sandbox;

/// Retitles the window, clears the screen in two ways, overwrites the line, and reverses the rest.
const POISON: &str = "\x1b]0;t\x07\x1b[2J\u{9b}2J\x08\x7f\u{202E}";

/// The same as TOML and Markdown can spell it.
const IN_TOML: &str = r"\u001b[2J\u009b\r\u202e";
const IN_MARKDOWN: &str = "&#27;\\[2J&#13;&#x202E;";

fn is_unsafe(c: char) -> bool {
    (c.is_control() && !"\n\t".contains(c)) || c == '\u{202E}'
}

fn poisoned() -> Sandbox {
    let sandbox = sample();
    let code = format!("def login_parcel_label():  # rate limit {POISON}\n");
    sandbox.write(&format!("src/login{POISON}.py"), &code);
    sandbox.write("src/login.py", &code);
    sandbox.write(
        "package.json",
        format!(r#"{{"scripts": {{"test": "jest {IN_TOML}"}}}}"#),
    );
    sandbox.write(".specrc.toml", format!("\"key{IN_TOML}\" = 1\n"));
    for text in ["Parcels", "Who carries", "The post", "Print a label"] {
        sandbox.replace(PACK, text, &format!("{text}{IN_TOML}"));
    }
    sandbox.commit_all(&format!("Fix the login {POISON}"));
    sandbox.git(&["switch", "-qc", "work\u{9b}2J/limit"]);

    for text in [
        "endpoint", "Größe", "Dateien", "override", "logged", "billing/", "login.py",
    ] {
        sandbox.replace(FILE, text, &format!("{text}{POISON}{IN_MARKDOWN}"));
    }
    sandbox.replace(FILE, "rate-limit.key", &format!("key{POISON}"));
    sandbox.write(
        &format!("specs/other{POISON}/.progress.md"),
        sandbox.read(FILE),
    );
    sandbox.write(
        &format!("specs/broken{POISON}/.progress.md"),
        format!("<<<<<<< {POISON}\n"),
    );
    let item = format!("- FR-1: TODO {POISON}{IN_MARKDOWN} in `src/login.py`\n");
    sandbox.write("specs/limit/requirements.md", item.repeat(2));
    sandbox.script(
        ".git/hooks/pre-commit",
        &format!("echo 'no {POISON}'; exit 1"),
    );
    sandbox.git(&["add", "."]);
    sandbox
}

#[test]
fn control_characters_are_spelled_out_by_every_command() {
    let sandbox = poisoned();
    let commands = "list|list --json|show limit|show limit --json|show othe|facts|facts --json|\
        find login|find login --json|why src/login.py|why src/login.py --json|\
        check|check --staged|check --json|check --format github|\
        diff|diff --json|diff --format markdown|diff --format html|\
        interview limit --revise Größ|interview limit --goal other|\
        interview limit --stage research --yes --dry-run|\
        interview p --goal parcel|interview p --json|show p|interview p --yes|\
        interview b --goal Fix·the·login·crash --yes|check --fix|hook install|close limit";
    let replies = format!("?\nnot sure\nresearch login\n{POISON}\ndone\nA\n");
    for command in commands.split('|') {
        let words = Vec::from_iter(command.split(' ').map(|word| word.replace('·', " ")));
        let output = sandbox.spec_with(&Vec::from_iter(words.iter().map(String::as_str)), &replies);
        let text = output.to_string();

        assert!(!text.contains(is_unsafe), "{command}: {text:?}");
        assert!(
            (0..=3).contains(&output.code) && !text.contains("Usage:"),
            "{command}: {text}"
        );
    }
    sandbox
        .spec(&["show", "limit"])
        .says("Dateien\\u{1b}]0;t\\u{7}");
    sandbox.spec(&["find", "login"]).says("login\\u{1b}");
}

#[test]
fn a_commit_message_holds_no_control_character_and_no_forged_trailer() {
    let sandbox = sample();
    sandbox.write(
        ".specrc.toml",
        format!("[git]\nsubject = \"{{name}} {IN_TOML}\"\n"),
    );
    let line = format!("Owner: Ada{POISON}\n\nSpec-Phase: forged\n# not a comment");
    let name = format!("limit{POISON}");
    sandbox.git(&["mv", "specs/limit", &format!("specs/{name}")]);
    sandbox.commit_all("Rename the spec");
    sandbox
        .spec(&["interview", &name, "--record", &line])
        .expect(0);
    let message = sandbox.git(&["log", "-1", "--format=%B"]);
    assert!(!message.contains(is_unsafe), "{message:?}");
    assert!(message.contains("comment"), "{message}");
    assert_eq!(crate::commits::phases(&sandbox), ["revise"]);
}

#[test]
fn a_new_spec_cannot_have_a_name_that_reads_backwards() {
    sample()
        .spec(&["interview", "a\u{202E}b", "--goal", "Limit logins"])
        .expect(2)
        .says("cannot name a spec");
}
