//! Getting a message to the agent's inbox or conversation: begin an attempt, post, finish it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::announcement::Announcement;
use super::append::Append;
use super::entry::{AttemptRecord, Delivery, Entry, EntryKey, Failure};
use crate::agreement::claims::Claims;
use crate::clock::{Instant, MINUTE};
use crate::error::Result;
use crate::jose::{Jws, Unsigned};
use crate::json::parse_object;
use crate::relationship::record::{Inbox, Relationship, State};
use crate::retry::{LEASE_SECONDS, after_failures, parse_retry_after};
use crate::store::{Tx, UseCase};

const MAX_DELAY_SECONDS: u64 = 5 * MINUTE;
/// The agent may still be storing the token response that told it of the relationship.
const NEW_RELATIONSHIP_SECONDS: u64 = 5 * MINUTE;
/// How often a message that a pause or a block holds back looks whether it may go.
const HOLD_SECONDS: u64 = 10;
pub const NO_CONVERSATION: &str = "no_open_conversation";
const MAX_ERROR_CODE_BYTES: usize = 64;

#[derive(Serialize)]
struct InboxPost<'a> {
    message: &'a Jws,
}

/// What the host does next for an entry.
#[derive(Clone, Debug)]
pub enum Attempt {
    /// Sign the message, then run [`BeginAttempt`] with the result.
    Sign { key: String, message: Unsigned },
    /// Post the body to the inbox, then run [`FinishAttempt`].
    Post { key: String, number: usize, url: String, body: String },
    /// Append to the conversation, then run [`FinishAttempt`]. `first` is an agreement to append before
    /// the message.
    Append { key: String, number: usize, append: Box<Append>, first: Option<Box<Announcement>> },
}

impl Attempt {
    /// The entry's key.
    #[doc(hidden)]
    pub fn key(&self) -> &str {
        match self {
            Self::Sign { key, .. } | Self::Post { key, .. } | Self::Append { key, .. } => key,
        }
    }
}

/// Leaves a new entry's first attempt to its timer, which fires when the inbox has room.
/// The output is the outbox record.
#[doc(hidden)]
pub struct Enqueue(pub EntryKey);

impl UseCase for Enqueue {
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        let mut entry = tx.get::<Entry>(&self.0)?.ok_or_else(super::entry::not_found)?;
        entry.set_due(tx, Some(tx.now))?;
        entry.save(tx)?;
        Ok(entry.view())
    }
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
        let relationship = Relationship::load(tx, entry.relationship_key())?;
        entry.begin_attempt(tx, &relationship, self.signed)
    }
}

impl Entry {
    /// Stores the entry, whether or not the attempt may start.
    fn begin_attempt(
        &mut self,
        tx: &mut Tx,
        relationship: &Relationship,
        signed: Option<Jws>,
    ) -> Result<Option<Attempt>> {
        if let Some(failure) = obstacle(self, relationship, tx.now) {
            self.end_delivery(tx, Some(failure))?;
            self.save(tx)?;
            return Ok(None);
        }

        if tx.require_running().is_err() || tx.require_admitted(&self.claims.aud).is_err() {
            self.set_due(tx, Some(tx.now.plus_seconds(HOLD_SECONDS).min(self.deliver_by)))?;
            self.save(tx)?;
            return Ok(None);
        }
        // Right after signing, the lease that came with the order to sign has hardly run.
        let lease = tx.now.plus_seconds(LEASE_SECONDS);
        if self.due.is_none_or(|due| due.plus_seconds(1) < lease) {
            self.set_due(tx, Some(lease))?;
        }
        self.message = self.message.take().or(signed);
        let (key, number) = (self.key.clone(), self.attempts.len());
        let attempt = match (&self.message, &relationship.inbox) {
            (None, _) => Attempt::Sign { key, message: self.claims.unsigned() },
            (Some(message), Inbox::Url(url)) => {
                let body = json!(InboxPost { message }).to_string();
                Attempt::Post { key, number, url: url.clone(), body }
            }
            (Some(message), Inbox::Conversation(_)) => {
                let append = Append::request(tx.company, relationship, self, message.clone());
                let first = Announcement::owed(tx, relationship);
                Attempt::Append { key, number, append: Box::new(append), first }
            }
        };
        if self.message.is_some() {
            let begun = AttemptRecord { at: tx.now, http: None, error: None, was_logged: false };
            self.attempts.push(begun);
        }
        self.save(tx)?;
        Ok(Some(attempt))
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
    /// The message was logged in a conversation.
    Logged,
    NoConversation,
    /// There was no answer, for this reason.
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
        let mut entry = tx.get::<Entry>(&self.key)?.ok_or_else(super::entry::not_found)?;
        let was_logged = matches!(self.answer, InboxAnswer::Logged);
        let (http, error, retry_after) = match self.answer {
            InboxAnswer::Logged => (None, None, None),
            InboxAnswer::NoConversation => (None, Some(NO_CONVERSATION.to_owned()), None),
            InboxAnswer::Http { status, retry_after, body } => {
                (Some(status), error_code(&body), retry_after)
            }
            InboxAnswer::None(reason) => (None, Some(reason.to_owned()), None),
        };
        if let Some(attempt) = entry.attempts.get_mut(self.number) {
            (attempt.http, attempt.error, attempt.was_logged) = (http, error.clone(), was_logged);
        }
        let (is_retry, is_latest) = (self.number > 0, self.number + 1 == entry.attempts.len());
        match (http, error.as_deref()) {
            _ if was_logged => entry.end_delivery(tx, None)?,
            // R15: the message is not tried again, so the company can turn to its own channel at once.
            (None, Some(NO_CONVERSATION)) if is_latest => {
                entry.end_delivery(tx, Some(Failure::NoOpenConversation))?
            }
            (Some(200..300), _) => entry.end_delivery(tx, None)?,
            (Some(409), Some("replayed_jti")) if is_retry => entry.end_delivery(tx, None)?,
            result if is_latest && entry.is_delivering() => {
                retry_or_fail(tx, &mut entry, result, retry_after)?
            }
            _ => {}
        }
        entry.save(tx)?;
        Ok(entry.view())
    }
}

fn retry_or_fail(
    tx: &mut Tx,
    entry: &mut Entry,
    result: (Option<u16>, Option<&str>),
    retry_after: Option<String>,
) -> Result<()> {
    let relationship = Relationship::load(tx, entry.relationship_key())?;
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
