//! The company starts a request. Idempotency, R6, the charge, the record and its recovery are one step.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::delivery::Attempt;
use super::entry::{Delivery, Entry, entry_prefix};
use super::question::Question;
use super::shapes::{Content, ProposalContent};
use crate::agreement::claims::{Claims, CompanyRequest, MAX_SUMMARY_CHARS};
use crate::backend::BackendCall;
use crate::clock::{DAY, HOUR, Instant};
use crate::company::require_customer_id;
use crate::config::{Action, ActionKind, Capability, Config};
use crate::error::{Code, Error, Result, parse_body, require_small, require_text};
use crate::idempotency::Idempotency;
use crate::oauth::details::MAX_IDENTIFIER_CHARS;
use crate::operation::calls::Initiator;
use crate::operation::open::Share;
use crate::operation::quote::{Quote, Subject, require_bounded};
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
const MAX_QUESTION_SECONDS: u64 = 7 * DAY;
const MAX_METADATA_KILOBYTES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// The resource. The agent sees it as `order_ref`.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = MAX_IDENTIFIER_CHARS)))]
    pub id: String,
    /// Its owner, according to your own system.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = 128)))]
    pub customer_id: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "NewRequest"))]
#[serde(deny_unknown_fields)]
pub struct Body {
    /// An action of the configuration.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = MAX_IDENTIFIER_CHARS)))]
    action: String,
    #[serde(deserialize_with = "crate::json::object")]
    target: Target,
    /// What the person reads. A question or a notice needs it.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = MAX_SUMMARY_CHARS)))]
    summary: Option<String>,
    /// Seconds, for a question only. By default 3600.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = MAX_QUESTION_SECONDS)))]
    expires_in: Option<u64>,
    /// For a proposal only, which needs it. Up to 4 KB.
    #[serde(skip_serializing_if = "Option::is_none")]
    parameters: Option<Map<String, Value>>,
    /// Up to 4 KB. It comes back to you, and never reaches the agent.
    metadata: Option<Map<String, Value>>,
}

