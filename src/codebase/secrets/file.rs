//! Filters a whole file, where a secret may go on over several lines.

use super::{MASK, redact, redact_in};
use crate::codebase::wildcard;

/// The names of files that hold credentials.
const FILES: &str = ".env .env.* *.env .envrc .netrc _netrc .npmrc .pypirc .pgpass .htpasswd
    .git-credentials id_rsa* id_dsa* id_ecdsa* id_ed25519* credentials credentials.json secrets.json
    secrets.yml secrets.yaml secrets.toml *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore
    *.tfstate *.tfvars";

/// A file's text with each secret masked, and every line where it was.
pub fn redact_file(text: &str) -> String {
    redact_source(text, false)
}

/// The same, but in a program a name that it defines is no secret.
pub fn redact_source(text: &str, is_program: bool) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut block = Block::None;
    for line in text.split_inclusive('\n') {
        let (body, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        if block.holds(body) {
            safe.push_str(&body[..indent(body)]);
            safe.push_str(if body.trim().is_empty() { "" } else { MASK });
            if matches!(block, Block::Quoted(quote) if body.contains(quote)) {
                block = Block::None;
            }
        } else {
            safe.push_str(&redact_in(body, is_program.then_some(text)));
            block = Block::opened_by(body, is_program);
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
    /// The lines up to this closing quote.
    Quoted(&'static str),
    /// The strings below `SECRET = (` or `API_KEYS = [`.
    Strings,
}

impl Block {
    fn opened_by(line: &str, is_program: bool) -> Self {
        if line.contains("-----BEGIN") && line.contains("PRIVATE KEY") && !line.contains("-----END")
        {
            return Self::PrivateKey;
        }
        let code = line.trim_end().trim_end_matches(['-', '+']);
        let masks_next =
            |start: &str| redact(&format!("{start} \"x\"")).ends_with(&format!("{MASK}\""));
        let names_secret = |name: &str| name.ends_with([':', '=']) && masks_next(name);
        let opens = |mark: &&str| {
            code.strip_suffix(*mark)
                .is_some_and(|it| names_secret(it.trim_end()))
        };
        if let Some(quote) = ["\"\"\"", "'''", "`"].into_iter().find(opens) {
            Self::Quoted(quote)
        } else if ["|", ">"].iter().any(opens) && !is_program {
            Self::Indented(indent(line))
        } else if ["(", "\\", ""].iter().any(opens) || code.ends_with('[') && masks_next(code) {
            Self::Strings
        } else {
            Self::None
        }
    }

    fn holds(self, line: &str) -> bool {
        let code = line.trim();
        match self {
            Self::None => false,
            Self::Indented(outer) => indent(line) > outer || code.is_empty(),
            Self::Quoted(_) => true,
            Self::Strings => {
                code.trim_start_matches(['b', 'r', '+', ' '])
                    .starts_with(['"', '\''])
                    && !code.contains("\": ")
            }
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
pub fn is_secret_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_template = [".example", ".sample", ".template", ".dist"]
        .iter()
        .any(|it| name.ends_with(it));
    !is_template
        && FILES
            .split_whitespace()
            .any(|it| wildcard::matches(it, &name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_of_several_lines_is_masked_and_no_line_moves() {
        for (text, is_program) in [
            (
                "k = '''-----BEGIN RSA PRIVATE KEY-----\nsesame\n\nsesame9\n-----END RSA PRIVATE KEY-----'''\nnext()\n",
                true,
            ),
            ("password: |\r\n  open\r\n  sesame\r\nnext: 1\r\n", false),
            ("SECRET = (\n    'open'\n    'sesame'\n)\nnext()\n", true),
            ("SECRET = \"\"\"\nopen\nsesame\"\"\"\nnext()\n", true),
            ("API_KEYS = [\n    'sesame',\n]\nnext()\n", true),
            ("export DB_PASSWORD=sesame # staging\nnext\n", true),
            ("const token =\n  'sesame';\nnext()\n", true),
            (
                "sql = \"\"\"\npassword: sesame\n\"\"\"\n# password=sesame\nnext()\n",
                true,
            ),
        ] {
            let safe = redact_source(text, is_program);
            assert!(!safe.contains("sesame"), "{safe}");
            let line = |text: &str| text.lines().position(|it| it.starts_with("next"));
            assert_eq!(line(&safe), line(text), "{safe}");
        }
    }

    #[test]
    fn a_program_keeps_its_references() {
        let text = "from auth import Token\ndef log_in(given, user1):\n    token: Token\n    password = given\n    \
                    secret = user1.secret\n    rows.sort(key=\"name\")\n    \
                    token: OAuth2Token\n    privateKey: Ed25519Key,\n    password = given  # as typed\n    \
                    if pem.startswith('-----BEGIN'):\n        return None\n";
        assert_eq!(redact_source(text, true), text);
    }
}
