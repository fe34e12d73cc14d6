//! Tells a goal that reports how things are from one that asks for something or names it.

use serde::Deserialize;

use super::Words;
use super::goal::among;
use super::subject::Grammar;
use crate::text::has_phrase;

/// The `[statement]` of `words/goals.toml`, which explains each list.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Statement {
    orders: Vec<String>,
    wishes: Vec<String>,
    clauses: Vec<String>,
    auxiliaries: Vec<String>,
    verbs: Vec<String>,
    subjects: Vec<String>,
    objects: Vec<String>,
    determiners: Vec<String>,
    prepositions: Vec<String>,
    neutral: Vec<String>,
}

impl Statement {
    /// Whether the main clause has a subject and a verb, and expresses no wish.
    pub fn is_made(&self, words: &Words, grammar: &Grammar) -> bool {
        let clause = self.main_clause(words, grammar);
        let [first, second, ..] = clause[..] else {
            return false;
        };
        // "Export" could be an order as well as a subject.
        let may_order = grammar.is_verb(first);
        let is_order =
            among(&self.orders, first) || (may_order && among(&self.determiners, second));
        let is_wish = has_phrase(&clause.join(" "), &self.wishes);
        // In "Email customers the receipt", the second word is no verb.
        let earliest_guess = 1 + usize::from(may_order);
        !is_order
            && !is_wish
            && (1..clause.len()).any(|at| self.is_verb(&clause, at, at >= earliest_guess))
    }

    /// The words before the first lesser clause, or after one that opens the goal. After a verb,
    /// punctuation ends it too: in "Upgrade Django, v3 is old", the rest is the reason.
    fn main_clause<'w>(&self, words: &'w Words, grammar: &Grammar) -> Vec<&'w str> {
        let opens_clause = |word: &str| among(&self.clauses, word);
        let start = match words.plain().next() {
            Some(first) if opens_clause(first) => (1..words.count())
                .find(|&at| words.gap_before(at).contains(','))
                .unwrap_or(words.count()),
            _ => 0,
        };
        let may_order = words
            .plain()
            .nth(start)
            .is_some_and(|first| grammar.is_verb(first));
        let opens_reason = |at: usize| may_order && at > start && words.is_break_before(at);
        let rest = words.plain().enumerate().skip(start);
        rest.take_while(|&(at, word)| !opens_clause(word) && !opens_reason(at))
            .map(|(_, word)| word)
            .collect()
    }

    /// With `may_guess`, any word in -s that has an object counts, and not only a listed one.
    fn is_verb(&self, clause: &[&str], at: usize, may_guess: bool) -> bool {
        let (before, word) = (clause[at - 1], clause[at]);
        let after = clause.get(at + 1).copied().unwrap_or_default();
        if among(&self.auxiliaries, word) {
            return true;
        }
        let is_counted = before.starts_with(|c: char| c.is_ascii_digit());
        if is_counted || among(&self.determiners, before) || among(&self.prepositions, before) {
            return false;
        }
        if among(&self.neutral, word) {
            return after.ends_with("ed") || after == "no";
        }
        let follows_subject = among(&self.subjects, clause[0])
            && !after.is_empty()
            && !clause[..at]
                .iter()
                .any(|word| among(&self.prepositions, word));
        let is_listed = |root: Option<&str>| root.is_some_and(|root| among(&self.verbs, root));
        if is_inflected(word) {
            let roots = [word.strip_suffix('s'), word.strip_suffix("es")];
            ((follows_subject || roots.into_iter().any(is_listed))
                && !matches!(after, "for" | "of"))
                || (may_guess && among(&self.objects, after))
        } else {
            (is_inflected(before) || before == "i") && among(&self.verbs, word)
        }
    }
}

/// Whether a word ends as a plural does, or a verb after "it".
fn is_inflected(word: &str) -> bool {
    word.len() > 3
        && word.ends_with('s')
        && !["ss", "us", "is"].iter().any(|end| word.ends_with(end))
}

#[cfg(test)]
mod tests {
    use crate::language::Intent::{self, *};
    use crate::language::goal::Lexicon;
    use crate::templates::Templates;

    #[track_caller]
    fn assert_all(intent: Intent, goals: &[&str]) {
        let lexicon = Lexicon::load(&Templates::default()).unwrap();
        for goal in goals {
            assert_eq!(lexicon.goal(goal).intent, intent, "{goal}");
        }
    }

    #[test]
    fn a_symptom_is_a_bug_without_any_word_for_one() {
        assert_all(
            Bug,
            &[
                "Pings with a long subject are dropped",
                "Log rotation deletes the newest file",
                "Moving a folder empties its parent",
                "Downloads stall at 99 percent",
                "I get logged out every morning",
                "The map centres on the ocean",
                "When I press save, nothing is stored",
            ],
        );
    }

    #[test]
    fn an_order_a_wish_or_a_name_is_no_statement() {
        assert_all(
            Feature,
            &[
                "Ensure uploads are scanned",
                "Email customers the receipt",
                "Enviar correos a los usuarios",
                "Anmeldung am Server begrenzen",
                "Limit the API to 100 requests a minute",
                "Archive channels that are idle",
                "When an item is back in stock, email its watchers",
                "The screen has to show an order the second it arrives",
                "Sellers get a message for each sale",
                "Automatic redirects for renamed pages",
                "The ability to export reports daily",
                "The dashboard is slow",
                "Cache feed icons; the database is overloaded",
            ],
        );
    }

    #[test]
    fn a_verb_of_reworking_is_read_by_its_object() {
        assert_all(
            Refactor,
            &[
                "Merge the two validator classes",
                "Extract the PDF helpers",
                "Split views.py",
                "Upgrade Django, v3 is too old",
            ],
        );
        assert_all(
            Feature,
            &[
                "Merge two contacts",
                "Extract the text from uploaded PDFs",
                "Update a payment method",
            ],
        );
    }
}
