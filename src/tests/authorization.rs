use serde_json::json;

use crate::clock::{DAY, HOUR, MINUTE};
use crate::error::Code;
use crate::guard::{Count, Spend, visitor};
use crate::lifecycle::redeem::Redeem;
use crate::lifecycle::revoke::RevokeAllRelationships;
use crate::oauth::details::RELATIONSHIP_TYPE;
use crate::relationship::delegation::{Claimant, Refresh};
use crate::store::PageRequest;
use crate::testing::NOTICE;
use crate::tests::world::{World, claimant, code};

fn details() -> serde_json::Value {
    json!([{"type": RELATIONSHIP_TYPE, "actions": [NOTICE], "limits": {"duration_seconds": 90 * DAY}}])
}

#[test]
fn one_approval_makes_one_relationship_for_one_claimant() {
    let mut world = World::new();
    let place = world.approve(details());
    let first = world.redeem(&place).unwrap().relationship.unwrap().0;
    world.now = world.now.plus_seconds(12 * MINUTE - 1);
    assert_eq!(world.redeem(&place).unwrap().relationship.unwrap().0, first);

    let claimant = Claimant { jkt: "another".into(), ..claimant() };
    assert_eq!(
        code(world.run(Redeem { place: place.clone(), claimant })),
        Some(Code::InvalidGrant)
    );
    world.wait(1, |_| panic!("nothing was sent"));
    assert_eq!(code(world.redeem(&place)), Some(Code::InvalidGrant));
    assert_eq!(world.events_of("relationship.created").len(), 1);
}

#[test]
fn revoking_ends_an_approval_that_waits_to_be_redeemed() {
    let mut world = World::new();
    let place = world.approve(details());
    world.run(RevokeAllRelationships(PageRequest::default())).unwrap();
    assert_eq!(code(world.redeem(&place)), Some(Code::AccessDenied));
}

#[test]
fn a_delegation_lasts_as_long_as_its_relationship() {
    let mut world = World::new();
    let place = world.approve(details());
    world.redeem(&place).unwrap();
    world.now = world.now.plus_seconds(90 * DAY - 1);
    assert_eq!(code(world.run(Refresh(place.key.clone()))), None);
    world.now = world.now.plus_seconds(1);
    assert_eq!(code(world.run(Refresh(place.key))), Some(Code::InvalidGrant));
}

#[test]
fn replay_and_rate_records_refuse_and_then_delete_themselves() {
    let mut world = World::new();
    let once = Spend::new(&world.company, "test", &["jti"], world.now.plus_seconds(MINUTE));
    let count = Count::new(&world.company, "tries", &["visitor"], 1);
    assert_eq!([world.run(once.clone()).unwrap(), world.run(once).unwrap()], [true, false]);
    assert_eq!(
        [code(world.run(count.clone())), code(world.run(count))],
        [None, Some(Code::RateLimited)]
    );
    world.wait(HOUR, |_| panic!("nothing was sent"));
    assert!(world.transact(|tx| tx.is_empty()).unwrap());
}

#[test]
fn a_visitor_is_an_ipv4_address_or_an_ipv6_network() {
    assert_eq!(visitor("2001:db8:1:2::1"), visitor("2001:db8:1:2:ffff::9"));
    assert_ne!(visitor("2001:db8:1:2::1"), visitor("2001:db8:1:3::1"));
    assert_eq!(visitor("::ffff:192.0.2.1"), visitor("192.0.2.1"));
    assert_ne!(visitor("192.0.2.1"), visitor("192.0.2.2"));
}
