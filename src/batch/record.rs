//! A batch and its items as they are stored and read.

use serde::{Deserialize, Serialize};

use super::shapes::{
    BatchFinished, BatchItem, BatchItemPage, BatchPage, BatchState, BatchView, Counts, ItemState,
};
use crate::backend::events::emit;
use crate::clock::{DAY, Instant};
use crate::error::{Code, Error, Result};
use crate::outbox::initiate::Body;
use crate::seal::Address;
use crate::store::{Job, PageRequest, Record, Shaped, Tx, Window};

/// A message that could not start in a day is no longer news.
const MAX_RUNNING_SECONDS: u64 = DAY;
const KEPT_SECONDS: u64 = 30 * DAY;

pub type BatchKey = String;
/// The batch's key, a dot, and the item's position.
pub type ItemKey = String;

pub(super) fn item_key(batch_key: &str, position: usize) -> ItemKey {
    format!("{batch_key}.{position:04}")
}

pub fn batch_not_found() -> Error {
    Code::BatchNotFound.because("there is no such batch")
}

#[derive(Serialize, Deserialize)]
pub(super) struct Batch {
    pub key: BatchKey,
    pub id: String,
    pub idempotency_key: String,
    pub is_dry_run: bool,
    pub is_cancelled: bool,
    pub counts: Counts,
    pub created_at: Instant,
    pub finished_at: Option<Instant>,
}

impl Record for Batch {
    const KIND: &'static str = "batch";
}

impl Batch {
    /// Loads a batch by its own key, or by that of one of its items.
    pub fn load(tx: &Tx, key: &str) -> Result<Self> {
        tx.get(key.split('.').next().unwrap_or_default())?.ok_or_else(batch_not_found)
    }

    /// Why no further item may start, if that is so.
    pub fn stop_reason(&self, now: Instant) -> Option<&'static str> {
        if self.is_cancelled {
            return Some("cancelled");
        }
        (now >= self.created_at.plus_seconds(MAX_RUNNING_SECONDS)).then_some("expired")
    }

    pub fn view(&self) -> BatchView {
        let state = match (self.is_cancelled, self.finished_at) {
            (true, _) => BatchState::Cancelled,
            (false, Some(_)) => BatchState::Done,
            (false, None) => BatchState::Running,
        };
        BatchView {
            batch_id: self.id.clone(),
            state,
            counts: self.counts,
            dry_run: self.is_dry_run,
            created_at: self.created_at.into(),
            finished_at: self.finished_at.map(Into::into),
        }
    }

    fn count(mut self, tx: &mut Tx, outcome: &Outcome) -> Result<()> {
        self.counts.pending -= 1;
        match outcome {
            Outcome::Accepted { .. } => self.counts.accepted += 1,
            Outcome::Refused { .. } => self.counts.refused += 1,
        }
        if self.counts.pending == 0 {
            self.finished_at = Some(tx.now);
            let kept_seconds = KEPT_SECONDS.min(tx.company.config.retention_seconds);
            tx.schedule(Job::ForgetBatch(self.key.clone()), tx.now.plus_seconds(kept_seconds))?;
            if !self.is_dry_run {
                emit(tx, &BatchFinished(self.view()))?;
            }
        }
        tx.put(&self.key, &self)
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Accepted { outbox_id: Option<String> },
    Refused { error: String },
}

impl Outcome {
    pub fn refused_with(code: Code) -> Self {
        Self::Refused { error: serde_json::json!(code).as_str().unwrap_or_default().into() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Item {
    pub key: ItemKey,
    pub customer_id: Option<String>,
    pub progress: Progress,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Progress {
    Pending(Box<Body>),
    Ended(Outcome),
}

impl Record for Item {
    const KIND: &'static str = "batch_item";
}

impl Item {
    /// Gives the item its one outcome, unless it has it already.
    pub fn end(tx: &mut Tx, key: &str, outcome: Outcome) -> Result<()> {
        let is_pending = |item: &Self| matches!(item.progress, Progress::Pending(_));
        let Some(item) = tx.get::<Self>(key)?.filter(is_pending) else { return Ok(()) };
        Batch::load(tx, key)?.count(tx, &outcome)?;
        tx.put(key, &Self { progress: Progress::Ended(outcome), ..item })
    }

    pub fn refuse(tx: &mut Tx, key: &str, error: &str) -> Result<()> {
        Self::end(tx, key, Outcome::Refused { error: error.into() })
    }

    fn view(self) -> BatchItem {
        let (state, outbox_id, error) = match self.progress {
            Progress::Pending(_) => (ItemState::Pending, None, None),
            Progress::Ended(Outcome::Accepted { outbox_id }) => {
                (ItemState::Accepted, outbox_id, None)
            }
            Progress::Ended(Outcome::Refused { error }) => (ItemState::Refused, None, Some(error)),
        };
        BatchItem { customer_id: self.customer_id, state, outbox_id, error }
    }
}

/// Leads an erasure from a customer to one of their items.
#[derive(Serialize, Deserialize)]
pub(super) struct Membership(pub ItemKey);

impl Record for Membership {
    const KIND: &'static str = "batch_member";
}

impl Membership {
    pub fn key(customer: &Address, item_key: &str) -> String {
        format!("{}.{item_key}", customer.as_str())
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReadBatch(pub BatchKey);

impl Shaped for ReadBatch {
    type Shape = BatchView;

    fn shape(self, tx: &mut Tx) -> Result<BatchView> {
        Ok(Batch::load(tx, &self.0)?.view())
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListBatches(pub Window);

impl Shaped for ListBatches {
    type Shape = BatchPage;

    fn shape(self, tx: &mut Tx) -> Result<BatchPage> {
        let page = tx.page_of("", &self.0.page()?, |_, batch: Batch| {
            Ok(self.0.contains(batch.created_at).then(|| batch.view()))
        })?;
        Ok(BatchPage { batches: page.records, next: page.next })
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListBatchItems {
    pub key: BatchKey,
    pub page: PageRequest,
}

impl Shaped for ListBatchItems {
    type Shape = BatchItemPage;

    fn shape(self, tx: &mut Tx) -> Result<BatchItemPage> {
        let total = Batch::load(tx, &self.key)?.counts.total;
        let start = self.page.cursor().map_or(Some(0), |cursor| cursor.parse().ok());
        let start: usize = start.filter(|start| *start < total).ok_or_else(|| {
            Code::InvalidRequest.because("cursor: must be the next of an earlier page")
        })?;
        let end = total.min(start + self.page.limit());
        let mut items = Vec::new();
        for position in start..end {
            items.extend(tx.get(&item_key(&self.key, position))?.map(Item::view));
        }
        Ok(BatchItemPage { items, next: (end < total).then(|| end.to_string()) })
    }
}
