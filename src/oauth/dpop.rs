//! DPoP proofs (RFC 9449 §4.3).

use serde::Deserialize;
use url::Url;

use super::{CLOCK_SKEW_SECONDS, MAX_JTI_BYTES};
use crate::clock::Instant;
use crate::company::Company;
use crate::error::{Code, Error, Result};
use crate::guard::Spend;
use crate::jose::{Algorithm, Jwk, Unverified, Verifier, sha256_base64url};

#[derive(Deserialize)]
struct Claims {
    jti: String,
    htm: String,
    htu: String,
    iat: f64,
    ath: Option<String>,
}

/// The call that a proof must be for.
pub struct Call<'a> {
    pub method: &'a str,
    /// The configured public URL, whatever host the request arrived on.
    pub url: &'a str,
    pub access_token: Option<&'a str>,
}

/// A proof that holds, once its `jti` proves new.
pub struct Proof {
    pub thumbprint: String,
    pub jti: Spend,
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Code::InvalidDpopProof.because(format!("DPoP proof: {cause}"))
}

/// RFC 9449 §11.1.
pub fn replayed() -> Error {
    refusal("its jti has been used")
}

/// Whether a JWT's `htu` names `url`, apart from query, fragment and spelling.
pub(crate) fn is_same_url(htu: &str, url: &str) -> bool {
    htu == url
        || Url::parse(htu).is_ok_and(|mut htu| {
            htu.set_query(None);
            htu.set_fragment(None);
            htu.as_str() == url
        })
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
    let claims: Claims =
        verified.map_err(|error| refusal(error.cause()))?.claims().map_err(refusal)?;

    if claims.htm != call.method {
        return Err(refusal(format!("htm must be {}", call.method)));
    }
    if !is_same_url(&claims.htu, call.url) {
        return Err(refusal(format!("htu must be {}", call.url)));
    }
    let (iat, clock) = (claims.iat, now.seconds());
    if (iat - clock as f64).abs() > CLOCK_SKEW_SECONDS {
        return Err(refusal(format!(
            "iat is {iat} and the server's clock reads {clock}; they may differ by {CLOCK_SKEW_SECONDS} seconds"
        )));
    }
    if call.access_token.is_some_and(|token| claims.ath != Some(sha256_base64url(token))) {
        return Err(refusal("ath must be the hash of the access token"));
    }
    if !(1..=MAX_JTI_BYTES).contains(&claims.jti.len()) {
        return Err(refusal(format!("jti must be 1 to {MAX_JTI_BYTES} bytes")));
    }
    let thumbprint = jwk.key.thumbprint();
    let until = Instant::from_seconds((iat + CLOCK_SKEW_SECONDS) as u64 + 1);
    Ok(Proof { jti: Spend::new(company, "dpop", &[&thumbprint, &claims.jti], until), thumbprint })
}
