//! The moves that give and take back authority.

use serde_json::json;

use crate::clock::{DAY, HOUR, MINUTE};
use crate::consent::pending::{Decide, NoteConsent, OpenConsent, Outcome, Poll};
use crate::lifecycle::approve::RecordDecision;
use crate::lifecycle::redeem::Redeem;
use crate::lifecycle::revoke::{RevokeAllRelationships, RevokeDelegation, RevokeRelationship};
use crate::oauth::details::{CAPABILITY_TYPE, RELATIONSHIP_TYPE};
use crate::relationship::delegation::Claimant;
use crate::relationship::revocation::Revoker;
use crate::seal::Place;
use crate::store::{MemoryStore, PageRequest};
use crate::testing::{CAPABILITY, NOTICE, PROPOSAL, QUESTION};
use crate::tests::simulation::history::History;
use crate::tests::simulation::model::{Decided, Grant, Started};
use crate::tests::world::claimant;

const ACTIONS: [&str; 3] = [QUESTION, PROPOSAL, NOTICE];
const ASKED_PER_DAY: usize = 5;

fn consent_object(grant: usize) -> usize {
    grant + 1
}

impl History<'_> {
    pub fn ask(&mut self) {
        let seconds = self.dice.pick(&[30, 10 * MINUTE, 2 * HOUR, 3 * DAY, 3 * DAY]);
        let limits = json!({"max_per_day": ASKED_PER_DAY, "duration_seconds": seconds});
        let mut details =
            vec![json!({"type": RELATIONSHIP_TYPE, "actions": ACTIONS, "limits": limits})];
        let has_capability = self.dice.one_in(2);
        if has_capability {
            details.push(
                json!({"type": CAPABILITY_TYPE, "actions": [CAPABILITY], "identifier": "P-1"}),
            );
        }
        let asked = self.world.asked(details.into());
        self.objects.push(MemoryStore::default());
        let object = consent_object(self.model.grants.len());
        assert!(self.run_in(object, OpenConsent(asked.clone())).unwrap());
        self.model.grants.push(Grant {
            asked,
            has_capability,
            actions: Vec::new(),
            max_per_day: 0,
            seconds,
            decided: None,
            is_recorded: false,
            started: None,
            is_delegation_revoked: false,
            is_relationship_revoked: false,
            charges: Vec::new(),
        });
    }

    /// The person may narrow it, decline it, or decide twice.
    pub fn decide(&mut self) {
        let Some(index) = self.dice.index(&self.model.grants, |_| true) else { return };
        // Two decisions of one millisecond would have no order.
        self.world.now = self.now().plus_millis(1);
        let actions = ACTIONS[..self.dice.pick(&[1, 2, 3, 3, 3])].to_vec();
        let max_per_day = 1 + self.dice.below(ASKED_PER_DAY);
        let grant = &self.model.grants[index];
        let is_approved = grant.has_capability || !self.dice.one_in(10);
        let narrowed = json!({"actions": actions, "limits": {"max_per_day": max_per_day}});
        let choice = if is_approved { narrowed } else { json!(false) };
        let is_open = grant.decided.is_none()
            && self.now() < grant.asked.created_at.plus_seconds(10 * MINUTE);

        let decision = self.world.decision(grant.asked.clone(), choice).unwrap();
        let outcome = self.run_in(consent_object(index), Decide(decision));
        assert_eq!(outcome.is_ok(), is_open, "a request takes one decision, in time");
        let Ok(outcome) = outcome else { return };
        let decided = Decided { key: outcome.place.key.clone(), at: self.now(), is_approved };
        let grant = &mut self.model.grants[index];
        (grant.decided, grant.actions, grant.max_per_day) = (Some(decided), actions, max_per_day);
        self.later(move |history| history.copy_to_customer(index, outcome));
    }

    fn copy_to_customer(&mut self, index: usize, Outcome { place, uncopied, .. }: Outcome) {
        let Some(decision) = uncopied else { return };
        self.run(RecordDecision { place, decision }).unwrap();
        self.model.grants[index].is_recorded = true;
        // It is refused once the Consent object has been forgotten.
        self.later(move |it| drop(it.run_in(consent_object(index), NoteConsent::Copied)));
    }

    pub fn poll(&mut self) {
        let Some(index) = self.dice.index(&self.model.grants, |_| true) else { return };
        let poll = Poll(self.model.grants[index].asked.created_at);
        let Ok(Ok(outcome)) = self.run_in(consent_object(index), poll) else { return };
        self.later(move |history| {
            let place = outcome.place.clone();
            history.copy_to_customer(index, outcome);
            history.later(move |history| history.redeem(index, place));
        });
    }

    fn redeem(&mut self, index: usize, place: Place) {
        let (dpop_key, now) = (self.dice.pick(&["key", "key", "another key"]), self.now());
        let claimant = Claimant { jkt: dpop_key.into(), ..claimant() };
        let authority = self.run(Redeem { place, claimant });
        let grant = &mut self.model.grants[index];
        assert_eq!(authority.is_ok(), grant.may_redeem(dpop_key, now), "redeeming a device code");
        let Ok(authority) = authority else { return };
        let (view, _agreement) = authority.relationship.unwrap();
        let relationship_id = view["relationship_id"].as_str().unwrap().to_owned();
        let started = grant.started.get_or_insert(Started { at: now, dpop_key, relationship_id });
        assert_eq!(view["relationship_id"], started.relationship_id);
        assert_eq!(view["expires_at"], grant.ends_at().unwrap().rfc3339());
        assert_eq!(view["actions"], json!(grant.actions));
        assert_eq!(view["limits"]["max_per_day"], grant.max_per_day);
    }

    pub fn revoke(&mut self) {
        let is_revocable =
            |grant: &Grant| grant.is_recorded && grant.decided.as_ref().unwrap().is_approved;
        let Some(index) = self.dice.index(&self.model.grants, is_revocable) else { return };
        let (key, by, now) = (self.model.grants[index].key(), Revoker::Person, self.now());
        match self.dice.below(4) {
            0 => {
                self.run(RevokeAllRelationships(PageRequest::default())).unwrap();
                // It also reaches an earlier approval that is still on its way.
                let is_reached = |grant: &Grant| {
                    let decided = grant.decided.as_ref();
                    decided.is_some_and(|it| it.is_approved && (grant.is_recorded || it.at < now))
                };
                for grant in self.model.grants.iter_mut().filter(|grant| is_reached(grant)) {
                    grant.is_delegation_revoked |= grant.started.is_none();
                    grant.revoke_relationship(now);
                }
            }
            1 => {
                self.run(RevokeDelegation { key, by }).unwrap();
                self.model.grants[index].revoke_delegation(now);
            }
            _ => {
                let revoked = self.run(RevokeRelationship { key, by, party: None });
                assert_eq!(revoked.is_ok(), self.model.grants[index].started.is_some());
                self.model.grants[index].revoke_relationship(now);
            }
        }
    }
}
