//! The inbox, the backend, and a network that delays messages and loses them in either direction.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::backend::events::{EventPost, FinishEvent};
use crate::clock::Instant;
use crate::operation::execute::{FinishStep, Purpose, Step};
use crate::outbox::delivery::{FinishAttempt, InboxAnswer};
use crate::tests::simulation::history::{History, Waiting};
use crate::tests::world::http;

pub enum Message {
    Post { request: usize, number: usize },
    Call(Step),
    Event(EventPost),
}

/// The company's system, with one order in it.
#[derive(Default)]
pub struct Backend {
    pub quotes: u64,
    day: u64,
    /// The operations that it says it applied, and those that it really did.
    claimed: BTreeSet<String>,
    pub applied: BTreeSet<String>,
    /// The bodies that it accepted, by `webhook-id`.
    pub events: BTreeMap<String, String>,
}

impl History<'_> {
    pub fn send(&mut self, message: Message) {
        self.waiting.push(Waiting::Message { message, is_awaited: true });
    }

    fn fails(&mut self, one_in: usize) -> bool {
        !self.is_calm && self.dice.one_in(one_in)
    }

    pub fn carry(&mut self, message: Message, is_awaited: bool) {
        if !is_awaited {
            if !self.fails(2) {
                self.arrive(&message);
            }
            return;
        }
        let has_timed_out = self.fails(5);
        let answer = if has_timed_out { None } else { self.arrive(&message) };
        let answer = answer.filter(|_| !self.fails(8));
        self.trace(format_args!("the answer is {answer:?}"));
        match &message {
            Message::Post { request, number } => self.finish_attempt(*request, *number, answer),
            Message::Call(Step { key, purpose, .. }) => {
                let answer = answer.map(|(_, body)| body);
                let finish = FinishStep { key: key.clone(), purpose: *purpose, answer };
                self.later(|history| {
                    history.run(finish).unwrap().into_iter().for_each(|next| history.operate(next));
                });
            }
            Message::Event(EventPost { key, .. }) => {
                let finish = FinishEvent { key: key.clone(), accepted: answer.is_some() };
                self.later(|history| _ = history.run(finish).unwrap());
            }
        }
        if has_timed_out {
            self.waiting.insert(0, Waiting::Message { message, is_awaited: false });
        }
    }

    /// A status and a body. The backend's failures are all the same to the edge, so they are `None`.
    fn arrive(&mut self, message: &Message) -> Option<(u16, Value)> {
        match message {
            Message::Post { request, .. } => Some(self.inbox(*request)),
            _ if self.fails(8) => None,
            Message::Call(step) => Some((200, self.answer_call(step))),
            Message::Event(EventPost { id, body, .. }) => {
                let first = self.backend.events.entry(id.clone()).or_insert_with(|| body.clone());
                assert_eq!(first, body, "one event with two bodies");
                Some((200, Value::Null))
            }
        }
    }

    fn inbox(&mut self, request: usize) -> (u16, Value) {
        if self.fails(6) {
            return (self.dice.pick(&[400, 429, 500, 503]), json!({}));
        }
        if std::mem::replace(&mut self.model.requests[request].has_arrived, true) {
            self.count("redelivery");
            return (409, json!({"error": "replayed_jti"}));
        }
        (202, json!({}))
    }

    fn finish_attempt(&mut self, index: usize, number: usize, answer: Option<(u16, Value)>) {
        self.later(move |history| {
            let request = &mut history.model.requests[index];
            match answer {
                Some((202, _)) => request.is_known_delivered = true,
                Some((409, _)) if number > 0 => request.is_known_delivered = true,
                Some((400 | 409, _)) => request.was_refused = true,
                _ => {}
            }
            let key = request.key.clone();
            let answer = answer.map_or(InboxAnswer::None("timeout"), |it| http(it.0, it.1));
            history.run(FinishAttempt { key, number, answer }).unwrap();
        });
    }

    fn answer_call(&mut self, Step { purpose, call, .. }: &Step) -> Value {
        let id = call.data["operation_id"].as_str().unwrap();
        if *purpose != Purpose::Execute {
            let execution =
                if self.backend.claimed.contains(id) { "applied" } else { "not_applied" };
            return json!({"observed": {"day": self.backend.day}, "execution": execution});
        }
        let not_after = Instant::parse_rfc3339(call.data["not_after"].as_str().unwrap()).unwrap();
        if self.now() >= not_after || self.fails(10) {
            return json!({"status": "refused", "reason": "precondition_failed"});
        }
        self.backend.claimed.insert(id.into());
        // O7: a backend can say that it applied what it did not.
        if !self.fails(8) {
            self.backend.applied.insert(id.into());
            self.backend.day = call.data["terms"]["day"].as_u64().unwrap();
        }
        json!({"status": "applied"})
    }
}
