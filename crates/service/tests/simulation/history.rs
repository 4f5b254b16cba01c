//! One history: a quiet start, a storm of moves that overlap, a calm, and the judgement.

use serde_json::Value;

use crate::company::CUSTOMER;
use crate::platform::{DAY, HOUR, MINUTE, SECOND};
use crate::world::World;
use crate::{Tally, model};

const MAX_MOVES: usize = 40;
/// Less than the three days for which an event is retried.
const MAX_STORM: u64 = 2 * DAY;
/// Longer than any question or proposal of a history stays open.
const CALM: u64 = 2 * DAY;

/// What the API shows once nothing is under way.
pub struct AtRest {
    /// The customer's export.
    pub records: Vec<Value>,
    /// Each list across customers, with the type of its records in an export.
    pub lists: Vec<(&'static str, Vec<Value>)>,
    pub audit: Vec<Value>,
    /// Each batch with its items.
    pub batches: Vec<(Value, Vec<Value>)>,
}

pub fn play(seed: u64, is_traced: bool) -> Tally {
    let world = World::new(seed, is_traced);
    let (platform, dice) = (&world.platform, world.dice());
    let last_moment = world.now() + MAX_STORM;
    world.start(async |world| _ = world.connect().await);
    world.wait(5 * SECOND);

    platform.storm.set(dice.pick(&[0, 1, 1, 2, 4]));
    for _ in 0..=dice.below(MAX_MOVES) {
        world.start(async |world| _ = world.make_a_move().await);
        world.pause(last_moment);
    }
    world.wait(MINUTE);

    // Nobody calls any more, so whatever is unfinished must end by the alarms alone.
    platform.storm.set(0);
    world.wait(CALM);
    world.wait_for_a_quiet_minute();
    assert!(platform.executor.is_idle(), "a task never ended");
    world.start(async |world| {
        // Taken before the export, since a read also ends what is overdue.
        let events = world.seen().events.values().cloned().collect();
        let rest = world.read_everything().await;
        model::judge(&mut world.seen(), &world.platform, events, rest);
    });
    world.wait(MINUTE);
    assert!(platform.executor.is_idle(), "the export never ended");
    if dice.one_in(4) {
        world.outlast_retention();
    }
    platform.executor.forget_events();
    platform.tally.take()
}

impl World {
    fn start(&self, task: impl AsyncFnOnce(&World) + 'static) {
        let world = self.clone();
        self.platform.executor.spawn(async move { task(&world).await });
    }

    fn wait(&self, millis: u64) {
        self.platform.executor.run_until(self.now() + millis);
    }

    /// A relationship may expire at any time, and the lists and events follow seconds later.
    fn wait_for_a_quiet_minute(&self) {
        while self.platform.executor.has_event_within(MINUTE) {
            self.wait(MINUTE);
        }
    }

    /// Often so short that moves overlap, and often to the very millisecond at which something ends.
    fn pause(&self, last_moment: u64) {
        let (now, dice) = (self.now(), self.dice());
        let next = match dice.below(40) {
            0..16 => now + dice.pick(&[0, 1, 1, 5, 20]),
            16..34 => now + dice.pick(&[200, 200, SECOND, 3 * SECOND, 11 * SECOND, 16 * SECOND]),
            34..38 => now + dice.pick(&[MINUTE, MINUTE, 5 * MINUTE, 11 * MINUTE, HOUR]),
            _ => {
                let deadlines = &self.seen().deadlines;
                let index = dice.index(deadlines, |it| (now + 1..last_moment).contains(it));
                index.map_or(now, |index| deadlines[index] - dice.below(2) as u64)
            }
        };
        self.wait(next - now);
        if self.platform.fails(40) {
            self.platform.count("restart");
            self.platform.restart_objects();
        }
        if self.platform.fails(200) {
            let millis = dice.pick(&[10 * SECOND, 3 * MINUTE, 10 * MINUTE]);
            self.platform.misconfigure(millis);
            self.wait(dice.pick(&[0, millis, millis]));
        }
    }

    /// Records are deleted while marks still get lost, until nothing of the customer is left.
    fn outlast_retention(&self) {
        self.platform.storm.set(1);
        self.wait(5 * DAY + self.dice().below(8) as u64 * DAY);
        self.platform.storm.set(0);
        self.wait(HOUR + 7 * MINUTE);
        self.seen().batches.clear();
        self.start(async |world| model::judge_lists(&world.read_everything().await));
        self.wait(40 * DAY);
        // An operation that waits for staff is never deleted.
        if !self.platform.stores("waiting_human") {
            assert!(!self.platform.stores(CUSTOMER), "a customer outlived retention");
            self.platform.count("all expired");
        }
    }

    async fn read(&self, path: &str) -> Value {
        let call = self.as_company("look", "GET", path, Value::Null).await;
        assert!(call.is_ok(), "{path} could not be read: {call:?}");
        call.body
    }

    async fn every_page(&self, path: &str, name: &str, limit: usize) -> Vec<Value> {
        let (mut items, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.read(&format!("{path}?limit={limit}{cursor}")).await;
            items.extend(page[name].as_array().unwrap().iter().cloned());
            let Some(next) = page["next"].as_str() else { return items };
            cursor = format!("&cursor={next}");
        }
    }

    async fn read_everything(&self) -> AtRest {
        let (mut lists, mut batches) = (Vec::new(), Vec::new());
        for (kind, name) in [
            ("outbox", "outbox"),
            ("relationship", "relationships"),
            ("operation", "operations"),
            ("event", "events"),
        ] {
            lists.push((kind, self.every_page(&format!("/{name}"), name, 4).await));
        }
        let paths: Vec<_> =
            self.seen().batches.iter().map(|(id, _)| format!("/batches/{id}")).collect();
        for path in paths {
            batches.push((
                self.read(&path).await,
                self.every_page(&format!("{path}/items"), "items", 3).await,
            ));
        }
        let audit = self.every_page("/audit", "audit", 500).await;
        let records =
            self.every_page(&format!("/customers/{CUSTOMER}/export"), "records", 500).await;
        AtRest { records, lists, audit, batches }
    }
}
