//! Proposals from either side: accepted, countered, reviewed, executed and settled.

use serde_json::{Value, json};

use crate::clock::MINUTE;
use crate::error::parse_body;
use crate::negotiation::proposal::{
    Accept, Accepted, Approval, ApprovedBy, Counter, CounterTerms, Countered, Proposal,
};
use crate::negotiation::request::{AgentRequest, Propose};
use crate::oauth::token::{Grant, Holder};
use crate::operation::execute::{Purpose, Step};
use crate::operation::quote::Quote;
use crate::operation::staff::{ReadOperation, Review, ReviewBody, Settle};
use crate::operation::state;
use crate::seal::{IdKind, Place};
use crate::testing::CAPABILITY;
use crate::tests::simulation::history::History;
use crate::tests::simulation::model::{Offer, Terms};
use crate::tests::simulation::network::Message;
use crate::tests::world::party;

const PROPOSAL_SECONDS: u64 = 15 * MINUTE;

impl Terms {
    pub fn quoted(self) -> Value {
        json!({"summary": "Another day", "terms": {"day": self.day}, "review_required": self.needs_review})
    }
}

pub fn is_final(operation: &Value) -> bool {
    ["succeeded", "failed", "cancelled", "expired"].contains(&operation["state"].as_str().unwrap())
}

