//! Lists and shows the specs that have no interview: other tools' specs, and archived ones.

use super::{Page, Tone};
use crate::document::Status;
use crate::review::contents::Listed;
use crate::workspace::SpecFile;
use crate::workspace::home::{Format, Home};

pub fn others<'p>(page: &'p mut Page, specs: &[(Home, SpecFile)]) -> &'p Page {
    let width = textwrap::core::display_width;
    let rows: Vec<_> = (specs.iter())
        .map(|(home, file)| (home, state(home, file.progress.status)))
        .collect();
    let names = rows.iter().map(|(home, _)| width(home.name())).max();
    let states = rows.iter().map(|(_, state)| state.len()).max().unwrap_or(0);
    for (home, state) in rows {
        let gap = " ".repeat(names.unwrap_or(0) - width(home.name()));
        page.put(Tone::Strong, home.name())
            .put(Tone::Faint, format!("{gap}  {state:states$}  "))
            .line(format!("{}/", home.folder));
    }
    page
}

pub fn contents<'p>(page: &'p mut Page, file: &SpecFile, documents: &[Listed]) -> &'p Page {
    let state = match file.progress.status {
        Status::Active => "no interview".to_owned(),
        closed => closed.to_string(),
    };
    page.put(Tone::Strong, &file.spec.name)
        .put(Tone::Faint, format!(" · {state} · {}/", file.spec.folder))
        .end();
    for document in documents {
        page.end().put(Tone::Accent, &document.path).end();
        if let Some(fault) = &document.fault {
            page.put(Tone::Warning, format!("  Not read: {fault}"))
                .end();
        }
        for item in &document.items {
            let gap = if item.id.is_empty() || item.text.is_empty() {
                ""
            } else {
                " "
            };
            page.put(Tone::Plain, if item.is_nested { "    " } else { "  " })
                .hang()
                .put(Tone::Strong, &item.id)
                .line(format!("{gap}{}", item.text));
        }
    }
    page
}

fn state(home: &Home, status: Status) -> String {
    match home.format {
        _ if home.is_archived() => "archived",
        _ if status != Status::Active => return status.to_string(),
        Format::Kiro => "Kiro",
        Format::OpenSpecCapability => "OpenSpec spec",
        Format::OpenSpecChange => "OpenSpec change",
        Format::Plain | Format::Loose => "documents only",
    }
    .to_owned()
}
