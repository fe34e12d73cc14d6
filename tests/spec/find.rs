use std::fs;

use crate::sandbox::{Output, Sandbox};

fn shop() -> Sandbox {
    let sandbox = Sandbox::repo();
    for (path, text) in [
        (
            "shop/invoice.py",
            "import os\n\n\ndef export_invoices(rows):\n    return rows\n",
        ),
        (
            "shop/cart.py",
            "def total(items):\n    return sum(items)  # as on the invoice\n",
        ),
        ("shop/misc.py", "def helper():\n    pass\n"),
        (
            "tests/test_invoice.py",
            "def test_export_invoices():\n    export_invoices([])\n",
        ),
        (
            "docs/invoices.md",
            "# Export invoices\n\nExport invoices monthly.\n",
        ),
        (
            "vendor/invoice.py",
            "def export_invoices():\n    export_invoice()\n",
        ),
    ] {
        sandbox.write(path, text);
    }
    sandbox.commit_all("Start");
    sandbox
}

/// The shop, with a commit whose subject alone has the word "rounding".
fn shop_with_history() -> Sandbox {
    let sandbox = shop();
    sandbox.write("shop/misc.py", "def helper():\n    return 1\n");
    sandbox.commit_all("Correct the rounding");
    sandbox
}

fn paths(sandbox: &Sandbox, words: &str) -> Vec<String> {
    let json = sandbox.spec(&["find", "--json", words]).expect(0).json();
    let files = json["files"].as_array().unwrap().iter();
    files
        .map(|it| it["path"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn files_are_listed_with_their_best_line_and_their_tests() {
    insta::assert_snapshot!(shop().spec(&["find", "--limit", "1", "add", "invoice", "exporting"]), @r"
    shop/invoice.py:4
        def export_invoices(rows):

    May exist already: shop/invoice.py:4
    Nearest tests: tests/test_invoice.py
    --- exit 0
    ");
}

#[test]
fn tests_documents_and_vendored_copies_rank_below_the_source() {
    let found = paths(&shop(), "export invoices");
    assert_eq!(found[0], "shop/invoice.py");
    let position = |path| found.iter().position(|it| it == path).unwrap();
    assert!(position("tests/test_invoice.py") < position("vendor/invoice.py"));
    assert!(!found.contains(&"shop/misc.py".to_owned()));
}

#[test]
fn only_the_very_thing_asked_for_is_said_to_exist() {
    let sandbox = shop();
    sandbox.write("shop/page.py", "def log():\ndef invoke_tag():\n");
    sandbox.write("shop/user.py", "def blocked_tags():\n");
    for goal in [
        "Add logging",
        "Add ETag support",
        "Add tags to users",
        "Add another invoice export",
        "Add invoice export to PDF",
        "Add invoice reminders",
        "Fix invoice export",
    ] {
        let output = sandbox.spec(&["find", goal]).expect(0);
        assert!(!output.stdout.contains("exist"), "{goal}: {output}");
    }
}

#[test]
fn commit_subjects_count_but_only_heads_ancestors() {
    let sandbox = shop_with_history();
    assert_eq!(paths(&sandbox, "rounding"), ["shop/misc.py"]);
    sandbox.git(&["checkout", "-q", "--detach", "HEAD~"]);
    assert_eq!(paths(&sandbox, "rounding"), [""; 0]);
}

#[test]
fn the_history_cache_never_changes_a_result() {
    let sandbox = shop_with_history();
    let run = || {
        sandbox
            .spec(&["find", "--json", "rounding helper"])
            .expect(0)
            .to_string()
    };
    let cold = run();
    assert_eq!(run(), cold);
    let cache = sandbox.root.join(".git/spec/history-v1");
    let mut bytes = fs::read(&cache).unwrap();
    let at = bytes.windows(4).position(|it| it == b"misc").unwrap();
    bytes[at..at + 4].copy_from_slice(b"cart");
    for damaged in [&bytes[..], &bytes[..5]] {
        fs::write(&cache, damaged).unwrap();
        assert_eq!(run(), cold);
    }
    fs::remove_dir_all(cache.parent().unwrap()).unwrap();
    sandbox.write(".git/spec", "a file in the folder's place");
    assert_eq!(run(), cold);
}

#[test]
fn history_is_read_in_every_kind_of_repository() {
    let sandbox = shop_with_history();
    let find = |folder| {
        sandbox
            .spec(&["-C", folder, "find", "--json", "rounding helper"])
            .expect(0)
            .stdout
    };
    let expected = find(".");
    let origin = format!("file://{}", sandbox.root.display());
    sandbox.git(&["clone", "-q", "--depth=2", &origin, "../shallow"]);
    assert_eq!(find("../shallow"), expected);
    sandbox.git(&["clone", "-q", "--depth=1", &origin, "../tip"]);
    assert!(find("../tip").contains("shop/misc.py"));

    // git2 cannot open this one, so the git program is asked.
    let stream = sandbox.git(&["fast-export", "main"]);
    sandbox.git(&["init", "-q", "--object-format=sha256", "../long"]);
    let mut import = sandbox.command("git");
    Output::of(import.args(["-C", "../long", "fast-import"]), &stream).expect(0);
    sandbox.git(&["-C", "../long", "reset", "-q", "--hard"]);
    assert_eq!(find("../long"), expected);
}

#[test]
fn a_specs_own_text_changes_nothing() {
    let sandbox = shop_with_history();
    let run = || {
        sandbox
            .spec(&["find", "--json", "export invoices"])
            .expect(0)
            .stdout
    };
    let before = run();
    for path in [
        "specs/export/.progress.md",
        "specs/export/design.md",
        "notes/.progress.md",
        ".spec/notes.py",
    ] {
        sandbox.write(path, "export invoices\n");
    }
    assert_eq!(run(), before);
    sandbox.commit_all("docs(spec): export-invoices goal confirm");
    assert_eq!(run(), before);
}

#[test]
fn ignored_and_excluded_files_are_not_read() {
    let sandbox = shop();
    sandbox.write(".gitignore", "shop/invoice.py\n");
    sandbox.write(
        ".specrc.toml",
        "[search]\nexclude = [\"docs\", \"vendor/\", \"test_*\"]\n",
    );
    assert_eq!(paths(&sandbox, "export"), [""; 0]);
}

#[test]
fn ignore_files_are_read_as_git_reads_them() {
    let sandbox = Sandbox::repo();
    for (path, text) in [
        (".gitignore", "*.gen\n/app/built/\n"),
        (".git/info/exclude", "mine.py\n"),
        ("../home/.config/git/ignore", "*.swap\n"),
        ("app/.specrc.toml", ""),
        ("app/lib/.gitignore", "!kept.gen\n"),
        ("../everything", "*\n"),
    ] {
        sandbox.write(path, text);
    }
    for path in [
        "a.gen",
        "a.swap",
        "built/a.py",
        "mine.py",
        "lib/kept.gen",
        "linked/a.py",
        "piped/a.py",
    ] {
        sandbox.write(&format!("app/{path}"), "needle\n");
    }
    let link = sandbox.root.join("app/linked/.gitignore");
    crate::sandbox::symlink("../../../everything", link).unwrap();
    let pipes = ["app/piped/.gitignore", "app/piped/.ignore"];
    Output::of(sandbox.command("mkfifo").args(pipes), "").expect(0);
    let found = sandbox.spec(&["-C", "app", "find", "needle"]).expect(0);
    let places = found.stdout.lines().filter(|it| !it.starts_with(' '));
    assert_eq!(
        Vec::from_iter(places),
        ["linked/a.py:1", "piped/a.py:1", "lib/kept.gen:1"]
    );
}

#[test]
fn minified_huge_and_misencoded_files_are_quoted_briefly_or_not_at_all() {
    let sandbox = Sandbox::repo();
    sandbox.write("app.js", "needle(1);".repeat(200_000));
    sandbox.write("huge.py", "pass\n".repeat(1 << 19) + "needle()\n");
    sandbox.write("latin.py", b"needle = 'caf\xE9'\n");
    #[cfg(unix)]
    {
        use std::os::unix::ffi::OsStrExt;
        let name = std::ffi::OsStr::from_bytes(b"caf\xE9.py");
        // Some file systems refuse such a name.
        fs::write(sandbox.root.join(name), "needle\n").ok();
    }
    assert_eq!(paths(&sandbox, "needle"), ["latin.py", "app.js"]);
    assert!(sandbox.spec(&["find", "needle"]).stdout.len() < 300);
}

#[test]
fn a_submodule_is_not_the_project() {
    let sandbox = shop_with_history();
    sandbox.git(&["clone", "-q", ".", "../part"]);
    let add = ["submodule", "add", "-q", "../part", "part"];
    sandbox.git(&[&["-c", "protocol.file.allow=always"], &add[..]].concat());
    sandbox.commit_all("Share the rounding");
    assert!(
        paths(&sandbox, "rounding helper")
            .iter()
            .all(|it| !it.starts_with("part"))
    );
}

#[test]
fn secrets_are_never_shown() {
    let sandbox = Sandbox::repo();
    sandbox.write("settings.py", "PAYMENT_TOKEN = \"opensesame\"\n");
    for path in [".env", ".env.local", "payment.pem"] {
        sandbox.write(path, "payment opensesame\n");
    }
    let output = sandbox.spec(&["find", "payment"]).expect(0);
    assert_eq!(
        output.stdout,
        "settings.py:1\n    PAYMENT_TOKEN = \"[redacted]\"\n"
    );
}

#[test]
fn a_word_is_found_as_code_spells_it() {
    let sandbox = shop();
    sandbox.write("shop/door.py", "def sign_in():\n");
    sandbox.write("shop/audit.py", "def log():\n");
    for goal in ["login", "log in", "Sign-in"] {
        assert_eq!(paths(&sandbox, goal), ["shop/door.py"], "{goal}");
    }
}

#[test]
fn goals_in_any_script_are_found() {
    let sandbox = shop();
    sandbox.write("shop/ru.py", "title = 'Оплата заказа'\n");
    sandbox.write("shop/zh.py", "title = '用户登录失败'\n");
    sandbox.write("shop/de.py", "größe = 1\n");
    for (goal, path) in [
        ("исправить оплату заказов", "shop/ru.py"),
        ("限制登录次数", "shop/zh.py"),
        ("Größe ändern", "shop/de.py"),
        ("给helper加日志", "shop/misc.py"),
    ] {
        assert_eq!(paths(&sandbox, goal), [path]);
    }
}

#[test]
fn no_words_and_no_match_are_explained() {
    let sandbox = Sandbox::repo();
    sandbox
        .spec(&["find", "?!"])
        .expect(2)
        .says("no words to search for");
    sandbox
        .spec(&["find", "zebra"])
        .expect(0)
        .says("No file has");
}

#[test]
fn a_file_that_the_goal_names_comes_first() {
    let sandbox = shop();
    let first = |goal| paths(&sandbox, goal).remove(0);
    assert_eq!(first("Export invoices from misc"), "shop/invoice.py");
    assert_eq!(first("Export invoices from `misc.py`."), "shop/misc.py");
}

#[test]
fn like_lists_an_examples_places_by_role() {
    let sandbox = shop();
    let goal = ["find", "--examples", "function", "export", "invoices"];
    sandbox
        .spec(&goal)
        .expect(0)
        .says("export_invoices  shop/invoice.py:4");
    let like = sandbox
        .spec(&["find", "--like", "exportInvoices"])
        .expect(0);
    like.says("The definition\n    shop/invoice.py:4\n\nThe tests\n    tests/test_invoice.py:2\n");
    let json = sandbox
        .spec(&["find", "--json", "--like", "export_invoices"])
        .json();
    assert_eq!(json["files"][0]["path"], "shop/invoice.py");
    assert_eq!(json["example"]["parts"][1]["role"], "tests");
    let slip = sandbox.spec(&["find", "--like", "export_invioces"]);
    slip.expect(2)
        .says("The nearest names are `export_invoices`.");
}
