//! `guard-broken`: holds a change to the guards of the specs that it implements.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffTag};

use super::edits::Edit;
use super::held::Binding;
use super::work::Work;
use super::{Context, Finding, Place, Rule, packages};
use crate::codebase::dependencies;
use crate::document::Guard;
use crate::error::Result;
use crate::git::Snapshot;
use crate::review::glob::PathSet;

/// One pasted file should not bury the other findings.
const MAX_PER_FILE: usize = 20;

/// Nor should a vendored folder fill a log.
const MAX_FINDINGS: usize = 100;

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
    if let Some(more @ 1..) = findings.len().checked_sub(MAX_FINDINGS) {
        // What only warns goes first, so that the cap never turns a failure into a pass.
        findings.sort_by_key(|it| (it.rule != Rule::GuardBroken, it.advisory));
        findings.truncate(MAX_FINDINGS);
        findings[MAX_FINDINGS - 1].message += &format!(" (and {more} more that are not shown)");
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
        if let Some(place) = first_breach(edit, &text)? {
            let what = format!("{} `{path}`", edit.verb(path));
            findings.push(binding.broken(place, &what, "Undo that change."));
        }
    }
    Ok(findings)
}

/// The first changed line that no comment frees.
fn first_breach(edit: &Edit, text: &str) -> Result<Option<Place>> {
    let freed = edit.freed_lines(text);
    if freed.is_empty() {
        return Ok(edit.place(text, edit.first_line(text)?, ""));
    }
    let earlier = edit.earlier_texts()?;
    let old = Vec::from_iter(earlier.iter().take(1).flat_map(|(_, text)| text.lines()));
    let new = Vec::from_iter(text.lines());
    let written = |lines: &[&str]| lines.iter().filter(|it| !it.trim().is_empty()).count();
    let at = |index: usize| Place::new(edit.path(), index + 1, new[index], "");
    for step in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (DiffTag::Delete | DiffTag::Insert | DiffTag::Replace, gone, come) =
            step.as_tag_tuple()
        else {
            continue;
        };
        let mut lines = come.clone().filter(|index| !new[*index].trim().is_empty());
        if let Some(index) = lines.find(|index| !freed.contains(&(index + 1))) {
            return Ok(Some(at(index)));
        }
        // Each freed line may take the place of one old line.
        if written(&old[gone]) > written(&new[come.clone()]) {
            return Ok(Some(at(come.start.min(new.len() - 1))));
        }
    }
    Ok(None)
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
            let lines = Vec::from_iter(content.lines());
            let added = edit.added_lines(&content, |line| holds(line, text))?;
            let freed = edit.freed_lines(&content);
            let breaches = added.into_iter().filter(|line| !freed.contains(line));
            findings.extend(breaches.take(MAX_PER_FILE).map(|line| {
                let place = Place::new(edit.path(), line, lines[line - 1], text);
                binding.broken(place, &format!("adds `{text}`"), "Take it out.")
            }));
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
            match packages::listed(path, &text) {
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
            .map_or_else(|| packages::listed(edit.path(), &text), Err)
        {
            Ok(listed) => {
                let (lines, freed) = (Vec::from_iter(text.lines()), edit.freed_lines(&text));
                for new in listed
                    .into_iter()
                    .filter(|dependency| known.insert(dependency.key.clone()))
                {
                    let quoted = lines.get(new.line.saturating_sub(1));
                    if !freed.contains(&new.line) {
                        let place =
                            Place::new(edit.path(), new.line, quoted.unwrap_or(&""), &new.name);
                        let what = format!("adds the dependency `{}`", new.name);
                        findings.push(binding.broken(place, &what, "Do without it."));
                    }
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
