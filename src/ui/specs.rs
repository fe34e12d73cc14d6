//! Shows the list of specs, and one spec's decisions.

use serde_json::{Value, json};
use strum::VariantArray;

use super::{Page, Tone, Ui};
use crate::codebase::{topic_id, without_secrets};
use crate::document::{
    Approach, Comment, Decision, Entry, FactLine, Marker, Origin, Stage, StageRecord, Status,
};
use crate::error::Result;
use crate::interview::{Strength, Via};
use crate::text::Brief;
use crate::workspace::SpecFile;

const MIN_GOAL_WIDTH: usize = 30;

/// The stages that have begun. One that only a document stands for has an empty record.
fn stages(file: &SpecFile) -> impl Iterator<Item = StageRecord> {
    Stage::VARIANTS.iter().filter_map(|&stage| {
        let marker = file.marker(stage)?;
        Some(file.progress.stage(stage).cloned().unwrap_or(StageRecord {
            marker,
            ..StageRecord::new(stage)
        }))
    })
}

fn next_stage(file: &SpecFile) -> Option<Stage> {
    file.next_stage()
        .filter(|_| file.progress.status == Status::Active)
}

fn state(file: &SpecFile) -> String {
    let latest = stages(file)
        .filter(StageRecord::is_confirmed)
        .last()
        .map(|record| format!("{} confirmed", record.stage));
    match (file.progress.status, file.stage_under_way()) {
        (Status::Active, Some(stage)) if file.marker(stage) == Some(Marker::Confirmed) => {
            format!("{stage} being revised")
        }
        (Status::Active, Some(stage)) => format!("{stage} under way"),
        (Status::Active, None) => latest.unwrap_or_else(|| "not begun".to_owned()),
        (closed, _) => closed.to_string(),
    }
}

impl Ui {
    pub fn list(&self, files: &[SpecFile]) -> Result<()> {
        if files.is_empty() {
            self.aside(
                self.page()
                    .line("No specs yet. Start one with: spec interview"),
            );
        }
        let rows: Vec<_> = files
            .iter()
            .map(|file| {
                (
                    &file.spec.name,
                    state(file),
                    without_secrets(file.progress.goal.as_deref().unwrap_or_default()),
                )
            })
            .collect();
        let width = textwrap::core::display_width;
        let names = rows.iter().map(|(name, ..)| width(name)).max().unwrap_or(0);
        let states = rows
            .iter()
            .map(|(_, state, _)| state.len())
            .max()
            .unwrap_or(0);
        // Where the columns would leave the goal too little room, it goes on a line of its own.
        let is_narrow = self
            .width
            .is_some_and(|all| names + states + MIN_GOAL_WIDTH > all);
        let mut page = self.page();
        for (name, state, goal) in rows {
            page.put(Tone::Strong, name);
            if is_narrow {
                page.put(Tone::Faint, format!(" · {state}"))
                    .end()
                    .put(Tone::Plain, "  ");
            } else {
                let gap = " ".repeat(names - width(name));
                page.put(Tone::Faint, format!("{gap}  {state:states$}  "));
            }
            page.hang().line(Brief(&goal).to_string());
        }
        self.print(&page)
    }

    /// `canvas` holds the topics of the stage under way that are not settled.
    pub fn show(&self, file: &SpecFile, canvas: &[(String, Strength)]) -> Result<()> {
        let mut page = self.page();
        page.put(Tone::Strong, &file.spec.name)
            .put(
                Tone::Faint,
                format!(" · {} · {}", state(file), file.spec.file),
            )
            .end();
        page.line(
            file.progress
                .goal
                .as_deref()
                .unwrap_or("No goal yet. Give one with --goal."),
        );
        for decision in &file.progress.unstaged {
            show_decision(&mut page, decision, &decision.key(), false);
        }
        for record in stages(file) {
            let is_under_way = file.stage_under_way() == Some(record.stage);
            show_stage(&mut page, &record, if is_under_way { canvas } else { &[] });
        }
        self.print(&page)
    }
}

pub fn list_json(files: &[SpecFile]) -> Value {
    let row = |file: &SpecFile| {
        json!({
            "name": file.spec.name,
            "path": file.spec.file,
            "goal": file.progress.goal.as_deref().map(without_secrets),
            "status": file.progress.status,
            "next_stage": next_stage(file),
        })
    };
    json!({"specs": files.iter().map(row).collect::<Vec<_>>()})
}

pub fn show_json(file: &SpecFile) -> Value {
    let texts = |entries: &[Entry]| {
        entries
            .iter()
            .map(|entry| entry.text.clone())
            .collect::<Vec<_>>()
    };
    let stage = |record: StageRecord| {
        let row = json!({
            "stage": record.stage,
            "status": record.marker,
            "decisions": record.decisions.iter().map(decision_json).collect::<Vec<_>>(),
            "approach": record.approach.as_ref().map(|approach| json!({"name": approach.name, "description": approach.description})),
            "facts": record.fact_lines().flat_map(|(fact, _)| facts_json(fact)).collect::<Vec<_>>(),
            "out_of_scope": texts(&record.out_of_scope),
            "open_questions": texts(&record.open_questions),
            "guards": record.guard_lines().map(|(guard, _)| guard).collect::<Vec<_>>(),
        });
        with_via(row, &record.meta)
    };
    json!({
        "spec": file.spec.name,
        "goal": file.progress.goal,
        "status": file.progress.status,
        "files": file.progress.places(),
        "stages": stages(file).map(stage).collect::<Vec<_>>(),
        "unstaged": file.progress.unstaged.iter().map(decision_json).collect::<Vec<_>>(),
    })
}

