//! R10: the person, the company or the agent ends a relationship, and with it all that is under way.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::outbox::{Entry, Failure};
use super::question::QuestionState;
use super::record::{ListRelationships, Relationship, State};
use crate::backend::events::{EventKind, emit};
use crate::clock::Instant;
use crate::error::{Code, Error, Result};
use crate::oauth::delegation::Delegation;
use crate::oauth::token::Party;
use crate::operation::record::{Origin, cancel_where};
use crate::store::{PageRequest, Tx, UseCase};

/// With the protocol's labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Revoker {
    #[serde(rename = "usuario")]
    Person,
    #[serde(rename = "agente")]
    Agent,
    #[serde(rename = "empresa")]
    Company,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revocation {
    pub by: Revoker,
    pub at: Instant,
}

/// One that has ended already stays as it ended.
fn revoke_relationship(tx: &mut Tx, relationship: &mut Relationship, by: Revoker) -> Result<()> {
    if relationship.state(tx.now) != State::Active {
        return Ok(());
    }
    relationship.revoked = Some(Revocation { by, at: tx.now });
    tx.put(&relationship.key, relationship)?;
    cancel_where(tx, "relationship_revoked", |operation| {
        matches!(operation.origin, Origin::Company { .. })
            && operation.delegation_key == relationship.key
    })?;
    for mut entry in Entry::unfinished(tx, &relationship.key)? {
        entry.withdraw(tx, Failure::RelationshipRevoked, QuestionState::Revoked)?;
    }
    emit(tx, EventKind::RelationshipRevoked, relationship.company_view(tx.now))
}

pub(crate) fn revoke_delegation(tx: &mut Tx, key: &str, by: Revoker) -> Result<Option<Delegation>> {
    let Some(mut delegation) = tx.get::<Delegation>(key)? else { return Ok(None) };
    if delegation.revoked.is_none() {
        delegation.revoked = Some(Revocation { by, at: tx.now });
        tx.put(key, &delegation)?;
        for mut relationship in delegation.relationships(tx)? {
            revoke_relationship(tx, &mut relationship, by)?;
        }
        cancel_where(tx, "delegation_revoked", |operation| {
            operation.delegation_key == key || operation.accepted_under.as_deref() == Some(key)
        })?;
    }
    Ok(Some(delegation))
}

#[derive(Serialize, Deserialize)]
pub struct RevokeRelationship {
    pub key: String,
    pub by: Revoker,
    /// Set when an agent asks.
    pub party: Option<Party>,
}

impl UseCase for RevokeRelationship {
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        let mut relationship = Relationship::load(tx, &self.key, self.party.as_ref())?;
        revoke_relationship(tx, &mut relationship, self.by)?;
        Ok(relationship.view_for(self.party.as_ref(), tx.now))
    }
}

pub fn delegation_not_found() -> Error {
    Code::DelegationNotFound.because("there is no such delegation")
}

#[derive(Serialize, Deserialize)]
pub struct RevokeDelegation {
    pub key: String,
    pub by: Revoker,
}

impl UseCase for RevokeDelegation {
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        let delegation =
            revoke_delegation(tx, &self.key, self.by)?.ok_or_else(delegation_not_found)?;
        Ok(json!({"delegation_id": delegation.id, "state": State::Revoked}))
    }
}

/// The company ends a customer's relationships, and the approvals that would become one.
#[derive(Serialize, Deserialize)]
pub struct RevokeAllRelationships(pub PageRequest);

impl UseCase for RevokeAllRelationships {
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        for mut relationship in tx.all::<Relationship>("")? {
            revoke_relationship(tx, &mut relationship, Revoker::Company)?;
        }
        for delegation in tx.all::<Delegation>("")? {
            if delegation.redeemed.is_none() && delegation.granted.relationship.is_some() {
                revoke_delegation(tx, &delegation.key, Revoker::Company)?;
            }
        }
        ListRelationships(self.0).run(tx)
    }
}
