//! A delegation: what one customer granted one agent in one decision.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::details::{CapabilityEntry, Details, relationship_entry};
use super::token::{ACCESS_TOKEN_SECONDS, Grant, Holder, Party};
use crate::clock::{Instant, MINUTE};
use crate::consent::decision::Decision;
use crate::consent::pending::declined;
use crate::error::{Code, Error, Result};
use crate::jose::Unsigned;
use crate::relationship::record::{Inbox, Relationship, State};
use crate::relationship::revoke::Revocation;
use crate::seal::Place;
use crate::store::{Record, Tx, UseCase};

/// A lost token response can be asked for again while the device code lives, and for this long at least.
const REDEEM_AGAIN_SECONDS: u64 = MINUTE;

/// A relationship that came with it is stored under the same key. A Poppy sign-in gains its own later.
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

/// Empty for a Poppy sign-in, which only its client claims.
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

    /// Newest first.
    pub(crate) fn relationships(&self, tx: &Tx) -> Result<Vec<Relationship>> {
        let prefix = if self.granted.scope.is_some() { "" } else { &self.key };
        let mut relationships = tx.all::<Relationship>(prefix)?;
        relationships.retain(|it| it.delegation_id == self.id);
        Ok(relationships)
    }

    /// O2.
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

    /// In force, or approved and still waiting for the agent.
    pub(crate) fn is_open(&self, now: Instant) -> bool {
        self.revoked.is_none() && now < self.expires_at
    }

    fn start(&mut self, tx: &mut Tx, redeem: &Redeem, decision: &Decision) -> Result<()> {
        let Redeem { place, claimant } = redeem;
        self.granted = self.granted.within(&tx.company.config);
        if self.granted.is_empty() {
            return Err(Code::InvalidAuthorizationDetails
                .because("the company no longer publishes what was approved"));
        }
        let may_act = !self.granted.capabilities.is_empty() || self.granted.scope.is_some();
        let capability_seconds = if may_act { tx.company.config.capability_seconds } else { 0 };
        let capabilities_until = tx.now.plus_seconds(capability_seconds);
        let party = Party { client_id: self.client_id.clone(), sub: claimant.sub.clone() };
        self.redeemed = Some(Redemption { by: claimant.clone(), at: tx.now, capabilities_until });
        self.expires_at = capabilities_until.max(tx.now.plus_seconds(ACCESS_TOKEN_SECONDS));
        if let Some(terms) = &self.granted.relationship {
            let inbox = self.inbox_uri.clone().map(Inbox::Url);
            let inbox = inbox.ok_or_else(|| Error::internal("a relationship has no inbox"))?;
            let relationship = Relationship::start(tx, place, self, party, inbox, terms, decision)?;
            self.expires_at = self.expires_at.max(relationship.expires_at);
        }
        tx.put(&place.key, self)
    }

    /// RFC 9396 §7: the response lists all that is granted.
    fn authority(&self, tx: &Tx, sub: &str) -> Result<Authority> {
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

/// Pins the claimant and starts the relationship, once per device code.
#[derive(Serialize, Deserialize)]
pub struct Redeem {
    pub place: Place,
    pub claimant: Claimant,
}

impl UseCase for Redeem {
    type Output = Authority;

    fn run(self, tx: &mut Tx) -> Result<Authority> {
        let used = || Code::InvalidGrant.because("the device code has been used");
        let decision = tx.get::<Decision>(&self.place.key)?.ok_or_else(used)?;
        if decision.granted().is_none() {
            return Err(declined());
        }
        let mut delegation = tx.get::<Delegation>(&self.place.key)?.ok_or_else(used)?;
        match &delegation.redeemed {
            None if delegation.revoked.is_some() => {
                return Err(Code::AccessDenied.because("the approval was withdrawn"));
            }
            None if tx.now >= delegation.expires_at => {
                return Err(Code::ExpiredToken.because("the device code has expired"));
            }
            None => delegation.start(tx, &self, &decision)?,
            Some(Redemption { by, at, .. }) => {
                let repeat_by = decision.redeem_by().max(at.plus_seconds(REDEEM_AGAIN_SECONDS));
                let is_repeat = *by == self.claimant && tx.now < repeat_by;
                if !is_repeat || delegation.revoked.is_some() {
                    return Err(used());
                }
            }
        }
        let relationship = tx.get::<Relationship>(&self.place.key)?;
        Ok(Authority {
            relationship: relationship
                .map(|it| (it.agent_view(tx.now), it.agreement(&tx.company.config))),
            ..delegation.authority(tx, &self.claimant.sub)?
        })
    }
}

/// Holds the delegation's key.
#[derive(Serialize, Deserialize)]
pub struct Refresh(pub String);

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
