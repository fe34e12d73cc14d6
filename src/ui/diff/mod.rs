//! Shows what changed in the specs. Each format lays out the same [`Entry`] values.

mod html;
mod markdown;
pub(super) mod markup;
mod page;
mod text;

use std::collections::HashSet;

use crate::review::diff::{Change, Diff, Kind, Mark, SpecDiff, Verb, changed_words};
use crate::text::counted;
pub use html::html;
pub use markdown::markdown;
pub use text::text;

const ATTENTION: &str = "Needs a look";

/// Unchanged words beyond this many on either side of a change are left out.
const CONTEXT_WORDS: usize = 24;

/// One change, ready to lay out.
struct Entry<'d> {
    spec: &'d str,
    change: &'d Change,
    /// `Decision changed`, or why a reviewer should look.
    label: String,
    /// The item's name, or with a rename both names.
    name: Vec<(Mark, String)>,
    value: Vec<(Mark, String)>,
}

impl<'d> Entry<'d> {
    fn new(spec: &'d str, change: &'d Change) -> Self {
        let label = match change.concern {
            Some(concern) => concern.to_string(),
            None => sentence_case(&format!("{} {}", change.kind, change.verb)),
        };
        // There is one approach, and the label names it.
        let is_named =
            !change.id.is_empty() && (change.kind != Kind::Approach || change.concern.is_some());
        let mut entry = Self {
            spec,
            change,
            label,
            name: Vec::from_iter(is_named.then(|| (Mark::Same, change.id.clone()))),
            value: Vec::new(),
        };
        match (&change.before, &change.after) {
            (Some(old), Some(new)) if change.verb == Verb::Renamed => {
                entry.name = vec![
                    (Mark::Removed, old.clone()),
                    (Mark::Same, " → ".to_owned()),
                    (Mark::Added, new.clone()),
                ];
            }
            (Some(old), Some(new)) => match ticked(change.kind, old, new) {
                Some((label, title)) => {
                    entry.label = label.to_owned();
                    entry.value = vec![(Mark::Same, title.to_owned())];
                }
                None if matches!(change.kind, Kind::Decision | Kind::Approach) => {
                    entry.value = shortened(changed_words(&unshared(old, new), &unshared(new, old)))
                }
                None => entry.value = shortened(changed_words(old, new)),
            },
            // A guard's text starts with its name.
            (Some(only), None) | (None, Some(only)) if change.kind == Kind::Guard => {
                entry.name = vec![(Mark::Same, only.replace('\n', " "))]
            }
            // The label says already that all of it is new, or gone.
            (Some(only), None) | (None, Some(only)) if *only != change.id => {
                entry.value = vec![(Mark::Same, only.clone())]
            }
            _ => {}
        }
        entry
    }

    /// Where the change is, for an entry that does not stand under its spec's name.
    fn full_place(&self) -> String {
        match self.spec {
            "" => self.change.place.clone(),
            spec => format!("{spec}, {}", self.change.place),
        }
    }
}

/// A decision's answer, and the lines below it that its other version lacks.
fn unshared(text: &str, other: &str) -> String {
    let shared: HashSet<_> = other.lines().skip(1).collect();
    let lines = text
        .lines()
        .enumerate()
        .filter(|(index, line)| *index == 0 || !shared.contains(line));
    lines.map(|(_, line)| line).collect::<Vec<_>>().join("\n")
}

/// The sentence below a new spec's page, which names the documents that the page stands for.
fn written_note(spec: &SpecDiff) -> Option<String> {
    (!spec.written.is_empty())
        .then(|| format!("Written from these decisions: {}.", spec.written.join(", ")))
}

/// The changes that need a reviewer's eye, the weightiest first.
fn concerns(diff: &Diff) -> Vec<Entry<'_>> {
    let mut entries: Vec<_> = (diff.specs.iter())
        .flat_map(|spec| entries(spec, |change| change.concern.is_some()))
        .collect();
    for spec in &diff.specs {
        entries.extend(
            spec.revised
                .iter()
                .map(|change| Entry::new(&spec.name, change)),
        );
    }
    entries.extend(diff.settings.iter().map(|change| Entry::new("", change)));
    entries.sort_by_key(|entry| entry.change.concern);
    entries
}

