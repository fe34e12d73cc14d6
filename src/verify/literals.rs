//! The values that a line of code holds, and the names that it gives them.

use std::sync::LazyLock;

use regex::Regex;

use super::change::{Added, File};
use super::terms::number;
use super::words::{is_in_name, spaced};

/// How far a declaration is followed below its name.
const MAX_STATEMENT_LINES: usize = 10;

const LITERAL: &str = r#"(?:"([^"\n]*)"|'([^'\n]*)'|((?:[0-9][0-9_.]*(?: ?\* ?[0-9][0-9_]*)*)|[Tt]rue|[Ff]alse|TRUE|FALSE))"#;

/// `default=3`, `DEFAULT 3`, `.defaultTo(3)` or `default_value = "3"`.
static DEFAULT: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"(?:[Dd]efault(?:To|_?[Vv]alue(?:_t)?)?|DEFAULT|\n *value)";
    compile(&format!(r#"{word}["']?(?: ?(?:=>|[=:(]) ?| ){LITERAL}"#))
});

/// What follows a name that is given a value and nothing more.
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
    let sign = r#"(?:["']\]?,|["']?\]? *(?:=>|:=|:|(?::? [&A-Za-z0-9_<>' ]+)?=))"#;
    compile(&format!(r"^{sign} *{LITERAL} *(?:$|[,;)}}])"))
});

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// A number in code, or a sum or product such as `14 * 24`.
#[derive(Debug, PartialEq)]
pub struct Number<'l> {
    pub value: f64,
    /// The first factor.
    pub first: f64,
    /// The name that it is given or passed to: `days` in `days=3`.
    pub key: &'l str,
    /// The name that is assigned further left: `due` in `due = now + timedelta(days=3)`.
    pub owner: &'l str,
    /// It follows a sign such as `==` or `<`.
    pub is_compared: bool,
    /// The word behind it: `days` in `3.days`.
    pub suffix: &'l str,
    /// It stands in a sentence, as in a message.
    pub is_prose: bool,
}

pub fn numbers(code: &str) -> Vec<Number<'_>> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(skipped) = code[at..].find(|c: char| c.is_ascii_digit()) {
        let start = at + skipped;
        let (values, length) = arithmetic(&code[start..]);
        at = start + length;
        let is_in_word = code[..start].ends_with(|c: char| c.is_alphanumeric() || "_.".contains(c));
        let Some((first, value)) = values.filter(|_| !is_in_word) else {
            continue;
        };
        let rest = &code[at..];
        let rest = rest.strip_prefix([' ', '.', '/']).unwrap_or(rest);
        let end = rest.find(|c: char| !c.is_alphabetic());
        let (suffix, after) = rest.split_at(end.unwrap_or(rest.len()));
        let lead = &code[..start];
        let key = key(lead);
        found.push(Number {
            is_prose: is_prose(lead, suffix, after),
            value,
            first,
            key,
            owner: owner(&lead[..lead.rfind(key).unwrap_or(start)]),
            is_compared: ends_in_comparison(lead),
            suffix,
        });
    }
    found
}

/// In code, no plain word stands right before "3 days", and none right after it.
fn is_prose(before: &str, suffix: &str, after: &str) -> bool {
    let is_in_text = before.contains(['"', '\'', '`']);
    let follows_word = before
        .trim_end_matches([' ', '-', '('])
        .ends_with(char::is_alphanumeric);
    let goes_on = after
        .strip_prefix(' ')
        .is_some_and(|it| it.starts_with(char::is_alphabetic));
    !suffix.is_empty() && (goes_on || (is_in_text && follows_word))
}

/// The first number and the value of the arithmetic that starts `text`, and how many bytes it
/// takes. `text` starts with a digit.
fn arithmetic(text: &str) -> (Option<(f64, f64)>, usize) {
    let operand = |text: &str| {
        let end = text.find(|c: char| !c.is_ascii_digit() && !"_.".contains(c));
        let digits = text[..end.unwrap_or(text.len())].trim_end_matches(['.', '_']);
        (number(digits), digits.len())
    };
    let (first, mut at) = operand(text);
    let Some(first) = first else {
        return (None, at);
    };
    let (mut sum, mut term) = (0.0, first);
    // Without spaces, `/` and `-` may be a date's.
    let signs = [" *", "*", " / ", " // ", " + ", " - "];
    while let Some(sign) = signs.into_iter().find(|it| text[at..].starts_with(it)) {
        let next = text[at + sign.len()..].trim_start();
        let (Some(value), length) = operand(next) else {
            break;
        };
        (sum, term) = match sign.trim() {
            "*" => (sum, term * value),
            "/" => (sum, term / value),
            "//" => (sum, (term / value).floor()),
            "+" => (sum + term, value),
            _ => (sum + term, -value),
        };
        at = text.len() - next.len() + length;
    }
    (Some((first, sum + term)), at)
}

fn ends_in_comparison(lead: &str) -> bool {
    match lead.trim_end_matches([' ', '"', '\'']).as_bytes() {
        [.., b'=' | b'-', b'>'] => false,
        [.., b'<' | b'>'] | [.., b'=' | b'!' | b'<' | b'>', b'='] => true,
        _ => false,
    }
}

/// The last name that `lead` assigns to.
fn owner(lead: &str) -> &str {
    let is_assignment = |&(at, sign): &(usize, &str)| match sign {
        ":" => lead[at..].starts_with(": "),
        _ => !lead[at..].starts_with("==") && !ends_in_comparison(&lead[..=at]),
    };
    let sign = lead.rmatch_indices(['=', ':']).find(is_assignment);
    sign.map_or("", |(at, _)| key(&lead[..=at]))
}

