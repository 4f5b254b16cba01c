//! The events that the backend has not taken, for support to read and to send again.

use serde::{Deserialize, Serialize};

use super::events::Event;
use super::shapes::{EventPage, Replayed, UndeliveredEvent};
use crate::error::{Code, Error, Result};
use crate::store::{PageRequest, Shaped, Tx};

pub fn event_not_found() -> Error {
    Code::EventNotFound.because("there is no such event, or the backend has taken it")
}

#[derive(Serialize, Deserialize)]
pub struct ListEvents(pub PageRequest);

impl Shaped for ListEvents {
    type Shape = EventPage;

    fn shape(self, tx: &mut Tx) -> Result<EventPage> {
        let page = tx.page::<Event>("", &self.0)?;
        let events = page.records.iter().map(Event::view).collect::<Result<_>>()?;
        Ok(EventPage { events, next: page.next })
    }
}

pub type EventKey = String;

#[derive(Serialize, Deserialize)]
pub struct ReadEvent(pub EventKey);

impl Shaped for ReadEvent {
    type Shape = UndeliveredEvent;

    fn shape(self, tx: &mut Tx) -> Result<UndeliveredEvent> {
        tx.get::<Event>(&self.0)?.ok_or_else(event_not_found)?.view()
    }
}

/// Sends one event again or, with `None`, all of the customer's.
#[derive(Serialize, Deserialize)]
pub struct ReplayEvents(pub Option<EventKey>);

impl Shaped for ReplayEvents {
    type Shape = Replayed;

    fn shape(self, tx: &mut Tx) -> Result<Replayed> {
        let mut replayed = 0;
        let mut replay = |tx: &mut Tx, key: &str, event: Event| {
            replayed += 1;
            event.replay(tx, key)
        };
        match self.0 {
            Some(key) => replay(tx, &key, tx.get(&key)?.ok_or_else(event_not_found)?)?,
            None => tx.for_each(replay)?,
        }
        Ok(Replayed { replayed })
    }
}
