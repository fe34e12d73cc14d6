//! A program that reads the prompt on stdin and prints its reply.
//!
//! It starts in an empty folder, because agent programs run the hooks and settings of the folder
//! that they start in, and those of a repository arrive with a clone.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{MAIN_SEPARATOR, Path};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::failure::{error_text, quote};
use super::{Backend, Environment, Failure, MAX_REPLY_BYTES, Reply, Request, anthropic, unbounded};
use crate::error::{Error, Result};

/// In an argument, these stand for the reply's JSON schema and for a file that holds it.
const SCHEMA: &str = "{schema}";
const SCHEMA_FILE: &str = "{schema_file}";

const CLAUDE: &[&str] = &[
    "-p",
    "--output-format",
    "json",
    "--json-schema",
    SCHEMA,
    "--no-session-persistence",
    "--strict-mcp-config",
    "--tools",
    "",
];
const CODEX: &[&str] = &[
    "--ephemeral",
    "--skip-git-repo-check",
    "--sandbox",
    "read-only",
    "--output-schema",
    SCHEMA_FILE,
    "-",
];

const POLL: Duration = Duration::from_millis(10);

pub(super) struct Program {
    path: String,
    arguments: Vec<String>,
    /// Kept out of any message that is repeated.
    keys: Vec<String>,
}

struct Ended {
    status: ExitStatus,
    stdout: String,
    stderr: String,
}

impl Program {
    /// `line` is split as a shell would, but no shell runs it.
    pub fn new(line: &str, keys: Vec<String>, environment: &Environment) -> Result<Self> {
        // Where a backslash separates folders, it escapes nothing.
        let words = shlex::split(&line.replace(MAIN_SEPARATOR, "/")).unwrap_or_default();
        let mut words = words.into_iter().map(|word| absolute(word, environment));
        let mut path = words.next().ok_or_else(|| {
            Error::new("the command has an unclosed quote")
                .hint("Write it as for a shell, such as \"command:llm -m 'my model'\".")
        })?;
        if path.contains('/') {
            path = environment.directory.join(path).display().to_string();
        } else if cfg!(windows) {
            path = batch_file(&path, environment).unwrap_or(path);
        }
        let mut program = Self {
            path,
            arguments: words.collect(),
            keys,
        };
        let ready = match program.name() {
            "claude" => CLAUDE,
            "codex" => CODEX,
            _ => &[],
        };
        if ready == CODEX && !program.arguments.iter().any(|word| word == "exec") {
            program.arguments.insert(0, "exec".to_owned());
        }
        program
            .arguments
            .extend(ready.iter().map(|&word| word.to_owned()));
        Ok(program)
    }

    pub fn name(&self) -> &str {
        let stem = Path::new(&self.path).file_stem();
        stem.and_then(|stem| stem.to_str()).unwrap_or(&self.path)
    }

    /// Its three streams are files, so no pipe can fill up or be held open by a process it left.
    fn run(&self, request: Request, timeout: Duration) -> io::Result<Result<Ended, Failure>> {
        let deadline = Instant::now() + timeout;
        let folder = tempfile::tempdir()?;
        let (schema, schema_file) = (
            unbounded(request.schema).to_string(),
            folder.path().join("schema.json"),
        );
        if self.arguments.iter().any(|word| word.contains(SCHEMA_FILE)) {
            fs::write(&schema_file, &schema)?;
        }
        let mut stdin = tempfile::tempfile()?;
        write!(stdin, "{}\n\n{}\n", request.instructions, request.message)?;
        stdin.rewind()?;
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = Command::new(&self.path);
        command
            .args(self.arguments.iter().map(|word| {
                word.replace(SCHEMA_FILE, &schema_file.to_string_lossy())
                    .replace(SCHEMA, &schema)
            }))
            .current_dir(folder.path())
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        let mut running = Running::start(&mut command)?;
        let status = loop {
            let status = running.child.try_wait()?;
            if stdout.metadata()?.len().max(stderr.metadata()?.len()) > MAX_REPLY_BYTES {
                return Ok(Err(Failure::TooLarge));
            }
            match status {
                Some(status) => break status,
                None if Instant::now() >= deadline => return Ok(Err(Failure::TimedOut(timeout))),
                None => std::thread::sleep(POLL),
            }
        };
        drop(running);
        Ok(Ok(Ended {
            status,
            stdout: contents(stdout)?,
            stderr: contents(stderr)?,
        }))
    }

