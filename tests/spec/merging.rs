//! Two branches that revise one spec, and `spec resolve`.

use crate::sandbox::{Output, Sandbox};

const PROGRESS: &str = "specs/a/.progress.md";
const REQUIREMENTS: &str = "specs/a/requirements.md";
const TASKS: &str = "specs/a/tasks.md";

/// Every stage is confirmed, so that asking for one only writes its document.
fn specified() -> Sandbox {
    let sandbox = Sandbox::repo();
    let topics = ["Store", "Rate", "Key", "Reply", "Log"].map(|it| format!("- {it}: first {it}\n"));
    let stages = ["Research", "Requirements", "Design", "Tasks"];
    let later = stages.map(|it| format!("\n### {it} Interview\n\n<!-- spec v1 confirmed -->\n"));
    let start = "# Progress: a\n\n## Original Goal\n\nLimit logins\n\n## Interview Responses\n\n\
                 ### Goal Interview\n\n<!-- spec v1 confirmed -->\n\n";
    sandbox.write(
        PROGRESS,
        [start, &topics.concat(), &later.concat()].concat(),
    );
    let template = |title: &str, item: &str| {
        format!(
            "{{# format = 1 #}}\n# {title}\n\n{{% for it in decisions %}}\n{item} {{{{ tag(it.key) }}}}\n{{% endfor %}}\n"
        )
    };
    let requirement = "- **{{ id('FR-', it.key) }}** {{ it.topic }} is {{ it.answer }}.";
    let task = "- [ ] {{ id('1.', it.key, 'Build ' ~ it.answer) }} Build {{ it.answer }}";
    sandbox.write(
        ".spec/documents/requirements.md",
        template("Requirements", requirement),
    );
    sandbox.write(".spec/documents/tasks.md", template("Tasks", task));
    sandbox.commit_all("Start");
    stages
        .iter()
        .for_each(|it| update(&sandbox, &it.to_lowercase()));
    sandbox
}

fn update(sandbox: &Sandbox, stage: &str) {
    sandbox
        .spec(&["interview", "a", "--stage", stage])
        .expect(0);
}

