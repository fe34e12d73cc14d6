//! The parts of a survey that no command prints whole.

mod examples;
mod memo;
mod reader;
mod rules;

use std::fs;

use proptest::prelude::*;

use super::*;

/// The folder lasts as long as the first value.
fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, Codebase) {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut config = Config::default();
    config.search.exclude = vec!["private/".to_owned()];
    let codebase = Codebase::new(folder.path(), None, &config, &Templates::default());
    (folder, codebase.unwrap())
}

fn survey(files: &[(&str, &str)], query: &Query) -> Survey {
    project(files).1.survey(query).unwrap()
}

fn usage(files: &[(&str, &str)], terms: &[&str]) -> Usage {
    let query = Query {
        searches: vec![terms.iter().map(|term| (*term).to_owned()).collect()],
        ..Query::default()
    };
    survey(files, &query).usages.remove(0)
}

fn places(usage: &Usage) -> Vec<String> {
    usage.best.iter().map(|it| it.at.to_string()).collect()
}

#[test]
fn a_usage_counts_real_code_and_shows_the_definition_first() {
    let files = [
        ("src/api/login.py", "x = 1\ncheck_rate_limit(user)\n"),
        (
            "src/api/throttle.py",
            "# Rate limits.\nclass RateLimiter:\n",
        ),
        ("src/web/page.py", "show()  # no rate limit here\n"),
        ("deploy/proxy.yml", "rate-limit: 5\n"),
        ("docs/limits.md", "rate limit\n"),
        ("vendor/lib.py", "def rate_limit():\n"),
        ("locales/en.json", "{\"a\": \"rate limit\"}\n"),
        ("tests/test_login.py", "RateLimiter()\n"),
    ];
    let found = usage(&files, &["rate limit", "leaky bucket"]);
    assert_eq!(
        (found.files, found.mostly.as_deref()),
        (3, Some("src/api/"))
    );
    assert_eq!(
        places(&found),
        [
            "src/api/throttle.py:2",
            "src/api/login.py:2",
            "deploy/proxy.yml:1"
        ]
    );
    assert_eq!(found.tests, ["tests/test_login.py"]);
}

#[test]
fn a_comment_is_shown_but_is_no_use() {
    let found = usage(&[("a.go", "// Perhaps Redis, one day.\n")], &["redis"]);
    assert_eq!(found.files, 0);
    assert_eq!(places(&found), ["a.go:1"]);
    assert_eq!(
        usage(&[("a.go", "package a\n")], &["redis"]),
        Usage::default()
    );
}

#[test]
fn prose_in_a_docstring_or_a_block_comment_is_no_use() {
    let files = [
        (
            "a.py",
            "def f():\n    \"\"\"Count.\n\n    Unlike Redis, this is local.\n    \"\"\"\n",
        ),
        ("b.c", "/*\nUnlike Redis, this is local.\n*/\n"),
        ("c.py", "\"\"\"Counters.\"\"\"\nstore = Redis()\n"),
    ];
    let found = usage(&files, &["redis"]);
    assert_eq!((found.files, places(&found)[0].as_str()), (1, "c.py:2"));
}

#[test]
fn a_definition_beats_code_and_code_a_string_and_a_sentence_is_no_use() {
    let files = [
        (
            "a.py",
            "raise Error(\"The rate limit was hit, try later\")\n",
        ),
        ("b.html", "<p>We apply a rate limit to every account</p>\n"),
        ("c.py", "send(\"X-Rate-Limit\")\nsend(\"X-Rate-Limit\")\n"),
        ("d.py", "check(rate_limit)\n"),
        ("e.py", "rate_limit()\ndef apply_rate_limit():\n"),
        ("migrations/0002_rate_limit.py", "class RateLimit:\n"),
        ("go.mod", "require a.org/ratelimit v1 // indirect\n"),
    ];
    let found = usage(&files, &["rate limit"]);
    assert_eq!(places(&found), ["e.py:2", "d.py:1", "c.py:1"]);
    assert_eq!(found.files, 4);
    let query = [("a.go", "run(\"SELECT id FROM jobs FOR UPDATE\")\n")];
    assert_eq!(usage(&query, &["for update"]).files, 1);
}

