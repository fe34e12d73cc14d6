//! Reads a reply: a pick, a word addressed to the tool, or an answer in the user's own words.
//!
//! A reply controls the interview only if all of it does, once politeness is taken off. That is
//! what keeps "Skip invalid rows" an answer.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Prompt, Purpose};

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// One of the prompt's choices, by position, and the reason given.
    Pick(usize, Option<String>),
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReadAs {
    Option,
    Text,
    Research,
    Unknown,
    Clarify,
    Skip,
    Finish,
    Back,
    Abort,
}

impl Reply {
    pub fn read_as(&self) -> ReadAs {
        match self {
            Self::Pick(..) | Self::Other(_) | Self::Assume => ReadAs::Option,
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
    before: Vec<String>,
    after: Vec<String>,
    asides: Vec<String>,
    picking: Vec<String>,
    ordinals: Vec<String>,
    no_words: Vec<String>,
    answer_cues: Vec<String>,
    statement_cues: Vec<String>,
    here: Patterns,
    yes: Patterns,
    no: Patterns,
    assume: Patterns,
    abort: Patterns,
    research: Patterns,
    bare_research: Patterns,
    unknown: Patterns,
    clarify: Patterns,
    question: Patterns,
    skip: Patterns,
    finish: Patterns,
    back: Patterns,
    dismiss: Patterns,
    item: Patterns,
}

/// Regular expressions that match a whole text, compiled when first used.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(super) struct Patterns {
    sources: Vec<String>,
    compiled: OnceLock<Option<Regex>>,
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = String;

    fn try_from(sources: Vec<String>) -> Result<Self, String> {
        for source in &sources {
            regex_syntax::ast::parse::Parser::new()
                .parse(source)
                .map_err(|fault| format!("`{source}`: {}", fault.kind()))?;
        }
        Ok(Self {
            sources,
            compiled: OnceLock::new(),
        })
    }
}

impl Patterns {
    /// If one matches, what its `<X>` stood for, or else the empty string.
    pub fn capture<'t>(&self, text: &'t str) -> Option<&'t str> {
        let compile = || {
            Regex::new(&format!(
                "^(?:{})$",
                self.sources
                    .join("|")
                    .replace('(', "(?:")
                    .replace("<X>", "(.+?)")
            ))
            .ok()
        };
        let groups = self
            .compiled
            .get_or_init(compile)
            .as_ref()?
            .captures(text)?;
        Some(
            groups
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map_or("", |group| group.as_str()),
        )
    }

    fn matches(&self, text: &str) -> bool {
        self.capture(text).is_some()
    }
}

/// Where a pick ends and its reason starts, or one clause and the next.
static BREAK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[,;:.!?)]+ +|[，。；：！？]| +-+ *|-+ +| *[–—] *| +\(|\n")
        .expect("a valid pattern")
});
static REASON: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u) (because|since|but|cause|as it) ").expect("a valid pattern")
});

/// Lower case, plain characters and single spaces, without apostrophes or punctuation around words.
pub(super) fn plain(text: &str) -> String {
    let text = text
        .nfkc()
        .filter(|c| !matches!(c, '\'' | '’' | '‘' | 'ʼ'))
        .collect::<String>()
        .to_lowercase();
    let words = text
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

fn has_phrase(text: &str, phrases: &[String]) -> bool {
    let padded = format!(" {text} ");
    phrases
        .iter()
        .any(|phrase| padded.contains(&format!(" {phrase} ")))
}

/// `text` without any run of `phrases` at its start.
fn without_leading<'t>(mut text: &'t str, phrases: &[&[String]]) -> &'t str {
    let shorter = |text: &'t str| {
        phrases
            .iter()
            .copied()
            .flatten()
            .filter_map(|phrase| text.strip_prefix(phrase.as_str())?.strip_prefix(' '))
            .min_by_key(|rest| rest.len())
    };
    while let Some(rest) = shorter(text) {
        text = rest;
    }
    text
}

