//! What a branch confirmed and then changed.
//!
//! The two ends of a branch cannot show that: there, such a decision is only new, or is missing.

use super::concern::Moves;
use super::{Change, Concern, Kind, Sides};
use crate::codebase::redact;
use crate::document::{Approach, Decision, Guard, Progress, Stage, StageRecord};
use crate::git::{CommitId, Repo, Snapshot};
use crate::workspace::version::Version;
use crate::workspace::{PROGRESS_FILE, Project};

/// How many versions of one progress file are read.
const MAX_VERSIONS: usize = 200;

/// The goal, a decision, a guard, or something that is out of scope.
struct Agreed {
    kind: Kind,
    stage: Stage,
    is_confirmed: bool,
    topic: String,
    text: String,
    /// A decision's requirement, its check and the like.
    details: Vec<String>,
}

pub struct Branch<'a> {
    pub project: &'a Project,
    pub repo: &'a Repo,
    pub sides: &'a Sides,
    pub moves: &'a Moves<'a>,
}

impl Branch<'_> {
    /// `old` and `new` are the two ends of the file at `path`. What cannot be read is passed over.
    pub fn revised(&self, path: &str, old: Option<&Progress>, new: &Progress) -> Vec<Change> {
        let (base, now) = (old.map(agreed).unwrap_or_default(), agreed(new));
        let mut changes = Vec::<Change>::new();
        for [parent, then] in self.commits(path).iter().rev() {
            let is_inherited = |item: &Agreed| {
                let mut earlier = [parent, &base].into_iter();
                earlier.any(|it| item.counterpart(then, it).is_some_and(|it| it.is_confirmed))
            };
            for item in then
                .iter()
                .filter(|it| it.is_confirmed && !is_inherited(it))
            {
                let change = self.compare(item, item.counterpart(then, &now));
                // A stage that is reopened is confirmed a second time.
                let change = change.filter(|new| {
                    let is_same = |it: &Change| {
                        it.id == new.id && (it.before == new.before || new.kind == Kind::Decision)
                    };
                    !changes
                        .iter()
                        .any(|it| it.place == new.place && is_same(it))
                });
                changes.extend(change);
            }
        }
        changes
    }

    /// The file before and after each of the branch's own commits to it, the newest first.
    fn commits(&self, path: &str) -> Vec<[Vec<Agreed>; 2]> {
        let commit = |side: &Snapshot| match side {
            Snapshot::Commit(id) => Some(id.clone()),
            _ => None,
        };
        let start = commit(&self.sides.old);
        let tip = commit(&self.sides.new).or_else(|| self.repo.head());
        let tip = tip.filter(|tip| Some(tip) != start.as_ref());
        let mut next = tip.map(|tip| (self.name_in(&tip, &self.sides.new, path), tip));
        let mut commits = Vec::new();
        while let Some((path, tip)) = next.take() {
            let limit = MAX_VERSIONS.saturating_sub(commits.len());
            let ids = self.repo.versions_of(&path, start.as_ref(), &tip, limit);
            for id in ids.unwrap_or_default() {
                let parents = [1, 2].map(|it| self.repo.resolve(&format!("{id}^{it}")).ok());
                let [Some(parent), None] = parents else {
                    continue;
                };
                let own = Snapshot::Commit(id);
                let former = self.name_in(&parent, &own, &path);
                let before = self.read(&Snapshot::Commit(parent.clone()), &former);
                commits.push([before, self.read(&own, &path)]);
                if former != path {
                    next = Some((former, parent));
                    break;
                }
            }
        }
        commits
    }

    /// The name in `earlier` of the file that `later` has at `path`.
    fn name_in(&self, earlier: &CommitId, later: &Snapshot, path: &str) -> String {
        if self.repo.object_id(earlier, path).is_some() {
            return path.to_owned();
        }
        let changes = self.repo.changes(&Snapshot::Commit(earlier.clone()), later);
        let change = changes.iter().flatten().find(|it| it.path == path);
        change
            .and_then(|it| it.old_path())
            .unwrap_or(path)
            .to_owned()
    }

    fn read(&self, at: &Snapshot, path: &str) -> Vec<Agreed> {
        let text = Version::at(self.project, self.repo, at).text(path);
        let progress = Progress::parse(path, &text.ok().flatten().unwrap_or_default());
        progress.as_ref().map(agreed).unwrap_or_default()
    }

    /// A line that was only added below a decision is no change: later stages ask for those.
    fn compare(&self, was: &Agreed, is: Option<&Agreed>) -> Option<Change> {
        let is_kept = |old: &String, new: &String| old == new || self.moves.explain(old, new);
        let (mut before, mut after) = (vec![&was.text], is.map(|it| vec![&it.text]));
        if let Some(is) = is.filter(|is| is_kept(&was.text, &is.text)) {
            let is_lost = |old: &&String| !is.details.iter().any(|new| is_kept(old, new));
            was.details.iter().find(is_lost)?;
            before.extend(was.details.iter().filter(is_lost));
            let new = is.details.iter().filter(|it| !was.details.contains(it));
            after = Some([&is.text].into_iter().chain(new).collect());
        }
        let shown =
            |lines: Vec<&String>| Vec::from_iter(lines.into_iter().map(|it| redact(it))).join("\n");
        let place = format!("{PROGRESS_FILE}, {}", was.stage);
        Some(Change {
            concern: Some(match is {
                Some(_) => Concern::ChangedAfterConfirming,
                None => Concern::WithdrawnAfterConfirming,
            }),
            ..Change::new(
                was.kind,
                &was.topic,
                Some(shown(before)),
                after.map(shown),
                &place,
            )
        })
    }
}

impl Agreed {
    /// What stands for it in the version `other`: the same, or else what has its topic there and
    /// is not also in its `own` version.
    fn counterpart<'v>(&self, own: &[Self], other: &'v [Self]) -> Option<&'v Self> {
        let is_like = |it: &&Self| it.kind == self.kind && it.topic == self.topic;
        let is_shared = |it: &Self| own.iter().filter(is_like).any(|own| own.text == it.text);
        let like = other.iter().filter(is_like);
        like.filter(|it| it.text == self.text || !is_shared(it))
            .min_by_key(|it| (it.text != self.text, it.stage != self.stage))
    }
}

fn agreed(progress: &Progress) -> Vec<Agreed> {
    let of_stage = |record: &StageRecord| {
        let item = |kind, topic: &str, text: &str| Agreed {
            kind,
            stage: record.stage,
            is_confirmed: record.is_confirmed(),
            topic: topic.to_owned(),
            text: text.to_owned(),
            details: Vec::new(),
        };
        let decision = |it: &Decision| {
            let details = it.details.iter().filter(|it| !it.is_about_work());
            Agreed {
                details: details.map(ToString::to_string).collect(),
                ..item(Kind::Decision, &it.topic, &it.answer)
            }
        };
        let guard = |(it, _): (Guard, _)| item(Kind::Guard, it.name(), &it.to_string());
        let goal = progress.goal.iter().filter(|_| record.stage == Stage::Goal);
        let approach = record.approach.as_ref().map(Approach::to_decision);
        let out_of_scope = record.out_of_scope.iter();
        goal.map(|it| {
            item(
                Kind::Goal,
                "",
                &Vec::from_iter(it.split_whitespace()).join(" "),
            )
        })
        .chain(record.decisions.iter().chain(&approach).map(decision))
        .chain(record.guard_lines().map(guard))
        .chain(out_of_scope.map(|it| item(Kind::OutOfScope, "", &it.text)))
        .collect::<Vec<_>>()
    };
    progress.stages.iter().flat_map(of_stage).collect()
}
