//! An agent gives up a grant (RFC 7009).

use serde::{Deserialize, Serialize};

use super::revoke::revoke_delegation;
use crate::clock::Instant;
use crate::company::Company;
use crate::error::Result;
use crate::oauth::sign_in::SignInToken;
use crate::oauth::token::{AccessToken, Grant, RefreshToken, refuse_tokens_of};
use crate::relationship::revocation::Revoker;
use crate::store::{Tx, UseCase};

/// RFC 7009: the agent gives up a grant, and with it every token and any relationship.
#[derive(Serialize, Deserialize)]
pub struct Surrender(pub Grant);

impl Surrender {
    /// Finds the token's grant. Gives `None` for a token that is unknown, expired or another client's,
    /// which RFC 7009 §2.2 answers alike.
    pub fn of(company: &Company, token: &str, client_id: &str, now: Instant) -> Option<Self> {
        if let Ok(refresh) = RefreshToken::open(company, token, client_id) {
            return Some(Self(Grant::Delegation(refresh.delegation)));
        }
        if let Ok(sign_in) = SignInToken::open(company, token, now) {
            let is_own = sign_in.client_id == client_id;
            return is_own.then_some(Self(Grant::Delegation(sign_in.delegation)));
        }
        let access = AccessToken::open(company, token, now).ok()?.holder;
        (access.party.client_id == client_id).then_some(Self(access.grant))
    }
}

impl UseCase for Surrender {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        if let Grant::Delegation(place) = &self.0 {
            revoke_delegation(tx, &place.key, Revoker::Agent)?;
        }
        refuse_tokens_of(tx, self.0.name())
    }
}
