//! What a transaction knows beyond its own object: who is acting, and the company's controls.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::clock::Instant;
use crate::config::{Admission, Config};
use crate::error::{Code, Error, Result};

#[derive(Clone)]
pub struct Context {
    pub cause: Cause,
    /// `None` while no copy is fresh enough to act on.
    pub controls: Option<Rc<Controls>>,
    pub keeps_journal: bool,
}

/// The request that a change belongs to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    pub author: Author,
    pub request_id: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    /// A call to the company's API. `name` is the caller's own word.
    Company {
        key: String,
        name: Option<String>,
    },
    /// The customer, on a hosted page.
    Person,
    Agent,
    /// A timer.
    #[default]
    Edge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum AgentStatus {
    Allowed,
    Blocked,
}

/// The agents' statuses and the pause.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Controls {
    pub paused_since: Option<Instant>,
    pub agents: BTreeMap<String, AgentStatus>,
}

impl Controls {
    /// A change holds everywhere within 30 seconds. The rest of that is room for work that was admitted
    /// just before.
    pub const FRESH_SECONDS: u64 = 20;

    pub fn unreadable() -> Error {
        Code::TemporarilyUnavailable
            .because("the keys, agents' statuses and pause could not be read; try again")
            .retry_after(1)
    }

    pub fn require_running(&self) -> Result<()> {
        if self.paused_since.is_none() {
            return Ok(());
        }
        Err(Code::TemporarilyUnavailable
            .because("the company has paused this service")
            .retry_after(30))
    }

    pub fn status(&self, config: &Config, client_id: &str) -> AgentStatus {
        let usual = match config.agents.admit {
            Admission::All => AgentStatus::Allowed,
            Admission::Allowed => AgentStatus::Blocked,
        };
        self.agents.get(client_id).copied().unwrap_or(usual)
    }

    pub fn require_admitted(&self, config: &Config, client_id: &str) -> Result<()> {
        match self.status(config, client_id) {
            AgentStatus::Allowed => Ok(()),
            AgentStatus::Blocked => {
                Err(Code::AgentBlocked.because("the company does not admit this agent"))
            }
        }
    }
}
