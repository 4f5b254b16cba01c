//! Reading and revoking, as the company and on a person's behalf.

use serde::{Deserialize, Serialize};
use vxp_relationship::error::{Code, Result};
use vxp_relationship::lifecycle::revoke::{
    RevokeAllRelationships, RevokeDelegation, RevokeRelationship,
};
use vxp_relationship::overview::view::Overview;
use vxp_relationship::relationship::record::{ListRelationships, ReadRelationship};
use vxp_relationship::relationship::revocation::Revoker;
use vxp_relationship::relationship::shapes::{
    CompanyRelationship, RelationshipPage, RelationshipView, RevokedDelegation,
};

use super::input::{PageQuery, Query};
use super::route::{CompanyRoute, company_routes};
use super::search::{Own, Relationships};
use super::{Api, DELEGATION, RELATIONSHIP};
use crate::http::Request;
use crate::objects::Json;
use crate::overview::{Extent, Person};

pub const ROUTES: &[CompanyRoute] = company_routes! {
    /// Read a relationship
    "relationship": GET "/relationships/{relationship_id}" => read,
        scopes: [Read],
        refusals: [RelationshipNotFound];

    /// Revoke a relationship
    "revoke": DELETE "/relationships/{relationship_id}" => revoke,
        scopes: [Revoke],
        refusals: [RelationshipNotFound];

    /// List a customer's relationships
    "relationships": GET "/customers/{customer_id}/relationships" => list,
        scopes: [Read];

    /// Revoke all of a customer's relationships
    ///
    /// Approvals that an agent has yet to redeem end too. Only the answer is paged.
    "revokeAll": DELETE "/customers/{customer_id}/relationships" => revoke_all,
        scopes: [Revoke];

    /// Revoke a relationship, as the person's doing
    "revokeForPerson":
        DELETE "/customers/{customer_id}/relationships/{relationship_id}" => revoke_for_person,
        scopes: [Consent, Revoke],
        refusals: [RelationshipNotFound];

    /// Revoke everything that one approval granted
    ///
    /// Its relationship is revoked with it.
    "revokeDelegation": DELETE "/delegations/{delegation_id}" => revoke_delegation,
        scopes: [Revoke],
        refusals: [DelegationNotFound];

    /// Revoke everything that one approval granted, as the person's doing
    ///
    /// Its relationship is revoked with it.
    "revokeDelegationForPerson":
        DELETE "/customers/{customer_id}/delegations/{delegation_id}" => revoke_delegation_for_person,
        scopes: [Consent, Revoke],
        refusals: [DelegationNotFound];

    /// Show a person their agents
    "overview": GET "/customers/{customer_id}/overview" => overview,
        scopes: [Consent, Read];
};

async fn read(api: &Api, request: &Request, (): ()) -> Result<Json<CompanyRelationship>> {
    let read = |key| ReadRelationship { key, party: None };
    api.ask_about(RELATIONSHIP, request, read).await.map(as_company)
}

async fn revoke(api: &Api, request: &Request, (): ()) -> Result<Json<CompanyRelationship>> {
    let revoke = |key| RevokeRelationship { key, by: Revoker::Company, party: None };
    api.ask_about(RELATIONSHIP, request, revoke).await.map(as_company)
}

async fn list(
    api: &Api,
    request: &Request,
    own: Own<Relationships>,
) -> Result<Json<RelationshipPage>> {
    own.ask(api, &api.customer(request)?, None, ListRelationships).await
}

async fn revoke_all(
    api: &Api,
    request: &Request,
    Query(page): Query<PageQuery>,
) -> Result<Json<RelationshipPage>> {
    api.ask_customer(request, RevokeAllRelationships(page.parse()?)).await
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct RevokedRelationships {
    #[cfg_attr(feature = "schema", schemars(with = "Vec<CompanyRelationship>"))]
    relationships: Vec<Json<CompanyRelationship>>,
}

async fn revoke_for_person(
    api: &Api,
    request: &Request,
    Query(extent): Query<ExtentQuery>,
) -> Result<Json<RevokedRelationships>> {
    let (person, id) = (person(api, request)?, request.param("relationship_id")?);
    if extent.parse()? == Extent::WholeAgent {
        person.stop_contact(id).await?;
    }
    let revoked = as_company(person.revoke_relationship(id).await?);
    Ok(Json::of(&RevokedRelationships { relationships: vec![revoked] }))
}

async fn revoke_delegation(
    api: &Api,
    request: &Request,
    (): (),
) -> Result<Json<RevokedDelegation>> {
    api.ask_about(DELEGATION, request, |key| RevokeDelegation { key, by: Revoker::Company }).await
}

async fn revoke_delegation_for_person(
    api: &Api,
    request: &Request,
    Query(extent): Query<ExtentQuery>,
) -> Result<Json<RevokedDelegation>> {
    let (person, id) = (person(api, request)?, request.param("delegation_id")?);
    if extent.parse()? == Extent::WholeAgent {
        person.disconnect(id).await?;
    }
    person.revoke_delegation(id).await
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct OverviewQuery {
    /// A language tag, or an `Accept-Language` header.
    locale: Option<String>,
    #[serde(flatten)]
    extent: ExtentQuery,
}

async fn overview(
    api: &Api,
    request: &Request,
    Query(query): Query<OverviewQuery>,
) -> Result<Json<Overview>> {
    let person = person(api, request)?;
    Ok(Json::of(&person.overview(query.locale.as_deref(), query.extent.parse()?).await?))
}

fn person<'a>(api: &'a Api, request: &Request) -> Result<Person<'a>> {
    Ok(Person { edge: &api.edge, address: api.customer(request)? })
}

/// A call that names no party gives the company's view.
fn as_company(view: Json<RelationshipView>) -> Json<CompanyRelationship> {
    Json::assumed(view.into_value())
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct ExtentQuery {
    /// Whether a card, and a stop, stands for all that one agent holds, or for one approval.
    #[cfg_attr(feature = "schema", schemars(with = "Option<bool>"))]
    whole_agent: Option<String>,
}

impl ExtentQuery {
    fn parse(&self) -> Result<Extent> {
        match self.whole_agent.as_deref() {
            None | Some("false") => Ok(Extent::OneApproval),
            Some("true") => Ok(Extent::WholeAgent),
            Some(_) => Err(Code::InvalidRequest.because("whole_agent: must be true or false")),
        }
    }
}
