//! Requirement ids, and the ways in which a document cites them.
//!
//! Ids are compared by value, so `FR-001` is `FR-1` and `[US2]` is `User Story 2`.

use std::ops::Range;

use regex::Regex;

use super::item::Kind;
use crate::error::{Error, Result};

/// What joins the two ends of a range.
const THROUGH: &str = r"^ ?(?:through|thru|to|\.{2,3}|[-–—…~〜]) ?";

const LABEL_END: &str = " ?[:：]? ?(?:[Rr]equirement )?";

/// What stands between the ids of a list.
const LIST_MARKS: [char; 7] = [' ', ',', ';', '/', '&', '+', '、'];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    /// `FR`, `FR-AUTH`, or empty for a plain number such as `2.3`.
    pub family: String,
    pub numbers: Vec<u32>,
    suffix: Option<char>,
}

impl Id {
    /// `number` is digits joined by dots or dashes, perhaps with a last letter.
    pub fn new(family: &str, number: &str) -> Self {
        let digits = number.split(|c: char| !c.is_ascii_digit());
        Self {
            family: family.trim_end_matches('-').to_uppercase(),
            numbers: digits.filter_map(|part| part.parse().ok()).collect(),
            suffix: number.chars().last().filter(char::is_ascii_lowercase),
        }
    }

    /// Whether `other` is this id or a part of it, as `FR-5a` and `FR-5.1` are of `FR-5`.
    pub fn includes(&self, other: &Self) -> bool {
        self.family == other.family
            && other.numbers.starts_with(&self.numbers)
            && (self.suffix.is_none() || self == other)
    }

    /// As the end of a range: `2.1 to 4` is short for `2.1 to 2.4`.
    fn after(mut self, first: &Self) -> Self {
        let shared = first.numbers.len().saturating_sub(self.numbers.len());
        self.numbers
            .splice(..0, first.numbers[..shared].iter().copied());
        self
    }

    /// The id that this one is a part of.
    pub fn whole(&self) -> Option<Self> {
        let mut whole = self.clone();
        if whole.suffix.take().is_none() {
            whole.numbers.pop();
        }
        (!whole.numbers.is_empty()).then_some(whole)
    }
}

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

pub struct IdSyntax {
    families: Vec<(String, Kind)>,
    /// Groups: the family, any letters after it, the number.
    named: Regex,
    number: Regex,
    through: Regex,
    label: Regex,
}

impl IdSyntax {
    pub fn new(families: Vec<(String, Kind)>) -> Result<Self> {
        let names: Vec<_> = families
            .iter()
            .map(|(name, _)| regex::escape(name))
            .collect();
        let number = r"[0-9]{1,6}(?:[.-][0-9]{1,6}){0,4}[a-z]?(?-u:\b)";
        let named = format!(
            r"(?-u:\b)({})(-(?:[A-Z]{{1,12}}-?)?)?({number})",
            names.join("|")
        );
        let compile =
            |pattern: &str| Regex::new(pattern).map_err(|cause| Error::new(cause.to_string()));
        Ok(Self {
            families,
            named: compile(&named)?,
            number: compile(&format!("^{number}"))?,
            through: compile(THROUGH)?,
            label: compile(&format!("[Rr]equirements?{LABEL_END}"))?,
        })
    }

