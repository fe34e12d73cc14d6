//! The filter that all text from a repository passes before it is shown, stored or sent.
//!
//! Its patterns are code and not data, so that a repository's own `.spec/` cannot switch them off.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

const MASK: &str = "[redacted]";

/// The names of files that hold credentials.
const FILES: &str = ".env .env.* *.env .envrc .netrc _netrc .npmrc .pypirc .pgpass .htpasswd
    .git-credentials id_rsa* id_dsa* id_ecdsa* id_ed25519* credentials credentials.json secrets.json
    secrets.yml secrets.yaml secrets.toml *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore
    *.tfstate *.tfvars";

/// Text that is a secret by its shape. Where a pattern has a group, only that part is.
const SHAPES: &[&str] = &[
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|\z)",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|[sr]k_live_|[sr]k_test_|whsec_)[\w-]{10}[\w-]*",
    r"\b(?:sk-|AIza|pypi-|SG\.|shpat_|ya29\.)[\w.-]{20}[\w.-]*",
    r"\b(?:npm_|hf_|dop_v1_)[A-Za-z0-9]{30}\w*",
    r"\beyJ[\w-]{8}[\w-]*\.[\w-]+\.[\w-]*",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{16}[\w/-]*)",
    r#"://[^\s:/@"']*:([^\s/"']+)@"#,
    r"\b(?:Bearer|Basic) ([A-Za-z._~+/-]*[0-9=][\w.~+/=-]{6}[\w.~+/=-]*)",
];

