use proptest::prelude::*;
use serde_json::json;

use crate::clock::{DAY, HOUR};
use crate::error::Code;
use crate::outbox::initiate::Initiated;
use crate::testing::{NOTICE, QUESTION};
use crate::tests::seeded;
use crate::tests::world::{World, code};

#[test]
fn r6_reports_the_first_of_its_failing_checks() {
    let mut world = World::new();
    let key = world.relate(&[NOTICE], 1, HOUR);
    let foreign =
        |action| json!({"action": action, "target": {"id": "P-2", "customer_id": "cus_2"}});

    assert_eq!(code(world.initiate(&key, foreign(NOTICE))), Some(Code::TargetNotFound));
    world.initiate(&key, json!({"action": NOTICE})).unwrap();
    assert_eq!(code(world.initiate(&key, foreign(NOTICE))), Some(Code::RelationshipLimitExceeded));
    assert_eq!(code(world.initiate(&key, foreign(QUESTION))), Some(Code::ActionNotAuthorized));

    let revoked = world.relate(&[NOTICE], 1, HOUR);
    world.revoke(&revoked);
    world.now = world.now.plus_seconds(HOUR);
    assert_eq!(code(world.initiate(&key, foreign(QUESTION))), Some(Code::RelationshipExpired));
    assert_eq!(code(world.initiate(&revoked, foreign(QUESTION))), Some(Code::RelationshipRevoked));
    assert_eq!(
        code(world.initiate("missing", foreign(QUESTION))),
        Some(Code::RelationshipNotFound)
    );
}

#[test]
fn a_repeat_comes_before_r6_and_changes_nothing() {
    let mut world = World::new();
    let key = world.relate(&[NOTICE], 1, DAY);
    let request = world.request(Some(&key), "once", json!({"action": NOTICE}));
    world.run(&request).unwrap();
    world.revoke(&key);

    let before = world.store.clone();
    assert!(matches!(world.run(&request), Ok(Initiated::Repeat(_))));
    let other = world.request(Some(&key), "once", json!({"action": NOTICE, "summary": "Another"}));
    assert_eq!(code(world.run(&other)), Some(Code::IdempotencyKeyReused));
    assert_eq!(world.store, before);
}

#[test]
fn a_customer_s_newest_relationship_is_used_even_when_an_older_one_has_room() {
    let mut world = World::new();
    world.relate(&[NOTICE], 5, DAY);
    world.relate(&[NOTICE], 1, DAY);
    world.relate(&[QUESTION], 5, DAY);
    let mut send = |key| code(world.run(&world.request(None, key, json!({"action": NOTICE}))));
    assert_eq!([send("first"), send("second")], [None, Some(Code::RelationshipLimitExceeded)]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_request_passes_exactly_when_the_last_24_hours_have_room(
        limit in 1..5u32,
        gaps in prop::collection::vec(prop_oneof![Just(0), 0..DAY * 400, Just(DAY * 1000 - 1), Just(DAY * 500)], 1..30),
    ) {
        let mut world = World::new();
        let key = world.relate(&[NOTICE], limit, 90 * DAY);
        let mut passed: Vec<u64> = Vec::new();
        for gap in gaps {
            world.now = world.now.plus_millis(gap);
            let recent: Vec<u64> = passed.iter().copied().filter(|at| world.now.0 - at < DAY * 1000).collect();
            match world.initiate(&key, json!({"action": NOTICE})) {
                Ok(_) => {
                    prop_assert!(recent.len() < limit as usize);
                    passed.push(world.now.0);
                }
                Err(error) => {
                    prop_assert_eq!((error.code, recent.len()), (Code::RelationshipLimitExceeded, limit as usize));
                    prop_assert_eq!(error.retry_after, Some((recent[0] + DAY * 1000 - world.now.0).div_ceil(1000)));
                }
            }
        }
    }
}
