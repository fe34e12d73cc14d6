//! The names and values that a decision's words fix: a flag, a setting, a status code, "14 days".

use super::words::{Unit, Words, spaced, stem};

/// How many words a negation or "default" reaches.
const REACH: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Name(String),
    /// A name with the value that it has, or has by default.
    Setting(String, Value),
    Amount(Amount),
    Status(u16),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Amount(Amount),
    Word(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Amount {
    pub written: String,
    pub number: f64,
    pub unit: Option<Unit>,
    /// The stem of what is counted, as in "5 failed attempts".
    pub noun: Option<String>,
}

struct Token<'t> {
    text: &'t str,
    lower: String,
    /// It stood in backticks.
    is_code: bool,
    /// A comma or a bracket follows it.
    ends_clause: bool,
}

/// In the order of the text, each once.
pub fn terms(text: &str, words: &Words) -> Vec<Term> {
    let sentences = sentences(text);
    let chosen = |sentence: &[Token]| -> Vec<(usize, Term)> {
        let places = (0..sentence.len()).filter(|at| !is_negated(sentence, *at, words));
        let found = places.filter_map(|at| Some((at, term(sentence, at, words)?)));
        found.collect()
    };
    let read: Vec<_> = sentences.iter().map(|sentence| chosen(sentence)).collect();
    let mut names = Vec::from_iter(read.iter().flatten().filter_map(|(_, it)| compound(it)));
    names.dedup();
    let sole = names.first().copied().filter(|_| names.len() == 1);
    let mut terms = Vec::new();
    for (sentence, found) in sentences.iter().zip(&read) {
        let settings = settings(sentence, found, sole, words);
        for term in found.iter().map(|(_, term)| term.clone()).chain(settings) {
            if !terms.contains(&term) {
                terms.push(term);
            }
        }
    }
    terms
}

/// An answer that is nothing but a number, whose topic says what it counts.
pub fn lone_number(topic: &str, answer: &str, words: &Words) -> Option<Term> {
    let number = number(answer.trim_end_matches('.'))?;
    let topic = spaced(topic);
    let last = topic.split_whitespace().last()?;
    let unit = words.unit(last);
    (!words.http.codes.contains_key(answer) || last.ends_with('s') && last != "status").then(|| {
        Term::Amount(Amount {
            written: answer.to_owned(),
            number,
            noun: unit.is_none().then(|| stem(last)),
            unit,
        })
    })
}

fn sentences(text: &str) -> Vec<Vec<Token<'_>>> {
    let (mut sentences, mut sentence) = (Vec::new(), Vec::<Token>::new());
    for (index, piece) in text.split('`').enumerate() {
        if index % 2 == 1 {
            sentence.push(Token::new(piece.trim(), true));
            continue;
        }
        for raw in piece.split_inclusive(char::is_whitespace) {
            let word = raw.trim_end();
            let bare = word
                .trim_start_matches(['(', '"', '\'', '“', '*'])
                .trim_end_matches([')', '"', '\'', '”', '*', ',', '.', ';', ':', '!', '?']);
            // "14-day" is "14 day".
            match bare.split_once('-').filter(|(it, _)| number(it).is_some()) {
                Some((count, unit)) => {
                    sentence.extend([count, unit].map(|it| Token::new(it, false)))
                }
                None if bare.is_empty() => {}
                None => sentence.push(Token::new(bare, false)),
            }
            if let Some(last) = sentence.last_mut() {
                last.ends_clause |= word.ends_with([',', ')', ':']) && last.lower != "e.g";
            }
            if (word.ends_with(['.', ';', '!', '?']) && bare != "e.g") || raw.ends_with('\n') {
                sentences.push(std::mem::take(&mut sentence));
            }
        }
    }
    sentences.push(sentence);
    sentences
}

impl<'t> Token<'t> {
    fn new(text: &'t str, is_code: bool) -> Self {
        Self {
            text,
            lower: text.to_lowercase(),
            is_code,
            ends_clause: false,
        }
    }
}

fn is_negated(sentence: &[Token], at: usize, words: &Words) -> bool {
    let before = sentence[..at].iter().rev().take(REACH);
    let mut plain = before
        .take_while(|it| !it.ends_clause && !words.comparisons.contains(&it.lower))
        .filter(|it| !it.is_code);
    // "From 30 days to 14 days" decides 14.
    let is_left = at > 0
        && sentence[at - 1].lower == "from"
        && sentence[at..].iter().take(REACH).any(|it| it.lower == "to");
    is_left || plain.any(|it| words.negations.contains(&it.lower))
}

