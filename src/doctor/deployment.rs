//! From a company's domain to its issuer, the way an agent goes.

use serde_json::{Map, Value, json};

use super::{AGENT_PAGE, Exam, Fetched, Halt, ServerResponse, keys, poppy, routes};
use crate::config::path;
use crate::url_guard::GuardedUrl;
use crate::verify::{Anchor, Documents, Metadata, Unanchored};

pub(super) const DISCOVERY: &str = "/.well-known/vxp.json";
pub(super) const ROUTE_IT: &str =
    "Route this URL to the Worker, and let no cache, login or bot challenge answer in its place.";

/// The public documents that have been read, as text by URL.
#[derive(Default)]
pub(super) struct Site(Map<String, Value>);

impl Site {
    /// Reads documents until `step` has those that it needs.
    pub fn follow<T>(
        &mut self,
        exam: &mut Exam,
        mend: &str,
        step: impl Fn(&Documents) -> Result<T, Unanchored>,
    ) -> Result<T, Halt> {
        loop {
            match step(&Documents::live(json!({"docs": self.0}))) {
                Ok(reached) => return Ok(reached),
                Err(Unanchored::Missing(url)) => {
                    let text = read_public(exam, &url)?;
                    self.0.insert(url, text.into());
                }
                Err(refusal) => return Err(exam.blocked(refusal.cause(), mend)),
            }
        }
    }
}

pub(super) fn examine(exam: &mut Exam, domain: &str) -> Result<(), Halt> {
    let anchor = Anchor::Domain(domain.to_owned());
    let mut site = Site::default();
    let mend = "Serve the Worker's documents unchanged, and check issuer and company.domain in its \
                configuration. company.domain is the domain that agents start from.";
    let metadata = site.follow(exam, mend, |documents| anchor.metadata(documents))?;
    exam.ok(format!("{domain} and the issuer {} name each other", metadata.issuer));

    if let Some(url) = site.0.keys().find(|url| url.ends_with(DISCOVERY)) {
        compare_with_worker(exam, url, &metadata)?;
    }
    keys::examine(exam, &mut site, &anchor, &metadata)?;
    routes::examine(exam, &metadata)?;
    poppy::examine(exam, &metadata)
}

pub(super) fn answer<'a>(exam: &mut Exam<'a>, url: &str) -> Result<&'a ServerResponse, Halt> {
    if let Err(cause) = GuardedUrl::check(url, exam.on_loopback) {
        let mend = "Agents reach only https URLs with a public host name.";
        return Err(exam.blocked(format!("{url} {cause}"), mend));
    }
    match exam.get(url)? {
        // Cloudflare marks each challenge page with this header.
        Fetched::Answer(answer) if answer.header("cf-mitigated") == "challenge" => Err(exam.blocked(
            format!("{url} is answered by a Cloudflare challenge, which no agent can pass"),
            "Turn off Bot Fight Mode for the zone, since no rule can skip it, and exempt the issuer \
             from every rule that challenges.",
        )),
        Fetched::Answer(answer) => Ok(answer),
        Fetched::Failure { detail, .. } => Err(exam.blocked(
            format!("{url} could not be fetched: {detail}"),
            "Check the host's DNS, port and certificate, and that the Worker is running.",
        )),
    }
}

/// Describes an unexpected response, with the edge's own explanation if it gave one.
pub(super) fn unexpected(url: &str, answer: &ServerResponse) -> String {
    let said = answer.json().get("error_description").and_then(Value::as_str).map(str::to_owned);
    let redirect = answer.headers.get("location").map(|to| format!("a redirect to {to}"));
    let detail = redirect.or(said).map(|detail| format!(": {detail}")).unwrap_or_default();
    format!("{url} answered {}{detail}", answer.status)
}

pub(super) fn read_public(exam: &mut Exam, url: &str) -> Result<String, Halt> {
    let answer = answer(exam, url)?;
    if answer.status != 200 {
        let mend = match answer.status {
            300..400 => "Agents follow no redirect. Proxy the document, or serve a copy of it.",
            500.. => "Read the Worker's log. \"vxp check --secrets FILE\" names what it lacks.",
            _ => ROUTE_IT,
        };
        return Err(exam.blocked(unexpected(url, answer), mend));
    }
    let Some(text) = answer.bytes().and_then(|bytes| String::from_utf8(bytes).ok()) else {
        let text = format!("{url} is not UTF-8 text of 64 KB or less");
        return Err(exam.blocked(text, "Serve the Worker's document unchanged."));
    };
    let found = exam.findings.len();
    let media_type = answer.media_type();
    if media_type != "application/json" {
        let text = format!("{url} is served as {media_type:?}");
        exam.fault(text, "Serve the Worker's document with Content-Type: application/json.");
    }
    if !["*", AGENT_PAGE].contains(&answer.header("access-control-allow-origin")) {
        let text = format!("{url} cannot be read by an agent in a browser");
        exam.fault(text, "Serve it with Access-Control-Allow-Origin: *.");
    }
    if exam.findings.len() == found {
        exam.ok(format!("{url} is served to any origin"));
    }
    Ok(text)
}

/// A site that serves a copy of `vxp.json` must renew it when the configuration changes.
fn compare_with_worker(exam: &mut Exam, url: &str, metadata: &Metadata) -> Result<(), Halt> {
    let original = format!("{}{DISCOVERY}", metadata.issuer);
    let (served, current) = (answer(exam, url)?.json(), answer(exam, &original)?);
    // A proxy may pass on only the endpoint, whose place is known.
    let is_current = match current.status {
        200 => current.json() == served,
        _ => served.get("endpoint") == Some(&json!(metadata.issuer.clone() + path::ENDPOINT)),
    };
    if !is_current {
        let mend = format!("Copy it again from {original}, or proxy it.");
        exam.fault(format!("{url} differs from the Worker's own"), &mend);
    }
    Ok(())
}
