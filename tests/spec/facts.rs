use crate::sandbox::{Sandbox, symlink};

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::repo();
    for (path, text) in files {
        sandbox.write(path, text);
    }
    sandbox
}

/// Each fact as `topic: value (path:line)`.
fn facts_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let json = sandbox
        .spec(&["-C", folder, "facts", "--json"])
        .expect(0)
        .json();
    let line = |fact: &serde_json::Value| {
        let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
        let at = &fact["evidence"][0];
        format!(
            "{}: {} ({}:{})",
            text(&fact["topic"]),
            text(&fact["value"]),
            text(&at["path"]),
            at["line"]
        )
    };
    json["facts"].as_array().unwrap().iter().map(line).collect()
}

fn facts(sandbox: &Sandbox) -> Vec<String> {
    facts_in(sandbox, ".")
}

#[track_caller]
fn assert_has(found: &[String], wanted: &[&str]) {
    for fact in wanted {
        assert!(
            found.iter().any(|it| it.starts_with(fact)),
            "no {fact} in {found:#?}"
        );
    }
}

#[test]
fn facts_are_listed_by_topic_with_their_evidence() {
    let sandbox = project(&[
        (
            "requirements.txt",
            "Django==5.1\npsycopg[binary]\ncelery[redis]\n",
        ),
        ("manage.py", "import sys\n"),
        (
            "shop/models.py",
            "import os\nfrom django.db import models\n",
        ),
        (
            "shop/tests/test_cart.py",
            "from django.test import TestCase\n",
        ),
        (
            ".github/workflows/test.yml",
            "jobs:\n  a:\n    steps:\n      - run: ruff check\n",
        ),
    ]);
    insta::assert_snapshot!(sandbox.spec(&["facts"]), @r"
    Language         Python                 shop/models.py:1
    Package manager  pip                    requirements.txt:1
    Framework        Django                 requirements.txt:1
    Database         PostgreSQL             requirements.txt:2
    ORM              Django ORM             shop/models.py:2
    Cache            Redis                  requirements.txt:3
    Queue            Celery                 requirements.txt:3
    Test framework   Django test            shop/tests/test_cart.py:1
    Lint             Ruff                   .github/workflows/test.yml:4
    CI               GitHub Actions         .github/workflows/test.yml:1
    Test command     python manage.py test  manage.py:1
    Lint command     ruff check             requirements.txt:1
    --- exit 0
    ");
}

#[test]
fn every_ecosystem_gives_its_language_stack_and_test_command() {
    for (source, manifest, text, wanted) in [
        (
            "a.rs",
            "Cargo.toml",
            "[dependencies]\nsqlx = { features = [\"sqlite\"] }",
            ["Rust", "database: SQLite", "cargo test"],
        ),
        (
            "a.ts",
            "package.json",
            r#"{"dependencies": {"@sentry/node": "8"}, "scripts": {"test": "x"}}"#,
            ["TypeScript", "monitoring: Sentry", "npm test"],
        ),
        (
            "a.py",
            "pyproject.toml",
            "[project]\ndependencies = [\"PyJWT\"]\n[tool.pytest]",
            ["Python", "auth: JWT", "pytest"],
        ),
        (
            "a.go",
            "go.mod",
            "require github.com/jackc/pgx/v5 v5.1.0",
            ["Go", "database: PostgreSQL", "go test ./..."],
        ),
        (
            "A.kt",
            "build.gradle.kts",
            "implementation(\"io.ktor:ktor-server-core:3\")",
            ["Kotlin", "framework: Ktor", "gradle test"],
        ),
        (
            "a.rb",
            "Gemfile",
            "gem 'sidekiq'\ngem 'rspec'",
            ["Ruby", "queue: Sidekiq", "bundle exec rspec"],
        ),
        (
            "a.php",
            "composer.json",
            r#"{"require": {"laravel/framework": "11"}, "require-dev": {"nunomaduro/collision": "8"}}"#,
            ["PHP", "framework: Laravel", "php artisan test"],
        ),
        (
            "A.cs",
            "A.csproj",
            "<Project><PackageReference Include=\"Serilog.Sinks.File\"/></Project>",
            ["C#", "logging: Serilog", "dotnet test"],
        ),
        (
            "a.ex",
            "mix.exs",
            "[{:oban, \"~> 2\"}]",
            ["Elixir", "queue: Oban", "mix test"],
        ),
        (
            "A.swift",
            "Package.swift",
            ".package(url: \"https://a.org/vapor/vapor.git\")",
            ["Swift", "framework: Vapor", "swift test"],
        ),
        (
            "a.dart",
            "pubspec.yaml",
            "dependencies:\n  flutter: any",
            ["Dart", "framework: Flutter", "flutter test"],
        ),
        (
            "a.cpp",
            "CMakeLists.txt",
            "find_package(Qt6)\nenable_testing()",
            ["C++", "framework: Qt", "ctest"],
        ),
    ] {
        let found = facts(&project(&[(source, "code\n"), (manifest, text)]));
        let [language, stack, command] = wanted;
        assert_has(
            &found,
            &[
                &format!("language: {language} "),
                stack,
                &format!("test-command: {command}"),
            ],
        );
    }
}

#[test]
fn a_mention_is_not_use() {
    let express = r#"{"dependencies": {"express": "4"}}"#;
    let sandbox = project(&[
        (
            "package.json",
            r#"{"keywords": ["vue"], "devDependencies": {"react": "19"}}"#,
        ),
        (
            "package-lock.json",
            r#"{"packages": {"node_modules/redis": {}}}"#,
        ),
        (
            "src/index.js",
            "// import pg from 'pg'\nconst name = 'mongodb'\n",
        ),
        ("src/index.test.js", "import React from 'react'\n"),
        ("README.md", "Works with Django and PostgreSQL.\n"),
        ("examples/app/package.json", express),
        ("test/cases/one/package.json", express),
        ("vendor/lib/package.json", express),
        ("ignored/package.json", express),
        (".gitignore", "ignored/\n"),
        (".devcontainer/Dockerfile", "FROM node\n"),
        ("dev/Dockerfile", "FROM node\n"),
        ("native/CMakeLists.txt", "find_package(Qt6)\n"),
        ("Makefile", "all: docs\n"),
        ("deploy.yml", "# kind: Deployment\n"),
    ]);
    let expected = [
        "language: JavaScript (src/index.js:1)",
        "package-manager: npm (package.json:1)",
    ];
    let found = facts(&sandbox);
    assert_eq!(found.len(), 2, "{found:#?}");
    assert_has(&found, &expected.map(|it| it.split(" (").next().unwrap()));

    sandbox.write("src/app.js", "import React from 'react'\n");
    assert_has(&facts(&sandbox), &["ui: React"]);
}

#[test]
fn the_main_language_and_its_commands_come_first() {
    let code = "code\n".repeat(100);
    let sandbox = project(&[
        ("api/go.mod", "module a\n"),
        ("api/main.go", &code.repeat(3)),
        ("web app/package.json", r#"{"scripts": {"test": "x"}}"#),
        ("web app/app.ts", &code),
        ("release.rb", "code\n"),
        ("web app/big.min.js", &code.repeat(9)),
    ]);
    let found = facts(&sandbox);
    let of = |topic: &str| {
        Vec::from_iter(
            found
                .iter()
                .filter_map(|it| it.strip_prefix(topic)?.split(" (").next()),
        )
    };
    assert_eq!(of("language: "), ["Go", "TypeScript"]);
    assert_eq!(
        of("test-command: "),
        ["cd api && go test ./...", "cd 'web app' && npm test"]
    );
}

#[test]
fn a_command_is_one_that_would_run_and_from_the_right_folder() {
    let backend = "[dependency-groups]\ndev = [\"pytest\"]\n";
    for (files, command) in [
        (
            [("uv.lock", ""), ("api/pyproject.toml", backend)],
            "test-command: cd api && uv run pytest (",
        ),
        (
            [("setup.py", ""), ("requirements/dev.txt", "mypy\n")],
            "lint-command: mypy . (",
        ),
        (
            [("composer.json", "{}"), ("bin/phpunit", "")],
            "test-command: php bin/phpunit (",
        ),
        (
            [("configure.ac", ""), ("autogen.sh", "")],
            "build-command: sh autogen.sh && ./configure && make (",
        ),
    ] {
        let sandbox = project(&files);
        sandbox.write("api/main.py", "code\n");
        assert_has(&facts(&sandbox), &[command]);
    }
}

#[test]
fn a_project_inside_a_repository_sees_its_ci_and_workspace_but_not_its_neighbours() {
    let sandbox = project(&[
        (".github/workflows/ci.yml", "jobs: {}\n"),
        ("pnpm-workspace.yaml", "packages:\n  - apps/*\n"),
        (
            "apps/admin/package.json",
            r#"{"dependencies": {"vue": "3"}}"#,
        ),
        (
            "apps/shop/package.json",
            r#"{"dependencies": {"koa": "2"}, "scripts": {"test": "x"}}"#,
        ),
        ("apps/shop/.specrc.toml", ""),
    ]);
    let found = facts_in(&sandbox, "apps/shop");
    assert_has(
        &found,
        &[
            "ci: GitHub Actions (../../.github/workflows/ci.yml:1)",
            "package-manager: pnpm",
            "workspace: ../../apps/*",
            "framework: Koa (package.json:1)",
            "test-command: pnpm test",
        ],
    );
    assert!(!found.concat().contains("Vue"));
}

#[test]
fn a_broken_manifest_costs_one_warning_and_its_own_facts() {
    let sandbox = project(&[
        (
            "package.json",
            "{\"dependencies\": {\"koa\": \"2\"},\n\"token\": oops}",
        ),
        ("Gemfile", "gem 'rails'\n"),
    ]);
    let output = sandbox.spec(&["facts"]).expect(0).says("Rails");
    assert!(!output.stdout.contains("Koa"));
    assert_eq!(
        output.stderr,
        "warning: package.json:2: not valid JSON, so its dependencies and commands are left out\n"
    );
    let flutter = project(&[("pubspec.yaml", "dependencies: [flutter\n")]);
    assert!(!facts(&flutter).concat().contains("command"));
}

#[test]
fn a_manifest_is_read_in_any_encoding() {
    let text = "\u{FEFF}flask\r\nredis\r\n";
    let little: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &little, b"flask # caf\xE9\nredis"] {
        let sandbox = Sandbox::folder();
        sandbox.write("requirements.txt", bytes);
        assert_has(
            &facts(&sandbox),
            &[
                "framework: Flask (requirements.txt:1)",
                "cache: Redis (requirements.txt:2)",
            ],
        );
    }
}

#[test]
fn odd_files_cause_no_hang_and_links_are_not_followed() {
    let sandbox = project(&[
        ("main.go", "package main // needle\n"),
        ("module/.git", "gitdir: ../.git/modules/module\n"),
        ("module/Gemfile", "gem 'rails' # needle\n"),
        ("../outside/Gemfile", "gem 'sinatra' # needle\n"),
    ]);
    sandbox.write("binary.go", b"needle\0\x01\x02");
    sandbox.write("huge.txt", "filler ".repeat(1 << 20));
    symlink("../outside", sandbox.root.join("out")).unwrap();
    symlink("../outside/Gemfile", sandbox.root.join("Gemfile")).unwrap();
    symlink(".", sandbox.root.join("loop")).unwrap();
    for pipe in ["package.json", "pipe.go", ".gitattributes"] {
        assert!(
            sandbox
                .command("mkfifo")
                .arg(pipe)
                .status()
                .unwrap()
                .success()
        );
    }
    assert_eq!(facts(&sandbox), ["language: Go (main.go:1)"]);
    let found = sandbox.spec(&["find", "needle", "--json"]).expect(0).json();
    assert_eq!(found["files"].as_array().unwrap().len(), 1);
}

#[test]
#[cfg(unix)]
fn an_unreadable_manifest_costs_one_warning_and_other_unreadable_files_none() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    use crate::sandbox::Output;

    let sandbox = project(&[
        ("Gemfile", "gem 'rails'\n"),
        ("package.json", "{}"),
        ("main.go", "package main\n"),
        ("private/go.mod", "module a\n"),
    ]);
    let permit = |path, mode| {
        fs::set_permissions(sandbox.root.join(path), Permissions::from_mode(mode)).unwrap();
    };
    for path in ["package.json", "main.go", "private"] {
        permit(path, 0);
    }
    let mut command = sandbox.spec_command(&["facts"]);
    // Root reads everything, so another user runs a copy of the binary that is within its reach.
    if sandbox.root.metadata().unwrap().uid() == 0 {
        let copy = sandbox.home.join("spec");
        Output::of(
            sandbox.command("cp").arg(command.get_program()).arg(&copy),
            "",
        )
        .expect(0);
        permit("..", 0o755);
        command = sandbox.command(copy);
        command.arg("facts").uid(65534);
    }
    let output = Output::of(&mut command, "");
    permit("private", 0o755);
    assert_eq!(
        output.expect(0).says("Rails").stderr,
        "warning: package.json: cannot be read (permission denied), so its dependencies and commands are left out\n"
    );
}

