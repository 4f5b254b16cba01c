//! The company asks for one more attempt with the same message. Nothing is charged.

use serde::{Deserialize, Serialize};

use super::entry::{AttemptRecord, Delivery, Entry, EntryKey};
use crate::audit::AuditAction;
use crate::error::{Code, Result};
use crate::relationship::gate::require_in_force;
use crate::relationship::record::Relationship;
use crate::store::{Tx, UseCase};

#[derive(Serialize, Deserialize)]
pub struct RetryEntry(pub EntryKey);

impl UseCase for &RetryEntry {
    /// Whether an attempt is now due or under way. A message that has arrived needs none.
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        let mut entry = Entry::load(tx, &self.0)?;
        let relationship = Relationship::load(tx, entry.relationship_key())?;
        if entry.delivery == Delivery::Delivered {
            return Ok(false);
        }
        require_in_force(&relationship, tx.now)?;
        let refuse =
            |cause: &str| Err(Code::NotRetryable.because(format!("{cause}; send a new request")));
        match entry.delivery {
            _ if tx.now >= entry.deliver_by => return refuse("the message is no longer valid"),
            Delivery::Pending => {}
            Delivery::Failed(failure) if entry.may_retry_after(failure) => {}
            _ => return refuse("the request has ended"),
        }
        tx.require_running()?;
        tx.require_admitted(&relationship.party.client_id)?;
        if entry.attempts.last().is_some_and(AttemptRecord::is_open) {
            return Ok(true);
        }
        entry.delivery = Delivery::Pending;
        entry.set_due(tx, Some(tx.now))?;
        entry.audit(tx, AuditAction::RequestRetried)?;
        entry.save(tx)?;
        Ok(true)
    }
}
