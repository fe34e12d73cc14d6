//! One POST with its retries. The providers differ only in what an [`Api`] describes.

use std::io::Read;
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use super::address::Address;
use super::failure::{error_text, quote};
use super::{Backend, Environment, Failure, MAX_REPLY_BYTES, Reply, Request, proxy, unbounded};
use crate::error::Result;

/// The pause before each retry, where the server asks for none.
const BACKOFF: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(1)];

/// Someone is waiting for the next question, and the catalog has one ready.
const MAX_PAUSE: Duration = Duration::from_secs(20);

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A 429 with one of these in its body is about money, and waiting does not end it.
const OUT_OF_CREDIT: [&str; 3] = ["insufficient_quota", "spend_limit", "spend limit"];

pub(super) struct Api {
    pub provider: &'static str,
    pub usual_url: &'static str,
    /// The path of the one endpoint, in two parts, of which a URL may already hold the first.
    pub path: [&'static str; 2],
    /// Where the provider's own tools look for another address.
    pub url_variables: &'static [&'static str],
    /// Makes a URL of such a variable's value.
    pub complete_url: fn(&str) -> String,
    /// The last is the one meant for a gateway.
    pub key_variables: &'static [&'static str],
    /// Whether the usual address is of no use without a key.
    pub hosted: bool,
    pub headers: &'static [(&'static str, &'static str)],
    /// The field of the body that makes the server hold the reply to the schema.
    pub schema_field: &'static str,
    /// The field that limits the reply's length, if compatible servers may refuse it.
    pub cap_field: Option<&'static str>,
    /// The field that turns thinking off, which makes some servers ignore the schema.
    pub haste_field: Option<&'static str>,
    pub body: fn(model: &str, Request) -> Value,
    pub read: fn(&Value) -> Option<Reply>,
}

pub(super) struct Server {
    api: &'static Api,
    model: String,
    url: Uri,
    /// The key, and the variable that it came from.
    key: Option<(&'static str, String)>,
    /// At the provider's own address, which needs a key.
    is_hosted: bool,
    proxy: Option<ureq::Proxy>,
    /// The fields of the body that this server turned out not to take.
    left_out: Vec<&'static str>,
    /// Made on first use, and kept so that later requests reuse the connection.
    agent: Option<ureq::Agent>,
}

/// A failed attempt, and whether another is worth making.
struct Miss {
    failure: Failure,
    retry: Retry,
}

#[derive(Debug, PartialEq)]
enum Retry {
    Never,
    Soon,
    After(Duration),
}

impl Server {
    pub fn new(
        api: &'static Api,
        model: &str,
        address: Address,
        environment: &Environment,
    ) -> Result<Self> {
        let url = address.endpoint;
        let for_gateway = api.key_variables.last().filter(|_| address.is_gateway);
        let key = for_gateway.and_then(|name| environment.first(&[name]));
        Ok(Self {
            api,
            model: model.to_owned(),
            key: key.or_else(|| environment.first(api.key_variables)),
            is_hosted: api.hosted && address.is_usual,
            proxy: proxy::for_url(&url, environment)?,
            url,
            left_out: Vec::new(),
            agent: None,
        })
    }

