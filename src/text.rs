//! What every layer must agree on about text that people will read.

/// Whether a character could move a terminal's cursor, or reorder the text around it.
pub fn is_unsafe(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Wrapping that breaks at spaces alone, so that a path or an address stays whole.
pub fn between_words(width: usize, indent: &str) -> textwrap::Options<'_> {
    textwrap::Options::new(width)
        .subsequent_indent(indent)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
}

/// Whether one of the phrases stands, as whole words, in a text whose words are one space apart.
pub fn has_phrase(text: &str, phrases: &[String]) -> bool {
    let padded = format!(" {text} ");
    phrases
        .iter()
        .any(|phrase| padded.contains(&format!(" {phrase} ")))
}

/// `text` as one word of a printed command, which a shell neither splits nor runs.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:@+".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// "1 file", "1,204 files".
pub fn counted(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The whole words among a line's first `chars` characters. None if it has no more than those.
pub fn cut_between_words(line: &str, chars: usize) -> Option<&str> {
    let start = &line[..line.char_indices().nth(chars)?.0];
    Some(start.rsplit_once(' ').map_or(start, |(words, _)| words))
}

/// The start of a text that may be long, on one line.
pub struct Brief<'a>(pub &'a str);

impl std::fmt::Display for Brief<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const MAX_CHARS: usize = 100;
        let line = self.0.split_whitespace().collect::<Vec<_>>().join(" ");
        match cut_between_words(&line, MAX_CHARS) {
            Some(start) => write!(f, "{start}..."),
            None => f.write_str(&line),
        }
    }
}
