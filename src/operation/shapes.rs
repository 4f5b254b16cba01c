//! Requests and operations, as the agent and the company read them.

use serde::Serialize;
use serde_json::Value;

use super::state::State;
use crate::backend::webhook::Webhook;
use crate::config::Effect;
use crate::shape::{Object, Time};

// What a request shows whether or not it has an operation.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RequestView {
    pub request_id: String,
    /// The capability.
    pub operation: String,
    #[cfg_attr(feature = "schema", schemars(with = "Object"))]
    pub target: Value,
    pub state: State,
    pub projections: Projections,
    /// Why the operation ended, once it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The state in the terms of other protocols.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Projections {
    pub a2a: String,
    // Null only for a request that has no operation, which the company never reads.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub poppy: Option<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AgentOperation {
    #[serde(flatten)]
    pub request: RequestView,
    pub operation_id: String,
    pub proposal: ProposalView,
    pub effects: Vec<EffectView>,
    pub cancellation: Option<Cancellation>,
    pub result: Option<OperationResult>,
    /// Where the agent reads the proof.
    #[cfg_attr(feature = "schema", schemars(url))]
    pub proof_url: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Operation"))]
pub struct CompanyOperation {
    #[serde(flatten)]
    pub shared: AgentOperation,
    pub customer_id: String,
    pub client_id: String,
    /// The resource.
    pub identifier: String,
    pub created_at: Time,
    pub terms_digest: String,
    pub waiting_for: Option<WaitingFor>,
    /// The latest read-back.
    pub observed: Option<Object>,
    /// Set only for a proposal of yours.
    pub outbox_id: Option<String>,
    pub metadata: Option<Object>,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum WaitingFor {
    Review,
    Settlement,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Proposal"))]
pub struct ProposalView {
    pub id: String,
    pub revision: u32,
    pub state: State,
    pub summary: String,
    #[cfg_attr(feature = "schema", schemars(with = "Object"))]
    pub terms: Value,
    pub commitment: Commitment,
    pub expires_at: Time,
    pub user_approval_required: bool,
    pub limits: NegotiationLimits,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Commitment {
    pub mode: CommitmentMode,
    pub requires: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum CommitmentMode {
    Firm,
    Conditional,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct NegotiationLimits {
    pub max_revisions: u32,
    pub revisions_left: u32,
    pub max_accept_attempts: u32,
    pub accept_attempts_left: u32,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct EffectView {
    pub system: &'static str,
    pub change: String,
    pub applied: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Cancellation {
    pub requested_at: Time,
    pub status: CancellationStatus,
    pub reversal_promised: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum CancellationStatus {
    Requested,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct OperationResult {
    pub summary: String,
    // Only an operation that was read back has a result.
    #[cfg_attr(feature = "schema", schemars(with = "Object"))]
    pub data: Option<Object>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OperationPage {
    pub operations: Vec<CompanyOperation>,
    /// Null on the last page.
    pub next: Option<String>,
}

/// A request that has no operation, for its agent.
#[derive(Serialize)]
pub struct HeldRequest {
    #[serde(flatten)]
    pub request: RequestView,
    /// While it waits: the members of the refusal that says which authority to ask for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authorization: Option<Object>,
}

/// What a read capability gives the agent.
#[derive(Serialize)]
pub struct ReadOutcome<'a> {
    pub operation: &'a str,
    pub effect: Effect,
    pub result: Value,
}

/// Every state that a request has been in, for its agent.
#[derive(Serialize)]
pub struct RequestEvents<'a> {
    pub request_id: &'a str,
    pub events: Vec<TransitionView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct TransitionView {
    pub seq: usize,
    // A history also has the states from before there was an operation.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub from: Option<State>,
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub to: State,
    pub at: Time,
    pub reason: String,
    pub a2a: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub poppy: Option<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProofPackage {
    pub v: &'static str,
    #[cfg_attr(feature = "schema", schemars(url))]
    pub company: String,
    pub op: String,
    pub statements: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NotWaiting {
    /// Present with the error `not_waiting`.
    pub state: State,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReadBackMismatch {
    /// Present with the error `read_back_mismatch`.
    #[cfg_attr(feature = "schema", schemars(with = "crate::shape::Nullable<Object>"))]
    pub observed: Option<Object>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct QuoteUnavailable {
    /// Present with the error `quote_unavailable`: your backend's own.
    pub reason: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct ReviewRequired(pub CompanyOperation);

impl Webhook for ReviewRequired {
    const TYPE: &'static str = "operation.review_required";
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct OperationFinished(pub CompanyOperation);

impl Webhook for OperationFinished {
    const TYPE: &'static str = "operation.finished";
}
