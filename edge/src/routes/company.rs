//! The company's API.

use serde_json::json;
use vxp_relationship::company::require_customer_id;
use vxp_relationship::consent::decision::{ListDecisions, Submission};
use vxp_relationship::error::{Code, Error, Result, parse_body};
use vxp_relationship::guard::Count;
use vxp_relationship::idempotency;
use vxp_relationship::oauth::token::credential;
use vxp_relationship::operation::proof::ReadProof;
use vxp_relationship::operation::staff::{
    ListUnsettled, ReadOperation, Review, ReviewBody, Settle, operation_not_found,
};
use vxp_relationship::relationship::gate;
use vxp_relationship::relationship::initiate::{Body, Initiate};
use vxp_relationship::relationship::outbox::{self, CancelEntry, ListEntries, ReadEntry};
use vxp_relationship::relationship::record::{ListRelationships, ReadRelationship};
use vxp_relationship::relationship::revoke::{
    RevokeAllRelationships, RevokeDelegation, RevokeRelationship, Revoker, delegation_not_found,
};
use vxp_relationship::seal::{Address, IdKind, Place};
use vxp_relationship::store::PageRequest;

use super::{method_not_allowed, not_found, support};
use crate::consents::Consent;
use crate::deployment::Edge;
use crate::http::{Request, Response};
use crate::objects::{Call, Json, Pending, Remote, SendRequest};
use crate::overview::Person;

pub async fn route(edge: &Edge, request: &Request, segments: &[&str]) -> Result<Response> {
    let authorization = request.header("authorization");
    if !credential(authorization.as_deref(), "Bearer")
        .is_some_and(|key| edge.company.secrets.accepts_api_key(key))
    {
        return Err(
            Code::InvalidApiKey.because("send one of VXP_API_KEYS as Authorization: Bearer")
        );
    }
    let api = Api { edge, request };
    let answer = match (request.method.as_str(), segments) {
        (
            _,
            ["health" | "events", ..]
            | ["customers", _]
            | ["customers", _, "events" | "export", ..],
        ) => {
            return support::route(&api, segments).await;
        }
        ("POST", ["relationships", id, "requests"]) => {
            let place = edge
                .company
                .secrets
                .sealer
                .locate(IdKind::Relationship, id)
                .ok_or_else(gate::not_found);
            return api.send(place.map(|place| (place.address, Some(place.key)))).await;
        }
        ("POST", ["customers", id, "requests"]) => {
            return api.send(Ok((api.customer(id)?, None))).await;
        }

        ("GET", ["outbox", id]) => api.entry(id, ReadEntry)?,
        ("POST", ["outbox", id, "cancel"]) => api.entry(id, CancelEntry)?,
        ("GET", ["relationships", id, "outbox"]) => {
            let page = api.page()?;
            api.relationship(id, |relationship_key| ListEntries { relationship_key, page })?
        }

        ("GET", ["relationships", id]) => {
            api.relationship(id, |key| ReadRelationship { key, party: None })?
        }
        ("DELETE", ["relationships", id]) => {
            let by = Revoker::Company;
            api.relationship(id, |key| RevokeRelationship { key, by, party: None })?
        }
        ("GET", ["customers", id, "relationships"]) => {
            api.relay(id, ListRelationships(api.page()?))?
        }
        ("DELETE", ["customers", id, "relationships"]) => {
            api.relay(id, RevokeAllRelationships(api.page()?))?
        }
        ("DELETE", ["customers", customer_id, "relationships", id]) => {
            let revoked = api.person(customer_id)?.revoke_relationship(id)?.await?;
            return Response::json(200, &json!({"relationships": [revoked]}));
        }
        ("DELETE", ["customers", customer_id, "delegations", id]) => {
            return Response::json(200, &api.person(customer_id)?.revoke_delegation(id)?.await?);
        }
        ("GET", ["customers", id, "overview"]) => {
            let overview = api.person(id)?.overview(request.query("locale").as_deref()).await?;
            return Response::json(200, &json!(overview));
        }
        ("DELETE", ["delegations", id]) => {
            let (customer, key) = api.locate(IdKind::Delegation, id, delegation_not_found)?;
            customer.relay(&RevokeDelegation { key, by: Revoker::Company })
        }

        ("GET", ["operations", id]) => api.operation(id, ReadOperation)?,
        ("GET", ["operations", id, "proof"]) => {
            api.operation(id, |key| ReadProof { key, holder: None })?
        }
        ("POST", ["operations", id, "review"]) => {
            let body = ReviewBody::parse(&request.body().await?)?;
            api.operation(id, |key| Review { key, body })?
        }
        ("POST", ["operations", id, "settle"]) => {
            let body = parse_body(&request.body().await?)?;
            api.operation(id, |key| Settle { key, body })?
        }
        ("GET", ["customers", id, "operations"]) => api.relay(id, ListUnsettled(api.page()?))?,

        ("GET", ["consents", user_code]) => return api.view_consent(user_code).await,
        ("POST", ["consents", user_code, "decision"]) => return api.decide(user_code).await,
        ("GET", ["customers", id, "consents"]) => api.relay(id, ListDecisions(api.page()?))?,

        _ => return method_not_allowed(methods_of(segments).ok_or_else(not_found)?),
    };
    Ok(Response::relayed(200, answer.await?))
}