impl Body {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let body: Self = parse_body(bytes)?;
        require_text("action", &body.action, MAX_IDENTIFIER_CHARS)?;
        require_text("target.id", &body.target.id, MAX_IDENTIFIER_CHARS)?;
        require_customer_id("target.customer_id", &body.target.customer_id)?;
        if let Some(summary) = &body.summary {
            require_text("summary", summary, MAX_SUMMARY_CHARS)?;
        }
        if body.expires_in.is_some_and(|seconds| !(1..=MAX_QUESTION_SECONDS).contains(&seconds)) {
            return Err(Code::InvalidRequest
                .because(format!("expires_in: must be from 1 to {MAX_QUESTION_SECONDS}")));
        }
        require_bounded("parameters", &body.parameters)?;
        if let Some(metadata) = &body.metadata {
            require_small("metadata", metadata, MAX_METADATA_KILOBYTES)?;
        }
        Ok(body)
    }

    fn require_shape_of(&self, kind: ActionKind) -> Result<()> {
        let refuse = |cause: &str| Err(Code::InvalidRequest.because(cause));
        let (may_expire, needs_parameters) = match kind {
            ActionKind::Notice => (false, false),
            ActionKind::Question => (true, false),
            ActionKind::Proposal => (false, true),
        };
        if self.expires_in.is_some() && !may_expire {
            return refuse("expires_in: only a question has it");
        }
        match (needs_parameters, &self.parameters) {
            (true, None) => refuse("parameters: is missing"),
            (true, Some(_)) => Ok(()),
            (false, Some(_)) => refuse("parameters: only a proposal has them"),
            (false, None) if self.summary.is_none() => refuse("summary: is missing"),
            (false, None) => Ok(()),
        }
    }
}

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
        let action = tx.company.config.action(&self.body.action);
        if let Some(action) = action {
            self.body.require_shape_of(action.kind)?;
        }

        let idempotency = Idempotency::new(tx.company, &[&self.idempotency_key], &self.body)?;
        if let Some(key) = idempotency.earlier(tx)? {
            let entry = Entry::load(tx, &key)?;
            if self.relationship_key.as_ref().is_some_and(|named| named != entry.relationship_key())
            {
                return Err(Idempotency::reused());
            }
            return Ok(Initiated::Repeat(entry.view()));
        }

        let mut relationship = self.relationship(tx)?;
        gate::require_in_force(&relationship, tx.now)?;
        relationship.recover_meanings(tx)?;
        if let Some(action) = action {
            relationship.require_unchanged(action)?;
        }
        gate::pass(&relationship, &self.body.action, &self.body.target.customer_id, tx.now)?;
        let action = action.ok_or_else(|| {
            Code::ActionNotAuthorized.because("the action is no longer configured")
        })?;

        let mut entry = match action.kind {
            ActionKind::Notice => self.charge_entry(tx, &mut relationship)?,
            ActionKind::Question => {
                let mut entry = self.charge_entry(tx, &mut relationship)?;
                self.ask(tx, &mut entry, &relationship, action)?;
                entry
            }
            ActionKind::Proposal => {
                let capability = capability_of(action, &tx.company.config)?;
                let Some(quote) = self.quote.clone() else {
                    Share::of_company(tx, &relationship.party.client_id).require_room(tx)?;
                    return Ok(Initiated::NeedsQuote(self.quote_call(capability)));
                };
                let mut entry = self.charge_entry(tx, &mut relationship)?;
                self.propose(tx, &mut entry, &relationship, capability, quote)?;
                entry
            }
        };
        entry.set_due(tx, Some(tx.now.plus_seconds(LEASE_SECONDS)))?;
        idempotency.remember(tx, &entry.key)?;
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
    /// Chooses the relationship to send through: the newest that is in force and has the action,
    /// whatever is left of its limit. If none qualifies, it gives the closest match, so that R6's
    /// refusal says what is missing.
    fn relationship(&self, tx: &Tx) -> Result<Relationship> {
        if let Some(key) = &self.relationship_key {
            return Relationship::load_for(tx, key, &Actor::Company);
        }
        let fit = |it: &Relationship| {
            (
                it.allows_now(&tx.company.config, &self.body.action),
                it.state(tx.now) == State::Active,
            )
        };
        let newest_first = tx.newest_until("", |it| fit(it) == (true, true))?;
        newest_first.into_iter().rev().max_by_key(fit).ok_or_else(gate::not_found)
    }

    fn subject(&self, capability: &str) -> Subject {
        let Target { id, customer_id } = self.body.target.clone();
        Subject { customer_id, capability: capability.into(), identifier: id }
    }

    fn quote_call(&self, capability: &Capability) -> BackendCall {
        let parameters = self.body.parameters.clone().unwrap_or_default();
        self.subject(&capability.id).quote_call(Initiator::Company, &parameters, None)
    }

    fn notice_content(&self) -> Content {
        Content {
            summary: self.body.summary.clone().unwrap_or_default(),
            order_ref: Some(self.body.target.id.clone()),
            question: None,
            proposal: None,
        }
    }

    /// Charges the request to the daily limit, and makes its entry as a notice. The other kinds add to it.
    fn charge_entry(&self, tx: &mut Tx, relationship: &mut Relationship) -> Result<Entry> {
        relationship.allowance.charge(tx.now);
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
                content: members_of(&self.notice_content()),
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
        })
    }

    /// Makes the entry a question (R17).
    fn ask(
        &self,
        tx: &mut Tx,
        entry: &mut Entry,
        relationship: &Relationship,
        action: &Action,
    ) -> Result<()> {
        let until = tx.now.plus_seconds(self.body.expires_in.unwrap_or(DEFAULT_QUESTION_SECONDS));
        let question = Question::open(tx, &entry.key, action, until.min(relationship.expires_at))?;
        let asked = question.content(tx.company, &self.address, &entry.key, relationship)?;
        entry.claims.content =
            members_of(&Content { question: Some(asked), ..self.notice_content() });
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
        entry.claims.content = members_of(&proposal_content(&operation, &tx.company.config));
        entry.deliver_by = entry.deliver_by.min(operation.revision.expires_at);
        entry.is_proposal = true;
        Ok(())
    }
}

/// The `content` of the signed request that carries a proposal (R8).
fn proposal_content(operation: &Operation, config: &Config) -> Content {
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
        question: None,
        proposal: Some(proposal),
    }
}
