//! Carries out the interview's steps: searches for what they need, saves them, and commits.
//!
//! Every driver calls [`Session::take`], which reads the file afresh and has written it again
//! before it returns. No state lives here that the next run would miss.

mod background;

use std::fs;

use crate::catalog::{Catalog, Intent};
use crate::config::CommitPolicy;
use crate::document::{Marker, Phase, Stage, Status};
use crate::error::{Error, Result};
use crate::git::{CommitOutcome, Repo};
use crate::interview::{self, Canvas, Input, Note, Phrasebook, Prompt, ReadAs, Tally, Turn};
use crate::workspace::{Owed, Project, Spec, SpecFile};
use background::Background;
pub use background::Busy;

/// The longest reply, goal or recorded line.
pub const MAX_REPLY_BYTES: usize = 64 << 10;

pub struct Settings {
    pub commit: CommitPolicy,
    pub dry_run: bool,
    /// The goal, for a spec that has none yet.
    pub goal: Option<String>,
    /// Whether the spec is new, and its folder was not given.
    pub may_move: bool,
}

pub struct Session<'a> {
    project: &'a Project,
    repo: Option<&'a Repo>,
    background: Background<'a>,
    settings: Settings,
    /// The spec as of the latest step. In a dry run it exists nowhere else.
    pub file: SpecFile,
    pub stage: Stage,
    /// Whether this run has tried to make up a commit that an earlier one left.
    made_up: bool,
}

/// What one step did.
#[derive(Debug, Default)]
pub struct Outcome {
    pub notes: Vec<Note>,
    pub read_as: Option<ReadAs>,
    pub prompt: Option<Prompt>,
    pub tallies: Vec<Tally>,
    pub confirmed: bool,
    pub commit: Option<Commit>,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub owed: Owed,
    pub outcome: CommitOutcome,
}

/// Refuses a text that is too long, and takes out the one character that Markdown cannot hold.
pub fn storable(what: &str, text: &str) -> Result<String> {
    if text.len() > MAX_REPLY_BYTES {
        return Err(Error::new(format!(
            "the {what} is longer than the limit of {} KiB, and was not stored",
            MAX_REPLY_BYTES >> 10
        ))
        .hint("Put the long text in a file of its own, and give that file's path instead."));
    }
    Ok(text.replace('\0', "\u{FFFD}"))
}

impl<'a> Session<'a> {
    pub fn new(
        project: &'a Project,
        repo: Option<&'a Repo>,
        books: (&'a Catalog, &'a Phrasebook),
        file: SpecFile,
        stage: Stage,
        settings: Settings,
        busy: Busy<'a>,
    ) -> Self {
        let background = Background::new(project, repo, books, busy);
        Self {
            project,
            repo,
            background,
            settings,
            file,
            stage,
            made_up: false,
        }
    }

    pub fn phase(&self) -> Phase {
        self.file
            .marker(self.stage)
            .map_or(Phase::Understand, Marker::phase)
    }

    pub fn files_read(&self) -> usize {
        self.background.knowledge.survey.files_read
    }

    /// Looks at the canvas as it stands.
    pub fn look<T>(&mut self, look: impl Fn(&Canvas) -> T) -> Result<T> {
        let mut progress = self.file.progress.clone();
        progress.goal = progress.goal.or_else(|| self.settings.goal.clone());
        self.background
            .prepare(&self.file.spec, &progress, self.stage)?;
        loop {
            match Canvas::new(self.background.context(self.stage, &[]), &progress) {
                Ok(canvas) => return Ok(look(&canvas)),
                Err(need) => self.background.meet(need)?,
            }
        }
    }

    /// Takes one step. With `expect`, only if that is the token of the prompt that waits.
    pub fn take(&mut self, input: Input, expect: Option<&str>) -> Result<Outcome> {
        let mut progress = self.file.progress.clone();
        progress.goal = progress.goal.or_else(|| self.settings.goal.clone());
        self.background
            .prepare(&self.file.spec, &progress, self.stage)?;
        loop {
            let lock = self.reload()?;
            let mut progress = self.file.progress.clone();
            progress.goal = progress.goal.or_else(|| self.settings.goal.clone());
            let record = progress.stage(self.stage);
            if expect.is_some_and(|token| {
                record.and_then(interview::waiting_token).as_deref() != Some(token)
            }) {
                return Err(Error::new("that token is not the waiting prompt's, so the reply was not applied")
                    .hint(format!("An earlier try may have gone through. `spec interview {} --json` shows the prompt that waits.", self.file.spec.name)));
            }
            let is_over =
                record.is_some_and(|record| record.is_confirmed() && record.waiting.is_none());
            if is_over && !matches!(input, Input::Revise(_) | Input::Record { .. }) {
                return Ok(confirmed_elsewhere(input));
            }
            let folders = self.folders();
            match interview::step(
                self.background.context(self.stage, &folders),
                &progress,
                input,
            ) {
                Ok(turn) => return self.keep(turn),
                Err(need) => {
                    // A search or a model can take long, and another run may need the file meanwhile.
                    drop(lock);
                    self.background.meet(need)?;
                }
            }
        }
    }

    /// For a confirmed stage: asks nothing.
    pub fn refresh(&mut self) -> Result<Outcome> {
        Ok(Outcome {
            confirmed: true,
            ..Outcome::default()
        })
    }

