//! `vxp doctor`: a deployment or an agent as the other side sees it, judged by that side's own rules.
//!
//! Nothing is fetched here. An examination that lacks an answer names its URL, and the caller adds the
//! answer and asks again.

mod agent;
mod deployment;
mod keys;
mod poppy;
mod routes;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::jose::from_base64url;
use crate::oauth::client::{FETCH_TIMEOUT_SECONDS, MAX_DOCUMENT_BYTES};
use crate::unicode::Url;
use crate::url_guard::GuardedUrl;

/// Sent as `Origin`, since many servers allow a cross-origin read only when asked.
const AGENT_PAGE: &str = "https://agent.example";

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Fetched {
    Answer(ServerResponse),
    Failure { reason: FetchFailure, detail: String },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FetchFailure {
    Timeout,
    Unreachable,
}

#[derive(Deserialize)]
pub struct ServerResponse {
    status: u16,
    /// The response's headers, by their names in lower case.
    headers: BTreeMap<String, String>,
    /// The body in base64url, or `None` if it passed the limit.
    body: Option<String>,
}

impl ServerResponse {
    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    fn media_type(&self) -> String {
        let media_type = self.header("content-type").split(';').next();
        media_type.unwrap_or_default().trim().to_ascii_lowercase()
    }

    fn bytes(&self) -> Option<Vec<u8>> {
        from_base64url(self.body.as_deref()?)
    }

    /// The body as JSON, or `null` if it is not JSON.
    fn json(&self) -> Value {
        let body = self.bytes().unwrap_or_default();
        crate::json::parse_naming_fields(&body).unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ok,
    Warning,
    Fault,
}

#[derive(Serialize)]
pub struct Finding {
    pub level: Level,
    pub text: String,
    pub mend: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// GET this, following no redirect.
    Fetch {
        url: String,
        origin: Option<&'static str>,
        max_bytes: usize,
        timeout_seconds: u64,
    },
    Findings(Vec<Finding>),
}

enum Halt {
    Needs(String),
    /// The fault has been noted, and nothing further can be examined.
    Blocked,
}

struct Exam<'a> {
    fetched: &'a BTreeMap<String, Fetched>,
    /// Whether the typed address is on loopback. A URL from a document can never switch this on.
    on_loopback: bool,
    findings: Vec<Finding>,
}

impl<'a> Exam<'a> {
    fn get(&self, url: &str) -> Result<&'a Fetched, Halt> {
        self.fetched.get(url).ok_or_else(|| Halt::Needs(url.to_owned()))
    }

    fn ok(&mut self, text: String) {
        self.findings.push(Finding { level: Level::Ok, text, mend: None });
    }

    fn warning(&mut self, text: String, mend: &str) {
        self.findings.push(Finding { level: Level::Warning, text, mend: Some(mend.to_owned()) });
    }

    fn fault(&mut self, text: String, mend: &str) {
        self.findings.push(Finding { level: Level::Fault, text, mend: Some(mend.to_owned()) });
    }

    fn blocked(&mut self, text: String, mend: &str) -> Halt {
        self.fault(text, mend);
        Halt::Blocked
    }
}

/// `typed` is a domain, also as a browser shows it, or with a path an agent's `client_id`.
pub fn examine(
    typed: &str,
    as_agent: bool,
    fetched: &BTreeMap<String, Fetched>,
) -> Result<Step, String> {
    let typed = typed.trim();
    let has_scheme = typed.contains("://");
    let spelt = if has_scheme { typed.to_owned() } else { format!("https://{typed}") };
    let url = Url::parse(&spelt).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| format!("{typed:?} is neither a domain nor a client_id"))?;
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let domain = url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"));

    let on_loopback = GuardedUrl::check(&format!("http://{domain}"), true).is_ok();
    let mut exam = Exam { fetched, on_loopback, findings: Vec::new() };
    let is_site = url.path().trim_matches('/').is_empty() || url.path() == deployment::DISCOVERY;
    let (origin, outcome) = if as_agent || !is_site {
        (None, agent::examine(&mut exam, typed))
    } else {
        (Some(AGENT_PAGE), deployment::examine(&mut exam, &domain))
    };
    Ok(match outcome {
        Err(Halt::Needs(url)) => Step::Fetch {
            url,
            origin,
            max_bytes: MAX_DOCUMENT_BYTES,
            timeout_seconds: FETCH_TIMEOUT_SECONDS,
        },
        Ok(()) | Err(Halt::Blocked) => Step::Findings(exam.findings),
    })
}

pub use crate::released::doctor::*;
