use proptest::prelude::*;

use super::*;

/// One file for each reader, with what it says: packages (`dev:` for development only), other
/// mentions and workspace members, each after its line.
const SAMPLES: &[(&str, &str, &str)] = &[
    (
        "Cargo.toml",
        "[workspace]\nmembers = [\"crates/*\"]\n[dependencies]\n# old = \"1\"\nweb = { package = \"axum\", features = [\"ws\"] }\nown = { path = \"own\" }\n[target.'cfg(unix)'.dev-dependencies]\ninsta = \"1\"\n",
        "5 axum, 5 axum/ws, 8 dev:insta, 2 member crates/*",
    ),
    (
        "package.json",
        "{\"description\": \"like react\",\n\"dependencies\": {\"pg\": \"8\", \"ui\": \"workspace:*\"},\n\"devDependencies\": {\n\"vitest\": \"2\"},\n\"scripts\": {\"test\": \"CI=1 npx tsc && echo \\\"jest\\\"\"}}",
        "2 pg, 4 dev:vitest, 5 Task npm test, 5 Run tsc, 5 Run echo \"jest\"",
    ),
    (
        "deno.json",
        "{\"imports\": {\"hono\": \"jsr:@hono/hono\"}}",
        "1 hono",
    ),
    (
        "pnpm-workspace.yaml",
        "packages:\n  - apps/*\n  - '!old'\n",
        "2 member apps/*",
    ),
    (
        "pyproject.toml",
        "[project]\ndependencies = [\n  \"celery[redis]>=5\",\n]\n[project.optional-dependencies]\ntest = [\"flask\"]\n[tool.ruff]\n",
        "3 celery, 3 celery/redis, 6 dev:flask, 7 dev:ruff",
    ),
    (
        "Pipfile",
        "[packages]\nflask = \"*\"\n[dev-packages]\nblack = \"*\"\n",
        "2 flask, 4 dev:black",
    ),
    (
        "environment.yml",
        "dependencies:\n  - numpy=2\n  - pip:\n    - rq\n",
        "2 numpy, 4 rq",
    ),
    (
        "requirements.txt",
        "-r base.txt\n# redis\ndjango==5\n    # via -r requirements.in\nsqlparse==1\n    # via django\nrq  # jobs\n",
        "3 django, 7 rq",
    ),
    ("requirements/test.txt", "pytest\n", "1 dev:pytest"),
    (
        "setup.py",
        "setup(\n  keywords=['django'],\n  install_requires=[\n    'click>=8',\n  ],\n  tests_require=['pytest'],\n  packages=['redis'],\n)\n",
        "4 click, 6 dev:pytest",
    ),
    (
        "setup.cfg",
        "[options]\ninstall_requires =\n  click==8\n  rq >= 1\npackages = redis\n",
        "3 click, 4 rq",
    ),
    (
        "go.mod",
        "module a\nrequire b.org/c v1\nrequire (\n\td.org/e v1\n\tf.org/g v1 // indirect\n)\nreplace (\n\th.org/i => ./i\n)\n",
        "2 b.org/c, 4 d.org/e",
    ),
    (
        "pom.xml",
        "<project xmlns=\"m\">\n<dependencyManagement><dependency><artifactId>pinned</artifactId></dependency></dependencyManagement>\n<!-- <dependency/> -->\n<dependency><groupId>g</groupId>\n<artifactId>a</artifactId><scope>test</scope></dependency>\n<modules><module>core</module></modules></project>",
        "5 dev:g:a, 6 member core",
    ),
    (
        "build.gradle.kts",
        "plugins {\n  id(\"p.q\") version \"1\"\n}\n/*\nimplementation(\"x:y\")\n*/\nimplementation(\"g:a:1\") // why\ntestImplementation group: 't', name: 'u'\n",
        "2 p.q, 7 g:a:1, 8 dev:t:u",
    ),
    (
        "settings.gradle",
        "include ':app', ':core:data'\n",
        "1 member app, 1 member core/data",
    ),
    ("build.gradle", "spotless {\n  include '**/*.xml'\n}\n", ""),
    (
        "libs.versions.toml",
        "[libraries]\na = { group = \"g\", name = \"a\" }\nb = \"g:b:1\"\n",
        "2 g:a, 3 g:b:1",
    ),
    (
        "build.sbt",
        "deps += \"g\" %% \"a\" % \"1\" % Test\n",
        "1 dev:g:a",
    ),
    (
        "Gemfile",
        "gem 'rails'\n# gem 'pg'\ngroup :development, :test do\n  if ENV['X']\n    gem 'pry'\n  end\n  gem 'sqlite3'\nend\ngem \"puma\"\ngem 'rspec', group: :test\n",
        "1 rails, 5 dev:pry, 7 dev:sqlite3, 9 puma, 10 dev:rspec",
    ),
    (
        "composer.json",
        "{\"require\": {\"a/b\": \"1\"},\n\"suggest\": {\"c/d\": \"\"}}",
        "1 a/b",
    ),
    (
        "Shop.csproj",
        "<Project Sdk=\"Web\">\n<!-- <PackageReference Include=\"Old\" /> -->\n<PackageReference Include=\"Dapper\" /></Project>",
        "1 Web, 3 Dapper",
    ),
    (
        "mix.exs",
        "defp deps do\n  [{:ecto, \"~> 3\"},\n  # {:old, \"1\"},\n  {:credo, \"1\",\n    only: :dev}]\nend\ndef run, do: {:ok, 1}\n",
        "2 ecto, 4 dev:credo",
    ),
    (
        "Package.swift",
        "// .package(url: \"https://a.org/old\")\n.package(url: \"https://a.org/b/vapor.git\", from: \"4\"),\n",
        "2 vapor",
    ),
    (
        "pubspec.yaml",
        "dependencies:\n  flutter:\n    sdk: flutter\ndev_dependencies:\n  test: any\n",
        "2 flutter, 5 dev:test",
    ),
    (
        "CMakeLists.txt",
        "# find_package(Old)\nFIND_PACKAGE (Boost REQUIRED)\npkg_check_modules(UV REQUIRED libuv)\n",
        "2 boost, 3 libuv",
    ),
    ("conanfile.txt", "[requires]\nspdlog/1.14\n", "2 spdlog"),
    (
        "vcpkg.json",
        "{\"dependencies\": [\"fmt\",\n{\"name\": \"grpc\"}]}",
        "1 fmt, 2 grpc",
    ),
    (
        "Makefile",
        "CC := gcc\n.PHONY: test\ntest: all\n\t@uv run --frozen pytest -q # flake8\n",
        "2 Task make .PHONY, 3 Task make test, 4 Run pytest",
    ),
    (
        "Taskfile.yml",
        "tasks:\n  lint:\n    cmds:\n      - go vet\n",
        "2 Task task lint, 4 Run go vet",
    ),
    (
        "tox.ini",
        "[testenv]\ndeps =\n  black\ncommands =\n  mypy src\n",
        "5 Run mypy src",
    ),
    (
        "Jenkinsfile",
        "steps {\n  sh 'make test'\n}\n",
        "2 Run make test",
    ),
    (
        ".pre-commit-config.yaml",
        "repos:\n- hooks:\n  - id: ruff\n",
        "3 Run ruff, 3 Action ruff",
    ),
    (
        "compose.yaml",
        "services:\n  db:\n    image: docker.io/library/postgres:16\n",
        "3 Image postgres",
    ),
    (
        ".github/workflows/ci.yml",
        "jobs:\n  a:\n    name: run eslint\n    steps:\n      - uses: b/c@v1\n      - run: |\n          # black\n          pip install \\\n            flake8\n          cargo +nightly fmt --check\n",
        "5 Action b/c, 8 Run pip install \\, 10 Run cargo fmt",
    ),
];

