//! Checks specs: each by itself, against the code that it cites, and against a change.
//!
//! Each spec is read, checked and let go. What costs a walk or a git process, such as probing
//! for facts, is only noted meanwhile and then done once for all of them.

mod cited;
mod deltas;
mod drift;
mod edits;
mod evidence;
mod facts;
mod finding;
mod fix;
mod guards;
mod held;
mod implementation;
mod packages;
mod references;
mod scope;
mod structure;
mod ticks;
mod ties;
mod wording;
mod work;

use std::path::PathBuf;
use std::sync::OnceLock;

use serde::Serialize;

use super::home::Home;
use super::read::{Document, Spec};
use super::version::Version;
use super::vocabulary::Vocabulary;
use crate::codebase::Codebase;
pub use crate::config::Rule;
use crate::config::Severity;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::workspace::{Project, parallel};
pub use cited::places;
pub use finding::{Finding, Place};
pub use fix::Fixed;
pub use implementation::Implementation;
pub use ticks::newly_ticked;
use work::Work;

#[derive(Debug, Default)]
pub struct Request {
    /// Specs, or folders that hold them. None stands for all.
    pub paths: Vec<PathBuf>,
    /// The spec that the change implements.
    pub spec: Option<String>,
    pub staged: bool,
    pub base: Option<String>,
    /// The branch's name, where CI has detached HEAD from it.
    pub branch: Option<String>,
    pub fix: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub checked: usize,
    pub findings: Vec<Finding>,
    /// The folders of the specs that the change implements.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub implements: Vec<String>,
    /// The active specs whose places it touches, and that it is not tied to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub near: Vec<String>,
    /// The specs whose guards the change was held to.
    #[serde(skip)]
    pub binding: Vec<String>,
    #[serde(skip)]
    pub fixed: Vec<Fixed>,
    /// What could not be checked, and why.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Report {
    pub fn fails(&self, strict: bool) -> bool {
        let fails = |finding: &Finding| {
            finding.severity == Severity::Error || (strict && !finding.advisory)
        };
        self.findings.iter().any(fails)
    }
}

pub fn check(project: &Project, request: &Request) -> Result<Report> {
    let repo = match (request.staged, &request.base) {
        (true, _) => Some(project.repo_for("--staged")?),
        (_, Some(_)) => Some(project.repo_for("--base")?),
        _ => project.repo(),
    };
    let _lock = request.fix.then(|| project.lock()).transpose()?;
    let (report, repairs) = run(project, repo.as_ref(), request)?;
    if !request.fix || repairs.is_empty() {
        return Ok(report);
    }
    let fixed = fix::apply(project, &repairs)?;
    Ok(Report {
        fixed,
        ..run(project, repo.as_ref(), request)?.0
    })
}

fn run(
    project: &Project,
    repo: Option<&Repo>,
    request: &Request,
) -> Result<(Report, Vec<fix::Repair>)> {
    let work = repo
        .map(|repo| Work::of(repo, request))
        .transpose()?
        .flatten();
    let context = Context {
        project,
        repo,
        version: work.as_ref().map_or(Version::on_disk(project), |work| {
            Version::at(project, work.repo, &work.to)
        }),
        work: work.as_ref(),
        vocabulary: OnceLock::new(),
        codebase: OnceLock::new(),
    };
    let mut report = Report::default();
    if let Some(work) = context.work {
        report.warnings = held::loosened_settings(&context, work);
        report.warnings.extend(work.warning.clone());
    }
    let selected = Vec::from_iter(scope::select(&context, request, &mut report.findings)?);
    let bases = deltas::Bases::default();
    let outcomes = parallel::map(&selected, |(home, interest)| {
        examine(&context, home, *interest, &bases)
    });
    let (mut drift, mut guards) = (drift::Suspects::default(), Vec::new());
    for ((home, interest), outcome) in selected.iter().zip(outcomes) {
        let outcome = outcome?;
        let name = home.name();
        report.checked += usize::from(outcome.exists);
        report.findings.extend(outcome.findings);
        report.near.extend(outcome.is_near.then(|| name.to_owned()));
        let held = outcome.guards;
        let is_quiet = held.bindings.is_empty() && held.warning.is_none();
        if interest.binds && outcome.exists && (outcome.drift.is_some() || held.is_closed_here) {
            report.implements.push(home.folder.clone());
        }
        report
            .binding
            .extend((!held.bindings.is_empty()).then(|| name.to_owned()));
        report.findings.extend(held.finding);
        report.warnings.extend(held.warning);
        guards.extend(held.bindings);
        match outcome.drift {
            Some(suspects) => drift.join(suspects),
            None if interest.named && is_quiet => report.warnings.push(format!(
                "{name} is closed, so it has no drift and its guards bind nothing"
            )),
            None => {}
        }
    }
    if selected.is_empty() && context.work.is_none() {
        report.warnings.extend(project.left_out()?);
    }
    let repairs = drift.confirm(&context, &mut report.findings)?;
    if let Some(work) = context.work {
        report
            .findings
            .extend(guards::check(&context, work, &guards)?);
    }
    grade(&mut report.findings, project, request.staged);
    Ok((report, repairs))
}

