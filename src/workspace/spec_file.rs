//! Loads a spec's `.progress.md` and saves it back in its own encoding.

use super::{Project, Spec, parallel};
use crate::codebase::{looks_secret, redact};
use crate::document::{Marker, Progress, Stage, StageRecord};
use crate::encoding::{self, Encoding};
use crate::error::{Error, Result};
use crate::text::shell_word;

/// A spec as it stood on disk when it was read.
#[derive(Clone, Debug)]
pub struct SpecFile {
    pub spec: Spec,
    pub progress: Progress,
    pub text: String,
    encoding: Encoding,
    /// The stages whose document exists.
    documented: Vec<Stage>,
}

impl Project {
    /// Reads a spec. One that does not exist yet reads as blank.
    pub fn load(&self, spec: &Spec) -> Result<SpecFile> {
        let (text, encoding) = match self.read(&spec.file)? {
            Some(found) => found,
            None => {
                self.require_checked_out(spec)?;
                (Progress::blank(&spec.name), Encoding::default())
            }
        };
        Ok(SpecFile {
            spec: spec.clone(),
            progress: Progress::parse(&spec.file, &text)?,
            documented: Stage::documented()
                .filter(|(_, name)| self.root.join(spec.document(name)).is_file())
                .map(|(stage, _)| stage)
                .collect(),
            text,
            encoding,
        })
    }

    /// Reads a spec again in the course of a run. Answers that have gone since, by `git stash` or a
    /// switch of branch, are not replaced by a new start.
    pub fn reload(&self, earlier: &SpecFile) -> Result<SpecFile> {
        let (spec, file) = (&earlier.spec, self.load(&earlier.spec)?);
        let has_gone = |record: &StageRecord| {
            !record.decisions.is_empty() && file.progress.stage(record.stage).is_none()
        };
        let fault = if !self.has(spec) && earlier.text != file.text {
            "has gone"
        } else if earlier.progress.stages.iter().any(has_gone) {
            "has lost a stage"
        } else {
            return Ok(file);
        };
        Err(Error::new(format!(
            "{} {fault} since it was last read, so nothing was saved",
            spec.file
        ))
        .hint(
            "If you stashed or moved it, or switched branch, bring it back first. Then run the \
             command again.",
        ))
    }

    /// Reads many specs, in order, on every core.
    pub fn load_all(&self, specs: &[Spec]) -> Vec<Result<SpecFile>> {
        parallel::map(specs, |spec| self.load(spec))
    }

    /// A spec that a sparse checkout hides is not new: its first commit would replace the answers.
    pub(super) fn require_checked_out(&self, spec: &Spec) -> Result<()> {
        if !self.repo().is_some_and(|repo| repo.is_left_out(&spec.file)) {
            return Ok(());
        }
        let fault = format!("{} is outside this sparse checkout", spec.file);
        Err(Error::new(fault).hint(format!(
            "In {}, run: git sparse-checkout add {}",
            self.root.display(),
            shell_word(&spec.folder)
        )))
    }

    /// Reads a text file of the project, or gives `None` where there is none.
    pub fn read(&self, path: &str) -> Result<Option<(String, Encoding)>> {
        encoding::read(path, &self.locate(path)?)
    }

    pub fn save(&self, file: &SpecFile) -> Result<()> {
        self.write_text(&file.spec.file, &file.text, file.encoding)
    }

    /// Never writes a file that would be too large to read again.
    pub fn write_text(&self, path: &str, text: &str, encoding: Encoding) -> Result<()> {
        let bytes = encoding.encode(text);
        encoding::check_size(path, bytes.len() as u64)?;
        self.write(path, &bytes)
    }
}

impl SpecFile {
    /// The spec for a listing, with what looks like a secret masked. Never to be saved.
    pub fn masked(mut self) -> Result<Self> {
        let mask = |line: &str| {
            let (words, comment) =
                line.split_at(line.find("<!--").unwrap_or(line.trim_end().len()));
            // Markdown's escapes would hide the shape of a token.
            let plain = words.replace('\\', "");
            if looks_secret(&plain) {
                format!("{}{comment}", redact(&plain))
            } else {
                line.to_owned()
            }
        };
        let text = String::from_iter(self.text.split_inclusive('\n').map(mask));
        if text != self.text {
            let mut masked = Progress::parse(&self.spec.file, &text)?;
            // A mask would otherwise pass for an edit by hand.
            for (record, original) in masked.stages.iter_mut().zip(&self.progress.stages) {
                for (decision, made) in record.decisions.iter_mut().zip(&original.decisions) {
                    decision.origin = made.origin;
                }
            }
            (self.progress, self.text) = (masked, text);
        }
        Ok(self)
    }

    /// Splices `progress` into the text, and tells whether that changed it.
    pub fn update(&mut self, progress: Progress) -> Result<bool> {
        if progress == self.progress {
            return Ok(false);
        }
        let text = progress.splice_into(&self.spec.file, &self.text)?;
        self.progress = Progress::parse(&self.spec.file, &text)?;
        Ok(std::mem::replace(&mut self.text, text) != self.text)
    }

    /// How far a stage has come, or `None` if it has not begun. A document that another tool wrote
    /// counts as its stage, confirmed.
    pub fn marker(&self, stage: Stage) -> Option<Marker> {
        let recorded = self.progress.stage(stage).map(|record| record.marker);
        recorded.or(self
            .documented
            .contains(&stage)
            .then_some(Marker::Confirmed))
    }

    /// The stage that was begun and not confirmed, or whose revision waits for a reply.
    pub fn stage_under_way(&self) -> Option<Stage> {
        let open = self
            .progress
            .stages
            .iter()
            .filter(|record| !record.is_confirmed() || record.waiting.is_some());
        open.rev()
            .min_by_key(|record| !record.is_confirmed())
            .map(|record| record.stage)
    }

    /// The stage under way, else the one after the latest that is confirmed.
    pub fn next_stage(&self) -> Option<Stage> {
        let ahead = Stage::ORDER
            .into_iter()
            .rev()
            .take_while(|&stage| self.marker(stage).is_none());
        self.stage_under_way().or(ahead.last())
    }
}
