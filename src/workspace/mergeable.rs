//! Keeps a revision off the lines that every revision would otherwise change, so that two branches
//! conflict only where they changed the same or neighbouring items.

use std::collections::BTreeMap;

use super::{Project, SpecFile};
use crate::document::{Generated, Progress, Stage, StageRecord};
use crate::encoding::{self, Encoding};
use crate::git::{Repo, Snapshot};

/// How many commits are searched for a hand edit that was committed before the documents' update.
const MAX_COMMITS_BACK: usize = 20;

impl Project {
    /// Gives each stage that `progress` revises the marker that says so.
    pub fn mark_revisions(&self, repo: Option<&Repo>, file: &SpecFile, progress: &mut Progress) {
        let revision = |of: &Progress, stage| of.stage(stage).map_or(0, StageRecord::revision);
        for record in &mut progress.stages {
            if record.revision() != revision(&file.progress, record.stage) {
                let committed = repo.and_then(|repo| self.committed(repo, file));
                record.revise_from(revision(&committed.unwrap_or_default(), record.stage));
            }
        }
    }

    /// Puts each document's old basis back into its draft, and shifts `progress` to match. A draft
    /// that then changes nothing is dropped.
    pub fn keep_bases(
        &self,
        repo: Option<&Repo>,
        file: &SpecFile,
        progress: &mut Progress,
        drafts: &mut BTreeMap<String, (String, Encoding)>,
    ) {
        let Some(repo) = repo.filter(|_| !drafts.is_empty()) else {
            return;
        };
        let Some(carrier) =
            earlier(repo, &file.spec.file).find_map(|it| progress.changed_since(&it))
        else {
            return;
        };
        let before = progress.clone();
        let begun = Stage::documented().filter(|(stage, _)| before.stage(*stage).is_some());
        for (stage, name) in begun {
            let path = file.spec.document(name);
            let old = self.read(&path).ok().flatten().map(|(text, _)| text);
            let old = old.unwrap_or_default();
            let kept = Generated::read(name, &old).ok();
            let kept = kept.as_ref().and_then(Generated::basis);
            let draft = drafts
                .get(&path)
                .map(|(text, _)| Generated::read(name, text));
            match (kept, draft) {
                (Some(kept), Some(Ok(mut draft))) if progress.shift_to(stage, kept, carrier) => {
                    draft.mark_decided(progress);
                    let new = draft.with_basis(kept);
                    if new == old {
                        drafts.remove(&path);
                    } else {
                        drafts.entry(path).and_modify(|(text, _)| *text = new);
                    }
                }
                // An earlier document's shift must not change what this one is compared with.
                _ => drop(progress.shift_to(stage, &before.basis(stage), carrier)),
            }
        }
    }
}

/// The file as HEAD has it, then as the commits before did.
fn earlier(repo: &Repo, path: &str) -> impl Iterator<Item = Progress> {
    (0..MAX_COMMITS_BACK).map_while(move |back| {
        let commit = Snapshot::Commit(repo.resolve(&format!("HEAD~{back}")).ok()?);
        let (text, _) = encoding::decode(path, &repo.read(&commit, path).ok()??).ok()?;
        Progress::parse(path, &text).ok()
    })
}
