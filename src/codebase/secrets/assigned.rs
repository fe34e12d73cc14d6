//! Finds the values that are secrets because of the name that they are given.
//!
//! Most lines with such a name hold no secret, and a reader needs them. A value is kept only for a
//! reason that is listed here, and one that looks random is masked whatever its name says.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::expression::Expression;
use crate::codebase::search::words;
use crate::codebase::{prose, syntax};

/// A secret's name, perhaps a type, an assignment, and a quoted or a bare value.
const ASSIGNMENT: &str = r#"(?ix)
    (?:key|token|secret|passw|passphrase|pwd|credential|_pass\b) [\w.-]* ["'`]? \]?
    (?: (?: :\ *&?[\w'\ .\[\]<>|?]+? | \ string )?? [\ \t]* (?:=>|:=|\?=|=|:) [\ \t]*
        (?: [a-z@]{0,2} (?: (?:"""|")((?:[^"\\\n]|\\.)+) | (?:'''|')((?:[^'\\\n]|\\.)+) | `([^`\n]+) ) | ([^\s"'`,;&=>]+) )
      | (?: ["'],\ * | \( | \ +(?:value=)? ) (?: "([^"\s]+)" | '([^'\s]+)' )
      | > ([^<\s]+) </ )"#;

/// The group of [`ASSIGNMENT`] that holds a value without quotes.
const BARE: usize = 4;

/// Every name that [`ASSIGNMENT`] matches has one of these.
const SIGNS: [&str; 6] = ["key", "token", "secret", "pass", "pwd", "credential"];

/// Values that need no quotes and give nothing away.
const CONSTANTS: &str = "true false none null nil undefined yes no on off required optional str string
    bytes int integer long float number bool boolean any object text varchar uuid char u8 u16 u32 u64
    i32 i64 usize secretstr";

/// A name that ends with one of these says something about a secret: `token_header`.
const ABOUT: &str = "name names field fields header url uri endpoint path file dir type kind length len size
    count limit ttl timeout expiry prefix column param label placeholder title hint description error
    message template format pattern class form view algorithm backend method help startswith
    endswith includes split exists valid";

/// A key of one of these sorts opens nothing: `primary_key`.
const OPEN_KEYS: &str =
    "primary foreign sort cache partition lookup unique index group row item map
    translation i18n message storage hot short idempotency route";

/// Several keys or tokens are secrets if they are of such a sort. Most are a map's or a parser's.
const SECRET_SORTS: &str = "api access auth secret private signing encryption";

/// The starts of words that only happen to have one of [`SIGNS`].
const OTHER_WORDS: &str =
    "keyword keyboard keydown keyup keypress keypath keycode keyframe tokeniz monkey hotkey";

static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| super::compile(ASSIGNMENT));

/// `program` is the source file that `text` is a line of.
pub fn assigned(text: &str, program: Option<&str>) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let may_have = SIGNS.iter().any(|sign| lower.contains(sign));
    let mut secrets = Vec::new();
    let mut from = 0;
    while may_have && let Some(groups) = ASSIGNED.captures_at(text.as_bytes(), from) {
        let Some(value) = groups.iter().flatten().last().map(|it| it.range()) else {
            break;
        };
        let is_bare = groups.get(BARE).is_some();
        let Some(mut found) = Assignment::at(text, groups.get_match().start(), value.clone())
        else {
            from = value.end;
            secrets.push(value);
            continue;
        };
        // A harmless value may hold an assignment of its own, as a URL does.
        from = value.start;
        if found.is_attribute_value() {
            continue;
        }
        if is_bare {
            found.take_setting(program.is_some());
        }
        if is_bare && found.names_secret(program.is_some()) {
            let strings = found.expression().secrets().into_iter();
            secrets.extend(strings.map(|it| value.start + it.start..value.start + it.end));
        }
        if !found.is_harmless(is_bare, program) {
            from += found.value.len();
            secrets.push(value.start..from);
        }
    }
    secrets
}

struct Assignment<'a> {
    /// The line up to the name, and up to the value.
    lead: &'a str,
    before: &'a str,
    name: &'a str,
    /// What stands between the name and the value.
    joint: &'a str,
    value: &'a str,
    /// The value and all that follows.
    rest: &'a str,
    /// The line is a name and a plain value, as in a file of settings.
    is_setting: bool,
}

impl<'a> Assignment<'a> {
    fn at(text: &'a str, sign: usize, value: Range<usize>) -> Option<Self> {
        let is_name = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        let start = text.get(..sign)?.trim_end_matches(is_name).len();
        let end = text.len() - text.get(sign..)?.trim_start_matches(is_name).len();
        let line = text[..start].rfind('\n').map_or(0, |at| at + 1);
        Some(Self {
            lead: &text[line..start],
            before: text.get(line..value.start)?,
            name: &text[start..end],
            joint: text.get(end..value.start)?,
            rest: text.get(value.start..)?.lines().next()?,
            value: text.get(value)?,
            is_setting: false,
        })
    }

    /// A setting's value needs no quotes, and runs to the end of its line or to a comment.
    fn take_setting(&mut self, is_in_program: bool) {
        let value = self.rest.split(" #").next().unwrap_or_default().trim_end();
        // `Token: sent in a header` is a sentence.
        let is_label = self.name.starts_with(|c: char| c.is_ascii_uppercase())
            && self.name.contains(|c: char| c.is_ascii_lowercase());
        let may_have_spaces = self.joint == ": " && !is_in_program && !is_label;
        self.is_setting = ["", "-", "export"].contains(&self.lead.trim())
            && !self.joint.contains(":=")
            && !value.is_empty()
            && !value.starts_with(['$', '*', '!', '#'])
            && !value.contains(|c| "()[]{}<>|=.,;:\"'`".contains(c))
            && (may_have_spaces || !value.contains(' '));
        if self.is_setting {
            self.value = value;
        }
    }

    fn expression(&self) -> Expression<'a> {
        Expression {
            text: self.rest,
            is_annotated: !self.joint.contains('='),
            is_plural: match last_word(self.name).as_str() {
                "keys" | "tokens" => words::split(self.name)
                    .iter()
                    .any(|it| is_listed(SECRET_SORTS, it)),
                last => last.ends_with('s') && is_sign(last),
            },
        }
    }

    /// The name is itself a value, and the colon opens the next attribute: `type="password" :size`.
    fn is_attribute_value(&self) -> bool {
        self.lead.trim_end_matches(['"', '\'']).ends_with('=')
            && self.joint.starts_with(['"', '\''])
            && self.joint.contains(" :")
    }

    fn is_harmless(&self, is_bare: bool, program: Option<&str>) -> bool {
        if is_place(self.value) || self.joint.starts_with('(') && is_variable(self.value) {
            return true;
        }
        let is_code = || {
            !self.is_setting && is_expression(self.before, self.rest)
                || self.is_constant()
                || self.is_quantity()
                || program.is_some_and(|it| self.is_type() || self.is_reference(it))
        };
        let is_text = || self.is_placeholder() || self.is_listed() || self.is_after_string();
        (is_bare && is_code())
            || !is_random(self.value)
                && (!self.names_secret(program.is_some()) || !is_bare && is_text())
    }

    fn is_constant(&self) -> bool {
        let value = self.value.trim_end_matches([')', '}', ']', ':', '?']);
        let is_own_name = self.joint.contains('=') && self.name.ends_with(&format!(".{value}"));
        is_listed(CONSTANTS, &value.to_ascii_lowercase()) || is_own_name
    }

    /// A number that measures a secret, and is too short or round to be one: `PASSWORD_MIN = 8`.
    fn is_quantity(&self) -> bool {
        let number = self.value.trim_end_matches([')', '}', ']']);
        let number = number.replace('_', "");
        let unit = last_word(self.name);
        let is_round = number.trim_end_matches('0').len() <= 5;
        number.parse::<u64>().is_ok() && (unit == "tokens" || is_round && !is_sign(&unit))
    }

    /// An annotation that says which kind of secret the name holds: `token: OAuth2Token`.
    fn is_type(&self) -> bool {
        self.joint.trim() == ":"
            && is_code(self.before)
            && self.value.starts_with(|c: char| c.is_ascii_uppercase())
            && is_sign(&last_word(self.value))
            && last_word(self.value) == last_word(self.name)
    }

    /// A name that the program has elsewhere too, outside strings and comments.
    fn is_reference(&self, program: &str) -> bool {
        let name = self
            .value
            .split(|c: char| !(c.is_alphanumeric() || c == '_'))
            .find(|it| !it.is_empty());
        let Some(name) =
            name.filter(|it| !it.starts_with(|c: char| c.is_ascii_digit()) && is_code(self.before))
        else {
            return false;
        };
        program.match_indices(name).take(50).any(|(at, _)| {
            let before = &program[syntax::line_around(program.as_bytes(), at).start..at];
            is_code(before) && !before.trim_end().ends_with(['=', ':'])
        })
    }

    fn names_secret(&self, is_in_program: bool) -> bool {
        let words = words::split(self.name);
        match words.as_slice() {
            [.., _, last] if is_listed(ABOUT, last) => false,
            [.., sort, last] if last == "key" && is_listed(OPEN_KEYS, sort) => false,
            // An argument or an attribute, as in `sorted(key="name")`.
            [_] if self.name == "key" && is_in_program => self.joint.contains(" = "),
            words => words.iter().any(|it| is_sign(it)),
        }
    }

    fn is_placeholder(&self) -> bool {
        let value = self.value.trim_start_matches(['$', '#']);
        value.starts_with('{') && value.ends_with('}') && !value.contains([':', '"', '\''])
    }

    /// The next in a list of names: `["password", "email"]`.
    fn is_listed(&self) -> bool {
        let opened = self.lead.rfind(['[', ']', '(', ')', '{']);
        // Any other parentheses may hold a call's arguments, or a name and its value.
        let is_list = |(before, list): (&str, &str)| {
            list.starts_with('[') || list.starts_with('(') && before.trim_end().ends_with('=')
        };
        self.joint.contains(',')
            && opened.is_some_and(|at| is_list(self.lead.split_at(at)))
            && !self.name.starts_with('-')
    }

    /// The quote before it ended a message: `"Bad token: " + reason`.
    fn is_after_string(&self) -> bool {
        self.value.starts_with([' ', ',', ')'])
            && self.before.ends_with('"')
            && !prose::opens_string(self.before.as_bytes())
    }
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

fn is_sign(word: &str) -> bool {
    let mut others = OTHER_WORDS.split_whitespace();
    !others.any(|it| word.starts_with(it)) && SIGNS.iter().any(|sign| word.contains(sign))
}

/// In lower case, and without a number after it.
fn last_word(name: &str) -> String {
    let name = name.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    words::split(name).pop().unwrap_or_default()
}

/// Whether what follows this start of a line is outside strings and comments.
fn is_code(before: &str) -> bool {
    let before = before.as_bytes();
    !(syntax::is_comment(before) || syntax::opens_comment(before) || prose::opens_string(before))
}

/// Whether a string is the name of an environment variable, such as `S3_SECRET`.
pub fn is_variable(value: &str) -> bool {
    let is_part = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    value.contains('_') && value.chars().all(is_part)
}

/// Whether a value is evidence such as `src/keys.py:12`.
fn is_place(value: &str) -> bool {
    let (path, line) = value.rsplit_once(':').unwrap_or_default();
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    line.parse::<u32>().is_ok() && (1..=6).contains(&extension.len()) && !path.contains([':', '@'])
}

/// Whether the unquoted value at the start of `rest` is code, as in `token = request.token`, and
/// not a setting, as in `password: hunter2`.
fn is_expression(before: &str, rest: &str) -> bool {
    let value = rest.split([' ', ',', ';', '&']).next().unwrap_or_default();
    let is_call = value.starts_with(['$', '{', '[', '(', '<', ':']) || value.contains(['(', '[']);
    let is_setting = before.trim().split(' ').count() <= 2
        && value.len() == rest.trim_end().len()
        && !value.contains('.')
        && !before.ends_with(":= ");
    is_call || !(is_setting || is_random(value))
}

pub fn is_random(value: &str) -> bool {
    value.len() >= 6
        && !value.contains([' ', '{', '<'])
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic())
}
