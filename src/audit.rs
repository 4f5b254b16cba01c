//! The audit trail. An entry is stored with the change that it describes, and moves from there to the
//! index.

use serde::{Deserialize, Serialize};

use crate::clock::Instant;
use crate::context::{Author, Cause};
use crate::error::Result;
use crate::shape::Time;
use crate::store::{Record, Tx};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum AuditAction {
    #[serde(rename = "agent.allowed")]
    AgentAllowed,
    #[serde(rename = "agent.blocked")]
    AgentBlocked,
    #[serde(rename = "batch.cancelled")]
    BatchCancelled,
    #[serde(rename = "batch.created")]
    BatchCreated,
    #[serde(rename = "consent.decided")]
    ConsentDecided,
    #[serde(rename = "customer.erased")]
    CustomerErased,
    #[serde(rename = "customer.exported")]
    CustomerExported,
    #[serde(rename = "delegation.revoked")]
    DelegationRevoked,
    #[serde(rename = "event.replayed")]
    EventReplayed,
    #[serde(rename = "key.created")]
    KeyCreated,
    #[serde(rename = "key.revoked")]
    KeyRevoked,
    #[serde(rename = "operation.reviewed")]
    OperationReviewed,
    #[serde(rename = "operation.settled")]
    OperationSettled,
    #[serde(rename = "pause.ended")]
    PauseEnded,
    #[serde(rename = "pause.started")]
    PauseStarted,
    #[serde(rename = "relationship.revoked")]
    RelationshipRevoked,
    #[serde(rename = "request.retried")]
    RequestRetried,
    #[serde(rename = "request.withdrawn")]
    RequestWithdrawn,
}

/// A change to record.
pub(crate) struct Deed<'a> {
    action: AuditAction,
    subject: Option<&'a str>,
    customer_id: Option<&'a str>,
    detail: Option<&'a str>,
}

impl AuditAction {
    /// `subject` is the id of what was changed.
    pub(crate) fn of<'a>(self, subject: impl Into<Option<&'a str>>) -> Deed<'a> {
        Deed { action: self, subject: subject.into(), customer_id: None, detail: None }
    }
}

impl<'a> Deed<'a> {
    pub fn for_customer(self, customer_id: impl Into<Option<&'a str>>) -> Self {
        Self { customer_id: customer_id.into(), ..self }
    }

    /// The detail outlives an erasure, so it must say nothing about a customer.
    pub fn with(self, detail: impl Into<Option<&'a str>>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn record(self, tx: &mut Tx) -> Result<()> {
        self.record_for(tx, None)
    }

    /// `cause` is given if the change began in an earlier request.
    pub fn record_for(self, tx: &mut Tx, cause: Option<&Cause>) -> Result<()> {
        let Some(context) = &tx.context else { return Ok(()) };
        let entry = StoredEntry {
            at: tx.now,
            action: self.action,
            cause: cause.unwrap_or(&context.cause).clone(),
            subject: self.subject.map(str::to_owned),
            customer_id: self.customer_id.map(str::to_owned),
            detail: self.detail.map(str::to_owned),
        };
        let key = tx.new_key();
        tx.put(&key, &entry)
    }
}

/// An entry that the index does not have yet.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredEntry {
    pub at: Instant,
    action: AuditAction,
    cause: Cause,
    subject: Option<String>,
    customer_id: Option<String>,
    detail: Option<String>,
}

impl Record for StoredEntry {
    const KIND: &'static str = "audit";
    const IS_INDEXED: bool = true;
}

impl StoredEntry {
    /// The subject goes too, because the company's own records tie its id to the customer.
    pub fn without_customer(self) -> Self {
        Self { subject: None, customer_id: None, ..self }
    }

    pub fn view(self) -> AuditEntry {
        let (key, name) = match self.cause.author {
            Author::Company { key, name } => (key, name),
            Author::Person => ("person".into(), None),
            Author::Agent => ("agent".into(), None),
            Author::Edge => ("edge".into(), None),
        };
        AuditEntry {
            at: self.at.into(),
            action: self.action,
            actor: AuditActor { key, name },
            subject: self.subject,
            customer_id: self.customer_id,
            detail: self.detail,
            request_id: self.cause.request_id,
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AuditEntry {
    pub at: Time,
    pub action: AuditAction,
    pub actor: AuditActor,
    /// The id of what was changed. It is null once its customer is erased.
    pub subject: Option<String>,
    pub customer_id: Option<String>,
    /// What was decided, a key's name, or the reason for an agent's status.
    pub detail: Option<String>,
    /// The `X-Request-Id` of the call.
    pub request_id: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AuditActor {
    /// The API key's id. Outside the API it is `person`, `agent` or `edge`.
    pub key: String,
    /// The call's `VXP-Actor` header, which is only the caller's word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}
