//! Carries out the interview's steps: searches for what they need, saves them, and commits.
//!
//! A driver gives a [`Request`] to [`advance`], or to [`converse`] if it shows each step. Each step
//! is a [`Session::take`], which reads the file afresh and has written it again before it returns.
//! No state lives here that the next run would miss.

mod advance;
mod adviser;
mod background;
mod conversation;
mod documents;
mod opening;
mod report;
mod request;

use std::collections::{BTreeMap, HashSet};
use std::fs;

use crate::catalog::Catalog;
use crate::compose::Composer;
use crate::config::CommitPolicy;
use crate::document::{Marker, Phase, Progress, Stage};
use crate::error::{Error, Kind, Result};
use crate::git::{CommitOutcome, Repo};
use crate::interview::{self, Input, Note, Phrasebook, Prompt, ReadAs, Tally, Turn};
use crate::language::{self, Intent};
use crate::plan::Plan;
use crate::sources::{self, Canvas, Course, Draft, Line};
use crate::text::shell_word;
use crate::workspace::{Owed, Project, Spec, SpecFile};
pub use advance::{Ending, advance, converse, explain};
use background::Background;
pub use background::Busy;
pub use conversation::{Audience, Banner};
use documents::Documents;
pub use report::{CommitReport, PromptReport, StepReport, StepStatus, item_line};
pub use request::{Request, storable};

/// The longest reply, goal or recorded line.
pub const MAX_REPLY_BYTES: usize = 64 << 10;

const NO_REPOSITORY: &str =
    "this folder is not in a git repository. After `git init`, the next run commits it";

/// The data files that an interview runs on.
pub struct Books {
    pub catalog: Catalog,
    pub phrasebook: Phrasebook,
    composer: Composer,
}

impl Books {
    pub fn load(project: &Project) -> Result<Self> {
        let templates = project.templates();
        Ok(Self {
            catalog: Catalog::load(&templates)?,
            phrasebook: Phrasebook::load(&templates)?,
            composer: Composer::load(&templates)?,
        })
    }
}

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
    /// The faults of the catalog that this run has warned of.
    reported: HashSet<String>,
    composer: &'a Composer,
    /// The documents of a dry run, by path.
    unwritten: BTreeMap<String, String>,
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
    /// The catalog's agenda, as advice to whoever plans the stage.
    pub suggestions: Vec<Line>,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub owed: Owed,
    pub outcome: CommitOutcome,
}

