//! Shows the result of `spec verify`, with what needs a look first.

use super::check::Annotations;
use super::diff::markup::Line;
use super::{Page, Tone};
use crate::verify::{By, Evidence, Item, Kind, Report, Status};
use crate::workspace::Project;

/// The table shares a pull-request comment with the spec's diff.
const TABLE_BYTES: usize = 15_000;
const MAX_CELL_CHARS: usize = 160;
const MAX_LISTED: usize = 10;

/// An item, with the requirements that were written from it and fare the same.
struct Row<'r> {
    item: &'r Item,
    also: Vec<&'r str>,
}

impl Row<'_> {
    fn title(&self) -> String {
        let Item { kind, id, text, .. } = self.item;
        let title = match kind {
            Kind::Decision => clipped(text),
            Kind::Requirement => format!("{id}: {}", clipped(text)),
            Kind::Task => format!("Task {id}: {}", clipped(text)),
            Kind::File => format!("`{id}`"),
        };
        match &self.also[..] {
            [] => title,
            ids => format!("{title} ({})", ids.join(", ")),
        }
    }

    fn why(&self) -> String {
        match (self.item.by, self.item.why.as_str()) {
            (By::Rule, why) => why.to_owned(),
            (by, "") => format!("by the {by}"),
            (by, why) => format!("by the {by}: {why}"),
        }
    }
}

/// What needs a look, the worst first, and then the rest. Tasks and files that give no cause for
/// a look are only counted.
fn rows(report: &Report) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    for item in &report.items {
        let is_twin = |row: &&mut Row| {
            let other = row.item;
            item.decision.as_ref() == Some(&other.id)
                && (other.status, other.by, other.needs_look)
                    == (item.status, item.by, item.needs_look)
        };
        let is_counted =
            matches!(item.kind, Kind::Task | Kind::File) && !item.needs_look && item.by == By::Rule;
        match rows.iter_mut().find(is_twin) {
            Some(row) => row.also.push(&item.id),
            None if is_counted => {}
            None => rows.push(Row {
                item,
                also: Vec::new(),
            }),
        }
    }
    // Most of a long list of requirements is for other branches, and the summary counts it.
    let is_silent = |row: &Row| row.item.status == Status::NoEvidence && !row.item.needs_look;
    if rows.iter().filter(|row| is_silent(row)).count() > MAX_LISTED {
        rows.retain(|row| !is_silent(row));
    }
    rows.sort_by_key(|Row { item, .. }| (!item.fails(), !item.needs_look, item.status));
    rows
}

fn clipped(text: &str) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    match text.char_indices().nth(MAX_CELL_CHARS) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text,
    }
}

fn at(evidence: &Evidence) -> String {
    let removed = if evidence.removed { " (removed)" } else { "" };
    format!("{}:{}{removed}", evidence.path, evidence.line)
}

/// Such as "Decisions: 1 contradicted, 3 shown. Files: 4 touched."
fn summary(report: &Report) -> String {
    use Status::{Contradicted, NoEvidence, Shown, Stale, Touched};
    let kinds = [
        (Kind::Decision, "Decisions"),
        (Kind::Requirement, "Requirements"),
        (Kind::Task, "Tasks"),
        (Kind::File, "Files"),
    ];
    let sentence = |(kind, name): (Kind, &str)| {
        let count = |status: Status| {
            let items = report
                .items
                .iter()
                .filter(|it| it.kind == kind && it.status == status);
            Some(items.count())
                .filter(|count| *count > 0)
                .map(|count| format!("{count} {status}"))
        };
        let counts = [Contradicted, Stale, NoEvidence, Touched, Shown].map(count);
        let counts = Vec::from_iter(counts.into_iter().flatten()).join(", ");
        (!counts.is_empty()).then(|| format!("{name}: {counts}."))
    };
    Vec::from_iter(kinds.into_iter().filter_map(sentence)).join(" ")
}

/// The lines below the items.
fn remarks(report: &Report) -> Vec<String> {
    let listed = |label: &str, all: Vec<String>| {
        let shown = all[..all.len().min(MAX_LISTED)].join(", ");
        match all.len() {
            0 => None,
            1..=MAX_LISTED => Some(format!("{label}: {shown}.")),
            count => Some(format!("{label}: {shown} and {} more.", count - MAX_LISTED)),
        }
    };
    let unplanned = report.unplanned.iter().map(|path| format!("`{path}`"));
    let marks = report.unknown_marks.iter();
    let marks = marks.map(|it| format!("{} at `{}:{}`", clipped(&it.id), it.path, it.line));
    listed("Changed, and not named in the spec", unplanned.collect())
        .into_iter()
        .chain(listed(
            "Marks that cite nothing in the spec",
            marks.collect(),
        ))
        .chain(report.notes.iter().cloned())
        .collect()
}

