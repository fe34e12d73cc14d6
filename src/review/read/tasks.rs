//! The tasks of a plan. Most have a box, and some plans write them as headings or numbered lines.
//!
//! A plan with boxes also names its tasks in notes and tables, and groups them under numbered
//! headings. So the weaker forms count only where the stronger ones are missing.

use std::collections::{HashMap, HashSet};

use super::blocks::{Block, Shape, split_box};
use super::definition::Definition;
use crate::id::{self, Written};
use crate::review::item::Kind;
use crate::review::vocabulary::Vocabulary;

const DONE: &str = "[x]";
const OPEN: &str = "[ ]";
const TICKS: [char; 3] = ['✅', '✓', '✔'];

/// For each block, the task that it starts.
pub fn find(blocks: &[Block], vocabulary: &Vocabulary) -> Vec<Option<Definition>> {
    let names = Names::of(blocks, vocabulary);
    let mut tasks: Vec<_> = blocks.iter().map(|block| names.boxed(block)).collect();
    let has_boxes = tasks.iter().any(Option::is_some);
    let boxed_lists: HashSet<_> = (blocks.iter().zip(&tasks))
        .filter_map(|(block, task)| task.as_ref().map(|_| block.first))
        .collect();
    // From the end, so that a heading knows what its section holds.
    add_headings(blocks, &mut tasks, |block, is_alone| {
        names.heading(block, is_alone && !has_boxes, false)
    });
    let has_tasks = tasks.iter().any(Option::is_some);
    for (block, task) in blocks
        .iter()
        .zip(&mut tasks)
        .filter(|(_, task)| task.is_none())
    {
        if boxed_lists.contains(&block.first) || !(has_tasks || block.aside) {
            *task = names.unboxed(block);
        }
    }
    if tasks.iter().all(Option::is_none) {
        add_headings(blocks, &mut tasks, |block, is_alone| {
            names.heading(block, is_alone, true)
        });
    }
    if tasks.iter().all(Option::is_none) {
        // Markdown numbers an ordered list anew, so its numbers are no ids.
        for (block, task) in blocks.iter().zip(&mut tasks) {
            let is_step = matches!(block.shape, Shape::Item(Some(_))) && block.parent.is_none();
            *task = (is_step && !block.aside).then(|| plain("", &block.text));
        }
    }
    tasks
}

/// Makes a task of each heading that `read` takes, unless its section has tasks with ids: it is
/// then a group. `read` is told whether the section has no heading of its own.
fn add_headings(
    blocks: &[Block],
    tasks: &mut [Option<Definition>],
    read: impl Fn(&Block, bool) -> Option<Definition>,
) {
    for (index, block) in blocks.iter().enumerate().rev() {
        let Shape::Heading(level) = block.shape else {
            continue;
        };
        let is_inside = |it: &&Block| !matches!(it.shape, Shape::Heading(other) if other <= level);
        let section =
            index + 1..index + 1 + blocks[index + 1..].iter().take_while(is_inside).count();
        let is_alone = !blocks[section.clone()]
            .iter()
            .any(|it| matches!(it.shape, Shape::Heading(_)));
        let steps = Vec::from_iter(tasks[section].iter().flatten());
        if steps.iter().any(|step| !step.name.is_empty()) {
            continue;
        }
        let is_done = !steps.is_empty() && steps.iter().all(|step| step.text.starts_with(DONE));
        tasks[index] = read(block, is_alone).map(|mut task| {
            if is_done {
                task.text.replace_range(..DONE.len(), DONE);
            }
            task
        });
    }
}

/// How this plan names its tasks.
struct Names<'v> {
    vocabulary: &'v Vocabulary,
    /// The family of ids that opens most of its lines, whatever the word lists say.
    own: Option<String>,
}

impl<'v> Names<'v> {
    fn of(blocks: &[Block], vocabulary: &'v Vocabulary) -> Self {
        let has_boxes = blocks.iter().any(|block| block.checkbox().0.is_some());
        let (mut lines, mut uses) = (0, HashMap::new());
        for block in blocks.iter().filter(|block| block.parent.is_none()) {
            let (ticked, text) = block.checkbox();
            lines += usize::from(ticked.is_some());
            let written = Written::at_start(text).filter(|_| ticked.is_some() == has_boxes);
            // `[ ] FR-1: try it` cites a requirement.
            if let Some(written) = written.filter(|_| vocabulary.ids.opening(text).is_none()) {
                let ids: &mut HashSet<_> = uses.entry(written.family()).or_default();
                ids.insert(written.id().numbers);
            }
        }
        let most = uses
            .into_iter()
            .map(|(family, ids)| (ids.len(), family))
            .max();
        Self {
            vocabulary,
            own: most
                .filter(|(count, _)| *count > 1 && 2 * count > lines)
                .map(|(_, family)| family),
        }
    }

