//! Which items may start now. Each inbox host has a queue and a ceiling, and one that fails gets a single
//! item at a time, further and further apart.
//!
//! An item's host is unknown until its customer is asked. So a new item goes out with a permit for the
//! host that was seen last, or with none, and comes back to the right queue if that was wrong.

use serde::{Deserialize, Serialize};

use super::item::{Health, HostKey, Report, SendItem};
use super::record::{Batch, Item, ItemKey, Outcome, Progress};
use crate::clock::{HOUR, Instant, MINUTE};
use crate::config::Batches;
use crate::error::Result;
use crate::outbox::initiate::Initiate;
use crate::retry::after_failures;
use crate::store::{Job, Record, Tx, UseCase};

/// Long enough for a quote, after which the item is admitted.
const ADMIT_WITHIN_SECONDS: u64 = 20;
/// A call that has not reported by then is made again.
const LEASE_SECONDS: u64 = ADMIT_WITHIN_SECONDS + 15;
const MAX_DELAY_SECONDS: u64 = 5 * MINUTE;
const GIVE_UP_SECONDS: u64 = HOUR;
const PAUSE_RECHECK_SECONDS: u64 = 5;
/// Calls without a permit, which only find an item's host.
const MAX_OPEN_UNPERMITTED: usize = 32;
const MAX_OPEN: usize = Batches::MAX_OPEN as usize;

/// An item that waits, in the queue of its host or of those whose host is unknown.
#[derive(Serialize, Deserialize)]
pub(super) struct Queued {
    host: Option<HostKey>,
    pub item: ItemKey,
}

impl Record for Queued {
    const KIND: &'static str = "batch_queue";
}

impl Queued {
    fn key(host: Option<&HostKey>, item: &str) -> String {
        format!("{}.{item}", host.map_or("", String::as_str))
    }

    /// Queues an item whose call started nothing, unless its batch has stopped meanwhile.
    fn add_again(tx: &mut Tx, host: Option<HostKey>, item: &str) -> Result<()> {
        match Batch::load(tx, item)?.stop_reason(tx.now) {
            Some(reason) => Item::refuse(tx, item, reason),
            None => Self::add(tx, host, item),
        }
    }

    pub fn add(tx: &mut Tx, host: Option<HostKey>, item: &str) -> Result<()> {
        if let Some(key) = &host
            && tx.get::<Host>(key)?.is_none()
        {
            tx.put(key, &Host { key: key.clone(), trouble: None })?;
        }
        tx.put(&Self::key(host.as_ref(), item), &Self { host, item: item.into() })
    }

    fn queues(tx: &Tx) -> Result<Vec<Option<HostKey>>> {
        Ok(tx.all::<Host>("")?.into_iter().map(|host| Some(host.key)).chain([None]).collect())
    }

    /// Takes up to `count` items out of a queue.
    fn take(tx: &mut Tx, host: Option<&HostKey>, count: usize) -> Result<Vec<ItemKey>> {
        let taken = tx.first::<Self>(&Self::key(host, ""), count)?;
        taken.iter().try_for_each(|it| tx.delete::<Self>(&Self::key(host, &it.item)))?;
        Ok(taken.into_iter().map(|it| it.item).collect())
    }

    /// Refuses the waiting items of a batch that has stopped.
    pub fn refuse_all(tx: &mut Tx, batch_key: &str, error: &str) -> Result<()> {
        for host in Self::queues(tx)? {
            for Self { item, .. } in tx.all(&Self::key(host.as_ref(), batch_key))? {
                tx.delete::<Self>(&Self::key(host.as_ref(), &item))?;
                Item::refuse(tx, &item, error)?;
            }
        }
        Ok(())
    }
}

/// A call to a customer's object that has not reported.
#[derive(Serialize, Deserialize)]
struct Started {
    item: ItemKey,
    permit: Option<HostKey>,
    not_after: Instant,
    until: Instant,
}

impl Record for Started {
    const KIND: &'static str = "batch_started";
}

/// A host that has a queue, or is failing.
#[derive(Serialize, Deserialize)]
struct Host {
    key: HostKey,
    trouble: Option<Trouble>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Trouble {
    since: Instant,
    failures: usize,
    not_before: Instant,
}

impl Record for Host {
    const KIND: &'static str = "batch_host";
}

/// Stored while any item is pending.
#[derive(Default, Serialize, Deserialize)]
struct Pacer {
    due: Option<Instant>,
    likely_host: Option<HostKey>,
}

impl Record for Pacer {
    const KIND: &'static str = "batch_pacer";
}

impl Pacer {
    fn load(tx: &Tx) -> Result<Self> {
        Ok(tx.get("")?.unwrap_or_default())
    }

