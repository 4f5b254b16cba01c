//! Poppy §4: signing in is an ordinary device flow for one scope. Its tokens open conversations only.

use serde::{Deserialize, Serialize};

use super::dpop::Proof;
use super::token::{ACCESS_TOKEN_SECONDS, credential};
use super::token_response::TokenResponse;
use crate::clock::Instant;
use crate::company::Company;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::seal::Place;

const PREFIX: &str = "vpt_";

/// Poppy §4: `scope` is mandatory, and nothing unknown is granted.
pub fn require_scope(config: &Config, asked: Option<&str>) -> Result<String> {
    let scope = &config.poppy.scope;
    match asked {
        Some(asked) if asked.split(' ').all(|name| name == scope) => Ok(scope.clone()),
        _ => Err(Code::InvalidScope.because(format!("scope must be {scope}"))),
    }
}

/// The `WWW-Authenticate` of a conversation's 401 (RFC 6750 §3, RFC 9449 §7.1).
pub fn challenge(config: &Config, error: &Error, authorization: Option<&str>) -> String {
    let scope = format!(r#"scope="{}""#, config.poppy.scope);
    match (error.code, credential(authorization, "DPoP")) {
        (Code::Unauthorized, _) => format!("Bearer {scope}"),
        (_, Some(_)) => format!("{}, {scope}", error.challenge().unwrap_or("DPoP algs=\"ES256\"")),
        (_, None) => format!(r#"Bearer error="invalid_token", {scope}"#),
    }
}

/// The access token of a request, under either scheme.
pub fn presented_token(authorization: Option<&str>) -> Result<Option<&str>> {
    let token = credential(authorization, "Bearer").or(credential(authorization, "DPoP"));
    if authorization.is_some() && token.is_none() {
        return Err(Code::InvalidToken.because("send the access token as Bearer or DPoP"));
    }
    Ok(token)
}

#[derive(Serialize, Deserialize)]
pub struct SignInToken {
    pub client_id: String,
    pub delegation: Place,
    /// The thumbprint of its DPoP key, unless it is a bearer token.
    jkt: Option<String>,
    exp: Instant,
}

impl SignInToken {
    /// Issues a token. The caller adds the refresh token.
    pub fn response(
        company: &Company,
        client_id: String,
        delegation: Place,
        proof: Option<&Proof>,
        now: Instant,
    ) -> Result<TokenResponse> {
        let jkt = proof.map(|proof| proof.thumbprint.clone());
        let token =
            Self { client_id, delegation, jkt, exp: now.plus_seconds(ACCESS_TOKEN_SECONDS) };
        let mut response =
            TokenResponse::new(company.secrets.sealer.seal(PREFIX, &token)?, token.scheme());
        response.scope = Some(company.config.poppy.scope.clone());
        Ok(response)
    }

    pub fn open(company: &Company, text: &str, now: Instant) -> Result<Self> {
        let token = company.secrets.sealer.open::<Self>(PREFIX, text);
        token.filter(|token| now < token.exp).ok_or_else(|| {
            Code::InvalidToken.because("the access token is unknown, expired or not of a sign-in")
        })
    }

    fn scheme(&self) -> &'static str {
        if self.jkt.is_some() { "DPoP" } else { "Bearer" }
    }

    /// Checks that this client may use the token. Gives the thumbprint of the key whose DPoP proof must
    /// come with it.
    pub fn check_use(&self, client_id: &str, authorization: Option<&str>) -> Result<Option<&str>> {
        if self.client_id != client_id {
            return Err(refusal("the access token was not issued to iss"));
        }
        // RFC 9449 §7.2: a bound token is no bearer token.
        if credential(authorization, self.scheme()).is_none() {
            let cause = format!("send this access token as Authorization: {}", self.scheme());
            return Err(Code::InvalidToken.because(cause));
        }
        Ok(self.jkt.as_deref())
    }
}

pub fn refusal(cause: impl std::fmt::Display) -> Error {
    Code::InvalidSession.because(format!("Poppy-Session: {cause}"))
}
