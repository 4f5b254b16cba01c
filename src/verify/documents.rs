//! A company's published documents, as far as the caller has fetched or saved them.

use serde_json::Value;

use super::anchor::{member_at, text_at};
use super::{Anchor, ParsedUrl};
use crate::jose::{StrictError, strict_json};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unanchored {
    /// The document at this URL is needed next.
    Missing(String),
    /// The document at this URL cannot serve.
    Unusable(String, Defect),
    /// The documents do not lead to the company, for this reason.
    Refused(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    Insecure,
    NotPublic,
    NotJson,
    RepeatedName,
    NotAnObject,
    NotText,
}

use Unanchored::{Missing, Refused, Unusable};

impl Unanchored {
    pub fn cause(&self) -> String {
        match self {
            Missing(url) => ["the material lacks ", url].concat(),
            Refused(cause) => cause.clone(),
            Unusable(url, defect) => {
                let defect = match defect {
                    Defect::Insecure => " is neither https nor on loopback",
                    Defect::NotPublic => " is not a plain URL with a public host name",
                    Defect::NotJson | Defect::NotAnObject => " is not a JSON object",
                    Defect::RepeatedName => " repeats a member's name",
                    Defect::NotText => " is not text",
                };
                [url, defect].concat()
            }
        }
    }
}

/// `{"anchor": {"issuer": URL}, "docs": {URL: text or parsed JSON}}`.
pub struct Documents {
    material: Value,
    /// Whether the documents were saved. If so, nothing is fetched, and any http or https URL is
    /// allowed.
    saved: bool,
}

impl Documents {
    pub fn saved(material: Value) -> Self {
        Self { material, saved: true }
    }

    /// What has been fetched so far. Only URLs that are safe to fetch are asked for.
    pub fn live(material: Value) -> Self {
        Self { material, saved: false }
    }

    pub fn is_saved(&self) -> bool {
        self.saved
    }

    /// The issuer that whoever saved the material named.
    pub fn anchor(&self) -> Option<Anchor> {
        Some(Anchor::issuer(text_at(&self.material, &["anchor", "issuer"])?))
    }

    /// Other verifiers compare an anchor's `card` or `domain` with further documents. A verdict that
    /// passed over such a member would seem to vouch for it.
    pub(crate) fn require_no_unchecked_anchor(&self, used: &Anchor) -> Result<(), Unanchored> {
        let saved = self.material.get("anchor").and_then(Value::as_object);
        for (name, value) in saved.into_iter().flatten() {
            let is_used_domain =
                name == "domain" && value.as_str().and_then(Anchor::domain).as_ref() == Some(used);
            if name != "issuer" && !value.is_null() && !is_used_domain {
                return Err(Refused(
                    ["the material's anchor.", name, " cannot be checked"].concat(),
                ));
            }
        }
        Ok(())
    }

    /// Passes a URL that comes from `issuer`, if it is safe to fetch or will not be fetched.
    pub fn admit<'a>(&self, url: &'a str, issuer: &str) -> Result<&'a str, Unanchored> {
        let without_query = url.split_once('?').map_or(url, |(start, _)| start);
        let defect = match ParsedUrl::parse(issuer).zip(ParsedUrl::parse(without_query)) {
            _ if self.saved => return Ok(url),
            Some((from, to)) if from.is_loopback() && to.is_loopback() => return Ok(url),
            _ if !url.starts_with("https://") => Defect::Insecure,
            Some((from, to)) if from.may_lead_to(&to) => return Ok(url),
            _ => Defect::NotPublic,
        };
        Err(Unusable(url.to_owned(), defect))
    }

    pub fn json(&self, url: &str) -> Result<Value, Unanchored> {
        let document = match self.content(url)? {
            Value::String(text) => strict_json(text.as_bytes()),
            parsed => Ok(parsed.clone()),
        };
        let defect = match document {
            Ok(document) if document.is_object() => return Ok(document),
            Ok(_) => Defect::NotAnObject,
            Err(StrictError::RepeatedName) => Defect::RepeatedName,
            Err(_) => Defect::NotJson,
        };
        Err(Unusable(url.to_owned(), defect))
    }

    /// The document's text, without a byte-order mark or surrounding space.
    pub fn text(&self, url: &str) -> Result<&str, Unanchored> {
        let text = self.content(url)?.as_str();
        let text = text.ok_or_else(|| Unusable(url.to_owned(), Defect::NotText))?;
        Ok(text.trim_start_matches('\u{feff}').trim_ascii())
    }

    fn content(&self, url: &str) -> Result<&Value, Unanchored> {
        member_at(&self.material, &["docs", url]).ok_or_else(|| Missing(url.to_owned()))
    }
}
