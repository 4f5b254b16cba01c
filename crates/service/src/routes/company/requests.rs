//! Sending questions, notices and proposals, and following them.

use vxp_relationship::error::Result;
use vxp_relationship::outbox::entry::{CancelEntry, ListEntries, ReadEntry};
use vxp_relationship::outbox::initiate::Initiate;
use vxp_relationship::outbox::retry::RetryEntry;
use vxp_relationship::outbox::shapes::{OutboxPage, OutboxRecord};
use vxp_relationship::seal::{Address, Place};

use super::route::{CompanyRoute, Output, company_routes};
use super::search::{Outbox, Own};
use super::sending::Sending;
use super::{Api, ENTRY, RELATIONSHIP};
use crate::http::{Request, Response};
use crate::objects::{Json, SendRequest};

pub const ROUTES: &[CompanyRoute] = company_routes! {
    /// Send a question, a notice or a proposal to a customer
    ///
    /// It goes through the newest relationship in force that has the action.
    "send": POST "/customers/{customer_id}/requests" => send,
        scopes: [Send],
        refusals: [
            InvalidRequest, IdempotencyKeyRequired, IdempotencyKeyReused,
            RelationshipNotFound, RelationshipRevoked, RelationshipExpired, ActionNotAuthorized,
            AgentBlocked, TargetNotFound, RelationshipLimitExceeded, RateLimited,
            QuoteUnavailable, BackendUnavailable, OutboxNotFound, AlreadyAnswered,
        ];

    /// Send a question, a notice or a proposal through one relationship
    "sendThrough": POST "/relationships/{relationship_id}/requests" => send_through,
        scopes: [Send],
        refusals: [
            InvalidRequest, IdempotencyKeyRequired, IdempotencyKeyReused,
            RelationshipNotFound, RelationshipRevoked, RelationshipExpired, ActionNotAuthorized,
            AgentBlocked, TargetNotFound, RelationshipLimitExceeded, RateLimited,
            QuoteUnavailable, BackendUnavailable, OutboxNotFound, AlreadyAnswered,
        ];

    /// List what was sent through a relationship
    "outbox": GET "/relationships/{relationship_id}/outbox" => list,
        scopes: [Read],
        refusals: [RelationshipNotFound];

    /// Read a request's delivery and answer
    "outboxRecord": GET "/outbox/{outbox_id}" => read,
        scopes: [Read],
        refusals: [OutboxNotFound];

    /// Withdraw a request
    ///
    /// Retries stop, a later reply is refused, and a proposal is cancelled.
    "cancel": POST "/outbox/{outbox_id}/cancel" => cancel,
        scopes: [Send],
        refusals: [OutboxNotFound, AlreadyAnswered];

    /// Make one more attempt to deliver a request
    ///
    /// It sends the same message, while that is valid, and charges nothing. A question or a proposal whose
    /// delivery has failed has ended, and needs a new request.
    "retry": POST "/outbox/{outbox_id}/retry" => retry,
        scopes: [Send],
        refusals: [OutboxNotFound, NotRetryable, RelationshipRevoked, RelationshipExpired, AgentBlocked];
};

async fn send(api: &Api, request: &Request, sending: Result<Sending>) -> Result<Sent> {
    let customer = api.customer(request)?;
    send_to(api, customer, None, sending?).await
}

async fn send_through(api: &Api, request: &Request, sending: Sending) -> Result<Sent> {
    let place = api.place(RELATIONSHIP, request)?;
    send_to(api, place.address, Some(place.key), sending).await
}

async fn list(api: &Api, request: &Request, own: Own<Outbox>) -> Result<Json<OutboxPage>> {
    let Place { address, key } = api.place(RELATIONSHIP, request)?;
    own.ask(api, &address, Some(key.clone()), |page| ListEntries { relationship_key: key, page })
        .await
}

async fn retry(api: &Api, request: &Request, (): ()) -> Result<Json<OutboxRecord>> {
    let Place { address, key } = api.place(ENTRY, request)?;
    api.edge.customer(&address).ask(&RetryEntry(key)).await.map(Json::assumed)
}

async fn read(api: &Api, request: &Request, (): ()) -> Result<Json<OutboxRecord>> {
    api.ask_about(ENTRY, request, ReadEntry).await
}

async fn cancel(api: &Api, request: &Request, (): ()) -> Result<Json<OutboxRecord>> {
    api.ask_about(ENTRY, request, CancelEntry).await
}

/// With no `relationship_key`, the customer's object chooses.
async fn send_to(
    api: &Api,
    address: Address,
    relationship_key: Option<String>,
    Sending { idempotency_key, respond_async, body }: Sending,
) -> Result<Sent> {
    let customer = api.edge.customer(&address);
    let request = Initiate { address, relationship_key, idempotency_key, body, quote: None };
    let (status, record) = customer.ask(&SendRequest { request, respond_async }).await?;
    Ok(Sent { status, record: Json::assumed(record) })
}

struct Sent {
    status: u16,
    record: Json<OutboxRecord>,
}

impl Output for Sent {
    type Body = OutboxRecord;

    #[cfg(feature = "schema")]
    const STATUSES: &'static [(u16, &'static str)] = &[
        (200, "The same key and body again: the record as it stands. Nothing is charged or sent."),
        (201, "Recorded, with the result of the first delivery attempt."),
        (202, "Recorded, and not yet attempted."),
    ];

    fn into_response(self) -> Result<Response> {
        Response::json(self.status, &self.record)
    }
}
