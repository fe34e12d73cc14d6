//! Lists what a file defines: types, their fields, functions, constants and flags.
//!
//! Indentation tells what belongs to what, which holds for formatted code in nearly every language.

use std::ops::Range;

use super::{Context, ExampleKind, Named, Spot, flags};
use crate::codebase::content::MAX_BYTES;
use crate::codebase::prose;
use crate::codebase::syntax::{self, Line};
use crate::codebase::walk::File;

/// A longer line is data.
const MAX_LINE_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Type,
    Function,
    Field,
    /// A case of an enum.
    Variant,
    Constant,
    Flag,
    /// An entry in a settings file.
    Key,
    /// A setting that is read from the environment.
    Variable,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    /// The field that holds a flag's value.
    pub alias: Option<String>,
    pub kind: Kind,
    pub owner: Option<String>,
    pub line: u32,
    /// From the comments and attributes above it to the end of its body.
    pub span: Range<usize>,
}

impl Item {
    pub fn named(&self, file: &File) -> Named {
        Named {
            name: self.name.clone(),
            at: Spot {
                path: file.path.clone(),
                line: self.line,
            },
        }
    }
}

/// A file's text, and its items in order.
pub struct Outline {
    pub text: String,
    pub items: Vec<Item>,
}

impl Context<'_> {
    pub fn outline(&self, file: &File) -> Outline {
        let mut content = self.tree.content(file);
        let text = String::from_utf8_lossy(content.first(MAX_BYTES)).into_owned();
        let items = self.items(file, &text);
        Outline { text, items }
    }

    pub fn items(&self, file: &File, text: &str) -> Vec<Item> {
        let mut parser = Parser {
            context: *self,
            file,
            items: Vec::new(),
            open: Vec::new(),
        };
        let mut comments = prose::long_comments(text.as_bytes()).into_iter().peekable();
        let (mut end, mut lead) = (0, 0);
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let start = end;
            end += line.len();
            while comments.next_if(|it| it.end <= start).is_some() {}
            let in_comment = comments.peek().is_some_and(|it| it.start < end);
            if in_comment || syntax::is_comment(line.as_bytes()) {
                continue;
            }
            let is_over = line.trim().is_empty()
                || line.len() > MAX_LINE_BYTES
                || parser.read(line.trim_end(), &text[lead..start], number, lead..end);
            if is_over {
                lead = end;
            }
        }
        parser.items
    }
}

/// A definition whose body is being read.
struct Scope {
    indent: usize,
    /// The indent of its first line, and so of its members.
    inner: Option<usize>,
    name: String,
    holds: Holds,
    item: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Fields,
    Variants,
    Methods,
    Code,
}

struct Parser<'a> {
    context: Context<'a>,
    file: &'a File,
    items: Vec<Item>,
    open: Vec<Scope>,
}