fn record(sandbox: &Sandbox, line: &str) {
    sandbox
        .spec(&["interview", "a", "--stage", "goal", "--record", line])
        .expect(0);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

fn edit(sandbox: &Sandbox, path: &str, old: &str, new: &str) {
    let text = sandbox.read(path);
    assert!(text.contains(old), "no {old:?} in\n{text}");
    sandbox.write(path, text.replacen(old, new, 1));
}

/// Does `theirs` on the branch `other`, then `ours` on main.
fn diverge(sandbox: &Sandbox, ours: impl Fn(), theirs: impl Fn()) {
    sandbox.git(&["switch", "-qc", "other"]);
    theirs();
    sandbox.commit_all("Theirs");
    sandbox.git(&["switch", "-q", "main"]);
    ours();
    sandbox.commit_all("Ours");
}

fn git(sandbox: &Sandbox, args: &[&str]) -> Output {
    Output::of(sandbox.command("git").args(args), "")
}

fn is_stale(sandbox: &Sandbox) -> bool {
    let report = sandbox.spec(&["check", "--json"]);
    report.json();
    report.stdout.contains("stale-document")
}

fn two_records() -> Sandbox {
    let sandbox = specified();
    diverge(
        &sandbox,
        || record(&sandbox, "Owner: Ann"),
        || record(&sandbox, "Alerts: by mail"),
    );
    sandbox
}

fn two_answers() -> Sandbox {
    let sandbox = specified();
    diverge(
        &sandbox,
        || record(&sandbox, "Rate: ten"),
        || record(&sandbox, "Rate: twenty"),
    );
    git(&sandbox, &["merge", "other"]).expect(1);
    sandbox
}

#[test]
fn branches_that_change_different_decisions_merge_cleanly_and_stay_up_to_date() {
    let sandbox = specified();
    let ours = || {
        ["Store: Redis", "Store: SQL", "Store: memory"]
            .iter()
            .for_each(|it| record(&sandbox, it))
    };
    diverge(&sandbox, ours, || record(&sandbox, "Reply: 429"));
    git(&sandbox, &["merge", "other"]).expect(0);
    let requirements = sandbox.read(REQUIREMENTS);
    assert!(
        requirements.contains("**FR-1** Store is memory")
            && requirements.contains("**FR-4** Reply is 429")
    );
    assert!(!is_stale(&sandbox));
    edit(&sandbox, PROGRESS, "first Key", "the address");
    assert!(is_stale(&sandbox));
}

#[test]
fn so_do_hand_edits_whether_or_not_they_were_committed_before_the_update() {
    let sandbox = specified();
    let ours = || {
        edit(&sandbox, PROGRESS, "first Store", "Redis");
        update(&sandbox, "tasks");
    };
    diverge(&sandbox, ours, || {
        edit(&sandbox, PROGRESS, "first Reply", "429");
        sandbox.commit_all("Edit");
        update(&sandbox, "tasks");
    });
    git(&sandbox, &["merge", "other"]).expect(0);
    assert!(!is_stale(&sandbox));
}

#[test]
fn deleting_a_recorded_decision_by_hand_makes_its_documents_stale() {
    let sandbox = specified();
    record(&sandbox, "Owner: Ann");
    let text = sandbox.read(PROGRESS);
    let line = text.lines().find(|line| line.contains("Owner")).unwrap();
    edit(&sandbox, PROGRESS, &format!("{line}\n"), "");
    assert!(is_stale(&sandbox));
    update(&sandbox, "tasks");
    assert!(!is_stale(&sandbox) && !sandbox.read(REQUIREMENTS).contains("Ann"));
}

#[test]
fn two_uncommitted_revisions_still_owe_a_commit() {
    let sandbox = specified();
    for line in ["Store: Redis", "Rate: ten"] {
        sandbox
            .spec(&[
                "interview",
                "a",
                "--stage",
                "goal",
                "--record",
                line,
                "--no-commit",
            ])
            .expect(0);
    }
    update(&sandbox, "goal");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn clashing_ids_get_new_numbers_in_a_file_that_git_merged_too() {
    let sandbox = specified();
    let ours = || {
        record(&sandbox, "Owner: Ann");
        edit(&sandbox, TASKS, "[ ] 1.5", "[x] 1.5");
    };
    diverge(&sandbox, ours, || {
        record(&sandbox, "Alerts: by mail");
        sandbox.write("specs/a/notes.md", "Ask about FR-6, and not FR-5.\n");
    });
    git(&sandbox, &["merge", "other"]).expect(1);
    let index = sandbox.git(&["ls-files", "--stage"]);
    sandbox
        .spec(&["resolve"])
        .expect(0)
        .says("FR-6 in theirs is now FR-7");
    let all = [PROGRESS, REQUIREMENTS, TASKS, "specs/a/notes.md"].map(|it| sandbox.read(it));
    for line in [
        "- Owner: Ann",
        "- Alerts: by mail",
        "**FR-6** Owner",
        "**FR-7** Alerts",
        "[x] 1.5",
        "1.7 Build by mail",
        "about FR-7, and not FR-5",
    ] {
        assert!(
            all.concat().contains(line),
            "no {line} in\n{}",
            all.concat()
        );
    }
    assert_eq!(sandbox.git(&["ls-files", "--stage"]), index);
    sandbox.spec(&["resolve"]).expect(0);
    assert_eq!(
        [PROGRESS, REQUIREMENTS, TASKS, "specs/a/notes.md"].map(|it| sandbox.read(it)),
        all
    );

    sandbox.commit_all("Merge");
    assert!(!is_stale(&sandbox));
    record(&sandbox, "Alerts: by text");
    assert!(
        sandbox
            .read(REQUIREMENTS)
            .contains("**FR-7** Alerts is by text")
    );
}

#[test]
fn the_default_branch_keeps_its_ids_in_a_merge_and_in_a_rebase() {
    for command in ["merge", "rebase"] {
        let sandbox = two_records();
        sandbox.git(&["switch", "-q", "other"]);
        git(&sandbox, &[command, "main"]).expect(1);
        sandbox.spec(&["resolve"]).expect(0);
        assert!(
            sandbox.read(REQUIREMENTS).contains("**FR-6** Owner"),
            "{command}"
        );
    }
}

#[test]
fn a_disagreement_is_asked_once_and_the_documents_follow_the_answer() {
    let sandbox = two_answers();
    sandbox
        .spec(&["resolve"])
        .expect(1)
        .says("1 item is still between conflict markers");
    let run = sandbox
        .spec_with(&["resolve"], "what\nb\n")
        .expect(0)
        .says("Give one of the letters");
    assert_eq!(run.stdout.matches("Which stays?").count(), 1, "{run}");
    let all = [PROGRESS, REQUIREMENTS, TASKS]
        .map(|it| sandbox.read(it))
        .concat();
    assert!(
        all.matches("twenty").count() == 3 && !all.contains(" ten"),
        "{all}"
    );
    update(&sandbox, "tasks");
    assert!(!is_stale(&sandbox));
}

#[test]
fn line_ends_are_kept() {
    let sandbox = two_records();
    sandbox.git(&["config", "core.autocrlf", "true"]);
    git(&sandbox, &["merge", "other"]).expect(1);
    sandbox.spec(&["resolve"]).expect(0);
    let text = sandbox.read(PROGRESS);
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[test]
fn with_no_merge_under_way_it_says_so() {
    specified()
        .spec(&["resolve"])
        .expect(2)
        .says("no merge is under way");
    Sandbox::folder()
        .spec(&["resolve"])
        .expect(2)
        .says("repository");
}

#[test]
fn a_file_that_one_side_deleted_is_left() {
    let sandbox = specified();
    diverge(
        &sandbox,
        || record(&sandbox, "Owner: Ann"),
        || drop(sandbox.git(&["rm", "-q", TASKS])),
    );
    git(&sandbox, &["merge", "other"]).expect(1);
    let before = sandbox.read(TASKS);
    sandbox
        .spec(&["resolve"])
        .expect(1)
        .says("theirs deleted it and ours changed it");
    assert_eq!(sandbox.read(TASKS), before);
}

#[test]
fn a_file_that_someone_began_to_merge_is_left() {
    for (old, new, found) in [
        ("=======\n", "", "has lost one of its markers"),
        ("<<<<<<< HEAD\n", "", "has lost one of its markers"),
        (
            "Rate: ten",
            "Rate: fifteen",
            "was edited after git wrote it",
        ),
        ("- Log: first Log\n", "", "was edited after git wrote it"),
    ] {
        let sandbox = two_answers();
        edit(&sandbox, PROGRESS, old, new);
        let before = sandbox.read(PROGRESS);
        sandbox.spec_with(&["resolve"], "a\n").expect(1).says(found);
        assert_eq!(sandbox.read(PROGRESS), before);
    }
}

const NOTES: &str = "specs/a/notes.md";

fn has_all(sandbox: &Sandbox, path: &str, lines: &[&str]) {
    let text = sandbox.read(path);
    for line in lines {
        assert!(text.contains(line), "no {line:?} in\n{text}");
    }
}

/// Both sides add FR-6 and task 1.6, and theirs cites its own in a file of notes.
fn two_records_and(notes: &str) -> Sandbox {
    let sandbox = specified();
    let theirs = || {
        record(&sandbox, "Alerts: by mail");
        sandbox.write(NOTES, notes);
    };
    diverge(&sandbox, || record(&sandbox, "Owner: Ann"), theirs);
    sandbox
}

#[test]
fn new_ids_carry_over_to_the_later_commits_of_a_rebase() {
    let sandbox = specified();
    let theirs = || {
        record(&sandbox, "Alerts: by mail");
        record(&sandbox, "Burst: five");
        edit(&sandbox, TASKS, "[ ] 1.6", "[x] 1.6");
        sandbox.write(NOTES, "FR-6 needs a review.\n");
    };
    diverge(&sandbox, || record(&sandbox, "Owner: Ann"), theirs);
    sandbox.git(&["switch", "-q", "other"]);
    git(&sandbox, &["rebase", "main"]).expect(1);
    for code in [1, 1, 0] {
        let run = sandbox.spec(&["resolve"]).expect(0).says("A later commit");
        assert!(!run.stdout.contains("Check  "), "{run}");
        sandbox.git(&["add", "-A"]);
        git(
            &sandbox,
            &["-c", "core.editor=true", "rebase", "--continue"],
        )
        .expect(code);
    }
    has_all(
        &sandbox,
        TASKS,
        &[
            "[ ] 1.6 Build Ann",
            "[x] 1.7 Build by mail",
            "[ ] 1.8 Build five",
        ],
    );
    assert_eq!(sandbox.read(TASKS).matches("Build").count(), 8);
    has_all(
        &sandbox,
        REQUIREMENTS,
        &["**FR-6** Owner", "**FR-7** Alerts", "**FR-8** Burst"],
    );
    has_all(&sandbox, NOTES, &["FR-7 needs"]);
    assert!(!is_stale(&sandbox));
}

#[test]
fn citations_wait_for_a_file_that_is_half_merged() {
    let sandbox = two_records_and("See FR-6.\n");
    git(&sandbox, &["merge", "other"]).expect(1);
    edit(&sandbox, REQUIREMENTS, "=======\n", "");
    sandbox
        .spec(&["resolve"])
        .expect(1)
        .says("its ids depend on");
    sandbox.git(&["checkout", "--merge", REQUIREMENTS]);
    sandbox.spec(&["resolve"]).expect(0);
    has_all(&sandbox, NOTES, &["See FR-7."]);
}

#[test]
fn citations_follow_a_file_that_was_merged_by_hand() {
    for (added, cited, is_gone) in [
        ("- **FR-20** Alerts is by mail.\n", "See FR-20.", false),
        ("", "See FR-7.", true),
    ] {
        let sandbox = two_records_and("See FR-6.\n");
        git(&sandbox, &["merge", "other"]).expect(1);
        sandbox.git(&["checkout", "--ours", REQUIREMENTS]);
        edit(
            &sandbox,
            REQUIREMENTS,
            "is Ann.\n",
            &format!("is Ann.\n{added}"),
        );
        for _ in 0..2 {
            let run = sandbox.spec(&["resolve"]).expect(0);
            assert_eq!(
                run.stdout.contains("notes.md:1: it cites FR-7"),
                is_gone,
                "{run}"
            );
            has_all(&sandbox, NOTES, &[cited]);
        }
    }
}

#[test]
fn an_old_id_in_a_file_that_was_merged_by_hand_is_named() {
    let sandbox = two_records_and("See FR-6.\n");
    git(&sandbox, &["merge", "other"]).expect(1);
    edit(&sandbox, NOTES, "\n", "\nAnd ask Ann.\n");
    sandbox
        .spec(&["resolve"])
        .expect(0)
        .says("notes.md:1: FR-6 was left");
}

#[test]
fn a_mention_is_renumbered_if_it_is_certain_and_else_named() {
    for merge in [&["merge", "other"][..], &["merge", "--squash", "other"]] {
        let sandbox = two_records_and("Tasks 1.5 and 1.6 build FR-6.\n\nShip after 1.6.\n");
        git(&sandbox, merge).expect(1);
        let run = sandbox
            .spec(&["resolve"])
            .expect(0)
            .says("notes.md:3: 1.6 was left");
        assert_eq!(run.stdout.matches("was left").count(), 1, "{run}");
        has_all(
            &sandbox,
            NOTES,
            &["Tasks 1.5 and 1.7 build FR-7.", "after 1.6"],
        );
    }
}

#[test]
fn a_sub_folder_is_merged_with_its_spec() {
    let (sandbox, later) = (specified(), "specs/a/phase-2/tasks.md");
    let side = |decision: &str, task: &str| {
        record(&sandbox, decision);
        sandbox.write(later, format!("- [ ] 3.1 {task} for FR-6\n"));
    };
    diverge(
        &sandbox,
        || side("Owner: Ann", "Ask"),
        || side("Alerts: by mail", "Send"),
    );
    git(&sandbox, &["merge", "other"]).expect(1);
    sandbox.spec(&["resolve"]).expect(0);
    assert_eq!(
        sandbox.read(later),
        "- [ ] 3.1 Ask for FR-6\n- [ ] 3.2 Send for FR-7\n"
    );
}
