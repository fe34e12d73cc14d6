//! Shows what bears on a file: spec by spec, with the lines that one commit confirmed together.

use std::collections::HashSet;

use super::{Page, Tone};
use crate::document::Status;
use crate::review::built::{Built, Tie};
use crate::review::diff::Kind;
use crate::review::provenance::{Provenance, State};
use crate::review::why::{Bearing, Statement, Why};
use crate::text::counted;

/// Every spec cites a file such as the manifest, so only the nearest are shown.
const BRIEF_SPECS: usize = 3;
const BRIEF_LINES: usize = 4;
const MENTION_CHARS: usize = 200;

pub fn text<'p>(page: &'p mut Page, why: &Why, all: bool) -> &'p Page {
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
    let shown = if all {
        why.specs.len()
    } else {
        why.specs.len().min(BRIEF_SPECS)
    };
    let mut hidden = 0;
    for spec in &why.specs[..shown] {
        title(page.end(), spec);
        for built in spec.commits.iter().take(if all { usize::MAX } else { 1 }) {
            commit(page, built);
        }
        let chosen = if all {
            spec.statements().collect()
        } else {
            nearest(spec)
        };
        hidden += spec.statements().count() - chosen.len();
        hidden += if all {
            0
        } else {
            spec.commits.len().saturating_sub(1)
        };
        statements(page, &chosen, all);
    }
    let rest = [
        (hidden, "more line"),
        (why.specs.len() - shown, "more spec"),
    ];
    let rest: Vec<_> = (rest.iter().filter(|(count, _)| *count > 0))
        .map(|(count, noun)| counted(*count, noun))
        .collect();
    if !rest.is_empty() {
        let note = format!("`spec why --all` shows {}.", rest.join(" and "));
        page.end().put(Tone::Faint, note).end();
    }
    page
}

/// The lines about the file itself. Where none says what was decided, the first decisions do.
fn nearest(spec: &Bearing) -> Vec<&Statement> {
    let mut lines: Vec<_> = spec.statements().filter(|it| it.direct).collect();
    // The documents repeat what the progress file says of the file.
    let mut seen = HashSet::new();
    lines.retain(|it| seen.insert(&it.text));
    if lines
        .iter()
        .any(|it| it.stage.is_some() && it.kind != Kind::Fact)
    {
        lines.retain(|it| it.stage.is_some());
    }
    if !lines
        .iter()
        .any(|it| matches!(it.kind, Kind::Guard | Kind::Decision | Kind::Approach))
    {
        lines.truncate(BRIEF_LINES / 2);
        lines.extend(&spec.decisions);
    }
    lines.truncate(BRIEF_LINES);
    lines
}

fn commit(page: &mut Page, built: &Built) {
    let verb = match (built.tie == Tie::Places, built.added) {
        (false, true) => "Added",
        (false, false) => "Changed",
        (true, true) => "Probably added",
        (true, false) => "Probably changed",
    };
    let place = match &built.sha {
        Some(sha) => format!("in {sha:.7}: {}", built.subject),
        None => "on this branch".to_owned(),
    };
    page.put(Tone::Plain, "  ")
        .hang()
        .line(format!("{verb} for this spec {place}"));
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

fn statements(page: &mut Page, statements: &[&Statement], all: bool) {
    let mut groups: Vec<(&Provenance, Vec<_>)> = Vec::new();
    for &statement in statements {
        let text = match all {
            true => statement.text.clone(),
            false => shortened(statement.text.lines().next().unwrap_or_default()),
        };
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
