//! What an agent asks of its own accord, and how it follows any request.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::backend::BackendCall;
use crate::backend::webhook::Webhook;
use crate::company::Company;
use crate::config::{Config, Effect};
use crate::consent::decision::Decision;
use crate::error::{Code, Error, Result, parse_body, require_text};
use crate::idempotency::{self, Idempotency};
use crate::oauth::details::{CapabilityEntry, MAX_IDENTIFIER_CHARS};
use crate::oauth::token::Holder;
use crate::operation::StatusAndBody;
use crate::operation::authority::{self, Budget, authorization_required};
use crate::operation::calls::{Initiator, ReadAnswer, ReadRequest, ReadResult};
use crate::operation::open::Share;
use crate::operation::quote::{Quote, Subject, require_bounded};
use crate::operation::record::{Draft, Lock, Operation, Origin, sign_in_required};
use crate::operation::shapes::ReadOutcome;
use crate::operation::state::CANCELLED_BY_AGENT;
use crate::operation::state::History;
use crate::operation::total::{no_total_warning, total_term};
use crate::relationship::delegation::Delegation;
use crate::relationship::gate::target_not_found;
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
    identifier: String,
    /// The total of a quote that exceeded the token's cap.
    total: Option<u64>,
    pub(super) target: Value,
    parameters: Map<String, Value>,
    /// The request's key. It derives from the `Idempotency-Key`, so a repeat finds its request in
    /// either object.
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
            total: None,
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

    /// The `authorization_details` entry that would allow this request.
    pub(super) fn missing(&self) -> CapabilityEntry {
        authority::entry(&self.capability, &self.identifier, self.total)
    }

    pub fn authorization_required(&self, config: &Config) -> Error {
        authorization_required(config, Some(&self.missing()))
    }

    /// O2: refuses a quote whose total a cap cannot read. The output is a warning to log, if it has none.
    #[doc(hidden)]
    pub fn check_total(
        &self,
        config: &Config,
        quote: &mut Quote,
        budget: Budget,
    ) -> Result<Option<Value>> {
        let lacks_total = quote.hold_to(budget, total_term(config, &self.capability))?;
        Ok(lacks_total.then(|| no_total_warning(config, &self.capability, "quote")))
    }

    /// O2: the request with what it costs, if that is more than the token may spend.
    pub fn over_budget(&self, config: &Config, quote: &Quote, budget: Budget) -> Option<Self> {
        let total = quote.total(total_term(config, &self.capability)).cost();
        (!budget.covers(total)).then(|| Self { total, ..self.clone() })
    }

    /// Finds the authority for this request (O2). Gives `None` unless the token's delegation has this
    /// capability over this resource.
    fn authority(&self, tx: &mut Tx) -> Result<Option<(Subject, Budget)>> {
        let Some(delegation) = Delegation::of(tx, &self.holder)? else { return Ok(None) };
        let subject = Subject {
            customer_id: delegation.customer_id.clone(),
            capability: self.capability.clone(),
            identifier: self.identifier.clone(),
        };
        Ok(Budget::of(tx, &delegation, &subject)?.map(|budget| (subject, budget)))
    }

    fn repeat(&self, tx: &mut Tx) -> Result<Option<StatusAndBody>> {
        let Some(operation) = Operation::find(tx, &self.key)? else { return Ok(None) };
        if let Origin::Agent { fingerprint } = &operation.origin {
            self.require_same_as(fingerprint)?;
        }
        operation.require_readable_by(tx, &self.holder)?;
        Ok(Some((200, operation.view(&tx.company.config))))
    }
}

/// Runs in the Customer object of the request's token, and makes no operation.
#[derive(Serialize, Deserialize)]
pub struct CheckRequest(pub AgentRequest);

#[derive(Serialize, Deserialize)]
pub enum Checked {
    Repeat(StatusAndBody),
    NeedsAuthority,
    Read(BackendCall),
    Quote(BackendCall, Budget),
}

impl UseCase for CheckRequest {
    type Output = Checked;

