//! What a reply is read against: the options on offer, and what sort of prompt shows them.

use crate::language::Words;

#[derive(Clone, Debug)]
pub struct Menu {
    /// The options' names, without Other. With none, the prompt takes a plain line.
    pub labels: Vec<String>,
    /// Whether the first is recommended.
    pub recommends: bool,
    /// How many numbered items there are to pick from.
    pub items: usize,
    pub expects: Expects,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expects {
    /// An answer, which may join several options.
    Answer,
    /// One option, or an instruction.
    Choice,
    /// The user's own words, whatever they are.
    Words,
    /// A sentence that may be left out.
    Aside,
    /// A goal, or a spec's name.
    Goal,
    /// The number or the topic of a line to change.
    Amendment,
}

impl Menu {
    pub const OTHER: &str = "Other";

    pub(super) fn takes_plain_line(&self) -> bool {
        self.labels.is_empty()
    }

    /// The positions of the options whose letters stand in a sentence, such as "A and B" or
    /// "like b but per day".
    pub fn keys_in(&self, typed: &str) -> Vec<usize> {
        let tokens = typed.split_whitespace();
        let tokens: Vec<_> = tokens
            .map(|it| it.trim_matches(['(', ')', ',', '.', '+', ';']))
            .collect();
        let names = |key: char, at: usize| {
            let is_joined = tokens
                .get(at + 1)
                .is_none_or(|next| ["and", "but", "with", "plus", "or", "", "&"].contains(next));
            // "a" is an article, and "C" a language, unless it stands where a word would not.
            tokens[at].eq_ignore_ascii_case(&key.to_string())
                && (is_joined || key == 'B' || (at > 0 && tokens[at] == "A"))
                && (key != 'C' || at == 0 || !["in", "use", "using"].contains(&tokens[at - 1]))
        };
        let keyed = (0..self.labels.len()).zip('A'..);
        let named = keyed.filter(|(_, key)| (0..tokens.len()).any(|at| names(*key, at)));
        named.map(|(position, _)| position).collect()
    }

    /// Whether the words are nothing but several options' letters, as in "A and B".
    pub fn is_joined_by(&self, typed: &str) -> bool {
        let keys = self.keys_in(typed).len();
        keys > 1 && Words::split(typed).count() < keys * 2
    }
}
