//! Reads a goal: its kind, and what it asks for as against where.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::Words;
use super::statement::Statement;
use super::subject::{Grammar, Opening};
use crate::error::Result;
use crate::templates::Templates;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Deserialize,
    Display,
    EnumString,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Intent {
    #[default]
    Feature,
    Bug,
    Refactor,
    Trivial,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Goal {
    pub words: Words,
    pub intent: Intent,
    /// Whether the kind rests on its grammar or on a word's company, and not on a word that says so.
    pub is_guess: bool,
    /// How many of its words say what is asked for. The rest give the setting.
    pub head: usize,
    /// What is asked for as a noun phrase, where the goal's grammar gives one.
    pub subject: Option<String>,
    /// The same as a verb phrase, where it is something that people do.
    pub action: Option<String>,
    /// Whether it asks for something that the system does by itself.
    pub unprompted: bool,
}

/// The contents of `words/goals.toml`, which explains each list.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lexicon {
    #[serde(rename = "format")]
    _format: u32,
    negators: Vec<String>,
    negation_passes: Vec<String>,
    openers: Vec<String>,
    settings: Vec<String>,
    occasions: Vec<String>,
    infinitive_after: Vec<String>,
    small_words: Vec<String>,
    grammar: Grammar,
    statement: Statement,
    depth: BTreeMap<Intent, usize>,
    names: BTreeMap<Intent, Vec<String>>,
    intent: Vec<IntentRule>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct IntentRule {
    kind: Intent,
    #[serde(default)]
    opens: Vec<String>,
    #[serde(default)]
    asks: Vec<String>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    exactly: Vec<String>,
    #[serde(default)]
    statements: bool,
    #[serde(default)]
    with: Vec<String>,
}

/// A goal that is nothing but a number's change: "Raise the page size from 50 to 100".
static CHANGED_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[^,;]* from [0-9]\S*( \w+)? to [0-9]\S*( \w+)?\.?$").expect("a valid pattern")
});

const MAX_NAME_WORDS: usize = 5;
const MAX_NAME_CHARS: usize = 40;
const MAX_NAME_BYTES: usize = 100;

pub(super) fn among(list: &[String], word: &str) -> bool {
    list.iter().any(|other| other == word)
}

impl Goal {
    /// For a bug or a small edit, the first text in quotation marks: its message, or its typo.
    pub fn quoted(&self) -> Option<&str> {
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:^|\s)["“`'‘]([^"“”`\n]{4,200}?)["”`'’](?:$|[\s.,:;)])"#)
                .expect("a valid pattern")
        });
        if !matches!(self.intent, Intent::Bug | Intent::Trivial) {
            return None;
        }
        Some(QUOTED.captures(self.words.text())?.get(1)?.as_str())
    }
}

impl Lexicon {
    pub fn load(templates: &Templates) -> Result<Self> {
        templates.file("words/goals.toml")?.parse()
    }

    /// The words of a goal or an answer, with those marked that it rules out.
    pub fn read(&self, text: &str) -> Words {
        let mut words = Words::split(text);
        let mut negating = false;
        for position in 0..words.count() {
            negating &= !words.gap_before(position).contains([',', ';', '.', ':']);
            let word = &mut words.words[position];
            word.negated = negating;
            negating = among(&self.negators, &word.plain)
                || (negating && among(&self.negation_passes, &word.plain));
        }
        words
    }

    pub fn goal(&self, text: &str) -> Goal {
        let words = self.read(text);
        let start = words
            .plain()
            .take_while(|word| among(&self.openers, word))
            .count();
        let opening =
            |phrases: &[String]| words.find_any(phrases).filter(|found| found.start <= start);
        let form = self.grammar.opening(&words, start);
        let head = self.head(&words, form.core());
        // In "Lock accounts after failed attempts", the failure is the occasion and not the fault.
        let is_request = !matches!(form, Opening::Unknown(_)) && head > start + 1;
        let occasion = words.plain().position(|word| among(&self.occasions, word));
        let occasion = occasion.filter(|_| is_request).unwrap_or(usize::MAX);
        let is_statement = self.statement.is_made(&words, &self.grammar);
        let has_company = |rule: &&IntentRule| rule.with.is_empty() || words.has_any(&rule.with);
        let rule = self.intent.iter().filter(has_company).find(|rule| {
            (is_statement && rule.statements)
                || (!is_statement && opening(&rule.opens).is_some())
                || words
                    .find_any(&rule.asks)
                    .is_some_and(|found| found.start < head)
                || words
                    .find_any(&rule.says)
                    .is_some_and(|found| found.start < occasion)
                || words
                    .plain()
                    .take(occasion)
                    .any(|word| among(&rule.exactly, word))
        });
        let intent = match rule {
            Some(rule) => rule.kind,
            None if CHANGED_NUMBER.is_match(text) => Intent::Trivial,
            None => Intent::Feature,
        };
        // A bug's words describe the fault, and not what is asked for.
        let is_named = intent == Intent::Feature
            || (intent == Intent::Refactor && matches!(form, Opening::Thing(_)));
        let (subject, action) = if is_named {
            self.grammar.name(&words, form, head)
        } else {
            (None, None)
        };
        Goal {
            intent,
            is_guess: rule.is_some_and(|rule| rule.statements || !rule.with.is_empty()),
            head,
            subject,
            action,
            unprompted: matches!(form, Opening::Behaviour(_)),
            words,
        }
    }

