//! Finds the families of ids that a document uses, beyond the listed ones: `RF`, `ФТ`, `AUTH-FR`.
//!
//! `UTF-8` has the form of an id too. What tells them apart is use: a family's ids open items,
//! headings or rows, and count up.

use std::collections::{BTreeMap, BTreeSet};

use super::blocks::{Block, Shape};
use super::definition::{Grammar, is_set_off, opening_text};
use crate::id::Written;
use crate::review::id::IdSyntax;
use crate::review::item::Kind;
use crate::review::vocabulary::Vocabulary;

/// The listed families, and those with which this requirements document numbers its items.
pub fn of_requirements(
    blocks: &[Block],
    source: &str,
    grammar: &Grammar,
    vocabulary: &Vocabulary,
) -> IdSyntax {
    let mut uses: BTreeMap<&str, Vec<Written>> = BTreeMap::new();
    let (mut has_requirements, mut keywords) = (false, BTreeSet::new());
    for block in blocks
        .iter()
        .filter(|it| !matches!(it.shape, Shape::Code | Shape::Other) && !it.aside)
    {
        let text = opening_text(block);
        let is_heading = matches!(block.shape, Shape::Heading(_));
        let titled = is_heading.then(|| grammar.titled(text)).flatten();
        let known = vocabulary.ids.opening(text).map(|it| it.kind);
        has_requirements |= known.or(titled.map(|it| it.kind)) == Some(Kind::Requirement);
        let Some(written) = Written::in_any_case(text).filter(|_| known.is_none()) else {
            continue;
        };
        // In a script without capitals, a translated `Requirement 2` or `Phase 2` has this form.
        if is_heading && is_word(&written) {
            keywords.insert(written.spelling());
            continue;
        }
        let is_listed = written.prefix.ends_with('-') && matches!(block.shape, Shape::Item(_));
        let is_padded = written.number.starts_with("00");
        if is_heading
            || (is_listed && is_in_capitals(&written))
            || is_padded
            || is_set_off(&written, block.first_line(source))
        {
            uses.entry(written.spelling()).or_default().push(written);
        }
    }
    let words = &vocabulary.id_words;
    let is_named = |it: &Written| {
        let mut endings = words.requirement_words.iter();
        endings.any(|word| it.spelling().ends_with(word))
    };
    uses.retain(|spelling, ids| {
        !keywords.contains(spelling)
            && !words.not_ids.contains(&ids[0].family())
            && (is_named(&ids[0]) || counts_up(ids))
    });
    has_requirements |= uses.values().any(|ids| is_in_capitals(&ids[0]));
    // `node-1` and `步骤1` number other things, unless the document has no other requirements.
    uses.retain(|_, ids| {
        let first = &ids[0];
        let starts_anew = || BTreeSet::from_iter(ids.iter().map(Written::id)).len() < ids.len();
        is_in_capitals(first)
            || is_named(first)
            || vocabulary.ids.kind(&first.family()).is_some()
            || !(has_requirements || (is_word(first) && starts_anew()))
    });
    vocabulary.with_families(uses.into_keys().map(str::to_owned))
}

/// Whether the number follows a word at once, in a script without capitals.
fn is_word(id: &Written) -> bool {
    !id.has_hyphen() && !id.prefix.contains(char::is_uppercase)
}

fn is_in_capitals(id: &Written) -> bool {
    !is_word(id) && !id.prefix.contains(char::is_lowercase)
}

/// Whether these look like a numbering: one is padded with zeros or is `X-1`, or two are neighbours.
fn counts_up(ids: &[Written]) -> bool {
    let numbers: BTreeSet<_> = ids.iter().filter_map(|it| it.id().numbers.pop()).collect();
    let is_first = |it: &Written| {
        (it.number.starts_with('0') && it.number.len() > 1)
            || (it.prefix.ends_with(['-', '－']) && it.id().numbers.iter().all(|n| *n == 1))
    };
    ids.iter().any(is_first) || numbers.iter().any(|number| numbers.contains(&(number + 1)))
}
