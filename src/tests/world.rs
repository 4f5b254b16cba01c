//! One customer's object, and the steps that a host takes around it.

use serde_json::{Value, json};

use crate::backend::events::FinishEvent;
use crate::clock::Instant;
use crate::company::Company;
use crate::consent::decision::{Decision, Submission};
use crate::consent::pending::Asked;
use crate::consent::view::{Status, View};
use crate::error::{Code, Result};
use crate::jose::{Jws, Portable, Unsigned, ready};
use crate::json::merged;
use crate::lifecycle::approve::RecordDecision;
use crate::lifecycle::redeem::Redeem;
use crate::lifecycle::revoke::RevokeRelationship;
use crate::oauth::details::{Details, RELATIONSHIP_TYPE};
use crate::outbox::delivery::{Attempt, BeginAttempt, FinishAttempt, InboxAnswer};
use crate::outbox::entry::ReadEntry;
use crate::outbox::initiate::{Body, Initiate, Initiated};
use crate::outbox::reply::{Answer, RecordReply, Reply};
use crate::relationship::delegation::{Authority, Claimant};
use crate::relationship::revocation::Revoker;
use crate::seal::{Address, Party, Place};
use crate::store::{MemoryStore, Tx, UseCase};
use crate::testing::company;
use crate::tests::backend::Backend;
use crate::wake::{Fire, Work};

pub const CUSTOMER: &str = "cus_1";
pub const CLIENT: &str = "https://agent.example/agent.json";

pub fn party() -> Party {
    Party { client_id: CLIENT.into(), sub: "person".into() }
}

pub fn claimant() -> Claimant {
    Claimant { sub: party().sub, jkt: "key".into() }
}

pub fn code<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|error| error.code)
}

pub fn http(status: u16, body: Value) -> InboxAnswer {
    InboxAnswer::Http { status, retry_after: None, body: body.to_string().into_bytes() }
}

pub struct World {
    pub company: Company,
    pub store: MemoryStore,
    pub now: Instant,
    pub backend: Backend,
    /// What the backend has received.
    pub events: Vec<Value>,
    transactions: u64,
}

impl World {
    pub fn new() -> Self {
        let now = Instant::from_seconds(1_800_000_000);
        Self {
            company: company(),
            store: MemoryStore::default(),
            now,
            backend: Backend::default(),
            events: Vec::new(),
            transactions: 0,
        }
    }

    pub fn transact<T>(&mut self, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        self.transactions += 1;
        let seed = self.transactions.to_string();
        self.store.transaction(|store| body(&mut Tx::new(&self.company, store, self.now, &seed)))
    }

    pub fn run<U: UseCase>(&mut self, use_case: U) -> Result<U::Output> {
        self.transact(|tx| use_case.run(tx))
    }

    pub fn address(&self) -> Address {
        self.company.secrets.sealer.customer_address(CUSTOMER)
    }

    pub fn sign(&self, message: &Unsigned) -> Jws {
        ready(message.sign(&Portable, &self.company.secrets.relationship_keys.current))
            .flatten()
            .unwrap()
    }

    pub fn asked(&self, details: Value) -> Asked {
        Asked {
            client_id: CLIENT.into(),
            client_name: None,
            inbox_uri: Some("https://agent.example/inbox".into()),
            details: Details::parse(&self.company.config, &details.to_string()).unwrap(),
            created_at: self.now,
        }
    }

    pub fn decision(&self, asked: Asked, relationship: Value) -> Result<Decision> {
        let body = json!({
            "customer_id": CUSTOMER, "evidence": {"method": "password"}, "approved": true, "relationship": relationship,
        });
        let view = View {
            view_id: "en.view".into(),
            status: Status::Pending,
            locale: "en".into(),
            company: "Shop".into(),
            title: "Allow?".into(),
            message: String::new(),
            prompt: None,
        };
        Submission::parse(body.to_string().as_bytes())?.decide(asked, &view, self.now)
    }

    /// An approval that the agent has yet to redeem.
    pub fn approve(&mut self, details: Value) -> Place {
        self.now = self.now.plus_millis(1);
        let decision = self.decision(self.asked(details), json!(true)).unwrap();
        let place =
            Place { address: self.address(), key: self.transact(|tx| Ok(tx.new_key())).unwrap() };
        self.run(RecordDecision { place: place.clone(), decision }).unwrap();
        place
    }