    /// The id with which `text` starts, and the rest: `1.1`, `2.`, `T012` or `Task 3`.
    fn split<'t>(&self, text: &'t str) -> Option<(&'t str, &'t str)> {
        if let Some(after_word) = self.after_word(text) {
            return id::number(after_word).or_else(|| self.prefixed(after_word));
        }
        let token = text.split([' ', ':', '：']).next().unwrap_or_default();
        let name = token.trim_end_matches('.').trim_matches(['[', ']', '`']);
        let number = || id::number(name).filter(|_| token.contains('.'));
        let (_, rest) = self.prefixed(name).or_else(number)?;
        (rest.is_empty() || rest.starts_with('-')).then(|| (name, &text[token.len()..]))
    }

    fn prefixed<'t>(&self, text: &'t str) -> Option<(&'t str, &'t str)> {
        let written = Written::at_start(text)?;
        let mut listed = self.vocabulary.words.task_prefixes.iter();
        let family = written.family();
        (listed.any(|prefix| prefix.trim_end_matches('-') == family) || self.own == Some(family))
            .then_some((written.whole, written.rest))
    }

    /// What follows the word for a task.
    fn after_word<'t>(&self, text: &'t str) -> Option<&'t str> {
        let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic())?);
        let is_word = self
            .vocabulary
            .id_words
            .task_words
            .contains(&word.to_lowercase());
        (is_word && !rest.starts_with('-')).then(|| rest.trim_start_matches([' ', '#']))
    }

    /// `[ ] 1.1 text`, `[x] 2. text`, `[ ] T012 text`, or a box with no id.
    fn boxed(&self, block: &Block) -> Option<Definition> {
        let (mark, after) =
            split_box(&block.text).filter(|_| matches!(block.shape, Shape::Item(_)))?;
        let text = after.trim_start_matches(['*', ' ']);
        // `[ ] Task 3 passes` is a sentence about a task.
        let is_sentence = |(_, rest): &(&str, &str)| {
            self.after_word(text).is_some() && !rest.starts_with([':', '：', '.'])
        };
        let (name, rest) = self
            .split(text)
            .filter(|it| !is_sentence(it))
            .unwrap_or(("", text));
        let mut task = Definition::new(Kind::Task, name, None, rest);
        let optional = if after.starts_with('*') { "*" } else { "" };
        task.text = format!("[{mark}]{optional} {}", task.text);
        Some(task)
    }

    /// `### Task 1.1: text` or `### T012 text`. With `numbered`, also `### 1.1 text`, if it is a
    /// section with no other in it.
    fn heading(&self, block: &Block, is_alone: bool, numbered: bool) -> Option<Definition> {
        let boxed = split_box(&block.text);
        let text = boxed.map_or(block.text.as_str(), |(_, rest)| rest);
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (name, rest) = self.split(text)?;
        let is_bare_number = text.starts_with(|c: char| c.is_ascii_digit());
        let has_box = boxed.is_some() || rest.ends_with(OPEN) || is_ticked(&block.text);
        let is_task = !is_bare_number || (is_alone && (has_box || numbered));
        let mut task = plain(name, rest);
        if is_ticked(&block.text) {
            task.text.replace_range(..DONE.len(), DONE);
        }
        is_task.then_some(task)
    }

    /// `- 1.1 text`, `- T012 text`, or a table row that starts with an id.
    fn unboxed(&self, block: &Block) -> Option<Definition> {
        let is_line = matches!(block.shape, Shape::Item(_) | Shape::Row | Shape::Paragraph);
        let (name, rest) = self.split(&block.text).filter(|_| is_line)?;
        (!rest.trim().is_empty()).then(|| plain(name, rest))
    }
}

/// A task with no box before it. It is done if it has a tick anywhere.
fn plain(name: &str, rest: &str) -> Definition {
    let mut task = Definition::new(Kind::Task, name, None, rest);
    let mark = if is_ticked(rest) { DONE } else { OPEN };
    let title = [DONE, "[X]", OPEN]
        .iter()
        .fold(task.text.as_str(), |text, mark| text.trim_end_matches(mark));
    task.text = format!("{mark} {}", title.trim_end_matches(TICKS).trim_end());
    task
}

fn is_ticked(text: &str) -> bool {
    text.contains(TICKS) || text.contains(DONE) || text.contains("[X]")
}
