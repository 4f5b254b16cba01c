//! The company's routes for running the service: undelivered events, export and erasure.

use serde_json::{Value, json};
use vxp_relationship::backend::undelivered::{
    ListEvents, ReadEvent, ReplayEvents, event_not_found,
};
use vxp_relationship::customer::erase::{ConfirmErasure, Erase};
use vxp_relationship::customer::party::EraseFromParty;
use vxp_relationship::error::Result;
use vxp_relationship::seal::IdKind;

use super::company::{Api, Named};
use super::export::export;
use super::{health, method_not_allowed, not_found};
use crate::http::Response;

const EVENT: Named = (IdKind::Event, event_not_found);

pub(super) async fn route(api: &Api<'_>, segments: &[&str]) -> Result<Response> {
    let answer = match (api.request.method.as_str(), segments) {
        ("GET", ["health"]) => return Response::json(200, &health::check(api.edge).await?),
        ("POST", ["health", "accept"]) => {
            return Response::json(200, &health::accept(api.edge, api.request).await?);
        }
        ("GET", ["customers", id, "events"]) => api.relay(id, ListEvents(api.page()?))?,
        ("POST", ["customers", id, "events", "replay"]) => api.relay(id, ReplayEvents(None))?,
        ("GET", ["events", id]) => api.about(EVENT, id, ReadEvent)?,
        ("POST", ["events", id, "replay"]) => {
            api.about(EVENT, id, |key| ReplayEvents(Some(key)))?
        }
        ("GET", ["customers", id, "export"]) => {
            return Response::json(200, &export(api, id).await?);
        }
        ("DELETE", ["customers", id]) => return Response::json(200, &erase(api, id).await?),
        (_, ["health"] | ["events", _] | ["customers", _, "events" | "export"]) => {
            return method_not_allowed("GET");
        }
        (
            _,
            ["health", "accept"] | ["events", _, "replay"] | ["customers", _, "events", "replay"],
        ) => {
            return method_not_allowed("POST");
        }
        (_, ["customers", _]) => return method_not_allowed("DELETE"),
        _ => return Err(not_found()),
    };
    Ok(Response::relayed(200, answer.await?))
}

async fn erase(api: &Api<'_>, customer_id: &str) -> Result<Value> {
    let customer = api.customer(customer_id)?;
    let home = api.edge.customer(&customer);
    let parties = home.ask(&Erase).await?;
    for (party, grants) in parties.clone() {
        api.edge.party(&party).ask(&EraseFromParty { customer: customer.clone(), grants }).await?;
    }
    home.ask(&ConfirmErasure(parties)).await?;
    Ok(json!({"customer_id": customer_id, "erased": true}))
}