impl History<'_> {
    pub fn quote(&mut self) -> Terms {
        self.backend.quotes += 1;
        Terms { day: self.backend.quotes, needs_review: self.dice.one_in(4) }
    }

    pub fn note_offer(&mut self, told: &Value, grant: usize, request: Option<usize>, terms: Terms) {
        let id = told["operation_id"].as_str().unwrap();
        let place = self.world.company.secrets.sealer.locate(IdKind::Operation, id).unwrap();
        self.model.offers.push(Offer {
            key: place.key,
            id: id.into(),
            grant,
            request,
            revision: 1,
            terms,
            expires_at: self.world.now.plus_seconds(PROPOSAL_SECONDS),
            accepted_under: None,
            is_reviewed: false,
            is_cancelled: false,
            was_sent: false,
            was_written_off: false,
        });
    }

    pub fn read_operation(&mut self, index: usize) -> Value {
        self.run(ReadOperation(self.model.offers[index].key.clone())).unwrap()
    }

    /// An access token outlives the revocation of its delegation.
    fn token(&mut self) -> Option<(usize, Holder)> {
        let index = self.dice.index(&self.model.grants, |grant| grant.started.is_some())?;
        let place = Place { address: self.world.address(), key: self.model.grants[index].key() };
        Some((index, Holder { party: party(), grant: Grant::Delegation(place) }))
    }

    /// An offer that the agent knows, the token that it uses, and the latest revision or an old one.
    fn proposal(&mut self) -> Option<(usize, usize, Proposal)> {
        let requests = &self.model.requests;
        let is_known = |offer: &Offer| offer.request.is_none_or(|it| requests[it].has_arrived);
        let index = self.dice.index(&self.model.offers, is_known)?;
        let (token, holder) = self.token()?;
        let offer = &self.model.offers[index];
        let revision = self.dice.pick(&[1, offer.revision, offer.revision]);
        Some((index, token, Proposal { key: offer.key.clone(), revision, holder }))
    }

    pub fn request_an_operation(&mut self) {
        let Some((token, holder)) = self.token() else { return };
        let terms = self.quote();
        self.later(move |history| {
            let body = json!({"operation": CAPABILITY, "target": {"order_ref": "P-1"}}).to_string();
            let (company, now) = (&history.world.company, history.now());
            let key = Some(terms.day.to_string());
            let request = AgentRequest::parse(company, holder, key, body.as_bytes()).unwrap();
            let quote = Quote::read(terms.quoted()).unwrap();
            let proposed =
                history.run(Propose { request, quote, history: state::History::new(now) });
            let grant = &history.model.grants[token];
            assert_eq!(
                proposed.is_ok(),
                grant.has_capability && grant.is_delegation_live(now),
                "O2"
            );
            if let Ok((_, view)) = proposed {
                history.note_offer(&view, token, None, terms);
            }
        });
    }

    /// What both an acceptance and a counter need.
    fn require_on_the_table(&self, index: usize, token: usize, revision: u32) {
        let (offer, now) = (&self.model.offers[index], self.now());
        assert!(self.model.has_authority(offer, token, now), "an answer without authority");
        assert!(offer.accepted_under.is_none(), "an answer to a proposal that was accepted");
        assert_eq!(revision, offer.revision, "an answer to old terms");
        assert!(now < offer.expires_at, "an answer to terms that have expired");
    }

    pub fn accept(&mut self) {
        let Some((index, token, proposal)) = self.proposal() else { return };
        let (revision, approval) = (proposal.revision, Approval { approved_by: ApprovedBy::User });
        let step = match self.run(Accept { proposal, approval }) {
            Ok(Accepted::Execute(step)) => Some(step),
            Ok(Accepted::Answered((200 | 202, _))) => None,
            _ => return,
        };
        if self.model.offers[index].accepted_under.is_none() {
            self.require_on_the_table(index, token, revision);
            self.model.offers[index].accepted_under = Some(token);
        }
        step.into_iter().for_each(|step| self.operate(step));
    }

    pub fn counter(&mut self) {
        let Some((index, token, proposal)) = self.proposal() else { return };
        let revision = proposal.revision;
        let terms = CounterTerms::parse(br#"{"proposed_terms": {}}"#).unwrap();
        let mut counter = Counter { proposal, terms, quoted: None };
        let Ok(Countered::Ask(_)) = self.run(counter.clone()) else { return };
        self.later(move |history| {
            let terms = history.quote();
            counter.quoted = Some(terms.quoted());
            let Ok(Countered::Answered((200, _))) = history.run(counter) else { return };
            history.require_on_the_table(index, token, revision);
            let offer = &mut history.model.offers[index];
            (offer.revision, offer.terms) = (revision + 1, terms);
            offer.expires_at = history.world.now.plus_seconds(PROPOSAL_SECONDS);
        });
    }

    /// Staff may act on an operation that does not wait for them, and may do so twice.
    pub fn act_as_staff(&mut self) {
        let is_accepted = |offer: &Offer| offer.accepted_under.is_some();
        let Some(index) = self.dice.index(&self.model.offers, is_accepted) else { return };
        let key = self.model.offers[index].key.clone();
        let step = if self.dice.one_in(3) {
            let outcome = self.dice.pick(&["succeeded", "failed"]);
            let body = parse_body(json!({"outcome": outcome}).to_string().as_bytes()).unwrap();
            let Ok(step) = self.run(Settle { key, body }) else { return };
            self.model.offers[index].was_written_off = outcome == "failed";
            step
        } else {
            let decision = self.dice.pick(&["approved", "approved", "approved", "denied"]);
            let digest = self.read_operation(index)["terms_digest"].take();
            let body = json!({"decision": decision, "terms_digest": digest, "role": "clerk"});
            let body = ReviewBody::parse(body.to_string().as_bytes()).unwrap();
            let Ok(step) = self.run(Review { key, body }) else { return };
            self.model.offers[index].is_reviewed = decision == "approved";
            step
        };
        step.into_iter().for_each(|step| self.operate(step));
    }

    pub fn operate(&mut self, step: Step) {
        if step.purpose == Purpose::Execute {
            let id = &step.call.data["operation_id"];
            let index = self.model.offers.iter().position(|it| *id == it.id).unwrap();
            // O6: every operation of a history is on the same resource.
            for other in 0..self.model.offers.len() {
                let is_rival = self.model.offers[other].was_sent
                    && other != index
                    && !is_final(&self.read_operation(other));
                assert!(!is_rival, "two executions at once on one resource");
            }
            let day = step.call.data["terms"]["day"].as_u64().unwrap();
            self.model.execution_starts(index, day, self.world.now);
        }
        self.send(Message::Call(step));
    }
}
