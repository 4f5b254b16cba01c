//! Consent behind the company's own login.

use vxp_relationship::company::require_customer_id;
use vxp_relationship::consent::decision::{ListDecisions, NewDecision};
use vxp_relationship::error::{Result, parse_body};
use vxp_relationship::guard::Count;

use super::{Api, page};
use crate::consents::Consent;
use crate::http::{Request, Response};
use crate::routes::table::{Route, routes};

pub const ROUTES: &[Route<Api>] = routes! {
    GET, "/consents/{user_code}" => view;
    POST, "/consents/{user_code}/decision" => decide;
    GET, "/customers/{customer_id}/consents" => list;
};

async fn view(api: &Api, request: &Request) -> Result<Response> {
    let customer_id = request.query("customer_id").unwrap_or_default();
    require_customer_id("customer_id", &customer_id)?;
    let consent = find(api, request, &customer_id).await?;
    Response::json(200, &consent.view(&customer_id, request.query("locale").as_deref()).await?)
}

async fn decide(api: &Api, request: &Request) -> Result<Response> {
    let body: NewDecision = parse_body(&request.body().await?)?;
    let (replace, submission) = (body.replace, body.submission()?);
    let consent = find(api, request, &submission.customer_id).await?;
    Response::json(200, &consent.decide(submission, replace).await?.summary())
}

async fn list(api: &Api, request: &Request) -> Result<Response> {
    api.ask_customer(request, ListDecisions(page(request)?)).await
}

async fn find<'a>(api: &'a Api, request: &Request, customer_id: &str) -> Result<Consent<'a>> {
    let company = &api.edge.company;
    let limit = company.config.rate_limits.code_misses_per_customer;
    let misses = Count::new(company, "unknown codes for this customer", &[customer_id], limit);
    Consent::find(&api.edge, request.param("user_code")?, misses).await
}
