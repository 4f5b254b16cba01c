//! Single use and rate limits. Keys are keyed hashes, so these records hold nothing personal.

use std::net::{IpAddr, Ipv6Addr};

use serde::{Deserialize, Serialize};

use crate::clock::{Instant, MINUTE};
use crate::company::Company;
use crate::error::{Code, Result};
use crate::store::{Record, Tx, UseCase};

const WINDOW_SECONDS: u64 = 10 * MINUTE;
/// A spread counter gives each of its parts at least this much of its limit.
const MIN_PART_OF_LIMIT: u32 = 10_000;
const MAX_PARTS: u32 = 64;
/// Cloudflare gives every request from a Worker of another zone this address.
const WORKERS_ADDRESS: Ipv6Addr = Ipv6Addr::new(0x2a06, 0x98c0, 0x3600, 0, 0, 0, 0, 0x103);

/// Uses up a value that is good once, such as a `jti`. The output is false if it was used before.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spend {
    pub key: String,
    /// From this time on the value is refused for its age, and need not be remembered.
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

    /// A second mark, which records what this value was spent on.
    #[doc(hidden)]
    #[must_use]
    pub fn spent_on(&self, company: &Company, what: &str) -> Self {
        Self { key: company.secrets.sealer.hash("spent on", &[&self.key, what]), until: self.until }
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
        tx.put_expiring(&self.key, &Spent, self.until)?;
        Ok(true)
    }
}

/// Says whether the value with this key has been used, and changes nothing.
#[doc(hidden)]
#[derive(Serialize, Deserialize)]
pub struct IsSpent(pub String);

impl UseCase for IsSpent {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        Spend::is_spent(tx, &self.0)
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
struct Tally(u32);

impl Record for Tally {
    const KIND: &'static str = "counter";
}

impl Count {
    /// `what` completes "too many…", and `whose` tells one counter of that kind from another.
    pub fn new(company: &Company, what: &str, whose: &[&str], limit: u32) -> Self {
        Self { key: company.secrets.sealer.hash(what, whose), limit, what: what.into() }
    }

    /// Splits a large limit among several objects, so that a busy agent does not overload one.
    /// `random` picks the part to charge, so refusals begin a few percent below the limit.
    #[doc(hidden)]
    #[must_use]
    pub fn spread(self, company: &Company, random: u64) -> Self {
        let parts = (self.limit / MIN_PART_OF_LIMIT).clamp(1, MAX_PARTS);
        let part = (random % u64::from(parts)).to_string();
        let key = company.secrets.sealer.hash("part of a counter", &[&self.key, &part]);
        Self { key, limit: self.limit / parts, what: self.what }
    }

    pub(crate) fn reset(self, tx: &mut Tx) -> Result<()> {
        let Some((_, until)) = tx.get_expiring::<Tally>(&self.key)? else { return Ok(()) };
        tx.delete_expiring::<Tally>(&self.key, until)
    }

    /// Counts a use, and says whether it was within the limit.
    pub(crate) fn allows(self, tx: &mut Tx) -> Result<bool> {
        match self.run(tx) {
            Err(error) if error.code == Code::RateLimited => Ok(false),
            Err(error) => Err(error),
            Ok(()) => Ok(true),
        }
    }
}

impl UseCase for Count {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let fresh = (Tally(0), tx.now.plus_seconds(WINDOW_SECONDS));
        let (Tally(used), until) = tx.get_expiring(&self.key)?.unwrap_or(fresh);
        if used >= self.limit {
            let refusal = Code::RateLimited.because(format!("too many {}", self.what));
            return Err(refusal.retry_after(tx.now.seconds_until(until)));
        }
        tx.put_expiring(&self.key, &Tally(used + 1), until)
    }
}

/// Takes back a [`Count`]. Counting a guess first and refunding a hit leaves concurrent guesses no gap.
#[derive(Serialize, Deserialize)]
pub struct Refund(pub Count);

impl UseCase for Refund {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let Some((Tally(used), until)) = tx.get_expiring(&self.0.key)? else { return Ok(()) };
        tx.put_expiring(&self.0.key, &Tally(used.saturating_sub(1)), until)
    }
}

/// Who a limit per visitor counts: an IPv4 address, or the /64 that one IPv6 subscriber holds.
pub fn visitor(address: &str) -> String {
    match address.parse::<IpAddr>().map(|address| address.to_canonical()) {
        Ok(IpAddr::V6(address)) => format!("{:x}", address.to_bits() >> 64),
        Ok(address) => address.to_string(),
        Err(_) => "unknown".into(),
    }
}

/// Like [`visitor`], but each zone on Workers counts as one visitor. `CF-Worker` is trusted only from
/// Workers' own address.
#[doc(hidden)]
pub fn visitor_or_zone(address: &str, cf_worker: Option<&str>) -> String {
    match cf_worker {
        Some(zone) if address.parse() == Ok(WORKERS_ADDRESS) => format!("zone {zone}"),
        _ => visitor(address),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::store::MemoryStore;
    use crate::testing::company;

    #[test]
    fn the_default_limits_take_a_call_by_each_of_100_000_users_and_are_still_limits() {
        let company = company();
        let limits = &company.config.rate_limits;
        let limit = (limits.device_requests_per_client)
            .min(limits.requests_per_client)
            .min(limits.signed_out_posts_per_visitor);
        let count = Count::new(&company, "calls", &["agent"], limit);
        let mut objects = BTreeMap::<String, MemoryStore>::new();
        let mut allowed = 0;
        for call in 0..u64::from(limit) + 100 {
            let part = count.clone().spread(&company, call);
            let store = objects.entry(part.key.clone()).or_default();
            allowed +=
                u32::from(part.allows(&mut Tx::new(&company, store, Instant(0), "")).unwrap());
        }
        assert_eq!(allowed, limit);
        assert!(allowed > 100_000 && objects.len() >= 10);
    }
}
