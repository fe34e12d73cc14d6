//! The one error type: a kind, a cause, and a hint that names the next step.

use std::fmt;
use std::io;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    pub hint: Option<String>,
    pub kind: Kind,
}

/// What a program may want to tell apart. It is the `kind` of an error in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The arguments are wrong, whatever the project holds.
    Usage,
    Io,
    /// A plan has faults.
    Plan,
    /// A reply was meant for a prompt that no longer waits.
    StaleToken,
    /// A reply came between two stages.
    NothingWaits,
    ClosedSpec,
    /// A spec has decided nothing yet.
    NothingToVerify,
    /// Whoever read our output has gone, so there is nobody left to tell.
    ClosedPipe,
    Other,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            hint: None,
            kind: Kind::Other,
        }
    }

    /// A fault at a line of a file.
    pub fn at(path: impl fmt::Display, line: usize, message: impl fmt::Display) -> Self {
        Self::new(format!("{path}:{line}: {message}"))
    }

    /// A failed file operation. `action` completes "cannot ...".
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let hint = match cause.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "Check the permissions of that path, then run the command again."
            }
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge => "Free some disk space, then run the command again.",
            _ => "Check that path, then run the command again.",
        };
        Self::new(format!("cannot {action} {}: {cause}", path.display()))
            .of_kind(Kind::Io)
            .hint(hint)
    }

    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn is_closed_pipe(&self) -> bool {
        self.kind == Kind::ClosedPipe
    }

    /// Adds a line to the hint.
    pub fn with_note(self, note: &str) -> Self {
        let hint = self
            .hint
            .as_ref()
            .map_or(note.to_owned(), |hint| format!("{hint}\n{note}"));
        self.hint(hint)
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| {
            (
                strsim::jaro_winkler(&word, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