/// What is kept of one spec.
#[derive(Default)]
struct Outcome {
    exists: bool,
    findings: Vec<Finding>,
    guards: held::Held,
    is_near: bool,
    /// `None` for a closed spec.
    drift: Option<drift::Suspects>,
}

fn examine(
    context: &Context,
    home: &Home,
    interest: scope::Interest,
    bases: &deltas::Bases,
) -> Result<Outcome> {
    let mut spec = Spec::read_reusing(&context.version, home, context.vocabulary()?, |path| {
        bases.take(path)
    });
    let mut outcome = Outcome::default();
    if let Some(work) = context.work.filter(|_| !interest.binds) {
        outcome.is_near = ties::is_near(context, work, &spec, interest.whole)?;
    }
    let is_suspect_only = !(interest.whole || interest.binds || interest.named || interest.deltas);
    if let Some(work) = context.work.filter(|_| is_suspect_only)
        && !evidence::rests_on(&spec, work, &context.vocabulary()?.words)
    {
        return Ok(outcome);
    }
    if interest.binds {
        outcome.guards = held::of(context, &mut spec)?;
    }
    outcome.exists = spec.exists();
    let mut notes = Notes(&mut outcome.findings);
    if interest.binds || interest.whole {
        structure::legibility(&spec, &mut notes);
    }
    if interest.whole {
        lint(&spec, context.vocabulary()?, &mut notes);
    }
    if (interest.whole || interest.deltas) && spec.is_active() {
        deltas::check(context, &spec, bases, &mut notes)?;
    }
    if spec.is_active() {
        outcome.drift = Some(drift::Suspects::of(context, &spec, interest.whole)?);
    }
    Ok(outcome)
}

fn lint(spec: &Spec, vocabulary: &Vocabulary, notes: &mut Notes) {
    structure::duplicates(spec, notes);
    let before = notes.0.len();
    references::check(spec, vocabulary, notes);
    let is_said = notes.0[before..]
        .iter()
        .any(|it| it.rule == Rule::UnreadableItem);
    if spec.is_active() {
        structure::emptiness(spec, is_said, notes);
        structure::currency(spec, notes);
        wording::check(spec, &vocabulary.words, notes);
    }
}

/// Applies the settings, and puts errors first.
fn grade(findings: &mut Vec<Finding>, project: &Project, in_hook: bool) {
    for finding in findings.iter_mut() {
        // The hook also runs on the commit that ends each phase of an interview.
        finding.advisory |= in_hook && finding.rule == Rule::UnfinishedInterview;
        let most = if finding.advisory || finding.doubtful {
            Severity::Warning
        } else {
            Severity::Error
        };
        finding.severity = project.config.severity(finding.rule).min(most);
    }
    findings.retain(|finding| finding.severity != Severity::Off);
    findings.sort_by_cached_key(|it| {
        (
            std::cmp::Reverse(it.severity),
            it.place.path.clone(),
            it.place.line,
            it.rule,
        )
    });
    findings.dedup();
}

/// What the rules share. The word lists and probes are loaded on first use, since the hook most
/// often needs neither.
struct Context<'a> {
    project: &'a Project,
    repo: Option<&'a Repo>,
    /// The files that are checked.
    version: Version<'a>,
    work: Option<&'a Work<'a>>,
    vocabulary: OnceLock<Result<Vocabulary>>,
    codebase: OnceLock<Result<Codebase>>,
}

impl Context<'_> {
    fn vocabulary(&self) -> Result<&Vocabulary> {
        let loaded = self
            .vocabulary
            .get_or_init(|| Vocabulary::load(&self.project.templates()));
        loaded.as_ref().map_err(Error::clone)
    }

    fn codebase(&self) -> Result<&Codebase> {
        self.codebase
            .get_or_init(|| self.project.codebase())
            .as_ref()
            .map_err(Error::clone)
    }

    fn wants(&self, rule: Rule) -> bool {
        self.project.config.severity(rule) != Severity::Off
    }
}

/// Takes the findings about documents, except those that a comment silences.
struct Notes<'a>(&'a mut Vec<Finding>);

impl Notes<'_> {
    fn add(&mut self, document: &Document, finding: Finding) {
        if !document.silences.covers(finding.rule, finding.place.line) {
            self.0.push(finding);
        }
    }
}
