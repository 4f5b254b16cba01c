//! The few things that anchoring needs to know of a URL. A full parser would take half of the browser
//! build's size, so this one refuses every spelling that a fetch could read differently.

use super::is_public_name;

#[derive(Clone, Copy, Debug)]
pub struct ParsedUrl<'a> {
    pub scheme: &'a str,
    /// The URL's `host` or `host:port`.
    pub authority: &'a str,
    host: &'a str,
    /// The URL's path, without trailing slashes.
    pub path: &'a str,
}

impl<'a> ParsedUrl<'a> {
    /// Parses an http or https URL in ASCII, with no credentials, query, fragment or dot segment.
    pub fn parse(url: &'a str) -> Option<Self> {
        let (scheme, rest) = url.split_once(':')?;
        let rest = rest.strip_prefix("//")?;
        let (authority, path) = rest.split_at_checked(rest.find('/').unwrap_or(rest.len()))?;
        let host = host_of(authority)?;
        let plain = matches!(scheme, "http" | "https") && path.split('/').all(is_plain_segment);
        plain.then(|| Self { scheme, authority, host, path: path.trim_end_matches('/') })
    }

    /// Whether this URL has the base's scheme and authority, and a path below the base's.
    pub fn is_under(&self, base: &ParsedUrl) -> bool {
        self.scheme == base.scheme
            && self.has_authority(base.authority)
            && self.path.strip_prefix(base.path).is_some_and(|rest| rest.starts_with('/'))
    }

    pub fn has_authority(&self, authority: &str) -> bool {
        self.authority.eq_ignore_ascii_case(authority)
    }

    pub fn is_loopback(&self) -> bool {
        ["localhost", "127.0.0.1", "[::1]"].iter().any(|host| self.host.eq_ignore_ascii_case(host))
    }

    /// Whether a document here may send a fetch to `next`. The caller did not name that host, so it
    /// must not be a way into the caller's own network.
    pub fn may_lead_to(&self, next: &ParsedUrl) -> bool {
        next.has_domain_name()
            || next.has_authority(self.authority)
            || (self.is_loopback() && next.is_loopback())
    }

    /// Whether the host is a public name, by the rule of the edge's URL guard.
    pub fn has_domain_name(&self) -> bool {
        is_public_name(self.host)
    }
}

fn host_of(authority: &str) -> Option<&str> {
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if consists_of(port, |byte| byte.is_ascii_digit()) => host,
        _ => authority,
    };
    let plain = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(ipv6) => consists_of(ipv6, |byte| byte.is_ascii_hexdigit() || byte == b':'),
        None => consists_of(host, |byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte)),
    };
    plain.then_some(host)
}

fn consists_of(text: &str, allowed: fn(u8) -> bool) -> bool {
    !text.is_empty() && text.bytes().all(allowed)
}

fn is_plain_segment(segment: &str) -> bool {
    let encodes_separator = |triple: &[u8]| {
        [b"%2e", b"%2f", b"%5c"].iter().any(|encoded| triple.eq_ignore_ascii_case(*encoded))
    };
    !matches!(segment, "." | "..")
        && segment.bytes().all(|byte| byte.is_ascii_graphic() && !b"?#\\".contains(&byte))
        && !segment.as_bytes().windows(3).any(encodes_separator)
}
