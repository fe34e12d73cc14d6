//! Which server a provider's requests go to.
//!
//! A key in the environment belongs with the address in the environment. Someone who is set up for
//! a company's gateway has both, and that key must never reach the public provider.

use ureq::http::Uri;

use super::Environment;
use super::http::Api;
use crate::error::{Error, Result};

pub(super) struct Address {
    pub endpoint: Uri,
    /// The provider's own public server.
    pub is_usual: bool,
    /// It came from the variable that the provider's own tools read.
    pub is_gateway: bool,
}

/// `configured` is the `url` under `[model]`, if it is meant for this provider.
pub(super) fn choose(
    api: &Api,
    configured: Option<&str>,
    environment: &Environment,
) -> Result<Address> {
    let own = environment.first(&["SPEC_MODEL_URL"]);
    let own = own.or_else(|| Some(("`url` under [model]", configured?.to_owned())));
    let theirs = environment.first(api.url_variables);
    let theirs = theirs.map(|(name, url)| (name, (api.complete_url)(&url)));
    let is_usual = |url: &str| origin(url).is_some() && origin(url) == origin(api.usual_url);
    if let (Some((source, url)), Some((variable, gateway))) = (&own, &theirs)
        && api.hosted
        && is_usual(url)
        && !is_usual(gateway)
    {
        let message = format!(
            "{source} names the public provider, but the key may be meant for the server in {variable}"
        );
        return Err(Error::new(message).hint(format!("Unset {variable}, or remove {source}.")));
    }
    let is_gateway = own.is_none() && theirs.is_some();
    let (source, url) = own.or(theirs).unwrap_or(("", api.usual_url.to_owned()));
    // The value is not shown, since it may hold a password.
    let endpoint = endpoint(api, &url).ok_or_else(|| {
        Error::new("its address is not an http:// or https:// URL")
            .hint(format!("Set {source} to one like {}", api.usual_url))
    })?;
    Ok(Address {
        endpoint,
        is_usual: is_usual(&url),
        is_gateway,
    })
}

fn origin(url: &str) -> Option<String> {
    let url: Uri = url.trim().parse().ok()?;
    Some(url.host()?.trim_end_matches('.').to_lowercase())
}

/// The endpoint below `url`, which may be the bare host, the API's root or the endpoint itself.
fn endpoint(api: &Api, url: &str) -> Option<Uri> {
    let url: Uri = url.trim().parse().ok()?;
    let scheme = url.scheme_str().filter(|s| ["http", "https"].contains(s))?;
    url.host().filter(|host| !host.is_empty())?;
    let [root, leaf] = api.path;
    let given = url.path().trim_end_matches('/');
    let base = given.strip_suffix(leaf).unwrap_or(given);
    let path = match base.strip_suffix(root).or_else(|| base.strip_suffix("/v1")) {
        Some(prefix) => format!("{prefix}{root}{leaf}"),
        // OpenAI's clients take the URL as the API's root, whatever its name. The others add to it.
        None if !base.is_empty() && api.provider == super::openai::API.provider => {
            format!("{base}{leaf}")
        }
        None => format!("{base}{root}{leaf}"),
    };
    let query = url.query().map(|q| format!("?{q}")).unwrap_or_default();
    let authority = url.authority()?;
    format!("{scheme}://{authority}{path}{query}").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::super::{anthropic, ollama, openai};
    use super::*;

    fn chosen(api: &Api, configured: Option<&str>, variables: &[(&str, &str)]) -> Result<String> {
        let address = Environment::with(variables, |it| choose(api, configured, it))?;
        Ok(address.endpoint.to_string())
    }

    #[test]
    fn the_providers_own_variable_is_honoured() {
        let gateway = "https://gateway.example";
        for (api, variable, value, expected) in [
            (
                &anthropic::API,
                "ANTHROPIC_BASE_URL",
                gateway,
                "https://gateway.example/v1/messages",
            ),
            (
                &openai::API,
                "OPENAI_BASE_URL",
                gateway,
                "https://gateway.example/v1/chat/completions",
            ),
            (
                &openai::API,
                "OPENAI_API_BASE",
                gateway,
                "https://gateway.example/v1/chat/completions",
            ),
            (
                &ollama::API,
                "OLLAMA_HOST",
                gateway,
                "https://gateway.example/api/chat",
            ),
            (
                &ollama::API,
                "OLLAMA_HOST",
                "box.example",
                "http://box.example:11434/api/chat",
            ),
            (
                &ollama::API,
                "OLLAMA_HOST",
                "0.0.0.0:81",
                "http://127.0.0.1:81/api/chat",
            ),
            (
                &ollama::API,
                "OLLAMA_HOST",
                ":81",
                "http://127.0.0.1:81/api/chat",
            ),
            (
                &ollama::API,
                "OLLAMA_HOST",
                "[::1]",
                "http://[::1]:11434/api/chat",
            ),
            (
                &anthropic::API,
                "OPENAI_BASE_URL",
                gateway,
                "https://api.anthropic.com/v1/messages",
            ),
        ] {
            assert_eq!(chosen(api, None, &[(variable, value)]).unwrap(), expected);
        }
    }

    #[test]
    fn a_gateways_key_never_goes_to_the_public_provider() {
        let api = &anthropic::API;
        let gateway = [("ANTHROPIC_BASE_URL", "https://gateway.example")];
        let error = chosen(api, Some("https://API.anthropic.com/v1"), &gateway).unwrap_err();
        assert!(error.message.contains("ANTHROPIC_BASE_URL"));
        let broken = chosen(api, None, &[("ANTHROPIC_BASE_URL", "gateway.example")]);
        assert!(
            broken
                .unwrap_err()
                .hint
                .unwrap()
                .contains("ANTHROPIC_BASE_URL")
        );
        let own = chosen(api, Some("http://localhost:1"), &gateway);
        assert_eq!(own.unwrap(), "http://localhost:1/v1/messages");
    }

    #[test]
    fn an_address_may_be_the_host_the_root_or_the_endpoint() {
        for (api, given, path) in [
            (&openai::API, "", "/v1/chat/completions"),
            (&openai::API, "/v1/", "/v1/chat/completions"),
            (&openai::API, "/v1/chat/completions", "/v1/chat/completions"),
            (&openai::API, "/beta/x?v=2", "/beta/x/chat/completions?v=2"),
            (&anthropic::API, "/v1", "/v1/messages"),
            (&anthropic::API, "/gateway", "/gateway/v1/messages"),
            (&ollama::API, "/", "/api/chat"),
            (&ollama::API, "/v1", "/api/chat"),
        ] {
            let url = endpoint(api, &format!("http://localhost:1{given}")).unwrap();
            assert_eq!(url.to_string(), format!("http://localhost:1{path}"));
        }
        for bad in ["localhost:8080", "ftp://localhost", "http://", "a b"] {
            assert_eq!(endpoint(&openai::API, bad), None, "{bad}");
        }
    }
}
