//! The ids in a task's sentence, as in `Add the fine per FR-9`, which no bracket or label sets off.

use crate::id::Written;
use crate::review::id::{IdSyntax, Mention};

/// `text` without the backticks around its ids, which would have them passed over as code.
pub fn with_plain_ids(text: &str, ids: &IdSyntax) -> String {
    let is_id = |span| ids.opening(span).is_some_and(|it| it.rest.is_empty());
    let mut plain = String::with_capacity(text.len());
    let mut parts = text.split('`');
    while let Some(outside) = parts.next() {
        plain.push_str(outside);
        match parts.next() {
            Some(span) if is_id(span) => plain.push_str(span),
            Some(span) => plain.extend(["`", span, "`"]),
            None => {}
        }
    }
    plain
}

/// Whether a mention in the sentence `text` is likely to mean a requirement of this spec.
pub fn is_ours(mention: &Mention, text: &str) -> bool {
    // A plain number may be a quantity, and `R2` the name of a product.
    let has_prefix =
        Written::in_any_case(&mention.written).is_some_and(|it| it.prefix.chars().count() > 1);
    has_prefix && !names_a_spec(text)
}

/// `spec 7`, `specs/login` or `003-login`.
fn names_a_spec(text: &str) -> bool {
    let words = text.split([' ', '(', '#']).filter(|word| !word.is_empty());
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let is_folder =
        |word: &str| word.contains("specs/") || word.strip_prefix('0').is_some_and(is_number);
    words.clone().any(is_folder)
        || (words.clone().zip(words.skip(1)))
            .any(|(word, next)| word.eq_ignore_ascii_case("spec") && is_number(next))
}
