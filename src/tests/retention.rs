use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::backend::events::FinishEvent;
use crate::backend::undelivered::{ListEvents, ReplayEvents};
use crate::clock::{DAY, HOUR};
use crate::customer::erase::{ConfirmErasure, Erase};
use crate::error::Code;
use crate::negotiation::proposal::{Accept, Approval, ApprovedBy, Proposal};
use crate::oauth::token::{Grant, Holder};
use crate::operation::execute::FinishStep;
use crate::operation::quote::Quote;
use crate::operation::staff::Settle;
use crate::outbox::initiate::Initiated;
use crate::relationship::record::Relationship;
use crate::seal::Place;
use crate::store::{BATCH, Order, PageRequest, Store};
use crate::testing::{NOTICE, PROPOSAL, QUESTION};
use crate::tests::world::{World, code, http, party};
use crate::wake::{Fire, Work};

const RETENTION: u64 = 10 * DAY;

fn world() -> World {
    let mut world = World::new();
    world.company.config.retention_seconds = RETENTION;
    world.company.config.ceilings.max_per_day = 1000;
    world
}

fn pass(world: &mut World, seconds: u64) {
    world.wait(seconds, |_| http(202, json!({})));
}

/// The kinds of record that are stored, apart from the sweep's own.
fn kinds(world: &World) -> String {
    let rows = world.store.scan("".."~", Order::Ascending, usize::MAX).unwrap();
    let kinds: BTreeSet<_> = rows.iter().map(|(key, _)| key.split('/').next().unwrap()).collect();
    let shown = kinds.into_iter().filter(|kind| !["sweep", "timer"].contains(kind));
    shown.collect::<Vec<_>>().join(" ")
}

fn is_empty(world: &mut World) -> bool {
    world.transact(|tx| tx.is_empty()).unwrap()
}

/// The key of a proposal that was sent for execution and has no known outcome.
fn executed(world: &mut World, relationship: &str) -> String {
    let mut request =
        world.request(Some(relationship), "move", json!({"action": PROPOSAL, "parameters": {}}));
    request.quote = Quote::read(json!({"summary": "Friday", "terms": {"day": 5}})).ok();
    let Ok(Initiated::Recorded(entry, _)) = world.run(&request) else { panic!("not recorded") };
    let grant = Grant::Delegation(Place { address: world.address(), key: relationship.into() });
    let proposal =
        Proposal { key: entry.key.clone(), revision: 1, holder: Holder { party: party(), grant } };
    world.run(Accept { proposal, approval: Approval { approved_by: ApprovedBy::User } }).unwrap();
    entry.key
}

/// No read-back is answered, so the staff are called.
fn leave_to_staff(world: &mut World) {
    drive(world, 2 * HOUR, |world, work| {
        if let Work::Operate(step) = work {
            world.run(FinishStep { key: step.key, purpose: step.purpose, answer: None }).unwrap();
        }
    });
}

/// Moves the clock from timer to timer, and hands over all the I/O.
fn drive(world: &mut World, seconds: u64, mut host: impl FnMut(&mut World, Work)) {
    let end = world.now.plus_seconds(seconds);
    while let Some(timer) = world.transact(|tx| tx.timers(1)).unwrap().pop() {
        if timer.due > end {
            break;
        }
        world.now = world.now.max(timer.due);
        if let Some(work) = world.run(Fire(timer)).unwrap() {
            host(world, work);
        }
    }
    world.now = end;
}

/// How many times the backend refused an event.
fn refuse_events(world: &mut World, seconds: u64) -> usize {
    let mut refused = 0;
    drive(world, seconds, |world, work| {
        if let Work::SendEvent(event) = work {
            refused += 1;
            world.run(FinishEvent { key: event.key, accepted: false }).unwrap();
        }
    });
    refused
}

fn undelivered(world: &mut World) -> Value {
    world.run(ListEvents(PageRequest::default())).unwrap()["events"].take()
}

#[test]
fn each_record_goes_within_a_day_of_its_period_until_nothing_is_left() {
    let mut world = world();
    let relationship = world.relate(&[QUESTION], 500, 30 * DAY);
    for _ in 0..=BATCH {
        world.initiate(&relationship, json!({"action": QUESTION})).unwrap();
    }
    pass(&mut world, RETENTION);
    assert_eq!(kinds(&world), "decision delegation idempotency outbox relationship");
    pass(&mut world, DAY + HOUR);
    assert_eq!(kinds(&world), "decision delegation relationship");
    pass(&mut world, 28 * DAY);
    assert_eq!(kinds(&world), "decision delegation relationship");
    pass(&mut world, 2 * DAY);
    assert!(is_empty(&mut world));
}

