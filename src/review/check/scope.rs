//! Which specs are checked, and for what.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::work::Work;
use super::{Context, Finding, Request, evidence, structure, ties};
use crate::error::{Error, Result, nearest};
use crate::review::home::{Format, Home, below};
use crate::workspace::{PROGRESS_FILE, is_path};

/// With none of these, a spec is checked only for what the change did to its evidence.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interest {
    /// Every rule applies.
    pub whole: bool,
    /// Its guards bind the change.
    pub binds: bool,
    /// `--spec` names it.
    pub named: bool,
    /// It has a delta for a capability that the change touches.
    pub deltas: bool,
}

/// A path that leads to no spec is added to `findings`, unless that leaves nothing to check.
pub fn select(
    context: &Context,
    request: &Request,
    findings: &mut Vec<Finding>,
) -> Result<BTreeMap<Home, Interest>> {
    let wanted = (!request.paths.is_empty())
        .then(|| at_paths(context, request, findings))
        .transpose()?;
    let named = request
        .spec
        .as_ref()
        .map(|name| named(context, name))
        .transpose()?;
    let whole = Interest {
        whole: true,
        ..Interest::default()
    };
    let mut selected: BTreeMap<Home, Interest> = match (context.work, &wanted) {
        (Some(work), _) => changed(context, work)?,
        (None, Some(wanted)) => wanted.iter().map(|home| (home.clone(), whole)).collect(),
        (None, None) if named.is_some() => BTreeMap::new(),
        (None, None) => context
            .version
            .homes()?
            .into_iter()
            .map(|home| (home, whole))
            .collect(),
    };
    selected.retain(|home, _| wanted.as_ref().is_none_or(|wanted| wanted.contains(home)));
    if let Some(home) = named {
        let interest = selected.entry(home).or_default();
        interest.named = true;
        interest.binds = context.work.is_some();
        interest.whole |= context.work.is_none();
    }
    Ok(selected)
}

fn changed(context: &Context, work: &Work) -> Result<BTreeMap<Home, Interest>> {
    let mut selected: BTreeMap<Home, Interest> = BTreeMap::new();
    for home in work
        .paths
        .iter()
        .filter_map(|path| Home::of(context.project, path))
    {
        selected.entry(home).or_default().whole = true;
    }
    let is_capability = |home: &&Home| home.format == Format::OpenSpecCapability;
    let capabilities = Vec::from_iter(selected.keys().filter(is_capability).cloned());
    if !capabilities.is_empty() {
        for file in context.version.spec_files()? {
            let is_affected = |home: &Home| {
                let changed = home.changed_by(&file);
                !home.is_archived() && changed.is_some_and(|(it, _)| capabilities.contains(&it))
            };
            if let Some(home) = context.version.home_of(&file).filter(is_affected) {
                selected.entry(home).or_default().deltas = true;
            }
        }
    }
    for home in evidence::touched(context, work)? {
        selected.entry(home).or_default();
    }
    for home in ties::implemented(context, work)? {
        selected.entry(home).or_default().binds = true;
    }
    Ok(selected)
}

fn at_paths(
    context: &Context,
    request: &Request,
    findings: &mut Vec<Finding>,
) -> Result<BTreeSet<Home>> {
    let (mut homes, mut missed) = (BTreeSet::new(), Vec::new());
    for path in &request.paths {
        match at_path(context, path) {
            Ok(found) => homes.extend(found),
            Err(failure) => missed.push((path.display().to_string(), failure)),
        }
    }
    if let Some((_, failure)) = missed
        .first()
        .filter(|_| missed.len() == request.paths.len())
    {
        return Err(failure.clone());
    }
    findings.extend(
        missed
            .iter()
            .map(|(path, failure)| structure::unreadable_file(path, failure)),
    );
    Ok(homes)
}

/// The spec that a path is in, else the specs below it, else the spec of that name.
fn at_path(context: &Context, given: &Path) -> Result<Vec<Home>> {
    let (project, version) = (context.project, &context.version);
    let path = project.relative(given)?;
    let inside = [format!("{path}/{PROGRESS_FILE}"), path.clone()]
        .into_iter()
        .filter_map(|path| Home::of(project, &path));
    let beside = Home::loose(path.rsplit_once('/').map_or(&path, |(folder, _)| folder));
    let is_own = version
        .files_of(&beside)
        .is_ok_and(|files| files.contains(&path));
    if let Some(home) = inside
        .chain(is_own.then_some(beside))
        .find(|home| !path.is_empty() && version.is_spec(home))
    {
        return Ok(vec![home]);
    }
    let homes = version.homes()?;
    let found: Vec<_> = homes
        .iter()
        .filter(|home| path.is_empty() || below(&path, &home.folder).is_some())
        .cloned()
        .collect();
    if !found.is_empty()
        || path.is_empty()
        || (Home::roots(project).any(|(root, _)| root == path) && version.has(&path)?)
    {
        return Ok(found);
    }
    by_name(context, &homes, &given.to_string_lossy()).map(|home| vec![home])
}

pub fn named(context: &Context, name: &str) -> Result<Home> {
    if !is_path(name) {
        return by_name(context, &context.version.homes()?, name);
    }
    match at_path(context, Path::new(name))?.as_slice() {
        [home] => Ok(home.clone()),
        _ => {
            Err(Error::new(format!("{name} is not one spec"))
                .hint("Give a spec's name or its folder."))
        }
    }
}

fn by_name(context: &Context, homes: &BTreeSet<Home>, name: &str) -> Result<Home> {
    let mut named = homes.iter().filter(|home| home.name() == name);
    match (named.next(), named.next()) {
        (Some(home), None) => return Ok(home.clone()),
        (Some(one), Some(other)) => {
            let hint = format!("Give a path: ./{} or ./{}", one.folder, other.folder);
            return Err(Error::new(format!("two specs are named `{name}`")).hint(hint));
        }
        _ => {}
    }
    let path = context
        .project
        .relative(Path::new(name))
        .unwrap_or_default();
    let is_meant = |home: &&Home| {
        home.name() == name
            || home.folder == path
            || below(&home.folder, &path).is_some()
            || below(&path, &home.folder).is_some()
    };
    let all = context.version.homes_and_archives()?;
    if let Some(home) = all.iter().filter(|it| it.is_archived()).find(is_meant) {
        return Err(
            Error::new(format!("{} is archived, so it is not checked", home.folder))
                .hint("Move it out of the archive to work on it again."),
        );
    }
    // An ignored progress file is on disk alone.
    if let Some(home) = context
        .project
        .existing_spec(name)
        .ok()
        .and_then(|spec| Home::of(context.project, &spec.file))
    {
        return Ok(home);
    }
    let last = name
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or(name);
    let hint = match nearest(last, homes.iter().map(Home::name)) {
        Some(near) => format!("Did you mean `{near}`?"),
        None => "Give a spec's name, its folder or one of its files. \
                 If it was renamed, `git status` shows where to."
            .to_owned(),
    };
    let what = if is_path(name) { "at" } else { "named" };
    Err(Error::new(format!("no spec {what} `{name}`")).hint(hint))
}
