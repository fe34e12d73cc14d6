//! Small repairs that let stored text stand in a list item or a sentence.

use crate::document::Decision;

const LONG_QUESTION: usize = 100;

/// A user's paragraphs and line breaks would end a list item's sentence early.
pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text on one line, with a full stop unless it has an end already.
pub(super) fn sentence(text: &str) -> String {
    let mut text = one_line(text);
    let bare = text.trim_end_matches(['"', '”', '\'']);
    if !bare.is_empty() && !bare.ends_with(['.', '?', '!', '…', ':', '。', '？', '！']) {
        text.push('.');
    }
    text
}

/// Text from a repository's files, as code. A backtick in it would end the span.
pub(super) fn code(text: &str) -> String {
    format!("`{}`", text.replace('`', "'"))
}

pub(super) fn code_list(paths: &[String]) -> String {
    let paths: Vec<_> = paths.iter().map(|path| code(path)).collect();
    paths.join(", ")
}

/// Whether the answer is a whole sentence out of a pasted request, whose topic is only a number.
pub(super) fn is_from_request(decision: &Decision) -> bool {
    let number = decision
        .id
        .as_deref()
        .and_then(|id| id.strip_prefix("request-"));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Only the ids of the catalog's topics have a dot.
pub(super) fn is_catalogs_pick(decision: &Decision) -> bool {
    decision.meta.get("option").is_some() && decision.key().contains('.')
}

/// What an answer needs before it to be understood alone: its question, or else its topic.
pub(super) fn lead_in(decision: &Decision) -> String {
    if is_from_request(decision) {
        return "From the request:".to_owned();
    }
    // A long question of the catalog lists its options, and their labels fit the topic's name.
    let question = decision
        .question()
        .filter(|it| !is_catalogs_pick(decision) || it.len() <= LONG_QUESTION);
    let asked = one_line(question.unwrap_or(&decision.topic));
    match asked.is_empty() || asked.ends_with(['?', '？', '.', ':']) {
        true => asked,
        false => asked + ":",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_gets_one_end() {
        assert_eq!(sentence("14\n days"), "14 days.");
        assert_eq!(sentence("Say \"no.\""), "Say \"no.\"");
        assert_eq!(sentence("Why not?"), "Why not?");
        assert_eq!(sentence(""), "");
    }
}
