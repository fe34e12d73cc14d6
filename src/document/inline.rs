//! Turns any text into one line of Markdown that reads back as that text and as nothing else.

use std::sync::LazyLock;

use comrak::nodes::NodeValue;
use regex::Regex;

use super::outline::{self, Kind};

/// What may stay markup, because it reads back unchanged: code spans, and web addresses.
static VERBATIM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"`[^`\n]+`|https?://[!#-&*-;=?-Z_a-z~]*[A-Za-z0-9/]|[A-Za-z0-9._+-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+|(?i-u:www)\.").expect("a valid pattern")
});

/// `text` as Markdown, in the least escaped form that reads back exactly.
pub fn escape(text: &str) -> String {
    let pieces = pieces(text);
    [as_typed(&pieces), by_comrak(&pieces)]
        .into_iter()
        .flatten()
        .map(|markdown| markdown.chars().map(visible).collect::<String>())
        .find(|markdown| reads_back(markdown, text))
        .unwrap_or_else(|| spelled_out(text))
}

enum Piece<'a> {
    Text(&'a str),
    Code(&'a str),
    Address(&'a str),
    /// The `www` of an address with no scheme, which must not be left to pass for a bare link.
    Host(&'a str),
}

fn pieces(text: &str) -> Vec<Piece<'_>> {
    let may_match = |part| text.contains(part);
    if !["`", "@", "://", "w.", "W."].into_iter().any(may_match) {
        return vec![Piece::Text(text)];
    }
    let mut pieces = Vec::new();
    let mut done = 0;
    for found in VERBATIM.find_iter(text) {
        pieces.push(Piece::Text(&text[done..found.start()]));
        pieces.push(match found.as_str() {
            code if code.starts_with('`') => Piece::Code(code),
            address => address
                .strip_suffix('.')
                .map_or(Piece::Address(address), Piece::Host),
        });
        done = found.end();
    }
    pieces.push(Piece::Text(&text[done..]));
    pieces
}

/// A bracket is never left bare, since a definition elsewhere in the file could make it a link.
/// Nor is what a linter, or our own tolerant reading, takes for mistyped emphasis or a heading.
fn as_typed(pieces: &[Piece]) -> Option<String> {
    let is_risky = |text: &str| {
        text.contains(['[', '<', '`', '*'])
            || text.contains(" _")
            || text.contains("_ ")
            || text.starts_with('#')
    };
    pieces
        .iter()
        .map(|piece| match piece {
            Piece::Text(text) if is_risky(text) => None,
            other => Some(other.verbatim()),
        })
        .collect()
}

impl Piece<'_> {
    fn verbatim(&self) -> String {
        match self {
            Self::Text(text) | Self::Code(text) => (*text).to_owned(),
            Self::Address(address) => format!("<{address}>"),
            Self::Host(www) => format!("{www}\\."),
        }
    }
}

fn by_comrak(pieces: &[Piece]) -> Option<String> {
    let arena = comrak::Arena::new();
    let document = arena.alloc(NodeValue::Document.into());
    let paragraph = arena.alloc(NodeValue::Paragraph.into());
    document.append(paragraph);
    for piece in pieces {
        let value = match piece {
            Piece::Text("") => continue,
            Piece::Text(text) => NodeValue::Text((*text).to_owned().into()),
            other => NodeValue::HtmlInline(other.verbatim()),
        };
        paragraph.append(arena.alloc(value.into()));
    }
    let mut options = comrak::Options::default();
    options.extension.strikethrough = true;
    let mut markdown = String::new();
    comrak::format_commonmark(document, &options, &mut markdown).ok()?;
    Some(markdown.trim_end_matches('\n').to_owned())
}

/// Leaves nothing to interpretation.
fn spelled_out(text: &str) -> String {
    let last = text.len().saturating_sub(1);
    text.char_indices()
        .map(|(at, c)| match c {
            ' ' if at != 0 && at != last => c.to_string(),
            _ if c.is_ascii_punctuation() => format!("\\{c}"),
            ' ' => "&#32;".to_owned(),
            _ => visible(c),
        })
        .collect()
}

/// A character that cannot be seen, or that would end the line, is written as its number.
fn visible(c: char) -> String {
    if c.is_control() || (c.is_whitespace() && c != ' ') || c == '\u{FEFF}' {
        format!("&#{};", u32::from(c))
    } else {
        c.to_string()
    }
}

/// Tried wherever text is written: as a paragraph, and as a list item with and without a comment.
fn reads_back(markdown: &str, text: &str) -> bool {
    let sample = format!(
        "{markdown}\n\n- {markdown}\n- {markdown} <!-- end -->\n- {markdown}<!-- end -->\n"
    );
    let blocks = outline::parse("", &sample).unwrap_or_default();
    matches!(blocks.as_slice(), [paragraph, list]
        if paragraph.kind == Kind::Paragraph && paragraph.text == text
            && list.items.len() == 3 && list.items.iter().all(|item| item.text == text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "Use snake_case, #1!",
            "Keep `a/**/*.rs` & more",
            "5 > 3 -- really",
        ] {
            assert_eq!(escape(text), text);
        }
    }

    #[test]
    fn markup_becomes_text() {
        assert_eq!(escape("Vec<T> in `a_b`"), "Vec\\<T\\> in `a_b`");
        assert_eq!(escape("# *big*"), "\\# \\*big\\*");
        assert_eq!(
            escape("see https://example.com/a_b."),
            "see <https://example.com/a_b>."
        );
        assert!(!escape("a\n## b\x1b").contains(char::is_control));
    }

    #[test]
    fn a_pasted_answer_stays_legible() {
        assert_eq!(escape("One, two.\nThree!"), "One, two.&#10;Three!");
    }

    #[test]
    fn nothing_passes_for_a_bare_link_or_mistyped_emphasis() {
        assert_eq!(escape("www.example.com"), "www\\.example.com");
        assert_eq!(escape("*a and 2 * 3"), "\\*a and 2 \\* 3");
    }
}
