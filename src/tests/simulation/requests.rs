//! The company's requests, and the agent's answers to its questions.

use std::ops::ControlFlow::{Break, Continue};

use serde_json::json;

use crate::clock::{DAY, HOUR, Instant, MINUTE};
use crate::error::{Code, Result};
use crate::json::merged;
use crate::operation::quote::Quote;
use crate::outbox::delivery::{Attempt, BeginAttempt};
use crate::outbox::entry::{CancelEntry, Entry};
use crate::outbox::initiate::{Initiate, Initiated};
use crate::outbox::reply::{Answer, RecordReply, Reply};
use crate::seal::Party;
use crate::store::{Tx, UseCase};
use crate::testing::{NOTICE, PROPOSAL, QUESTION};
use crate::tests::simulation::history::{History, stamped};
use crate::tests::simulation::model::{Request, Terms};
use crate::tests::simulation::network::Message;
use crate::tests::world::{CUSTOMER, party};

/// A call as the company would repeat it. No two have the same body.
#[derive(Clone, Copy)]
pub struct Call {
    number: usize,
    idempotency_key: usize,
    /// `None` names the customer.
    grant: Option<usize>,
    action: &'static str,
    is_own_target: bool,
    expires_in: u64,
}

/// A request, its signature and its first attempt, with no other call in between.
struct Uninterrupted<'a>(&'a Initiate);

impl UseCase for Uninterrupted<'_> {
    type Output = Initiated;

    fn run(self, tx: &mut Tx) -> Result<Initiated> {
        match self.0.admit(tx)? {
            Continue(admitted) => {
                let signed = stamped(tx.company, &admitted.message());
                admitted.begin(tx, signed)
            }
            Break(outcome) => Ok(outcome),
        }
    }
}

