//! The files that a change would touch, each as `path:line` so that an editor can open it.

use super::{Page, Tone, Ui};
use crate::codebase::Survey;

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
