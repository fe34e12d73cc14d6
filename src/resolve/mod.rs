//! `spec resolve`: merges the spec files that git left in conflict, item by item.
//!
//! It works from the three versions in the index, and never from the conflict markers. A file that
//! a person has begun to merge is left alone. Nothing is staged or committed.

mod align;
mod disk;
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
        let (mut files, mut on_disk) = (Vec::new(), Vec::<OnDisk>::new());
        for path in merge.paths(spec)? {
            match merge.read(spec, &path) {
                Ok(found) => found.into_iter().for_each(|(versions, disk)| {
                    files.push(versions);
                    on_disk.push(disk);
                }),
                Err(left) if merge.is_conflicted(&path) => self.leave(path, left),
                Err(_) => {}
            }
        }
        // What an earlier run wrote is no hand edit, so its open questions can be asked again.
        let mut unasked = files.clone();
        spec::renumber(&mut unasked, merge.moving(), |_| true)?;
        for (disk, merged) in on_disk
            .iter_mut()
            .zip(spec::merge(&unasked, &mut |_| Ok(None))?)
        {
            disk.edited.take_if(|_| disk.text == merged.text);
        }
        let read = files.clone();
        let is_untouched = |path: &str| {
            let mut all = read.iter().zip(&on_disk);
            all.any(|(file, disk)| file.path == path && disk.edited.is_none())
        };
        self.renumbered
            .extend(spec::renumber(&mut files, merge.moving(), is_untouched)?);
        let (mut due, mut targets) = (Vec::new(), Vec::new());
        for ((file, mut disk), old) in files.into_iter().zip(on_disk).zip(read) {
            match disk.edited.take() {
                // Git's own merge of a file stands, unless an id in it has changed.
                _ if !disk.is_conflicted && file.texts == old.texts => {}
                Some(left) => self.leave(file.path, left),
                None => {
                    due.push(file);
                    targets.push(disk);
                }
            }
        }
        let merged = spec::merge(&due, ask)?;
        let _lock = project.lock()?;
        for ((file, disk), merged) in due.into_iter().zip(targets).zip(merged) {
            merge.write(&file.path, &disk, &merged.text)?;
            let outcome = match merged.open {
                0 => Outcome::Merged,
                open => Outcome::Open(open),
            };
            self.files.push((file.path, outcome));
        }
        Ok(())
    }

    fn leave(&mut self, path: String, why: Left) {
        self.files.push((path, Outcome::Left(why)));
    }
}

fn first_stale(project: &Project, spec: &Spec) -> Option<Stage> {
    let progress = project.load(spec).ok()?.progress;
    Stage::documented().find_map(|(stage, name)| {
        let (text, _) = project.read(&spec.document(name)).ok()??;
        let document = Generated::read(name, &text).ok()?;
        document.is_stale(&progress, stage).then_some(stage)
    })
}