    fn body(&self, request: Request) -> Value {
        let for_hosted = self.is_hosted.then(|| unbounded(request.schema));
        let schema = for_hosted.as_ref().unwrap_or(request.schema);
        let mut body = (self.api.body)(&self.model, Request { schema, ..request });
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|name, _| !self.left_out.contains(&name.as_str()));
        }
        body
    }

    fn post(
        &mut self,
        request: Request,
        deadline: Instant,
        limit: Duration,
    ) -> Result<Value, Failure> {
        let body = self.body(request).to_string();
        let left = || deadline.saturating_duration_since(Instant::now());
        let mut backoff = BACKOFF.into_iter();
        loop {
            let miss = match self.attempt(&body, left()) {
                Ok(reply) => return Ok(reply),
                Err(_) if left().is_zero() => return Err(Failure::TimedOut(limit)),
                Err(miss) => miss,
            };
            let pause = match (miss.retry, backoff.next()) {
                (Retry::Soon, Some(pause)) | (Retry::After(pause), Some(_)) => pause,
                _ => return Err(miss.failure),
            };
            if pause > MAX_PAUSE || pause >= left() {
                return Err(miss.failure);
            }
            std::thread::sleep(pause);
        }
    }

    fn attempt(&mut self, body: &str, timeout: Duration) -> Result<Value, Miss> {
        let agent = self.agent.get_or_insert_with(|| agent(self.proxy.clone()));
        let mut call = agent.post(&self.url).content_type("application/json");
        for (name, value) in self.api.headers {
            call = call.header(*name, *value);
        }
        if let Some((_, key)) = &self.key {
            call = call.header("authorization", format!("Bearer {key}"));
        }
        let call = call.config().timeout_global(Some(timeout)).build();
        let mut response = call.send(body).map_err(|cause| self.broken(cause))?;
        let mut bytes = Vec::new();
        // Counted after decompression, which ureq's own limit is not.
        let mut reader = response.body_mut().as_reader().take(MAX_REPLY_BYTES + 1);
        reader
            .read_to_end(&mut bytes)
            .map_err(|cause| self.broken(cause.into()))?;
        let (code, text) = (response.status().as_u16(), String::from_utf8_lossy(&bytes));
        let failure = if !response.status().is_success() {
            return Err(Miss {
                failure: self.rejection(code, &text),
                retry: retry(code, response.headers(), &text),
            });
        } else if bytes.len() as u64 > MAX_REPLY_BYTES {
            Failure::TooLarge
        } else if let Ok(reply) = serde_json::from_str::<Value>(&text) {
            // A router reports the failure of the server behind it with a status of 200.
            let holders = [&reply, &reply["choices"][0]];
            let Some(failed) = holders.into_iter().find(|it| !it["error"].is_null()) else {
                return Ok(reply);
            };
            let inner = failed["error"]["code"]
                .as_u64()
                .and_then(|it| u16::try_from(it).ok());
            let (code, text) = (inner.unwrap_or(code), failed.to_string());
            return Err(Miss {
                failure: self.rejection(code, &text),
                retry: retry(code, response.headers(), &text),
            });
        } else {
            Failure::Foreign
        };
        Err(Miss {
            failure,
            retry: Retry::Never,
        })
    }

    fn rejection(&self, code: u16, body: &str) -> Failure {
        // The body of a 401 is left out, since it tends to quote part of the key.
        match (code, &self.key) {
            (401, Some((variable, _))) => Failure::BadKey(variable),
            (401, None) => Failure::NoKey(self.api.key_variables[0]),
            _ => {
                let words = match serde_json::from_str(body) {
                    Ok(body) => error_text(&body),
                    // The start of a web page is all markup.
                    Err(_) => (!body.trim_start().starts_with('<')).then(|| body.to_owned()),
                };
                Failure::Status {
                    code,
                    message: self.quote(&words.unwrap_or_default()),
                }
            }
        }
    }

    fn broken(&self, error: ureq::Error) -> Miss {
        use ureq::Error::{
            ConnectProxyFailed, ConnectionFailed, HostNotFound, Http, Io, Protocol, Timeout,
        };
        let (cause, retry) = match &error {
            // A certificate that is not trusted arrives as invalid data.
            Io(cause) if cause.kind() == std::io::ErrorKind::InvalidData => {
                (cause.to_string(), Retry::Never)
            }
            Io(cause) => (cause.to_string(), Retry::Soon),
            Timeout(_) | HostNotFound | ConnectionFailed | Protocol(_) => {
                (error.to_string(), Retry::Soon)
            }
            // ureq tunnels plain HTTP too, and proxies tend to allow tunnels to port 443 alone.
            ConnectProxyFailed(_) if self.url.scheme_str() == Some("http") => (
                "it refused a tunnel to an http:// address. Add the host to NO_PROXY, or use https://".to_owned(),
                Retry::Never,
            ),
            Http(_) => (
                "the key holds characters that HTTP forbids".to_owned(),
                Retry::Never,
            ),
            _ => (error.to_string(), Retry::Never),
        };
        let mut host = self.url.host().unwrap_or_default().to_owned();
        if let Some(port) = self.url.port() {
            host = format!("{host}:{port}");
        }
        if let Some(proxy) = &self.proxy {
            host = format!("{host} through the proxy {}:{}", proxy.host(), proxy.port());
        }
        let cause = self.quote(&cause);
        Miss {
            failure: Failure::Unreachable { host, cause },
            retry,
        }
    }

    fn quote(&self, message: &str) -> String {
        quote(message, self.key.iter().map(|(_, key)| key))
    }

    /// The field to leave out of another try. The prompt holds the schema too, and a server has a
    /// limit of its own on a reply's length.
    fn objected_to(&self, failure: &Failure) -> Option<&'static str> {
        let Failure::Status {
            code: 400 | 422,
            message,
        } = failure
        else {
            return None;
        };
        let is_named = |name: &&str| message.contains(*name);
        let schema = Some(self.api.schema_field).filter(|it| is_named(it) || is_named(&"schema"));
        let cap = self.api.cap_field.filter(|_| !self.is_hosted);
        // vLLM counts the cap against the context, and does not name the field.
        let is_too_long = message.is_empty() || is_named(&"token") || is_named(&"context");
        let fields = [
            cap.filter(is_named),
            self.api.haste_field.filter(is_named),
            schema,
            cap.filter(|_| is_too_long),
        ];
        fields
            .into_iter()
            .flatten()
            .find(|it| !self.left_out.contains(it))
    }
}

