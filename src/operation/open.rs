//! How many operations one customer can have open. Each agent has one share for its own requests, and
//! the company has another for its proposals to that agent.

use serde::{Deserialize, Serialize};

use super::record::{Operation, OperationKey, Origin, Unsettled};
use crate::clock::MINUTE;
use crate::error::{Code, Result};
use crate::store::{PageRequest, Record, Tx};

pub(crate) const MAX_OPEN: usize = 100;

/// An open operation's place in its share.
#[derive(Serialize, Deserialize)]
pub(crate) struct Slot(OperationKey);

impl Record for Slot {
    const KIND: &'static str = "slot";
}

impl Slot {
    /// Whether the slot's operation is still open. An older release, which knows no slots, may have
    /// ended it.
    pub(crate) fn is_in_use(&self, tx: &Tx) -> Result<bool> {
        Ok(tx.get::<Unsettled>(&self.0)?.is_some())
    }
}

/// The slots that one agent, or the company toward one agent, may fill.
pub(crate) struct Share {
    key_prefix: String,
}

impl Share {
    pub(crate) fn of_agent(tx: &Tx, client_id: &str) -> Self {
        Self { key_prefix: tx.company.secrets.sealer.hash("agent's share", &[client_id]) }
    }

    pub(crate) fn of_company(tx: &Tx, client_id: &str) -> Self {
        Self { key_prefix: tx.company.secrets.sealer.hash("company's share", &[client_id]) }
    }

    pub(crate) fn require_room(&self, tx: &Tx) -> Result<()> {
        if tx.page::<Slot>(&self.key_prefix, &PageRequest::first(MAX_OPEN))?.records.len()
            < MAX_OPEN
        {
            return Ok(());
        }
        let cause = format!(
            "you have {MAX_OPEN} open operations for this customer; cancel one, or wait until one ends"
        );
        Err(Code::RateLimited.because(cause).retry_after(MINUTE))
    }

    fn slot_key(&self, operation_key: &str) -> String {
        format!("{}{operation_key}", self.key_prefix)
    }
}

impl Operation {
    fn share(&self, tx: &Tx) -> Share {
        match self.origin {
            Origin::Company { .. } => Share::of_company(tx, &self.party.client_id),
            Origin::Agent { .. } => Share::of_agent(tx, &self.party.client_id),
        }
    }

    pub(super) fn list_as_open(&self, tx: &mut Tx) -> Result<()> {
        let (share, key) = (self.share(tx), &self.place.key);
        share.require_room(tx)?;
        tx.put(&share.slot_key(key), &Slot(key.clone()))?;
        tx.put(key, &Unsettled(key.clone()))
    }

    pub(super) fn unlist(&self, tx: &mut Tx) -> Result<()> {
        tx.delete::<Slot>(&self.share(tx).slot_key(&self.place.key))?;
        tx.delete::<Unsettled>(&self.place.key)
    }
}