    /// Where the setting starts: at the first preposition or new clause after the word at `from`.
    fn head(&self, words: &Words, from: usize) -> usize {
        let mut infinitive_due = words
            .plain()
            .take(from + 1)
            .any(|word| among(&self.infinitive_after, word));
        for (position, word) in words.plain().enumerate().skip(from + 1) {
            let gap = words.gap_before(position);
            if word == "to" && std::mem::take(&mut infinitive_due) {
                continue;
            }
            let next = (position + 1 < words.count()).then(|| words.gap_before(position + 1));
            let is_compound = gap == "-" || next == Some("-");
            if (among(&self.settings, word) && !is_compound) || words.is_break_before(position) {
                return position;
            }
        }
        words.count()
    }

    /// Whether one of the phrases is the very thing that the goal asks to add, as "rate limit" is
    /// in "Add rate limiting to the login page", and "notify" is not in "Add a way to be notified".
    pub fn adds(&self, goal: &Goal, phrases: &[String]) -> bool {
        let is_thing = goal.intent == Intent::Feature && goal.action.is_none() && !goal.unprompted;
        let found = phrases.iter().filter_map(|phrase| goal.words.find(phrase));
        let mut whole = found.filter(|found| is_thing && found.end == goal.head);
        whole.any(|found| {
            let mut before = goal.words.plain().take(found.start);
            before.all(|word| word != "the" && among(&self.small_words, word))
        })
    }

    /// About how many questions a stage asks for this kind of goal.
    pub fn depth(&self, intent: Intent) -> usize {
        self.depth.get(&intent).copied().unwrap_or(1)
    }

    /// What a kind of goal is called, after "a".
    pub fn name_of(&self, intent: Intent) -> String {
        let name = self.names.get(&intent).and_then(|names| names.first());
        name.map_or_else(|| intent.to_string(), String::clone)
    }

    /// The kind of goal that these words name.
    pub fn named(&self, text: &str) -> Option<Intent> {
        let words = Words::split(text);
        let mut kinds = self.names.iter();
        let kind = kinds.find(|(_, names)| names.iter().any(|name| words.is(name)));
        kind.map(|(intent, _)| *intent)
    }

    /// The words of a text that carry its meaning.
    pub fn key_words(&self, text: &str) -> Vec<String> {
        Words::split(text)
            .plain()
            .filter(|word| !among(&self.small_words, word))
            .map(str::to_owned)
            .collect()
    }

