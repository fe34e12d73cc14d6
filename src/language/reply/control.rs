//! Reads a reply as an instruction to the tool: stop, research, explain, skip and the rest.

use serde::Deserialize;

use super::clause::{BREAK, MAX_WORDS, plain};
use super::{Patterns, Replies, Reply};
use crate::text::has_phrase;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Controls {
    answer_cues: Vec<String>,
    statement_cues: Vec<String>,
    here: Patterns,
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
    dismiss_this: Patterns,
    declare: Patterns,
    item: Patterns,
    change: Patterns,
    item_links: Vec<String>,
}

impl Controls {
    /// The instruction that a plain text is, as it stands.
    fn exactly(&self, text: &str) -> Option<Reply> {
        // "Not sure what you mean" asks, and "let me check" leaves the looking to the user.
        let rules = [
            (&self.assume, Reply::Assume),
            (&self.abort, Reply::Abort),
            (&self.clarify, Reply::Clarify),
            (&self.unknown, Reply::Unknown),
            (&self.skip, Reply::Skip),
            (&self.finish, Reply::Finish),
            (&self.back, Reply::Back),
        ];
        let mut rules = rules.into_iter();
        let rule = rules.find(|(patterns, _)| patterns.matches(text));
        rule.map(|(_, reply)| reply)
    }

    fn research(&self, text: &str) -> Option<Reply> {
        let bare = || {
            self.bare_research
                .capture(text)
                .filter(|_| !has_phrase(text, &self.statement_cues))
        };
        let subject = self.research.capture(text).or_else(bare)?;
        let is_named = !subject.is_empty() && !self.here.matches(subject);
        Some(Reply::Research(is_named.then(|| subject.to_owned())))
    }
}

impl Replies {
    /// The reply as an instruction to the tool, if that is all that it is.
    pub fn instruction(&self, typed: &str) -> Option<Reply> {
        if typed.split_whitespace().nth(MAX_WORDS).is_some() {
            return None;
        }
        let asks = typed.ends_with(['?', '？']);
        let clauses: Vec<_> = BREAK
            .split(typed)
            .map(plain)
            .filter(|clause| !self.filler.is_aside(clause))
            .collect();
        let Some((first, rest)) = clauses.split_first() else {
            return self.clause(&plain(typed), asks);
        };
        let first = self.clause(first, asks)?;
        // Doubt is often explained, and the explanation is no answer unless it offers one.
        let doubts = matches!(first, Reply::Unknown | Reply::Clarify);
        let mut readings = vec![first];
        for clause in rest {
            match self.clause(clause, asks) {
                Some(reply) => readings.push(reply),
                None if doubts && !has_phrase(clause, &self.control.answer_cues) => {}
                None => return None,
            }
        }
        readings.into_iter().min_by_key(Reply::read_as)
    }

    fn clause(&self, clause: &str, asks: bool) -> Option<Reply> {
        let (control, forms) = (&self.control, self.filler.forms(clause));
        let is_question = || asks && forms.iter().any(|form| control.question.matches(form));
        // The shortest form comes first for research, so that its subject is free of filler.
        forms
            .iter()
            .find_map(|form| control.exactly(form))
            .or_else(|| forms.iter().rev().find_map(|form| control.research(form)))
            .or_else(|| is_question().then_some(Reply::Clarify))
    }

    /// What a reply says the change is not about. Empty for "not about this".
    pub fn dismissed(&self, typed: &str) -> Option<String> {
        let text = plain(self.filler.after_asides(typed));
        let core = self.filler.core(&text);
        if self.control.dismiss_this.matches(core) {
            return Some(String::new());
        }
        self.control.dismiss.capture(core).map(str::to_owned)
    }

    /// What "this is a X" says that the change is.
    pub fn declared(&self, typed: &str) -> Option<String> {
        let text = plain(self.filler.after_asides(typed));
        let name = self.control.declare.capture(self.filler.core(&text));
        name.map(str::to_owned)
    }

    /// Splits a reply to the recap into the words that name an item, and its new answer if any.
    pub fn amendment<'t>(&self, typed: &'t str) -> (&'t str, &'t str) {
        let is_number = |words: &str| self.item_named(words).parse::<usize>().is_ok();
        // "The cache should be warm" adds to the spec, and replaces no item named "cache".
        let by_number = || {
            let mut splits = self
                .control
                .item_links
                .iter()
                .filter_map(|link| typed.split_once(link));
            splits.find(|(naming, _)| is_number(naming) && !is_number(typed))
        };
        let by_verb = || {
            typed.split_once(" to ").filter(|(naming, _)| {
                self.control
                    .change
                    .matches(self.filler.core(&plain(naming)))
            })
        };
        let by_letter = || {
            typed
                .rsplit_once(' ')
                .filter(|(naming, key)| key.len() == 1 && is_number(naming))
        };
        typed
            .split_once(": ")
            .or_else(|| typed.split_once(" - "))
            .or_else(by_number)
            .or_else(by_verb)
            .or_else(by_letter)
            .unwrap_or((typed, ""))
    }

    /// The number or topic in "change 3" or "the framework is wrong".
    pub fn item_named(&self, typed: &str) -> String {
        let text = plain(self.filler.after_asides(typed));
        let core = self.filler.core(&text);
        self.control.item.capture(core).unwrap_or(core).to_owned()
    }
}
