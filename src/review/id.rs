//! The ways in which a document cites ids, and the families that count as ids in it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::item::Kind;
pub use crate::id::Id;
use crate::id::{self, Written};

/// What joins the two ends of a range.
const THROUGH: [&str; 11] = [
    "through", "thru", "to", "...", "..", "-", "–", "—", "…", "~", "〜",
];

/// What stands between the ids of a list.
const LIST_MARKS: [char; 7] = [' ', ',', ';', '/', '&', '+', '、'];

/// An id as it stands in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub id: Id,
    pub written: String,
    /// This id ends a range that the mention before it starts.
    pub ends_range: bool,
    /// It stands where ids are cited, not in a sentence, which may speak of another spec.
    pub cited: bool,
    /// Cited after a label, as in `Requirements: FR-1`.
    pub labelled: bool,
}

/// An id that opens a block, and the words after it.
pub struct Opening<'t> {
    pub id: Id,
    pub kind: Kind,
    pub written: &'t str,
    pub rest: &'t str,
}

/// The words that stand before plain numbers which cite requirements, as in `Requirements: 2.3`.
pub struct Label(Vec<String>);

impl Label {
    /// Kiro's keyword, and the word in `name`, which is a numbered requirement's.
    pub fn new(name: Option<&str>) -> Self {
        let own = name
            .unwrap_or_default()
            .trim_end_matches(|c: char| !c.is_alphabetic());
        let mut words = vec!["Requirement".to_owned(), "requirement".to_owned()];
        if !own.is_empty() && !words.iter().any(|word| word == own) {
            words.push(own.to_owned());
        }
        Self(words)
    }

    /// What follows the label with which `text` starts: its word, a plural's ending and a colon.
    fn strip<'t>(&self, text: &'t str) -> Option<&'t str> {
        let mut rest = self
            .0
            .iter()
            .find_map(|word| text.strip_prefix(word.as_str()))?;
        for _ in 0..2 {
            rest = rest
                .strip_prefix(|c: char| c.is_ascii_lowercase())
                .unwrap_or(rest);
        }
        let rest = after_space(rest);
        let rest = after_space(rest.strip_prefix([':', '：']).unwrap_or(rest));
        let again = ["Requirement ", "requirement "]
            .iter()
            .find_map(|word| rest.strip_prefix(word));
        Some(again.unwrap_or(rest))
    }

    /// Every label in `text`, in order.
    fn find_all(&self, text: &str) -> Vec<Range<usize>> {
        let starts = self
            .0
            .iter()
            .flat_map(|word| text.match_indices(word.as_str()));
        let labels =
            starts.filter_map(|(at, _)| Some(at..text.len() - self.strip(&text[at..])?.len()));
        let mut labels: Vec<_> = labels.collect();
        labels.sort_by_key(|label| label.start);
        labels
    }
}

/// The families whose ids are read, each with the kind of item that it names.
#[derive(Clone)]
pub struct IdSyntax {
    /// These also count with more words after them, as in `FR-AUTH-1`.
    listed: Vec<(String, Kind)>,
    /// Those that one spec was seen to use, as it spells them.
    own: BTreeMap<String, Kind>,
    /// One of those has small letters. Only then must every word of a text be looked at.
    has_small_letters: bool,
}

impl IdSyntax {
    pub fn new(listed: Vec<(String, Kind)>) -> Self {
        Self {
            listed,
            own: BTreeMap::new(),
            has_small_letters: false,
        }
    }

    /// With these families too. One that holds a listed word, as `AUTH-AC` does, is of its kind.
    pub fn with(
        &self,
        families: impl Iterator<Item = String>,
        kinds: &BTreeMap<String, Kind>,
    ) -> Self {
        let own = families.map(|family| {
            let kind = id::family_of(&family)
                .split(['-', '_'])
                .find_map(|word| self.kind(word).or(kinds.get(word).copied()));
            (family, kind.unwrap_or(Kind::Requirement))
        });
        let own = BTreeMap::from_iter(own);
        Self {
            listed: self.listed.clone(),
            has_small_letters: own.keys().any(|name| name.contains(char::is_lowercase)),
            own,
        }
    }

