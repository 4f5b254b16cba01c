//! The public documents that lead an agent from a domain to this issuer and its keys.

use serde_json::{Value, json};

use crate::config::{Action, Capability, Config, Effect, path};
use crate::jose::Algorithm;
use crate::json::merged;
use crate::oauth::details::{CAPABILITY_TYPE, RELATIONSHIP_TYPE};
use crate::oauth::grant;

const VERSION: &str = "0.1";

fn action_ids(config: &Config) -> Vec<&str> {
    config.actions.iter().map(|action| action.id.as_str()).collect()
}

/// Each action's kind and wording, so that an agent can say what it is about to ask for.
fn action_details(config: &Config) -> Vec<Value> {
    let details = |action: &Action| {
        let options = action.options.iter().map(|it| json!({"id": it.id, "wording": it.wording}));
        json!({
            "id": action.id,
            "kind": action.kind,
            "wording": action.wording,
            "options": options.collect::<Vec<_>>(),
            "open_options": action.open_options,
        })
    };
    config.actions.iter().map(details).collect()
}

fn capability(capability: &Capability) -> Value {
    let described = json!({
        "id": capability.id,
        "effect": capability.effect,
        "access": "delegated",
        "admission": "dynamic",
        "authorization_details_type": CAPABILITY_TYPE,
    });
    match capability.effect {
        Effect::Read => described,
        Effect::Write => merged(
            described,
            json!({"commitment_modes": ["firm", "conditional"], "outcome_proof": true}),
        ),
    }
}

/// `/.well-known/vxp.json`. It names no key: trust comes from the issuer's metadata alone.
pub fn vxp_document(config: &Config) -> Value {
    json!({
        "protocol": "vxp",
        "version": VERSION,
        "status": "experimental",
        "organization": {"name": config.company.name, "domain": config.domain()},
        "issuer": config.issuer,
        "endpoint": config.url(path::ENDPOINT),
        "capabilities": config.capabilities.iter().map(capability).collect::<Vec<_>>(),
        "limits": config.negotiation,
        "outcome_proof": {"version": VERSION, "trust": "issuer_metadata"},
        "vxp": {
            "version": VERSION,
            "relationship": {
                "authorization_details_type": RELATIONSHIP_TYPE,
                "company_initiated_actions": action_ids(config),
                "actions": action_details(config),
            },
            "proof": {"trust": "issuer_metadata"},
        },
    })
}

/// The authorization server's metadata (RFC 8414).
pub fn issuer_metadata(config: &Config) -> Value {
    let algorithms = Algorithm::ALL.map(Algorithm::name);
    let metadata = json!({
        "issuer": config.issuer,
        "token_endpoint": config.url(path::TOKEN),
        "revocation_endpoint": config.url(path::REVOKE),
        "device_authorization_endpoint": config.url(path::DEVICE),
        "grant_types_supported": [grant::JWT_BEARER, grant::DEVICE_CODE, grant::REFRESH_TOKEN],
        "response_types_supported": [],
        "token_endpoint_auth_methods_supported": ["private_key_jwt"],
        "token_endpoint_auth_signing_alg_values_supported": algorithms,
        "revocation_endpoint_auth_methods_supported": ["private_key_jwt"],
        "revocation_endpoint_auth_signing_alg_values_supported": algorithms,
        "dpop_signing_alg_values_supported": [Algorithm::Es256.name()],
        "client_id_metadata_document_supported": true,
        "authorization_details_types_supported": [CAPABILITY_TYPE, RELATIONSHIP_TYPE],
        "vxp_relationship": {
            "version": VERSION,
            "jwks_uri": config.url(path::RELATIONSHIP_KEYS),
            "company_initiated_actions": action_ids(config),
            "actions": action_details(config),
            "status_hints": true,
        },
        // Agents find the company's domain here even when they want no proofs.
        "vxp_proof": {
            "version": VERSION,
            "company": config.issuer,
            "domains": [config.domain()],
            "pact": [],
            "jwks_uri": config.url(path::PROOF_KEYS),
            "operator": {"issuer": config.url(path::OPERATOR), "jwks_uri": config.url(path::OPERATOR_KEYS)},
            // One Worker holds both the company's and the operator's proof keys.
            "custody": "operator_hosted",
        },
    });
    merged(metadata, crate::poppy::discovery::issuer_members(config))
}