fn show_stage(page: &mut Page, record: &StageRecord, canvas: &[(String, Strength)]) {
    let state = match (record.marker, record.stage.document()) {
        (Marker::Confirmed, _) if record.waiting.is_some() => "being revised".to_owned(),
        (Marker::Confirmed, Some(document)) => format!("confirmed · {document}"),
        (Marker::Confirmed, None) => "confirmed".to_owned(),
        (phase, _) => format!("at {}", phase.to_string().to_uppercase()),
    };
    page.end()
        .put(Tone::Accent, record.stage.title())
        .put(Tone::Faint, format!(" · {state}{}", via(&record.meta)))
        .end();
    let mut unsettled: Vec<_> = canvas.iter().collect();
    for decision in &record.decisions {
        let own = unsettled.extract_if(.., |(topic, strength)| {
            *topic == decision.topic && *strength == Strength::Weak
        });
        show_decision(page, decision, &decision.key(), own.count() > 0);
    }
    if let Some(approach) = record.approach.as_ref().map(Approach::to_decision) {
        show_decision(
            page,
            &approach,
            &format!("{}.approach", record.stage),
            false,
        );
    }
    for (topic, strength) in unsettled {
        page.put(Tone::Warning, format!("  {topic}: {strength}"))
            .end();
    }
    for (label, entries) in [
        ("Place: ", &record.places),
        ("Guard: ", &record.guards),
        ("Out of scope: ", &record.out_of_scope),
        ("Open: ", &record.open_questions),
        ("Fact: ", &record.facts),
    ] {
        for entry in entries {
            page.put(Tone::Faint, format!("  {label}"))
                .hang()
                .marked(Tone::Plain, &entry.text)
                .end();
        }
    }
}

fn show_decision(page: &mut Page, decision: &Decision, key: &str, is_weak: bool) {
    let tone = if is_weak || decision.origin == Origin::Assumed {
        Tone::Warning
    } else {
        Tone::Faint
    };
    let mark = format!(
        "{key} {}{}{}",
        decision.origin,
        via(&decision.meta),
        if is_weak { ", weak" } else { "" }
    );
    labelled(page, "  ", &decision.topic, &decision.answer)
        .put(tone, format!("  [{}]", mark.trim()))
        .end();
    let mut details = decision.details.clone();
    if decision.question().is_some() {
        // Lines that were written for an answer which has been edited since no longer hold.
        let mut current = decision.clone();
        current.set_consequences(&decision.consequences());
        details = current.details;
    }
    for detail in &details {
        labelled(page, "    ", &detail.label, &detail.text).end();
    }
}

/// How a reply came through the MCP server, as the end of a mark.
fn via(meta: &Comment) -> String {
    let via = meta.get(Via::KEY);
    via.map(|it| format!(" via {it}")).unwrap_or_default()
}

/// Starts a line whose text wraps below itself, so that the labels stand out.
fn labelled<'p>(page: &'p mut Page, indent: &str, label: &str, text: &str) -> &'p mut Page {
    page.put(Tone::Plain, indent);
    if !label.is_empty() {
        page.marked(Tone::Strong, label).put(Tone::Plain, ": ");
    }
    page.hang().marked(Tone::Plain, text)
}

fn decision_json(decision: &Decision) -> Value {
    let details: Vec<_> = decision.remarks().map(ToString::to_string).collect();
    let row = json!({
        "id": decision.key(),
        "topic": decision.topic,
        "answer": decision.answer,
        "origin": decision.origin,
        "details": details,
        "question": decision.question(),
        "requirement": decision.requirement(),
        "acceptance": decision.acceptance(),
    });
    with_via(row, &decision.meta)
}

fn with_via(mut row: Value, meta: &Comment) -> Value {
    if let Some(via) = meta.get(Via::KEY) {
        row[Via::KEY] = via.into();
    }
    row
}

/// One entry a value. A line that only lists places has one for each place.
fn facts_json(fact: FactLine) -> Vec<Value> {
    let topic = topic_id(&fact.label);
    let mut entries = Vec::new();
    for value in fact
        .values
        .iter()
        .filter(|value| value.text != FactLine::NONE_FOUND)
    {
        if value.text.is_empty() {
            entries.extend(
                value
                    .evidence
                    .iter()
                    .map(|place| json!({"topic": topic, "value": place.path, "evidence": [place]})),
            );
        } else {
            entries.push(json!({"topic": topic, "value": value.text, "evidence": value.evidence}));
        }
    }
    entries
}
