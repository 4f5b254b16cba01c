//! Why an edge would refuse an agent. Each reason comes from the code that refuses it.

use serde_json::Value;

use super::{Exam, FetchFailure, Fetched, Finding, Halt};
use crate::jose::Algorithm;
use crate::oauth::client::{Client, DocumentError, Metadata, guard_url, read_document};

pub(super) fn examine(exam: &mut Exam, client_id: &str) -> Result<(), Halt> {
    let document = fetch(exam, "client_id", client_id).inspect_err(|_| {
        if let Some(Finding { mend: Some(mend), .. }) = exam.findings.last_mut() {
            mend.push_str(" To check a company, give only its domain.");
        }
    })?;
    let metadata = Metadata::read(client_id, document).map_err(|e| refuse(exam, client_id, e))?;
    exam.ok(format!("{client_id} is an agent's metadata document"));

    let keys_url = metadata.jwks_uri().map(str::to_owned);
    let keys = keys_url.as_deref().map(|url| fetch(exam, "jwks_uri", url)).transpose()?;
    let source = keys_url.as_deref().unwrap_or(client_id);
    let client = metadata.into_client(keys.as_ref()).map_err(|e| refuse(exam, source, e))?;
    check_keys(exam, &client);

    match client.inbox_within(exam.on_loopback) {
        Ok(inbox) => exam.ok(format!("its inbox is {inbox}")),
        Err(error) => exam.fault(
            format!("it cannot have a relationship: {}", error.description),
            "Name an inbox with the scheme, host and port of the client_id.",
        ),
    }
    if exam.on_loopback {
        exam.warning(
            "it is on loopback, which only an edge in development accepts".into(),
            "For production, serve it over https at a public host name.",
        );
    }
    Ok(())
}

fn check_keys(exam: &mut Exam, client: &Client) {
    let usable = |algorithm: &Algorithm| client.keys.candidates(*algorithm, None).next().is_some();
    let names: Vec<_> = Algorithm::ALL.into_iter().filter(usable).map(Algorithm::name).collect();
    if names.is_empty() {
        exam.fault(
            "none of its keys can be used, so every assertion would be refused".into(),
            "Publish a P-256 key for ES256, or an RSA key of 2048 to 4096 bits for RS256 or PS384, \
             for use \"sig\". A key published with its private part, d, is exposed: replace it.",
        );
    } else {
        exam.ok(format!("its keys can sign with {}", names.join(", ")));
    }
}

fn fetch(exam: &mut Exam, member: &str, url: &str) -> Result<Value, Halt> {
    guard_url(exam.on_loopback, member, url).map_err(|error| refuse(exam, url, error))?;
    let document = match exam.get(url)? {
        Fetched::Failure { reason: FetchFailure::Timeout, detail } => {
            Err(DocumentError::new("timeout", detail))
        }
        Fetched::Failure { detail, .. } => Err(DocumentError::new("unreachable", detail)),
        Fetched::Answer(answer) => {
            let too_large = || DocumentError::new("too_large", "it is larger than 64 KB");
            read_document(answer.status, &answer.media_type(), answer.bytes().ok_or_else(too_large))
        }
    };
    document.map_err(|error| refuse(exam, url, error))
}

fn refuse(exam: &mut Exam, url: &str, DocumentError { reason, detail }: DocumentError) -> Halt {
    let mend = match reason {
        "url_refused" => "Use a whole https URL with a public host name.",
        "timeout" | "unreachable" => "Check the host's DNS and certificate, and that it is quick.",
        "status" => "Serve it at this very URL, with no redirect, login or bot challenge.",
        "media_type" => "Serve it with Content-Type: application/json.",
        "too_large" => "Shorten it, for instance by linking to a logo instead of embedding it.",
        "client_id_mismatch" => "Spell the document's client_id exactly as its URL.",
        _ => {
            "Serve a JSON object in UTF-8 with client_id, token_endpoint_auth_method, and jwks_uri \
             or jwks. A JWK Set is {\"keys\": [...]}."
        }
    };
    exam.blocked(format!("{url} would be refused ({reason}): {detail}"), mend)
}
