//! What is under way in an object. Its timers list that, so no search reads what has ended.

use super::{BATCH, Job, KEY_END, Order, Timer, Tx, decode, path};
use crate::error::Result;

impl Tx<'_> {
    /// Visits the job of every timer. A timer that this release cannot read is skipped.
    pub(crate) fn for_each_job(&self, mut visit: impl FnMut(Job)) -> Result<()> {
        let start = path::<Timer>("");
        let mut end = format!("{start}{KEY_END}");
        loop {
            let mut rows = self.store.scan(&start..&end, Order::Descending, BATCH)?;
            let timers = rows.iter().filter_map(|(_, json)| decode::<Timer>(json).ok());
            timers.for_each(|timer| visit(timer.job));
            match rows.pop() {
                Some((earliest, _)) => end = earliest,
                None => return Ok(()),
            }
        }
    }
}
