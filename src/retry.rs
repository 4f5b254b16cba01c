//! When to try a post again.

use crate::clock::Instant;
use crate::store::Tx;

/// How long an inbox or the backend has to answer.
pub const POST_TIMEOUT_SECONDS: u64 = 10;
/// An attempt that has not reported by then was lost in a crash, and another takes over.
pub(crate) const LEASE_SECONDS: u64 = POST_TIMEOUT_SECONDS + 5;

const FIRST_DELAY_MILLIS: u64 = 2000;

/// When to retry. The delay doubles with each failure up to `max_seconds`, and is shortened at random
/// by up to a quarter.
pub(crate) fn after_failures(tx: &mut Tx, failures: usize, max_seconds: u64) -> Instant {
    let delay = (FIRST_DELAY_MILLIS << failures.saturating_sub(1).min(20)).min(max_seconds * 1000);
    let jitter = tx.random_below(delay / 4);
    tx.now.plus_millis(delay - jitter)
}

/// Reads `Retry-After`, which is seconds or a date (RFC 9110 §10.2.3).
pub(crate) fn parse_retry_after(header: &str, now: Instant) -> Option<Instant> {
    if let Ok(seconds) = header.trim().parse() {
        return Some(now.plus_seconds(seconds));
    }
    let since_epoch =
        httpdate::parse_http_date(header).ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(Instant::from_seconds(since_epoch.as_secs()))
}