    /// Claude Code wraps its answer, and its errors too, in a result object.
    fn unwrap_claude(&self, stdout: &str) -> Option<Reply> {
        let printed: Value = serde_json::from_str(stdout).ok()?;
        // With `verbose` in its settings, it prints every message, and the result last.
        let result = printed
            .as_array()
            .and_then(|all| all.last())
            .unwrap_or(&printed);
        let errors = error_text(&result["errors"]);
        let words = result["result"]
            .as_str()
            .or(errors.as_deref())
            .or(result["subtype"].as_str());
        let text = match &result["structured_output"] {
            _ if result["is_error"] == true => Err(Failure::Program(quote(
                words.unwrap_or("it reported an error"),
                &self.keys,
            ))),
            Value::Null => Ok(words?.to_owned()),
            answer => Ok(answer.to_string()),
        };
        let tokens = anthropic::tokens(&result["usage"]);
        Some(Reply { text, tokens })
    }
}

impl Backend for Program {
    fn send(&mut self, request: Request, timeout: Duration) -> Result<Reply, Failure> {
        let ended = self
            .run(request, timeout)
            .map_err(|cause| Failure::Program(format!("cannot run {}: {cause}", self.path)))??;
        if self.name() == "claude"
            && let Some(reply) = self.unwrap_claude(&ended.stdout)
        {
            return Ok(reply);
        }
        if !ended.status.success() {
            let last = ended.stderr.lines().rfind(|line| !line.trim().is_empty());
            let said = last.map(|line| format!(": {}", quote(line, &self.keys)));
            let (status, said) = (ended.status, said.unwrap_or_default());
            return Err(Failure::Program(format!("it ended with {status}{said}")));
        }
        Ok(Reply {
            text: Ok(ended.stdout),
            tokens: None,
        })
    }
}

/// npm installs a program on Windows as `NAME.cmd`, and [`Command`] looks only for `NAME.exe`.
fn batch_file(name: &str, environment: &Environment) -> Option<String> {
    let folders = environment.value(&["PATH"])?;
    let found = std::env::split_paths(&folders)
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| ["exe", "cmd", "bat"].map(|end| folder.join(format!("{name}.{end}"))))
        .find(|file| file.is_file())?;
    found.into_os_string().into_string().ok()
}

/// A word that is plainly a path, made to work from the empty folder.
fn absolute(word: String, environment: &Environment) -> String {
    if word.starts_with("./") || word.starts_with("../") {
        return environment.directory.join(word).display().to_string();
    }
    match (
        word.strip_prefix("~/"),
        environment.value(&["HOME", "USERPROFILE"]),
    ) {
        (Some(rest), Some(home)) => format!("{home}/{rest}"),
        _ => word,
    }
}

fn contents(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_REPLY_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A program that ends, with everything it started, when this is dropped or our process ends.
struct Running {
    child: Child,
    _watcher: Watcher,
}

impl Running {
    fn start(command: &mut Command) -> io::Result<Self> {
        let _watcher = Watcher::over(command)?;
        Ok(Self {
            child: command.spawn()?,
            _watcher,
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Ctrl-C ends our process without running destructors, and SIGKILL without running anything. So
/// a shell leads the program's process group, waits for a pipe from us to close, and kills the
/// group. Windows needs none, since its console sends Ctrl-C to every process.
struct Watcher(Option<Child>);

impl Watcher {
    #[cfg(unix)]
    fn over(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let shell = Command::new("/bin/sh")
            .args(["-c", "read -r line; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        command.process_group(shell.id().cast_signed());
        Ok(Self(Some(shell)))
    }

    #[cfg(not(unix))]
    fn over(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // Waiting closes its stdin first.
        let _ = self.0.as_mut().map(Child::wait);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        let home = [("HOME", "/home/me")];
        let program = Environment::with(&home, |env| Program::new(line, vec![], env)).unwrap();
        [vec![program.path], program.arguments].concat()
    }

    #[test]
    fn paths_still_work_from_the_empty_folder() {
        assert_eq!(
            words("bin/ask ./a.py '~/b c' org/model"),
            [
                "/start/bin/ask",
                "/start/./a.py",
                "/home/me/b c",
                "org/model"
            ]
        );
    }

    #[test]
    fn a_batch_file_is_found_on_the_path() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("ask.cmd");
        fs::write(&file, "").unwrap();
        let path = [("PATH", folder.path().to_str().unwrap())];
        let found = |name| Environment::with(&path, |env| batch_file(name, env));
        assert_eq!(found("ask").as_deref(), file.to_str());
        assert_eq!(found("other"), None);
    }

    #[test]
    fn ready_settings_keep_the_users_arguments() {
        assert_eq!(
            words("claude --model m")[..4],
            ["claude", "--model", "m", "-p"]
        );
        assert_eq!(
            words("codex -m m")[..5],
            ["codex", "exec", "-m", "m", "--ephemeral"]
        );
        assert_eq!(words("codex exec"), words("codex"));
    }
}
