//! What the company's backend is asked about an operation, and what it answers.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::quote::{Quote, Subject};
use crate::backend::webhook::{Answered, Webhook};
use crate::backend::{answer, unavailable};
use crate::error::Result;
use crate::json::convert;
use crate::shape::{Object, Time};

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct QuoteRequest<'a> {
    #[serde(flatten)]
    pub subject: &'a Subject,
    pub initiator: Initiator,
    /// The language to write the `summary` in.
    pub locale: &'a str,
    pub parameters: &'a Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter: Option<CounteredTerms<'a>>,
}

impl Webhook for QuoteRequest<'_> {
    const TYPE: &'static str = "operation.quote";
}

impl Answered for QuoteRequest<'_> {
    type Answer = QuoteAnswer;
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum Initiator {
    Company,
    Agent,
}

/// For a counter: the terms that it answers. `parameters` are those that it proposes.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct CounteredTerms<'a> {
    pub terms: &'a Object,
    pub note: Option<&'a str>,
}

#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(untagged))]
pub enum QuoteAnswer {
    Quote(Quote),
    Refused(QuoteRefused),
    NotFound(NotFound),
}

impl QuoteAnswer {
    /// Serde's `untagged` would not say which member of a quote is at fault.
    pub(crate) fn read(answer: &Value) -> Result<Self> {
        if let Some(not_found) = NotFound::read(answer) {
            return Ok(Self::NotFound(not_found));
        }
        if let Ok(refused) = convert(answer) {
            return Ok(Self::Refused(refused));
        }
        answer::read(QuoteRequest::TYPE, answer).map(Self::Quote)
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct QuoteRefused {
    /// Your reason.
    pub refused: String,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NotFound {
    /// The resource is missing, or someone else's.
    #[cfg_attr(feature = "schema", schemars(extend("const" = false)))]
    found: bool,
}

impl NotFound {
    pub(crate) fn read(answer: &Value) -> Option<Self> {
        convert::<Self>(answer).ok().filter(|answer| !answer.found)
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Execution"))]
pub struct ExecutionRequest<'a> {
    #[serde(flatten)]
    pub subject: &'a Subject,
    /// The idempotency key. Store it with the change.
    pub operation_id: &'a str,
    pub terms: &'a Object,
    pub precondition: &'a Value,
    pub not_after: Time,
}

impl Webhook for ExecutionRequest<'_> {
    const TYPE: &'static str = "operation.execute";
}

impl Answered for ExecutionRequest<'_> {
    type Answer = Executed;
}

/// `refused` means that nothing changed.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ExecutionAnswer"))]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Executed {
    Applied,
    Refused { reason: Option<String> },
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReadBackRequest<'a> {
    #[serde(flatten)]
    pub subject: &'a Subject,
    pub operation_id: &'a str,
    pub names: &'a [String],
}

impl Webhook for ReadBackRequest<'_> {
    const TYPE: &'static str = "operation.read_back";
}

impl Answered for ReadBackRequest<'_> {
    type Answer = ReadBack;
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ReadBackAnswer"))]
pub struct ReadBack {
    pub observed: Object,
    /// Whether you stored `operation_id`.
    pub execution: Option<Execution>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum Execution {
    Applied,
    NotApplied,
    #[serde(other)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    Unknown,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReadRequest<'a> {
    #[serde(flatten)]
    pub subject: &'a Subject,
    pub parameters: &'a Object,
}

impl Webhook for ReadRequest<'_> {
    const TYPE: &'static str = "capability.read";
}

impl Answered for ReadRequest<'_> {
    type Answer = ReadAnswer;
}

#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(untagged))]
pub enum ReadAnswer {
    Result(ReadResult),
    NotFound(NotFound),
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReadResult {
    // With `deserialize_with`, serde tells a missing member from a null one.
    #[serde(deserialize_with = "Value::deserialize")]
    pub result: Value,
}

impl ReadAnswer {
    pub(crate) fn read(answer: &Value) -> Result<Self> {
        if let Some(not_found) = NotFound::read(answer) {
            return Ok(Self::NotFound(not_found));
        }
        let found = convert(answer).map(Self::Result);
        found.map_err(|_| unavailable("in its answer, result: must be present"))
    }
}
