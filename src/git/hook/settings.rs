//! Whether a hook manager's settings run the check before a commit.

use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

/// The hooks of `.pre-commit-hooks.yaml`, which name their own command and stage.
const PUBLISHED: [&str; 3] = ["spec-check", "spec-check-wheel", "spec-check-system"];

/// For pre-commit and prek.
pub fn pre_commit(file: &str, text: &str) -> bool {
    let settings = parse(file, text);
    let runs = |hook: &Value| {
        let is_published = hook["entry"].is_null() && PUBLISHED.iter().any(|id| hook["id"] == *id);
        let stages = match &hook["stages"] {
            Value::Null if !is_published => &settings["default_stages"],
            own => own,
        };
        let words = std::iter::once(&hook["entry"]).chain(items(&hook["args"]));
        let command = Vec::from_iter(words.filter_map(Value::as_str)).join(" ");
        (is_published || has_check(&command))
            && (stages.is_null() || items(stages).any(|it| it == "pre-commit" || it == "commit"))
    };
    items(&settings["repos"])
        .flat_map(|repo| items(&repo["hooks"]))
        .any(runs)
}

pub fn lefthook(file: &str, text: &str) -> bool {
    /// Commands and jobs may stand in groups.
    fn runs(part: &Value) -> bool {
        part["skip"] != true
            && (part["run"].as_str().is_some_and(has_check) || items(part).any(runs))
    }
    runs(&parse(file, text)["pre-commit"])
}

/// Whether a line of a shell script runs `spec check --staged`.
pub fn has_check(script: &str) -> bool {
    script.lines().any(|line| {
        let words = line.split([' ', '\t', ';', '"', '\'']);
        let mut words = words.take_while(|word| !word.starts_with('#'));
        words.any(|word| matches!(word.rsplit(['/', '\\']).next(), Some("spec" | "spec.exe")))
            && words.any(|word| word == "check")
            && words.any(|word| word == "--staged")
    })
}

/// The values in a list or a table.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    let entries = value.as_object().into_iter().flat_map(|it| it.values());
    value.as_array().into_iter().flatten().chain(entries)
}

/// Settings that cannot be read run nothing.
fn parse(file: &str, text: &str) -> Value {
    if file.ends_with(".toml") {
        return toml::from_str(text).unwrap_or_default();
    }
    // JSON is YAML, once its comments are gone.
    let lines = text.lines().filter(|it| !it.trim_start().starts_with("//"));
    let documents = YamlLoader::load_from_str(&Vec::from_iter(lines).join("\n"));
    (documents.unwrap_or_default().into_iter().next()).map_or(Value::Null, from_yaml)
}

fn from_yaml(yaml: Yaml) -> Value {
    match yaml {
        Yaml::String(text) => text.into(),
        Yaml::Boolean(flag) => flag.into(),
        Yaml::Array(items) => items.into_iter().map(from_yaml).collect(),
        Yaml::Hash(entries) => (entries.into_iter())
            .filter_map(|(key, value)| Some((key.into_string()?, from_yaml(value))))
            .collect(),
        _ => Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_check_at_the_time_of_a_commit_counts() {
        let later = "default_stages: [pre-push]";
        for (defaults, hook, expected) in [
            ("", "id: a, entry: spec check --staged", true),
            ("", "id: a, entry: bin/spec, args: [check, --staged]", true),
            (later, "id: spec-check", true),
            ("", "id: spec-check, stages: [pre-push]", false),
            (later, "id: spec-check, entry: spec check --staged", false),
            ("", "id: spec-check, entry: echo", false),
            ("", "id: openapi-spec-check", false),
            ("", "id: a, entry: rspec check --staged", false),
        ] {
            let text = format!("{defaults}\nrepos: [{{hooks: [{{{hook}}}]}}]");
            assert_eq!(pre_commit("a.yaml", &text), expected, "{text}");
        }
        for (text, expected) in [
            ("pre-commit: {jobs: [{run: spec check --staged}]}", true),
            ("pre-push: {jobs: [{run: spec check --staged}]}", false),
            (
                "pre-commit: {jobs: [{run: spec check --staged, skip: true}]}",
                false,
            ),
        ] {
            assert_eq!(lefthook("a.yml", text), expected, "{text}");
        }
        assert!(!has_check("npm test # spec check --staged"));
    }
}
