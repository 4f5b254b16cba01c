//! Reading what the backend answers. An error names the member at fault and never quotes a value,
//! which could be personal data.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::unavailable;
use crate::clock::{HOUR, Instant};
use crate::error::{Error, Result};
use crate::json::{Misread, convert, read_object, require_exact_numbers};
use crate::retry::parse_retry_after;

/// A longer `Retry-After` counts as this, so that one wrong header cannot hold work up for days.
const MAX_RETRY_AFTER_SECONDS: u64 = HOUR;

/// The error for an answer that is not 2xx. The error's `retry_after` is how long the backend asks us
/// to wait.
pub fn refusal(status: u16, retry_after: Option<&str>, now: Instant) -> Error {
    let error = unavailable(format!("it answered {status}"));
    match retry_after.and_then(|header| parse_retry_after(header, now)) {
        Some(at) => error.retry_after(now.seconds_until(at).min(MAX_RETRY_AFTER_SECONDS)),
        None => error,
    }
}

/// The body of the answer to the call `kind`. RFC 8259 §8.1 lets a reader skip a byte order mark.
pub fn parse<T: DeserializeOwned>(kind: &str, body: &[u8]) -> Result<T> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    require_exact_numbers(body, is_kept)
        .map_err(|cause| unavailable(format!("in its answer to {kind}, {cause}")))?;
    let answer = serde_json::from_slice(body).unwrap_or(Value::Null);
    require_object(kind, &answer)?;
    read_object(body, &answer).map_err(|misread| misread_answer(kind, &misread))
}

/// The members that are stored or passed on, and whose numbers must therefore not change.
fn is_kept(name: &[u8]) -> bool {
    matches!(name, b"terms" | b"precondition" | b"observed" | b"result")
}

/// Like [`parse`], for an answer that is already parsed.
pub(crate) fn read<T: DeserializeOwned>(kind: &str, answer: &Value) -> Result<T> {
    require_object(kind, answer)?;
    convert(answer).map_err(|misread| misread_answer(kind, &misread))
}

fn require_object(kind: &str, answer: &Value) -> Result<()> {
    if answer.is_object() {
        return Ok(());
    }
    Err(unavailable(format!("its answer to {kind} must be a JSON object in UTF-8")))
}

fn misread_answer(kind: &str, misread: &Misread) -> Error {
    let fault = describe(&misread.path, &misread.error.to_string());
    unavailable(format!("in its answer to {kind}, {fault}"))
}

/// Serde's message quotes the value that it found, so only its words about the type are used.
fn describe(path: &str, message: &str) -> String {
    // For these two faults the path ends at the object, and the message names its member.
    let separator = if path.is_empty() { "" } else { "." };
    let name = message.split('`').nth(1).unwrap_or_default();
    if message.starts_with("missing field ") {
        return format!("{path}{separator}{name}: must be present");
    }
    if message.starts_with("duplicate field ") {
        return format!("{path}{separator}{name}: must appear only once");
    }
    let expected = match message.rsplit_once(", expected ").map(|(_, expected)| expected) {
        Some("a sequence") => "an array",
        Some("a map") => "an object",
        Some("a boolean") => "true or false",
        Some("variant identifier" | "string or map" | "map with a single key") => "a string",
        Some(name) if name.starts_with("struct ") => "an object",
        Some(expected) => expected,
        None => "as documented",
    };
    format!("{path}: must be {expected}")
}
