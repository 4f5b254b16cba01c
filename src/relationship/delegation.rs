//! A delegation: what one customer granted one agent in one decision.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::{Relationship, State};
use super::revocation::Revocation;
use crate::clock::Instant;
use crate::error::{Code, Result};
use crate::jose::Unsigned;
use crate::oauth::details::{CapabilityEntry, Details, relationship_entry};
use crate::oauth::token::{Grant, Holder};
use crate::store::{Record, Tx, UseCase};

/// A relationship that was granted with a delegation is stored under the same key. A Poppy sign-in
/// gains its own later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delegation {
    pub key: String,
    pub id: String,
    pub customer_id: String,
    pub client_id: String,
    pub client_name: Option<String>,
    pub inbox_uri: Option<String>,
    pub granted: Details,
    /// `None` while the approval waits for the agent to redeem its device code.
    pub redeemed: Option<Redemption>,
    pub expires_at: Instant,
    pub revoked: Option<Revocation>,
    /// Each `sub` that has used a Poppy sign-in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub user_ids: Vec<String>,
}

impl Record for Delegation {
    const KIND: &'static str = "delegation";
}

/// Who redeemed a delegation. The members are empty for a Poppy sign-in, which is tied only to its
/// client.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claimant {
    pub sub: String,
    /// The thumbprint of its DPoP key.
    pub jkt: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Redemption {
    pub by: Claimant,
    pub at: Instant,
    pub capabilities_until: Instant,
}

impl Delegation {
    /// The live delegation that a token was issued under, if it is this customer's.
    pub(crate) fn of(tx: &Tx, holder: &Holder) -> Result<Option<Self>> {
        let Grant::Delegation(place) = &holder.grant else { return Ok(None) };
        Self::live(tx, &place.key)
    }

    pub(crate) fn live(tx: &Tx, key: &str) -> Result<Option<Self>> {
        Ok(tx.get::<Self>(key)?.filter(|delegation| delegation.is_live(tx.now)))
    }

    /// The agent's names for the person, once it has used this delegation.
    pub(crate) fn subs(&self) -> &[String] {
        match (&self.granted.scope, &self.redeemed) {
            (None, Some(redeemed)) => std::slice::from_ref(&redeemed.by.sub),
            _ => &self.user_ids,
        }
    }

    /// The delegation's relationships, newest first.
    pub(crate) fn relationships(&self, tx: &Tx) -> Result<Vec<Relationship>> {
        let prefix = if self.granted.scope.is_some() { "" } else { &self.key };
        let mut relationships = tx.all::<Relationship>(prefix)?;
        relationships.retain(|it| it.delegation_id == self.id);
        Ok(relationships)
    }

    /// The entries that grant this capability over this resource (O2).
    pub fn entries_for(
        &self,
        capability: &str,
        identifier: &str,
        now: Instant,
    ) -> impl Iterator<Item = &CapabilityEntry> {
        let covers = move |entry: &&CapabilityEntry| {
            entry.identifier == identifier
                && entry.actions.iter().any(|action| action == capability)
        };
        self.capabilities(now).iter().filter(covers)
    }

    pub fn is_live(&self, now: Instant) -> bool {
        self.redeemed.is_some() && self.is_open(now)
    }

    pub fn capabilities(&self, now: Instant) -> &[CapabilityEntry] {
        let in_force =
            self.redeemed.as_ref().is_some_and(|redeemed| now < redeemed.capabilities_until);
        if in_force && self.is_live(now) { &self.granted.capabilities } else { &[] }
    }

    /// Whether the delegation is in force, or approved and still waiting for the agent.
    pub(crate) fn is_open(&self, now: Instant) -> bool {
        self.revoked.is_none() && now < self.expires_at
    }

    /// RFC 9396 §7: the response lists all that is granted.
    pub(crate) fn authority(&self, tx: &Tx, sub: &str) -> Result<Authority> {
        let relationship = tx.get::<Relationship>(&self.key)?;
        let has_contact = relationship.is_some_and(|it| it.state(tx.now) == State::Active);
        let terms = self.granted.relationship.iter().filter(|_| has_contact);
        let capabilities = self.capabilities(tx.now).iter().map(CapabilityEntry::to_json);
        Ok(Authority {
            sub: sub.into(),
            authorization_details: capabilities.chain(terms.map(relationship_entry)).collect(),
            expires_at: self.expires_at,
            relationship: None,
        })
    }
}

/// What a token response says of a delegation.
#[derive(Serialize, Deserialize)]
pub struct Authority {
    pub sub: String,
    pub authorization_details: Vec<Value>,
    pub expires_at: Instant,
    /// R4: the agent's view, and the agreement to sign and add to it.
    pub relationship: Option<(Value, Unsigned)>,
}

pub type DelegationKey = String;

#[derive(Serialize, Deserialize)]
pub struct Refresh(pub DelegationKey);

impl UseCase for Refresh {
    type Output = Authority;

    fn run(self, tx: &mut Tx) -> Result<Authority> {
        let ended = || Code::InvalidGrant.because("the delegation was revoked or has expired");
        let delegation = Delegation::live(tx, &self.0)?.ok_or_else(ended)?;
        let redeemed = delegation.redeemed.as_ref().ok_or_else(ended)?;
        delegation.authority(tx, &redeemed.by.sub)
    }
}

/// Whether the customer has approved this agent before, and that still stands.
#[doc(hidden)]
#[derive(Serialize, Deserialize)]
pub struct IsConnected {
    pub client_id: String,
}

impl UseCase for IsConnected {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        let is_match = |it: &Delegation| it.client_id == self.client_id && it.is_open(tx.now);
        Ok(tx.newest_until("", is_match)?.last().is_some_and(is_match))
    }
}
