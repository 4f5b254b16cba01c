//! Relationships, as the company and the agent read them.

use serde::Serialize;

use super::record::State;
use super::revocation::{Revocation, Revoker};
use crate::agreement::claims::DailyLimit;
use crate::backend::webhook::Webhook;
use crate::shape::Time;

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AgentRelationship {
    pub relationship_id: String,
    pub state: State,
    pub actions: Vec<String>,
    pub limits: DailyLimit,
    pub expires_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revoked: Option<Revoked>,
    /// The relationship that ended this one, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Relationship"))]
pub struct CompanyRelationship {
    #[serde(flatten)]
    pub shared: AgentRelationship,
    pub customer_id: String,
    /// The agent: the URL of its metadata.
    pub client_id: String,
    pub delegation_id: String,
    pub created_at: Time,
    /// How many requests the limit allows right now.
    pub remaining: u32,
    /// The language in which the person consented. Write each `summary` in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    /// The relationships that this one ended, if any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    /// Only if requests go to a Poppy conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inbox: Option<InboxKind>,
}

/// What a call that serves both the company and agents gives.
#[derive(Serialize)]
#[serde(untagged)]
pub enum RelationshipView {
    Agent(AgentRelationship),
    Company(CompanyRelationship),
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub enum InboxKind {
    #[serde(rename = "poppy:conversation")]
    Conversation,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Revoked {
    /// The person, the agent or the company.
    pub by: Revoker,
    pub at: Time,
}

impl From<&Revocation> for Revoked {
    fn from(revocation: &Revocation) -> Self {
        Self { by: revocation.by, at: revocation.at.into() }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RelationshipPage {
    pub relationships: Vec<CompanyRelationship>,
    /// Null on the last page.
    pub next: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RevokedDelegation {
    pub delegation_id: String,
    #[cfg_attr(feature = "schema", schemars(with = "String", extend("enum" = ["revoked"])))]
    pub state: State,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct RelationshipCreated(pub CompanyRelationship);

impl Webhook for RelationshipCreated {
    const TYPE: &'static str = "relationship.created";
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct RelationshipRevoked(pub CompanyRelationship);

impl Webhook for RelationshipRevoked {
    const TYPE: &'static str = "relationship.revoked";
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct RelationshipExpiring(pub CompanyRelationship);

impl Webhook for RelationshipExpiring {
    const TYPE: &'static str = "relationship.expiring";
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct RelationshipExpired(pub CompanyRelationship);

impl Webhook for RelationshipExpired {
    const TYPE: &'static str = "relationship.expired";
}
