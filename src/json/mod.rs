//! Reading and joining JSON objects.

#[cfg(feature = "company")]
mod numbers;
mod objects_only;
#[cfg(all(test, feature = "company"))]
mod tests;
mod typed;

use serde::de::{DeserializeOwned, Error as _};
use serde_json::{Map, Value};

#[cfg(feature = "company")]
pub(crate) use numbers::require_exact_numbers;
pub(crate) use typed::convert;
#[cfg(feature = "company")]
pub(crate) use typed::{Misread, read_object};
#[cfg(feature = "company")]
pub use typed::{object, parse_naming_fields};

pub use crate::released::json::*;

/// Parses JSON that this program wrote: a record, a view, a sealed value, or a call between objects.
pub fn parse_own<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(bytes)
}

/// Parses an object only. serde would also read a struct from an array, which no protocol here allows.
pub fn parse_object<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    require_object(bytes)?;
    serde_json::from_slice(bytes)
}

fn require_object(bytes: &[u8]) -> serde_json::Result<()> {
    if bytes.trim_ascii_start().starts_with(b"{") {
        Ok(())
    } else {
        Err(serde_json::Error::custom("expected a JSON object"))
    }
}

/// The object `base`, with the members of the object `more` added.
pub fn merged(mut base: Value, more: Value) -> Value {
    if let (Some(members), Value::Object(more)) = (base.as_object_mut(), more) {
        members.extend(more);
    }
    base
}

/// An object's members, from their names and values.
pub fn members<'a>(pairs: impl IntoIterator<Item = (&'a str, Value)>) -> Map<String, Value> {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}
