//! The rules of an agent's inbox and client, beyond those of [`crate::verify`].

pub mod agreement;
pub mod company;
pub mod inbox;
#[doc(hidden)]
pub mod message;
pub mod proposal;
#[cfg(test)]
mod tests;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A decision, as a value that holds all that it depends on.
pub trait Rule: DeserializeOwned {
    fn apply(self) -> Result<Value, Refusal>;

    /// The refusal of input that does not parse. The agent's own part is typed, so the company's is at
    /// fault.
    fn unreadable(cause: &str) -> Refusal {
        Refusal::new(502, "malformed_response", format!("the company's answer: {cause}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Refusal {
    /// The HTTP status that fits.
    pub status: u16,
    pub error: String,
    pub error_description: String,
    /// How many seconds to wait before trying again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u64>,
}

impl Refusal {
    pub fn new(status: u16, error: &str, description: impl Into<String>) -> Self {
        let error_description = description.into();
        Self { status, error: error.into(), error_description, retry_after: None }
    }
}

fn require(holds: bool, status: u16, error: &str, description: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::new(status, error, description)) }
}

fn text<'a>(document: &'a Value, pointer: &str) -> Option<&'a str> {
    document.pointer(pointer)?.as_str()
}

fn list<'a>(document: &'a Value, pointer: &str) -> &'a [Value] {
    document.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Whether `id` is safe as one segment of a URL's path.
fn is_identifier(id: &str) -> bool {
    (1..=128).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