    /// The paths and texts that a dry run has left unwritten.
    pub fn would_write(&self) -> Vec<(&str, &str)> {
        vec![(&self.file.spec.file, &self.file.text)]
    }

    pub fn intent(&self) -> Intent {
        interview::goal(
            self.background.context(self.stage, &[]),
            &self.file.progress,
        )
        .intent
    }

    /// Makes the commit that an earlier run left owing, if there is one.
    pub fn make_up(&mut self) -> Result<Option<Commit>> {
        if self.settings.dry_run
            || self.settings.commit == CommitPolicy::Never
            || !self.project.has(&self.file.spec)
        {
            return Ok(None);
        }
        let _lock = self.reload()?;
        Ok(self.commit(false))
    }

    /// Takes the lock and reads the file as it is now. A dry run keeps to its own copy.
    fn reload(&mut self) -> Result<Option<impl Sized + use<>>> {
        if self.settings.dry_run {
            return Ok(None);
        }
        let lock = self.project.lock()?;
        self.settings.goal = self
            .file
            .progress
            .goal
            .clone()
            .or(self.settings.goal.take());
        self.file = self.project.load(&self.file.spec)?;
        Ok(Some(lock))
    }

    fn keep(&mut self, turn: Turn) -> Result<Outcome> {
        let Turn {
            progress,
            mut notes,
            read_as,
            prompt,
            tallies,
            confirmed,
            move_to,
        } = turn;
        let before = self.file.marker(self.stage).unwrap_or(Marker::Understand);
        if self.file.update(progress)? && !self.settings.dry_run {
            self.project.save(&self.file)?;
        }
        if let Some(folder) = move_to {
            self.move_to(&folder)?;
        }
        notes.splice(..0, self.background.warnings.drain(..).map(Note::Warning));
        let phase_ended = confirmed || self.file.marker(self.stage) > Some(before);
        let commit = if self.settings.dry_run || (self.made_up && !phase_ended) {
            None
        } else {
            self.commit(phase_ended)
        };
        Ok(Outcome {
            notes,
            read_as,
            prompt,
            tallies,
            confirmed,
            commit,
        })
    }

    /// Why a commit was put off is worth saying when a phase ends, and not again at every start.
    fn commit(&mut self, phase_ended: bool) -> Option<Commit> {
        self.made_up = true;
        let committed = self
            .repo
            .and_then(|repo| self.project.committed(repo, &self.file))
            .unwrap_or_default();
        let owed = self
            .file
            .owed(&committed, Some(self.stage), self.settings.commit)?;
        let outcome = match self.repo {
            Some(repo) => self.project.commit(repo, &self.file, &owed),
            None => CommitOutcome::Skipped { reason: "this folder is not in a git repository. After `git init`, the next run commits it".to_owned() },
        };
        // A hook may have reformatted the file.
        if let Ok(file) = self.project.load(&self.file.spec) {
            self.file = file;
        }
        match outcome {
            CommitOutcome::Unchanged => None,
            CommitOutcome::Skipped { .. } if !phase_ended => None,
            outcome => Some(Commit { owed, outcome }),
        }
    }

    /// The configured folders, while the spec may still move between them.
    fn folders(&self) -> Vec<String> {
        let untouched = self
            .file
            .progress
            .stages
            .iter()
            .all(|record| record.marker == Marker::Understand && record.decisions.is_empty());
        let placing = self
            .file
            .progress
            .stages
            .iter()
            .filter_map(|record| record.waiting.as_ref())
            .any(Prompt::is_about_place);
        if untouched && (self.settings.may_move || placing) {
            self.project.config.specs_dirs.all().to_vec()
        } else {
            Vec::new()
        }
    }

    fn move_to(&mut self, parent: &str) -> Result<()> {
        let old = self.file.spec.clone();
        let new = Spec::in_folder(&format!("{parent}/{}", old.name));
        if new == old || self.project.has(&new) {
            return Ok(());
        }
        if !self.settings.dry_run {
            let (from, to) = (
                self.project.locate(&old.file)?,
                self.project.locate(&new.file)?,
            );
            let moved = fs::create_dir_all(self.project.locate(&new.folder)?)
                .and_then(|()| fs::rename(&from, &to));
            moved.map_err(|cause| Error::io("write", new.file.as_ref(), &cause))?;
            // Only folders that the move left empty go.
            for folder in from.ancestors().skip(1).take(2) {
                let _ = fs::remove_dir(folder);
            }
        }
        self.file.spec = new;
        Ok(())
    }
}

fn confirmed_elsewhere(input: Input) -> Outcome {
    let notes = match input {
        Input::Reply { typed, .. } => vec![Note::Warning(format!(
            "another run has confirmed this stage, so this reply was not applied: {typed}"
        ))],
        _ => Vec::new(),
    };
    Outcome {
        notes,
        confirmed: true,
        ..Outcome::default()
    }
}

/// Refuses a spec that is closed.
pub fn require_active(file: &SpecFile) -> Result<()> {
    match file.progress.status {
        Status::Active => Ok(()),
        status => Err(
            Error::new(format!("`{}` is closed as {status}", file.spec.name)).hint(format!(
                "Reopen it with: spec close {} --undo",
                file.spec.name
            )),
        ),
    }
}
