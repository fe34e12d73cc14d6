//! Runs the `git` program: at the top of the work tree, and never on our own stdin.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, Output, Stdio};

use super::{Repo, job};
use crate::error::{Error, Result};

/// What git sets for a hook, or a user for another purpose, that would misdirect a call.
const INHERITED: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

const ASKPASS: &str = "SSH_ASKPASS_REQUIRE";

pub(super) struct Git {
    command: Command,
    input: Option<Vec<u8>>,
}

impl Repo {
    /// A call that only reads: it starts no file monitor and asks for no password.
    pub(super) fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        let mut git = self.git_as_user(["-c", "core.fsmonitor="]).args(args);
        git.command
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_TERMINAL_PROMPT", "0");
        git
    }

    /// A call with no settings of ours, which hooks would inherit.
    pub(super) fn git_as_user(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        let mut command = Command::new("git");
        command
            .args(args)
            .current_dir(&self.top)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        for name in INHERITED {
            command.env_remove(name);
        }
        if let Some(index) = &self.hook_index {
            command.env("GIT_INDEX_FILE", index);
        }
        Git {
            command,
            input: None,
        }
    }

    /// A call that walks the history. In a treeless clone it stays offline, since it would fetch
    /// once for each commit.
    pub(super) fn git_on_history(&self, args: &[&str]) -> Git {
        if self.is_treeless() {
            self.git(args).offline()
        } else {
            self.git(args)
        }
    }

    pub(super) fn is_treeless(&self) -> bool {
        self.treeless_remote().is_some()
    }

    /// The remote that has the trees which this clone lacks.
    pub(super) fn treeless_remote(&self) -> Option<&str> {
        let find = || {
            let filters = self.git([
                "config",
                "--get-regexp",
                r"^remote\..*\.partialclonefilter$",
            ]);
            let filters = filters.line()?;
            let line = filters.lines().find(|line| line.contains("tree:"))?;
            let (key, _) = line.split_once(".partialclonefilter")?;
            Some(key.strip_prefix("remote.")?.to_owned())
        };
        self.treeless_remote.get_or_init(find).as_deref()
    }

    /// One of git's settings. git2 is not asked, since it misses some conditional includes.
    pub(super) fn setting(&self, key: &str) -> Option<String> {
        self.git(["config", "--get", key]).line()
    }
}

impl Git {
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Ends the arguments with these paths, marked so that `a[b]` is not taken for a glob.
    pub fn paths(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let literal = |name: &str| format!(":(top,literal){name}");
        self.args(["--"])
            .args(names.into_iter().map(|name| literal(name.as_ref())))
    }

    /// Fails on an object that a partial clone lacks, where git would fetch it.
    pub fn offline(mut self) -> Self {
        self.command.env("GIT_NO_LAZY_FETCH", "1");
        // An older git ignores that, and is left with no way to fetch.
        self.command.env("GIT_ALLOW_PROTOCOL", "none");
        self
    }

    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.command.stdin(Stdio::piped());
        self.input = Some(bytes.into());
        self
    }

    /// Gives git an open file as its stdin, so that a lock on that file lasts as long as git does.
    pub fn holding(mut self, file: File) -> Self {
        self.command.stdin(file);
        // ssh-keygen would take that stdin to mean that it cannot ask for a passphrase here.
        if io::stdin().is_terminal() && std::env::var_os(ASKPASS).is_none() {
            self.command.env(ASKPASS, "never");
        }
        self
    }

    /// Runs a git that writes, whatever its exit code. If `sheltered`, it goes on to its end when the
    /// terminal is closed.
    pub fn run(mut self, sheltered: bool) -> Result<Output> {
        job::run(&mut self.command, sheltered).map_err(cannot_run)
    }

    /// Runs a git that writes, and must succeed.
    pub fn succeed(self) -> Result<()> {
        let output = self.run(true)?;
        if output.status.success() {
            Ok(())
        } else {
            Err(failure(&output))
        }
    }

    /// Runs git, whatever its exit code.
    pub fn output(mut self) -> Result<Output> {
        let mut child = self.command.spawn().map_err(cannot_run)?;
        std::thread::scope(|scope| {
            if let (Some(mut stdin), Some(input)) = (child.stdin.take(), self.input) {
                // If git stops reading, its exit code says why.
                scope.spawn(move || stdin.write_all(&input).ok());
            }
            child.wait_with_output().map_err(cannot_run)
        })
    }

    /// The output of a call that must succeed.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(failure(&output))
        }
    }

    /// The output of a call made with `-z`.
    pub fn fields(self) -> Result<Vec<String>> {
        Ok(fields(&self.bytes()?))
    }

    /// The one-line answer to a question, where exit code 1 means that there is none.
    pub fn answer(self) -> Result<Option<String>> {
        let output = self.output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        match output.status.code() {
            Some(0) => Ok(Some(text.trim_end_matches(['\r', '\n']).to_owned())),
            Some(1) => Ok(None),
            _ => Err(failure(&output)),
        }
    }

    /// Like [`Self::answer`], where a failure or an empty line is as good as no answer.
    pub fn line(self) -> Option<String> {
        self.answer().ok()?.filter(|line| !line.is_empty())
    }
}

pub(super) fn fields(bytes: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(bytes)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect()
}

/// What git and its hooks said when they failed.
pub(super) fn words(output: &Output) -> String {
    [&output.stderr, &output.stdout]
        .map(|bytes| {
            String::from_utf8_lossy(&anstream::adapter::strip_bytes(bytes).into_vec())
                .trim()
                .to_owned()
        })
        .into_iter()
        .find(|text| !text.is_empty())
        .unwrap_or_else(|| format!("git or a hook ended without a word ({})", output.status))
}

fn failure(output: &Output) -> Error {
    let words = words(output);
    Error::new(format!("git failed: {words}")).hint(remedy(&words))
}

/// What to do about a failure, going by what git or its hook said.
pub(super) fn remedy(words: &str) -> &'static str {
    let words = words.to_lowercase();
    if words.contains(".lock'") {
        "Another git holds that lock, or one that was killed left it. If no git is running in this \
         repository, delete the lock file, then run the command again."
    } else if words.contains("safe.directory") {
        "If you trust this repository, run the `git config` command that git names."
    } else if ["signed-off-by", "sign-off", "signoff", "dco "]
        .iter()
        .any(|sign| words.contains(sign))
    {
        "To sign off the commits of specs, set `signoff = true` under `[git]` in .specrc.toml, then \
         run the command again."
    } else {
        "Mend what git or its hook reports, then run the command again."
    }
}

fn cannot_run(cause: io::Error) -> Error {
    Error::new(format!("cannot run git: {cause}"))
        .hint("Install git, and check that it is on PATH.")
}
