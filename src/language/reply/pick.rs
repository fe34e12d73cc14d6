//! Reads a reply as a pick: an option's letter, number or label, or a yes or a no.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::clause::{BREAK, plain};
use super::spelling::is_slip;
use super::{Expects, Menu};
use super::{Patterns, ReadAs, Replies, Reply};

/// A label may hold breaks of its own, so this many are tried as the end of the pick.
const MAX_CUTS: usize = 3;

static REASON: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u) (because|since|but|cause|as it|as we|as long as) ")
        .expect("a valid pattern")
});

/// What follows "A" or "1" where that opens a list: "A, B and C", "A, or else", "1. this 2. that".
static LIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^or |^(and )?[a-d1-4]($|,| (and|or) )| [b2][.)] ").expect("a valid pattern")
});

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Picks {
    before: Vec<String>,
    after: Vec<String>,
    ordinals: Vec<String>,
    last: String,
    no_words: Vec<String>,
    yes: Patterns,
    agree: Patterns,
    no: Patterns,
    disagree: Patterns,
    none: Patterns,
    other: Patterns,
}

/// One way to find the option that a name stands for.
type Lookup<'a> = &'a dyn Fn(&str) -> Option<usize>;

/// The reply whole, then cut at each of its first breaks into a plain pick and its reason.
fn cuts(typed: &str) -> impl Iterator<Item = (String, &str)> {
    let breaks = BREAK.find_iter(typed).take(MAX_CUTS);
    let mut cuts: Vec<_> = breaks
        .map(|cut| (cut.start(), cut.end()))
        .chain(REASON.find(typed).map(|cut| (cut.start(), cut.start())))
        .collect();
    cuts.sort_unstable();
    cuts.insert(0, (typed.len(), typed.len()));
    cuts.into_iter().map(|(end, from)| {
        let reason = typed[from..].trim();
        let unbracketed = reason
            .strip_suffix(')')
            .filter(|_| typed[..from].ends_with('('));
        (plain(&typed[..end]), unbracketed.unwrap_or(reason))
    })
}

fn number(word: &str) -> Option<usize> {
    let is_digits = word.starts_with(|c: char| c.is_ascii_digit());
    word.replace(',', "").parse().ok().filter(|_| is_digits)
}

/// Whether the words are the label's, but for slips, plurals and a closing "it".
fn resembles(text: &str, label: &str) -> bool {
    let [text, label] = [text, label].map(|words| words.trim_end_matches(" it"));
    let alike = |(typed, word): (&str, &str)| {
        let is_plural =
            |one: &str, many: &str| one.len() > 4 && many.strip_suffix('s') == Some(one);
        typed == word || is_slip(typed, word) || is_plural(typed, word) || is_plural(word, typed)
    };
    text.split(' ').count() == label.split(' ').count()
        && text.split(' ').zip(label.split(' ')).all(alike)
}

impl Replies {
    pub(super) fn by_label_or_key(&self, typed: &str, menu: &Menu) -> Option<Reply> {
        // "No, B" and "not sure, B I guess" both pick B.
        let after_doubt = BREAK.find(typed).filter(|cut| {
            self.position(&plain(&typed[cut.end()..]), menu).is_some()
                && self.read(&typed[..cut.start()], menu) == Reply::Unknown
        });
        let rest = after_doubt.map_or(self.filler.after_asides(typed), |cut| &typed[cut.end()..]);
        let mut cuts = cuts(typed).chain(cuts(rest));
        cuts.find_map(|(pick, reason)| {
            let position = self.position(&pick, menu)?;
            let is_range =
                number(&pick).is_some() && reason.starts_with(|c: char| c.is_ascii_digit());
            let is_other = position == menu.labels.len();
            if is_other {
                let words = Some(reason).filter(|words| !self.filler.is_aside(&plain(words)));
                return (!is_range).then(|| Reply::Other(words.map(str::to_owned)));
            }
            (!is_range && !LIST.is_match(reason)).then(|| self.picked(position, reason))
        })
    }

    /// A pick with the words after it. "B, but what does it mean?" is not yet a pick.
    fn picked(&self, position: usize, reason: &str) -> Reply {
        if self.says_no_more(reason) {
            return Reply::Pick(position, None);
        }
        match self.instruction(reason) {
            Some(asked)
                if reason.ends_with('?')
                    && matches!(asked.read_as(), ReadAs::Clarify | ReadAs::Research) =>
            {
                asked
            }
            _ => Reply::Pick(position, Some(reason.to_owned())),
        }
    }

    /// Whether the words after a pick only repeat it, or are polite.
    fn says_no_more(&self, words: &str) -> bool {
        BREAK.split(words).map(plain).all(|clause| {
            self.filler.is_aside(&clause)
                || self.is(&self.pick.yes, &clause)
                || self.is(&self.pick.agree, &clause)
        })
    }

