//! The company's request, from its call to the end of its first attempt.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::operation::quote::Quote;
use vxp_relationship::outbox::delivery::{Attempt, Enqueue};
use vxp_relationship::outbox::entry::{Entry, ReadEntry};
use vxp_relationship::outbox::initiate::{Initiate, Initiated};
use vxp_relationship::outbox::retry::RetryEntry;
use vxp_relationship::wake::Work;
use vxp_relationship::wake::connections::Lane;

use super::connection::Connection;
use super::{Object, Steps};

/// How long a caller waits for a first attempt that is queued. Then it gets the record as it stands.
const MAX_QUEUED_SECONDS: u64 = 15;

/// The output is the HTTP status and the outbox record.
#[derive(Serialize, Deserialize)]
pub struct SendRequest {
    pub request: Initiate,
    pub respond_async: bool,
}

impl Steps for SendRequest {
    type Output = (u16, Value);

    async fn run_in(mut self, object: &Object) -> Result<Self::Output> {
        loop {
            object.edge.load_controls().await;
            match object.run(&self.request)? {
                Initiated::NeedsQuote(call) => {
                    self.request.quote = Some(Quote::read(object.ask_backend(call).await?)?);
                }
                Initiated::Repeat(record) => return Ok((200, record)),
                Initiated::Recorded(entry, attempt) if self.respond_async => {
                    return Ok((202, object.deliver_later(&entry, attempt)?));
                }
                Initiated::Recorded(entry, attempt) => {
                    let record = object.deliver_now(entry.key, attempt).await;
                    return Ok((201, record.map_err(explain_erasure)?));
                }
            }
        }
    }
}

impl Steps for RetryEntry {
    type Output = Value;

    async fn run_in(self, object: &Object) -> Result<Value> {
        object.edge.load_controls().await;
        if object.run(&self)? {
            object.wait_for(&self.0, object.edge.now().plus_seconds(MAX_QUEUED_SECONDS)).await;
        }
        object.run(ReadEntry(self.0))
    }
}

/// Only an erasure removes a record while its first attempt is under way.
fn explain_erasure(error: Error) -> Error {
    match error.code {
        Code::OutboxNotFound => Code::RelationshipNotFound
            .because("the customer was erased while this was being sent; it may have arrived"),
        _ => error,
    }
}

impl Object {
    fn deliver_later(&self, entry: &Entry, attempt: Attempt) -> Result<Value> {
        let Some(connection) = self.connect_in_turn(&entry.key)? else {
            return self.run(Enqueue(entry.key.clone()));
        };
        self.start(Work::Deliver(attempt), Some(connection))?;
        Ok(entry.view())
    }

    async fn deliver_now(&self, key: String, attempt: Attempt) -> Result<Value> {
        if let Some(_connection) = self.connect_in_turn(&key)? {
            if let Some((record, _)) = self.deliver(attempt).await? {
                return Ok(record);
            }
        } else {
            self.run(Enqueue(key.clone()))?;
            self.wait_for(&key, self.edge.now().plus_seconds(MAX_QUEUED_SECONDS)).await;
        }
        self.run(ReadEntry(key))
    }

    /// Reserves a connection to the entry's inbox. Gives `None` if there is none free, or earlier
    /// messages are waiting.
    pub(super) fn connect_in_turn(&self, key: &str) -> Result<Option<Connection>> {
        let lane = Lane::of_entry(key);
        if self.with_agenda(|agenda| agenda.has_queue(&lane))? {
            return Ok(None);
        }
        self.connect(lane)
    }
}