fn summary(path: &str, text: &str) -> String {
    let manifest = parse(reader(path).unwrap(), path, text.as_bytes()).unwrap();
    let mentions = manifest
        .mentions
        .iter()
        .map(|it| match (it.sign, it.scope) {
            (Sign::Package(_), Scope::Runtime) => format!("{} {}", it.line, it.name),
            (Sign::Package(_), Scope::Dev) => format!("{} dev:{}", it.line, it.name),
            (sign, _) => format!("{} {sign:?} {}", it.line, it.name),
        });
    let members = manifest.members.iter();
    let members = members.map(|(member, line)| format!("{line} member {member}"));
    mentions.chain(members).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_format_gives_its_declarations_with_their_lines() {
    for (path, text, expected) in SAMPLES {
        assert_eq!(summary(path, text), *expected, "{path}");
    }
}

#[test]
fn line_ends_and_pasted_spaces_change_nothing() {
    for (path, text, expected) in SAMPLES {
        let variants = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace(' ', "\u{A0}"),
            text.trim_end().to_owned(),
        ];
        for variant in variants {
            assert_eq!(summary(path, &variant), *expected, "{path}: {variant:?}");
        }
    }
}

#[test]
fn deep_nesting_is_a_fault_and_no_crash() {
    for (path, opening) in [
        ("package.json", "["),
        ("Cargo.toml", "a = ["),
        ("Cargo.toml", "a."),
        ("pubspec.yaml", "- "),
        ("pubspec.yaml", "["),
        ("pom.xml", "<a>"),
        ("pom.xml", "<a b='/>'>"),
    ] {
        let text = opening.repeat(100_000) + "a = 1";
        assert!(
            parse(reader(path).unwrap(), path, text.as_bytes()).is_err(),
            "{opening}"
        );
    }
}