/// A spec's other changes.
fn others(spec: &SpecDiff) -> Vec<Entry<'_>> {
    entries(spec, |change| change.concern.is_none()).collect()
}

fn entries(spec: &SpecDiff, wanted: fn(&Change) -> bool) -> impl Iterator<Item = Entry<'_>> {
    let groups = spec
        .changes
        .chunk_by(|last, next| next.with_parent && last.on_page == next.on_page);
    groups.filter_map(move |group| {
        let (change, parts) = group
            .split_first()
            .filter(|(first, _)| wanted(first) && !first.on_page)?;
        let mut entry = Entry::new(&spec.name, change);
        for part in parts {
            let gap = if entry.value.is_empty() { "" } else { "\n" };
            entry
                .value
                .push((Mark::Same, gap.to_owned() + &as_part(part, change)));
        }
        Some(entry)
    })
}

/// A criterion or a scenario within the entry of its requirement.
fn as_part(part: &Change, whole: &Change) -> String {
    let kind = sentence_case(&part.kind.to_string());
    let title = match part.id.strip_prefix(&format!("{} / ", whole.id)) {
        Some(name) => format!("{kind} \"{name}\""),
        None if part.id == whole.id => kind,
        None => format!("{kind} {}", part.id),
    };
    let text = part
        .after
        .as_deref()
        .or(part.before.as_deref())
        .unwrap_or_default();
    match text.contains('\n') {
        true => format!("{title}:\n· {}", text.replace('\n', "\n· ")),
        false => format!("{title}: {text}"),
    }
}

fn summary(diff: &Diff) -> String {
    let sides = format!("from {} to {}", diff.from, diff.to);
    let (new, others): (Vec<_>, Vec<_>) = diff.specs.iter().partition(|spec| spec.page.is_some());
    let changes = others.iter().flat_map(|spec| &spec.changes);
    let changes = counted(
        changes.filter(|change| !change.with_parent).count(),
        "change",
    );
    let parts = [
        (new.len(), counted(new.len(), "new spec")),
        (
            others.len(),
            format!("{changes} in {}", counted(others.len(), "spec")),
        ),
        (
            diff.settings.len(),
            counted(diff.settings.len(), "loosened setting"),
        ),
    ];
    let parts: Vec<_> = parts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(_, words)| words)
        .collect();
    match parts.is_empty() {
        true => format!("No spec changed {sides}."),
        false => format!("{}, {sides}.", parts.join(" and ")),
    }
}

/// The label and title of a task whose box is all that changed.
fn ticked<'t>(kind: Kind, old: &str, new: &'t str) -> Option<(&'static str, &'t str)> {
    let (mark, text) = new.split_at_checked("[x]".len())?;
    let label = if mark == "[x]" {
        "Task done"
    } else {
        "Task reopened"
    };
    let flipped = [mark, old.get(..mark.len())?].contains(&"[x]");
    (kind == Kind::Task && flipped && old.get(mark.len()..) == Some(text)).then(|| {
        (
            label,
            text.trim_start_matches(['*', ' '])
                .lines()
                .next()
                .unwrap_or_default(),
        )
    })
}

fn shortened(mut runs: Vec<(Mark, String)>) -> Vec<(Mark, String)> {
    let last = runs.len().saturating_sub(1);
    for (index, (mark, text)) in runs.iter_mut().enumerate() {
        let words: Vec<_> = text.split_inclusive([' ', '\n']).collect();
        let head = if index == 0 { 0 } else { CONTEXT_WORDS };
        let tail = if index == last { 0 } else { CONTEXT_WORDS };
        if *mark == Mark::Same && words.len() > head + tail + CONTEXT_WORDS {
            let space = if tail == 0 { "" } else { " " };
            *text = format!(
                "{}…{space}{}",
                words[..head].concat(),
                words[words.len() - tail..].concat()
            );
        }
    }
    runs
}

fn sentence_case(text: &str) -> String {
    let mut chars = text.chars();
    let first = chars.next().into_iter().flat_map(char::to_uppercase);
    first.chain(chars).collect()
}
