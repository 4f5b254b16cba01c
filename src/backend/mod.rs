//! What the edge posts to the company's backend, signed as Standard Webhooks specifies.

#[doc(hidden)]
pub mod answer;
pub mod events;
#[doc(hidden)]
pub mod shapes;
pub mod undelivered;
#[doc(hidden)]
pub mod webhook;

use base64ct::{Base64, Encoding};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::clock::Instant;
use crate::config::Secrets;
use crate::error::{Code, Error};

/// A question for the backend. `kind` is its `type`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BackendCall {
    pub kind: String,
    pub data: Value,
}

pub fn unavailable(cause: impl std::fmt::Display) -> Error {
    Code::BackendUnavailable.because(format!("the company's backend failed: {cause}"))
}

pub fn envelope(kind: &str, at: Instant, data: Value) -> String {
    json!(webhook::Envelope { kind, timestamp: at.into(), data }).to_string()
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
