//! Looks for a decided name or value in the added code, and for another value in its place.
//!
//! A different value contradicts a decision only where it is plain that it stands for the same
//! thing. Anything less is a doubt, which is shown and fails nothing.

use std::collections::HashSet;

use super::amounts::{self, Measured, Wanted};
use super::change::{Added, File};
use super::literals;
use super::terms::{Term, Value};
use super::words::{Words, spaced};

pub type Line<'c> = (&'c File, &'c Added);

pub enum Sighting<'c> {
    /// In added code.
    Found(Line<'c>),
    /// In the changed files, but not so that it shows anything.
    Around,
    Missing,
    /// Another value that may stand for the same thing.
    Doubt(Line<'c>),
    Conflict(Line<'c>),
}

pub struct Search<'c, 't> {
    pub words: &'c Words,
    /// The product's changed files, with the item's own places first.
    pub files: Vec<&'c File>,
    /// How many of them are its own places.
    pub own: usize,
    /// The stems of the item's words and of the goal's.
    pub subjects: HashSet<String>,
    /// The numbers in the product's added code.
    pub numbers: &'t [Measured<'c>],
    /// What the whole spec decides.
    pub decided: &'t [&'t Term],
}

impl<'c> Search<'c, '_> {
    pub fn look(&self, term: &Term) -> Sighting<'c> {
        match term {
            Term::Name(name) => self.name(name),
            Term::Setting(name, value) => self.setting(name, value),
            Term::Amount(amount) => amounts::look(self, amount),
            Term::Status(code) => self.status(*code),
        }
    }

    fn lines_with(&self, words: &str) -> Vec<Line<'c>> {
        let mut lines = Vec::new();
        for &file in &self.files {
            lines.extend(file.added_with(words).map(|line| (file, line)));
        }
        lines
    }

    pub fn is_own(&self, file: &File) -> bool {
        self.files[..self.own]
            .iter()
            .any(|own| own.path() == file.path())
    }

    /// A name shows something only in a file that did not have it before.
    fn name(&self, name: &str) -> Sighting<'c> {
        let words = spaced(name);
        let bare = name.trim_start_matches('-');
        // `campaigns:send` and `0.18` are data, which code does not spell in a way of its own.
        let has_spellings =
            words.trim().contains(' ') && name.contains(char::is_alphabetic) && !name.contains(':');
        let longest = words.split(' ').max_by_key(|word| word.len());
        let is_in = |text: &str| {
            has_word(text, bare)
                || has_spellings && {
                    let lower = text.to_ascii_lowercase();
                    let mut near = lower.match_indices(longest.unwrap_or_default());
                    near.any(|(at, _)| spaced(around(text, at)).contains(&words))
                }
        };
        let mut is_around = false;
        for (file, line) in self.lines_with(&words) {
            let is_exact = has_word(file.code(line), bare);
            let is_placed = self.own == 0 || self.is_own(file) || name.starts_with("--");
            if (is_exact || (has_spellings && is_placed)) && !is_in(&file.before) {
                return Sighting::Found((file, line));
            }
            is_around |= is_exact || has_spellings;
        }
        let had = |file: &&File| file.path().contains(name) || is_in(&file.before);
        match is_around || self.files.iter().any(had) {
            true => Sighting::Around,
            false => Sighting::Missing,
        }
    }

    fn setting(&self, name: &str, value: &Value) -> Sighting<'c> {
        let words = spaced(name);
        let (mut same, mut other, mut doubt) = (None, None, None);
        for (file, line) in self.lines_with(&words) {
            let Some(given) = literals::assigned(file, line, &words) else {
                continue;
            };
            let slot = match self.is_same(value, &given.literal) {
                Some(true) => &mut same,
                Some(false) if given.is_declared => &mut other,
                Some(false) => &mut doubt,
                None => continue,
            };
            slot.get_or_insert((file, line));
        }
        match (same, other, doubt) {
            (None, Some(line), _) => Sighting::Conflict(line),
            (Some(_), Some(line), _) | (None, None, Some(line)) => Sighting::Doubt(line),
            (Some(line), None, _) => Sighting::Found(line),
            (None, None, None) => Sighting::Around,
        }
    }

    /// `None` where the two are of different types.
    fn is_same(&self, value: &Value, literal: &str) -> Option<bool> {
        let number = literals::numbers(literal)
            .pop()
            .filter(|it| it.suffix.is_empty());
        let number = number.filter(|_| literal.starts_with(|c: char| c.is_ascii_digit()));
        let switch = |text: &str| match text {
            "0" | "1" => Some(text == "1"),
            _ => self.words.switch(text),
        };
        match value {
            Value::Amount(amount) => Some(Wanted::new(amount, self.words).is(number?.value, None)),
            Value::Word(word) if switch(word).is_some() => {
                Some(switch(word) == Some(switch(literal)?))
            }
            Value::Word(_)
                if literal.is_empty() || number.is_some() || switch(literal).is_some() =>
            {
                None
            }
            Value::Word(word) => Some(word.eq_ignore_ascii_case(literal)),
        }
    }

    fn status(&self, code: u16) -> Sighting<'c> {
        let http = &self.words.http;
        let spellings = |code: u16| {
            let names = http.codes.get(&code.to_string()).into_iter().flatten();
            Vec::from_iter(names.map(|name| format!(" {name} ")))
        };
        let is_numbered = |words: &str, code: u16| {
            words.contains(&format!(" {code} "))
                && http
                    .words
                    .iter()
                    .any(|word| words.contains(&format!(" {word} ")))
        };
        let numbered = |code: u16| {
            let lines = self.lines_with(&format!(" {code} ")).into_iter();
            lines.filter(move |(_, line)| is_numbered(&line.words, code))
        };
        let names = spellings(code);
        let named = names.iter().flat_map(|name| self.lines_with(name));
        if let Some(line) = numbered(code).chain(named).next() {
            return Sighting::Found(line);
        }
        let holds =
            |words: &str| is_numbered(words, code) || names.iter().any(|it| words.contains(it));
        let others = http
            .codes
            .keys()
            .filter_map(|other| other.parse::<u16>().ok());
        let rivals: Vec<_> = others
            .filter(|other| {
                other / 100 == code / 100 && !self.decided.contains(&&Term::Status(*other))
            })
            .filter_map(|other| {
                let is_placed = |(file, _): &Line| self.own == 0 || self.is_own(file);
                Some((other, numbered(other).find(is_placed)?))
            })
            .collect();
        let places = &self.files[..self.own];
        let was_there = places
            .iter()
            .any(|file| file.text.lines().any(|it| holds(&spaced(it))));
        match rivals[..] {
            [(other, line)] if self.own > 0 && !was_there && !http.everyday.contains(&other) => {
                Sighting::Conflict(line)
            }
            [(_, line), ..] => Sighting::Doubt(line),
            // A framework answers with most codes by itself.
            [] => Sighting::Around,
        }
    }
}

