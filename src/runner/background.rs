//! Gathers what the interview reads beside its own file: the code, other specs, and documents.

use super::adviser::Adviser;
use crate::catalog::Catalog;
use crate::codebase::{Codebase, Like, Query, Survey};
use crate::document::{self, Decision, Origin, Progress, Stage, Status};
use crate::error::Result;
use crate::git::{Repo, Snapshot};
use crate::interview::{Phrasebook, Setting, Via};
use crate::sources::{Context, Knowledge, Need, Precedent, first_query, sought_words};
use crate::workspace::{Project, Spec};

/// Runs slow work, showing the label meanwhile.
pub type Busy<'a> = &'a dyn Fn(&str, &mut dyn FnMut());

pub(super) struct Background<'a> {
    project: &'a Project,
    repo: Option<&'a Repo>,
    catalog: &'a Catalog,
    pub phrasebook: &'a Phrasebook,
    pub busy: Busy<'a>,
    /// None until the first step.
    pub codebase: Option<Codebase>,
    /// What the code is searched for.
    sought: String,
    pub via: Option<Via>,
    pub knowledge: Knowledge,
    pub adviser: Option<Adviser>,
    precedents: Vec<Precedent>,
    documented: Vec<(String, Decision)>,
    /// Not yet shown to the user.
    pub warnings: Vec<String>,
}

impl<'a> Background<'a> {
    pub fn new(
        project: &'a Project,
        repo: Option<&'a Repo>,
        (catalog, phrasebook): (&'a Catalog, &'a Phrasebook),
        busy: Busy<'a>,
    ) -> Self {
        Self {
            project,
            repo,
            catalog,
            phrasebook,
            busy,
            codebase: None,
            sought: String::new(),
            via: None,
            knowledge: Knowledge::default(),
            adviser: None,
            precedents: Vec::new(),
            documented: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn context(&self, stage: Stage) -> Context<'_> {
        Context {
            catalog: self.catalog,
            knowledge: &self.knowledge,
            stage,
            precedents: &self.precedents,
            documented: &self.documented,
        }
    }

    pub fn setting<'c>(&'c self, stage: Stage, folders: &'c [String]) -> Setting<'c> {
        Setting {
            cx: self.context(stage),
            phrasebook: self.phrasebook,
            folders,
            has_planner: self.adviser.as_ref().is_some_and(|it| !it.has_failed),
            via: self.via,
        }
    }

    /// Reads everything once, before the first step. An idea needs no repository.
    pub fn prepare(&mut self, spec: &Spec, progress: &Progress, stage: Stage) -> Result<()> {
        if self.codebase.is_some() {
            return Ok(());
        }
        let codebase = self.project.codebase()?;
        self.knowledge.technologies = codebase.known_values();
        self.warnings
            .extend(self.catalog.never_true(&self.knowledge.technologies));
        self.codebase = Some(codebase);
        self.sought = sought_words(progress);
        if stage != Stage::Idea {
            let mut survey = self.survey(&first_query(self.catalog, progress, stage))?;
            self.warnings.append(&mut survey.warnings);
            self.knowledge.survey = survey;
            self.precedents = precedents(self.project, spec);
        }
        self.documented = documented(self.project, spec);
        Ok(())
    }

    pub fn meet(&mut self, need: Need) -> Result<()> {
        match need {
            Need::Search(searches) => drop(self.survey(&Query {
                searches,
                ..Query::default()
            })?),
            Need::Candidates(kind) => {
                let found = self.search(|codebase| codebase.candidates(&self.sought, kind));
                self.knowledge.candidates = Some((kind, found.unwrap_or_default()));
            }
            Need::Example(sought) => {
                let found = self.search(|it| it.like(&sought.name, sought.near.as_deref()));
                let like = found.unwrap_or(Like::Missing {
                    nearest: Vec::new(),
                });
                self.knowledge.examples.insert(sought, like);
            }
            Need::Paths => {
                self.knowledge.paths = Some(
                    self.repo
                        .and_then(|repo| repo.files(&Snapshot::WorkTree, "").ok())
                        .unwrap_or_default(),
                )
            }
        }
        Ok(())
    }

    fn search<T>(&self, search: impl Fn(&Codebase) -> T) -> Option<T> {
        let (codebase, mut found) = (self.codebase.as_ref()?, None);
        (self.busy)("Reading the code", &mut || found = Some(search(codebase)));
        found
    }

    fn survey(&mut self, query: &Query) -> Result<Survey> {
        let survey = self.search(|codebase| codebase.survey(query));
        let mut survey = survey.transpose()?.unwrap_or_default();
        survey
            .usages
            .resize_with(query.searches.len(), Default::default);
        self.knowledge
            .usages
            .extend(query.searches.iter().cloned().zip(survey.usages.drain(..)));
        Ok(survey)
    }
}

/// What people decided in other specs. Nobody stands behind an assumption or a dropped spec.
fn precedents(project: &Project, own: &Spec) -> Vec<Precedent> {
    let mut specs = project.specs();
    specs.retain(|spec| spec != own);
    let others = project.load_all(&specs).into_iter().flatten();
    let mut precedents = Vec::new();
    for file in others.filter(|file| file.progress.status != Status::Dropped) {
        let confirmed = file
            .progress
            .stages
            .into_iter()
            .filter(|record| record.is_confirmed())
            .flat_map(|record| record.decisions);
        let stated = confirmed.filter(|decision| {
            decision.id.is_some() && !matches!(decision.origin, Origin::Assumed | Origin::Inferred)
        });
        precedents.extend(stated.map(|decision| Precedent {
            spec: file.spec.name.clone(),
            decision,
        }));
    }
    precedents
}

/// The labelled lines that people or other tools wrote in the spec's documents.
fn documented(project: &Project, spec: &Spec) -> Vec<(String, Decision)> {
    let mut lines = Vec::new();
    for (_, name) in Stage::documented() {
        if let Ok(Some((text, _))) = project.read(&spec.document(name)) {
            let safe = |line: Decision| Decision {
                answer: crate::codebase::redact(&line.answer).into_owned(),
                ..line
            };
            lines.extend(
                document::written_lines(&text)
                    .into_iter()
                    .map(|line| (name.to_owned(), safe(line))),
            );
        }
    }
    lines
}
