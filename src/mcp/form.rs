//! A prompt as a form that the client shows to the user, and the filled form as a reply.

use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::runner::PromptReport;
use crate::text::is_unsafe;

/// A form may insist on a choice, so one of these words alone counts whatever was chosen.
const COMMANDS: [&str; 4] = ["skip", "back", "done", "stop"];

/// What a client's forms can hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Protocol 2025-06-18: one choice, whose titles are a list of their own.
    Plain,
    /// Later ones: titled choices, and several at once.
    Titled,
}

/// `notes` are what the user has not seen yet.
pub fn build(
    prompt: &PromptReport,
    notes: &[String],
    dialect: Dialect,
) -> Result<ElicitRequestParams> {
    let options = Vec::from_iter(prompt.options.iter().map(|option| {
        let mark = if option.recommended {
            "[Recommended] "
        } else {
            ""
        };
        let tradeoff = option.tradeoff.as_ref().map(|text| format!(" ({text})"));
        let (key, label, tradeoff) = (option.key, &option.label, tradeoff.unwrap_or_default());
        let title = format!("{key}) {mark}{label}{tradeoff}");
        (option.key.to_string(), shown(&title))
    }));
    let mut fields = Map::new();
    if !options.is_empty() {
        let mut field = choices(&options, dialect, "oneOf");
        field["type"] = "string".into();
        field["title"] = shown(&prompt.topic).into();
        fields.insert("choice".into(), field);
    }
    if !prompt.items.is_empty() && dialect == Dialect::Titled {
        let items = prompt.items.iter();
        let items = Vec::from_iter(items.map(|it| (it.number.to_string(), shown(&it.label))));
        let items = choices(&items, dialect, "anyOf");
        let field = json!({"type": "array", "title": "Or tick the ones you want", "items": items});
        fields.insert("items".into(), field);
    }
    let title = match options.is_empty() {
        true => "Your answer",
        false => "Your own words, or a remark on your choice",
    };
    let help = match options.is_empty() {
        true => format!("Also: {}, or a question", COMMANDS.join(", ")),
        false => format!(
            "Also: {}. To ask a question, pick Other",
            COMMANDS.join(", ")
        ),
    };
    let words = json!({"type": "string", "title": title, "description": help});
    fields.insert("words".into(), words);

    // Some clients accept a form unseen when nothing in it is required. No field has a default.
    let required: &[&str] = match () {
        () if fields.len() == 1 => &["words"],
        () if prompt.items.is_empty() && !options.is_empty() => &["choice"],
        () => &[],
    };
    // A title may be cut short on screen, so the message has the options too.
    let notes = notes.iter().chain([&prompt.text]).map(|it| shown(it));
    let lines = notes.chain(options.into_iter().map(|(_, title)| title));
    let form = json!({
        "mode": "form",
        "message": Vec::from_iter(lines).join("\n"),
        "requestedSchema": {"type": "object", "properties": fields, "required": required},
    });
    serde_json::from_value(form).map_err(|cause| Error::new(format!("cannot make a form: {cause}")))
}

fn choices(titled: &[(String, String)], dialect: Dialect, key: &str) -> Value {
    if dialect == Dialect::Plain {
        let (values, titles): (Vec<_>, Vec<_>) = titled.iter().cloned().unzip();
        return json!({"enum": values, "enumNames": titles});
    }
    let titled = titled.iter();
    let titled = titled.map(|(value, title)| json!({"const": value, "title": title}));
    json!({key: Vec::from_iter(titled)})
}

/// Clients draw forms on a terminal, which a repository's text must not steer.
fn shown(text: &str) -> String {
    text.replace(|it| it != '\n' && is_unsafe(it), "\u{FFFD}")
}

/// What reading a filled form needs to know of its prompt.
#[derive(Deserialize, Serialize)]
pub struct Keys {
    /// Other is the last.
    options: Vec<char>,
    recommended: Option<char>,
    items: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    choice: Option<String>,
    items: Option<Vec<String>>,
    words: Option<String>,
}

pub struct Filled {
    /// As it would be typed at a terminal.
    pub reply: String,
    /// Whether the agent can learn nothing from it: the recommendation, or Other with no words yet.
    pub is_expected: bool,
}

impl Keys {
    pub fn of(prompt: &PromptReport) -> Self {
        let recommended = prompt.options.iter().find(|option| option.recommended);
        Self {
            options: prompt.options.iter().map(|option| option.key).collect(),
            recommended: recommended.map(|option| option.key),
            items: prompt.items.len(),
        }
    }

    /// The error says why the form is no answer.
    pub fn read(&self, result: ElicitResult) -> Result<Filled, String> {
        if result.action != ElicitationAction::Accept {
            return Err("The form was declined or closed".to_owned());
        }
        let content = result.content.unwrap_or_else(|| json!({}));
        let unclear = |fault| format!("The form came back with {fault}: {content}");
        let fields = Fields::deserialize(&content).map_err(|_| unclear("wrong fields"))?;
        let key = fields.choice.filter(|choice| !choice.is_empty());
        let key = key.map(|key| key.parse().ok().filter(|key| self.options.contains(key)));
        let items = fields.items.unwrap_or_default();
        let is_item = |it: &String| it.parse().is_ok_and(|it| (1..=self.items).contains(&it));
        if key == Some(None) || !items.iter().all(is_item) {
            return Err(unclear("a choice that was not on offer"));
        }
        let key = key.flatten();
        let pick = key.filter(|key| self.options.last() != Some(key));
        let (items, words) = (items.join(","), fields.words.unwrap_or_default());
        let alone = words.trim().trim_end_matches(['.', '!']).to_lowercase();
        let (reply, is_expected) = match (key, pick, items.as_str(), words.trim()) {
            _ if COMMANDS.contains(&alone.as_str()) => (alone, false),
            (None, _, "", "") => return Err("The form came back empty".to_owned()),
            (Some(key), _, "", "") => (key.to_string(), pick.is_none() || pick == self.recommended),
            (_, Some(key), "", words) => (format!("{key} - {words}"), false),
            (_, Some(_), _, _) => return Err(unclear("both an option and ticked items")),
            (_, None, only, "") | (_, None, "", only) => (only.to_owned(), false),
            (_, None, items, words) => (format!("{items}: {words}"), false),
        };
        Ok(Filled { reply, is_expected })
    }
}
