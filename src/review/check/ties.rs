//! Which specs a change implements. `check` and `verify` both go by this one rule.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::ticks::newly_ticked;
use super::work::{Branch, Work};
use super::{Context, evidence, held};
use crate::error::Result;
use crate::git::{Change, ChangeKind, Snapshot};
use crate::review::home::{Format, Home, Role};
use crate::review::read::Spec;
use crate::review::version::Version;
use crate::workspace::PROGRESS_FILE;

pub const TRAILER: &str = "Implements";

/// Each run of a branch name's words is tried as a folder, and this bounds how many there are.
const MAX_NAME_WORDS: usize = 16;

/// Spec Kit numbers its specs `001`, `002` and so on.
const MIN_NUMBER_DIGITS: usize = 3;

/// The specs that the branch adds, ticks a task of, is named after, or names in a trailer.
pub fn implemented(context: &Context, work: &Work) -> Result<BTreeSet<Home>> {
    let Branch::Other { name, forked } = &work.branch else {
        return Ok(BTreeSet::new());
    };
    let (mut homes, nested) = (BTreeSet::new(), evidence::nested(context, work)?);
    if let Some(name) = name {
        homes.extend(namesakes(context, work, &nested, name));
    }
    if *forked {
        homes.extend(in_trailers(context, work, &nested)?);
    }
    if *forked && work.may_add_specs(context.project) {
        homes.extend(added(context, work)?);
        homes.extend(ticked(context, work)?);
    }
    homes.retain(|home| home.format != Format::OpenSpecCapability);
    (homes.into_iter())
        .map(|home| present_home(context, work, home))
        .collect()
}

/// Whether a change that is not tied to a spec looks like its implementation, also where it
/// closes the spec or takes it away.
pub fn is_near(context: &Context, work: &Work, spec: &Spec, is_edited: bool) -> Result<bool> {
    if work.branch == Branch::Default || spec.is_built() {
        return Ok(false);
    }
    let is_ended = is_edited && !(spec.is_active() && spec.exists());
    Ok(match is_ended {
        true => reaches(work, &held::earlier(context, work, &spec.home)?),
        false => reaches(work, spec),
    })
}

/// Whether the change touches a place of a spec that is active.
fn reaches(work: &Work, spec: &Spec) -> bool {
    let Some((_, progress)) = spec.progress() else {
        return false;
    };
    let confirmed = progress.places().into_iter().filter(|it| !it.guessed);
    let decided = progress.decisions().flat_map(|decision| decision.places());
    let mut paths = confirmed.map(|place| place.path).chain(decided);
    spec.is_active() && paths.any(|path| work.paths.contains(&path))
}

/// The folder that a spec had where the branch starts.
pub fn former_home(context: &Context, work: &Work, home: &Home) -> Result<Home> {
    let mut moves = moves(context, work)?;
    let found = moves.find(|(old, new)| new == home && !context.version.is_spec(old));
    Ok(found.map_or_else(|| home.clone(), |(old, _)| old))
}

/// Where the branch has moved a spec to, or else where it was.
fn present_home(context: &Context, work: &Work, home: Home) -> Result<Home> {
    if context.version.is_spec(&home) {
        return Ok(home);
    }
    let found = moves(context, work)?.find(|(old, _)| *old == home);
    Ok(found.map_or(home, |(_, new)| new))
}

/// The old and the new spec of each file that went from one to another.
fn moves(context: &Context, work: &Work) -> Result<impl Iterator<Item = (Home, Home)>> {
    let on_disk = Version::on_disk(context.project);
    let home = |path: &str| on_disk.home_of(path);
    let pairs = work.whole()?.changes.iter().filter_map(|change| {
        let (old, new) = (home(change.vacated_path()?)?, home(change.new_path()?)?);
        (old != new).then_some((old, new))
    });
    Ok(Vec::from_iter(pairs).into_iter())
}

/// The specs that the branch adds. One that it only moves is an older spec.
fn added(context: &Context, work: &Work) -> Result<BTreeSet<Home>> {
    let whole = work.whole()?;
    let is_new = |path: &str| match &whole.from {
        Snapshot::Commit(fork) => work.repo.object_id(fork, path).is_none(),
        _ => true,
    };
    let (mut added, mut moved) = (BTreeSet::new(), HashSet::new());
    for change in &whole.changes {
        let Some(home) = Home::of(context.project, &change.path) else {
            continue;
        };
        // Where the folder holds other things too, it is the progress file that is new.
        let starts_spec = || match &home {
            _ if change.path == PROGRESS_FILE => true,
            root if *root == Home::of_root(context.project) => false,
            Home {
                format: Format::Loose,
                ..
            } if change.path.ends_with(PROGRESS_FILE) => true,
            other => is_new(&other.folder),
        };
        let left_no_spec = |from: &str| {
            Home::of(context.project, from).is_some_and(|old| !context.version.is_spec(&old))
        };
        match &change.kind {
            ChangeKind::Renamed { from } if left_no_spec(from) => {
                moved.insert(home.folder);
            }
            ChangeKind::Added | ChangeKind::Renamed { .. } if starts_spec() => {
                added.insert(home);
            }
            _ => {}
        }
    }
    added.retain(|home| !moved.contains(&home.folder));
    Ok(added)
}

