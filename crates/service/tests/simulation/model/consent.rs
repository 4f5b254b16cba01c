//! Decisions, device codes, and what a stop or an erasure leaves of them.

use super::Model;
use super::truth::{Truth, require};
use crate::company::CUSTOMER;
use crate::platform::{MINUTE, SECOND};
use crate::seen::{Call, Grant, GrantKind, Stop, time};

const TIME_TO_DECIDE: u64 = 10 * MINUTE;
const TIME_TO_REDEEM: u64 = 12 * MINUTE;

fn is_older_than(grant: &Grant, age: u64, call: &Call) -> Truth {
    Truth::new(call.start >= grant.asked.end() + age, call.end() >= grant.asked.start + age)
}

impl Model<'_> {
    pub fn judge_consents(&self) {
        for (index, grant) in self.seen.grants.iter().enumerate() {
            if !matches!(grant.kind, GrantKind::Offer { .. }) {
                self.judge_decisions(index, grant);
                grant.polls.iter().for_each(|(key, call)| self.judge_poll(index, *key, call));
            }
            for call in &grant.refreshes {
                require(
                    "refreshing",
                    &vec![("invalid_grant", self.is_delegation_over(index, call))],
                    call,
                );
            }
            self.judge_relationship(index, grant);
        }
        self.judge_stops();
    }

    fn judge_decisions(&self, index: usize, grant: &Grant) {
        for call in &grant.decisions {
            let is_late = is_older_than(grant, TIME_TO_DECIDE, call);
            let checks = vec![
                ("consent_not_found", is_late.at_most_maybe()),
                ("already_decided", call.follows_any(&grant.decisions)),
                ("consent_expired", is_late),
            ];
            require("a request takes one decision, in time", &checks, call);
        }
        let taken = grant.decisions.iter().filter(|call| call.is_ok()).count();
        assert!(taken <= 1, "a request took two decisions");

        let shows_a_decision = |call: &Call| {
            call.is_ok() || ["already_decided", "access_denied"].contains(&call.outcome.as_str())
        };
        let mut calls = grant.decisions.iter().chain(grant.polls.iter().map(|(_, call)| call));
        let kept = self.exported("consent").filter(|it| it["evidence"]["grant"] == index).count();
        match self.is_erased(index, &self.at_rest()) {
            Truth::Yes => assert_eq!(kept, 0, "decision {index} came back after an erasure"),
            Truth::No if calls.any(shows_a_decision) => {
                assert_eq!(kept, 1, "decision {index} is lost")
            }
            _ => assert!(kept <= 1, "decision {index} is recorded twice"),
        }
    }

    /// Invariant 4. The same key may redeem again while the code lives, and for a minute at least.
    fn judge_poll(&self, index: usize, key: u8, call: &Call) {
        let grant = &self.seen.grants[index];
        let others = || grant.polls.iter().filter(|(_, other)| !std::ptr::eq(other, call));
        let by_other_keys = others().filter(|(it, _)| *it != key).map(|(_, other)| other);
        let may_be_repeat = others().any(|(_, other)| {
            call.follows(other).is_possible() && call.start < other.end() + MINUTE
        });
        let is_late = is_older_than(grant, TIME_TO_REDEEM, call);
        let is_barred = Truth::any([
            call.follows_any(&grant.decisions).and(grant.choice.is_approved.into()).not(),
            self.is_delegation_stopped(index, call),
            call.follows_any(by_other_keys),
            if may_be_repeat { is_late.at_most_maybe() } else { is_late },
        ]);
        assert!(!(call.is_ok() && is_barred.is_sure()), "code {index} was redeemed: {call:?}");
        assert!(
            !call.is_refused() || is_barred.is_possible(),
            "code {index} was refused: {call:?}"
        );
    }

    fn judge_relationship(&self, index: usize, grant: &Grant) {
        let (at_rest, may_be_erased) = (self.at_rest(), self.may_be_erased(Some(index)));
        let Some(relationship) = &grant.relationship else {
            let has_started = at_rest.follows_any(self.starts(index)).is_sure();
            let is_owed = has_started && grant.kind != GrantKind::SignIn && !may_be_erased;
            return assert!(!is_owed, "relationship {index} never started");
        };
        let started = relationship.ends_at - grant.choice.seconds * SECOND;
        let started_it =
            |it: &&Call| !it.is_refused() && it.start < started + SECOND && started <= it.end();
        assert!(self.starts(index).iter().any(started_it), "nothing started relationship {index}");

        let id = relationship.id.as_str().into();
        let Some(view) = self.find_exported("relationship", "relationship_id", &id) else {
            return assert!(may_be_erased, "relationship {index} is lost");
        };
        let is_erased = self.is_erased(index, &at_rest);
        assert!(!is_erased.is_sure(), "relationship {index} came back after an erasure");
        let is_revoked = view["state"] == "revoked";
        let expected = self.is_revoked(index, &at_rest);
        assert_ne!(expected, (!is_revoked).into(), "whether relationship {index} is revoked");
        assert!(time(&view["created_at"]) >= started);
        self.owed_event("relationship.created", "relationship_id", view, true);
        self.owed_event("relationship.revoked", "relationship_id", view, is_revoked);
        let was_told = self.event("relationship.expired", "relationship_id", &id).is_some();
        assert!(!was_told || view["state"] == "expired", "an expiry of {view}");
    }

    fn judge_stops(&self) {
        for (stop, call) in self.seen.stops.iter().filter(|(_, call)| call.is_refused()) {
            let has_reason = match (stop, call.outcome.as_str()) {
                (Stop::Erasure, "operation_unsettled") => {
                    self.seen.executions.iter().any(|it| {
                        call.body["operation_id"] == it.operation_id && it.at <= call.end()
                    })
                }
                (Stop::Relationship(grant), "invalid_token") => {
                    self.is_delegation_stopped(*grant, call).is_possible()
                }
                _ => call.status == 404 && self.follows_any_erasure(call).is_possible(),
            };
            assert!(has_reason, "{stop:?} was refused: {call:?}");
        }
        let at_rest = self.at_rest();
        let is_all_erased = self.follows_any_erasure(&at_rest).is_sure()
            && (0..self.seen.grants.len()).all(|it| self.is_erased(it, &at_rest).is_sure());
        if is_all_erased {
            assert_eq!(self.rest.records.first(), None, "an erased customer has a record");
            // A batch that is posted after an erasure names the customer anew.
            let erasures = self
                .seen
                .stops
                .iter()
                .filter(|(stop, call)| *stop == Stop::Erasure && call.is_ok());
            let erased_at = erasures.map(|(_, call)| call.start).max().unwrap_or(0);
            let is_named_anew = self.seen.sends.iter().any(|(number, call)| {
                self.seen.requests[*number].is_in_batch && call.start + MINUTE >= erased_at
            });
            assert!(
                is_named_anew || !self.platform.stores(CUSTOMER),
                "an erased customer's id is still stored"
            );
        }
    }
}
