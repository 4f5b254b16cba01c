//! What the types of requests, answers and events are made of.
//!
//! Each such type is the source of its JSON. With the feature `schema`, the OpenAPI document and the
//! TypeScript types are generated from it, and its doc comments become their descriptions.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::clock::Instant;

/// A JSON object with any members.
pub type Object = Map<String, Value>;

/// The members of a struct.
pub fn members_of(shape: &impl Serialize) -> Object {
    match json!(shape) {
        Value::Object(members) => members,
        _ => Object::new(),
    }
}

// In RFC 3339. A doc comment here would become the description of every time.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline, extend("format" = "date-time")))]
pub struct Time(String);

impl From<Instant> for Time {
    fn from(at: Instant) -> Self {
        Self(at.rfc3339())
    }
}

/// For `schemars(with)`. The document lets a member be absent or null, and never both, unless it
/// has this type.
#[cfg(feature = "schema")]
pub struct Nullable<T>(std::marker::PhantomData<T>);

#[cfg(feature = "schema")]
impl<T: schemars::JsonSchema> schemars::JsonSchema for Nullable<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("Nullable{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"oneOf": [generator.subschema_for::<T>(), {"type": "null"}]})
    }
}
