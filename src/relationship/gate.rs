//! R6: nothing is signed or sent until these checks pass, in this order.

use super::record::{Relationship, State};
use crate::clock::Instant;
use crate::error::{Code, Error, Result};

pub fn not_found() -> Error {
    Code::RelationshipNotFound.because("there is no such relationship")
}

/// O3: someone else's resource and a missing one get the same answer.
pub fn target_not_found() -> Error {
    Code::TargetNotFound.because("the target is not one of this customer's")
}

/// R10: after revocation or expiry nothing goes through.
pub fn require_in_force(relationship: &Relationship, now: Instant) -> Result<()> {
    match relationship.state(now) {
        State::Active => Ok(()),
        State::Revoked => Err(Code::RelationshipRevoked.because("the relationship was revoked")),
        State::Expired => Err(Code::RelationshipExpired.because("the relationship has expired")),
    }
}

/// `owner` is the customer that the target belongs to, according to the company's own system.
pub fn pass(relationship: &Relationship, action: &str, owner: &str, now: Instant) -> Result<()> {
    require_in_force(relationship, now)?;
    if !relationship.allows(action) {
        return Err(
            Code::ActionNotAuthorized.because(format!("the relationship does not allow {action}"))
        );
    }
    if let Some(free_at) = relationship.allowance.exhausted_until(now) {
        let limit = relationship.allowance.max_per_day;
        return Err(Code::RelationshipLimitExceeded
            .because(format!("the relationship allows {limit} in any 24 hours"))
            .retry_after(now.seconds_until(free_at)));
    }
    if owner != relationship.customer_id {
        return Err(target_not_found());
    }
    Ok(())
}