#[test]
fn the_place_that_a_goal_names_outweighs_what_it_adds_and_any_synonyms() {
    let limits = "def rate_limit_notice():\n    rate_limit(bucket, throttle)\n".repeat(5);
    let files = [
        (
            "chat/api.py",
            "def route(handler, controller, serializer):\n",
        ),
        ("chat/models.py", &limits),
        ("users/menu.py", "show(login)\n"),
        (
            "users/views.py",
            "# No rate limit on login.\ndef login():\n",
        ),
    ];
    let synonyms = "throttle bucket api route handler serializer controller model";
    let query = Query {
        goal: Some("Add rate limiting to the login endpoint".to_owned()),
        synonyms: synonyms.split(' ').map(str::to_owned).collect(),
        limit: 1,
        ..Query::default()
    };
    let best = survey(&files, &query).related.remove(0);
    assert_eq!((best.path.as_str(), best.line), ("users/views.py", 2));
}

#[test]
fn a_settings_file_is_close_code_only_when_it_is_the_closest() {
    let files = [
        ("user.rb", "def close_account\n"),
        (".github/workflows/stale.yml", "days-before-close: 7\n"),
    ];
    for (goal, expected) in [
        ("close an account", [true, false]),
        ("close stale", [true, true]),
    ] {
        let query = Query {
            goal: Some(goal.to_owned()),
            limit: 2,
            ..Query::default()
        };
        let related = survey(&files, &query).related;
        assert_eq!(
            Vec::from_iter(related.iter().map(|it| it.is_source)),
            expected
        );
    }
}

#[test]
fn known_values_hold_languages_and_products() {
    let codebase = Codebase::new(
        Path::new("."),
        None,
        &Config::default(),
        &Templates::default(),
    );
    let known = codebase.unwrap().known_values();
    for (topic, value) in [
        ("language", "Go"),
        ("cache", "Redis"),
        ("api-style", "GraphQL"),
    ] {
        assert!(known.contains(&(topic.to_owned(), value.to_owned())));
    }
    assert!(known.iter().all(|(topic, _)| topic != "test-command"));
}

#[test]
fn a_topic_of_a_teams_own_gets_a_label_too() {
    assert_eq!(topic_label("ci"), "CI");
    assert_eq!(topic_label("design-system"), "Design system");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::seeded() })]

    #[test]
    fn any_words_and_any_source_can_be_surveyed(
        words in "(add |def |import |key=|[a-cA-C1é認_.:=(){}\"'#/* \n]){0,60}",
    ) {
        let query = Query {
            facts: true,
            goal: Some(words.clone()),
            synonyms: vec![words.clone()],
            limit: 5,
            searches: vec![words.split(' ').map(str::to_owned).collect()],
            ..Query::default()
        };
        let found = survey(&[("a.py", &words), ("b.go", &words), ("c.js", &words)], &query);
        let lines = 1..=words.split('\n').count();
        prop_assert!(found.related.iter().all(|it| lines.contains(&it.line) && it.score.is_finite()));
    }
}

fn closest_code(files: &[(&str, &str)], goal: &str) -> Vec<String> {
    let query = Query {
        goal: Some(goal.to_owned()),
        limit: 10,
        ..Query::default()
    };
    let related = survey(files, &query).related.into_iter();
    related
        .filter(|it| it.is_source)
        .map(|it| it.path)
        .collect()
}

#[test]
fn a_file_without_logic_is_the_closest_code_only_for_a_goal_about_it() {
    let files = [
        ("app/notes.py", "class Note:\n    title = ''\n"),
        ("app/pin.css", ".pin-note { top: 0 }\n"),
        ("app/lang/de.json", "{\"pin note\": \"Notiz anheften\"}\n"),
        (
            "planning/backlog.json",
            "{\"next\": \"pin a note to the top\"}\n",
        ),
        ("Dockerfile", "# Pin the docker image.\nFROM python\n"),
    ];
    assert_eq!(
        closest_code(&files, "Pin a note to the top"),
        ["app/notes.py"]
    );
    assert_eq!(
        closest_code(&files, "Change the colour of a pin")[0],
        "app/pin.css"
    );
    assert_eq!(
        closest_code(&files, "Pin the Docker image")[0],
        "Dockerfile"
    );
}

#[test]
fn a_flag_or_a_number_in_the_goal_is_searched_for() {
    let files = [
        ("src/a.py", "color = pick(color)\nretries = 9\n"),
        ("src/b.py", "parse('--color')\nretries = 3\n"),
    ];
    assert_eq!(closest_code(&files, "--color is ignored")[0], "src/b.py");
    assert_eq!(
        closest_code(&files, "Raise the retries from 3 to 5")[0],
        "src/b.py"
    );
}
