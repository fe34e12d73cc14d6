//! `spec resolve`: merges the spec files that git left in conflict, item by item.
//!
//! It works from the three versions in the index, and never from the conflict markers. A file that
//! a person has begun to merge is left alone. Nothing is staged or committed.

mod align;
mod disk;
mod doubts;
mod ids;
mod merge;
mod spec;
#[cfg(test)]
mod tests;
mod tree;

use strum::Display;

use crate::document::{Generated, Stage};
use crate::error::{Error, Result};
use crate::workspace::{Project, Spec};
use disk::{Merge, OnDisk};
pub use doubts::{Doubt, Suspicion};
use spec::Versions;

/// The value is the version's place after the base.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    Ours = 1,
    Theirs = 2,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::Ours => Self::Theirs,
            Self::Theirs => Self::Ours,
        }
    }
}

/// An item that the two sides changed in different ways. A version that lacks it has None.
#[derive(Debug)]
pub struct Disagreement {
    pub path: String,
    pub base: Option<String>,
    pub ours: Option<String>,
    pub theirs: Option<String>,
    /// Whether the two can stand side by side, which two answers to one question cannot.
    pub both_fit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Ours,
    Theirs,
    Both,
}

/// Gives the choice, or None to leave the item between conflict markers.
pub type Ask<'a> = &'a mut dyn FnMut(&Disagreement) -> Result<Option<Choice>>;

#[derive(Debug)]
pub struct Renumbered {
    pub path: String,
    pub side: Side,
    pub from: String,
    pub to: String,
}

/// Why a file was left as it is.
#[derive(Debug)]
pub enum Left {
    /// This side deleted it, and the other changed it.
    Deleted(Side),
    /// The sides disagree about its name.
    Moved,
    Missing,
    /// The conflict that starts on this line lacks a marker.
    HalfEdited(usize),
    /// It was edited, and still has a conflict on this line.
    Edited(usize),
    /// It was edited, and has no conflict markers.
    ByHand,
    /// Its ids or citations depend on how the merge of this other file ends.
    Waiting(String),
    Unreadable(Error),
}

impl From<Error> for Left {
    fn from(error: Error) -> Self {
        Self::Unreadable(error)
    }
}

#[derive(Debug)]
pub enum Outcome {
    Merged,
    /// Merged, but for this many disagreements.
    Open(usize),
    Left(Left),
}

impl Outcome {
    /// Whether the file is ready to be staged.
    pub fn is_done(&self) -> bool {
        matches!(self, Self::Merged | Self::Left(Left::ByHand))
    }
}

#[derive(Debug, Default)]
pub struct Report {
    pub files: Vec<(String, Outcome)>,
    pub renumbered: Vec<Renumbered>,
    pub doubts: Vec<Doubt>,
    /// More commits may follow, which were written with the old ids.
    pub is_rebase: bool,
    /// The specs whose documents lag behind the merged decisions, each with the first such stage.
    pub stale: Vec<(String, Stage)>,
    /// How many files in conflict are no spec's.
    pub others: usize,
}

pub fn resolve(project: &Project, ask: Ask) -> Result<Report> {
    let merge = Merge::find(project)?;
    let specs = merge.specs();
    let mut report = Report {
        others: merge.others(&specs),
        is_rebase: merge.is_rebase(),
        ..Report::default()
    };
    for spec in &specs {
        report.resolve(project, &merge, spec, ask)?;
        let stale = first_stale(project, spec);
        report.stale.extend(stale.map(|it| (spec.name.clone(), it)));
    }
    Ok(report)
}

