//! The branch's change, line by line: what each file gained and lost, and which lines are code.

use std::ops::Range;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use super::words::spaced;
use crate::codebase::{Codebase, CommentSyntax, FileRole as Role};
use crate::encoding;
use crate::error::Result;
use crate::git::{Change, ChangeKind, Repo, Snapshot};
use crate::workspace::parallel;

const MAX_FILE_BYTES: u64 = 2 << 20;

/// A longer line is minified or data, and a name in it shows nothing.
const MAX_LINE_BYTES: usize = 2_000;

/// After this, the rest of a file that was rewritten counts as new.
const DIFF_TIME: Duration = Duration::from_secs(1);

pub struct File {
    pub change: Change,
    pub role: Role,
    pub is_source: bool,
    /// Why its lines were not read.
    pub unread: Option<Unread>,
    pub before: String,
    pub text: String,
    /// `text` with its comments blanked.
    code: String,
    pub added: Vec<Added>,
    /// The lines of `before` that are gone, counted from 1.
    pub removed: Vec<usize>,
    /// The words of all added lines, so that one search can rule the file out.
    words: String,
    changes_code: OnceLock<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Unread {
    #[strum(to_string = "binary")]
    Binary,
    #[strum(to_string = "larger than 2 MiB")]
    Huge,
    #[strum(to_string = "a lock file, or one that may hold secrets")]
    Sealed,
}

/// A line that is new, and not only indented anew.
pub struct Added {
    pub number: usize,
    span: Range<usize>,
    /// The code's words, as [`spaced`] gives them.
    pub words: String,
}

/// Reads every changed file, from `from` to the working tree.
pub fn read(
    repo: &Repo,
    root: &std::path::Path,
    codebase: &Codebase,
    from: &Snapshot,
    changes: &[Change],
) -> Result<Vec<File>> {
    let read = |change: &Change| {
        let role = codebase.file_role(&change.path);
        let size = root.join(&change.path).metadata().map_or(0, |it| it.len());
        let side = |at: &Snapshot, path: Option<&str>| -> Result<Result<String, Unread>> {
            match path {
                _ if role == Role::Opaque => Ok(Err(Unread::Sealed)),
                _ if size > MAX_FILE_BYTES => Ok(Err(Unread::Huge)),
                Some(path) => Ok(text(path, &repo.read(at, path)?.unwrap_or_default())),
                None => Ok(Ok(String::new())),
            }
        };
        let before = side(from, change.old_path())?;
        let after = side(&Snapshot::WorkTree, change.new_path())?;
        let file = match (before, after) {
            (Ok(before), Ok(after)) => File::new(change.clone(), role, before, after),
            (Err(unread), _) | (_, Err(unread)) => File {
                unread: Some(unread),
                ..File::new(change.clone(), role, String::new(), String::new())
            },
        };
        Ok(File {
            is_source: codebase.is_source(&change.path),
            ..file
        })
    };
    parallel::map(changes, read).into_iter().collect()
}

pub fn text(path: &str, bytes: &[u8]) -> Result<String, Unread> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Unread::Huge);
    }
    let text = encoding::decode(path, bytes).map_or_else(
        |_| String::from_utf8_lossy(bytes).into_owned(),
        |(text, _)| text,
    );
    match text.contains('\0') {
        true => Err(Unread::Binary),
        false => Ok(text),
    }
}

pub fn steps(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + DIFF_TIME);
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline)
}

impl File {
    pub fn new(change: Change, role: Role, before: String, text: String) -> Self {
        let old = Vec::from_iter(before.lines().map(str::trim));
        let new = Vec::from_iter(text.lines().map(str::trim));
        let (mut is_new, mut removed) = (vec![false; new.len()], Vec::new());
        for step in steps(&old, &new) {
            let (tag, old, new) = step.as_tag_tuple();
            if tag != DiffTag::Equal {
                is_new[new].fill(true);
                removed.extend(old.map(|index| index + 1));
            }
        }
        let code = without_comments(&change.path, role, &text);
        let (mut added, mut start) = (Vec::new(), 0);
        for (index, (whole, is_new)) in text.split_inclusive('\n').zip(is_new).enumerate() {
            if is_new {
                let span = start..start + whole.trim_end().len();
                added.push(Added {
                    number: index + 1,
                    words: spaced(legible(&code[span.clone()])),
                    span,
                });
            }
            start += whole.len();
        }
        Self {
            change,
            role,
            is_source: role == Role::Source,
            unread: None,
            before,
            text,
            code,
            changes_code: OnceLock::new(),
            words: added.iter().map(|line| line.words.as_str()).collect(),
            added,
            removed,
        }
    }

    pub fn path(&self) -> &str {
        &self.change.path
    }

