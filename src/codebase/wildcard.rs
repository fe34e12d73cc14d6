//! Patterns whose only special character is `*`, and an index of many of them.
//!
//! Hundreds of patterns are loaded on every run. Compiling them as globs would take longer than
//! walking a small repository, and nearly all are plain names that a hash table finds.

use rustc_hash::FxHashMap;

/// Whether all of `text` fits `pattern`.
pub fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    // Where the latest star is, and where the run that it stands for ends so far.
    let mut star = None;
    let (mut wanted, mut at) = (0, 0);
    while at < text.len() {
        match (pattern.get(wanted), star) {
            (Some(b'*'), _) => (star, wanted) = (Some((wanted, at)), wanted + 1),
            (Some(byte), _) if *byte == text[at] => (wanted, at) = (wanted + 1, at + 1),
            (_, Some((place, end))) => {
                (star, wanted, at) = (Some((place, end + 1)), place + 1, end + 1);
            }
            (_, None) => return false,
        }
    }
    pattern[wanted..].iter().all(|byte| *byte == b'*')
}

/// Whether the last segments of `path` fit those of `pattern`. A leading `/` means all of them.
pub fn matches_path(pattern: &str, path: &str) -> bool {
    let mut segments = path.rsplit('/');
    pattern.rsplit('/').all(|wanted| match segments.next() {
        Some(segment) => matches(wanted, segment),
        None => wanted.is_empty(),
    })
}

/// Values looked up by a name that fits their pattern.
#[derive(Debug)]
pub struct Index<T> {
    exact: FxHashMap<String, Vec<T>>,
    by_edge: FxHashMap<Edge, Vec<(String, T)>>,
}

/// A few bytes that every name has which fits a pattern.
#[derive(Debug, Hash, PartialEq, Eq)]
enum Edge {
    Start([u8; 3]),
    End([u8; 3]),
    Any,
}

impl Edge {
    fn of(text: &str) -> [Option<Self>; 3] {
        let plain = |bytes: &&[u8; 3]| !bytes.contains(&b'*');
        let bytes = text.as_bytes();
        [
            bytes.first_chunk().filter(plain).copied().map(Self::Start),
            bytes.last_chunk().filter(plain).copied().map(Self::End),
            Some(Self::Any),
        ]
    }
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self {
            exact: FxHashMap::default(),
            by_edge: FxHashMap::default(),
        }
    }
}

impl<T> Index<T> {
    pub fn insert(&mut self, pattern: &str, value: T) {
        if !pattern.contains('*') {
            let values = self.exact.entry(pattern.to_owned()).or_default();
            values.push(value);
        } else if let Some(edge) = Edge::of(pattern).into_iter().flatten().next() {
            let values = self.by_edge.entry(edge).or_default();
            values.push((pattern.to_owned(), value));
        }
    }

    /// The values whose pattern is `name` itself.
    pub fn exactly(&self, name: &str) -> &[T] {
        self.exact.get(name).map_or(&[], Vec::as_slice)
    }

    /// The values whose pattern `name` fits, exact ones first.
    pub fn get(&self, name: &str) -> impl Iterator<Item = &T> {
        let edges = Edge::of(name).into_iter().flatten();
        let fitting = edges
            .filter_map(|edge| self.by_edge.get(&edge))
            .flatten()
            .filter(move |(pattern, _)| matches(pattern, name));
        self.exactly(name)
            .iter()
            .chain(fitting.map(|(_, value)| value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_run_of_characters() {
        assert!(matches("*.test.*", "a.test.ts"));
        assert!(matches("a*", "a"));
        assert!(!matches("ab*ba", "aba"));
        assert!(!matches("*.test.*", "latest.ts"));
    }

    #[test]
    fn a_path_pattern_fits_whole_segments_at_the_end() {
        assert!(matches_path("config/*.yml", "api/config/db.yml"));
        assert!(!matches_path("config/*.yml", "myconfig/db.yml"));
        assert!(matches_path("/Makefile", "Makefile"));
        assert!(!matches_path("/Makefile", "docs/Makefile"));
    }

    #[test]
    fn the_index_finds_every_pattern_that_fits() {
        let mut index = Index::default();
        for pattern in ["a.test.ts", "a.t*", "*.ts", "*.test.*", "a*", "b*"] {
            index.insert(pattern, pattern);
        }
        let found: Vec<_> = index.get("a.test.ts").copied().collect();
        assert_eq!(found, ["a.test.ts", "a.t*", "*.ts", "*.test.*", "a*"]);
    }
}
