//! Documents that anyone may read, from any origin.

use vxp_relationship::company::path;
use vxp_relationship::discovery;
use vxp_relationship::error::Result;
use vxp_relationship::poppy::discovery::{poppy_document, resource_metadata};

use super::{method_not_allowed, not_found};
use crate::deployment::Edge;
use crate::http::{Request, Response};

const METADATA: &str = "/.well-known/oauth-authorization-server";

pub fn route(edge: &Edge, request: &Request, path: &str) -> Result<Response> {
    let (config, secrets) = (&edge.company.config, &edge.company.secrets);
    let document = match path {
        "/.well-known/vxp.json" => discovery::vxp_document(config),
        "/.well-known/poppy.json" if config.poppy.enabled => poppy_document(config),
        "/.well-known/oauth-protected-resource" if config.poppy.enabled => {
            resource_metadata(config)
        }
        path::RELATIONSHIP_KEYS => secrets.relationship_keys.jwks(),
        path::PROOF_KEYS => secrets.proof_keys.jwks(),
        path::OPERATOR_KEYS => secrets.operator_keys.jwks(),
        // RFC 8414 §3.1: the issuer's path follows the well-known name.
        _ if path.strip_prefix(METADATA) == Some(config.issuer_parts().1) => {
            discovery::issuer_metadata(config)
        }
        _ => return Err(not_found()),
    };
    let response = match request.method.as_str() {
        "GET" | "HEAD" => {
            Response::json(200, &document)?.header("cache-control", "public, max-age=60")
        }
        "OPTIONS" => Response::empty(204).header("access-control-allow-headers", "*"),
        _ => return method_not_allowed("GET"),
    };
    Ok(response.header("access-control-allow-origin", "*"))
}
