//! An operation as it is stored, and the steps that every path takes with it.

use crate::audit::AuditAction;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::message::company_request;
use super::quote::{Quote, SALT_TERM, Subject};
use super::shapes::OperationFinished;
use super::state::{History, State};
use super::total::total_term;
use crate::backend::events::emit;
use crate::clock::Instant;
use crate::consent::decision::Decision;
use crate::error::{Code, Error, Result};
use crate::json::merged;
use crate::oauth::token::Holder;
use crate::proof::Kind;
use crate::proof::digest::{self, TermsInput};
use crate::proof::issue::{Chain, Fact};
use crate::relationship::hint::About;
use crate::relationship::record::Relationship;
use crate::seal::{IdKind, Party, Place};
use crate::store::{Job, Record, Tx};

/// O6: in an operation's id, a random serial follows its key. An `Idempotency-Key` that has outlived
/// its operation gives the same key again, but never the same id.
const SERIAL_MARK: char = '!';

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The company proposed the operation (R8). Its outbox entry has the same key, and `delegation_key`
    /// is its relationship's key.
    Company {
        outbox_id: String,
        metadata: Option<Map<String, Value>>,
    },
    Agent {
        fingerprint: String,
    },
}

/// O4: the exact terms that can be accepted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revision {
    pub number: u32,
    pub quote: Quote,
    salt: String,
    pub expires_at: Instant,
    pub digest: String,
    /// The term that held the total when the revision was made.
    #[serde(default)]
    pub(super) total_term: Option<String>,
}

impl Revision {
    /// The terms as the agent sees them, with the salt that keeps their digest from revealing them.
    pub fn terms(&self) -> Value {
        merged(json!(self.quote.terms), json!({SALT_TERM: self.salt}))
    }

    /// The members by which a statement refers to this revision, with `more` added.
    pub(crate) fn reference(&self, more: Value) -> Value {
        merged(json!({"revision": self.number, "terms_digest": self.digest}), more)
    }
}

/// The record that an execution was ordered. It is written before the backend is called, and never
/// cleared (O6).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sent {
    /// The backend refuses the call from then on.
    pub not_after: Instant,
    /// Whether the backend said that it applied the terms.
    pub acknowledged: bool,
    pub reads: usize,
}

/// What is known of an operation before its first revision.
pub(crate) struct Draft {
    pub place: Place,
    pub party: Party,
    pub subject: Subject,
    pub target: Value,
    pub origin: Origin,
    pub delegation_key: String,
    pub history: History,
    /// What was asked, for the proof's `request_digest`.
    pub asked: Value,
    pub idempotency_key: String,
}

pub type OperationKey = String;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operation {
    pub place: Place,
    pub id: String,
    pub request_id: String,
    /// The agent and its user. They own the operation together with the customer (O1).
    pub party: Party,
    pub subject: Subject,
    pub target: Value,
    pub origin: Origin,
    /// The delegation that it was made under, and the one that it was accepted under.
    pub delegation_key: String,
    pub accepted_under: Option<String>,
    pub history: History,
    pub revision: Revision,
    pub stale_accepts: u32,
    pub sent: Option<Sent>,
    pub cancellation_requested_at: Option<Instant>,
    /// The latest read-back.
    pub observed: Option<Map<String, Value>>,
    pub chain: Chain,
    pub(super) due: Option<Instant>,
    /// What the operation adds to the spending of the delegation that it was accepted under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) charged: Option<u64>,
}

impl Record for Operation {
    const KIND: &'static str = "operation";
    const IS_INDEXED: bool = true;
}

/// Lists an operation that has not ended, by its key.
#[derive(Serialize, Deserialize)]
pub(super) struct Unsettled(pub OperationKey);

impl Record for Unsettled {
    const KIND: &'static str = "unsettled";
}

/// O6: the operation that holds a resource, from its execution until it is settled.
#[derive(Serialize, Deserialize)]
pub(crate) struct Lock(pub OperationKey);

impl Record for Lock {
    const KIND: &'static str = "lock";
}

pub fn request_not_found() -> Error {
    Code::RequestNotFound.because("there is no such request")
}

pub fn sign_in_required() -> Error {
    Code::SignInRequired
        .because("this request belongs to an account; use a token of a delegation of it")
}

