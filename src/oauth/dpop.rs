//! DPoP proofs (RFC 9449 §4.3).

use serde::Deserialize;

use super::{CLOCK_SKEW_SECONDS, MAX_JTI_BYTES};
use crate::clock::Instant;
use crate::company::Company;
use crate::error::{Code, Error, Result};
use crate::guard::Spend;
use crate::jose::{Algorithm, Jwk, Unverified, Verifier, sha256_base64url};
use crate::unicode::Url;

/// The claims that tie a JWT to one call. A Poppy session has them too.
#[derive(Deserialize)]
pub(crate) struct CallClaims {
    pub jti: String,
    htm: String,
    htu: String,
    iat: f64,
    pub ath: Option<String>,
}

impl CallClaims {
    /// Checks the claims against the call, and gives the time at which the JWT becomes too old.
    pub fn check(&self, call: &Call, now: Instant) -> Result<Instant, String> {
        if self.htm != call.method {
            return Err(format!("htm must be {}", call.method));
        }
        if !is_same_url(&self.htu, call.url) {
            return Err(format!("htu must be {}", call.url));
        }
        let (iat, clock) = (self.iat, now.seconds());
        if (iat - clock as f64).abs() > CLOCK_SKEW_SECONDS {
            return Err(format!(
                "iat is {iat} and the server's clock reads {clock}; they may differ by {CLOCK_SKEW_SECONDS} seconds"
            ));
        }
        if call.access_token.is_some_and(|token| self.ath != Some(sha256_base64url(token))) {
            return Err("ath must be the hash of the access token".into());
        }
        if !(1..=MAX_JTI_BYTES).contains(&self.jti.len()) {
            return Err(format!("jti must be 1 to {MAX_JTI_BYTES} bytes"));
        }
        Ok(Instant::from_seconds((iat + CLOCK_SKEW_SECONDS) as u64 + 1))
    }
}

/// The call that a proof must be for.
pub struct Call<'a> {
    pub method: &'a str,
    /// The configured public URL, whatever host the request arrived on.
    pub url: &'a str,
    pub access_token: Option<&'a str>,
}

/// A valid proof. Its `jti` must still be spent.
pub struct Proof {
    pub thumbprint: String,
    pub jti: Spend,
}

impl Proof {
    /// Requires the proof to come from the key that the token is bound to (RFC 9449 §7.1).
    pub fn require_key(&self, thumbprint: &str) -> Result<()> {
        if self.thumbprint == thumbprint {
            return Ok(());
        }
        Err(refusal("the token is bound to another key"))
    }
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Code::InvalidDpopProof.because(format!("DPoP proof: {cause}"))
}

/// The refusal of a replayed proof (RFC 9449 §11.1).
pub fn replayed() -> Error {
    refusal("its jti has been used")
}

/// Whether a JWT's `htu` names `url`, apart from query, fragment and spelling.
fn is_same_url(htu: &str, url: &str) -> bool {
    htu == url
        || Url::parse(htu).is_ok_and(|htu| htu.as_str().split(['?', '#']).next() == Some(url))
}

pub async fn verify(
    backend: &impl Verifier,
    company: &Company,
    header: Option<&str>,
    call: Call<'_>,
    now: Instant,
) -> Result<Proof> {
    let text = header.ok_or_else(|| refusal("the DPoP header is missing"))?;
    let jws = Unverified::parse(text).map_err(|error| refusal(error.cause()))?;
    if jws.header.typ.as_deref() != Some("dpop+jwt") {
        return Err(refusal("typ must be dpop+jwt"));
    }
    let jwk = jws
        .header
        .jwk
        .as_ref()
        .and_then(Jwk::read)
        .ok_or_else(|| refusal("jwk must be a public key"))?;
    let verified = jws.verify(backend, &[Algorithm::Es256], [&jwk.key]).await;
    let claims: CallClaims =
        verified.map_err(|error| refusal(error.cause()))?.claims().map_err(refusal)?;

    let until = claims.check(&call, now).map_err(refusal)?;
    let thumbprint = jwk.key.thumbprint();
    Ok(Proof { jti: Spend::new(company, "dpop", &[&thumbprint, &claims.jti], until), thumbprint })
}
