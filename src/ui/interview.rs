//! Shows an interview's steps, as text.

use serde_json::json;

use super::{Page, Tone, Ui};
use crate::document::{Phase, Stage};
use crate::error::{Error, Result};
use crate::git::CommitOutcome;
use crate::interview::{Note, Prompt, Purpose, Tally};
use crate::runner::{Commit, item_line};
use crate::sources::Line;
use crate::workspace::SpecFile;

const REPLIES: &str = "Answer with a letter or your own words, or: ? · not sure · look into X · skip · back · done · stop";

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

    /// `phase` heads the prompt, with the progress of each category. The lines of the recap that
    /// were `seen` under the same number are left out.
    pub fn prompt(
        &self,
        prompt: &Prompt,
        seen: &[String],
        phase: Option<Phase>,
        tallies: &[Tally],
    ) -> Result<()> {
        let mut page = self.page();
        let is_headed = matches!(
            prompt.purpose,
            Purpose::Topic { .. } | Purpose::Unsure { .. } | Purpose::Approach | Purpose::Recap(_)
        );
        if let Some(phase) = phase.filter(|_| is_headed && !prompt.typing && seen.is_empty()) {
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
        if !prompt.takes_plain_line()
            || (!prompt.typing && !prompt.purpose.is_detail() && !prompt.purpose.is_place())
        {
            page.end();
        }
        let is_news = |(at, line): &(usize, &String)| !prompt.typing && seen.get(*at) != Some(line);
        for (at, item) in prompt.lines.iter().enumerate().filter(is_news) {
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
        for (at, item) in prompt.items.iter().enumerate().filter(|_| !prompt.typing) {
            page.put(Tone::Strong, format!("{:4}. ", at + 1))
                .hang()
                .marked(Tone::Plain, &item_line(item))
                .end();
        }
        for (at, (key, choice)) in prompt.options().iter().enumerate() {
            page.put(Tone::Strong, format!("  {key}) ")).hang();
            if at == 0 && prompt.recommends {
                page.put(Tone::Good, "[Recommended] ");
            }
            let (name, description) = if prompt.purpose.is_approach() {
                choice.parts()
            } else {
                (choice.label.as_str(), "")
            };
            page.marked(Tone::Plain, name).end();
            for (label, text) in [
                ("", description),
                ("", &choice.tradeoff),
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

    pub fn explanation(&self, lines: &[Line], as_json: bool) -> Result<()> {
        if as_json {
            return self.json(&json!({ "topics": lines }));
        }
        let mut page = self.page();
        for (heading, listed) in [("Offered", true), ("Not offered", false)] {
            let mut group = lines.iter().filter(|it| it.listed == listed).peekable();
            if group.peek().is_some() {
                page.put(Tone::Accent, heading).end();
            }
            for line in group {
                page.put(Tone::Plain, "  ")
                    .hang()
                    .marked(Tone::Strong, &line.line);
                page.put(Tone::Faint, format!(" [{}]", line.id));
                page.put(Tone::Plain, format!(": {}", line.why)).end();
            }
        }
        if lines.is_empty() {
            page.line("The catalog has no topic for this stage.");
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
}
