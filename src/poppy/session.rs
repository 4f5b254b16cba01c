//! Poppy §3.4: the headers that say which agent calls, for which of its users.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::clock::{DAY, Instant};
use crate::company::Company;
use crate::error::{Code, Error, Result};
use crate::guard::Spend;
use crate::jose::{Algorithm, Jwk, JwsError, Unverified, Verified, Verifier};
use crate::oauth::assertion::MAX_SUBJECT_BYTES;
use crate::oauth::client::Client;
use crate::oauth::dpop::{Call, CallClaims};
use crate::oauth::sign_in;
use crate::oauth::{CLOCK_SKEW_SECONDS, MAX_JTI_BYTES};
use crate::seal::Party;

const DELEGATION_ALGORITHMS: [Algorithm; 2] = [Algorithm::Es256, Algorithm::Ps384];

/// Outside the OAuth endpoints, a refused client is a refused session.
pub fn of_client(error: Error) -> Error {
    if error.code == Code::InvalidClient { sign_in::refusal(error.description) } else { error }
}

fn delegation_refusal(cause: impl std::fmt::Display) -> Error {
    sign_in::refusal(format!("poppy_dlg: {cause}"))
}

/// Requires a Poppy version of 1.x, all of which are compatible with 1.0.
pub fn require_version(header: Option<&str>) -> Result<()> {
    let minor = header.and_then(|version| version.strip_prefix("1."));
    if minor.is_some_and(|minor| !minor.is_empty() && minor.bytes().all(|c| c.is_ascii_digit())) {
        return Ok(());
    }
    Err(Code::VersionUnsupported.because("Poppy-Version must be 1.0 or a later 1.x"))
}

/// Whether `id` uses only the alphabet of Poppy's identifiers (Poppy §8).
pub(super) fn is_id(id: &str) -> bool {
    (1..=256).contains(&id.len())
        && id.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c))
}

#[derive(Deserialize)]
struct SessionClaims {
    iss: String,
    aud: String,
    sid: String,
    sub: String,
    #[serde(flatten)]
    call: CallClaims,
}

#[derive(Deserialize)]
struct DelegationClaims {
    iss: String,
    cnf: serde_json::Map<String, serde_json::Value>,
    iat: f64,
    exp: f64,
    jti: String,
}

/// A well-formed header that nobody has vouched for.
pub struct Presented<'a> {
    /// The agent whose keys must be loaded to verify the header.
    pub client_id: String,
    jws: Unverified<'a>,
    delegation: String,
}

/// A verified session. Sessions are throwaway, so nothing is kept of the `sid`.
pub struct Session {
    pub party: Party,
    pub jti: Spend,
}

fn parse_as<'a, C: DeserializeOwned>(
    text: &'a str,
    typ: &str,
    algorithms: &[Algorithm],
) -> Result<(Unverified<'a>, C), String> {
    let jws = Unverified::parse(text).map_err(|error| error.cause())?;
    jws.algorithm(algorithms).map_err(|error| error.cause())?;
    if jws.header.typ.as_deref() != Some(typ) {
        return Err(format!("typ must be {typ}"));
    }
    if jws.header.kid.is_none() {
        return Err("kid is missing".into());
    }
    let claims = jws.untrusted_claims().map_err(|error| error.to_string())?;
    Ok((jws, claims))
}

impl<'a> Presented<'a> {
    pub fn parse(header: Option<&'a str>) -> Result<Self> {
        let text = header.ok_or_else(|| sign_in::refusal("the header is missing"))?;
        let (jws, claims) =
            parse_as::<SessionClaims>(text, "poppy-session+jwt", &[Algorithm::Es256])
                .map_err(sign_in::refusal)?;
        let delegation = jws.header.poppy_dlg.as_ref().and_then(|member| member.as_str());
        let delegation = delegation.ok_or_else(|| delegation_refusal("it is missing"))?.to_owned();
        parse_as::<DelegationClaims>(&delegation, "poppy-delegation+jwt", &DELEGATION_ALGORITHMS)
            .map_err(delegation_refusal)?;
        Ok(Self { client_id: claims.iss, jws, delegation })
    }

    /// Verifies the session's delegation against the agent's published keys.
    pub async fn verify_delegation(
        &self,
        backend: &impl Verifier,
        client: &Client,
    ) -> Result<Verified, JwsError> {
        let jws = Unverified::parse(&self.delegation)?;
        let algorithm = jws.algorithm(&DELEGATION_ALGORITHMS)?;
        let keys = client.keys.candidates(algorithm, jws.header.kid.as_deref());
        jws.verify(backend, &DELEGATION_ALGORITHMS, keys).await
    }

    /// The key that the agent vouches for.
    fn delegated_key(&self, delegation: &Verified, now: Instant) -> Result<Jwk> {
        let refuse = |cause: &str| Err(delegation_refusal(cause));
        let claims: DelegationClaims = delegation.claims().map_err(delegation_refusal)?;
        let clock = now.seconds() as f64;
        if claims.iss != self.client_id {
            return refuse("iss must be the session's");
        }
        if claims.exp <= clock || claims.iat > clock + CLOCK_SKEW_SECONDS {
            return refuse(&format!("it is not valid at {clock}, the server's time"));
        }
        if claims.exp - claims.iat > DAY as f64 {
            return refuse("it may live 24 hours at most");
        }
        if !(1..=MAX_JTI_BYTES).contains(&claims.jti.len()) {
            return refuse(&format!("jti must be 1 to {MAX_JTI_BYTES} bytes"));
        }
        let key = claims.cnf.get("jwk").and_then(Jwk::read);
        key.ok_or_else(|| delegation_refusal("cnf.jwk must be a public key"))
    }

    /// `delegation` is the result of [`Self::verify_delegation`].
    pub async fn verify(
        self,
        backend: &impl Verifier,
        company: &Company,
        delegation: Result<Verified, JwsError>,
        call: &Call<'_>,
        now: Instant,
    ) -> Result<Session> {
        let delegation = delegation.map_err(|error| delegation_refusal(error.cause()))?;
        let Jwk { key, .. } = self.delegated_key(&delegation, now)?;
        if self.jws.header.kid != Some(key.thumbprint()) {
            return Err(sign_in::refusal("kid must be the thumbprint of the delegated key"));
        }
        let verified = self.jws.verify(backend, &[Algorithm::Es256], [&key]).await;
        let claims: SessionClaims = verified
            .map_err(|error| sign_in::refusal(error.cause()))?
            .claims()
            .map_err(sign_in::refusal)?;

        if claims.aud != company.config.issuer {
            return Err(sign_in::refusal(format!(
                "aud must be the issuer, {}",
                company.config.issuer
            )));
        }
        let until = claims.call.check(call, now).map_err(sign_in::refusal)?;
        if call.access_token.is_none() && claims.call.ath.is_some() {
            return Err(sign_in::refusal("ath must be absent when no access token is sent"));
        }
        if !is_id(&claims.sid) {
            return Err(sign_in::refusal("sid must be 1 to 256 of A-Z, a-z, 0-9, _ and -"));
        }
        if !(1..=MAX_SUBJECT_BYTES).contains(&claims.sub.len()) {
            return Err(sign_in::refusal(format!("sub must be 1 to {MAX_SUBJECT_BYTES} bytes")));
        }
        Ok(Session {
            jti: Spend::new(company, "poppy session", &[&claims.call.jti], until),
            party: Party { client_id: claims.iss, sub: claims.sub },
        })
    }
}

pub use crate::released::poppy_session::*;
