//! Doing again, in restored data, what the journal says was done. The data may already have any of it,
//! so each of these changes nothing the second time.

use serde::{Deserialize, Serialize};

use crate::admin::keys::{ApiKey, RevokeKey};
use crate::clock::Instant;
use crate::consent::decision::Decision;
use crate::error::Result;
use crate::lifecycle::revoke::{Revoking, revoke_delegation};
use crate::lifecycle::stop::Stop;
use crate::operation::record::{Lock, Operation, Sent};
use crate::operation::state::State;
use crate::outbox::entry::Entry;
use crate::relationship::delegation::Delegation;
use crate::relationship::record::Relationship;
use crate::relationship::revocation::Revoker;
use crate::store::{Shaped, Tx, UseCase};

/// The reason in the history of an operation whose execution only the journal knows of.
const RESTORED: &str = "restored_from_backup";

#[derive(Serialize, Deserialize)]
pub enum Redo {
    RelationshipRevocation { key: String, by: Revoker },
    DelegationRevocation { key: String, by: Revoker },
    Execution { key: String, not_after: Instant },
}

impl UseCase for Redo {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        match self {
            Self::RelationshipRevocation { key, by } => match tx.get::<Relationship>(&key)? {
                Some(mut relationship) => {
                    let mut revoking = Revoking::by(by);
                    revoking.relationship(tx, &mut relationship)?;
                    revoking.finish(tx)
                }
                None => stop_approval(tx, &key, by),
            },
            Self::DelegationRevocation { key, by } => match revoke_delegation(tx, &key, by)? {
                Some(_) => Ok(()),
                None => stop_approval(tx, &key, by),
            },
            Self::Execution { key, not_after } => match tx.get::<Operation>(&key)? {
                Some(operation) => leave_to_staff(tx, operation, not_after),
                None => Ok(()),
            },
        }
    }
}

/// The backup is older than what was revoked. It may hold the approval, which must not be redeemed again.
fn stop_approval(tx: &mut Tx, key: &str, by: Revoker) -> Result<()> {
    match tx.get::<Delegation>(key)? {
        Some(approval)
            if approval.redeemed.is_none() && approval.granted.relationship.is_some() =>
        {
            revoke_delegation(tx, key, by).map(drop)
        }
        Some(_) => Ok(()),
        None => Stop::Erasure.remember(tx),
    }
}

/// O6: it is never sent again. Which revision was accepted is lost, so only staff can say how it ended.
fn leave_to_staff(tx: &mut Tx, mut operation: Operation, not_after: Instant) -> Result<()> {
    if operation.sent.is_some() || operation.state().is_final() {
        return Ok(());
    }
    if operation.state() == State::Proposed {
        operation.history.go(State::Accepted, RESTORED, tx.now)?;
    }
    operation.history.go(State::Executing, RESTORED, tx.now)?;
    operation.sent = Some(Sent { not_after, acknowledged: false, reads: 0 });
    let key = operation.place.key.clone();
    Entry::note_received(tx, &key)?;
    tx.put(&Operation::lock_key(tx, &operation.subject.identifier), &Lock(key))?;
    operation.wait_for_staff(tx, RESTORED)
}

#[derive(Serialize, Deserialize)]
pub struct RedoKeyRevocation(pub String);

impl UseCase for RedoKeyRevocation {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        if tx.get::<ApiKey>(&self.0)?.is_some() {
            RevokeKey(self.0).shape(tx)?;
        }
        Ok(())
    }
}

/// Readies an object for an erasure that took place at this time.
#[derive(Serialize, Deserialize)]
pub struct PrepareErasure(pub Instant);

#[derive(Serialize, Deserialize)]
pub enum Erasure {
    /// All that the object holds came after the erasure: the customer has consented again.
    Past,
    Due {
        customer_id: Option<String>,
    },
}

impl UseCase for PrepareErasure {
    type Output = Erasure;

    fn run(self, tx: &mut Tx) -> Result<Erasure> {
        let decisions = tx.all::<Decision>("")?;
        if !decisions.is_empty() && decisions.iter().all(|it| it.decided_at > self.0) {
            return Ok(Erasure::Past);
        }
        // An execution would hold the erasure up. It had ended, or the erasure would have been refused.
        tx.for_each(|tx, key, _: Lock| tx.delete::<Lock>(key))?;
        Ok(Erasure::Due { customer_id: decisions.into_iter().next().map(|it| it.customer_id) })
    }
}
