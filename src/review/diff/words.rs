//! Which words differ between two values.

use similar::{Algorithm, DiffOp, capture_diff_slices, diff_ratio};

/// Values with more words than this are shown whole, since comparing them is quadratic at worst.
const MAX_WORDS: usize = 4000;

/// Below this likeness, marks between the few shared words make a change harder to read.
const MIN_LIKENESS: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Same,
    Removed,
    Added,
}

/// Both values as one text, in runs of words that they share or that only one has.
pub fn changed_words(before: &str, after: &str) -> Vec<(Mark, String)> {
    let (old, new) = (tokens(before), tokens(after));
    let ops = (old.len().max(new.len()) <= MAX_WORDS)
        .then(|| capture_diff_slices(Algorithm::Patience, &old, &new))
        .filter(|ops| is_readable(ops, &old, &new));
    let Some(ops) = ops else {
        return vec![
            (Mark::Removed, before.to_owned()),
            (Mark::Added, after.to_owned()),
        ];
    };
    let mut runs = Vec::new();
    let (mut removed, mut added) = (String::new(), String::new());
    for (index, op) in ops.iter().enumerate() {
        let (was, is) = (old[op.old_range()].concat(), new[op.new_range()].concat());
        // A lone space between two changes would cut a phrase into single words.
        let joins = was == " " && index > 0 && index + 1 < ops.len();
        if matches!(op, DiffOp::Equal { .. }) && !joins {
            runs.push((Mark::Removed, std::mem::take(&mut removed)));
            runs.push((Mark::Added, std::mem::take(&mut added)));
            runs.push((Mark::Same, was));
        } else {
            removed += &was;
            added += &is;
        }
    }
    runs.extend([(Mark::Removed, removed), (Mark::Added, added)]);
    runs.retain(|(_, text)| !text.is_empty());
    runs
}

fn is_readable(ops: &[DiffOp], old: &[&str], new: &[&str]) -> bool {
    let words = |tokens: &[&str]| {
        tokens
            .iter()
            .filter(|token| !token.trim().is_empty())
            .count()
    };
    let equal = ops.iter().filter(|op| matches!(op, DiffOp::Equal { .. }));
    let shared: usize = equal.map(|op| words(&old[op.old_range()])).sum();
    let only_grew_or_shrank = shared == words(old).min(words(new));
    only_grew_or_shrank || (2 * shared) as f32 >= MIN_LIKENESS * (words(old) + words(new)) as f32
}

/// How much two texts have in common, from 0 to 1, whatever the order of their words.
pub fn likeness(a: &[&str], b: &[&str]) -> f32 {
    let (mut i, mut j, mut len) = (0, 0, 0);
    while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
        len += usize::from(x == y);
        i += usize::from(x <= y);
        j += usize::from(y <= x);
    }
    let shared = DiffOp::Equal {
        old_index: 0,
        new_index: 0,
        len,
    };
    diff_ratio(&[shared], a.len(), b.len())
}

/// The words of some texts in the form that [`likeness`] takes.
pub fn sorted_words<'t>(texts: impl IntoIterator<Item = &'t String>) -> Vec<&'t str> {
    let mut words: Vec<_> = texts.into_iter().flat_map(|text| tokens(text)).collect();
    words.retain(|word| word.contains(char::is_alphanumeric));
    words.sort_unstable();
    words
}

/// Words, code spans and single marks. In a script without spaces each character is a word.
fn tokens(text: &str) -> Vec<&str> {
    let in_word = |c: char| {
        (c.is_alphanumeric() && c < '\u{2E80}')
            || ('\u{AC00}'..='\u{D7A3}').contains(&c)
            || matches!(c, '_' | '-' | '\'')
    };
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let len = if in_word(first) {
            let mut chars = rest.char_indices();
            let decimal = |at: usize| rest[at + 1..].starts_with(|c: char| c.is_ascii_digit());
            let end = chars.find(|&(at, c)| !(in_word(c) || (c == '.' && decimal(at))));
            end.map_or(rest.len(), |(at, _)| at)
        } else if first == '`' {
            let close = rest[1..]
                .find(['`', '\n'])
                .filter(|at| rest[1 + at..].starts_with('`'));
            close.map_or(1, |at| at + 2)
        } else {
            first.len_utf8()
        };
        let (token, tail) = rest.split_at(len);
        tokens.push(token);
        rest = tail;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(before: &str, after: &str) -> String {
        let show = |(mark, text): (Mark, String)| match mark {
            Mark::Same => text,
            Mark::Removed => format!("[-{text}-]"),
            Mark::Added => format!("{{+{text}+}}"),
        };
        changed_words(before, after).into_iter().map(show).collect()
    }

    #[test]
    fn phrases_are_marked_whole() {
        assert_eq!(
            marked(
                "It must retry two times within 1.5 s.",
                "It must retry only once within 2.5 s."
            ),
            "It must retry [-two times-]{+only once+} within [-1.5-]{+2.5+} s."
        );
        assert_eq!(
            marked("Keep it in Redis", "A table of counters"),
            "[-Keep it in Redis-]{+A table of counters+}"
        );
        assert_eq!(
            marked("三回再試行する", "五回再試行する"),
            "[-三-]{+五+}回再試行する"
        );
    }
}
