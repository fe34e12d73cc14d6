//! Reads a repository: what it is built with, and where a change would go.
//!
//! Opening files costs more than anything done with them, so one parallel walk serves every
//! question. It leaves a small record per file. Results are computed from those records in path
//! order, which makes them independent of how the threads ran.

mod comments;
mod content;
mod exact;
mod example;
mod facts;
mod ignores;
mod layout;
mod memo;
mod prose;
mod reader;
mod role;
mod rules;
mod search;
mod secrets;
mod study;
mod survey;
mod syntax;
mod walk;
mod wildcard;

use std::convert::Infallible;
use std::hash::Hash;
use std::path::Path;
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::config::Config;
use crate::error::Result;
use crate::git::{PastCommit, Repo};
use crate::templates::{Source, Templates};
pub use comments::CommentSyntax;
use exact::Exact;
#[cfg(test)]
pub use example::Part;
pub use example::{Candidate, Example, ExampleKind, Like, Named, Role, Spot};
use facts::Probes;
pub use facts::{dependencies, takes_any_value, topic_id, topic_label};
use layout::Layout;
pub use layout::Role as FileRole;
use memo::Memo;
pub use reader::{Hit, Reader, Refusal};
pub use rules::Passage;
use search::Search;
pub use secrets::{looks_secret, redact, redact_file, without_secrets};
pub use study::Studied;
pub use survey::{Definition, Evidence, Fact, Query, Related, Survey, Usage};
use syntax::Syntax;
use walk::{File, Tree};

#[derive(Debug)]
pub struct Codebase {
    tree: Tree,
    syntax: Syntax,
    probe_files: Vec<Source>,
    /// Parsed when first needed, since that takes as long as walking a small project.
    probes: OnceLock<Result<Probes>>,
    english: search::English,
    vocabulary: example::Vocabulary,
    places: Places,
    memo: Option<Memo>,
}

#[derive(Debug, serde::Deserialize)]
struct Places {
    about: search::About,
    filler: search::Filler,
    rules: rules::Lists,
}

/// What the walk keeps of one file.
struct Record {
    file: File,
    clues: facts::Clues,
    hits: search::Hits,
    quoted: Vec<Evidence>,
}

impl Codebase {
    /// Loads the probes and word lists. The project's files are not read until [`Self::survey`].
    pub fn new(
        root: &Path,
        git_root: Option<&Path>,
        config: &Config,
        templates: &Templates,
    ) -> Result<Self> {
        let list = |name: &str| templates.file(&format!("words/{name}.toml"));
        let [layout, syntax, search, examples, places] =
            ["layout", "syntax", "search", "examples", "places"].map(list);
        let lists = [layout?, syntax?, search?, examples?, places?];
        let probe_files = templates.folder("probes")?;
        let own = lists
            .iter()
            .chain(&probe_files)
            .filter(|it| !it.is_built_in());
        let memo = Memo::new(Vec::from_iter(own.map(|it| (&it.name, &it.text))));
        let [layout, syntax, search, examples, places] = lists;
        let codebase = Self {
            tree: Tree::new(root, git_root, config, Layout::parse(&layout)?)?,
            syntax: syntax.parse()?,
            probe_files,
            probes: OnceLock::new(),
            english: search.parse()?,
            vocabulary: examples.parse()?,
            places: places.parse()?,
            memo: Some(memo),
        };
        if !codebase.probe_files.iter().all(Source::is_built_in) {
            codebase.probes()?;
        }
        Ok(codebase)
    }

    /// Reads the files for every answer, and remembers none.
    pub fn afresh(self) -> Self {
        Self { memo: None, ..self }
    }

    fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        question: impl Hash,
        work: impl FnOnce() -> T,
    ) -> T {
        let Some(memo) = &self.memo else {
            return work();
        };
        let Ok(answer) = memo.answer(&self.tree, question, || Ok::<_, Infallible>(work()));
        answer
    }

    fn probes(&self) -> Result<&Probes> {
        let parse = || Probes::parse(self.probe_files.clone());
        self.probes
            .get_or_init(parse)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Every topic and value that can be found, commands aside.
    pub fn known_values(&self) -> Vec<(String, String)> {
        let languages = self.tree.layout.languages();
        languages
            .map(|name| (facts::LANGUAGE, name))
            .chain(self.probes().into_iter().flat_map(Probes::values))
            .map(|(topic, value)| (topic.to_owned(), value.to_owned()))
            .collect()
    }

    /// Whether the path alone says that this is a test, or data for one.
    pub fn is_test(&self, path: &str) -> bool {
        let file = self.tree.file(path);
        file.role == layout::Role::Test || file.folder_role == layout::Role::Test
    }

    /// Whether the path alone says that this is the product's own code.
    pub fn is_source(&self, path: &str) -> bool {
        let file = self.tree.file(path);
        file.role == layout::Role::Source && file.is_own_code()
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader::new(&self.tree)
    }

    /// The definitions that a change could follow, best first.
    pub fn candidates(&self, goal: &str, kind: ExampleKind) -> Vec<Candidate> {
        self.remembered(("candidates", goal, kind), || {
            self.find_candidates(goal, kind)
        })
    }

    fn find_candidates(&self, goal: &str, kind: ExampleKind) -> Vec<Candidate> {
        let query = Query {
            goal: Some(goal.to_owned()),
            ..Query::default()
        };
        let search = self.search(&query);
        let (records, history) = std::thread::scope(|scope| {
            let history = scope.spawn(|| self.history(&query));
            (self.read(&query, None, &search), joined(history))
        });
        let files: Vec<_> = records.iter().map(|it| (&it.file, &it.hits)).collect();
        let closest = search::Closest::new(&search, &self.tree, &files, &history);
        example::candidates(self.context(), &closest, kind)
    }

    /// Where an example appears. It is a name, `Type.name`, a path or `path:line`. `near` is the
    /// file that defines it, if that is known.
    pub fn like(&self, name_or_path: &str, near: Option<&str>) -> Like {
        self.remembered(("like", name_or_path, near), || {
            example::like(self.context(), name_or_path, near)
        })
    }

    /// The passages of the project's own rules that bear on a change to `places`, best first.
    pub fn rules(&self, goal: &str, places: &[String]) -> Vec<Passage> {
        let query = Query {
            goal: Some(goal.to_owned()),
            ..Query::default()
        };
        rules::rules(
            &self.reader(),
            &self.places.rules,
            &self.search(&query),
            places,
        )
    }

    fn search<'a>(&'a self, query: &'a Query) -> Search<'a> {
        Search::new(
            query,
            &self.english,
            &self.places.about,
            &self.places.filler,
            &self.syntax,
        )
    }

    fn context(&self) -> example::Context<'_> {
        example::Context {
            tree: &self.tree,
            syntax: &self.syntax,
            vocabulary: &self.vocabulary,
        }
    }

    /// Answers all of `query` in one walk.
    pub fn survey(&self, query: &Query) -> Result<Survey> {
        match self.memo.as_ref().filter(|_| query.instead.is_empty()) {
            Some(memo) => memo.answer(&self.tree, format!("{query:?}"), || {
                self.walk_and_answer(query)
            }),
            None => self.walk_and_answer(query),
        }
    }

    fn walk_and_answer(&self, query: &Query) -> Result<Survey> {
        std::thread::scope(|scope| {
            let history = scope.spawn(|| self.history(query));
            let probes = scope.spawn(|| query.facts.then(|| self.probes()).transpose());
            let search = self.search(query);
            let probes = joined(probes)?;
            let records = self.read(query, probes, &search);
            let mut quoting: Vec<_> = records.iter().filter(|it| !it.quoted.is_empty()).collect();
            quoting.sort_by_key(|it| it.file.role);
            let mut survey = Survey {
                quoted: quoting.iter().flat_map(|it| it.quoted.clone()).collect(),
                files_read: records.len(),
                ..Survey::default()
            };
            if let Some(probes) = probes {
                (survey.facts, survey.warnings) = self.facts(probes, &records);
            }
            let files: Vec<_> = records.iter().map(|it| (&it.file, &it.hits)).collect();
            search.conclude(&self.tree, &files, &joined(history), &mut survey);
            Ok(survey)
        })
    }

    fn history(&self, query: &Query) -> Vec<PastCommit> {
        let repo = query
            .goal
            .as_ref()
            .and_then(|_| Repo::open(&self.tree.root));
        repo.map(|repo| repo.history()).unwrap_or_default()
    }

    fn read(&self, query: &Query, probes: Option<&Probes>, search: &Search) -> Vec<Record> {
        let exact = query.quoted.as_deref().and_then(Exact::new);
        let mut records = self.tree.walk(&query.instead, |mut file, content| {
            if file.is_own_code() {
                self.tree.layout.refine(&mut file, content.head());
            }
            Record {
                clues: probes
                    .map(|it| it.examine(&file, content))
                    .unwrap_or_default(),
                hits: search.examine(&file, content),
                quoted: exact
                    .as_ref()
                    .map(|it| it.places(&file, content))
                    .unwrap_or_default(),
                file,
            }
        });
        records.sort_unstable_by(|a, b| a.file.path.cmp(&b.file.path));
        records
    }

    /// The facts, and warnings about the manifests that gave none.
    fn facts(&self, probes: &Probes, records: &[Record]) -> (Vec<Fact>, Vec<String>) {
        let outer = self
            .tree
            .outer_files(|file, content| (probes.examine(&file, content), file));
        let inner = records.iter().map(|record| (&record.file, &record.clues));
        let outer = outer.iter().map(|(clues, file)| (file, clues));
        let files: Vec<_> = inner.chain(outer).collect();
        let facts = facts::conclude(probes, &self.tree.layout, &files);
        (facts, facts::warnings(&files))
    }
}

fn joined<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    let result = thread.join();
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests;
