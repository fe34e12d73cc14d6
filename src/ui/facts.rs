//! The facts of a repository, one a line, under their topics.

use super::{Page, Tone, Ui};
use crate::codebase::{Survey, topic_label};

/// A longer value pushes only its own evidence to the right.
const MAX_VALUE_WIDTH: usize = 28;

pub fn page(ui: &Ui, survey: &Survey) -> Page {
    let mut page = ui.page();
    if survey.facts.is_empty() {
        page.line("No source code or manifest was found here.");
    }
    let facts = || survey.facts.iter();
    let labels = facts().map(|fact| topic_label(&fact.topic).chars().count());
    let label_width = labels.max().unwrap_or(0);
    let values = facts().map(|fact| fact.value.chars().count());
    let value_width = values
        .filter(|it| *it <= MAX_VALUE_WIDTH)
        .max()
        .unwrap_or(0);
    for topic in survey.facts.chunk_by(|a, b| a.topic == b.topic) {
        let mut label = topic_label(&topic[0].topic);
        for fact in topic {
            let label = std::mem::take(&mut label);
            let evidence = fact.evidence.first().map(ToString::to_string);
            page.put(Tone::Strong, format!("{label:label_width$}  "))
                .hang()
                .put(Tone::Plain, format!("{:value_width$}  ", fact.value))
                .put(Tone::Faint, evidence.unwrap_or_default())
                .end();
        }
    }
    page
}
