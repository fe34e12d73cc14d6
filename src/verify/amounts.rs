//! Looks for a decided amount, such as "14 days" or "5 attempts", among the numbers in added code.

use std::collections::HashSet;

use super::change::{Added, File};
use super::literals::{self, Number};
use super::search::{Line, Search, Sighting};
use super::terms::{Amount, Term, Value};
use super::words::{Measure, Unit, Words, spaced, stem};

/// A month has 28 to 31 days, and a gigabyte may be a thousand million bytes.
const SLACK: f64 = 0.075;
const MONTH_MS: f64 = 28.0 * 86_400_000.0;

/// A number in added code, read once for all decisions.
pub struct Measured<'c> {
    line: Line<'c>,
    number: Number<'c>,
    beside: Beside,
}

/// What the words next to a number say.
struct Beside {
    words: String,
    unit: Option<Unit>,
}

impl Beside {
    fn of(number: &Number, lists: &Words) -> Self {
        let mut words = spaced(number.key);
        if !number.suffix.is_empty() {
            words += &number.suffix.to_lowercase();
        }
        let unit = words.split_whitespace().rev().find_map(|it| lists.unit(it));
        Self { words, unit }
    }
}

pub fn measured<'c>(file: &'c File, words: &Words) -> Vec<Measured<'c>> {
    let mut found = Vec::new();
    for line in &file.added {
        for mut number in literals::numbers(file.code(line)) {
            if is_default(number.key) {
                number.key = declared_name(file, line).unwrap_or(number.key);
            }
            found.push(Measured {
                line: (file, line),
                beside: Beside::of(&number, words),
                number,
            });
        }
    }
    found
}

fn is_default(key: &str) -> bool {
    let forms = [
        "default",
        "defaultTo",
        "default_value",
        "defaultValue",
        "default_value_t",
    ];
    forms.iter().any(|form| form.eq_ignore_ascii_case(key))
}

/// The name that is declared by the statement in which a `default=` stands.
fn declared_name<'f>(file: &'f File, line: &'f Added) -> Option<&'f str> {
    let code = file.code(line);
    let indent = |text: &str| text.len() - text.trim_start().len();
    let head = match code.trim_start().starts_with("default") {
        true => file
            .above(line)
            .take(10)
            .find(|it| indent(it) < indent(code))?,
        false => code,
    };
    let mut names = head.split(|c: char| !c.is_alphanumeric() && c != '_');
    names.find(|name| !name.is_empty())
}

/// A decided amount, ready to compare.
pub struct Wanted<'a> {
    amount: &'a Amount,
    /// The units that a number may be in when it names none.
    implied: Vec<Unit>,
}

impl<'a> Wanted<'a> {
    pub fn new(amount: &'a Amount, words: &Words) -> Self {
        let implied = amount.unit.map_or(Vec::new(), |it| words.units_up_to(it));
        Self { amount, implied }
    }

    pub fn is(&self, value: f64, unit: Option<Unit>) -> bool {
        let Some(own) = self.amount.unit else {
            return value == self.amount.number;
        };
        let wanted = self.amount.number * own.size;
        let is_in = |unit: &Unit| {
            let is_exact = *unit == own || (own.kind == Measure::Time && own.size < MONTH_MS);
            let slack = if is_exact { 0.0 } else { SLACK };
            (value * unit.size - wanted).abs() <= wanted * slack
        };
        match unit.filter(|unit| unit.kind == own.kind) {
            Some(unit) => is_in(&unit),
            None => self.implied.iter().any(is_in),
        }
    }

    /// Whether the words beside a number say that it measures or counts the same.
    fn is_alike(&self, beside: &Beside) -> bool {
        match (self.amount.unit, &self.amount.noun) {
            (Some(own), _) => beside.unit.is_some_and(|unit| unit.kind == own.kind),
            (None, Some(noun)) => {
                // Stemming is slow, and changes only the end of a word.
                let start = &noun[..noun.floor_char_boundary(2)];
                let mut words = beside.words.split(' ');
                words.any(|word| word.starts_with(start) && stem(word) == *noun)
            }
            (None, None) => false,
        }
    }
}

/// How a number in the code bears on an amount.
#[derive(Clone, Copy, PartialEq)]
enum Bearing {
    Same,
    /// The same, in a message such as "14 days", which is no proof of what the code does.
    Said,
    /// The same number, with nothing to say what it is for.
    Chance,
    /// Another value, under a name that is made of the decision's words.
    Named,
    /// Another value with no name of its own, where the decision is carried out. It may as well be
    /// a reminder's two days as the loan's.
    Unnamed,
    Unclear,
}

