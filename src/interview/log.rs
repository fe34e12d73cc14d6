//! The decision log: the file's values, as the stage under way may change them.

use std::ops::Deref;

use super::key::Listed;
use crate::document::{Decision, Detail, Entry, Marker, Origin, Progress, Stage, StageRecord};
use crate::sources::{FROM, Steer};

pub(super) struct Log {
    progress: Progress,
    stage: Stage,
}

impl Deref for Log {
    type Target = Progress;

    fn deref(&self) -> &Progress {
        &self.progress
    }
}

impl Log {
    /// Begins the stage, if it was not.
    pub fn new(mut progress: Progress, stage: Stage) -> Self {
        progress.stage_mut(stage);
        Self { progress, stage }
    }

    pub fn into_progress(self) -> Progress {
        self.progress
    }

    pub fn record(&mut self) -> &mut StageRecord {
        self.progress.stage_mut(self.stage)
    }

    pub fn stage_mut(&mut self, stage: Stage) -> &mut StageRecord {
        self.progress.stage_mut(stage)
    }

    pub fn stages_mut(&mut self) -> impl Iterator<Item = &mut StageRecord> {
        self.progress.stages.iter_mut()
    }

    pub fn marker(&self) -> Marker {
        let record = self.progress.stage(self.stage);
        record.map_or(Marker::Understand, |record| record.marker)
    }

    pub fn decision(&self, key: &str) -> Option<&Decision> {
        self.progress.decisions().rfind(|it| it.key() == key)
    }

    /// The decision with this key, in the stage under way if it has one.
    pub fn decision_mut(&mut self, key: &str) -> Option<&mut Decision> {
        let stage = self.stage;
        let all = self.stages_mut().flat_map(|record| {
            let here = record.stage == stage;
            record.decisions.iter_mut().map(move |it| (here, it))
        });
        all.filter(|(_, decision)| decision.key() == key)
            .max_by_key(|(here, _)| *here)
            .map(|(_, decision)| decision)
    }

    /// Words must not be lost because their decision was deleted by hand meanwhile.
    pub fn add_detail(&mut self, key: &str, detail: Detail) {
        match self.decision_mut(key) {
            Some(decision) => decision.add_remark(detail),
            None => {
                let own = Decision::new(key, &detail.label, &detail.text, Origin::Typed);
                self.record().decisions.push(own);
            }
        }
    }

    /// Removes a decision, and all that followed from it.
    pub fn retract(&mut self, key: &str) {
        if let Some(gone) = self.decision_mut(key).cloned() {
            for record in self.stages_mut() {
                record.decisions.retain(|decision| *decision != gone);
            }
            self.forget_inferences(key);
            self.forget_lines_from(key, &Listed::ALL);
        }
    }

    pub fn forget_inferences(&mut self, id: &str) {
        let inferred = self.decisions().filter(|it| it.meta.get(FROM) == Some(id));
        for key in inferred.map(Decision::key).collect::<Vec<_>>() {
            self.retract(&key);
        }
    }

    /// Removes the lines of these lists that followed from `id`.
    pub fn forget_lines_from(&mut self, id: &str, lists: &[Listed]) {
        self.remove(lists, |entry| entry.meta.get(FROM) == Some(id));
    }

    /// Takes a topic off Out of scope and Open questions.
    pub fn forget_entries(&mut self, id: &str) {
        let is_its = |entry: &Entry| entry.meta.words.first().is_some_and(|it| it == id);
        self.remove(&[Listed::Excluded, Listed::Open], is_its);
    }

    pub fn remove(&mut self, lists: &[Listed], goes: impl Fn(&Entry) -> bool) {
        for record in self.stages_mut() {
            for list in lists {
                list.of_mut(record).retain(|entry| !goes(entry));
            }
        }
    }

    pub fn mark(&mut self, steer: &Steer) {
        self.record().meta.pairs.push(steer.pair());
    }

    pub fn unmark(&mut self, steer: &Steer) {
        let pairs = &mut self.record().meta.pairs;
        if let Some(last) = pairs.iter().rposition(|pair| *pair == steer.pair()) {
            pairs.remove(last);
        }
    }
}
