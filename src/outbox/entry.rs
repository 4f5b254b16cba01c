//! The record of one request that the company started (R7).

use crate::audit::AuditAction;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::initiate::Target;
use super::question::{Question, QuestionState};
use super::shapes::{
    AlreadyAnswered, AttemptView, DeliveryFailed, DeliveryState, FailureView, OutboxPage,
    OutboxRecord, QuestionEnded,
};
use crate::agreement::claims::CompanyRequest;
use crate::backend::events::emit;
use crate::clock::Instant;
use crate::config::ActionKind;
use crate::error::{Code, Error, Result};
use crate::jose::Jws;
use crate::operation::record::Operation;
use crate::relationship::actor::Actor;
use crate::relationship::record::Relationship;
use crate::shape::Time;
use crate::store::{Job, PageRequest, Record, Shaped, Tx, UseCase};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    InboxRefused,
    NoOpenConversation,
    Expired,
    Cancelled,
    RelationshipRevoked,
    RelationshipExpired,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    Pending,
    /// Withdrawn while an attempt was on its way. That attempt is the last, and may still deliver.
    Stopping(Failure),
    Delivered,
    Failed(Failure),
}

/// One delivery attempt. It is still under way while `http`, `error` and `was_logged` are all unset.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttemptRecord {
    pub at: Instant,
    pub http: Option<u16>,
    pub error: Option<String>,
    /// Whether the message was logged in a conversation.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_logged: bool,
}

impl AttemptRecord {
    fn view(&self) -> AttemptView {
        AttemptView { at: self.at.into(), http: self.http, error: self.error.clone() }
    }

    pub(super) fn is_open(&self) -> bool {
        self.http.is_none() && self.error.is_none() && !self.was_logged
    }
}

/// The relationship's key, a dot, and the request's number.
pub type EntryKey = String;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub key: EntryKey,
    pub id: String,
    pub target: Target,
    pub metadata: Option<Map<String, Value>>,
    pub created_at: Instant,
    pub claims: CompanyRequest,
    /// Every attempt sends these bytes. They are dropped once no attempt can follow.
    pub(super) message: Option<Jws>,
    pub delivery: Delivery,
    pub attempts: Vec<AttemptRecord>,
    pub(super) deliver_by: Instant,
    /// When the delivery timer fires.
    pub(super) due: Option<Instant>,
    pub question: Option<Question>,
    /// Whether the request is a proposal, whose operation is stored under the same key. Use `kind` to
    /// read it.
    #[serde(default)]
    pub is_proposal: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_in_conversation: bool,
    /// When a read of the conversation first handed the request to the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_at: Option<Instant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) batch_id: Option<String>,
}

impl Record for Entry {
    const KIND: &'static str = "outbox";
    const IS_INDEXED: bool = true;
}

pub fn not_found() -> Error {
    Code::OutboxNotFound.because("there is no such outbox record")
}

pub(crate) fn entry_prefix(relationship_key: &str) -> String {
    format!("{relationship_key}.")
}

fn relationship_key_of(entry_key: &str) -> &str {
    entry_key.split('.').next().unwrap_or_default()
}

impl Entry {
    /// Loads an entry, and expires its question first if that is due and the timer has not fired.
    pub(crate) fn load(tx: &mut Tx, key: &str) -> Result<Self> {
        let mut entry = tx.get::<Self>(key)?.ok_or_else(not_found)?;
        entry.expire_question_if_due(tx)?;
        Ok(entry)
    }

    pub(super) fn save(&self, tx: &mut Tx) -> Result<()> {
        tx.put(&self.key, self)
    }

    pub(crate) fn relationship_key(&self) -> &str {
        relationship_key_of(&self.key)
    }

    /// The one place that reads the kind from the stored members.
    pub(crate) fn kind(&self) -> ActionKind {
        match (self.is_proposal, &self.question) {
            (true, _) => ActionKind::Proposal,
            (false, Some(_)) => ActionKind::Question,
            (false, None) => ActionKind::Notice,
        }
    }

