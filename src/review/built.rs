//! Which specs a file was changed for, as the history tells.
//!
//! A spec cannot name the files that nobody foresaw. The commits that implemented it do.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;

use super::naming::{Naming, has_word};
use super::read::Document;
use super::revisions::fork_from_default;
use super::vocabulary::Vocabulary;
use crate::codebase::without_secrets;
use crate::document::Status;
use crate::error::Result;
use crate::git::{Change, ChangeKind, CommitId, Fate, Line, Logged, Repo, Snapshot};
use crate::workspace::PROGRESS_FILE;
use crate::workspace::home::{Home, Role, below};
use crate::workspace::version::Version;

/// How many of a file's commits are looked at.
const MAX_COMMITS: usize = 100;

/// A commit that writes to more specs than this is housekeeping.
const MAX_SPECS_PER_COMMIT: usize = 2;

/// How often git is asked whether a commit was the first to change a spec's places.
const MAX_GUESSES: usize = 20;

/// What ties a change to a spec, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tie {
    /// Its message or its branch names the spec.
    Named,
    /// It also adds or closes the spec, or ticks one of its tasks.
    Together,
    /// It changes one of the spec's places, either along with the spec or as the first since the
    /// spec was written.
    Places,
}

/// A change to the file that was made for a spec.
#[derive(Clone, Debug, Serialize)]
pub struct Built {
    /// `None` for the present branch, taken as a whole.
    pub sha: Option<String>,
    pub subject: String,
    /// It made the file.
    pub added: bool,
    pub tie: Tie,
}

/// A spec, with the files that it means to change.
pub struct Plan {
    pub home: Home,
    pub places: HashSet<String>,
    /// It is closed, or all its tasks are done.
    pub is_finished: bool,
}

/// For each spec that a file was changed for, those changes, the surest first. `names` are the
/// file's present and former names.
pub fn find(
    version: &Version,
    repo: &Repo,
    names: &[String],
    plans: &[Plan],
    vocabulary: &Vocabulary,
) -> Result<BTreeMap<Home, Vec<Built>>> {
    let Some(head) = repo.head().filter(|_| !plans.is_empty()) else {
        return Ok(BTreeMap::new());
    };
    let default = repo
        .default_branch()
        .filter(|name| repo.branch().as_ref() != Some(name));
    let fork = default.and_then(|name| fork_from_default(repo, &name).ok());
    let own = repo.log_of(names, &head, Line::Own, MAX_COMMITS)?;
    // On a branch, the merges since the fork only bring the default branch in.
    let merges = repo.log_of(
        names,
        fork.as_ref().unwrap_or(&head),
        Line::Merges,
        MAX_COMMITS,
    )?;
    let mut search = Search {
        version,
        repo,
        vocabulary,
        names,
        plans,
        renamed: renamed(version, repo, own.iter().chain(&merges))?,
        guesses: MAX_GUESSES,
        found: BTreeMap::new(),
    };
    for commit in &own {
        search.commit(commit, Line::Own);
    }
    for merge in &merges {
        search.commit(merge, Line::Merges);
    }
    if let Some(fork) = fork {
        let ends = [Snapshot::Commit(fork), Snapshot::WorkTree];
        let changes = repo.changes(&ends[0], &ends[1])?;
        let branch = repo.branch().unwrap_or_default();
        let ties = search.ties(&ends, &changes, |name| has_word(&branch, name));
        search.record(ties, None, &branch, &changes, Line::Merges);
    }
    Ok(search.found)
}

/// The specs that these commits name or change and that have moved since, each then and now.
fn renamed<'c>(
    version: &Version,
    repo: &Repo,
    commits: impl Iterator<Item = &'c Logged>,
) -> Result<Vec<[Home; 2]>> {
    let exists = |path: &str| version.has(path).unwrap_or(false);
    let folders = version.project.config.specs_dirs.all();
    let mut gone = BTreeSet::new();
    for commit in commits {
        let naming = Naming::of(commit);
        let files = naming.candidates().flat_map(|name| {
            (folders.iter()).map(move |folder| format!("{folder}/{name}/{PROGRESS_FILE}"))
        });
        let changed = commit.changes.iter().map(|it| &it.path);
        let changed =
            changed.filter(|path| version.home_of(path).is_some_and(|it| it.is_main(path)));
        let is_gone = |path: &String| !exists(path) && repo.object_id(&commit.id, path).is_some();
        gone.extend(files.chain(changed.cloned()).filter(is_gone));
    }
    if gone.is_empty() {
        return Ok(Vec::new());
    }
    let pending = || repo.changes(&repo.head_snapshot(), &Snapshot::WorkTree);
    let fates = repo.fates(&gone.iter().map(String::as_str).collect(), pending, exists)?;
    let homes = |(path, fate): (&String, &Fate)| {
        Some([
            version.home_of(path)?,
            version.home_of(fate.moved_to.as_ref()?)?,
        ])
    };
    Ok(fates.iter().filter_map(homes).collect())
}

struct Search<'a> {
    version: &'a Version<'a>,
    repo: &'a Repo,
    vocabulary: &'a Vocabulary,
    names: &'a [String],
    plans: &'a [Plan],
    renamed: Vec<[Home; 2]>,
    guesses: usize,
    found: BTreeMap<Home, Vec<Built>>,
}

