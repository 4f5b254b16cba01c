//! The methods with which version 0.1 gave a token response as JSON. It now has a type.

use serde_json::{Map, Value, json};

use crate::clock::Instant;
use crate::company::Company;
use crate::error::Result;
use crate::oauth::dpop::Proof;
use crate::oauth::sign_in::SignInToken;
use crate::oauth::token::{AccessToken, Grant};
use crate::oauth::token_response::TokenResponse;
use crate::seal::{Party, Place};

fn members(response: TokenResponse) -> Map<String, Value> {
    json!(response).as_object().cloned().unwrap_or_default()
}

impl AccessToken {
    #[deprecated(note = "use `response`")]
    pub fn issue(
        company: &Company,
        party: Party,
        grant: Grant,
        proof: &Proof,
        now: Instant,
    ) -> Result<Map<String, Value>> {
        Self::response(company, party, grant, proof, now).map(members)
    }
}

impl SignInToken {
    #[deprecated(note = "use `response`")]
    pub fn issue(
        company: &Company,
        client_id: String,
        delegation: Place,
        proof: Option<&Proof>,
        now: Instant,
    ) -> Result<Map<String, Value>> {
        Self::response(company, client_id, delegation, proof, now).map(members)
    }
}
