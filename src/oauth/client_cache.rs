//! The stored copy of an agent's metadata and keys, and when to fetch them again.

use serde::{Deserialize, Serialize};

use super::client::Client;
use crate::clock::{HOUR, Instant, MINUTE};
use crate::company::Company;
use crate::error::Result;
use crate::guard::Count;
use crate::store::{Record, Tx, UseCase};

/// How long an isolate uses a copy that it has read.
pub(super) const REMEMBERED_SECONDS: u64 = 30;
/// With an isolate's time added, a withdrawn key works for five minutes at most.
const FRESH_SECONDS: u64 = 5 * MINUTE - REMEMBERED_SECONDS;
/// This many requests for consent in ten minutes each fetch the documents. Further ones share fetches.
const FETCHES_FOR_CONSENT: u32 = 10;
const REFETCH_GAP_SECONDS: u64 = MINUTE;
/// New copies are stored only up to this size, since anyone can cause one. Half of the object stays
/// free for the records of known agents' calls.
const NEW_COPIES_UP_TO_BYTES: u64 = 128 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
struct Copy {
    client: Client,
    fetched_at: Instant,
    next_refetch: Instant,
    /// The end of the last delegation that a customer has given this agent.
    #[serde(default)]
    approved_until: Option<Instant>,
}

impl Record for Copy {
    const KIND: &'static str = "client";
}

pub fn key(company: &Company, client_id: &str) -> String {
    company.secrets.sealer.hash("client", &[client_id])
}

#[derive(Serialize, Deserialize)]
pub struct LookUpClient {
    pub client_id: String,
    /// No stored key made the signature at hand, so the agent may have rotated its keys.
    pub key_missed: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Lookup {
    Unknown,
    Use(Client),
    /// Fetch again, and use this copy if that fails.
    Refetch(Client),
}

impl UseCase for LookUpClient {
    type Output = Lookup;

    fn run(self, tx: &mut Tx) -> Result<Lookup> {
        let key = key(tx.company, &self.client_id);
        let Some((mut copy, until)) = tx.get_expiring::<Copy>(&key)? else {
            return Ok(Lookup::Unknown);
        };
        let is_stale = tx.now >= copy.fetched_at.plus_seconds(FRESH_SECONDS);
        if !(is_stale || self.key_missed) || tx.now < copy.next_refetch {
            return Ok(Lookup::Use(copy.client));
        }
        copy.next_refetch = tx.now.plus_seconds(REFETCH_GAP_SECONDS);
        tx.put_expiring(&key, &copy, until)?;
        Ok(Lookup::Refetch(copy.client))
    }
}

/// Decides whether a first call or a request for consent by this `client_id` fetches its documents.
#[doc(hidden)]
pub struct PlanFetch(pub String);

#[doc(hidden)]
pub enum FetchPlan {
    /// Fetch an unknown agent's documents. Nothing is authenticated yet, so these fetches are limited
    /// per visitor.
    FetchUnknown,
    /// Fetch the documents, and fall back on the stored copy while that is fresh.
    Fetch {
        fallback: Option<Client>,
    },
    Use(Client),
}

impl UseCase for PlanFetch {
    type Output = FetchPlan;

    fn run(self, tx: &mut Tx) -> Result<FetchPlan> {
        let Some((copy, _)) = tx.get_expiring::<Copy>(&key(tx.company, &self.0))? else {
            return Ok(FetchPlan::FetchUnknown);
        };
        let age = copy.fetched_at.seconds_until(tx.now);
        let fetches =
            Count::new(tx.company, "fetches for consent", &[&self.0], FETCHES_FOR_CONSENT);
        if age < REFETCH_GAP_SECONDS && !fetches.allows(tx)? {
            return Ok(FetchPlan::Use(copy.client));
        }
        Ok(FetchPlan::Fetch { fallback: (age < FRESH_SECONDS).then_some(copy.client) })
    }
}

/// Stores what was just fetched.
#[derive(Serialize, Deserialize)]
pub struct StoreClient(pub Client);

impl UseCase for StoreClient {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let key = key(tx.company, &self.0.id);
        let (next_refetch, approved_until, until) = match tx.get_expiring::<Copy>(&key)? {
            Some((old, until)) => (old.next_refetch, old.approved_until, until),
            None => {
                tx.require_smaller_than(NEW_COPIES_UP_TO_BYTES)?;
                (tx.now, None, tx.now)
            }
        };
        let copy = Copy { client: self.0, fetched_at: tx.now, next_refetch, approved_until };
        tx.put_expiring(&key, &copy, until.max(tx.now.plus_seconds(HOUR)))
    }
}

/// Keeps the copy while a delegation lasts: an agent's server being down must not block a revocation.
#[derive(Serialize, Deserialize)]
pub struct KeepClient {
    pub client_id: String,
    pub until: Instant,
}

impl UseCase for KeepClient {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let key = key(tx.company, &self.client_id);
        match tx.get_expiring::<Copy>(&key)? {
            Some((copy, until)) if copy.approved_until < Some(self.until) => {
                let copy = Copy { approved_until: Some(self.until), ..copy };
                tx.put_expiring(&key, &copy, until.max(self.until))
            }
            _ => Ok(()),
        }
    }
}

/// The output is true unless a customer has given this `client_id` a delegation that has yet to run out.
#[derive(Serialize, Deserialize)]
pub struct IsNewClient(pub String);

impl UseCase for IsNewClient {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        let copy = tx.get_expiring::<Copy>(&key(tx.company, &self.0))?;
        Ok(copy.and_then(|(copy, _)| copy.approved_until) <= Some(tx.now))
    }
}
