//! What the edge posts to the company's backend, signed as Standard Webhooks specifies.

pub mod events;

use base64ct::{Base64, Encoding};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::clock::Instant;
use crate::config::Secrets;

pub fn envelope(kind: &str, at: Instant, data: Value) -> String {
    json!({"type": kind, "timestamp": at.rfc3339(), "data": data}).to_string()
}

/// One signature per secret, so that a backend can change secrets without a gap.
pub fn signature_headers(
    secrets: &Secrets,
    id: &str,
    now: Instant,
    body: &str,
) -> [(&'static str, String); 3] {
    let timestamp = now.seconds().to_string();
    let signatures: Vec<String> = (secrets.backend_secrets.iter())
        .filter_map(|secret| Hmac::<Sha256>::new_from_slice(secret).ok())
        .map(|mac| mac.chain_update(format!("{id}.{timestamp}.{body}")).finalize().into_bytes())
        .map(|signature| format!("v1,{}", Base64::encode_string(&signature)))
        .collect();
    [
        ("webhook-id", id.into()),
        ("webhook-timestamp", timestamp),
        ("webhook-signature", signatures.join(" ")),
    ]
}
