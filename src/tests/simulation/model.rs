//! What the parties have seen and been told, and what the protocol lets happen next.
//!
//! It reads no stored record and calls no rule of the product. Its numbers are the documentation's.

use std::collections::BTreeMap;

use super::requests::Call;
use crate::clock::{DAY, HOUR, Instant, MINUTE};
use crate::consent::pending::Asked;
use crate::error::Code;

#[derive(Default)]
pub struct Model {
    pub grants: Vec<Grant>,
    pub calls: Vec<Call>,
    /// By idempotency key: the call that used it, and the request that it made.
    pub first_calls: BTreeMap<usize, (usize, usize)>,
    pub requests: Vec<Request>,
    pub offers: Vec<Offer>,
}

/// One device code, and what came of it.
pub struct Grant {
    pub asked: Asked,
    pub has_capability: bool,
    pub actions: Vec<&'static str>,
    pub max_per_day: usize,
    pub seconds: u64,
    pub decided: Option<Decided>,
    /// The customer's object has the decision, so a revocation can reach it.
    pub is_recorded: bool,
    pub started: Option<Started>,
    pub is_delegation_revoked: bool,
    pub is_relationship_revoked: bool,
    pub charges: Vec<Instant>,
}

pub struct Decided {
    pub key: String,
    pub at: Instant,
    pub is_approved: bool,
}

pub struct Started {
    pub at: Instant,
    pub dpop_key: &'static str,
    pub relationship_id: String,
}

impl Grant {
    pub fn key(&self) -> String {
        self.decided.as_ref().unwrap().key.clone()
    }

    pub fn ends_at(&self) -> Option<Instant> {
        Some(Instant::from_seconds(self.started.as_ref()?.at.seconds() + self.seconds))
    }

    pub fn may_redeem(&self, dpop_key: &str, now: Instant) -> bool {
        let code_lives = now < self.asked.created_at.plus_seconds(12 * MINUTE);
        let in_time = match &self.started {
            None => code_lives,
            Some(first) => {
                first.dpop_key == dpop_key && (code_lives || now < first.at.plus_seconds(MINUTE))
            }
        };
        let is_approved = self.decided.as_ref().is_some_and(|it| it.is_approved);
        is_approved && in_time && !self.is_delegation_revoked
    }

    /// Why the relationship is not in force.
    pub fn lapse(&self, now: Instant) -> Option<Code> {
        match self.ends_at() {
            None => Some(Code::RelationshipNotFound),
            Some(_) if self.is_relationship_revoked => Some(Code::RelationshipRevoked),
            Some(end) => (now >= end).then_some(Code::RelationshipExpired),
        }
    }

    pub fn is_delegation_live(&self, now: Instant) -> bool {
        let Some((started, end)) = self.started.as_ref().zip(self.ends_at()) else { return false };
        let outlasts = self.has_capability || now < end.max(started.at.plus_seconds(HOUR));
        outlasts && !self.is_delegation_revoked
    }

    /// R6.
    pub fn refusal(&self, action: &str, is_own_target: bool, now: Instant) -> Option<Code> {
        let counting = self.charges.iter().filter(|at| now < at.plus_seconds(DAY)).count();
        self.lapse(now)
            .or((!self.actions.contains(&action)).then_some(Code::ActionNotAuthorized))
            .or((counting >= self.max_per_day).then_some(Code::RelationshipLimitExceeded))
            .or((!is_own_target).then_some(Code::TargetNotFound))
    }

    pub fn revoke_relationship(&mut self, now: Instant) {
        self.is_relationship_revoked |= self.lapse(now).is_none();
    }

    pub fn revoke_delegation(&mut self, now: Instant) {
        self.is_delegation_revoked = true;
        self.revoke_relationship(now);
    }
}

/// A request of the company's that was acknowledged.
pub struct Request {
    pub key: String,
    pub outbox_id: String,
    pub grant: usize,
    pub deliver_by: Instant,
    /// For a question: its `alert_id` and its end.
    pub question: Option<(String, Instant)>,
    pub first_body: Option<String>,
    /// The agent has it, whether or not the edge has heard so.
    pub has_arrived: bool,
    pub is_known_delivered: bool,
    /// The inbox gave an answer that ends the retries.
    pub was_refused: bool,
    pub is_cancelled: bool,
    pub answer: Option<&'static str>,
}