    /// The kind of item that ids with this prefix name, if they are read.
    pub fn kind(&self, prefix: &str) -> Option<Kind> {
        let is_listed = |name: &str| {
            prefix
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '_']))
        };
        let listed = self.listed.iter().find(|(name, _)| is_listed(name));
        let own = || self.own.get(prefix).copied();
        listed.map(|(_, kind)| *kind).or_else(own)
    }

    /// The id with which `text` starts.
    pub fn opening<'t>(&self, text: &'t str) -> Option<Opening<'t>> {
        let written = match self.has_small_letters {
            true => Written::in_any_case(text)?,
            false => Written::at_start(text)?,
        };
        Some(Opening {
            kind: self.kind(written.spelling())?,
            id: written.id(),
            written: written.whole,
            rest: written.rest,
        })
    }

    /// The id that `text` starts with in a form that [`Self::opening`] does not take: `FR 2:`.
    pub fn opening_askew(&self, text: &str) -> Option<Id> {
        let listed = self.listed.iter().map(|(name, _)| name);
        // One letter and a number is too common for that.
        let own = self.own.keys().filter(|name| name.len() > 1);
        listed.chain(own).find_map(|name| {
            let (start, rest) = text.split_at_checked(name.len())?;
            let rest = start.eq_ignore_ascii_case(name).then_some(rest)?;
            let number = rest.trim_start_matches([' ', '_', '-', '.', '#', '–', '—', '‑']);
            let (digits, after) = id::number(number)?;
            let labels = after.starts_with(':') || !rest.starts_with(' ');
            labels.then(|| Id::new(name, digits))
        })
    }

    /// The ids in `text`. Plain numbers count only after `label`, the word for a requirement.
    pub fn mentions(&self, text: &str, label: Option<&Label>) -> Vec<Mention> {
        let mut mentions = Vec::new();
        if !text.bytes().any(|byte| byte.is_ascii_digit()) {
            return mentions;
        }
        let (mut end, mut in_word) = (0, false);
        for (at, c) in text.char_indices() {
            let may_start = at >= end
                && !in_word
                && c.is_alphanumeric()
                && (self.has_small_letters || !c.is_lowercase());
            in_word = c.is_ascii_digit() || c.is_lowercase() || c.is_uppercase() || c == '_';
            if may_start && self.opening(&text[at..]).is_some() {
                end = self.list(text, at..at, None, &mut mentions);
            }
        }
        let mut end = 0;
        for found in label.map(|label| label.find_all(text)).unwrap_or_default() {
            if found.start >= end {
                end = self.list(text, found, label, &mut mentions);
            }
        }
        mentions
    }

    /// Reads the list of ids that follows `lead`, and gives the offset of its end.
    fn list(
        &self,
        text: &str,
        lead: Range<usize>,
        label: Option<&Label>,
        mentions: &mut Vec<Mention>,
    ) -> usize {
        let (first, start) = (mentions.len(), lead.start);
        let (mut end, mut next) = (lead.end, lead.end);
        let mut ends_range = false;
        loop {
            // After `AC-1.1/` or `AC-1.1 to `, a plain number is of the same family.
            let family = match (label, mentions[first..].last()) {
                (Some(_), _) => Some(String::new()),
                (None, Some(last)) if ends_range || &text[end..next] == "/" => {
                    Some(last.id.family.clone())
                }
                (None, _) => None,
            };
            let Some((id, written)) = self.id_at(&text[next..], family.as_deref(), label.is_none())
            else {
                break;
            };
            let is_short = ends_range && written.starts_with(|c: char| c.is_ascii_digit());
            let id = match mentions.last().filter(|_| is_short) {
                Some(start) => id.after(&start.id),
                None => id,
            };
            end = next + written.len();
            mentions.push(Mention {
                id,
                written: written.to_owned(),
                ends_range,
                cited: false,
                labelled: false,
            });
            let through = THROUGH
                .iter()
                .find_map(|word| after_space(&text[end..]).strip_prefix(word));
            ends_range = through.is_some();
            let rest = match through {
                Some(rest) => after_space(rest),
                None => text[end..]
                    .trim_start_matches(LIST_MARKS)
                    .trim_start_matches("and "),
            };
            let rest = label.and_then(|label| label.strip(rest)).unwrap_or(rest);
            next = text.len() - rest.len();
        }
        let (cited, labelled) = standing(&text[..lead.start], &text[lead], &text[end..]);
        for mention in &mut mentions[first..] {
            (mention.cited, mention.labelled) = (cited, cited && labelled);
        }
        end.max(text.ceil_char_boundary(start + 1))
    }

    fn id_at<'t>(&self, text: &'t str, family: Option<&str>, named: bool) -> Option<(Id, &'t str)> {
        if let Some(opening) = self.opening(text).filter(|_| named) {
            return Some((opening.id, opening.written));
        }
        let (number, _) = id::number(text)?;
        Some((Id::new(family?, number), number))
    }
}

