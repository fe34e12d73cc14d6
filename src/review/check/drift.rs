//! `missing-path` and `stale-fact`: where the code has left a spec behind.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::cited::{self, Claim};
use super::facts::{Probe, RecordedFact};
use super::fix::{Repair, WrittenPath};
use super::{Context, Finding, Place, Rule};
use crate::error::Result;
use crate::git::{Fate, Snapshot};
use crate::review::read::Spec;

/// A finished spec with more missing files than this is reported once, as one to close.
const MAX_FOR_FINISHED: usize = 2;

/// What may have drifted, in all the specs read so far.
#[derive(Default)]
pub struct Suspects(Vec<OfSpec>);

struct OfSpec {
    facts: Vec<RecordedFact>,
    absent: Vec<Absent>,
    /// For a spec whose tasks are all done: how to put it away.
    finished: Option<String>,
}

/// One citation of a file that is not there.
struct Absent {
    path: String,
    claim: Claim,
    place: Place,
    /// The line of its block.
    line: usize,
    /// The repair if the file has moved, without the new name.
    rewrite: WrittenPath,
}

impl Suspects {
    /// Unless the `whole` spec is checked, only what the change touched can be its fault.
    pub fn of(context: &Context, spec: &Spec, whole: bool) -> Result<Self> {
        let is_concerned =
            |path: &str| whole || context.work.is_some_and(|work| work.paths.contains(path));
        let mut absent = Vec::new();
        for one in cited::paths(spec, &context.vocabulary()?.words) {
            if !is_concerned(&one.path) || context.version.has(&one.path)? {
                continue;
            }
            let place = Place::of(one.document, one.block, one.written);
            if !one.document.silences.covers(Rule::MissingPath, place.line) {
                let rewrite = WrittenPath::of(&one);
                absent.push(Absent {
                    path: one.path,
                    claim: one.claim,
                    place,
                    line: one.block.line,
                    rewrite,
                });
            }
        }
        let mut facts = RecordedFact::all(spec);
        // A fact answers for its copies.
        let copies: HashSet<_> = facts
            .iter()
            .flat_map(|fact| &fact.copies)
            .map(|copy| (&copy.file, copy.line))
            .collect();
        absent.retain(|one| !copies.contains(&(&one.place.path, one.line)));
        facts.retain(|fact| whole || fact.paths().any(is_concerned));
        let finished = spec
            .is_built()
            .then(|| match spec.home.format.is_openspec() {
                true => "archive the change".to_owned(),
                false => format!("close the spec with `spec close {}`", spec.home.argument()),
            });
        let is_suspect = !facts.is_empty() || !absent.is_empty();
        Ok(Self(Vec::from_iter(is_suspect.then_some(OfSpec {
            facts,
            absent,
            finished,
        }))))
    }

