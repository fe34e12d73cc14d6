//! Ollama's own chat API. Its OpenAI-compatible one cannot set the context's size, and Ollama
//! drops whatever does not fit without a word.

use serde_json::{Value, json};

use super::http::Api;
use super::{Failure, Reply, Request, Tokens};

/// Less than the others get, since the whole context is set aside in the user's own memory.
const MAX_REPLY_TOKENS: usize = 4096;

/// Ollama loads the model again whenever the size changes, so it grows in large steps.
const CONTEXT_STEP: usize = 8192;

/// A low estimate: paths and code take more tokens than prose.
const BYTES_PER_TOKEN: usize = 3;

pub(super) const API: Api = Api {
    provider: "ollama",
    usual_url: "http://127.0.0.1:11434",
    path: ["/api", "/chat"],
    url_variables: &["OLLAMA_HOST"],
    complete_url,
    key_variables: &["OLLAMA_API_KEY"],
    hosted: false,
    headers: &[],
    schema_field: "format",
    cap_field: None,
    haste_field: Some("think"),
    body,
    read,
};

/// `OLLAMA_HOST` may lack the scheme, the host or the port. The server reads it too, so it may be
/// the address that stands for every interface.
fn complete_url(value: &str) -> String {
    let (scheme, rest) = value.split_once("://").unwrap_or(("", value));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let colon = authority.rfind(':').filter(|_| !authority.ends_with(']'));
    let (host, port) = authority.split_at(colon.unwrap_or(authority.len()));
    let host = match host {
        "" | "0.0.0.0" | "[::]" => "127.0.0.1",
        host => host,
    };
    match (scheme, port) {
        ("", "") => format!("http://{host}:11434{path}"),
        ("", _) => format!("http://{host}{port}{path}"),
        _ => format!("{scheme}://{host}{port}{path}"),
    }
}

fn body(model: &str, request: Request) -> Value {
    let prompt = (request.instructions.len() + request.message.len()) / BYTES_PER_TOKEN;
    json!({
        "model": model,
        "messages": [
            {"role": "system", "content": request.instructions},
            {"role": "user", "content": request.message},
        ],
        "stream": false,
        // Thinking is on by default, and can use up the whole reply.
        "think": false,
        "format": request.schema,
        "options": {
            "num_ctx": (prompt + MAX_REPLY_TOKENS).next_multiple_of(CONTEXT_STEP),
            "num_predict": MAX_REPLY_TOKENS,
        },
    })
}

fn read(body: &Value) -> Option<Reply> {
    let content = body["message"]["content"].as_str()?;
    let text = if body["done"] == false || body["done_reason"] == "length" {
        Err(Failure::CutOff)
    } else {
        Ok(content.to_owned())
    };
    let tokens = Tokens::read(&body["prompt_eval_count"], &body["eval_count"]);
    Some(Reply { text, tokens })
}
