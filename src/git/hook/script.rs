//! The text of the hook: a marked block of shell for each project in the repository.

use std::path::Path;

/// What an existing hook is renamed to when the block cannot go inside it.
pub const KEPT_NAME: &str = "pre-commit.before-spec";

/// The start of a hook that we made.
pub const FRESH: &str = "#!/bin/sh\n";

/// A hook that we made in place of another, which it still runs.
pub const CHAINED: &str = r#"#!/bin/sh
# The hook that was here before. `spec hook uninstall` puts it back.
if [ -x "$0.before-spec" ]; then exec "$0.before-spec" "$@"; fi
"#;

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

/// The block for the project in `folder`, which is empty at the top of the work tree.
pub struct Block<'a> {
    pub folder: &'a str,
}

impl Block<'_> {
    /// The one line that does the work, for people to add to a hook of their own.
    pub fn command(&self) -> String {
        format!("spec {}", self.arguments())
    }

    /// `script` with this block, once, right after the first line: an `exit` or `exec` further
    /// down cannot skip it. `binary` is tried when `spec` is not on PATH, as in many editors.
    pub fn add_to(&self, script: &str, binary: Option<&Path>) -> String {
        let arguments = self.arguments();
        let mut body =
            format!("if command -v spec >/dev/null 2>&1; then\n  spec {arguments} || exit\n");
        if let Some(binary) = binary.and_then(Path::to_str) {
            // On Windows too, git runs hooks with a POSIX shell.
            let binary = quote(&binary.replace(std::path::MAIN_SEPARATOR, "/"));
            body += &format!("elif [ -x {binary} ]; then\n  {binary} {arguments} || exit\n");
        }
        body += "else\n  echo 'spec is not on PATH, so the specs were not checked.' >&2\nfi\n";
        if !self.folder.is_empty() {
            // Another branch may not have the folder.
            body = format!(
                "if [ -d {} ]; then\n{}fi\n",
                quote(self.folder),
                textwrap::indent(&body, "  ")
            );
        }
        let [start, end] = self.markers();
        let (before, after) = self.around(script).unwrap_or_else(|| {
            script.split_at(script.find('\n').map_or(script.len(), |end| end + 1))
        });
        format!("{before}{start}{body}{end}{after}")
    }

    /// `script` without this block, or `None` if it has none.
    pub fn remove_from(&self, script: &str) -> Option<String> {
        let (before, after) = self.around(script)?;
        Some(format!("{before}{after}"))
    }

    fn around<'s>(&self, script: &'s str) -> Option<(&'s str, &'s str)> {
        let [start, end] = self.markers();
        let (before, rest) = script.split_once(&start)?;
        Some((before, rest.split_once(&end)?.1))
    }

    fn markers(&self) -> [String; 2] {
        let name = format!("spec hook {}", self.folder.escape_debug());
        [">>>", "<<<"].map(|mark| format!("# {mark} {}\n", name.trim_end()))
    }

    fn arguments(&self) -> String {
        match self.folder {
            "" => "check --staged".to_owned(),
            folder => format!("-C {} check --staged", quote(&format!("./{folder}"))),
        }
    }
}

/// Whether the first line names a shell that understands the block.
pub fn is_shell(script: &str) -> bool {
    let first = script.split_once('\n').map(|(first, _)| first);
    first
        .and_then(|line| line.strip_prefix("#!"))
        .is_some_and(|line| (line.split([' ', '\t', '/'])).any(|word| SHELLS.contains(&word)))
}

/// Whether the hook may be one script for many hooks, which would not know itself when renamed.
pub fn reads_its_own_name(script: &str) -> bool {
    ["basename", "${0##", "argv[0]"]
        .iter()
        .any(|sign| script.contains(sign))
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
