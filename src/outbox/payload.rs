//! VXP's payloads in a Poppy conversation.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::agreement::claims::DailyLimit;
use crate::error::Code;
use crate::jose::Jws;
use crate::oauth::terms::Limits;

pub(crate) type Content = Map<String, Value>;

/// R12 to R16, as they go on the wire.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Payload {
    RelationshipOffer {
        approval_url: String,
        actions: Vec<String>,
        limits: Limits,
    },
    Relationship {
        relationship_id: String,
        actions: Vec<String>,
        expires_at: String,
    },
    RelationshipAgreement {
        relationship_id: String,
        actions: Vec<String>,
        limits: DailyLimit,
        expires_at: String,
        agreement: Jws,
    },
    CompanyRequest {
        relationship_id: String,
        action: String,
        message: Jws,
        #[serde(flatten)]
        content: Content,
    },
    ReplyReceipt {
        alert_id: String,
        decision: String,
        receipt: Value,
    },
    ReplyError {
        alert_id: Option<String>,
        error: Code,
        #[serde(skip_serializing_if = "Option::is_none")]
        options: Option<Value>,
    },
}
