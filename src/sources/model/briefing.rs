//! What a model is told before it reads: the spec so far, and what a search of the code found.

use serde_json::{Value, json};

use super::look::{self, Look};
use super::message::{Message, Weight};
use crate::codebase::{Passage, Reader, Survey, redact};
use crate::document::{Decision, Entry, Origin, Progress, Stage, StageRecord};
use crate::plan::Unasked;
use crate::sources::{Line, UNREACHED};

/// How many of the closest files are quoted, and how many lines below each one's best.
const QUOTED_FILES: usize = 3;
const QUOTED_LINES: usize = 24;

pub struct Briefing<'a> {
    pub progress: &'a Progress,
    pub stage: Stage,
    /// The stage is yet to be planned.
    pub is_first: bool,
    pub unasked: &'a Unasked,
    /// The reply that the plan did not foresee, after its topic.
    pub remark: Option<&'a str>,
    pub survey: &'a Survey,
    pub rules: &'a [Passage],
    pub agenda: &'a [Line],
}

impl Briefing<'_> {
    /// How many questions the user has been asked in this stage.
    pub(super) fn asked(&self) -> usize {
        self.progress.stage(self.stage).map_or(0, |record| {
            let answered = record.decisions.iter().filter(|it| it.question().is_some());
            let passed = record.open_questions.iter().chain(&record.out_of_scope);
            let was_asked = |it: &&Entry| !it.meta.words.is_empty() && !it.meta.has(UNREACHED);
            answered.count() + passed.filter(was_asked).count()
        })
    }

    /// The sections that are the same in every request of one consultation.
    pub(super) fn opening(&self, reader: &Reader) -> Message {
        let Self {
            progress, stage, ..
        } = *self;
        let lines = |list: fn(&StageRecord) -> &Vec<Entry>| {
            let entries = progress.stages.iter().flat_map(list);
            [joined(entries.map(|entry| entry.text.clone()))]
        };
        let approaches = progress.stages.iter().filter_map(|it| it.approach.as_ref());
        let subject = super::subject(stage).map(|subject| format!("{stage}: {subject}"));
        let mut message = Message::default();
        message.add("Goal", Weight::Vital, progress.goal.clone());
        message.add(
            "The request behind it",
            Weight::Vital,
            progress.request.as_deref().map(quoted),
        );
        message.add("Stage", Weight::Vital, subject);
        if stage != Stage::Idea {
            self.add_code(&mut message, reader);
        }
        let agenda = self.agenda.iter().map(|it| it.line.clone());
        message.add("Checklist", Weight::Advice, [joined(agenda)]);
        message.add("Facts in the spec", Weight::Advice, lines(|it| &it.facts));
        message.add("Decisions", Weight::Useful, progress.decisions().map(row));
        message.add(
            "Chosen approaches",
            Weight::Useful,
            approaches.map(ToString::to_string),
        );
        message.add("Out of scope", Weight::Useful, lines(|it| &it.out_of_scope));
        message.add(
            "Left open by the user",
            Weight::Useful,
            lines(|it| &it.open_questions),
        );
        message.add("Guards", Weight::Vital, lines(|it| &it.guards));
        message.add("The user just said", Weight::Vital, self.remark.map(quoted));
        message
    }

    fn add_code(&self, message: &mut Message, reader: &Reader) {
        let Survey {
            facts,
            related,
            commits,
            ..
        } = self.survey;
        let facts = facts.iter().map(|it| format!("{}: {}", it.topic, it.value));
        message.add("The project", Weight::Advice, [joined(facts)]);
        let rules = self
            .rules
            .iter()
            .map(|it| format!("{}:{}: {}", it.path, it.line, it.text));
        message.add("Its own rules", Weight::Useful, [joined(rules)]);
        let paths: Vec<_> = related.iter().map(|it| it.path.as_str()).collect();
        message.add(
            "Its folders",
            Weight::Advice,
            [look::overview(reader, &paths)],
        );
        let excerpts = related.iter().take(QUOTED_FILES).filter(|_| self.is_first);
        let excerpts = excerpts.map(|it| {
            Look::around(&it.path, it.line, QUOTED_LINES)
                .take(reader)
                .text
        });
        let places = joined(related.iter().map(|it| format!("{}:{}", it.path, it.line)));
        message.add(
            "Closest files",
            Weight::Advice,
            [places].into_iter().chain(excerpts),
        );
        let commits = commits
            .iter()
            .map(|it| format!("{} {}", it.date, it.subject));
        message.add("Their latest commits", Weight::Advice, [joined(commits)]);
    }
}

fn joined(lines: impl Iterator<Item = String>) -> String {
    let lines = lines.map(|line| redact(&line).replace('\n', " "));
    lines.collect::<Vec<_>>().join("\n")
}

/// Marks every line, so that none can pass for a section's title.
fn quoted(text: &str) -> String {
    joined(redact(text).lines().map(|line| format!("> {line}")))
}

/// The topic and the answer stay in one text, since the topic may be what shows it to be a secret.
fn row(decision: &Decision) -> String {
    let remarks = joined(decision.remarks().map(ToString::to_string));
    let is_own_words =
        matches!(decision.origin, Origin::Typed | Origin::Written) || !remarks.is_empty();
    let mut row = json!({"decided": redact(&decision.to_string())});
    let optional = [
        (
            "remarks",
            Some(remarks).filter(|it| !it.is_empty()).map(Value::from),
        ),
        (
            "needs_wording",
            (is_own_words && decision.requirement().is_none()).then_some(true.into()),
        ),
        ("question", decision.question().map(|it| redact(it).into())),
        (
            "requirement",
            decision.requirement().map(|it| redact(it).into()),
        ),
    ];
    for (key, value) in optional {
        if let Some(value) = value {
            row[key] = value;
        }
    }
    row.to_string()
}
