//! Finds the families of ids that a document uses, beyond the listed ones: `RF`, `ФТ`, `AUTH-FR`.
//!
//! `UTF-8` has the form of an id too. What tells them apart is use: a family's ids open items,
//! headings or rows, and count up.

use std::collections::{BTreeMap, BTreeSet};

use super::blocks::{Block, Shape};
use super::definition::{is_set_off, opening_text};
use crate::id::Written;
use crate::review::id::IdSyntax;
use crate::review::vocabulary::Vocabulary;

/// The listed families, and those with which this requirements document numbers its items.
pub fn of_requirements(blocks: &[Block], source: &str, vocabulary: &Vocabulary) -> IdSyntax {
    let mut uses: BTreeMap<String, Vec<Written>> = BTreeMap::new();
    for block in blocks
        .iter()
        .filter(|it| !matches!(it.shape, Shape::Code | Shape::Other))
    {
        let text = opening_text(block);
        let Some(written) = Written::at_start(text).filter(|_| !block.aside) else {
            continue;
        };
        let is_heading = matches!(block.shape, Shape::Heading(_));
        let is_new = vocabulary.ids.opening(text).is_none();
        // In a script without capitals, a translated `Requirement 2` has this form.
        let is_word =
            !written.prefix.ends_with(['-', '_']) && !written.prefix.contains(char::is_uppercase);
        let is_listed = written.prefix.ends_with('-') && matches!(block.shape, Shape::Item(_));
        let is_padded = written.number.starts_with("00");
        if is_new
            && !is_word
            && (is_heading
                || is_listed
                || is_padded
                || is_set_off(&written, block.first_line(source)))
        {
            uses.entry(written.family()).or_default().push(written);
        }
    }
    uses.retain(|family, ids| !vocabulary.id_words.not_ids.contains(family) && counts_up(ids));
    vocabulary.with_families(uses.into_keys())
}

/// Whether these look like a numbering: one is padded with zeros or is `X-1`, or two are neighbours.
fn counts_up(ids: &[Written]) -> bool {
    let numbers: BTreeSet<_> = ids.iter().filter_map(|it| it.id().numbers.pop()).collect();
    let is_first = |it: &Written| {
        (it.number.starts_with('0') && it.number.len() > 1)
            || (it.prefix.ends_with('-') && it.id().numbers.iter().all(|n| *n == 1))
    };
    ids.iter().any(is_first) || numbers.iter().any(|number| numbers.contains(&(number + 1)))
}
