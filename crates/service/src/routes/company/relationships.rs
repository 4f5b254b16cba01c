//! Reading and revoking, as the company and on a person's behalf.

use serde_json::json;
use vxp_relationship::error::{Code, Result};
use vxp_relationship::lifecycle::revoke::{
    RevokeAllRelationships, RevokeDelegation, RevokeRelationship,
};
use vxp_relationship::relationship::record::{ListRelationships, ReadRelationship};
use vxp_relationship::relationship::revocation::Revoker;

use super::{Api, DELEGATION, RELATIONSHIP, page};
use crate::http::{Request, Response};
use crate::overview::{Extent, Person};
use crate::routes::table::{Route, routes};

pub const ROUTES: &[Route<Api>] = routes! {
    GET, "/relationships/{relationship_id}" => read;
    DELETE, "/relationships/{relationship_id}" => revoke;
    GET, "/customers/{customer_id}/relationships" => list;
    DELETE, "/customers/{customer_id}/relationships" => revoke_all;
    DELETE, "/customers/{customer_id}/relationships/{relationship_id}" => revoke_for_person;
    DELETE, "/delegations/{delegation_id}" => revoke_delegation;
    DELETE, "/customers/{customer_id}/delegations/{delegation_id}" => revoke_delegation_for_person;
    GET, "/customers/{customer_id}/overview" => overview;
};

async fn read(api: &Api, request: &Request) -> Result<Response> {
    api.ask_about(RELATIONSHIP, request, |key| ReadRelationship { key, party: None }).await
}

async fn revoke(api: &Api, request: &Request) -> Result<Response> {
    let revoke = |key| RevokeRelationship { key, by: Revoker::Company, party: None };
    api.ask_about(RELATIONSHIP, request, revoke).await
}

async fn list(api: &Api, request: &Request) -> Result<Response> {
    api.ask_customer(request, ListRelationships(page(request)?)).await
}

async fn revoke_all(api: &Api, request: &Request) -> Result<Response> {
    api.ask_customer(request, RevokeAllRelationships(page(request)?)).await
}

async fn revoke_for_person(api: &Api, request: &Request) -> Result<Response> {
    let (person, id) = (person(api, request)?, request.param("relationship_id")?);
    if extent(request)? == Extent::WholeAgent {
        person.stop_contact(id).await?;
    }
    Response::json(200, &json!({"relationships": [person.revoke_relationship(id).await?]}))
}

async fn revoke_delegation(api: &Api, request: &Request) -> Result<Response> {
    api.ask_about(DELEGATION, request, |key| RevokeDelegation { key, by: Revoker::Company }).await
}

async fn revoke_delegation_for_person(api: &Api, request: &Request) -> Result<Response> {
    let (person, id) = (person(api, request)?, request.param("delegation_id")?);
    if extent(request)? == Extent::WholeAgent {
        person.disconnect(id).await?;
    }
    Response::json(200, &person.revoke_delegation(id).await?)
}

async fn overview(api: &Api, request: &Request) -> Result<Response> {
    let locale = request.query("locale");
    let overview = person(api, request)?.overview(locale.as_deref(), extent(request)?).await?;
    Response::json(200, &overview)
}

fn person<'a>(api: &'a Api, request: &Request) -> Result<Person<'a>> {
    Ok(Person { edge: &api.edge, address: api.customer(request)? })
}

fn extent(request: &Request) -> Result<Extent> {
    match request.query("whole_agent").as_deref() {
        None | Some("false") => Ok(Extent::OneApproval),
        Some("true") => Ok(Extent::WholeAgent),
        Some(_) => Err(Code::InvalidRequest.because("whole_agent: must be true or false")),
    }
}
