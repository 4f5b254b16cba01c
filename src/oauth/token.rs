//! Access and refresh tokens. They are sealed and not stored, and each leads to the object that can end it.

use serde::{Deserialize, Serialize};

use super::Profile;
use super::dpop::{self, Proof};
use super::token_response::TokenResponse;
use crate::clock::{HOUR, Instant};
use crate::company::Company;
use crate::error::{Code, Error, Result};
use crate::guard::Spend;
use crate::seal::{self, Address, Place};
use crate::store::{Tx, UseCase};

pub const ACCESS_TOKEN_SECONDS: u64 = HOUR;
const ACCESS_PREFIX: &str = "vat_";
const REFRESH_PREFIX: &str = "vrt_";

/// What a token was issued under.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    /// A session with no linked account, identified by a random name.
    Session(String),
    Delegation(Place),
}

impl Grant {
    pub fn customer(&self) -> Option<&Address> {
        match self {
            Self::Session(_) => None,
            Self::Delegation(place) => Some(&place.address),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Session(name) | Self::Delegation(Place { key: name, .. }) => name,
        }
    }
}

/// Who calls with an access token.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Holder {
    pub party: seal::Party,
    pub grant: Grant,
}

#[derive(Serialize, Deserialize)]
pub struct AccessToken {
    pub holder: Holder,
    jkt: String,
    exp: Instant,
}

impl AccessToken {
    /// Issues a token.
    pub fn response(
        company: &Company,
        party: seal::Party,
        grant: Grant,
        proof: &Proof,
        now: Instant,
    ) -> Result<TokenResponse> {
        let token = Self {
            holder: Holder { party, grant },
            jkt: proof.thumbprint.clone(),
            exp: now.plus_seconds(ACCESS_TOKEN_SECONDS),
        };
        Ok(TokenResponse::new(company.secrets.sealer.seal(ACCESS_PREFIX, &token)?, "DPoP"))
    }

    pub fn open(company: &Company, text: &str, now: Instant) -> Result<Self> {
        let token = company.secrets.sealer.open::<Self>(ACCESS_PREFIX, text);
        token
            .filter(|token| now < token.exp)
            .ok_or_else(|| Code::InvalidToken.because("the access token is unknown or has expired"))
    }

    pub fn admission(&self, proof: Proof) -> Result<Admit> {
        proof.require_key(&self.jkt)?;
        Ok(Admit { grant: self.holder.grant.name().into(), jti: proof.jti })
    }
}

/// The token of an `Authorization` header with this scheme.
pub fn credential<'a>(header: Option<&'a str>, scheme: &str) -> Option<&'a str> {
    let (given, token) = header?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| token.trim())
}

#[derive(Serialize, Deserialize)]
pub struct RefreshToken {
    pub client_id: String,
    pub delegation: Place,
    pub profile: Profile,
}

impl RefreshToken {
    pub fn seal(&self, company: &Company) -> Result<String> {
        company.secrets.sealer.seal(REFRESH_PREFIX, self)
    }

    /// RFC 6749 §6: only the client that it was issued to can use it.
    pub fn open(company: &Company, text: &str, client_id: &str) -> Result<Self> {
        let token = company.secrets.sealer.open::<Self>(REFRESH_PREFIX, text);
        token.filter(|token| token.client_id == client_id).ok_or_else(|| {
            Code::InvalidGrant.because("the refresh token is not one of this client's")
        })
    }
}

/// The checks of an agent's call that need stored records. It runs in the object of the token's grant.
#[derive(Clone, Serialize, Deserialize)]
pub struct Admit {
    grant: String,
    jti: Spend,
}

impl UseCase for Admit {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        require_unrefused(tx, &self.grant)?;
        if self.jti.run(tx)? { Ok(()) } else { Err(Error { status: 401, ..dpop::replayed() }) }
    }
}

/// From now on this object admits no access token of the grant with this name.
pub(crate) fn refuse_tokens_of(tx: &mut Tx, grant: &str) -> Result<()> {
    let until = tx.now.plus_seconds(2 * ACCESS_TOKEN_SECONDS);
    Spend { key: grant.into(), until }.run(tx).map(drop)
}

pub(crate) fn require_unrefused(tx: &Tx, grant: &str) -> Result<()> {
    if Spend::is_spent(tx, grant)? {
        return Err(Code::InvalidToken.because("the access token was revoked"));
    }
    Ok(())
}

pub use crate::released::oauth_token::*;
