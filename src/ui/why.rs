//! Shows what bears on a file: spec by spec, with the lines that one commit confirmed together.

use super::{Page, Tone};
use crate::document::Status;
use crate::interview::counted;
use crate::review::provenance::{Provenance, State};
use crate::review::why::{Bearing, Statement, Why};

/// Every spec cites a file such as the manifest, so only the nearest are shown in full.
const FULL_SPECS: usize = 5;
const MENTIONS: usize = 3;
const MENTION_CHARS: usize = 200;

pub fn text<'p>(page: &'p mut Page, why: &Why) -> &'p Page {
    match why.specs.len() {
        0 => {
            return page.line(format!(
                "No spec names {}, and no guard covers it.",
                why.path
            ));
        }
        specs => page
            .put(Tone::Strong, &why.path)
            .line(format!(" · {}", counted(specs, "spec"))),
    };
    let (nearest, others) = why.specs.split_at(why.specs.len().min(FULL_SPECS));
    for spec in nearest {
        title(page.end(), spec);
        statements(page, spec);
    }
    if !others.is_empty() {
        page.end()
            .put(Tone::Faint, "Also, in full with --json:")
            .end();
    }
    for spec in others {
        title(page, spec);
    }
    page
}

fn title(page: &mut Page, spec: &Bearing) {
    page.put(Tone::Accent, &spec.name);
    if spec.status != Status::Active {
        page.put(Tone::Warning, format!(" ({})", spec.status));
    }
    match spec.goal.as_ref().and_then(|goal| goal.lines().next()) {
        Some(goal) => page.put(Tone::Plain, " · ").hang().line(shortened(goal)),
        None => page.put(Tone::Faint, format!(" · {}/", spec.folder)).end(),
    };
}

fn statements(page: &mut Page, spec: &Bearing) {
    let (mentions, more) = spec.mentions.split_at(spec.mentions.len().min(MENTIONS));
    let mut groups: Vec<(&Provenance, Vec<_>)> = Vec::new();
    let whole = spec
        .guards
        .iter()
        .chain(&spec.decisions)
        .map(|it| (it, it.text.clone()));
    for (statement, text) in whole.chain(mentions.iter().map(|it| (it, shortened(&it.text)))) {
        match groups
            .iter_mut()
            .find(|(from, _)| **from == statement.provenance)
        {
            Some((_, group)) => group.push((statement, text)),
            None => groups.push((&statement.provenance, vec![(statement, text)])),
        }
    }
    for (provenance, mut group) in groups {
        group.sort_by_key(|(statement, _)| !statement.direct);
        page.put(Tone::Strong, format!("  {}", heading(provenance)))
            .end();
        for (statement, text) in group {
            line(page, statement, &text);
        }
    }
    if !more.is_empty() {
        let note = format!(
            "  It is named in {} too.",
            counted(more.len(), "other place")
        );
        page.put(Tone::Faint, note).end();
    }
}

/// A line that is about the file itself has an arrow, and says where it stands.
fn line(page: &mut Page, statement: &Statement, text: &str) {
    page.put(
        Tone::Accent,
        if statement.direct { "    > " } else { "    - " },
    )
    .hang();
    let (first, details) = text.split_once('\n').unwrap_or((text, ""));
    page.put(Tone::Plain, first);
    if statement.assumed {
        page.put(Tone::Warning, " (assumed)");
    }
    if statement.direct {
        page.put(
            Tone::Faint,
            format!(" ({}:{})", statement.path, statement.line),
        );
    }
    page.end();
    for detail in details.lines() {
        page.put(Tone::Plain, "      ")
            .hang()
            .put(Tone::Faint, detail)
            .end();
    }
}

fn heading(provenance: &Provenance) -> String {
    let state = match provenance.state {
        State::Confirmed => "Confirmed",
        State::Committed => "Committed",
        State::Unconfirmed => "Not confirmed yet",
        State::Uncommitted => "Not committed",
        State::CutOff => {
            "Older than this shallow or treeless clone (a full clone, or `git fetch --unshallow`, shows who and when)"
        }
    };
    provenance
        .commit
        .as_ref()
        .map_or(state.to_owned(), |commit| {
            format!(
                "{state} by {} on {:.10} in {:.7}",
                commit.author, commit.date, commit.sha
            )
        })
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MENTION_CHARS) {
        Some((end, _)) => format!("{}...", text[..end].trim_end()),
        None => text.to_owned(),
    }
}
