//! The decisions that a branch confirmed and then changed.
//!
//! The two ends of a branch cannot show those: there, such a decision is only new.

use super::{Change, Concern, Kind, Sides};
use crate::codebase::redact;
use crate::document::{Approach, Decision, Progress, StageRecord};
use crate::git::{Repo, Snapshot};
use crate::workspace::version::Version;
use crate::workspace::{PROGRESS_FILE, Project};

/// How many versions of one progress file are read.
const MAX_VERSIONS: usize = 200;

/// `old` and `new` are the two ends of the file at `path`. What cannot be read is passed over.
pub fn find(
    project: &Project,
    repo: &Repo,
    sides: &Sides,
    path: &str,
    old: Option<&Progress>,
    new: &Progress,
) -> Vec<Change> {
    let commit = |side: &Snapshot| match side {
        Snapshot::Commit(id) => Some(id.clone()),
        _ => None,
    };
    let (start, tip) = (
        commit(&sides.old),
        commit(&sides.new).or_else(|| repo.head()),
    );
    let was_confirmed = |record: &StageRecord| {
        old.and_then(|old| old.stage(record.stage))
            .is_some_and(StageRecord::is_confirmed)
    };
    let mut stages: Vec<_> = new.stages.iter().filter(|it| !was_confirmed(it)).collect();
    let Some(tip) = tip.filter(|tip| !stages.is_empty() && Some(tip) != start.as_ref()) else {
        return Vec::new();
    };
    let mut changes = Vec::new();
    let versions = repo.versions_of(path, start.as_ref(), &tip, MAX_VERSIONS);
    for id in versions.unwrap_or_default().into_iter().rev() {
        let text = Version::at(project, repo, &Snapshot::Commit(id)).text(path);
        let Ok(then) = Progress::parse(path, &text.ok().flatten().unwrap_or_default()) else {
            continue;
        };
        stages.retain(|now| {
            let confirmed = then.stage(now.stage).filter(|it| it.is_confirmed());
            changes.extend(
                confirmed
                    .into_iter()
                    .flat_map(|confirmed| compare(confirmed, now)),
            );
            confirmed.is_none()
        });
    }
    changes
}

fn compare(confirmed: &StageRecord, now: &StageRecord) -> Vec<Change> {
    let decisions = |record: &StageRecord| -> Vec<Decision> {
        let approach = record.approach.iter().map(Approach::to_decision);
        record.decisions.iter().cloned().chain(approach).collect()
    };
    let (place, now) = (format!("{PROGRESS_FILE}, {}", now.stage), decisions(now));
    let change = |was: Decision| {
        let same_topic = now.iter().filter(|it| it.topic == was.topic);
        if same_topic.clone().any(|it| it.answer == was.answer) {
            return None;
        }
        let answer = |it: &Decision| redact(&it.answer).to_string();
        let after = same_topic.map(answer).next();
        Some(Change {
            concern: Some(if after.is_some() {
                Concern::ChangedAfterConfirming
            } else {
                Concern::WithdrawnAfterConfirming
            }),
            ..Change::new(
                Kind::Decision,
                &was.topic,
                Some(answer(&was)),
                after,
                &place,
            )
        })
    };
    decisions(confirmed)
        .into_iter()
        .filter_map(change)
        .collect()
}
