//! git2 and the `git` program must give the same answers, so each set-up is asked the same.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{Change, ChangeKind, Repo, Snapshot};

fn shell(folder: &Path, script: &str) {
    let output = Command::new("sh")
        .args(["-ec", script])
        .current_dir(folder)
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"].map(|name| (name, "test")))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

const HISTORY: &str = "
    mkdir -p app/a[b] other; seq 100 >app/old; echo 1 >app/a[b]/x; echo 2 >app/moved; echo 3 >other/y
    git add .; git commit -qm one; git switch -qc topic
    git mv app/old app/new; git commit -qm two";

const WORK: &str = "
    echo staged >app/a[b]/x; git add app; echo saved >app/a[b]/x
    mv app/moved app/there; echo new >app/untracked";

fn change(path: &str, kind: ChangeKind) -> Change {
    let path = path.to_owned();
    Change { path, kind }
}

fn renamed(from: &str, to: &str) -> Change {
    let from = from.to_owned();
    change(to, ChangeKind::Renamed { from })
}

#[test]
fn every_kind_of_repository_reads_the_same() {
    let partial = "git config uploadpack.allowFilter true; mv .git ../source; rm -r app other
        git clone -q --filter=tree:0 \"file://$PWD/../source\" .; git remote set-head origin -d";
    for (init, then) in [
        ("", ""),
        ("--ref-format=reftable", ""),
        ("--object-format=sha256", ""),
        ("", "git update-index --split-index"),
        ("", "git sparse-checkout set --sparse-index app"),
        ("", partial),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().join("top");
        fs::create_dir(&top).unwrap();
        shell(
            &top,
            &format!("git init -qb main {init}{HISTORY}\n{then}{WORK}"),
        );
        println!("{init}{then}");
        reads_right(&Repo::open(&top.join("app")).unwrap());
    }
}

fn reads_right(repo: &Repo) {
    use Snapshot::{Commit, Empty, Index, WorkTree};
    assert_eq!(repo.branch().unwrap(), "topic");
    assert_eq!(repo.default_branch().unwrap(), "main");
    assert!(repo.resolve("--all").is_err() && repo.resolve("nope").is_err());
    let (main, head) = (repo.resolve("main").unwrap(), repo.head().unwrap());
    assert_eq!(repo.merge_base(&main, &head).unwrap(), main);
    let (main, head) = (Commit(main), Commit(head));
    assert_eq!(repo.changes(&main, &head).unwrap(), [renamed("old", "new")]);
    assert_eq!(repo.files(&main, "").unwrap(), ["a[b]/x", "moved", "old"]);
    for (at, text) in [(&main, "1\n"), (&Index, "staged\n"), (&WorkTree, "saved\n")] {
        assert_eq!(repo.read(at, "a[b]/x").unwrap().unwrap(), text.as_bytes());
        assert_eq!(repo.files(at, "a[b]").unwrap(), ["a[b]/x"]);
        for absent in ["a[b]", "nope", "a[b]/x/y", "../../up", ""] {
            assert_eq!(repo.read(at, absent).unwrap(), None);
        }
    }
    let edited = change("a[b]/x", ChangeKind::Modified);
    assert_eq!(
        repo.changes(&head, &Index).unwrap(),
        std::slice::from_ref(&edited)
    );
    let untracked = change("untracked", ChangeKind::Added);
    assert_eq!(
        repo.changes(&head, &WorkTree).unwrap(),
        [edited, renamed("moved", "there"), untracked]
    );
    assert_eq!(repo.changes(&Empty, &Index).unwrap().len(), 3);
    let pending = || repo.changes(&head, &WorkTree);
    let exists = |path: &str| repo.root.join(path).exists();
    let fates = repo
        .fates(&["old", "moved", "nope"].into(), pending, exists)
        .unwrap();
    assert_eq!(fates["old"].moved_to.as_deref(), Some("new"));
    assert_eq!(fates["moved"].moved_to.as_deref(), Some("there"));
    assert_eq!(fates.get("nope"), None);
    assert!(repo.is_modified("a[b]/x") && repo.is_modified("untracked"));
    assert!(!repo.is_modified("new"));
}
