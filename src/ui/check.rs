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
    if let Some(note) = near(report) {
        page.put(Tone::Accent, "note: ").hang().line(note);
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

/// GitHub's workflow commands, which name files from the top of the repository.
pub(super) struct Annotations {
    prefix: String,
    out: String,
}

impl Annotations {
    pub fn new(project: &Project) -> Self {
        let top = project.git_root.as_ref();
        let below = top.and_then(|top| project.root.strip_prefix(top).ok());
        let parts = below.into_iter().flatten();
        Self {
            prefix: parts.map(|part| format!("{}/", part.display())).collect(),
            out: String::new(),
        }
    }

    pub fn add(&mut self, level: &str, (path, line): (&str, usize), title: &str, message: &str) {
        let file = Self::data(&format!("{}{path}", self.prefix));
        let file = file.replace(':', "%3A").replace(',', "%2C");
        // Past ten of a level, GitHub shows only the message, so that names the place too.
        let message = Self::data(&format!("{}{path}:{line}: {message}", self.prefix));
        self.out += &format!("::{level} file={file},line={line},title={title}::{message}\n");
    }

    /// Ends with one plain line.
    pub fn finish(self, summary: &str) -> String {
        // The runner also takes this older form of a command, anywhere in a line.
        self.out + &Self::data(summary).replace("##[", "## [") + "\n"
    }

    fn data(text: &str) -> String {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    }
}

pub fn github(report: &Report, project: &Project) -> String {
    let mut out = Annotations::new(project);
    for finding in &report.findings {
        let place = &finding.place;
        let quoted = match place.excerpt.as_str() {
            "" => String::new(),
            excerpt => format!("> {excerpt}\n"),
        };
        out.add(
            level(finding),
            (&place.path, place.line),
            &finding.rule.to_string(),
            &format!("{}\n{quoted}{}", finding.message, finding.hint),
        );
    }
    let note = near(report).map_or(String::new(), |note| note + " ");
    out.finish(&(note + &summary(report)))
}

fn near(report: &Report) -> Option<String> {
    let (first, others) = report.near.split_first()?;
    let others = match others.len() {
        0 => String::new(),
        count => format!(" (and of {})", counted(count, "other spec")),
    };
    Some(format!(
        "This change touches places of {first}{others} and is not tied to it. If it implements \
         that spec, end a commit's message with `Implements: {first}`."
    ))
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
