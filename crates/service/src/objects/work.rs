//! The I/O between an object's transactions. Other calls can run at every await.

use serde_json::{Value, json};
use vxp_relationship::backend::events::{EventPost, FinishEvent};
use vxp_relationship::batch::item::Health;
use vxp_relationship::consent::pending::{NoteConsent, Outcome};
use vxp_relationship::error::Result;
use vxp_relationship::lifecycle::approve::RecordDecision;
use vxp_relationship::operation::execute::{FinishStep, Step};
use vxp_relationship::outbox::delivery::{
    Attempt, BeginAttempt, FinishAttempt, InboxAnswer, NO_CONVERSATION,
};
use vxp_relationship::relationship::hint::HintPost;
use vxp_relationship::retry::POST_TIMEOUT_SECONDS;
use vxp_relationship::url_guard::GuardedUrl;
use vxp_relationship::wake::Work;

use super::Object;
use super::connection::Connection;
use crate::backend;
use crate::host::{Fetched, NoAnswer};
use crate::outbound::{Destination, Outbound};

const MAX_INBOX_ANSWER_BYTES: usize = 4096;

impl Object {
    /// Starts `work` in the background. Work that posts keeps its `connection` until it ends.
    pub(super) fn start(&self, work: Work, connection: Option<Connection>) -> Result<()> {
        let object = self.clone();
        self.edge.in_background(async move {
            let _connection = connection;
            match work {
                Work::Deliver(attempt) => {
                    let key = attempt.key().to_owned();
                    let delivered = object.deliver(attempt).await;
                    // The request that queued this attempt may be waiting for it.
                    object.notify(&key);
                    delivered.map(drop)
                }
                Work::Operate(step) => object.operate(step).await,
                Work::Announce(announcement) => object.announce(&announcement).await,
                Work::Errand(errand) => object.run_errand(errand).await,
                Work::SendEvent(event) => object.send_event(event).await,
            }
        })
    }

    pub(super) fn start_copying(&self, Outcome { place, uncopied, .. }: Outcome) -> Result<()> {
        let Some(decision) = uncopied else { return Ok(()) };
        let object = self.clone();
        self.edge.in_background(async move {
            let customer = object.edge.customer(&place.address);
            customer.ask(&RecordDecision { place, decision }).await?;
            object.run(NoteConsent::Copied)
        })
    }

    pub(super) fn start_hinting(
        &self,
        hint: HintPost,
        connection: Option<Connection>,
    ) -> Result<()> {
        let object = self.clone();
        self.edge.in_background(async move {
            let _connection = connection;
            match object.post_to_agent(&hint.url, &hint.body).await {
                Ok(InboxAnswer::Http { status: 200..300, .. }) => object.run(hint.taken),
                _ => Ok(()),
            }
        })
    }

    /// Makes one delivery attempt. The output is the outbox record and how the inbox did, or `None` if the
    /// attempt was not allowed to start.
    pub(super) async fn deliver(&self, mut attempt: Attempt) -> Result<Option<(Value, Health)>> {
        let (key, number, answer) = loop {
            match attempt {
                Attempt::Sign { key, message } => {
                    let signed = Some(self.edge.sign(&message).await?);
                    self.edge.load_controls().await;
                    let Some(next) = self.run(BeginAttempt { key, signed })? else {
                        return Ok(None);
                    };
                    attempt = next;
                }
                Attempt::Append { key, number, append, first } => {
                    break (key, number, self.append(&append, first.as_deref()).await);
                }
                Attempt::Post { key, number, url, body } => {
                    let answer = self.post_to_agent(&url, &body).await;
                    break (key, number, answer.unwrap_or_else(|it| InboxAnswer::None(it.name())));
                }
            }
        };
        let health = Health::of(&answer, self.edge.now());
        Ok(Some((self.finish(FinishAttempt { key, number, answer })?, health)))
    }

    fn finish(&self, attempt: FinishAttempt) -> Result<Value> {
        let failure = match attempt.answer {
            InboxAnswer::Http { status: 200..300, .. } | InboxAnswer::Logged => None,
            InboxAnswer::Http { status, .. } => Some((Some(status), None)),
            InboxAnswer::NoConversation => Some((None, Some(NO_CONVERSATION))),
            InboxAnswer::None(reason) => Some((None, Some(reason))),
        };
        let record = self.run(attempt)?;
        if let Some((status, error)) = failure {
            let fields = json!({
            "outbox_id": record.get("outbox_id"), "client_id": record.get("client_id"),
            "status": status, "error": error,
            });
            self.edge.log().warn("attempt_failed", fields);
        }
        Ok(record)
    }

    async fn post_to_agent(&self, url: &str, body: &str) -> Result<InboxAnswer, NoAnswer> {
        let url = GuardedUrl::check(url, self.edge.company.config.development.allow_loopback);
        let post = Outbound {
            to: Destination::Agent(&url.map_err(|_| NoAnswer::Unreachable)?),
            headers: &[],
            body: Some(body),
            timeout_seconds: POST_TIMEOUT_SECONDS,
            max_answer_bytes: MAX_INBOX_ANSWER_BYTES,
        };
        let Fetched { status, retry_after, body, .. } = post.send(&self.edge).await?;
        Ok(InboxAnswer::Http { status, retry_after, body: body.unwrap_or_default() })
    }

    /// Takes the step, and those that follow it at once.
    pub(super) async fn operate(&self, first: Step) -> Result<()> {
        let mut next = Some(first);
        while let Some(Step { key, purpose, call }) = next {
            self.write_journal().await?;
            let fields = json!({"call": call.kind, "operation_id": call.data.get("operation_id")});
            let answer = backend::ask(&self.edge, call).await;
            let answer = answer.and_then(|answer| {
                purpose.check(&answer)?;
                Ok(answer)
            });
            let retry_after = answer.as_ref().err().and_then(|error| error.retry_after);
            let answer = answer
                .inspect_err(|error| self.edge.log().failure("backend_call_failed", error, fields))
                .ok();
            let finish = FinishStep { key, purpose, answer };
            next = self.run_with(|tx| finish.honouring(tx, retry_after))?;
        }
        Ok(())
    }

    async fn send_event(&self, EventPost { key, id, body }: EventPost) -> Result<()> {
        let failure = backend::post(&self.edge, &id, &body).await.err();
        if let Some(error) = &failure {
            self.edge.log().failure("event_failed", error, json!({"event_id": id}));
        }
        let finish = FinishEvent { key, accepted: failure.is_none() };
        let retry_after = failure.and_then(|error| error.retry_after);
        if self.run_with(|tx| finish.honouring(tx, retry_after))? {
            self.edge.log().error("event_abandoned", json!({"event_id": id}));
        }
        Ok(())
    }
}
