//! A conversation and its log of events, in the Party object of its owner (Poppy §8).

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::sign_in::Account;
use super::utterance::{Utterance, words};
use crate::clock::{DAY, Instant};
use crate::config::language::negotiate;
use crate::error::{Code, Error, Result};
use crate::json::merged;
use crate::oauth::token::require_unrefused;
use crate::seal::{Address, Party};
use crate::store::{BATCH, Expiring, Record, Tx};

const ID_PREFIX: &str = "cnv_";
/// Any agent can start one, so what names no account is kept only briefly.
const SIGNED_OUT_SECONDS: u64 = DAY;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Caller {
    pub party: Party,
    pub account: Option<Account>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Conversation {
    pub id: String,
    /// Set by the first signed-in request, for good.
    pub customer: Option<Address>,
    pub parent: Option<String>,
    pub open_child: Option<String>,
    pub closed: bool,
    /// The agent's `context.locale`.
    pub locale: Option<String>,
    /// The language of the last phrase that it used.
    pub heard_in: Option<String>,
    /// How many events it has had, which is the number of the last.
    pub events: u64,
    /// How many messages wait for their reply.
    pub unanswered: u32,
    until: Instant,
}

impl Record for Conversation {
    const KIND: &'static str = "conversation";
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Event {
    pub conversation: String,
    pub number: u64,
    pub(crate) customer: Option<Address>,
    /// As the agent reads it.
    pub body: Value,
    /// The key of the outbox entry that it carries, until the agent has read it.
    pub unread_entry: Option<String>,
    until: Instant,
}

impl Record for Event {
    const KIND: &'static str = "conversation_event";
}

fn event_key(conversation: &str, number: u64) -> String {
    format!("{conversation}.{number:010}")
}

impl Event {
    pub fn save(&self, tx: &mut Tx) -> Result<()> {
        tx.put_expiring(&event_key(&self.conversation, self.number), self, self.until)
    }
}

pub fn not_found() -> Error {
    Code::ConversationNotFound.because("there is no such conversation")
}

impl Conversation {
    pub fn new(tx: &mut Tx) -> Self {
        Self {
            id: format!("{ID_PREFIX}{}", tx.new_key()),
            customer: None,
            parent: None,
            open_child: None,
            closed: false,
            locale: None,
            heard_in: None,
            events: 0,
            unanswered: 0,
            until: tx.now,
        }
    }

    pub fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        Ok(tx.get_expiring(id)?.map(|(conversation, _)| conversation))
    }

    pub fn load(tx: &mut Tx, id: &str, caller: &Caller) -> Result<Self> {
        let mut conversation = Self::find(tx, id)?.ok_or_else(not_found)?;
        conversation.admit(tx, caller).map(|()| conversation)
    }

    /// Poppy §8: once bound, it needs a token of its account, and to another account it does not exist.
    pub fn admit(&mut self, tx: &mut Tx, caller: &Caller) -> Result<()> {
        let Some(Account { sign_in, until }) = &caller.account else {
            return match self.customer {
                Some(_) => Err(Code::Unauthorized.because("this conversation needs its account")),
                None => Ok(()),
            };
        };
        require_unrefused(tx, &sign_in.key)?;
        match &self.customer {
            Some(customer) if *customer != sign_in.address => Err(not_found()),
            Some(_) if self.until >= *until => Ok(()),
            Some(_) => self.hold_until(tx, *until),
            None => self.bind(tx, &sign_in.address, *until),
        }
    }

    fn bind(&mut self, tx: &mut Tx, customer: &Address, until: Instant) -> Result<()> {
        self.customer = Some(customer.clone());
        for event in self.events_after(tx, 0, BATCH)? {
            Event { customer: self.customer.clone(), until: self.keep_new_until(tx), ..event }
                .save(tx)?;
        }
        self.hold_until(tx, until)
    }

    /// The end of a record of this conversation that is made now.
    pub fn keep_new_until(&self, tx: &Tx) -> Instant {
        let retention = tx.company.config.retention_seconds;
        tx.now.plus_seconds(if self.customer.is_some() { retention } else { SIGNED_OUT_SECONDS })
    }

    /// However idle it is, it lasts as long as its sign-in and its relationships.
    pub fn hold_until(&mut self, tx: &mut Tx, until: Instant) -> Result<()> {
        self.until = self.until.max(until).max(self.keep_new_until(tx));
        tx.put_expiring(&self.id, self, self.until)
    }

    pub fn save(&mut self, tx: &mut Tx) -> Result<()> {
        self.hold_until(tx, tx.now)
    }

    pub fn event_id(&self, number: u64) -> String {
        format!("{}-{number}", self.id.replacen(ID_PREFIX, "evt_", 1))
    }

    /// Those that are still kept.
    pub fn events_after(&self, tx: &Tx, after: u64, limit: usize) -> Result<Vec<Event>> {
        let limit = limit.min(self.events.saturating_sub(after) as usize);
        if limit == 0 {
            return Ok(Vec::new());
        }
        let batch = tx.batch::<Expiring<Event>>(Some(&event_key(&self.id, after)), limit)?;
        let events = batch.records.into_iter().map(|(_, stored)| stored.value);
        Ok(events.take_while(|event| event.conversation == self.id).collect())
    }

    /// The caller saves the conversation.
    pub fn log(&mut self, tx: &mut Tx, kind: &str, members: Value) -> Result<()> {
        self.next_event(tx, kind, members).save(tx)
    }

    fn next_event(&mut self, tx: &Tx, kind: &str, members: Value) -> Event {
        self.events += 1;
        let head =
            json!({"id": self.event_id(self.events), "type": kind, "created_at": tx.now.rfc3339()});
        Event {
            conversation: self.id.clone(),
            number: self.events,
            customer: self.customer.clone(),
            body: merged(head, members),
            unread_entry: None,
            until: self.keep_new_until(tx),
        }
    }

    pub fn log_state(&mut self, tx: &mut Tx, handoff: &str) -> Result<()> {
        self.log(tx, "state", self.state(handoff))
    }

    /// No person ever takes over.
    pub fn state(&self, handoff: &str) -> Value {
        json!({"handoff": handoff, "responder": "agent", "closed": self.closed})
    }

    /// The company's next message, for the caller to save.
    pub fn company_message(&mut self, tx: &mut Tx, utterance: &Utterance, hints: Value) -> Event {
        let config = &tx.company.config;
        let locale = negotiate(config, self.locale.as_deref().or(self.heard_in.as_deref()));
        let content = utterance.content(&words(config, &locale));
        let head = json!({"id": format!("msg_{}", tx.random()), "role": "company", "author": {"type": "agent"}});
        self.next_event(tx, "message", json!({"message": merged(merged(head, hints), content)}))
    }

    pub fn reply(&mut self, tx: &mut Tx, request_id: &str, utterance: &Utterance) -> Result<()> {
        if matches!(utterance, Utterance::SignIn) {
            // R12's `sign_in_required`, as Poppy 1.0 says it.
            let scope = &tx.company.config.poppy.scope;
            self.log(tx, "authorization", json!({"error": "insufficient_scope", "scope": scope}))?;
        }
        self.company_message(tx, utterance, json!({"as_of_request": request_id})).save(tx)
    }
}
