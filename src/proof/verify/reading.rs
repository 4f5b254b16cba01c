//! How a proof's JSON and base64url are read and compared.

use base64::Engine as _;
use base64::alphabet::URL_SAFE;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use serde_json::Value;

use super::Failure;
use crate::jose::{CanonicalError, StrictError, strict_json};

const MAX_DOCUMENT_BYTES: usize = 1024 * 1024;

pub trait Members {
    /// An absent member reads as `null`.
    fn at(&self, name: &str) -> &Value;
    /// The items of an array. Any other value has none.
    fn items(&self) -> &[Value];
}

impl Members for Value {
    fn at(&self, name: &str) -> &Value {
        self.get(name).unwrap_or(&Value::Null)
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }
}

/// The format's comparisons take `true` for 1 and `false` for 0.
pub fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or(value.as_bool().map(i64::from))
}

pub fn is_number(value: &Value, number: usize) -> bool {
    integer(value) == Some(number as i64)
}

/// Compares two values. A float stands for a value that was not kept, so it equals nothing.
pub fn same(one: &Value, other: &Value) -> bool {
    match integer(one) {
        Some(number) => integer(other) == Some(number),
        None => one == other && !one.is_f64(),
    }
}

/// Parses strict JSON. The caller supplies the failures, because their codes depend on what is being
/// read.
pub fn json(bytes: &[u8], not_json: Failure, repeated: Failure) -> Result<Value, Failure> {
    strict_json(bytes).map_err(|error| match error {
        StrictError::NotJson => not_json,
        StrictError::RepeatedName => repeated,
        StrictError::LoneSurrogateInName => Failure::Malformed("a name has a lone surrogate"),
        StrictError::TooDeep => CanonicalError::TooDeep.into(),
    })
}

pub fn json_value(bytes: &[u8], not_json: Failure) -> Result<Value, Failure> {
    json(bytes, not_json, Failure::Unplaced("duplicate_member"))
}

/// Parses a whole package, operation or part of a checkpoint, which must be an object.
pub fn document(text: impl AsRef<[u8]>, complaint: &'static str) -> Result<Value, Failure> {
    if text.as_ref().len() > MAX_DOCUMENT_BYTES {
        return Err(Failure::Malformed("the package or the operation is larger than 1 MB"));
    }
    let value = json_value(text.as_ref(), Failure::Malformed(complaint))?;
    if value.is_object() { Ok(value) } else { Err(Failure::Malformed(complaint)) }
}

/// Decodes the base64url of salts, keys and the log. It accepts either alphabet, spare bits, and stray
/// ASCII.
pub fn lenient_base64url(text: &str) -> Option<Vec<u8>> {
    static ENGINE: GeneralPurpose =
        GeneralPurpose::new(&URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));
    let digits = text.bytes().filter_map(|byte| match byte {
        b'+' | b'-' => Some(b'-'),
        b'/' | b'_' => Some(b'_'),
        // Keep bytes that are not ASCII, so that the decoder refuses them.
        _ => (byte.is_ascii_alphanumeric() || !byte.is_ascii()).then_some(byte),
    });
    ENGINE.decode(digits.collect::<Vec<u8>>()).ok()
}

/// Splits a compact JWS into its signed part and its three segments.
pub fn segments(jws: &str) -> Option<(&str, [&str; 3])> {
    let (signed, signature) = jws.rsplit_once('.')?;
    let (header, payload) = signed.split_once('.')?;
    (!payload.contains('.')).then_some((signed, [header, payload, signature]))
}
