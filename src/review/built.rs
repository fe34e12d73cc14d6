//! Which specs a file was changed for, as the history tells.
//!
//! A spec cannot name the files that nobody foresaw. The commits that implemented it do.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::revisions::fork_from_default;
use crate::codebase::without_secrets;
use crate::error::Result;
use crate::git::{Change, ChangeKind, CommitId, Line, Logged, Repo, Snapshot};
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
    /// It also adds or closes the spec, or edits its tasks.
    Together,
    /// It was the first since the spec was written to change one of the spec's places.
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
) -> Result<BTreeMap<Home, Vec<Built>>> {
    let mut search = Search {
        version,
        repo,
        names,
        plans,
        guesses: MAX_GUESSES,
        found: BTreeMap::new(),
    };
    let Some(head) = repo.head().filter(|_| !plans.is_empty()) else {
        return Ok(search.found);
    };
    let default = repo
        .default_branch()
        .filter(|name| repo.branch().as_ref() != Some(name));
    let fork = default.and_then(|name| fork_from_default(repo, &name).ok());
    for commit in repo.log_of(names, &head, Line::Own, MAX_COMMITS)? {
        search.commit(&commit, Line::Own);
    }
    // On a branch, the merges since the fork only bring the default branch in.
    for merge in repo.log_of(
        names,
        fork.as_ref().unwrap_or(&head),
        Line::Merges,
        MAX_COMMITS,
    )? {
        search.commit(&merge, Line::Merges);
    }
    if let Some(fork) = fork {
        let changes = repo.changes(&Snapshot::Commit(fork), &Snapshot::WorkTree)?;
        let branch = repo.branch().unwrap_or_default();
        let ties = search.ties(&changes, |name| has_word(&branch, name));
        search.record(ties, None, &branch, &changes, Line::Merges);
    }
    Ok(search.found)
}

struct Search<'a> {
    version: &'a Version<'a>,
    repo: &'a Repo,
    names: &'a [String],
    plans: &'a [Plan],
    guesses: usize,
    found: BTreeMap<Home, Vec<Built>>,
}

impl<'a> Search<'a> {
    fn commit(&mut self, commit: &Logged, line: Line) {
        // The first commit holds everything, and was made for nothing in particular.
        let Some(parent) = &commit.parent else { return };
        let subject = commit.message.lines().next().unwrap_or_default();
        let implements = commit
            .message
            .lines()
            .filter_map(|line| line.trim().strip_prefix("Implements:"));
        let trailers = implements.collect::<Vec<_>>().join(" ");
        // A name of one word, such as `export`, is in many a subject by chance.
        let is_named = |name: &str| {
            has_word(&trailers, name) || (name.contains('-') && has_word(subject, name))
        };
        let mut ties = self.ties(&commit.changes, is_named);
        if ties.is_empty() && matches!(line, Line::Own) {
            let first = self
                .plans
                .iter()
                .filter(|plan| self.is_first(plan, commit, parent));
            ties = first.map(|plan| (&plan.home, Tie::Places)).collect();
        }
        self.record(ties, Some(&commit.id), subject, &commit.changes, line);
    }

    fn ties(&self, changes: &[Change], is_named: impl Fn(&str) -> bool) -> Vec<(&'a Home, Tie)> {
        let homes = || self.plans.iter().map(|plan| &plan.home);
        let named: Vec<_> = homes()
            .filter(|home| is_named(home.name()))
            .map(|home| (home, Tie::Named))
            .collect();
        if !named.is_empty() {
            return named;
        }
        let (mut written, mut moved) = (HashSet::new(), false);
        for change in changes {
            let home = self
                .version
                .home_of(&change.path)
                .filter(|home| home.is_main(&change.path));
            let Some(home) = home else { continue };
            let marks_work = matches!(home.role(&change.path), Some(Role::Tasks | Role::Progress));
            moved |= change.vacated_path().is_some();
            if marks_work || change.kind == ChangeKind::Added {
                written.insert(home);
            }
        }
        if moved || written.len() > MAX_SPECS_PER_COMMIT {
            return Vec::new();
        }
        // Archiving puts a date before the name.
        let was = |home: &Home, then: &Home| {
            home == then || (home.is_archived() && home.name().ends_with(then.name()))
        };
        let together = homes().filter(|home| written.iter().any(|then| was(home, then)));
        together.map(|home| (home, Tie::Together)).collect()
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

/// Whether `name` stands in `text`, and not as a part of a longer word.
fn has_word(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        // `12-login` is named after `login`, and `login-limit` is not.
        let before = before
            .strip_suffix('-')
            .filter(|it| !it.ends_with(|c: char| c.is_ascii_digit()))
            .unwrap_or(before);
        !before.ends_with(char::is_alphanumeric)
            && !after.starts_with(|c: char| c.is_alphanumeric() || c == '-')
    })
}
