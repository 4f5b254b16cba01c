//! Running the service: health, undelivered events, export and erasure.

use serde::{Deserialize, Serialize};
use serde_json::json;
use vxp_relationship::backend::shapes::{EventPage, Replayed, UndeliveredEvent};
use vxp_relationship::backend::undelivered::{ListEvents, ReadEvent, ReplayEvents};
use vxp_relationship::consent::calls::FindCustomers;
use vxp_relationship::consent::contact::Contact;
use vxp_relationship::error::{Code, Result};
use vxp_relationship::identity::Change;
use vxp_relationship::index::feed::Reindex;

use super::input::{Body, NoQuery};
use super::route::{CompanyRoute, company_routes};
use super::search::{Events, Own};
use super::{Api, EVENT, configuration, export};
use crate::backend;
use crate::http::Request;
use crate::index::ForgetCustomer;
use crate::objects::{FlushIndex, Json};
use crate::routes::health::{self, Health};

pub const ROUTES: &[CompanyRoute] = company_routes! {
    /// Try storage, the signing keys and your backend
    ///
    /// If one fails, the answer is 503 with `checks`.
    "health": GET "/health" => check_health,
        scopes: [Metrics, Read];

    /// Say that a changed issuer or sealing key is meant
    ///
    /// Accepting a sealing key gives up all that was stored under the earlier one.
    "acceptChange": POST "/health/accept" => accept_change,
        scopes: [Admin];

    /// List a customer's events that your backend has not taken
    "events": GET "/customers/{customer_id}/events" => list_events,
        scopes: [Read];

    /// Send all of a customer's undelivered events again
    "replayEvents": POST "/customers/{customer_id}/events/replay" => replay_events,
        scopes: [Admin];

    /// Read an event that your backend has not taken
    "event": GET "/events/{event_id}" => read_event,
        scopes: [Read],
        refusals: [EventNotFound];

    /// Send an event again, with the same id and body
    "replayEvent": POST "/events/{event_id}/replay" => replay_event,
        scopes: [Admin],
        refusals: [EventNotFound];

    /// Export everything that is held about a customer
    "exportCustomer": GET "/customers/{customer_id}/export" => export::export,
        scopes: [Privacy];

    /// Erase everything that is held about a customer
    ///
    /// All authority ends, and no event is sent. It cannot be undone. After a 503, call it again.
    "eraseCustomer": DELETE "/customers/{customer_id}" => erase_customer,
        scopes: [Privacy],
        refusals: [OperationUnsettled];

    /// Ask your backend whose phone or email this is
    "findCustomers": POST "/customers/find" => find_customers,
        scopes: [Read],
        refusals: [BackendUnavailable];

    /// Bring a customer into the lists now
    ///
    /// A customer that an earlier release stored joins them within a week without this.
    "reindex": POST "/customers/{customer_id}/reindex" => reindex,
        scopes: [Admin];

    /// Read the company's name, actions and capabilities, with their wordings
    "configuration": GET "/configuration" => configuration::read,
        scopes: [Read, Send];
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

async fn list_events(api: &Api, request: &Request, own: Own<Events>) -> Result<Json<EventPage>> {
    own.ask(api, &api.customer(request)?, None, ListEvents).await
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
    api.edge.erase(&api.customer(request)?).await?;
    let customer_id: String = request.param("customer_id")?.into();
    // This comes last. By now the index keeps out any earlier update, which could name them again.
    api.edge.ask_index(&ForgetCustomer(customer_id.clone())).await?;
    Ok(Json::of(&Erased { customer_id, erased: true }))
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Reindexed {
    /// False if the edge holds nothing to list for this customer.
    reindexed: bool,
}

async fn reindex(api: &Api, request: &Request, _: NoQuery) -> Result<Json<Reindexed>> {
    let home = api.edge.customer(&api.customer(request)?);
    let reindexed = home.ask(&Reindex).await?;
    home.ask(&FlushIndex).await?;
    Ok(Json::of(&Reindexed { reindexed }))
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct CustomerSearch {
    /// A phone or an email, as a person would type it.
    contact: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct CustomerIds {
    customer_ids: Vec<String>,
}

async fn find_customers(
    api: &Api,
    _: &Request,
    Body(search): Body<CustomerSearch>,
) -> Result<Json<CustomerIds>> {
    let contact = Contact::parse(&search.contact)
        .ok_or_else(|| Code::InvalidRequest.because("contact: must be a phone or an email"))?;
    let found = backend::call(&api.edge, FindCustomers { contact: &contact }).await?;
    Ok(Json::of(&CustomerIds { customer_ids: found.customer_ids }))
}
