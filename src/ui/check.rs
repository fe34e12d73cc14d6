//! Shows the findings of `spec check`: for a person, or as GitHub's annotations.

use super::{Page, Tone};
use crate::config::Severity;
use crate::review::check::{Finding, Place, Report};
use crate::text::counted;
use crate::workspace::Project;

pub fn text<'p>(page: &'p mut Page, report: &Report) -> &'p Page {
    for fix in &report.fixed {
        page.put(Tone::Good, "Fixed ")
            .hang()
            .line(format!("{}:{}: {}", fix.path, fix.line, fix.what));
    }
    for finding in &report.findings {
        let tone = match finding.severity {
            Severity::Error => Tone::Error,
            _ => Tone::Warning,
        };
        page.put(tone, format!("{}[{}]", level(finding), finding.rule))
            .put(Tone::Strong, format!(": {}", finding.message))
            .end();
        for place in [&finding.place].into_iter().chain(&finding.related) {
            quote(page, place);
        }
        page.put(Tone::Accent, "  hint: ")
            .hang()
            .line(&finding.hint)
            .end();
    }
    page.line(summary(report))
}

fn quote(page: &mut Page, place: &Place) {
    page.put(Tone::Faint, "  --> ")
        .line(format!("{}:{}", place.path, place.line));
    if !place.excerpt.is_empty() {
        page.put(Tone::Faint, "    | ").hang().line(&place.excerpt);
    }
}

/// Workflow commands, which name files from the top of the repository.
pub fn github(report: &Report, project: &Project) -> String {
    let below = project
        .git_root
        .as_ref()
        .and_then(|top| project.root.strip_prefix(top).ok());
    let prefix: String = below
        .into_iter()
        .flatten()
        .map(|part| format!("{}/", part.display()))
        .collect();
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut out = String::new();
    for finding in &report.findings {
        let Place {
            path,
            line,
            excerpt,
        } = &finding.place;
        let quoted = if excerpt.is_empty() {
            String::new()
        } else {
            format!("> {excerpt}\n")
        };
        // Past ten of a level, GitHub shows only the message, so that names the place too.
        let message = format!("{prefix}{path}:{line}: {}", finding.message);
        out += &format!(
            "::{} file={},line={line},title={}::{}\n",
            level(finding),
            property(&format!("{prefix}{path}")),
            finding.rule,
            data(&format!("{message}\n{quoted}{}", finding.hint))
        );
    }
    out + &data(&summary(report)) + "\n"
}

fn level(finding: &Finding) -> &'static str {
    match finding.severity {
        Severity::Error => "error",
        _ => "warning",
    }
}

fn summary(report: &Report) -> String {
    let is_error = |finding: &&Finding| finding.severity == Severity::Error;
    let errors = report.findings.iter().filter(is_error).count();
    let counts = [
        (errors, "error"),
        (report.findings.len() - errors, "warning"),
    ];
    let found: Vec<_> = counts
        .iter()
        .filter(|(n, _)| *n > 0)
        .map(|(n, noun)| counted(*n, noun))
        .collect();
    let found = if found.is_empty() {
        "no findings".to_owned()
    } else {
        found.join(", ")
    };
    let guards = match report.binding.as_slice() {
        [] => String::new(),
        names => format!(", with the guards of {}", names.join(" and ")),
    };
    format!(
        "Checked {}{guards}: {found}.",
        counted(report.checked, "spec")
    )
}
