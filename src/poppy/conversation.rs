//! A conversation and its log of events, in the Party object of its owner (Poppy §8).

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::event::{
    CompanyMessage, ConversationState, EventBody, EventContent, Handoff, MessageAuthor,
};
use super::sign_in::Account;
use super::utterance::{Utterance, words};
use crate::clock::{DAY, Instant};
use crate::config::language::negotiate;
use crate::error::{Code, Error, Result};
use crate::oauth::token::require_unrefused;
use crate::seal::{Address, Party};
use crate::store::{BATCH, Expiring, Record, Tx};

const ID_PREFIX: &str = "cnv_";
/// How long a signed-out conversation is kept. It is brief, because any agent can start one.
const SIGNED_OUT_SECONDS: u64 = DAY;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Caller {
    pub party: Party,
    pub account: Option<Account>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Conversation {
    pub id: String,
    /// The account that the first signed-in request bound the conversation to. It never changes.
    pub customer: Option<Address>,
    pub parent: Option<String>,
    pub open_child: Option<String>,
    pub closed: bool,
    /// The agent's `context.locale`.
    pub locale: Option<String>,
    /// The language of the last phrase that the agent used.
    pub heard_in: Option<String>,
    /// How many events the conversation has had, which is also the number of the last one.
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
    /// The event as the agent reads it.
    pub body: Value,
    /// The key of the outbox entry that this event carries, until the agent has read it.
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
        conversation.admit(tx, caller)?;
        Ok(conversation)
    }

    /// Checks that the caller may use the conversation (Poppy §8). A bound one needs a token of its
    /// account, and is reported as missing to any other.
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

    /// When a record that is added to this conversation now will expire.
    pub fn keep_new_until(&self, tx: &Tx) -> Instant {
        let retention = tx.company.config.retention_seconds;
        tx.now.plus_seconds(if self.customer.is_some() { retention } else { SIGNED_OUT_SECONDS })
    }

    /// Keeps the conversation until `until` even if it is idle, so that it lasts as long as its sign-in
    /// and its relationships.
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

    /// The events after number `after` that have not expired.
    pub fn events_after(&self, tx: &Tx, after: u64, limit: usize) -> Result<Vec<Event>> {
        let limit = limit.min(self.events.saturating_sub(after) as usize);
        if limit == 0 {
            return Ok(Vec::new());
        }
        let batch = tx.batch::<Expiring<Event>>(Some(&event_key(&self.id, after)), limit)?;
        let events = batch.records.into_iter().map(|(_, stored)| stored.value);
        Ok(events.take_while(|event| event.conversation == self.id).collect())
    }

    /// Adds an event to the log. The caller must save the conversation.
    pub fn log(&mut self, tx: &mut Tx, content: EventContent) -> Result<()> {
        self.next_event(tx, content).save(tx)
    }

    fn next_event(&mut self, tx: &Tx, content: EventContent) -> Event {
        self.events += 1;
        let id = self.event_id(self.events);
        Event {
            conversation: self.id.clone(),
            number: self.events,
            customer: self.customer.clone(),
            body: json!(EventBody { id, created_at: tx.now.rfc3339(), content }),
            unread_entry: None,
            until: self.keep_new_until(tx),
        }
    }

    pub fn log_state(&mut self, tx: &mut Tx, handoff: Handoff) -> Result<()> {
        self.log(tx, EventContent::State(self.state(handoff)))
    }

    /// The conversation's state. The responder is never a human, because no handoff is ever accepted.
    pub fn state(&self, handoff: Handoff) -> ConversationState {
        ConversationState { handoff, responder: "agent", closed: self.closed }
    }

    /// The company's next message, for the caller to save.
    pub fn company_message(
        &mut self,
        tx: &mut Tx,
        utterance: &Utterance,
        as_of_request: Option<&str>,
    ) -> Event {
        let config = &tx.company.config;
        let locale = negotiate(config, self.locale.as_deref().or(self.heard_in.as_deref()));
        let content = utterance.content(&words(config, &locale));
        let id = format!("msg_{}", tx.random());
        let message = CompanyMessage {
            id,
            role: "company",
            author: MessageAuthor::Agent,
            as_of_request,
            content,
        };
        self.next_event(tx, EventContent::CompanyMessage { message })
    }

    pub fn reply(&mut self, tx: &mut Tx, request_id: &str, utterance: &Utterance) -> Result<()> {
        if matches!(utterance, Utterance::SignIn) {
            // This is how Poppy 1.0 expresses R12's `sign_in_required`.
            let scope = &tx.company.config.poppy.scope;
            self.log(tx, EventContent::Authorization { error: "insufficient_scope", scope })?;
        }
        self.company_message(tx, utterance, Some(request_id)).save(tx)
    }
}
