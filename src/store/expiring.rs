//! Records that delete themselves. Callers without credentials can cause them, so they are capped.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::{Job, Record, Tx, decode, path};
use crate::clock::{Instant, MINUTE};
use crate::error::{Code, Error, Result};

/// An object of this size takes no new expiring record until some have gone.
const MAX_OBJECT_BYTES: u64 = 256 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
pub(crate) struct Expiring<T> {
    until: Instant,
    pub value: T,
}

impl<R: Record> Record for Expiring<R> {
    const KIND: &'static str = R::KIND;
}

/// Rounds up to a minute's boundary, so that one wake-up deletes many records.
fn deletion_time(until: Instant) -> Instant {
    Instant::from_seconds((until.seconds() / MINUTE + 1) * MINUTE)
}

impl Tx<'_> {
    /// Gives the record and its expiry, unless it has expired.
    pub fn get_expiring<R: Record>(&self, key: &str) -> Result<Option<(R, Instant)>> {
        let stored: Option<Expiring<R>> =
            self.store.get(&path::<R>(key))?.as_deref().map(decode).transpose()?;
        Ok(stored
            .filter(|stored| stored.until > self.now)
            .map(|stored| (stored.value, stored.until)))
    }

    pub fn put_expiring<R: Record>(&mut self, key: &str, value: &R, until: Instant) -> Result<()> {
        self.put_expiring_below(MAX_OBJECT_BYTES, key, value, until)
    }

    /// Stores an expiring record even in a full object, which must never refuse a revocation or an
    /// erasure.
    pub(crate) fn put_expiring_even_if_full<R: Record>(
        &mut self,
        key: &str,
        value: &R,
        until: Instant,
    ) -> Result<()> {
        self.put_expiring_below(u64::MAX, key, value, until)
    }

    fn put_expiring_below<R: Record>(
        &mut self,
        max_object_bytes: u64,
        key: &str,
        value: &R,
        until: Instant,
    ) -> Result<()> {
        let path = path::<R>(key);
        if self.store.get(&path)?.is_none() {
            self.require_smaller_than(max_object_bytes)?;
            self.schedule(Job::Forget(path.clone()), deletion_time(until))?;
        }
        self.store.put(
            &path,
            &serde_json::to_string(&Expiring { until, value }).map_err(Error::internal)?,
        )
    }

    /// Deletes a record early, with its timer. `until` is the expiry that it was first stored with.
    pub(crate) fn delete_expiring<R: Record>(&mut self, key: &str, until: Instant) -> Result<()> {
        self.unschedule(Job::Forget(path::<R>(key)), deletion_time(until))?;
        self.delete::<R>(key)
    }

    pub(crate) fn require_smaller_than(&self, bytes: u64) -> Result<()> {
        if self.store.size_in_bytes()? < bytes {
            return Ok(());
        }
        Err(Code::RateLimited.because("the server is holding too much").retry_after(MINUTE))
    }

    /// Deletes the record, or waits longer if its end has moved.
    pub(crate) fn forget(&mut self, path: String) -> Result<()> {
        match self.store.get(&path)?.as_deref().map(decode::<Expiring<IgnoredAny>>).transpose()? {
            Some(stored) if stored.until > self.now => {
                self.schedule(Job::Forget(path), stored.until)
            }
            _ => self.store.delete(&path),
        }
    }
}
