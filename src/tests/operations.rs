use proptest::prelude::*;
use serde_json::{Value, json};

use crate::clock::{DAY, Instant, MINUTE};
use crate::config::{Config, Effect};
use crate::error::Code;
use crate::jose::Unverified;
use crate::negotiation::proposal::{Counter, CounterTerms, Proposal};
use crate::oauth::token::{Grant, Holder};
use crate::operation::execute::Purpose;
use crate::operation::proof::{Proof, ReadProof, StoreStatements};
use crate::operation::record::Operation;
use crate::operation::staff::Settle;
use crate::operation::state::{History, State};
use crate::proof::digest::TermsInput;
use crate::seal::Place;
use crate::testing::PROPOSAL;
use crate::tests::seeded;
use crate::tests::world::{World, code, http, party};

const DATE: &str = "2027-02-01";

/// With the keys of its relationship and its operation.
fn proposed() -> (World, String, String) {
    let mut world = World::new();
    let relationship = world.relate(&[PROPOSAL], 5, DAY);
    let (key, _) = world.propose(&relationship, DATE).unwrap();
    (world, relationship, key)
}

fn wait(world: &mut World, seconds: u64) {
    world.wait(seconds, |_| http(202, json!({})));
}

#[test]
fn only_the_listed_transitions_are_made() {
    use State::*;
    let table: [(State, &[State]); 11] = [
        (Received, &[AuthorizationRequired, Proposed, Failed]),
        (AuthorizationRequired, &[Proposed, Cancelled, Expired, Failed]),
        (Proposed, &[Proposed, Accepted, Cancelled, Expired, Failed]),
        (Accepted, &[WaitingHuman, Executing, Cancelled, Failed]),
        (WaitingHuman, &[Executing, PendingVerification, Succeeded, Failed, Cancelled]),
        (Executing, &[PendingVerification, Succeeded, Failed]),
        (PendingVerification, &[Succeeded, Failed, Cancelled, WaitingHuman]),
        (Succeeded, &[]),
        (Failed, &[]),
        (Cancelled, &[]),
        (Expired, &[]),
    ];
    let at = Instant::from_seconds(0);
    let (mut frontier, mut reached) = (vec![History::new(at)], vec![Received]);
    while let Some(history) = frontier.pop() {
        let (from, allowed) = table.iter().find(|(from, _)| *from == history.state()).unwrap();
        for (to, _) in table {
            let mut next = history.clone();
            assert_eq!(next.go(to, "", at).is_ok(), allowed.contains(&to), "{from:?} to {to:?}");
            if !reached.contains(&next.state()) {
                reached.push(to);
                frontier.push(next);
            }
        }
    }
    assert_eq!(reached.len(), table.len());
}

#[test]
fn r9_a_revoked_proposal_orders_no_execution() {
    let (mut world, relationship, key) = proposed();
    world.revoke(&relationship);
    assert_eq!(code(world.accept(&key)), Some(Code::RelationshipRevoked));
    assert_eq!(world.operation(&key)["state"], "cancelled");
}

#[test]
fn o6_a_resource_has_one_execution_under_way() {
    let (mut world, relationship, first) = proposed();
    let (second, _) = world.propose(&relationship, "2027-03-01").unwrap();
    let step = world.accept(&first).unwrap().unwrap();
    assert!(world.accept(&second).unwrap().is_none());
    world.operate(step);
    assert_eq!(world.operation(&second)["reason"], "resource_busy");
    assert_eq!((world.backend.executions.len(), &world.backend.date), (1, &json!(DATE)));
}

#[test]
fn o7_a_call_that_is_still_on_its_way_is_not_taken_for_a_failure() {
    let (mut world, _, key) = proposed();
    let step = world.accept(&key).unwrap().unwrap();
    let call = step.call.clone();
    world.finish_step(step, None);
    wait(&mut world, 9);
    assert_eq!(world.operation(&key)["state"], "pending_verification");
    world.backend.answer(&call);
    wait(&mut world, MINUTE);
    assert_eq!(world.operation(&key)["state"], "succeeded");
}

#[test]
fn o7_an_acknowledgement_that_does_not_read_back_waits_for_staff() {
    let (mut world, _, key) = proposed();
    let step = world.accept(&key).unwrap().unwrap();
    let read_back = world.finish_step(step, Some(json!({"status": "applied"}))).unwrap();
    world.finish_step(read_back, Some(json!({"observed": {"date": "2027-01-01"}})));
    wait(&mut world, DAY);
    assert_eq!(world.operation(&key)["waiting_for"], "settlement");
    assert_eq!(world.events_of("operation.review_required").len(), 1);
}

