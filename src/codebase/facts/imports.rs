//! Lists the modules that the top of a source file imports.
//!
//! Only statements at the margin count. An indented one is optional, or an example in a comment.

use std::borrow::Cow;

use crate::codebase::layout::Ecosystem;

/// What the lines before have left open.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Nothing,
    /// A comment or a string, until this text.
    Until(&'static str),
    /// Go's `import (`.
    List,
}

/// Calls `found` with each module's name and line.
pub fn each(ecosystem: Ecosystem, head: &[u8], mut found: impl FnMut(&str, usize)) {
    // Checking first is several times faster than converting what needs no change.
    let text = str::from_utf8(head).map_or_else(|_| String::from_utf8_lossy(head), Cow::from);
    let mut open = Open::Nothing;
    for (line, number) in text.lines().zip(1..) {
        match open {
            Open::Until(end) if line.contains(end) => open = Open::Nothing,
            Open::Until(_) => {}
            Open::List if line.starts_with(')') => open = Open::Nothing,
            Open::List if line.trim_start().starts_with("//") => {}
            Open::List => quoted(line).into_iter().for_each(|it| found(it, number)),
            Open::Nothing if ends_imports(ecosystem, line) => return,
            Open::Nothing => {
                open = opened_by(ecosystem, line);
                if let Some(name) = imported(ecosystem, line) {
                    found(&name, number);
                }
            }
        }
    }
}

fn ends_imports(ecosystem: Ecosystem, line: &str) -> bool {
    let starts = [
        "class ",
        "final ",
        "abstract ",
        "public ",
        "func ",
        "interface ",
    ];
    matches!(
        ecosystem,
        Ecosystem::Php | Ecosystem::Jvm | Ecosystem::Go | Ecosystem::Dart
    ) && starts.iter().any(|start| line.starts_with(start))
}

fn opened_by(ecosystem: Ecosystem, line: &str) -> Open {
    let unclosed = |mark: &'static str| {
        (line.contains(mark) && line.matches(mark).count() % 2 == 1).then_some(mark)
    };
    let mark = match ecosystem {
        Ecosystem::Go if line.starts_with("import (") => return Open::List,
        _ if line.starts_with("/*") && !line.contains("*/") => Some("*/"),
        Ecosystem::Python | Ecosystem::Elixir => unclosed("\"\"\"").or_else(|| unclosed("'''")),
        Ecosystem::Js if !line.trim_start().starts_with(['/', '*']) => unclosed("`"),
        _ => None,
    };
    mark.map_or(Open::Nothing, Open::Until)
}

fn imported(ecosystem: Ecosystem, line: &str) -> Option<Cow<'_, str>> {
    let after = |starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start));
    let name = match ecosystem {
        Ecosystem::Python => match line.strip_prefix("from ") {
            Some(rest) => {
                let (module, names) = rest.split_once(" import ")?;
                return Some(format!("{module}.{}", dotted(names)).into());
            }
            None => dotted(after(&["import "])?),
        },
        Ecosystem::Js => script_import(line)?,
        Ecosystem::Go | Ecosystem::Dart => quoted(after(&["import "])?)?,
        Ecosystem::Jvm => dotted(after(&["import static ", "import "])?),
        Ecosystem::Swift => dotted(after(&["import ", "@testable import ", "#import <"])?),
        Ecosystem::Dotnet => dotted(after(&["using ", "global using ", "open "])?),
        Ecosystem::Php | Ecosystem::Rust => dotted(after(&["use "])?),
        Ecosystem::Ruby => quoted(after(&["require "])?)?,
        Ecosystem::Elixir => dotted(after(&["  use ", "  import ", "  require "])?),
        Ecosystem::C => after(&["#include <", "#include \""])?
            .split(['>', '"'])
            .next()?,
    };
    Some(name.into())
}

fn script_import(line: &str) -> Option<&str> {
    // A Vue or Svelte file may indent its whole script.
    let line = line
        .strip_prefix('\t')
        .or(line.strip_prefix("  "))
        .unwrap_or(line);
    if line.starts_with("import type ") {
        None
    } else if line.starts_with("import ") || line.starts_with("} from ") {
        quoted(line)
    } else if ["const ", "var ", "let "]
        .iter()
        .any(|it| line.starts_with(it))
    {
        quoted(line.split_once("require(")?.1)
    } else {
        None
    }
}

fn dotted(text: &str) -> &str {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | ':' | '\\');
    text.split(|c| !is_part(c)).next().unwrap_or_default()
}

pub fn quoted(text: &str) -> Option<&str> {
    text.split(['"', '\'']).nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(ecosystem: Ecosystem, text: &str) -> Vec<String> {
        let mut names = Vec::new();
        each(ecosystem, text.as_bytes(), |name, line| {
            names.push(format!("{line} {name}"))
        });
        names
    }

    #[test]
    fn comments_strings_and_optional_imports_do_not_count() {
        let python =
            "\"\"\"\nimport a\n\"\"\"\n# import b\ntry:\n    import c\nfrom d.e import f, g\n";
        assert_eq!(names(Ecosystem::Python, python), ["7 d.e.f"]);
        let script = "/*\nimport a from 'a'\n*/\nconst t = `\nimport b from 'b'\n`\nimport {\n  c,\n} from \"c\"\n";
        assert_eq!(names(Ecosystem::Js, script), ["9 c"]);
        let go =
            "import (\r\n\t\"flag\"\r\n\t// \"log\"\r\n\t_ \"a.b/c\"\r\n)\r\nvar s = \"d\"\r\n";
        assert_eq!(names(Ecosystem::Go, go), ["2 flag", "4 a.b/c"]);
    }
}
