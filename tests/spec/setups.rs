//! The interview, the hook, `check --staged` and `diff` in every way to set up a repository.

use crate::commits::{FILE, REQUIREMENTS, assert_committed, interview, phases, status};
use crate::sandbox::{Output, Sandbox};

/// `make FOLDER [OPTION]` makes a repository of two commits.
const PRELUDE: &str = r#"
make() (
  git init -q "$@"; cd "$1"; git config uploadpack.allowFilter true
  mkdir -p src far/away; echo 'def login(): pass' >src/login.py; echo far >far/away/file
  git add .; git commit -qm One
  echo 'def logout(): pass' >>src/login.py; git commit -qam Two
)
"#;

const GUARDED: &str = "\
# Progress: frozen

## Original Goal

Tidy the login code

## Interview Responses

### Goal Interview

- Scope: Names only

**Guards:**

- Never add: `FORBIDDEN`
";

fn shell(sandbox: &Sandbox, script: &str) -> Output {
    Output::of(sandbox.command("sh").args(["-ec", script]), "")
}

/// A sandbox whose root is where `script` ends up.
fn set_up(script: &str) -> Sandbox {
    let mut sandbox = Sandbox::folder();
    let output = shell(&sandbox, &format!("{PRELUDE}{script}\npwd -P")).expect(0);
    sandbox.root = output.stdout.lines().last().unwrap().into();
    sandbox
}

fn everything_works(sandbox: &Sandbox) {
    the_interview_and_diff_work(sandbox);
    the_hook_reads_what_is_being_committed(sandbox);
}

fn the_interview_and_diff_work(sandbox: &Sandbox) {
    sandbox.spec(&["hook", "install"]).expect(0);
    sandbox.git(&["tag", "before"]);
    sandbox.write("src/wip.py", "staged\n");
    sandbox.git(&["add", "src/wip.py"]);

    interview(sandbox).expect(0);
    assert_eq!(phases(sandbox), ["understand", "propose", "confirm"]);
    assert_committed(sandbox);
    assert!(status(sandbox).starts_with("A  ") && status(sandbox).lines().count() == 1);
    let changed = ["diff", "--name-only", "--relative", "before", "HEAD"];
    assert_eq!(sandbox.git(&changed).trim(), FILE);
    assert!(sandbox.read(FILE).contains("confirmed"));

    for range in ["before", "before..HEAD", "before...HEAD"] {
        let diff = sandbox.spec(&["diff", range, "--json"]).expect(0).json();
        assert_eq!(diff["specs"][0]["name"], "limit");
    }
    let diff = sandbox.spec(&["diff", "HEAD", "--json"]).expect(0).json();
    assert_eq!(diff["specs"], serde_json::json!([]));

    let requirements = ["interview", "limit", "--stage", "requirements", "--yes"];
    sandbox.spec(&requirements).expect(0);
    let changed = sandbox.git(&["diff", "--name-only", "--relative", "HEAD~", "HEAD"]);
    assert_eq!(changed, format!("{FILE}\n{REQUIREMENTS}\n"));
    assert_eq!(status(sandbox).lines().count(), 1);
}

fn the_hook_reads_what_is_being_committed(sandbox: &Sandbox) {
    let sound = sandbox.read(FILE);
    sandbox.write(
        FILE,
        format!("{sound}\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"),
    );
    sandbox.spec(&["check", "--staged"]).expect(0);
    for commit in [
        "git commit -am Broken",
        &format!("git commit -m Broken {FILE}"),
    ] {
        shell(sandbox, commit).expect(1).says("conflict-marker");
    }
    sandbox.git(&["add", "--sparse", FILE]);
    sandbox.write(FILE, sound);
    sandbox
        .spec(&["check", "--staged"])
        .expect(1)
        .says("conflict-marker");
    shell(sandbox, "git commit -am Sound").expect(0);

    sandbox.write("specs/frozen/.progress.md", GUARDED);
    sandbox.git(&["add", "--sparse", "specs"]);
    sandbox.git(&["commit", "-qm", "Plan"]);
    sandbox.git(&["switch", "-qc", "frozen"]);
    sandbox.write("src/login.py", "FORBIDDEN = 1\n");
    shell(sandbox, "git commit -am Work")
        .expect(1)
        .says("guard-broken");
}

macro_rules! set_ups {
    ($($name:ident: $script:expr,)*) => {$(
        #[test]
        fn $name() {
            everything_works(&set_up($script));
        }
    )*};
}

set_ups! {
    plain: "make a; cd a",
    linked_work_tree: "make a; git -C a worktree add -q ../b; cd b",
    work_tree_of_a_bare_repository: "make a; git clone -q --bare a b; git -C b worktree add -q ../c; cd c",
    separate_git_dir: "make a --separate-git-dir=elsewhere; cd a",
    submodule: "make a; make b; cd a; git -c protocol.file.allow=always submodule -q add ../b; cd b",
    project_below_the_top: "make a; cd a; mkdir 'app [1]'; git mv src app*; cd app*
        touch .specrc.toml; git add .; git commit -qm Move",
    detached_head: "make a; cd a; git switch -q --detach",
    shallow_clone: "make a; git clone -q --depth=1 \"file://$PWD/a\" b; cd b",
    blobless_clone: "make a; git clone -q --filter=blob:none \"file://$PWD/a\" b; cd b",
    treeless_clone: "make a; git clone -q --filter=tree:0 \"file://$PWD/a\" b; cd b",
    sparse_checkout: "make a; cd a; git sparse-checkout set src specs",
    sparse_index: "make a; cd a; git sparse-checkout set --sparse-index src specs",
    split_index: "make a; cd a; git config core.splitIndex true; git update-index --split-index",
    many_files: "make a; cd a; git config feature.manyFiles true; git update-index --index-version 4",
    reftable: "make a --ref-format=reftable; cd a",
    sha256: "make a --object-format=sha256; cd a",
    hooks_path: "make a; cd a; git config core.hooksPath .githooks; echo .githooks >.git/info/exclude",
    unusual_settings: "make a; cd a; git config color.ui always; git config diff.relative true
        git config diff.external false; git config diff.renames copies; git config core.abbrev 4
        git config status.showUntrackedFiles no; git config commit.verbose true",
}

