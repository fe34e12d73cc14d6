//! Reads a reply: a pick, a word addressed to the tool, or an answer in the user's own words.
//!
//! A reply controls the interview only if all of it does, once politeness is taken off. That is
//! what keeps "Skip invalid rows" an answer.

mod clause;
mod control;
mod menu;
mod patterns;
mod pick;
mod spelling;

use serde::{Deserialize, Serialize};

use super::selection::Selection;
use clause::Filler;
pub use clause::plain;
use control::Controls;
pub use menu::{Expects, Menu};
pub use patterns::Patterns;
use pick::Picks;
use spelling::Spelling;

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// One of the prompt's choices, by position, and the reason given.
    Pick(usize, Option<String>),
    /// Some of the prompt's items, by position, and the words that followed.
    Items(Vec<usize>, Option<String>),
    /// Other, and its words if they came with it.
    Other(Option<String>),
    /// Leaves the decision to the tool.
    Assume,
    Abort,
    Research(Option<String>),
    Unknown,
    Clarify,
    Skip,
    Finish,
    Back,
    Text(String),
    /// A lone letter or number, or a `yes`, that points at nothing.
    NotOnOffer,
    /// A bare `no`, where no option says no.
    Decline,
}

/// In order of precedence: of a reply that says several things, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReadAs {
    Option,
    Abort,
    Research,
    Unknown,
    Clarify,
    Skip,
    Finish,
    Back,
    Text,
}

impl Reply {
    pub fn read_as(&self) -> ReadAs {
        match self {
            Self::Pick(..) | Self::Items(..) | Self::Other(_) | Self::Assume => ReadAs::Option,
            Self::Abort => ReadAs::Abort,
            Self::Research(_) => ReadAs::Research,
            Self::Unknown => ReadAs::Unknown,
            Self::Clarify | Self::NotOnOffer | Self::Decline => ReadAs::Clarify,
            Self::Skip => ReadAs::Skip,
            Self::Finish => ReadAs::Finish,
            Self::Back => ReadAs::Back,
            Self::Text(_) => ReadAs::Text,
        }
    }
}

/// The contents of `words/replies.toml`, which explains each list.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replies {
    #[serde(rename = "format")]
    _format: u32,
    filler: Filler,
    spelling: Spelling,
    pick: Picks,
    control: Controls,
}

/// The words of a reply that stands in double quotes.
fn quoted(typed: &str) -> Option<&str> {
    let words = typed
        .strip_prefix(['"', '“', '＂'])?
        .strip_suffix(['"', '”', '＂'])?
        .trim();
    // In `"a" and "b"` the quotes are part of what is said.
    let whole = words.contains(['"', '”']);
    (!words.is_empty()).then_some(if whole { typed } else { words })
}

/// Whether the user asked to have the words taken as they stand.
pub fn is_quoted(typed: &str) -> bool {
    quoted(typed.trim()).is_some()
}

/// A reply's clauses, in plain characters.
pub fn clauses(typed: &str) -> impl Iterator<Item = String> {
    clause::BREAK.split(typed).map(plain)
}

/// Numbers at a list pick its items. Elsewhere, several options' numbers point at nothing.
fn by_numbers(typed: &str, menu: &Menu) -> Option<Reply> {
    if menu.items == 0 {
        let is_options = |at: &[usize]| at.len() > 1 && typed.contains([',', '&', '+']);
        let read = Selection::read(typed, menu.labels.len() + 1)?;
        let is_stray = matches!(read, Selection::Of(at, None) if is_options(&at));
        return (is_stray && !menu.takes_plain_line()).then_some(Reply::NotOnOffer);
    }
    match Selection::read(typed, menu.items)? {
        Selection::Of(picked, rest) => Some(Reply::Items(picked, rest)),
        Selection::OutOfRange => Some(Reply::NotOnOffer),
    }
}

impl Replies {
    pub fn read(&self, typed: &str, menu: &Menu) -> Reply {
        let typed = typed.trim();
        if let Some(words) = quoted(typed) {
            return Reply::Text(words.to_owned());
        }
        if typed
            .chars()
            .all(|c| "?？.…\"".contains(c) || c.is_whitespace())
        {
            return Reply::Clarify;
        }
        let is_label = menu.labels.iter().any(|it| it.eq_ignore_ascii_case(typed));
        if let Some(reply) = by_numbers(typed, menu).filter(|_| !is_label) {
            return reply;
        }
        if menu.expects != Expects::Answer && menu.is_joined_by(typed) {
            return Reply::NotOnOffer;
        }
        // Several lines were pasted, and a list that opens with "1." picks nothing.
        if typed.contains('\n') {
            return Reply::Text(typed.to_owned());
        }
        // A reason is stored, so it must not come from the corrected text.
        let corrected = || {
            self.as_spelt(&self.spelling.correct(typed)?, menu)
                .filter(|reply| !matches!(reply, Reply::Pick(_, Some(_)) | Reply::Other(Some(_))))
        };
        let reply = (self.as_spelt(typed, menu).or_else(corrected))
            .or_else(|| self.stray(typed, menu))
            .unwrap_or_else(|| Reply::Text(typed.to_owned()));
        match &reply {
            // An item's number means nothing once its list has gone.
            Reply::Text(words) | Reply::Pick(_, Some(words))
                if menu.expects == Expects::Answer
                    && Selection::is_hinted_at(words, menu.items) =>
            {
                Reply::NotOnOffer
            }
            _ => reply,
        }
    }

    fn as_spelt(&self, typed: &str, menu: &Menu) -> Option<Reply> {
        if menu.takes_plain_line() {
            return self.at_plain_line(typed, menu);
        }
        self.by_label_or_key(typed, menu)
            .or_else(|| self.instruction(typed))
            .or_else(|| self.by_yes_or_no(typed, menu))
    }

    /// With no options on offer, what counts as an answer depends on what is asked for.
    fn at_plain_line(&self, typed: &str, menu: &Menu) -> Option<Reply> {
        let instruction = self.instruction(typed);
        if let Some(Reply::Abort | Reply::Back | Reply::Clarify) = instruction {
            return instruction;
        }
        let says_nothing = || self.is_bare_word(typed);
        match menu.expects {
            Expects::Answer | Expects::Choice => instruction,
            Expects::Aside => instruction.or_else(|| says_nothing().then_some(Reply::Skip)),
            // "Investigate the slow login" is a goal.
            Expects::Goal => instruction
                .filter(|reply| !matches!(reply, Reply::Research(Some(_))))
                .or_else(|| says_nothing().then_some(Reply::Clarify)),
            // Asked what should change, the user finds that nothing should.
            Expects::Amendment => (instruction
                .is_some_and(|reply| reply.read_as() != ReadAs::Research)
                || says_nothing()
                || self.is_none(typed))
            .then_some(Reply::Back),
            Expects::Words => None,
        }
    }
}