fn term(sentence: &[Token], at: usize, words: &Words) -> Option<Term> {
    let token = &sentence[at];
    if let Some(amount) = amount(sentence, at, words) {
        return Some(Term::Amount(amount));
    }
    if words.http.codes.contains_key(token.text) {
        return token.text.parse().ok().map(Term::Status);
    }
    let name = token.text.split(['=', '(', ' ']).next()?;
    let name = name.trim_start_matches(['?', '$', '@']);
    let is_name = match token.is_code {
        // A command of several words is something to run, and a path is a place.
        true => {
            !name.contains('/')
                && name.chars().filter(|c| c.is_alphanumeric()).count() > 1
                && number(name).is_none_or(|_| name.contains('.'))
                && (name.starts_with('-')
                    || !token.text.contains(' ')
                    || token.text.contains(['=', '(']))
        }
        false => looks_like_code(name),
    };
    is_name.then(|| Term::Name(name.to_owned()))
}

/// `--flag`, `snake_case`, `UPPER_CASE` or `camelCase`, which no one writes as English.
fn looks_like_code(word: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let is_camel = word.bytes().take(3).all(|c| c.is_ascii_lowercase())
        && word.contains(char::is_uppercase)
        && word.ends_with(char::is_lowercase)
        && !word.contains('-');
    word.len() > 3
        && word.chars().all(is_plain)
        && word.contains(char::is_alphabetic)
        && (word.starts_with("--") || word.trim_matches('_').contains('_') || is_camel)
}

fn amount(sentence: &[Token], at: usize, words: &Words) -> Option<Amount> {
    let token = &sentence[at];
    let digits = token.text.trim_end_matches(char::is_alphabetic);
    let suffix = token.text[digits.len()..].to_lowercase();
    if let (Some(number), Some(unit)) = (number(digits), words.unit(&suffix)) {
        return Some(Amount {
            written: token.text.to_owned(),
            number,
            unit: Some(unit),
            noun: None,
        });
    }
    let spelled = words.numbers.iter().position(|word| *word == token.lower);
    let count = number(token.text).or(spelled.map(|count| count as f64))?;
    let is_status = words.http.codes.contains_key(token.text);
    let mut before = token;
    for (index, next) in sentence[at + 1..].iter().take(2).enumerate() {
        if before.ends_clause || next.is_code || words.filler.contains(&next.lower) {
            break;
        }
        let unit = words.unit(&next.lower);
        // "Two modes" describes a design and "403 responses" a status, and neither is a limit.
        let is_counted = spelled.is_none()
            && count.fract() == 0.0
            && next.text.ends_with('s')
            && next.text.chars().all(char::is_lowercase)
            && !(is_status && (index > 0 || count % 100.0 != 0.0));
        if unit.is_some() || is_counted {
            return Some(Amount {
                written: format!("{} {}", token.text, next.text),
                number: count,
                noun: unit.is_none().then(|| stem(&next.lower)),
                unit,
            });
        }
        before = next;
    }
    None
}

pub fn number(text: &str) -> Option<f64> {
    let is_digits = text.starts_with(|c: char| c.is_ascii_digit())
        && text
            .chars()
            .all(|c| c.is_ascii_digit() || matches!(c, '.' | ',' | '_'));
    is_digits.then(|| text.replace([',', '_'], "").parse().ok())?
}

/// A name of several words. One word in backticks may as well be a value.
fn compound(term: &Term) -> Option<&str> {
    match term {
        Term::Name(name) if name.starts_with("--") || spaced(name).trim().contains(' ') => {
            name.contains(char::is_alphabetic).then_some(name.as_str())
        }
        _ => None,
    }
}

