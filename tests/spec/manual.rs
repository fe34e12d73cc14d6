//! What is generated from the command definitions: completions, the man page and the reference.

use crate::sandbox::{Output, Sandbox};

/// Every command's words and its help, in the order in which help lists them.
fn help_pages(sandbox: &Sandbox, words: &[&str]) -> Vec<(String, String)> {
    let help = sandbox
        .spec(&[words, &["--help"]].concat())
        .expect(0)
        .stdout;
    let mut pages = vec![([&["spec"], words].concat().join(" "), help.clone())];
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for line in listed.take_while(|line| !line.is_empty()) {
        let name = line[2..].split(' ').next().unwrap();
        if !["", "help"].contains(&name) {
            pages.extend(help_pages(sandbox, &[words, &[name]].concat()));
        }
    }
    pages
}

#[test]
fn every_command_has_an_example_and_is_in_the_man_page() {
    let sandbox = Sandbox::folder();
    let man = sandbox.spec(&["completions", "man"]).expect(0).stdout;
    assert!(man.contains(".TH spec 1"));
    for (command, help) in &help_pages(&sandbox, &[])[1..] {
        let last_paragraph = help.rsplit("\n\n").next().unwrap();
        assert!(last_paragraph.contains(command), "{command} has no example");
        assert!(man.contains(&format!(".SH \"{}\"", command.to_uppercase())));
    }
}

#[test]
fn completions_work_in_bash_and_exist_for_the_others() {
    let sandbox = Sandbox::folder();
    let complete = r#"eval "$(spec completions bash)"
        COMP_WORDS=(spec hook un); COMP_CWORD=2; _spec spec un hook; echo "${COMPREPLY[@]}""#;
    let offered = Output::of(sandbox.command("bash").args(["-c", complete]), "");
    assert_eq!(offered.stdout, "uninstall\n");
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        sandbox
            .spec(&["completions", shell])
            .expect(0)
            .says("uninstall");
    }
    sandbox.spec(&["completions", "csh"]).expect(2).says("bash");
}
