use serde_json::json;

use crate::clock::{DAY, HOUR};
use crate::relationship::expiry::Expiry;
use crate::relationship::record::Relationship;
use crate::testing::NOTICE;
use crate::tests::world::{World, http};

/// How many warnings and how many ends the backend has been told of, after this long.
fn told_after(world: &mut World, seconds: u64) -> [usize; 2] {
    world.wait(seconds, |_| http(202, json!({})));
    ["relationship.expiring", "relationship.expired"].map(|kind| world.events_of(kind).len())
}

#[test]
fn the_backend_is_warned_a_week_ahead_or_in_the_last_quarter_and_told_of_the_end() {
    for (duration, ahead) in [(30 * DAY, 7 * DAY), (4 * HOUR, HOUR)] {
        let mut world = World::new();
        world.relate(&[NOTICE], 1, duration);
        assert_eq!(told_after(&mut world, duration - ahead - 1), [0, 0]);
        assert_eq!(told_after(&mut world, ahead), [1, 0]);
        assert_eq!(told_after(&mut world, 1), [1, 1]);
        assert_eq!(told_after(&mut world, 400 * DAY), [1, 1]);
        assert_eq!(world.events_of("relationship.expired")[0]["state"], "expired");
    }
}

#[test]
fn a_revoked_relationship_does_not_expire() {
    let mut world = World::new();
    let key = world.relate(&[NOTICE], 1, DAY);
    world.revoke(&key);
    assert_eq!(told_after(&mut world, 30 * DAY), [0, 0]);
}

#[test]
fn the_sweep_sets_the_timer_that_version_0_1_did_not() {
    let mut world = World::new();
    let key = world.relate(&[NOTICE], 1, 30 * DAY);
    let stored = world.transact(|tx| {
        let mut relationship = Relationship::load(tx, &key)?;
        relationship.set_expiry_timer(tx, None)?;
        tx.put(&key, &Relationship { expiry: Expiry::Unwatched, ..relationship })
    });
    stored.unwrap();
    assert_eq!(told_after(&mut world, 30 * DAY), [1, 1]);
}
