//! The one loop behind a terminal, piped lines, `--yes` and `--json`. They differ only in where
//! the next input comes from, and in whether steps are shown one by one or summed up at the end.

use super::{Args, Exit};
use crate::config::CommitPolicy;
use crate::document::{Phase, Stage};
use crate::error::Result;
use crate::git::{CommitOutcome, Repo};
use crate::interview::{Input, Note, Phrasebook, Prompt, ReadAs, Reply};
use crate::language::Intent;
use crate::runner::{Outcome, Session, Settings};
use crate::text::counted;
use crate::ui::{Lines, Position, Ui};
use crate::workspace::{Spec, SpecFile};

enum Source<'a> {
    Lines(Box<Lines<'a>>),
    Assume,
    /// The reply of `--json --reply`, until it is used.
    Once(Option<String>),
}

impl Source<'_> {
    fn next(&mut self) -> Result<Option<String>> {
        match self {
            Self::Lines(lines) => lines.next(),
            Self::Once(reply) => Ok(reply.take()),
            Self::Assume => Ok(None),
        }
    }
}

pub struct Driver<'a> {
    ui: &'a Ui,
    args: &'a Args,
    source: Source<'a>,
    /// Every step so far in one: all notes, and the latest of the rest.
    total: Outcome,
    /// The lines of the recap as it was last shown.
    recapped: Vec<String>,
}

impl<'a> Driver<'a> {
    pub fn new(ui: &'a Ui, args: &'a Args, reply: Option<String>) -> Self {
        ui.pause_on_interrupt(Exit::Paused as i32);
        let source = match args {
            Args { yes: true, .. } => Source::Assume,
            Args { json: true, .. }
            | Args {
                record: Some(_), ..
            } => Source::Once(reply),
            _ => Source::Lines(Box::new(ui.lines(args.reads_stdin()))),
        };
        Self {
            ui,
            args,
            source,
            total: Outcome::default(),
            recapped: Vec::new(),
        }
    }

    pub fn has_reply(&self) -> bool {
        matches!(self.source, Source::Once(Some(_)))
    }

    pub fn exit(&self) -> Exit {
        let waits = self.total.prompt.is_some() && matches!(self.source, Source::Once(_));
        match &self.total.commit {
            Some(commit) if matches!(commit.outcome, CommitOutcome::Refused { .. }) => Exit::Failed,
            _ if self.total.confirmed || waits => Exit::Done,
            _ => Exit::Paused,
        }
    }

    /// Asks a question that comes before there is a file. None ends the run.
    pub fn ask(
        &mut self,
        prompt: &Prompt,
        spec: Option<&Spec>,
        help: Option<&str>,
        phrasebook: &Phrasebook,
    ) -> Result<Option<Reply>> {
        self.report(
            Outcome {
                notes: help
                    .map(|help| Note::Say(help.to_owned()))
                    .into_iter()
                    .collect(),
                prompt: Some(prompt.clone()),
                ..Outcome::default()
            },
            None,
        )?;
        let typed = self.source.next()?;
        let reply = typed.map(|typed| phrasebook.replies.read(&typed, prompt));
        self.total.read_as = reply.as_ref().map(Reply::read_as).or(self.total.read_as);
        if reply.as_ref().is_some_and(|reply| *reply != Reply::Abort) {
            return Ok(reply);
        }
        self.total.prompt.take_if(|_| reply.is_some());
        if self.args.json {
            self.ui.step_json(
                &Position {
                    spec,
                    stage: self.args.stage.unwrap_or(Stage::Goal),
                    phase: Phase::Understand,
                },
                &self.total,
            )?;
        } else {
            let text = "Stopped, with nothing written. \
                Start with: spec interview --goal \"what you want to change\"";
            self.ui.aside(self.ui.page().line(text));
        }
        Ok(None)
    }

    /// `is_over` says that the stage is confirmed already, and `saving` where the answers go.
    pub fn run(
        &mut self,
        session: &mut Session,
        first: Input,
        is_over: bool,
        saving: &str,
    ) -> Result<Exit> {
        self.total.prompt = None;
        match self
            .converse(session, first, is_over, saving)
            .and_then(|()| self.close(session))
        {
            // With nobody reading, the interview cannot go on, but it has not ended either.
            Err(error) if error.closed_pipe && !self.args.json && !self.total.confirmed => {
                self.ui.aside(self.ui.page().line(format!(
                    "The output was closed. Resume with: {}",
                    self.command(session)
                )));
                Ok(Exit::Paused)
            }
            result => result.map(|()| self.exit()),
        }
    }

