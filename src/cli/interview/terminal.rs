//! Shows an interview step by step, and reads its replies from a terminal or a pipe.

use super::{Args, model};
use crate::document::Phase;
use crate::error::Result;
use crate::git::CommitOutcome;
use crate::interview::{Note, Prompt};
use crate::runner::{Audience, Banner, Ending, Outcome};
use crate::ui::{Lines, Ui};

pub struct Terminal<'a> {
    ui: &'a Ui,
    args: &'a Args,
    /// None with `--yes` and `--record`, which read no reply.
    lines: Option<Lines<'a>>,
    /// How the latest commit went.
    told: Option<CommitOutcome>,
    /// The lines of the recap as it was last shown.
    recapped: Vec<String>,
}

impl<'a> Terminal<'a> {
    pub fn new(ui: &'a Ui, args: &'a Args) -> Self {
        let reads = !args.yes && args.record.is_none();
        Self {
            ui,
            args,
            lines: reads.then(|| ui.lines(args.reads_stdin())),
            told: None,
            recapped: Vec::new(),
        }
    }

    pub fn close(&self, ending: &Ending) -> Result<()> {
        let ui = self.ui;
        let Some(file) = &ending.file else {
            let text = "Stopped, with nothing written. \
                Start with: spec interview --goal \"what you want to change\"";
            ui.aside(ui.page().line(text));
            return Ok(());
        };
        ui.notes(ending.spent.clone().map(Note::Say).as_slice())?;
        for (path, text) in &ending.unwritten {
            ui.would_write(path, text)?;
        }
        if ending.total.confirmed && !self.args.dry_run && self.args.record.is_none() {
            ui.confirmed(file, ending.stage)?;
        }
        match &ending.advice {
            Some(advice) => ui.print(ui.page().end().line(advice)),
            None => Ok(()),
        }
    }

    fn shows(&self, prompt: &Prompt) -> bool {
        // With --yes, every line of the recap has just been shown.
        self.args.record.is_none()
            && !prompt.purpose.is_planner()
            && !(self.args.yes && prompt.purpose.is_recap())
    }
}

impl Audience for Terminal<'_> {
    fn begin(&mut self, banner: &Banner) -> Result<()> {
        if self.args.record.is_some() {
            return Ok(());
        }
        let notice = banner.model.map(|it| model::notice(it, banner.stage));
        let saving = format!("{}{}", banner.saving, notice.unwrap_or_default());
        self.ui.banner(&banner.title, &saving, !self.args.yes)
    }

    fn show(&mut self, step: &Outcome, phase: Option<Phase>) -> Result<()> {
        self.ui.notes(&step.notes)?;
        if let Some(commit) = &step.commit {
            // The same reason for a commit that was not made is given once.
            if self.told.replace(commit.outcome.clone()).as_ref() != Some(&commit.outcome) {
                self.ui.commit(commit)?;
            }
        }
        let Some(prompt) = step.prompt.as_ref().filter(|prompt| self.shows(prompt)) else {
            return Ok(());
        };
        let seen = match prompt.purpose.is_recap() && !prompt.typing {
            true => std::mem::replace(&mut self.recapped, prompt.lines.clone()),
            false => Vec::new(),
        };
        self.ui.prompt(prompt, &seen, phase, &step.tallies)
    }

    fn reply(&mut self) -> Result<Option<String>> {
        self.lines.as_mut().map_or(Ok(None), Lines::next)
    }
}
