//! Canonical JSON (RFC 8785), for the values that VXP Proof allows: no fractions, no huge integers.

use serde_json::{Map, Value};

/// The largest integer that every JSON reader holds exactly.
const MAX_INTEGER: u64 = (1 << 53) - 1;
/// How deeply arrays and objects may nest.
pub const MAX_NESTING: usize = 64;
/// A `Value` cannot hold a string with a lone surrogate, so a reader puts this number in its place.
pub(super) const LONE_SURROGATE: f64 = f64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CanonicalError {
    NumberOutOfProfile,
    LoneSurrogate,
    TooDeep,
}

impl CanonicalError {
    pub fn cause(self) -> &'static str {
        match self {
            Self::NumberOutOfProfile => "a number is not an integer within ±(2^53−1)",
            Self::LoneSurrogate => "a string has a lone surrogate",
            Self::TooDeep => "it is nested more than 64 levels deep",
        }
    }
}

/// Fails at the first value, in canonical order, that has no canonical form.
pub fn canonical_json(value: &Value) -> Result<String, CanonicalError> {
    let mut text = String::new();
    write(&mut text, value, 0)?;
    Ok(text)
}

fn write(text: &mut String, value: &Value, depth: usize) -> Result<(), CanonicalError> {
    match value {
        Value::Null => text.push_str("null"),
        Value::Bool(truth) => text.push_str(if *truth { "true" } else { "false" }),
        Value::Number(number) => match number.as_i64() {
            Some(integer) if integer.unsigned_abs() <= MAX_INTEGER => {
                text.push_str(&integer.to_string());
            }
            _ if *value == LONE_SURROGATE => return Err(CanonicalError::LoneSurrogate),
            _ => return Err(CanonicalError::NumberOutOfProfile),
        },
        Value::String(string) => write_string(text, string),
        _ if depth == MAX_NESTING => return Err(CanonicalError::TooDeep),
        Value::Array(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                text.extend((index > 0).then_some(','));
                write(text, item, depth + 1)?;
            }
            text.push(']');
        }
        Value::Object(members) => {
            text.push('{');
            for (index, (name, member)) in in_utf16_order(members).into_iter().enumerate() {
                text.extend((index > 0).then_some(','));
                write_string(text, name);
                text.push(':');
                write(text, member, depth + 1)?;
            }
            text.push('}');
        }
    }
    Ok(())
}

/// Serde's escapes are those of RFC 8785 §3.2.2.2.
fn write_string(text: &mut String, string: &str) {
    text.push_str(&serde_json::to_string(string).unwrap_or_default());
}

/// Sorts members as RFC 8785 §3.2.3 requires. The map's own order differs only past U+D7FF, so
/// inserting is quick, and spares the browser build a sorting routine.
fn in_utf16_order(members: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut sorted: Vec<(&String, &Value)> = Vec::new();
    for (name, value) in members {
        let place = sorted.partition_point(|(it, _)| it.encode_utf16().lt(name.encode_utf16()));
        sorted.insert(place, (name, value));
    }
    sorted
}
