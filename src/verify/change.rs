//! The branch's change, line by line: what each file gained and lost, and which lines are code.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use super::words::spaced;
use crate::codebase::{Codebase, FileRole as Role};
use crate::encoding;
use crate::error::Result;
use crate::git::{Change, Repo, Snapshot};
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
    pub added: Vec<Added>,
    /// The lines of `before` that are gone, counted from 1.
    pub removed: Vec<usize>,
    /// The words of all added lines, so that one search can rule the file out.
    words: String,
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
    /// How much of it stands before any comment.
    code_bytes: usize,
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
        let mut added = Vec::new();
        let (mut comments, mut start) = (Comments::of(role), 0);
        is_new.truncate(is_new.iter().rposition(|it| *it).map_or(0, |last| last + 1));
        for (index, (whole, is_new)) in text.split_inclusive('\n').zip(is_new).enumerate() {
            let line = whole.trim_end();
            let code = comments.code(line, is_new);
            if is_new {
                added.push(Added {
                    number: index + 1,
                    span: start..start + line.len(),
                    code_bytes: code.len(),
                    words: spaced(code),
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
        &self.line(added)[..added.code_bytes]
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

    /// The lines below an added one.
    pub fn below(&self, added: &Added) -> impl Iterator<Item = &str> {
        self.text[added.span.end..].lines().skip(1)
    }

    /// The lines above an added one, the nearest first.
    pub fn above(&self, added: &Added) -> impl Iterator<Item = &str> {
        self.text[..added.span.start].lines().rev()
    }

    /// Whether anything changed but comments and blank lines.
    pub fn changes_code(&self) -> bool {
        let lost_code = || {
            let code = code_lines(&self.before, self.role);
            let mut lost = self
                .removed
                .iter()
                .filter_map(|number| code.get(number - 1));
            lost.any(|code| !code.trim().is_empty())
        };
        self.unread.is_some()
            || self.change.vacated_path().is_some()
            || self.added_code().next().is_some()
            || lost_code()
    }
}

/// Each line of a text without its comment.
pub fn code_lines(text: &str, role: Role) -> Vec<&str> {
    let mut comments = Comments::of(role);
    text.lines().map(|line| comments.code(line, true)).collect()
}

/// Follows comments through a file, in the forms that most languages share.
struct Comments {
    is_prose: bool,
    /// What ends the comment that is open.
    until: Option<&'static str>,
    /// A string of several lines is open, whose closing quotes start no comment.
    in_string: bool,
}

const BLOCKS: [(&str, &str); 6] = [
    ("/*", "*/"),
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("<!--", "-->"),
    ("{# ", "#}"),
    ("{/*", "*/"),
];

impl Comments {
    fn of(role: Role) -> Self {
        Self {
            is_prose: role == Role::Doc,
            until: None,
            in_string: false,
        }
    }

    /// The part of the next line that is code. Where it is not `wanted`, only the state is kept.
    fn code<'l>(&mut self, line: &'l str, wanted: bool) -> &'l str {
        let start = line.trim_start();
        if self.is_prose {
            return line;
        }
        if let Some(end) = self.until {
            self.until = Some(end).filter(|end| !line.contains(end));
            return if is_annotation(start) { line } else { "" };
        }
        let block = BLOCKS.iter().find(|(open, _)| start.starts_with(open));
        if let Some((open, end)) = block.filter(|_| !self.in_string) {
            self.until = Some(*end).filter(|end| !start[open.len()..].contains(end));
            return "";
        }
        if line.contains('"') {
            self.in_string ^= line.matches("\"\"\"").count() % 2 == 1;
        }
        if !wanted || line.len() > MAX_LINE_BYTES || is_line_comment(start) {
            return "";
        }
        &line[..trailing_comment(line).unwrap_or(line.len())]
    }
}

/// PHP's frameworks run what a doc comment says with `* @Route("/export")`.
fn is_annotation(line: &str) -> bool {
    let name = line.strip_prefix("* @").and_then(|it| it.split_once('('));
    name.is_some_and(|(name, _)| name.starts_with(char::is_uppercase) && !name.contains(' '))
}

/// Where a comment starts behind code, outside quotes.
fn trailing_comment(line: &str) -> Option<usize> {
    let (bytes, mut quote) = (line.as_bytes(), None);
    (0..bytes.len()).find(|at| match (quote, &bytes[*at..]) {
        (None, [b' ', b'/', b'/' | b'*', ..] | [b' ', b'#', b' ', ..]) => true,
        (None, [b' ', b'-', b'-', b' ', ..] | [b' ', b'<', b'!', b'-', ..]) => true,
        (None, [mark @ (b'"' | b'\''), ..]) => {
            // A lifetime or an apostrophe opens nothing.
            quote = Some(*mark).filter(|mark| bytes[at + 1..].contains(mark));
            false
        }
        (Some(open), [mark, ..]) if open == *mark && bytes[at - 1] != b'\\' => {
            quote = None;
            false
        }
        _ => false,
    })
}

fn is_line_comment(line: &str) -> bool {
    match line.strip_prefix('#') {
        Some(rest) => !["[", "![", "include", "define"]
            .iter()
            .any(|it| rest.starts_with(it)),
        None => ["//", "-- ", ";;"].iter().any(|it| line.starts_with(it)),
    }
}

#[cfg(test)]
pub fn changed(path: &str, before: &str, after: &str) -> File {
    let change = Change {
        path: path.to_owned(),
        kind: crate::git::ChangeKind::Modified,
    };
    File::new(change, Role::Source, before.to_owned(), after.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_indented_lines_are_no_new_code() {
        let after = "if x:\r\n    a = 1\r\n\"\"\"\nb = 2\n\"\"\"\nc = 'a # b'  # d\n/* e\n f */\n\
                     q = \"\"\"\nselect\n\"\"\"\n// g\nh()\n";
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
    }
}
