//! The agent accepts a revision, or counters it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::agreement::claims::MAX_SUMMARY_CHARS;
use crate::backend::BackendCall;
use crate::error::{Code, Error, Result, parse_body, require_text};
use crate::json::merged;
use crate::oauth::token::Holder;
use crate::operation::StatusAndBody;
use crate::operation::authority::{self, Budget, authorization_required};
use crate::operation::calls::{CounteredTerms, Initiator};
use crate::operation::execute::Step;
use crate::operation::quote::{Quote, require_bounded};
use crate::operation::record::{Operation, Origin};
use crate::operation::state::State;
use crate::operation::total::{Total, no_total_warning, total_term};
use crate::outbox::entry::Entry;
use crate::proof::issue::Fact;
use crate::proof::{Kind, digest};
use crate::relationship::delegation::Delegation;
use crate::relationship::gate::require_in_force;
use crate::relationship::record::Relationship;
use crate::store::{Tx, UseCase};

pub fn proposal_not_found() -> Error {
    Code::ProposalNotFound.because("there is no such proposal")
}

/// A revision, named by an agent.
#[derive(Clone, Serialize, Deserialize)]
pub struct Proposal {
    pub key: String,
    pub revision: u32,
    pub holder: Holder,
}

impl Proposal {
    /// Loads the operation, and cancels it first if the company no longer offers it.
    fn load(&self, tx: &mut Tx) -> Result<Operation> {
        let mut operation = Operation::find_for(tx, &self.key, &self.holder)?
            .filter(|it| (1..=it.revision.number).contains(&self.revision))
            .ok_or_else(proposal_not_found)?;
        if operation.state() == State::Proposed
            && let Some(reason) = operation.withdrawal(tx)?
        {
            operation.cancel(tx, reason)?;
        }
        Ok(operation)
    }

    /// Finds the authority to accept. The company's proposals need no capability and meet no cap (R9).
    /// The agent's own requests are subject to both (O2).
    fn authority(
        &self,
        tx: &mut Tx,
        operation: &Operation,
        is_spending: bool,
    ) -> Result<(Delegation, Budget)> {
        let (config, subject) = (&tx.company.config, &operation.subject);
        let delegation = Delegation::of(tx, &self.holder)?;
        if let Origin::Company { .. } = operation.origin {
            require_in_force(&Relationship::load(tx, &operation.delegation_key)?, tx.now)?;
            let delegation = delegation.ok_or_else(|| authorization_required(config, None))?;
            return Ok((delegation, Budget::Unlimited));
        }
        let total = if is_spending { operation.total(config).cost() } else { Some(0) };
        let budget =
            delegation.as_ref().map(|it| Budget::of(tx, it, subject)).transpose()?.flatten();
        delegation.zip(budget).filter(|(_, budget)| budget.covers(total)).ok_or_else(|| {
            // Name an amount only if the capability is there and its cap is too low.
            let amount = if budget.is_some() { total } else { None };
            let missing = authority::entry(&subject.capability, &subject.identifier, amount);
            authorization_required(config, Some(&missing))
        })
    }

    /// The reason why this revision cannot be accepted or countered, if there is one.
    fn obstacle(&self, operation: &Operation) -> Option<Error> {
        match operation.state() {
            State::Proposed if self.revision == operation.revision.number => None,
            State::Proposed => {
                Some(Code::TermsChanged.because("a later revision has replaced this one"))
            }
            State::Expired => Some(Code::ProposalExpired.because("the proposal has expired")),
            _ => Some(
                Code::ProposalNotAcceptable.because("the request no longer waits for an answer"),
            ),
        }
    }
}

impl Operation {
    /// An agent that acts on the company's proposal has received it.
    pub(super) fn note_received(&self, tx: &mut Tx) -> Result<()> {
        match &self.origin {
            Origin::Company { .. } => Entry::note_received(tx, &self.place.key),
            Origin::Agent { .. } => Ok(()),
        }
    }

