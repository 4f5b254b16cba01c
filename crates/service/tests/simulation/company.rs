//! The company that every history deploys.

use serde_json::{Value, json};
use vxp_relationship::company::Company;
use vxp_relationship::config::{Config, Secrets};
use vxp_relationship::jose::base64url;

pub const ISSUER: &str = "https://shop.example";
pub const BACKEND_URL: &str = "https://shop.example/backend";
pub const API_KEY: &str = "kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk";
pub const CUSTOMER: &str = "customer.1";
pub const ORDER: &str = "P-1";

pub const QUESTION: &str = "order.confirm";
pub const NOTICE: &str = "order.notify";
pub const PROPOSAL: &str = "order.propose";
pub const CAPABILITY: &str = "order.reschedule";
pub const OPTIONS: [&str; 2] = ["confirm", "block"];

/// It has a key's shape, which is all that the stand-in for signatures needs.
pub fn public_key(number: u8) -> Value {
    let coordinate = base64url([number; 32]);
    json!({"kty": "EC", "crv": "P-256", "x": coordinate, "y": coordinate})
}

fn config() -> Config {
    let options = OPTIONS.map(|id| json!({"id": id, "wording": {"en": id}}));
    let wording = json!({"en": "Write about an order"});
    let config = json!({
        "company": {"name": "Shop"},
        "issuer": ISSUER,
        "backend": {"url": BACKEND_URL},
        "poppy": {"enabled": true},
        "retention_seconds": 604_800,
        "batches": {"max_open_per_host": 2},
        "index": {"shards": 2},
        "actions": [
            {"id": QUESTION, "kind": "question", "options": options, "wording": wording},
            {"id": NOTICE, "kind": "notice", "wording": wording},
            {"id": PROPOSAL, "kind": "proposal", "capability": CAPABILITY, "wording": wording},
        ],
        "capabilities": [{"id": CAPABILITY, "wording": {"en": "Change a delivery date"}}],
    });
    Config::parse(&config.to_string()).unwrap()
}

fn secret(name: &str) -> Option<String> {
    let key_set = |number| {
        let mut key = public_key(number);
        key["d"] = key["x"].clone();
        json!({"keys": [key]}).to_string()
    };
    Some(match name {
        "VXP_SEALING_KEY" => base64url([7; 32]),
        "VXP_RELATIONSHIP_KEYS" => key_set(1),
        "VXP_PROOF_KEYS" => key_set(2),
        "VXP_OPERATOR_KEYS" => key_set(3),
        "VXP_API_KEYS" => API_KEY.into(),
        _ => format!("whsec_{}", "A".repeat(32)),
    })
}

pub fn company() -> Company {
    Company { config: config(), secrets: Secrets::read(secret).unwrap() }
}
