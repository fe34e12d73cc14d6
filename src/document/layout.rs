//! Where the parts of a `.progress.md` stand, which reading finds out and writing goes by.

use std::collections::BTreeMap;
use std::ops::Range;

use super::outline::Block;
use super::{Comment, Entry, Marker, Stage, StageRecord, digest, split_label};

/// The word of the comment that holds the waiting prompt.
pub(super) const WAITING: &str = "waiting";

/// The key of the digest by which a hand edit is noticed.
pub(super) const SUM: &str = "sum";

/// The lists of a stage's section, in the order in which they are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum List {
    #[default]
    Decisions,
    Places,
    Facts,
    OutOfScope,
    OpenQuestions,
    Guards,
}

impl List {
    pub const LABELLED: [Self; 5] = [
        Self::Places,
        Self::Facts,
        Self::OutOfScope,
        Self::OpenQuestions,
        Self::Guards,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Decisions => "Decisions",
            Self::Places => "Places",
            Self::Facts => "Codebase facts",
            Self::OutOfScope => "Out of scope",
            Self::OpenQuestions => "Open questions",
            Self::Guards => "Guards",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::LABELLED
            .into_iter()
            .chain([Self::Decisions])
            .find(|list| list.label().eq_ignore_ascii_case(name))
    }

    pub fn entries(self, record: &StageRecord) -> &[Entry] {
        match self {
            Self::Decisions => &[],
            Self::Places => &record.places,
            Self::Facts => &record.facts,
            Self::OutOfScope => &record.out_of_scope,
            Self::OpenQuestions => &record.open_questions,
            Self::Guards => &record.guards,
        }
    }
}

/// Where things stand in the file.
#[derive(Debug, Default)]
pub(super) struct Layout {
    pub title: Option<Range<usize>>,
    pub goal_heading: Option<Range<usize>>,
    pub status: Option<Range<usize>>,
    /// The level of the Interview Responses heading, and where its section ends.
    pub responses: Option<(usize, usize)>,
    pub sections: BTreeMap<Stage, Section>,
    /// The first unordered list's bullet, which new lists follow.
    pub bullet: Option<char>,
    pub last_block: Option<(usize, Range<usize>)>,
}

#[derive(Debug, Default)]
pub(super) struct Section {
    pub heading: Block,
    pub marker: Option<(Range<usize>, Marker, Comment)>,
    pub waiting: Option<(Range<usize>, Comment)>,
    pub summary: Option<Block>,
    pub labels: BTreeMap<List, Range<usize>>,
    pub items: BTreeMap<List, Vec<Block>>,
}

impl Section {
    pub fn items(&self, list: List) -> &[Block] {
        self.items.get(&list).map_or(&[], Vec::as_slice)
    }

    pub fn summary(&self) -> Option<&str> {
        Some(split_label(&self.summary.as_ref()?.text).1)
    }

    /// The summary, if a person wrote or edited it.
    pub fn written_summary(&self) -> Option<&str> {
        let comments = &self.summary.as_ref()?.comments;
        let sum = comments.iter().find_map(|comment| comment.get(SUM));
        self.summary().filter(|words| sum != Some(&digest(words)))
    }
}
