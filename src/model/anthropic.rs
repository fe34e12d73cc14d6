//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::failure::quote;
use super::http::Api;
use super::{Failure, MAX_REPLY_TOKENS, Reply, Request, Tokens, unbounded};

pub(super) const API: Api = Api {
    provider: "anthropic",
    usual_url: "https://api.anthropic.com",
    path: ["/v1", "/messages"],
    url_variables: &["ANTHROPIC_BASE_URL"],
    complete_url: str::to_owned,
    key_variables: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    hosted: true,
    headers: &[("anthropic-version", "2026-10-21")],
    schema_field: "output_config",
    cap_field: None,
    haste_field: None,
    body,
    read,
};

fn body(model: &str, request: Request) -> Value {
    json!({
        "model": model,
        "max_tokens": MAX_REPLY_TOKENS,
        "system": request.instructions,
        "messages": [{"role": "user", "content": request.message}],
        "output_config": {"format": {"type": "json_schema", "schema": unbounded(request.schema)}},
    })
}

fn read(body: &Value) -> Option<Reply> {
    let blocks = body["content"].as_array()?;
    let text = match body["stop_reason"].as_str()? {
        // What misses the schema is sent back for repair like any other misfit.
        "end_turn" | "schema_enforcement_failed" => Ok(text_of(blocks)),
        "max_tokens" | "model_context_window_exceeded" => Err(Failure::CutOff),
        "refusal" => Err(Failure::Refused),
        other => Err(Failure::Stopped(quote(other, []))),
    };
    let tokens = tokens(&body["usage"]);
    Some(Reply { text, tokens })
}

/// The text of a reply that comes in blocks, of which others may hold the model's thoughts.
pub(super) fn text_of(blocks: &[Value]) -> String {
    let texts = blocks.iter().filter(|block| block["type"] == "text");
    texts.filter_map(|block| block["text"].as_str()).collect()
}

/// `input_tokens` leaves out whatever went into the cache or came from it.
pub(super) fn tokens(usage: &Value) -> Option<Tokens> {
    let mut tokens = Tokens::read(&usage["input_tokens"], &usage["output_tokens"])?;
    for cached in ["cache_creation_input_tokens", "cache_read_input_tokens"] {
        let cached = usage[cached].as_u64().unwrap_or(0);
        tokens.input = tokens.input.saturating_add(cached);
    }
    Some(tokens)
}
