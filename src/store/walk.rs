//! Going through every record of a kind in the order of their keys, a batch at a time.

use super::{Job, KEY_END, Order, Record, Timer, Tx, decode, path};
use crate::error::Result;

/// How many records are in memory at once.
pub(crate) const BATCH: usize = 200;

pub(crate) struct Batch<R> {
    /// The records, each with its key.
    pub records: Vec<(String, R)>,
    /// The key to go on after, unless these were the last.
    pub next: Option<String>,
}

/// The first text that sorts after `key`, since no key has a control character.
pub(super) fn just_after(key: &str) -> String {
    format!("{key}\u{1}")
}

impl Tx<'_> {
    pub(crate) fn batch<R: Record>(&self, after: Option<&str>, limit: usize) -> Result<Batch<R>> {
        let kind = path::<R>("");
        let start = path::<R>(&after.map(just_after).unwrap_or_default());
        let rows = self.store.scan(&start..&format!("{kind}{KEY_END}"), Order::Ascending, limit)?;
        let records = rows.iter().map(|(path, json)| {
            Ok((path.strip_prefix(&kind).unwrap_or_default().to_owned(), decode(json)?))
        });
        let records: Vec<(String, R)> = records.collect::<Result<_>>()?;
        let next = records.last().filter(|_| records.len() == limit).map(|(key, _)| key.clone());
        Ok(Batch { records, next })
    }

    /// The first records whose key starts with `prefix`, in the order of their keys.
    pub(crate) fn first<R: Record>(&self, prefix: &str, limit: usize) -> Result<Vec<R>> {
        let start = path::<R>(prefix);
        let rows =
            self.store.scan(&start..&format!("{start}{KEY_END}"), Order::Ascending, limit)?;
        rows.iter().map(|(_, json)| decode(json)).collect()
    }

    pub(crate) fn for_each<R: Record>(
        &mut self,
        mut visit: impl FnMut(&mut Self, &str, R) -> Result<()>,
    ) -> Result<()> {
        let mut after = None;
        loop {
            let Batch { records, next } = self.batch(after.as_deref(), BATCH)?;
            records.into_iter().try_for_each(|(key, record)| visit(self, &key, record))?;
            if next.is_none() {
                return Ok(());
            }
            after = next;
        }
    }

    pub(crate) fn has_any<R: Record>(&self, prefix: &str) -> Result<bool> {
        let start = path::<R>(prefix);
        Ok(!self.store.scan(&start..&format!("{start}{KEY_END}"), Order::Ascending, 1)?.is_empty())
    }

    /// Deletes every record and timer, whatever its kind, except the expiring records of kind `R`.
    pub(crate) fn delete_all_but<R: Record>(&mut self) -> Result<()> {
        let (spared, timers, end) = (path::<R>(""), path::<Timer>(""), KEY_END.to_string());
        let mut start = String::new();
        loop {
            let rows = self.store.scan(&start..&end, Order::Ascending, BATCH)?;
            let Some((last, _)) = rows.last() else { return Ok(()) };
            start = just_after(last);
            for (path, json) in &rows {
                // A timer that cannot be read is deleted with the rest.
                let timer = path.starts_with(&timers).then(|| decode::<Timer>(json).ok()).flatten();
                let owner = match &timer {
                    Some(Timer { job: Job::Forget(owner), .. }) => owner,
                    _ => path,
                };
                if !owner.starts_with(&spared) {
                    self.store.delete(path)?;
                }
            }
        }
    }
}