impl Report {
    fn resolve(&mut self, project: &Project, merge: &Merge, spec: &Spec, ask: Ask) -> Result<()> {
        let (mut files, mut on_disk) = self.read(merge, spec)?;
        let read = files.clone();
        let renumbered = spec::renumber(&mut files, merge.moving())?;
        let unfinished: Vec<_> = (read.iter().zip(&on_disk))
            .filter(|(file, disk)| disk.edited.is_some() && file.by_hand.is_none())
            .map(|(file, _)| file.path.as_str())
            .collect();
        let mut clashing = renumbered.iter().map(|it| it.path.as_str());
        let awaited = clashing.find(|path| unfinished.contains(path));
        let (mut due, mut targets) = (Vec::new(), Vec::new());
        for (at, (file, disk)) in files.iter().zip(&mut on_disk).enumerate() {
            let is_renumbered = file.texts != read[at].texts;
            let waiting = awaited.filter(|_| is_renumbered);
            match (disk.edited.take()).or(waiting.map(|it| Left::Waiting(it.to_owned()))) {
                // Git's own merge of a file stands, unless an id in it has changed.
                _ if !disk.is_conflicted && !is_renumbered => {}
                Some(left) => self.leave(file.path.clone(), left),
                None => {
                    due.push(file.clone());
                    targets.push(at);
                }
            }
        }
        let merged = spec::merge(&due, ask)?;
        let _lock = project.lock()?;
        for (&at, merged) in targets.iter().zip(merged) {
            merge.write(&files[at].path, &on_disk[at], &merged.text)?;
            on_disk[at].text = merged.text;
            let outcome = match merged.open {
                0 => Outcome::Merged,
                open => Outcome::Open(open),
            };
            self.files.push((files[at].path.clone(), outcome));
        }
        if unfinished.is_empty() {
            let texts: Vec<_> = on_disk.iter().map(|it| it.text.as_str()).collect();
            self.doubts.extend(doubts::dangling(&files, &texts));
            for (at, text) in texts.iter().enumerate() {
                let is_renamed = targets.contains(&at);
                let sources = if is_renamed { &files } else { &read };
                self.doubts.extend(doubts::outdated(
                    &sources[at],
                    text,
                    &renumbered,
                    is_renamed,
                ));
            }
        }
        if awaited.is_none() {
            self.renumbered.extend(renumbered);
        }
        Ok(())
    }

    /// The files that have a part in the merge. One in conflict that cannot be merged is reported.
    fn read(&mut self, merge: &Merge, spec: &Spec) -> Result<(Vec<Versions>, Vec<OnDisk>)> {
        let mut found = Vec::new();
        for path in merge.paths(spec)? {
            match merge.read(spec, &path) {
                Ok(file) => found.extend(file),
                Err(left) if merge.is_conflicted(&path) => self.leave(path, left),
                Err(_) => {}
            }
        }
        let (mut files, mut on_disk): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        // An earlier run may have been before or after a person merged one of the files.
        claim_own_work(&files, &mut on_disk, merge.moving())?;
        for (file, disk) in files.iter_mut().zip(&on_disk) {
            file.by_hand = matches!(disk.edited, Some(Left::ByHand)).then(|| disk.text.clone());
        }
        claim_own_work(&files, &mut on_disk, merge.moving())?;
        for (file, disk) in files.iter_mut().zip(&on_disk) {
            file.by_hand.take_if(|_| disk.edited.is_none());
        }
        Ok((files, on_disk))
    }

    fn leave(&mut self, path: String, why: Left) {
        self.files.push((path, Outcome::Left(why)));
    }
}

/// What an earlier run wrote is no hand edit, so its open questions can be asked again.
fn claim_own_work(files: &[Versions], on_disk: &mut [OnDisk], moving: Side) -> Result<()> {
    if on_disk.iter().all(|disk| disk.edited.is_none()) {
        return Ok(());
    }
    let mut files = files.to_vec();
    spec::renumber(&mut files, moving)?;
    for (disk, merged) in on_disk
        .iter_mut()
        .zip(spec::merge(&files, &mut |_| Ok(None))?)
    {
        disk.edited.take_if(|_| disk.text == merged.text);
    }
    Ok(())
}

fn first_stale(project: &Project, spec: &Spec) -> Option<Stage> {
    let progress = project.load(spec).ok()?.progress;
    Stage::documented().find_map(|(stage, name)| {
        let (text, _) = project.read(&spec.document(name)).ok()??;
        let document = Generated::read(name, &text).ok()?;
        document.is_stale(&progress, stage).then_some(stage)
    })
}
