//! What the spec said earlier on the branch: which tasks were ticked, and what was decided anew.

use std::collections::{HashMap, HashSet};

use super::change::{self, File};
use super::claims::{Claim, Claims};
use super::report::Kind;
use crate::error::Result;
use crate::git::{Repo, Snapshot};
use crate::review::check::{Implementation, newly_ticked};
use crate::review::{Spec, Version};

/// How many lines from a mark on are the code that it vouches for.
const MARKED_LINES: usize = 20;

pub struct History<'a> {
    repo: &'a Repo,
    /// The file and line of each task that the branch ticks.
    ticked: HashSet<(String, usize)>,
    /// By a claim's index, the last commit in which it said something else.
    revised: HashMap<usize, Snapshot>,
}

impl<'a> History<'a> {
    pub fn read(
        repo: &'a Repo,
        reading: &Claims,
        work: &Implementation,
        (spec, claims): (&Spec, &[Claim]),
        files: &[File],
    ) -> Result<Self> {
        let mut history = Self {
            repo,
            ticked: HashSet::new(),
            revised: HashMap::new(),
        };
        let Snapshot::Commit(start) = &work.from else {
            return Ok(history);
        };
        // `None` where the spec was as it is now.
        let spec_at = |at: &Snapshot| {
            let home = if *at == work.from {
                &work.former_home
            } else {
                &work.home
            };
            let version = Version::at(reading.project, repo, at);
            let mut paths = Vec::new();
            let mut is_same = true;
            for document in &spec.documents {
                let path = match spec.home.file(&document.path) {
                    file if file == document.path => file.to_owned(),
                    file => format!("{}/{file}", home.folder),
                };
                let text = version.text(&path).ok().flatten();
                is_same &= text.as_ref().is_none_or(|text| *text == document.source);
                paths.extend(text.map(|_| path));
            }
            let paths = paths.iter().map(String::as_str);
            (!is_same || (*at == work.from && claims.iter().any(|it| it.ticked)))
                .then(|| Spec::of_files(&version, home, paths, reading.vocabulary))
        };
        let mut seen = HashSet::new();
        repo.fetch_trees_since(start);
        for commit in repo.commits_since(start)? {
            let id = commit.id;
            let state = spec
                .documents
                .iter()
                .map(|it| repo.object_id(&id, &it.path));
            // Until there is code, a spec may change as it likes.
            let has_code = || {
                let mut paths = files.iter().map(File::path);
                paths.any(|path| repo.object_id(&id, path) != repo.object_id(start, path))
            };
            if seen.insert(Vec::from_iter(state)) {
                if !has_code() {
                    break;
                }
                let at = Snapshot::Commit(id);
                if let Some(earlier) = spec_at(&at) {
                    history.compare(claims, &reading.of(&earlier), &at);
                }
            }
        }
        if let Some(first) = spec_at(&work.from) {
            history.compare(claims, &reading.of(&first), &work.from);
            history.ticked = newly_ticked(&first, spec);
        }
        Ok(history)
    }

    fn compare(&mut self, now: &[Claim], earlier: &[Claim], at: &Snapshot) {
        let is_promise = |claim: &&Claim| matches!(claim.kind, Kind::Decision | Kind::Requirement);
        let earlier: HashMap<_, _> = (earlier.iter().filter(is_promise))
            .map(|claim| ((claim.kind == Kind::Decision, &claim.id), &claim.text))
            .collect();
        for (index, claim) in now.iter().enumerate().filter(|(_, it)| is_promise(it)) {
            let said = earlier.get(&(claim.kind == Kind::Decision, &claim.id));
            let is_revised =
                said.is_some_and(|said| **said != claim.text && !claim.id.starts_with("line-"));
            if is_revised {
                self.revised.entry(index).or_insert_with(|| at.clone());
            }
        }
    }

    pub fn was_ticked(&self, task: &Claim) -> bool {
        task.ticked && !(self.ticked).contains(&(task.source.path.clone(), task.source.line))
    }

    pub fn has_revisions(&self) -> bool {
        !self.revised.is_empty()
    }

    /// A file as it was when the claim, or its decision, last said something else.
    fn before_revision(&self, claims: &[Claim], index: usize, path: &str) -> Option<String> {
        let mut related = [Some(index), claims[index].decision].into_iter().flatten();
        let at = related.find_map(|index| self.revised.get(&index))?;
        change::text(path, &self.repo.read(at, path).ok()??).ok()
    }

    /// Whether a mark, with the code below it, stands as it did before the claim was revised.
    pub fn is_older_mark(
        &self,
        claims: &[Claim],
        index: usize,
        (path, text): (&str, &str),
        line: usize,
    ) -> bool {
        self.before_revision(claims, index, path)
            .is_some_and(|before| {
                let marked = Vec::from_iter(text.lines().skip(line - 1).take(MARKED_LINES));
                Vec::from_iter(before.lines())
                    .windows(marked.len().max(1))
                    .any(|it| it == marked)
            })
    }

    /// Whether a file has not changed since the claim was revised.
    pub fn is_older_file(&self, claims: &[Claim], index: usize, file: &File) -> bool {
        let before = self.before_revision(claims, index, file.path());
        before.is_some_and(|before| before.lines().eq(file.text.lines()))
    }
}
