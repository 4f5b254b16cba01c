//! Single use and rate limits. Keys are keyed hashes, so these records hold nothing personal.

use serde::{Deserialize, Serialize};

use crate::clock::{Instant, MINUTE};
use crate::company::Company;
use crate::error::{Code, Result};
use crate::store::{Record, Tx, UseCase};

const WINDOW_SECONDS: u64 = 10 * MINUTE;

/// Uses up a value that is good once, such as a `jti`. The output is false if it was used before.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spend {
    pub key: String,
    /// From then on the value is refused for its age, and need not be remembered.
    pub until: Instant,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Spent;

impl Record for Spent {
    const KIND: &'static str = "spent";
}

impl Spend {
    pub fn new(company: &Company, purpose: &str, parts: &[&str], until: Instant) -> Self {
        // A minute more covers the difference between two machines' clocks.
        Self { key: company.secrets.sealer.hash(purpose, parts), until: until.plus_seconds(MINUTE) }
    }

    pub(crate) fn is_spent(tx: &Tx, key: &str) -> Result<bool> {
        Ok(tx.get_expiring::<Spent>(key)?.is_some())
    }
}

impl UseCase for Spend {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        if Self::is_spent(tx, &self.key)? {
            return Ok(false);
        }
        tx.put_expiring(&self.key, &Spent, self.until).map(|()| true)
    }
}

/// Counts one use in a ten-minute window, or refuses it with `rate_limited`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Count {
    pub key: String,
    limit: u32,
    what: String,
}

#[derive(Serialize, Deserialize)]
struct Counter(u32);

impl Record for Counter {
    const KIND: &'static str = "counter";
}

impl Count {
    /// `what` completes "too many…", and `whose` tells one counter of that kind from another.
    pub fn new(company: &Company, what: &str, whose: &[&str], limit: u32) -> Self {
        Self { key: company.secrets.sealer.hash(what, whose), limit, what: what.into() }
    }
}

impl UseCase for Count {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let fresh = (Counter(0), tx.now.plus_seconds(WINDOW_SECONDS));
        let (Counter(used), until) = tx.get_expiring(&self.key)?.unwrap_or(fresh);
        if used >= self.limit {
            let refusal = Code::RateLimited.because(format!("too many {}", self.what));
            return Err(refusal.retry_after(tx.now.seconds_until(until)));
        }
        tx.put_expiring(&self.key, &Counter(used + 1), until)
    }
}

/// Takes back a [`Count`]. Counting a guess first and refunding a hit leaves concurrent guesses no gap.
#[derive(Serialize, Deserialize)]
pub struct Refund(pub Count);

impl UseCase for Refund {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let Some((Counter(used), until)) = tx.get_expiring(&self.0.key)? else { return Ok(()) };
        tx.put_expiring(&self.0.key, &Counter(used.saturating_sub(1)), until)
    }
}

/// Who a limit per visitor counts: an IPv4 address, or the /64 that one IPv6 subscriber holds.
pub fn visitor(address: &str) -> String {
    match address.parse::<std::net::IpAddr>().map(|address| address.to_canonical()) {
        Ok(std::net::IpAddr::V6(address)) => format!("{:x}", address.to_bits() >> 64),
        Ok(address) => address.to_string(),
        Err(_) => "unknown".into(),
    }
}
