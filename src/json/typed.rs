//! From JSON to the company's types, with errors that name the member at fault.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Tree, require_object};

/// A member's `deserialize_with`, which refuses anything but an object.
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

/// For what a developer wrote: skips a byte-order mark, and names the member at fault.
pub fn parse_naming_fields<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    require_object(bytes).map_err(|error| error.to_string())?;
    read(bytes).map_err(|misread| misread.to_string())
}

pub(crate) fn convert<T: DeserializeOwned>(value: &Value) -> Result<T, Misread> {
    read(value.to_string().as_bytes())
}

fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Misread> {
    let tree = Tree::parse(bytes).map_err(|error| Misread { path: String::new(), error })?;
    tree.read().map_err(|error| Misread { path: tree.path_at_fault(), error })
}

pub(crate) struct Misread {
    pub path: String,
    error: serde_json::Error,
}

impl std::fmt::Display for Misread {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let separator = if self.path.is_empty() { "" } else { ": " };
        write!(out, "{}{separator}{}", self.path, self.error)
    }
}
