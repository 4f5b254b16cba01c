//! The three signed messages: agreement (R4), company request (R7) and receipt (R17).

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::jose::Unsigned;

/// The longest `summary` of a company request or a quote.
pub const MAX_SUMMARY_CHARS: usize = 500;

pub trait Claims: Serialize {
    /// The JWS header's `typ`.
    const TYP: &'static str;

    fn unsigned(&self) -> Unsigned {
        // Structs of strings, numbers and JSON values always serialize.
        Unsigned::new(Self::TYP, serde_json::to_string(self).unwrap_or_default())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct DailyLimit {
    pub max_per_day: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agreement {
    pub iss: String,
    pub aud: String,
    pub sub: String,
    pub rel: String,
    pub actions: Vec<String>,
    pub limits: DailyLimit,
    pub iat: u64,
    pub exp: u64,
    pub jti: String,
}

impl Claims for Agreement {
    const TYP: &'static str = "vxp-relationship+jwt";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompanyRequest {
    pub iss: String,
    pub aud: String,
    pub sub: String,
    pub rel: String,
    pub action: String,
    pub content: Map<String, Value>,
    pub iat: u64,
    pub exp: u64,
    pub jti: String,
}

impl Claims for CompanyRequest {
    const TYP: &'static str = "vxp-company-request+jwt";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Receipt {
    pub iss: String,
    pub aud: String,
    pub sub: String,
    pub rel: String,
    pub alert: String,
    pub order_ref: Option<String>,
    pub decision: String,
    pub answered_at: u64,
    pub iat: u64,
    pub jti: String,
}

impl Claims for Receipt {
    const TYP: &'static str = "vxp-reply-receipt+jwt";
}
