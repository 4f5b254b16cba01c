//! A verified message against what the agent already holds.

use serde_json::Value;

use super::anchor::{member_at, text_at};
use super::check::MAX_SECONDS_AHEAD;
use super::{Fault, Reason};
use crate::agreement::claims::{Agreement, CompanyRequest, Receipt};
use crate::clock::Instant;

/// The agreement that a request must fit.
pub enum HeldAgreement {
    /// An agreement to verify now, with the entry of `relationships[]` that carried it.
    Signed { jws: String, beside: Option<Value> },
    /// An agreement that was verified earlier. It stays good even if the key that signed it is
    /// withdrawn.
    Verified(Agreement),
}

/// The reply that the agent sent. What is `None` is not compared.
#[derive(Clone, Debug, Default)]
pub struct ExpectedAnswer {
    pub alert: Option<String>,
    pub decision: Option<String>,
    pub rel: Option<String>,
}

/// Compares the unsigned members beside an agreement with the signed claims. Agents act on those
/// members, and nothing else vouches for them.
pub(super) fn unsigned_members(entry: &Value, signed: &Agreement) -> Result<(), Fault> {
    Reason::UnsignedMismatch.unless(entry.is_object(), "the members beside it cannot be read")?;
    let compare = |name: &str, agrees: &dyn Fn(&Value) -> bool| match entry.get(name) {
        Some(member) if !agrees(member) => Err(Reason::UnsignedMismatch
            .because(format!("the {name} beside it differs from what was signed"))),
        _ => Ok(()),
    };
    compare("relationship_id", &|id| id.as_str() == Some(&signed.rel))?;
    compare("actions", &|actions| {
        actions.as_array().is_some_and(|actions| {
            actions.iter().all(|action| signed.actions.iter().any(|it| action == it))
                && signed.actions.iter().all(|it| actions.iter().any(|action| action == it))
        })
    })?;
    compare("limits", &|limits| {
        member_at(limits, &["max_per_day"]).is_some_and(|max| *max == signed.limits.max_per_day)
    })?;
    compare("expires_at", &|time| {
        time.as_str().and_then(Instant::parse_rfc3339).map(Instant::seconds) == Some(signed.exp)
    })
}

/// Checks the request against its agreement, as far as an agent can apply R6. Counting the daily limit
/// needs an inbox.
pub(crate) fn request(
    request: &CompanyRequest,
    agreement: &Agreement,
    beside: Option<&Value>,
    now: Instant,
) -> Result<(), Fault> {
    let same = [&request.iss, &request.aud, &request.sub, &request.rel]
        == [&agreement.iss, &agreement.aud, &agreement.sub, &agreement.rel];
    Reason::RelationshipMismatch.unless(same, "its iss, aud, sub or rel is not the agreement's")?;
    let after_start = request.iat.saturating_add(MAX_SECONDS_AHEAD) >= agreement.iat;
    Reason::RelationshipMismatch.unless(after_start, "it is older than the agreement")?;

    // The state is unsigned, so it can only take authority away.
    let state = beside.and_then(|entry| text_at(entry, &["state"]));
    Reason::RelationshipRevoked.unless(state != Some("revoked"), "its agreement was revoked")?;
    let in_force = state != Some("expired") && request.iat.max(now.seconds()) < agreement.exp;
    Reason::RelationshipExpired.unless(in_force, "its agreement has expired")?;

    if !agreement.actions.contains(&request.action) {
        let cause = format!("its agreement does not allow {}", request.action);
        return Err(Reason::ActionNotAuthorized.because(cause));
    }
    Ok(())
}

pub(super) fn receipt(receipt: &Receipt, expected: &ExpectedAnswer) -> Result<(), Fault> {
    for (name, signed, expected) in [
        ("rel", &receipt.rel, &expected.rel),
        ("alert", &receipt.alert, &expected.alert),
        ("decision", &receipt.decision, &expected.decision),
    ] {
        if let Some(expected) = expected.as_ref().filter(|expected| *expected != signed) {
            let cause = format!("its {name} is {signed}, not {expected}");
            return Err(Reason::ReceiptMismatch.because(cause));
        }
    }
    Ok(())
}
