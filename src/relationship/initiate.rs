//! The company starts a request. Idempotency, R6, the charge, the record and its recovery are one step.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::claims::{Claims, CompanyRequest};
use super::delivery::Attempt;
use super::gate;
use super::outbox::{Delivery, Entry, entry_prefix};
use super::question::Question;
use super::record::{Relationship, State};
use crate::clock::{DAY, HOUR};
use crate::company::require_customer_id;
use crate::config::{Action, ActionKind};
use crate::error::{Code, Result, parse_body, require_small, require_text};
use crate::idempotency::Idempotency;
use crate::oauth::details::MAX_IDENTIFIER_CHARS;
use crate::retry::LEASE_SECONDS;
use crate::seal::{Address, IdKind};
use crate::store::{Tx, UseCase};

/// R7.
const MESSAGE_SECONDS: u64 = HOUR;
const DEFAULT_QUESTION_SECONDS: u64 = HOUR;
pub(super) const MAX_QUESTION_SECONDS: u64 = 7 * DAY;
pub const MAX_SUMMARY_CHARS: usize = 500;
const MAX_METADATA_KILOBYTES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub id: String,
    pub customer_id: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    action: String,
    #[serde(deserialize_with = "crate::json::object")]
    target: Target,
    summary: Option<String>,
    expires_in: Option<u64>,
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
        if let Some(metadata) = &body.metadata {
            require_small("metadata", metadata, MAX_METADATA_KILOBYTES)?;
        }
        Ok(body)
    }

    fn require_shape_of(&self, kind: ActionKind) -> Result<()> {
        let refuse = |cause: &str| Err(Code::InvalidRequest.because(cause));
        match kind {
            ActionKind::Proposal => refuse("action: this version sends questions and notices only"),
            _ if self.summary.is_none() => refuse("summary: is missing"),
            ActionKind::Notice if self.expires_in.is_some() => {
                refuse("expires_in: only a question has it")
            }
            _ => Ok(()),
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
}

pub enum Initiated {
    /// The same call came before. This is its record as it stands.
    Repeat(Value),
    Recorded(Box<Entry>, Attempt),
}

impl UseCase for Initiate {
    type Output = Initiated;

    fn run(self, tx: &mut Tx) -> Result<Initiated> {
        let action = tx.company.config.action(&self.body.action);
        action.map_or(Ok(()), |action| self.body.require_shape_of(action.kind))?;

        let idempotency = Idempotency::new(tx.company, &[&self.idempotency_key], &self.body)?;
        if let Some(key) = idempotency.earlier(tx)? {
            let entry = Entry::load(tx, &key)?;
            if self.relationship_key.is_some_and(|named| named != entry.relationship_key()) {
                return Err(Idempotency::reused());
            }
            return Ok(Initiated::Repeat(entry.view()));
        }

        let mut relationship = self.relationship(tx)?;
        gate::pass(&relationship, &self.body.action, &self.body.target.customer_id, tx.now)?;
        let action = action.ok_or_else(|| {
            Code::ActionNotAuthorized.because("the action is no longer configured")
        })?;
        relationship.allowance.charge(tx.now);
        relationship.sent += 1;
        tx.put(&relationship.key, &relationship)?;

        let mut entry = self.entry(tx, &relationship, action)?;
        entry.set_due(tx, Some(tx.now.plus_seconds(LEASE_SECONDS)))?;
        entry.save(tx)?;
        idempotency.remember(tx, &entry.key)?;
        let attempt = Attempt::Sign { key: entry.key.clone(), message: entry.claims.unsigned() };
        Ok(Initiated::Recorded(Box::new(entry), attempt))
    }
}

impl Initiate {
    /// The limit plays no part in the choice. With none to use, the nearest one gives R6's reason.
    fn relationship(&self, tx: &Tx) -> Result<Relationship> {
        if let Some(key) = &self.relationship_key {
            return Relationship::load(tx, key, None);
        }
        let fit =
            |it: &Relationship| (it.allows(&self.body.action), it.state(tx.now) == State::Active);
        let newest_first = tx.newest_until("", |it| fit(it) == (true, true))?;
        newest_first.into_iter().rev().max_by_key(fit).ok_or_else(gate::not_found)
    }

    fn entry(self, tx: &mut Tx, relationship: &Relationship, action: &Action) -> Result<Entry> {
        let Self { address, body, .. } = self;
        let key = format!("{}{:08}", entry_prefix(&relationship.key), relationship.sent);
        let mut content = Map::from_iter([
            ("order_ref".into(), json!(body.target.id)),
            ("summary".into(), json!(body.summary)),
        ]);
        let iat = tx.now.seconds();
        let mut deliver_by =
            crate::clock::Instant::from_seconds(iat + MESSAGE_SECONDS).min(relationship.expires_at);
        let mut question = None;
        if action.kind == ActionKind::Question {
            let asked_until =
                tx.now.plus_seconds(body.expires_in.unwrap_or(DEFAULT_QUESTION_SECONDS));
            let asked = Question::open(tx, &key, action, asked_until.min(relationship.expires_at))?;
            content.extend(asked.content(tx.company, &address, &key, relationship)?);
            deliver_by = deliver_by.min(asked.expires_at);
            question = Some(asked);
        }
        Ok(Entry {
            id: tx.company.secrets.sealer.id(IdKind::Outbox, &address, &key)?,
            key,
            target: body.target,
            metadata: body.metadata,
            created_at: tx.now,
            claims: CompanyRequest {
                iss: tx.company.config.issuer.clone(),
                aud: relationship.party.client_id.clone(),
                sub: relationship.party.sub.clone(),
                rel: relationship.id.clone(),
                action: body.action,
                content,
                iat,
                exp: iat + MESSAGE_SECONDS,
                jti: tx.random(),
            },
            message: None,
            delivery: Delivery::Pending,
            attempts: Vec::new(),
            deliver_by,
            due: None,
            question,
        })
    }
}
