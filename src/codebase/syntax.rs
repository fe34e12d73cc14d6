//! Tells what one line of code does, in any language, from the words that it starts with.
//!
//! A parser per language would be exact, but far too slow to run on every hit of a search.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    Comment,
    Import,
    Code,
    /// With the place of the defined name in the line.
    Definition(Range<usize>),
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "kebab-case")]
enum Keyword {
    Modifier,
    Definer,
    Variable,
    Import,
    Statement,
}

#[derive(Deserialize)]
struct Words {
    keywords: FxHashMap<Keyword, Vec<String>>,
}

#[derive(Debug, Deserialize)]
#[serde(from = "Words")]
pub struct Syntax {
    keywords: FxHashMap<Vec<u8>, Keyword>,
}

impl From<Words> for Syntax {
    fn from(words: Words) -> Self {
        let lists = words.keywords.into_iter();
        let pairs = lists.flat_map(|(kind, list)| list.into_iter().map(move |w| (w.into(), kind)));
        Self {
            keywords: pairs.collect(),
        }
    }
}

pub fn is_comment(line: &[u8]) -> bool {
    match line.trim_ascii_start() {
        [b'#', b'[', ..] | [b'#', b'!', b'[', ..] => false,
        [b'#', rest @ ..] => !(rest.starts_with(b"include") || rest.starts_with(b"define")),
        [b'/', b'/' | b'*', ..] | [b'*'] | [b'*', b' ' | b'/' | b'\t' | b'\r', ..] => true,
        [b'-', b'-', b' ', ..] | [b'<', b'!', b'-', ..] | [b'{', b'#', b' ', ..] => true,
        [b'"', b'"', b'"', ..] | [b';', b';', ..] => true,
        _ => false,
    }
}

/// Whether a comment starts in `code`, the part of a line before some place.
pub fn opens_comment(code: &[u8]) -> bool {
    let mut pairs = code.windows(3);
    pairs.any(|three| matches!(three, b" //" | b" # " | b" /*"))
}

/// The line around the byte at `offset`, without its line end.
pub fn line_around(text: &[u8], offset: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text[..offset]).map_or(0, |at| at + 1);
    let end = memchr::memchr(b'\n', &text[offset..]).map_or(text.len(), |at| offset + at);
    start..end
}

/// The number, counted from 1, of the line that holds the byte at `offset`.
pub fn line_number(text: &[u8], offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() + 1
}

impl Syntax {
    pub fn read(&self, line: &[u8]) -> Line {
        if is_comment(line) {
            return Line::Comment;
        }
        let indent = line.len() - line.trim_ascii_start().len();
        let mut word = word_at(line, indent);
        let mut modified = false;
        loop {
            let next = word_after(line, word.end);
            let declares = !next.is_empty();
            match self.keywords.get(&line[word.clone()]) {
                Some(Keyword::Import) => return Line::Import,
                Some(Keyword::Statement) => return Line::Code,
                Some(Keyword::Modifier) if declares => modified = true,
                // In `enum class Colour`, the name is still to come.
                Some(Keyword::Definer | Keyword::Variable)
                    if self.is_definer(&line[next.clone()]) => {}
                Some(Keyword::Definer) if declares => return Line::Definition(next),
                Some(Keyword::Variable) if declares && (indent == 0 || modified) => {
                    return Line::Definition(next);
                }
                Some(Keyword::Variable) => return Line::Code,
                _ if word.is_empty() => return Line::Code,
                _ => {
                    return without_keyword(line, word, modified)
                        .map_or(Line::Code, Line::Definition);
                }
            }
            word = next;
        }
    }

    fn is_definer(&self, word: &[u8]) -> bool {
        matches!(word, b"class" | b"struct" | b"fn" | b"enum") && self.keywords.contains_key(word)
    }
}

fn is_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | 128..)
}

fn word_at(line: &[u8], start: usize) -> Range<usize> {
    start..start + line[start..].iter().take_while(|b| is_name(b)).count()
}

