//! O2: caps, and the shares of open operations.

use serde_json::{Value, json};

use crate::clock::{DAY, HOUR};
use crate::config::MIN_RETENTION_SECONDS;
use crate::error::{Code, Result};
use crate::negotiation::proposal::{Accept, Accepted, Approval, ApprovedBy, Proposal};
use crate::negotiation::request::{AgentRequest, FollowRequest, Inquiry, Propose};
use crate::oauth::details::CapabilityEntry;
use crate::oauth::token::{Grant, Holder};
use crate::operation::open::MAX_OPEN;
use crate::operation::quote::Quote;
use crate::operation::state::History;
use crate::seal::IdKind;
use crate::store::{Order, Store};
use crate::testing::{CAPABILITY, PROPOSAL};
use crate::tests::world::{World, code, http, party};

impl World {
    fn delegate(&mut self, max_total_clp: Option<u64>) -> Holder {
        let (actions, identifier) = (vec![CAPABILITY.into()], "P-1".into());
        let entry = CapabilityEntry { actions, identifier, max_total_clp };
        let place = self.approve(json!([entry.to_json()]));
        self.redeem(&place).unwrap();
        Holder { party: party(), grant: Grant::Delegation(place) }
    }

    /// The agent's request is quoted these terms, which wait for a review once accepted. The output
    /// is the operation's key.
    fn ask(&mut self, holder: &Holder, terms: Value) -> Result<String> {
        let body = json!({"operation": CAPABILITY, "target": {"order_ref": "P-1"}}).to_string();
        let key = self.transact(|tx| Ok(tx.random())).ok();
        let request = AgentRequest::parse(&self.company, holder.clone(), key, body.as_bytes())?;
        let quote = Quote::read(json!({
            "summary": "More", "terms": terms, "review_required": true, "user_approval_required": false,
        }))?;
        let (_, view) = self.run(Propose { request, quote, history: History::new(self.now) })?;
        let id = view["request_id"].as_str().unwrap();
        Ok(self.company.secrets.sealer.locate(IdKind::Request, id).unwrap().key)
    }

    /// The status of the answer.
    fn approve_terms(&mut self, holder: &Holder, key: &str, approved_by: ApprovedBy) -> u16 {
        let proposal = Proposal { key: key.into(), revision: 1, holder: holder.clone() };
        match self.run(Accept { proposal, approval: Approval { approved_by } }) {
            Ok(Accepted::Answered((status, _))) => status,
            Ok(Accepted::Execute(_)) => panic!("it needs a review"),
            Err(error) => error.status,
        }
    }

    /// The operation's key, if the cap allowed it.
    fn spend(&mut self, holder: &Holder, total: Value) -> Option<String> {
        let key = self.ask(holder, json!({"total": total})).unwrap();
        (self.approve_terms(holder, &key, ApprovedBy::User) == 202).then_some(key)
    }

    fn cancel(&mut self, holder: &Holder, key: String) {
        self.run(FollowRequest { key, holder: holder.clone(), inquiry: Inquiry::Cancel }).unwrap();
    }

    /// Takes out what release 0.1.0 did not store, and lets `edit` change each operation.
    pub(super) fn store_as_first_release(&mut self, edit: impl Fn(&mut Value)) {
        for (path, text) in self.store.scan("".."~", Order::Ascending, usize::MAX).unwrap() {
            if path.starts_with("spending") || path.starts_with("slot/") {
                self.store.transaction(|store| store.delete(&path)).unwrap();
            } else if path.starts_with("operation/") {
                let mut operation: Value = serde_json::from_str(&text).unwrap();
                for (owner, name) in
                    [("", "charged"), ("/revision", "total_term"), ("/chain", "issuer")]
                {
                    operation.pointer_mut(owner).unwrap().as_object_mut().unwrap().remove(name);
                }
                edit(&mut operation);
                self.store.transaction(|store| store.put(&path, &operation.to_string())).unwrap();
            }
        }
    }
}

fn capped() -> (World, Holder) {
    let mut world = World::new();
    let holder = world.delegate(Some(100));
    (world, holder)
}

fn wait(world: &mut World, seconds: u64) {
    world.wait(seconds, |_| http(202, json!({})));
}

#[test]
fn only_a_plain_integer_counts_against_a_cap() {
    let (mut world, holder) = capped();
    for total in
        json!(["12.990", "12,990", "12 990", "1e1", "$12", "", null, true, [1]]).as_array().unwrap()
    {
        let asked = world.ask(&holder, json!({"total": total}));
        assert_eq!(code(asked), Some(Code::BackendUnavailable), "{total}");
    }
    for (total, fits) in
        [(json!("60"), true), (json!(-500), true), (json!(41), false), (json!(" 40"), true)]
    {
        assert_eq!(world.spend(&holder, total.clone()).is_some(), fits, "{total}");
    }
}