impl Draft {
    /// Stores the operation with its first revision. Nothing is executed.
    pub fn propose(self, tx: &mut Tx, quote: Quote) -> Result<Operation> {
        let sealer = &tx.company.secrets.sealer;
        let serial_key = format!("{}{SERIAL_MARK}{:.6}", self.place.key, tx.random());
        let id = sealer.id(IdKind::Operation, &self.place.address, &serial_key)?;
        let request_address = match self.origin {
            Origin::Company { .. } => self.place.address.clone(),
            Origin::Agent { .. } => sealer.party_address(&self.party),
        };
        let issuer = &tx.company.config.issuer;
        let setting = Setting {
            issuer,
            operation_id: &id,
            capability: &self.subject.capability,
            origin: &self.origin,
            delegation_key: &self.delegation_key,
        };
        let mut operation = Operation {
            request_id: sealer.id(IdKind::Request, &request_address, &self.place.key)?,
            revision: new_revision(tx, &setting, 1, quote)?,
            id,
            place: self.place,
            party: self.party,
            subject: self.subject,
            target: self.target,
            origin: self.origin,
            delegation_key: self.delegation_key,
            accepted_under: None,
            history: self.history,
            stale_accepts: 0,
            sent: None,
            cancellation_requested_at: None,
            observed: None,
            chain: Chain::under(issuer),
            due: None,
            charged: None,
        };
        let request = json!({
            "channel": "vxp",
            "client_id": operation.party.client_id,
            "request_digest": digest::of_bytes(self.asked.to_string()),
            "idempotency_key_digest": digest::of_bytes(json!(self.idempotency_key).to_string()),
        });
        operation.chain.push(Fact::new(Kind::Request, tx.now, request));
        operation.offer(tx, None)?;
        operation.list_as_open(tx)?;
        operation.save(tx)?;
        Ok(operation)
    }
}

/// What all revisions of one operation share.
struct Setting<'a> {
    issuer: &'a str,
    operation_id: &'a str,
    capability: &'a str,
    origin: &'a Origin,
    delegation_key: &'a str,
}

fn new_revision(tx: &mut Tx, setting: &Setting, number: u32, mut quote: Quote) -> Result<Revision> {
    let Setting { issuer, operation_id, capability, origin, delegation_key } = *setting;
    let config = &tx.company.config;
    let mut expires_at = tx.now.plus_seconds(config.negotiation.proposal_ttl_seconds);
    if let Origin::Company { .. } = origin {
        // R8: the person approves what the company proposes, and only while the relationship lasts.
        quote.user_approval_required = true;
        expires_at = expires_at.min(Relationship::load(tx, delegation_key)?.expires_at);
    }
    let mut revision = Revision {
        number,
        quote,
        salt: tx.random(),
        expires_at,
        digest: String::new(),
        total_term: Some(total_term(config, capability).into()),
    };
    let input = TermsInput {
        company: issuer,
        operation_id,
        revision: number,
        summary: &revision.quote.summary,
        terms: &revision.terms(),
        expires_at: &expires_at.rfc3339(),
        user_approval_required: revision.quote.user_approval_required,
    };
    revision.digest = input.digest().map_err(|_| Error::internal("terms that cannot be signed"))?;
    Ok(revision)
}

impl Operation {
    /// Finds an operation, and expires it first if that is due and its timer has not fired.
    pub(crate) fn find(tx: &mut Tx, key: &str) -> Result<Option<Self>> {
        let stored_key = key.split(SERIAL_MARK).next().unwrap_or_default();
        let Some(mut operation) = tx.get::<Self>(stored_key)? else { return Ok(None) };
        let sealer = &tx.company.secrets.sealer;
        if key != stored_key
            && sealer.id(IdKind::Operation, &operation.place.address, key)? != operation.id
        {
            return Ok(None);
        }
        // Release 0.1.0 stored no issuer with the chain, but the company's message names it.
        if operation.chain.issuer().is_none()
            && let Some(request) = company_request(tx, stored_key)?
        {
            operation.chain.set_issuer(request.iss);
        }
        if operation.state() == State::Proposed && tx.now >= operation.revision.expires_at {
            operation.end(tx, State::Expired, "proposal_expired")?;
        }
        Ok(Some(operation))
    }

    /// Finds an operation for an agent. One of another agent, person or account counts as missing (O3).
    /// A token with no account passes here, so the caller must refuse it.
    pub(crate) fn find_for(tx: &mut Tx, key: &str, holder: &Holder) -> Result<Option<Self>> {
        Ok(Self::find(tx, key)?.filter(|operation| {
            let account = holder.grant.customer();
            operation.party == holder.party
                && account.is_none_or(|account| *account == operation.place.address)
        }))
    }

    pub fn state(&self) -> State {
        self.history.state()
    }

    /// The language of the company's message, or of the consent behind an agent's own request.
    pub(crate) fn locale(&self, tx: &Tx) -> Result<String> {
        let request = company_request(tx, &self.place.key)?;
        match request.as_ref().and_then(|it| it.content.get("locale")?.as_str()) {
            Some(locale) => Ok(locale.into()),
            None => Decision::locale_of(tx, &self.delegation_key),
        }
    }

    pub(crate) fn save(&self, tx: &mut Tx) -> Result<()> {
        self.hint_if_moved(tx)?;
        tx.put(&self.place.key, self)
    }

    /// The agent knows of a proposal already, and a revocation's own hint stands for all that it cancels.
    fn hint_if_moved(&self, tx: &mut Tx) -> Result<()> {
        if self.state() == State::Proposed || !self.history.has_moved_at(tx.now) {
            return Ok(());
        }
        match tx.get::<Relationship>(&self.delegation_key)? {
            Some(relationship) if relationship.revoked.is_none() || self.sent.is_some() => {
                relationship.hint(tx, About::Operation { request_id: &self.request_id })
            }
            _ => Ok(()),
        }
    }

