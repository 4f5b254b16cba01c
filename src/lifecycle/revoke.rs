//! R10: the person, the company or the agent ends a relationship, and with it all that is under way.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::stop::Stop;
use crate::audit::AuditAction;
use crate::backend::events::emit;
use crate::error::{Code, Error, Result};
use crate::journal::JournalEntry;
use crate::operation::record::{Origin, cancel_where};
use crate::outbox::entry::{Entry, Failure};
use crate::outbox::question::QuestionState;
use crate::relationship::actor::Actor;
use crate::relationship::delegation::Delegation;
use crate::relationship::hint::About;
use crate::relationship::record::{ListRelationships, Relationship, State};
use crate::relationship::revocation::{Revocation, Revoker};
use crate::relationship::shapes::{
    RelationshipPage, RelationshipRevoked, RelationshipView, RevokedDelegation,
};
use crate::seal::Party;
use crate::store::{PageRequest, Shaped, Tx};

/// What one call revokes. [`Self::finish`] then ends all that was under way, in one pass.
#[must_use]
pub(crate) struct Revoking {
    by: Revoker,
    relationship_keys: BTreeSet<String>,
    delegation_keys: BTreeSet<String>,
}

impl Revoking {
    pub fn by(by: Revoker) -> Self {
        Self { by, relationship_keys: BTreeSet::new(), delegation_keys: BTreeSet::new() }
    }

    /// Revokes a relationship. One that has already ended is left as it is.
    pub fn relationship(&mut self, tx: &mut Tx, relationship: &mut Relationship) -> Result<()> {
        if relationship.state(tx.now) != State::Active {
            return Ok(());
        }
        relationship.revoked = Some(Revocation { by: self.by, at: tx.now });
        relationship.set_expiry_timer(tx, None)?;
        relationship.hint(tx, About::Relationship)?;
        self.relationship_keys.insert(relationship.key.clone());
        tx.put(&relationship.key, relationship)?;
        let detail =
            if relationship.replaced_by.is_some() { "replaced" } else { self.by.in_english() };
        let deed = AuditAction::RelationshipRevoked.of(&*relationship.id).with(detail);
        deed.for_customer(&*relationship.customer_id).record(tx)?;
        let place = tx.company.secrets.sealer.place(&relationship.customer_id, &relationship.key);
        JournalEntry::RelationshipRevoked { place, by: self.by }.record(tx)?;
        emit(tx, &RelationshipRevoked(relationship.for_company(tx.now)))
    }

    /// Revokes a delegation. The caller must revoke its relationships too (R10).
    pub fn delegation(&mut self, tx: &mut Tx, delegation: &mut Delegation) -> Result<()> {
        if delegation.revoked.is_some() {
            return Ok(());
        }
        delegation.revoked = Some(Revocation { by: self.by, at: tx.now });
        self.delegation_keys.insert(delegation.key.clone());
        let deed = AuditAction::DelegationRevoked.of(&*delegation.id).with(self.by.in_english());
        deed.for_customer(&*delegation.customer_id).record(tx)?;
        let place = tx.company.secrets.sealer.place(&delegation.customer_id, &delegation.key);
        JournalEntry::DelegationRevoked { place, by: self.by }.record(tx)?;
        tx.put(&delegation.key, delegation)
    }

    pub fn finish(self, tx: &mut Tx) -> Result<()> {
        let Self { relationship_keys, delegation_keys, .. } = self;
        if !relationship_keys.is_empty() {
            cancel_where(tx, "relationship_revoked", |operation| match operation.origin {
                Origin::Company { .. } => relationship_keys.contains(&operation.delegation_key),
                Origin::Agent { .. } => false,
            })?;
            for key in Entry::unfinished(tx, &relationship_keys)? {
                if let Some(mut entry) = tx.get::<Entry>(&key)? {
                    entry.withdraw(tx, Failure::RelationshipRevoked, QuestionState::Revoked)?;
                }
            }
        }
        if !delegation_keys.is_empty() {
            cancel_where(tx, "delegation_revoked", |operation| {
                let mut keys = operation.accepted_under.iter().chain([&operation.delegation_key]);
                keys.any(|key| delegation_keys.contains(key))
            })?;
        }
        Ok(())
    }
}

pub(crate) fn revoke_delegation(tx: &mut Tx, key: &str, by: Revoker) -> Result<Option<Delegation>> {
    let Some(mut delegation) = tx.get::<Delegation>(key)? else { return Ok(None) };
    let mut revoking = Revoking::by(by);
    revoking.delegation(tx, &mut delegation)?;
    for mut relationship in delegation.relationships(tx)? {
        revoking.relationship(tx, &mut relationship)?;
    }
    revoking.finish(tx)?;
    Ok(Some(delegation))
}

#[derive(Serialize, Deserialize)]
pub struct RevokeRelationship {
    pub key: String,
    pub by: Revoker,
    /// Set when an agent asks.
    pub party: Option<Party>,
}

impl RevokeRelationship {
    fn actor(&self) -> Actor<'_> {
        match (&self.party, self.by) {
            (Some(party), _) => Actor::Agent(party),
            (None, Revoker::Person) => Actor::Person,
            // A call that names no party comes from the company's own code, whomever it credits.
            (None, Revoker::Company | Revoker::Agent) => Actor::Company,
        }
    }
}

impl Shaped for RevokeRelationship {
    type Shape = RelationshipView;

    fn shape(self, tx: &mut Tx) -> Result<RelationshipView> {
        let actor = self.actor();
        let mut relationship = Relationship::load_for(tx, &self.key, &actor)?;
        let mut revoking = Revoking::by(self.by);
        revoking.relationship(tx, &mut relationship)?;
        revoking.finish(tx)?;
        Ok(relationship.view_for(&actor, tx.now))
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

impl Shaped for RevokeDelegation {
    type Shape = RevokedDelegation;

    fn shape(self, tx: &mut Tx) -> Result<RevokedDelegation> {
        let delegation =
            revoke_delegation(tx, &self.key, self.by)?.ok_or_else(delegation_not_found)?;
        Ok(RevokedDelegation { delegation_id: delegation.id, state: State::Revoked })
    }
}

/// The company ends a customer's relationships, and the approvals that would become one.
#[derive(Serialize, Deserialize)]
pub struct RevokeAllRelationships(pub PageRequest);

impl Shaped for RevokeAllRelationships {
    type Shape = RelationshipPage;

    fn shape(self, tx: &mut Tx) -> Result<RelationshipPage> {
        Stop::AllContact.carry_out(tx)?;
        ListRelationships(self.0).shape(tx)
    }
}