    fn save(mut self, tx: &mut Tx, due: Option<Instant>) -> Result<()> {
        tx.reschedule(Job::RunBatches, &mut self.due, due)?;
        if due.is_some() { tx.put("", &self) } else { tx.delete::<Self>("") }
    }
}

pub(super) fn run_now(tx: &mut Tx) -> Result<()> {
    match Pacer::load(tx)? {
        Pacer { due: Some(due), .. } if due <= tx.now => Ok(()),
        pacer => pacer.save(tx, Some(tx.now)),
    }
}

/// The calls of one round, and those that are still open from earlier rounds.
struct Round {
    open: Vec<Started>,
    calls: Vec<SendItem>,
}

impl Round {
    fn room(&self, permit: Option<&HostKey>, ceiling: usize) -> usize {
        let in_use = self.open.iter().filter(|it| it.permit.as_ref() == permit).count();
        ceiling.saturating_sub(in_use).min(MAX_OPEN.saturating_sub(self.open.len()))
    }

    fn room_at(&self, tx: &Tx, host: &Host) -> usize {
        let ceiling = match host.trouble {
            None => tx.company.config.batches.max_open_per_host as usize,
            Some(trouble) => usize::from(tx.now >= trouble.not_before),
        };
        self.room(Some(&host.key), ceiling)
    }

    /// With `not_after` in the past, the call only finds out whether an earlier one had its effect.
    fn call(
        &mut self,
        tx: &mut Tx,
        key: ItemKey,
        permit: Option<HostKey>,
        not_after: Instant,
    ) -> Result<()> {
        let Some(Item { progress: Progress::Pending(body), .. }) = tx.get(&key)? else {
            return tx.delete::<Started>(&key);
        };
        let (batch, sealer) = (Batch::load(tx, &key)?, &tx.company.secrets.sealer);
        let request = Initiate {
            address: sealer.customer_address(&body.target.customer_id),
            relationship_key: None,
            idempotency_key: sealer.hash("batch item", &[&key]),
            body: *body,
            quote: None,
        };
        let started = Started {
            item: key.clone(),
            permit: permit.clone(),
            not_after,
            until: tx.now.plus_seconds(LEASE_SECONDS),
        };
        tx.put(&key, &started)?;
        self.open.push(started);
        self.calls.push(SendItem {
            key,
            batch_id: batch.id,
            request,
            is_dry_run: batch.is_dry_run,
            permit,
            not_after,
        });
        Ok(())
    }

    fn start(
        &mut self,
        tx: &mut Tx,
        queue: Option<&HostKey>,
        permit: Option<&HostKey>,
        count: usize,
    ) -> Result<()> {
        for key in Queued::take(tx, queue, count)? {
            self.call(tx, key, permit.cloned(), tx.now.plus_seconds(ADMIT_WITHIN_SECONDS))?;
        }
        Ok(())
    }

