//! Tries the probes on one file.

use memchr::memmem::Finder;

use super::manifest::{self, Scope};
use super::probes::{FileProbe, Probes, Sign};
use super::{WORKSPACE, imports, is_command};
use crate::codebase::content::{Content, MAX_BYTES};
use crate::codebase::layout::{Ecosystem, Role};
use crate::codebase::syntax::{is_comment, line_around, line_number, opens_comment};
use crate::codebase::walk::File;

/// A text that stands in this many comments of one file is not looked for further.
const MAX_TRIES: usize = 50;

/// How a probe was satisfied, from the most telling way to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    Package,
    Task,
    File,
    Text,
    Image,
    Step,
    Import,
    /// A development dependency, which proves nothing unless the product's code imports it.
    DevPackage,
    /// An import of a package, which proves nothing unless a manifest lists it.
    PackageImport,
}

#[derive(Clone, Copy, Debug)]
pub struct Clue {
    pub probe: usize,
    pub proof: Proof,
    pub line: usize,
    pub ecosystem: Option<Ecosystem>,
}

#[derive(Debug, Default)]
pub struct Clues {
    pub found: Vec<Clue>,
    /// How much code the file holds, counted up to a cap so that one huge file decides nothing.
    pub weight: usize,
    /// The workspace members that a manifest lists, with their lines.
    pub members: Vec<(String, usize)>,
    pub warning: Option<String>,
}

impl Clues {
    fn add(&mut self, probe: usize, proof: Proof, line: usize, ecosystem: Option<Ecosystem>) {
        if !self
            .found
            .iter()
            .any(|it| (it.probe, it.proof) == (probe, proof))
        {
            self.found.push(Clue {
                probe,
                proof,
                line,
                ecosystem,
            });
        }
    }
}

impl Probes {
    pub fn examine(&self, file: &File, content: &mut Content) -> Clues {
        let mut clues = Clues::default();
        if file.folder_role > Role::Test || matches!(file.role, Role::Sample | Role::Vendored) {
            return clues;
        }
        if let Some(read) = manifest::reader(&file.path).filter(|_| !is_test_input(file)) {
            match manifest::read(read, &file.path, content) {
                Ok(manifest) => self.try_manifest(file, manifest, &mut clues),
                Err(warning) => clues.warning = Some(warning),
            }
        }
        for file_probe in self.for_path(file.path.trim_start_matches("../")) {
            self.try_file(file_probe, file, content, &mut clues);
        }
        if file.is_own_code() {
            clues.weight = content.head().len();
            if let Some(ecosystem) = file.ecosystem {
                self.try_imports(file, ecosystem, content.head(), &mut clues);
            }
        }
        clues
    }

    /// Tests and scripts show which tools are used, but not what the product is made of.
    fn may_prove(&self, probe: usize, file: &File) -> bool {
        let probe = &self.all[probe];
        if file.role == Role::Test || file.folder_role == Role::Test {
            probe.topic == "test-framework" && !is_test_input(file)
        } else if file.role == Role::Tooling || file.folder_role == Role::Tooling {
            let is_pipeline = file.language.is_none() && file.path.starts_with('.');
            let is_about_product = matches!(&*probe.topic, "package-manager" | "deploy");
            is_pipeline || (probe.dev && !is_about_product && !is_command(&probe.topic))
        } else {
            probe.topic != WORKSPACE || file.depth() <= 1 || file.is_outer()
        }
    }

    fn try_manifest(&self, file: &File, manifest: manifest::Manifest, clues: &mut Clues) {
        for mention in manifest.mentions {
            self.for_name(mention.sign, &mention.name, |probe| {
                let is_needed = mention.scope == Scope::Runtime || self.all[probe].dev;
                let (proof, ecosystem) = match mention.sign {
                    Sign::Package(it) if is_needed => (Proof::Package, Some(it)),
                    Sign::Package(it) => (Proof::DevPackage, Some(it)),
                    Sign::Task => (Proof::Task, None),
                    Sign::Image => (Proof::Image, None),
                    _ => (Proof::Step, None),
                };
                if self.may_prove(probe, file) {
                    clues.add(probe, proof, mention.line, ecosystem);
                }
            });
        }
        if file.folder_role == Role::Source {
            clues.members = manifest.members;
        }
    }

    fn try_file(&self, wanted: &FileProbe, file: &File, content: &mut Content, clues: &mut Clues) {
        // Which command is right depends on what a broken manifest would have said.
        let is_guess = clues.warning.is_some() && is_command(&self.all[wanted.probe].topic);
        if is_guess || !self.may_prove(wanted.probe, file) {
            return;
        }
        if wanted.texts.is_empty() {
            return clues.add(wanted.probe, Proof::File, 1, None);
        }
        let text = content.first(MAX_BYTES);
        let is_live = |offset: &usize| {
            let line = line_around(text, *offset);
            !is_comment(&text[line.clone()]) && !opens_comment(&text[line.start..*offset])
        };
        let first_live = |it: &Finder| it.find_iter(text).take(MAX_TRIES).find(is_live);
        if let Some(offset) = wanted.texts.iter().filter_map(first_live).min() {
            clues.add(
                wanted.probe,
                Proof::Text,
                line_number(text, offset),
                file.ecosystem,
            );
        }
    }

    fn try_imports(&self, file: &File, ecosystem: Ecosystem, head: &[u8], clues: &mut Clues) {
        imports::each(ecosystem, head, |name, line| {
            let mut try_as = |sign, proof| {
                self.for_name(sign, name, |probe| {
                    if self.may_prove(probe, file) {
                        clues.add(probe, proof, line, Some(ecosystem));
                    }
                });
            };
            try_as(Sign::Import(ecosystem), Proof::Import);
            // Only here is a package imported by the name that the manifest gives it.
            if ecosystem == Ecosystem::Js && file.role == Role::Source {
                try_as(Sign::Package(ecosystem), Proof::PackageImport);
            }
        });
    }
}

/// A manifest or setting deep inside a test folder is what the tests run on, not how they run.
fn is_test_input(file: &File) -> bool {
    file.folder_role == Role::Test && file.language.is_none() && file.depth() > 2
}
