//! The I/O of Poppy conversations: calls between a Party and a Customer object, and long polls.

use serde_json::{Value, json};
use vxp_relationship::clock::Instant;
use vxp_relationship::error::Result;
use vxp_relationship::outbox::announcement::{Announcement, FinishAnnouncement};
use vxp_relationship::outbox::append::Append;
use vxp_relationship::outbox::delivery::InboxAnswer;
use vxp_relationship::poppy::errand::{Errand, FinishErrand, Purpose};
use vxp_relationship::poppy::post::{Post, Posted};
use vxp_relationship::poppy::read::ReadEvents;
use vxp_relationship::poppy::respond::{Respond, Response, outcome};
use vxp_relationship::poppy::utterance::Utterance;

use super::{Object, Steps};
use crate::host::NoAnswer;

/// When this many reads are waiting, a further one is answered at once, which Poppy allows.
const MAX_WAITING_READS: usize = 32;
const EVENT_LOGGED: &str = "a conversation has a new event";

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
        let deadline = object.edge.now().plus_seconds(self.wait_seconds);
        loop {
            let read = object.run(&self)?;
            if !read.is_worth_waiting || !object.wait_for_event(deadline).await {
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
    /// Runs the errand once. Its failure does not fail the agent's call, because a timer repeats it.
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
            Purpose::NoteRead(note) => {
                customer.ask(note).await?;
                None
            }
        };
        self.run(FinishErrand { key: errand.key, reply })?;
        self.wake_readers();
        Ok(())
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
            Err(_) => InboxAnswer::None(NoAnswer::Unreachable.name()),
        }
    }

    /// Waits for a new event. Gives false if the time ran out, or too many reads are waiting already.
    async fn wait_for_event(&self, deadline: Instant) -> bool {
        self.host.count_waiting(EVENT_LOGGED) < MAX_WAITING_READS
            && self.wait_for(EVENT_LOGGED, deadline).await
    }

    fn wake_readers(&self) {
        self.notify(EVENT_LOGGED);
    }
}
