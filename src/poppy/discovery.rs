//! Poppy §3: the documents that lead an agent from a domain to the conversation.

use serde_json::{Value, json};

use super::utterance::words;
use crate::config::{Config, path};

/// `/.well-known/poppy.json`. VXP declares nothing here: no scope and no extension.
pub fn poppy_document(config: &Config) -> Value {
    let (words, scope) = (words(config, &config.company.locale), config.poppy.scope.as_str());
    json!({
        "protocol_version": "1.0",
        "organization": {"name": config.company.name, "domain": config.domain()},
        "auth": {"issuer": config.issuer, "scopes": {scope: words.text("sign_in.scope")}},
        "agent": {"protocols": [{
            "type": "poppy",
            "endpoint": config.url(path::CONVERSATIONS),
            "description": words.text("poppy.description"),
        }]},
    })
}

/// `/.well-known/oauth-protected-resource`.
pub fn resource_metadata(config: &Config) -> Value {
    json!({
        "resource": config.poppy_resource(),
        "authorization_servers": [config.issuer],
        "scopes_supported": [config.poppy.scope],
        "bearer_methods_supported": ["header"],
    })
}

/// The members that Poppy adds to the issuer's metadata.
pub fn issuer_members(config: &Config) -> Value {
    if !config.poppy.enabled {
        return json!({});
    }
    json!({"protected_resources": [config.poppy_resource()], "scopes_supported": [config.poppy.scope]})
}

pub use crate::released::poppy_discovery::*;
