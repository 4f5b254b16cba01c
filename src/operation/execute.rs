//! Executing once (O6), and believing only what the company's system reads back (O7).

use serde_json::{Value, json};

use super::StatusAndBody;
use super::calls::{Executed, Execution, ExecutionRequest, ReadBack, ReadBackRequest};
use super::message::company_request;
use super::quote::{reason, require_bounded};
use super::record::{Lock, Operation, OperationKey, Origin, Sent, request_not_found};
use super::shapes::ReviewRequired;
use super::state::State;
use crate::audit::AuditAction;
use crate::backend::events::emit;
use crate::backend::webhook::Webhook;
use crate::backend::{BackendCall, answer, unavailable};
use crate::clock::{HOUR, Instant, MINUTE};
use crate::config::{Config, Effect};
use crate::error::Result;
use crate::journal::JournalEntry;
use crate::json::convert;
use crate::proof::Kind;
use crate::proof::issue::Fact;
use crate::relationship::delegation::Delegation;
use crate::relationship::gate::require_in_force;
use crate::relationship::record::Relationship;
use crate::retry::{LEASE_SECONDS, POST_TIMEOUT_SECONDS, after_failures};
use crate::store::{Tx, UseCase};

/// Extra time after `not_after`, for a call that began just before it to commit, and for clocks to
/// differ.
const SETTLING_SECONDS: u64 = 5;
/// Agents wait 15 seconds for an answer. After a slower execution, the read-back no longer fits.
const PROMPT_EXECUTION_SECONDS: u64 = 4;
const KEEP_READING_SECONDS: u64 = HOUR;
const MAX_READ_DELAY_SECONDS: u64 = 5 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Execute,
    ReadBack { started_at: Instant },
}

/// A call to the backend. Its answer, or the lack of one, goes to [`FinishStep`].
#[derive(Debug)]
pub struct Step {
    pub key: String,
    pub purpose: Purpose,
    pub call: BackendCall,
}

