//! Many deadlines, one wake-up. A timer is a record whose key sorts by its time.

use serde::{Deserialize, Serialize};

use super::{KEY_END, Order, Record, Tx, decode, path};
use crate::clock::Instant;
use crate::error::{Error, Result};

/// Each holds the key of its record, if it is about one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    /// Post a message to the agent's inbox, or take over from an attempt that never reported.
    Deliver(String),
    /// Put a relationship's agreement in its conversation.
    Announce(String),
    /// Repeat a conversation's call to a Customer object.
    Errand(String),
    /// End a question that nobody answered.
    ExpireQuestion(String),
    /// Expire a proposal, or read back an execution that is in doubt.
    Operation(String),
    /// Post an event to the company's backend.
    SendEvent(String),
    /// Delete an expiring record. This key includes the record's kind.
    Forget(String),
    /// Delete a customer's records whose retention period is over.
    Sweep,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timer {
    pub due: Instant,
    pub job: Job,
}

impl Record for Timer {
    const KIND: &'static str = "timer";
}

impl Timer {
    fn key(&self) -> Result<String> {
        Ok(format!(
            "{:015}{}",
            self.due.0,
            serde_json::to_string(&self.job).map_err(Error::internal)?
        ))
    }
}

impl Tx<'_> {
    pub fn schedule(&mut self, job: Job, due: Instant) -> Result<()> {
        self.wake_at = Some(self.wake_at.map_or(due, |earliest| earliest.min(due)));
        let timer = Timer { due, job };
        self.put(&timer.key()?, &timer)
    }

    pub fn unschedule(&mut self, job: Job, due: Instant) -> Result<()> {
        self.delete::<Timer>(&Timer { due, job }.key()?)
    }

    /// False if an earlier job of the same wake-up has cancelled it.
    pub(crate) fn unschedule_if_set(&mut self, job: Job, due: Instant) -> Result<bool> {
        let key = Timer { due, job }.key()?;
        let is_set = self.get::<Timer>(&key)?.is_some();
        self.delete::<Timer>(&key)?;
        Ok(is_set)
    }

    /// Moves the timer that a record remembers in `slot`. `None` cancels it.
    pub fn reschedule(
        &mut self,
        job: Job,
        slot: &mut Option<Instant>,
        due: Option<Instant>,
    ) -> Result<()> {
        if let Some(old) = std::mem::replace(slot, due) {
            self.unschedule(job.clone(), old)?;
        }
        due.map_or(Ok(()), |due| self.schedule(job, due))
    }

    /// The earliest timers, due or not.
    pub fn timers(&self, limit: usize) -> Result<Vec<Timer>> {
        let start = path::<Timer>("");
        let rows =
            self.store.scan(&start..&format!("{start}{KEY_END}"), Order::Ascending, limit)?;
        rows.iter().map(|(_, json)| decode(json)).collect()
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.store.scan(""..&KEY_END.to_string(), Order::Ascending, 1)?.is_empty())
    }
}
