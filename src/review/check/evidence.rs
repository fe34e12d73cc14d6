//! Which specs rest on the files that a change touches.
//!
//! Reading every spec to find out would cost the hook many times what git itself takes. So the
//! paths that HEAD's specs cite are kept in the git directory, and only the specs that changed
//! since are read again. The file can be deleted at any time.

use std::collections::{BTreeSet, HashSet};

use super::Context;
use super::cited::{self, Claim};
use super::work::Work;
use crate::document::digest;
use crate::error::Result;
use crate::git::{CommitId, Repo, Snapshot};
use crate::review::home::Home;
use crate::review::read::Spec;
use crate::review::version::Version;
use crate::workspace::{PROGRESS_FILE, parallel};

/// In an index, a line is `SIGN PATH <tab> A FILE OF THE SPEC`. A fact may go stale with any edit
/// of its file. Other mentions matter only once the file is gone.
const FACT: char = '=';
const MENTION: char = '-';

pub fn touched(context: &Context, work: &Work) -> Result<BTreeSet<Home>> {
    let (mut edited, mut gone) = (HashSet::new(), HashSet::new());
    for change in &work.now.changes {
        edited.extend(change.old_path());
        gone.extend(change.vacated_path());
    }
    let index = match (&work.to, &work.now.from) {
        _ if edited.is_empty() => return Ok(BTreeSet::new()),
        // A spec that the change leaves alone is the same in the index as where the change starts.
        (Snapshot::Index, Snapshot::Commit(from)) => cached(context, work.repo, from)?,
        _ => lines(context, &context.version, &context.version.homes()?)?,
    };
    let files = index.lines().filter_map(|line| {
        let (path, file) = line.get(1..)?.split_once('\t')?;
        let matters = if line.starts_with(FACT) {
            &edited
        } else {
            &gone
        };
        matters.contains(path).then_some(file)
    });
    Ok(files
        .filter_map(|file| Home::of(context.project, file))
        .collect())
}

fn lines(context: &Context, version: &Version, homes: &BTreeSet<Home>) -> Result<String> {
    if homes.is_empty() {
        return Ok(String::new());
    }
    let vocabulary = context.vocabulary()?;
    let of_spec = |home: &&Home| {
        let spec = Spec::read(version, home, vocabulary);
        let (mut index, mut seen) = (String::new(), HashSet::new());
        if !spec.is_active() {
            return index;
        }
        for cited in cited::paths(&spec, &vocabulary.words) {
            let sign = if cited.claim == Claim::Fact {
                FACT
            } else {
                MENTION
            };
            if seen.insert((sign, cited.path.clone())) {
                index += &format!("{sign}{}\t{}\n", cited.path, cited.document.path);
            }
        }
        index
    };
    Ok(parallel::map(&Vec::from_iter(homes), of_spec).concat())
}

/// The index of a commit's specs. Its file opens with what it was read with, the state of the
/// specs, and the commit.
fn cached(context: &Context, repo: &Repo, commit: &CommitId) -> Result<String> {
    let project = context.project;
    let roots: Vec<_> = Home::roots(project)
        .map(|(root, _)| root)
        .chain([PROGRESS_FILE])
        .collect();
    let words = project.templates().file("words/review.toml")?;
    let reader = format!(
        "{} {} {roots:?}",
        env!("CARGO_PKG_VERSION"),
        digest(&words.text)
    );
    let state: Vec<_> = roots
        .iter()
        .map(|root| repo.object_id(commit, root).unwrap_or_default())
        .collect();
    let state = state.join(" ");
    let name = format!("evidence-{}", digest(&project.root.to_string_lossy()));
    let stored = repo.recall(&name);
    let version = Version::at(project, repo, &Snapshot::Commit(commit.clone()));
    let updated = match stored.splitn(4, '\n').collect::<Vec<_>>()[..] {
        [by, of, _, index] if by == reader && of == state => return Ok(index.to_owned()),
        [by, _, at, index] if by == reader => {
            update(context, repo, &version, index, [at, commit.as_str()]).ok()
        }
        _ => None,
    };
    let index = updated.map_or_else(|| lines(context, &version, &version.homes()?), Ok)?;
    repo.remember(&name, &format!("{reader}\n{state}\n{commit}\n{index}"));
    Ok(index)
}

fn update(
    context: &Context,
    repo: &Repo,
    version: &Version,
    index: &str,
    [from, to]: [&str; 2],
) -> Result<String> {
    let changes = repo.changes(
        &Snapshot::Commit(repo.resolve(from)?),
        &Snapshot::Commit(repo.resolve(to)?),
    )?;
    let paths = changes.iter().flat_map(|change| change.paths());
    let changed: BTreeSet<_> = paths
        .filter_map(|path| Home::of(context.project, path))
        .collect();
    let is_kept = |line: &&str| {
        let home = line
            .trim_end()
            .split_once('\t')
            .and_then(|(_, file)| Home::of(context.project, file));
        home.is_some_and(|home| !changed.contains(&home))
    };
    Ok(index
        .split_inclusive('\n')
        .filter(is_kept)
        .collect::<String>()
        + &lines(context, version, &changed)?)
}
