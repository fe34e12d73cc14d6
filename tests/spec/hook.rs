//! `spec hook install` and `uninstall`. A stand-in for `spec` shows how the hook calls it;
//! `setups` runs the hook with the real check.

use std::fs;

use crate::sandbox::{Output, Sandbox, symlink};

const HOOK: &str = ".git/hooks/pre-commit";

/// Commits in `folder`, with a `spec` on PATH that prints its arguments and exits with `code`.
fn commit(sandbox: &Sandbox, folder: &str, code: i32) -> Output {
    sandbox.script("../bin/spec", &format!("echo \"called: $*\"; exit {code}"));
    let bin = sandbox.root.join("../bin");
    let script = "PATH=\"$1:$PATH\" git -C \"$2\" commit -q --allow-empty -m Work";
    Output::of(
        sandbox
            .command("sh")
            .args(["-c", script, "sh"])
            .arg(bin)
            .arg(folder),
        "",
    )
}

fn hooks(sandbox: &Sandbox) -> Vec<String> {
    let entries = fs::read_dir(sandbox.root.join(".git/hooks")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| !name.ends_with(".sample")).collect()
}

#[test]
fn install_can_be_repeated_and_undone() {
    let sandbox = Sandbox::repo();
    sandbox
        .spec(&["hook", "install"])
        .expect(0)
        .says("Installed .git/hooks/pre-commit");
    let first = sandbox.read(HOOK);
    sandbox.spec(&["hook", "install"]).expect(0).says("already");
    assert_eq!(sandbox.read(HOOK), first);
    commit(&sandbox, ".", 0)
        .expect(0)
        .says("called: check --staged");
    commit(&sandbox, ".", 1).expect(1);
    sandbox
        .spec(&["hook", "uninstall"])
        .expect(0)
        .says("Removed");
    assert!(hooks(&sandbox).is_empty());
    sandbox
        .spec(&["hook", "uninstall"])
        .expect(0)
        .says("not installed");
}

#[test]
fn an_existing_hook_keeps_working_and_comes_back() {
    let shell = |sandbox: &Sandbox| sandbox.script(HOOK, "echo \"theirs ${0##*/}\"; exec false");
    let other = |sandbox: &Sandbox| {
        sandbox.script(HOOK, "");
        sandbox.write(
            HOOK,
            "#!/usr/bin/awk -f\nBEGIN { print \"theirs\"; exit 1 }\n",
        );
    };
    let link = |sandbox: &Sandbox| {
        sandbox.script("tools/lint", "echo theirs; exit 1");
        symlink("../../tools/lint", sandbox.root.join(HOOK)).unwrap();
    };
    type SetUp<'a> = (&'a dyn Fn(&Sandbox), &'a str);
    let kinds: [SetUp; 3] = [
        (&shell, "theirs pre-commit\n"),
        (&other, "theirs"),
        (&link, "theirs"),
    ];
    for (make, words) in kinds {
        let sandbox = Sandbox::repo();
        make(&sandbox);
        let state = || (sandbox.read(HOOK), sandbox.root.join(HOOK).is_symlink());
        let before = state();
        sandbox
            .spec(&["hook", "install"])
            .expect(0)
            .says("still runs");
        sandbox.spec(&["hook", "install"]).expect(0).says("already");
        commit(&sandbox, ".", 0)
            .expect(1)
            .says("called: check")
            .says(words);
        sandbox.spec(&["hook", "uninstall"]).expect(0);
        assert_eq!(state(), before);
        assert_eq!(hooks(&sandbox), ["pre-commit"]);
    }
}

#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let sandbox = Sandbox::repo();
    sandbox.write(HOOK, "#!/bin/sh\nexit 1\n");
    sandbox.spec(&["hook", "install"]).expect(0);
    commit(&sandbox, ".", 0).expect(0).says("called: check");
}

#[test]
fn the_hook_goes_where_git_looks_for_it() {
    let sandbox = Sandbox::repo();
    sandbox.commit_all("Start");
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    sandbox
        .spec(&["-C", "../linked", "hook", "install"])
        .expect(0);
    for folder in [".", "../linked"] {
        commit(&sandbox, folder, 1).expect(1).says("called: check");
    }

    sandbox.git(&["config", "core.hooksPath", ".githooks"]);
    sandbox.write("src/main.rs", "");
    sandbox
        .spec(&["-C", "src", "hook", "install"])
        .expect(0)
        .says(".githooks/pre-commit");
    commit(&sandbox, ".", 1).expect(1).says("called: check");
    assert!(
        !sandbox
            .read(".githooks/pre-commit")
            .contains(env!("CARGO_BIN_EXE_spec"))
    );
}

