//! The rules that reading a spec has answered already: whether it can be read, and is up to date.

use std::collections::HashMap;

use strum::VariantNames;

use super::{Finding, Notes, Place, Rule};
use crate::document::{Guard, Stage};
use crate::error::{Error, nearest};
use crate::review::delta;
use crate::review::glob::PathSet;
use crate::review::item::Kind;
use crate::review::read::{Document, SILENCE, Spec};
use crate::workspace::home::{Format, Role};

/// A file with no more than a title, such as `# Tasks`, holds nothing that could have been missed.
const MAX_STUB_BYTES: usize = "# Requirements".len();

/// `conflict-marker` and `unreadable-item`.
pub fn legibility(spec: &Spec, notes: &mut Notes) {
    notes.0.extend(
        spec.failures
            .iter()
            .map(|(path, failure)| unreadable_file(path, failure)),
    );
    for document in &spec.documents {
        for &line in &document.conflicts {
            let hint = "Keep the lines you want, and delete the markers.";
            notes.add(
                document,
                Finding::new(
                    Rule::ConflictMarker,
                    Place::at(document, line),
                    "a merge left conflict markers here",
                    hint,
                ),
            );
        }
    }
    for document in spec.sound() {
        let mut unreadable = |line, message: &str, hint: &str| {
            notes.add(
                document,
                Finding::new(
                    Rule::UnreadableItem,
                    Place::at(document, line),
                    message,
                    hint,
                ),
            );
        };
        for unread in &document.unread {
            unreadable(unread.line, unread.cause, unread.hint);
        }
        for (line, name) in &document.silences.unknown {
            let rule = nearest(name, Rule::VARIANTS.iter().copied()).unwrap_or("RULE");
            unreadable(
                *line,
                "this comment names no rule, so it silences nothing",
                &format!("Write `<!-- {SILENCE} {rule} -->`."),
            );
        }
        for entry in document
            .progress
            .iter()
            .flat_map(|progress| &progress.stages)
            .flat_map(|record| &record.guards)
        {
            match Guard::parse(&entry.text) {
                Some(Guard::LeaveAlone(patterns) | Guard::StayWithin(patterns)) => {
                    if let Err(cause) = PathSet::new(&patterns) {
                        unreadable(
                            entry.line.0,
                            &format!("this guard binds nothing: {cause}"),
                            "Write its patterns as in .gitignore.",
                        );
                    }
                }
                Some(_) => {}
                None => unreadable(
                    entry.line.0,
                    "this is not a guard that can be checked, so it binds nothing",
                    "Use Leave alone: `GLOB`, Stay within: `GLOB`, Never add: `TEXT`, No new dependencies or Tests required.",
                ),
            }
        }
    }
}

/// `unreadable-item` for a document that should have items and has none, so nothing in it is checked.
/// `is_said` tells that a citation which could not be looked up has said so of the requirements.
pub fn emptiness(spec: &Spec, is_said: bool, notes: &mut Notes) {
    let has_items = |document: &Document| {
        document.items.iter().any(|item| item.kind != Kind::Text)
            || !document.unread.is_empty()
            || !delta::renames(document).0.is_empty()
            || document.basis().is_some()
    };
    let is_stub = |document: &Document| document.source.trim().len() <= MAX_STUB_BYTES;
    for document in spec.sound().filter(|it| !has_items(it) && !is_stub(it)) {
        let (what, form) = match (document.role, spec.home.format) {
            (Role::Requirements, _) if is_said => continue,
            (Role::Tasks, _) => ("task", "`- [ ] 1.1 TEXT`"),
            (Role::Requirements, Format::Kiro) => ("requirement", "`### Requirement 1`"),
            (Role::Requirements, format) if format.is_openspec() => {
                ("requirement", "`### Requirement: NAME`")
            }
            (Role::Requirements, _) => ("requirement", "`- **FR-1**: TEXT`"),
            _ => continue,
        };
        // One file of several may be an overview. Each delta stands for itself.
        let mut others = spec.sound().filter(|other| other.role == document.role);
        if spec.home.changed_by(&document.path).is_none() && others.any(has_items) {
            continue;
        }
        let message = format!("no {what} could be read in this document, so none was checked");
        let line = document.blocks.first().map_or(1, |block| block.line);
        let hint = format!("Write each {what} as {form}.");
        notes.add(
            document,
            Finding::new(
                Rule::UnreadableItem,
                Place::at(document, line),
                message,
                hint,
            ),
        );
    }
}

pub fn unreadable_file(path: &str, failure: &Error) -> Finding {
    let located = failure
        .message
        .strip_prefix(&format!("{path}:"))
        .and_then(|rest| rest.split_once(": "));
    let located = located.and_then(|(line, cause)| Some((line.parse().ok()?, cause)));
    let (line, cause) = located.unwrap_or((1, &failure.message));
    let hint = failure
        .hint
        .as_deref()
        .unwrap_or("Mend the file, then run the command again.");
    Finding::new(
        Rule::UnreadableItem,
        Place::new(path, line, "", ""),
        format!("not checked: {cause}"),
        hint,
    )
}

/// `duplicate-id`.
pub fn duplicates(spec: &Spec, notes: &mut Notes) {
    for document in spec.sound() {
        let mut report = |name: &str, line, first: usize, hint| {
            let finding = Finding::new(
                Rule::DuplicateId,
                Place::at(document, line),
                format!("{name} is defined twice, first on line {first}"),
                hint,
            );
            notes.add(document, finding.related(Place::at(document, first)));
        };
        for repeat in &document.repeats {
            report(
                &format!("`{}`", repeat.name),
                repeat.line,
                repeat.first_line,
                "Give one of them a new id, or join them into one.",
            );
        }
        // What a merge of two interviews leaves behind.
        for record in document
            .progress
            .iter()
            .flat_map(|progress| &progress.stages)
        {
            let mut firsts = HashMap::new();
            for (id, line) in record
                .decisions
                .iter()
                .filter_map(|decision| Some((decision.id.as_ref()?, decision.line.0)))
            {
                let first = *firsts.entry(id).or_insert(line);
                if first != line {
                    report(
                        &format!("the decision `{id}`"),
                        line,
                        first,
                        "Keep the answer that holds, and delete the other.",
                    );
                }
            }
        }
    }
}

/// `unfinished-interview` and `stale-document`.
pub fn currency(spec: &Spec, notes: &mut Notes) {
    let Some((file, progress)) = spec.progress() else {
        return;
    };
    let name = spec.home.argument();
    for record in progress
        .stages
        .iter()
        .filter(|record| !record.is_confirmed())
    {
        let message = format!("the {} interview was begun and not confirmed", record.stage);
        let hint = format!("Finish it with `spec interview {name}`.");
        notes.add(
            file,
            Finding::new(
                Rule::UnfinishedInterview,
                Place::at(file, record.line.0),
                message,
                hint,
            ),
        );
    }
    for document in spec.sound() {
        if let (Some(stage), Some((_, line))) = (stage_of(document), document.basis())
            && crate::document::Generated::read("", &document.source)
                .is_ok_and(|ours| ours.is_stale(progress, stage))
        {
            let message = "the decisions have changed since this document was written";
            let hint = format!(
                "Refresh it with `spec interview {name} --stage {stage}`, which asks nothing."
            );
            notes.add(
                document,
                Finding::new(
                    Rule::StaleDocument,
                    Place::at(document, line),
                    message,
                    hint,
                ),
            );
        }
    }
}

fn stage_of(document: &Document) -> Option<Stage> {
    let file = document.path.rsplit('/').next()?;
    Stage::documented().find_map(|(stage, name)| (name == file).then_some(stage))
}
