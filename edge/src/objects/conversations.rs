//! The I/O of Poppy conversations: calls between a Party and a Customer object, and long polls.

use js_sys::{Function, Promise};
use serde_json::{Value, json};
use vxp_relationship::error::Result;
use vxp_relationship::poppy::append::{Announcement, Append, FinishAnnouncement};
use vxp_relationship::poppy::errand::{Errand, FinishErrand, Purpose};
use vxp_relationship::poppy::post::{Post, Posted};
use vxp_relationship::poppy::read::ReadEvents;
use vxp_relationship::poppy::respond::{Respond, Response, outcome};
use vxp_relationship::poppy::utterance::Utterance;
use vxp_relationship::relationship::delivery::InboxAnswer;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use super::{Object, Steps};
use crate::outbound::UNREACHABLE;
use crate::platform::{clear_timeout, now, set_timeout};

/// A read past these is answered at once, which Poppy allows.
const MAX_WAITING_READS: u32 = 32;

/// The output is the conversation's id.
impl Steps for Post {
    type Output = String;

    async fn run_in(self, object: &Object) -> Result<String> {
        let Posted { conversation_id, errand } = object.run(self)?;
        object.try_errand(errand).await;
        object.wake_readers();
        Ok(conversation_id)
    }
}

impl Steps for ReadEvents {
    type Output = Value;

    async fn run_in(self, object: &Object) -> Result<Value> {
        let deadline = now().plus_seconds(self.wait_seconds);
        loop {
            let read = object.run(&self)?;
            let millis_left = deadline.0.saturating_sub(now().0);
            if !read.is_worth_waiting || !object.wait_for_event(millis_left).await {
                object.try_errand(read.errand).await;
                return Ok(read.body);
            }
        }
    }
}

impl Steps for Append {
    type Output = bool;

    async fn run_in(self, object: &Object) -> Result<bool> {
        object.run(self).inspect(|_| object.wake_readers())
    }
}

impl Steps for Respond {
    type Output = Utterance;

    async fn run_in(self, object: &Object) -> Result<Utterance> {
        match object.run(&self)? {
            Response::Say(utterance) => Ok(utterance),
            Response::Reply(reply) => outcome(&reply, reply.clone().run_in(object).await),
        }
    }
}

impl Object {
    /// The agent's call has succeeded either way: a timer repeats an errand that fails.
    async fn try_errand(&self, errand: Option<Errand>) {
        if let Some(errand) = errand
            && let Err(error) = self.run_errand(errand).await
        {
            self.edge.log().failure("errand_failed", &error, json!({}));
        }
    }

    pub(super) async fn run_errand(&self, errand: Errand) -> Result<()> {
        let customer = self.edge.customer(&errand.customer);
        let reply = match &errand.purpose {
            Purpose::Respond(respond) => Some(customer.ask(respond).await?),
            Purpose::NoteRead(note) => customer.ask(note).await.map(|()| None)?,
        };
        self.run(FinishErrand { key: errand.key, reply }).map(|()| self.wake_readers())
    }

    pub(super) async fn announce(&self, announcement: &Announcement) -> Result<()> {
        let agreement = self.edge.sign(&announcement.agreement).await?;
        let append = announcement.signed(&self.edge.company, agreement);
        let was_logged = self.edge.party(&append.party).ask(&append).await?;
        self.run(FinishAnnouncement { key: announcement.relationship.key.clone(), was_logged })
    }

    pub(super) async fn append(
        &self,
        append: &Append,
        first: Option<&Announcement>,
    ) -> InboxAnswer {
        let logged = async {
            if let Some(announcement) = first {
                self.announce(announcement).await?;
            }
            self.edge.party(&append.party).ask(append).await
        };
        match logged.await {
            Ok(true) => InboxAnswer::Logged,
            Ok(false) => InboxAnswer::NoConversation,
            Err(_) => InboxAnswer::None(UNREACHABLE),
        }
    }

    /// False if the time ran out, or too many wait already.
    async fn wait_for_event(&self, millis: u64) -> bool {
        let readers = self.memory.readers();
        if millis == 0 || readers.size() >= MAX_WAITING_READS {
            return false;
        }
        let mut wake = JsValue::UNDEFINED.unchecked_into();
        let woken = Promise::new(&mut |resolve, _| wake = resolve);
        let timer = set_timeout(&wake, millis as f64);
        readers.add(&wake);
        let by_event = JsFuture::from(woken).await.is_ok_and(|value| value.is_truthy());
        readers.delete(&wake);
        clear_timeout(&timer);
        by_event
    }

    fn wake_readers(&self) {
        for reader in self.memory.readers().values().into_iter().flatten() {
            reader.unchecked_into::<Function>().call1(&JsValue::NULL, &true.into()).ok();
        }
    }
}
