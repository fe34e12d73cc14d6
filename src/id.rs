//! The one reader of ids such as `FR-001`, `RF-2a`, `AC-1.2` and `T012`, in any script.
//!
//! It knows their form alone. Whether a word of this form is an id, and not `UTF-8`, depends on how
//! a document uses it, which `review` decides. Ids are compared by value, so `FR-001` is `FR-1`.

use unicode_normalization::UnicodeNormalization;

/// What joins the words of a prefix, and the prefix to its number.
const HYPHENS: [char; 3] = ['-', '_', '－'];

const MAX_DIGITS: usize = 6;
const MAX_NUMBERS: usize = 5;
const MAX_SUFFIX_LETTERS: usize = 12;

/// No id is longer, so no search reads further.
const MAX_BYTES: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    /// `FR`, `FR-AUTH`, or empty for a plain number such as `2.3`.
    pub family: String,
    pub numbers: Vec<u32>,
    /// The letters after the number, in lower case.
    suffix: String,
}

/// An id at the start of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written<'t> {
    /// With the hyphen after it, if there is one.
    pub prefix: &'t str,
    /// With its suffix.
    pub number: &'t str,
    pub whole: &'t str,
    pub rest: &'t str,
}

impl Id {
    /// `number` is digits joined by dots or dashes, perhaps with letters after them.
    pub fn new(family: &str, number: &str) -> Self {
        let digits = number.split(|c: char| !c.is_ascii_digit());
        let suffix = &number[number.trim_end_matches(char::is_alphabetic).len()..];
        Self {
            family: family_of(family),
            numbers: digits.filter_map(|part| part.parse().ok()).collect(),
            suffix: suffix.to_lowercase(),
        }
    }

    /// Whether `other` is this id or a part of it, as `FR-5a` and `FR-5.1` are of `FR-5`.
    pub fn includes(&self, other: &Self) -> bool {
        self.family == other.family
            && other.numbers.starts_with(&self.numbers)
            && (self.suffix.is_empty() || self == other)
    }

    /// As the end of a range: `2.1 to 4` is short for `2.1 to 2.4`.
    pub fn after(mut self, first: &Self) -> Self {
        let shared = first.numbers.len().saturating_sub(self.numbers.len());
        self.numbers
            .splice(..0, first.numbers[..shared].iter().copied());
        self
    }

    /// The id that this one is a part of.
    pub fn whole(&self) -> Option<Self> {
        let mut whole = self.clone();
        if std::mem::take(&mut whole.suffix).is_empty() {
            whole.numbers.pop();
        }
        (!whole.numbers.is_empty()).then_some(whole)
    }
}

impl<'t> Written<'t> {
    /// The id with which `text` starts: words in capitals joined by hyphens, a number, and perhaps
    /// a suffix. A spec's number may stand before it all, as in `004-FR-1`.
    pub fn at_start(text: &'t str) -> Option<Self> {
        Self::read(text, is_capital)
    }

    /// Also takes `Req-1` and `fr-1`. Many a plain word has that form, so it needs more evidence.
    pub fn in_any_case(text: &'t str) -> Option<Self> {
        Self::at_start(text)
            .or_else(|| Self::read(text, char::is_alphabetic).filter(Self::has_hyphen))
    }

    fn read(text: &'t str, is_letter: impl Fn(char) -> bool + Copy) -> Option<Self> {
        let head = &text[..text.floor_char_boundary(MAX_BYTES)];
        let mut at = match digits(head) {
            0 => 0,
            digits => digits + head[digits..].starts_with('-').then_some(1)?,
        };
        loop {
            let rest = &head[at..];
            let letters = run(rest, is_letter);
            let word = run(rest, |c| is_letter(c) || c.is_ascii_digit());
            if letters == 0 {
                return None;
            }
            if rest[letters..].starts_with('.') {
                at += letters + 1;
                break;
            }
            // `A11Y-1` has digits inside its word, and `FR-A1` has its number there.
            let hyphen = rest[word..].strip_prefix(HYPHENS);
            let Some(after) = hyphen.filter(|_| rest[..word].ends_with(is_letter)) else {
                at += letters;
                break;
            };
            at = head.len() - after.len();
            if digits(&head[at..]) > 0 {
                break;
            }
        }
        let (number, _) = number(&head[at..])?;
        let end = at + number.len();
        let end = end + suffix(&head[end..]);
        Some(Self {
            prefix: &text[..at],
            number: &text[at..end],
            whole: &text[..end],
            rest: &text[end..],
        })
    }

    pub fn has_hyphen(&self) -> bool {
        self.prefix.ends_with(HYPHENS)
    }