/// The part of a line near an offset, which is enough to hold a name.
fn around(text: &str, at: usize) -> &str {
    const REACH: usize = 80;
    &text[text.floor_char_boundary(at.saturating_sub(REACH))..text.ceil_char_boundary(at + REACH)]
}

fn has_word(text: &str, word: &str) -> bool {
    let is_inside = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_inside) && !text[at + word.len()..].starts_with(is_inside)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::change::changed;
    use crate::verify::terms::terms;
    use crate::verify::words::built_in;

    #[test]
    fn only_a_clear_case_is_a_conflict() {
        let words = built_in();
        let (loan, tries) = ("Loan period: 14 days", "Lockout: 5 attempts");
        let (ip, refuse) = ("`keep_ip` is off by default", "Refuse with 429");
        for (decision, before, added, expected) in [
            (loan, "", "LOAN_DAYS = 14", "found"),
            (loan, "", "due = now + timedelta(weeks=2)", "found"),
            (loan, "", "LOAN_TTL = 14 * 24 * 60 * 60", "found"),
            (loan, "", "LOAN_DAYS = 3  # 14 days", "conflict"),
            (loan, "", "LOAN_DAYS = 3\nsay('for 14 days')", "conflict"),
            (loan, "", "LOAN_HOURS = 14", "conflict"),
            (loan, "", "loan_period = timedelta(days=3)", "conflict"),
            (loan, "", "reminder = loan.due - timedelta(days=2)", "doubt"),
            (loan, "", "loans = recent(days=7)", "doubt"),
            (loan, "", "if loan_days == 1:", "doubt"),
            (loan, "", "COOKIE_DAYS = 14", "around"),
            (loan, "", "LOAN_DAYS = 3\nTOKEN_DAYS = 14", "conflict"),
            (loan, "TOKEN_DAYS = 14", "LOAN_DAYS = 3", "conflict"),
            (loan, "", "LOAN_DAYS = 14 // 7", "conflict"),
            (loan, "", "x = 1 #LOAN_DAYS = 14", "missing"),
            (loan, "Q = '''\na\n'''", "LOAN_DAYS = 3", "conflict"),
            (loan, "", "loan_days = Field(\n  default=3,\n)", "conflict"),
            (
                loan,
                "",
                "LOAN_DAYS = 14\nwarn = timedelta(days=3)",
                "found",
            ),
            (loan, "DAYS = 14", "warn = timedelta(days=3)", "doubt"),
            (loan, "", "LOAN_REMINDER_DAYS = 3", "doubt"),
            (loan, "", "days = 0\nwidth = 3", "missing"),
            (loan, "", "# 14 days", "missing"),
            (loan, "", "say('A loan is late after 3 days')", "doubt"),
            (loan, "", "say('A loan takes 300ms to save')", "missing"),
            (loan, "", "due = now() + interval '3 days'", "doubt"),
            (loan, "", "wait = timedelta(seconds=3)", "doubt"),
            (tries, "", "MAX_ATTEMPTS = 3", "conflict"),
            (tries, "", "if attempts >= 5:", "found"),
            (tries, "", "if attempts > 4:", "doubt"),
            (tries, "", "\"it's a 422 attempt-count error\"", "doubt"),
            (ip, "", "keep_ip = Flag(default=False)", "found"),
            (ip, "", "keep_ip = Flag(default=True)", "conflict"),
            (ip, "", "  user.keep_ip = True", "doubt"),
            (ip, "", "KEEP_IP = False\nx = {'keep_ip': True}", "doubt"),
            (refuse, "", "return Status::TooManyRequests", "found"),
            (refuse, "", "return Response(status=403)", "conflict"),
            (refuse, "", "return Response(status=404)", "doubt"),
            ("Add `mail:send`", "", "MailSend = 'mail:start'", "missing"),
            ("Add --dry-run", "", "dry_run: bool,", "found"),
            ("Add --dry-run", "dry_run = 1", "use(dry_run)", "around"),
            (
                "Add --dry-run",
                "",
                "# --dry-run\npreview: bool,",
                "missing",
            ),
        ] {
            let file = changed("a.py", before, &format!("{before}\n{added}\n"));
            let terms = terms(decision, &words);
            let search = Search {
                words: &words,
                files: vec![&file],
                own: 1,
                subjects: words.subjects(decision),
                numbers: &amounts::measured(&file, &words),
                decided: &[],
            };
            let seen = match search.look(terms.last().unwrap()) {
                Sighting::Found(_) => "found",
                Sighting::Around => "around",
                Sighting::Missing => "missing",
                Sighting::Doubt(_) => "doubt",
                Sighting::Conflict(_) => "conflict",
            };
            assert_eq!(seen, expected, "{decision} / {added}");
        }
    }
}
