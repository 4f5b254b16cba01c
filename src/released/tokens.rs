//! The methods with which version 0.1 gave a token response as JSON. It now has a type.

use serde_json::{Map, Value};

use crate::clock::Instant;
use crate::company::Company;
use crate::error::Result;
use crate::oauth::dpop::Proof;
use crate::oauth::sign_in::SignInToken;
use crate::oauth::token::{AccessToken, Grant};
use crate::seal::{Party, Place};
use crate::shape::members_of;

impl AccessToken {
    #[deprecated(note = "use `response`")]
    pub fn issue(
        company: &Company,
        party: Party,
        grant: Grant,
        proof: &Proof,
        now: Instant,
    ) -> Result<Map<String, Value>> {
        Ok(members_of(&Self::response(company, party, grant, proof, now)?))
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
        Ok(members_of(&Self::response(company, client_id, delegation, proof, now)?))
    }
}
