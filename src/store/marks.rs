//! A change to an indexed record leaves a mark in the same transaction. `index::feed` sends the marks.

use serde::{Deserialize, Serialize};

use super::{Job, Record, Tx, path};
use crate::clock::Instant;
use crate::error::Result;

/// Changes that come within this time travel to the index together.
const MERGE_SECONDS: u64 = 2;

/// The object has one feed.
const KEY: &str = "";

/// When the record was first changed. Its key is that record's kind, a slash and that record's key.
#[derive(Serialize, Deserialize)]
pub(crate) struct Mark(pub Instant);

impl Record for Mark {
    const KIND: &'static str = "mark";
}

/// This object's line to the index. It lasts while the object has a mark or an indexed record.
#[derive(Serialize, Deserialize)]
pub(crate) struct Feed {
    /// The object's name in the index. It is random, and says nothing of the customer.
    pub sender: String,
    pub shard: u32,
    /// Counts the updates. The index takes none that is older than one it has.
    pub version: u64,
    /// How many updates in a row were not acknowledged.
    pub attempts: usize,
    pub due: Option<Instant>,
    /// Whether the index must first drop every row that it has from this object.
    pub must_clear: bool,
    /// How far the marking of older records has got, until all are marked.
    pub backfill: Option<Backfill>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Backfill {
    pub kind: usize,
    pub after: Option<String>,
}

impl Record for Feed {
    const KIND: &'static str = "feed";
}

impl Feed {
    pub fn find(tx: &Tx) -> Result<Option<Self>> {
        tx.get(KEY)
    }

    pub fn find_or_start(tx: &mut Tx) -> Result<Self> {
        if let Some(feed) = Self::find(tx)? {
            return Ok(feed);
        }
        Ok(Self {
            sender: tx.random(),
            shard: tx.random_below(tx.company.config.index.shards.into()) as u32,
            version: 0,
            attempts: 0,
            due: None,
            must_clear: false,
            backfill: Some(Backfill::default()),
        })
    }

    pub fn save(mut self, tx: &mut Tx, due: Option<Instant>) -> Result<()> {
        tx.reschedule(Job::Index, &mut self.due, due)?;
        tx.put(KEY, &self)
    }

    pub fn send_soon(self, tx: &mut Tx) -> Result<()> {
        self.save(tx, Some(tx.now.plus_seconds(MERGE_SECONDS)))
    }

    pub fn end(mut self, tx: &mut Tx) -> Result<()> {
        tx.reschedule(Job::Index, &mut self.due, None)?;
        tx.delete::<Self>(KEY)
    }
}

impl Tx<'_> {
    pub(crate) fn mark<R: Record>(&mut self, key: &str) -> Result<()> {
        if !R::IS_INDEXED || self.context.is_none() || self.get::<Mark>(&path::<R>(key))?.is_some()
        {
            return Ok(());
        }
        self.put(&path::<R>(key), &Mark(self.now))?;
        match Feed::find_or_start(self)? {
            feed if feed.due.is_none() => feed.send_soon(self),
            _ => Ok(()),
        }
    }

    /// Deletes a record whose row is to stay in the index.
    pub(crate) fn delete_unmarked<R: Record>(&mut self, key: &str) -> Result<()> {
        self.store.delete(&path::<R>(key))
    }
}
