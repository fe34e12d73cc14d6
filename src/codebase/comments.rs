//! Tells a file's comments from its code, by the syntax that its extension stands for.
//!
//! This is a scan and no parser. In doubt it takes text for code: a quote or a block that is
//! never closed opens nothing.

use std::ops::Range;

use memchr::{memchr, memmem};

type Pair = (&'static str, &'static str);

#[derive(Clone, Copy, Default)]
pub struct CommentSyntax {
    /// Each starts a comment that runs to the end of its line.
    line: &'static [&'static str],
    /// The same, but not within a word: `$#` and `page#top` are code.
    spaced: &'static [&'static str],
    blocks: &'static [Pair],
    /// The quotes of strings that may have several lines.
    long_quotes: &'static [&'static str],
    /// Such a string is a comment where it is a statement of its own.
    has_docstrings: bool,
    /// PHP's frameworks run what a doc comment says with `* @Route("/export")`.
    has_annotations: bool,
    /// Indenting a line changes what it means.
    pub is_indented: bool,
}

const STARRED: Pair = ("/*", "*/");
const TRIPLE_QUOTES: &[&str] = &["\"\"\"", "'''"];

/// HTML's comments, and those of the templates and scripts that are mixed with it.
const MARKUP: &[Pair] = &[
    STARRED,
    ("<!--", "-->"),
    ("{% comment", "endcomment %}"),
    ("{# ", "#}"),
    ("{#-", "#}"),
    ("<%#", "%>"),
    ("<%--", "--%>"),
    ("{{--", "--}}"),
    ("{{!--", "--}}"),
    ("{{!", "}}"),
    ("{{/*", "*/}}"),
    ("@*", "*@"),
];

impl CommentSyntax {
    pub fn of(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        let extension = name.rsplit('.').next().unwrap_or(name).to_lowercase();
        let with = |line, spaced, blocks, long_quotes| Self {
            line,
            spaced,
            blocks,
            long_quotes,
            ..Self::default()
        };
        match extension.as_str() {
            "py" | "pyi" | "pyx" => Self {
                has_docstrings: true,
                is_indented: true,
                ..with(&["#"], &[], &[], TRIPLE_QUOTES)
            },
            "yml" | "yaml" => Self {
                is_indented: true,
                ..with(&[], &["#"], &[], &[])
            },
            "php" => Self {
                has_annotations: true,
                ..with(&["//"], &["#"], MARKUP, &[])
            },
            "rb" | "rake" => with(&[], &["#"], &[("=begin", "\n=end")], &[]),
            "toml" | "ex" | "exs" | "jl" | "graphql" => with(&[], &["#"], &[], TRIPLE_QUOTES),
            "sh" | "bash" | "zsh" | "pl" | "r" | "mk" | "makefile" | "dockerfile" | "gitignore" => {
                with(&[], &["#"], &[], &[])
            }
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "go" => {
                with(&["//"], &[], &[STARRED], &["`"])
            }
            "java" | "kt" | "kts" | "scala" | "groovy" | "gradle" | "swift" | "cs" | "dart" => {
                with(&["//"], &[], &[STARRED], TRIPLE_QUOTES)
            }
            "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "m" | "mm" | "rs" | "zig" | "proto"
            | "scss" | "sass" | "less" => with(&["//"], &[], &[STARRED], &[]),
            "css" => with(&[], &[], &[STARRED], &[]),
            "html" | "htm" | "xml" | "svg" | "vue" | "svelte" | "astro" | "erb" | "ejs" | "jsp"
            | "twig" | "j2" | "jinja" | "njk" | "liquid" | "hbs" | "tmpl" | "tpl" | "cshtml" => {
                with(&["//"], &[], MARKUP, &[])
            }
            "sql" => with(&["--"], &["# "], &[STARRED], &[]),
            "lua" => with(&["--"], &[], &[("--[[", "]]")], &[]),
            "hs" | "elm" => with(&["--"], &[], &[("{-", "-}")], &[]),
            "ml" | "fs" | "pas" => with(&["//"], &[], &[("(* ", "*)")], &[]),
            "clj" | "cljs" | "el" | "lisp" | "scm" | "asm" => with(&[";"], &[], &[], &[]),
            "ini" | "cfg" => with(&[], &["#", ";"], &[], &[]),
            "erl" | "tex" => with(&["%"], &[], &[], &[]),
            "rst" => with(&[], &[".. "], &[], &[]),
            _ => with(&[], &["#", "//"], &[STARRED, ("<!--", "-->")], &[]),
        }
    }

    /// `text` with a space for each byte of a comment, so that lines and offsets stay the same.
    pub fn code(&self, text: &str) -> String {
        let mut code = String::with_capacity(text.len());
        for comment in self.comments(text) {
            code += &text[code.len()..comment.start];
            // An annotation goes on until its brackets close.
            let mut open = 0;
            for line in text[comment].split_inclusive('\n') {
                let is_kept =
                    open > 0 || (self.has_annotations && is_annotation(line.trim_start()));
                if is_kept {
                    open = (open + line.matches('(').count())
                        .saturating_sub(line.matches(')').count());
                }
                let hidden = if is_kept { "" } else { line.trim_end() };
                code.extend(std::iter::repeat_n(' ', hidden.len()));
                code += &line[hidden.len()..];
            }
        }
        code += &text[code.len()..];
        code
    }

