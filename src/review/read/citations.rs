//! Tells a checklist, a question or a note that starts with an id from that id's definition.
//!
//! Such a line outlives the requirement that it is about, and must not then take its place. Yet
//! some teams write requirements with boxes, and a section about release notes is no list of notes.
//! So it is judged beside the document's plain definitions.

use std::collections::{HashMap, HashSet};

use super::blocks::{Block, Shape};
use super::definition::Definition;
use crate::review::id::Id;
use crate::review::item::Kind;

/// Whether an id is bold, and whether it opens a heading or a row.
type Layout = (bool, bool, bool);

/// The plain definitions of one family, with one depth of numbers.
#[derive(Default)]
struct Series<'d> {
    ids: HashSet<&'d Id>,
    layouts: HashSet<Layout>,
    /// The index of the first one's block.
    start: usize,
}

struct Line<'d> {
    index: usize,
    block: &'d Block,
    found: &'d Definition,
    id: &'d Id,
}

impl<'d> Line<'d> {
    /// A box is the usual form of a criterion.
    fn is_check(&self) -> bool {
        self.block.checkbox().0.is_some() && self.found.kind != Kind::Criterion
    }

    fn is_in_doubt(&self) -> bool {
        !matches!(self.block.shape, Shape::Heading(_))
            && (self.block.is_remark() || self.is_check())
    }

    fn series(&self) -> (&'d str, usize) {
        (&self.id.family, self.id.numbers.len())
    }

    fn layout(&self) -> Layout {
        let shape = self.block.shape;
        let is_heading = matches!(shape, Shape::Heading(_));
        (self.found.style.bold, is_heading, shape == Shape::Row)
    }
}

/// Takes away the definitions that only speak of an id. Gives the lines of the checks and questions
/// among them, whose id must exist. A note may well be about one that was removed.
pub fn take(blocks: &[Block], definitions: &mut [Option<Definition>]) -> Vec<usize> {
    let lines = blocks.iter().zip(&*definitions).enumerate();
    let lines = lines.filter_map(|(index, (block, found))| {
        let found = found.as_ref()?;
        let id = found.id.as_ref()?;
        Some(Line {
            index,
            block,
            found,
            id,
        })
    });
    if !lines.clone().any(|line| line.is_in_doubt()) {
        return Vec::new();
    }
    let mut plain: HashMap<_, Series> = HashMap::new();
    let mut lists: HashMap<_, Vec<Line>> = HashMap::new();
    for line in lines {
        if line.found.marked && !line.is_in_doubt() {
            let series = plain.entry(line.series()).or_insert_with(|| Series {
                start: line.index,
                ..Series::default()
            });
            series.ids.insert(line.id);
            series.layouts.insert(line.layout());
        }
        let list = lists.entry((line.block.first, line.series()));
        list.or_default().push(line);
    }
    let mut citing = Vec::new();
    for ((_, series), list) in &lists {
        let only_cites = plain.get(series).is_some_and(|it| only_cites(list, it));
        let is_question = |it: &Line| it.is_in_doubt() && it.block.aside && it.block.asks();
        let lines = list.iter().filter(|it| only_cites || is_question(it));
        citing.extend(lines.map(|it| (it.index, it.is_check() || it.block.asks())));
    }
    citing.sort_unstable();
    for (index, _) in &citing {
        definitions[*index] = None;
    }
    let binding = citing.into_iter().filter(|(_, must_exist)| *must_exist);
    binding.map(|(index, _)| blocks[index].line).collect()
}

/// Whether a list repeats a plain definition or is laid out unlike them, and adds few ids to them.
fn only_cites(list: &[Line], plain: &Series) -> bool {
    // Boxes that come first are the definitions, and what follows sums them up.
    let may_cite = |it: &Line| it.is_in_doubt() && (it.block.is_remark() || plain.start < it.index);
    let new = list.iter().filter(|it| !plain.ids.contains(it.id)).count();
    list.iter().all(may_cite)
        && new <= plain.ids.len()
        && (new < list.len() || list.iter().all(|it| !plain.layouts.contains(&it.layout())))
}
