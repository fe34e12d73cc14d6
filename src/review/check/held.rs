//! Which guards a spec holds a change to. Nothing that the branch does takes one away unseen.

use std::collections::HashSet;

use super::work::Work;
use super::{Context, Finding, Place, Rule, ties};
use crate::config::FILE_NAME;
use crate::document::{Guard, Status};
use crate::error::Result;
use crate::git::Snapshot;
use crate::review::diff::{Concern, settings};
use crate::review::home::Home;
use crate::review::read::Spec;
use crate::review::version::Version;
use crate::workspace::PROGRESS_FILE;

pub struct Binding {
    pub guard: Guard,
    /// The guard's line in its spec.
    pub place: Place,
}

/// What a spec that the change implements holds it to.
#[derive(Default)]
pub struct Held {
    pub bindings: Vec<Binding>,
    /// The guards cannot be read.
    pub finding: Option<Finding>,
    /// The branch has switched some of them off.
    pub warning: Option<String>,
    /// The branch closes the spec as done, or archives it.
    pub is_closed_here: bool,
}

/// A spec's guards outlast what the branch does to the spec: they bind the work that closes or
/// deletes it.
pub fn of(context: &Context, spec: &mut Spec) -> Result<Held> {
    let mut held = Held::default();
    let Some(work) = context.work.filter(|_| context.wants(Rule::GuardBroken)) else {
        return Ok(held);
    };
    let path = progress_path(context, &spec.home);
    // An ignored progress file is never in the index, and its guards are meant all the same.
    if !context.version.is_on_disk()
        && spec.progress().is_none()
        && context.project.root.join(&path).exists()
        && work.repo.files(&Snapshot::WorkTree, &path)?.is_empty()
    {
        let on_disk = Version::on_disk(context.project);
        spec.add(&on_disk, path.clone(), context.vocabulary()?);
    }
    let earlier = || earlier(context, work, &spec.home);
    let is_closed = |earlier: Spec| earlier.exists() && !earlier.is_active();
    let status = spec.progress().map(|(_, progress)| progress.status);
    match status {
        Some(Status::Active) => held.bindings = bindings(spec),
        Some(_) if is_closed(earlier()?) => return Ok(held),
        Some(Status::Done) => {
            held.bindings = bindings(spec);
            held.is_closed_here = true;
        }
        Some(Status::Dropped) => {
            held.warning = (!bindings(spec).is_empty()).then(|| {
                let name = spec.home.name();
                format!("{name} is closed as dropped by this branch, so its guards bind nothing")
            });
            return Ok(held);
        }
        None => {
            let earlier = earlier()?;
            if earlier.is_active() {
                held.bindings = bindings(&earlier);
                held.finding = unreadable(spec, &path);
            }
        }
    }
    held.is_closed_here |= spec.home.is_archived();
    if work.may_add_specs(context.project) {
        held.warning = lost(&earlier()?, &held.bindings);
    }
    Ok(held)
}

/// A spec's progress file as it stood where the branch starts.
pub fn earlier(context: &Context, work: &Work, home: &Home) -> Result<Spec> {
    let home = ties::former_home(context, work, home)?;
    let version = Version::at(context.project, work.repo, &work.start());
    let path = progress_path(context, &home);
    let paths = (!matches!(version.text(&path), Ok(None))).then_some(path.as_str());
    Ok(Spec::of_files(
        &version,
        &home,
        paths,
        context.vocabulary()?,
    ))
}

/// A branch may change a guard with its decision, so one that is gone only warns.
fn lost(earlier: &Spec, kept: &[Binding]) -> Option<String> {
    let kept: HashSet<_> = kept.iter().map(|it| it.guard.to_string()).collect();
    let guards = bindings(earlier).into_iter().map(|it| it.guard.to_string());
    let lost = Vec::from_iter(guards.filter(|guard| !kept.contains(guard)));
    (earlier.is_active() && !lost.is_empty()).then(|| {
        let (name, lost) = (earlier.home.name(), lost.join("; "));
        format!("this branch changes or removes guards of {name}, which no longer bind: {lost}")
    })
}

/// A warning for each of the change's settings that keeps guards from being checked.
pub fn loosened_settings(context: &Context, work: &Work) -> Vec<String> {
    if !work.paths.contains(FILE_NAME) {
        return Vec::new();
    }
    let versions = [&work.now.from, &work.to].map(|at| Version::at(context.project, work.repo, at));
    let changes = settings::loosened(&versions, &mut Vec::new()).into_iter();
    let warnings = changes.filter_map(|change| match change.concern? {
        Concern::FolderDropped => Some(format!(
            "this change takes a folder out of `specs_dirs`, which was {}, so the guards of the \
             specs in it bind nothing",
            change.before?
        )),
        _ => (change.id == Rule::GuardBroken.to_string())
            .then(|| format!("this change turns `{}` down in {FILE_NAME}", change.id)),
    });
    warnings.collect()
}

fn progress_path(context: &Context, home: &Home) -> String {
    let is_root = *home == Home::of_root(context.project);
    let path = format!("{}/{PROGRESS_FILE}", home.folder);
    if is_root && !context.project.root.join(&path).exists() {
        PROGRESS_FILE.to_owned()
    } else {
        path
    }
}

fn unreadable(spec: &Spec, path: &str) -> Option<Finding> {
    let mut failures = spec.failures.iter();
    let (_, cause) = failures.find(|(failed, _)| failed == path || *failed == spec.home.folder)?;
    Some(Finding::new(
        Rule::GuardBroken,
        Place::new(path, 1, "", ""),
        format!(
            "the guards of {} cannot be checked: {cause}",
            spec.home.name()
        ),
        "Mend the file. This change implements its spec.",
    ))
}

fn bindings(spec: &Spec) -> Vec<Binding> {
    let Some((document, progress)) = spec.progress() else {
        return Vec::new();
    };
    let stages = progress.stages.iter();
    stages
        .flat_map(|record| record.guard_lines())
        .filter(|(_, entry)| !document.silences.covers(Rule::GuardBroken, entry.line.0))
        .map(|(guard, entry)| Binding {
            guard,
            place: Place::at(document, entry.line.0),
        })
        .collect()
}