pub fn look<'c>(search: &Search<'c, '_>, amount: &Amount) -> Sighting<'c> {
    use Bearing::{Chance, Named, Said, Same, Unclear, Unnamed};
    let wanted = Wanted::new(amount, search.words);
    let numbers = search.numbers.iter();
    let mut found =
        Vec::from_iter(numbers.filter_map(|it| Some((bearing(search, &wanted, it)?, it))));
    found.sort_by_cached_key(|(_, it)| !search.is_own(it.line.0));
    let first = |wanted: Bearing| {
        let mut all = found.iter();
        all.find(|(it, _)| *it == wanted).map(|(_, it)| it.line)
    };
    let is_held = |fits: &dyn Fn(&Number) -> bool| {
        let mut files = search.files.iter();
        files.any(|file| holds(file, &wanted, search.words, fits))
    };
    let is_ours = |number: &Number| !Name::of(search, amount, number).is_foreign();
    match (first(Same), first(Named), first(Unnamed)) {
        (Some(line), None, _) => Sighting::Found(line),
        (None, Some(line), _) if !is_held(&is_ours) => Sighting::Conflict(line),
        (_, Some(line), _) | (None, None, Some(line)) => Sighting::Doubt(line),
        (None, None, None) => match (first(Said), first(Unclear)) {
            (Some(line), None) => Sighting::Found(line),
            _ if is_held(&|_| true) => Sighting::Around,
            (_, Some(line)) => Sighting::Doubt(line),
            _ if first(Chance).is_some() => Sighting::Around,
            _ => Sighting::Missing,
        },
    }
}

/// What a number's name says that it is for, apart from its unit or noun.
struct Name {
    subjects: usize,
    /// How many of them the decision has.
    known: usize,
    /// It is only a variable's, as in `due = now + 3.days`, and says little of the amount.
    is_variable: bool,
    /// It has several words, which a passing variable seldom has.
    is_compound: bool,
}

impl Name {
    fn of(search: &Search, amount: &Amount, number: &Number) -> Self {
        let subjects = |name: &str| subjects(search, amount, name);
        let is_bare = subjects(number.key).is_empty();
        let name = if is_bare { number.owner } else { number.key };
        let about = subjects(name);
        Self {
            subjects: about.len(),
            known: about.intersection(&search.subjects).count(),
            is_variable: is_bare || (!number.suffix.is_empty() && name != name.to_uppercase()),
            is_compound: spaced(name).trim().contains(' '),
        }
    }

    fn is_foreign(&self) -> bool {
        self.subjects > 0 && self.known == 0
    }

    /// Whether it plainly stands for what was decided.
    fn is_plain(&self) -> bool {
        2 * self.known > self.subjects && (!self.is_variable || self.is_compound)
    }
}

fn subjects(search: &Search, amount: &Amount, text: &str) -> HashSet<String> {
    let mut subjects = search.words.subjects(text);
    subjects.retain(|word| Some(word) != amount.noun.as_ref());
    subjects
}

fn bearing(search: &Search, wanted: &Wanted, measured: &Measured) -> Option<Bearing> {
    let Measured {
        line: (file, line),
        number,
        beside,
    } = measured;
    let (amount, code) = (wanted.amount, file.code(line));
    let is_alike = wanted.is_alike(beside);
    let is_near = || !search.subjects.is_disjoint(&search.words.subjects(code));
    if wanted.is(number.value, beside.unit) {
        let said = format!("{} {}", number.first, number.suffix);
        let name = Name::of(search, amount, number);
        let is_about = |text: &str| !subjects(search, amount, text).is_disjoint(&search.subjects);
        let is_in_place = || search.is_own(file) || is_about(file.path());
        if name.is_foreign() && !is_about(code) && !(name.is_variable && is_in_place()) {
            return Some(Bearing::Chance);
        }
        return Some(match !number.suffix.is_empty() && code.contains(&said) {
            true if is_alike => Bearing::Said,
            false if is_alike || (number.value > 1.0 && is_near()) => Bearing::Same,
            _ => Bearing::Chance,
        });
    }
    if !is_alike || number.value == 0.0 || is_decided(search, measured) {
        return None;
    }
    let (is_placed, has_same_unit) = (search.is_own(file), beside.unit == amount.unit);
    if number.is_prose {
        return (is_placed && has_same_unit).then_some(Bearing::Unclear);
    }
    let name = Name::of(search, amount, number);
    let is_constant = number.key.starts_with(char::is_uppercase) && number.key.contains('_');
    let is_named = name.is_plain() || (name.subjects == 0 && is_constant && amount.noun.is_some());
    // `tries > 4` may well allow five, and `days == 1` only choose a plural.
    if is_named && !number.is_compared {
        Some(Bearing::Named)
    } else if name.is_variable && number.value > 1.0 && has_same_unit && (is_placed || is_near()) {
        Some(Bearing::Unnamed)
    } else {
        (is_placed || name.known > 0).then_some(Bearing::Unclear)
    }
}

/// Whether some other part of the spec accounts for a number.
fn is_decided(search: &Search, measured: &Measured) -> bool {
    search.decided.iter().any(|term| match term {
        Term::Amount(amount) | Term::Setting(_, Value::Amount(amount)) => {
            let wanted = Wanted::new(amount, search.words);
            (amount.noun.is_none() || wanted.is_alike(&measured.beside))
                && wanted.is(measured.number.value, measured.beside.unit)
        }
        _ => false,
    })
}

/// Whether a file's code, added or not, gives the amount a name that `fits`.
fn holds(file: &File, wanted: &Wanted, words: &Words, fits: &dyn Fn(&Number) -> bool) -> bool {
    let digits = wanted.amount.number.to_string();
    let names_it = |number: &Number| {
        let beside = Beside::of(
            &Number {
                suffix: "",
                ..*number
            },
            words,
        );
        wanted.is_alike(&beside) && wanted.is(number.value, beside.unit) && fits(number)
    };
    file.text.contains(&digits)
        && file
            .code_lines()
            .any(|code| code.contains(&digits) && literals::numbers(code).iter().any(names_it))
}
