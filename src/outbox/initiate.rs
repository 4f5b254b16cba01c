//! The company starts a request. Idempotency, R6, the charge, the record and its recovery are one step.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use super::body::{Body, Target};
use super::delivery::Attempt;
use super::entry::{Delivery, Entry, entry_prefix};
use super::question::Question;
use super::shapes::{Content, ProposalContent};
use super::wording::Worded;
use crate::agreement::claims::{Claims, CompanyRequest};
use crate::backend::BackendCall;
use crate::clock::{HOUR, Instant};
use crate::config::{Action, ActionKind, Capability, Config};
use crate::error::{Code, Error, Result};
use crate::idempotency::Idempotency;
use crate::operation::calls::Initiator;
use crate::operation::open::Share;
use crate::operation::quote::{Quote, Subject};
use crate::operation::record::{Draft, Operation, Origin};
use crate::operation::state::History;
use crate::relationship::actor::Actor;
use crate::relationship::gate;
use crate::relationship::record::{Inbox, Relationship, State};
use crate::retry::LEASE_SECONDS;
use crate::seal::{Address, IdKind, Place};
use crate::shape::members_of;
use crate::store::{Tx, UseCase};

/// How long a signed request is valid (R7).
const MESSAGE_SECONDS: u64 = HOUR;
const DEFAULT_QUESTION_SECONDS: u64 = HOUR;

#[derive(Clone, Serialize, Deserialize)]
pub struct Initiate {
    pub address: Address,
    /// `None` takes the customer's newest relationship in force that has the action.
    pub relationship_key: Option<String>,
    pub idempotency_key: String,
    pub body: Body,
    /// The backend's quote for a proposal, once the backend has been asked.
    #[serde(skip)]
    pub quote: Option<Quote>,
}

pub enum Initiated {
    /// The same call came before. This is its record as it stands.
    Repeat(Value),
    Recorded(Box<Entry>, Attempt),
    /// R6 has passed and nothing is charged. Ask the backend, and run again with its quote.
    NeedsQuote(BackendCall),
}

impl UseCase for &Initiate {
    type Output = Initiated;

    fn run(self, tx: &mut Tx) -> Result<Initiated> {
        if let Some(entry) = self.earlier(tx)? {
            return Ok(Initiated::Repeat(entry.view()));
        }
        let passed = self.pass_gate(tx)?;
        self.record(tx, passed, None)
    }
}

/// A request that may be recorded in this transaction.
pub(crate) struct Passed<'a> {
    pub relationship: Relationship,
    action: &'a Action,
    replaced: Option<Entry>,
}

impl Initiate {
    fn idempotency(&self, tx: &Tx) -> Result<Idempotency> {
        Idempotency::new(tx.company, &[&self.idempotency_key], &self.body)
    }

    /// The entry that this same call made before, if it did.
    pub(crate) fn earlier(&self, tx: &mut Tx) -> Result<Option<Entry>> {
        if let Some(action) = tx.company.config.action(&self.body.action) {
            self.body.require_shape_of(action)?;
        }
        let Some(key) = self.idempotency(tx)?.earlier(tx)? else { return Ok(None) };
        let entry = Entry::load(tx, &key)?;
        if self.relationship_key.as_ref().is_some_and(|named| named != entry.relationship_key()) {
            return Err(Idempotency::reused());
        }
        Ok(Some(entry))
    }