impl Replies {
    pub fn read(&self, typed: &str, prompt: &Prompt) -> Reply {
        let typed = typed.trim();
        let quoted = typed
            .strip_prefix(['"', '“', '＂'])
            .and_then(|rest| rest.strip_suffix(['"', '”', '＂']));
        if let Some(words) = quoted.map(str::trim).filter(|words| !words.is_empty()) {
            return Reply::Text(
                if words.contains(['"', '”']) {
                    typed
                } else {
                    words
                }
                .to_owned(),
            );
        }
        if typed
            .chars()
            .all(|c| "?？.…\"".contains(c) || c.is_whitespace())
        {
            return Reply::Clarify;
        }
        let reading = if prompt.takes_plain_line() {
            let optional = prompt.purpose == Purpose::Detail;
            let stray = optional
                && (self.is_yes(typed)
                    || self.no.matches(self.core(&plain(typed)))
                    || plain(typed).chars().all(|c| c.is_ascii_alphabetic()) && typed.len() == 1);
            let control = self.control(typed).or(stray.then_some(Reply::Skip));
            control.filter(|reply| {
                optional || matches!(reply, Reply::Abort | Reply::Back | Reply::Clarify)
            })
        } else {
            self.by_label_or_key(typed, prompt)
                .or_else(|| self.control(typed))
                .or_else(|| self.by_yes_or_no(typed, prompt))
                .or_else(|| self.stray(typed))
        };
        reading.unwrap_or_else(|| Reply::Text(typed.to_owned()))
    }

    /// What a reply says the change is not about. Empty for "not about this".
    pub(super) fn dismissed(&self, typed: &str) -> Option<String> {
        let text = plain(typed);
        let subject = self.dismiss.capture(self.core(&text))?;
        Some(if self.here.matches(subject) {
            String::new()
        } else {
            subject.to_owned()
        })
    }

    /// The number or topic in "change 3" or "the framework is wrong".
    pub(super) fn item_named(&self, typed: &str) -> String {
        let text = plain(typed);
        let core = self.core(&text);
        self.item.capture(core).unwrap_or(core).to_owned()
    }