    fn fail_past_limit(&mut self, tx: &mut Tx, error: &Error) -> Result<StatusAndBody> {
        self.end(tx, State::Failed, json!(error.code).as_str().unwrap_or_default())?;
        Ok(self.refusal(&tx.company.config, error))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovedBy {
    User,
    StandingPermission,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    pub approved_by: ApprovedBy,
}

#[derive(Serialize, Deserialize)]
pub struct Accept {
    pub proposal: Proposal,
    pub approval: Approval,
}

pub enum Accepted {
    Answered(StatusAndBody),
    /// Take the step, and answer with the operation's progress.
    Execute(Step),
}

impl UseCase for Accept {
    type Output = Accepted;

    fn run(self, tx: &mut Tx) -> Result<Accepted> {
        self.run_with_warning(tx).map(|(accepted, _)| accepted)
    }
}

impl Accept {
    /// The second output is a warning to log, if terms with no total were accepted under a cap.
    #[doc(hidden)]
    pub fn run_with_warning(self, tx: &mut Tx) -> Result<(Accepted, Option<Value>)> {
        let (proposal, config) = (self.proposal, &tx.company.config);
        let mut operation = proposal.load(tx)?;
        let is_latest = proposal.revision == operation.revision.number;
        if operation.accepted_under.is_some()
            && is_latest
            && operation.require_readable_by(tx, &proposal.holder).is_ok()
        {
            return Ok((Accepted::Answered((200, operation.view(config))), None));
        }
        let (delegation, budget) = proposal.authority(
            tx,
            &operation,
            is_latest && operation.state() == State::Proposed,
        )?;
        let is_standing = self.approval.approved_by == ApprovedBy::StandingPermission;
        let capped_total = (budget != Budget::Unlimited).then(|| operation.total(config));
        // The terms can have been offered under another delegation, which had no cap.
        let lacks_total = capped_total == Some(Total::Absent);
        let needs_person = operation.revision.quote.user_approval_required || lacks_total;
        let unapproved = (is_standing && needs_person).then(|| {
            Code::UserApprovalRequired.because("these terms need the person's own approval")
        });
        if let Some(error) = proposal.obstacle(&operation).or(unapproved) {
            return Ok((Accepted::Answered(refuse_accept(tx, operation, &error)?), None));
        }

        operation.note_received(tx)?;
        if let Some(amount) = capped_total.and_then(Total::cost) {
            operation.charge(tx, &delegation, amount)?;
        }
        operation.accepted_under = Some(delegation.key);
        operation.history.go(State::Accepted, "accepted_by_agent", tx.now)?;
        let basis = is_standing.then(|| json!({"basis": "standing_permission"}));
        let approval =
            operation.revision.reference(merged(json!({"method": "agent_asserted"}), basis.into()));
        operation.chain.push(Fact::new(Kind::UserApproval, tx.now, approval));
        let step = if operation.revision.quote.review_required {
            operation.wait_for_staff(tx, "company_review_required")?;
            None
        } else {
            operation.begin_execution(tx)?
        };
        let accepted =
            step.map_or_else(|| Accepted::Answered(operation.progress(config)), Accepted::Execute);
        let capability = &operation.subject.capability;
        Ok((accepted, lacks_total.then(|| no_total_warning(config, capability, "accept"))))
    }
}

fn refuse_accept(tx: &mut Tx, mut operation: Operation, error: &Error) -> Result<StatusAndBody> {
    let config = &tx.company.config;
    if error.code == Code::TermsChanged {
        operation.stale_accepts += 1;
        if operation.stale_accepts > config.negotiation.max_accept_attempts {
            return operation.fail_past_limit(
                tx,
                &Code::AttemptLimitExceeded.because("too many accepts of old terms"),
            );
        }
        operation.save(tx)?;
    }
    Ok(operation.refusal(config, error))
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CounterTerms {
    proposed_terms: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl CounterTerms {
    pub fn parse(body: &[u8]) -> Result<Self> {
        let terms: Self = parse_body(body)?;
        require_bounded("proposed_terms", &terms.proposed_terms)?;
        if let Some(note) = terms.note.as_deref().filter(|note| !note.is_empty()) {
            require_text("note", note, MAX_SUMMARY_CHARS)?;
        }
        Ok(terms)
    }
}

/// Counters a revision. It runs twice: to learn what to ask the backend, and again with the backend's
/// answer.
#[derive(Clone, Serialize, Deserialize)]
pub struct Counter {
    pub proposal: Proposal,
    pub terms: CounterTerms,
    pub quoted: Option<Value>,
}

pub enum Countered {
    Answered(StatusAndBody),
    Ask(BackendCall),
}

impl UseCase for Counter {
    type Output = Countered;

    fn run(self, tx: &mut Tx) -> Result<Countered> {
        let config = &tx.company.config;
        let mut operation = self.proposal.load(tx)?;
        let (_, budget) = self.proposal.authority(tx, &operation, false)?;
        if let Some(error) = self.proposal.obstacle(&operation) {
            return Ok(Countered::Answered(operation.refusal(config, &error)));
        }
        operation.note_received(tx)?;
        if operation.revision.number >= config.negotiation.max_revisions {
            let error =
                Code::NegotiationLimitExceeded.because("the request has had all of its revisions");
            return operation.fail_past_limit(tx, &error).map(Countered::Answered);
        }
        let Some(quoted) = self.quoted else {
            let counter = CounteredTerms {
                terms: &operation.revision.quote.terms,
                note: self.terms.note.as_deref(),
            };
            let initiator = match operation.origin {
                Origin::Company { .. } => Initiator::Company,
                Origin::Agent { .. } => Initiator::Agent,
            };
            return Ok(Countered::Ask(operation.subject.quote_call(
                initiator,
                &operation.locale(tx)?,
                &self.terms.proposed_terms,
                Some(counter),
            )));
        };
        let mut quote = match Quote::read(quoted) {
            Ok(quote) => quote,
            Err(error) if error.code == Code::BackendUnavailable => return Err(error),
            Err(Error { members, .. }) => {
                let error = Error {
                    members,
                    ..Code::CounterRejected.because("the company offers no such terms")
                };
                return Ok(Countered::Answered(operation.refusal(config, &error)));
            }
        };
        quote.hold_to(budget, total_term(config, &operation.subject.capability))?;
        let base = json!({"base_revision": operation.revision.number});
        let counter_digest = digest::of_bytes(merged(json!(self.terms), base.clone()).to_string());
        let body =
            merged(base, json!({"counter_digest": counter_digest, "from": "personal_agent"}));
        let counter = operation.chain.push(Fact::new(Kind::Counter, tx.now, body));
        operation.revise(tx, quote, counter)?;
        operation.save(tx)?;
        Ok(Countered::Answered((200, operation.view(config))))
    }
}
