//! Ended records delete themselves. A Customer object goes through its records at least once a week,
//! and within a day of when the next is due, so a change of the period also applies to old ones.

use crate::backend::events::Event;
use crate::clock::{DAY, Instant};
use crate::config::ActionKind;
use crate::consent::decision::Decision;
use crate::error::Result;
use crate::idempotency::FirstCall;
use crate::lifecycle::sweep::{KEY, Sweep, latest_next_sweep};
use crate::operation::open::Slot;
use crate::operation::record::Operation;
use crate::operation::spending::{CaughtUp, Spending};
use crate::outbox::entry::{Entry, entry_prefix};
use crate::relationship::delegation::Delegation;
use crate::relationship::expiry::Expiry;
use crate::relationship::record::Relationship;
use crate::store::{BATCH, Batch, Record, Tx};

/// The stages of a sweep. A kind of record comes before those that must outlast it. A stored sweep
/// names its stage by position.
const STAGES: [fn(&mut Tx, &mut Sweep) -> Result<()>; 10] = [
    stage::<Event>,
    stage::<Operation>,
    stage::<FirstCall>,
    stage::<Entry>,
    stage::<Relationship>,
    stage::<Delegation>,
    stage::<Decision>,
    stage::<Spending>,
    stage::<CaughtUp>,
    stage::<Slot>,
];

trait Retained: Record {
    /// When the record's retention period starts. It is `None` while the record is in use or another
    /// needs it.
    fn ends_at(&self, tx: &Tx, key: &str) -> Result<Option<Instant>>;

    /// Gives a record that stays what an earlier release did not.
    fn upgrade(self, _: &mut Tx) -> Result<()> {
        Ok(())
    }
}

impl Retained for Event {
    fn ends_at(&self, _: &Tx, _: &str) -> Result<Option<Instant>> {
        Ok(self.abandoned_at())
    }
}

/// An operation is deleted with its proof. One that is not settled stays, and keeps its resource locked
/// (O6).
impl Retained for Operation {
    fn ends_at(&self, tx: &Tx, _: &str) -> Result<Option<Instant>> {
        // An operation that has not been charged is the only record of what it spent (O2).
        let is_needed = self.missing_charge(tx)?.is_some();
        Ok(self.history.ended_at().filter(|_| !is_needed))
    }
}

/// The end of a record that only serves others, and goes in the same sweep as they do.
fn gone_unless(is_needed: bool) -> Option<Instant> {
    (!is_needed).then_some(Instant::from_seconds(0))
}

impl Retained for Spending {
    fn ends_at(&self, tx: &Tx, key: &str) -> Result<Option<Instant>> {
        Ok(gone_unless(tx.has_any::<Delegation>(key)?))
    }
}

impl Retained for CaughtUp {
    fn ends_at(&self, tx: &Tx, _: &str) -> Result<Option<Instant>> {
        Ok(gone_unless(tx.has_any::<Delegation>("")?))
    }
}

impl Retained for Slot {
    fn ends_at(&self, tx: &Tx, _: &str) -> Result<Option<Instant>> {
        Ok(gone_unless(self.is_in_use(tx)?))
    }
}

impl Retained for FirstCall {
    fn ends_at(&self, tx: &Tx, _: &str) -> Result<Option<Instant>> {
        tx.get::<Entry>(&self.made)?.map_or(Ok(None), |entry| entry.ends_at(tx, &self.made))
    }
}

impl Retained for Entry {
    fn ends_at(&self, tx: &Tx, key: &str) -> Result<Option<Instant>> {
        let is_needed = match self.kind() {
            ActionKind::Proposal => tx.has_any::<Operation>(key)?,
            ActionKind::Notice | ActionKind::Question => false,
        };
        Ok(self.finished_by().filter(|_| !is_needed))
    }
}

/// A relationship holds its daily limit's charges itself, so deleting its outbox frees none.
impl Retained for Relationship {
    fn ends_at(&self, tx: &Tx, key: &str) -> Result<Option<Instant>> {
        let end = self.revoked.as_ref().map_or(self.expires_at, |revoked| revoked.at);
        Ok((!tx.has_any::<Entry>(&entry_prefix(key))?).then_some(end))
    }

    fn upgrade(mut self, tx: &mut Tx) -> Result<()> {
        if self.expiry != Expiry::Unwatched {
            return Ok(());
        }
        self.watch_expiry(tx)?;
        tx.put(&self.key, &self)
    }
}

impl Retained for Delegation {
    fn ends_at(&self, tx: &Tx, key: &str) -> Result<Option<Instant>> {
        // A sign-in leads to its conversations, which last until it would have expired.
        let revoked = self.revoked.as_ref().filter(|_| self.granted.scope.is_none());
        let end = revoked.map_or(self.expires_at, |it| it.at.min(self.expires_at));
        Ok((!tx.has_any::<Relationship>(key)?).then_some(end))
    }
}

/// O1: the evidence lasts as long as what it granted.
impl Retained for Decision {
    fn ends_at(&self, tx: &Tx, key: &str) -> Result<Option<Instant>> {
        let is_needed = tx.has_any::<Delegation>(key)? || tx.has_any::<Relationship>(key)?;
        Ok((!is_needed).then_some(self.decided_at))
    }
}

fn stage<R: Retained>(tx: &mut Tx, sweep: &mut Sweep) -> Result<()> {
    let started_at = *sweep.started_at.get_or_insert(tx.now);
    let Batch { records, next } = tx.batch::<R>(sweep.after.as_deref(), BATCH)?;
    for (key, record) in records {
        let end = record.ends_at(tx, &key)?;
        let due = end.map(|end| end.plus_seconds(tx.company.config.retention_seconds));
        if due.is_some_and(|due| due <= started_at) {
            tx.delete::<R>(&key)?;
        } else {
            record.upgrade(tx)?;
            sweep.left_any = true;
            sweep.first_due = sweep.first_due.into_iter().chain(due).min();
        }
    }
    sweep.after = next;
    Ok(())
}

/// Deletes a batch of ended records. After a full batch it sets its timer again, so that other calls
/// get their turn.
pub(crate) fn sweep(tx: &mut Tx) -> Result<()> {
    let mut sweep = tx.get::<Sweep>(KEY)?.unwrap_or_default();
    while let Some(stage) = STAGES.get(sweep.stage) {
        stage(tx, &mut sweep)?;
        if sweep.after.is_some() {
            return sweep.resume_at(tx, tx.now);
        }
        sweep.stage += 1;
    }
    if !sweep.left_any {
        return tx.delete::<Sweep>(KEY);
    }
    let latest = latest_next_sweep(tx);
    let due = sweep.first_due.map_or(latest, |due| due.clamp(tx.now.plus_seconds(DAY), latest));
    Sweep::default().resume_at(tx, due)
}
