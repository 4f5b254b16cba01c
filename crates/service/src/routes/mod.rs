//! From a request to its handler: who may call, and which of the table's routes it is.

mod agent;
pub mod company;
mod documents;
mod health;
mod oauth;
mod operations;
mod poppy;
mod table;

use percent_encoding::percent_decode_str;
use serde_json::json;
use vxp_relationship::config::Config;
use vxp_relationship::context::Author;
use vxp_relationship::error::{Code, Result};

use self::agent::Caller;
use self::company::Api;
use self::table::{Route, dispatch};
use crate::deployment::{Deployment, Edge};
use crate::host::Hosting;
use crate::http::{Incoming, Request, Response};
use crate::{hosted, journal};

pub use table::not_found;

pub async fn serve_request(deployment: Deployment, incoming: Box<dyn Incoming>) -> Response {
    let request_id = deployment.new_request_id();
    let request = Request::new(incoming);
    let (method, path) = (request.method.clone(), request.path.clone());
    let answer = match deployment.edge(&request_id) {
        Ok(edge) if edge.host.hosting() == Hosting::Restoring => {
            journal::replay(&edge, &request).await
        }
        Ok(edge) => route(edge, request).await,
        Err(error) => Err(error),
    };
    let response = answer.unwrap_or_else(|error| {
        if error.code != Code::AuthorizationPending {
            let fields = json!({"method": method, "route": table::name_in_log(&path)});
            deployment.log(&request_id).failure("request_failed", &error, fields);
        }
        Response::from(&error)
    });
    response.header("x-request-id", request_id).uncached_by_default()
}

async fn route(edge: Edge, mut request: Request) -> Result<Response> {
    request.path = under_issuer(&edge.company.config, &request.path)?.to_owned();
    let segments = decoded_segments(&request.path)?;
    let segments: &[&str] = &segments.iter().map(String::as_str).collect::<Vec<_>>();
    let find =
        |routes: &'static [Route<Edge>]| routes.iter().find(|it| it.params(segments).is_some());

    // The company's health routes report and mend a wrong sealing key, so they too work without it.
    let is_public = find(table::PUBLIC).is_some();
    let is_health = matches!(segments, ["company", "v1", "health", ..]);
    if !is_public
        && !is_health
        && let Err(error) = edge.require_same_objects().await
    {
        return match find(table::PAGES) {
            Some(page) => hosted::unavailable(&edge, &request, page.path, &error),
            None => Err(error),
        };
    }

    let is_page = find(table::PAGES).is_some();
    let edge = edge.acting_as(if is_page { Author::Person } else { Author::Agent });
    match segments {
        ["company", "v1", rest @ ..] => {
            let api = Api::authenticate(edge, &request).await?;
            dispatch(table::company(), api, request, rest).await
        }
        ["vxp", rest @ ..] => {
            let caller = Caller::authenticate(edge, &request).await?;
            dispatch(table::AGENT, caller, request, rest).await
        }
        ["poppy", "c", rest @ ..] if edge.company.config.poppy.enabled => {
            let authorization = request.header("authorization");
            let answer = dispatch(table::CONVERSATIONS, edge.clone(), request, rest).await;
            poppy::with_challenge(&edge, authorization.as_deref(), answer)
        }
        _ => {
            let routes = [table::PUBLIC, table::PAGES, table::OAUTH].into_iter().flatten();
            dispatch(routes, edge, request, segments).await
        }
    }
}

/// The path relative to the issuer, as the route table spells it. A proxy may have removed the issuer's
/// own path already.
fn under_issuer<'a>(config: &Config, path: &'a str) -> Result<&'a str> {
    let (_, issuer_path) = config.issuer_parts();
    let path = path.strip_prefix(issuer_path).filter(|rest| rest.starts_with('/')).unwrap_or(path);
    // RFC 8414 §3.1: the issuer's path follows the well-known name.
    match path.strip_prefix(documents::METADATA) {
        Some(rest) if rest == issuer_path => Ok(documents::METADATA),
        Some(_) => Err(not_found()),
        None => Ok(path),
    }
}

fn decoded_segments(path: &str) -> Result<Vec<String>> {
    let decode = |segment| match percent_decode_str(segment).decode_utf8() {
        Ok(decoded) => Ok(decoded.into_owned()),
        Err(_) => Err(Code::InvalidRequest.because("the path must be percent-encoded UTF-8")),
    };
    path.split('/').skip(1).map(decode).collect()
}
