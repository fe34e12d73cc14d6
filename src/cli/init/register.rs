//! Adds the server to each agent's project settings. The entry is spliced in, because these files
//! hold other servers, comments and a layout that parsing and printing would lose.

use std::sync::LazyLock;

use regex::{Match, Regex};
use serde_json::Value;

use crate::encoding;
use crate::error::{Error, Result};
use crate::workspace::Project;

const NAME: &str = "spec";
const JSON_ENTRY: &str = r#""spec": { "type": "stdio", "command": "spec", "args": ["mcp"] }"#;
const TOML_ENTRY: &str = "[mcp_servers.spec]\ncommand = \"spec\"\nargs = [\"mcp\"]\n";

pub struct Client {
    name: &'static str,
    path: &'static str,
    syntax: Syntax,
}

enum Syntax {
    /// JSON, which may have comments, with the servers under this key.
    Json(&'static str),
    Toml,
}

pub const CLIENTS: [Client; 4] = [
    Client {
        name: "Claude Code",
        path: ".mcp.json",
        syntax: Syntax::Json("mcpServers"),
    },
    Client {
        name: "Codex",
        path: ".codex/config.toml",
        syntax: Syntax::Toml,
    },
    Client {
        name: "Cursor",
        path: ".cursor/mcp.json",
        syntax: Syntax::Json("mcpServers"),
    },
    Client {
        name: "VS Code",
        path: ".vscode/mcp.json",
        syntax: Syntax::Json("servers"),
    },
];

/// The text with the entry, None if it has one already, or why it cannot take one.
type Spliced = Result<Option<String>, String>;

impl Client {
    /// Says what was done.
    pub fn register(&self, project: &Project) -> Result<String> {
        let Self { name, path, .. } = self;
        let (old, encoding) = encoding::read(path, &project.locate(path)?)?.unwrap_or_default();
        let spliced = match self.syntax {
            Syntax::Json(key) => add_to_json(&old, key),
            Syntax::Toml => add_to_toml(&old),
        };
        let refusal = |cause| {
            Error::new(format!("{path} was left as it is: {cause}"))
                .hint("Mend it and run this again, or add a server there that runs `spec mcp`.")
        };
        let Some(new) = spliced.map_err(refusal)? else {
            return Ok(format!("{path} has the server already."));
        };
        project.write_text(path, &new, encoding)?;
        Ok(format!("Registered the server for {name} in {path}."))
    }
}

fn insert(text: &str, at: usize, lines: &str) -> String {
    let lines = lines.replace('\n', encoding::line_end(text));
    [&text[..at], &lines, &text[at..]].concat()
}

fn add_to_toml(text: &str) -> Spliced {
    let settings = text.parse::<toml::Table>();
    let settings = settings.map_err(|cause| format!("it is not TOML: {}", cause.message()))?;
    let servers = settings.get("mcp_servers");
    if servers.is_some_and(|servers| servers.get(NAME).is_some()) {
        return Ok(None);
    }
    let gap = match text {
        "" => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let new = insert(text, text.len(), &format!("{gap}{TOML_ENTRY}"));
    match new.parse::<toml::Table>() {
        Ok(_) if servers.is_none_or(toml::Value::is_table) => Ok(Some(new)),
        _ => Err("its `mcp_servers` is not a table that can be added to".to_owned()),
    }
}

/// The tokens of a JSON text, without comments and without commas that end a list.
fn tokens(text: &str) -> Vec<Match<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|//.*|/\*(?s:.*?)\*/|[\w.+-]+|\S"#).expect("a valid pattern")
    });
    let mut tokens: Vec<Match> = Vec::new();
    for token in TOKEN.find_iter(text) {
        if token.as_str().starts_with("//") || token.as_str().starts_with("/*") {
            continue;
        }
        if matches!(token.as_str(), "}" | "]") {
            tokens.pop_if(|last| last.as_str() == ",");
        }
        tokens.push(token);
    }
    tokens
}

/// The position of the token that opens the value of a top-level key. Of two, the last counts.
fn value_of(tokens: &[Match], key: &str) -> Option<usize> {
    let (mut depth, mut found) = (0, None);
    for (at, pair) in tokens.windows(2).enumerate() {
        match pair[0].as_str() {
            "{" | "[" => depth += 1,
            "}" | "]" => depth -= 1,
            name if depth == 1 && pair[1].as_str() == ":" => {
                let is_key = serde_json::from_str::<String>(name).is_ok_and(|name| name == key);
                found = is_key.then_some(at + 2).or(found);
            }
            _ => {}
        }
    }
    found
}

fn add_to_json(text: &str, key: &str) -> Spliced {
    let tokens = tokens(text);
    if tokens.is_empty() {
        let gap = if text.is_empty() { "" } else { "\n" };
        return add_to_json(&insert(text, text.len(), &format!("{gap}{{}}\n")), key);
    }
    let plain = Vec::from_iter(tokens.iter().map(Match::as_str)).join(" ");
    let Ok(Value::Object(settings)) = serde_json::from_str(&plain) else {
        return Err("it is not a JSON object".to_owned());
    };
    let indented = text.lines().find(|line| line.trim_start().starts_with('"'));
    let indent = indented.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    let step = if indent.is_empty() { "  " } else { indent };
    let entry = format!("\n{step}{step}{JSON_ENTRY}");
    let (open, member, outer) = match (settings.get(key), value_of(&tokens, key)) {
        (Some(Value::Object(servers)), _) if servers.contains_key(NAME) => return Ok(None),
        (Some(Value::Object(_)), Some(open)) => (open, entry, step),
        (None, _) => (0, format!("\n{step}\"{key}\": {{{entry}\n{step}}}"), ""),
        _ => return Err(format!("its `{key}` is not an object")),
    };
    let (open, next) = (tokens[open], tokens[open + 1]);
    let end = match next.as_str() {
        "}" if text[open.end()..next.start()].contains('\n') => String::new(),
        "}" => format!("\n{outer}"),
        _ => ",".to_owned(),
    };
    Ok(Some(insert(text, open.end(), &(member + &end))))
}
