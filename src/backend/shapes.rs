//! Undelivered events, as support reads them.

use serde::{Deserialize, Serialize};

use crate::shape::{Object, Time};

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UndeliveredEvent {
    /// The event's `webhook-id`.
    pub event_id: String,
    #[serde(flatten)]
    pub posted: PostedEvent,
    /// `abandoned` after three days of retries.
    pub state: EventState,
    /// How many attempts were made since the event was stored or last replayed.
    pub attempts: usize,
    pub next_attempt_at: Option<Time>,
}

// An event's stored body, read back.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PostedEvent {
    #[serde(rename = "type")]
    pub kind: String,
    #[cfg_attr(feature = "schema", schemars(with = "Time"))]
    pub timestamp: String,
    pub data: Object,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum EventState {
    Retrying,
    Abandoned,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EventPage {
    pub events: Vec<UndeliveredEvent>,
    /// Null on the last page.
    pub next: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Replayed {
    pub replayed: usize,
}

impl PostedEvent {
    pub(crate) fn customer_id(&self) -> Option<&str> {
        self.data.get("customer_id")?.as_str()
    }
}
