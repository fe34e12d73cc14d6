//! What a change does to `.specrc.toml` that makes `spec check` see or say less.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Change, Concern, Kind};
use crate::config::{Config, FILE_NAME, Rule, Severity, SpecsDirs};
use crate::templates::plain_spaces;
use crate::workspace::home::below;
use crate::workspace::version::Version;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    specs_dirs: Option<SpecsDirs>,
    /// By name, since another version may have other rules.
    check: BTreeMap<String, Severity>,
}

/// A file that cannot be read is added to `warnings`, and taken as the defaults.
pub fn loosened(versions: &[Version; 2], warnings: &mut Vec<String>) -> Vec<Change> {
    let [old, new] = versions.each_ref().map(|version| {
        let text = version.text(FILE_NAME).ok().flatten().unwrap_or_default();
        toml::from_str::<Written>(&plain_spaces(&text)).unwrap_or_else(|cause| {
            warnings.push(format!(
                "one side's {FILE_NAME} is compared as the defaults: {}",
                cause.message()
            ));
            Written::default()
        })
    });
    let change = |concern, id: &str, before: String, after: String| Change {
        concern: Some(concern),
        ..Change::new(Kind::Setting, id, Some(before), Some(after), FILE_NAME)
    };
    let mut changes = Vec::new();
    for (rule, default) in Rule::DEFAULTS {
        let name = rule.to_string();
        let [before, after] = [&old, &new].map(|it| *it.check.get(&name).unwrap_or(default));
        if after < before {
            changes.push(change(
                Concern::CheckTurnedDown,
                &name,
                before.to_string(),
                after.to_string(),
            ));
        }
    }
    let [before, after] = [old, new].map(|it| {
        it.specs_dirs
            .unwrap_or_else(|| Config::default().specs_dirs)
    });
    let is_read = |folder: &String| {
        after
            .all()
            .iter()
            .any(|it| it == folder || below(it, folder).is_some())
    };
    if !before.all().iter().all(is_read) {
        let [before, after] = [before, after].map(|it| it.all().join(", "));
        changes.push(change(Concern::FolderDropped, "specs_dirs", before, after));
    }
    changes
}
