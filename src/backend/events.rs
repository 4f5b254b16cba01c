//! Events: stored with the change that caused them, and sent at least once.

use crate::audit::AuditAction;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::shapes::{EventState, UndeliveredEvent};
use super::webhook::Webhook;
use crate::clock::{DAY, HOUR, Instant};
use crate::error::{Error, Result};
use crate::retry::{LEASE_SECONDS, after_failures};
use crate::seal::IdKind;
use crate::shape::Time;
use crate::store::{Job, Record, Tx, UseCase};

const RETRY_FOR_SECONDS: u64 = 3 * DAY;

/// An event for the backend. It is deleted once the backend has it. One whose retries ran out stays,
/// with no `due`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Event {
    id: String,
    body: String,
    attempts: usize,
    retry_until: Instant,
    due: Option<Instant>,
}

impl Record for Event {
    const KIND: &'static str = "event";
    const IS_INDEXED: bool = true;
}

impl Event {
    pub(crate) fn abandoned_at(&self) -> Option<Instant> {
        self.due.is_none().then_some(self.retry_until)
    }

    pub(crate) fn view(&self) -> Result<UndeliveredEvent> {
        let posted = serde_json::from_str(&self.body);
        Ok(UndeliveredEvent {
            event_id: self.id.clone(),
            posted: posted.map_err(|_| Error::internal("unreadable event"))?,
            state: if self.due.is_some() { EventState::Retrying } else { EventState::Abandoned },
            attempts: self.attempts,
            next_attempt_at: self.due.map(Time::from),
        })
    }

    /// Sends the event now, with the same id and body, and starts its retries afresh.
    pub(super) fn replay(mut self, tx: &mut Tx, key: &str) -> Result<()> {
        let deed = AuditAction::EventReplayed.of(&*self.id);
        deed.for_customer(self.view()?.posted.customer_id()).record(tx)?;
        (self.attempts, self.retry_until) = (0, tx.now.plus_seconds(RETRY_FOR_SECONDS));
        save(tx, key, self, Some(tx.now))
    }
}

pub(crate) fn emit<W: Webhook>(tx: &mut Tx, event: &W) -> Result<()> {
    let data = json!(event);
    let key = tx.new_key();
    // The event's id contains its customer's address, so an id from the log is enough to find it.
    let sealer = &tx.company.secrets.sealer;
    let customer_id = data.get("customer_id").and_then(Value::as_str).unwrap_or_default();
    let event = Event {
        id: sealer.id(IdKind::Event, &sealer.customer_address(customer_id), &key)?,
        body: super::envelope(W::TYPE, tx.now, data),
        attempts: 0,
        retry_until: tx.now.plus_seconds(RETRY_FOR_SECONDS),
        due: None,
    };
    save(tx, &key, event, Some(tx.now))
}

fn save(tx: &mut Tx, key: &str, mut event: Event, due: Option<Instant>) -> Result<()> {
    tx.reschedule(Job::SendEvent(key.into()), &mut event.due, due)?;
    tx.put(key, &event)
}

pub struct EventPost {
    pub key: String,
    pub id: String,
    pub body: String,
}

pub(crate) fn begin(tx: &mut Tx, key: String) -> Result<Option<EventPost>> {
    let Some(mut event) = tx.get::<Event>(&key)? else { return Ok(None) };
    event.attempts += 1;
    let post = EventPost { key, id: event.id.clone(), body: event.body.clone() };
    save(tx, &post.key, event, Some(tx.now.plus_seconds(LEASE_SECONDS)))?;
    Ok(Some(post))
}

pub struct FinishEvent {
    pub key: String,
    pub accepted: bool,
}

impl UseCase for FinishEvent {
    /// True if the event's retries have just run out.
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        self.honouring(tx, None)
    }
}

impl FinishEvent {
    /// Like `run`, but a retry waits at least the seconds that the backend asked for.
    #[doc(hidden)]
    pub fn honouring(self, tx: &mut Tx, retry_after: Option<u64>) -> Result<bool> {
        let Some(mut event) = tx.get::<Event>(&self.key)? else { return Ok(false) };
        if self.accepted {
            tx.reschedule(Job::SendEvent(self.key.clone()), &mut event.due, None)?;
            tx.delete::<Event>(&self.key)?;
            return Ok(false);
        }
        let asked = tx.now.plus_seconds(retry_after.unwrap_or(0));
        let retry = (tx.now < event.retry_until)
            .then(|| after_failures(tx, event.attempts, HOUR).max(asked));
        save(tx, &self.key, event, retry)?;
        Ok(retry.is_none())
    }
}

pub use crate::released::backend_events::*;
