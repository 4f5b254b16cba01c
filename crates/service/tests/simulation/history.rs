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
    assert!(platform.executor.is_idle(), "a task never ended");
    world.start(async |world| {
        // Taken before the export, since a read also ends what is overdue.
        let events = world.seen().events.values().cloned().collect();
        let records = world.export().await;
        model::judge(&mut world.seen(), &world.platform, events, records);
    });
    world.wait(MINUTE);
    assert!(platform.executor.is_idle(), "the export never ended");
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

    async fn export(&self) -> Vec<Value> {
        let path = format!("/customers/{CUSTOMER}/export?limit=500");
        let mut page = self.as_company("export", "GET", &path, Value::Null).await;
        assert!(page.is_ok() && page.body["next"].is_null(), "the export is not one whole page");
        serde_json::from_value(page.body["records"].take()).unwrap()
    }
}
