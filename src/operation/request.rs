//! What an agent asks of its own accord, and how it follows any request.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Answer;
use super::quote::{Quote, Subject, require_bounded};
use super::record::{Draft, Lock, Operation, Origin, sign_in_required};
use super::state::History;
use crate::backend::BackendCall;
use crate::company::{Company, path};
use crate::config::{Config, Effect};
use crate::error::{Code, Error, Result, parse_body, require_text};
use crate::idempotency::{self, Idempotency};
use crate::oauth::delegation::Delegation;
use crate::oauth::details::{CapabilityEntry, MAX_IDENTIFIER_CHARS};
use crate::oauth::token::Holder;
use crate::seal::{IdKind, Place};
use crate::store::{Tx, UseCase};

/// Ends the key of a request that the agent started. Its id leads to the Party object, not the Customer.
const AGENT_MARK: char = '.';

pub fn started_by_agent(key: &str) -> bool {
    key.ends_with(AGENT_MARK)
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    operation: String,
    target: Map<String, Value>,
    #[serde(default)]
    parameters: Map<String, Value>,
}

/// A `POST /requests` that is well formed and names a published capability.
#[derive(Clone, Serialize, Deserialize)]
pub struct AgentRequest {
    pub holder: Holder,
    pub effect: Effect,
    pub(super) capability: String,
    pub(super) identifier: String,
    pub(super) target: Value,
    parameters: Map<String, Value>,
    /// It follows from the `Idempotency-Key`, so a repeat finds its request in either object.
    pub(super) key: String,
    pub(super) id: String,
    pub(super) fingerprint: String,
    idempotency_key: String,
}

impl AgentRequest {
    pub fn parse(
        company: &Company,
        holder: Holder,
        idempotency_key: Option<String>,
        body: &[u8],
    ) -> Result<Self> {
        let body: Body = parse_body(body)?;
        let capability = company.config.capability(&body.operation);
        let capability = capability.ok_or_else(|| {
            Code::InvalidRequest.because("operation: is not a published capability")
        })?;
        let idempotency_key = match capability.effect {
            Effect::Write => idempotency::require_key(idempotency_key)?,
            Effect::Read => String::new(),
        };
        let identifier =
            body.target.get(&capability.target_member).and_then(Value::as_str).unwrap_or_default();
        require_text(
            &format!("target.{}", capability.target_member),
            identifier,
            MAX_IDENTIFIER_CHARS,
        )?;
        require_bounded("target", &body.target)?;
        require_bounded("parameters", &body.parameters)?;

        let scope =
            [&holder.party.client_id, &holder.party.sub, &idempotency_key].map(String::as_str);
        let Idempotency { key, fingerprint } = Idempotency::new(company, &scope, &body)?;
        let (sealer, key) = (&company.secrets.sealer, format!("{key}{AGENT_MARK}"));
        Ok(Self {
            id: sealer.id(IdKind::Request, &sealer.party_address(&holder.party), &key)?,
            key,
            fingerprint,
            holder,
            effect: capability.effect,
            identifier: identifier.into(),
            capability: body.operation,
            target: body.target.into(),
            parameters: body.parameters,
            idempotency_key,
        })
    }

    pub(super) fn require_same_as(&self, fingerprint: &str) -> Result<()> {
        if fingerprint == self.fingerprint {
            Ok(())
        } else {
            Err(Idempotency::reused().with("request_id", self.id.clone()))
        }
    }

    pub fn authorization_required(&self, config: &Config) -> Error {
        authorization_required(config, Some((&self.capability, &self.identifier)))
    }

    /// O2. `None` unless the token's delegation has this capability over this resource.
    fn subject(&self, tx: &Tx) -> Result<Option<(Subject, Delegation)>> {
        let delegation = Delegation::of(tx, &self.holder)?;
        let delegation = delegation.filter(|it| {
            it.entries_for(&self.capability, &self.identifier, tx.now).next().is_some()
        });
        Ok(delegation.map(|delegation| {
            let (capability, identifier) = (self.capability.clone(), self.identifier.clone());
            (
                Subject { customer_id: delegation.customer_id.clone(), capability, identifier },
                delegation,
            )
        }))
    }

    fn repeat(&self, tx: &mut Tx) -> Result<Option<Answer>> {
        let Some(operation) = Operation::find(tx, &self.key)? else { return Ok(None) };
        if let Origin::Agent { fingerprint } = &operation.origin {
            self.require_same_as(fingerprint)?;
        }
        Ok(Some((200, operation.view(&tx.company.config))))
    }
}

