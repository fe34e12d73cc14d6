//! Tries the probes on one file.

use super::manifest::{self, Scope};
use super::probes::{FileProbe, Probes, Sign};
use super::{WORKSPACE, imports};
use crate::codebase::layout::{Ecosystem, Role};
use crate::codebase::syntax::{is_comment, line_around, line_number, opens_comment};
use crate::codebase::walk::{Content, File, MAX_BYTES};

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
    fn add(&mut self, clue: Clue) {
        let mut known = self.found.iter();
        if !known.any(|it| (it.probe, it.proof) == (clue.probe, clue.proof)) {
            self.found.push(clue);
        }
    }
}

impl Probes {
    pub fn examine(&self, file: &File, content: &mut Content) -> Clues {
        let mut clues = Clues::default();
        if file.folder_role > Role::Test || file.role == Role::Vendored {
            return clues;
        }
        if let Some(read) = manifest::reader(&file.path) {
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
        match file.role.max(file.folder_role) {
            Role::Test => matches!(probe.topic.as_str(), "test-framework" | "test-command"),
            Role::Tooling => probe.dev || file.language.is_none(),
            _ => probe.topic != WORKSPACE || file.depth() <= 1 || file.path.starts_with("../"),
        }
    }

    fn try_manifest(&self, file: &File, manifest: manifest::Manifest, clues: &mut Clues) {
        for mention in manifest.mentions {
            for probe in self.for_name(mention.sign, &mention.name) {
                let is_needed = mention.scope == Scope::Runtime || self.all[probe].dev;
                let (proof, ecosystem) = match mention.sign {
                    Sign::Package(it) if is_needed => (Proof::Package, Some(it)),
                    Sign::Package(it) => (Proof::DevPackage, Some(it)),
                    Sign::Task => (Proof::Task, None),
                    Sign::Image => (Proof::Image, None),
                    _ => (Proof::Step, None),
                };
                if self.may_prove(probe, file) {
                    let line = mention.line;
                    clues.add(Clue {
                        probe,
                        proof,
                        line,
                        ecosystem,
                    });
                }
            }
        }
        if file.folder_role == Role::Source {
            clues.members = manifest.members;
        }
    }

    fn try_file(&self, wanted: &FileProbe, file: &File, content: &mut Content, clues: &mut Clues) {
        let (probe, ecosystem) = (wanted.probe, None);
        if !self.may_prove(probe, file) {
            return;
        }
        if wanted.texts.is_empty() {
            let (proof, line) = (Proof::File, 1);
            return clues.add(Clue {
                probe,
                proof,
                line,
                ecosystem,
            });
        }
        let text = content.first(MAX_BYTES);
        let is_live = |offset: &usize| {
            let line = line_around(text, *offset);
            !is_comment(&text[line.clone()]) && !opens_comment(&text[line.start..*offset])
        };
        let places = wanted
            .texts
            .iter()
            .filter_map(|it| it.find_iter(text).find(is_live));
        if let Some(offset) = places.min() {
            let (proof, line) = (Proof::Text, line_number(text, offset));
            clues.add(Clue {
                probe,
                proof,
                line,
                ecosystem,
            });
        }
    }

    fn try_imports(&self, file: &File, ecosystem: Ecosystem, head: &[u8], clues: &mut Clues) {
        imports::each(ecosystem, head, |name, line| {
            let mut signs = vec![(Sign::Import(ecosystem), Proof::Import)];
            if ecosystem == Ecosystem::Js && file.role == Role::Source {
                signs.push((Sign::Package(ecosystem), Proof::PackageImport));
            }
            for (sign, proof) in signs {
                for probe in self.for_name(sign, name) {
                    if self.may_prove(probe, file) {
                        let ecosystem = Some(ecosystem);
                        clues.add(Clue {
                            probe,
                            proof,
                            line,
                            ecosystem,
                        });
                    }
                }
            }
        });
    }
}
