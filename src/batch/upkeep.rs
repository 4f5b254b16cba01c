//! Cancelling a batch, erasing a customer from every batch, and deleting an old one.

use serde::{Deserialize, Serialize};

use super::pace::Queued;
use super::record::{Batch, BatchKey, Item, Membership, Outcome, Progress, ReadBatch};
use super::shapes::BatchView;
use crate::audit::AuditAction;
use crate::error::Result;
use crate::idempotency::FirstCall;
use crate::seal::Address;
use crate::store::{Shaped, Tx, UseCase};

/// Refuses the items that have not started. Those that have are left to report.
#[derive(Serialize, Deserialize)]
pub struct CancelBatch(pub BatchKey);

impl Shaped for CancelBatch {
    type Shape = BatchView;

    fn shape(self, tx: &mut Tx) -> Result<BatchView> {
        let batch = Batch::load(tx, &self.0)?;
        if batch.finished_at.is_none() && !batch.is_cancelled {
            AuditAction::BatchCancelled.of(&*batch.id).record(tx)?;
            tx.put(&self.0, &Batch { is_cancelled: true, ..batch })?;
            Queued::refuse_all(tx, &self.0, "cancelled")?;
        }
        ReadBatch(self.0).shape(tx)
    }
}

/// The customer's items keep their places and are still counted, and no longer say whose they were.
#[derive(Serialize, Deserialize)]
pub struct EraseFromBatches(pub Address);

impl UseCase for EraseFromBatches {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        for Membership(key) in tx.all(&Membership::key(&self.0, ""))? {
            tx.delete::<Membership>(&Membership::key(&self.0, &key))?;
            Item::refuse(tx, &key, "relationship_not_found")?;
            let Some(mut item) = tx.get::<Item>(&key)? else { continue };
            item.customer_id = None;
            if let Progress::Ended(Outcome::Accepted { outbox_id }) = &mut item.progress {
                *outbox_id = None;
            }
            tx.put(&key, &item)?;
        }
        Ok(())
    }
}

pub(crate) fn forget(tx: &mut Tx, key: &str) -> Result<()> {
    let Some(batch) = tx.get::<Batch>(key)? else { return Ok(()) };
    for item in tx.all::<Item>(key)? {
        if let Some(customer_id) = &item.customer_id {
            let customer = tx.company.secrets.sealer.customer_address(customer_id);
            tx.delete::<Membership>(&Membership::key(&customer, &item.key))?;
        }
        tx.delete::<Item>(&item.key)?;
    }
    tx.delete::<FirstCall>(&batch.idempotency_key)?;
    tx.delete::<Batch>(key)
}
