//! From a request's method and path to its handler.

mod agent;
mod company;
mod export;
mod health;
mod oauth;
mod operations;
mod poppy;
mod public;
mod support;

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use serde_json::json;
use vxp_relationship::company::path;
use vxp_relationship::error::{Code, Error, Result};

use crate::deployment::Edge;
use crate::hosted;
use crate::http::{Request, Response};
use crate::log::{Log, route_name};

const PAGES: [&str; 3] = [path::APPROVAL, path::CONSENT, path::RELATIONSHIPS];

pub async fn respond(
    edge: Result<Edge>,
    request: web_sys::Request,
    request_id: String,
) -> Response {
    let answer = async { route(&edge?, &Request::new(Clone::clone(&request))).await }.await;
    let response = answer.unwrap_or_else(|error| {
        if error.code != Code::AuthorizationPending {
            let fields = json!({"method": request.method(), "route": route_name(&request.url())});
            Log { request_id: Some(&request_id) }.failure("request_failed", &error, fields);
        }
        Response::from(&error)
    });
    response.header("x-request-id", request_id)
}

async fn route(edge: &Edge, request: &Request) -> Result<Response> {
    // A proxy may have stripped the issuer's path.
    let (full, issuer_path) = (request.path.as_str(), edge.company.config.issuer_parts().1);
    let path = full.strip_prefix(issuer_path).filter(|rest| rest.starts_with('/')).unwrap_or(full);
    let segments: Vec<Cow<str>> = path
        .split('/')
        .skip(1)
        .map(|segment| percent_decode_str(segment).decode_utf8())
        .collect::<Result<_, _>>()
        .map_err(|_| Code::InvalidRequest.because("the path must be percent-encoded UTF-8"))?;
    let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();

    if needs_sealing_key(&segments)
        && let Err(error) = edge.require_sealing_key().await
    {
        let page = PAGES.into_iter().find(|page| *page == path);
        return match page {
            Some(page) => hosted::unavailable(edge, request, page, &error),
            None => Err(error),
        };
    }

    let has_poppy = edge.company.config.poppy.enabled;
    match (path, segments.as_slice()) {
        (_, ["company", "v1", rest @ ..]) => company::route(edge, request, rest).await,
        (_, ["vxp", rest @ ..]) => agent::route(edge, request, path, rest).await,
        (_, ["health"]) => health::alive(edge, request).await,
        (_, ["poppy", "c", rest @ ..]) if has_poppy => {
            poppy::route(edge, request, path, rest).await
        }
        (path::APPROVAL, _) if has_poppy => hosted::approval(edge, request).await,
        (path::TOKEN, _) => oauth::token(edge, request).await,
        (path::DEVICE, _) => oauth::device(edge, request).await,
        (path::REVOKE, _) => oauth::revoke(edge, request).await,
        (path::RELATIONSHIPS, _) => hosted::relationships(edge, request).await,
        (path::CONSENT, _) => hosted::consent(edge, request).await,
        _ => public::route(edge, request, path),
    }
}

/// All but the public documents, and the routes that report and mend a changed key.
fn needs_sealing_key(segments: &[&str]) -> bool {
    !matches!(
        segments,
        [".well-known" | "keys" | "operator" | "health", ..] | ["company", "v1", "health", ..]
    )
}

fn not_found() -> Error {
    Code::NotFound.because("there is no such route")
}

pub fn method_not_allowed(allowed: &str) -> Result<Response> {
    Ok(Response::from(&Code::MethodNotAllowed.because(format!("this route takes {allowed}")))
        .header("allow", allowed))
}
