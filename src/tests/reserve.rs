use serde_json::json;

use crate::clock::{DAY, HOUR};
use crate::testing::{NOTICE, QUESTION};
use crate::tests::world::World;

/// Sends `q`uestions and `n`otices in this order, and gives those that passed.
fn passed(
    [for_questions, for_notices]: [u32; 2],
    allowed: &[&str],
    limit: u32,
    sends: &str,
) -> String {
    let mut world = World::new();
    world.company.config.actions[0].reserved_per_day = for_questions;
    world.company.config.actions[1].reserved_per_day = for_notices;
    let key = world.relate(allowed, limit, 9 * DAY);
    let passes = |letter: &char| {
        let action = if *letter == 'q' { QUESTION } else { NOTICE };
        world.initiate(&key, json!({"action": action})).is_ok()
    };
    sends.chars().filter(passes).collect()
}

#[test]
fn a_reserve_holds_room_for_its_action_and_never_raises_the_total() {
    let both = [QUESTION, NOTICE];
    assert_eq!(passed([1, 0], &both, 3, "nnnqq"), "nnq");
    assert_eq!(passed([1, 0], &both, 3, "qnnnq"), "qnn");
    assert_eq!(passed([1, 0], &both, 3, "qqqqn"), "qqq");
    assert_eq!(passed([2, 2], &both, 3, "nqnqnq"), "nqn");
}

#[test]
fn a_reserve_never_shuts_out_an_action_that_the_person_allowed() {
    assert_eq!(passed([5, 0], &[QUESTION, NOTICE], 1, "nq"), "n");
    assert_eq!(passed([5, 0], &[QUESTION, NOTICE], 3, "nnqqq"), "nqq");
    assert_eq!(passed([2, 0], &[NOTICE], 3, "nnnn"), "nnn");
}

#[test]
fn the_refusal_says_when_there_is_room_again() {
    let mut world = World::new();
    world.company.config.actions[0].reserved_per_day = 1;
    let key = world.relate(&[QUESTION, NOTICE], 2, 9 * DAY);
    world.initiate(&key, json!({"action": NOTICE})).unwrap();
    world.now = world.now.plus_seconds(HOUR);
    let wait = world.initiate(&key, json!({"action": NOTICE})).unwrap_err().retry_after;
    assert_eq!(wait, Some(DAY - HOUR));
    world.now = world.now.plus_seconds(DAY - HOUR);
    assert!(world.initiate(&key, json!({"action": NOTICE})).is_ok());
}
