//! Which commit a spec is owed, found by comparing its markers with HEAD's, and its message.
//!
//! Nothing records that a commit failed or was put off, so nothing can be out of step with git.

use std::collections::HashSet;

use super::message::{MAX_LINE, inert, length, shortened, wrapped};
use super::{Project, SpecFile};
use crate::config::{self, CommitPolicy};
use crate::document::{Approach, Decision, Phase, Progress, Stage, StageRecord, is_generated};
use crate::encoding;
use crate::git::{CommitOutcome, Message, Repo};
use crate::text::is_unsafe;

/// A commit's body is for a glance; the file has the whole answer.
const MAX_LINE_CHARS: usize = 300;

/// How much of a spec's name is kept even in a subject that is too long already.
const MIN_NAME: usize = 40;

/// A commit that HEAD lacks, named after the latest phase that has ended.
#[derive(Clone, Debug)]
pub struct Owed {
    pub stage: Stage,
    /// None for a change after confirmation.
    phase: Option<Phase>,
    body: Vec<String>,
}

impl Owed {
    pub fn phase_name(&self) -> String {
        self.phase
            .map_or("revise".to_owned(), |phase| phase.to_string())
    }

    /// Whether it ends its stage.
    pub fn is_final(&self) -> bool {
        self.phase.is_none_or(|phase| phase == Phase::Confirm)
    }

    fn message(&self, subject: &str, spec: &str) -> String {
        let (name, stage, phase) = (inert(spec), self.stage.to_string(), self.phase_name());
        let usual = config::Git::default().subject;
        // Without a subject, git would take the first decision for one.
        let pattern = Some(subject.replace(|c| c == '\t' || is_unsafe(c), " "))
            .filter(|subject| !subject.trim().is_empty())
            .unwrap_or_else(|| usual.clone());
        // commitlint refuses a description that starts with a capital.
        let titled = if pattern == usual && name.starts_with(char::is_uppercase) {
            name.to_lowercase()
        } else {
            name.clone()
        };
        let pattern = pattern
            .replace("{stage}", &stage)
            .replace("{phase}", &phase);
        let room = MAX_LINE.saturating_sub(length(&pattern.replace("{name}", "")));
        let subject = pattern.replace("{name}", &shortened(&titled, room.max(MIN_NAME)));
        let body = Vec::from_iter(self.body.iter().map(|line| wrapped(line))).join("\n");
        let spec = shortened(&format!("Spec: {name}"), MAX_LINE);
        let trailers = format!("{spec}\nSpec-Stage: {stage}\nSpec-Phase: {phase}\n");
        let parts = [subject, body, trailers].into_iter();
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n")
    }
}

impl SpecFile {
    /// What `committed`, the text's earlier version, lacks. Of several stages, `current` names it.
    pub fn owed(
        &self,
        committed: &Progress,
        current: Option<Stage>,
        policy: CommitPolicy,
    ) -> Option<Owed> {
        let owed = |record: &StageRecord| {
            // Nothing takes a confirmation back, so then the stage was deleted and begun anew.
            let old = committed
                .stage(record.stage)
                .filter(|old| record.is_confirmed() || !old.is_confirmed());
            let phase = match record.marker.ended() {
                ended if ended > old.and_then(|old| old.marker.ended()) => ended,
                _ if record.is_confirmed()
                    && record.revision() != old.map_or(0, StageRecord::revision) =>
                {
                    None
                }
                _ => return None,
            };
            Some(Owed {
                stage: record.stage,
                phase,
                body: Vec::new(),
            })
        };
        let wanted = |owed: &Owed| {
            policy == CommitPolicy::Phase || (policy == CommitPolicy::Stage && owed.is_final())
        };
        let all = self
            .progress
            .stages
            .iter()
            .filter(|record| !record.foreign)
            .filter_map(owed)
            .filter(wanted);
        let mut latest = all.max_by_key(|owed| Some(owed.stage) == current)?;
        let old: HashSet<_> = lines(committed).into_iter().collect();
        latest.body = lines(&self.progress)
            .into_iter()
            .filter(|line| !old.contains(line))
            .collect();
        Some(latest)
    }
}

/// Each decision, approach and summary of ours, as a line of a commit's body.
fn lines(progress: &Progress) -> Vec<String> {
    let mut lines = Vec::new();
    for record in progress.stages.iter().filter(|record| !record.foreign) {
        let decisions = record
            .decisions
            .iter()
            .cloned()
            .chain(record.approach.iter().map(Approach::to_decision));
        let marked = |decision: Decision| format!("{decision} ({})", decision.origin);
        lines.extend(
            decisions.map(marked).chain(
                record
                    .summary
                    .iter()
                    .map(|summary| format!("Summary: {summary}")),
            ),
        );
    }
    // On one line and behind a dash, a user's words can be neither a trailer nor a comment.
    let flat = |line: &String| format!("- {}", shortened(&inert(line), MAX_LINE_CHARS));
    lines.iter().map(flat).collect()
}

impl Project {
    /// The spec as HEAD has it, or None if HEAD has no such file. One that cannot be read there
    /// counts as blank.
    pub fn committed(&self, repo: &Repo, file: &SpecFile) -> Option<Progress> {
        let name = &file.spec.file;
        // Git knows a file behind a link only by the path that it really has.
        let real = self.relative(&self.root.join(name)).ok()?;
        let bytes = repo.read(&repo.head_snapshot(), &real).ok().flatten()?;
        Some(
            encoding::decode(name, &bytes)
                .and_then(|(text, _)| Progress::parse(name, &text))
                .unwrap_or_default(),
        )
    }

    /// Commits the spec's file, and the documents that we wrote for it.
    pub fn commit(&self, repo: &Repo, file: &SpecFile, owed: &Owed) -> CommitOutcome {
        let message = Message {
            text: owed.message(&self.config.git.subject, &file.spec.name),
            signoff: self.config.git.signoff,
        };
        let documents = file
            .progress
            .stages
            .iter()
            .filter_map(|record| Some(file.spec.document(record.stage.document()?)));
        let ours = documents
            .filter(|path| matches!(self.read(path), Ok(Some((text, _))) if is_generated(&text)));
        let paths = Vec::from_iter(std::iter::once(file.spec.file.clone()).chain(ours));
        repo.commit(&paths, &message)
    }
}