    /// The id with which `text` starts.
    pub fn opening<'t>(&self, text: &'t str) -> Option<Opening<'t>> {
        self.family_at(text)?;
        let found = self
            .named
            .captures(head(text))
            .filter(|found| found.get_match().start() == 0)?;
        let (written, rest) = text.split_at(found.get_match().end());
        let (_, kind) = self.families.iter().find(|(name, _)| *name == found[1])?;
        Some(Opening {
            id: id_of(&found),
            kind: *kind,
            written,
            rest,
        })
    }

    /// The id that `text` starts with in a form that [`Self::opening`] does not take: `FR 2:`.
    pub fn opening_askew(&self, text: &str) -> Option<Id> {
        self.families.iter().find_map(|(name, _)| {
            let (start, rest) = text.split_at_checked(name.len())?;
            let rest = start.eq_ignore_ascii_case(name).then_some(rest)?;
            let number = rest.trim_start_matches([' ', '_', '-', '.', '#', '–', '—', '‑']);
            let digits = self.number.find(head(number))?;
            let labels = number[digits.end()..].starts_with(':') || !rest.starts_with(' ');
            labels.then(|| Id::new(name, digits.as_str()))
        })
    }

    /// The plain number with which `text` starts, and the rest.
    pub fn number<'t>(&self, text: &'t str) -> Option<(&'t str, &'t str)> {
        Some(text.split_at(self.number.find(head(text))?.end()))
    }

    fn family_at(&self, text: &str) -> Option<&str> {
        let mut names = self.families.iter().map(|(name, _)| name.as_str());
        names.find(|name| text.starts_with(name))
    }

    /// What stands before plain numbers that cite requirements: Kiro's keyword, or the word in
    /// `name`, which is a numbered requirement's.
    pub fn label(&self, name: Option<&str>) -> Option<Regex> {
        let word = name
            .unwrap_or_default()
            .trim_end_matches(|c: char| !c.is_alphabetic());
        if word.is_empty() || word.eq_ignore_ascii_case("requirement") {
            return Some(self.label.clone());
        }
        Regex::new(&format!(
            "(?:[Rr]equirement|{})[a-z]{{0,2}}{LABEL_END}",
            regex::escape(word)
        ))
        .ok()
    }

    /// The ids in `text`. Plain numbers count only after `label`, the word for a requirement.
    pub fn mentions(&self, text: &str, label: Option<&Regex>) -> Vec<Mention> {
        let mut mentions = Vec::new();
        let mut at = 0;
        while let Some(found) = self.named.find_at(text, at) {
            at = self.list(text, found.start()..found.start(), None, &mut mentions);
        }
        let mut at = 0;
        while let Some(found) = label.and_then(|label| label.find_at(text, at)) {
            at = self.list(text, found.range(), label, &mut mentions);
        }
        mentions
    }

    /// Reads the list of ids that follows `lead`, and gives the offset of its end.
    fn list(
        &self,
        text: &str,
        lead: Range<usize>,
        label: Option<&Regex>,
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
            let through = self.through.find(&text[end..]);
            ends_range = through.is_some();
            let mut rest = match through {
                Some(through) => &text[end + through.end()..],
                None => text[end..]
                    .trim_start_matches(LIST_MARKS)
                    .trim_start_matches("and "),
            };
            if let Some(again) = label
                .and_then(|label| label.find(head(rest)))
                .filter(|again| again.start() == 0)
            {
                rest = &rest[again.end()..];
            }
            next = text.len() - rest.len();
        }
        let (cited, labelled) = standing(&text[..lead.start], &text[lead], &text[end..]);
        for mention in &mut mentions[first..] {
            (mention.cited, mention.labelled) = (cited, cited && labelled);
        }
        end.max(text.ceil_char_boundary(start + 1))
    }

    fn id_at<'t>(&self, text: &'t str, family: Option<&str>, named: bool) -> Option<(Id, &'t str)> {
        let text = head(text);
        if let Some(opening) = self.opening(text).filter(|_| named) {
            return Some((opening.id, opening.written));
        }
        let number = self.number.find(text)?.as_str();
        Some((Id::new(family?, number), number))
    }
}

/// Enough of `text` to hold one id or label, so that a failed search does not read all of it.
fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(80)]
}

fn id_of(found: &regex::Captures) -> Id {
    let letters = found.get(2).map_or("", |letters| letters.as_str());
    Id::new(&format!("{}{letters}", &found[1]), &found[3])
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
            .rfind(|c: char| !c.is_ascii_digit() && c != '.')
            .map_or(0, |at| at + 1);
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
        let syntax = IdSyntax::new(families.into()).unwrap();
        let found = syntax.mentions(text, syntax.label(None).as_ref());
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
