//! OpenAI's Chat Completions, which most other servers speak too.

use serde_json::{Value, json};

use super::anthropic::text_of;
use super::failure::quote;
use super::http::Api;
use super::{Failure, MAX_REPLY_TOKENS, Reply, Request, Tokens};

pub(super) const API: Api = Api {
    provider: "openai",
    usual_url: "https://api.openai.com/v1",
    path: ["/v1", "/chat/completions"],
    url_variables: &["OPENAI_BASE_URL", "OPENAI_API_BASE"],
    complete_url: str::to_owned,
    key_variables: &["OPENAI_API_KEY"],
    hosted: true,
    headers: &[],
    schema_field: "response_format",
    cap_field: Some("max_completion_tokens"),
    haste_field: None,
    body,
    read,
};

fn body(model: &str, request: Request) -> Value {
    json!({
        "model": model,
        "messages": [
            {"role": "system", "content": request.instructions},
            {"role": "user", "content": request.message},
        ],
        "max_completion_tokens": MAX_REPLY_TOKENS,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": true, "schema": request.schema},
        },
    })
}

fn read(body: &Value) -> Option<Reply> {
    let choice = body["choices"].get(0)?;
    let message = choice.get("message")?;
    let refused = message["refusal"]
        .as_str()
        .is_some_and(|why| !why.is_empty());
    let text = match choice["finish_reason"].as_str() {
        _ if refused => Err(Failure::Refused),
        Some("content_filter") => Err(Failure::Refused),
        Some("length") => Err(Failure::CutOff),
        Some(reason @ "error") => Err(Failure::Stopped(reason.to_owned())),
        // Compatible servers have their own words for a normal end, so any text is worth reading.
        reason => match &message["content"] {
            Value::String(text) => Ok(text.clone()),
            Value::Array(parts) => Ok(text_of(parts)),
            Value::Null => Err(Failure::Stopped(quote(reason.unwrap_or("no text"), []))),
            _ => Err(Failure::Foreign),
        },
    };
    let usage = &body["usage"];
    let tokens = Tokens::read(&usage["prompt_tokens"], &usage["completion_tokens"]);
    Some(Reply { text, tokens })
}
