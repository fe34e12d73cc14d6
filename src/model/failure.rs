//! Why a model gave no answer, in words that tell the user what to mend.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

/// How much of a server's or a program's own message is repeated.
const MAX_QUOTE_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The variable that should hold the key is empty.
    NoKey(&'static str),
    /// The server turned down the key in this variable.
    BadKey(&'static str),
    Unreachable {
        host: String,
        cause: String,
    },
    TimedOut(Duration),
    Status {
        code: u16,
        message: String,
    },
    Refused,
    CutOff,
    /// The server ended the reply for a reason that this version does not know.
    Stopped(String),
    TooLarge,
    /// What came back is not in the provider's format.
    Foreign,
    /// A command could not be started, or reported an error.
    Program(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoKey(variable) => write!(f, "{variable} is not set"),
            Self::BadKey(variable) => write!(f, "the key in {variable} was rejected (HTTP 401)"),
            Self::Unreachable { host, cause } => write!(f, "cannot reach {host}: {cause}"),
            Self::TimedOut(limit) => write!(
                f,
                "no reply in {} s (the limit is `timeout_seconds` under [model])",
                limit.as_secs()
            ),
            Self::Status { code, message } if message.is_empty() => write!(f, "HTTP {code}"),
            Self::Status { code, message } => write!(f, "HTTP {code}: {message}"),
            Self::Refused => f.write_str("it refused to answer"),
            Self::CutOff => f.write_str("its reply was cut off"),
            Self::Stopped(reason) => write!(f, "its reply ended early ({reason})"),
            Self::TooLarge => write!(
                f,
                "its reply is larger than {} MiB",
                super::MAX_REPLY_BYTES >> 20
            ),
            Self::Foreign => f.write_str("the reply is not in that provider's format"),
            Self::Program(cause) => f.write_str(cause),
        }
    }
}

/// The words of an error, which each server wraps in objects and lists of its own.
pub(super) fn error_text(body: &Value) -> Option<String> {
    match body {
        Value::String(text) => Some(text.clone()),
        Value::Array(all) => {
            let texts: Vec<_> = all.iter().filter_map(error_text).collect();
            (!texts.is_empty()).then(|| texts.join("; "))
        }
        Value::Object(_) => {
            let keys = ["error", "errors", "message", "detail", "msg"];
            let text = keys.iter().find_map(|key| error_text(&body[key]))?;
            // A validation error names the field apart from the complaint.
            let field = body["loc"].as_array().and_then(|it| it.last()?.as_str());
            Some(field.map_or(text.clone(), |field| format!("{field}: {text}")))
        }
        _ => None,
    }
}

/// Someone else's message as one short line, without any of `keys`.
pub(super) fn quote<'a>(message: &str, keys: impl IntoIterator<Item = &'a String>) -> String {
    let hidden = keys
        .into_iter()
        .fold(message.to_owned(), |text, key| text.replace(key, "[key]"));
    let line = hidden.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_QUOTE_CHARS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.trim_end_matches('.').to_owned(),
    }
}