impl<'a> Search<'a> {
    fn commit(&mut self, commit: &Logged, line: Line) {
        // The first commit holds everything, and was made for nothing in particular.
        let Some(parent) = &commit.parent else { return };
        let naming = Naming::of(commit);
        let ends = [parent, &commit.id].map(|it| Snapshot::Commit(it.clone()));
        let mut ties = self.ties(&ends, &commit.changes, |name| naming.names(name));
        if ties.is_empty() && matches!(line, Line::Own) {
            let first = self
                .plans
                .iter()
                .filter(|plan| self.is_first(plan, commit, parent));
            ties = first.map(|plan| (&plan.home, Tie::Places)).collect();
        }
        self.record(
            ties,
            Some(&commit.id),
            naming.subject,
            &commit.changes,
            line,
        );
    }

    /// The spec's present home and its former ones.
    fn homes(&self, plan: &'a Plan) -> impl Iterator<Item = &Home> {
        let former = self.renamed.iter().filter(|[_, now]| *now == plan.home);
        former.map(|[then, _]| then).chain([&plan.home])
    }

    /// `changes` lead from one of the `ends` to the other.
    fn ties(
        &self,
        ends: &[Snapshot; 2],
        changes: &[Change],
        is_named: impl Fn(&str) -> bool,
    ) -> Vec<(&'a Home, Tie)> {
        let named: Vec<_> = (self.plans.iter())
            .filter(|plan| self.homes(plan).any(|home| is_named(home.name())))
            .map(|plan| (&plan.home, Tie::Named))
            .collect();
        if !named.is_empty() {
            return named;
        }
        let mut written = BTreeMap::<_, Vec<_>>::new();
        for change in changes {
            let home = self.version.home_of(&change.path);
            match home.filter(|home| home.is_main(&change.path)) {
                Some(_) if change.vacated_path().is_some() => return Vec::new(),
                Some(home) => written.entry(home).or_default().push(change),
                None => {}
            }
        }
        if written.len() > MAX_SPECS_PER_COMMIT {
            return Vec::new();
        }
        // Archiving puts a date before the name.
        let was = |home: &Home, then: &Home| {
            home == then || (home.is_archived() && home.name().ends_with(then.name()))
        };
        let tie = |plan: &'a Plan| {
            let mut all = written.iter();
            let (then, own) = all.find(|(then, _)| self.homes(plan).any(|home| was(home, then)))?;
            if own.iter().any(|it| self.marks_work(ends, then, &it.path)) {
                return Some((&plan.home, Tie::Together));
            }
            let changes_place = changes.iter().any(|it| plan.places.contains(&it.path));
            changes_place.then_some((&plan.home, Tie::Places))
        };
        self.plans.iter().filter_map(tie).collect()
    }

    /// Whether the change to a spec's file adds the spec, closes it or ticks a task. Any other edit
    /// is planning, which says nothing of the code that changed beside it.
    fn marks_work(&self, ends: &[Snapshot; 2], home: &Home, path: &str) -> bool {
        if let Snapshot::Commit(id) = &ends[0]
            && [&home.folder, path]
                .iter()
                .all(|it| self.repo.object_id(id, it).is_none())
        {
            return true;
        }
        let done = |at: &Snapshot| {
            let source = Version::at(self.version.project, self.repo, at)
                .text(path)
                .ok()??;
            let document = Document::read(home, path, source, self.vocabulary).ok()?;
            let is_closed = document
                .progress
                .is_some_and(|it| it.status == Status::Done);
            Some(document.items.iter().filter(|it| it.done).count() + usize::from(is_closed))
        };
        matches!(home.role(path), Some(Role::Tasks | Role::Progress))
            && done(&ends[1]).unwrap_or(0) > done(&ends[0]).unwrap_or(0)
    }

    /// Whether the commit changes a place that was untouched since the spec was last written.
    fn is_first(&mut self, plan: &Plan, commit: &Logged, parent: &CommitId) -> bool {
        let mut places = commit
            .changes
            .iter()
            .filter(|it| plan.places.contains(&it.path))
            .peekable();
        let folder = &plan.home.folder;
        if places.peek().is_none()
            || self.guesses == 0
            || self.repo.object_id(parent, folder).is_none()
        {
            return false;
        }
        self.guesses -= 1;
        let written = self
            .repo
            .versions_of(folder, None, parent, 1)
            .unwrap_or_default();
        let Some(written) = written.first() else {
            return false;
        };
        let state = |at: &CommitId, path: &str| self.repo.object_id(at, path);
        // What comes after the last edit of a spec that is now finished came after its work.
        let is_over = plan.is_finished
            && state(written, folder) == self.repo.head().and_then(|head| state(&head, folder));
        !is_over && places.any(|place| state(written, &place.path) == state(parent, &place.path))
    }

    /// A whole branch is recorded only for a spec that none of the single commits is tied to.
    fn record(
        &mut self,
        ties: Vec<(&Home, Tie)>,
        id: Option<&CommitId>,
        subject: &str,
        changes: &[Change],
        line: Line,
    ) {
        let is_own = |it: &&Change| {
            self.names
                .iter()
                .any(|name| *name == it.path || below(name, &it.path).is_some())
        };
        let Some(change) = changes.iter().find(is_own) else {
            return;
        };
        for (home, tie) in ties {
            let known = self.found.entry(home.clone()).or_default();
            if matches!(line, Line::Merges) && known.iter().any(|it| it.tie != Tie::Places) {
                continue;
            }
            known.push(Built {
                sha: id.map(ToString::to_string),
                subject: without_secrets(subject).to_string(),
                added: change.kind == ChangeKind::Added && self.names.contains(&change.path),
                tie,
            });
            known.sort_by_key(|it| it.tie);
        }
    }
}
