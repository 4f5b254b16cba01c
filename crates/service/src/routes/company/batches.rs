//! Many requests at once.

use serde::Deserialize;
use vxp_relationship::batch::create::CreateBatch;
use vxp_relationship::batch::record::{ListBatchItems, ListBatches, ReadBatch};
use vxp_relationship::batch::shapes::{BatchFaults, BatchItemPage, BatchPage, BatchView, NewBatch};
use vxp_relationship::batch::upkeep::CancelBatch;
use vxp_relationship::error::{Result, parse_body};
use vxp_relationship::store::PageRequest;

use super::input::{Input, NoQuery, Query};
use super::route::{CompanyRoute, WithStatus, company_routes};
use super::search::Unfiltered;
use super::sending::Headers;
use super::{Api, BATCH};
use crate::http::Request;
use crate::objects::{Json, StartBatch};

const MAX_BODY_KILOBYTES: usize = 2048;

pub const ROUTES: &[CompanyRoute] = company_routes! {
    /// Send up to 1,000 requests
    ///
    /// A malformed one refuses the whole, by its position. The same key and body again give the batch as it
    /// stands.
    "createBatch": POST "/batches" => create,
        scopes: [Send],
        refusals: [InvalidRequest, IdempotencyKeyRequired, IdempotencyKeyReused];

    /// Name every malformed request of a batch
    ///
    /// It stores nothing, and asks no customer.
    "checkBatch": POST "/batches/check" => check,
        scopes: [Send];

    /// List batches
    "batches": GET "/batches" => list,
        scopes: [Read];

    /// Read a batch's state and counts
    "batch": GET "/batches/{batch_id}" => read,
        scopes: [Read, Send],
        refusals: [BatchNotFound];

    /// List a batch's items, in the order given
    "batchItems": GET "/batches/{batch_id}/items" => items,
        scopes: [Read, Send],
        refusals: [BatchNotFound];

    /// Cancel a batch
    ///
    /// The items that have not started are refused. What was sent is not withdrawn.
    "cancelBatch": POST "/batches/{batch_id}/cancel" => cancel,
        scopes: [Send],
        refusals: [BatchNotFound];
};

struct Requests(NewBatch);

impl Input for Requests {
    async fn read(request: &Request) -> Result<Self> {
        let body = request.body_up_to(MAX_BODY_KILOBYTES).await?;
        NoQuery::read(request).await?;
        parse_body(&body).map(Self)
    }
}

impl Input for CreateBatch {
    async fn read(request: &Request) -> Result<Self> {
        let Requests(body) = Requests::read(request).await?;
        Ok(Self { idempotency_key: Headers::of(request).decoded_key()?, body })
    }
}

#[cfg(feature = "schema")]
mod schemas {
    use super::super::description::{DescribedInput, InputSchemas};
    use super::super::input::Body;
    use super::*;

    impl DescribedInput for Requests {
        fn schemas() -> InputSchemas {
            Body::<NewBatch>::schemas()
        }
    }

    impl DescribedInput for CreateBatch {
        fn schemas() -> InputSchemas {
            InputSchemas {
                headers: Some(<Headers as schemars::JsonSchema>::json_schema),
                ..Requests::schemas()
            }
        }
    }
}

async fn create(api: &Api, _: &Request, create: CreateBatch) -> Result<WithStatus<202, BatchView>> {
    api.edge.batches().ask(&StartBatch(create)).await.map(WithStatus)
}

async fn check(api: &Api, _: &Request, Requests(batch): Requests) -> Result<Json<BatchFaults>> {
    Ok(Json::of(&batch.faults(&api.edge.company.config)?))
}

async fn list(api: &Api, _: &Request, Unfiltered(window): Unfiltered) -> Result<Json<BatchPage>> {
    api.edge.batches().ask_shaped(&ListBatches(window)).await
}

async fn read(api: &Api, request: &Request, _: NoQuery) -> Result<Json<BatchView>> {
    api.edge.batches().ask_shaped(&ReadBatch(api.place(BATCH, request)?.key)).await
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct ItemsQuery {
    #[cfg_attr(feature = "schema", schemars(with = "Option<usize>", range(min = 1, max = PageRequest::MAX_LIMIT)))]
    limit: Option<String>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

async fn items(
    api: &Api,
    request: &Request,
    Query(query): Query<ItemsQuery>,
) -> Result<Json<BatchItemPage>> {
    let page = PageRequest::parse(query.limit.as_deref(), query.cursor.as_deref())?;
    api.edge
        .batches()
        .ask_shaped(&ListBatchItems { key: api.place(BATCH, request)?.key, page })
        .await
}

async fn cancel(api: &Api, request: &Request, _: NoQuery) -> Result<Json<BatchView>> {
    api.edge.batches().ask_shaped(&CancelBatch(api.place(BATCH, request)?.key)).await
}
