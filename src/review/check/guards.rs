//! `guard-broken`: holds a change to the guards of the specs that it implements.

use std::collections::{HashMap, HashSet};

use super::edits::Edit;
use super::work::Work;
use super::{Context, Finding, Place, Rule};
use crate::codebase::dependencies;
use crate::document::Guard;
use crate::error::Result;
use crate::git::Snapshot;
use crate::review::glob::PathSet;
use crate::review::read::Spec;
use crate::review::version::Version;
use crate::workspace::PROGRESS_FILE;

/// One pasted file should not bury the other findings.
const MAX_PER_FILE: usize = 20;

pub struct Binding {
    guard: Guard,
    /// The guard's line in its spec.
    place: Place,
}

/// The guards of a spec that the change implements.
pub fn of(context: &Context, spec: &mut Spec) -> Result<Vec<Binding>> {
    if let Some(work) = context
        .work
        .filter(|_| !context.version.is_on_disk() && spec.progress().is_none())
    {
        // An ignored progress file is never in the index, and its guards are meant all the same.
        let path = format!("{}/{PROGRESS_FILE}", spec.home.folder);
        if context.project.root.join(&path).exists()
            && work.repo.files(&Snapshot::WorkTree, &path)?.is_empty()
        {
            spec.add(
                &Version::on_disk(context.project),
                path,
                context.vocabulary()?,
            );
        }
    }
    let Some((document, progress)) = spec
        .progress()
        .filter(|_| spec.is_active() && context.wants(Rule::GuardBroken))
    else {
        return Ok(Vec::new());
    };
    let guards = progress
        .stages
        .iter()
        .flat_map(|record| record.guard_lines());
    let in_force =
        guards.filter(|(_, entry)| !document.silences.covers(Rule::GuardBroken, entry.line.0));
    Ok(in_force
        .map(|(guard, entry)| Binding {
            guard,
            place: Place::at(document, entry.line.0),
        })
        .collect())
}

pub fn check(context: &Context, work: &Work, bindings: &[Binding]) -> Result<Vec<Finding>> {
    if bindings.is_empty() {
        return Ok(Vec::new());
    }
    let baselines = work.baselines()?;
    let edits = Edit::all(context, work, &baselines);
    let mut findings = Vec::new();
    // Every `Stay within` adds room, or two of them could never both be kept.
    let fences = bindings.iter().filter(|it| {
        matches!(it.guard, Guard::StayWithin(_)) && PathSet::new(it.guard.values()).is_ok()
    });
    let room: Vec<_> = fences
        .clone()
        .flat_map(|fence| fence.guard.values())
        .cloned()
        .collect();
    if let (Some(fence), Ok(inside)) = (fences.clone().next(), PathSet::new(&room)) {
        findings.extend(by_path(&edits, fence, |path| !inside.contains(path))?);
    }
    let mut seen = HashSet::new();
    for binding in bindings
        .iter()
        .filter(|binding| seen.insert(binding.guard.to_string()))
    {
        match &binding.guard {
            Guard::LeaveAlone(patterns) => {
                if let Ok(kept) = PathSet::new(patterns) {
                    findings.extend(by_path(&edits, binding, |path| kept.contains(path))?);
                }
            }
            Guard::StayWithin(_) => {}
            Guard::NeverAdd(texts) => findings.extend(never_add(&edits, binding, texts)?),
            Guard::NoNewDependencies => findings.extend(new_dependencies(&edits, binding)?),
            Guard::TestsRequired => findings.extend(tests_required(context, work, binding)?),
        }
    }
    Ok(findings)
}

impl Binding {
    fn broken(&self, place: Place, what: &str, mend: &str) -> Finding {
        let message = format!(
            "{what}, against \"{}\" at {}:{}",
            self.guard, self.place.path, self.place.line
        );
        let hint = format!(
            "{mend} If the decision has changed, change the guard too, so that a reviewer sees it."
        );
        Finding::new(Rule::GuardBroken, place, message, hint).related(self.place.clone())
    }
}