impl Operation {
    /// Why the company no longer offers this operation, if the configuration has changed since it was
    /// proposed.
    pub(crate) fn withdrawal(&self, tx: &Tx) -> Result<Option<&'static str>> {
        let (config, capability) = (&tx.company.config, &self.subject.capability);
        if config.capability(capability).is_none_or(|it| it.effect != Effect::Write) {
            return Ok(Some("capability_removed"));
        }
        let Origin::Company { .. } = self.origin else { return Ok(None) };
        let request = company_request(tx, &self.place.key)?;
        let action = request.and_then(|request| config.action(&request.action));
        let is_offered = action.is_some_and(|it| it.capability.as_ref() == Some(capability));
        Ok((!is_offered).then_some("action_removed"))
    }

    /// The reason why the operation may no longer start, if there is one. Authority can end during a
    /// long review.
    fn lost_authority(&self, tx: &Tx) -> Result<Option<&'static str>> {
        if let Origin::Company { .. } = self.origin
            && require_in_force(&Relationship::load(tx, &self.delegation_key)?, tx.now).is_err()
        {
            return Ok(Some("relationship_expired"));
        }
        let delegation = self
            .accepted_under
            .as_ref()
            .map(|key| tx.get::<Delegation>(key))
            .transpose()?
            .flatten();
        let is_allowed = delegation.is_some_and(|delegation| match self.origin {
            Origin::Company { .. } => delegation.is_live(tx.now),
            Origin::Agent { .. } => !delegation.capabilities(tx.now).is_empty(),
        });
        Ok((!is_allowed).then_some("delegation_expired"))
    }

    /// The only place that orders an execution.
    pub(crate) fn begin_execution(&mut self, tx: &mut Tx) -> Result<Option<Step>> {
        if self.sent.is_some() {
            return Ok(None);
        }
        if let Some(reason) = self.lost_authority(tx)?.or(self.withdrawal(tx)?) {
            self.cancel(tx, reason)?;
            return Ok(None);
        }
        tx.require_running()?;
        let lock_key = Self::lock_key(tx, &self.subject.identifier);
        if tx.get::<Lock>(&lock_key)?.is_some() {
            self.end(tx, State::Failed, "resource_busy")?;
            return Ok(None);
        }
        tx.put(&lock_key, &Lock(self.place.key.clone()))?;
        let not_after = tx.now.plus_seconds(POST_TIMEOUT_SECONDS);
        self.sent = Some(Sent { not_after, acknowledged: false, reads: 0 });
        JournalEntry::ExecutionOrdered { place: self.place.clone(), not_after }.record(tx)?;
        self.history.go(State::Executing, "execution_started", tx.now)?;
        let execution =
            self.revision.reference(json!({"capability": self.subject.capability, "attempt": 1}));
        self.chain.push(Fact::new(Kind::Execution, tx.now, execution));

        let quote = &self.revision.quote;
        let request = ExecutionRequest {
            subject: &self.subject,
            operation_id: &self.id,
            terms: &quote.terms,
            precondition: &quote.precondition,
            not_after: not_after.into(),
        };
        self.lease(tx, Purpose::Execute, request.to_call()).map(Some)
    }

    /// Starts a call under a lease. If the call never reports back, the timer continues with a
    /// read-back.
    fn lease(&mut self, tx: &mut Tx, purpose: Purpose, call: BackendCall) -> Result<Step> {
        self.set_due(tx, Some(tx.now.plus_seconds(LEASE_SECONDS)))?;
        self.save(tx)?;
        Ok(Step { key: self.place.key.clone(), purpose, call })
    }

    pub(super) fn begin_read_back(&mut self, tx: &mut Tx) -> Result<Step> {
        let names = &self.revision.quote.read_back_terms;
        let request = ReadBackRequest { subject: &self.subject, operation_id: &self.id, names };
        self.lease(tx, Purpose::ReadBack { started_at: tx.now }, request.to_call())
    }

    /// An uncertain effect is signed `unknown`, never `failed`.
    fn doubt(&mut self, tx: &mut Tx, reason: &str) -> Result<()> {
        if self.state() != State::Executing {
            return Ok(());
        }
        self.history.go(State::PendingVerification, reason, tx.now)?;
        self.attest(tx, json!("unknown"), reason)
    }

    pub(crate) fn wait_for_staff(&mut self, tx: &mut Tx, reason: &str) -> Result<()> {
        let is_news = self.state() != State::WaitingHuman;
        if is_news {
            self.doubt(tx, reason)?;
            self.history.go(State::WaitingHuman, reason, tx.now)?;
            emit(tx, &ReviewRequired(self.for_company(&tx.company.config)))?;
        }
        self.set_due(tx, None)?;
        self.save(tx)
    }

    fn read_again_later(&mut self, tx: &mut Tx, reason: &str) -> Result<()> {
        let state = self.state();
        let Some(sent) = self.sent.as_mut().filter(|sent| {
            state != State::WaitingHuman
                && tx.now < sent.not_after.plus_seconds(KEEP_READING_SECONDS)
        }) else {
            return self.wait_for_staff(tx, "unverified");
        };
        sent.reads += 1;
        let (backoff, conclusive_at) =
            (after_failures(tx, sent.reads, MAX_READ_DELAY_SECONDS), sent.conclusive_at());
        self.doubt(tx, reason)?;
        self.set_due(
            tx,
            Some(if tx.now < conclusive_at { backoff.min(conclusive_at) } else { backoff }),
        )?;
        self.save(tx)
    }

    fn acknowledge(&mut self) {
        if let Some(sent) = &mut self.sent {
            sent.acknowledged = true;
        }
    }

    /// The terms in the read-back that the configuration does not declare public.
    fn personal_terms(&self, config: &Config) -> Vec<String> {
        let is_public = |name: &String| {
            let capability = config.capability(&self.subject.capability);
            capability.is_some_and(|it| {
                it.public_terms.contains(name) && !it.personal_terms.contains(name)
            })
        };
        let names = self.revision.quote.read_back_terms.iter();
        names.filter(|name| !is_public(name)).cloned().collect()
    }

    fn finish_execution(&mut self, tx: &mut Tx, answer: Option<Executed>) -> Result<Option<Step>> {
        match answer {
            Some(Executed::Applied) => {
                self.acknowledge();
                if self.sent.as_ref().is_some_and(|sent| sent.is_prompt(tx.now)) {
                    return self.begin_read_back(tx).map(Some);
                }
                self.set_due(tx, Some(tx.now))?;
                self.save(tx)?;
            }
            Some(Executed::Refused { reason: why }) => {
                self.end(
                    tx,
                    State::Failed,
                    &reason(why.as_deref().unwrap_or("execution_refused")),
                )?;
            }
            None => self.read_again_later(tx, "execution_uncertain")?,
        }
        Ok(None)
    }

    fn finish_read_back(
        &mut self,
        tx: &mut Tx,
        started_at: Instant,
        answer: Option<ReadBack>,
    ) -> Result<()> {
        let (Some(mut read), Some(sent)) = (answer, self.sent.clone()) else {
            return self.read_again_later(tx, "read_back_unavailable");
        };
        if read.execution == Some(Execution::Applied) {
            self.acknowledge();
        }
        let quote = &self.revision.quote;
        read.observed.retain(|name, _| quote.read_back_terms.contains(name));
        let matches = quote
            .read_back_terms
            .iter()
            .all(|name| read.observed.get(name) == quote.terms.get(name));
        // Staff may have made the change by hand, which leaves no record of the execution.
        let execution = match self.state() {
            State::WaitingHuman => Some(Execution::Applied),
            _ => read.execution,
        };
        let is_denied = execution == Some(Execution::NotApplied);
        let is_claimed = sent.acknowledged || execution == Some(Execution::Applied);
        // The ending is `None` if the backend's answers contradict each other.
        let ending = match (is_claimed, is_denied) {
            (_, false) if matches => Some((State::Succeeded, "read_back_matches")),
            (true, _) => None,
            (false, true) if started_at >= sent.conclusive_at() => {
                Some((State::Failed, "not_applied"))
            }
            (false, _) => return self.read_again_later(tx, "execution_uncertain"),
        };
        // A staff member's repeated checks add nothing to the proof until something changes.
        if ending.is_some() || self.observed.as_ref() != Some(&read.observed) {
            let personal = self.personal_terms(&tx.company.config);
            self.chain.push(Fact::read_back(tx, matches, &read.observed, Some(&personal)));
            self.observed = Some(read.observed);
        }
        if ending.is_some() && self.state() == State::WaitingHuman {
            self.audit(tx, AuditAction::OperationSettled, "succeeded")?;
        }
        match ending {
            Some((state, reason)) => self.end(tx, state, reason),
            None => self.wait_for_staff(tx, "read_back_mismatch"),
        }
    }
}

