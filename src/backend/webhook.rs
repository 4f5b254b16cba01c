//! What the edge posts to the backend: events, and calls that wait for an answer.

use serde::Serialize;
use serde_json::json;

use super::{BackendCall, envelope};
use crate::clock::Instant;
use crate::shape::Time;

/// The `data` of an event or a call. Each is listed in crates/openapi, for the document.
pub trait Webhook: Serialize {
    const TYPE: &'static str;

    fn to_call(&self) -> BackendCall {
        BackendCall { kind: Self::TYPE.into(), data: json!(self) }
    }

    fn to_body(&self, at: Instant) -> String {
        envelope(Self::TYPE, at, json!(self))
    }
}

/// A call whose answer has a body.
pub trait Answered: Webhook {
    type Answer;
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Envelope<'a, Data> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub timestamp: Time,
    pub data: Data,
}
