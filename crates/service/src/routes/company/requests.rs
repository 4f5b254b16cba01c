//! Sending questions, notices and proposals, and following them.

use vxp_relationship::error::Result;
use vxp_relationship::outbox::entry::{CancelEntry, ListEntries, ReadEntry};
use vxp_relationship::outbox::initiate::{Body, Initiate};
use vxp_relationship::seal::Address;

use super::{Api, ENTRY, RELATIONSHIP, idempotency_key, page};
use crate::http::{Request, Response};
use crate::objects::SendRequest;
use crate::routes::table::{Route, routes};

pub const ROUTES: &[Route<Api>] = routes! {
    POST, "/customers/{customer_id}/requests" => send;
    POST, "/relationships/{relationship_id}/requests" => send_through;
    GET, "/relationships/{relationship_id}/outbox" => list;
    GET, "/outbox/{outbox_id}" => read;
    POST, "/outbox/{outbox_id}/cancel" => cancel;
};

async fn send(api: &Api, request: &Request) -> Result<Response> {
    let customer = api.customer(request)?;
    send_to(api, request, Ok(Recipient { customer, relationship_key: None })).await
}

async fn send_through(api: &Api, request: &Request) -> Result<Response> {
    let place = api.locate(RELATIONSHIP, request.param("relationship_id")?);
    let recipient =
        place.map(|it| Recipient { customer: it.address, relationship_key: Some(it.key) });
    send_to(api, request, recipient).await
}

async fn list(api: &Api, request: &Request) -> Result<Response> {
    let page = page(request)?;
    api.ask_about(RELATIONSHIP, request, |relationship_key| ListEntries { relationship_key, page })
        .await
}

async fn read(api: &Api, request: &Request) -> Result<Response> {
    api.ask_about(ENTRY, request, ReadEntry).await
}

async fn cancel(api: &Api, request: &Request) -> Result<Response> {
    api.ask_about(ENTRY, request, CancelEntry).await
}

struct Recipient {
    customer: Address,
    /// With none, the customer's object chooses.
    relationship_key: Option<String>,
}

/// A malformed call is refused before an unknown relationship is.
async fn send_to(api: &Api, request: &Request, recipient: Result<Recipient>) -> Result<Response> {
    let bytes = request.body().await?;
    let idempotency_key = idempotency_key::read(request)?;
    let body = Body::parse(&bytes)?;
    let Recipient { customer: address, relationship_key } = recipient?;
    let customer = api.edge.customer(&address);
    let send = SendRequest {
        request: Initiate { address, relationship_key, idempotency_key, body, quote: None },
        respond_async: prefers_async(request),
    };
    let (status, record) = customer.ask(&send).await?;
    Response::json(status, &record)
}

/// RFC 7240 §4.1.
fn prefers_async(request: &Request) -> bool {
    let preferences = request.header("prefer").unwrap_or_default();
    preferences.split([',', ';']).any(|it| it.trim().eq_ignore_ascii_case("respond-async"))
}
