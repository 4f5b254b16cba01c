//! From the company that the caller names to its metadata. Nothing is fetched here: a step that lacks
//! a document names it, and the caller adds it and asks again.

use serde_json::Value;

use super::Unanchored::Refused;
use super::{Documents, ParsedUrl, Unanchored};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Anchor {
    Issuer(String),
    /// `host` or `host:port`, in lower case.
    Domain(String),
}

/// An issuer's RFC 8414 metadata, reached from an anchor.
pub struct Metadata {
    pub issuer: String,
    pub document: Value,
}

impl Anchor {
    pub fn issuer(typed: &str) -> Self {
        Self::Issuer(typed.trim_ascii().to_owned())
    }

    /// Reads a domain. It also takes a site's address as it is copied from a browser:
    /// `https://Shop.example/`.
    pub fn domain(typed: &str) -> Option<Self> {
        let typed = typed.trim_ascii().to_ascii_lowercase();
        let with_scheme = format!("https://{typed}");
        let site = ParsedUrl::parse(&typed).or_else(|| ParsedUrl::parse(&with_scheme))?;
        site.path.is_empty().then(|| Self::Domain(site.authority.to_owned()))
    }

    pub fn metadata(&self, documents: &Documents) -> Result<Metadata, Unanchored> {
        match self {
            Self::Issuer(issuer) => metadata_of(issuer, documents),
            Self::Domain(domain) => {
                let metadata = metadata_of(&issuer_of(domain, documents)?, documents)?;
                // Without this, any site could pass another company's messages off as its own.
                let listed = member_at(&metadata.document, &["vxp_proof", "domains"])
                    .and_then(Value::as_array)
                    .is_some_and(|domains| domains.iter().any(|it| names(it.as_str(), domain)));
                if !listed {
                    let issuer = metadata.issuer;
                    return Err(Refused(format!("{issuer} lacks {domain} in vxp_proof.domains")));
                }
                Ok(metadata)
            }
        }
    }
}

fn issuer_of(domain: &str, documents: &Documents) -> Result<String, Unanchored> {
    let secure = format!("https://{domain}");
    let on_loopback = ParsedUrl::parse(&secure).is_some_and(|site| site.is_loopback());
    let scheme = if on_loopback { "http" } else { "https" };
    let url = format!("{scheme}://{domain}/.well-known/vxp.json");
    let discovery = documents.json(&url)?;
    let text = |path: &[&str]| text_at(&discovery, path);
    let refuse = |cause: &str| Err(Refused(format!("{url} {cause}")));

    if text(&["protocol"]) != Some("vxp") || text(&["version"]) != Some("0.1") {
        return refuse("is not for protocol vxp, version 0.1");
    }
    if !names(text(&["organization", "domain"]), domain) {
        return refuse("has another organization.domain");
    }
    let issuer = text(&["issuer"]).unwrap_or_default();
    let Some(address) = ParsedUrl::parse(issuer) else {
        return refuse("has no plain URL as its issuer");
    };
    let reachable = ParsedUrl::parse(&secure).is_some_and(|site| site.may_lead_to(&address));
    if !reachable && !documents.is_saved() {
        return refuse("names an issuer without a public host name");
    }
    Ok(issuer.to_owned())
}

fn metadata_of(issuer: &str, documents: &Documents) -> Result<Metadata, Unanchored> {
    let address = ParsedUrl::parse(issuer).ok_or_else(|| {
        Refused(format!("the issuer {issuer} is not a plain URL like https://shop.example/vxp"))
    })?;
    let ParsedUrl { scheme, authority, path, .. } = address;
    // The metadata's URL follows from the issuer (RFC 8414 §3.1), and it must name that issuer (§3.3).
    let url = format!("{scheme}://{authority}/.well-known/oauth-authorization-server{path}");
    let document = documents.json(documents.admit(&url, issuer)?)?;
    let stated = text_at(&document, &["issuer"]).unwrap_or("no issuer");
    if stated != issuer {
        return Err(Refused(format!("{url} is for {stated}, not for {issuer}")));
    }
    Ok(Metadata { issuer: issuer.to_owned(), document })
}

fn names(text: Option<&str>, domain: &str) -> bool {
    text.is_some_and(|text| text.eq_ignore_ascii_case(domain))
}

pub(super) fn member_at<'a>(document: &'a Value, path: &[&str]) -> Option<&'a Value> {
    path.iter().try_fold(document, |value, name| value.get(name))
}

pub(super) fn text_at<'a>(document: &'a Value, path: &[&str]) -> Option<&'a str> {
    member_at(document, path)?.as_str()
}
