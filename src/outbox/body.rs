//! A request as the company writes it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::agreement::claims::MAX_SUMMARY_CHARS;
use crate::clock::DAY;
use crate::company::require_customer_id;
use crate::config::{Action, ActionKind};
use crate::error::{Code, Result, parse_body, require_small, require_text};
use crate::oauth::details::MAX_IDENTIFIER_CHARS;
use crate::operation::quote::require_bounded;
use crate::text::plain_line;

const MAX_QUESTION_SECONDS: u64 = 7 * DAY;
const MAX_URL_CHARS: usize = 2048;
const MAX_METADATA_KILOBYTES: usize = 4;
const MAX_DATA_KILOBYTES: usize = 2;
const MAX_LOCALE_BYTES: usize = 35;
const MAX_OPTIONS: usize = 10;
const MAX_OPTION_ID_BYTES: usize = 64;
const MAX_LABEL_CHARS: usize = 300;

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
    /// A language tag. By default the language in which the person consented.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) locale: Option<String>,
    /// Up to 2 KB of facts for the agent, such as a new gate. It is signed with the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) data: Option<Map<String, Value>>,
    /// This question's own 2 to 10 answers, for an action with `open_options`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) options: Option<Vec<LabelledOption>>,
    /// The `outbox_id` of an earlier request of the same relationship, which this one withdraws.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) replaces: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct LabelledOption {
    /// Up to 64 of A-Z a-z 0-9 _ -. It comes back as the `decision`.
    pub id: String,
    /// What the person reads.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = MAX_LABEL_CHARS)))]
    pub label: String,
}

fn is_plain(text: &str, max_bytes: usize, signs: &[u8]) -> bool {
    (1..=max_bytes).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || signs.contains(&byte))
}

fn require_options(options: &[LabelledOption]) -> Result<()> {
    let refuse = |cause: String| Err(Code::InvalidRequest.because(cause));
    if !(2..=MAX_OPTIONS).contains(&options.len()) {
        return refuse(format!("options: must be 2 to {MAX_OPTIONS}"));
    }
    let shown = |option: &LabelledOption| plain_line(&option.label, MAX_LABEL_CHARS);
    for (index, option) in options.iter().enumerate() {
        if !is_plain(&option.id, MAX_OPTION_ID_BYTES, b"_-") {
            return refuse(format!(
                "options[{index}].id: must be 1 to {MAX_OPTION_ID_BYTES} of A-Z a-z 0-9 _ -"
            ));
        }
        require_text(&format!("options[{index}].label"), &option.label, MAX_LABEL_CHARS)?;
        if options.iter().take(index).any(|it| it.id == option.id || shown(it) == shown(option)) {
            return refuse(format!(
                "options[{index}]: has the id or the label of an earlier option"
            ));
        }
    }
    Ok(())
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
        if let Some(data) = &body.data {
            require_small("data", data, MAX_DATA_KILOBYTES)?;
        }
        if body.locale.as_ref().is_some_and(|tag| !is_plain(tag, MAX_LOCALE_BYTES, b"-")) {
            return Err(
                Code::InvalidRequest.because("locale: must be a language tag, such as es-CL")
            );
        }
        if let Some(outbox_id) = &body.replaces {
            require_text("replaces", outbox_id, MAX_URL_CHARS)?;
        }
        body.options.as_deref().map_or(Ok(()), require_options)?;
        Ok(body)
    }

    pub(crate) fn require_shape_of(&self, action: &Action) -> Result<()> {
        let refuse = |cause: &str| Err(Code::InvalidRequest.because(cause));
        match (action.open_options, &self.options) {
            (false, Some(_)) => {
                return refuse("options: only an action with open_options takes them");
            }
            (true, None) if action.options.is_empty() => return refuse("options: is missing"),
            _ => {}
        }
        let (may_expire, needs_parameters) = match action.kind {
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
