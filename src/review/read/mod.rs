//! Reads a spec's files into items, in our format and in those of smart-ralph, Spec Kit, OpenSpec
//! and Kiro. The formats differ in details only and teams mix them, so there is one reader.

mod blocks;
mod citations;
mod definition;
mod families;
mod items;
mod progress;
mod questions;
mod repeats;
mod silence;
mod tasks;
mod unread;

use std::sync::OnceLock;

use super::home::{Home, Role};
use super::item::{Item, Kind};
use super::version::Version;
use super::vocabulary::Vocabulary;
use crate::document::{self, Progress, Status};
use crate::error::{Error, Result};
use crate::id::Written;
pub use blocks::{Block, Shape};
use definition::Grammar;
use questions::Question;
use repeats::Repeat;
pub use silence::{SILENCE, SILENCED, Silences};
use unread::Unread;

/// One Markdown file of a spec.
pub struct Document {
    pub path: String,
    pub role: Role,
    pub source: String,
    pub blocks: Vec<Block>,
    pub items: Vec<Item>,
    pub progress: Option<Progress>,
    /// The lines on which a merge left a conflict. The items of such a file mean little.
    pub conflicts: Vec<usize>,
    pub repeats: Vec<Repeat>,
    /// The lines of the checks and questions that start with the id that they are about, in order.
    pub citations: Vec<usize>,
    pub unread: Vec<Unread>,
    pub questions: Vec<Question>,
    pub silences: Silences,
    line_ends: OnceLock<Vec<usize>>,
}

impl Document {
    pub fn read(home: &Home, path: &str, source: String, vocabulary: &Vocabulary) -> Result<Self> {
        let role = home.role(path).unwrap_or(Role::Notes);
        let mut grammar = Grammar {
            ids: &vocabulary.ids,
            format: home.format,
            role,
        };
        let mut conflicts = document::conflict_markers(&source);
        let (progress, outline) = if role == Role::Progress && conflicts.is_empty() {
            let (progress, outline) = Progress::parse_with_blocks(path, &source)?;
            (Some(progress), outline)
        } else {
            (None, document::outline::parse_in_full(path, &source)?)
        };
        let mut blocks = blocks::flatten(&source, outline, &|above, line| {
            grammar.stands_alone(above, line)
        });
        if role != Role::Progress {
            drop_examples(&mut conflicts, &blocks);
        }
        if matches!(role, Role::Requirements | Role::Tasks) {
            // `Story 2: Take notes` is no section of notes.
            blocks::mark_asides(&mut blocks, |heading| {
                vocabulary.id_words.asides.is_in(heading)
                    && grammar.titled(heading).is_none()
                    && Written::at_start(heading).is_none()
            });
        }
        let own_ids = (role == Role::Requirements && !home.format.is_openspec())
            .then(|| families::of_requirements(&blocks, &source, &grammar, vocabulary));
        grammar.ids = own_ids.as_ref().unwrap_or(grammar.ids);
        let mut definitions = match role {
            Role::Requirements => grammar.requirements(&blocks, &source),
            Role::Tasks => tasks::find(&blocks, vocabulary),
            _ => vec![None; blocks.len()],
        };
        let unread = (blocks.iter().zip(&definitions))
            .filter(|(_, found)| {
                found.is_none() && matches!(role, Role::Requirements | Role::Tasks)
            })
            .filter_map(|(block, _)| grammar.unread(block, &source[block.span.clone()]))
            .collect();
        let citations = citations::take(&blocks, &mut definitions);
        let repeats = repeats::settle(&blocks, &mut definitions);
        let mut recorded = progress.as_ref().map(progress::Starts::of);
        if let Some(recorded) = &recorded {
            recorded.drop_labels(&mut blocks);
        }
        let mut items = items::items(&mut blocks, |index, block| match &mut recorded {
            Some(recorded) => recorded.take(block),
            None => Some(definitions[index].take()?.into_item(block.line)),
        });
        let questions = questions::find(&blocks, &mut items, role, &vocabulary.words.questions);
        let silences = Silences::of(&blocks);
        silences.mark_guards(&mut items);
        Ok(Self {
            questions,
            silences,
            path: path.to_owned(),
            role,
            source,
            blocks,
            items,
            progress,
            conflicts,
            repeats,
            citations,
            unread,
            line_ends: OnceLock::new(),
        })
    }

    /// The text of a line, counted from 1.
    pub fn line(&self, number: usize) -> &str {
        let ends = self
            .line_ends
            .get_or_init(|| memchr::memchr_iter(b'\n', self.source.as_bytes()).collect());
        let start = number
            .checked_sub(2)
            .map_or(Some(0), |before| Some(ends.get(before)? + 1));
        let end = ends
            .get(number.saturating_sub(1))
            .map_or(self.source.len(), |end| *end);
        start.map_or("", |start| &self.source[start..end])
    }

    /// The line of `block` on which `words` stand, or else its first.
    pub fn line_of(&self, block: &Block, words: &str) -> usize {
        let lines = &self.source[block.span.clone()];
        let before = lines.find(words).map_or("", |at| &lines[..at]);
        block.line + memchr::memchr_iter(b'\n', before.as_bytes()).count()
    }

