//! An agent's request in its Party object: it waits there for authority, then points to its customer.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::request::{AgentRequest, Inquiry};
use crate::clock::{DAY, HOUR, Instant};
use crate::config::Config;
use crate::error::{Code, Result};
use crate::oauth::details::CapabilityEntry;
use crate::oauth::token::require_unrefused;
use crate::operation::StatusAndBody;
use crate::operation::authority::authorization_required;
use crate::operation::record::{request_not_found, sign_in_required};
use crate::operation::shapes::HeldRequest;
use crate::operation::state::{History, State};
use crate::seal::Address;
use crate::store::{Record, Tx, UseCase};

const WAIT_SECONDS: u64 = HOUR;
/// How long an idempotency key stays bound to its customer. The operation itself is stored with the
/// customer, and lasts longer.
const KEEP_BOUND_SECONDS: u64 = 30 * DAY;
const KEEP_UNBOUND_SECONDS: u64 = DAY;

#[derive(Serialize, Deserialize)]
pub(crate) struct Held {
    pub(crate) id: String,
    fingerprint: String,
    pub(crate) capability: String,
    missing: CapabilityEntry,
    pub(crate) target: Value,
    history: History,
    pub(crate) created_at: Instant,
    pub(crate) customer: Option<Address>,
    /// The account of the token that made the waiting request. Only export and erasure use it.
    #[serde(default)]
    pub(crate) asked_as: Option<Address>,
}

impl Record for Held {
    const KIND: &'static str = "request";
}

impl Held {
    fn find(tx: &Tx, key: &str) -> Result<Option<Self>> {
        let Some((mut held, _)) = tx.get_expiring::<Self>(key)? else { return Ok(None) };
        let expires_at = held.created_at.plus_seconds(WAIT_SECONDS);
        if held.is_waiting() && tx.now >= expires_at {
            held.history.go(State::Expired, "authorization_expired", expires_at)?;
        }
        Ok(Some(held))
    }

    fn is_waiting(&self) -> bool {
        self.customer.is_none() && self.history.state() == State::AuthorizationRequired
    }

    fn save(&self, tx: &mut Tx, key: &str) -> Result<()> {
        let keep = if self.customer.is_some() { KEEP_BOUND_SECONDS } else { KEEP_UNBOUND_SECONDS };
        let keep = keep.min(tx.company.config.retention_seconds);
        tx.put_expiring(key, self, self.created_at.plus_seconds(keep))
    }

    fn view(&self, config: &Config) -> Value {
        let authorization = self.is_waiting().then(|| {
            let refusal = authorization_required(config, Some(&self.missing));
            let code = json!(refusal.code);
            refusal.with("error", code).members
        });
        let request = self.history.view(&self.id, &self.capability, &self.target);
        json!(HeldRequest { request, authorization })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    /// Find out whether the key is free for this request, before the backend is asked.
    Check,
    /// Keep the request waiting, because the token lacks the authority.
    Wait,
    /// Bind the request to the token's customer, now that the backend has quoted it.
    Bind,
}

#[derive(Serialize, Deserialize)]
pub struct HoldRequest {
    pub request: AgentRequest,
    pub intent: Intent,
}

#[derive(Serialize, Deserialize)]
pub enum Holding {
    Answered(StatusAndBody),
    GoOn(History),
}

impl UseCase for HoldRequest {
    type Output = Holding;

    fn run(self, tx: &mut Tx) -> Result<Holding> {
        let (request, config) = (self.request, &tx.company.config);
        require_unrefused(tx, request.holder.grant.name())?;
        let mut held = Held::find(tx, &request.key)?.unwrap_or_else(|| Held {
            id: request.id.clone(),
            fingerprint: request.fingerprint.clone(),
            capability: request.capability.clone(),
            missing: request.missing(),
            target: request.target.clone(),
            history: History::new(tx.now),
            created_at: tx.now,
            customer: None,
            asked_as: None,
        });
        request.require_same_as(&held.fingerprint)?;
        let account = request.holder.grant.customer();
        match (&held.customer, account) {
            (Some(_), None) => return Err(sign_in_required()),
            (Some(bound), Some(account)) if bound != account => {
                let taken = Code::RequestExists
                    .because("this Idempotency-Key belongs to another account's request");
                return Err(taken.with("request_id", request.id));
            }
            (Some(_), _) if self.intent == Intent::Wait => {
                return Err(request.authorization_required(config));
            }
            _ => {}
        }
        // A quote can show that the cap just granted is too low.
        let needs_more = request.missing().max_total_clp > held.missing.max_total_clp;
        let is_repeat = held.is_waiting() && self.intent == Intent::Wait && !needs_more;
        if is_repeat || held.history.state().is_final() {
            return Ok(Holding::Answered((200, held.view(config))));
        }
        match self.intent {
            Intent::Check => {}
            Intent::Wait => {
                if !held.is_waiting() {
                    held.history.go(
                        State::AuthorizationRequired,
                        "authorization_required",
                        tx.now,
                    )?;
                }
                held.missing = request.missing();
                held.asked_as = account.cloned();
                held.save(tx, &request.key)?;
                return Ok(Holding::Answered((202, held.view(config))));
            }
            Intent::Bind => {
                held.customer = account.cloned();
                held.save(tx, &request.key)?;
            }
        }
        Ok(Holding::GoOn(held.history))
    }
}

/// Follows a request in the Party object, when the token has no customer or that customer does not have
/// the request.
#[derive(Serialize, Deserialize)]
pub struct FollowHeld {
    pub key: String,
    pub has_account: bool,
    pub inquiry: Inquiry,
}

impl UseCase for FollowHeld {
    type Output = StatusAndBody;

    fn run(self, tx: &mut Tx) -> Result<StatusAndBody> {
        let mut held = Held::find(tx, &self.key)?.ok_or_else(request_not_found)?;
        if held.customer.is_some() {
            return Err(if self.has_account { request_not_found() } else { sign_in_required() });
        }
        match self.inquiry {
            Inquiry::Events => return Ok((200, held.history.events(&held.id))),
            Inquiry::Cancel if held.is_waiting() => {
                held.history.go(State::Cancelled, "cancelled_before_proposal", tx.now)?;
                held.save(tx, &self.key)?;
            }
            Inquiry::View | Inquiry::Cancel => {}
        }
        Ok((200, held.view(&tx.company.config)))
    }
}
