//! When a Customer object next deletes what has ended, and how far it has got. `customer::retention`
//! does the deleting.

use serde::{Deserialize, Serialize};

use crate::clock::Instant;
use crate::config::MIN_RETENTION_SECONDS;
use crate::error::Result;
use crate::store::{Job, Record, Tx};

/// The object has one sweep.
pub(crate) const KEY: &str = "";

/// Stored for as long as [`Job::Sweep`] is set.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sweep {
    /// When the sweep began. All stages use this time, so that an idempotency key and its outbox record
    /// are deleted together.
    pub started_at: Option<Instant>,
    pub stage: usize,
    pub after: Option<String>,
    /// Whether the sweep has left any record, and when the first of those is due.
    pub left_any: bool,
    pub first_due: Option<Instant>,
}

impl Record for Sweep {
    const KIND: &'static str = "sweep";
}

impl Sweep {
    pub fn resume_at(self, tx: &mut Tx, due: Instant) -> Result<()> {
        tx.put(KEY, &self)?;
        tx.schedule(Job::Sweep, due)
    }
}

/// The latest time for the next sweep. No record that ends from now on is due for deletion before it.
pub(crate) fn latest_next_sweep(tx: &Tx) -> Instant {
    tx.now.plus_seconds(MIN_RETENTION_SECONDS)
}

/// Schedules the sweep. Call it whenever storing what may be a Customer object's first record.
pub(crate) fn watch(tx: &mut Tx) -> Result<()> {
    if tx.has_any::<Sweep>(KEY)? {
        return Ok(());
    }
    Sweep::default().resume_at(tx, latest_next_sweep(tx))
}
