//! JWT assertions (RFC 7523): the agent's own, and the one that names its user.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::client::Client;
use super::form::Form;
use super::{CLOCK_SKEW_SECONDS, MAX_JTI_BYTES};
use crate::clock::Instant;
use crate::company::Company;
use crate::error::{Code, Error, Result};
use crate::guard::Spend;
use crate::jose::{Algorithm, JwsError, Unverified, Verified, Verifier};

const CLIENT_ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
const MAX_LIFETIME_SECONDS: f64 = 300.0;
pub(crate) const MAX_SUBJECT_BYTES: usize = 255;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Client,
    User,
}

impl Role {
    /// RFC 7523 §3.1 and §3.2.
    pub fn refusal(self, cause: impl std::fmt::Display) -> Error {
        match self {
            Self::Client => Code::InvalidClient.because(format!("client_assertion: {cause}")),
            Self::User => Code::InvalidGrant.because(format!("assertion: {cause}")),
        }
    }

    #[doc(hidden)]
    pub fn replayed(self) -> Error {
        self.refusal("its jti has been used")
    }
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    aud: Value,
    exp: f64,
    #[serde(default, deserialize_with = "numeric_date")]
    iat: Option<f64>,
    #[serde(default, deserialize_with = "numeric_date")]
    nbf: Option<f64>,
    jti: String,
}

/// Reads a date claim, which may be absent but not null (RFC 7519 §4.1).
fn numeric_date<'de, D: Deserializer<'de>>(value: D) -> Result<Option<f64>, D::Error> {
    f64::deserialize(value).map(Some)
}

pub struct Assertion<'a> {
    pub role: Role,
    jws: Unverified<'a>,
}

/// A valid assertion. Its `jti` must still be spent.
pub struct Asserted {
    pub subject: String,
    pub jti: Spend,
}

impl<'a> Assertion<'a> {
    /// The client's assertion, and the `client_id` that it has to be verified for.
    pub fn of_client(form: &'a Form) -> Result<(Self, String)> {
        let role = Role::Client;
        let text = form.get("client_assertion").ok_or_else(|| role.refusal("it is missing"))?;
        if form.get("client_assertion_type") != Some(CLIENT_ASSERTION_TYPE) {
            return Err(
                role.refusal(format!("client_assertion_type must be {CLIENT_ASSERTION_TYPE}"))
            );
        }
        let assertion = Self::parse(role, text)?;
        let claims: Claims =
            assertion.jws.untrusted_claims().map_err(|error| role.refusal(error))?;
        // RFC 7521 §4.2: client_id is optional.
        Ok((assertion, form.get("client_id").map_or(claims.iss, str::to_owned)))
    }

    pub fn of_user(form: &'a Form) -> Result<Self> {
        Self::parse(Role::User, form.require("assertion")?)
    }

    fn parse(role: Role, text: &'a str) -> Result<Self> {
        let jws =
            Unverified::parse(text).and_then(|jws| jws.algorithm(&Algorithm::ALL).map(|_| jws));
        Ok(Self { role, jws: jws.map_err(|error| role.refusal(error.cause()))? })
    }

    pub async fn verify(
        &self,
        backend: &impl Verifier,
        client: &Client,
    ) -> Result<Verified, JwsError> {
        let keys = client
            .keys
            .candidates(self.jws.algorithm(&Algorithm::ALL)?, self.jws.header.kid.as_deref());
        self.jws.verify(backend, &Algorithm::ALL, keys).await
    }
}

/// Checks the assertion's claims (RFC 7523 §3).
pub fn check(
    company: &Company,
    role: Role,
    client_id: &str,
    jws: &Verified,
    now: Instant,
) -> Result<Asserted> {
    let refuse = |cause: String| Err(role.refusal(cause));
    let claims: Claims = jws.claims().map_err(|error| role.refusal(error))?;
    if claims.iss != client_id {
        return refuse("iss must be the client_id".into());
    }
    match role {
        Role::Client if claims.sub != client_id => {
            return refuse("sub must be the client_id".into());
        }
        Role::User
            if claims.sub == client_id || !(1..=MAX_SUBJECT_BYTES).contains(&claims.sub.len()) =>
        {
            return refuse(format!(
                "sub must be the person's pseudonym, of 1 to {MAX_SUBJECT_BYTES} bytes"
            ));
        }
        _ => {}
    }
    // A second audience, or an endpoint's URL, would let another server replay it here.
    let issuer = &company.config.issuer;
    if claims.aud.as_str() != Some(issuer) {
        return refuse(format!("aud must be the issuer, {issuer}, as one string"));
    }
    let (clock, exp) = (now.seconds() as f64, claims.exp);
    if exp <= clock {
        return refuse(format!("it expired at {exp}, and the server's clock reads {clock}"));
    }
    for (claim, start) in [("iat", claims.iat), ("nbf", claims.nbf)] {
        if let Some(start) = start.filter(|start| *start > clock + CLOCK_SKEW_SECONDS) {
            return refuse(format!("{claim} is {start}, and the server's clock reads {clock}"));
        }
    }
    if exp - claims.iat.unwrap_or(clock + CLOCK_SKEW_SECONDS) > MAX_LIFETIME_SECONDS {
        return refuse(format!("it may live {MAX_LIFETIME_SECONDS} seconds at most"));
    }
    if !(1..=MAX_JTI_BYTES).contains(&claims.jti.len()) {
        return refuse(format!("jti must be 1 to {MAX_JTI_BYTES} bytes"));
    }
    let until = Instant::from_seconds(exp.ceil() as u64);
    Ok(Asserted {
        jti: Spend::new(company, "assertion", &[client_id, &claims.jti], until),
        subject: claims.sub,
    })
}
