//! For a terminal. Changed words carry git's `[-old-]{+new+}` marks, so they show without colour.

use super::{ATTENTION, Entry, concerns, others, summary};
use crate::review::diff::{Diff, Mark, Verb};
use crate::ui::{Page, Tone};

pub fn text<'p>(page: &'p mut Page, diff: &Diff) -> &'p Page {
    page.line(summary(diff));
    let concerns = concerns(diff);
    if !concerns.is_empty() {
        page.end().put(Tone::Warning, ATTENTION).end();
    }
    for entry in &concerns {
        show(
            page,
            entry,
            &format!("{}, {}", entry.spec, entry.change.place),
        );
    }
    for spec in &diff.specs {
        let entries = others(spec);
        if !entries.is_empty() {
            page.end().put(Tone::Strong, &spec.name).end();
        }
        for entry in &entries {
            show(page, entry, &entry.change.place);
        }
    }
    page
}

fn show(page: &mut Page, entry: &Entry, place: &str) {
    let (tone, sign) = match entry.change.verb {
        Verb::Added => (Tone::Good, "  + "),
        Verb::Removed => (Tone::Error, "  - "),
        Verb::Changed => (Tone::Accent, "  ~ "),
        Verb::Renamed => (Tone::Accent, "  > "),
    };
    page.put(tone, sign).hang().put(tone, &entry.label);
    if !entry.name.is_empty() {
        page.put(tone, ": ");
    }
    for (_, name) in &entry.name {
        page.put(Tone::Strong, name);
    }
    page.put(Tone::Faint, format!("  ({place})")).end();
    if entry.value.is_empty() {
        return;
    }
    page.put(Tone::Plain, "      ").hang();
    for (mark, words) in &entry.value {
        match mark {
            Mark::Same => page.put(Tone::Plain, words),
            Mark::Removed => page.put(Tone::Error, format!("[-{words}-]")),
            Mark::Added => page.put(Tone::Good, format!("{{+{words}+}}")),
        };
    }
    page.end();
}
