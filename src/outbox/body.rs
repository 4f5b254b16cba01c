//! A request as the company writes it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::agreement::claims::MAX_SUMMARY_CHARS;
use crate::clock::DAY;
use crate::company::require_customer_id;
use crate::config::ActionKind;
use crate::error::{Code, Result, parse_body, require_small, require_text};
use crate::oauth::details::MAX_IDENTIFIER_CHARS;
use crate::operation::quote::require_bounded;

const MAX_QUESTION_SECONDS: u64 = 7 * DAY;
const MAX_URL_CHARS: usize = 2048;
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
    pub(crate) action: String,
    #[serde(deserialize_with = "crate::json::object")]
    pub(crate) target: Target,
    /// What the person reads. A question or a notice needs it.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = MAX_SUMMARY_CHARS)))]
    pub(crate) summary: Option<String>,
    /// Seconds, for a question only. By default 3600.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = MAX_QUESTION_SECONDS)))]
    pub(crate) expires_in: Option<u64>,
    /// For a proposal only, which needs it. Up to 4 KB.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) parameters: Option<Map<String, Value>>,
    /// Up to 4 KB. It comes back to you, and never reaches the agent.
    pub(crate) metadata: Option<Map<String, Value>>,
    /// The agent to send to, for a customer who has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) client_id: Option<String>,
}

impl Body {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let body: Self = parse_body(bytes)?;
        require_text("action", &body.action, MAX_IDENTIFIER_CHARS)?;
        require_text("target.id", &body.target.id, MAX_IDENTIFIER_CHARS)?;
        require_customer_id("target.customer_id", &body.target.customer_id)?;
        if let Some(client_id) = &body.client_id {
            require_text("client_id", client_id, MAX_URL_CHARS)?;
        }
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

    pub(crate) fn require_shape_of(&self, kind: ActionKind) -> Result<()> {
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