/// O2: names what is missing, a capability over a resource or else any delegation, and where to ask.
pub(super) fn authorization_required(config: &Config, missing: Option<(&str, &str)>) -> Error {
    let error = Code::AuthorizationRequired
        .because("the token's delegation does not allow this")
        .with("device_authorization_endpoint", config.url(path::DEVICE))
        .with("resource", config.url(path::ENDPOINT));
    let Some((capability, identifier)) = missing else { return error };
    let entry = CapabilityEntry {
        actions: vec![capability.into()],
        identifier: identifier.into(),
        max_total_clp: None,
    };
    error.with("authorization_details", json!([entry.to_json()]))
}

/// Runs in the Customer object of the request's token, and changes nothing.
#[derive(Serialize, Deserialize)]
pub struct CheckRequest(pub AgentRequest);

#[derive(Serialize, Deserialize)]
pub enum Checked {
    Repeat(Answer),
    NeedsAuthority,
    /// For the result of a read, or for a quote.
    Ask(BackendCall),
}

impl UseCase for CheckRequest {
    type Output = Checked;

    fn run(self, tx: &mut Tx) -> Result<Checked> {
        let request = self.0;
        if let Some(answer) = request.repeat(tx)? {
            return Ok(Checked::Repeat(answer));
        }
        let Some((subject, _)) = request.subject(tx)? else { return Ok(Checked::NeedsAuthority) };
        if request.effect == Effect::Read {
            return Ok(Checked::Ask(
                subject.call("capability.read", json!({"parameters": request.parameters})),
            ));
        }
        if tx.get::<Lock>(&Operation::lock_key(tx, &subject.identifier))?.is_some() {
            return Err(Code::ResourceBusy
                .because("another operation on this resource has not been settled"));
        }
        Ok(Checked::Ask(subject.quote_call("agent", &request.parameters, None)))
    }
}

/// The agent's answer to a read capability, from the backend's.
pub fn read_result(request: &AgentRequest, answer: &Value) -> Result<Answer> {
    super::quote::require_found(answer)?;
    let result = answer
        .get("result")
        .ok_or_else(|| crate::backend::unavailable("its answer has no result"))?;
    Ok((200, json!({"operation": request.capability, "effect": Effect::Read, "result": result})))
}

/// Authority is checked again, since the quote was awaited.
#[derive(Serialize, Deserialize)]
pub struct Propose {
    pub request: AgentRequest,
    pub quote: Quote,
    /// From the Party object.
    pub history: History,
}

impl UseCase for Propose {
    type Output = Answer;

    fn run(self, tx: &mut Tx) -> Result<Answer> {
        let (request, config) = (self.request, &tx.company.config);
        if let Some(answer) = request.repeat(tx)? {
            return Ok(answer);
        }
        let (subject, delegation) =
            request.subject(tx)?.ok_or_else(|| request.authorization_required(config))?;
        let draft = Draft {
            place: Place {
                address: tx.company.secrets.sealer.customer_address(&subject.customer_id),
                key: request.key,
            },
            asked: json!({
                "binding": "vxp.request", "operation": request.capability,
                "target": request.target, "parameters": request.parameters,
            }),
            party: request.holder.party,
            subject,
            target: request.target,
            origin: Origin::Agent { fingerprint: request.fingerprint },
            delegation_key: delegation.key,
            history: self.history,
            idempotency_key: request.idempotency_key,
        };
        Ok((201, draft.propose(tx, self.quote)?.view(config)))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Inquiry {
    View,
    Events,
    Cancel,
}

/// The output is `None` if this customer has no such request of this agent's.
#[derive(Serialize, Deserialize)]
pub struct FollowRequest {
    pub key: String,
    pub holder: Holder,
    pub inquiry: Inquiry,
}

impl Operation {
    /// Its terms are the account's, so a token with no account does not read them.
    pub(crate) fn readable_by(tx: &mut Tx, key: &str, holder: &Holder) -> Result<Option<Self>> {
        match Self::find_for(tx, key, holder)? {
            Some(_) if holder.grant.customer().is_none() => Err(sign_in_required()),
            found => Ok(found),
        }
    }
}

impl UseCase for FollowRequest {
    type Output = Option<Answer>;

    fn run(self, tx: &mut Tx) -> Result<Option<Answer>> {
        let Some(mut operation) = Operation::readable_by(tx, &self.key, &self.holder)? else {
            return Ok(None);
        };
        let config = &tx.company.config;
        Ok(Some(match self.inquiry {
            Inquiry::View => (200, operation.view(config)),
            Inquiry::Events => (200, operation.history.events(&operation.request_id)),
            Inquiry::Cancel => {
                operation.note_received(tx)?;
                operation.cancel(tx, "cancelled_by_agent")?;
                if !operation.state().is_final() {
                    operation.cancellation_requested_at.get_or_insert(tx.now);
                    operation.save(tx)?;
                }
                operation.progress(config)
            }
        }))
    }
}
