//! A sealed place to run in: its own home, no global git settings, a fixed identity and clock.

use std::fmt;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Without these a program on Windows finds no system library, and no temporary folder.
const WINDOWS_NEEDS: [&str; 5] = ["SystemRoot", "ComSpec", "PATHEXT", "TEMP", "TMP"];

pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    /// Where commands run and relative paths start.
    pub root: PathBuf,
}

/// Everything that a command gave. Its `Display` is the form that snapshots hold.
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub code: i32,
}

impl Sandbox {
    /// An empty folder that is no repository.
    pub fn folder() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(folder.path()).unwrap();
        let (home, root) = (base.join("home"), base.join("project"));
        fs::create_dir(&home).unwrap();
        fs::create_dir(&root).unwrap();
        let identity =
            "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n";
        fs::write(home.join(".gitconfig"), identity).unwrap();
        Self {
            _folder: folder,
            home,
            root,
        }
    }

    /// A repository without commits.
    pub fn repo() -> Self {
        let sandbox = Self::folder();
        sandbox.git(&["init", "-q"]);
        sandbox
    }

    /// A repository with `fixtures/<name>` as its one commit. A `.fixture` suffix is dropped: it
    /// hides a file such as `Cargo.toml` or `.gitignore` from this project's own tools.
    pub fn fixture(name: &str) -> Self {
        let sandbox = Self::repo();
        copy(&fixture_path(name), &sandbox.root);
        sandbox.commit_all("Start");
        sandbox
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let binary = Path::new(env!("CARGO_BIN_EXE_spec"))
            .parent()
            .unwrap()
            .to_owned();
        let inherited = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths(
            [binary]
                .into_iter()
                .chain(std::env::split_paths(&inherited)),
        )
        .unwrap();
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", path)
            .env("HOME", &self.home)
            .env("USERPROFILE", &self.home)
            .envs(
                WINDOWS_NEEDS
                    .iter()
                    .filter_map(|name| Some((name, std::env::var_os(name)?))),
            )
            // Or a terminal test would be offered whichever agent program is installed.
            .env("SPEC_MODEL", "none")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_AUTHOR_DATE", "2026-01-02T03:04:05Z")
            .env("GIT_COMMITTER_DATE", "2026-01-02T03:04:05Z");
        command
    }

    pub fn spec_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_spec"));
        command.args(args);
        command
    }

    pub fn spec(&self, args: &[&str]) -> Output {
        self.spec_with(args, "")
    }

    /// Runs `spec` with `input` piped in.
    pub fn spec_with(&self, args: &[&str], input: &str) -> Output {
        Output::of(&mut self.spec_command(args), input)
    }

    /// Runs git, which must succeed, and gives its stdout.
    pub fn git(&self, args: &[&str]) -> String {
        Output::of(self.command("git").args(args), "")
            .expect(0)
            .stdout
    }

    pub fn commit_all(&self, subject: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", subject]);
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Writes an executable shell script.
    pub fn script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            fs::set_permissions(self.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }
}

/// A symbolic link at `link`, on any system.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    {
        use std::os::windows::fs::{symlink_dir, symlink_file};
        // Windows takes no `/` in a target, and must be told what kind of thing it is.
        let target = PathBuf::from_iter(target.as_ref().components());
        if link.as_ref().with_file_name("").join(&target).is_dir() {
            symlink_dir(target, link)
        } else {
            symlink_file(target, link)
        }
    }
}

pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(name)
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(
            entry
                .file_name()
                .to_string_lossy()
                .trim_end_matches(".fixture"),
        );
        if entry.path().is_dir() {
            copy(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

impl Output {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The command may end without reading all of it.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            code: output.status.code().unwrap_or(-1),
        }
    }

    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{self}");
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause} in\n{self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "--- stderr\n{}", self.stderr)?;
        }
        write!(f, "--- exit {}", self.code)
    }
}