impl History<'_> {
    pub fn initiate(&mut self) {
        let number = self.model.calls.len();
        let grant = self.dice.index(&self.model.grants, |grant| grant.is_recorded);
        let call = Call {
            number,
            idempotency_key: if self.dice.one_in(15) {
                self.dice.below(number + 1)
            } else {
                number
            },
            grant: grant.filter(|_| !self.dice.one_in(4)),
            action: self.dice.pick(&[QUESTION, QUESTION, PROPOSAL, PROPOSAL, NOTICE]),
            is_own_target: !self.dice.one_in(15),
            expires_in: self.dice.pick(&[5, MINUTE, HOUR, DAY]),
        };
        self.model.calls.push(call);
        self.make(call, None);
    }

    pub fn repeat_a_call(&mut self) {
        if let Some(index) = self.dice.index(&self.model.calls, |_| true) {
            self.make(self.model.calls[index], None);
        }
    }

    fn use_case(&self, call: Call, terms: Option<Terms>) -> Initiate {
        let owner = if call.is_own_target { CUSTOMER } else { "someone else" };
        let members = json!({
            "action": call.action, "summary": call.number.to_string(),
            "target": {"id": "P-1", "customer_id": owner},
        });
        let of_its_kind = match call.action {
            QUESTION => json!({"expires_in": call.expires_in}),
            PROPOSAL => json!({"parameters": {}}),
            _ => json!({}),
        };
        let relationship = call.grant.map(|grant| self.model.grants[grant].key());
        let (key, members) = (call.idempotency_key.to_string(), merged(members, of_its_kind));
        let mut initiate = self.world.request(relationship.as_deref(), &key, members);
        initiate.quote = terms.map(|terms| Quote::read(terms.quoted()).unwrap());
        initiate
    }

    /// Invariant 1: the model knows the one right outcome of every call.
    fn make(&mut self, call: Call, terms: Option<Terms>) {
        let (initiate, now) = (self.use_case(call, terms), self.now());
        let outcome = if self.dice.one_in(2) {
            self.run(&initiate)
        } else {
            self.run(Uninterrupted(&initiate))
        };
        let refusal = outcome.as_ref().err().map(|error| error.code);
        if let Some(&(first, request)) = self.model.first_calls.get(&call.idempotency_key) {
            if first != call.number {
                return assert_eq!(refusal, Some(Code::IdempotencyKeyReused));
            }
            let Ok(Initiated::Repeat(record)) = outcome else { panic!("a repeat was not known") };
            assert_eq!(record["outbox_id"], self.model.requests[request].outbox_id);
            return self.count("repeat");
        }
        let Some(grant) = call.grant.or_else(|| self.model.newest_fit(call.action, now)) else {
            return assert!(refusal.is_some(), "a request with no relationship that allows it");
        };
        let expected = self.model.grants[grant].refusal(call.action, call.is_own_target, now);
        assert_eq!(refusal, expected, "R6");
        match outcome {
            Ok(Initiated::Recorded(entry, attempt)) => {
                self.acknowledge(call, grant, &entry, terms);
                self.deliver(attempt);
            }
            Ok(Initiated::NeedsQuote(_)) => self.later(move |history| {
                let terms = history.quote();
                history.make(call, Some(terms));
            }),
            Ok(Initiated::Repeat(_)) => panic!("a new call was taken for a repeat"),
            Err(_) => {}
        }
    }

    fn acknowledge(&mut self, call: Call, grant: usize, entry: &Entry, terms: Option<Terms>) {
        let (record, now, index) = (entry.view(), self.now(), self.model.requests.len());
        let granted = &mut self.model.grants[grant];
        assert_eq!(record["relationship_id"], granted.started.as_ref().unwrap().relationship_id);
        granted.charges.push(now);
        let ends_at = now.plus_seconds(call.expires_in).min(granted.ends_at().unwrap());
        let question = record["content"]["alert_id"].as_str().map(|id| (id.to_owned(), ends_at));
        let message_ends_at = Instant::from_seconds(now.seconds() + HOUR);
        self.model.first_calls.insert(call.idempotency_key, (call.number, index));
        self.model.requests.push(Request {
            key: entry.key.clone(),
            outbox_id: entry.id.clone(),
            grant,
            deliver_by: question.as_ref().map_or(message_ends_at, |it| it.1.min(message_ends_at)),
            question,
            first_body: None,
            has_arrived: false,
            is_known_delivered: false,
            was_refused: false,
            is_cancelled: false,
            answer: None,
        });
        if let Some(terms) = terms {
            self.note_offer(&record["content"], grant, Some(index), terms);
        }
    }

    pub fn deliver(&mut self, attempt: Attempt) {
        match attempt {
            Attempt::Sign { key, message } => self.later(move |history| {
                let signed = Some(history.sign(&message));
                if let Some(post) = history.run(BeginAttempt { key, signed }).unwrap() {
                    history.deliver(post);
                }
            }),
            Attempt::Post { key, number, body, .. } => {
                let request = self.model.requests.iter().position(|it| it.key == key).unwrap();
                self.model.attempt_starts(request, &body, self.world.now);
                self.send(Message::Post { request, number });
            }
            Attempt::Append { .. } => panic!("there is no conversation"),
        }
    }

    pub fn cancel(&mut self) {
        let Some(index) = self.dice.index(&self.model.requests, |_| true) else { return };
        let cancelled = self.run(CancelEntry(self.model.requests[index].key.clone()));
        let request = &mut self.model.requests[index];
        let offer = self.model.offers.iter_mut().find(|offer| offer.request == Some(index));
        let is_accepted = offer.as_ref().is_some_and(|offer| offer.accepted_under.is_some());
        assert_eq!(cancelled.is_err(), request.answer.is_some() || is_accepted, "cancelling");
        if cancelled.is_ok() {
            request.is_cancelled = true;
            offer.into_iter().for_each(|offer| offer.is_cancelled = true);
        }
    }

    pub fn reply(&mut self) {
        let is_asked = |request: &Request| request.has_arrived && request.question.is_some();
        let Some(index) = self.dice.index(&self.model.requests, is_asked) else { return };
        let decision = self.dice.pick(&["confirm", "confirm", "block", "block", "maybe"]);
        let request = &self.model.requests[index];
        let alert_id = request.question.as_ref().unwrap().0.clone();
        let mut reply = Reply {
            relationship_key: self.model.grants[request.grant].key(),
            party: party(),
            answer: Answer { alert_id, decision: decision.into() },
        };
        if self.dice.one_in(10) {
            reply.party = Party { sub: "another person".into(), ..party() };
            return assert_eq!(self.run(&reply).unwrap_err().code, Code::RelationshipNotFound);
        }
        let receipt = self.run(&reply);
        self.judge_reply(index, decision, receipt.as_ref().err().map(|error| error.code));
        let Ok(receipt) = receipt else { return };
        self.later(move |history| {
            let receipt = history.sign(&receipt);
            let refusal = history.run(RecordReply { reply, receipt }).err();
            history.judge_reply(index, decision, refusal.as_ref().map(|error| error.code));
            if refusal.is_none() {
                let request = &mut history.model.requests[index];
                (request.answer, request.is_known_delivered) = (Some(decision), true);
            }
        });
    }

    fn judge_reply(&self, index: usize, decision: &str, refusal: Option<Code>) {
        let (request, now) = (&self.model.requests[index], self.now());
        // A question ends with its delivery, though the agent may have it after all.
        let may_have_failed = request.was_refused || now >= request.deliver_by;
        if !(may_have_failed && refusal == Some(Code::AlertExpired)) {
            assert_eq!(refusal, self.model.reply_refusal(index, decision, now), "R17");
        }
    }
}
