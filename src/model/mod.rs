//! The optional model: text and a JSON schema go in, and text comes out.
//!
//! A back end knows its wire format and nothing of interviews, and what it returns is not yet
//! trusted. Choosing one opens no socket and starts no program: only [`Model::ask`] does.

mod address;
mod anthropic;
mod choice;
mod command;
mod failure;
mod http;
mod ollama;
mod openai;
mod proxy;

use std::time::Duration;

use serde_json::Value;

pub use choice::Environment;
pub use failure::Failure;

/// Generous for a few sentences of JSON, because a model's hidden thinking counts against it too.
const MAX_REPLY_TOKENS: u32 = 16_384;

/// The most that is read from a server or a program.
const MAX_REPLY_BYTES: u64 = 1 << 20;

pub struct Model {
    name: String,
    backend: Box<dyn Backend>,
    timeout: Duration,
    usage: Usage,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub instructions: &'a str,
    pub message: &'a str,
    pub schema: &'a Value,
}

/// What a run has spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The requests that were answered, usefully or not.
    pub requests: u64,
    /// `None` where the back end does not count them.
    pub tokens: Option<Tokens>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

/// A refusal or a cut-off reply is paid for too, so the tokens stand beside the failure.
struct Reply {
    text: Result<String, Failure>,
    tokens: Option<Tokens>,
}

trait Backend {
    /// Returns within `timeout`, retries included.
    fn send(&mut self, request: Request, timeout: Duration) -> Result<Reply, Failure>;
}

impl Model {
    /// What messages call it. It leaves out a command's arguments, which may hold a key.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    pub fn ask(&mut self, request: Request) -> Result<String, Failure> {
        let reply = self.backend.send(request, self.timeout)?;
        self.usage.requests += 1;
        if let Some(tokens) = reply.tokens {
            let total = self.usage.tokens.get_or_insert_default();
            total.input = total.input.saturating_add(tokens.input);
            total.output = total.output.saturating_add(tokens.output);
        }
        reply.text
    }
}

/// A schema without its limits on lengths. They keep a small model from running on without end, but
/// hosted providers, and the programs that call them, may refuse a schema that has any.
fn unbounded(schema: &Value) -> Value {
    let Value::Object(fields) = schema else {
        return schema.clone();
    };
    let kept = fields
        .iter()
        .filter(|(key, _)| !matches!(key.as_str(), "maxItems" | "maxLength"));
    kept.map(|(key, value)| (key.clone(), unbounded(value)))
        .collect()
}

impl Tokens {
    fn read(input: &Value, output: &Value) -> Option<Self> {
        Some(Self {
            input: input.as_u64()?,
            output: output.as_u64()?,
        })
    }
}
