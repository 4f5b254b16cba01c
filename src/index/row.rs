//! What the index holds of a record.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::shapes::{
    ListedEvent, ListedOperation, ListedQuestion, ListedRelationship, ListedRequest,
};
use crate::audit::StoredEntry;
use crate::backend::events::Event;
use crate::clock::Instant;
use crate::config::Config;
use crate::error::Result;
use crate::operation::record::Operation;
use crate::outbox::entry::Entry;
use crate::relationship::record::{Relationship, State};
use crate::relationship::shapes::Revoked;
use crate::store::Record;

/// The members are the columns of the index's table. A kind leaves out those that it has no use for.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    pub kind: String,
    /// When the record was made, in milliseconds.
    pub at: u64,
    pub customer_id: Option<String>,
    pub client_id: Option<String>,
    pub client_name: Option<String>,
    pub action: Option<String>,
    /// A relationship's actions, with a space between them.
    pub actions: Option<String>,
    pub target_id: Option<String>,
    pub batch_id: Option<String>,
    pub state: Option<String>,
    pub question_state: Option<String>,
    pub waiting_for: Option<String>,
    pub decision: Option<String>,
    pub millis_to_answer: Option<u64>,
    pub expires_at: Option<u64>,
    pub actor_key: Option<String>,
    pub actor_name: Option<String>,
    /// The list's item, as JSON.
    pub item: String,
}

/// A row depends on its record alone and never on the time, so an unchanged record gives an equal row.
pub(crate) trait Indexed: Record {
    fn row(self, config: &Config) -> Result<Row>;
}

fn row_of<R: Record>(at: Instant, item: &impl Serialize) -> Row {
    Row { kind: R::KIND.into(), at: at.0, item: json!(item).to_string(), ..Row::default() }
}

/// An enum's name in the API.
fn name(variant: &impl Serialize) -> Option<String> {
    json!(variant).as_str().map(str::to_owned)
}

impl Indexed for Entry {
    fn row(self, _: &Config) -> Result<Row> {
        let (record, question) = (self.record(), self.question);
        let answered_at = question.as_ref().and_then(|it| it.answered_at);
        let item = ListedRequest {
            outbox_id: record.outbox_id,
            relationship_id: record.relationship_id,
            customer_id: record.customer_id,
            client_id: record.client_id,
            action: record.action,
            target: record.target,
            created_at: record.created_at,
            delivery: record.delivery,
            failure: record.failure,
            question: record
                .question
                .map(|it| ListedQuestion { state: it.state, decision: it.decision }),
            answered_at: record.answered_at,
            batch_id: record.batch_id,
        };
        let row = row_of::<Self>(self.created_at, &item);
        Ok(Row {
            state: name(&item.delivery),
            customer_id: Some(item.customer_id),
            client_id: Some(item.client_id),
            action: Some(item.action),
            target_id: Some(item.target.id),
            batch_id: item.batch_id,
            question_state: question.as_ref().and_then(|it| name(&it.state)),
            decision: question.and_then(|it| it.decision),
            millis_to_answer: answered_at.map(|at| at.0.saturating_sub(self.created_at.0)),
            ..row
        })
    }
}

impl Indexed for Relationship {
    fn row(self, _: &Config) -> Result<Row> {
        let item = ListedRelationship {
            state: self.state(self.created_at),
            relationship_id: self.id,
            delegation_id: self.delegation_id,
            customer_id: self.customer_id,
            client_id: self.party.client_id,
            actions: self.actions,
            created_at: self.created_at.into(),
            expires_at: self.expires_at.into(),
            revoked: self.revoked.as_ref().map(Revoked::from),
        };
        let row = row_of::<Self>(self.created_at, &item);
        Ok(Row {
            state: name(&item.state),
            customer_id: Some(item.customer_id),
            client_id: Some(item.client_id),
            client_name: self.client_name,
            actions: Some(item.actions.join(" ")),
            expires_at: Some(self.expires_at.0),
            ..row
        })
    }
}

impl Indexed for Operation {
    fn row(self, config: &Config) -> Result<Row> {
        let view = self.for_company(config);
        let item = ListedOperation {
            operation_id: view.shared.operation_id,
            customer_id: view.customer_id,
            client_id: view.client_id,
            operation: view.shared.request.operation,
            identifier: view.identifier,
            created_at: view.created_at,
            state: view.shared.request.state,
            waiting_for: view.waiting_for,
            outbox_id: view.outbox_id,
        };
        let row = row_of::<Self>(self.history.started_at(), &item);
        Ok(Row {
            state: name(&item.state),
            waiting_for: name(&item.waiting_for),
            customer_id: Some(item.customer_id),
            client_id: Some(item.client_id),
            ..row
        })
    }
}

impl Indexed for Event {
    fn row(self, _: &Config) -> Result<Row> {
        let view = self.view()?;
        let item = ListedEvent {
            customer_id: view.posted.customer_id().map(str::to_owned),
            event_id: view.event_id,
            kind: view.posted.kind,
            timestamp: view.posted.timestamp,
            state: view.state,
            attempts: view.attempts,
            next_attempt_at: view.next_attempt_at,
        };
        let row =
            row_of::<Self>(Instant::parse_rfc3339(&item.timestamp).unwrap_or(Instant(0)), &item);
        Ok(Row { state: name(&item.state), customer_id: item.customer_id, ..row })
    }
}

impl Indexed for StoredEntry {
    fn row(self, _: &Config) -> Result<Row> {
        let (at, item) = (self.at, self.view());
        let row = row_of::<Self>(at, &item);
        Ok(Row {
            action: name(&item.action),
            customer_id: item.customer_id,
            actor_key: Some(item.actor.key),
            actor_name: item.actor.name,
            ..row
        })
    }
}

/// A stored item as of now. A relationship expires without a write.
pub fn current_item(item: &str, now: Instant) -> Value {
    let mut item: Value = serde_json::from_str(item).unwrap_or_default();
    let end = item.get("expires_at").and_then(Value::as_str).and_then(Instant::parse_rfc3339);
    if let Some(state) = item.get_mut("state")
        && *state == json!(State::Active)
        && end.is_some_and(|end| now >= end)
    {
        *state = json!(State::Expired);
    }
    item
}