fn after_space(text: &str) -> &str {
    text.strip_prefix(' ').unwrap_or(text)
}

/// Whether a list of ids is cited, and whether it has a label. Told by punctuation alone, so that
/// it holds in any language: the list follows a colon, or fills a bracket or a table cell.
fn standing(before: &str, label: &str, after: &str) -> (bool, bool) {
    let (before, after) = (before.trim_end(), after.trim_start());
    let closed = after.is_empty() || after.starts_with([')', ']', '|', '）', '.', '。']);
    let labelled = before.ends_with([':', '：']) || label.contains([':', '：']);
    let cited = if labelled {
        // A plain number may be a quantity, as in `memory requirements: 512 MB`.
        closed
            || label.is_empty()
            || (after.starts_with(['(', '/', ',']) && !label.starts_with(char::is_lowercase))
    } else {
        closed && before.ends_with(['(', '[', '|', '（'])
    };
    (cited, labelled)
}

impl Mention {
    /// `AC-1.1-1.3` read as a range. It is one id where the requirements define it so.
    pub fn as_range(&self) -> Option<(Id, Id)> {
        let (first, last) = self.written.rsplit_once('-')?;
        let start = first
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
            .len();
        let first = Id::new(&self.id.family, &first[start..]);
        let last = Id::new(&self.id.family, last).after(&first);
        (!first.numbers.is_empty()).then_some((first, last))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mentions(text: &str) -> String {
        let families = ["FR", "NFR", "AC", "US"].map(|name| (name.to_owned(), Kind::Requirement));
        let syntax = IdSyntax::new(families.into());
        let found = syntax.mentions(text, Some(&Label::new(None)));
        let show = |m: &Mention| {
            let numbers: Vec<_> = m.id.numbers.iter().map(u32::to_string).collect();
            let (range, cited) = (
                if m.ends_range { ".." } else { "" },
                if m.cited { "!" } else { "" },
            );
            format!("{range}{}{}{cited}", m.id.family, numbers.join("."))
        };
        found.iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn citations_are_told_from_mentions_by_punctuation() {
        for (text, expected) in [
            ("Requirements: FR-001, NFR-2", "FR1! NFR2!"),
            ("Anforderungen: AC-1.1 through AC-2.3", "AC1.1! ..AC2.3!"),
            ("[P] [US2] Export (FR-3 and FR-4)", "US2! FR3! FR4!"),
            ("Check AC-1.1/1.2 as spec 6 says of FR-9", "AC1.1 AC1.2 FR9"),
            ("Validates: Requirements 2.3, 4", "2.3! 4!"),
            ("Requirements: Requirement 2, Requirement 3.1", "2! 3.1!"),
            ("(FR-011-201..210)", "FR11.201! ..FR11.210!"),
            ("Memory requirements: 512 MB", "512"),
            ("USB3, UTF-8 and FRESH-1", ""),
        ] {
            assert_eq!(mentions(text), expected, "{text}");
        }
    }

    #[test]
    fn a_dash_between_numbers_may_be_a_range() {
        let range = |written: &str| {
            let id = Id::new("AC", "1");
            let mention = Mention {
                id,
                written: written.to_owned(),
                ends_range: false,
                cited: true,
                labelled: true,
            };
            mention
                .as_range()
                .map(|(first, last)| (first.numbers, last.numbers))
        };
        assert_eq!(range("AC-1.1-1.3"), Some((vec![1, 1], vec![1, 3])));
        assert_eq!(range("2.1-4"), Some((vec![2, 1], vec![2, 4])));
        assert_eq!(range("AC-1.1"), None);
    }
}