/// The specs of which the branch ticks a task, also where it then archives them.
fn ticked(context: &Context, work: &Work) -> Result<BTreeSet<Home>> {
    let whole = work.whole()?;
    let on_disk = Version::on_disk(context.project);
    let mut plans: BTreeMap<Home, Vec<&str>> = BTreeMap::new();
    for path in whole.changes.iter().flat_map(Change::paths) {
        let home = on_disk.home_of(path);
        if let Some(home) = home.filter(|it| it.role(path) == Some(Role::Tasks)) {
            plans.entry(home).or_default().push(path);
        }
    }
    let before = Version::at(context.project, work.repo, &whole.from);
    let origins: HashMap<_, _> = moves(context, work)?.map(|(old, new)| (new, old)).collect();
    let mut homes = BTreeSet::new();
    for home in plans.keys() {
        let former = origins.get(home).unwrap_or(home);
        let read = |version: &Version, home: &Home| -> Result<Spec> {
            let paths = plans.get(home).into_iter().flatten().copied();
            Ok(Spec::of_files(version, home, paths, context.vocabulary()?))
        };
        let was_archived = former.is_archived() && before.is_spec(former);
        let (old, new) = (read(&before, former)?, read(&context.version, home)?);
        if !was_archived && !newly_ticked(&old, &new).is_empty() {
            homes.insert(home.clone());
        }
    }
    Ok(homes)
}

fn in_trailers(context: &Context, work: &Work, nested: &[String]) -> Result<Vec<Home>> {
    let Snapshot::Commit(start) = work.start() else {
        return Ok(Vec::new());
    };
    let commits = work.repo.commits_since(&start)?;
    let values = commits.iter().flat_map(|commit| commit.trailers(TRAILER));
    let names: BTreeSet<_> = values
        .flat_map(|value| value.split([',', ' ']))
        .filter_map(|name| name.trim_end_matches('/').rsplit('/').next())
        .collect();
    let homes = names
        .into_iter()
        .map(|name| called(context, work, nested, name));
    Ok(homes.flatten().collect())
}

/// The specs whose names stand in the branch's as whole words, else those with its number.
fn namesakes(context: &Context, work: &Work, nested: &[String], branch: &str) -> Vec<Home> {
    let mut found: Vec<(Range<usize>, Home)> = Vec::new();
    for run in word_runs(branch) {
        // `login-limit` is not named after `login` too.
        let covers = |longer: &Range<usize>| longer.start <= run.start && run.end <= longer.end;
        if found.iter().any(|(longer, _)| covers(longer)) {
            continue;
        }
        let written = &branch[run.clone()];
        let usual = written.to_lowercase().replace(['_', '/'], "-");
        let mut homes = called(context, work, nested, written);
        if homes.is_empty() && usual != written {
            homes = called(context, work, nested, &usual);
        }
        found.extend(homes.into_iter().map(|home| (run.clone(), home)));
    }
    if found.is_empty() {
        return numbered(context, branch);
    }
    found.into_iter().map(|(_, home)| home).collect()
}

/// Every run of whole words in a name, the longest first.
fn word_runs(name: &str) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut start = 0;
    for word in name.split(['-', '_', '/', '.', '+']) {
        words.extend((!word.is_empty()).then_some(start..start + word.len()));
        start += word.len() + 1;
    }
    let words = &words[words.len().saturating_sub(MAX_NAME_WORDS)..];
    let runs = (1..=words.len()).rev().flat_map(|size| words.windows(size));
    runs.map(|run| run[0].start..run[run.len() - 1].end)
        .collect()
}

/// Spec Kit ties every branch `004-*` to the spec `004-*`.
fn numbered(context: &Context, branch: &str) -> Vec<Home> {
    let last = branch.rsplit('/').next().unwrap_or(branch);
    let is_number =
        |text: &str| text.len() >= MIN_NUMBER_DIGITS && text.bytes().all(|c| c.is_ascii_digit());
    let Some((number, _)) = last.split_once('-').filter(|(it, _)| is_number(it)) else {
        return Vec::new();
    };
    let project = context.project;
    let mut homes = Vec::new();
    for root in project.config.specs_dirs.all() {
        let entries = std::fs::read_dir(project.root.join(root)).into_iter();
        for entry in entries.flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.split_once('-').is_some_and(|(own, _)| own == number) {
                homes.extend(Home::of(project, &format!("{root}/{name}/{PROGRESS_FILE}")));
            }
        }
    }
    // Specs that are named by their year share a number, which then tells nothing.
    if homes.len() == 1 { homes } else { Vec::new() }
}

/// The specs of this name, now or where the branch starts. The name is tried as a path, which
/// spares the hook from listing the specs. `nested` has the progress files in sub-folders.
fn called(context: &Context, work: &Work, nested: &[String], name: &str) -> Vec<Home> {
    if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\']) {
        return Vec::new();
    }
    let project = context.project;
    let exists = |path: &str| {
        let is_in = |at: &Snapshot| match at {
            Snapshot::Commit(id) => work.repo.object_id(id, path).is_some(),
            _ => false,
        };
        project.root.join(path).exists() || is_in(&work.now.from) || is_in(&work.start())
    };
    // A capability describes the product as it is, so no change implements it.
    let roots = Home::roots(project).filter(|(_, format)| *format != Format::OpenSpecCapability);
    let folders = roots.map(|(root, _)| format!("{root}/{name}"));
    let files = folders
        .filter(|folder| exists(folder))
        .map(|folder| format!("{folder}/{PROGRESS_FILE}"));
    let in_root = name == project.root_spec().name && exists(PROGRESS_FILE);
    let deeper = nested
        .iter()
        .filter(|file| file.rsplit('/').nth(1) == Some(name));
    files
        .chain(deeper.cloned())
        .chain(in_root.then(|| PROGRESS_FILE.to_owned()))
        .filter_map(|file| Home::of(project, &file))
        .collect()
}
