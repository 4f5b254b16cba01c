//! What a call reads must follow from what it does, not from how much the customer has.

use std::cell::Cell;
use std::ops::Range;

use serde_json::json;

use crate::clock::DAY;
use crate::error::Result;
use crate::lifecycle::revoke::{RevokeAllRelationships, RevokeRelationship};
use crate::outbox::entry::ListEntries;
use crate::overview::read::ReadConnections;
use crate::relationship::revocation::Revoker;
use crate::store::{MemoryStore, Order, PageRequest, Store, Tx, UseCase};
use crate::testing::{NOTICE, PROPOSAL, QUESTION};
use crate::tests::world::{World, http};

struct CountingStore<'a> {
    store: &'a mut MemoryStore,
    rows_read: Cell<usize>,
}

impl Store for CountingStore<'_> {
    fn get(&self, key: &str) -> Result<Option<String>> {
        self.rows_read.update(|count| count + 1);
        self.store.get(key)
    }

    fn put(&mut self, key: &str, value: &str) -> Result<()> {
        self.store.put(key, value)
    }

    fn delete(&mut self, key: &str) -> Result<()> {
        self.store.delete(key)
    }

    fn scan(&self, keys: Range<&str>, order: Order, limit: usize) -> Result<Vec<(String, String)>> {
        let rows = self.store.scan(keys, order, limit)?;
        self.rows_read.update(|count| count + rows.len());
        Ok(rows)
    }

    fn size_in_bytes(&self) -> Result<u64> {
        Ok(0)
    }
}

fn rows_read_by(world: &mut World, use_case: impl UseCase) -> usize {
    let counted = world.store.transaction(|store| {
        let mut counting = CountingStore { store, rows_read: Cell::new(0) };
        use_case.run(&mut Tx::new(&world.company, &mut counting, world.now, "counted"))?;
        Ok(counting.rows_read.get())
    });
    counted.unwrap()
}

fn deliver(world: &mut World, relationship: &str, members: serde_json::Value) -> String {
    let (key, attempt) = world.initiate(relationship, members).unwrap();
    let post = world.begin(attempt).unwrap();
    world.finish(post, http(202, json!({})));
    key
}

fn world_with_a_high_ceiling() -> World {
    let mut world = World::new();
    world.company.config.ceilings.max_per_day = 1000;
    world
}

#[test]
fn revoking_reads_what_is_under_way_and_not_what_has_ended() {
    let mut world = world_with_a_high_ceiling();
    let key = world.relate(&[NOTICE, QUESTION], 1000, DAY);
    let question = deliver(&mut world, &key, json!({"action": QUESTION}));
    for _ in 0..300 {
        deliver(&mut world, &key, json!({"action": NOTICE}));
    }
    let rows =
        rows_read_by(&mut world, RevokeRelationship { key, by: Revoker::Person, party: None });
    assert!(rows < 20, "{rows} rows");
    assert_eq!(world.entry(&question)["question"]["state"], "revoked");
}

#[test]
fn the_overview_and_revoking_all_read_each_relationship_a_few_times() {
    let mut world = World::new();
    let count = 100;
    for _ in 0..count {
        let key = world.relate(&[QUESTION, PROPOSAL], 3, DAY);
        deliver(&mut world, &key, json!({"action": QUESTION}));
        world.propose(&key, "2027-02-01").unwrap();
    }
    let overview = rows_read_by(&mut world, ReadConnections);
    let revoking = rows_read_by(&mut world, RevokeAllRelationships(PageRequest::default()));
    assert!(overview.max(revoking) < 20 * count, "{overview} and {revoking} rows");
}

#[test]
fn a_page_of_large_records_ends_early_and_the_next_goes_on() {
    let mut world = world_with_a_high_ceiling();
    let relationship_key = world.relate(&[NOTICE], 1000, DAY);
    let members = json!({"action": NOTICE, "metadata": {"note": "x".repeat(4000)}});
    for _ in 0..300 {
        deliver(&mut world, &relationship_key, members.clone());
    }
    let mut read = |cursor: Option<&str>| {
        let page = PageRequest::parse(Some("500"), cursor).unwrap();
        world.run(ListEntries { relationship_key: relationship_key.clone(), page }).unwrap()
    };
    let first = read(None);
    let second = read(first["next"].as_str());
    let lengths = [&first, &second].map(|page| page["outbox"].as_array().unwrap().len());
    assert_eq!((lengths[0] + lengths[1], &second["next"]), (300, &json!(null)));
}