    /// A question or a proposal ends with its failed delivery, and a final state never changes.
    pub(super) fn may_retry_after(&self, failure: Failure) -> bool {
        self.kind() == ActionKind::Notice
            && matches!(failure, Failure::InboxRefused | Failure::NoOpenConversation)
    }

    pub(super) fn audit(&self, tx: &mut Tx, action: AuditAction) -> Result<()> {
        action.of(&*self.id).for_customer(&*self.target.customer_id).record(tx)
    }

    pub(super) fn is_delivering(&self) -> bool {
        matches!(self.delivery, Delivery::Pending | Delivery::Stopping(_))
    }

    /// When the entry's message or question expires. It is `None` while delivery or an answer is
    /// awaited.
    pub(crate) fn finished_by(&self) -> Option<Instant> {
        let last = self.question.as_ref().map_or(self.deliver_by, |question| question.expires_at);
        (!self.is_delivering() && self.open_question().is_none()).then_some(last)
    }

    /// The keys of these relationships' entries that are being delivered or wait for an answer.
    pub(crate) fn unfinished(
        tx: &Tx,
        relationship_keys: &BTreeSet<String>,
    ) -> Result<BTreeSet<String>> {
        let mut keys = BTreeSet::new();
        tx.for_each_job(|job| {
            if let Job::Deliver(key) | Job::ExpireQuestion(key) = job
                && relationship_keys.contains(relationship_key_of(&key))
            {
                keys.insert(key);
            }
        })?;
        Ok(keys)
    }

    /// A relationship's newest entries, as of now.
    pub(crate) fn latest(tx: &mut Tx, relationship_key: &str, count: usize) -> Result<Vec<Self>> {
        let prefix = entry_prefix(relationship_key);
        let mut entries = tx.page::<Self>(&prefix, &PageRequest::first(count))?.records;
        for entry in &mut entries {
            entry.expire_question_if_due(tx)?;
        }
        Ok(entries)
    }

    pub(crate) fn operation(&self, tx: &mut Tx) -> Result<Option<Operation>> {
        match self.kind() {
            ActionKind::Proposal => Operation::find(tx, &self.key),
            ActionKind::Notice | ActionKind::Question => Ok(None),
        }
    }

    pub(crate) fn note_received(tx: &mut Tx, key: &str) -> Result<()> {
        let Some(mut entry) = tx.get::<Self>(key)?.filter(Self::is_delivering) else {
            return Ok(());
        };
        entry.end_delivery(tx, None)?;
        entry.save(tx)
    }

    pub(super) fn set_due(&mut self, tx: &mut Tx, due: Option<Instant>) -> Result<()> {
        tx.reschedule(Job::Deliver(self.key.clone()), &mut self.due, due)
    }

    /// Ends the delivery, unless it has ended. A question that never arrived ends with it.
    pub(super) fn end_delivery(&mut self, tx: &mut Tx, failure: Option<Failure>) -> Result<()> {
        if !self.is_delivering() {
            return Ok(());
        }
        self.delivery = failure.map_or(Delivery::Delivered, Delivery::Failed);
        if !failure.is_some_and(|failure| self.may_retry_after(failure)) {
            self.message = None;
        }
        self.set_due(tx, None)?;
        if failure.is_some() {
            self.end_question(tx, QuestionState::Undeliverable)?;
            if let Some(mut unseen) = self.operation(tx)? {
                unseen.cancel(tx, "undeliverable")?;
            }
            emit(tx, &DeliveryFailed(self.record()))?;
        }
        Ok(())
    }

    /// Withdraws the request, so that no further attempt starts and no answer counts.
    pub(crate) fn withdraw(
        &mut self,
        tx: &mut Tx,
        failure: Failure,
        state: QuestionState,
    ) -> Result<()> {
        let question_ended = self.close_question(tx, state)?;
        match self.delivery {
            Delivery::Pending if self.attempts.last().is_some_and(AttemptRecord::is_open) => {
                self.delivery = Delivery::Stopping(failure);
            }
            Delivery::Pending => self.end_delivery(tx, Some(failure))?,
            _ => {}
        }
        if question_ended {
            emit(tx, &QuestionEnded(self.record()))?;
        }
        self.save(tx)
    }

