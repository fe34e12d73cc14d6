//! The code moves on, and `spec check` says which facts and paths it left behind.

use crate::findings::{NONE, progress};
use crate::sandbox::Sandbox;

const PROGRESS: &str = "specs/login/.progress.md";
const DESIGN: &str = "specs/login/design.md";

fn shop() -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write("requirements.txt", "Django==5.1\n");
    sandbox.write("shop/views.py", "def login(request):\n    return None\n");
    sandbox.write("shop/limits.py", "def throttle(view):\n    return view\n");
    let lines = "- Place: In `shop/views.py` <!-- limit.place assumed -->\n\n**Codebase facts:**\n\n\
        - Framework: Django (`requirements.txt:1`)\n- Test framework: none found\n\
        - Related code: `shop/views.py:1`, `shop/limits.py:1`\n\
        - Rate limiting exists: `shop/limits.py:1` <!-- fact terms=\"rate limit,throttle\" -->\n\
        - Cache: Redis <!-- fact corrected -->\n- Database: Our own store";
    sandbox.write(PROGRESS, progress(lines));
    let design = "# Design\r\n\r\n<!-- spec-ignore stale-document -->\r\n<!-- spec v1 basis=0 -->\r\n\r\n## Files to change\r\n\r\n\
        - `shop/views.py`: see [the view](../../shop/views.py#L1), not `old/shop/views.pyc`\r\n- `shop/lockout.py` (new)\r\n";
    sandbox.write(DESIGN, design);
    sandbox.commit_all("Start");
    sandbox
}

