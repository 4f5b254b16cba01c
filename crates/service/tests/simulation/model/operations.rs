//! Invariants 2 to 4 for operations, with R9 and O2 to O7.

use serde_json::Value;

use super::Model;
use super::truth::Truth;
use crate::platform::MINUTE;
use crate::seen::{Call, Execution, GrantKind, Origin, Proposal, Response, text, time};

const PROPOSAL_LIFETIME: u64 = 15 * MINUTE;

impl Model<'_> {
    pub fn judge_operations(&self) {
        for (grant, call) in self.seen.agent_requests.iter().filter(|(_, call)| !call.is_lost()) {
            let lacks_authority =
                self.lacks_capability(*grant).or(self.is_delegation_over(*grant, call));
            let had_authority =
                call.body["operation_id"].is_string() || call.outcome == "resource_busy";
            assert_ne!(lacks_authority, had_authority.into(), "O2: {call:?}");
        }
        self.seen.proposals.iter().for_each(|proposal| self.judge_negotiation(proposal));
        for (index, execution) in self.seen.executions.iter().enumerate() {
            self.judge_execution(execution, &self.seen.executions[..index]);
        }
        self.exported("operation").for_each(|operation| self.judge_operation_at_rest(operation));
    }

    fn lacks_capability(&self, grant: usize) -> Truth {
        (self.seen.grants[grant].kind != GrantKind::Native { has_capability: true }).into()
    }

    fn proposal(&self, operation_id: &str) -> Option<&Proposal> {
        self.seen.proposals.iter().find(|it| it.operation_id == operation_id)
    }

    fn made_under(&self, proposal: &Proposal) -> Option<usize> {
        match &proposal.origin {
            Origin::Company(claims) => self.seen.grant_of(&claims["rel"]),
            Origin::Agent { grant } => Some(*grant),
        }
    }

    /// R9 and O2, for the holder of the token of `grant`.
    fn may_have_authority(&self, proposal: &Proposal, grant: usize, call: &Call) -> bool {
        let is_withdrawn = match &proposal.origin {
            Origin::Company(claims) => (self.has_lapsed(self.made_under(proposal), call))
                .or(self.is_cancelled(&claims["content"], call)),
            Origin::Agent { grant: asked_under } => {
                self.lacks_capability(grant).or(self.is_delegation_stopped(*asked_under, call))
            }
        };
        !is_withdrawn.or(self.is_delegation_over(grant, call)).is_sure()
    }

    /// What both an acceptance and a counter need: authority, and terms that are still on the table.
    fn may_count(
        &self,
        proposal: &Proposal,
        Response { revision, grant, call }: &Response,
    ) -> bool {
        let counters = proposal.counters.iter().filter(|it| it.revision >= *revision);
        let has_expired = match (proposal.expiries.get(revision), &proposal.origin) {
            (Some(expiry), _) => call.start >= *expiry,
            (None, Origin::Company(claims)) => {
                call.start >= (claims["iat"].as_u64().unwrap() + 1) * 1000 + PROPOSAL_LIFETIME
            }
            (None, Origin::Agent { .. }) => false,
        };
        !call.is_refused()
            && !has_expired
            && self.may_have_authority(proposal, *grant, call)
            && !call.follows_any(counters.map(|it| &it.call)).is_sure()
    }

    fn judge_negotiation(&self, proposal: &Proposal) {
        let accepted = || proposal.accepts.iter().filter(|it| it.call.is_ok());
        for accept in accepted() {
            // It may repeat an earlier acceptance.
            let counted = |first: &Response| {
                first.revision == accept.revision
                    && first.call.start <= accept.call.end()
                    && self.may_count(proposal, first)
            };
            assert!(proposal.accepts.iter().any(counted), "an acceptance counted: {accept:?}");
        }
        for counter in proposal.counters.iter().filter(|it| it.call.is_ok()) {
            assert!(self.may_count(proposal, counter), "a counter counted: {counter:?}");
            assert_eq!(counter.call.body["proposal"]["revision"], counter.revision + 1);
            let is_after = accepted().all(|accept| accept.revision > counter.revision);
            assert!(is_after, "a revision was both accepted and countered");
        }
        let id = proposal.operation_id.as_str().into();
        let is_kept = self.find_exported("operation", "operation_id", &id).is_some();
        assert!(is_kept || self.may_be_erased(self.made_under(proposal)), "an operation is lost");
    }

    fn judge_execution(
        &self,
        Execution { at, operation_id, day }: &Execution,
        earlier: &[Execution],
    ) {
        let start = Call::at(*at);
        let proposal = self.proposal(operation_id).expect("an execution that nobody was offered");
        let allowed_it = |accept: &Response| {
            accept.call.start <= *at
                && proposal.days[&accept.revision] == *day
                && self.may_count(proposal, accept)
                && self.may_have_authority(proposal, accept.grant, &start)
        };
        let is_allowed = proposal.accepts.iter().any(allowed_it);
        assert!(is_allowed, "an execution without an acceptance of its terms that still holds");
        let is_reviewed = start.follows_any(&proposal.approvals).is_possible();
        assert!(is_reviewed || !self.seen.days_needing_review.contains(day), "O5: no review");

        // O6: every operation of a history is on the same resource.
        for other in earlier {
            assert_ne!(other.operation_id, *operation_id, "a second execution");
            let id = other.operation_id.as_str().into();
            let has_ended = match self.event("operation.finished", "operation_id", &id) {
                Some(event) => time(&event["timestamp"]) <= *at,
                None => self.find_exported("operation", "operation_id", &id).is_none(),
            };
            assert!(has_ended, "two executions at once on one resource");
        }
    }

    fn judge_operation_at_rest(&self, operation: &Value) {
        let (id, state) = (text(&operation["operation_id"]), text(&operation["state"]));
        let was_applied = self.seen.applied.contains(id);
        let mut write_offs = self.proposal(id).into_iter().flat_map(|it| &it.write_offs);
        match state {
            "succeeded" => assert!(was_applied, "succeeded, and the backend never applied it"),
            "failed" if write_offs.any(|call| !call.is_refused()) => {}
            "failed" | "cancelled" | "expired" => assert!(!was_applied, "applied, yet {state}"),
            "waiting_human" => {}
            _ => panic!("an operation is left {state}"),
        }
        let has_ended = state != "waiting_human";
        if let Some(it) =
            self.owed_event("operation.finished", "operation_id", operation, has_ended)
        {
            assert_eq!(it["state"], state, "an operation changed after it had ended");
        }
        let outcome = if operation["reason"] == "not_applied" { "not_applied" } else { state };
        self.platform.count(&format!("operation: {outcome}"));
    }
}
