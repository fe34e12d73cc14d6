//! A server on loopback that gives scripted responses, and keeps what it was sent.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    OpenAi,
    Ollama,
    Anthropic,
}

pub const PROVIDERS: [Provider; 3] = [Provider::OpenAi, Provider::Ollama, Provider::Anthropic];

#[derive(Clone)]
pub enum Response {
    /// A status, further header lines, and a body.
    Http(u16, String, String),
    /// Says nothing until the client gives up.
    Silence,
    HangUp,
}

#[derive(Clone)]
pub struct Request {
    pub head: String,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    script: Arc<Mutex<VecDeque<Response>>>,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Provider {
    pub fn model(self) -> &'static str {
        match self {
            Self::OpenAi => "openai:m",
            Self::Ollama => "ollama:m",
            Self::Anthropic => "anthropic:m",
        }
    }

    pub fn key_variable(self) -> &'static str {
        match self {
            Self::OpenAi => "OPENAI_API_KEY",
            Self::Ollama => "OLLAMA_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
        }
    }

    /// A whole reply, which cost 100 tokens in and 20 out.
    pub fn says(self, text: impl ToString) -> Response {
        let end = if self == Self::Anthropic {
            "end_turn"
        } else {
            "stop"
        };
        self.ends(&text.to_string(), end)
    }

    pub fn ends(self, text: &str, reason: &str) -> Response {
        let body = match self {
            Self::OpenAi => json!({
                "choices": [{"message": {"content": text, "refusal": null}, "finish_reason": reason}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 20},
            }),
            Self::Ollama => json!({
                "message": {"content": text}, "done": true, "done_reason": reason,
                "prompt_eval_count": 100, "eval_count": 20,
            }),
            Self::Anthropic => json!({
                "content": [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": text}],
                "stop_reason": reason,
                "usage": {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 20},
            }),
        };
        Response::Http(200, String::new(), body.to_string())
    }
}

impl Response {
    /// An error that may be tried again at once, if at all.
    pub fn error(code: u16, message: &str) -> Self {
        let body = json!({"error": {"message": message}});
        Self::Http(code, "retry-after-ms: 1\r\n".to_owned(), body.to_string())
    }
}

impl Request {
    /// The size of the instructions and the message together.
    pub fn bytes(&self) -> usize {
        let all = self.body["messages"].as_array().unwrap().iter();
        all.map(|it| it["content"].as_str().unwrap().len()).sum()
    }

    /// The text that describes the interview.
    pub fn message(&self) -> String {
        let last = self.body["messages"].as_array().unwrap().last().unwrap();
        last["content"].as_str().unwrap().to_owned()
    }
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            script: Arc::default(),
            seen: Arc::default(),
        };
        let (script, seen) = (server.script.clone(), server.seen.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read(&stream) else {
                    continue;
                };
                let next = script.lock().unwrap().pop_front();
                seen.lock().unwrap().push(request);
                match next.unwrap_or_else(|| Response::error(400, "the script is over")) {
                    Response::Http(code, headers, body) => {
                        let length = body.len();
                        let head = format!("HTTP/1.1 {code} X\r\nconnection: close\r\n{headers}");
                        let _ = write!(stream, "{head}content-length: {length}\r\n\r\n{body}");
                    }
                    Response::Silence => drop(stream.read(&mut [0])),
                    Response::HangUp => {}
                }
            }
        });
        server
    }

    pub fn will(&self, responses: impl IntoIterator<Item = Response>) {
        self.script.lock().unwrap().extend(responses);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head).ok()? > 2 {}
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "))?;
    let mut body = vec![0; length.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    let body = serde_json::from_slice(&body).ok()?;
    Some(Request { head, body })
}
