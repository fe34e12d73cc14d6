//! Reads a repository: what it is built with, and where a change would go.
//!
//! Opening files costs more than anything done with them, so one parallel walk serves every
//! question. It leaves a small record per file. Results are computed from those records in path
//! order, which makes them independent of how the threads ran.

mod facts;
mod layout;
mod search;
mod secrets;
mod survey;
mod syntax;
mod walk;
mod wildcard;

use std::path::Path;

use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::templates::Templates;
use facts::Probes;
pub use facts::{dependencies, takes_any_value, topic_label};
use layout::{Layout, Role};
use search::Search;
pub use secrets::{looks_secret, redact};
pub use survey::{Definition, Evidence, Fact, Query, RecentCommit, Related, Survey, Usage};
use syntax::Syntax;
use walk::{File, Tree};

#[derive(Debug)]
pub struct Codebase {
    tree: Tree,
    syntax: Syntax,
    probes: Probes,
    english: search::English,
}

/// What the walk keeps of one file.
struct Record {
    file: File,
    clues: facts::Clues,
    hits: search::Hits,
}

impl Codebase {
    /// Loads the probes and word lists. The project's files are not read until [`Self::survey`].
    pub fn new(
        root: &Path,
        git_root: Option<&Path>,
        config: &Config,
        templates: &Templates,
    ) -> Result<Self> {
        Ok(Self {
            tree: Tree::new(root, git_root, config, Layout::load(templates)?)?,
            syntax: templates.file("words/syntax.toml")?.parse()?,
            probes: Probes::load(templates)?,
            english: templates.file("words/search.toml")?.parse()?,
        })
    }

    /// Every topic and value that can be found, commands aside.
    pub fn known_values(&self) -> Vec<(String, String)> {
        let languages = self.tree.layout.languages();
        languages
            .map(|name| (facts::LANGUAGE, name))
            .chain(self.probes.values())
            .map(|(topic, value)| (topic.to_owned(), value.to_owned()))
            .collect()
    }

    /// Whether the path alone says that this is a test, or data for one.
    pub fn is_test(&self, path: &str) -> bool {
        let file = self.tree.file(path);
        file.role == Role::Test || file.folder_role == Role::Test
    }

    /// Whether the path alone says that this is the product's own code.
    pub fn is_source(&self, path: &str) -> bool {
        let file = self.tree.file(path);
        file.role == Role::Source && file.is_own_code()
    }

    /// Answers all of `query` in one walk.
    pub fn survey(&self, query: &Query) -> Result<Survey> {
        let search = Search::new(query, &self.english, &self.syntax);
        let (records, commits) = std::thread::scope(|scope| {
            let commits = scope.spawn(|| {
                if search.is_active() {
                    secrets::prepare();
                }
                let repo = query
                    .goal
                    .as_ref()
                    .and_then(|_| Repo::open(&self.tree.root));
                repo.map(|repo| repo.history()).unwrap_or_default()
            });
            let records = self.read(query, &search);
            (records, commits.join().unwrap_or_default())
        });
        let mut survey = Survey {
            files_read: records.len(),
            ..Survey::default()
        };
        if query.facts {
            let outer = self.tree.outer_files(|file, content| {
                let clues = self.probes.examine(&file, content);
                (file, clues)
            });
            let inner = records.iter().map(|record| (&record.file, &record.clues));
            let files: Vec<_> = inner
                .chain(outer.iter().map(|(file, clues)| (file, clues)))
                .collect();
            survey.facts = facts::conclude(&self.probes, &self.tree.layout, &files);
            survey.warnings = facts::warnings(&files);
        }
        let files: Vec<_> = records
            .iter()
            .map(|record| (&record.file, &record.hits))
            .collect();
        search.conclude(&self.tree, &files, &commits, &mut survey);
        Ok(survey)
    }

    fn read(&self, query: &Query, search: &Search) -> Vec<Record> {
        let mut records = self.tree.walk(&query.instead, |mut file, content| {
            if file.is_own_code() {
                self.tree.layout.refine(&mut file, content.head());
            }
            Record {
                clues: match query.facts {
                    true => self.probes.examine(&file, content),
                    false => facts::Clues::default(),
                },
                hits: search.examine(&file, content),
                file,
            }
        });
        records.sort_unstable_by(|a, b| a.file.path.cmp(&b.file.path));
        records
    }
}

/// Settings for property tests, which try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