#[test]
fn specs_outside_the_sparse_cone() {
    let sandbox = set_up("make a; cd a; git sparse-checkout set --sparse-index src");
    the_interview_and_diff_work(&sandbox);

    // Now git takes the spec off the disk, where it must not pass for a new one.
    sandbox.git(&["sparse-checkout", "reapply"]);
    let advice = "git sparse-checkout add specs/limit";
    interview(&sandbox).expect(2).says(advice);
    sandbox.spec(&["show", "limit"]).expect(2).says(advice);
    assert_eq!(sandbox.changes(&["HEAD"]), [""; 0]);
    shell(&sandbox, advice).expect(0);
    the_hook_reads_what_is_being_committed(&sandbox);
}

#[test]
fn a_clean_filter_sees_our_file() {
    let sandbox = set_up(
        "make a; cd a; echo '.progress.md filter=mark' >.git/info/attributes
        git config filter.mark.clean 'sed s/Progress:/Cleaned:/'",
    );
    interview(&sandbox).expect(0);
    assert_committed(&sandbox);
    assert!(
        sandbox
            .git(&["show", &format!("HEAD:{FILE}")])
            .contains("Cleaned:")
    );
}

#[test]
fn autocrlf() {
    let sandbox = set_up("make a; cd a; git config core.autocrlf true");
    everything_works(&sandbox);
    shell(&sandbox, "rm -r specs; git checkout -q .").expect(0);
    assert!(sandbox.read(FILE).contains("\r\n"));
    interview(&sandbox).expect(0);
    assert_eq!(phases(&sandbox).len(), 5);
    let diff = sandbox.spec(&["diff", "HEAD", "--json"]).expect(0).json();
    assert_eq!(diff["specs"], serde_json::json!([]));
}

#[test]
fn ssh_signing() {
    let sandbox = set_up(
        r#"make a; cd a; ssh-keygen -q -t ed25519 -N '' -f ~/key
        echo "test@example.com $(cat ~/key.pub)" >~/signers
        git config gpg.format ssh; git config gpg.ssh.allowedSignersFile ~/signers
        git config user.signingKey ~/key; git config commit.gpgSign true"#,
    );
    everything_works(&sandbox);
    let signed = sandbox.git(&["log", "--format=%G?", "--", FILE]);
    assert_eq!(signed, "G\n".repeat(5));
}

#[test]
fn an_identity_chosen_by_the_remote() {
    let sandbox = set_up(
        "make a; cd a; git remote add origin /company/a; git config -f ~/work user.name Worker
        git config --global 'includeIf.hasconfig:remote.*.url:/company/**.path' ~/work",
    );
    interview(&sandbox).expect(0);
    assert_eq!(sandbox.git(&["log", "-1", "--format=%an"]), "Worker\n");
}

#[test]
fn a_branch_without_commits() {
    let sandbox = Sandbox::repo();
    sandbox.spec(&["hook", "install"]).expect(0);
    sandbox.write("wip", "staged\n");
    sandbox.git(&["add", "wip"]);
    sandbox.spec(&["diff", "--staged"]).expect(0);
    interview(&sandbox).expect(0);
    assert_eq!(phases(&sandbox).len(), 3);
    assert_eq!(status(&sandbox), "A  wip\n");
}

#[test]
fn a_shallow_clone_without_the_merge_base_says_how_to_deepen_it() {
    let sandbox = set_up(
        "make a; git -C a switch -qc topic HEAD~; git -C a commit -q --allow-empty -m Topic
        git clone -q --depth=1 --no-single-branch \"file://$PWD/a\" b; cd b",
    );
    for args in [
        &["diff", "origin/main"][..],
        &["check", "--base", "origin/main"],
    ] {
        sandbox.spec(args).expect(2).says("git fetch --unshallow");
    }
    sandbox.git(&["fetch", "-q", "--unshallow"]);
    sandbox.spec(&["diff", "origin/main"]).expect(0);
}

#[test]
fn a_hook_may_change_folder_or_repository() {
    let sandbox = set_up("make a; make b; git -C a worktree add -q ../c; cd a");
    for (folder, hook, code) in [
        (".", "cd src; spec check --staged", 1),
        ("../c", "cd src; spec check --staged", 1),
        ("../c", "spec -C ../b check --staged", 0),
    ] {
        sandbox.script(".git/hooks/pre-commit", hook);
        sandbox.write(
            &format!("{folder}/{FILE}"),
            format!("{GUARDED}\n<<<<<<< a\n=======\n>>>>>>> b\n"),
        );
        shell(
            &sandbox,
            &format!("cd {folder}; git add .; git commit -m Broken"),
        )
        .expect(code);
    }
}
