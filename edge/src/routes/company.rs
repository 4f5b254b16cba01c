//! The company's API.

use serde_json::{Value, json};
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
use crate::objects::{Call, SendRequest};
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
    let body = match (request.method.as_str(), segments) {
        (
            _,
            ["health" | "events", ..]
            | ["customers", _]
            | ["customers", _, "events" | "export", ..],
        ) => {
            return support::route(&api, segments).await;
        }
        ("POST", ["relationships", id, "requests"]) => {
            let place = api.locate(IdKind::Relationship, id, gate::not_found);
            return api.send(place.map(|place| (place.address, Some(place.key)))).await;
        }
        ("POST", ["customers", id, "requests"]) => {
            return api.send(Ok((api.customer(id)?, None))).await;
        }

        ("GET", ["outbox", id]) => api.entry(id, ReadEntry).await?,
        ("POST", ["outbox", id, "cancel"]) => api.entry(id, CancelEntry).await?,
        ("GET", ["relationships", id, "outbox"]) => {
            let page = api.page()?;
            api.relationship(id, |relationship_key| ListEntries { relationship_key, page }).await?
        }

        ("GET", ["relationships", id]) => {
            api.relationship(id, |key| ReadRelationship { key, party: None }).await?
        }
        ("DELETE", ["relationships", id]) => {
            api.relationship(id, |key| RevokeRelationship {
                key,
                by: Revoker::Company,
                party: None,
            })
            .await?
        }
        ("GET", ["customers", id, "relationships"]) => {
            api.ask(id, ListRelationships(api.page()?)).await?
        }
        ("DELETE", ["customers", id, "relationships"]) => {
            api.ask(id, RevokeAllRelationships(api.page()?)).await?
        }
        ("DELETE", ["customers", customer_id, "relationships", id]) => {
            json!({"relationships": [api.person(customer_id)?.revoke_relationship(id).await?]})
        }
        ("DELETE", ["customers", customer_id, "delegations", id]) => {
            api.person(customer_id)?.revoke_delegation(id).await?
        }
        ("GET", ["customers", id, "overview"]) => {
            json!(api.person(id)?.overview(request.query("locale").as_deref()).await?)
        }
        ("DELETE", ["delegations", id]) => {
            let Place { address, key } =
                api.locate(IdKind::Delegation, id, delegation_not_found)?;
            edge.customer(&address).ask(&RevokeDelegation { key, by: Revoker::Company }).await?
        }

        ("GET", ["operations", id]) => api.operation(id, ReadOperation).await?,
        ("GET", ["operations", id, "proof"]) => {
            api.operation(id, |key| ReadProof { key, holder: None }).await?
        }
        ("POST", ["operations", id, "review"]) => {
            let body = ReviewBody::parse(&request.body().await?)?;
            api.operation(id, |key| Review { key, body }).await?
        }
        ("POST", ["operations", id, "settle"]) => {
            let body = parse_body(&request.body().await?)?;
            api.operation(id, |key| Settle { key, body }).await?
        }
        ("GET", ["customers", id, "operations"]) => api.ask(id, ListUnsettled(api.page()?)).await?,

        ("GET", ["consents", user_code]) => api.view_consent(user_code).await?,
        ("POST", ["consents", user_code, "decision"]) => api.decide(user_code).await?,
        ("GET", ["customers", id, "consents"]) => api.ask(id, ListDecisions(api.page()?)).await?,

        _ => return method_not_allowed(methods_of(segments).ok_or_else(not_found)?),
    };
    Response::json(200, &body)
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

pub(super) struct Api<'a> {
    pub edge: &'a Edge,
    pub request: &'a Request,
}

impl Api<'_> {
    pub fn locate(&self, kind: IdKind, id: &str, missing: fn() -> Error) -> Result<Place> {
        self.edge.company.secrets.sealer.locate(kind, id).ok_or_else(missing)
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

    pub async fn ask<C: Call>(&self, customer_id: &str, call: C) -> Result<C::Output> {
        self.edge.customer(&self.customer(customer_id)?).ask(&call).await
    }

    async fn relationship<C: Call>(
        &self,
        id: &str,
        call: impl FnOnce(String) -> C,
    ) -> Result<C::Output> {
        let Place { address, key } = self.locate(IdKind::Relationship, id, gate::not_found)?;
        self.edge.customer(&address).ask(&call(key)).await
    }

    async fn entry<C: Call>(&self, id: &str, call: impl FnOnce(String) -> C) -> Result<C::Output> {
        let Place { address, key } = self.locate(IdKind::Outbox, id, outbox::not_found)?;
        self.edge.customer(&address).ask(&call(key)).await
    }

    pub async fn operation<C: Call>(
        &self,
        id: &str,
        call: impl FnOnce(String) -> C,
    ) -> Result<C::Output> {
        let Place { address, key } = self.locate(IdKind::Operation, id, operation_not_found)?;
        self.edge.customer(&address).ask(&call(key)).await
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
        let (status, record) = customer.ask(&SendRequest { request, respond_async }).await?;
        Response::json(status, &record)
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

    async fn view_consent(&self, user_code: &str) -> Result<Value> {
        let customer_id = self.request.query("customer_id").unwrap_or_default();
        require_customer_id("customer_id", &customer_id)?;
        let consent = self.consent(user_code, &customer_id).await?;
        Ok(json!(consent.view(&customer_id, self.request.query("locale").as_deref()).await?))
    }

    async fn decide(&self, user_code: &str) -> Result<Value> {
        let submission = Submission::parse(&self.request.body().await?)?;
        let consent = self.consent(user_code, &submission.customer_id).await?;
        Ok(consent.decide(submission).await?.summary())
    }
}
