//! Checking a new batch, and storing it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::pace::{self, Queued};
use super::record::{Batch, Item, Membership, Progress, ReadBatch, item_key};
use super::shapes::{BatchFault, BatchFaults, BatchView, Counts, MAX_ITEMS, NewBatch};
use crate::audit::AuditAction;
use crate::config::Config;
use crate::error::{Code, Result};
use crate::idempotency::Idempotency;
use crate::outbox::initiate::Body;
use crate::seal::IdKind;
use crate::store::{Shaped, Tx};

fn read_request(config: &Config, request: &Value) -> Result<Body> {
    let body = Body::parse(request.to_string().as_bytes())?;
    if let Some(action) = config.action(&body.action) {
        body.require_shape_of(action)?;
    }
    Ok(body)
}

impl NewBatch {
    fn require_size(&self) -> Result<()> {
        if (1..=MAX_ITEMS).contains(&self.requests.len()) {
            return Ok(());
        }
        Err(Code::InvalidRequest.because(format!("requests: must be 1 to {MAX_ITEMS}")))
    }

    /// Every mistake that can be seen without asking a customer. An action that is not configured counts
    /// as one here, though a batch would take that item and then refuse it.
    pub fn faults(&self, config: &Config) -> Result<BatchFaults> {
        self.require_size()?;
        let fault_of = |request| match read_request(config, request) {
            Err(error) => Some(error.description),
            Ok(body) if config.action(&body.action).is_none() => {
                Some(format!("action: the configuration has no {}", body.action))
            }
            Ok(_) => None,
        };
        let faults = self.requests.iter().enumerate().filter_map(|(position, request)| {
            Some(BatchFault { position, description: fault_of(request)? })
        });
        Ok(BatchFaults { faults: faults.collect() })
    }

    fn bodies(&self, config: &Config) -> Result<Vec<Body>> {
        self.require_size()?;
        let read = |(position, request)| {
            read_request(config, request).map_err(|error| {
                Code::InvalidRequest.because(format!("requests[{position}]: {}", error.description))
            })
        };
        self.requests.iter().enumerate().map(read).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct CreateBatch {
    pub idempotency_key: String,
    pub body: NewBatch,
}

impl Shaped for CreateBatch {
    type Shape = BatchView;

    fn shape(self, tx: &mut Tx) -> Result<BatchView> {
        let bodies = self.body.bodies(&tx.company.config)?;
        let idempotency = Idempotency::new(tx.company, &[&self.idempotency_key], &self.body)?;
        if let Some(key) = idempotency.earlier(tx)? {
            return ReadBatch(key).shape(tx);
        }
        tx.require_running()?;
        let (key, sealer, total) = (tx.new_key(), &tx.company.secrets.sealer, bodies.len());
        let batch = Batch {
            id: sealer.id(IdKind::Batch, &sealer.batches_address(), &key)?,
            key,
            idempotency_key: idempotency.key.clone(),
            is_dry_run: self.body.dry_run,
            is_cancelled: false,
            counts: Counts { total, pending: total, accepted: 0, refused: 0 },
            created_at: tx.now,
            finished_at: None,
        };
        for (position, body) in bodies.into_iter().enumerate() {
            let (key, customer_id) =
                (item_key(&batch.key, position), body.target.customer_id.clone());
            let customer = tx.company.secrets.sealer.customer_address(&customer_id);
            tx.put(&Membership::key(&customer, &key), &Membership(key.clone()))?;
            Queued::add(tx, None, &key)?;
            let progress = Progress::Pending(Box::new(body));
            tx.put(&key.clone(), &Item { key, customer_id: Some(customer_id), progress })?;
        }
        idempotency.remember(tx, &batch.key)?;
        tx.put(&batch.key, &batch)?;
        let deed = AuditAction::BatchCreated.of(&*batch.id);
        deed.with(batch.is_dry_run.then_some("dry_run")).record(tx)?;
        pace::run_now(tx)?;
        Ok(batch.view())
    }
}