    fn converse(
        &mut self,
        session: &mut Session,
        first: Input,
        is_over: bool,
        saving: &str,
    ) -> Result<()> {
        let opens = matches!(first, Input::Open);
        if !self.has_reply() && self.make_up(session, opens)? {
            return Ok(());
        }
        if is_over && opens {
            return self.report(session.refresh()?, None);
        }
        // A driver may repeat --revise with each reply.
        let revising = session
            .file
            .progress
            .stage(session.stage)
            .is_some_and(|record| record.is_confirmed() && record.waiting.is_some());
        if self.has_reply() && matches!(first, Input::Plan(_)) {
            self.take_replies(session)?;
        }
        if !self.has_reply() || !(opens || revising) {
            self.begin(session, first, saving)?;
        }
        self.take_replies(session)
    }

    /// Makes the commit that an earlier run left owing, and tells whether this run ends with it.
    fn make_up(&mut self, session: &mut Session, opens: bool) -> Result<bool> {
        let commit = session.make_up()?;
        let made = commit.as_ref().filter(|commit| {
            matches!(commit.outcome, CommitOutcome::Made { .. }) && commit.owed.is_final()
        });
        let ended = made.map(|commit| commit.owed.stage).filter(|_| {
            opens && self.args.stage.is_none() && session.file.stage_under_way().is_none()
        });
        let outcome = Outcome {
            commit,
            confirmed: ended.is_some(),
            ..Outcome::default()
        };
        self.report(outcome, None)?;
        session.stage = ended.unwrap_or(session.stage);
        Ok(ended.is_some())
    }

    /// Takes the first step, and shows it below the banner and the facts.
    fn begin(&mut self, session: &mut Session, first: Input, saving: &str) -> Result<()> {
        let mut outcome = session.take(first, None)?;
        if matches!(first, Input::Open) && session.phase() == Phase::Understand {
            let lines = session.look(|canvas| canvas.discovered())?;
            outcome
                .notes
                .splice(..0, (!lines.is_empty()).then_some(Note::Discovered(lines)));
        }
        if !self.args.json && self.args.record.is_none() {
            let read = match session.files_read() {
                0 => String::new(),
                files => format!(" · {} read", counted(files, "file")),
            };
            let title = format!("{} · {}{read}", session.file.spec.name, session.stage);
            self.ui.banner(&title, saving, !self.args.yes)?;
        }
        self.report(outcome, Some(session.phase()))
    }

    fn take_replies(&mut self, session: &mut Session) -> Result<()> {
        while self.total.prompt.is_some() || self.has_reply() {
            if self
                .total
                .prompt
                .as_ref()
                .is_some_and(|it| it.purpose.is_planner())
            {
                let outcome = session.consult_model()?;
                self.report(outcome, Some(session.phase()))?;
                continue;
            }
            let typed = self.source.next()?;
            let is_seen = matches!(self.source, Source::Lines(_));
            let input = match &typed {
                Some(typed) => Input::Reply {
                    typed,
                    shown: self.total.prompt.as_ref().filter(|_| is_seen),
                },
                None if self.args.yes => Input::Assume,
                None => break,
            };
            let outcome = session
                .take(input, self.args.expect.as_deref())
                .map_err(|error| match &typed {
                    Some(typed) if !self.args.json => {
                        error.with_note(&format!("Your reply was: {typed}"))
                    }
                    _ => error,
                })?;
            self.report(outcome, Some(session.phase()))?;
        }
        Ok(())
    }