    pub(super) fn audit(&self, tx: &mut Tx, action: AuditAction, outcome: &str) -> Result<()> {
        action.of(&*self.id).for_customer(&*self.subject.customer_id).with(outcome).record(tx)
    }

    pub(super) fn set_due(&mut self, tx: &mut Tx, due: Option<Instant>) -> Result<()> {
        tx.reschedule(Job::Operation(self.place.key.clone()), &mut self.due, due)
    }

    /// O4: changed terms are a new revision. `counter` is the statement that it answers.
    pub(crate) fn revise(&mut self, tx: &mut Tx, quote: Quote, counter: usize) -> Result<()> {
        let setting = Setting {
            issuer: &self.chain.issuer_or_present(&tx.company.config),
            operation_id: &self.id,
            capability: &self.subject.capability,
            origin: &self.origin,
            delegation_key: &self.delegation_key,
        };
        self.revision = new_revision(tx, &setting, self.revision.number + 1, quote)?;
        self.offer(tx, Some(counter))
    }

    fn offer(&mut self, tx: &mut Tx, counter: Option<usize>) -> Result<()> {
        let Revision { quote, expires_at, .. } = &self.revision;
        let terms = self.revision.reference(json!({
            "capability": self.subject.capability,
            "commitment": quote.commitment(),
            "company_review_required": quote.review_required,
            "expires_at": expires_at.rfc3339(),
            "read_back_terms": quote.read_back_terms,
            "user_approval_required": quote.user_approval_required,
        }));
        self.chain.push(Fact::new(Kind::Terms, tx.now, terms).citing("answers", counter));
        self.history.go(
            State::Proposed,
            if counter.is_some() { "countered" } else { "terms_proposed" },
            tx.now,
        )?;
        self.set_due(tx, Some(self.revision.expires_at))
    }

    pub(crate) fn lock_key(tx: &Tx, identifier: &str) -> String {
        tx.company.secrets.sealer.hash("lock", &[identifier])
    }

    /// The first result is an `outcome`. Anything learned later is a `correction` of the one before.
    pub(super) fn attest(&mut self, tx: &Tx, state: Value, reason: &str) -> Result<()> {
        let summary = json!(self.result_summary().unwrap_or_default());
        let summary_digest = digest::of_json(&summary)
            .map_err(|_| Error::internal("a summary that cannot be signed"))?;
        let body = self
            .revision
            .reference(json!({"state": state, "result_summary_digest": summary_digest}));
        let fact = match self.chain.latest(&[Kind::Outcome, Kind::Correction]) {
            None => Fact::new(Kind::Outcome, tx.now, body),
            earlier => {
                let read_back = self
                    .chain
                    .latest(&[Kind::ReadBack])
                    .filter(|_| self.state() == State::Succeeded);
                Fact::new(Kind::Correction, tx.now, merged(body, json!({"reason": reason})))
                    .citing("corrects", earlier)
                    .citing("read_back", read_back)
            }
        };
        self.chain.push(fact);
        Ok(())
    }

    pub(super) fn result_summary(&self) -> Option<&str> {
        (self.state() == State::Succeeded).then_some(&self.revision.quote.summary)
    }

    pub(crate) fn end(&mut self, tx: &mut Tx, state: State, reason: &str) -> Result<()> {
        self.history.go(state, reason, tx.now)?;
        self.attest(tx, json!(state), reason)?;
        self.set_due(tx, None)?;
        if self.sent.is_some() {
            tx.delete::<Lock>(&Self::lock_key(tx, &self.subject.identifier))?;
        }
        if state != State::Succeeded {
            self.refund(tx)?;
        }
        self.unlist(tx)?;
        self.save(tx)?;
        emit(tx, &OperationFinished(self.for_company(&tx.company.config)))
    }

    /// Cancels the operation, unless it has ended or was sent for execution.
    pub(crate) fn cancel(&mut self, tx: &mut Tx, reason: &str) -> Result<()> {
        if self.state().is_final() || self.sent.is_some() {
            Ok(())
        } else {
            self.end(tx, State::Cancelled, reason)
        }
    }
}

/// Finds an operation that was sent for execution and has not ended, if there is any.
pub(crate) fn executing(tx: &Tx) -> Result<Option<Operation>> {
    match tx.batch(None, 1)?.records.pop() {
        Some((_, Lock(key))) => tx.get(&key),
        None => Ok(None),
    }
}

/// R10: revoking cancels what has not been sent for execution.
pub(crate) fn cancel_where(
    tx: &mut Tx,
    reason: &str,
    is_affected: impl Fn(&Operation) -> bool,
) -> Result<()> {
    tx.for_each(|tx, _, Unsettled(key)| match Operation::find(tx, &key)?.filter(&is_affected) {
        Some(mut operation) => operation.cancel(tx, reason),
        None => Ok(()),
    })
}