impl Backend for Server {
    fn send(&mut self, request: Request, timeout: Duration) -> Result<Reply, Failure> {
        if self.is_hosted && self.key.is_none() {
            return Err(Failure::NoKey(self.api.key_variables[0]));
        }
        let deadline = Instant::now() + timeout;
        loop {
            match self.post(request, deadline, timeout) {
                Err(failure) => self
                    .left_out
                    .push(self.objected_to(&failure).ok_or(failure)?),
                Ok(body) => {
                    let reply = (self.api.read)(&body).ok_or(Failure::Foreign)?;
                    // The request that asks for a repair then lets the model think.
                    if reply
                        .text
                        .as_ref()
                        .is_ok_and(|it| !it.trim_start().starts_with('{'))
                    {
                        self.left_out.extend(self.api.haste_field);
                    }
                    return Ok(reply);
                }
            }
        }
    }
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but the other provider is much of a cold build"
)]
fn agent(proxy: Option<ureq::Proxy>) -> ureq::Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    ureq::Agent::config_builder()
        .user_agent(concat!("spec/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build())
        .proxy(proxy)
        // A redirect would send the repository's text to an address that the user did not choose.
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .build()
        .new_agent()
}

fn retry(code: u16, headers: &HeaderMap, body: &str) -> Retry {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let passing = match header("x-should-retry") {
        Some("true") => true,
        Some("false") => false,
        _ if code == 429 => !OUT_OF_CREDIT.iter().any(|sign| body.contains(sign)),
        _ => matches!(code, 408 | 409 | 500..),
    };
    if !passing {
        return Retry::Never;
    }
    let span = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    let until_date = || {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    span("retry-after-ms", 0.001)
        .or_else(|| span("retry-after", 1.0))
        .or_else(until_date)
        .map_or(Retry::Soon, Retry::After)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::super::{address, openai};
    use super::*;

    #[test]
    fn the_server_says_whether_and_when_to_retry() {
        let after = |ms| Retry::After(Duration::from_millis(ms));
        let past = "Sun, 06 Nov 1994 08:49:37 GMT";
        type Headers<'a> = &'a [(&'a str, &'a str)];
        let cases: [(u16, Headers, Retry); 8] = [
            (529, &[], Retry::Soon),
            (404, &[("retry-after", "1")], Retry::Never),
            (500, &[("x-should-retry", "false")], Retry::Never),
            (429, &[("retry-after", "1.5")], after(1500)),
            (
                429,
                &[("retry-after", "9"), ("retry-after-ms", "250")],
                after(250),
            ),
            (429, &[("retry-after", past)], after(0)),
            (429, &[("retry-after", "-1")], Retry::Soon),
            (429, &[("retry-after", "NaN")], Retry::Soon),
        ];
        for (code, headers, expected) in cases {
            let headers = headers
                .iter()
                .map(|(k, v)| (k.parse().unwrap(), v.parse().unwrap()));
            assert_eq!(retry(code, &headers.collect(), ""), expected);
        }
    }

    fn ask(server: &mut Server) -> Failure {
        let request = Request {
            instructions: "",
            message: "",
            schema: &Value::Null,
        };
        server.send(request, Duration::from_secs(60)).err().unwrap()
    }

    fn server(url: &str) -> Server {
        Environment::with(&[], |none| {
            let address = address::choose(&openai::API, Some(url), none).unwrap();
            Server::new(&openai::API, "m", address, none).unwrap()
        })
    }

    #[test]
    fn a_hosted_provider_is_not_called_without_a_key() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut server = server(&format!("http://{}", listener.local_addr().unwrap()));
        server.is_hosted = true;
        assert_eq!(ask(&mut server), Failure::NoKey("OPENAI_API_KEY"));
        listener.set_nonblocking(true).unwrap();
        assert!(listener.accept().is_err());
    }

    #[test]
    fn only_a_server_of_ones_own_is_sent_limits() {
        let schema = serde_json::json!({"items": {"type": "array", "maxItems": 3}});
        let request = Request {
            instructions: "",
            message: "",
            schema: &schema,
        };
        let mut server = server("http://localhost:1");
        for is_hosted in [false, true] {
            server.is_hosted = is_hosted;
            let body = server.body(request).to_string();
            assert!(body.contains("array") && body.contains("maxItems") != is_hosted);
        }
    }

    #[test]
    fn a_request_goes_through_the_proxy() {
        for (scheme, advice) in [("https", "403"), ("http", "NO_PROXY")] {
            assert!(refused_by_proxy(scheme).contains(advice));
        }
    }

    fn refused_by_proxy(scheme: &str) -> String {
        let [target, proxy] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let target = target.local_addr().unwrap();
        let mut server = server(&format!("{scheme}://{target}"));
        server.proxy = ureq::Proxy::new(&format!(
            "http://me:hunter2@{}",
            proxy.local_addr().unwrap()
        ))
        .ok();
        let seen = std::thread::spawn(move || {
            let (mut stream, _) = proxy.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            stream.write_all(b"HTTP/1.1 403 No\r\n\r\n").unwrap();
            head
        });
        let failure = ask(&mut server).to_string();
        assert_eq!(
            seen.join().unwrap()[0],
            format!("CONNECT {target} HTTP/1.1")
        );
        assert!(failure.contains("through the proxy") && !failure.contains("hunter2"));
        failure
    }
}
