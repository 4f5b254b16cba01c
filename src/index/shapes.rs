//! The items of the lists across customers. Each has some of its full record's members, under the same
//! names, and no summary, terms or metadata.

use serde::Serialize;

use crate::backend::shapes::EventState;
use crate::operation::shapes::WaitingFor;
use crate::operation::state::State;
use crate::outbox::initiate::Target;
use crate::outbox::question::QuestionState;
use crate::outbox::shapes::{DeliveryState, FailureView};
use crate::relationship::record;
use crate::relationship::shapes::Revoked;
use crate::shape::Time;

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListedRequest {
    pub outbox_id: String,
    pub relationship_id: String,
    pub customer_id: String,
    pub client_id: String,
    pub action: String,
    pub target: Target,
    pub created_at: Time,
    pub delivery: DeliveryState,
    pub failure: Option<FailureView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<ListedQuestion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch_id: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListedQuestion {
    pub state: QuestionState,
    pub decision: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListedRelationship {
    pub relationship_id: String,
    pub delegation_id: String,
    pub customer_id: String,
    pub client_id: String,
    pub state: record::State,
    pub actions: Vec<String>,
    pub created_at: Time,
    pub expires_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revoked: Option<Revoked>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListedOperation {
    pub operation_id: String,
    pub customer_id: String,
    pub client_id: String,
    /// The capability.
    pub operation: String,
    /// The resource.
    pub identifier: String,
    pub created_at: Time,
    pub state: State,
    pub waiting_for: Option<WaitingFor>,
    pub outbox_id: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListedEvent {
    pub event_id: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[cfg_attr(feature = "schema", schemars(with = "Time"))]
    pub timestamp: String,
    /// Null for an event about a batch.
    pub customer_id: Option<String>,
    pub state: EventState,
    pub attempts: usize,
    pub next_attempt_at: Option<Time>,
}