pub fn text<'p>(page: &'p mut Page, report: &Report) -> &'p Page {
    let base = report.base.get(..7).unwrap_or_default();
    page.put(Tone::Strong, &report.spec)
        .line(format!(", from {base} to the working tree"));
    let mut section = None;
    for row in rows(report) {
        let item = row.item;
        if section.replace(item.needs_look) != Some(item.needs_look) {
            page.end();
            if item.needs_look {
                page.put(Tone::Strong, "Needs a look").end();
            }
        }
        let tone = match item.status {
            _ if item.fails() => Tone::Error,
            _ if item.needs_look => Tone::Warning,
            Status::Shown => Tone::Good,
            _ => Tone::Faint,
        };
        let status = format!("  {:<14}", item.status.to_string());
        let indent = " ".repeat(status.len());
        page.put(tone, status).hang().line(row.title());
        page.put(Tone::Plain, &indent)
            .hang()
            .put(Tone::Faint, row.why())
            .end();
        let is_telling = |it: &&Evidence| !it.quote.is_empty() || item.needs_look;
        for evidence in item.evidence.iter().filter(is_telling).take(2) {
            page.put(Tone::Plain, &indent)
                .hang()
                .put(Tone::Accent, at(evidence));
            page.line(format!("  {}", evidence.quote).trim_end());
        }
    }
    page.end();
    for remark in remarks(report) {
        page.line(remark);
    }
    page.line(summary(report))
}

pub fn markdown(report: &Report) -> String {
    let inline = |text: &str| Line::default().text(text).markdown();
    // A bar ends a cell even inside code.
    let cell = |line: &mut Line| {
        line.markdown()
            .replace("\\|", "|")
            .replace('|', "\\|")
            .replace('\n', " ")
    };
    let title = inline(&report.spec);
    // A spec may be merged before its code, and then has nothing to show yet.
    if report.changed == 0 && !report.fails(false) {
        return format!(
            "This branch changes nothing outside the specs, and so shows nothing of {title}.\n"
        );
    }
    let mut out = format!(
        "## What the change shows for {title}\n\n{}\n",
        summary(report)
    );
    let rows = rows(report);
    if !rows.is_empty() {
        out += "\n| Status | Decided | Evidence |\n|---|---|---|\n";
    }
    for (index, row) in rows.iter().enumerate() {
        if out.len() > TABLE_BYTES {
            let more = rows.len() - index;
            out += &format!("\n{more} more did not fit. Run `spec verify` to see them all.\n");
            break;
        }
        let mut evidence = Line::default();
        evidence.text(&row.why());
        for one in row.item.evidence.iter().take(2) {
            evidence.tag("<br>").code(&at(one));
            if !one.quote.is_empty() && row.item.needs_look {
                evidence.text(" ").code(&one.quote);
            }
        }
        let strong = if row.item.needs_look { "**" } else { "" };
        let (status, title) = (row.item.status, cell(Line::default().text(&row.title())));
        out += &format!(
            "| {strong}{status}{strong} | {title} | {} |\n",
            cell(&mut evidence)
        );
    }
    for remark in remarks(report).iter().take(MAX_LISTED) {
        out += &format!("\n{}\n", inline(remark));
    }
    out
}

pub fn github(report: &Report, project: &Project, strict: bool) -> String {
    let mut out = Annotations::new(project);
    for row in rows(report) {
        let item = row.item;
        let fails = item.fails() || (strict && item.lacks_evidence());
        if !fails && (!item.needs_look || report.changed == 0) {
            continue;
        }
        let place = match item.evidence.iter().find(|evidence| !evidence.removed) {
            Some(evidence) => (evidence.path.as_str(), evidence.line),
            None => (item.source.path.as_str(), item.source.line),
        };
        let level = if fails { "error" } else { "warning" };
        let message = format!("{}\n{}", row.title(), row.why());
        out.add(level, place, &item.status.to_string(), &message);
    }
    for mark in report.unknown_marks.iter().take(MAX_LISTED) {
        let message = format!("{} has nothing with the id {}", report.spec, mark.id);
        out.add("warning", (&mark.path, mark.line), "unknown-mark", &message);
    }
    let lines = remarks(report).into_iter().chain([summary(report)]);
    out.finish(&Vec::from_iter(lines).join(" "))
}