    fn is(&self, patterns: &Patterns, text: &str) -> bool {
        self.filler
            .forms(text)
            .into_iter()
            .any(|form| patterns.matches(form))
    }

    /// The option that a plain text names. Other comes after the choices.
    fn position(&self, text: &str, menu: &Menu) -> Option<usize> {
        let options = menu.labels.iter().map(String::as_str).chain([Menu::OTHER]);
        let labels: Vec<_> = options.map(plain).collect();
        let by_label = |name: &str| labels.iter().position(|label| label == name);
        let by_letter = |name: &str| ('a'..='d').position(|key| name.chars().eq([key]));
        let by_number = |name: &str| {
            // The recap's numbers are its items'.
            let named = number(name).filter(|_| menu.expects != Expects::Amendment)?;
            let has_value = |label: &String| label.split(' ').find_map(number) == Some(named);
            labels.iter().position(has_value).or(named.checked_sub(1))
        };
        let by_ordinal = |name: &str| {
            let name = name.trim_end_matches(" one").trim_end_matches(" option");
            let mut ordinals = self.pick.ordinals.iter().take(menu.labels.len());
            ordinals
                .position(|ordinal| ordinal == name)
                .or(menu
                    .labels
                    .len()
                    .checked_sub(1)
                    .filter(|_| name == self.pick.last))
                .filter(|_| menu.expects != Expects::Amendment)
        };
        let by_likeness = |name: &str| {
            let mut choices = labels.iter().take(menu.labels.len());
            choices.position(|label| resembles(name, label))
        };
        let ways: [Lookup; 5] = [&by_label, &by_letter, &by_number, &by_ordinal, &by_likeness];
        let names = self
            .filler
            .forms_within(text, &self.pick.before, &self.pick.after);
        ways.into_iter()
            .find_map(|way| {
                names
                    .iter()
                    .filter(|name| !name.is_empty())
                    .find_map(|name| way(name))
            })
            .filter(|&position| position < labels.len())
    }

    pub(super) fn by_yes_or_no(&self, typed: &str, menu: &Menu) -> Option<Reply> {
        let opening = |is_wanted: &dyn Fn(&str) -> bool| {
            let mut labels = menu.labels.iter().map(|label| plain(label));
            labels.position(|label| label.split(' ').next().is_some_and(is_wanted))
        };
        let says_yes = opening(&|word| word == "yes");
        let says_no = opening(&|word| self.pick.no_words.iter().any(|no| no == word));
        let recommended = menu.recommends.then_some(0);
        cuts(typed).find_map(|(pick, reason)| {
            let is = |patterns| self.is(patterns, &pick);
            let is_bare = self.says_no_more(reason);
            let accept = |position: Option<usize>| match position {
                Some(position) => Some(self.picked(position, reason)),
                None => is_bare.then_some(Reply::NotOnOffer),
            };
            let refusal = says_no.map(|position| Reply::Pick(position, None));
            if is(&self.pick.yes) {
                accept(says_yes.or(recommended))
            } else if is(&self.pick.agree) {
                accept(recommended)
            } else if !is_bare {
                None
            } else if is(&self.pick.no) {
                refusal.or(Some(Reply::Decline))
            } else if is(&self.pick.disagree) {
                Some(Reply::Decline)
            } else if is(&self.pick.other) {
                Some(Reply::Other(None))
            } else {
                refusal.filter(|_| is(&self.pick.none))
            }
        })
    }

    /// A yes, a no or a letter, typed by habit where a sentence is asked for.
    pub(super) fn is_bare_word(&self, typed: &str) -> bool {
        let (text, pick) = (plain(typed), &self.pick);
        let is_letter = matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic());
        is_letter
            || [&pick.yes, &pick.agree, &pick.no]
                .into_iter()
                .any(|patterns| self.is(patterns, &text))
    }

    /// "Nothing", and the like.
    pub fn is_none(&self, typed: &str) -> bool {
        self.is(&self.pick.none, &plain(typed))
    }

    /// A lone letter or number, where options are on offer and it is none of them.
    pub(super) fn stray(&self, typed: &str, menu: &Menu) -> Option<Reply> {
        let text = plain(typed);
        let names = self.filler.forms_within(&text, &self.pick.before, &[]);
        let is_letter =
            |name: &str| matches!(name.as_bytes(), [letter] if letter.is_ascii_alphabetic());
        let is_digits =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
        let is_lone = names
            .last()
            .is_some_and(|name| is_letter(name) || is_digits(name));
        (is_lone && !menu.takes_plain_line()).then_some(Reply::NotOnOffer)
    }
}