impl Parser<'_> {
    /// Whether the line defines something. `above` is what leads up to it.
    fn read(&mut self, line: &str, above: &str, number: u32, span: Range<usize>) -> bool {
        let code = line.trim_start();
        let indent = line.len() - code.len();
        let continues = code.starts_with(['{', ')']);
        while (self.open.last()).is_some_and(|it| indent + usize::from(continues) <= it.indent) {
            self.open.pop();
        }
        for index in self.open.iter().filter_map(|scope| scope.item) {
            self.items[index].span.end = span.end;
        }
        if continues {
            return false;
        }
        let within = self.open.last_mut().and_then(|scope| {
            (*scope.inner.get_or_insert(indent) == indent).then_some(scope.holds)
        });
        if code == "const (" {
            self.enter(indent, "", Holds::Variants, None);
            return true;
        }
        if let Some(name) = implemented(code) {
            self.enter(indent, name, Holds::Methods, None);
            return true;
        }
        let Some((name, kind, holds)) = self.definition(line, above, within) else {
            return false;
        };
        let mut owners = self.open.iter().rev().filter(|it| it.holds != Holds::Code);
        let mut item = Item {
            name: name.to_owned(),
            alias: None,
            kind,
            owner: owners
                .next()
                .map(|it| it.name.clone())
                .filter(|it| !it.is_empty()),
            line: number,
            span,
        };
        if let Some(receiver) = code
            .strip_prefix("func (")
            .and_then(|it| it.split([')', '[']).next())
        {
            item.owner = names(receiver).last().map(str::to_owned);
        }
        if kind == Kind::Flag {
            item.name = format!("--{name}");
            item.owner = None;
            item.span.start = item.span.end.saturating_sub(line.len() + 1);
        } else if let Some(long) = flags::derived(above, name).filter(|_| kind == Kind::Field) {
            item.alias = Some(std::mem::replace(&mut item.name, long));
            item.kind = Kind::Flag;
        }
        let is_again =
            |it: &Item| (it.kind, &it.name, &it.owner) == (kind, &item.name, &item.owner);
        if kind == Kind::Field && self.items.iter().rev().take(300).any(is_again) {
            return true;
        }
        self.enter(indent, name, holds, Some(self.items.len()));
        self.items.push(item);
        true
    }

    fn enter(&mut self, indent: usize, name: &str, holds: Holds, item: Option<usize>) {
        self.open.push(Scope {
            indent,
            inner: None,
            name: name.to_owned(),
            holds,
            item,
        });
    }

    fn definition<'l>(
        &self,
        line: &'l str,
        above: &str,
        within: Option<Holds>,
    ) -> Option<(&'l str, Kind, Holds)> {
        let code = line.trim_start();
        if self.file.language.is_none() {
            return Some((key(code)?, Kind::Key, Holds::Fields));
        }
        if let Some(name) = flags::declared(code, above, &self.context.vocabulary.flag_calls) {
            return Some((name, Kind::Flag, Holds::Code));
        }
        let found = self.table(code).or_else(|| self.keyworded(line, within));
        let member = || match within? {
            Holds::Fields => Some((self.field(code)?, Kind::Field)),
            Holds::Variants => Some((variant(code)?, Kind::Variant)),
            Holds::Methods | Holds::Code => None,
        };
        let in_type = self.open.iter().any(|it| it.holds == Holds::Fields);
        let stored = || Some((stored_field(code).filter(|_| in_type)?, Kind::Field));
        let plain = |(name, kind): (&'l str, Kind)| match kind {
            Kind::Field if is_shouted(name) && self.file.extension() != "sql" => {
                (name, Kind::Constant, Holds::Code)
            }
            // A struct that is declared in place, in Go.
            Kind::Field if code.ends_with("struct {") => (name, kind, Holds::Fields),
            _ => (name, kind, Holds::Code),
        };
        let variable = || Some((self.variable(code)?, Kind::Variable, Holds::Code));
        found
            .or_else(|| member().or_else(stored).map(plain))
            .or_else(variable)
    }

    /// The name in `getenv("MAX_SIZE")`, or in a settings file's `"MAX_SIZE": {`.
    fn variable<'l>(&self, code: &'l str) -> Option<&'l str> {
        let (before, rest) = code
            .split_once("env.")
            .or_else(|| code.split_once(['"', '\'']))?;
        let name = names(rest)
            .next()
            .filter(|it| rest.starts_with(it) && is_shouted(it) && it.contains('_'))?;
        let is_listed = before.is_empty()
            && self
                .context
                .vocabulary
                .is_home(ExampleKind::Setting, &self.file.path);
        (is_listed || code.to_ascii_lowercase().contains("env")).then_some(name)
    }

    /// A type, a function or a constant.
    fn keyworded<'l>(
        &self,
        line: &'l str,
        within: Option<Holds>,
    ) -> Option<(&'l str, Kind, Holds)> {
        let Line::Definition(at) = self.context.syntax.read(line.as_bytes()) else {
            return None;
        };
        let (before, name, after) = (
            line.get(..at.start)?,
            line.get(at.clone())?,
            line.get(at.end..)?,
        );
        if name.starts_with('.') {
            return None;
        }
        let lists = self.context.vocabulary;
        let has = |is_it: &dyn Fn(&str) -> bool| before.split([' ', '\t']).any(is_it);
        if has(&|it| lists.functions.contains(it)) {
            Some((name, Kind::Function, Holds::Code))
        } else if has(&|it| it == "enum") || after.contains("Enum)") || after.contains("Choices)") {
            Some((name, Kind::Type, Holds::Variants))
        } else if has(&|it| lists.types.contains(it)) {
            let is_nested = line.starts_with([' ', '\t']) && name == "Meta";
            Some((
                name,
                Kind::Type,
                if is_nested {
                    Holds::Code
                } else {
                    Holds::Fields
                },
            ))
        } else if after.starts_with('(')
            || ["=>", "function", "= <", "= async "]
                .iter()
                .any(|it| after.contains(it))
        {
            Some((name, Kind::Function, Holds::Code))
        } else if within == Some(Holds::Fields) {
            None
        } else {
            let holds = if after.ends_with('{') {
                Holds::Fields
            } else {
                Holds::Code
            };
            Some((name, Kind::Constant, holds))
        }
    }

    /// `CREATE TABLE IF NOT EXISTS users (` or `create_table "users" do`.
    fn table<'l>(&self, code: &'l str) -> Option<(&'l str, Kind, Holds)> {
        let is_sql = (code.get(..13)).is_some_and(|it| it.eq_ignore_ascii_case("create table "));
        let name = if is_sql {
            names(code.split('(').next()?).last()
        } else {
            let (first, rest) = code.split_once(' ')?;
            let is_type =
                rest.starts_with(['"', ':']) && self.context.vocabulary.types.contains(first);
            names(rest).next().filter(|_| is_type)
        };
        Some((name?, Kind::Type, Holds::Fields))
    }

    /// The field that a line directly inside a type declares.
    fn field<'l>(&self, code: &'l str) -> Option<&'l str> {
        let lists = self.context.vocabulary;
        let first = code.split([' ', '\t']).next()?;
        let name = if lists.declarers.contains(first) || first.starts_with("t.") {
            names(&code[first.len()..])
                .next()
                .filter(|_| first != "t.index")?
        } else if code.starts_with(['@', '#', '[', '}', ']', '.', '<']) {
            return None;
        } else if matches!(self.file.extension(), "go" | "sql" | "prisma") {
            let is_declared = first.len() < code.len() && !first.contains(['(', '.']);
            names(first).next().filter(|_| is_declared)?
        } else {
            let code = code.strip_prefix("pub(crate)").unwrap_or(code);
            let stop = code.find(['=', ':', ';', '(', '{'])?;
            let is_symbol = code[..stop].ends_with(' ') && code[stop..].starts_with(':');
            if code[stop..].starts_with('(') || is_symbol || matches!(first, "use" | "import") {
                return None;
            }
            names(&code[..stop]).last()?
        };
        let is_name = !name.starts_with("__") && !lists.not_fields.contains(&name.to_lowercase());
        is_name.then_some(name)
    }
}

