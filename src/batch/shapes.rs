//! Batches, as the company writes and reads them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::backend::webhook::Webhook;
use crate::shape::Time;

pub const MAX_ITEMS: usize = 1000;

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct NewBatch {
    /// The bodies of sends. Together they may be 2 MB.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::outbox::initiate::Body>", length(min = 1, max = MAX_ITEMS)))]
    pub requests: Vec<Value>,
    /// Sends and charges nothing. The items tell who could be reached.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Batch"))]
pub struct BatchView {
    pub batch_id: String,
    pub state: BatchState,
    pub counts: Counts,
    pub dry_run: bool,
    pub created_at: Time,
    /// When the last item was accepted or refused.
    pub finished_at: Option<Time>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum BatchState {
    Running,
    Done,
    Cancelled,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "BatchCounts"))]
pub struct Counts {
    pub total: usize,
    pub pending: usize,
    /// These passed R6. Each has an outbox record, which tells of its delivery.
    pub accepted: usize,
    pub refused: usize,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BatchPage {
    pub batches: Vec<BatchView>,
    /// Null on the last page.
    pub next: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BatchItem {
    /// Null once the customer is erased.
    pub customer_id: Option<String>,
    pub state: ItemState,
    /// Present once the item is accepted, except in a dry run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outbox_id: Option<String>,
    /// The code that a single send would be refused with, or `cancelled`, `inbox_unavailable` or `expired`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum ItemState {
    Pending,
    Accepted,
    Refused,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BatchItemPage {
    pub items: Vec<BatchItem>,
    /// Null on the last page.
    pub next: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BatchFaults {
    /// Empty if every request is well formed.
    pub faults: Vec<BatchFault>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BatchFault {
    /// The request's place in `requests`, from 0.
    pub position: usize,
    pub description: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct BatchFinished(pub BatchView);

impl Webhook for BatchFinished {
    const TYPE: &'static str = "batch.finished";
}