#[test]
fn an_escaped_line_end_leads_to_no_line_past_the_last() {
    let found = summary(".travis.yml", r#"script: "true\n\nmypy""#);
    assert_eq!(found, "1 Run true, 1 Run mypy");
}

/// Work that grew with the square of the size would not end.
#[test]
fn a_large_and_repetitive_manifest_is_read() {
    for (path, piece, mentions) in [
        ("requirements.txt", " a\n", 100_000),
        ("requirements.txt", "a.", 0),
        ("mix.exs", "{:a", 0),
    ] {
        let text = [piece.repeat(100_000), "x".repeat(500_000)].join("\n");
        let manifest = parse(reader(path).unwrap(), path, text.as_bytes()).unwrap();
        assert_eq!(manifest.mentions.len(), mentions, "{path}");
    }
}

/// Characters and words that mean something to one of the readers.
const DAMAGE: &str =
    r#"([\]\["'{}()<>:=#/\\\n\r\t ,.&*!|%@é😀İ-]|---|\{:|/\*|<!--|gem |require |\\u00){0,4}"#;

/// Parses `bytes`, and checks that whatever was found is on a line that exists.
fn survives(path: &str, bytes: &[u8]) -> bool {
    let lines = 1..=bytes.split(|byte| matches!(byte, b'\n' | b'\r')).count();
    let manifest = parse(reader(path).unwrap(), path, bytes).unwrap_or_default();
    manifest.mentions.iter().all(|it| lines.contains(&it.line))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_bytes_cause_a_panic(bytes in prop::collection::vec(any::<u8>(), 0..300)) {
        for (path, ..) in SAMPLES {
            prop_assert!(survives(path, &bytes), "{path}");
        }
    }

    #[test]
    fn no_damage_to_a_manifest_causes_a_panic(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12_usize, DAMAGE), 1..6),
    ) {
        for (path, text, _) in SAMPLES {
            let mut bytes = text.as_bytes().to_vec();
            for (place, removed, inserted) in &edits {
                let start = place.index(bytes.len() + 1);
                bytes.splice(start..bytes.len().min(start + removed), inserted.bytes());
            }
            prop_assert!(survives(path, &bytes), "{path}");
        }
    }
}