/// The word after a keyword, past what may stand between them: `pub(crate) fn`,
/// `func (s *Server) Run`, `def self.run`.
fn word_after(line: &[u8], end: usize) -> Range<usize> {
    let mut rest = line[end..].trim_ascii_start();
    if let [b'(', inner @ ..] = rest
        && let Some(close) = memchr::memchr(b')', inner)
        && matches!(&line[..end], [.., b'p', b'u', b'b'] | b"func")
    {
        rest = inner[close + 1..].trim_ascii_start();
    }
    let rest = rest.strip_prefix(b"self.").unwrap_or(rest);
    let mut word = word_at(line, line.len() - rest.len());
    while let [b'.', next, ..] | [b':', b':', next, ..] = &line[word.end..]
        && is_name(next)
    {
        let gap = if line[word.end] == b'.' { 1 } else { 2 };
        word.end = word_at(line, word.end + gap).end;
    }
    word
}

/// The name in `int main(void)`, `public List<User> findAll()`, `render() {` or `LIMIT = 5`.
fn without_keyword(line: &[u8], first: Range<usize>, modified: bool) -> Option<Range<usize>> {
    let at_margin = first.start == 0;
    let rest = &line[first.start..];
    let stop = first.start + memchr::memchr3(b'(', b'=', b'"', rest)?;
    let before = line[..stop].trim_ascii_end();
    let length = before.iter().rev().take_while(|b| is_name(b)).count();
    let name = before.len() - length..before.len();
    let ending = line.trim_ascii_end();
    let defines = match line[stop] {
        b'=' if name == first => at_margin && !line[first].iter().any(u8::is_ascii_lowercase),
        b'=' => modified,
        b'(' if before.contains(&b'.') || before.starts_with(b"#") => false,
        b'(' if name == first => modified || (opens_body(ending) && !is_call(&line[stop..])),
        b'(' => modified || (at_margin && name.end == stop && !ending.ends_with(b";")),
        _ => false,
    };
    (defines && length > 0).then_some(name)
}

/// Whether a line ends as `render() {` or `render(): Node {` does.
fn opens_body(line: &[u8]) -> bool {
    line.ends_with(b") {") || (line.ends_with(b" {") && line.windows(3).any(|it| it == b"): "))
}

/// Whether a parenthesis holds arguments rather than parameters.
fn is_call(list: &[u8]) -> bool {
    list[1..].iter().any(|byte| b"('\"".contains(byte))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::templates::Templates;

    fn syntax() -> Syntax {
        let source = Templates::default().file("words/syntax.toml").unwrap();
        source.parse().unwrap()
    }

    #[test]
    fn definitions_are_found_in_every_ecosystem() {
        let syntax = syntax();
        for (line, name) in [
            ("pub(crate) const fn limit() -> u8 {", "limit"),
            ("    async def send_mail(to):", "send_mail"),
            ("func (s *Server) Listen() error {", "Listen"),
            ("export const rateLimit = () => {", "rateLimit"),
            ("  async render(props) {", "render"),
            ("  render(props) {", "render"),
            ("  render(props: Props): Node {", "render"),
            ("    public List<User> findAll() {", "findAll"),
            ("enum class Colour {", "Colour"),
            ("  def self.import(file)", "import"),
            ("defmodule Shop.Cart do", "Shop.Cart"),
            ("final class Mailer extends Base", "Mailer"),
            ("int parse_line(char *text)", "parse_line"),
            ("MAX_TRIES = 5", "MAX_TRIES"),
        ] {
            let Line::Definition(found) = syntax.read(line.as_bytes()) else {
                panic!("no definition in {line}");
            };
            assert_eq!(&line[found], name);
        }
    }

    #[test]
    fn other_lines_define_nothing() {
        let syntax = syntax();
        for (line, kind) in [
            ("  const total = sum(items)", Line::Code),
            ("  if (ready) {", Line::Code),
            ("    return render(page)", Line::Code),
            ("  describe('cart', function () {", Line::Code),
            ("    type = 'text'", Line::Code),
            ("app.use(logger)", Line::Code),
            ("#[derive(Debug)]", Line::Code),
            ("from shop import cart", Line::Import),
            ("#include <stdio.h>", Line::Import),
            ("   * class Cart", Line::Comment),
            ("# def old():", Line::Comment),
        ] {
            assert_eq!(syntax.read(line.as_bytes()), kind, "{line}");
        }
    }
}
