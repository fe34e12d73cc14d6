//! The only place that prints or prompts. Results go to stdout, and everything else to stderr.

pub mod check;
pub mod diff;
pub mod facts;
pub mod find;
mod hook;
mod input;
mod interview;
pub mod json;
pub mod list;
mod manual;
mod page;
mod resolve;
mod specs;
pub mod verify;
pub mod why;

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use serde::Serialize;

use crate::error::{Error, Kind, Result};
pub use input::Lines;
pub use page::{Page, Tone};

/// Work that ends sooner than this shows no spinner.
const SPINNER_DELAY: Duration = Duration::from_millis(300);

pub struct Ui {
    color: anstream::ColorChoice,
    width: Option<usize>,
}

impl Ui {
    pub fn new(color: anstream::ColorChoice) -> Self {
        let width =
            terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        Self { color, width }
    }

    /// An empty page that wraps to the terminal, and not at all when piped.
    pub fn page(&self) -> Page {
        Page::new(self.width)
    }

    pub fn print(&self, page: &Page) -> Result<()> {
        write(
            anstream::AutoStream::new(io::stdout().lock(), self.color),
            page.ansi(),
        )
    }

    /// Prints a format meant for another program: Markdown, HTML, a completion script.
    pub fn print_plain(&self, text: &str) -> Result<()> {
        write(io::stdout().lock(), &page::printable(text))
    }

    /// Prints one JSON object: `schema`, then the fields of `body`.
    pub fn json(&self, body: &impl Serialize) -> Result<()> {
        let text = json::versioned(body)?.to_string();
        write(io::stdout().lock(), &(page::printable_json(&text) + "\n"))
    }

    pub fn warn(&self, message: &str) {
        self.aside(
            Page::new(None)
                .put(Tone::Warning, "warning: ")
                .line(message),
        );
    }

    pub fn fail(&self, error: &Error, json: bool) {
        if json && self.json(&json::error(error)).is_ok() {
            return;
        }
        let mut page = Page::new(None);
        page.put(Tone::Error, "error: ").line(&error.message);
        if let Some(hint) = &error.hint {
            page.put(Tone::Accent, "hint: ").line(hint);
        }
        self.aside(&page);
    }

    /// Prints to stderr. If that fails there is nowhere left to say so.
    pub fn aside(&self, page: &Page) {
        let _ = write(
            anstream::AutoStream::new(io::stderr().lock(), self.color),
            page.ansi(),
        );
    }

    /// Makes Ctrl-C end the process at once with `code`. Every answer is on disk at any moment.
    pub fn pause_on_interrupt(&self, code: i32) {
        // Without the handler Ctrl-C still ends the process, only less politely.
        let _ = ctrlc::set_handler(move || {
            crate::git::interrupt();
            let _ = writeln!(
                io::stderr(),
                "\nPaused, with every answer saved. Run the same command to resume."
            );
            std::process::exit(code);
        });
    }

    /// Runs `work`, with a spinner on a terminal once it has taken a noticeable time.
    pub fn busy<T>(&self, label: &str, work: impl FnOnce() -> T) -> T {
        if !io::stderr().is_terminal() {
            return work();
        }
        let (running, ended) = std::sync::mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let waiting = |time| {
                    ended.recv_timeout(time) == Err(std::sync::mpsc::RecvTimeoutError::Timeout)
                };
                if waiting(SPINNER_DELAY) {
                    let spinner = indicatif::ProgressBar::new_spinner()
                        .with_message(page::printable(label).into_owned());
                    while waiting(Duration::from_millis(80)) {
                        spinner.tick();
                    }
                    spinner.finish_and_clear();
                }
            });
            let result = work();
            drop(running);
            result
        })
    }
}

fn write(mut stream: impl Write, text: &str) -> Result<()> {
    stream
        .write_all(text.as_bytes())
        .and_then(|()| stream.flush())
        .map_err(|cause| {
            let kind = match cause.kind() {
                io::ErrorKind::BrokenPipe => Kind::ClosedPipe,
                _ => Kind::Io,
            };
            Error::new(format!("cannot write the output: {cause}")).of_kind(kind)
        })
}
