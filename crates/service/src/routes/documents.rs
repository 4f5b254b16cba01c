//! Documents that anyone may read, from any origin.

use serde_json::Value;
use vxp_relationship::config::Config;
use vxp_relationship::discovery;
use vxp_relationship::error::Result;
use vxp_relationship::poppy::discovery::{poppy_document, resource_metadata};

use super::not_found;
use crate::deployment::Edge;
use crate::http::{Request, Response};

pub const METADATA: &str = "/.well-known/oauth-authorization-server";

pub async fn vxp(edge: &Edge, request: &Request) -> Result<Response> {
    publish(request, &discovery::vxp_document(&edge.company.config))
}

pub async fn issuer_metadata(edge: &Edge, request: &Request) -> Result<Response> {
    publish(request, &discovery::issuer_metadata(&edge.company.config))
}

pub async fn poppy(edge: &Edge, request: &Request) -> Result<Response> {
    publish(request, &poppy_document(with_poppy(edge)?))
}

pub async fn protected_resource(edge: &Edge, request: &Request) -> Result<Response> {
    publish(request, &resource_metadata(with_poppy(edge)?))
}

pub async fn relationship_keys(edge: &Edge, request: &Request) -> Result<Response> {
    publish(request, &edge.company.secrets.relationship_keys.jwks())
}

pub async fn proof_keys(edge: &Edge, request: &Request) -> Result<Response> {
    publish(request, &edge.company.secrets.proof_keys.jwks())
}

pub async fn operator_keys(edge: &Edge, request: &Request) -> Result<Response> {
    publish(request, &edge.company.secrets.operator_keys.jwks())
}

fn with_poppy(edge: &Edge) -> Result<&Config> {
    let config = &edge.company.config;
    if config.poppy.enabled { Ok(config) } else { Err(not_found()) }
}

fn publish(request: &Request, document: &Value) -> Result<Response> {
    let response = if request.method == "OPTIONS" {
        Response::empty(204).header("access-control-allow-headers", "*")
    } else {
        Response::json(200, document)?.header("cache-control", "public, max-age=60")
    };
    Ok(response.header("access-control-allow-origin", "*"))
}
