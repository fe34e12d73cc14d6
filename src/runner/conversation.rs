//! The one loop behind a terminal, piped lines, `--yes`, `--json` and the MCP server. They differ
//! only in where the next input comes from, and in whether anyone sees the steps one by one.

use super::{Ending, Outcome, Request, Session};
use crate::config::CommitPolicy;
use crate::document::{Phase, Stage};
use crate::error::{Kind, Result};
use crate::git::CommitOutcome;
use crate::interview::{Input, Note, Phrasebook, Prompt, ReadAs, Reply};
use crate::language::Intent;
use crate::model::Model;
use crate::plan::Plan;
use crate::sources::Draft;
use crate::text::{counted, shell_word};
use crate::workspace::Spec;

/// Someone who follows the interview as it goes.
pub trait Audience {
    fn begin(&mut self, banner: &Banner) -> Result<()>;

    /// There is no `phase` before the stage has begun.
    fn show(&mut self, step: &Outcome, phase: Option<Phase>) -> Result<()>;

    /// The reply to the prompt that was last shown. None pauses the interview.
    fn reply(&mut self) -> Result<Option<String>>;
}

/// What is said before the first question, and before anything is sent to a model.
pub struct Banner<'a> {
    pub title: String,
    /// What the interview will do to the repository.
    pub saving: String,
    pub stage: Stage,
    pub model: Option<&'a Model>,
}

pub(super) struct Conversation<'a> {
    pub request: &'a Request,
    audience: Option<&'a mut dyn Audience>,
    /// The request's reply, until it is used.
    reply: Option<&'a str>,
    /// The spec whose goal was last asked for.
    asked_of: Option<Spec>,
    /// Every step so far in one: all notes, and the latest of the rest.
    pub total: Outcome,
}

impl<'a> Conversation<'a> {
    pub fn new(request: &'a Request, audience: Option<&'a mut dyn Audience>) -> Self {
        Self {
            request,
            audience,
            reply: request.reply.as_deref(),
            asked_of: None,
            total: Outcome::default(),
        }
    }

    pub fn has_reply(&self) -> bool {
        self.reply.is_some()
    }

