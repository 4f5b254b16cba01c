//! The token endpoint's answer (RFC 6749 §5.1), for every grant.

use serde::Serialize;
use serde_json::Value;

use super::token::ACCESS_TOKEN_SECONDS;
use crate::jose::Jws;

#[derive(Serialize)]
pub struct TokenResponse {
    access_token: String,
    token_type: &'static str,
    expires_in: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refresh_token: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub authorization_details: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub relationships: Vec<GrantedRelationship>,
}

/// R4
#[derive(Serialize)]
pub struct GrantedRelationship {
    /// The agent's view, as the customer's object gave it.
    #[serde(flatten)]
    pub view: Value,
    pub agreement: Jws,
}

impl TokenResponse {
    pub(super) fn new(access_token: String, token_type: &'static str) -> Self {
        Self {
            access_token,
            token_type,
            expires_in: ACCESS_TOKEN_SECONDS,
            scope: None,
            refresh_token: None,
            authorization_details: Vec::new(),
            relationships: Vec::new(),
        }
    }
}