impl Sent {
    fn is_prompt(&self, now: Instant) -> bool {
        now.plus_seconds(POST_TIMEOUT_SECONDS - PROMPT_EXECUTION_SECONDS) <= self.not_after
    }

    /// When a read-back becomes conclusive. Before then, "not applied" may only mean "not yet".
    fn conclusive_at(&self) -> Instant {
        self.not_after.plus_seconds(SETTLING_SECONDS)
    }
}

/// The output is the step that follows at once, if one does.
pub struct FinishStep {
    pub key: String,
    pub purpose: Purpose,
    /// The backend's answer. It is `None` after a timeout, an error status or anything but JSON.
    pub answer: Option<Value>,
}

impl UseCase for FinishStep {
    type Output = Option<Step>;

    fn run(self, tx: &mut Tx) -> Result<Option<Step>> {
        let found = Operation::find(tx, &self.key)?;
        let Some(mut operation) = found.filter(|it| !it.state().is_final()) else {
            return Ok(None);
        };
        let answer = self.answer.unwrap_or_default();
        match self.purpose {
            Purpose::Execute => operation.finish_execution(tx, convert(&answer).ok()),
            Purpose::ReadBack { started_at } => {
                let read = convert::<ReadBack>(&answer)
                    .ok()
                    .filter(|it| require_bounded("", &it.observed).is_ok());
                operation.finish_read_back(tx, started_at, read)?;
                Ok(None)
            }
        }
    }
}

impl FinishStep {
    /// Like `run`, but the next read-back waits at least the seconds that the backend asked for.
    #[doc(hidden)]
    pub fn honouring(self, tx: &mut Tx, retry_after: Option<u64>) -> Result<Option<Step>> {
        let key = self.key.clone();
        let next = self.run(tx)?;
        if let Some(seconds) = retry_after
            && let Some(mut operation) = Operation::find(tx, &key)?
            && let Some(due) = operation.due
        {
            let asked = tx.now.plus_seconds(seconds.min(MAX_READ_DELAY_SECONDS));
            operation.set_due(tx, Some(due.max(asked)))?;
            operation.save(tx)?;
        }
        Ok(next)
    }
}

impl Purpose {
    /// Says what is wrong with an answer that [`FinishStep`] would count as none.
    #[doc(hidden)]
    pub fn check(self, body: &Value) -> Result<()> {
        if self != Self::Execute {
            let read: ReadBack = answer::read(ReadBackRequest::TYPE, body)?;
            return require_bounded("observed", &read.observed).map_err(|error| {
                unavailable(format!("in its answer to operation.read_back, {}", error.description))
            });
        }
        // Serde cannot say which member of a tagged enum is at fault, unless it is the tag.
        if body.get("status").is_some_and(|status| status == "refused")
            && body.get("reason").is_some_and(|reason| !reason.is_string() && !reason.is_null())
        {
            return Err(unavailable(
                "in its answer to operation.execute, reason: must be a string",
            ));
        }
        answer::read::<Executed>(ExecutionRequest::TYPE, body).map(drop)
    }
}

/// Runs when the operation's timer fires. Reconciling only reads, and never repeats the action.
pub(crate) fn wake(tx: &mut Tx, key: &str) -> Result<Option<Step>> {
    let found = Operation::find(tx, key)?;
    let is_unverified =
        |it: &Operation| matches!(it.state(), State::Executing | State::PendingVerification);
    let Some(mut operation) = found.filter(is_unverified) else { return Ok(None) };
    if operation.sent.as_ref().is_some_and(|sent| !sent.acknowledged) {
        operation.doubt(tx, "execution_interrupted")?;
    }
    operation.begin_read_back(tx).map(Some)
}

/// The agent's answer once the steps of its accept have been taken.
pub struct Progress(pub OperationKey);

impl UseCase for Progress {
    type Output = StatusAndBody;

    fn run(self, tx: &mut Tx) -> Result<StatusAndBody> {
        Ok(Operation::find(tx, &self.0)?
            .ok_or_else(request_not_found)?
            .progress(&tx.company.config))
    }
}
