//! Stops that name no single approval: all of a customer's contact, or all that one agent holds.
//!
//! A decision is fixed in its Consent object before it reaches the customer's. So each stop leaves its
//! time behind, and also applies to a decision that was made before it and arrives after.

use serde::{Deserialize, Serialize};

use super::revoke::{Revoking, delegation_not_found};
use crate::clock::Instant;
use crate::consent::pending::HELD_SECONDS;
use crate::error::Result;
use crate::journal::JournalEntry;
use crate::relationship::actor::Actor;
use crate::relationship::delegation::Delegation;
use crate::relationship::record::Relationship;
use crate::relationship::revocation::Revoker;
use crate::store::{Record, Tx, UseCase};

#[derive(Clone, Copy)]
pub(crate) enum Stop<'a> {
    /// The company erases the customer.
    Erasure,
    /// The company ends every relationship.
    AllContact,
    /// The person ends an agent's relationships.
    Contact { client_id: &'a str },
    /// The person ends an agent's delegations too.
    Agent { client_id: &'a str },
}

#[derive(Serialize, Deserialize)]
struct StoppedAt(Instant);

impl Record for StoppedAt {
    const KIND: &'static str = "stopped";
}

impl Stop<'_> {
    fn key(self, tx: &Tx) -> String {
        let sealer = &tx.company.secrets.sealer;
        match self {
            Self::Erasure => "erasure".into(),
            Self::AllContact => "contact".into(),
            Self::Contact { client_id } => sealer.hash("stopped contact", &[client_id]),
            Self::Agent { client_id } => sealer.hash("stopped agent", &[client_id]),
        }
    }

    pub fn remember(self, tx: &mut Tx) -> Result<()> {
        let until = tx.now.plus_seconds(HELD_SECONDS);
        tx.put_expiring_even_if_full(&self.key(tx), &StoppedAt(tx.now), until)
    }

    pub fn came_after(self, tx: &Tx, decided_at: Instant) -> Result<bool> {
        let stopped = tx.get_expiring(&self.key(tx))?;
        Ok(stopped.is_some_and(|(StoppedAt(at), _)| at > decided_at))
    }

    fn revoker(self) -> Revoker {
        match self {
            Self::Erasure | Self::AllContact => Revoker::Company,
            Self::Contact { .. } | Self::Agent { .. } => Revoker::Person,
        }
    }

    fn covers(self, agent: &str) -> bool {
        match self {
            Self::Erasure | Self::AllContact => true,
            Self::Contact { client_id } | Self::Agent { client_id } => client_id == agent,
        }
    }

    pub fn carry_out(self, tx: &mut Tx) -> Result<()> {
        let mut revoking = Revoking::by(self.revoker());
        tx.for_each(|tx, _, mut relationship: Relationship| {
            if self.covers(&relationship.party.client_id) {
                revoking.relationship(tx, &mut relationship)?;
            }
            Ok(())
        })?;
        tx.for_each(|tx, _, mut delegation: Delegation| {
            if self.covers(&delegation.client_id) {
                self.apply_to(tx, &mut revoking, &mut delegation)?;
            }
            Ok(())
        })?;
        revoking.finish(tx)?;
        self.remember(tx)
    }

    fn apply_to(self, tx: &mut Tx, revoking: &mut Revoking, it: &mut Delegation) -> Result<()> {
        let would_start_contact = it.redeemed.is_none() && it.granted.relationship.is_some();
        match self {
            Self::Erasure | Self::Agent { .. } => revoking.delegation(tx, it),
            Self::AllContact | Self::Contact { .. } if !would_start_contact => Ok(()),
            // The person was told that the agent keeps whatever else they allowed.
            Self::Contact { .. } if !it.granted.capabilities.is_empty() => {
                it.granted.relationship = None;
                let place = tx.company.secrets.sealer.place(&it.customer_id, &it.key);
                JournalEntry::RelationshipRevoked { place, by: self.revoker() }.record(tx)?;
                tx.put(&it.key, it)
            }
            Self::AllContact | Self::Contact { .. } => revoking.delegation(tx, it),
        }
    }
}

/// Applies to an approval that has just arrived the stops that came while it was on its way.
pub(crate) fn catch_up(tx: &mut Tx, approval: &mut Delegation, decided_at: Instant) -> Result<()> {
    let client_id = &approval.client_id.clone();
    for stop in [Stop::Agent { client_id }, Stop::AllContact, Stop::Contact { client_id }] {
        if stop.came_after(tx, decided_at)? {
            let mut revoking = Revoking::by(stop.revoker());
            stop.apply_to(tx, &mut revoking, approval)?;
            revoking.finish(tx)?;
        }
    }
    Ok(())
}

/// The person stops an agent, whichever of its approvals their screen showed.
#[derive(Serialize, Deserialize)]
pub enum StopAgent {
    Contact { relationship_key: String },
    Disconnect { delegation_key: String },
}

#[derive(Serialize, Deserialize)]
pub struct StoppedAgent {
    pub client_id: String,
    pub client_name: Option<String>,
}

impl UseCase for StopAgent {
    type Output = StoppedAgent;

    fn run(self, tx: &mut Tx) -> Result<StoppedAgent> {
        match self {
            Self::Contact { relationship_key } => {
                let Relationship { party, client_name, .. } =
                    Relationship::load_for(tx, &relationship_key, &Actor::Person)?;
                Stop::Contact { client_id: &party.client_id }.carry_out(tx)?;
                Ok(StoppedAgent { client_id: party.client_id, client_name })
            }
            Self::Disconnect { delegation_key } => {
                let Delegation { client_id, client_name, .. } =
                    tx.get(&delegation_key)?.ok_or_else(delegation_not_found)?;
                Stop::Agent { client_id: &client_id }.carry_out(tx)?;
                Ok(StoppedAgent { client_id, client_name })
            }
        }
    }
}
