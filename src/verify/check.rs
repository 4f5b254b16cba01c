//! The checks of one message, in order: form, signature, parties, times, then what it is compared with.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::anchor::text_at;
use super::{ExpectedAnswer, Fault, HeldAgreement, Reason, RelationshipKeys, compare};
use crate::agreement::claims::{Agreement, Claims, CompanyRequest, Receipt};
use crate::clock::Instant;
use crate::jose::{Algorithm, Unverified, Verified, Verifier};

const ALGORITHMS: &[Algorithm] = &[Algorithm::Es256];
/// How far the company's clock may be ahead of ours.
pub(super) const MAX_SECONDS_AHEAD: u64 = 60;
/// How long a request is still taken after its `exp`. An agreement ends on the second.
const REQUEST_GRACE_SECONDS: u64 = 30;

#[derive(Clone, Copy, Debug)]
pub enum Audience<'a> {
    Client(&'a str),
    /// Any audience passes. This is for a reader who is not the agent, such as an auditor.
    Anyone,
}

/// Whom a message must be from and for, and when it is being read.
pub struct Check<'a, B> {
    pub backend: &'a B,
    pub keys: &'a RelationshipKeys,
    pub audience: Audience<'a>,
    pub subject: Option<&'a str>,
    pub now: Instant,
}

/// A message that passed every check. It may have been revoked since.
pub struct Valid<T> {
    pub claims: T,
    /// The claims as they were signed, with any that `T` does not know.
    pub signed: Verified,
}

/// The checks that need no key, so that nothing is fetched for a message that fails them.
pub fn read_header<'a>(jws: &'a str, typ: &str) -> Result<Unverified<'a>, Fault> {
    let message = Unverified::parse(jws)?;
    message.algorithm(ALGORITHMS)?;
    if message.header.typ.as_deref() != Some(typ) {
        return Err(Reason::WrongType.because(format!("its typ is not {typ}")));
    }
    Reason::MalformedMessage.unless(message.header.kid.is_some(), "its header has no kid")?;
    Ok(message)
}

