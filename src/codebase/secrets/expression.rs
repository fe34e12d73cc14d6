//! Finds the strings that an expression may give as its value: a default, a fallback or an item.
//!
//! Its other strings name what is looked up or say how, as in `request.headers["Authorization"]`,
//! and a reader needs them.

use std::ops::Range;

use super::assigned::{is_random, is_variable};

/// Keeps a minified file from being read to its end for each name.
const MAX_BYTES: usize = 2000;

/// Shorter than this, an argument with a digit is an algorithm or an encoding, such as `sha256`.
const MIN_RANDOM_ARGUMENT: usize = 10;

/// What is assigned to a secret's name, with the rest of its line.
pub struct Expression<'a> {
    pub text: &'a str,
    /// It opens with a type, so an `=` is yet to come.
    pub is_annotated: bool,
    /// The name is that of several secrets, so a list holds them and not rules about one.
    pub is_plural: bool,
}

#[derive(Clone, Copy)]
enum Bracket {
    /// Parentheses that only group.
    Group,
    /// A list or a tuple.
    List,
    /// A call, an index or an object.
    Arguments,
    /// A call that has named an environment variable, after which comes its default.
    Lookup,
}

impl Expression<'_> {
    pub fn secrets(&self) -> Vec<Range<usize>> {
        let text = self.text;
        let (mut secrets, mut open, mut from) = (Vec::new(), Vec::new(), 0);
        while from < MAX_BYTES
            && let Some(found) = text[from..].find(|c| "([{}]),;#/\"'`".contains(c))
        {
            let at = from + found;
            let before = &text[..at];
            let follows_name =
                before.ends_with(|c: char| c.is_alphanumeric() || "_)]>!".contains(c));
            from = at + 1;
            match text.as_bytes()[at] {
                b'(' if !follows_name && open.is_empty() => open.push(Bracket::Group),
                b'(' | b'[' if !follows_name => open.push(Bracket::List),
                b'(' | b'[' | b'{' => open.push(Bracket::Arguments),
                b')' | b']' | b'}' | b',' | b';' if open.is_empty() => break,
                b')' | b']' | b'}' => drop(open.pop()),
                b'#' | b'/' if text[at..].starts_with("# ") || text[at..].starts_with("//") => {
                    break;
                }
                b'"' | b'\'' | b'`' => {
                    let before = before.trim_end_matches(['b', 'f', 'r', 'u', '@']);
                    // Otherwise it is an apostrophe, or ends a string that holds the whole assignment.
                    if !before.ends_with([' ', '(', '[', '{', ',', '=', ':', '|']) {
                        break;
                    }
                    let string = string_at(text, at);
                    let value = &text[string.clone()];
                    from = text.len().min(string.end + 1);
                    if let Some(bracket @ Bracket::Group) = open.last_mut()
                        && text[from..].starts_with(',')
                    {
                        *bracket = Bracket::List;
                    }
                    if self.gives(value, before.trim_end(), open.last()) {
                        secrets.push(string);
                    }
                    if let Some(bracket @ Bracket::Arguments) = open.last_mut()
                        && before.ends_with('(')
                        && (is_variable(value) || value.chars().all(|c| c.is_ascii_uppercase()))
                    {
                        *bracket = Bracket::Lookup;
                    }
                }
                _ => {}
            }
        }
        secrets
    }

    /// Whether the string `value`, which follows `before`, may be the secret itself.
    fn gives(&self, value: &str, before: &str, inside: Option<&Bracket>) -> bool {
        let follows = |ends: &[&str]| ends.iter().any(|end| before.ends_with(end));
        let keyword = before.strip_suffix(['=', ':']).unwrap_or_default();
        let is_address = value.starts_with('/') || value.contains("://");
        let is_telling = value.len() >= MIN_RANDOM_ARGUMENT
            && is_random(value)
            && !(is_address || is_variable(value));
        match inside {
            // A separator, or a template.
            _ if !value.contains(char::is_alphanumeric)
                || value.contains('{') && value.contains('}') =>
            {
                false
            }
            None if follows(&["="]) => self.is_annotated && !follows(&["==", "!="]),
            None | Some(Bracket::Group) if follows(&[" or", " else", "||", "?", ":", "("]) => true,
            None => false,
            Some(Bracket::Group | Bracket::List) => self.is_plural || is_telling,
            Some(Bracket::Lookup) if follows(&[","]) => true,
            Some(_) => keyword.trim_end().ends_with("default") || is_telling,
        }
    }
}

/// The inside of the string that opens at `quote`. One that is not closed runs to the end.
fn string_at(text: &str, quote: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let is_triple = bytes[quote..].starts_with(&[bytes[quote]; 3]);
    let start = quote + if is_triple { 3 } else { 1 };
    let mut end = start;
    while end < bytes.len() && bytes[end] != bytes[quote] {
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    start..end.min(bytes.len())
}
