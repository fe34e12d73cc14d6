//! Finds, in a goal's grammar, a phrase by which questions can name what it asks for.

use std::ops::Range;

use serde::Deserialize;

use super::Words;
use super::goal::among;

const MAX_WORDS: usize = 6;
const MAX_QUOTED_CHARS: usize = 40;

/// How far after "let" or "allow" the verb may stand.
const MAX_ACTOR_WORDS: usize = 4;

/// The `[grammar]` of `words/goals.toml`, which explains each list.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Grammar {
    object_verbs: Vec<String>,
    lets: Vec<String>,
    before_action: Vec<String>,
    sentence_openers: Vec<String>,
    sentence_verbs: Vec<String>,
    defining: Vec<String>,
    completing: Vec<String>,
    light_verbs: Vec<String>,
    pronouns: Vec<String>,
    adverbs: Vec<String>,
    verbs: Vec<String>,
    doubled: Vec<String>,
}

/// Where what is asked for starts, and in which form.
#[derive(Clone, Copy)]
pub(super) enum Opening {
    /// "Add *rate limiting*".
    Thing(usize),
    /// "Let users *snooze an entry*".
    Action(usize),
    /// "*Detect duplicate feeds*".
    Behaviour(usize),
    Unknown(usize),
}

impl Opening {
    /// The position after which a setting may start.
    pub fn core(self) -> usize {
        match self {
            Self::Thing(at) => at,
            Self::Action(at) | Self::Behaviour(at) | Self::Unknown(at) => at + 1,
        }
    }
}

impl Grammar {
    pub fn is_verb(&self, word: &str) -> bool {
        among(&self.verbs, word) || among(&self.object_verbs, word)
    }

    /// `start` is the position of the first word that is no opener.
    pub fn opening(&self, words: &Words, start: usize) -> Opening {
        let word = |at: usize| words.plain().nth(at).unwrap_or_default();
        let is_verb = |at: usize| {
            among(
                &self.verbs,
                word(at + usize::from(among(&self.adverbs, word(at)))),
            )
        };
        let opens =
            |phrases: &[String]| words.find_any(phrases).filter(|found| found.start <= start);
        let after_actor = opens(&self.lets).and_then(|verb| {
            let mut near = verb.end + 1..=verb.end + MAX_ACTOR_WORDS;
            let after_to = near.clone().find(|&at| word(at) == "to").map(|to| to + 1);
            let after_plural =
                |&at: &usize| word(verb.start) == "let" && word(at - 1).ends_with('s');
            after_to
                .filter(|_| word(verb.start) != "let")
                .or_else(|| near.find(|at| is_verb(*at) || after_plural(at)))
        });
        let announced = words.find_any(&self.before_action);
        let announced =
            announced.filter(|found| found.start <= start + MAX_WORDS && is_verb(found.end));
        match (
            after_actor.or(announced.map(|found| found.end)),
            opens(&self.object_verbs),
        ) {
            (Some(verb), _) if verb < words.count() => Opening::Action(verb),
            (_, Some(verb)) => Opening::Thing(verb.end),
            _ if is_verb(start) => Opening::Behaviour(start),
            _ => Opening::Unknown(start),
        }
    }

    /// What is asked for as a noun phrase, and as a verb phrase if it is something that people do.
    pub fn name(
        &self,
        words: &Words,
        opening: Opening,
        head: usize,
    ) -> (Option<String>, Option<String>) {
        let first = |at: usize| words.plain().nth(at).unwrap_or_default();
        let has_verb = |at: usize| (at..head).any(|at| among(&self.sentence_verbs, first(at)));
        let (Opening::Thing(start)
        | Opening::Action(start)
        | Opening::Behaviour(start)
        | Opening::Unknown(start)) = opening;
        let is_verbal = matches!(opening, Opening::Action(_) | Opening::Behaviour(_));
        // Half of a phrase misleads: "limiting a member" is not "limiting a member to some tags".
        let goes_on = head < words.count()
            && words.gap_before(head).trim().is_empty()
            && (among(&self.defining, first(head))
                || (is_verbal && among(&self.completing, first(head))));
        let head = if goes_on { words.count() } else { head };
        let is_empty = (is_verbal && among(&self.light_verbs, first(start)))
            || among(&self.pronouns, first(head.saturating_sub(1)));
        match opening {
            _ if is_empty => (None, None),
            Opening::Unknown(at) if has_verb(at) => (None, None),
            Opening::Thing(at) => (thing(words, at..head), None),
            Opening::Action(at) => (self.gerund_phrase(words, at..head), phrase(words, at..head)),
            Opening::Behaviour(at) => (self.gerund_phrase(words, at..head), None),
            Opening::Unknown(at) if matches!(first(at), "a" | "an" | "the") => (
                phrase(words, at + 1..head).map(|rest| format!("the {rest}")),
                None,
            ),
            Opening::Unknown(at) if among(&self.sentence_openers, first(at)) => (None, None),
            Opening::Unknown(at) => {
                let short = phrase(words, at..words.count()).or_else(|| phrase(words, at..head));
                let short = short.filter(|name| name.chars().count() <= MAX_QUOTED_CHARS);
                (short.map(|name| format!("\"{name}\"")), None)
            }
        }
    }

    /// "pin or unpin a post" becomes "pinning or unpinning a post".
    fn gerund_phrase(&self, words: &Words, range: Range<usize>) -> Option<String> {
        let phrase = phrase(words, range)?;
        let (mut is_first, mut is_joined) = (true, false);
        let inflect = |word: &str| {
            let lower = word.to_lowercase();
            if is_first && among(&self.adverbs, &lower) {
                return lower;
            }
            let is_verb = is_first || (is_joined && among(&self.verbs, &lower));
            (is_first, is_joined) = (false, matches!(word, "and" | "or"));
            if is_verb {
                self.gerund(&lower)
            } else {
                word.to_owned()
            }
        };
        let first = phrase.split(' ').next()?;
        let is_word = first.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
        is_word.then(|| phrase.split(' ').map(inflect).collect::<Vec<_>>().join(" "))
    }

    fn gerund(&self, verb: &str) -> String {
        match (verb.strip_suffix('e'), verb.chars().last()) {
            (Some(root), _) if !root.ends_with('e') && root.len() > 1 => format!("{root}ing"),
            (_, Some(last)) if among(&self.doubled, verb) => format!("{verb}{last}ing"),
            _ => format!("{verb}ing"),
        }
    }
}

/// The words as typed. None if they are many, or if that would cut a quotation in two.
fn phrase(words: &Words, range: Range<usize>) -> Option<String> {
    if !(1..=MAX_WORDS).contains(&range.len()) {
        return None;
    }
    let gap = words.gap_before(range.start);
    let dashes = gap.trim_start_matches(|c| c != '-' && c != '/' && c != '.');
    let phrase = format!("{}{}", dashes.trim(), words.quote(range));
    (!phrase.contains(['"', '`', '“', '”', '(', '\n'])).then_some(phrase)
}

/// "a --quiet flag" becomes "the --quiet flag".
fn thing(words: &Words, range: Range<usize>) -> Option<String> {
    let first = words.plain().nth(range.start)?;
    if matches!(first, "a" | "an") && range.len() > 1 {
        Some(format!(
            "the {}",
            phrase(words, range.start + 1..range.end)?
        ))
    } else {
        phrase(words, range)
            .filter(|_| !matches!(first, "why" | "how" | "which" | "what" | "whether"))
    }
}
