//! Splits names into words, and lists the forms that an English word takes.
//!
//! Stemming every word of a repository would be slow. Instead the forms that share a stem with a
//! word of the query are listed beforehand, and those are searched for.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::lexicon::{Lexicon, Spelling, is_boundary};

const ENDINGS: &[&str] = &[
    "", "s", "e", "es", "y", "ies", "ed", "ied", "ing", "ings", "er", "ers", "ier", "or", "ors",
    "ion", "ions", "ate", "ates", "ated", "ating", "ator", "ators", "ation", "ations", "al", "ly",
    "able", "ible", "ive", "ity", "ment", "ments", "ness", "ent", "ents", "ence", "ance", "ency",
    "encies", "ize", "ized", "izer", "izing", "ization", "ic", "ics",
];

/// The endings that make a doer of a verb, which the stemmer keeps apart: `parse`, `parser`.
const DOERS: &[&str] = &["er", "ers", "or", "ors"];

#[derive(Debug, Deserialize)]
pub struct English {
    pub stop: FxHashSet<String>,
    pub weak: FxHashSet<String>,
    pub creating: FxHashSet<String>,
    pub extending: FxHashSet<String>,
    pub linking: FxHashSet<String>,
    pub locating: FxHashSet<String>,
    parts: FxHashMap<String, Vec<String>>,
    spellings: Vec<Vec<String>>,
}

impl English {
    /// What code may call a part of a program, such as an endpoint.
    pub fn part(&self, word: &str) -> Option<&[String]> {
        let names = numbers(word).iter().find_map(|it| self.parts.get(it));
        names.map(Vec::as_slice)
    }

    /// `words` with each pair that is one word in code, such as "sign in", written as that word.
    pub fn joined(&self, words: impl Iterator<Item = String>) -> Vec<String> {
        let mut all: Vec<String> = Vec::new();
        for word in words {
            let pair = all.last().map(|last| format!("{last} {word}"));
            let group = pair.and_then(|pair| self.spellings.iter().find(|it| it.contains(&pair)));
            all.truncate(all.len() - usize::from(group.is_some()));
            all.push(group.and_then(|it| it.first().cloned()).unwrap_or(word));
        }
        all
    }

    /// The forms of `word`, and the other ways in which code writes it.
    pub fn forms(&self, word: &str) -> Vec<String> {
        let mut forms = family(word);
        let is_its = |group: &&Vec<String>| group.iter().any(|it| forms.contains(it));
        let others = self.spellings.iter().find(is_its).into_iter().flatten();
        forms.extend(others.flat_map(|it| numbers(it)));
        forms
    }
}

/// The ASCII words of `text`, in lower case: `parseHTTPDate2` has four.
pub fn split(text: &str) -> Vec<String> {
    let bytes = text.as_bytes();
    let mut words: Vec<String> = Vec::new();
    for (at, byte) in bytes.iter().enumerate() {
        if !byte.is_ascii_alphanumeric() {
            continue;
        }
        // The capital before the `s` of `URLs` starts no word.
        let ends_acronym = at > 0
            && bytes[at - 1].is_ascii_uppercase()
            && bytes.get(at + 1) == Some(&b's')
            && is_boundary(bytes, at + 2);
        let letter = char::from(byte.to_ascii_lowercase());
        match words.last_mut() {
            Some(word) if ends_acronym || !is_boundary(bytes, at) => word.push(letter),
            _ => words.push(letter.into()),
        }
    }
    words
}

/// The words of a name in a goal, where a lone first letter is no word: `ETag` is not about tags.
pub fn split_goal(name: &str) -> Vec<String> {
    let mut words = split(name);
    if let [first, second, ..] = words.as_mut_slice()
        && first.len() == 1
        && second.starts_with(|c: char| c.is_ascii_alphabetic())
    {
        second.insert_str(0, first);
        words.remove(0);
    }
    words
}

pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// `word` and the words that share its stem.
pub fn family(word: &str) -> Vec<String> {
    let mut forms = vec![word.to_owned()];
    let root = stem(word);
    let Some(last) = root.chars().last().filter(|_| root.len() > 2) else {
        forms.push(format!("{word}s"));
        return forms;
    };
    let doubled = format!("{root}{last}");
    for base in [&root, &root[..root.len() - last.len_utf8()], &doubled] {
        for ending in ENDINGS {
            let form = format!("{base}{ending}");
            let is_doer =
                DOERS.contains(ending) && base.len() > 3 && stem(&format!("{base}ing")) == root;
            if (is_doer || stem(&form) == root) && !forms.contains(&form) {
                forms.push(form);
            }
        }
    }
    forms
}