/// The name before a value: past `=`, `:`, `(`, a comparison or quotes, and past a type.
fn key(lead: &str) -> &str {
    let lead = lead.trim_end_matches([' ', '"', '\'']);
    // A word and a space, as in a sentence or a shell command, name nothing.
    let last = lead.rsplit(' ').next().unwrap_or_default();
    if lead.ends_with(char::is_alphanumeric) && !last.eq_ignore_ascii_case("default") {
        return "";
    }
    let typed = lead.strip_suffix(" =").and_then(|it| it.rsplit_once(": "));
    let is_type = |text: &str| !text.contains([' ', ',', '(']);
    let lead = match typed.filter(|(_, kind)| is_type(kind)) {
        Some((name, _)) => name,
        None if lead.ends_with("\",") || lead.ends_with("',") => &lead[..lead.len() - 1],
        None => lead,
    };
    let lead = lead.trim_end_matches([' ', '=', ':', '(', '<', '>', '"', '\'', ']']);
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    &lead[lead.trim_end_matches(is_in_word).len()..]
}

/// The value that a declaration gives to a name.
#[derive(Debug, PartialEq)]
pub struct Assigned {
    pub literal: String,
    /// It is a default, a constant or a key of some settings, and no step of the program.
    pub is_declared: bool,
}

/// What an added line, with those that continue it, gives to the name with these words.
pub fn assigned(file: &File, line: &Added, name: &str) -> Option<Assigned> {
    let code = file.code(line);
    let mut end = 0;
    let own = code.split_inclusive(|c| !is_in_name(c)).find_map(|piece| {
        let start = end;
        end += piece.len();
        let own = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        spaced(own)
            .ends_with(name)
            .then_some(start..start + own.len())
    })?;
    let literal = |found: regex::Captures| {
        let group = found.iter().skip(1).flatten().next()?;
        Some(group.as_str().to_owned())
    };
    let rest = code[own.end..].trim_end();
    if let Some(found) = ASSIGNED.captures(rest) {
        let is_quoted = rest.starts_with(['"', '\'']);
        let is_key = rest.starts_with(':') || code[own.clone()] == code[own.clone()].to_uppercase();
        return Some(Assigned {
            literal: literal(found)?,
            is_declared: is_quoted || is_key || own.start == 0 || is_modified(&code[..own.start]),
        });
    }
    let statement = statement(file, line, rest);
    Some(Assigned {
        literal: literal(DEFAULT.captures(&statement)?)?,
        is_declared: true,
    })
}

/// Whether words such as `private` or `const` stand before a name.
fn is_modified(lead: &str) -> bool {
    let mut words = lead.split_whitespace().peekable();
    words.peek().is_some() && words.all(|it| it.chars().all(|c| c.is_alphabetic() || c == '$'))
}

/// `rest`, and the lines below it until its brackets close.
fn statement(file: &File, line: &Added, rest: &str) -> String {
    let depth =
        |text: &str| text.matches('(').count() as isize - text.matches(')').count() as isize;
    let mut statement = rest.to_owned();
    let mut open = depth(rest);
    // A field's name may stand on a line of its own, among the arguments that declare it.
    let is_argument = file.code(line).trim_start().starts_with("name=");
    for next in file.below(line).take(MAX_STATEMENT_LINES) {
        let start = next.trim_start();
        let goes_on = start.starts_with(['.']) || start.starts_with("value:");
        if open <= 0 && !goes_on && !(is_argument && start.starts_with("field=")) {
            break;
        }
        open += depth(next);
        statement.extend(["\n", next]);
    }
    statement
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::change::changed;

    #[test]
    fn a_number_is_read_with_the_name_beside_it() {
        for (code, value, key, suffix) in [
            ("now - timedelta(days=3)", 3.0, "days", ""),
            ("const LOAN_DAYS: u32 = 14;", 14.0, "LOAN_DAYS", ""),
            ("ttl = 2 * 3_600", 7200.0, "ttl", ""),
            ("days = 14 // 4 + 2 * 3", 9.0, "days", ""),
            ("x2 = now + 3.days", 3.0, "", "days"),
            ("env('MAX_TRIES', '5')", 5.0, "MAX_TRIES", ""),
            ("if tries >= 5:", 5.0, "tries", ""),
            ("run \"my-tries\" 2>log", 2.0, "", ""),
        ] {
            let found = numbers(code);
            let read = Vec::from_iter(found.iter().map(|it| (it.value, it.key, it.suffix)));
            assert_eq!(read, [(value, key, suffix)], "{code}");
        }
    }

    #[test]
    fn a_declaration_gives_its_value_in_many_languages() {
        for (code, expected) in [
            ("KEEP_IP = False", Some("False")),
            ("const KEEP_IP: bool = true;", Some("true")),
            ("  keepIp: false,", Some("false")),
            ("('privacy.keep_ip', 'false'),", Some("false")),
            ("  keep_ip = Flag(\n    default=True,\n  )", Some("True")),
            ("keep_ip BOOLEAN NOT NULL DEFAULT false,", Some("false")),
            ("t.boolean('keep_ip').defaultTo(true);", Some("true")),
            ("- name: keep_ip\n  value: 1", Some("1")),
            ("if keep_ip == true {", None),
            ("keep_ip = other\nsize = Field(default=3)", None),
        ] {
            let file = changed("a", "", code);
            let found = assigned(&file, &file.added[0], " keep ip ");
            assert_eq!(found.map(|it| it.literal).as_deref(), expected, "{code}");
        }
    }
}
