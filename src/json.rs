//! Reading and joining JSON objects.

use serde::de::{DeserializeOwned, Error as _};

/// Serde would also read a struct from an array, which no protocol here allows.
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

/// The same for a member, as its `deserialize_with`.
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

/// For what a developer wrote: skips a byte-order mark, and names the member at fault.
#[cfg(feature = "company")]
pub fn parse_naming_fields<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    parse_object(bytes).map_err(|error| {
        // Tracking the path is slow, so only a document that failed pays for it.
        let mut reader = serde_json::Deserializer::from_slice(bytes);
        match serde_path_to_error::deserialize::<_, T>(&mut reader) {
            Err(located) if located.inner().is_data() && located.path().iter().len() > 0 => {
                located.to_string()
            }
            _ => error.to_string(),
        }
    })
}

/// The object `base`, with the members of the object `more` added.
pub fn merged(mut base: serde_json::Value, more: serde_json::Value) -> serde_json::Value {
    if let (Some(members), serde_json::Value::Object(more)) = (base.as_object_mut(), more) {
        members.extend(more);
    }
    base
}