    /// The company's controls and R6. It changes nothing.
    pub(crate) fn pass_gate<'a>(&self, tx: &Tx<'a>) -> Result<Passed<'a>> {
        tx.require_running()?;
        let action = tx.company.config.action(&self.body.action);
        let mut relationship = self.relationship(tx)?;
        gate::require_in_force(&relationship, tx.now)?;
        tx.require_admitted(&relationship.party.client_id)?;
        relationship.recover_meanings(tx)?;
        if let Some(action) = action {
            relationship.require_unchanged(action)?;
        }
        gate::pass(&relationship, &self.body.action, &self.body.target.customer_id, tx.now)?;
        let action = action.ok_or_else(|| {
            Code::ActionNotAuthorized.because("the action is no longer configured")
        })?;
        if self.body.options.is_some() {
            relationship.require_open_options(&action.id)?;
        }
        relationship.require_unreserved(&tx.company.config, action, tx.now)?;
        let replaces = self.body.replaces.as_deref();
        let replaced = replaces.map(|id| Entry::replaceable(tx, &relationship, id)).transpose()?;
        Ok(Passed { relationship, action, replaced })
    }

    pub(crate) fn record(
        &self,
        tx: &mut Tx,
        Passed { mut relationship, action, replaced }: Passed,
        batch_id: Option<String>,
    ) -> Result<Initiated> {
        let consented_in = relationship.locale.clone();
        let worded = Worded::new(&tx.company.config, action, &self.body, consented_in.as_deref());
        let content = worded.content(replaced.as_ref());
        let mut entry = match action.kind {
            ActionKind::Notice => self.charge_entry(tx, &mut relationship, action, &content)?,
            ActionKind::Question => {
                let mut entry = self.charge_entry(tx, &mut relationship, action, &content)?;
                let options = worded.options().into_iter().map(|option| option.id).collect();
                self.ask(tx, &mut entry, &relationship, options, content)?;
                entry
            }
            ActionKind::Proposal => {
                let capability = capability_of(action, &tx.company.config)?;
                let Some(quote) = self.quote.clone() else {
                    Share::of_company(tx, &relationship.party.client_id).require_room(tx)?;
                    return Ok(Initiated::NeedsQuote(self.quote_call(capability, worded.locale)));
                };
                let mut entry = self.charge_entry(tx, &mut relationship, action, &content)?;
                self.propose(tx, &mut entry, &relationship, capability, quote, content)?;
                entry
            }
        };
        if let Some(replaced) = replaced {
            replaced.give_way_to(tx, &entry)?;
        }
        entry.set_due(tx, Some(tx.now.plus_seconds(LEASE_SECONDS)))?;
        entry.batch_id = batch_id;
        self.idempotency(tx)?.remember(tx, &entry.key)?;
        entry.save(tx)?;
        let attempt = Attempt::Sign { key: entry.key.clone(), message: entry.claims.unsigned() };
        Ok(Initiated::Recorded(Box::new(entry), attempt))
    }
}

/// The capability that a proposal changes something through. The configuration's check requires one.
fn capability_of<'a>(action: &Action, config: &'a Config) -> Result<&'a Capability> {
    let capability = action.capability.as_deref().and_then(|id| config.capability(id));
    capability.ok_or_else(|| Error::internal("a proposal has no capability"))
}

impl Initiate {
    /// Chooses the relationship to send through: the newest that is in force, has the action and is with
    /// an admitted agent, whatever is left of its limit. If none qualifies, it gives the closest match, so
    /// that the refusal says what is missing.
    fn relationship(&self, tx: &Tx) -> Result<Relationship> {
        let is_wanted = |it: &Relationship| {
            self.body.client_id.as_ref().is_none_or(|named| *named == it.party.client_id)
        };
        if let Some(key) = &self.relationship_key {
            let named = Relationship::load_for(tx, key, &Actor::Company)?;
            return Some(named).filter(is_wanted).ok_or_else(gate::not_found);
        }
        let fit = |it: &Relationship| {
            [
                it.allows_now(&tx.company.config, &self.body.action),
                it.state(tx.now) == State::Active,
                tx.require_admitted(&it.party.client_id).is_ok(),
            ]
        };
        let newest_first = tx.newest_until("", |it| is_wanted(it) && fit(it) == [true; 3])?;
        newest_first.into_iter().filter(is_wanted).rev().max_by_key(fit).ok_or_else(gate::not_found)
    }

    fn subject(&self, capability: &str) -> Subject {
        let Target { id, customer_id } = self.body.target.clone();
        Subject { customer_id, capability: capability.into(), identifier: id }
    }

    fn quote_call(&self, capability: &Capability, locale: &str) -> BackendCall {
        let parameters = self.body.parameters.clone().unwrap_or_default();
        self.subject(&capability.id).quote_call(Initiator::Company, locale, &parameters, None)
    }

