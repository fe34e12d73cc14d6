//! The files that a change would touch, each as `path:line` so that an editor can open it.

use super::{Page, Tone, Ui};
use crate::codebase::{Candidate, Example, Named, Role, Survey};

pub fn page(ui: &Ui, survey: &Survey) -> Page {
    let mut page = ui.page();
    if survey.related.is_empty() {
        page.line("No file has any of these words. Try the names that the code would use.");
        return page;
    }
    for file in &survey.related {
        page.put(Tone::Accent, format!("{}:{}", file.path, file.line))
            .end();
        if !file.snippet.is_empty() {
            page.put(Tone::Plain, "    ").hang().line(&file.snippet);
        }
    }
    let notes = [
        (
            "May exist already",
            survey.exists.iter().map(|it| it.at.to_string()).collect(),
        ),
        ("Nearest tests", survey.tests.join(", ")),
    ];
    if notes.iter().any(|(_, text)| !text.is_empty()) {
        page.end();
    }
    for (label, text) in notes.iter().filter(|(_, text)| !text.is_empty()) {
        page.put(Tone::Strong, format!("{label}: "))
            .hang()
            .line(text);
    }
    page
}

pub fn candidates(ui: &Ui, candidates: &[Candidate]) -> Page {
    let mut page = ui.page();
    if candidates.is_empty() {
        page.line("The closest code defines nothing of that kind.");
    }
    for it in candidates {
        page.put(Tone::Strong, title(&it.name, it.owner.as_deref()))
            .put(Tone::Accent, format!("  {}:{}", it.path, it.line))
            .end();
    }
    page
}

/// Shows up to `limit` entries of each list.
pub fn example(ui: &Ui, example: &Example, limit: usize) -> Page {
    let mut page = ui.page();
    page.put(Tone::Strong, title(&example.name, example.owner.as_deref()))
        .end();
    for part in &example.parts {
        let label = match part.role {
            Role::Definition if !example.is_defined => "No definition was found. The likeliest use",
            role => role.label(),
        };
        page.end().put(Tone::Strong, label).end();
        for spot in part.spots.iter().take(limit) {
            page.put(Tone::Accent, format!("    {spot}")).end();
        }
        if part.spots.len() > limit {
            page.line(format!("    and {} more", part.spots.len() - limit));
        }
    }
    let lists = [
        ("Used by", &example.callers),
        ("Beside it", &example.family),
        ("Related options", &example.options),
    ];
    if lists.iter().any(|(_, list)| !list.is_empty()) {
        page.end();
    }
    for (label, list) in lists.iter().filter(|(_, list)| !list.is_empty()) {
        page.put(Tone::Strong, format!("{label}: "))
            .hang()
            .line(names(list, limit));
    }
    page
}

fn title(name: &str, owner: Option<&str>) -> String {
    owner.map_or_else(|| name.to_owned(), |owner| format!("{name}, of {owner}"))
}

fn names(list: &[Named], limit: usize) -> String {
    let shown: Vec<_> = list.iter().take(limit).map(|it| it.name.as_str()).collect();
    match list.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{}, and {more} more", shown.join(", ")),
    }
}
