//! Writes the documents of confirmed stages, around what people wrote in them.

use std::collections::BTreeMap;

use crate::compose::{Composer, Lookup, Order};
use crate::document::{Generated, Ledger, Proposal, Stage};
use crate::encoding::Encoding;
use crate::error::Result;
use crate::interview::Note;
use crate::sources::Canvas;
use crate::text::shell_word;
use crate::workspace::{Project, Spec};

pub(super) struct Documents<'a> {
    pub project: &'a Project,
    pub composer: &'a Composer,
    pub spec: &'a Spec,
    /// The stage that was just confirmed, or asked for again. Only its document is ever created.
    pub stage: Stage,
    /// The keys of the decisions that were made or changed in this run.
    pub changed: &'a [String],
}

/// The new texts by path, and what is to be said about them.
#[derive(Default)]
pub(super) struct Drafts {
    pub texts: BTreeMap<String, (String, Encoding)>,
    pub notes: Vec<Note>,
}

impl Documents<'_> {
    /// Whether a document of ours lags behind the decisions, or this stage's is missing.
    pub fn are_due(&self, progress: &crate::document::Progress) -> bool {
        Stage::documented().any(|(stage, name)| {
            match self.project.read(&self.spec.document(name)) {
                Ok(Some((text, _))) => {
                    Generated::read(name, &text).is_ok_and(|old| old.is_stale(progress, stage))
                }
                Ok(None) => {
                    stage == self.stage
                        && progress.stage(stage).is_some_and(|record| !record.foreign)
                }
                Err(_) => false,
            }
        })
    }

    /// A document that cannot be read is left as it is, and holds nothing else up.
    pub fn draft(&self, canvas: &Canvas) -> Result<Drafts> {
        let mut drafts = Drafts::default();
        let codebase = self.project.codebase()?;
        let mut requirements = None;
        for (stage, name) in Stage::documented() {
            let path = self.spec.document(name);
            let read = self.project.read(&path).and_then(|found| {
                let blank = || (stage == self.stage).then(Default::default);
                let Some((text, encoding)) = found.or_else(blank) else {
                    return Ok(None);
                };
                Ok(Some((Generated::read(&path, &text)?, text, encoding)))
            });
            let (old, text, encoding) = match read {
                Ok(Some(read)) => read,
                Ok(None) => continue,
                Err(error) => {
                    drafts.notes.push(Note::Warning(format!(
                        "{}, so it was not updated. Once that is mended: spec interview {} --stage {stage}",
                        error.message, shell_word(&self.spec.name)
                    )));
                    continue;
                }
            };
            let order = Order {
                name: &self.spec.name,
                stage,
                progress: &canvas.progress,
                project: self.project,
                codebase: &codebase,
                lookup: Lookup(canvas),
                written: &text,
                changed: self.changed,
                requirements: requirements.as_ref(),
            };
            let (new, proposals) = self.revise(&order, old)?.unwrap_or_default();
            let new = Some(new).filter(|new| !new.is_empty() && *new != text);
            if stage == Stage::Requirements {
                requirements = Some(Generated::read(&path, new.as_ref().unwrap_or(&text))?);
            }
            if let Some(new) = new {
                drafts.texts.insert(path.clone(), (new, encoding));
            }
            drafts.notes.extend(proposed(&path, proposals));
        }
        Ok(drafts)
    }

    /// The document's new text, which is empty for one that was never ours.
    fn revise(&self, order: &Order, old: Generated) -> Result<Option<(String, Vec<Proposal>)>> {
        let progress = order.progress;
        let Some(ledger) = old.ledger.clone() else {
            let (rendered, _) = self.composer.render(order, Ledger::after(&old))?;
            return Ok(Some((String::new(), old.propose(&rendered, self.changed)?)));
        };
        let basis = progress.basis(order.stage);
        // Later stages add requirements too.
        let is_due = order.stage == self.stage
            || order.stage >= Stage::Requirements
            || old.basis().is_none()
            || old.is_stale(progress, order.stage);
        if !is_due
            || !progress
                .stage(order.stage)
                .is_some_and(|record| record.is_confirmed())
        {
            return Ok(None);
        }
        let (rendered, ledger) = self.composer.render(order, ledger)?;
        old.merge(&rendered, ledger, &basis).map(Some)
    }
}

fn proposed(path: &str, proposals: Vec<Proposal>) -> Option<Note> {
    let lines = |proposal| match proposal {
        Proposal::Write(lines) => lines.lines().map(str::to_owned).collect(),
        Proposal::Drop(id) => vec![format!("Remove {id}: no decision calls for it now.")],
    };
    let lines: Vec<String> = proposals.into_iter().flat_map(lines).collect();
    let heading = format!("Your text in `{path}` stays. The decisions now call for");
    (!lines.is_empty()).then(|| Note::Findings(vec![(heading, lines)]))
}
