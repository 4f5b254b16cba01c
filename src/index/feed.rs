//! Sending an object's marks to the index, until it has acknowledged them.

use serde::{Deserialize, Serialize};

use super::row::{Indexed, Row};
use crate::audit::StoredEntry;
use crate::backend::events::Event;
use crate::clock::{Instant, MINUTE};
use crate::error::Result;
use crate::operation::record::Operation;
use crate::outbox::entry::Entry;
use crate::relationship::record::Relationship;
use crate::retry::after_failures;
use crate::store::marks::{Backfill, Feed, Mark};
use crate::store::{Record, Tx, UseCase};

const ROWS_PER_UPDATE: usize = 200;
const MAX_DELAY_SECONDS: u64 = 5 * MINUTE;

/// What the feed does with one kind of record.
struct Kind {
    name: &'static str,
    row: fn(&Tx, &str) -> Result<Option<Row>>,
    /// Marks the records after a key, and gives the key to go on after.
    mark_some: fn(&mut Tx, Option<&str>) -> Result<Option<String>>,
    has_any: fn(&Tx) -> Result<bool>,
}

const fn kind<R: Indexed>() -> Kind {
    Kind {
        name: R::KIND,
        row: |tx, key| tx.get::<R>(key)?.map(|record| record.row(&tx.company.config)).transpose(),
        mark_some: |tx, after| {
            let batch = tx.batch::<R>(after, ROWS_PER_UPDATE)?;
            batch.records.iter().try_for_each(|(key, _)| tx.mark::<R>(key))?;
            Ok(batch.next)
        },
        has_any: |tx| tx.has_any::<R>(""),
    }
}

/// A stored backfill names its kind by position.
const KINDS: [Kind; 5] = [
    kind::<Relationship>(),
    kind::<Entry>(),
    kind::<Operation>(),
    kind::<Event>(),
    kind::<StoredEntry>(),
];

fn row_at(tx: &Tx, path: &str) -> Result<Option<Row>> {
    let (name, key) = path.split_once('/').unwrap_or_default();
    KINDS.iter().find(|kind| kind.name == name).map_or(Ok(None), |kind| (kind.row)(tx, key))
}

fn has_indexed_records(tx: &Tx) -> Result<bool> {
    KINDS.iter().try_fold(false, |found, kind| Ok(found || (kind.has_any)(tx)?))
}

#[derive(Serialize, Deserialize)]
pub struct Update {
    pub shard: u32,
    pub sender: String,
    pub version: u64,
    /// Whether to drop the sender's rows first. Its audit entries stay.
    pub clears: bool,
    /// When the oldest of these changes was made.
    pub changed_at: Instant,
    /// The row of each record, by its kind and key. It is `None` for a record that was deleted.
    pub rows: Vec<(String, Option<Row>)>,
}

/// The output is the next update, if the index lacks anything. A timer repeats it until [`FinishUpdate`].
pub struct BeginUpdate;

impl UseCase for BeginUpdate {
    type Output = Option<Update>;

    fn run(self, tx: &mut Tx) -> Result<Option<Update>> {
        let Some(mut feed) = Feed::find(tx)?.filter(|feed| feed.due.is_some()) else {
            return Ok(None);
        };
        feed.backfill = feed.backfill.map(|from| backfill(tx, from)).transpose()?.flatten();
        let marks = tx.batch::<Mark>(None, ROWS_PER_UPDATE)?.records;
        feed.version += 1;
        feed.attempts += 1;
        let update = Update {
            shard: feed.shard,
            sender: feed.sender.clone(),
            version: feed.version,
            clears: feed.must_clear,
            changed_at: marks.iter().map(|(_, Mark(at))| *at).min().unwrap_or(tx.now),
            rows: marks
                .into_iter()
                .map(|(path, _)| Ok((path.clone(), row_at(tx, &path)?)))
                .collect::<Result<_>>()?,
        };
        let again = after_failures(tx, feed.attempts + 1, MAX_DELAY_SECONDS);
        feed.save(tx, Some(again))?;
        Ok(Some(update))
    }
}

/// Marks more of the records that are older than the feed. Gives `None` once all are marked.
fn backfill(tx: &mut Tx, mut from: Backfill) -> Result<Option<Backfill>> {
    while let Some(kind) = KINDS.get(from.kind) {
        from.after = (kind.mark_some)(tx, from.after.as_deref())?;
        if from.after.is_some() {
            return Ok(Some(from));
        }
        from.kind += 1;
    }
    Ok(None)
}

/// The index has this update.
pub struct FinishUpdate(pub Update);

impl UseCase for FinishUpdate {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let Update { sender, version, rows, .. } = self.0;
        // Once a later update has begun, only its own acknowledgement says what the index holds.
        let is_latest = |feed: &Feed| feed.sender == sender && feed.version == version;
        let Some(feed) = Feed::find(tx)?.filter(is_latest) else { return Ok(()) };
        let is_full = rows.len() == ROWS_PER_UPDATE;
        for (path, sent) in rows {
            if row_at(tx, &path)? != sent {
                continue;
            }
            tx.delete::<Mark>(&path)?;
            if let Some((StoredEntry::KIND, key)) = path.split_once('/') {
                tx.delete_unmarked::<StoredEntry>(key)?;
            }
        }
        let feed = Feed { attempts: 0, must_clear: false, ..feed };
        if is_full || feed.backfill.is_some() {
            feed.save(tx, Some(tx.now))
        } else if tx.has_any::<Mark>("")? {
            feed.send_soon(tx)
        } else if has_indexed_records(tx)? {
            feed.save(tx, None)
        } else {
            feed.end(tx)
        }
    }
}

/// Starts the feed of an object whose records an earlier release stored.
pub struct JoinIndex;

impl UseCase for JoinIndex {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        if Feed::find(tx)?.is_some() || !has_indexed_records(tx)? {
            return Ok(());
        }
        Feed::find_or_start(tx)?.send_soon(tx)
    }
}

/// Has the index drop this object's rows and take them all again.
#[derive(Serialize, Deserialize)]
pub struct Reindex;

impl UseCase for Reindex {
    /// Whether the object has anything to index.
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        if !has_indexed_records(tx)? {
            return Ok(false);
        }
        Feed::find_or_start(tx)?.start_over(tx)?;
        Ok(true)
    }
}

impl Feed {
    fn start_over(self, tx: &mut Tx) -> Result<()> {
        // The new version keeps an update that is under way from being taken for this one.
        let version = self.version + 1;
        Self { version, must_clear: true, backfill: Some(Backfill::default()), ..self }
            .save(tx, Some(tx.now))
    }
}

/// What outlives an erasure in the customer's object, until the index has heard of it.
pub(crate) struct Surviving {
    feed: Option<Feed>,
    unsent_entries: Vec<(String, StoredEntry)>,
}

impl Surviving {
    pub fn collect(tx: &mut Tx) -> Result<Self> {
        let mut unsent_entries = Vec::new();
        tx.for_each(|_, key, entry: StoredEntry| {
            unsent_entries.push((key.into(), entry.without_customer()));
            Ok(())
        })?;
        Ok(Self { feed: Feed::find(tx)?, unsent_entries })
    }

    pub fn restore(self, tx: &mut Tx) -> Result<()> {
        if let Some(feed) = self.feed {
            feed.start_over(tx)?;
        }
        self.unsent_entries.iter().try_for_each(|(key, entry)| tx.put(key, entry))
    }
}
