//! For a terminal. In running text, git's `[-old-]{+new+}` marks show changes without colour.

use super::{ATTENTION, Entry, concerns, others, summary, written_note};
use crate::review::diff::{Diff, Kind, Mark, Verb};
use crate::ui::{Page, Tone};

pub fn text<'p>(page: &'p mut Page, diff: &Diff) -> &'p Page {
    page.line(summary(diff));
    let concerns = concerns(diff);
    if !concerns.is_empty() {
        page.end().put(Tone::Warning, ATTENTION).end();
    }
    for entry in &concerns {
        show(page, entry, &entry.full_place());
    }
    for spec in &diff.specs {
        let entries = others(spec);
        if spec.page.is_some() {
            page.end()
                .put(Tone::Strong, &spec.name)
                .put(Tone::Good, " (new)")
                .end();
            super::page::text(page, spec);
        } else if !entries.is_empty() {
            page.end().put(Tone::Strong, &spec.name).end();
        }
        if let Some(note) = written_note(spec) {
            page.put(Tone::Plain, "  ")
                .hang()
                .put(Tone::Faint, note)
                .end();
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
    if entry.change.verb == Verb::Changed && entry.change.kind <= Kind::Fact {
        // Answers are short, and read best whole.
        side(
            page,
            "      was: ",
            &entry.value,
            (Mark::Removed, Tone::Error),
        );
        side(page, "      now: ", &entry.value, (Mark::Added, Tone::Good));
    } else if !entry.value.is_empty() {
        inline(page, &entry.value);
    }
}

fn side(page: &mut Page, lead: &str, runs: &[(Mark, String)], (own, tone): (Mark, Tone)) {
    page.put(Tone::Faint, lead).hang();
    for (mark, words) in runs
        .iter()
        .filter(|(mark, _)| [own, Mark::Same].contains(mark))
    {
        page.put(if *mark == own { tone } else { Tone::Plain }, words);
    }
    page.end();
}

fn inline(page: &mut Page, runs: &[(Mark, String)]) {
    page.put(Tone::Plain, "      ").hang();
    for (mark, words) in runs {
        match mark {
            Mark::Same => page.put(Tone::Plain, words),
            Mark::Removed => page.put(Tone::Error, format!("[-{words}-]")),
            Mark::Added => page.put(Tone::Good, format!("{{+{words}+}}")),
        };
    }
    page.end();
}