    /// Tests and prose say what the code should do, and not what it does.
    pub fn is_product(&self) -> bool {
        self.role <= Role::Tooling
    }

    pub fn line(&self, added: &Added) -> &str {
        &self.text[added.span.clone()]
    }

    /// The line without its comment.
    pub fn code(&self, added: &Added) -> &str {
        legible(&self.code[added.span.clone()])
    }

    /// Every line without its comment, added or not.
    pub fn code_lines(&self) -> impl Iterator<Item = &str> {
        self.code.lines().map(legible)
    }

    pub fn added_code(&self) -> impl Iterator<Item = &Added> {
        self.added
            .iter()
            .filter(|it| !self.code(it).trim().is_empty())
    }

    /// The added lines whose code has these words, as [`spaced`] gives them.
    pub fn added_with(&self, words: &str) -> impl Iterator<Item = &Added> {
        let lines = if self.words.contains(words) {
            &self.added[..]
        } else {
            &[]
        };
        lines.iter().filter(move |line| line.words.contains(words))
    }

    /// The code below an added line.
    pub fn below(&self, added: &Added) -> impl Iterator<Item = &str> {
        self.code[added.span.end..].lines().skip(1)
    }

    /// The code above an added line, the nearest first.
    pub fn above(&self, added: &Added) -> impl Iterator<Item = &str> {
        self.code[..added.span.start].lines().rev()
    }

    pub fn is_deleted(&self) -> bool {
        self.change.kind == ChangeKind::Deleted
    }

    /// Whether anything changed but comments and spacing.
    pub fn changes_code(&self) -> bool {
        *self.changes_code.get_or_init(|| {
            let before = without_comments(self.path(), self.role, &self.before);
            self.differs(&before, &self.code)
        })
    }

    /// Whether anything changed but spacing or the file's mode.
    pub fn changes_text(&self) -> bool {
        self.change.kind == ChangeKind::Added || self.differs(&self.before, &self.text)
    }

    fn differs(&self, old: &str, new: &str) -> bool {
        let is_indented = CommentSyntax::of(self.path()).is_indented;
        self.unread.is_some()
            || self.change.vacated_path().is_some()
            || !outline(old, is_indented).eq(outline(new, is_indented))
    }
}

/// The lines that are not blank, each as its words and, where that counts, its indentation.
fn outline(text: &str, is_indented: bool) -> impl Iterator<Item = (Option<usize>, Vec<&str>)> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.map(move |line| {
        let indent = is_indented.then(|| line.len() - line.trim_start().len());
        (indent, line.split_whitespace().collect())
    })
}

/// Prose has no comments.
pub fn without_comments(path: &str, role: Role, text: &str) -> String {
    match role {
        Role::Doc => text.to_owned(),
        _ => CommentSyntax::of(path).code(text),
    }
}

/// A line of code, or nothing if it is too long to show anything.
pub fn legible(line: &str) -> &str {
    match line.trim_end() {
        line if line.len() > MAX_LINE_BYTES => "",
        line => line,
    }
}

#[cfg(test)]
pub fn changed(path: &str, before: &str, after: &str) -> File {
    let change = Change {
        path: path.to_owned(),
        kind: ChangeKind::Modified,
    };
    File::new(change, Role::Source, before.to_owned(), after.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_indented_lines_are_no_new_code() {
        let after = "if x:\r\n    a = 1\r\n\"\"\"\nb = 2\n\"\"\"\nc = 'a # b'  # d\n\
                     q = \"\"\"\nselect\n\"\"\"\n#g\nh()\n";
        let file = changed("a.py", "a = 1\n", after);
        let code = Vec::from_iter(file.added_code().map(|it| file.code(it).trim()));
        let quotes = "\"\"\"";
        let opening = format!("q = {quotes}");
        assert_eq!(
            code,
            ["if x:", "c = 'a # b'", &opening, "select", quotes, "h()"]
        );
        assert!(!changed("a.py", "a\n# old\n", "a\n\n# new\n").changes_code());
        let doc = |line: &str| format!("/**\n * {line}\n */\n");
        assert!(changed("a.php", &doc("@Route('a')"), &doc("@Route('b')")).changes_code());
        assert!(!changed("a.php", &doc("@see a()"), &doc("@see b()")).changes_code());
        assert!(changed("a.py", "a\nb\n", "a\n# b\n").changes_code());
        assert!(changed("a.py", "if a:\n b\n c\n", "if a:\n b\nc\n").changes_code());
        assert!(!changed("a.js", "a\n b\n", "a // c\nb\n").changes_code());
        assert!(changed("a.js", "a\n", "/*\na\n*/\n").changes_code());
    }
}
