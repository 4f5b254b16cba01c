//! What version 0.1 published in `store` for a host that held a transaction in memory across an await.

#![allow(deprecated)]

use std::ops::Range;

use crate::error::Result;
use crate::store::{Order, Store};

/// Each key once, with its new value, or `None` if it is deleted. Few enough to search one by one.
#[deprecated = "run each use case in its own transaction on the real store"]
pub type Writes = Vec<(String, Option<String>)>;

/// Reads `stored` as it will be with `writes`.
#[deprecated = "run each use case in its own transaction on the real store"]
pub struct Buffered<'a> {
    pub stored: &'a dyn Store,
    pub writes: &'a mut Writes,
}

impl Buffered<'_> {
    fn write(&mut self, key: &str, value: Option<String>) -> Result<()> {
        self.writes.retain(|(written, _)| written != key);
        self.writes.push((key.into(), value));
        Ok(())
    }
}

impl Store for Buffered<'_> {
    fn get(&self, key: &str) -> Result<Option<String>> {
        let written = self.writes.iter().find(|(written, _)| written == key);
        written.map_or_else(|| self.stored.get(key), |(_, value)| Ok(value.clone()))
    }

    fn put(&mut self, key: &str, value: &str) -> Result<()> {
        self.write(key, Some(value.into()))
    }

    fn delete(&mut self, key: &str) -> Result<()> {
        self.write(key, None)
    }

    fn scan(&self, keys: Range<&str>, order: Order, limit: usize) -> Result<Vec<(String, String)>> {
        // Each write can take one stored row away.
        let mut rows = self.stored.scan(keys.clone(), order, limit + self.writes.len())?;
        for (key, value) in self.writes.iter().filter(|(key, _)| keys.contains(&key.as_str())) {
            rows.retain(|(stored, _)| stored != key);
            if let Some(value) = value {
                let place =
                    rows.partition_point(|(it, _)| (it < key) == (order == Order::Ascending));
                rows.insert(place, (key.clone(), value.clone()));
            }
        }
        rows.truncate(limit);
        Ok(rows)
    }

    fn size_in_bytes(&self) -> Result<u64> {
        self.stored.size_in_bytes()
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::store::MemoryStore;

    fn apply(store: &mut dyn Store, writes: &Writes) {
        for (key, value) in writes {
            match value {
                Some(value) => store.put(key, value).unwrap(),
                None => store.delete(key).unwrap(),
            }
        }
    }

    fn writes() -> impl Strategy<Value = Writes> {
        vec(("[a-h]", proptest::option::of("[0-9]{3}")), 0..12)
    }

    proptest! {
        #[test]
        fn it_reads_as_if_the_writes_were_stored(old in writes(), new in writes(), limit in 1..6usize) {
            let (mut stored, mut writes) = (MemoryStore::default(), Writes::new());
            apply(&mut stored, &old);
            let mut direct = stored.clone();
            apply(&mut direct, &new);
            let mut buffered = Buffered { stored: &stored, writes: &mut writes };
            apply(&mut buffered, &new);

            prop_assert_eq!(buffered.get("c").unwrap(), direct.get("c").unwrap());
            for order in [Order::Ascending, Order::Descending] {
                let scan = |store: &dyn Store| store.scan("b".."h", order, limit).unwrap();
                prop_assert_eq!(scan(&buffered), scan(&direct));
            }
        }
    }
}
