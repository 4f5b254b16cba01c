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
    /// One moment for all stages, so that a key and its outbox record go in the same sweep.
    pub started_at: Option<Instant>,
    pub stage: usize,
    pub after: Option<String>,
    /// Whether it has left any record, and when the first of those is due.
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

/// Nothing that ends from now on is due before then.
pub(crate) fn latest_next_sweep(tx: &Tx) -> Instant {
    tx.now.plus_seconds(MIN_RETENTION_SECONDS)
}

/// Call it with whatever may be a Customer object's first record.
pub(crate) fn watch(tx: &mut Tx) -> Result<()> {
    if tx.has_any::<Sweep>(KEY)? {
        return Ok(());
    }
    Sweep::default().resume_at(tx, latest_next_sweep(tx))
}
