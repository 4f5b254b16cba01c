//! The agent redeems an approval, which starts its delegation and its relationship.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::agreement::allowance::DailyAllowance;
use crate::backend::events::emit;
use crate::clock::{Instant, MINUTE};
use crate::consent::decision::Decision;
use crate::consent::pending::declined;
use crate::error::{Code, Error, Result};
use crate::oauth::terms::Terms;
use crate::oauth::token::ACCESS_TOKEN_SECONDS;
use crate::relationship::delegation::{Authority, Claimant, Delegation, Redemption};
use crate::relationship::expiry::Expiry;
use crate::relationship::record::{Inbox, Relationship};
use crate::relationship::shapes::RelationshipCreated;
use crate::seal::{IdKind, Party, Place};
use crate::store::{Tx, UseCase};

/// A lost token response can be asked for again while the device code lives, and for this long at least.
const REDEEM_AGAIN_SECONDS: u64 = MINUTE;

/// Records who redeemed the approval, and starts the relationship, once per device code.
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

impl Delegation {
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
}

impl Relationship {
    pub(crate) fn start(
        tx: &mut Tx,
        Place { address, key }: &Place,
        delegation: &Delegation,
        party: Party,
        inbox: Inbox,
        terms: &Terms,
        decision: &Decision,
    ) -> Result<Self> {
        let mut relationship = Self {
            key: key.clone(),
            id: tx.company.secrets.sealer.id(IdKind::Relationship, address, key)?,
            delegation_id: delegation.id.clone(),
            customer_id: delegation.customer_id.clone(),
            party,
            client_name: delegation.client_name.clone(),
            inbox,
            actions: terms.actions.clone(),
            allowance: DailyAllowance::new(terms.limits.max_per_day),
            created_at: tx.now,
            // Round to a whole second, so that the relationship ends exactly at the agreement's `exp`.
            expires_at: Instant::from_seconds(tx.now.seconds() + terms.limits.duration_seconds),
            agreement_jti: tx.random(),
            revoked: None,
            sent: 0,
            meanings: decision.meanings.clone(),
            replaces: Vec::new(),
            replaced_by: None,
            locale: decision.locale(),
            status_uri: None,
            reserves: BTreeMap::new(),
            expiry: Expiry::Unwatched,
        };
        relationship.watch_expiry(tx)?;
        if decision.replaces {
            relationship.replace_earlier(tx, decision)?;
        }
        tx.put(&relationship.key, &relationship)?;
        emit(tx, &RelationshipCreated(relationship.for_company(tx.now)))?;
        relationship.yield_to_later_approval(tx, decision)?;
        Ok(relationship)
    }
}