    /// The blocks in which the author speaks, each with its item.
    pub fn prose(&self) -> impl Iterator<Item = (&Block, &Item)> {
        let blocks = self
            .blocks
            .iter()
            .filter(|block| block.shape != Shape::Code);
        blocks.map(|block| (block, &self.items[block.owner]))
    }

    /// The numbered lines of those blocks as they were written, each once.
    pub fn prose_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let spoken = self
            .blocks
            .iter()
            .enumerate()
            .filter(|(_, block)| block.shape != Shape::Code && !block.text.is_empty());
        spoken.flat_map(|(index, block)| {
            let end = self
                .blocks
                .get(index + 1)
                .map_or(usize::MAX, |next| next.line);
            (block.line..end).zip(self.source[block.span.clone()].lines())
        })
    }

    /// For a document that we wrote: the digest of the decisions behind it, and its line.
    pub fn basis(&self) -> Option<(&str, usize)> {
        self.blocks.iter().find_map(|block| {
            let mut ours = block.comments.iter().filter(|comment| comment.has("spec"));
            Some((ours.find_map(|comment| comment.get("basis"))?, block.line))
        })
    }
}

/// A fence that holds a conflict and nothing else shows what one looks like.
fn drop_examples(conflicts: &mut Vec<usize>, blocks: &[Block]) {
    let is_example = |block: &&Block| {
        let last = block.text.lines().last().unwrap_or_default();
        block.shape == Shape::Code
            && block.text.starts_with("<<<<<<<")
            && last.starts_with(">>>>>>>")
    };
    let examples: Vec<_> = blocks
        .iter()
        .filter(is_example)
        .map(|block| block.line + 1)
        .collect();
    conflicts.retain(|line| examples.binary_search(line).is_err());
}

/// One version of one spec.
pub struct Spec {
    pub home: Home,
    pub documents: Vec<Document>,
    /// The files that could not be read, each with the reason.
    pub failures: Vec<(String, Error)>,
}

impl Spec {
    /// Has no files if the folder holds no spec in this version.
    pub fn read(version: &Version, home: &Home, vocabulary: &Vocabulary) -> Self {
        Self::read_reusing(version, home, vocabulary, |_| None)
    }

    /// Like [`Self::read`], where `known` may have a file's document already.
    pub fn read_reusing(
        version: &Version,
        home: &Home,
        vocabulary: &Vocabulary,
        known: impl Fn(&str) -> Option<Document>,
    ) -> Self {
        let mut spec = Self {
            home: home.clone(),
            documents: Vec::new(),
            failures: Vec::new(),
        };
        match version.files_of(home) {
            Ok(files) => {
                for path in files.into_iter().filter(|path| home.role(path).is_some()) {
                    match known(&path) {
                        Some(document) => spec.documents.push(document),
                        None => spec.add(version, path, vocabulary),
                    }
                }
            }
            Err(failure) => spec.failures.push((home.folder.clone(), failure)),
        }
        spec
    }

    /// Reads only these files, which spares listing the others.
    pub fn of_files<'p>(
        version: &Version,
        home: &Home,
        paths: impl IntoIterator<Item = &'p str>,
        vocabulary: &Vocabulary,
    ) -> Self {
        let mut spec = Self {
            home: home.clone(),
            documents: Vec::new(),
            failures: Vec::new(),
        };
        for path in paths {
            spec.add(version, path.to_owned(), vocabulary);
        }
        spec
    }

    pub fn exists(&self) -> bool {
        !self.documents.is_empty() || !self.failures.is_empty()
    }

    pub fn add(&mut self, version: &Version, path: String, vocabulary: &Vocabulary) {
        let source = version.text(&path).and_then(|source| {
            source.ok_or_else(|| {
                Error::new(format!("{path} is listed, but has no content"))
                    .hint("Mend the link, or finish the merge that holds this file.")
            })
        });
        match source.and_then(|source| Document::read(&self.home, &path, source, vocabulary)) {
            Ok(document) => self.documents.push(document),
            Err(failure) => self.failures.push((path, failure)),
        }
    }

    /// The documents that have no conflict.
    pub fn sound(&self) -> impl Iterator<Item = &Document> {
        self.documents
            .iter()
            .filter(|document| document.conflicts.is_empty())
    }

    /// Whether every document with this role could be read.
    pub fn is_whole(&self, role: Role) -> bool {
        let conflicted = self
            .documents
            .iter()
            .filter(|document| !document.conflicts.is_empty());
        let mut broken = conflicted
            .map(|document| &document.path)
            .chain(self.failures.iter().map(|(path, _)| path));
        !broken.any(|path| self.home.role(path) == Some(role))
    }

    pub fn progress(&self) -> Option<(&Document, &Progress)> {
        self.documents
            .iter()
            .find_map(|document| Some((document, document.progress.as_ref()?)))
    }

    pub fn is_active(&self) -> bool {
        let status = self.progress().map(|(_, progress)| progress.status);
        !self.home.is_archived() && status.is_none_or(|status| status == Status::Active)
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Item> {
        let items = self.documents.iter().flat_map(|document| &document.items);
        items.filter(|item| item.kind == Kind::Task)
    }

    /// Whether it has ticked tasks, and any others are optional.
    pub fn is_built(&self) -> bool {
        let is_optional = |task: &Item| task.parts.first().is_some_and(|it| it.starts_with("[ ]*"));
        self.tasks().any(|task| task.done)
            && self.tasks().all(|task| task.done || is_optional(task))
    }
}
