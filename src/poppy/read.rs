//! Poppy §8: reading a conversation from a cursor.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::conversation::{Caller, Conversation, Event};
use super::errand::{Errand, Purpose};
use super::event::{ConversationState, Handoff};
use crate::error::{Code, Result};
use crate::outbox::entry::NoteRead;
use crate::store::{Tx, UseCase};

const PAGE_EVENTS: usize = 100;
const MAX_WAIT_SECONDS: u64 = 25;

/// Parses the `wait` parameter. A long wait is shortened, never refused.
pub fn parse_wait(text: &str) -> Result<u64> {
    if text.is_empty() || !text.bytes().all(|c| c.is_ascii_digit()) {
        return Err(Code::InvalidRequest.because("wait: must be whole seconds, 0 or more"));
    }
    Ok(text.parse().unwrap_or(u64::MAX).min(MAX_WAIT_SECONDS))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ReadEvents {
    pub caller: Caller,
    pub conversation_id: String,
    pub cursor: Option<String>,
    pub wait_seconds: u64,
}

#[derive(Serialize)]
struct EventPage<'a> {
    conversation_id: &'a str,
    cursor: Option<String>,
    has_more: bool,
    working: bool,
    events: Vec<Value>,
    #[serde(flatten)]
    state: ConversationState,
}

pub struct Read {
    pub body: Value,
    /// Whether no event follows the cursor yet, and one still can.
    pub is_worth_waiting: bool,
    /// The errand that tells the Customer object which requests the agent has now read.
    pub errand: Option<Errand>,
}

impl Conversation {
    /// The number of the cursor's event.
    pub(super) fn position(&self, cursor: &str) -> Result<u64> {
        let number = cursor.rsplit_once('-').and_then(|(_, number)| number.parse().ok());
        let is_ours =
            |number: &u64| (1..=self.events).contains(number) && self.event_id(*number) == cursor;
        number.filter(is_ours).ok_or_else(|| {
            Code::InvalidCursor.because("cursor: must be the id of an event of this conversation")
        })
    }

    fn page(&self, tx: &Tx, cursor: Option<&str>) -> Result<Vec<Event>> {
        let Some(cursor) = cursor else { return self.events_after(tx, 0, PAGE_EVENTS) };
        let after = self.position(cursor)?;
        let events = self.events_after(tx, after, PAGE_EVENTS)?;
        if after < self.events && events.first().is_none_or(|event| event.number != after + 1) {
            return Err(Code::CursorExpired.because("events after this cursor are no longer kept"));
        }
        Ok(events)
    }
}

impl UseCase for &ReadEvents {
    type Output = Read;

    fn run(self, tx: &mut Tx) -> Result<Read> {
        let conversation = Conversation::load(tx, &self.conversation_id, &self.caller)?;
        let mut events = conversation.page(tx, self.cursor.as_deref())?;
        let mut keys = Vec::new();
        for event in &mut events {
            if let Some(key) = event.unread_entry.take() {
                keys.push(key);
                event.save(tx)?;
            }
        }
        let errand = match conversation.customer.clone() {
            Some(customer) if !keys.is_empty() => {
                Some(Errand::start(tx, customer, Purpose::NoteRead(NoteRead { keys, at: tx.now }))?)
            }
            _ => None,
        };
        let last = events.last().map(|event| event.number);
        let page = EventPage {
            conversation_id: &conversation.id,
            cursor: last.map(|number| conversation.event_id(number)).or(self.cursor.clone()),
            has_more: last.is_some_and(|number| number < conversation.events),
            working: conversation.unanswered > 0 && !conversation.closed,
            events: events.into_iter().map(|event| event.body).collect(),
            state: conversation.state(Handoff::None),
        };
        Ok(Read {
            body: json!(page),
            is_worth_waiting: last.is_none() && !conversation.closed,
            errand,
        })
    }
}