fn methods_of(segments: &[&str]) -> Option<&'static str> {
    Some(match segments {
        ["relationships" | "customers", _, "requests"]
        | ["outbox", _, "cancel"]
        | ["operations", _, "review" | "settle"]
        | ["consents", _, "decision"] => "POST",
        ["outbox" | "consents", _]
        | ["relationships", _, "outbox"]
        | ["operations", _]
        | ["operations", _, "proof"]
        | ["customers", _, "consents" | "operations" | "overview"] => "GET",
        ["relationships", _] | ["customers", _, "relationships"] => "GET, DELETE",
        ["delegations", _] | ["customers", _, "relationships" | "delegations", _] => "DELETE",
        _ => return None,
    })
}

/// A call that is ready to be sent.
type Relay<'a> = Result<Pending<'a, Json>>;

pub(super) struct Api<'a> {
    pub edge: &'a Edge,
    pub request: &'a Request,
}

impl<'a> Api<'a> {
    /// The record's object, and its key there.
    pub fn locate(
        &self,
        kind: IdKind,
        id: &str,
        missing: fn() -> Error,
    ) -> Result<(Remote<'a>, String)> {
        let Place { address, key } =
            self.edge.company.secrets.sealer.locate(kind, id).ok_or_else(missing)?;
        Ok((self.edge.customer(&address), key))
    }

    pub fn customer(&self, customer_id: &str) -> Result<Address> {
        require_customer_id("customer_id", customer_id)?;
        Ok(self.edge.company.secrets.sealer.customer_address(customer_id))
    }

    fn person(&self, customer_id: &str) -> Result<Person<'_>> {
        Ok(Person { edge: self.edge, address: self.customer(customer_id)? })
    }

    pub fn page(&self) -> Result<PageRequest> {
        PageRequest::parse(
            self.request.query("limit").as_deref(),
            self.request.query("cursor").as_deref(),
        )
    }

    pub fn relay(&self, customer_id: &str, call: impl Call) -> Relay<'a> {
        Ok(self.edge.customer(&self.customer(customer_id)?).relay(&call))
    }

    fn relationship<C: Call>(&self, id: &str, call: impl FnOnce(String) -> C) -> Relay<'a> {
        let (customer, key) = self.locate(IdKind::Relationship, id, gate::not_found)?;
        Ok(customer.relay(&call(key)))
    }

    fn entry<C: Call>(&self, id: &str, call: impl FnOnce(String) -> C) -> Relay<'a> {
        let (customer, key) = self.locate(IdKind::Outbox, id, outbox::not_found)?;
        Ok(customer.relay(&call(key)))
    }

    fn operation<C: Call>(&self, id: &str, call: impl FnOnce(String) -> C) -> Relay<'a> {
        let (customer, key) = self.locate(IdKind::Operation, id, operation_not_found)?;
        Ok(customer.relay(&call(key)))
    }

    /// A malformed call is refused before an unknown relationship is.
    async fn send(&self, destination: Result<(Address, Option<String>)>) -> Result<Response> {
        let bytes = self.request.body().await?;
        let idempotency_key = idempotency::require_key(self.request.header("idempotency-key"))?;
        let body = Body::parse(&bytes)?;
        let (address, relationship_key) = destination?;
        let customer = self.edge.customer(&address);
        // RFC 7240 §4.1.
        let preferences = self.request.header("prefer").unwrap_or_default();
        let respond_async =
            preferences.split([',', ';']).any(|it| it.trim().eq_ignore_ascii_case("respond-async"));
        let request = Initiate { address, relationship_key, idempotency_key, body, quote: None };
        Response::relayed_with_status(
            customer.relay(&SendRequest { request, respond_async }).await?,
        )
    }

    async fn consent(&self, user_code: &str, customer_id: &str) -> Result<Consent<'_>> {
        let company = &self.edge.company;
        let limit = company.config.rate_limits.code_misses_per_customer;
        Consent::find(
            self.edge,
            user_code,
            Count::new(company, "unknown codes for this customer", &[customer_id], limit),
        )
        .await
    }

    async fn view_consent(&self, user_code: &str) -> Result<Response> {
        let customer_id = self.request.query("customer_id").unwrap_or_default();
        require_customer_id("customer_id", &customer_id)?;
        let consent = self.consent(user_code, &customer_id).await?;
        Response::json(
            200,
            &json!(consent.view(&customer_id, self.request.query("locale").as_deref()).await?),
        )
    }

    async fn decide(&self, user_code: &str) -> Result<Response> {
        let submission = Submission::parse(&self.request.body().await?)?;
        let consent = self.consent(user_code, &submission.customer_id).await?;
        Response::json(200, &consent.decide(submission).await?.summary())
    }
}
