//! Running the service: health, undelivered events, export and erasure.

use serde::{Deserialize, Serialize};
use serde_json::json;
use vxp_relationship::backend::shapes::{EventPage, Replayed, UndeliveredEvent};
use vxp_relationship::backend::undelivered::{ListEvents, ReadEvent, ReplayEvents};
use vxp_relationship::customer::erase::{ConfirmErasure, Erase};
use vxp_relationship::customer::party::EraseFromParty;
use vxp_relationship::error::Result;
use vxp_relationship::identity::Change;

use super::input::{Body, PageQuery, Query};
use super::route::{CompanyRoute, company_routes};
use super::{Api, EVENT, export};
use crate::http::Request;
use crate::objects::Json;
use crate::routes::health::{self, Health};

pub const ROUTES: &[CompanyRoute] = company_routes! {
    /// Try storage, the signing keys and your backend
    ///
    /// If one fails, the answer is 503 with `checks`.
    "health": GET "/health" => check_health;

    /// Say that a changed issuer or sealing key is meant
    ///
    /// Accepting a sealing key gives up all that was stored under the earlier one.
    "acceptChange": POST "/health/accept" => accept_change;

    /// List a customer's events that your backend has not taken
    "events": GET "/customers/{customer_id}/events" => list_events;

    /// Send all of a customer's undelivered events again
    "replayEvents": POST "/customers/{customer_id}/events/replay" => replay_events;

    /// Read an event that your backend has not taken
    "event": GET "/events/{event_id}" => read_event, refusals: [EventNotFound];

    /// Send an event again, with the same id and body
    "replayEvent": POST "/events/{event_id}/replay" => replay_event, refusals: [EventNotFound];

    /// Export everything that is held about a customer
    "exportCustomer": GET "/customers/{customer_id}/export" => export::export;

    /// Erase everything that is held about a customer
    ///
    /// All authority ends, and no event is sent. It can be repeated, and not undone.
    "eraseCustomer": DELETE "/customers/{customer_id}" => erase_customer,
        refusals: [OperationUnsettled];
};

async fn check_health(api: &Api, _: &Request, (): ()) -> Result<Json<Health>> {
    Ok(Json::of(&health::check(&api.edge).await?))
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Acceptance {
    changed: Change,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct AcceptedChange {
    accepted: Change,
}

async fn accept_change(
    api: &Api,
    _: &Request,
    Body(Acceptance { changed }): Body<Acceptance>,
) -> Result<Json<AcceptedChange>> {
    api.edge.record_identity(Some(changed)).await?;
    api.edge.log().warn("change_accepted", json!({"changed": changed}));
    Ok(Json::of(&AcceptedChange { accepted: changed }))
}

async fn list_events(
    api: &Api,
    request: &Request,
    Query(page): Query<PageQuery>,
) -> Result<Json<EventPage>> {
    api.ask_customer(request, ListEvents(page.parse()?)).await
}

async fn replay_events(api: &Api, request: &Request, (): ()) -> Result<Json<Replayed>> {
    api.ask_customer(request, ReplayEvents(None)).await
}

async fn read_event(api: &Api, request: &Request, (): ()) -> Result<Json<UndeliveredEvent>> {
    api.ask_about(EVENT, request, ReadEvent).await
}

async fn replay_event(api: &Api, request: &Request, (): ()) -> Result<Json<Replayed>> {
    api.ask_about(EVENT, request, |key| ReplayEvents(Some(key))).await
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Erased {
    customer_id: String,
    #[cfg_attr(feature = "schema", schemars(extend("const" = true)))]
    erased: bool,
}

async fn erase_customer(api: &Api, request: &Request, (): ()) -> Result<Json<Erased>> {
    let customer = api.customer(request)?;
    let home = api.edge.customer(&customer);
    let parties = home.ask(&Erase).await?;
    for (party, grants) in parties.clone() {
        api.edge.party(&party).ask(&EraseFromParty { customer: customer.clone(), grants }).await?;
    }
    home.ask(&ConfirmErasure(parties)).await?;
    Ok(Json::of(&Erased { customer_id: request.param("customer_id")?.into(), erased: true }))
}
