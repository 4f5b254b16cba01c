//! Getting a message to the agent's inbox: begin an attempt, post, finish it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::claims::Claims;
use super::outbox::{AttemptRecord, Delivery, Entry, Failure};
use super::record::{Inbox, Relationship, State};
use crate::clock::{Instant, MINUTE};
use crate::error::Result;
use crate::jose::{Jws, Unsigned};
use crate::json::parse_object;
use crate::retry::{LEASE_SECONDS, after_failures, parse_retry_after};
use crate::store::{Tx, UseCase};

const MAX_DELAY_SECONDS: u64 = 5 * MINUTE;
/// The agent may still be storing the token response that told it of the relationship.
const NEW_RELATIONSHIP_SECONDS: u64 = 5 * MINUTE;
const MAX_ERROR_CODE_BYTES: usize = 64;

/// What the host does next for an entry.
#[derive(Clone, Debug)]
pub enum Attempt {
    /// Then [`BeginAttempt`], with the result.
    Sign { key: String, message: Unsigned },
    /// Then [`FinishAttempt`].
    Post { key: String, number: usize, url: String, body: String },
}

/// Authority is checked here, after the last await, in the transaction that records the attempt.
pub struct BeginAttempt {
    pub key: String,
    pub signed: Option<Jws>,
}

impl UseCase for BeginAttempt {
    type Output = Option<Attempt>;

    fn run(self, tx: &mut Tx) -> Result<Option<Attempt>> {
        let Some(mut entry) = tx.get::<Entry>(&self.key)?.filter(Entry::is_delivering) else {
            return Ok(None);
        };
        if self.signed.is_some() && entry.message.is_some() {
            // Signing took so long that a timer took over.
            return Ok(None);
        }
        if let Some(lost) = entry.attempts.last_mut().filter(|attempt| attempt.is_open()) {
            lost.error = Some("interrupted".into());
        }
        let relationship = Relationship::load(tx, entry.relationship_key(), None)?;
        if let Some(failure) = obstacle(&entry, &relationship, tx.now) {
            entry.end_delivery(tx, Some(failure))?;
            return entry.save(tx).map(|()| None);
        }

        // Right after signing, the lease that came with the order to sign has hardly run.
        let lease = tx.now.plus_seconds(LEASE_SECONDS);
        if entry.due.is_none_or(|due| due.plus_seconds(1) < lease) {
            entry.set_due(tx, Some(lease))?;
        }
        entry.message = entry.message.take().or(self.signed);
        let Inbox::Url(url) = relationship.inbox;
        let attempt = match &entry.message {
            None => Attempt::Sign { key: self.key, message: entry.claims.unsigned() },
            Some(message) => {
                let (number, body) =
                    (entry.attempts.len(), json!({"message": message}).to_string());
                entry.attempts.push(AttemptRecord { at: tx.now, http: None, error: None });
                Attempt::Post { key: self.key, number, url, body }
            }
        };
        entry.save(tx).map(|()| Some(attempt))
    }
}

fn obstacle(entry: &Entry, relationship: &Relationship, now: Instant) -> Option<Failure> {
    match (entry.delivery, relationship.state(now)) {
        (Delivery::Stopping(failure), _) => Some(failure),
        (_, State::Revoked) => Some(Failure::RelationshipRevoked),
        (_, State::Expired) => Some(Failure::RelationshipExpired),
        _ => (now >= entry.deliver_by).then_some(Failure::Expired),
    }
}

pub enum InboxAnswer {
    Http {
        status: u16,
        retry_after: Option<String>,
        body: Vec<u8>,
    },
    /// Why there was none.
    None(&'static str),
}

/// The output is the outbox record.
pub struct FinishAttempt {
    pub key: String,
    pub number: usize,
    pub answer: InboxAnswer,
}

impl UseCase for FinishAttempt {
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        let mut entry = tx.get::<Entry>(&self.key)?.ok_or_else(super::outbox::not_found)?;
        let (http, error, retry_after) = match self.answer {
            InboxAnswer::Http { status, retry_after, body } => {
                (Some(status), error_code(&body), retry_after)
            }
            InboxAnswer::None(reason) => (None, Some(reason.to_owned()), None),
        };
        if let Some(attempt) = entry.attempts.get_mut(self.number) {
            (attempt.http, attempt.error) = (http, error.clone());
        }
        let (is_retry, is_latest) = (self.number > 0, self.number + 1 == entry.attempts.len());
        match (http, error.as_deref()) {
            (Some(200..300), _) => entry.end_delivery(tx, None)?,
            (Some(409), Some("replayed_jti")) if is_retry => entry.end_delivery(tx, None)?,
            result if is_latest && entry.is_delivering() => {
                retry_or_fail(tx, &mut entry, result, retry_after)?
            }
            _ => {}
        }
        entry.save(tx).map(|()| entry.view())
    }
}

fn retry_or_fail(
    tx: &mut Tx,
    entry: &mut Entry,
    result: (Option<u16>, Option<&str>),
    retry_after: Option<String>,
) -> Result<()> {
    let relationship = Relationship::load(tx, entry.relationship_key(), None)?;
    let is_lasting = match result {
        (None | Some(408 | 425 | 429 | 500..), _) => false,
        (Some(403), Some("relationship_not_found")) => {
            tx.now >= relationship.created_at.plus_seconds(NEW_RELATIONSHIP_SECONDS)
        }
        _ => true,
    };
    let failure =
        obstacle(entry, &relationship, tx.now).or(is_lasting.then_some(Failure::InboxRefused));
    if failure.is_some() {
        return entry.end_delivery(tx, failure);
    }
    let backoff = after_failures(tx, entry.attempts.len(), MAX_DELAY_SECONDS);
    let asked = retry_after.and_then(|header| parse_retry_after(&header, tx.now));
    entry.set_due(tx, Some(backoff.max(asked.unwrap_or(backoff)).min(entry.deliver_by)))
}

/// The inbox's own error code, if it looks like one.
fn error_code(body: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Refusal {
        error: String,
    }
    let code = parse_object::<Refusal>(body).ok()?.error;
    let is_code = code.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    (is_code && (1..=MAX_ERROR_CODE_BYTES).contains(&code.len())).then_some(code)
}
