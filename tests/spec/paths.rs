//! A name, a configured folder or a link cannot lead a write outside the project.

use std::fs;

use crate::commits::{FILE, interview, phases, project, status};
use crate::sandbox::{Output, Sandbox, symlink};

/// Asserts that `run` is refused with a hint, and that no file anywhere in the sandbox changed.
#[track_caller]
fn refused(sandbox: &Sandbox, run: impl FnOnce() -> Output) {
    let listing =
        "find .. -name .git -prune -o -type f -exec cksum {} + -o -print; ls -R .git/hooks";
    let files = || Output::of(sandbox.command("sh").args(["-c", listing]), "").stdout;
    let before = files();
    run().expect(2).says("hint:");
    assert_eq!(files(), before);
}

#[test]
fn a_name_cannot_leave_the_project() {
    let sandbox = project();
    let absolute = sandbox.home.join("spec");
    for name in [
        "..",
        "../out",
        "specs/../../out",
        "../home/.progress.md",
        absolute.to_str().unwrap(),
        ".git",
        ".git/hooks/x",
        "specs/.GIT/x",
        "a\nb",
        "aux",
        "COM1.x",
        "a\x1b[2J",
        &"long".repeat(100),
    ] {
        println!("{name}");
        refused(&sandbox, || {
            sandbox.spec(&["interview", name, "--goal", "Add a cache", "--yes"])
        });
    }
}

#[test]
fn a_configured_folder_cannot_leave_the_project() {
    let sandbox = project();
    symlink("../home", sandbox.root.join("link")).unwrap();
    let absolute = sandbox.home.to_str().unwrap();
    for folder in [
        "../home",
        "a/../../home",
        absolute,
        ".git/hooks",
        "link",
        "link/deeper",
    ] {
        println!("{folder}");
        sandbox.write(".specrc.toml", format!("specs_dirs = [{folder:?}]\n"));
        refused(&sandbox, || interview(&sandbox));
    }
}

#[test]
fn a_link_cannot_leave_the_project() {
    for link in ["specs", "specs/limit", FILE] {
        for target in [
            "../home",
            "../home/missing",
            "../home/.gitconfig",
            ".git/config",
            link,
        ] {
            println!("{link} -> {target}");
            let sandbox = project();
            let at = sandbox.root.join(link);
            fs::create_dir_all(at.parent().unwrap()).unwrap();
            symlink(sandbox.root.join(target), at).unwrap();
            refused(&sandbox, || interview(&sandbox));
        }
    }
}

#[test]
fn nothing_is_read_through_a_link_that_leaves_the_project() {
    let sandbox = project();
    sandbox.write(
        "../home/private.md",
        "## Original Goal\n\nPRIVATE\n\n- FR-1: PRIVATE TBD `src/login.py`\n",
    );
    sandbox.write("specs/other/spec.md", "# Other\n");
    for link in ["specs/other/.progress.md", "specs/other/requirements.md"] {
        symlink(sandbox.home.join("private.md"), sandbox.root.join(link)).unwrap();
    }
    for command in [
        "list",
        "show other",
        "check",
        "diff HEAD",
        "why src/login.py",
    ] {
        let output = sandbox.spec(&Vec::from_iter(command.split(' ')));
        assert!(
            !output.to_string().contains("PRIVATE"),
            "{command}: {output}"
        );
    }
}

#[test]
fn a_link_inside_the_project_is_followed() {
    let sandbox = project();
    sandbox.write("docs/plans/README.md", "");
    symlink("docs/plans", sandbox.root.join("specs")).unwrap();
    sandbox.commit_all("Link");
    interview(&sandbox).expect(0);
    assert!(
        sandbox
            .read("docs/plans/limit/.progress.md")
            .contains("confirmed")
    );
    assert_eq!(
        (phases(&sandbox).len(), status(&sandbox)),
        (3, String::new())
    );
}

#[test]
fn specs_in_a_repository_of_their_own_are_saved_and_not_committed() {
    let sandbox = project();
    sandbox.git(&["init", "-q", "specs"]);
    interview(&sandbox)
        .expect(0)
        .says("a repository of its own");
    assert!(phases(&sandbox).is_empty() && sandbox.read(FILE).contains("confirmed"));
}

#[test]
fn names_in_any_script_are_committed() {
    let sandbox = project();
    for name in ["ログイン制限", "größe"] {
        sandbox
            .spec(&["interview", name, "--goal", "Add a cache", "--yes"])
            .expect(0);
        sandbox.git(&["show", &format!("HEAD:specs/{name}/.progress.md")]);
    }
}

/// Elsewhere the file system itself takes the two for one.
#[test]
#[cfg(target_os = "linux")]
fn a_name_cannot_differ_from_another_in_case_alone() {
    let sandbox = project();
    interview(&sandbox).expect(0);
    refused(&sandbox, || {
        let args = ["interview", "Limit", "--goal", "Add a cache", "--yes"];
        sandbox.spec(&args).says("Did you mean `limit`?")
    });
}