#[test]
fn terms_offered_under_no_cap_meet_the_cap_that_accepts_them() {
    let (mut world, holder) = capped();
    let uncapped = world.delegate(None);
    let unclear = world.ask(&uncapped, json!({"total": "12.990"})).unwrap();
    assert_eq!(world.approve_terms(&holder, &unclear, ApprovedBy::User), 403);
    let absent = world.ask(&uncapped, json!({"day": 1})).unwrap();
    assert_eq!(world.approve_terms(&holder, &absent, ApprovedBy::StandingPermission), 403);
    assert_eq!(world.approve_terms(&holder, &absent, ApprovedBy::User), 202);
}

#[test]
fn a_charge_is_made_once_and_given_back_once() {
    let (mut world, holder) = capped();
    world.spend(&holder, json!(30)).unwrap();
    let key = world.spend(&holder, json!(60)).unwrap();
    assert_eq!(world.approve_terms(&holder, &key, ApprovedBy::User), 200);
    world.cancel(&holder, key.clone());
    world.cancel(&holder, key);
    assert!(world.spend(&holder, json!(71)).is_none());
    assert!(world.spend(&holder, json!(70)).is_some());
}

#[test]
fn open_terms_keep_their_total_when_its_term_is_renamed() {
    let (mut world, holder) = capped();
    world.company.config.capabilities[0].total_term = "fee".into();
    let key = world.ask(&holder, json!({"fee": 101})).unwrap();
    world.company.config.capabilities[0].total_term = "price".into();
    assert_eq!(world.approve_terms(&holder, &key, ApprovedBy::User), 403);
}

#[test]
fn what_the_first_release_spent_counts_and_can_be_given_back() {
    let (mut world, holder) = capped();
    let cancelled = world.spend(&holder, json!(90)).unwrap();
    world.cancel(&holder, cancelled);
    world.spend(&holder, json!(10)).unwrap();
    let key = world.spend(&holder, json!(60)).unwrap();
    world.store_as_first_release(|_| {});
    assert!(world.spend(&holder, json!(31)).is_none());
    assert!(world.spend(&holder, json!(30)).is_some());
    world.cancel(&holder, key);
    assert!(world.spend(&holder, json!(61)).is_none());
    assert!(world.spend(&holder, json!(60)).is_some());
}

#[test]
fn an_unclear_total_that_the_first_release_accepted_uses_up_the_cap() {
    let (mut world, holder) = capped();
    world.spend(&holder, json!(13)).unwrap();
    world.store_as_first_release(|it| it["revision"]["quote"]["terms"]["total"] = json!("12.990"));
    assert!(world.spend(&holder, json!(1)).is_none());
}

#[test]
fn a_sum_outlasts_its_operations_and_goes_with_its_delegation() {
    for is_charged in [false, true] {
        let (mut world, holder) = capped();
        world.company.config.retention_seconds = MIN_RETENTION_SECONDS;
        world.spend(&holder, json!(60)).unwrap();
        let succeed = |it: &mut Value| it["history"][3]["to"] = json!("succeeded");
        world.store_as_first_release(succeed);
        if is_charged {
            world.ask(&holder, json!({"total": 0})).unwrap();
        }
        wait(&mut world, 20 * DAY);
        let left = world.store.scan("operation/".."operation0", Order::Ascending, 9).unwrap();
        assert_eq!(left.len(), usize::from(!is_charged));
        assert!(world.spend(&holder, json!(41)).is_none());
        wait(&mut world, 40 * DAY);
        assert!(world.store.scan("s".."t", Order::Ascending, 9).unwrap().is_empty());
    }
}

#[test]
fn each_agent_and_the_company_have_a_share_of_their_own() {
    let (mut world, holder) = capped();
    world.company.config.ceilings.max_per_day = 1000;
    let relationship = world.relate(&[PROPOSAL], 1000, DAY);
    let terms = || json!({"total": 1});
    for _ in 0..MAX_OPEN {
        world.ask(&holder, terms()).unwrap();
        world.propose(&relationship, "2027-02-01").unwrap();
    }
    let mut again = world.delegate(None);
    assert_eq!(code(world.ask(&again, terms())), Some(Code::RateLimited));
    assert_eq!(code(world.propose(&relationship, "2027-02-01")), Some(Code::RateLimited));
    again.party.client_id = "https://other.example/agent.json".into();
    world.ask(&again, terms()).unwrap();

    wait(&mut world, HOUR);
    world.ask(&holder, terms()).unwrap();
    world.propose(&relationship, "2027-02-01").unwrap();
}
