use serde_json::json;

use crate::clock::{DAY, HOUR};
use crate::error::Code;
use crate::outbox::delivery::{Attempt, InboxAnswer};
use crate::testing::QUESTION;
use crate::tests::world::{World, code, http};
use crate::wake::{Fire, Work};

/// A recorded question: its relationship's key, its entry's key, and the order to sign it.
fn asked() -> (World, String, String, Attempt) {
    let mut world = World::new();
    let relationship = world.relate(&[QUESTION], 5, 30 * DAY);
    let (key, sign) =
        world.initiate(&relationship, json!({"action": QUESTION, "expires_in": DAY})).unwrap();
    (world, relationship, key, sign)
}

#[test]
fn retries_send_the_same_bytes_until_the_message_expires() {
    let (mut world, _, key, _) = asked();
    let mut bodies = Vec::new();
    world.wait(2 * HOUR, |post| {
        if let Attempt::Post { body, .. } = post {
            bodies.push(body.clone());
        }
        http(503, json!({}))
    });
    assert!((15..30).contains(&bodies.len()), "{} attempts", bodies.len());
    assert!(bodies.iter().all(|body| *body == bodies[0]));
    let entry = world.entry(&key);
    assert_eq!(
        (&entry["failure"]["code"], &entry["question"]["state"]),
        (&json!("expired"), &json!("undeliverable"))
    );
    assert_eq!(world.events_of("question.ended"), [&entry]);
    assert_eq!(world.events_of("delivery.failed"), [&entry]);
}

#[test]
fn an_attempt_lost_in_a_crash_is_taken_over() {
    let (mut world, _, key, sign) = asked();
    world.begin(sign).unwrap();
    world.wait(60, |_| http(409, json!({"error": "replayed_jti"})));
    let entry = world.entry(&key);
    assert_eq!(
        (&entry["delivery"], &entry["attempts"][0]["error"]),
        (&json!("entregado"), &json!("interrupted"))
    );
}

/// Fires the next timer, and loses the work that it starts.
fn lose_next_work(world: &mut World) -> Work {
    let timer = world.transact(|tx| tx.timers(1)).unwrap().remove(0);
    world.now = world.now.max(timer.due);
    world.run(Fire(timer)).unwrap().unwrap()
}

#[test]
fn a_retry_lost_in_a_crash_is_taken_over() {
    let (mut world, _, key, sign) = asked();
    let post = world.begin(sign).unwrap();
    world.finish(post, http(503, json!({})));
    world.wait(0, |_| panic!("the retry is not due"));
    assert!(matches!(lose_next_work(&mut world), Work::Deliver(_)));
    world.wait(60, |_| http(202, json!({})));
    assert_eq!(world.entry(&key)["delivery"], "entregado");
}

#[test]
fn an_event_lost_in_a_crash_is_sent_again() {
    let (mut world, ..) = asked();
    assert!(matches!(lose_next_work(&mut world), Work::SendEvent(_)));
    world.wait(60, |_| http(202, json!({})));
    assert_eq!(world.events_of("relationship.created").len(), 1);
}

#[test]
fn retry_after_is_heeded_as_seconds_or_a_date() {
    for header in ["120", "Fri, 15 Jan 2027 08:02:00 GMT"] {
        let (mut world, _, key, sign) = asked();
        let post = world.begin(sign).unwrap();
        world.finish(
            post,
            InboxAnswer::Http { status: 429, retry_after: Some(header.into()), body: Vec::new() },
        );
        world.wait(119, |_| panic!("{header}: too early"));
        world.wait(2, |_| http(202, json!({})));
        assert_eq!(world.entry(&key)["delivery"], "entregado");
    }
}

#[test]
fn a_revocation_while_the_message_is_being_signed_stops_it() {
    let (mut world, relationship, key, sign) = asked();
    world.revoke(&relationship);
    assert!(world.begin(sign).is_none());
    assert_eq!(world.entry(&key)["attempts"], json!([]));
}

#[test]
fn an_attempt_under_way_at_a_revocation_is_the_last() {
    for (status, delivery) in [(202, "entregado"), (503, "fallido")] {
        let (mut world, relationship, key, sign) = asked();
        let post = world.begin(sign).unwrap();
        world.revoke(&relationship);
        assert_eq!(world.finish(post, http(status, json!({})))["delivery"], delivery);
        world.wait(DAY, |_| panic!("an attempt after the revocation"));
        assert_eq!(world.entry(&key)["question"]["state"], "revoked");
        assert_eq!(world.events_of("question.ended").len(), 1);
    }
}

#[test]
fn an_answer_is_checked_again_after_its_receipt_is_signed() {
    let (mut world, relationship, key, _) = asked();
    let [first, second, third] =
        ["confirm", "block", "block"].map(|decision| world.reply(&key, decision).unwrap());
    world.run(first).unwrap();
    assert_eq!(code(world.run(second)), Some(Code::AlreadyAnswered));
    world.revoke(&relationship);
    assert_eq!(code(world.run(third)), Some(Code::RelationshipRevoked));
    assert_eq!(world.entry(&key)["question"]["decision"], "confirm");
}
