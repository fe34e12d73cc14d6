//! Shows an interview's steps, as text or as JSON.

use serde_json::{Value, json};

use super::{Page, Tone, Ui};
use crate::document::{Phase, Stage};
use crate::error::{Error, Result};
use crate::git::CommitOutcome;
use crate::interview::{Choice, Note, Prompt, Purpose, Tally};
use crate::runner::{Commit, Outcome};
use crate::workspace::{Spec, SpecFile};

const REPLIES: &str = "Answer with a letter or your own words, or: ? · not sure · look into X · skip · back · done · stop";

/// Where an interview stands.
pub struct Position<'a> {
    /// None while the spec is still being chosen.
    pub spec: Option<&'a Spec>,
    pub stage: Stage,
    pub phase: Phase,
}

impl Page {
    /// Adds text in which backticks mark code. They show as colour, so that paths can be clicked.
    pub fn marked(&mut self, tone: Tone, text: &str) -> &mut Self {
        if text.matches('`').count() % 2 == 1 {
            return self.put(tone, text);
        }
        for (at, part) in text.split('`').enumerate() {
            match at % 2 {
                0 => self.put(tone, part),
                _ if part.contains(['/', '.']) && !part.contains(' ') => {
                    self.put(Tone::Accent, part)
                }
                _ => self.put(Tone::Accent, format!("`{part}`")),
            };
        }
        self
    }
}

impl Ui {
    /// `title` says which spec and stage, and `saving` where the answers go.
    pub fn banner(&self, title: &str, saving: &str, interactive: bool) -> Result<()> {
        let mut page = self.page();
        page.put(Tone::Strong, title)
            .end()
            .put(Tone::Faint, saving)
            .end();
        if interactive {
            page.put(Tone::Faint, REPLIES).end();
        }
        self.print(&page)
    }

    pub fn notes(&self, notes: &[Note]) -> Result<()> {
        let mut page = self.page();
        for note in notes {
            match note {
                Note::Discovered(lines) => {
                    page.end();
                    for (at, line) in lines.iter().enumerate() {
                        page.put(
                            Tone::Good,
                            format!("{:12}", if at == 0 { "Discovered" } else { "" }),
                        )
                        .hang()
                        .marked(Tone::Plain, line)
                        .end();
                    }
                }
                Note::Settled { how, topic, answer } => drop(
                    page.put(Tone::Good, format!("{how}: "))
                        .hang()
                        .marked(Tone::Plain, &format!("{topic} -> {answer}"))
                        .end(),
                ),
                Note::Findings(rows) => {
                    page.end();
                    for (heading, lines) in rows {
                        page.put(Tone::Plain, "  ")
                            .hang()
                            .marked(Tone::Strong, heading)
                            .end();
                        for line in lines {
                            page.put(Tone::Plain, "    ")
                                .hang()
                                .marked(Tone::Plain, line)
                                .end();
                        }
                    }
                }
                Note::Say(text) => drop(page.marked(Tone::Plain, text).end()),
                Note::Warning(text) => self.warn(text),
            }
        }
        self.print(&page)
    }

    pub fn commit(&self, commit: &Commit) -> Result<()> {
        match &commit.outcome {
            CommitOutcome::Made { sha } => {
                let line = format!(
                    "Committed {} {} as {}",
                    commit.owed.stage,
                    commit.owed.phase_name(),
                    sha.get(..7).unwrap_or(sha)
                );
                return self.print(self.page().put(Tone::Faint, line).end());
            }
            CommitOutcome::Skipped { reason } => {
                self.warn(&format!("saved, but not committed: {reason}"))
            }
            CommitOutcome::Refused { reason, hint } => self.fail(
                &Error::new(format!("saved, but git refused the commit:\n{reason}")).hint(hint),
                false,
            ),
            CommitOutcome::Unchanged => {}
        }
        Ok(())
    }

