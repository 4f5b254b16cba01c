//! The status that the company has given an agent.

use serde::{Deserialize, Serialize};

use super::count_change;
use crate::audit::AuditAction;
use crate::clock::Instant;
use crate::context::AgentStatus;
use crate::error::{Code, Result, require_text};
use crate::oauth::client;
use crate::store::{Record, Tx, UseCase};

/// Every isolate holds all the statuses.
const MAX_STANDINGS: usize = 2000;
const MAX_REASON_CHARS: usize = 300;

#[derive(Clone, Serialize, Deserialize)]
pub struct Standing {
    pub client_id: String,
    pub status: AgentStatus,
    pub reason: Option<String>,
    pub since: Instant,
}

impl Record for Standing {
    const KIND: &'static str = "standing";
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct NewStatus {
    status: AgentStatus,
    /// For your colleagues. The agent never sees it.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = MAX_REASON_CHARS)))]
    reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct SetAgentStatus {
    pub client_id: String,
    pub body: NewStatus,
}

impl UseCase for SetAgentStatus {
    type Output = Standing;

    fn run(self, tx: &mut Tx) -> Result<Standing> {
        let Self { client_id, body: NewStatus { status, reason } } = self;
        if client::guard(&tx.company.config, "client_id", &client_id).is_err() {
            return Err(
                Code::InvalidRequest.because("client_id: must be the URL of an agent's metadata")
            );
        }
        if let Some(reason) = &reason {
            require_text("reason", reason, MAX_REASON_CHARS)?;
        }
        let key = tx.company.secrets.sealer.hash("standing", &[&client_id]);
        match tx.get::<Standing>(&key)? {
            Some(old) if old.status == status && old.reason == reason => return Ok(old),
            None if tx.all::<Standing>("")?.len() >= MAX_STANDINGS => {
                return Err(Code::InvalidRequest
                    .because(format!("{MAX_STANDINGS} agents at most can have a status")));
            }
            _ => {}
        }
        let action = match status {
            AgentStatus::Allowed => AuditAction::AgentAllowed,
            AgentStatus::Blocked => AuditAction::AgentBlocked,
        };
        action.of(&*client_id).with(reason.as_deref()).record(tx)?;
        let standing = Standing { client_id, status, reason, since: tx.now };
        tx.put(&key, &standing)?;
        count_change(tx)?;
        Ok(standing)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListStandings;

impl UseCase for ListStandings {
    type Output = Vec<Standing>;

    fn run(self, tx: &mut Tx) -> Result<Vec<Standing>> {
        tx.all("")
    }
}