    fn comments(&self, text: &str) -> Vec<Range<usize>> {
        let bytes = text.as_bytes();
        let (mut blocks, mut long_quotes) = (self.blocks.to_vec(), self.long_quotes.to_vec());
        let mut may_open = [false; 256];
        let signs = [self.line, self.spaced, &long_quotes, &["\"", "'", "\\"]].concat();
        for sign in signs.iter().chain(blocks.iter().map(|(open, _)| open)) {
            may_open[usize::from(sign.as_bytes()[0])] = true;
        }
        let next = |from: usize| (from..bytes.len()).find(|at| may_open[usize::from(bytes[*at])]);
        let (mut comments, mut end) = (Vec::new(), 0);
        while let Some(at) = next(end) {
            let (before, rest) = text.split_at(at);
            let line_end = || at + memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
            end = at + 1;
            // A sign that is not closed here is not closed further down either.
            if let Some(index) = blocks.iter().position(|it| opens(it.0, before, rest)) {
                let (open, close) = blocks[index];
                match memmem::find(&bytes[at + open.len()..], close.as_bytes()) {
                    Some(length) => {
                        end = at + open.len() + length + close.len();
                        // JSX writes `{/* a comment */}`.
                        let braces = usize::from(
                            open == STARRED.0
                                && before.ends_with('{')
                                && text[end..].starts_with('}'),
                        );
                        end += braces;
                        comments.push(at - braces..end);
                    }
                    None => drop(blocks.remove(index)),
                }
            } else if self.opens_line(before, rest) {
                end = line_end();
                comments.push(at..end);
            } else if let Some(index) = long_quotes.iter().position(|it| rest.starts_with(it)) {
                match string_length(rest, long_quotes[index], true) {
                    Some(length) => {
                        end = at + length;
                        let is_docstring = self.has_docstrings && starts_statement(before);
                        comments.extend(is_docstring.then_some(at..end));
                    }
                    None => drop(long_quotes.remove(index)),
                }
            } else if rest.starts_with(['"', '\'']) {
                // Two apostrophes or lifetimes on a line enclose no string.
                let is_string = |length: &usize| {
                    rest.starts_with('"') || !rest[*length..].starts_with(char::is_alphabetic)
                };
                let length = string_length(rest, &rest[..1], false).filter(is_string);
                end = at + length.unwrap_or(1);
            } else if rest.starts_with('\\') {
                end = at + 2;
            }
        }
        comments
    }

    fn opens_line(&self, before: &str, rest: &str) -> bool {
        let is_here = |sign: &&str| opens(sign, before, rest);
        let is_apart = before.chars().next_back().is_none_or(char::is_whitespace);
        self.line.iter().any(is_here)
            || (is_apart && !rest.starts_with("#[") && self.spaced.iter().any(is_here))
    }
}

/// The signs in `https://host` and `src/*.rs` open nothing.
fn opens(sign: &str, before: &str, rest: &str) -> bool {
    rest.starts_with(sign)
        && match sign {
            "//" => !before.ends_with([':', '/']),
            "/*" => !before.ends_with(|c: char| c.is_alphanumeric() || c == '*' || c == '.'),
            _ => true,
        }
}

/// The length of the string that starts `text`, with its quotes. `None` if it is not closed.
fn string_length(text: &str, quote: &str, is_long: bool) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), quote.len());
    loop {
        match bytes.get(at)? {
            b'\\' => at += 2,
            b'\n' if !is_long => return None,
            _ if bytes[at..].starts_with(quote.as_bytes()) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}

/// Whether what follows starts a line, and continues no expression.
fn starts_statement(before: &str) -> bool {
    let before = before.strip_suffix('r').unwrap_or(before);
    let last = before.trim_end();
    (last.is_empty() || before[last.len()..].contains('\n'))
        && !last.ends_with(['(', '[', '{', ',', '+', '\\'])
}

fn is_annotation(line: &str) -> bool {
    let name = line.strip_prefix("* @").and_then(|it| it.split_once('('));
    name.is_some_and(|(name, _)| name.starts_with(char::is_uppercase) && !name.contains(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_has_its_own_comments() {
        for (path, text, expected) in [
            ("a.py", "q = '''\n# a\n'''\nb #c", "q = ''' # a ''' b"),
            ("a.py", "'''\na\n'''\nb = 14 // 7", "b = 14 // 7"),
            ("a.py", "f(\n'''a''', 'b # c')", "f( '''a''', 'b # c')"),
            ("a.css", "#due { a: b } /* é */", "#due { a: b }"),
            ("a.js", "#due = 1;// a\n/* b */ c", "#due = 1; c"),
            ("a.js", "`\n// a` + /\\/*/ // b */", "` // a` + /\\/*/"),
            ("a.tsx", "{/* a */}https://b", "https://b"),
            ("a.rs", "#[a] &'a b // it's", "#[a] &'a b"),
            ("a.c", "/* never closed", "/* never closed"),
            ("a.sh", "ls -- $# a/* # b", "ls -- $# a/*"),
            ("a.html", "{% comment %}\na\n{% endcomment %}b", "b"),
            ("a.erb", "<%# a %><%= b %>", "<%= b %>"),
            ("a.php", "/**\n * @A(\n b)\n * @see c()\n */", "* @A( b)"),
        ] {
            let code = CommentSyntax::of(path).code(text);
            let words = Vec::from_iter(code.split_whitespace());
            assert_eq!(words.join(" "), expected, "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn offsets_and_lines_stay(
            path in "a\\.(py|php|js|lua|rb|x)",
            text in "([{}\\\\\"'`#é\n ]|/\\*|\\*/|//|'''|<!--|-->|--){0,24}",
        ) {
            let code = CommentSyntax::of(&path).code(&text);
            proptest::prop_assert!(code.split('\n').map(str::len).eq(text.split('\n').map(str::len)));
        }
    }
}