#[test]
fn a_key_repeats_for_as_long_as_its_record_and_the_limit_holds_throughout() {
    let mut world = world();
    let relationship = world.relate(&[NOTICE], 1, 90 * DAY);
    let request = |world: &World, key: &str| {
        world.request(Some(&relationship), key, json!({"action": NOTICE}))
    };
    for day in 0..40 {
        let today = request(&world, &day.to_string());
        assert!(matches!(world.run(&today), Ok(Initiated::Recorded(..))));
        pass(&mut world, DAY - 1);
        let oldest = request(&world, &(day - 9).max(0).to_string());
        assert!(matches!(world.run(&oldest), Ok(Initiated::Repeat(_))), "day {day}");
        let forgotten = request(&world, &(day - 12).to_string());
        assert_eq!(code(world.run(&forgotten)), Some(Code::RelationshipLimitExceeded));
        pass(&mut world, 1);
    }
}

#[test]
fn a_shorter_period_applies_to_records_that_are_already_there() {
    let mut world = World::new();
    world.relate(&[NOTICE], 1, DAY);
    pass(&mut world, 100 * DAY);
    assert_eq!(kinds(&world), "decision delegation relationship");
    world.company.config.retention_seconds = RETENTION;
    pass(&mut world, 7 * DAY);
    assert!(is_empty(&mut world));
}

#[test]
fn an_unsettled_operation_keeps_its_lock_and_all_that_led_to_it_and_holds_up_erasure() {
    let mut world = world();
    let relationship = world.relate(&[PROPOSAL], 1, DAY);
    let key = executed(&mut world, &relationship);
    leave_to_staff(&mut world);
    pass(&mut world, 100 * DAY);
    assert_eq!(code(world.run(Erase)), Some(Code::OperationUnsettled));
    let all = "decision delegation idempotency lock operation outbox relationship slot unsettled";
    assert_eq!(kinds(&world), all);

    let body = serde_json::from_value(json!({"outcome": "failed"})).unwrap();
    world.run(Settle { key, body }).unwrap();
    pass(&mut world, RETENTION - 1);
    assert_eq!(kinds(&world), "decision delegation idempotency operation outbox relationship");
    pass(&mut world, DAY + 1);
    assert!(is_empty(&mut world));
}

#[test]
fn an_abandoned_event_can_be_replayed_until_its_period_is_over() {
    let mut world = world();
    let key = world.relate(&[NOTICE], 1, DAY);
    // Without the timer of its expiry, the relationship has one event to follow.
    let unwatched = world.transact(|tx| Relationship::load(tx, &key)?.set_expiry_timer(tx, None));
    unwatched.unwrap();
    refuse_events(&mut world, 4 * DAY);
    assert_eq!(undelivered(&mut world)[0]["state"], "abandoned");
    assert_eq!(refuse_events(&mut world, 8 * DAY), 0);

    assert_eq!(world.run(ReplayEvents(None)).unwrap(), json!({"replayed": 1}));
    assert!(refuse_events(&mut world, 12 * DAY) > 72);
    assert_eq!(kinds(&world), "event");
    refuse_events(&mut world, 2 * DAY);
    assert!(is_empty(&mut world));
}

#[test]
fn an_erasure_that_was_cut_short_names_its_parties_again() {
    let mut world = world();
    let relationship = world.relate(&[QUESTION], 500, DAY);
    for _ in 0..BATCH {
        world.initiate(&relationship, json!({"action": QUESTION})).unwrap();
    }
    let parties = world.run(Erase).unwrap();
    assert_eq!(parties.values().collect::<Vec<_>>(), [&[relationship]]);
    assert_eq!(kinds(&world), "erasure spent stopped");
    assert_eq!(world.run(Erase).unwrap(), parties);

    world.run(ConfirmErasure(parties)).unwrap();
    assert!(world.run(Erase).unwrap().is_empty());
    world.wait(3 * HOUR, |_| panic!("an attempt after the erasure"));
    assert!(world.events.is_empty() && is_empty(&mut world));
}