    /// Starts what there is room for, and gives the time at which a failing host is next due.
    fn fill(&mut self, tx: &mut Tx, likely_host: Option<&HostKey>) -> Result<Option<Instant>> {
        let mut next_tries = Vec::new();
        for host in tx.all::<Host>("")? {
            if host.trouble.is_some_and(|it| tx.now >= it.since.plus_seconds(GIVE_UP_SECONDS)) {
                for key in Queued::take(tx, Some(&host.key), MAX_OPEN)? {
                    Item::refuse(tx, &key, "inbox_unavailable")?;
                    next_tries.push(tx.now);
                }
            }
            self.start(tx, Some(&host.key), Some(&host.key), self.room_at(tx, &host))?;
            let next_try = host.trouble.map(|it| it.not_before).filter(|at| *at > tx.now);
            let is_in_use = self.open.iter().any(|it| it.permit.as_ref() == Some(&host.key));
            if next_try.is_none() && !is_in_use && !tx.has_any::<Queued>(&host.key)? {
                tx.delete::<Host>(&host.key)?;
            }
            next_tries.extend(next_try);
        }
        if let Some(key) = likely_host {
            let host = tx.get(key)?.unwrap_or(Host { key: key.clone(), trouble: None });
            self.start(tx, None, Some(key), self.room_at(tx, &host))?;
        }
        self.start(tx, None, None, self.room(None, MAX_OPEN_UNPERMITTED))?;
        Ok(next_tries.into_iter().min())
    }
}

/// Runs when the timer fires. The host makes each call, and gives its report to [`FinishItem`].
pub(crate) fn next_calls(tx: &mut Tx) -> Result<Vec<SendItem>> {
    let pacer = Pacer::load(tx)?;
    let (lost, open): (Vec<_>, _) =
        tx.all::<Started>("")?.into_iter().partition(|it| it.until <= tx.now);
    let mut round = Round { open, calls: Vec::new() };
    for Started { item, until, .. } in lost {
        round.call(tx, item, None, until)?;
    }
    refuse_stopped(tx)?;
    let next_try = match tx.require_running() {
        Ok(()) => round.fill(tx, pacer.likely_host.as_ref())?,
        Err(_) => tx.has_any::<Queued>("")?.then(|| tx.now.plus_seconds(PAUSE_RECHECK_SECONDS)),
    };
    let due = round.open.iter().map(|it| it.until).chain(next_try).min();
    // Items that an erasure has ended take their turn in a queue without a call.
    let is_stalled = due.is_none() && tx.has_any::<Queued>("")?;
    pacer.save(tx, if is_stalled { Some(tx.now) } else { due })?;
    Ok(round.calls)
}

/// Empties the queues of a batch that has stopped, once one of its items is first in a queue.
fn refuse_stopped(tx: &mut Tx) -> Result<()> {
    for host in Queued::queues(tx)? {
        if let Some(Queued { item, .. }) = tx.first(&Queued::key(host.as_ref(), ""), 1)?.pop() {
            let batch = Batch::load(tx, &item)?;
            if let Some(reason) = batch.stop_reason(tx.now) {
                Queued::refuse_all(tx, &batch.key, reason)?;
            }
        }
    }
    Ok(())
}

pub struct FinishItem {
    pub call: SendItem,
    pub report: Report,
}

impl UseCase for FinishItem {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let SendItem { key, permit, not_after, .. } = self.call;
        // A call whose lease ran out has been made again, and only that one's report counts.
        if tx.get::<Started>(&key)?.is_none_or(|it| it.not_after != not_after) {
            return Ok(());
        }
        tx.delete::<Started>(&key)?;
        match self.report {
            Report::Ended(outcome) => Item::end(tx, &key, outcome)?,
            Report::Attempted { outbox_id, health } => {
                Item::end(tx, &key, Outcome::Accepted { outbox_id: Some(outbox_id) })?;
                permit.map_or(Ok(()), |host| note_health(tx, host, health))?;
            }
            Report::NeedsPermit(host) => {
                let pacer = Pacer::load(tx)?;
                tx.put("", &Pacer { likely_host: Some(host.clone()), ..pacer })?;
                Queued::add_again(tx, Some(host), &key)?;
            }
            Report::Later => {
                // The customer's isolate can see a pause for longer than this one does.
                Queued::add_again(tx, None, &key)?;
                return Pacer::load(tx)?.save(tx, Some(tx.now.plus_seconds(1)));
            }
        }
        run_now(tx)
    }
}

fn note_health(tx: &mut Tx, key: HostKey, health: Health) -> Result<()> {
    let earlier = tx.get::<Host>(&key)?.and_then(|host| host.trouble);
    // Calls that were open together report together, and the first failure speaks for them all.
    let is_backing_off = earlier.is_some_and(|it| tx.now < it.not_before);
    let trouble = match health {
        Health::Well if earlier.is_none() || is_backing_off => return Ok(()),
        Health::Well => None,
        Health::Failing { retry_at } => {
            let mut trouble =
                earlier.unwrap_or(Trouble { since: tx.now, failures: 0, not_before: tx.now });
            if !is_backing_off {
                trouble.failures += 1;
                trouble.not_before = after_failures(tx, trouble.failures, MAX_DELAY_SECONDS);
            }
            let asked = retry_at.unwrap_or(tx.now).min(trouble.since.plus_seconds(GIVE_UP_SECONDS));
            Some(Trouble { not_before: trouble.not_before.max(asked), ..trouble })
        }
    };
    tx.put(&key.clone(), &Host { key, trouble })
}