impl<'a> Session<'a> {
    pub fn new(
        project: &'a Project,
        repo: Option<&'a Repo>,
        books: &'a Books,
        file: SpecFile,
        stage: Stage,
        settings: Settings,
        busy: Busy<'a>,
    ) -> Self {
        let background = Background::new(project, repo, (&books.catalog, &books.phrasebook), busy);
        Self {
            project,
            repo,
            background,
            settings,
            file,
            stage,
            made_up: false,
            reported: HashSet::new(),
            composer: &books.composer,
            unwritten: BTreeMap::new(),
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
        self.look_at(&self.progress(), look)
    }

    fn look_at<T>(&mut self, progress: &Progress, look: impl Fn(&Canvas) -> T) -> Result<T> {
        self.background
            .prepare(&self.file.spec, progress, self.stage)?;
        loop {
            match Canvas::new(self.background.context(self.stage), progress) {
                Ok(canvas) => return Ok(look(&canvas)),
                Err(need) => self.background.meet(need)?,
            }
        }
    }

    /// The file's values, with the goal that it may not have been given yet.
    fn progress(&self) -> Progress {
        let mut progress = self.file.progress.clone();
        if let (None, Some(given)) = (&progress.goal, &self.settings.goal) {
            let request = language::Request::read(given);
            (progress.goal, progress.request) = (Some(request.title), request.body);
        }
        progress
    }

    /// Checks every claim of a draft against the code.
    pub fn check(&self, draft: &Draft) -> Result<Plan> {
        draft.check(&self.project.codebase()?.reader(), &self.file.progress)
    }

    /// Checks a draft against the file as `reply` will leave it, so that it can word that very
    /// answer. The reply is only rehearsed: a draft with faults must change nothing.
    fn check_after(&mut self, reply: Input, expect: Option<&str>, draft: &Draft) -> Result<Plan> {
        self.background
            .prepare(&self.file.spec, &self.progress(), self.stage)?;
        let before = (
            self.file.clone(),
            self.reported.clone(),
            self.background.warnings.clone(),
        );
        let dry_run = std::mem::replace(&mut self.settings.dry_run, true);
        let plan = self.take(reply, expect).and_then(|_| self.check(draft));
        (self.file, self.reported, self.background.warnings) = before;
        self.settings.dry_run = dry_run;
        self.unwritten.clear();
        plan
    }

    /// Takes one step. With `expect`, only if that is the token of the prompt that waits.
    pub fn take(&mut self, input: Input, expect: Option<&str>) -> Result<Outcome> {
        self.background
            .prepare(&self.file.spec, &self.progress(), self.stage)?;
        loop {
            let lock = self.reload()?;
            let progress = self.progress();
            let record = progress.stage(self.stage);
            let waiting = || Some(interview::waiting_prompt(record?)?.token());
            if expect.is_some_and(|token| waiting().as_deref() != Some(token)) {
                let name = shell_word(&self.file.spec.name);
                return Err(stale_token(&format!(
                    "`spec interview {name} --json` shows the prompt that waits."
                )));
            }
            let is_over =
                record.is_some_and(|record| record.is_confirmed() && record.waiting.is_none());
            if is_over
                && !matches!(
                    input,
                    Input::Revise(_) | Input::Record { .. } | Input::Plan(_)
                )
            {
                return Ok(confirmed_elsewhere(input));
            }
            let folders = self.folders();
            match interview::step(
                self.background.setting(self.stage, &folders),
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

    /// For a confirmed stage: asks nothing, and brings the documents up to a hand-edited file.
    pub fn refresh(&mut self) -> Result<Outcome> {
        let _lock = self.reload()?;
        let mut progress = self.progress();
        let mut outcome = Outcome {
            confirmed: true,
            ..Outcome::default()
        };
        let spec = self.file.spec.clone();
        let documents = self.documents(&spec, &[]);
        if progress.stage(self.stage).is_some() && documents.are_due(&progress) {
            outcome.notes = self.write_documents(&mut progress, &[])?;
            progress.stage_mut(self.stage).count_revision();
        }
        // A goal that was just given is saved too.
        if progress != self.file.progress {
            self.save(progress)?;
            if !self.settings.dry_run {
                outcome.commit = self.commit(true);
            }
        }
        Ok(outcome)
    }

    fn documents<'d>(&self, spec: &'d Spec, changed: &'d [String]) -> Documents<'d>
    where
        'a: 'd,
    {
        Documents {
            project: self.project,
            composer: self.composer,
            spec,
            stage: self.stage,
            changed,
        }
    }

    fn write_documents(
        &mut self,
        progress: &mut Progress,
        changed: &[String],
    ) -> Result<Vec<Note>> {
        let spec = self.file.spec.clone();
        let documents = self.documents(&spec, changed);
        let mut drafts = self.look_at(progress, |canvas| documents.draft(canvas))??;
        self.project
            .keep_bases(self.repo, &self.file, progress, &mut drafts.texts);
        for (path, (text, encoding)) in drafts.texts {
            if self.settings.dry_run {
                self.unwritten.insert(path, text);
            } else {
                let is_new = !self.project.root.join(&path).exists();
                self.project.write_text(&path, &text, encoding)?;
                let verb = if is_new { "Wrote" } else { "Updated" };
                drafts.notes.push(Note::Say(format!("{verb} `{path}`.")));
            }
        }
        Ok(drafts.notes)
    }

    fn save(&mut self, mut progress: Progress) -> Result<()> {
        self.project
            .mark_revisions(self.repo, &self.file, &mut progress);
        if self.file.update(progress)? && !self.settings.dry_run {
            self.project.save(&self.file)?;
        }
        Ok(())
    }

    pub fn intent(&self) -> Intent {
        let (catalog, progress) = (
            self.background.context(self.stage).catalog,
            &self.file.progress,
        );
        sources::goal(catalog, progress, &Course::of(progress, self.stage)).intent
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
        self.file = self.project.reload(&self.file)?;
        Ok(Some(lock))
    }

    fn keep(&mut self, turn: Turn) -> Result<Outcome> {
        let Turn {
            mut progress,
            mut notes,
            read_as,
            prompt,
            tallies,
            confirmed,
            changed,
            move_to,
            suggestions,
            refusal,
            faults,
        } = turn;
        if let Some(reason) = refusal {
            return Err(Error::new("that line was not recorded").hint(reason));
        }
        let news = faults
            .into_iter()
            .filter(|it| self.reported.insert(it.clone()));
        notes.extend(news.map(Note::Warning));
        let before = self.file.marker(self.stage).unwrap_or(Marker::Understand);
        // The documents come first: if the run ends between the two, the recap still waits.
        if confirmed {
            notes.extend(self.write_documents(&mut progress, &changed)?);
        }
        self.save(progress)?;
        if let Some(folder) = move_to {
            self.move_to(&folder)?;
            notes.push(Note::Say(format!("Saves to `{}`.", self.file.spec.file)));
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
            suggestions,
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
            None => CommitOutcome::Skipped {
                reason: NO_REPOSITORY.to_owned(),
            },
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
            .filter_map(interview::waiting_prompt)
            .any(|prompt| prompt.purpose.is_place());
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
        Input::Reply { typed, .. } => vec![Note::not_applied(
            "another run has confirmed this stage",
            typed,
        )],
        _ => Vec::new(),
    };
    Outcome {
        notes,
        confirmed: true,
        ..Outcome::default()
    }
}

/// Refuses a reply that was meant for another prompt. `remedy` says how to find the right one.
fn stale_token(remedy: &str) -> Error {
    Error::new("that token is not the waiting prompt's, so the reply was not applied")
        .of_kind(Kind::StaleToken)
        .hint(format!("An earlier try may have gone through. {remedy}"))
}
