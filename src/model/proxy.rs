//! Which proxy a request goes through, by the variables that curl reads.
//!
//! ureq can read them itself, but it ignores the URL's scheme, and would send a request for a
//! model on this machine to the company's proxy.

use std::net::IpAddr;

use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use super::Environment;
use crate::error::{Error, Result};

pub(super) fn for_url(url: &Uri, environment: &Environment) -> Result<Option<Proxy>> {
    let host = url.host().unwrap_or_default().to_lowercase();
    let host = host.trim_matches(['[', ']']);
    let exempt = environment.value(&["no_proxy", "NO_PROXY"]);
    let mut exempt = exempt.iter().flat_map(|list| list.split([',', ' ']));
    if is_local(host) || exempt.any(|entry| covers(&entry.to_lowercase(), host, url.port_u16())) {
        return Ok(None);
    }
    let names = match url.scheme_str() {
        Some("https") => ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        _ => ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
    };
    let Some((variable, address)) = environment.first(&names) else {
        return Ok(None);
    };
    match Proxy::new(&address) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
            Ok(Some(proxy))
        }
        // The value is not shown, since it may hold a password.
        _ => Err(
            Error::new(format!("{variable} is not an HTTP proxy")).hint(format!(
                "Set it to an http:// URL, or add {host} to NO_PROXY."
            )),
        ),
    }
}

fn is_local(host: &str) -> bool {
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Whether one entry of `NO_PROXY` names the host, a domain above it, or its network.
fn covers(entry: &str, host: &str, port: Option<u16>) -> bool {
    if let Some((network, bits)) = entry.split_once('/') {
        let (Ok(network), Ok(bits), Ok(host)) =
            (network.parse(), bits.parse::<u32>(), host.parse())
        else {
            return false;
        };
        return match (network, host) {
            (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros() >= bits,
            (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros() >= bits,
            _ => false,
        };
    }
    let domain = port
        .and_then(|port| entry.strip_suffix(&format!(":{port}")))
        .unwrap_or(entry)
        .trim_start_matches(['*', '.']);
    entry == "*" || host == domain || (!domain.is_empty() && host.ends_with(&format!(".{domain}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn port(url: &str, variables: &[(&str, &str)]) -> Result<Option<u16>> {
        let proxy = Environment::with(variables, |env| for_url(&url.parse().unwrap(), env))?;
        Ok(proxy.map(|proxy| proxy.port()))
    }

    #[test]
    fn the_scheme_picks_the_variable_and_this_machine_is_exempt() {
        let variables = [
            ("HTTPS_PROXY", "localhost:1"),
            ("all_proxy", "http://localhost:2"),
        ];
        assert_eq!(port("https://a.example", &variables), Ok(Some(1)));
        assert_eq!(port("http://a.example", &variables), Ok(Some(2)));
        for local in ["http://localhost:9", "http://127.0.0.2", "https://[::1]:9"] {
            assert_eq!(port(local, &variables), Ok(None));
        }
    }

    #[test]
    fn no_proxy_covers_hosts_domains_ports_and_networks() {
        for (list, url, direct) in [
            ("*", "http://a.example", true),
            ("x, A.example", "http://api.a.example", true),
            (".a.example", "http://a.example", true),
            ("a.example,", "http://data.example", false),
            ("a.example:81", "http://a.example:81", true),
            ("a.example:81", "http://a.example:82", false),
            ("192.0.2.0/25", "http://192.0.2.127", true),
            ("192.0.2.0/25", "http://192.0.2.128", false),
        ] {
            let variables = [("http_proxy", "localhost:1"), ("NO_PROXY", list)];
            assert_eq!(
                port(url, &variables).unwrap().is_none(),
                direct,
                "{list} {url}"
            );
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_not_gone_around() {
        let variables = [("ALL_PROXY", "socks5://me:hunter2@localhost:1")];
        let error = port("https://a.example", &variables).unwrap_err();
        assert_eq!(error.message, "ALL_PROXY is not an HTTP proxy");
    }
}
