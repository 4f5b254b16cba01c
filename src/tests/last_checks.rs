//! The checks that come last before an effect. Earlier ones usually get there first, so each test
//! arranges the state that only the last check can refuse.

use serde_json::json;

use crate::clock::DAY;
use crate::consent::pending::{Decide, OpenConsent};
use crate::error::Code;
use crate::oauth::details::RELATIONSHIP_TYPE;
use crate::operation::record::Operation;
use crate::relationship::delegation::Delegation;
use crate::relationship::record::Relationship;
use crate::relationship::revocation::{Revocation, Revoker};
use crate::store::{Record, Tx};
use crate::testing::{NOTICE, PROPOSAL};
use crate::tests::world::{World, code};

/// Marks a record as revoked, and withdraws nothing that is under way.
fn mark_revoked<R: Record>(
    world: &mut World,
    key: &str,
    mark: fn(&mut R) -> &mut Option<Revocation>,
) {
    let write = |tx: &mut Tx| {
        let mut record = tx.get(key)?.unwrap();
        *mark(&mut record) = Some(Revocation { by: Revoker::Person, at: tx.now });
        tx.put(key, &record)
    };
    world.transact(write).unwrap();
}

fn orders_execution(world: &mut World, key: &str) -> bool {
    world.transact(|tx| Operation::find(tx, key)?.unwrap().begin_execution(tx)).unwrap().is_some()
}

/// With the keys of its relationship and of an accepted operation that waits for a review.
fn in_review() -> (World, String, String) {
    let mut world = World::new();
    world.backend.review_required = true;
    let relationship = world.relate(&[PROPOSAL], 5, DAY);
    let (key, _) = world.propose(&relationship, "2027-02-01").unwrap();
    assert!(world.accept(&key).unwrap().is_none());
    (world, relationship, key)
}

#[test]
fn invariant_3_an_attempt_reads_the_relationship_itself() {
    let mut world = World::new();
    let relationship = world.relate(&[NOTICE], 5, DAY);
    let (key, sign) = world.initiate(&relationship, json!({"action": NOTICE})).unwrap();
    mark_revoked::<Relationship>(&mut world, &relationship, |it| &mut it.revoked);
    assert!(world.begin(sign).is_none());
    assert_eq!(world.entry(&key)["failure"]["code"], "relationship_revoked");
}

#[test]
fn invariant_3_an_execution_reads_the_relationship_itself() {
    let (mut world, relationship, key) = in_review();
    mark_revoked::<Relationship>(&mut world, &relationship, |it| &mut it.revoked);
    assert!(!orders_execution(&mut world, &key));
    assert_eq!(world.operation(&key)["state"], "cancelled");
}

#[test]
fn invariant_3_an_execution_reads_the_delegation_itself() {
    let (mut world, delegation, key) = in_review();
    mark_revoked::<Delegation>(&mut world, &delegation, |it| &mut it.revoked);
    assert!(!orders_execution(&mut world, &key));
    assert_eq!(world.operation(&key)["state"], "cancelled");
}

#[test]
fn invariant_4_the_mark_refuses_a_second_execution() {
    let (mut world, _, key) = in_review();
    assert!(orders_execution(&mut world, &key));
    let before = world.store.clone();
    assert!(!orders_execution(&mut world, &key));
    assert_eq!(world.store, before);
}

#[test]
fn invariant_4_of_two_decisions_on_a_pending_view_one_is_fixed() {
    let mut world = World::new();
    let asked = world.asked(json!([{"type": RELATIONSHIP_TYPE, "actions": [NOTICE]}]));
    world.run(OpenConsent(asked.clone())).unwrap();
    let decision = world.decision(asked, json!(true)).unwrap();
    world.run(Decide(decision.clone())).unwrap();
    assert_eq!(code(world.run(Decide(decision))), Some(Code::AlreadyDecided));
}