/// The values that a sentence gives to its names, or to `sole`, the only name in the whole text.
fn settings(
    sentence: &[Token],
    found: &[(usize, Term)],
    sole: Option<&str>,
    words: &Words,
) -> Vec<Term> {
    let names = Vec::from_iter(
        found
            .iter()
            .filter_map(|(at, it)| Some((*at, compound(it)?))),
    );
    let value = |at: usize| {
        let token = sentence.get(at)?;
        let is_value = (token.is_code && names.iter().all(|(name, _)| *name != at))
            || words.switch(token.text).is_some();
        match amount(sentence, at, words) {
            Some(amount) => Some(Value::Amount(amount)),
            None if is_value || number(token.text).is_some() => Some(Value::of(token.text)),
            None => None,
        }
    };
    let setting = |name: &str, value: Value| Term::Setting(name.to_owned(), value);
    let defaults = (0..sentence.len()).filter(|at| words.defaults.contains(&sentence[*at].lower));
    if let [default] = Vec::from_iter(defaults)[..] {
        let word = |at: usize| sentence.get(at).map_or("", |it| it.lower.as_str());
        let back = |count: usize| default.saturating_sub(count);
        let at = match (word(back(2)), word(back(1)), word(default + 1)) {
            (_, _, "to" | "is" | "of") => default + 2,
            ("is", "the", _) => back(3),
            (_, "by", _) if value(back(2)).is_some() => back(2),
            (_, "by", _) => back(3),
            _ => default + 1,
        };
        let mut owners = Vec::from_iter(names.iter().filter(|it| it.0 < at).map(|it| it.1));
        owners.extend(sole.filter(|_| names.is_empty()));
        let value = value(at).filter(|_| !is_negated(sentence, at, words));
        let pairs = owners
            .into_iter()
            .filter_map(|name| Some(setting(name, value.clone()?)));
        return pairs.collect();
    }
    if sentence
        .iter()
        .any(|it| words.conditions.contains(&it.lower))
    {
        return Vec::new();
    }
    let assigned = |&(at, name): &(usize, &str)| {
        let is_linked = |next: &Token| matches!(next.text, "is" | "=" | "to" | "of");
        let value = match sentence[at].text.split_once('=') {
            Some((_, value)) => Value::of(value.trim()),
            None => value(at + 2).filter(|_| is_linked(&sentence[at + 1]))?,
        };
        // A switch that is set in one case says nothing of its default.
        let is_fixed = matches!(value, Value::Amount(_)) || name == name.to_uppercase();
        is_fixed.then(|| setting(name, value))
    };
    names.iter().filter_map(assigned).collect()
}

impl Value {
    fn of(text: &str) -> Self {
        let text = text.trim_matches(['"', '\'']);
        match number(text) {
            Some(number) => Self::Amount(Amount {
                written: text.to_owned(),
                number,
                unit: None,
                noun: None,
            }),
            None => Self::Word(text.to_owned()),
        }
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Name(name) => write!(f, "`{name}`"),
            Self::Setting(name, Value::Word(word)) => write!(f, "`{name}` = {word}"),
            Self::Setting(name, Value::Amount(it)) => write!(f, "`{name}` = {}", it.written),
            Self::Amount(amount) => f.write_str(&amount.written),
            Self::Status(code) => write!(f, "status {code}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::words::built_in;

    #[test]
    fn a_decision_fixes_what_it_chose_and_not_what_it_turned_down() {
        let words = built_in();
        for (text, expected) in [
            ("14 days", "14 days"),
            ("A 14-day trial, not 30 days", "14 day"),
            ("From 30 days to two weeks", "two weeks"),
            ("No more than 5 failed attempts", "5 attempts"),
            ("Up to 10MB", "10MB"),
            ("A new flag, --dry-run, like --force", "`--dry-run`"),
            ("No `--force` flag", ""),
            ("Refuse with 403 instead of 404", "status 403"),
            ("At most 500 rows", "500 rows"),
            ("Two modes in PostgreSQL on macOS, per RFC 7231", ""),
            ("Run `cargo test` in `src/a.rs`", ""),
            ("`keep_ip`, off by default", "`keep_ip`; `keep_ip` = off"),
            ("`PAGE_SIZE` is 50", "`PAGE_SIZE`; `PAGE_SIZE` = 50"),
            ("When `page_size` is 0, all are sent", "`page_size`"),
            (
                "`tag_search`; `lax` is the default",
                "`tag_search`; `lax`; `tag_search` = lax",
            ),
        ] {
            let found: Vec<_> = terms(text, &words).iter().map(Term::to_string).collect();
            assert_eq!(found.join("; "), expected, "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_text_can_be_read(text in "([`=?$ .,İé-]|default|by|to|is|a_b|14|days|\\PC){0,24}") {
            let words = built_in();
            for term in terms(&text, &words) {
                proptest::prop_assert!(!term.to_string().is_empty());
            }
        }
    }
}
