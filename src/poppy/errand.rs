//! A call that a Party object owes a Customer object. It is stored first, so a crash only delays it.

use serde::{Deserialize, Serialize};

use super::conversation::Conversation;
use super::respond::Respond;
use super::utterance::Utterance;
use crate::clock::{Instant, MINUTE};
use crate::error::Result;
use crate::outbox::entry::NoteRead;
use crate::retry::{LEASE_SECONDS, after_failures};
use crate::seal::Address;
use crate::store::{Job, Record, Tx, UseCase};

const MAX_TRIES: usize = 12;
const MAX_DELAY_SECONDS: u64 = 5 * MINUTE;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Respond(Respond),
    NoteRead(NoteRead),
}

/// The host makes the call, then runs [`FinishErrand`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Errand {
    pub key: String,
    pub customer: Address,
    pub purpose: Purpose,
    tries: usize,
    due: Option<Instant>,
}

impl Record for Errand {
    const KIND: &'static str = "errand";
}

impl Errand {
    pub(super) fn start(tx: &mut Tx, customer: Address, purpose: Purpose) -> Result<Self> {
        Self { key: tx.new_key(), customer, purpose, tries: 0, due: None }.lease(tx)
    }

    fn lease(mut self, tx: &mut Tx) -> Result<Self> {
        self.tries += 1;
        let due = after_failures(tx, self.tries, MAX_DELAY_SECONDS).plus_seconds(LEASE_SECONDS);
        tx.reschedule(Job::Errand(self.key.clone()), &mut self.due, Some(due))?;
        tx.put(&self.key, &self)?;
        Ok(self)
    }
}

pub(crate) fn retry(tx: &mut Tx, key: String) -> Result<Option<Errand>> {
    let Some(mut errand) = tx.get::<Errand>(&key)? else { return Ok(None) };
    if errand.tries >= MAX_TRIES {
        FinishErrand { key, reply: Some(Utterance::Failed) }.run(tx)?;
        return Ok(None);
    }
    if let Purpose::Respond(respond) = &mut errand.purpose {
        respond.is_retry = true;
    }
    errand.lease(tx).map(Some)
}

pub struct FinishErrand {
    pub key: String,
    pub reply: Option<Utterance>,
}

impl UseCase for FinishErrand {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let Some(mut errand) = tx.get::<Errand>(&self.key)? else { return Ok(()) };
        tx.delete::<Errand>(&self.key)?;
        tx.reschedule(Job::Errand(self.key), &mut errand.due, None)?;
        let (Purpose::Respond(respond), Some(reply)) = (errand.purpose, self.reply) else {
            return Ok(());
        };
        let Some(mut conversation) = Conversation::find(tx, &respond.conversation_id)? else {
            return Ok(());
        };
        conversation.unanswered = conversation.unanswered.saturating_sub(1);
        // Poppy §8: no message follows a close.
        if !conversation.closed {
            conversation.reply(tx, &respond.request_id, &reply)?;
        }
        conversation.save(tx)
    }
}