/// An operation, proposed by either side.
pub struct Offer {
    pub key: String,
    pub id: String,
    pub grant: usize,
    /// The company's request that carries it, unless the agent asked for it.
    pub request: Option<usize>,
    pub revision: u32,
    pub terms: Terms,
    pub expires_at: Instant,
    pub accepted_under: Option<usize>,
    pub is_reviewed: bool,
    pub is_cancelled: bool,
    pub was_sent: bool,
    pub was_written_off: bool,
}

#[derive(Clone, Copy)]
pub struct Terms {
    /// No two quotes have the same.
    pub day: u64,
    pub needs_review: bool,
}

impl Model {
    /// The moments at which an answer of the model changes.
    pub fn deadlines(&self) -> Vec<Instant> {
        let grants = self.grants.iter().flat_map(|grant| {
            let first_charge = grant.charges.first().map(|at| at.plus_seconds(DAY));
            [grant.ends_at(), first_charge]
        });
        let questions = self.requests.iter().map(|it| Some(it.question.as_ref()?.1));
        let offers = self.offers.iter().map(|offer| Some(offer.expires_at));
        grants.chain(questions).chain(offers).flatten().collect()
    }

    pub fn newest_fit(&self, action: &str, now: Instant) -> Option<usize> {
        let fits = |grant: &Grant| grant.lapse(now).is_none() && grant.actions.contains(&action);
        (0..self.grants.len())
            .filter(|index| fits(&self.grants[*index]))
            .max_by_key(|index| self.grants[*index].decided.as_ref().map(|it| it.at))
    }

    /// Invariant 3, and R7's one message.
    pub fn attempt_starts(&mut self, request: usize, body: &str, now: Instant) {
        let request = &mut self.requests[request];
        assert_eq!(self.grants[request.grant].lapse(now), None, "an attempt without authority");
        assert!(!request.is_cancelled, "an attempt after a cancellation");
        assert!(!request.is_known_delivered, "an attempt after the delivery");
        assert!(now < request.deliver_by, "an attempt after the message or its question ended");
        let first = request.first_body.get_or_insert_with(|| body.into());
        assert_eq!(first, body, "a retry with other bytes");
    }

    /// R17.
    pub fn reply_refusal(&self, request: usize, decision: &str, now: Instant) -> Option<Code> {
        let request = &self.requests[request];
        let is_over = request.is_cancelled || now >= request.question.as_ref().unwrap().1;
        (self.grants[request.grant].lapse(now))
            .or(request.answer.map(|_| Code::AlreadyAnswered))
            .or(is_over.then_some(Code::AlertExpired))
            .or((!["confirm", "block"].contains(&decision)).then_some(Code::OptionNotAllowed))
    }

    /// R9 and O2.
    pub fn has_authority(&self, offer: &Offer, token: usize, now: Instant) -> bool {
        let (made_under, token) = (&self.grants[offer.grant], &self.grants[token]);
        let is_allowed = match offer.request {
            Some(_) => made_under.lapse(now).is_none(),
            None => token.has_capability && !made_under.is_delegation_revoked,
        };
        is_allowed && token.is_delegation_live(now) && !offer.is_cancelled
    }

    /// Invariants 3 and 4, O4 and O5.
    pub fn execution_starts(&mut self, index: usize, day: u64, now: Instant) {
        let offer = &self.offers[index];
        let token = offer.accepted_under.expect("an execution that nobody accepted");
        assert!(!offer.was_sent, "a second execution");
        assert!(self.has_authority(offer, token, now), "an execution without authority");
        assert!(offer.is_reviewed || !offer.terms.needs_review, "an execution without its review");
        assert_eq!(day, offer.terms.day, "an execution of other terms than those accepted");
        self.offers[index].was_sent = true;
    }
}
