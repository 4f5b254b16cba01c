//! The records of a customer's export.

use serde::Serialize;
use serde_json::Value;

use crate::backend::shapes::UndeliveredEvent;
use crate::consent::shapes::ConsentEvidence;
use crate::oauth::details::Details;
use crate::operation::shapes::{CompanyOperation, ProofPackage, TransitionView};
use crate::operation::spending::Spending;
use crate::outbox::shapes::OutboxRecord;
use crate::relationship::shapes::{CompanyRelationship, Revoked};
use crate::shape::Time;

/// One record of a customer's export.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ExportedRecord {
    Consent {
        data: ConsentEvidence,
    },
    Delegation {
        data: DelegationView,
    },
    Relationship {
        data: CompanyRelationship,
    },
    Outbox {
        data: OutboxRecord,
    },
    Operation {
        data: Box<OperationHistory>,
        // Null until the Worker fills it in: a proof may need signing, which no transaction waits for.
        #[cfg_attr(feature = "schema", schemars(with = "ProofPackage"))]
        proof: Option<ProofPackage>,
    },
    Event {
        data: UndeliveredEvent,
    },
    Spending {
        data: Spending,
    },
    AgentRequest {
        data: AgentRequestView,
    },
    Conversation {
        data: ConversationView,
    },
    ConversationEvent {
        data: ConversationEventView,
    },
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Delegation"))]
pub struct DelegationView {
    pub delegation_id: String,
    pub client_id: String,
    pub client_name: Option<String>,
    /// The agent's own name for the person.
    pub sub: Option<String>,
    pub granted: Details,
    pub redeemed_at: Option<Time>,
    pub expires_at: Time,
    pub revoked: Option<Revoked>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OperationHistory {
    #[serde(flatten)]
    pub operation: CompanyOperation,
    pub events: Vec<TransitionView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AgentRequest"))]
pub struct AgentRequestView {
    pub request_id: String,
    pub operation: String,
    #[cfg_attr(feature = "schema", schemars(with = "crate::shape::Object"))]
    pub target: Value,
    pub created_at: Time,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Conversation"))]
pub struct ConversationView {
    pub conversation_id: String,
    pub parent_conversation_id: Option<String>,
    pub closed: bool,
    pub locale: Option<String>,
}

/// The value that the agent reads.
#[derive(Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "ConversationEvent")
)]
pub struct ConversationEventView {
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(with = "crate::shape::Object"))]
    pub event: Value,
    pub conversation_id: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OperationUnsettled {
    /// Present with the error `operation_unsettled`.
    pub operation_id: String,
}
