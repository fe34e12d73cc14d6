//! Reads replies: with line editing at a terminal, and otherwise a line of stdin each.

use std::io::{self, BufRead, IsTerminal, Read};

use rustyline::error::ReadlineError;

use super::{Tone, Ui};
use crate::error::{Error, Result};
use crate::runner::{MAX_REPLY_BYTES, storable};

const PROMPT: &str = "> ";

pub struct Lines<'a> {
    ui: &'a Ui,
    editor: Option<rustyline::DefaultEditor>,
}

impl Ui {
    /// With `stdin_spent`, stdin held a request or a plan, and replies come from the terminal.
    pub fn lines(&self, stdin_spent: bool) -> Lines<'_> {
        let source = match stdin_spent {
            true => rustyline::Behavior::PreferTerm,
            false => rustyline::Behavior::Stdio,
        };
        let settings = rustyline::Config::builder().auto_add_history(true);
        let settings = settings.behavior(source).build();
        // The editor draws on stdout, and its escape codes do not belong in `spec interview | tee log`.
        let editor = ((stdin_spent || io::stdin().is_terminal()) && io::stdout().is_terminal())
            .then(|| rustyline::DefaultEditor::with_config(settings).ok())
            .flatten();
        Lines { ui: self, editor }
    }
}

impl Lines<'_> {
    /// The next reply, or None at Ctrl-C or the end of input.
    pub fn next(&mut self) -> Result<Option<String>> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(format!("cannot read the reply: {cause}"))
                .hint("Run the command again to resume.")
        };
        let line = match &mut self.editor {
            Some(editor) => match editor.readline(PROMPT) {
                Ok(line) => line,
                Err(ReadlineError::Interrupted | ReadlineError::Eof) => return Ok(None),
                Err(cause) => return Err(failed(&cause)),
            },
            None => {
                let mut bytes = Vec::new();
                // One byte past the limit and a line end is enough to refuse a line of any length.
                if io::stdin()
                    .lock()
                    .take(MAX_REPLY_BYTES as u64 + 3)
                    .read_until(b'\n', &mut bytes)
                    .map_err(|cause| failed(&cause))?
                    == 0
                {
                    return Ok(None);
                }
                String::from_utf8_lossy(&bytes)
                    .trim_start_matches('\u{FEFF}')
                    .trim_end_matches(['\r', '\n'])
                    .to_owned()
            }
        };
        let line = storable("reply", &line)?;
        if self.editor.is_none() {
            // The echo makes piped output a transcript. The reply is saved even if nobody reads it.
            let _ = self
                .ui
                .print(self.ui.page().put(Tone::Faint, PROMPT).hang().line(&line));
        }
        Ok(Some(line))
    }
}
