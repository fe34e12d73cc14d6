//! Specs as version 0.1 left them open whole and resume, and its flags and fields are all there.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::{Sandbox, fixture_path};

fn copy(from: &Path, shop: &Sandbox, to: &str) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let path = format!("{to}{}", entry.file_name().display());
        if entry.path().is_dir() {
            copy(&entry.path(), shop, &format!("{path}/"));
        } else if !path.ends_with(".json") {
            shop.write(&path, fs::read(entry.path()).unwrap());
        }
    }
}

/// Each case's name, a shop that holds it, and what `show` and a step printed for it then.
fn cases() -> impl Iterator<Item = (String, Sandbox, Value, Value)> {
    let folders = fs::read_dir(fixture_path("released")).unwrap();
    let folders = folders
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_dir());
    folders.map(|folder| {
        let shop = Sandbox::fixture("shop");
        copy(&folder, &shop, "");
        let json = |name| serde_json::from_slice(&fs::read(folder.join(name)).unwrap()).unwrap();
        let name = folder.file_name().unwrap().display().to_string();
        (name, shop, json("show.json"), json("step.json"))
    })
}

/// Whether `now` is `then`, but for keys that were added.
pub fn extends(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            let has = |(key, old)| now.get(key).is_some_and(|new| extends(new, old));
            then.iter().all(has)
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(new, old)| extends(new, old))
        }
        _ => now == then,
    }
}

#[test]
fn every_released_spec_opens_whole_waits_on_its_prompt_and_can_be_finished() {
    let (mut faults, mut count) = (Vec::new(), 0);
    for (name, shop, shown, mut step) in cases() {
        count += 1;
        let show = || shop.spec(&["show", "change", "--json"]).expect(0).json();
        if !extends(&show(), &shown) {
            faults.push(format!("{name} reads otherwise: {}", show()));
        }
        let now = shop
            .spec(&["interview", "change", "--json"])
            .expect(0)
            .json();
        let fields = step.as_object().unwrap().keys();
        faults.extend(
            fields
                .filter(|it| now.get(it).is_none())
                .map(|it| format!("{name} lacks {it}")),
        );
        // In these two no prompt was waiting, so today's catalog chooses the next.
        if !["goal-confirmed", "model-interrupted"].contains(&name.as_str()) {
            step["prompt"].as_object_mut().map(|it| it.remove("token"));
            if !extends(&now["prompt"], &step["prompt"]) {
                faults.push(format!(
                    "{name} asks {}, not {}",
                    now["prompt"], step["prompt"]
                ));
            }
        }
        shop.spec(&["interview", "change", "--yes"]).expect(0);
        let decisions = |spec: &Value| -> Vec<Value> {
            let stages = spec["stages"].as_array().unwrap().iter();
            stages
                .flat_map(|it| it["decisions"].as_array().unwrap().clone())
                .collect()
        };
        let kept = decisions(&show());
        for old in decisions(&shown)
            .iter()
            .filter(|it| it["origin"] != "assumed")
        {
            if !kept
                .iter()
                .any(|new| new["id"] == old["id"] && new["answer"] == old["answer"])
            {
                faults.push(format!("{name} lost {old}"));
            }
        }
    }
    assert!(faults.is_empty() && count > 30, "{}", faults.join("\n"));
}

#[test]
fn every_released_flag_is_still_there() {
    let folder = Sandbox::folder();
    let released = fs::read_to_string(fixture_path("released/flags.txt")).unwrap();
    for (command, flags) in released.lines().filter_map(|line| line.split_once(':')) {
        let arguments: Vec<_> = command.split(' ').chain(["--help"]).collect();
        let help = folder.spec(&arguments).expect(0).stdout;
        let words: Vec<_> = help.split([' ', ',', '\n', '[', '=']).collect();
        for flag in flags.split_whitespace() {
            assert!(words.contains(&flag), "`spec {command}` has lost {flag}");
        }
    }
}
