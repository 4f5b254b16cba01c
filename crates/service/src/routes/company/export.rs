//! One page of a customer's export: their own object, then each of their Party objects.

use futures_util::future::try_join_all;
use serde::Serialize;
use serde_json::{Value, json};
use vxp_relationship::customer::export::{Export, Position};
use vxp_relationship::customer::party::PartiesAfter;
use vxp_relationship::error::Result;
use vxp_relationship::json::merged;
use vxp_relationship::operation::proof::ReadProof;
use vxp_relationship::seal::{Address, Place};
use vxp_relationship::store::PageRequest;

use super::input::{PageQuery, Query};
use super::{Api, OPERATION};
use crate::deployment::Edge;
use crate::http::Request;
use crate::objects::Json;

/// Each party takes one call to an object, and the platform limits the calls of one request.
const MAX_PARTIES_PER_PAGE: usize = 400;

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct ExportPage {
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Vec<vxp_relationship::customer::shapes::ExportedRecord>")
    )]
    records: Vec<Value>,
    /// Null on the last page.
    next: Option<String>,
}

pub(super) async fn export(
    api: &Api,
    request: &Request,
    Query(page): Query<PageQuery>,
) -> Result<Json<ExportPage>> {
    let (edge, customer) = (&api.edge, api.customer(request)?);
    let limit = PageRequest::parse(page.limit.as_deref(), None)?.limit();
    let from = Position::from_cursor(&edge.company, page.cursor.as_deref())?;
    let (records, next) = read_page(edge, &customer, from, limit).await?;
    let records = try_join_all(records.into_iter().map(|record| with_proof(api, record))).await?;
    let next = next.map(|position| position.to_cursor(&edge.company)).transpose()?;
    Ok(Json::of(&ExportPage { records, next }))
}

async fn read_page(
    edge: &Edge,
    customer: &Address,
    from: Position,
    limit: usize,
) -> Result<(Vec<Value>, Option<Position>)> {
    let read = |from: Position, limit| {
        let export = Export { customer: customer.clone(), from, limit };
        match &export.from.party {
            Some(party) => edge.party(party).ask(&export),
            None => edge.customer(customer).ask(&export),
        }
    };
    let later_parties = PartiesAfter(from.party.clone());
    let (mut records, more) = read(from, limit).await?;
    if more.is_some() {
        return Ok((records, more));
    }
    let parties = edge.customer(customer).ask(&later_parties).await?;
    for (count, from) in parties.into_iter().map(Position::start_of).enumerate() {
        if records.len() == limit || count == MAX_PARTIES_PER_PAGE {
            return Ok((records, Some(from)));
        }
        let (found, more) = read(from, limit - records.len()).await?;
        records.extend(found);
        if more.is_some() {
            return Ok((records, more));
        }
    }
    Ok((records, None))
}

/// Adds an operation's proof. Reading it may need a signature, which cannot be awaited in a
/// transaction.
async fn with_proof(api: &Api, record: Value) -> Result<Value> {
    let operation_id = record.pointer("/data/operation_id").and_then(Value::as_str);
    let Some(id) = operation_id.filter(|_| record.get("type") == Some(&json!("operation"))) else {
        return Ok(record);
    };
    let Place { address, key } = api.locate(OPERATION, id)?;
    let proof = api.edge.customer(&address).ask(&ReadProof { key, holder: None }).await?;
    Ok(merged(record, json!({"proof": proof})))
}