    /// Adds a step to the total, and shows it unless the total is to be printed as JSON.
    fn report(&mut self, step: Outcome, phase: Option<Phase>) -> Result<()> {
        let before = std::mem::take(&mut self.total);
        let known = before.notes.len();
        // The same reason for putting a commit off is given once.
        let told = before.commit.as_ref().map(|commit| &commit.outcome);
        let news = step.commit.clone().filter(|commit| {
            matches!(commit.outcome, CommitOutcome::Refused { .. }) || Some(&commit.outcome) != told
        });
        self.total = Outcome {
            notes: before.notes.into_iter().chain(step.notes).collect(),
            read_as: step.read_as.or(before.read_as),
            commit: step.commit.or(before.commit),
            ..step
        };
        if self.args.json {
            return Ok(());
        }
        self.ui.notes(&self.total.notes[known..])?;
        news.iter().try_for_each(|commit| self.ui.commit(commit))?;
        let is_shown = |prompt: &Prompt| {
            // With --yes, every line of the recap has just been shown.
            self.args.record.is_none()
                && !prompt.purpose.is_planner()
                && !(self.args.yes && prompt.purpose.is_recap())
        };
        let Some(prompt) = self.total.prompt.as_ref().filter(|it| is_shown(it)) else {
            return Ok(());
        };
        let seen = match prompt.purpose.is_recap() && !prompt.typing {
            true => std::mem::replace(&mut self.recapped, prompt.lines.clone()),
            false => Vec::new(),
        };
        self.ui.prompt(prompt, &seen, phase, &self.total.tallies)
    }

    fn command(&self, session: &Session) -> String {
        let name = self.args.name.as_deref().unwrap_or(&session.file.spec.name);
        format!("spec interview {}", crate::text::shell_word(name))
    }

    fn close(&mut self, session: &mut Session) -> Result<()> {
        let spent = session.spending().map(Note::Say);
        let advice = self.advice(session);
        if self.args.json {
            self.total.notes.extend(spent);
            self.total.notes.extend(advice.map(Note::Say));
            return self.ui.step_json(
                &Position {
                    spec: Some(&session.file.spec),
                    stage: session.stage,
                    phase: session.phase(),
                },
                &self.total,
            );
        }
        self.ui.notes(spent.as_slice())?;
        if self.args.dry_run {
            for (path, text) in session.would_write() {
                self.ui.would_write(path, text)?;
            }
        } else if self.total.confirmed && self.args.record.is_none() {
            self.ui.confirmed(&session.file, session.stage)?;
        }
        match advice {
            Some(advice) => self.ui.print(self.ui.page().end().line(advice)),
            None => Ok(()),
        }
    }

    /// What to do next.
    fn advice(&self, session: &Session) -> Option<String> {
        let command = self.command(session);
        let next = session.file.next_stage();
        if self.args.dry_run {
            let text = "This was a dry run: nothing was written.";
            return (!self.args.json).then(|| text.to_owned());
        }
        if !self.total.confirmed {
            let is_waiting = self.args.json && self.total.read_as != Some(ReadAs::Abort);
            let resume = match next == Some(session.stage) {
                true => command,
                false => format!("{command} --stage {}", session.stage),
            };
            return (!is_waiting)
                .then(|| format!("Paused, with every answer saved. Resume with: {resume}"));
        }
        match next {
            _ if self.args.record.is_some() => None,
            None => Some(format!(
                "Every stage is confirmed. When the work is merged: spec close {}",
                session.file.spec.name
            )),
            Some(next) if session.stage != Stage::Goal => {
                Some(format!("Next, the {next} stage: {command}"))
            }
            Some(next) => Some(match session.intent() {
                Intent::Trivial => {
                    "A change this small needs no more stages. Go ahead and make it.".to_owned()
                }
                Intent::Bug => format!(
                    "For most fixes this is enough, and no more stages are needed. For a checklist: {command} --stage tasks"
                ),
                Intent::Feature | Intent::Refactor => format!(
                    "This is enough to start building. For a fuller spec, go on to the {next} stage: {command}"
                ),
            }),
        }
    }
}

/// Says, before the first question, what the interview will do to the repository.
pub fn saving(file: &SpecFile, settings: &Settings, repo: Option<&Repo>) -> String {
    let place = &file.spec.file;
    let branch = repo.map(|repo| {
        repo.branch()
            .unwrap_or_else(|| "a detached HEAD".to_owned())
    });
    match (settings.commit, branch) {
        _ if settings.dry_run => "Dry run: nothing is saved or committed.".to_owned(),
        (CommitPolicy::Never, _) => format!("Saves to {place}, and commits nothing."),
        (_, None) => {
            format!("Saves to {place}. This is no git repository, so nothing is committed.")
        }
        (CommitPolicy::Phase, Some(branch)) => {
            format!("Saves to {place} and commits each phase on {branch} (--no-commit to skip).")
        }
        (CommitPolicy::Stage, Some(branch)) => {
            format!("Saves to {place} and commits the stage on {branch} (--no-commit to skip).")
        }
    }
}
