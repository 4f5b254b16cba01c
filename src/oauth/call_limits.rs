//! Which counter a call is charged to, unless an agent that a customer has approved has signed it.
//! Polling has counters of its own, so that it never uses up what an answer or a revocation needs.

use super::device::{DeviceCode, INTERVAL_SECONDS, LIFETIME_SECONDS};
use super::form::Form;
use crate::clock::Instant;
use crate::company::Company;
use crate::guard::Count;

/// A code may be polled twice as often as the interval allows.
const POLLS_PER_CODE: u32 = (2 * LIFETIME_SECONDS / INTERVAL_SECONDS) as u32;

/// The counter for a call to the token, device or revocation endpoint.
pub fn oauth_call(company: &Company, visitor: &str) -> Count {
    let limit = company.config.rate_limits.oauth_calls_per_visitor;
    Count::new(company, "calls from this address", &[visitor], limit)
}

/// The counter for a poll. It is `None` unless the form polls with a recent device code of this
/// client's. Requests for such codes are limited, so their polls are bounded too.
pub fn poll(company: &Company, form: &Form, client_id: &str, now: Instant) -> Option<Count> {
    let code = DeviceCode::open(company, form.get("device_code")?, client_id).ok()?;
    // An approval at the last moment is redeemed after the code's end.
    let is_recent = now < code.created_at.plus_seconds(2 * LIFETIME_SECONDS);
    is_recent.then(|| Count::new(company, "polls with this code", &[&code.consent], POLLS_PER_CODE))
}

/// The counter for a call to a Poppy conversation, by its HTTP method.
pub fn poppy_call(company: &Company, method: &str, visitor: &str) -> Count {
    let what = match method {
        "GET" => "conversation reads from this address",
        _ => "conversation posts from this address",
    };
    Count::new(company, what, &[visitor], company.config.rate_limits.poppy_calls_per_visitor)
}