    /// A spec's name for a goal in any script.
    pub fn name(&self, goal: &str) -> String {
        let mut words: Vec<String> = Vec::new();
        for word in self.key_words(goal) {
            let word: String = word.chars().take(MAX_NAME_CHARS).collect();
            if among(&words, &word) || among(&self.settings, &word) {
                continue;
            }
            let name = format!("{}-{word}", words.join("-"));
            let fits = name.chars().count() <= MAX_NAME_CHARS && name.len() <= MAX_NAME_BYTES;
            if words.len() == MAX_NAME_WORDS || !(fits || words.is_empty()) {
                break;
            }
            words.push(word);
        }
        words.pop_if(|last| among(&self.negators, last));
        if words.is_empty() {
            "change".to_owned()
        } else {
            words.join("-")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lexicon() -> Lexicon {
        Lexicon::load(&Templates::default()).unwrap()
    }

    #[test]
    fn a_goal_has_a_kind_and_often_a_subject() {
        use Intent::*;
        for (text, intent, subject) in [
            (
                "Add rate limiting to the login endpoint",
                Feature,
                Some("rate limiting"),
            ),
            (
                "We need to add a --quiet flag, like grep's",
                Feature,
                Some("the --quiet flag"),
            ),
            ("Add support for dark mode", Feature, Some("dark mode")),
            (
                "Add typo tolerance to search",
                Feature,
                Some("typo tolerance"),
            ),
            (
                "Let admins see why a check fails",
                Feature,
                Some("seeing why a check fails"),
            ),
            (
                "Show an error when the upload fails",
                Feature,
                Some("the error"),
            ),
            (
                "Let users snooze an entry until later",
                Feature,
                Some("snoozing an entry"),
            ),
            (
                "Allow team owners to pin or unpin posts",
                Feature,
                Some("pinning or unpinning posts"),
            ),
            (
                "Users should be able to merge two tags",
                Feature,
                Some("merging two tags"),
            ),
            (
                "Add a way to clone a project",
                Feature,
                Some("cloning a project"),
            ),
            (
                "Detect duplicate feeds on import",
                Feature,
                Some("detecting duplicate feeds"),
            ),
            (
                "Allow users to bulk move feeds",
                Feature,
                Some("bulk moving feeds"),
            ),
            ("An app for sharing tools", Feature, Some("the app")),
            ("It seems slow to start", Feature, None),
            ("Search returns deleted stories", Bug, None),
            (
                "Handle returns for orders",
                Feature,
                Some("handling returns"),
            ),
            ("Sessions should expire", Feature, None),
            ("Allow the password to be read from a file", Feature, None),
            ("Dark mode", Feature, Some("\"Dark mode\"")),
            (
                "Lock accounts after too many failed attempts",
                Feature,
                Some("locking accounts"),
            ),
            ("Export fails when a title is empty", Bug, None),
            (
                "Throttle failed logins",
                Feature,
                Some("throttling failed logins"),
            ),
            (
                "Hide salaries from all except HR",
                Feature,
                Some("hiding salaries"),
            ),
            ("The old avatar keeps showing", Bug, None),
            (
                "Highlight matching words",
                Feature,
                Some("highlighting matching words"),
            ),
            (
                "Support a per-project file",
                Feature,
                Some("the per-project file"),
            ),
            (
                "Carry the id along so a job shows up under it",
                Feature,
                Some("\"Carry the id along\""),
            ),
            ("Give people with a key some recovery codes", Feature, None),
            (
                "Give the client a way to register hooks",
                Feature,
                Some("registering hooks"),
            ),
            (
                "Let owners limit a member to the checks with certain tags",
                Feature,
                None,
            ),
            (
                "Let users move a feed to another category",
                Feature,
                Some("moving a feed to another category"),
            ),
            ("Allow a check to depend on another one", Feature, None),
            ("Add a button that sums up a long article", Feature, None),
            (
                "Add a list of blocked hosts",
                Feature,
                Some("the list of blocked hosts"),
            ),
            ("Fix a typo in the README", Trivial, None),
            ("Fix the crash on an empty feed", Bug, None),
            ("Reminders are sent twice after a restart", Bug, None),
            ("The export doesn't include archived rows", Bug, None),
            (
                "Split the storage package into modules",
                Refactor,
                Some("the storage package"),
            ),
            ("Upgrade Django to 6", Refactor, Some("Django")),
            (
                "ログインに回数制限を追加",
                Feature,
                Some("\"ログインに回数制限を追加\""),
            ),
        ] {
            let goal = lexicon().goal(text);
            assert_eq!(
                (goal.intent, goal.subject.as_deref()),
                (intent, subject),
                "{text}"
            );
        }
    }

    #[test]
    fn a_phrase_matches_any_ending_unless_negated() {
        let has = |text: &str| lexicon().read(text).has_any(&["rate limit"]);
        assert!(has("Rate-limiting, please") && has("No, rate limits"));
        assert!(
            !has("without any rate limit")
                && !has("don’t use rate limiting")
                && !has("accurate limit")
        );
    }

    #[test]
    fn names_come_from_the_goal_in_any_script() {
        for (goal, name) in [
            (
                "Add rate limiting to the login endpoint",
                "rate-limiting-login-endpoint",
            ),
            ("हिन्दी में खोज", "हिन्दी-में-खोज"),
            (
                "Feed refresh crashes when the feed has no title",
                "feed-refresh-crashes-no-title",
            ),
            ("?!", "change"),
        ] {
            assert_eq!(lexicon().name(goal), name);
        }
    }
}
