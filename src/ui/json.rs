//! The JSON that the command line prints and the MCP server returns, as values.

use serde::Serialize;
use serde_json::{Value, json};

pub use super::specs::{list_json as list, show_json as show};
use crate::codebase::{Example, Related, Survey};
use crate::error::{Error, Result};

/// The version of every JSON object.
const SCHEMA: u32 = 1;

/// One object: `schema`, then the fields of `body`.
pub fn versioned(body: &impl Serialize) -> Result<Value> {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u32,
        #[serde(flatten)]
        body: T,
    }
    let schema = SCHEMA;
    serde_json::to_value(Versioned { schema, body })
        .map_err(|cause| Error::new(format!("cannot write JSON: {cause}")))
}

pub fn error(error: &Error) -> Value {
    json!({"error": {"kind": error.kind, "message": error.message, "hint": error.hint}})
}

pub fn facts(survey: &Survey) -> Value {
    json!({"facts": survey.facts})
}

pub fn related(survey: &Survey) -> Value {
    let file = |it: &Related| json!({"path": it.path, "score": it.score, "line": it.line, "snippet": it.snippet});
    json!({"files": Vec::from_iter(survey.related.iter().map(file))})
}

pub fn example(example: &Example, limit: usize) -> Value {
    let places = example.places(limit);
    let files: Vec<_> = places.iter().map(|(_, spot)| spot).collect();
    json!({"files": files, "example": example})
}