    pub fn join(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Asks git and the probes, reports what they bear out, and gives the repairs.
    pub fn confirm(self, context: &Context, findings: &mut Vec<Finding>) -> Result<Vec<Repair>> {
        let absent = self
            .0
            .iter()
            .flat_map(|spec| &spec.absent)
            .filter(|_| context.wants(Rule::MissingPath));
        let fates = fates(
            context,
            &absent.map(|absent| absent.path.as_str()).collect(),
        )?;
        let probe = Probe::run(context, self.0.iter().flat_map(|spec| &spec.facts))?;
        let mut repairs = Vec::new();
        for OfSpec {
            facts,
            mut absent,
            finished,
        } in self.0
        {
            absent
                .retain(|one| context.wants(Rule::MissingPath) && one.is_missing(context, &fates));
            let mut gone: HashMap<usize, HashMap<&str, Option<&String>>> = HashMap::new();
            for one in &absent {
                let moved_to = fates.get(&one.path).and_then(|fate| fate.moved_to.as_ref());
                match (one.claim, moved_to) {
                    (Claim::Fact, _) => drop(
                        gone.entry(one.line)
                            .or_default()
                            .insert(&one.path, moved_to),
                    ),
                    (_, Some(to)) => repairs.push(Repair::Path(one.rewrite.clone(), to.clone())),
                    _ => {}
                }
            }
            // A fact that is no longer found explains why its file is gone.
            let mut explained = HashSet::new();
            for fact in &facts {
                let verdict = probe.judge(fact, &gone.remove(&fact.place.line).unwrap_or_default());
                explained.extend(
                    verdict
                        .stale_paths
                        .into_iter()
                        .map(|path| (fact.place.line, path)),
                );
                findings.extend(verdict.finding);
                repairs.extend(verdict.repairs);
            }
            absent.retain(|one| {
                one.claim != Claim::Fact || !explained.contains(&(one.line, one.path.clone()))
            });
            findings.extend(missing(absent, finished, &fates));
        }
        Ok(repairs)
    }
}

impl Absent {
    fn is_missing(&self, context: &Context, fates: &Fates) -> bool {
        // A file that had gone before the document was written is not what the document means.
        let left_it_behind = |fate: &Fate| match (context.repo, &fate.last_seen) {
            (Some(repo), Some(commit)) => repo.object_id(commit, &self.place.path).is_some(),
            _ => true,
        };
        let has_folder = || {
            self.path
                .rsplit_once('/')
                .is_some_and(|(folder, _)| context.version.has(folder).unwrap_or(false))
        };
        match (self.claim, fates.get(&self.path)) {
            (Claim::Fact | Claim::Exists, _) => true,
            (_, Some(fate)) => left_it_behind(fate),
            (Claim::Likely, None) => has_folder(),
            (Claim::Mention, None) => false,
        }
    }
}

type Fates = HashMap<String, Fate>;

fn fates(context: &Context, paths: &BTreeSet<&str>) -> Result<Fates> {
    let Some(repo) = context.repo.filter(|_| !paths.is_empty()) else {
        return Ok(Fates::new());
    };
    let head = repo.head_snapshot();
    let pending = || match context.work {
        Some(work) if work.now.from == head => Ok(work.now.changes.clone()),
        work => repo.changes(&head, work.map_or(&Snapshot::WorkTree, |work| &work.to)),
    };
    repo.fates(paths, pending, |path| {
        context.version.has(path).unwrap_or(false)
    })
}

/// One finding for each file, at its first citation.
fn missing(absent: Vec<Absent>, finished: Option<String>, fates: &Fates) -> Vec<Finding> {
    let mut seen = HashSet::new();
    let firsts: Vec<_> = absent
        .into_iter()
        .filter(|one| seen.insert(one.path.clone()))
        .collect();
    if let (Some(put_away), [first, ..]) = (
        finished
            .as_ref()
            .filter(|_| firsts.len() > MAX_FOR_FINISHED),
        &firsts[..],
    ) {
        let message = format!(
            "every task is done, and `{}` and {} more files that the spec cites have moved or gone",
            first.path,
            firsts.len() - 1
        );
        let hint = format!(
            "To end its drift, {put_away}. `spec check --fix` follows the files that moved."
        );
        return vec![Finding::new(
            Rule::MissingPath,
            first.place.clone(),
            message,
            hint,
        )];
    }
    let finding = |Absent {
                       path, claim, place, ..
                   }| {
        let (what, hint) = match (fates.get(&path).map(|fate| &fate.moved_to), claim) {
            (Some(Some(to)), _) => (
                format!("was renamed to `{to}`"),
                "Run `spec check --fix` to follow it.",
            ),
            (_, Claim::Fact) => (
                "is gone".to_owned(),
                "Run `spec check --fix` to update the fact.",
            ),
            (Some(None), _) => (
                "is gone".to_owned(),
                "Cite the file that does its job now, or delete the mention.",
            ),
            (None, _) => (
                "does not exist".to_owned(),
                "Correct the path, or mark the file `(new)` if it is planned.",
            ),
        };
        let hint = match &finished {
            Some(put_away) => format!("{hint} Every task is done, so you may instead {put_away}."),
            None => hint.to_owned(),
        };
        Finding::new(Rule::MissingPath, place, format!("`{path}` {what}"), hint)
    };
    firsts.into_iter().map(finding).collect()
}
