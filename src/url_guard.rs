//! The one check that every URL from an agent passes before it is fetched.

use url::Host;

use crate::unicode::Url;
use crate::verify::is_public_name;

const MAX_URL_BYTES: usize = 512;

/// A URL that may be fetched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GuardedUrl(Url);

impl GuardedUrl {
    /// The error completes a sentence about the URL.
    pub fn check(text: &str, allow_loopback: bool) -> Result<Self, &'static str> {
        if text.len() > MAX_URL_BYTES {
            return Err("is longer than 512 bytes");
        }
        // The parser would drop or rewrite these characters, and the URL fetched would not be the one
        // named.
        if text.chars().any(|c| c.is_whitespace() || c.is_control() || c == '\\') {
            return Err("has spaces, control characters or backslashes");
        }
        let url = Url::parse(text).map_err(|_| "is not an absolute URL")?;
        if url.authority().contains('@') {
            return Err("carries credentials");
        }
        if url.fragment().is_some() {
            return Err("has a fragment");
        }
        match (url.scheme(), url.host()) {
            ("http" | "https", Some(host)) if allow_loopback && is_loopback(&host) => Ok(Self(url)),
            ("https", Some(Host::Domain(name))) if is_public_name(name) => Ok(Self(url)),
            ("https", _) => Err("does not have a public host name"),
            _ => Err("is not https"),
        }
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    pub fn origin(&self) -> String {
        format!("{}://{}", self.0.scheme(), self.0.authority())
    }
}

fn is_loopback(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(name) => *name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn public_https_passes() {
        for url in [
            "https://agent.example/agent.json",
            "https://a.b.example:8443/x?y",
            "https://ñandú.cl/",
        ] {
            assert!(GuardedUrl::check(url, false).is_ok(), "{url}");
        }
    }

    #[test]
    fn private_targets_are_refused_even_in_development() {
        for url in [
            "http://agent.example/",
            "https://user:secret@agent.example/",
            "https://agent.example/#fragment",
            "https://agent.example\\@other.example/",
            "https://agent.exa\tmple/",
            "https://10.0.0.1/",
            "https://169.254.169.254/",
            "https://0xa9fea9fe/",
            "https://8.8.8.8/",
            "https://[fd00::1]/",
            "https://[::ffff:10.0.0.1]/",
            "https://intranet/",
            "https://db.internal./",
            "https://printer.LOCAL/",
            "file:///etc/passwd",
            "/relative",
        ] {
            assert!(GuardedUrl::check(url, true).is_err(), "{url}");
        }
    }

    #[test]
    fn loopback_needs_the_development_setting() {
        for url in
            ["http://localhost:1/", "https://127.0.0.1/", "http://[::1]:1/", "https://2130706433/"]
        {
            assert!(GuardedUrl::check(url, false).is_err(), "{url}");
            assert!(GuardedUrl::check(url, true).is_ok(), "{url}");
        }
    }
}