    /// `phase` heads the prompt, with the progress of each category.
    pub fn prompt(&self, prompt: &Prompt, phase: Option<Phase>, tallies: &[Tally]) -> Result<()> {
        let mut page = self.page();
        if let Some(phase) = phase.filter(|_| {
            !prompt.takes_plain_line()
                && matches!(
                    prompt.purpose,
                    Purpose::Topic | Purpose::Approach | Purpose::Recap
                )
        }) {
            page.end()
                .put(Tone::Accent, phase.to_string().to_uppercase());
            if phase == Phase::Understand && !tallies.is_empty() {
                let counts: Vec<_> = tallies
                    .iter()
                    .map(|tally| format!("{}: {}/{}", tally.category, tally.answered, tally.total))
                    .collect();
                page.put(Tone::Faint, format!(" · {} answered", counts.join(" · ")));
            }
        }
        if !prompt.takes_plain_line() {
            page.end();
        }
        for (at, item) in prompt.items.iter().enumerate().filter(|_| !prompt.typing) {
            page.put(Tone::Faint, format!("{:3}. ", at + 1))
                .hang()
                .marked(Tone::Plain, item)
                .end();
        }
        let wording = prompt.wording();
        let (question, reason) =
            wording.split_at(wording.find("? ").map_or(wording.len(), |end| end + 1));
        page.marked(Tone::Strong, question)
            .marked(Tone::Plain, reason)
            .end();
        for (at, (key, choice)) in prompt.options().iter().enumerate() {
            page.put(Tone::Strong, format!("  {key}) ")).hang();
            if at == 0 && prompt.recommends {
                page.put(Tone::Good, "[Recommended] ");
            }
            let (name, description) = if prompt.purpose == Purpose::Approach {
                choice.parts()
            } else {
                (choice.label.as_str(), "")
            };
            page.marked(Tone::Plain, name).end();
            for (label, text) in [
                ("", description),
                ("Gain: ", &choice.gain),
                ("Cost: ", &choice.cost),
            ]
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            {
                page.put(Tone::Faint, format!("     {label}"))
                    .hang()
                    .marked(Tone::Plain, text)
                    .end();
            }
        }
        self.print(&page)
    }

    /// Shows a file that a dry run leaves unwritten.
    pub fn would_write(&self, path: &str, text: &str) -> Result<()> {
        let heading = format!("Would write {path}:");
        self.print(self.page().end().put(Tone::Accent, heading).end().end())?;
        self.print_plain(text)
    }

    pub fn confirmed(&self, file: &SpecFile, stage: Stage) -> Result<()> {
        let mut page = self.page();
        page.end()
            .put(Tone::Good, format!("The {stage} stage is confirmed"))
            .marked(Tone::Plain, &format!(" in `{}`.", file.spec.file))
            .end();
        let record = file.progress.stage(stage);
        if let Some(summary) = record.and_then(|record| record.summary.as_ref()) {
            page.marked(Tone::Plain, summary).end();
        }
        self.print(&page)
    }

    pub fn step_json(&self, position: &Position, outcome: &Outcome) -> Result<()> {
        let sum = |count: fn(&Tally) -> usize| outcome.tallies.iter().map(count).sum::<usize>();
        let status = match (&outcome.prompt, outcome.confirmed) {
            (Some(_), _) => "waiting",
            (None, true) => "done",
            (None, false) => "paused",
        };
        self.json(&json!({
            "spec": position.spec.map(|spec| &spec.name),
            "file": position.spec.map(|spec| &spec.file),
            "stage": position.stage,
            "phase": position.phase,
            "status": status,
            "read_as": outcome.read_as,
            "notes": outcome.notes.iter().flat_map(Note::lines).collect::<Vec<_>>(),
            "progress": {"answered": sum(|tally| tally.answered), "total": sum(|tally| tally.total)},
            "commit": outcome.commit.as_ref().and_then(commit_json),
            "prompt": outcome.prompt.as_ref().map(prompt_json),
        }))
    }
}

fn commit_json(commit: &Commit) -> Option<Value> {
    let (status, sha, reason) = match &commit.outcome {
        CommitOutcome::Made { sha } => ("made", Some(sha), None),
        CommitOutcome::Skipped { reason } => ("skipped", None, Some(reason.clone())),
        CommitOutcome::Refused { reason, hint } => {
            ("refused", None, Some(format!("{reason}\n{hint}")))
        }
        CommitOutcome::Unchanged => return None,
    };
    Some(json!({"status": status, "sha": sha, "reason": reason}))
}

/// The text and the labels hold all that a terminal would show, so that a driver need show no more.
fn prompt_json(prompt: &Prompt) -> Value {
    let items = prompt
        .items
        .iter()
        .enumerate()
        .filter(|_| !prompt.typing)
        .map(|(at, item)| format!("{}. {}\n", at + 1, item.replace('\n', "\n   ")));
    let label = |choice: &Choice| {
        if choice.gain.is_empty() {
            choice.label.clone()
        } else {
            format!(
                "{} Gain: {}. Cost: {}.",
                choice.label, choice.gain, choice.cost
            )
        }
    };
    let option = |(at, (key, choice)): (usize, &(char, Choice))| {
        let recommended = at == 0 && prompt.recommends;
        json!({"key": key, "label": label(choice), "recommended": recommended})
    };
    json!({
        "id": prompt.id,
        "token": prompt.token(),
        "kind": prompt.kind(),
        "topic": prompt.topic,
        "text": items.chain([prompt.wording()]).collect::<String>(),
        "options": prompt.options().iter().enumerate().map(option).collect::<Vec<_>>(),
        "evidence": prompt.evidence(),
    })
}
