//! A store in memory, for running the rules natively.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Order, Store};
use crate::error::Result;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemoryStore {
    records: BTreeMap<String, String>,
    /// Each key written in the open transaction, with what it held before.
    undo: Vec<(String, Option<String>)>,
}

impl MemoryStore {
    /// Keeps the writes only if `body` succeeds.
    pub fn transaction<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = body(self);
        let undo = std::mem::take(&mut self.undo);
        if result.is_err() {
            for (key, old) in undo.into_iter().rev() {
                match old {
                    Some(value) => self.records.insert(key, value),
                    None => self.records.remove(&key),
                };
            }
        }
        result
    }
}

impl Store for MemoryStore {
    fn get(&self, key: &str) -> Result<Option<String>> {
        Ok(self.records.get(key).cloned())
    }

    fn put(&mut self, key: &str, value: &str) -> Result<()> {
        self.undo.push((key.into(), self.records.insert(key.into(), value.into())));
        Ok(())
    }

    fn delete(&mut self, key: &str) -> Result<()> {
        self.undo.push((key.into(), self.records.remove(key)));
        Ok(())
    }

    fn scan(&self, keys: Range<&str>, order: Order, limit: usize) -> Result<Vec<(String, String)>> {
        let rows = self.records.range(keys.start.to_owned()..keys.end.max(keys.start).to_owned());
        let rows = rows.map(|(key, value)| (key.clone(), value.clone()));
        Ok(match order {
            Order::Ascending => rows.take(limit).collect(),
            Order::Descending => rows.rev().take(limit).collect(),
        })
    }

    fn size_in_bytes(&self) -> Result<u64> {
        Ok(self.records.iter().map(|(key, value)| (key.len() + value.len()) as u64).sum())
    }
}