    /// Charges the request to the daily limit, and makes its entry as a notice. The other kinds add to it.
    fn charge_entry(
        &self,
        tx: &mut Tx,
        relationship: &mut Relationship,
        action: &Action,
        content: &Content,
    ) -> Result<Entry> {
        relationship.charge(action, tx.now);
        relationship.watch_expiry(tx)?;
        relationship.sent += 1;
        tx.put(&relationship.key, relationship)?;

        let key = format!("{}{:08}", entry_prefix(&relationship.key), relationship.sent);
        let Body { action, target, metadata, .. } = self.body.clone();
        let iat = tx.now.seconds();
        let exp = iat + MESSAGE_SECONDS;
        Ok(Entry {
            id: tx.company.secrets.sealer.id(IdKind::Outbox, &self.address, &key)?,
            key,
            claims: CompanyRequest {
                iss: tx.company.config.issuer.clone(),
                aud: relationship.party.client_id.clone(),
                sub: relationship.party.sub.clone(),
                rel: relationship.id.clone(),
                action,
                content: members_of(content),
                iat,
                exp,
                jti: tx.random(),
            },
            target,
            metadata,
            created_at: tx.now,
            message: None,
            delivery: Delivery::Pending,
            attempts: Vec::new(),
            deliver_by: Instant::from_seconds(exp).min(relationship.expires_at),
            due: None,
            question: None,
            is_proposal: false,
            is_in_conversation: matches!(relationship.inbox, Inbox::Conversation(_)),
            read_at: None,
            batch_id: None,
            replaced_by: None,
        })
    }

    /// Makes the entry a question (R17).
    fn ask(
        &self,
        tx: &mut Tx,
        entry: &mut Entry,
        relationship: &Relationship,
        options: Vec<String>,
        notice: Content,
    ) -> Result<()> {
        let until = tx.now.plus_seconds(self.body.expires_in.unwrap_or(DEFAULT_QUESTION_SECONDS));
        let question = Question::open(tx, &entry.key, options, until.min(relationship.expires_at))?;
        let asked = question.content(tx.company, &self.address, &entry.key, relationship)?;
        entry.claims.content = members_of(&Content { question: Some(asked), ..notice });
        entry.deliver_by = entry.deliver_by.min(question.expires_at);
        entry.question = Some(question);
        Ok(())
    }

    /// Makes the entry a proposal, and stores its operation (R8).
    fn propose(
        &self,
        tx: &mut Tx,
        entry: &mut Entry,
        relationship: &Relationship,
        capability: &Capability,
        quote: Quote,
        notice: Content,
    ) -> Result<()> {
        let target = json!({&capability.target_member: entry.target.id});
        let draft = Draft {
            place: Place { address: self.address.clone(), key: entry.key.clone() },
            party: relationship.party.clone(),
            subject: self.subject(&capability.id),
            asked: json!({
                "binding": "vxp.company_request", "relationship": relationship.id, "action": self.body.action,
                "operation": capability.id, "target": target, "parameters": self.body.parameters,
            }),
            target,
            origin: Origin::Company {
                outbox_id: entry.id.clone(),
                metadata: entry.metadata.clone(),
            },
            delegation_key: relationship.key.clone(),
            history: History::new(tx.now),
            idempotency_key: self.idempotency_key.clone(),
        };
        let operation = draft.propose(tx, quote)?;
        entry.claims.content =
            members_of(&proposal_content(&operation, &tx.company.config, notice));
        entry.deliver_by = entry.deliver_by.min(operation.revision.expires_at);
        entry.is_proposal = true;
        Ok(())
    }
}

/// The `content` of the signed request that carries a proposal (R8).
fn proposal_content(operation: &Operation, config: &Config, notice: Content) -> Content {
    let proposal = ProposalContent {
        request_id: operation.request_id.clone(),
        request_url: operation.request_url(config),
        proposal_id: operation.proposal_id(),
        operation_id: operation.id.clone(),
        terms_digest: operation.revision.digest.clone(),
    };
    Content {
        summary: operation.revision.quote.summary.clone(),
        order_ref: None,
        proposal: Some(proposal),
        ..notice
    }
}