#[test]
fn an_empty_repository_has_no_facts() {
    let sandbox = Sandbox::repo();
    assert_eq!(facts(&sandbox), [""; 0]);
    sandbox.spec(&["facts"]).expect(0).says("No source code");
}

#[test]
fn a_team_adds_and_replaces_probes() {
    let probes = "format = 1\n[design-system]\nPebble = { npm = [\"@acme/pebble\"] }\n[cache]\nRedis = { npm = [\"@acme/kv\"] }\n";
    let sandbox = project(&[
        (".spec/probes/ours.toml", probes),
        (
            "package.json",
            "{\"dependencies\": {\"ioredis\": \"5\",\n\"@acme/kv\": \"1\", \"@acme/pebble\": \"1\"}}",
        ),
    ]);
    assert_has(
        &facts(&sandbox),
        &["design-system: Pebble", "cache: Redis (package.json:2)"],
    );

    sandbox.write(".spec/probes/frameworks.toml", "format = 1\n");
    sandbox.write("Gemfile", "gem 'rails'\n");
    assert!(!facts(&sandbox).concat().contains("framework:"));
}

#[test]
fn a_fault_in_a_teams_probe_names_its_line() {
    for (probe, message) in [
        ("X = { nmp = [\"x\"] }", "ours.toml:3: unknown field `nmp`"),
        ("X = { npm = \"x\" }", "ours.toml:3: invalid type"),
        (
            "X = { import.cobol = [\"x\"] }",
            "ours.toml:3: unknown variant `cobol`",
        ),
        (
            "X = { npm = [\"x\"], with = [\"Djnago\"] }",
            "Did you mean `Django`?",
        ),
    ] {
        let text = format!("format = 1\n[cache]\n{probe}\n");
        project(&[(".spec/probes/ours.toml", &text)])
            .spec(&["facts"])
            .expect(2)
            .says(message);
    }
}