    /// Its family as it is written here.
    pub fn spelling(&self) -> &'t str {
        without_joint(self.prefix)
    }

    pub fn family(&self) -> String {
        family_of(self.prefix)
    }

    pub fn id(&self) -> Id {
        Id::new(self.prefix, self.number)
    }
}

/// Whether two words are one id, however each is written.
pub fn are_same(one: &str, other: &str) -> bool {
    let value = |word| {
        Written::at_start(word)
            .filter(|it| it.rest.is_empty())
            .map(|it| it.id())
    };
    one == other || value(one).is_some_and(|id| value(other) == Some(id))
}

/// The plain number with which `text` starts, such as `2`, `2.3` or `2.3a`, and the rest.
pub fn number(text: &str) -> Option<(&str, &str)> {
    let (mut at, mut found) = (0, None);
    for _ in 0..MAX_NUMBERS {
        let length = digits(&text[at..]);
        if !(1..=MAX_DIGITS).contains(&length) {
            break;
        }
        at += length;
        let end = at
            + text[at..]
                .chars()
                .next()
                .filter(|c| is_cased(*c))
                .map_or(0, char::len_utf8);
        if ends_word(&text[end..]) || suffix(&text[end..]) > 0 {
            found = Some(end);
        }
        if !text[at..].starts_with(['.', '-']) {
            break;
        }
        at += 1;
    }
    Some(text.split_at(found?))
}

/// The length of a suffix such as `-A`, `.b` or `-bis`. `-FR-3` is the other end of a range.
fn suffix(text: &str) -> usize {
    let Some(rest) = text.strip_prefix(['-', '_', '.']) else {
        return 0;
    };
    let (word, after) = rest.split_at(run(rest, is_cased));
    let most = if text.starts_with('.') {
        1
    } else {
        MAX_SUFFIX_LETTERS
    };
    let is_suffix =
        (1..=most).contains(&word.chars().count()) && ends_word(after) && !after.starts_with('-');
    if is_suffix { 1 + word.len() } else { 0 }
}

fn without_joint(prefix: &str) -> &str {
    prefix.trim_end_matches(|c| c == '.' || HYPHENS.contains(&c))
}

/// `fr` and the full-width `ＦＲ` are both `FR`.
pub fn family_of(prefix: &str) -> String {
    match without_joint(prefix) {
        ascii if ascii.is_ascii() => ascii.to_ascii_uppercase(),
        other => other.nfkc().collect::<String>().to_uppercase(),
    }
}

/// Scripts without capitals count too.
fn is_capital(c: char) -> bool {
    c.is_alphabetic() && !c.is_lowercase()
}

fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

/// Chinese and Japanese put no space after an id.
fn ends_word(rest: &str) -> bool {
    !rest.starts_with(|c: char| is_cased(c) || c.is_ascii_digit() || c == '_')
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_read_in_any_script_with_its_prefix_and_suffix() {
        for (text, expected) in [
            ("FR-001: text", Some(("FR", "FR-001"))),
            ("T012 text", Some(("T", "T012"))),
            ("FR-A11Y-2.1.", Some(("FR-A11Y", "FR-A11Y-2.1"))),
            ("FR-A1", Some(("FR-A", "FR-A1"))),
            ("004-RF_07b,", Some(("004-RF", "004-RF_07b"))),
            ("FR-1B", Some(("FR", "FR-1B"))),
            ("FR-1-bis", Some(("FR", "FR-1-bis"))),
            ("FR-1_mobile:", Some(("FR", "FR-1_mobile"))),
            ("R.2.1", Some(("R", "R.2.1"))),
            ("FR-1-FR-3", Some(("FR", "FR-1"))),
            ("ФТ-3а", Some(("ФТ", "ФТ-3а"))),
            ("要件-3を見る", Some(("要件", "要件-3"))),
            ("Fr-1", None),
            ("2024-01-02", None),
            ("E2E tests", Some(("E", "E2E"))),
            ("FR-1st", None),
        ] {
            let found = Written::at_start(text).map(|it| (it.family(), it.whole));
            assert_eq!(
                found,
                expected.map(|(family, whole)| (family.to_owned(), whole)),
                "{text}"
            );
        }
    }

    #[test]
    fn ids_are_compared_by_value() {
        let id = |text| Written::at_start(text).unwrap().id();
        assert_eq!(id("FR-001a"), id("FR1-A"));
        assert!(are_same("FR-001", "FR-1") && are_same("1.1", "1.1") && !are_same("1.1", "1.2"));
        assert_ne!(id("FR-1a"), id("FR-1b"));
        assert!(id("FR-1").includes(&id("FR-1.2")) && !id("FR-1a").includes(&id("FR-1")));
    }
}
