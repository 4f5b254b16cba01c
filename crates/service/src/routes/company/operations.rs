//! What the company's staff read and decide about operations.

use vxp_relationship::error::{Result, parse_body};
use vxp_relationship::operation::proof::ReadProof;
use vxp_relationship::operation::staff::{
    ListUnsettled, ReadOperation, Review, ReviewBody, Settle,
};

use super::{Api, OPERATION, page};
use crate::http::{Request, Response};
use crate::routes::table::{Route, routes};

pub const ROUTES: &[Route<Api>] = routes! {
    GET, "/customers/{customer_id}/operations" => list;
    GET, "/operations/{operation_id}" => read;
    GET, "/operations/{operation_id}/proof" => proof;
    POST, "/operations/{operation_id}/review" => review;
    POST, "/operations/{operation_id}/settle" => settle;
};

async fn list(api: &Api, request: &Request) -> Result<Response> {
    api.ask_customer(request, ListUnsettled(page(request)?)).await
}

async fn read(api: &Api, request: &Request) -> Result<Response> {
    api.ask_about(OPERATION, request, ReadOperation).await
}

async fn proof(api: &Api, request: &Request) -> Result<Response> {
    api.ask_about(OPERATION, request, |key| ReadProof { key, holder: None }).await
}

async fn review(api: &Api, request: &Request) -> Result<Response> {
    let body = ReviewBody::parse(&request.body().await?)?;
    api.ask_about(OPERATION, request, |key| Review { key, body }).await
}

async fn settle(api: &Api, request: &Request) -> Result<Response> {
    let body = parse_body(&request.body().await?)?;
    api.ask_about(OPERATION, request, |key| Settle { key, body }).await
}