fn by_path(
    edits: &[Edit],
    binding: &Binding,
    is_forbidden: impl Fn(&str) -> bool,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for edit in edits {
        let Some(path) = edit.paths.iter().find(|path| is_forbidden(path)) else {
            continue;
        };
        let text = edit.text()?;
        if let Some(place) = edit.place(&text, edit.first_line(&text)?, "") {
            let what = format!("{} `{path}`", edit.verb(path));
            findings.push(binding.broken(place, &what, "Undo that change."));
        }
    }
    Ok(findings)
}

fn never_add(edits: &[Edit], binding: &Binding, texts: &[String]) -> Result<Vec<Finding>> {
    // `print(` is not in `pprint(`.
    let holds = |line: &str, text: &str| {
        let is_word = |c: char| c.is_alphanumeric();
        line.match_indices(text)
            .any(|(at, _)| !(text.starts_with(is_word) && line[..at].ends_with(is_word)))
    };
    let mut findings = Vec::new();
    for edit in edits {
        let content = edit.text()?;
        for text in texts.iter().filter(|text| content.contains(text.as_str())) {
            for line in edit
                .added_lines(&content, |line| holds(line, text))?
                .into_iter()
                .take(MAX_PER_FILE)
            {
                let place = edit.place(&content, line, text);
                findings.extend(
                    place.map(|place| {
                        binding.broken(place, &format!("adds `{text}`"), "Take it out.")
                    }),
                );
            }
        }
    }
    Ok(findings)
}

/// A package that only moves between manifests, or changes its version, is not new.
fn new_dependencies(edits: &[Edit], binding: &Binding) -> Result<Vec<Finding>> {
    let manifests: Vec<_> = edits
        .iter()
        .filter(|edit| {
            edit.paths
                .iter()
                .any(|path| dependencies::is_manifest(path))
        })
        .collect();
    let mut known = HashSet::new();
    let mut unread = HashMap::new();
    for edit in &manifests {
        for (path, text) in edit.earlier_texts()? {
            match dependencies::listed(path, &text) {
                Ok(listed) => known.extend(listed.into_iter().map(|dependency| dependency.key)),
                Err(cause) => drop(unread.insert(edit.path(), cause)),
            }
        }
    }
    let mut findings = Vec::new();
    for edit in manifests
        .iter()
        .filter(|edit| edit.change.new_path().is_some())
    {
        let text = edit.text()?;
        match unread
            .remove(edit.path())
            .map_or_else(|| dependencies::listed(edit.path(), &text), Err)
        {
            Ok(listed) => {
                for new in listed
                    .into_iter()
                    .filter(|dependency| known.insert(dependency.key.clone()))
                {
                    let what = format!("adds the dependency `{}`", new.name);
                    findings.extend(
                        edit.place(&text, new.line, &new.name)
                            .map(|place| binding.broken(place, &what, "Do without it.")),
                    );
                }
            }
            Err(cause) => {
                let message = format!("not checked for new dependencies: {}", cause.message);
                let finding = Finding::new(
                    Rule::UnreadableItem,
                    Place::new(edit.path(), 1, "", ""),
                    message,
                    "Mend the manifest.",
                );
                findings.push(finding.related(binding.place.clone()));
            }
        }
    }
    Ok(findings)
}

/// Tests may come in a later commit, so this looks at the whole branch and lets the hook pass.
fn tests_required(context: &Context, work: &Work, binding: &Binding) -> Result<Option<Finding>> {
    let codebase = context.codebase()?;
    let edits = Edit::all(context, work, std::slice::from_ref(work.whole()?));
    let kept: Vec<_> = edits
        .iter()
        .filter(|edit| edit.change.new_path().is_some())
        .collect();
    if kept.iter().any(|edit| codebase.is_test(edit.path())) {
        return Ok(None);
    }
    let inline = &context.vocabulary()?.words.inline_tests;
    let mut first = None;
    for edit in kept.iter().filter(|edit| codebase.is_source(edit.path())) {
        let text = edit.text()?;
        if !edit
            .added_lines(&text, |line| inline.starts(line.trim_start()))?
            .is_empty()
        {
            return Ok(None);
        }
        if first.is_none() {
            first = edit.place(&text, edit.first_line(&text)?, "");
        }
    }
    let finding = first.map(|place| {
        binding.broken(
            place,
            "the branch changes code and no test",
            "Add or change a test.",
        )
    });
    Ok(finding.map(|finding| Finding {
        advisory: work.to == Snapshot::Index,
        ..finding
    }))
}
