//! One JSON-RPC message a line, on stdin and stdout.
//!
//! The SDK's own transport passes over a line that is not JSON in silence, and leaves its client
//! waiting. This one answers every line that it cannot use with an error.

use std::io::{self, BufRead, Read, Write};

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use tokio::sync::mpsc;

const MAX_MESSAGE_BYTES: usize = 4 << 20;

pub struct Stdio {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    /// Whether a request has gone to the client. Until then a response answers nothing.
    has_asked: bool,
}

impl Stdio {
    pub fn open() -> Self {
        let (sender, incoming) = mpsc::channel(1);
        std::thread::spawn(move || read_messages(io::stdin().lock(), &sender));
        Self {
            incoming,
            has_asked: false,
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.has_asked |= matches!(message, ServerJsonRpcMessage::Request(_));
        async move { tokio::task::spawn_blocking(move || write(&message)).await? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        use rmcp::model::JsonRpcMessage::{Error, Response};
        loop {
            match self.incoming.recv().await? {
                Response(_) | Error(_) if !self.has_asked => {}
                message => return Some(message),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write(message: &ServerJsonRpcMessage) -> io::Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    let mut stdout = io::stdout().lock();
    stdout.write_all(line.as_bytes())?;
    stdout.flush()
}

/// Enough of a message to say whom its error is for.
#[derive(Default, Deserialize)]
struct Envelope {
    id: Option<RequestId>,
    result: Option<serde::de::IgnoredAny>,
}

fn read_messages(
    mut input: impl BufRead,
    sender: &mpsc::Sender<ClientJsonRpcMessage>,
) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        let limit = MAX_MESSAGE_BYTES as u64;
        if input.by_ref().take(limit).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let parsed = if line.len() == MAX_MESSAGE_BYTES && !line.ends_with(b"\n") {
            Err(oversized(&line, &mut input)?)
        } else if line.trim_ascii().is_empty() {
            continue;
        } else {
            parse(line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&line))
        };
        let message = match parsed {
            Ok(message) => message,
            // The request that this response answers must fail, or it would wait for ever.
            Err((error, envelope)) if envelope.result.is_some() => {
                ClientJsonRpcMessage::error(error, envelope.id)
            }
            Err((error, envelope)) => {
                write(&ServerJsonRpcMessage::error(error, envelope.id))?;
                continue;
            }
        };
        sender.blocking_send(message).map_err(io::Error::other)?;
    }
}

type Fault = (ErrorData, Envelope);

#[expect(
    clippy::result_large_err,
    reason = "a message is larger than its fault"
)]
fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, Fault> {
    serde_json::from_slice(line).map_err(|cause| {
        let error = match cause.is_data() {
            true => ErrorData::invalid_request("this is not a JSON-RPC 2.0 message", None),
            false => ErrorData::parse_error(format!("this is not JSON: {cause}"), None),
        };
        (error, serde_json::from_slice(line).unwrap_or_default())
    })
}

/// Reads to the end of a line that opens with `start`, and keeps only its envelope.
fn oversized(start: &[u8], input: &mut impl BufRead) -> io::Result<Fault> {
    let mut rest = RestOfLine(Some(input));
    let envelope = serde_json::from_reader(io::BufReader::new(start.chain(&mut rest)));
    io::copy(&mut rest, &mut io::sink())?;
    let limit = MAX_MESSAGE_BYTES >> 20;
    let message = format!("the message is over the limit of {limit} MiB");
    let error = ErrorData::invalid_request(message, None);
    Ok((error, envelope.unwrap_or_default()))
}

/// Ends after the next line feed.
struct RestOfLine<R>(Option<R>);

impl<R: BufRead> Read for RestOfLine<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(input) = &mut self.0 else {
            return Ok(0);
        };
        let available = input.fill_buf()?;
        let end = memchr::memchr(b'\n', available).map(|at| at + 1);
        let count = (&available[..end.unwrap_or(available.len())]).read(buffer)?;
        input.consume(count);
        self.0.take_if(|_| end == Some(count));
        Ok(count)
    }
}
