//! The events that the backend has not taken, for support to read and to send again.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::events::Event;
use crate::error::{Code, Error, Result};
use crate::store::{PageRequest, Tx, UseCase};

pub fn event_not_found() -> Error {
    Code::EventNotFound.because("there is no such event, or the backend has taken it")
}

#[derive(Serialize, Deserialize)]
pub struct ListEvents(pub PageRequest);

impl UseCase for ListEvents {
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        let page = tx.page::<Event>("", &self.0)?;
        let events = page.records.iter().map(Event::view).collect::<Result<Vec<_>>>()?;
        Ok(json!({"events": events, "next": page.next}))
    }
}

/// Holds the event's key.
#[derive(Serialize, Deserialize)]
pub struct ReadEvent(pub String);

impl UseCase for ReadEvent {
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        tx.get::<Event>(&self.0)?.ok_or_else(event_not_found)?.view()
    }
}

/// Holds the key of one event, or `None` for all of the customer's.
#[derive(Serialize, Deserialize)]
pub struct ReplayEvents(pub Option<String>);

impl UseCase for ReplayEvents {
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        let mut replayed = 0;
        let mut replay = |tx: &mut Tx, key: &str, event: Event| {
            replayed += 1;
            event.replay(tx, key)
        };
        match self.0 {
            Some(key) => replay(tx, &key, tx.get(&key)?.ok_or_else(event_not_found)?)?,
            None => tx.for_each(replay)?,
        }
        Ok(json!({"replayed": replayed}))
    }
}
