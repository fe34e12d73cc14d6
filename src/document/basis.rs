//! The number by which a document is known to be up to date with the decisions.
//!
//! It is the sum of the digests of the lines that the document is written from. If a revision
//! wrote the new sum into each document, any two branches would conflict there. So the document
//! keeps its number, and the line that changed gets a `shift` that makes up the difference. Since
//! sums add up, the number is still right when two such branches are merged.

use super::{Comment, Progress, Stage, StageRecord, digest};

/// `shift=STAGE:NUMBER` counts for that stage's document and all later ones.
const SHIFT: &str = "shift";
const MASK: u32 = 0xff_ffff;

fn number(hex: &str) -> Option<u32> {
    u32::from_str_radix(hex, 16).ok().filter(|_| hex.len() == 6)
}

fn shift(value: &str) -> Option<(Stage, u32)> {
    let (stage, amount) = value.split_once(':')?;
    Some((stage.parse().ok()?, number(amount)?))
}

impl StageRecord {
    /// The lines that documents are written from, each with its comment. The decisions come first.
    fn sources(&self) -> impl Iterator<Item = (String, &Comment)> {
        let with = |line: String, details: &[super::Detail]| {
            let details = details.iter().map(|detail| format!("\n{detail}"));
            details.fold(line, |text, detail| text + &detail)
        };
        let decisions = self.decisions.iter();
        let decisions = decisions.map(move |it| (with(it.to_string(), &it.details), &it.meta));
        let approach = self.approach.iter();
        let approach = approach.map(move |it| (with(it.to_string(), &it.details), &it.meta));
        let entries = self
            .out_of_scope
            .iter()
            .chain(&self.guards)
            .chain(&self.places);
        let entries = entries.map(|entry| (entry.text.clone(), &entry.meta));
        decisions.chain(approach).chain(entries)
    }

    /// The comments of [`Self::sources`], in the same order.
    fn comments_mut(&mut self) -> impl Iterator<Item = &mut Comment> {
        let decisions = self.decisions.iter_mut().map(|it| &mut it.meta);
        let approach = self.approach.iter_mut().map(|it| &mut it.meta);
        let entries = self.out_of_scope.iter_mut().chain(&mut self.guards);
        let entries = entries.chain(&mut self.places).map(|it| &mut it.meta);
        decisions.chain(approach).chain(entries)
    }
}

/// The line of a file that can carry a shift.
#[derive(Clone, Copy)]
pub struct Carrier(Stage, usize);

impl Progress {
    /// The basis of a stage's document, which is written from its own decisions and all earlier.
    pub fn basis(&self, stage: Stage) -> String {
        format!("{:06x}", self.sum(stage))
    }

    /// Whether a document with this basis is up to date.
    pub fn is_basis(&self, stage: Stage, basis: &str) -> bool {
        basis == self.basis(stage) || basis == self.digest_of_digests(stage)
    }

    fn sum(&self, stage: Stage) -> u32 {
        let value = |text: &str| number(&digest(&digest(text))).unwrap_or_default();
        let mut terms = Vec::from_iter(self.goal.as_deref().map(value));
        for record in &self.stages {
            for (text, comment) in record.sources() {
                terms.extend((record.stage <= stage).then(|| value(&text)));
                let shifts = comment.all(SHIFT).filter_map(shift);
                terms.extend(shifts.filter(|(from, _)| *from <= stage).map(|(_, by)| by));
            }
        }
        terms.into_iter().fold(0, u32::wrapping_add) & MASK
    }

    /// The basis that version 0.1 wrote.
    fn digest_of_digests(&self, stage: Stage) -> String {
        let mut digests = Vec::from_iter(self.goal.as_deref().map(digest));
        for record in self.stages.iter().filter(|record| record.stage <= stage) {
            let approach = record.approach.iter().map(ToString::to_string);
            let entries = record
                .out_of_scope
                .iter()
                .chain(&record.guards)
                .chain(&record.places);
            let mut lines: Vec<_> = approach.chain(entries.map(|it| it.text.clone())).collect();
            for decision in &record.decisions {
                lines.push(decision.to_string());
                lines.extend(decision.details.iter().map(ToString::to_string));
            }
            digests.extend(lines.iter().map(|line| digest(line)));
        }
        digests.sort();
        digest(&digests.concat())
    }

    /// The first line that `earlier` lacks.
    pub fn changed_since(&self, earlier: &Self) -> Option<Carrier> {
        self.stages.iter().find_map(|record| {
            let old = earlier.stage(record.stage).into_iter();
            let old: Vec<_> = old.flat_map(StageRecord::sources).collect();
            let at = record.sources().position(|line| !old.contains(&line))?;
            Some(Carrier(record.stage, at))
        })
    }

    /// Makes `basis` that of `stage`'s document, and shifts the later ones along. Tells whether it
    /// could.
    pub fn shift_to(&mut self, stage: Stage, basis: &str, Carrier(home, at): Carrier) -> bool {
        let Some(wanted) = number(basis) else {
            return false;
        };
        let mut amount = wanted.wrapping_sub(self.sum(stage)) & MASK;
        if amount == 0 {
            return true;
        }
        let Some(comment) = self.stage_mut(home).comments_mut().nth(at) else {
            return false;
        };
        comment.pairs.retain(|(key, value)| {
            let own = shift(value).filter(|(from, _)| key == SHIFT && *from == stage);
            amount = (amount + own.map_or(0, |(_, by)| by)) & MASK;
            own.is_none()
        });
        if amount != 0 {
            comment.push(SHIFT, format!("{stage}:{amount:06x}"));
        }
        true
    }
}
