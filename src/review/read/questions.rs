//! The questions that a document leaves open.

use super::blocks::{Block, Shape};
use crate::review::home::Role;
use crate::review::item::{Item, Kind};
use crate::review::vocabulary::{Questions, prose};

/// Spec Kit's mark, as in `[NEEDS CLARIFICATION: which formats?]`.
const MARK: &str = "NEEDS CLARIFICATION";

pub struct Question {
    /// The index of its block.
    pub block: usize,
    pub text: String,
    /// It stands in a list of a document, which people seldom go back to strike out.
    pub listed: bool,
}

/// Also marks the items that hold them.
pub fn find(blocks: &[Block], items: &mut [Item], role: Role, words: &Questions) -> Vec<Question> {
    let mut questions = Vec::new();
    // The last section that was looked at, and whether it is a list of open questions.
    let mut section = (usize::MAX, false);
    for (index, block) in blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| block.shape != Shape::Code)
    {
        let item = &mut items[block.owner];
        if section.0 != block.owner {
            let is_list = item.kind == Kind::Text
                && words.headings.is_in(&item.name)
                && !words.answered.is_in(&item.name);
            section = (block.owner, is_list);
        }
        let is_entry = matches!(block.shape, Shape::Item(_)) && block.parent.is_none();
        let is_open = || {
            let replies = blocks[index + 1..]
                .iter()
                .take_while(|next| next.parent.is_some());
            let (ticked, text) = block.checkbox();
            let answered = std::iter::once(block)
                .chain(replies)
                .any(|block| words.answered.is_in(&block.text));
            !(answered || ticked == Some(true) || text.starts_with("~~") || words.none.starts(text))
        };
        let (text, listed) = match marked(&block.text, item.kind)
            .filter(|text| role != Role::Notes && !words.none.starts(text))
        {
            Some(text) => (text, false),
            None if is_entry && item.kind == Kind::OpenQuestion => (block.text.as_str(), false),
            None if is_entry && section.1 && is_open() => (block.checkbox().1, true),
            None => continue,
        };
        item.asks = true;
        questions.push(Question {
            block: index,
            text: text.to_owned(),
            listed,
        });
    }
    questions
}

/// The question after the mark. Instructions and checklists speak of the mark without using it.
fn marked(text: &str, kind: Kind) -> Option<&str> {
    text.find(MARK)?;
    let at = prose(text).find(MARK)?;
    let (before, after) = (
        text[..at].trim_end_matches(['[', '(', ' ']),
        &text[at + MARK.len()..],
    );
    match after.strip_prefix([':', '：']) {
        Some(question) => Some(question.split(']').next().unwrap_or(question).trim()),
        None => (kind.is_promise() || before.ends_with(':')).then_some(text),
    }
}
