//! A company for the tests.

use serde_json::{Value, json};

use crate::company::Company;
use crate::config::{Config, Secrets};
use crate::jose::{PrivateKey, base64url};

pub const ISSUER: &str = "https://shop.example/e/shop";
pub const QUESTION: &str = "order.confirm";
pub const NOTICE: &str = "order.notify";
pub const PROPOSAL: &str = "order.propose";
pub const CAPABILITY: &str = "order.reschedule";

pub fn config_json() -> Value {
    let option = |id: &str| json!({"id": id, "wording": {"en": id}});
    json!({
        "company": {"name": "Shop"},
        "issuer": ISSUER,
        "backend": {"url": "https://shop.example/backend"},
        "actions": [
            {"id": QUESTION, "kind": "question", "options": [option("confirm"), option("block")],
             "wording": {"en": "Ask about an order", "es": "Preguntar por un pedido"}},
            {"id": NOTICE, "kind": "notice", "wording": {"en": "Report a problem"}},
            {"id": PROPOSAL, "kind": "proposal", "capability": CAPABILITY, "wording": {"en": "Propose a date"}},
        ],
        "capabilities": [{"id": CAPABILITY, "wording": {"en": "Change a delivery date"}}],
    })
}

pub fn key(seed: u8) -> PrivateKey {
    PrivateKey::from_scalar(&[seed; 32]).unwrap()
}

pub fn secret(name: &str) -> Option<String> {
    let key_set = |seed| format!(r#"{{"keys":[{}]}}"#, key(seed).to_json());
    Some(match name {
        "VXP_SEALING_KEY" => base64url([7; 32]),
        "VXP_RELATIONSHIP_KEYS" => key_set(1),
        "VXP_PROOF_KEYS" => key_set(2),
        "VXP_OPERATOR_KEYS" => key_set(3),
        "VXP_API_KEYS" => "k".repeat(32),
        _ => format!("whsec_{}", "A".repeat(32)),
    })
}

pub fn company() -> Company {
    Company {
        config: Config::parse(&config_json().to_string()).unwrap(),
        secrets: Secrets::read(secret).unwrap(),
    }
}
