//! Consent behind the company's own login.

use serde::{Deserialize, Serialize};
use vxp_relationship::company::require_customer_id;
use vxp_relationship::consent::compose::asides;
use vxp_relationship::consent::decision::{ListDecisions, NewDecision};
use vxp_relationship::consent::shapes::{ConsentPage, DecisionSummary};
use vxp_relationship::consent::view::{Asides, View};
use vxp_relationship::consent::words::Words;
use vxp_relationship::error::Result;
use vxp_relationship::guard::Count;

use super::Api;
use super::input::{Body, PageQuery, Query};
use super::route::{CompanyRoute, company_routes};
use crate::consents::Consent;
use crate::http::Request;
use crate::objects::Json;

pub const ROUTES: &[CompanyRoute] = company_routes! {
    /// Show a person what an agent asks for
    "consentView": GET "/consents/{user_code}" => view,
        scopes: [Consent],
        refusals: [ConsentNotFound, AgentBlocked, RateLimited, BackendUnavailable];

    /// Record the person's decision
    ///
    /// The relationship exists once the agent redeems its device code.
    "decide": POST "/consents/{user_code}/decision" => decide,
        scopes: [Consent],
        refusals: [
            InvalidRequest, InvalidAuthorizationDetails, ConsentNotFound, ConsentExpired,
            AlreadyDecided, ViewChanged, AgentBlocked, RateLimited, BackendUnavailable,
        ];

    /// List the evidence of a customer's decisions
    "consents": GET "/customers/{customer_id}/consents" => list,
        scopes: [Read];
};

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct ViewQuery {
    /// The customer who signed in.
    #[cfg_attr(feature = "schema", schemars(required, length(min = 1, max = 128)))]
    customer_id: Option<String>,
    /// A language tag, or an `Accept-Language` header.
    locale: Option<String>,
    /// What the person knows their account by, such as an email address. The card shows it, or else `customer_id`.
    account_name: Option<String>,
}

/// What `<vxp-consent>` renders, and who is asking. Pass it on unchanged.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct ViewOfAgent {
    #[serde(flatten)]
    view: View,
    #[serde(flatten)]
    asides: Asides,
    client_id: String,
}

async fn view(
    api: &Api,
    request: &Request,
    Query(query): Query<ViewQuery>,
) -> Result<Json<ViewOfAgent>> {
    let customer_id = query.customer_id.unwrap_or_default();
    require_customer_id("customer_id", &customer_id)?;
    let consent = find(api, request, &customer_id).await?;
    let view = consent.view(&customer_id, query.locale.as_deref()).await?;
    let intl = api.edge.intl();
    let words =
        Words { config: &api.edge.company.config, intl: intl.as_ref(), locale: &view.locale };
    let name = query.account_name.filter(|name| !name.trim().is_empty()).unwrap_or(customer_id);
    let asides = asides(&words, view.status, Some(&name));
    Ok(Json::of(&ViewOfAgent { view, asides, client_id: consent.asked.client_id }))
}

async fn decide(
    api: &Api,
    request: &Request,
    Body(body): Body<NewDecision>,
) -> Result<Json<DecisionSummary>> {
    let (replace, submission) = (body.replace, body.submission()?);
    let consent = find(api, request, &submission.customer_id).await?;
    Ok(Json::of(&consent.decide(submission, replace).await?.to_summary()))
}

async fn list(
    api: &Api,
    request: &Request,
    Query(page): Query<PageQuery>,
) -> Result<Json<ConsentPage>> {
    api.ask_customer(request, ListDecisions(page.parse()?)).await
}

async fn find<'a>(api: &'a Api, request: &Request, customer_id: &str) -> Result<Consent<'a>> {
    let company = &api.edge.company;
    let limit = company.config.rate_limits.code_misses_per_customer;
    let misses = Count::new(company, "unknown codes for this customer", &[customer_id], limit);
    Consent::find(&api.edge, request.param("user_code")?, misses).await
}
