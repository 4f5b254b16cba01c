//! Running the service: health, undelivered events, export and erasure.

use serde_json::json;
use vxp_relationship::backend::undelivered::{ListEvents, ReadEvent, ReplayEvents};
use vxp_relationship::customer::erase::{ConfirmErasure, Erase};
use vxp_relationship::customer::party::EraseFromParty;
use vxp_relationship::error::Result;

use super::{Api, EVENT, export, page};
use crate::http::{Request, Response};
use crate::routes::health;
use crate::routes::table::{Route, routes};

pub const ROUTES: &[Route<Api>] = routes! {
    GET, "/health" => check_health;
    POST, "/health/accept" => accept_change;
    GET, "/customers/{customer_id}/events" => list_events;
    POST, "/customers/{customer_id}/events/replay" => replay_events;
    GET, "/events/{event_id}" => read_event;
    POST, "/events/{event_id}/replay" => replay_event;
    GET, "/customers/{customer_id}/export" => export_customer;
    DELETE, "/customers/{customer_id}" => erase_customer;
};

async fn check_health(api: &Api, _: &Request) -> Result<Response> {
    Response::json(200, &health::check(&api.edge).await?)
}

async fn accept_change(api: &Api, request: &Request) -> Result<Response> {
    Response::json(200, &health::accept(&api.edge, request).await?)
}

async fn list_events(api: &Api, request: &Request) -> Result<Response> {
    api.ask_customer(request, ListEvents(page(request)?)).await
}

async fn replay_events(api: &Api, request: &Request) -> Result<Response> {
    api.ask_customer(request, ReplayEvents(None)).await
}

async fn read_event(api: &Api, request: &Request) -> Result<Response> {
    api.ask_about(EVENT, request, ReadEvent).await
}

async fn replay_event(api: &Api, request: &Request) -> Result<Response> {
    api.ask_about(EVENT, request, |key| ReplayEvents(Some(key))).await
}

async fn export_customer(api: &Api, request: &Request) -> Result<Response> {
    Response::json(200, &export::export(api, request).await?)
}

async fn erase_customer(api: &Api, request: &Request) -> Result<Response> {
    let customer = api.customer(request)?;
    let home = api.edge.customer(&customer);
    let parties = home.ask(&Erase).await?;
    for (party, grants) in parties.clone() {
        api.edge.party(&party).ask(&EraseFromParty { customer: customer.clone(), grants }).await?;
    }
    home.ask(&ConfirmErasure(parties)).await?;
    Response::json(200, &json!({"customer_id": request.param("customer_id")?, "erased": true}))
}
