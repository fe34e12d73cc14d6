use super::*;

const FILES: &[(&str, &str)] = &[
    (".gitignore", "build/\n*.log\n"),
    (".env", "needle=1\n"),
    ("build/out.py", "needle\n"),
    ("docs/guide.md", "A Needle.\n"),
    ("logo.dat", "needle\0\0\0\0\u{1}"),
    ("private/plan.py", "needle\n"),
    ("src/.gitignore", "local.py\n"),
    ("src/local.py", "needle\n"),
    ("src/mail.py", "password = 'opensesame'\nneedle()\n"),
    ("src/server.PEM", "needle\n"),
];

#[test]
fn what_the_walk_leaves_out_is_refused_with_the_reason() {
    let (_folder, codebase) = project(FILES);
    let reader = codebase.reader();
    for (path, refusal) in [
        ("../other/a.py", Refusal::Outside),
        ("src/../../a.py", Refusal::Outside),
        ("..\\a.py", Refusal::Outside),
        ("/src/mail.py", Refusal::Outside),
        ("C:/a.py", Refusal::Outside),
        (".env", Refusal::Secret),
        ("src/server.PEM", Refusal::Secret),
        (".git/config", Refusal::Ignored),
        ("build/out.py", Refusal::Ignored),
        ("new/debug.log", Refusal::Ignored),
        ("private/plan.py", Refusal::Ignored),
        ("./src/local.py", Refusal::Ignored),
    ] {
        assert_eq!(reader.admits(path), Err(refusal.clone()), "{path}");
        assert_eq!(reader.read(path), Err(refusal), "{path}");
    }
    assert_eq!(reader.admits("src/new/sms.py"), Ok(()));
    assert_eq!(reader.read("src/new/sms.py"), Err(Refusal::Missing));
    assert_eq!(reader.read("src"), Err(Refusal::NotAFile));
    assert_eq!(reader.read("logo.dat"), Err(Refusal::Binary));
}

#[test]
fn a_huge_file_is_refused() {
    let (_folder, codebase) = project(&[("big.py", &"x = 1\n".repeat(200_000))]);
    assert_eq!(codebase.reader().read("big.py"), Err(Refusal::TooLarge));
}

#[cfg(unix)]
#[test]
fn a_link_is_neither_followed_nor_listed() {
    let (folder, codebase) = project(FILES);
    std::os::unix::fs::symlink("../private", folder.path().join("docs/more")).unwrap();
    let reader = codebase.reader();
    assert_eq!(reader.read("docs/more/plan.py"), Err(Refusal::Link));
    assert_eq!(reader.list("docs/more"), Err(Refusal::Link));
    assert_eq!(reader.list("docs").unwrap(), ["guide.md"]);
}

#[test]
fn a_listing_and_a_search_show_the_same_files() {
    let (_folder, codebase) = project(FILES);
    let reader = codebase.reader();
    assert_eq!(
        reader.list(".").unwrap(),
        [".gitignore", "docs/", "logo.dat", "src/"]
    );
    assert_eq!(reader.list("src/").unwrap(), [".gitignore", "mail.py"]);
    let found = |pattern, is_regex, under, limit| {
        let hits = reader.search(pattern, is_regex, under, limit).unwrap();
        Vec::from_iter(hits.iter().map(|it| format!("{}:{}", it.path, it.line)))
    };
    assert_eq!(
        found("needle", false, None, 9),
        ["src/mail.py:2", "docs/guide.md:1"]
    );
    assert_eq!(found("needle", false, None, 1), ["src/mail.py:2"]);
    assert_eq!(found("needle", false, Some("docs"), 9), ["docs/guide.md:1"]);
    assert_eq!(found(r"^needle\(", true, None, 9), ["src/mail.py:2"]);
    for pattern in ["(", " "] {
        let refused = reader.search(pattern, true, None, 9);
        assert!(matches!(refused, Err(Refusal::BadPattern(_))));
    }
}

#[test]
fn a_secret_can_be_neither_read_nor_guessed() {
    let (_folder, codebase) = project(FILES);
    let reader = codebase.reader();
    assert_eq!(
        reader.read("src/mail.py").unwrap(),
        "password = '[redacted]'\nneedle()\n"
    );
    assert_eq!(reader.search("= 'open", false, None, 9), Ok(Vec::new()));
}