    pub fn redeem(&mut self, place: &Place) -> Result<Authority> {
        self.run(Redeem { place: place.clone(), claimant: claimant() })
    }

    /// The new relationship's key.
    pub fn relate(&mut self, actions: &[&str], max_per_day: u32, duration_seconds: u64) -> String {
        let limits = json!({"max_per_day": max_per_day, "duration_seconds": duration_seconds});
        let place = self
            .approve(json!([{"type": RELATIONSHIP_TYPE, "actions": actions, "limits": limits}]));
        self.redeem(&place).unwrap();
        place.key
    }

    pub fn request(
        &self,
        relationship_key: Option<&str>,
        idempotency_key: &str,
        members: Value,
    ) -> Initiate {
        let body = merged(
            json!({"target": {"id": "P-1", "customer_id": CUSTOMER}, "summary": "Yours?"}),
            members,
        );
        Initiate {
            address: self.address(),
            relationship_key: relationship_key.map(str::to_owned),
            idempotency_key: idempotency_key.into(),
            body: Body::parse(body.to_string().as_bytes()).unwrap(),
            quote: None,
        }
    }

    /// Records a new request. The output is its entry's key, and the order to sign it.
    pub fn initiate(
        &mut self,
        relationship_key: &str,
        members: Value,
    ) -> Result<(String, Attempt)> {
        match self.run(&self.request(
            Some(relationship_key),
            &self.transactions.to_string(),
            members,
        ))? {
            Initiated::Recorded(entry, attempt) => Ok((entry.key, attempt)),
            _ => panic!("it was not recorded"),
        }
    }

    /// Signs if need be, and returns the post if it may start.
    pub fn begin(&mut self, attempt: Attempt) -> Option<Attempt> {
        let Attempt::Sign { key, message } = attempt else { return Some(attempt) };
        let signed = Some(self.sign(&message));
        self.run(BeginAttempt { key, signed }).unwrap()
    }

    pub fn finish(&mut self, post: Attempt, answer: InboxAnswer) -> Value {
        let Attempt::Post { key, number, .. } = post else { panic!("not a post") };
        self.run(FinishAttempt { key, number, answer }).unwrap()
    }

    pub fn entry(&mut self, key: &str) -> Value {
        self.run(ReadEntry(key.into())).unwrap()
    }

    pub fn reply(&mut self, entry_key: &str, decision: &str) -> Result<RecordReply> {
        let alert_id =
            self.entry(entry_key)["content"]["alert_id"].as_str().unwrap_or_default().to_owned();
        let relationship_key = entry_key.split('.').next().unwrap().to_owned();
        let reply = Reply {
            relationship_key,
            party: party(),
            answer: Answer { alert_id, decision: decision.into() },
        };
        let receipt = self.run(&reply)?;
        Ok(RecordReply { reply, receipt: self.sign(&receipt) })
    }

    pub fn revoke(&mut self, key: &str) {
        self.run(RevokeRelationship { key: key.into(), by: Revoker::Person, party: None }).unwrap();
    }

    /// Moves the clock from timer to timer. The backend takes every event, and `inbox` answers each post.
    pub fn wait(&mut self, seconds: u64, mut inbox: impl FnMut(&Attempt) -> InboxAnswer) {
        let end = self.now.plus_seconds(seconds);
        while let Some(timer) =
            self.transact(|tx| tx.timers(1)).unwrap().pop().filter(|timer| timer.due <= end)
        {
            self.now = self.now.max(timer.due);
            match self.run(Fire(timer)).unwrap() {
                Some(Work::Deliver(attempt)) => {
                    if let Some(post) = self.begin(attempt) {
                        let answer = inbox(&post);
                        self.finish(post, answer);
                    }
                }
                Some(Work::SendEvent(event)) => {
                    self.events.push(serde_json::from_str(&event.body).unwrap());
                    self.run(FinishEvent { key: event.key, accepted: true }).unwrap();
                }
                Some(Work::Operate(step)) => self.operate(step),
                Some(_) | None => {}
            }
        }
        self.now = end;
    }

    pub fn events_of(&self, kind: &str) -> Vec<&Value> {
        self.events
            .iter()
            .filter(|event| event["type"] == kind)
            .map(|event| &event["data"])
            .collect()
    }
}
