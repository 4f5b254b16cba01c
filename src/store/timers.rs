//! Many deadlines, one wake-up. A timer is a record whose key sorts by its time.

use serde::{Deserialize, Serialize};

use super::walk::just_after;
use super::{KEY_END, Order, Record, Tx, decode, path};
use crate::clock::Instant;
use crate::error::{Error, Result};

/// What a timer does. A variant's string is the key of the record that it is about.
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
    /// Hand a Consent object's decision to its customer, if the call that took it did not.
    CopyDecision,
    /// Send the object's marks to the index, or repeat an update that was not acknowledged.
    Index,
    /// Delete an index shard's rows whose time is over.
    PruneIndex,
    /// Start the batches' items that may go now.
    RunBatches,
    /// Delete a batch that ended long ago.
    ForgetBatch(String),
    /// Tell the backend that a relationship is about to expire, or has expired.
    ExpireRelationship(String),
    /// Tell the agent that something has changed.
    Hint(Hint),
}

/// A status hint about a relationship, or about one of its questions or operations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hint {
    pub(crate) relationship_key: String,
    pub(crate) alert_id: Option<String>,
    pub(crate) request_id: Option<String>,
    pub(crate) tries: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timer {
    pub due: Instant,
    pub job: Job,
}

impl Record for Timer {
    const KIND: &'static str = "timer";
}

/// A timer's key starts with its time, in this many digits.
const TIME_DIGITS: usize = 15;

impl Timer {
    fn key(&self) -> Result<String> {
        let job = serde_json::to_string(&self.job).map_err(Error::internal)?;
        Ok(Self::first_position_at(self.due) + &job)
    }

    /// Sorts before the keys of the timers at `due`, and after those of earlier ones.
    pub(crate) fn first_position_at(due: Instant) -> String {
        format!("{:0TIME_DIGITS$}", due.0)
    }
}

/// A timer as it is stored.
pub(crate) struct TimerRow {
    /// The timer's key.
    pub position: String,
    pub due: Instant,
    /// The timer, or `None` if this release cannot read it, as after a rollback.
    pub timer: Option<Timer>,
}

impl TimerRow {
    fn read(key: &str, json: &str) -> Self {
        let millis = key.get(..TIME_DIGITS).and_then(|digits| digits.parse().ok());
        // Firing deletes a timer by its key. One that is stored under another would fire forever.
        let timer = decode::<Timer>(json).ok().filter(|it| it.key().is_ok_and(|own| own == key));
        Self { position: key.into(), due: Instant(millis.unwrap_or(0)), timer }
    }

    pub fn next_position(&self) -> String {
        just_after(&self.position)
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

    /// Removes a timer. Gives false if an earlier job of the same wake-up has already cancelled it.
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
        if let Some(due) = due {
            self.schedule(job, due)?;
        }
        Ok(())
    }

    /// The earliest timers that can be read, due or not.
    pub fn timers(&self, limit: usize) -> Result<Vec<Timer>> {
        let (mut timers, mut position) = (Vec::new(), String::new());
        while timers.len() < limit
            && let Some(row) = self.timer_from(&position)?
        {
            position = row.next_position();
            timers.extend(row.timer);
        }
        Ok(timers)
    }

    /// The first timer whose key is `position` or sorts after it.
    pub(crate) fn timer_from(&self, position: &str) -> Result<Option<TimerRow>> {
        let kind = path::<Timer>("");
        let (start, end) = (path::<Timer>(position), format!("{kind}{KEY_END}"));
        let row = self.store.scan(&start..&end, Order::Ascending, 1)?.pop();
        Ok(row.map(|(path, json)| {
            TimerRow::read(path.strip_prefix(&kind).unwrap_or_default(), &json)
        }))
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.store.scan(""..&KEY_END.to_string(), Order::Ascending, 1)?.is_empty())
    }
}