    fn next_reply(&mut self) -> Result<Option<String>> {
        match (self.reply.take(), &mut self.audience) {
            (None, Some(audience)) => audience.reply(),
            (reply, _) => Ok(reply.map(str::to_owned)),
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
        self.asked_of = spec.cloned();
        let step = Outcome {
            notes: Vec::from_iter(help.map(|help| Note::Say(help.to_owned()))),
            prompt: Some(prompt.clone()),
            ..Outcome::default()
        };
        self.report(step, None)?;
        let typed = self.next_reply()?;
        let reply = typed.map(|typed| phrasebook.replies.read(&typed, &prompt.menu()));
        self.total.read_as = reply.as_ref().map(Reply::read_as).or(self.total.read_as);
        self.total.prompt.take_if(|_| reply.is_some());
        Ok(reply.filter(|reply| *reply != Reply::Abort))
    }

    /// Makes a draft the plan that follows the request's reply.
    pub fn check(&self, session: &mut Session, draft: &Draft) -> Result<Plan> {
        let Some(typed) = self.reply else {
            return session.check(draft);
        };
        let reply = Input::Reply { typed, shown: None };
        let plan = session.check_after(reply, self.request.expect.as_deref(), draft);
        plan.map_err(|error| match error.kind {
            Kind::Plan => error.with_note("The reply was not applied either: send both."),
            _ => error.with_note("The plan was not used either."),
        })
    }

    /// `is_over` says that the stage is confirmed already.
    pub fn run(&mut self, session: &mut Session, first: Input, is_over: bool) -> Result<()> {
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
            self.begin(session, first)?;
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
            opens && self.request.stage.is_none() && session.file.stage_under_way().is_none()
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
    fn begin(&mut self, session: &mut Session, first: Input) -> Result<()> {
        let saving = saving(session);
        let mut outcome = session.take(first, None)?;
        if matches!(first, Input::Open) && session.phase() == Phase::Understand {
            let lines = session.look(|canvas| canvas.discovered())?;
            let discovered = (!lines.is_empty()).then_some(Note::Discovered(lines));
            outcome.notes.splice(..0, discovered);
        }
        if let Some(audience) = &mut self.audience {
            let read = match session.files_read() {
                0 => String::new(),
                files => format!(" · {} read", counted(files, "file")),
            };
            audience.begin(&Banner {
                title: format!("{} · {}{read}", session.file.spec.name, session.stage),
                saving,
                stage: session.stage,
                model: session.model(),
            })?;
        }
        self.report(outcome, Some(session.phase()))
    }

    fn take_replies(&mut self, session: &mut Session) -> Result<()> {
        while self.total.prompt.is_some() || self.has_reply() {
            let prompt = self.total.prompt.as_ref();
            if prompt.is_some_and(|prompt| prompt.purpose.is_planner()) {
                let outcome = session.consult_model()?;
                self.report(outcome, Some(session.phase()))?;
                continue;
            }
            let is_seen = !self.has_reply();
            let typed = self.next_reply()?;
            let input = match &typed {
                Some(typed) => Input::Reply {
                    typed,
                    shown: self.total.prompt.as_ref().filter(|_| is_seen),
                },
                None if self.request.assume => Input::Assume,
                None => break,
            };
            let outcome = session.take(input, self.request.expect.as_deref());
            let outcome = outcome.map_err(|error| match &typed {
                Some(typed) if is_seen => error.with_note(&format!("Your reply was: {typed}")),
                _ => error,
            })?;
            self.report(outcome, Some(session.phase()))?;
        }
        Ok(())
    }

    /// Shows a step, and adds it to the total even if that fails.
    fn report(&mut self, step: Outcome, phase: Option<Phase>) -> Result<()> {
        let audience = self.audience.as_mut();
        let shown = audience.map_or(Ok(()), |audience| audience.show(&step, phase));
        let before = std::mem::take(&mut self.total);
        self.total = Outcome {
            notes: before.notes.into_iter().chain(step.notes).collect(),
            read_as: step.read_as.or(before.read_as),
            commit: step.commit.or(before.commit),
            ..step
        };
        shown
    }

    pub fn end_unopened(self) -> Ending {
        Ending {
            spec: self.asked_of,
            file: None,
            stage: self.request.stage.unwrap_or(Stage::Goal),
            phase: Phase::Understand,
            total: self.total,
            spent: None,
            advice: None,
            command: "spec interview".to_owned(),
            unwritten: Vec::new(),
        }
    }

    pub fn end(self, session: Session) -> Ending {
        let file = &session.file;
        let own = (self.request.dry_run).then(|| (file.spec.file.clone(), file.text.clone()));
        Ending {
            spec: Some(file.spec.clone()),
            stage: session.stage,
            phase: session.phase(),
            spent: session.spending(),
            advice: self.advice(&session),
            command: self.command(&session),
            total: self.total,
            unwritten: own.into_iter().chain(session.unwritten).collect(),
            file: Some(session.file),
        }
    }

    fn command(&self, session: &Session) -> String {
        let name = self
            .request
            .name
            .as_deref()
            .unwrap_or(&session.file.spec.name);
        format!("spec interview {}", shell_word(name))
    }

    /// What to do next.
    fn advice(&self, session: &Session) -> Option<String> {
        let command = self.command(session);
        let next = session.file.next_stage();
        if self.request.dry_run {
            let text = "This was a dry run: nothing was written.";
            return self.audience.is_some().then(|| text.to_owned());
        }
        if !self.total.confirmed {
            let is_waiting = self.audience.is_none() && self.total.read_as != Some(ReadAs::Abort);
            let resume = match next == Some(session.stage) {
                true => command,
                false => format!("{command} --stage {}", session.stage),
            };
            return (!is_waiting)
                .then(|| format!("Paused, with every answer saved. Resume with: {resume}"));
        }
        match next {
            _ if self.request.record.is_some() => None,
            None => Some(format!(
                "That was the last stage. When the work is done: spec close {}",
                shell_word(&session.file.spec.name)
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
fn saving(session: &Session) -> String {
    let Session {
        file,
        settings,
        repo,
        ..
    } = session;
    let place = &file.spec.file;
    let branch = repo.map(|repo| {
        repo.branch().unwrap_or_else(|| match repo.head() {
            Some(_) => "a detached HEAD".to_owned(),
            // git will not read this repository, and says why at the first commit.
            None => "the current branch".to_owned(),
        })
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