    fn run(self, tx: &mut Tx) -> Result<Checked> {
        let request = self.0;
        if let Some(answer) = request.repeat(tx)? {
            return Ok(Checked::Repeat(answer));
        }
        let Some((subject, budget)) = request.authority(tx)? else {
            return Ok(Checked::NeedsAuthority);
        };
        if request.effect == Effect::Read {
            return Ok(Checked::Read(
                ReadRequest { subject: &subject, parameters: &request.parameters }.to_call(),
            ));
        }
        if tx.get::<Lock>(&Operation::lock_key(tx, &subject.identifier))?.is_some() {
            return Err(Code::ResourceBusy
                .because("another operation on this resource has not been settled"));
        }
        Share::of_agent(tx, &request.holder.party.client_id).require_room(tx)?;
        let locale = Decision::locale_of(tx, request.holder.grant.name())?;
        Ok(Checked::Quote(
            subject.quote_call(Initiator::Agent, &locale, &request.parameters, None),
            budget,
        ))
    }
}

/// The agent's answer to a read capability, from the backend's.
pub fn read_result(request: &AgentRequest, answer: &Value) -> Result<StatusAndBody> {
    let ReadAnswer::Result(ReadResult { result }) = ReadAnswer::read(answer)? else {
        // O3: someone else's resource is reported as missing.
        return Err(target_not_found());
    };
    Ok((200, json!(ReadOutcome { operation: &request.capability, effect: Effect::Read, result })))
}

/// Makes the operation from a quote. It checks authority again, since that may have ended while the
/// quote was awaited.
#[derive(Serialize, Deserialize)]
pub struct Propose {
    pub request: AgentRequest,
    pub quote: Quote,
    /// The request's history so far, from the Party object.
    pub history: History,
}

impl UseCase for Propose {
    type Output = StatusAndBody;

    fn run(self, tx: &mut Tx) -> Result<StatusAndBody> {
        let (request, config) = (self.request, &tx.company.config);
        if let Some(answer) = request.repeat(tx)? {
            return Ok(answer);
        }
        let (subject, budget) =
            request.authority(tx)?.ok_or_else(|| request.authorization_required(config))?;
        let mut quote = self.quote;
        quote.hold_to(budget, total_term(config, &request.capability))?;
        let draft = Draft {
            place: Place {
                address: tx.company.secrets.sealer.customer_address(&subject.customer_id),
                key: request.key,
            },
            asked: json!({
                "binding": "vxp.request", "operation": request.capability,
                "target": request.target, "parameters": request.parameters,
            }),
            delegation_key: request.holder.grant.name().into(),
            party: request.holder.party,
            subject,
            target: request.target,
            origin: Origin::Agent { fingerprint: request.fingerprint },
            history: self.history,
            idempotency_key: request.idempotency_key,
        };
        Ok((201, draft.propose(tx, quote)?.view(config)))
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
    /// Only the account may read an operation's terms. A delegation that has ended may still read the
    /// operations made under it.
    pub(super) fn require_readable_by(&self, tx: &Tx, holder: &Holder) -> Result<()> {
        let grant = holder.grant.name();
        let is_own = self.delegation_key == grant || self.accepted_under.as_deref() == Some(grant);
        if is_own || Delegation::of(tx, holder)?.is_some() {
            Ok(())
        } else {
            Err(sign_in_required())
        }
    }

    pub(crate) fn readable_by(tx: &mut Tx, key: &str, holder: &Holder) -> Result<Option<Self>> {
        let found = Self::find_for(tx, key, holder)?;
        if let Some(operation) = &found {
            operation.require_readable_by(tx, holder)?;
        }
        Ok(found)
    }
}

impl UseCase for FollowRequest {
    type Output = Option<StatusAndBody>;

    fn run(self, tx: &mut Tx) -> Result<Option<StatusAndBody>> {
        let Some(mut operation) = Operation::readable_by(tx, &self.key, &self.holder)? else {
            return Ok(None);
        };
        let config = &tx.company.config;
        Ok(Some(match self.inquiry {
            Inquiry::View => (200, operation.view(config)),
            Inquiry::Events => (200, operation.history.events(&operation.request_id)),
            Inquiry::Cancel => {
                operation.note_received(tx)?;
                operation.cancel(tx, CANCELLED_BY_AGENT)?;
                if !operation.state().is_final() {
                    operation.cancellation_requested_at.get_or_insert(tx.now);
                    operation.save(tx)?;
                }
                operation.progress(config)
            }
        }))
    }
}
