//! Finds many terms at once, in every spelling that identifiers have.
//!
//! A term may only start where a word does, and in `maxRetryCount` a word starts at each capital,
//! which no regular expression without look-behind can say. So the starts are computed for 64
//! bytes at a time, most are dismissed by their first three letters, and the rest walk a trie. The
//! cost per byte hardly depends on the number of terms.

use regex::bytes::{Regex, RegexBuilder};

/// Letters and digits.
const SYMBOLS: usize = 36;

/// One way to write a term: words of ASCII letters and digits, and punctuation around them.
#[derive(Clone, Copy, Default)]
pub struct Spelling<'a> {
    pub before: &'a str,
    pub words: &'a [&'a str],
    pub after: &'a str,
    /// No space may stand between the words, as in `cache.set`.
    pub is_unspaced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub term: usize,
    pub start: usize,
    pub end: usize,
}

struct Node {
    /// Zero for no edge, since none leads back to the root.
    next: [u32; SYMBOLS],
    /// A separator may stand here.
    joint: bool,
    endings: Vec<Ending>,
}

#[derive(PartialEq)]
struct Ending {
    term: usize,
    before: String,
    after: String,
    is_unspaced: bool,
}

pub struct Lexicon {
    nodes: Vec<Node>,
    /// By [`trigram`]: whether some term may start so.
    openings: Box<[bool; 1 << 15]>,
    /// Terms in scripts other than ASCII, which match as plain text.
    foreign: Vec<(Regex, usize)>,
}

impl Default for Node {
    fn default() -> Self {
        Self {
            next: [0; SYMBOLS],
            joint: false,
            endings: Vec::new(),
        }
    }
}

impl Default for Lexicon {
    fn default() -> Self {
        Self {
            nodes: vec![Node::default()],
            openings: Box::new([false; 1 << 15]),
            foreign: Vec::new(),
        }
    }
}

impl Lexicon {
    pub fn add(&mut self, term: usize, spelling: Spelling) {
        let Some(first) = spelling.words.first() else {
            return;
        };
        let known = first.len().min(3);
        let opening = trigram(&first.as_bytes()[..known]);
        self.openings[opening..opening + (1 << (5 * (3 - known)))].fill(true);
        let mut at = 0;
        for word in spelling.words {
            self.nodes[at].joint = at != 0;
            for symbol in word.bytes().filter_map(symbol) {
                if self.nodes[at].next[symbol] == 0 {
                    self.nodes[at].next[symbol] = self.nodes.len() as u32;
                    self.nodes.push(Node::default());
                }
                at = self.nodes[at].next[symbol] as usize;
            }
        }
        let ending = Ending {
            term,
            before: spelling.before.to_owned(),
            after: spelling.after.to_owned(),
            is_unspaced: spelling.is_unspaced,
        };
        if !self.nodes[at].endings.contains(&ending) {
            self.nodes[at].endings.push(ending);
        }
    }

    /// Adds an identifier, in any case and with any joints but spaces.
    pub fn add_name(&mut self, term: usize, name: &str) {
        if !name.is_ascii() {
            return self.add_plain(term, name);
        }
        let words = super::words::split(name);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let spelling = Spelling {
            words: &words,
            is_unspaced: !name.contains(' '),
            ..Spelling::default()
        };
        self.add(term, spelling);
    }

    /// Adds a term that matches anywhere, in any case.
    pub fn add_plain(&mut self, term: usize, text: &str) {
        let pattern = RegexBuilder::new(&regex::escape(text))
            .case_insensitive(true)
            .build();
        self.foreign.extend(pattern.map(|pattern| (pattern, term)));
    }

    /// Reports every hit: those of ASCII terms in order, and then the others.
    pub fn scan(&self, text: &[u8], mut found: impl FnMut(Hit)) {
        let mut previous = Classes::default();
        for base in (0..text.len()).step_by(64) {
            // The bytes past the block let a word that starts at its end be judged too.
            let window: [u8; 67] = padded(&text[base..]);
            let classes = Classes::of(&window);
            let mut starts = classes.word_starts(previous, window[64].is_ascii_lowercase());
            let mut likely = 0_u64;
            while starts != 0 {
                let at = starts.trailing_zeros() as usize % 64;
                likely |= u64::from(self.openings[trigram(&window[at..at + 3])]) << at;
                starts &= starts - 1;
            }
            while likely != 0 {
                self.follow(text, base + likely.trailing_zeros() as usize, &mut found);
                likely &= likely - 1;
            }
            previous = classes;
        }
        for (pattern, term) in &self.foreign {
            for place in pattern.find_iter(text) {
                let (term, start, end) = (*term, place.start(), place.end());
                found(Hit { term, start, end });
            }
        }
    }

    fn follow(&self, text: &[u8], start: usize, found: &mut impl FnMut(Hit)) {
        let (mut node, mut end) = (&self.nodes[0], start);
        loop {
            if node.joint {
                end += separator(&text[end..]);
            }
            let edge = text.get(end).copied().and_then(symbol);
            match edge.map_or(0, |symbol| node.next[symbol]) {
                0 => return,
                next => node = &self.nodes[next as usize],
            }
            end += 1;
            if node.endings.is_empty() || !is_boundary(text, end) {
                continue;
            }
            for ending in &node.endings {
                if ending.fits(text, start, end) && !is_in_number(text, start, end) {
                    let term = ending.term;
                    found(Hit { term, start, end });
                }
            }
        }
    }
}