#[test]
fn a_moved_line_and_a_filled_gap_are_no_drift() {
    let sandbox = shop();
    assert_eq!(sandbox.findings(&[]), NONE);
    sandbox.write("requirements.txt", "pytest\n\nDjango==5.2\n");
    sandbox.replace("shop/limits.py", "def", "\n\ndef");
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn a_fact_that_is_no_longer_found_is_stale_and_can_be_fixed() {
    let sandbox = shop();
    sandbox.write("requirements.txt", "Flask==3.0\n");
    sandbox.write("shop/limits.py", "LIMIT = 1\n");
    assert_eq!(
        sandbox.findings(&[]),
        [17, 20].map(|line| format!("stale-fact {PROGRESS}:{line}"))
    );
    sandbox
        .spec(&["check"])
        .says("Django is no longer found, but Flask is");
    let expected = sandbox.read(PROGRESS).replace("Django", "Flask");
    let expected: String = expected
        .split_inclusive('\n')
        .filter(|line| !line.contains("exists"))
        .collect();
    sandbox
        .spec(&["check", "--fix", "--strict"])
        .expect(0)
        .says("Fixed");
    assert_eq!(sandbox.read(PROGRESS), expected);
}

#[test]
fn a_renamed_file_is_reported_with_its_new_name_and_followed() {
    let sandbox = shop();
    let before = [PROGRESS, DESIGN].map(|path| sandbox.read(path));
    sandbox.git(&["mv", "shop/views.py", "shop/pages.py"]);
    sandbox
        .spec(&["check"])
        .says("`shop/views.py` was renamed to `shop/pages.py`");
    sandbox.commit_all("Rename once");
    sandbox.git(&["mv", "shop/pages.py", "shop/auth.py"]);
    sandbox.commit_all("Rename twice");
    sandbox
        .spec(&["check"])
        .says("renamed to `shop/auth.py`")
        .says("1 warning");
    sandbox.spec(&["check", "--fix", "--strict"]).expect(0);
    let moved = |text: &str| {
        text.replace("views.py", "auth.py")
            .replace("auth.pyc", "views.pyc")
    };
    assert_eq!(sandbox.read(DESIGN), moved(&before[1]));
    assert_eq!(sandbox.read(PROGRESS), moved(&before[0]));
}

#[test]
fn a_deleted_file_is_missing_and_a_planned_one_is_not() {
    let sandbox = shop();
    sandbox.replace(DESIGN, " (new)", "");
    assert_eq!(sandbox.findings(&[]), [format!("missing-path {DESIGN}:9")]);
    sandbox.git(&["checkout", "-q", "."]);
    sandbox.git(&["rm", "-q", "shop/limits.py"]);
    let expected = [
        format!("missing-path {PROGRESS}:19"),
        format!("stale-fact {PROGRESS}:20"),
    ];
    assert_eq!(sandbox.findings(&[]), expected);
    sandbox.spec(&["check", "--fix", "--strict"]).expect(0);
    assert!(
        sandbox
            .read(PROGRESS)
            .contains("- Related code: `shop/views.py:1`\n- Cache")
    );
}

#[test]
fn another_tools_mention_is_missing_once_the_file_leaves_it_behind() {
    let sandbox = Sandbox::repo();
    for name in ["early", "cited", "doomed", "kept"] {
        sandbox.write(&format!("src/{name}.ts"), name);
    }
    sandbox.commit_all("Start");
    sandbox.git(&["rm", "-q", "src/early.ts"]);
    sandbox.commit_all("Before the spec");
    let plan = "- [ ] T1 Extend src/cited.ts\n- [ ] T2 Delete `src/doomed.ts`\n\
        - [ ] T3 Create `src/next.ts` like `src/early.ts`\n- [ ] T4 Read `~/.tool/settings.json`\n";
    sandbox.write("specs/a/tasks.md", plan);
    sandbox.write(
        "openspec/specs/b/spec.md",
        "### Requirement: B\n\nIt SHALL live in `src/never.ts`.\n",
    );
    sandbox.commit_all("Plan");
    sandbox.git(&["rm", "-q", "src/cited.ts", "src/doomed.ts"]);
    sandbox.commit_all("After the spec");
    assert_eq!(
        sandbox.findings(&[]),
        [
            "missing-path openspec/specs/b/spec.md:3",
            "missing-path specs/a/tasks.md:1"
        ]
    );
}

#[test]
fn a_closed_spec_has_no_drift() {
    let sandbox = shop();
    sandbox.git(&["rm", "-rq", "shop", "requirements.txt"]);
    assert!(!sandbox.findings(&[]).is_empty());
    sandbox.replace(
        PROGRESS,
        "# Progress\n",
        "# Progress\n\n<!-- spec v1 done -->\n",
    );
    assert_eq!(sandbox.findings(&[]), NONE);
}

#[test]
fn a_change_is_told_only_of_the_drift_that_it_causes() {
    let sandbox = shop();
    sandbox.replace(PROGRESS, "Our own store", "TBD");
    sandbox.git(&["rm", "-q", "shop/limits.py"]);
    sandbox.commit_all("Older drift");
    sandbox.git(&["checkout", "-qb", "topic"]);
    sandbox.write("README.md", "Hello\n");
    for scope in [&["--staged"][..], &["--base", "main"]] {
        sandbox.git(&["checkout", "-q", "HEAD", "requirements.txt"]);
        sandbox.git(&["add", "-A"]);
        sandbox
            .spec(&[&["check"], scope].concat())
            .says("Checked 0 specs");
        sandbox.write("requirements.txt", "Flask\n");
        sandbox.git(&["add", "-A"]);
        assert_eq!(
            sandbox.findings(scope),
            [format!("stale-fact {PROGRESS}:17")]
        );
    }
}

#[test]
fn staged_facts_are_probed_in_the_index() {
    let sandbox = shop();
    for (staged, saved, findings) in [("Flask\n", "Django\n", 1), ("Django\n", "Flask\n", 0)] {
        sandbox.write("requirements.txt", staged);
        sandbox.git(&["add", "-A"]);
        sandbox.write("requirements.txt", saved);
        assert_eq!(sandbox.findings(&["--staged"]).len(), findings);
    }
}

#[test]
fn the_hooks_cache_follows_the_specs_and_may_be_lost() {
    let sandbox = shop();
    let checked = || {
        sandbox.git(&["rm", "-q", "shop/views.py"]);
        let report = sandbox.spec(&["check", "--staged", "--json"]).json();
        sandbox.git(&["reset", "-q", "--hard"]);
        report["checked"].as_u64().unwrap()
    };
    assert_eq!(checked(), 1);
    sandbox.write("specs/second/design.md", "Extend `shop/views.py`.\n");
    sandbox.commit_all("Add a spec");
    assert_eq!(checked(), 2);
    sandbox.git(&["rm", "-rq", "specs/login"]);
    sandbox.commit_all("Drop a spec");
    assert_eq!(checked(), 1);
    let cache = std::fs::read_dir(sandbox.root.join(".git/spec"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    std::fs::write(cache.path(), b"\xFF damaged").unwrap();
    assert_eq!(checked(), 1);
}

#[test]
fn what_history_said_is_not_trusted_past_its_commit() {
    let sandbox = Sandbox::repo();
    sandbox.write("src/a.py", "LIMIT = 10\n");
    sandbox.write("specs/a/design.md", "Reuse `src/a.py`.\n");
    sandbox.commit_all("Plan");
    sandbox.git(&["mv", "src/a.py", "src/b.py"]);
    sandbox.commit_all("Move");
    for _ in 0..2 {
        sandbox.spec(&["check"]).says("renamed to `src/b.py`");
    }
    sandbox.git(&["mv", "src/b.py", "src/c.py"]);
    sandbox.spec(&["check"]).says("renamed to `src/c.py`");
    sandbox.git(&["reset", "--hard", "HEAD~"]);
    sandbox.git(&["rm", "src/a.py"]);
    sandbox.commit_all("Delete");
    sandbox.spec(&["check"]).says("`src/a.py` is gone");
    sandbox.write(".git/spec/departures", "{\"head\": ");
    sandbox.spec(&["check"]).says("`src/a.py` is gone");
}

#[test]
fn what_the_interview_writes_checks_clean_and_can_be_fixed() {
    let sandbox = shop();
    sandbox.git(&["rm", "-r", "specs"]);
    sandbox.write(".github/workflows/ci.yml", "on: push\n");
    sandbox.commit_all("Add CI");
    sandbox.git(&["checkout", "-b", "limit"]);
    sandbox.spec(&["hook", "install"]).expect(0);
    let goal = "Add rate limiting to the login view";
    sandbox
        .spec(&["interview", "limit", "--yes", "--goal", goal])
        .expect(0);
    for _ in 0..4 {
        sandbox.spec(&["interview", "limit", "--yes"]).expect(0);
    }
    let faults = || {
        let mut findings = sandbox.findings(&[]);
        findings.retain(|finding| !finding.starts_with("open-question"));
        findings
    };
    assert_eq!(faults(), NONE);
    let whole = || {
        [".progress", "research", "requirements", "design", "tasks"]
            .map(|name| sandbox.read(&format!("specs/limit/{name}.md")))
            .concat()
    };
    assert!(whole().contains("shop/limits.py") && whole().contains("GitHub Actions (`"));

    sandbox.git(&["mv", "shop/limits.py", "shop/throttle.py"]);
    sandbox.git(&["rm", "-r", ".github"]);
    assert_eq!(faults().len(), 2);
    sandbox.spec(&["check", "--fix"]).expect(0);
    assert_eq!(faults(), NONE);
    assert!(
        !whole().contains("shop/limits.py") && !whole().contains("GitHub Actions (`"),
        "{}",
        whole()
    );
}

#[test]
fn a_file_that_a_decision_removes_is_not_missing() {
    let sandbox = shop();
    let lines = "- Clean-up: Delete the old `shop/limits.py`\n- Place: `shop/views.py`, and note what must move\n\n\
        **Summary:** Follow `shop/views.py`.";
    sandbox.write(PROGRESS, progress(lines));
    sandbox.git(&["rm", "shop/limits.py", "shop/views.py", DESIGN]);
    assert_eq!(
        sandbox.findings(&[]),
        [format!("missing-path {PROGRESS}:14")]
    );
    sandbox.git(&["checkout", "HEAD", "--", "shop/views.py"]);
    sandbox.git(&["mv", "shop/views.py", "shop/pages.py"]);
    sandbox.spec(&["check", "--fix"]).expect(0);
    assert_eq!(sandbox.read(PROGRESS).matches("shop/pages.py").count(), 2);
}