#[test]
fn what_is_no_longer_offered_is_cancelled_unless_it_was_sent() {
    type Change = fn(&mut Config);
    let changes: [(Change, &str); 4] = [
        (|config| config.capabilities.clear(), "capability_removed"),
        (|config| config.capabilities[0].effect = Effect::Read, "capability_removed"),
        (|config| config.actions.clear(), "action_removed"),
        (
            |config| config.actions.last_mut().unwrap().capability = Some("a.b".into()),
            "action_removed",
        ),
    ];
    for (change, reason) in changes {
        let (mut world, relationship, sent) = proposed();
        let (open, _) = world.propose(&relationship, DATE).unwrap();
        let step = world.accept(&sent).unwrap().unwrap();
        change(&mut world.company.config);
        world.operate(step);
        assert_eq!(world.operation(&sent)["state"], "succeeded");
        assert!(world.accept(&open).unwrap().is_none());
        assert_eq!(world.operation(&open)["reason"], reason);
    }
}

#[test]
fn a_failure_after_execution_began_says_whether_the_backend_claimed_the_change() {
    for (execution, applied) in [("applied", true), ("not_applied", false)] {
        let (mut world, _, key) = proposed();
        let mut step = world.accept(&key).unwrap().unwrap();
        world.now = world.now.plus_seconds(MINUTE);
        step.purpose = Purpose::ReadBack { started_at: world.now };
        world.finish_step(step, Some(json!({"observed": {}, "execution": execution})));
        if applied {
            let body = serde_json::from_value(json!({"outcome": "failed"})).unwrap();
            world.run(Settle { key: key.clone(), body }).unwrap();
        }
        let view = world.operation(&key);
        assert_eq!(
            (&view["state"], &view["effects"][0]["applied"]),
            (&json!("failed"), &json!(applied))
        );
    }
}

/// The claims of the proof's statements, once all are signed.
fn statements(world: &mut World, key: &str) -> Vec<Value> {
    loop {
        match world.run(&ReadProof { key: key.into(), holder: None }).unwrap() {
            Proof::Sign(to_sign) => {
                let statements = to_sign.statements.iter().map(|(_, it)| world.sign(it)).collect();
                world
                    .run(StoreStatements { key: key.into(), from: to_sign.from, statements })
                    .unwrap();
            }
            Proof::Package(package) => {
                let claims = |statement: &Value| {
                    let jws = statement.as_str().unwrap().split('~').next().unwrap();
                    Unverified::parse(jws).unwrap().untrusted_claims().unwrap()
                };
                return package["statements"].as_array().unwrap().iter().map(claims).collect();
            }
        }
    }
}

#[test]
fn an_operation_keeps_its_issuer_through_later_revisions_and_facts() {
    for (is_from_first_release, was_read) in [(false, false), (true, false), (true, true)] {
        let (mut world, relationship, key) = proposed();
        if was_read {
            statements(&mut world, &key);
        }
        if is_from_first_release {
            world.store_as_first_release(|_| {});
        }
        let issuer =
            std::mem::replace(&mut world.company.config.issuer, "https://new.example".into());
        let grant = Grant::Delegation(Place { address: world.address(), key: relationship });
        let holder = Holder { party: party(), grant };
        let counter = Counter {
            proposal: Proposal { key: key.clone(), revision: 1, holder },
            terms: CounterTerms::parse(br#"{"proposed_terms": {}}"#).unwrap(),
            quoted: Some(json!({"summary": "Later", "terms": {"day": 2}})),
        };
        world.run(counter).unwrap();

        let statements = statements(&mut world, &key);
        for claims in &statements {
            assert_eq!(claims["company"], issuer);
            assert!(claims["iss"].as_str().unwrap().starts_with(&issuer));
        }
        let Operation { id, revision, .. } = world.transact(|tx| tx.get(&key)).unwrap().unwrap();
        let input = TermsInput {
            company: &issuer,
            operation_id: &id,
            revision: 2,
            summary: "Later",
            terms: &revision.terms(),
            expires_at: &revision.expires_at.rfc3339(),
            user_approval_required: true,
        };
        assert_eq!(statements[3]["body"]["terms_digest"], input.digest().unwrap());
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn o6_whatever_is_lost_it_is_sent_once_and_ends_as_the_backend_has_it(
        arrives: bool,
        // The call is answered, fails, or dies with its object.
        reported in prop::option::of(any::<bool>()),
        revokes: bool,
        pauses in prop::collection::vec(0..20u64, 0..4),
    ) {
        let (mut world, relationship, key) = proposed();
        let step = world.accept(&key).unwrap().unwrap();
        let answer = arrives.then(|| world.backend.answer(&step.call));
        if revokes {
            world.revoke(&relationship);
        }
        if let Some(is_answered) = reported {
            // The read-back that may follow is lost too.
            world.finish_step(step, answer.filter(|_| is_answered));
        }
        for seconds in pauses {
            prop_assert!(world.accept(&key).unwrap().is_none());
            wait(&mut world, seconds);
        }
        // Sooner than the proposal's own expiry, whose timer would wake it too.
        wait(&mut world, 5 * MINUTE);

        prop_assert_eq!(world.backend.executions.len(), usize::from(arrives));
        let endings: Vec<_> = world.events_of("operation.finished").iter().map(|it| it["state"].clone()).collect();
        prop_assert_eq!(endings, [if arrives { "succeeded" } else { "failed" }]);
    }
}