#[test]
fn each_project_in_a_repository_has_its_own_block() {
    let sandbox = Sandbox::repo();
    for project in ["api", "it's web"] {
        sandbox.write(&format!("{project}/.specrc.toml"), "");
        sandbox.spec(&["-C", project, "hook", "install"]).expect(0);
    }
    commit(&sandbox, ".", 0)
        .says("-C ./api check")
        .says("-C ./it's web check");
    sandbox.spec(&["-C", "api", "hook", "uninstall"]).expect(0);
    assert!(
        !commit(&sandbox, ".", 0)
            .says("web check")
            .stderr
            .contains("api")
    );
}

/// Writes the lines that `hook install` printed to a manager's settings.
fn follow(sandbox: &Sandbox, file: &str, advice: &str) {
    let lines = advice.split_once("\n\n").unwrap().1;
    let parent = if lines.contains("- repo:") {
        "repos:\n"
    } else {
        ""
    };
    sandbox.write(file, format!("{parent}{lines}"));
}

#[test]
fn a_managers_hook_is_left_alone() {
    for (path, script, advice) in [
        (
            HOOK,
            "# File generated by pre-commit",
            ".pre-commit-config.yaml",
        ),
        (HOOK, "call_lefthook run \"pre-commit\"", "lefthook.yml"),
        (".husky/_/pre-commit", "true", ".husky/pre-commit"),
    ] {
        let sandbox = Sandbox::repo();
        sandbox.script(path, script);
        sandbox.git(&[
            "config",
            "core.hooksPath",
            path.trim_end_matches("/pre-commit"),
        ]);
        let before = sandbox.read(path);
        let install = || sandbox.spec(&["hook", "install"]).expect(0).says(advice);
        follow(
            &sandbox,
            advice,
            &install().says("spec check --staged").stdout,
        );
        install().says("runs the check");
        assert_eq!(sandbox.read(path), before);
    }
}

#[test]
fn the_advice_is_for_the_file_that_the_manager_reads() {
    let (prek, lefthook) = ("# File generated by prek", "call_lefthook run pre-commit");
    let moved = "# File generated by pre-commit\nARGS=(hook-impl --config=ci/hooks.yaml --x)";
    let husky = ". \"$(dirname \"$0\")/h\"";
    for (hooks, script, file, lines) in [
        (
            ".git/hooks",
            prek,
            "prek.toml",
            "entry = \"spec check --staged\"",
        ),
        (
            ".git/hooks",
            prek,
            ".pre-commit-config.yml",
            "stages: [pre-commit]",
        ),
        (".git/hooks", moved, "ci/hooks.yaml", "entry: spec check"),
        (
            ".git/hooks",
            lefthook,
            "lefthook.toml",
            "[pre-commit.commands.spec]",
        ),
        (
            ".git/hooks",
            lefthook,
            ".config/lefthook.json",
            "\"run\": \"spec check",
        ),
        (
            "web/.husky/_",
            husky,
            "web/.husky/pre-commit",
            "spec check --staged",
        ),
    ] {
        let sandbox = Sandbox::repo();
        sandbox.script(&format!("{hooks}/pre-commit"), script);
        sandbox.git(&["config", "core.hooksPath", hooks]);
        sandbox.write(file, "");
        // Another manager's file, which this one does not read.
        sandbox.write(".husky/pre-commit", "spec check --staged\n");
        let install = || sandbox.spec(&["hook", "install"]).expect(0);
        let advice = install().says(&format!("add this to {file}:")).says(lines);
        follow(&sandbox, file, &advice.stdout);
        install().says("runs the check");
    }
}

#[test]
fn hooks_that_are_not_this_repositorys_are_left_alone() {
    let sandbox = Sandbox::repo();
    sandbox.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    sandbox
        .spec(&["hook", "install"])
        .expect(0)
        .says("all your repositories");
    assert!(!sandbox.home.join("hooks").exists());

    symlink(&sandbox.home, sandbox.root.join(".githooks")).unwrap();
    sandbox.git(&["config", "core.hooksPath", ".githooks"]);
    sandbox
        .spec(&["hook", "install"])
        .expect(0)
        .says("leaves the repository");
    assert!(!sandbox.home.join("pre-commit").exists());
}

#[test]
fn without_hooks_the_error_says_what_to_do() {
    Sandbox::folder()
        .spec(&["hook", "install"])
        .expect(2)
        .says("git init");
    let sandbox = Sandbox::repo();
    sandbox.git(&["config", "core.hooksPath", "/dev/null"]);
    sandbox
        .spec(&["hook", "install"])
        .expect(2)
        .says("--unset core.hooksPath");
}
