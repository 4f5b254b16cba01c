//! What the company sent and what came of it, as the company and the agent read them.

use serde::Serialize;

use super::entry::Failure;
use super::initiate::Target;
use super::question::QuestionState;
use crate::backend::webhook::Webhook;
use crate::jose::Jws;
use crate::shape::{Object, Time};

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OutboxRecord {
    pub outbox_id: String,
    pub relationship_id: String,
    pub customer_id: String,
    /// The agent: the URL of its metadata.
    pub client_id: String,
    /// Present if the request was an item of a batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch_id: Option<String>,
    pub action: String,
    pub target: Target,
    pub created_at: Time,
    /// Pending, delivered or failed.
    pub delivery: DeliveryState,
    /// The inbox's status in the last attempt that ended.
    pub http: Option<u16>,
    // The content is passed on as it was signed, perhaps by an earlier release.
    #[cfg_attr(feature = "schema", schemars(with = "Content"))]
    pub content: Object,
    pub attempts: Vec<AttemptView>,
    pub failure: Option<FailureView>,
    pub metadata: Option<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<QuestionView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_at: Option<Time>,
    /// Only if the inbox is a conversation: when the agent first read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::shape::Nullable<Time>"))]
    pub read_at: Option<Option<Time>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub enum DeliveryState {
    #[serde(rename = "pendiente")]
    Pending,
    #[serde(rename = "entregado")]
    Delivered,
    #[serde(rename = "fallido")]
    Failed,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct AttemptView {
    pub at: Time,
    pub http: Option<u16>,
    pub error: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Failure"))]
pub struct FailureView {
    pub code: Failure,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Question"))]
pub struct QuestionView {
    pub state: QuestionState,
    /// The option that the person chose.
    pub decision: Option<String>,
    /// The signed receipt of the answer, a JWS.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub receipt: Option<Jws>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OutboxPage {
    pub outbox: Vec<OutboxRecord>,
    /// Null on the last page.
    pub next: Option<String>,
}

/// What the agent was sent. A question has `alert_id`, and a proposal `operation_id`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Content {
    pub summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order_ref: Option<String>,
    #[serde(flatten)]
    pub question: Option<QuestionContent>,
    #[serde(flatten)]
    pub proposal: Option<ProposalContent>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct QuestionContent {
    pub alert_id: String,
    pub options: Vec<String>,
    #[cfg_attr(feature = "schema", schemars(url))]
    pub reply_url: String,
    pub expires_at: Time,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProposalContent {
    pub request_id: String,
    #[cfg_attr(feature = "schema", schemars(url))]
    pub request_url: String,
    pub proposal_id: String,
    pub operation_id: String,
    pub terms_digest: String,
}

/// The answer to an agent's reply.
#[derive(Serialize)]
pub struct Replied {
    pub alert_id: String,
    pub decision: String,
    pub receipt: Jws,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AlreadyAnswered {
    /// Present with the error `already_answered`.
    pub decision: String,
    /// Present with the error `already_answered`, for a question.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub receipt: Option<Jws>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct DeliveryFailed(pub OutboxRecord);

impl Webhook for DeliveryFailed {
    const TYPE: &'static str = "delivery.failed";
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct QuestionEnded(pub OutboxRecord);

impl Webhook for QuestionEnded {
    const TYPE: &'static str = "question.ended";
}
