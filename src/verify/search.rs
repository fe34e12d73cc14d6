//! Looks for a decided name or value in the added code, and for another value in its place.
//!
//! A different value contradicts a decision only where it is plain that it stands for the same
//! thing. Anything less is a doubt, which is shown and fails nothing.

use std::collections::HashSet;

use super::change::{Added, File, code_lines};
use super::literals::{self, Number};
use super::terms::{Amount, Term, Value};
use super::words::{Words, spaced, stem};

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
    /// What the whole spec decides.
    pub decided: &'t [&'t Term],
}

impl<'c> Search<'c, '_> {
    pub fn look(&self, term: &Term) -> Sighting<'c> {
        match term {
            Term::Name(name) => self.name(name),
            Term::Setting(name, value) => self.setting(name, value),
            Term::Amount(amount) => self.amount(amount),
            Term::Status(code) => self.status(*code),
        }
    }

    fn lines(&self) -> impl Iterator<Item = Line<'c>> {
        let files = self.files.iter().copied();
        files.flat_map(|file| file.added.iter().map(move |line| (file, line)))
    }

    fn is_own(&self, file: &File) -> bool {
        self.files[..self.own]
            .iter()
            .any(|own| own.path() == file.path())
    }

    /// A name shows something only in a file that did not have it before.
    fn name(&self, name: &str) -> Sighting<'c> {
        let words = spaced(name);
        let is_compound = words.trim().contains(' ') && name.contains(char::is_alphabetic);
        let bare = name.trim_start_matches('-');
        let is_in = |text: &str| match is_compound {
            true => {
                let last = words.trim().rsplit(' ').next().unwrap_or_default();
                let near = |line: &&str| line.to_ascii_lowercase().contains(last);
                text.lines()
                    .filter(near)
                    .any(|line| spaced(line).contains(&words))
            }
            false => has_word(text, bare),
        };
        let mut is_around = false;
        for file in &self.files {
            let holds = |line: &&Added| match is_compound {
                true => line.words.contains(&words),
                false => has_word(file.code(line), bare),
            };
            if let Some(line) = file.added.iter().find(holds) {
                if !is_in(&file.before) {
                    return Sighting::Found((file, line));
                }
                is_around = true;
            }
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
        for (file, line) in self.lines().filter(|(_, it)| it.words.contains(&words)) {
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
            Value::Amount(amount) => Some(self.equals(amount, &number?)),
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

    /// Whether a number is the amount, in the unit beside it or else in its own or a smaller one.
    fn equals(&self, amount: &Amount, number: &Number) -> bool {
        let Some(unit) = &amount.unit else {
            return number.value == amount.number;
        };
        let sizes = match self.unit_of(number).filter(|own| own.kind == unit.kind) {
            Some(own) => vec![own.size],
            None => self.words.sizes_up_to(unit),
        };
        // A year is twelve months, and a megabyte may be a million bytes.
        let slack = if unit.kind == "time" && unit.size < 2e9 {
            0.0
        } else {
            0.075
        };
        let wanted = amount.number * unit.size;
        sizes.into_iter().any(|size| {
            let slack = if size == unit.size { 0.0 } else { slack };
            (number.value * size - wanted).abs() <= wanted * slack
        })
    }

    fn unit_of(&self, number: &Number) -> Option<super::words::Unit> {
        let beside = spaced(&format!("{} {}", number.key, number.suffix));
        beside.rsplit(' ').find_map(|word| self.words.unit(word))
    }

    /// Whether the words beside a number say that it measures or counts what the amount does.
    fn is_alike(&self, amount: &Amount, beside: &str) -> bool {
        spaced(beside)
            .split_whitespace()
            .any(|word| match &amount.unit {
                Some(unit) => self.words.unit(word).is_some_and(|it| it.kind == unit.kind),
                None => amount.noun.as_ref().is_some_and(|noun| *noun == stem(word)),
            })
    }

    fn amount(&self, amount: &Amount) -> Sighting<'c> {
        let (mut found, mut said, mut is_around) = (None, None, false);
        let (mut named, mut unnamed, mut doubt) = (None, Vec::new(), None);
        let has_digit = |(_, line): &Line| line.words.bytes().any(|c| c.is_ascii_digit());
        for (file, line) in self.lines().filter(has_digit) {
            let code = file.code(line);
            for mut number in literals::numbers(code) {
                if number.key.to_lowercase().starts_with("default") && !number.key.contains("T_") {
                    number.key = declared_name(file, line).unwrap_or(number.key);
                }
                let is_alike = self.is_alike(amount, &format!("{} {}", number.key, number.suffix));
                let is_near = || !self.subjects.is_disjoint(&self.words.subjects(code));
                if self.equals(amount, &number) {
                    is_around = true;
                    // A message that says "14 days" is no proof of what the code does.
                    let is_message = code.contains(&format!("{} {}", number.first, number.suffix))
                        && !number.suffix.is_empty();
                    match is_message {
                        true if is_alike => said = said.or(Some((file, line))),
                        false if is_alike || (number.value > 1.0 && is_near()) => {
                            found = found.or(Some((file, line)));
                        }
                        _ => {}
                    }
                    continue;
                }
                if !is_alike || number.value == 0.0 || self.is_decided(&number) {
                    continue;
                }
                let about = match self.is_alike(amount, number.key) {
                    true => self.words.subjects(number.key),
                    false => HashSet::new(),
                };
                let about = about.iter().filter(|it| Some(*it) != amount.noun.as_ref());
                let (known, unknown): (Vec<_>, Vec<_>) =
                    about.partition(|it| self.subjects.contains(*it));
                let is_constant = number.key.contains(char::is_uppercase)
                    && number.key == number.key.to_uppercase();
                // `tries > 4` may well allow five.
                let is_bound =
                    (number.value - amount.number).abs() == 1.0 && code.contains(['<', '>']);
                if is_bound {
                    doubt = doubt.or(Some((file, line)));
                } else if known.len() > unknown.len()
                    || (unknown.is_empty() && is_constant && amount.noun.is_some())
                {
                    named = named.or(Some((file, line)));
                } else if unknown.is_empty()
                    && number.value > 1.0
                    && (self.is_own(file) || is_near())
                {
                    unnamed.push(((file, line), number.value));
                } else if self.is_own(file) || !known.is_empty() {
                    doubt = doubt.or(Some((file, line)));
                }
            }
        }
        let was_there = || {
            let digits = amount.number.to_string();
            let mut lines = (self.files.iter().filter(|file| file.text.contains(&digits)))
                .flat_map(|file| code_lines(&file.text, file.role));
            lines.any(|line| {
                line.contains(&digits)
                    && literals::numbers(line)
                        .iter()
                        .any(|it| self.equals(amount, it) && self.is_alike(amount, it.key))
            })
        };
        let is_sole = unnamed.iter().all(|(_, value)| *value == unnamed[0].1);
        match (found, named, unnamed.first()) {
            (Some(_), Some(line), _) => Sighting::Doubt(line),
            (Some(line), None, _) => Sighting::Found(line),
            (None, Some(line), _) if !was_there() => Sighting::Conflict(line),
            (None, Some(line), _) => Sighting::Doubt(line),
            (None, None, Some((line, _))) if is_sole && !was_there() => Sighting::Conflict(*line),
            (None, None, Some((line, _))) => Sighting::Doubt(*line),
            (None, None, None) => match (said, doubt) {
                (Some(line), None) => Sighting::Found(line),
                _ if was_there() => Sighting::Around,
                (_, Some(line)) => Sighting::Doubt(line),
                _ if is_around => Sighting::Around,
                _ => Sighting::Missing,
            },
        }
    }

    /// Whether another part of the spec accounts for a number.
    fn is_decided(&self, number: &Number) -> bool {
        self.decided.iter().any(|term| match term {
            Term::Amount(it) | Term::Setting(_, Value::Amount(it)) => self.equals(it, number),
            _ => false,
        })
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
        let (names, digits) = (spellings(code), code.to_string());
        let holds = |words: &str| {
            (words.contains(&digits) && is_numbered(words, code))
                || names.iter().any(|name| words.contains(name))
        };
        if let Some(line) = self.lines().find(|(_, line)| holds(&line.words)) {
            return Sighting::Found(line);
        }
        let own = || {
            self.lines()
                .filter(|(file, _)| self.own == 0 || self.is_own(file))
        };
        let others = http
            .codes
            .keys()
            .filter_map(|other| other.parse::<u16>().ok());
        let rivals: Vec<_> = others
            .filter(|other| {
                other / 100 == code / 100 && !self.decided.contains(&&Term::Status(*other))
            })
            .filter_map(|other| {
                let digits = other.to_string();
                let mut lines = own().filter(|(_, line)| line.words.contains(&digits));
                Some((
                    other,
                    lines.find(|(_, line)| is_numbered(&line.words, other))?,
                ))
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

/// The name that is declared by the statement in which a `default=` stands.
fn declared_name<'f>(file: &'f File, line: &'f Added) -> Option<&'f str> {
    let code = file.code(line);
    let indent = |text: &str| text.len() - text.trim_start().len();
    let head = match code.trim_start().to_lowercase().starts_with("default") {
        true => file
            .above(line)
            .take(10)
            .find(|it| indent(it) < indent(code))?,
        false => code,
    };
    let mut names = head.split(|c: char| !c.is_alphanumeric() && c != '_');
    names.find(|name| !name.is_empty())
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
            (loan, "", "due = now + timedelta(days=3)", "conflict"),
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
            (tries, "", "MAX_ATTEMPTS = 3", "conflict"),
            (tries, "", "if attempts >= 5:", "found"),
            (tries, "", "if attempts > 4:", "doubt"),
            (ip, "", "keep_ip = Flag(default=False)", "found"),
            (ip, "", "keep_ip = Flag(default=True)", "conflict"),
            (ip, "", "  user.keep_ip = True", "doubt"),
            (ip, "", "KEEP_IP = False\nx = {'keep_ip': True}", "doubt"),
            (refuse, "", "return Status::TooManyRequests", "found"),
            (refuse, "", "return Response(status=403)", "conflict"),
            (refuse, "", "return Response(status=404)", "doubt"),
            ("Add --dry-run", "", "dry_run: bool,", "found"),
            ("Add --dry-run", "dry_run = 1", "use(dry_run)", "around"),
            (
                "Add --dry-run",
                "",
                "// --dry-run\npreview: bool,",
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