impl Ending {
    fn fits(&self, text: &[u8], start: usize, end: usize) -> bool {
        (self.before.is_empty() || text[..start].ends_with(self.before.as_bytes()))
            && (self.after.is_empty() || text[end..].starts_with(self.after.as_bytes()))
            && !(self.is_unspaced && text[start..end].contains(&b' '))
    }
}

fn symbol(byte: u8) -> Option<usize> {
    const TABLE: [u8; 256] = {
        let mut table = [u8::MAX; 256];
        let mut byte = 0;
        while byte < 256 {
            if let Some(digit) = (byte as u8 as char).to_digit(SYMBOLS as u32) {
                table[byte] = digit as u8;
            }
            byte += 1;
        }
        table
    };
    Some(usize::from(TABLE[usize::from(byte)])).filter(|symbol| *symbol < SYMBOLS)
}

/// Five bits of each of three bytes, which is enough to tell letters apart and ignores their case.
fn trigram(bytes: &[u8]) -> usize {
    let bits = |at: usize| bytes.get(at).map_or(0, |byte| usize::from(byte & 31));
    bits(0) << 10 | bits(1) << 5 | bits(2)
}

fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
    text.first_chunk().copied().unwrap_or_else(|| {
        let mut block = [0; N];
        block[..text.len()].copy_from_slice(text);
        block
    })
}

/// The length of what joins two words of one name or phrase.
fn separator(text: &[u8]) -> usize {
    match text {
        [b':', b':' | b' ', ..] | [b'-', b'>', ..] | [b'_', b'_', ..] | [0xC2, 0xA0, ..] => 2,
        [
            b' ' | b'_' | b'-' | b'.' | b'/' | b'\\' | b':' | b'=' | b'(' | b'+',
            ..,
        ] => 1,
        _ => 0,
    }
}

/// Whether a word ends before the byte at `at`, which is not the first.
pub fn is_boundary(text: &[u8], at: usize) -> bool {
    let (last, next) = (text[at - 1], text.get(at).copied().unwrap_or(0));
    match next {
        b'a'..=b'z' => !last.is_ascii_alphabetic(),
        b'0'..=b'9' => !last.is_ascii_digit(),
        b'A'..=b'Z' if last.is_ascii_uppercase() => {
            text.get(at + 1).is_some_and(u8::is_ascii_lowercase)
        }
        _ => true,
    }
}

/// Whether a hit such as `429` is only a piece of `0.429` or `a429f`.
fn is_in_number(text: &[u8], start: usize, end: usize) -> bool {
    text[start].is_ascii_digit()
        && (matches!(text[..start], [.., b'.' | b'#'])
            || matches!(text[end..], [b'.', b'0'..=b'9', ..] | [b'a'..=b'z', ..]))
}

/// One bit for each byte of a block.
#[derive(Clone, Copy, Default)]
struct Classes {
    lower: u64,
    upper: u64,
    digit: u64,
}

impl Classes {
    fn of(window: &[u8; 67]) -> Self {
        let mut classes = Self::default();
        for (index, bytes) in window.as_chunks().0.iter().enumerate() {
            let eight = u64::from_le_bytes(*bytes);
            classes.lower |= within(eight, b'a', b'z') << (8 * index);
            classes.upper |= within(eight, b'A', b'Z') << (8 * index);
            classes.digit |= within(eight, b'0', b'9') << (8 * index);
        }
        classes
    }

    /// The same rule as [`is_boundary`].
    fn word_starts(self, previous: Self, lower_follows: bool) -> u64 {
        let after_lower = self.lower << 1 | previous.lower >> 63;
        let after_upper = self.upper << 1 | previous.upper >> 63;
        let after_digit = self.digit << 1 | previous.digit >> 63;
        let before_lower = self.lower >> 1 | u64::from(lower_follows) << 63;
        (self.lower & !(after_lower | after_upper))
            | (self.upper & (!after_upper | before_lower))
            | (self.digit & !after_digit)
    }
}

/// A bit for each of eight bytes that lies in `low..=high`.
fn within(eight: u64, low: u8, high: u8) -> u64 {
    const EACH: u64 = 0x0101_0101_0101_0101;
    // With the top bits cleared, each sum sets its own byte's top bit and carries no further.
    let ascii = eight & (EACH * 127);
    let from_low = ascii + EACH * u64::from(128 - low);
    let past_high = ascii + EACH * u64::from(127 - high);
    let tops = from_low & !past_high & !eight & (EACH * 128);
    // The product gathers the eight top bits in the highest byte.
    (tops >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_scan_agrees_with_a_search_byte_by_byte(text in "[abAB1 _é]{0,200}") {
            let mut lexicon = Lexicon::default();
            lexicon.add(0, Spelling { words: &["ab"], ..Spelling::default() });
            let mut found = Vec::new();
            lexicon.scan(text.as_bytes(), |hit| found.push(hit.start));
            let text = text.as_bytes();
            let expected = (0..text.len().saturating_sub(1)).filter(|&at| {
                text[at..at + 2].eq_ignore_ascii_case(b"ab")
                    && (at == 0 || is_boundary(text, at))
                    && is_boundary(text, at + 2)
            });
            prop_assert_eq!(found, expected.collect::<Vec<_>>());
        }
    }
}
