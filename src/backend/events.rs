//! Events: stored with the change that caused them, and sent at least once.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clock::{DAY, HOUR, Instant};
use crate::error::Result;
use crate::retry::{LEASE_SECONDS, after_failures};
use crate::store::{Job, Record, Tx, UseCase};

const RETRY_FOR_SECONDS: u64 = 3 * DAY;

#[derive(Clone, Copy)]
pub enum EventKind {
    DeliveryFailed,
    OperationFinished,
    OperationReviewRequired,
    QuestionEnded,
    RelationshipCreated,
    RelationshipRevoked,
}

impl EventKind {
    fn name(self) -> &'static str {
        match self {
            Self::DeliveryFailed => "delivery.failed",
            Self::OperationFinished => "operation.finished",
            Self::OperationReviewRequired => "operation.review_required",
            Self::QuestionEnded => "question.ended",
            Self::RelationshipCreated => "relationship.created",
            Self::RelationshipRevoked => "relationship.revoked",
        }
    }
}

/// Deleted once the backend has it. One whose retries ran out stays, with no `due`.
#[derive(Serialize, Deserialize)]
struct Event {
    id: String,
    body: String,
    attempts: usize,
    retry_until: Instant,
    due: Option<Instant>,
}

impl Record for Event {
    const KIND: &'static str = "event";
}

pub(crate) fn emit(tx: &mut Tx, kind: EventKind, data: Value) -> Result<()> {
    let key = tx.new_key();
    let event = Event {
        id: format!("evt_{}", tx.random()),
        body: super::envelope(kind.name(), tx.now, data),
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
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let Some(mut event) = tx.get::<Event>(&self.key)? else { return Ok(()) };
        if self.accepted {
            tx.reschedule(Job::SendEvent(self.key.clone()), &mut event.due, None)?;
            return tx.delete::<Event>(&self.key);
        }
        let retry = (tx.now < event.retry_until).then(|| after_failures(tx, event.attempts, HOUR));
        save(tx, &self.key, event, retry)
    }
}