    /// A plain text without the politeness around it.
    fn core<'t>(&self, text: &'t str) -> &'t str {
        let mut text = without_leading(text, &[&self.before]);
        while let Some(rest) = self
            .after
            .iter()
            .filter_map(|phrase| text.strip_suffix(phrase.as_str())?.strip_suffix(' '))
            .min_by_key(|rest| rest.len())
        {
            text = rest;
        }
        text
    }

    /// The reply whole, then cut at each of its first breaks into a possible pick and its reason.
    fn cuts(typed: &str) -> Vec<(String, Option<String>)> {
        let breaks = BREAK
            .find_iter(typed)
            .take(3)
            .map(|cut| (cut.start(), cut.end()));
        let mut cuts: Vec<_> = breaks
            .chain(REASON.find(typed).map(|cut| (cut.start(), cut.start())))
            .collect();
        cuts.sort_unstable();
        let reason = |from: usize| {
            let rest = typed[from..].trim();
            if typed[..from].ends_with('(') {
                rest.trim_end_matches(')')
            } else {
                rest
            }
            .to_owned()
        };
        [(plain(typed), None)]
            .into_iter()
            .chain(
                cuts.into_iter()
                    .map(|(end, from)| (plain(&typed[..end]), Some(reason(from)))),
            )
            .collect()
    }

    fn reason(&self, words: Option<String>) -> Option<String> {
        words.filter(|words| !self.is_aside(&plain(words)))
    }

    fn is_aside(&self, clause: &str) -> bool {
        let core = self.core(clause);
        core.is_empty()
            || [&self.before, &self.after, &self.asides]
                .into_iter()
                .flatten()
                .any(|phrase| phrase == core)
    }

    fn by_label_or_key(&self, typed: &str, prompt: &Prompt) -> Option<Reply> {
        Self::cuts(typed).into_iter().find_map(|(pick, reason)| {
            let position = self.position(&pick, prompt)?;
            // "A, B and C" names several.
            let next = reason.as_deref().map(plain).unwrap_or_default();
            let listed = matches!(next.split(' ').collect::<Vec<_>>()[..], [key] | [key, "and" | "or", _] | ["and" | "or", key] if key.len() == 1);
            let reason = self.reason(reason);
            (!listed).then(|| if position == prompt.choices().len() { Reply::Other(reason) } else { Reply::Pick(position, reason) })
        })
    }

    /// The option that a plain text names. Other comes after the choices.
    fn position(&self, text: &str, prompt: &Prompt) -> Option<usize> {
        let options = prompt.options();
        let labels: Vec<_> = options
            .iter()
            .map(|(_, choice)| plain(choice.parts().0))
            .collect();
        let name = without_leading(self.core(text), &[&self.before, &self.picking]);
        let by_label = labels
            .iter()
            .position(|label| !label.is_empty() && (label == text || label == name));
        let by_letter = || {
            options
                .iter()
                .position(|(key, _)| name.len() == 1 && name.starts_with(key.to_ascii_lowercase()))
        };
        let by_number = || {
            // The recap's numbers are its items'.
            let number: usize = name
                .parse()
                .ok()
                .filter(|_| prompt.purpose != Purpose::Recap)?;
            let value = |label: &String| {
                label
                    .split(' ')
                    .find_map(|word| word.replace(',', "").parse::<usize>().ok())
            };
            labels
                .iter()
                .position(|label| value(label) == Some(number))
                .or(number.checked_sub(1))
        };
        let by_ordinal = || {
            self.ordinals.iter().position(|ordinal| {
                name.trim_end_matches(" one").trim_end_matches(" option") == ordinal
            })
        };
        by_label
            .or_else(by_letter)
            .or_else(by_number)
            .or_else(by_ordinal)
            .filter(|&position| position < options.len())
    }

    fn is_yes(&self, typed: &str) -> bool {
        self.yes.matches(self.core(&plain(typed)))
    }

    fn by_yes_or_no(&self, typed: &str, prompt: &Prompt) -> Option<Reply> {
        let opening = |words: &[String]| {
            prompt.choices().iter().position(|choice| {
                words
                    .iter()
                    .any(|word| plain(&choice.label).split(' ').next() == Some(word))
            })
        };
        Self::cuts(typed).into_iter().find_map(|(pick, reason)| {
            let reason = self.reason(reason).filter(|reason| !self.is_yes(reason));
            let pick = self.core(&pick);
            if self.yes.matches(pick) {
                let says_yes = opening(&["yes".to_owned()]).filter(|_| !pick.contains("recommend"));
                match says_yes.or(prompt.recommends.then_some(0)) {
                    Some(position) => Some(Reply::Pick(position, reason)),
                    None => reason.is_none().then_some(Reply::NotOnOffer),
                }
            } else {
                (self.no.matches(pick) && reason.is_none()).then(|| {
                    opening(&self.no_words)
                        .map_or(Reply::Decline, |position| Reply::Pick(position, None))
                })
            }
        })
    }

    fn stray(&self, typed: &str) -> Option<Reply> {
        let text = plain(typed);
        let name = without_leading(&text, &[&self.picking]);
        let lone =
            name.len() == 1 || (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit()));
        (lone && !typed.contains(['%', '$', '€', '£', '+', '#'])).then_some(Reply::NotOnOffer)
    }

    /// The reply as an instruction to the tool, if that is all that it is.
    fn control(&self, typed: &str) -> Option<Reply> {
        let asks = typed.ends_with(['?', '？']);
        let whole = plain(typed);
        let clauses: Vec<_> = BREAK
            .split(typed)
            .map(plain)
            .filter(|clause| !self.is_aside(clause))
            .collect();
        if clauses.len() < 2 {
            return self.instruction(clauses.first().unwrap_or(&whole), asks);
        }
        let readings: Vec<_> = clauses
            .iter()
            .map(|clause| self.instruction(clause, asks))
            .collect();
        // Doubt is often explained, and the explanation is no answer unless it offers one.
        let explained = matches!(readings[0], Some(Reply::Unknown | Reply::Clarify))
            && !clauses[1..]
                .iter()
                .any(|clause| has_phrase(clause, &self.answer_cues));
        let all = explained || readings.iter().all(Option::is_some);
        let rank = |reply: &Reply| {
            [
                ReadAs::Option,
                ReadAs::Abort,
                ReadAs::Research,
                ReadAs::Unknown,
                ReadAs::Clarify,
                ReadAs::Skip,
                ReadAs::Finish,
            ]
            .iter()
            .position(|kind| *kind == reply.read_as())
        };
        readings
            .into_iter()
            .flatten()
            .min_by_key(|reply| rank(reply).unwrap_or(usize::MAX))
            .filter(|_| all)
    }

    fn instruction(&self, clause: &str, asks: bool) -> Option<Reply> {
        let core = self.core(clause);
        let is = |patterns: &Patterns| {
            patterns.matches(core) || (core != clause && patterns.matches(clause))
        };
        let bare = || {
            self.bare_research
                .capture(core)
                .filter(|_| !has_phrase(core, &self.statement_cues))
        };
        let research = self.research.capture(core).or_else(bare).map(|subject| {
            Reply::Research(
                (!subject.is_empty() && !self.here.matches(subject)).then(|| subject.to_owned()),
            )
        });
        let rules = [
            (&self.assume, Reply::Assume),
            (&self.unknown, Reply::Unknown),
            (&self.clarify, Reply::Clarify),
            (&self.skip, Reply::Skip),
            (&self.finish, Reply::Finish),
            (&self.back, Reply::Back),
        ];
        let rest = || {
            rules
                .into_iter()
                .find(|(patterns, _)| is(patterns))
                .map(|(_, reply)| reply)
        };
        is(&self.abort)
            .then_some(Reply::Abort)
            .or(research)
            .or_else(rest)
            .or_else(|| (asks && is(&self.question)).then_some(Reply::Clarify))
    }
}

#[cfg(test)]
mod tests;
