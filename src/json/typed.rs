//! From JSON to the company's types, with errors that name the member at fault.

use serde::Deserialize;
#[cfg(feature = "company")]
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::objects_only::ObjectsOnly;

/// A member's `deserialize_with`, which refuses anything but an object.
#[cfg(feature = "company")]
pub fn object<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de>>(
    member: D,
) -> Result<T, D::Error> {
    use serde::de::{MapAccess, Visitor, value::MapAccessDeserializer};

    struct Object<T>(std::marker::PhantomData<T>);

    impl<'de, T: serde::Deserialize<'de>> Visitor<'de> for Object<T> {
        type Value = T;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
            T::deserialize(MapAccessDeserializer::new(members))
        }
    }
    member.deserialize_map(Object(std::marker::PhantomData))
}

/// Parses JSON that a developer wrote. It skips a byte-order mark, and names the member at fault.
#[cfg(feature = "company")]
pub fn parse_naming_fields<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    super::require_object(bytes).map_err(|error| error.to_string())?;
    let value = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
    read_object(bytes, &value).map_err(|misread| misread.to_string())
}

/// Reads `value`, which was parsed from `text`. A `Value` keeps only the last of a repeated member,
/// so the text is read too, and there serde refuses the repetition.
#[cfg(feature = "company")]
pub(crate) fn read_object<T: DeserializeOwned>(text: &[u8], value: &Value) -> Result<T, Misread> {
    convert::<T>(value)?;
    Ok(serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(text))?)
}

pub(crate) fn convert<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T, Misread> {
    Ok(serde_path_to_error::deserialize(ObjectsOnly(value))?)
}

pub(crate) struct Misread {
    /// The path of the member at fault, like `actions[0].id`. It is empty for the whole document.
    pub path: String,
    pub error: serde_json::Error,
}

impl From<serde_path_to_error::Error<serde_json::Error>> for Misread {
    fn from(error: serde_path_to_error::Error<serde_json::Error>) -> Self {
        let is_at_top = error.path().iter().next().is_none();
        let path = if is_at_top { String::new() } else { error.path().to_string() };
        Self { path, error: error.into_inner() }
    }
}

impl std::fmt::Display for Misread {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let separator = if self.path.is_empty() { "" } else { ": " };
        write!(out, "{}{separator}{}", self.path, self.error)
    }
}
