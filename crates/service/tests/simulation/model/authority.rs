//! Whether a grant was in force at the time of a call.

use super::Model;
use super::truth::{Checks, Truth};
use crate::platform::{HOUR, SECOND};
use crate::seen::{Call, GrantKind, Stop};

impl Model<'_> {
    pub fn at_rest(&self) -> Call {
        Call::at(self.platform.now())
    }

    /// The calls that can start the grant's delegation or relationship.
    pub fn starts(&self, grant: usize) -> Vec<&Call> {
        let grant = &self.seen.grants[grant];
        match grant.kind {
            _ if !grant.choice.is_approved => Vec::new(),
            GrantKind::Offer { .. } => grant.decisions.iter().collect(),
            _ => grant.polls.iter().map(|(_, call)| call).collect(),
        }
    }

    /// Whether the person had decided, if they ever did. A stop reaches a decision that was cut short.
    fn was_decided_before(&self, grant: usize, stop: &Call) -> Truth {
        let grant = &self.seen.grants[grant];
        let is_offer = matches!(grant.kind, GrantKind::Offer { .. });
        let is_before = |it: &Call| if is_offer { it.end() } else { it.returned } < stop.start;
        let tries = || grant.decisions.iter().filter(|it| !it.is_refused());
        let surely = tries().all(is_before) || tries().any(|it| it.is_ok() && is_before(it));
        Truth::new(surely, tries().any(|it| it.start <= stop.end()))
    }

    /// Whether the call follows a stop that `ends` something.
    fn follows_stop(&self, call: &Call, ends: impl Fn(Stop, &Call) -> Truth) -> Truth {
        Truth::any(self.seen.stops.iter().map(|(stop, it)| call.follows(it).and(ends(*stop, it))))
    }

    pub fn is_erased(&self, grant: usize, call: &Call) -> Truth {
        self.follows_stop(call, |stop, it| match stop {
            Stop::Erasure => self.was_decided_before(grant, it),
            _ => Truth::No,
        })
    }

    pub fn follows_any_erasure(&self, call: &Call) -> Truth {
        self.follows_stop(call, |stop, _| (stop == Stop::Erasure).into())
    }

    fn ends_delegation(&self, grant: usize, stop: Stop, call: &Call) -> Truth {
        match (self.seen.grants[grant].kind, stop) {
            (GrantKind::Offer { sign_in }, _) => self.ends_delegation(sign_in, stop, call),
            (_, Stop::Delegation(named)) => (named == grant).into(),
            (_, Stop::WholeAgent | Stop::Erasure) => self.was_decided_before(grant, call),
            (GrantKind::Native { .. }, Stop::AllRelationships) => {
                let is_waiting = call.follows_any(self.starts(grant)).not();
                self.was_decided_before(grant, call).and(is_waiting)
            }
            _ => Truth::No,
        }
    }

    pub fn is_delegation_stopped(&self, grant: usize, call: &Call) -> Truth {
        self.follows_stop(call, |stop, it| self.ends_delegation(grant, stop, it))
    }

    /// One with no capability lasts as long as its relationship, and an hour at least.
    pub fn is_delegation_over(&self, index: usize, call: &Call) -> Truth {
        let grant = &self.seen.grants[index];
        let has_expired = match (grant.kind, &grant.relationship) {
            (GrantKind::Native { has_capability: false }, Some(relationship)) => {
                let hour_after = relationship.ends_at - grant.choice.seconds * SECOND + HOUR;
                let has_passed = call.reaches(hour_after).at_most_maybe();
                call.reaches(relationship.ends_at)
                    .and(has_passed.or(call.reaches(hour_after + SECOND)))
            }
            _ => Truth::No,
        };
        has_expired.or(self.is_delegation_stopped(index, call))
    }

    /// A relationship that has expired stays so.
    pub fn is_revoked(&self, grant: usize, call: &Call) -> Truth {
        let ends_at = self.ends_at(grant);
        self.follows_stop(call, |stop, it| {
            let names_it = match stop {
                Stop::Relationship(named) => (named == grant).into(),
                Stop::AllRelationships => self.was_decided_before(grant, it),
                _ => self.ends_delegation(grant, stop, it),
            };
            names_it.and(it.reaches(ends_at).not())
        })
    }

    pub fn ends_at(&self, grant: usize) -> u64 {
        self.seen.grants[grant].relationship.as_ref().map_or(u64::MAX, |it| it.ends_at)
    }

    /// Why a relationship is not in force. Only an erasure can have kept its grant from being known.
    pub fn lapses(&self, grant: Option<usize>, call: &Call) -> Checks {
        let Some(grant) = grant else {
            assert!(self.follows_any_erasure(&self.at_rest()).is_possible(), "a lost relationship");
            let codes = ["relationship_not_found", "relationship_revoked", "relationship_expired"];
            return codes.map(|code| (code, Truth::Maybe)).into();
        };
        vec![
            ("relationship_not_found", self.is_erased(grant, call)),
            ("relationship_revoked", self.is_revoked(grant, call)),
            ("relationship_expired", call.reaches(self.ends_at(grant))),
        ]
    }

    pub fn has_lapsed(&self, grant: Option<usize>, call: &Call) -> Truth {
        Truth::any(self.lapses(grant, call).into_iter().map(|(_, holds)| holds))
    }

    /// An erasure deletes a relationship's records, and the events that were not yet sent.
    pub fn may_be_erased(&self, grant: Option<usize>) -> bool {
        grant.is_none_or(|grant| self.is_erased(grant, &self.at_rest()).is_possible())
    }
}
