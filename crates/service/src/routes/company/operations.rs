//! What the company's staff read and decide about operations.

use vxp_relationship::error::Result;
use vxp_relationship::operation::proof::ReadProof;
use vxp_relationship::operation::shapes::{CompanyOperation, OperationPage, ProofPackage};
use vxp_relationship::operation::staff::{
    ListUnsettled, ReadOperation, Review, ReviewBody, Settle, SettleBody,
};
use vxp_relationship::seal::Place;

use super::input::Body;
use super::route::{CompanyRoute, company_routes};
use super::search::{Operations, Own};
use super::{Api, OPERATION};
use crate::http::Request;
use crate::objects::Json;

pub const ROUTES: &[CompanyRoute] = company_routes! {
    /// List a customer's operations that have not ended
    ///
    /// With `state`, it lists those in that state, ended or not.
    "operations": GET "/customers/{customer_id}/operations" => list,
        scopes: [Read];

    /// Read an operation
    "operation": GET "/operations/{operation_id}" => read,
        scopes: [Read],
        refusals: [OperationNotFound];

    /// Read an operation's proof
    "proof": GET "/operations/{operation_id}/proof" => proof,
        scopes: [Read],
        refusals: [OperationNotFound];

    /// Approve or deny an operation that waits for review
    "review": POST "/operations/{operation_id}/review" => review,
        scopes: [Review],
        refusals: [OperationNotFound, NotWaiting, TermsChanged];

    /// End an operation whose execution could not be verified
    ///
    /// `succeeded` reads back once more, and is refused unless that matches.
    "settle": POST "/operations/{operation_id}/settle" => settle,
        scopes: [Review],
        refusals: [OperationNotFound, NotWaiting, ReadBackMismatch];
};

async fn list(api: &Api, request: &Request, own: Own<Operations>) -> Result<Json<OperationPage>> {
    own.ask(api, &api.customer(request)?, None, ListUnsettled).await
}

async fn read(api: &Api, request: &Request, (): ()) -> Result<Json<CompanyOperation>> {
    api.ask_about(OPERATION, request, ReadOperation).await
}

async fn proof(api: &Api, request: &Request, (): ()) -> Result<Json<ProofPackage>> {
    let Place { address, key } = api.place(OPERATION, request)?;
    api.edge.customer(&address).ask(&ReadProof { key, holder: None }).await.map(Json::assumed)
}

async fn review(
    api: &Api,
    request: &Request,
    Body(body): Body<ReviewBody>,
) -> Result<Json<CompanyOperation>> {
    let body = body.checked()?;
    let Place { address, key } = api.place(OPERATION, request)?;
    api.edge.customer(&address).ask(&Review { key, body }).await
}

async fn settle(
    api: &Api,
    request: &Request,
    Body(body): Body<SettleBody>,
) -> Result<Json<CompanyOperation>> {
    let Place { address, key } = api.place(OPERATION, request)?;
    api.edge.customer(&address).ask(&Settle { key, body }).await
}