impl<B: Verifier> Check<'_, B> {
    /// Verifies an agreement (R4). `beside` is the entry of `relationships[]` that carried the
    /// agreement.
    pub async fn agreement(
        &self,
        jws: &str,
        beside: Option<&Value>,
    ) -> Result<Valid<Agreement>, Fault> {
        let signed = self.signed(jws, Agreement::TYP).await?;
        let claims: Agreement = claims_of(&signed, Some(Reason::RelationshipExpired))?;
        self.parties(&claims.iss, &claims.aud, &claims.sub)?;
        self.issued(claims.iat, &claims.jti)?;
        if let Some(entry) = beside {
            compare::unsigned_members(entry, &claims)?;
        }
        self.unexpired(claims.exp, 0, Reason::RelationshipExpired)?;
        Ok(Valid { claims, signed })
    }

    /// Verifies a company's request (R7). The inbox must still check that its `jti` is new.
    pub async fn request(
        &self,
        jws: &str,
        held: Option<&HeldAgreement>,
    ) -> Result<Valid<CompanyRequest>, Fault> {
        let signed = self.signed(jws, CompanyRequest::TYP).await?;
        let claims: CompanyRequest = claims_of(&signed, Some(Reason::MessageExpired))?;
        self.parties(&claims.iss, &claims.aud, &claims.sub)?;
        self.unexpired(claims.exp, REQUEST_GRACE_SECONDS, Reason::MessageExpired)?;
        self.issued(claims.iat, &claims.jti)?;
        match held {
            None => {}
            Some(HeldAgreement::Verified(agreement)) => {
                compare::request(&claims, agreement, None, self.now)?;
            }
            Some(HeldAgreement::Signed { jws, beside }) => {
                let beside = beside.as_ref();
                let agreement = self.agreement(jws, beside).await.map_err(of_the_agreement)?;
                compare::request(&claims, &agreement.claims, beside, self.now)?;
            }
        }
        Ok(Valid { claims, signed })
    }

    /// Verifies a receipt (R17). A receipt never expires.
    pub async fn receipt(
        &self,
        jws: &str,
        expected: Option<&ExpectedAnswer>,
    ) -> Result<Valid<Receipt>, Fault> {
        let signed = self.signed(jws, Receipt::TYP).await?;
        let claims: Receipt = claims_of(&signed, None)?;
        self.parties(&claims.iss, &claims.aud, &claims.sub)?;
        self.issued(claims.iat, &claims.jti)?;
        if let Some(expected) = expected {
            compare::receipt(&claims, expected)?;
        }
        Ok(Valid { claims, signed })
    }

    async fn signed(&self, jws: &str, typ: &str) -> Result<Verified, Fault> {
        let message = read_header(jws, typ)?;
        let Some(key) = message.header.kid.as_deref().and_then(|kid| self.keys.named(kid)) else {
            // Check the issuer first, so that another company's message does not cause this company's
            // keys to be fetched again.
            let claims = message.untrusted_claims().unwrap_or_default();
            self.issuer(text_at(&claims, &["iss"]).unwrap_or_default())?;
            return Err(Reason::UnknownKey
                .because("its kid is not the thumbprint of a key that the company publishes"));
        };
        Ok(message.verify(self.backend, ALGORITHMS, [key]).await?)
    }

    fn issuer(&self, iss: &str) -> Result<(), Fault> {
        if self.keys.sign_for(iss) {
            return Ok(());
        }
        Err(Reason::WrongIssuer.because(format!("it was not issued by {}", self.keys.company())))
    }

    fn parties(&self, iss: &str, aud: &str, sub: &str) -> Result<(), Fault> {
        self.issuer(iss)?;
        if matches!(self.audience, Audience::Client(client_id) if client_id != aud) {
            return Err(Reason::WrongAudience.because(format!("it is addressed to {aud}")));
        }
        let same_person = self.subject.is_none_or(|subject| subject == sub);
        Reason::WrongSubject.unless(same_person, "it is about another person")
    }

    fn issued(&self, iat: u64, jti: &str) -> Result<(), Fault> {
        let now = self.now.seconds();
        if iat > now.saturating_add(MAX_SECONDS_AHEAD) {
            return Err(Reason::NotYetValid.because(format!("its iat is {iat}, and now is {now}")));
        }
        Reason::MissingJti.unless(!jti.is_empty(), "its jti is empty")
    }

    fn unexpired(&self, exp: u64, grace: u64, reason: Reason) -> Result<(), Fault> {
        let now = self.now.seconds();
        if now >= exp.saturating_add(grace) {
            return Err(reason.because(format!("its exp is {exp}, and now is {now}")));
        }
        Ok(())
    }
}

fn claims_of<T: DeserializeOwned>(signed: &Verified, expiry: Option<Reason>) -> Result<T, Fault> {
    signed.claims().map_err(|error| unreadable(signed, expiry, &error))
}

/// A claim that is absent or of the wrong type fails the check that needed it.
fn unreadable(signed: &Verified, expiry: Option<Reason>, error: &serde_json::Error) -> Fault {
    if let Ok(claims) = signed.claims::<Value>() {
        let texts = [
            ("iss", Reason::WrongIssuer),
            ("aud", Reason::WrongAudience),
            ("sub", Reason::WrongSubject),
            ("jti", Reason::MissingJti),
        ];
        if let Some((name, reason)) = texts.iter().find(|it| text_at(&claims, &[it.0]).is_none()) {
            return reason.because(format!("its {name} is absent or not one string"));
        }
        if let Some(reason) = expiry.filter(|_| !claims.get("exp").is_some_and(Value::is_number)) {
            return reason.because("its exp is absent or not a number");
        }
    }
    Reason::MalformedMessage.because(format!("its claims cannot be read: {error}"))
}

/// Marks a fault as the agreement's, so that it is not mistaken for a fault of the request.
fn of_the_agreement(Fault { reason, description }: Fault) -> Fault {
    let reason = match reason {
        Reason::RelationshipExpired => reason,
        _ => Reason::InvalidAgreement,
    };
    reason.because(format!("its agreement fails: {description}"))
}