fn names(code: &str) -> impl Iterator<Item = &str> {
    let pieces = code.split(|c: char| !(c.is_alphanumeric() || c == '_'));
    pieces.filter(|it| it.starts_with(|c: char| !c.is_ascii_digit()))
}

fn is_shouted(name: &str) -> bool {
    name.len() > 3 && !name.contains(char::is_lowercase)
}

/// The type in Rust's `impl<T> Trait for Type<T> {`.
fn implemented(code: &str) -> Option<&str> {
    let rest = code
        .strip_prefix("impl")
        .filter(|it| it.starts_with([' ', '<']))?;
    let rest = match rest.split_once(" for ") {
        Some((_, target)) => target,
        None if rest.starts_with('<') => rest.split_once("> ")?.1,
        None => rest,
    };
    names(rest).next()
}

fn variant(code: &str) -> Option<&str> {
    let code = code.strip_prefix("case ").unwrap_or(code);
    names(code).next().filter(|name| code.starts_with(name))
}

/// The field in `self.name = name` or `name: this.name,`.
fn stored_field(code: &str) -> Option<&str> {
    let own = |text: &'_ str| ["self.", "this."].iter().any(|it| text.starts_with(it));
    if own(code) {
        let (name, _) = code[5..].split_once(" = ")?;
        return names(name).next().filter(|it| *it == name);
    }
    let (name, value) = code.split_once(": ")?;
    (own(value) && value[5..].trim_end_matches(',') == name).then_some(name)
}

/// The key of a line of YAML, TOML, JSON or INI.
fn key(code: &str) -> Option<&str> {
    let name = code[..code.find([':', '='])?]
        .trim()
        .trim_matches(['"', '\'']);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    (name.starts_with(char::is_alphabetic) && name.chars().all(is_plain)).then_some(name)
}
