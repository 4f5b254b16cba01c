//! The company's routes for running the service: undelivered events, export and erasure.

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use vxp_relationship::backend::undelivered::{
    ListEvents, ReadEvent, ReplayEvents, event_not_found,
};
use vxp_relationship::customer::erase::{ConfirmErasure, Erase};
use vxp_relationship::customer::export::{Export, Position};
use vxp_relationship::customer::party::{EraseFromParty, NextParty};
use vxp_relationship::error::Result;
use vxp_relationship::json::merged;
use vxp_relationship::operation::proof::ReadProof;
use vxp_relationship::seal::{IdKind, Place};
use vxp_relationship::store::PageRequest;

use super::company::{Api, Named, OPERATION};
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

async fn export(api: &Api<'_>, customer_id: &str) -> Result<Value> {
    let (edge, customer) = (api.edge, api.customer(customer_id)?);
    let limit = PageRequest::parse(api.request.query("limit").as_deref(), None)?.limit();
    let cursor = api.request.query("cursor");
    let mut next = Some(Position::from_cursor(&edge.company, cursor.as_deref())?);
    let mut records = Vec::new();
    while let Some(from) = next.take_if(|_| records.len() < limit) {
        let party = from.party.clone();
        let object = party.as_ref().map_or_else(|| edge.customer(&customer), |it| edge.party(it));
        let export = Export { customer: customer.clone(), from, limit: limit - records.len() };
        let (found, more) = object.ask(&export).await?;
        records.extend(found);
        next = match more {
            None => edge.customer(&customer).ask(&NextParty(party)).await?.map(Position::start_of),
            more => more,
        };
    }
    let records = try_join_all(records.into_iter().map(|record| with_proof(api, record))).await?;
    let next = next.map(|position| position.to_cursor(&edge.company)).transpose()?;
    Ok(json!({"records": records, "next": next}))
}

/// Reading a proof may have to sign it, which no transaction can wait for.
async fn with_proof(api: &Api<'_>, record: Value) -> Result<Value> {
    let operation_id = record.pointer("/data/operation_id").and_then(Value::as_str);
    let Some(id) = operation_id.filter(|_| record.get("type") == Some(&json!("operation"))) else {
        return Ok(record);
    };
    let Place { address, key } = api.locate(OPERATION, id)?;
    let proof = api.edge.customer(&address).ask(&ReadProof { key, holder: None }).await?;
    Ok(merged(record, json!({"proof": proof})))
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