/// `word` in the singular and the plural.
pub fn numbers(word: &str) -> Vec<String> {
    let mut forms = vec![word.to_owned()];
    let hisses = |base: &str| ["s", "x", "ch", "sh"].iter().any(|it| base.ends_with(it));
    if word.ends_with(|c: char| c.is_ascii_digit()) {
        return forms;
    }
    if let Some(base) = word.strip_suffix("ies") {
        forms.extend([format!("{base}y"), format!("{base}ie")]);
    } else if let Some(base) = word.strip_suffix('s').filter(|base| base.len() > 2) {
        // Neither `redis`, `status` nor `https` is a plural.
        if base.ends_with(['s', 'u', 'i']) || matches!(word, "https" | "news") {
            forms.push(format!("{word}es"));
        } else {
            forms.push(base.to_owned());
            forms.extend(
                base.strip_suffix('e')
                    .filter(|it| hisses(it))
                    .map(str::to_owned),
            );
        }
    } else {
        forms.push(format!("{word}{}", if hisses(word) { "es" } else { "s" }));
        forms.extend(word.strip_suffix('y').map(|base| format!("{base}ies")));
    }
    forms
}

/// Adds a search term. Its last word may be a plural, and if that is unmistakable, also name a
/// doer or a doing: `RateLimiter`, `throttling`.
pub fn add_term(lexicon: &mut Lexicon, id: usize, term: &str) {
    let term = term.trim();
    let words = split(term);
    let Some((last, leading)) = words.split_last().filter(|_| term.is_ascii()) else {
        if !term.is_empty() {
            lexicon.add_plain(id, term);
        }
        return;
    };
    let is_mark = |c: char| !c.is_ascii_alphanumeric();
    let mut forms = numbers(last);
    if last.len() >= if leading.is_empty() { 6 } else { 4 } {
        let base = last.strip_suffix('e').unwrap_or(last);
        forms.extend(["er", "ers", "or", "ing"].map(|ending| format!("{base}{ending}")));
        forms.extend(leading.first().map(|_| format!("{base}ed")));
    }
    for form in &forms {
        let words: Vec<_> = leading.iter().chain([form]).map(String::as_str).collect();
        let spelling = Spelling {
            before: &term[..term.len() - term.trim_start_matches(is_mark).len()],
            words: &words,
            is_unspaced: !term.contains([' ', '-', '_']) && term.contains('.'),
            after: &term[term.trim_end_matches(is_mark).len()..],
        };
        lexicon.add(id, spelling);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(term: &str, text: &str) -> bool {
        let mut lexicon = Lexicon::default();
        add_term(&mut lexicon, 0, term);
        let mut found = false;
        lexicon.scan(text.as_bytes(), |_| found = true);
        found
    }

    #[test]
    fn a_term_matches_every_spelling_of_a_name() {
        for (term, text) in [
            ("rate limit", "check_rate_limit()"),
            ("rate limit", "new RateLimiter"),
            ("rate limit", "RATE-LIMITS"),
            ("rate limit", "ratelimit"),
            ("retries", "maxRetry"),
            ("graphql", "GraphQLSchema"),
            ("lru", "newLRUCache"),
            ("s3", "S3Client"),
            ("Retry-After", "retryAfter"),
            ("429", "HTTP_429_TOO_MANY"),
            ("--json", "run --json"),
            ("c++", "needs C++ 20"),
            ("größe", "GRÖßE"),
        ] {
            assert!(finds(term, text), "{term} in {text}");
        }
    }

    #[test]
    fn a_term_does_not_match_inside_another_word() {
        for (term, text) in [
            ("lru", "walrus"),
            ("redis", "redistribute"),
            ("redis", "red is"),
            ("stripe", "table-striped"),
            ("rate limit", "accurate limit"),
            ("429", "0.429 14290 a429f"),
            ("--json", "to_json"),
            ("cache.set", "cache: Set<T>"),
            ("c++", "c = 1"),
            ("", "anything"),
        ] {
            assert!(!finds(term, text), "{term} in {text}");
        }
    }

    #[test]
    fn names_split_at_capitals_and_digits() {
        assert_eq!(split("parseHTTPDate2"), ["parse", "http", "date", "2"]);
        assert_eq!(split("feed_URLs"), ["feed", "urls"]);
        assert_eq!(split_goal("OAuthToken"), ["oauth", "token"]);
    }

    #[test]
    fn a_family_holds_the_forms_of_a_word() {
        for (word, form) in [
            ("parsing", "parser"),
            ("logs", "logging"),
            ("entries", "entry"),
            ("validation", "validator"),
        ] {
            assert!(family(word).iter().any(|it| it == form), "{form}");
        }
    }
}
