//! A decision reaches its customer, where an approval waits for the agent to redeem it.

use serde::{Deserialize, Serialize};

use super::stop::{self, Stop};
use super::sweep;
use crate::consent::decision::Decision;
use crate::error::Result;
use crate::relationship::delegation::Delegation;
use crate::seal::{IdKind, Place};
use crate::store::{Tx, UseCase};

/// Copies a decision to its customer. An approval waits there as a delegation, which revoking also ends.
#[derive(Serialize, Deserialize)]
pub struct RecordDecision {
    pub place: Place,
    pub decision: Decision,
}

impl UseCase for RecordDecision {
    type Output = Decision;

    fn run(self, tx: &mut Tx) -> Result<Decision> {
        let Self { place: Place { address, key }, mut decision } = self;
        if let Some(recorded) = tx.get(&key)? {
            return Ok(recorded);
        }
        if Stop::Erasure.came_after(tx, decision.decided_at)? {
            decision.granted = None;
            return Ok(decision);
        }
        let mut delegation_id = None;
        if let Some(granted) = decision.granted.clone() {
            let mut delegation = Delegation {
                key: key.clone(),
                id: tx.company.secrets.sealer.id(IdKind::Delegation, &address, &key)?,
                customer_id: decision.customer_id.clone(),
                client_id: decision.asked.client_id.clone(),
                client_name: decision.asked.client_name.clone(),
                inbox_uri: decision.asked.inbox_uri.clone(),
                granted,
                redeemed: None,
                expires_at: decision.redeem_by(),
                revoked: None,
                user_ids: Vec::new(),
            };
            tx.put(&key, &delegation)?;
            stop::catch_up(tx, &mut delegation, decision.decided_at)?;
            delegation_id = Some(delegation.id);
        }
        sweep::watch(tx)?;
        decision.keep(tx, &key, delegation_id)
    }
}
