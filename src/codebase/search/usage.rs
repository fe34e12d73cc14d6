//! Counts where the terms of each search are used, and picks the lines that show it best.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::lexicon::Hit;
use super::{Lines, Place, Searched, passage};
use crate::codebase::layout::{Ecosystem, Role};
use crate::codebase::survey::Usage;
use crate::codebase::walk::{File, Tree};

const LINES_SHOWN: usize = 3;
const TESTS_SHOWN: usize = 2;

/// One search's hits in one file. It is small, since a large project has millions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Use {
    search: u32,
    /// Where the best hit is.
    offset: u32,
    place: Place,
    /// How many more bytes than the term the defined name has.
    excess: u8,
    count: u8,
    in_path: bool,
}

pub fn counts_in(file: &File) -> bool {
    file.role <= Role::Test
}

pub struct Counter(Vec<Use>);

impl Counter {
    pub fn new(searches: usize) -> Self {
        Self(vec![Use::default(); searches])
    }

    pub fn add(&mut self, search: usize, hit: Hit, lines: &mut Lines) {
        let Some(found) = self.0.get_mut(search) else {
            return;
        };
        found.count = found.count.saturating_add(1);
        if !lines.is_shipped() && found.place >= Place::Code {
            return;
        }
        let place = lines.place(hit);
        let excess = match place {
            Place::Name => lines.name().len().saturating_sub(hit.end - hit.start),
            _ => 0,
        };
        let excess = u8::try_from(excess).unwrap_or(u8::MAX);
        if (place, Reverse(excess)) > (found.place, Reverse(found.excess)) {
            (found.place, found.excess) = (place, excess);
            (found.search, found.offset) = (search as u32, hit.start as u32);
        }
    }

    pub fn add_path(&mut self, search: usize) {
        if let Some(found) = self.0.get_mut(search) {
            found.in_path = true;
        }
    }

    pub fn finish(self) -> Box<[Use]> {
        let found = self.0.iter().filter(|found| found.place > Place::Bulk);
        found.copied().collect()
    }
}

pub fn conclude(tree: &Tree, files: &[Searched], searches: usize) -> Vec<Usage> {
    let mut by_search = vec![Vec::new(); searches];
    for (index, (_, hits)) in (0_u32..).zip(files) {
        for (position, found) in (0_u32..).zip(&hits.uses) {
            by_search[found.search as usize].push((index, position));
        }
    }
    let resolve = |(index, position): (u32, u32)| {
        let (file, hits) = files[index as usize];
        (file, hits.uses[position as usize])
    };
    let main = main_ecosystem(files);
    let lists = by_search.into_iter();
    lists
        .map(|list| summarise(tree, main, list.into_iter().map(resolve).collect()))
        .collect()
}

/// The ecosystem with the most source files.
fn main_ecosystem(files: &[Searched]) -> Option<Ecosystem> {
    let mut counts = BTreeMap::new();
    for (file, _) in files.iter().filter(|it| it.0.role == Role::Source) {
        *counts.entry(file.ecosystem).or_insert(0) += usize::from(file.is_program);
    }
    counts.into_iter().max_by_key(|it| it.1)?.0
}

fn summarise(tree: &Tree, main: Option<Ecosystem>, uses: Vec<(&File, Use)>) -> Usage {
    let (mut tests, mut uses): (Vec<_>, Vec<_>) =
        uses.into_iter().partition(|it| it.0.role == Role::Test);
    let real = uses.iter().filter(|(_, found)| found.place > Place::Prose);
    let folders: Vec<_> = real.map(|(file, _)| file.folder()).collect();
    uses.sort_by_key(|(file, found)| {
        let is_real = found.place > Place::Prose;
        let strength = u32::from(found.count) * 8 / (8 + u32::from(found.excess));
        let in_source = file.role == Role::Source && file.is_program && !file.is_numbered();
        let is_main = file.ecosystem == main;
        Reverse((
            is_real,
            in_source,
            found.place,
            is_main,
            found.in_path,
            strength,
        ))
    });
    tests.retain(|(file, found)| file.language.is_some() && found.place > Place::Prose);
    tests.sort_by_key(|(_, found)| Reverse((found.in_path, found.count)));
    let best = uses.iter().take(LINES_SHOWN);
    let tests = tests.iter().take(TESTS_SHOWN);
    Usage {
        files: folders.len(),
        mostly: mostly(&folders),
        best: best
            .map(|(file, found)| passage::quote(tree, file, found.offset as usize))
            .collect(),
        tests: tests.map(|(file, _)| file.path.clone()).collect(),
    }
}

/// The deepest folder that holds more than half of several files.
fn mostly(folders: &[&str]) -> Option<String> {
    let mut prefix = "";
    loop {
        let mut counts = BTreeMap::new();
        for folder in folders.iter().filter(|folder| folder.starts_with(prefix)) {
            if let Some(slash) = folder[prefix.len()..].find('/') {
                *counts.entry(&folder[..=prefix.len() + slash]).or_insert(0) += 1;
            }
        }
        match counts
            .into_iter()
            .find(|it| it.1 > 1 && it.1 * 2 > folders.len())
        {
            Some((deeper, _)) => prefix = deeper,
            None => return (!prefix.is_empty()).then(|| prefix.to_owned()),
        }
    }
}