/// A secret's name, perhaps a type, an assignment, and a quoted or a bare value.
const ASSIGNMENT: &str = r#"(?ix)
    (?:key|token|secret|passw|passphrase|pwd|credential|_pass\b) [\w.-]* ["'`]? \]?
    (?: (?: :\ *&?[\w'\ .\[\]<>|?]+? | \ string )?? [\ \t]* (?:=>|:=|\?=|=|:) [\ \t]*
        (?: [a-z@]{0,2} (?: "+((?:[^"\\\n]|\\.)+) | '+((?:[^'\\\n]|\\.)+) | `([^`\n]+) ) | ([^\s"'`,;&=>]+) )
      | (?: ["'],\ * | \( | \ +(?:value=)? ) (?: "([^"\s]+)" | '([^'\s]+)' )
      | > ([^<\s]+) </ )"#;

/// The group of [`ASSIGNMENT`] that holds a value without quotes.
const BARE: usize = 4;

static SHAPE: LazyLock<Regex> = LazyLock::new(|| compile(&SHAPES.join("|")));
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| compile(ASSIGNMENT));

fn compile(pattern: &str) -> Regex {
    let regex = RegexBuilder::new(pattern).unicode(false).build();
    regex.expect("a valid pattern")
}

/// `text` with each secret masked: known token shapes, private keys, passwords in URLs, and
/// strings assigned to a name such as `api_key`.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut secrets: Vec<_> = shaped(text).chain(assigned(text)).collect();
    if secrets.is_empty() {
        return text.into();
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut safe = String::new();
    let mut done = 0;
    for secret in secrets {
        if secret.start >= done {
            safe.push_str(&text[done..text.floor_char_boundary(secret.start)]);
            safe.push_str(MASK);
        }
        done = done.max(text.ceil_char_boundary(secret.end));
    }
    (safe + &text[done..]).into()
}

/// A file's text with each secret masked, and every line where it was.
pub fn redact_file(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut block = Block::None;
    for line in text.split_inclusive('\n') {
        let (body, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        if block.holds(body) {
            safe.push_str(&body[..indent(body)]);
            safe.push_str(if body.trim().is_empty() { "" } else { MASK });
        } else {
            safe.push_str(&redact(body));
            block = Block::opened_by(body);
        }
        safe.push_str(end);
    }
    safe
}

/// A secret that goes on over several lines.
#[derive(Clone, Copy)]
enum Block {
    None,
    PrivateKey,
    /// The lines below `password: |`, which has this indent.
    Indented(usize),
}

impl Block {
    fn opened_by(line: &str) -> Self {
        let code = line.trim_end();
        let name = code.trim_end_matches(['|', '>', '-', '+', '"', '\'', '`', '(', '\\', ' ']);
        let is_open =
            name.ends_with([':', '=']) && (name.len() < code.len() || name.ends_with('='));
        if line.contains("-----BEGIN") && line.contains("PRIVATE KEY") && !line.contains("-----END")
        {
            Self::PrivateKey
        } else if is_open
            && !code.ends_with("\"\"") | code.ends_with("\"\"\"")
            && !code.ends_with("''") | code.ends_with("'''")
            && redact(&format!("{name} \"a1b2c3\"")).ends_with("]\"")
        {
            Self::Indented(indent(line))
        } else {
            Self::None
        }
    }

    fn holds(self, line: &str) -> bool {
        let code = line.trim();
        match self {
            Self::None => false,
            Self::Indented(outer) => indent(line) > outer && !code.contains('('),
            Self::PrivateKey => {
                let is_body = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
                let bare = code
                    .trim_matches(|c| !is_body(c) || c == '+')
                    .trim_end_matches("\\n");
                let is_header = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"]
                    .iter()
                    .any(|it| code.contains(it));
                is_header
                    || bare.chars().all(is_body)
                    || code.split(|c| !is_body(c)).any(|it| it.len() >= 40)
            }
        }
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether a file's name says that it holds credentials.
pub(super) fn is_secret_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_template = [".example", ".sample", ".template", ".dist"]
        .iter()
        .any(|it| name.ends_with(it));
    !is_template
        && FILES
            .split_whitespace()
            .any(|it| super::wildcard::matches(it, &name))
}

/// Whether a person's words seem to hold a secret. Stricter than [`redact`], since
/// `cache key: "user id"` is an everyday answer.
pub fn looks_secret(text: &str) -> bool {
    shaped(text).next().is_some() || assigned(text).any(|at| text.get(at).is_some_and(is_random))
}

/// A person's words, masked only if they [seem to hold a secret](looks_secret).
pub fn without_secrets(text: &str) -> Cow<'_, str> {
    if looks_secret(text) {
        redact(text)
    } else {
        text.into()
    }
}

/// Compiles the patterns, for a caller with time to spare.
pub(super) fn prepare() {
    LazyLock::force(&SHAPE);
    LazyLock::force(&ASSIGNED);
}

fn shaped(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = SHAPE.captures_iter(text.as_bytes());
    let known = found.filter_map(|groups| Some(groups.iter().flatten().last()?.range()));
    // A line from the middle of a private key has no label.
    let body = text.trim().trim_matches(['"', '\'', ',', '+', ' ']);
    let body = body.trim_end_matches("\\n");
    let is_key_line = body.len() >= 60
        && body
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"+/=".contains(&b))
        && body.bytes().filter(u8::is_ascii_digit).count() >= 3;
    known.chain(is_key_line.then_some(0..text.len()))
}

fn assigned(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = ASSIGNED.captures_iter(text.as_bytes());
    found.filter_map(|groups| {
        let value = groups.iter().flatten().last()?.range();
        let before = text.get(..value.start)?;
        let kept = groups.get(BARE).is_some() && is_expression(before, text.get(value.start..)?);
        (!kept && !is_place(text.get(value.clone())?)).then_some(value)
    })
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
    let is_type = matches!(
        value,
        "str" | "string" | "String" | "bytes" | "int" | "bool" | "boolean"
    );
    is_call || is_type || !(is_setting || is_random(value))
}

fn is_random(value: &str) -> bool {
    value.len() >= 6
        && !value.contains([' ', '{', '<'])
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked() {
        let token = format!("ghp_{}", "a1B2".repeat(9));
        for (text, secret) in [
            (format!("client({token})").as_str(), token.as_str()),
            ("url = 'postgres://app:p@ssw0rd@db/shop'", "ssw0rd"),
            ("SECRET_KEY = \"correct horse\"", "horse"),
            ("const API_KEY: &str = \"opensesame\";", "opensesame"),
            ("var apiToken string = `opensesame`", "opensesame"),
            ("'password' => 'it\\'s mine',", "mine"),
            ("  password: opensesame", "opensesame"),
            ("export DB_PASSWORD=opensesame", "opensesame"),
            (
                "KEY = os.getenv(\"APP_SECRET\", \"opensesame\")",
                "opensesame",
            ),
            ("config[\"token\"] = b\"sésame\"", "same"),
            ("user.setPassword(\"opensesame\");", "opensesame"),
            ("#define API_KEY \"opensesame\"", "opensesame"),
            ("<password>opensesame</password>", "opensesame"),
            ("GET /feed?token=a1b2c3d4&page=2", "a1b2c3d4"),
            ("Authorization: Bearer abc123def456", "abc123"),
            ("-----BEGIN RSA PRIVATE KEY-----\nMIIE\nxyz", "MIIE"),
            (&"MIIEv9x3".repeat(8), "MIIE"),
        ] {
            let safe = redact(text);
            assert!(safe.contains(MASK) && !safe.contains(secret), "{safe}");
        }
    }

    #[test]
    fn code_about_secrets_stays_readable() {
        for text in [
            "token = request.headers.get(name)",
            "def check_password(self, password: str) -> bool:",
            "if token == other {",
            "    api_key: str",
            "password: ${DB_PASSWORD}",
            "let key = Key::new();",
            "Per API key: `app/models.py:398`",
            "Fix token refresh: keep the session",
            "https://example.com:8080/a@b",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    #[test]
    fn everyday_answers_do_not_look_secret() {
        assert!(!looks_secret("cache key: \"user id\""));
        assert!(!looks_secret("Token: JWT"));
        assert!(looks_secret("use password=hunter2 on staging"));
    }
}
