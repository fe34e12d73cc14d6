//! A plan as an agent or a model writes it: the JSON of `--plan`, not yet checked.

use serde::Deserialize;

use crate::document::{Place, Task};
use crate::error::{Error, Kind, Result};
use crate::plan::Wording;

pub const MAX_PLAN_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Draft {
    pub files: Option<Vec<Place>>,
    pub facts: Option<Vec<Claim>>,
    pub questions: Option<Vec<Question>>,
    pub approaches: Option<Vec<Approach>>,
    pub wording: Vec<Wording>,
}

/// A place in a file, and what is said to stand there. A fact also has a text.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Claim {
    pub text: String,
    pub path: String,
    pub line: Option<usize>,
    pub quote: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Question {
    pub topic: String,
    pub text: String,
    pub after: After,
    pub reason: String,
    pub evidence: Vec<Claim>,
    pub options: Vec<Offer>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "`after` is a topic, or a list of topics")]
pub enum After {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Offer {
    pub label: String,
    pub tradeoff: String,
    pub requirement: String,
    pub acceptance: String,
    pub task: String,
    pub files: Vec<String>,
    pub picks: Option<crate::plan::Picks>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Item {
    pub label: String,
    pub suggested: bool,
    pub evidence: Vec<Claim>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Approach {
    pub name: String,
    pub description: String,
    pub gain: String,
    pub cost: String,
    pub tasks: Vec<Task>,
}

impl Default for After {
    fn default() -> Self {
        Self::Several(Vec::new())
    }
}

impl After {
    pub fn topics(&self) -> &[String] {
        match self {
            Self::One(topic) => std::slice::from_ref(topic),
            Self::Several(topics) => topics,
        }
    }
}

/// The error for a plan with these faults, each of which opens with its place in the JSON.
pub fn refusal(faults: &[String]) -> Error {
    let listed: String = faults.iter().map(|fault| format!("\n  {fault}")).collect();
    Error::new(format!("the plan was not used:{listed}"))
        .of_kind(Kind::Plan)
        .hint("Nothing was changed. Mend the plan and give it again.")
}

/// A key whose value is null counts as left out.
pub(super) fn drop_nulls(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        serde_json::Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

impl Draft {
    pub fn parse(json: &str) -> Result<Self> {
        if json.len() > MAX_PLAN_BYTES {
            let limit = MAX_PLAN_BYTES >> 10;
            return Err(refusal(&[format!("it is over the limit of {limit} KiB")]));
        }
        let value = serde_json::from_str(json.trim_start_matches('\u{FEFF}'))
            .map_err(|cause| refusal(&[format!("it is not JSON: {cause}")]))?;
        Self::from_value(value)
    }

    /// Reads each entry of each list by itself, so that one error names every entry at fault.
    pub fn from_value(mut value: serde_json::Value) -> Result<Self> {
        drop_nulls(&mut value);
        let Some(parts) = value.as_object() else {
            return Err(refusal(&["it is not a JSON object".to_owned()]));
        };
        let mut faults = Vec::new();
        for (key, part) in parts {
            let mut read = |place: String, part: serde_json::Value| {
                if let Err(cause) = Self::deserialize(serde_json::json!({ key: part })) {
                    faults.push(format!("{place}: {cause}"));
                }
            };
            match part.as_array().filter(|entries| !entries.is_empty()) {
                Some(entries) => (entries.iter().enumerate())
                    .for_each(|(at, it)| read(format!("{key}[{at}]"), serde_json::json!([it]))),
                None => read(key.clone(), part.clone()),
            }
        }
        Self::deserialize(value).map_err(|_| refusal(&faults))
    }
}