    pub fn view(&self) -> Value {
        json!(self.record())
    }

    pub(crate) fn record(&self) -> OutboxRecord {
        let (delivery, failure) = match self.delivery {
            Delivery::Pending | Delivery::Stopping(_) => (DeliveryState::Pending, None),
            Delivery::Delivered => (DeliveryState::Delivered, None),
            Delivery::Failed(code) => (DeliveryState::Failed, Some(FailureView { code })),
        };
        OutboxRecord {
            outbox_id: self.id.clone(),
            relationship_id: self.claims.rel.clone(),
            customer_id: self.target.customer_id.clone(),
            client_id: self.claims.aud.clone(),
            batch_id: self.batch_id.clone(),
            action: self.claims.action.clone(),
            target: self.target.clone(),
            created_at: self.created_at.into(),
            delivery,
            http: self.attempts.iter().rfind(|it| !it.is_open()).and_then(|it| it.http),
            content: self.claims.content.clone(),
            attempts: self.attempts.iter().map(AttemptRecord::view).collect(),
            failure,
            metadata: self.metadata.clone(),
            question: self.question.as_ref().map(Question::view),
            answered_at: self.question.as_ref().and_then(|it| it.answered_at).map(Time::from),
            read_at: self.is_in_conversation.then(|| self.read_at.map(Time::from)),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReadEntry(pub EntryKey);

impl Shaped for ReadEntry {
    type Shape = OutboxRecord;

    fn shape(self, tx: &mut Tx) -> Result<OutboxRecord> {
        Ok(Entry::load(tx, &self.0)?.record())
    }
}

/// A conversation has handed these entries to the agent.
#[derive(Clone, Serialize, Deserialize)]
pub struct NoteRead {
    pub keys: Vec<String>,
    pub at: Instant,
}

impl UseCase for NoteRead {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        for key in &self.keys {
            if let Some(mut entry) = tx.get::<Entry>(key)? {
                entry.read_at.get_or_insert(self.at);
                entry.end_delivery(tx, None)?;
                entry.save(tx)?;
            }
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListEntries {
    pub relationship_key: String,
    pub page: PageRequest,
}

impl Shaped for ListEntries {
    type Shape = OutboxPage;

    fn shape(self, tx: &mut Tx) -> Result<OutboxPage> {
        Relationship::load_for(tx, &self.relationship_key, &Actor::Company)?;
        let mut page = tx.page::<Entry>(&entry_prefix(&self.relationship_key), &self.page)?;
        page.records.iter_mut().try_for_each(|entry| entry.expire_question_if_due(tx))?;
        Ok(OutboxPage { outbox: page.records.iter().map(Entry::record).collect(), next: page.next })
    }
}

#[derive(Serialize, Deserialize)]
pub struct CancelEntry(pub EntryKey);

impl Shaped for CancelEntry {
    type Shape = OutboxRecord;

    fn shape(self, tx: &mut Tx) -> Result<OutboxRecord> {
        let mut entry = Entry::load(tx, &self.0)?;
        if let Some(question) = &entry.question {
            question.require_unanswered()?;
        }
        let operation = entry.operation(tx)?;
        let was_proposed = operation.as_ref().is_some_and(|it| !it.state().is_final());
        if let Some(mut operation) = operation {
            if operation.accepted_under.is_some() {
                return Err(Code::AlreadyAnswered
                    .because("the proposal has been accepted")
                    .with_members(&AlreadyAnswered {
                        decision: "accepted".into(),
                        receipt: None,
                    }));
            }
            operation.cancel(tx, "cancelled_by_company")?;
        }
        if entry.finished_by().is_none() || was_proposed {
            entry.audit(tx, AuditAction::RequestWithdrawn)?;
        }
        entry.withdraw(tx, Failure::Cancelled, QuestionState::Cancelled)?;
        Ok(entry.record())
    }
}
