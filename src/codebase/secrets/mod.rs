//! The filter that all text from a repository passes before it is shown, stored or sent.
//!
//! Its patterns are code and not data, so that a repository's own `.spec/` cannot switch them off.

mod assigned;
mod expression;
mod file;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use assigned::{assigned, is_random};
pub use file::redact_file;
pub(super) use file::{is_secret_file, redact_source};

const MASK: &str = "[redacted]";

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
    r"\b(?:Bearer|Basic) ([A-Za-z._~+/-]*[0-9][\w.~+/=-]{6}[\w.~+/=-]*)",
    // Here `=` is padding. In a challenge, such as `Bearer error=expired`, a value follows it.
    r#"\b(?:Bearer|Basic) ([A-Za-z0-9+/]{7}[A-Za-z0-9+/]*=+)["']?(?:[^\w="']|$)"#,
];

/// Each of [`SHAPES`] has one of these. Looking for them spares most runs compiling the patterns.
const SHAPE_SIGNS: &[&str] = &[
    "-----BEGIN",
    "AKIA",
    "ASIA",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xox",
    "xapp-",
    "k_live_",
    "k_test_",
    "whsec_",
    "sk-",
    "AIza",
    "pypi-",
    "SG.",
    "shpat_",
    "ya29.",
    "npm_",
    "hf_",
    "dop_v1_",
    "eyJ",
    "hooks.slack.com",
    "/api/webhooks",
    "://",
    "Bearer ",
    "Basic ",
];

static SHAPE: LazyLock<Regex> = LazyLock::new(|| compile(&SHAPES.join("|")));

fn compile(pattern: &str) -> Regex {
    let regex = RegexBuilder::new(pattern).unicode(false).build();
    regex.expect("a valid pattern")
}

/// `text` with each secret masked: known token shapes, private keys, passwords in URLs, and
/// strings assigned to a name such as `api_key`.
pub fn redact(text: &str) -> Cow<'_, str> {
    redact_in(text, None)
}

/// `program` is the whole of the source file that `text` is a line of.
fn redact_in<'a>(text: &'a str, program: Option<&str>) -> Cow<'a, str> {
    let mut secrets: Vec<_> = shaped(text).chain(assigned(text, program)).collect();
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

/// Whether a person's words seem to hold a secret. Stricter than [`redact`], since
/// `cache key: "user id"` is an everyday answer.
pub fn looks_secret(text: &str) -> bool {
    shaped(text).next().is_some()
        || assigned(text, None)
            .into_iter()
            .filter_map(|at| text.get(at)?.split(' ').next())
            .any(is_random)
}

/// A person's words, masked only if they [seem to hold a secret](looks_secret).
pub fn without_secrets(text: &str) -> Cow<'_, str> {
    if looks_secret(text) {
        redact(text)
    } else {
        text.into()
    }
}

fn shaped(text: &str) -> impl Iterator<Item = Range<usize>> {
    let may_have = SHAPE_SIGNS.iter().any(|sign| text.contains(sign));
    let found = may_have
        .then(|| SHAPE.captures_iter(text.as_bytes()))
        .into_iter()
        .flatten();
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
            ("connect(password=\"\", token=\"opensesame\")", "opensesame"),
            ("token_url = 'https://a.example/?pwd=a1b2c3&x= y'", "a1b2c3"),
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
    fn a_secret_is_masked_wherever_it_stands_in_the_value() {
        for text in [
            "SECRET_KEY: str = \"§\"",
            "API_TOKEN: Final[str] = b'§'",
            "def connect(password: str | None = \"§\", host: str = \"db\"):",
            "const apiKey: string = `§`;",
            "SECRET_KEY = env(\"SECRET_KEY\", default=\"§\")",
            "SECRET_KEY = envsecret(\"SECRET_KEY\", \"§\")",
            "SECRET_KEY = os.environ.get(\"SK\", \"§\")",
            "SECRET_KEY = os.environ.get(\"SK\") or \"§\"",
            "api_key: str = Field(default=\"§\", alias=\"k\")",
            "API_KEYS = [\"§\", \"§\"]",
            "token = (\"§\")",
            "const apiKey = process.env.API_KEY ?? \"§\"",
            "const apiKey = isLive ? live : '§' // or 'none'",
            "db_password: § # comment",
            "Authorization: Basic §==",
        ] {
            let safe = text.replace('§', MASK).replace("]==", "]");
            assert_eq!(redact(&text.replace('§', "opensesame")), safe);
        }
        for value in ["open&sesame", "correct horse staple", "123456"] {
            assert_eq!(redact(&format!("secret: {value}")), "secret: [redacted]");
        }
        assert!(!redact("key = decode(\"a1b2c3d4e5\")").contains("a1b2"));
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
            "    password: str",
            "    id = models.AutoField(primary_key=True)",
            "        primary_key=True",
            "    token: SecretStr | None = None",
            "    password = None",
            "    self.token = token",
            "    password = models.CharField(max_length=128)",
            "    pub key: u32",
            "    max_tokens: 4096",
            "  belongs_to :user, foreign_key: \"author_id\"",
            "TOKEN_HEADER = \"X-Auth\"",
            "keywords = 'bookmark'",
            "fields = [\"password\", \"email\"]",
            "  password: \"${DB_PASSWORD}\"",
            "log(\"Bad token: \" + reason)",
            "TOKEN_EXPIRY_DAYS = 30",
            "token_lifetime = 604_800",
            "VALID_KEYS = ('where', 'include')",
            "token_types = ['access', 'refresh']",
            "fields = (\"username\", \"password\", \"email\")",
            "token = request.headers.get(\"Authorization\", \"\")",
            "token = os.environ[\"S3_UPLOAD_TOKEN\"]",
            "token = post(\"/oauth2/token\").toString('base64')",
            "password = forms.CharField(label=\"Password\")",
            "'password' => ['required', 'min:8'],",
            "<Form token={token} name=\"login\" />",
            "<input type=\"password\" :maxlength=\"200\">",
            "Token: sent in the user's \"Authorization\" header",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    #[test]
    fn every_shape_is_found() {
        let tail = "a1B2".repeat(9);
        let starts = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xapp- sk_live_ rk_test_ whsec_ sk- AIza
            pypi- SG. shpat_ ya29. npm_ hf_ dop_v1_ eyJabcdefgh.a. hooks.slack.com/services/ discord.com/api/webhooks/";
        for start in starts.split_whitespace() {
            assert!(
                !redact(&format!("send {start}{tail} now")).contains(&tail),
                "{start}"
            );
        }
        assert_eq!(redact(&format!("ASIA{}", "Q7".repeat(8))), MASK);
    }

    #[test]
    fn a_harmless_name_does_not_excuse_a_random_value() {
        for text in [
            "sort_key = 'a1b2c3d4e5'",
            "token_header: a1b2c3d4e5",
            "[\"password\", \"a1b2c3d4e5\"]",
        ] {
            assert!(!redact(text).contains("a1b2"), "{text}");
        }
    }

    #[test]
    fn everyday_answers_do_not_look_secret() {
        assert!(!looks_secret("cache key: \"user id\""));
        assert!(!looks_secret("Token: JWT"));
        assert!(!looks_secret(
            "invalidToken.wwwAuthenticateHeader set to 'Bearer error=expired'"
        ));
        assert!(looks_secret("use password=hunter2 on staging"));
    }
}
