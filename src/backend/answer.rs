//! Reading what the backend answers. An error names the member at fault and never quotes a value,
//! which could be personal data.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::unavailable;
use crate::clock::{HOUR, Instant};
use crate::error::{Error, Result};
use crate::json::{Tree, require_exact_numbers};
use crate::retry::parse_retry_after;

/// A longer `Retry-After` counts as this, so that one wrong header cannot hold work up for days.
const MAX_RETRY_AFTER_SECONDS: u64 = HOUR;

/// For an answer that is not 2xx. The error's `retry_after` is how long the backend asks us to wait.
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
    let is_object = body.trim_ascii_start().starts_with(b"{");
    require_exact_numbers(body, is_kept)
        .map_err(|cause| unavailable(format!("in its answer to {kind}, {cause}")))?;
    let Some(tree) = Tree::parse(body).ok().filter(|_| is_object) else {
        return Err(unavailable(format!("its answer to {kind} must be a JSON object in UTF-8")));
    };
    tree.read().map_err(|error| {
        let fault = describe(&tree.path_at_fault(), &error.to_string());
        unavailable(format!("in its answer to {kind}, {fault}"))
    })
}

/// The members that are stored or passed on, and whose numbers must therefore not change.
fn is_kept(name: &[u8]) -> bool {
    matches!(name, b"terms" | b"precondition" | b"observed" | b"result")
}

/// The same for an answer that is already parsed.
pub(crate) fn read<T: DeserializeOwned>(kind: &str, answer: &Value) -> Result<T> {
    parse(kind, answer.to_string().as_bytes())
}

/// Serde's message quotes the value that it found, so only its words about the type are used.
fn describe(path: &str, message: &str) -> String {
    if let Some(name) = message.strip_prefix("missing field ") {
        let separator = if path.is_empty() { "" } else { "." };
        return format!("{path}{separator}{}: must be present", name.trim_matches('`'));
    }
    if message.starts_with("duplicate field ") {
        return format!("{path}: must appear only once");
    }
    let expected = match message.rsplit_once(", expected ").map(|(_, expected)| expected) {
        Some("a sequence") => "an array",
        Some("a map") => "an object",
        Some("a boolean") => "true or false",
        Some("variant identifier") => "a string",
        Some(name) if name.starts_with("enum ") => "a string",
        Some(name) if name.starts_with("struct ") => "an object",
        Some(expected) => expected,
        None => "as documented",
    };
    format!("{path}: must be {expected}")
}
