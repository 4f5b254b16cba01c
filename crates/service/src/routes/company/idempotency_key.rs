//! The `Idempotency-Key` of a company's call, which may be percent-encoded.

use percent_encoding::percent_decode_str;
use vxp_relationship::error::{Code, Result};
use vxp_relationship::idempotency::require_key;

use crate::http::Request;

pub fn read(request: &Request) -> Result<String> {
    let key = request.header("idempotency-key");
    match request.header("idempotency-key-encoding").as_deref() {
        None => require_key(key),
        Some("percent") => {
            require_key(key.map(|key| percent_decode_str(&key).decode_utf8_lossy().into_owned()))
        }
        Some(_) => Err(Code::InvalidRequest.because("Idempotency-Key-Encoding: must be percent")),
    }
}
