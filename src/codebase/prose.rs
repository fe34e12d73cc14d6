//! Finds the parts of a source file that are not code, by the marks that most languages share.

use std::ops::Range;

use memchr::memmem;

const TRIPLE_QUOTE: &[u8] = b"\"\"\"";

/// The block comments and docstrings of `text`, in order. Only one that starts its line counts,
/// since `"src/*"` opens no comment and `sql = """` no docstring.
pub fn long_comments(text: &[u8]) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let mut done = 0;
    let (block_end, string_end) = (memmem::Finder::new("*/"), memmem::Finder::new(TRIPLE_QUOTE));
    let mut openings: Vec<_> = memmem::find_iter(text, "/*").collect();
    openings.extend(string_end.find_iter(text));
    openings.sort_unstable();
    for start in openings {
        let (closing, is_comment) = match text[start] {
            _ if start < done => continue,
            b'"' => (&string_end, starts_line(&text[..start], DOCSTRING_LEADS)),
            _ if starts_line(&text[..start], &[""]) => (&block_end, true),
            _ => continue,
        };
        let width = closing.needle().len();
        let Some(length) = closing.find(&text[start + width..]) else {
            break;
        };
        done = start + length + 2 * width;
        comments.extend(is_comment.then_some(start..done));
    }
    comments
}

/// What may stand before the quotes of a docstring, in Python and Elixir.
const DOCSTRING_LEADS: &[&str] = &["", "r", "@doc ", "@moduledoc ", "@typedoc "];

/// Whether the last line of `before` is an indent and one of `leads`.
fn starts_line(before: &[u8], leads: &[&str]) -> bool {
    let is_indent = |rest: &[u8]| {
        let mut bytes = rest.iter().rev();
        (bytes.find(|it| !matches!(it, b' ' | b'\t'))).is_none_or(|it| *it == b'\n')
    };
    let mut rests = (leads.iter()).filter_map(|lead| before.strip_suffix(lead.as_bytes()));
    rests.any(is_indent)
}

/// Whether a string is still open at the end of `code`, the part of a line before some place.
pub fn opens_string(code: &[u8]) -> bool {
    let mut open = None;
    let mut last = b' ';
    for &byte in code {
        match (open, byte) {
            // A lifetime, in Rust.
            (None, b'\'') if matches!(last, b'&' | b'<') => {}
            (None, b'"' | b'\'' | b'`') => open = Some(byte),
            (Some(quote), _) if byte == quote && last != b'\\' => open = None,
            _ => {}
        }
        last = if last == b'\\' { b' ' } else { byte };
    }
    open.is_some()
}

/// How many words lead up to a place and follow it, with only spaces and commas between them.
pub fn words_around(before: &[u8], after: &[u8]) -> usize {
    fn spaced<'a>(bytes: impl Iterator<Item = &'a u8> + Clone) -> usize {
        let run = bytes.take_while(|it| it.is_ascii_alphabetic() || matches!(it, b' ' | b','));
        let pairs = run.clone().zip(run.skip(1));
        pairs
            .filter(|(last, next)| !last.is_ascii_alphabetic() && next.is_ascii_alphabetic())
            .count()
    }
    spaced(before.iter().rev()) + spaced(after.iter())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_block_that_starts_its_line_is_a_comment() {
        let text = "g = \"a/*\"\nq = \"\"\"\nb\n\"\"\"\n  \"\"\"c\n/* \"\"\"\n/* d\n*/ e\n/* f";
        let comments = long_comments(text.as_bytes()).into_iter();
        let comments: Vec<_> = comments.map(|it| &text[it]).collect();
        assert_eq!(comments, ["\"\"\"c\n/* \"\"\"", "/* d\n*/"]);
    }

    #[test]
    fn a_string_is_open_until_its_own_quote() {
        for (code, is_open) in [
            (r#"say("it's "#, true),
            (r#"say("a \" "#, true),
            (r#"say("a \\", "#, false),
            ("fn f(x: &'a ", false),
            ("f('a', `", true),
        ] {
            assert_eq!(opens_string(code.as_bytes()), is_open, "{code}");
        }
    }
}
