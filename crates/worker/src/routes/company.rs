//! The company's API.

use serde_json::json;
use vxp_relationship::company::require_customer_id;
use vxp_relationship::consent::decision::{ListDecisions, NewDecision};
use vxp_relationship::error::{Code, Error, Result, parse_body};
use vxp_relationship::guard::Count;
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
use crate::idempotency_key;
use crate::objects::{Call, Json, Pending, SendRequest};
use crate::overview::{Extent, Person};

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
            let place = api.locate(RELATIONSHIP, id);
            return api.send(place.map(|place| (place.address, Some(place.key)))).await;
        }
        ("POST", ["customers", id, "requests"]) => {
            return api.send(Ok((api.customer(id)?, None))).await;
        }

        ("GET", ["outbox", id]) => api.about(ENTRY, id, ReadEntry)?,
        ("POST", ["outbox", id, "cancel"]) => api.about(ENTRY, id, CancelEntry)?,
        ("GET", ["relationships", id, "outbox"]) => {
            let page = api.page()?;
            api.about(RELATIONSHIP, id, |relationship_key| ListEntries { relationship_key, page })?
        }

        ("GET", ["relationships", id]) => {
            api.about(RELATIONSHIP, id, |key| ReadRelationship { key, party: None })?
        }
        ("DELETE", ["relationships", id]) => {
            let by = Revoker::Company;
            api.about(RELATIONSHIP, id, |key| RevokeRelationship { key, by, party: None })?
        }
        ("GET", ["customers", id, "relationships"]) => {
            api.relay(id, ListRelationships(api.page()?))?
        }
        ("DELETE", ["customers", id, "relationships"]) => {
            api.relay(id, RevokeAllRelationships(api.page()?))?
        }
        ("DELETE", ["customers", customer_id, "relationships", id]) => {
            let person = api.person(customer_id)?;
            if api.extent()? == Extent::WholeAgent {
                person.stop_contact(id).await?;
            }
            let revoked = person.revoke_relationship(id)?.await?;
            return Response::json(200, &json!({"relationships": [revoked]}));
        }
        ("DELETE", ["customers", customer_id, "delegations", id]) => {
            let person = api.person(customer_id)?;
            if api.extent()? == Extent::WholeAgent {
                person.disconnect(id).await?;
            }
            return Response::json(200, &person.revoke_delegation(id)?.await?);
        }
        ("GET", ["customers", id, "overview"]) => {
            let locale = request.query("locale");
            let overview = api.person(id)?.overview(locale.as_deref(), api.extent()?).await?;
            return Response::json(200, &json!(overview));
        }
        ("DELETE", ["delegations", id]) => {
            api.about(DELEGATION, id, |key| RevokeDelegation { key, by: Revoker::Company })?
        }

        ("GET", ["operations", id]) => api.about(OPERATION, id, ReadOperation)?,
        ("GET", ["operations", id, "proof"]) => {
            api.about(OPERATION, id, |key| ReadProof { key, holder: None })?
        }
        ("POST", ["operations", id, "review"]) => {
            let body = ReviewBody::parse(&request.body().await?)?;
            api.about(OPERATION, id, |key| Review { key, body })?
        }
        ("POST", ["operations", id, "settle"]) => {
            let body = parse_body(&request.body().await?)?;
            api.about(OPERATION, id, |key| Settle { key, body })?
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

/// A kind of record that a path names, and the refusal of an id that is not one.
pub(super) type Named = (IdKind, fn() -> Error);

const DELEGATION: Named = (IdKind::Delegation, delegation_not_found);
const ENTRY: Named = (IdKind::Outbox, outbox::not_found);
pub(super) const OPERATION: Named = (IdKind::Operation, operation_not_found);
const RELATIONSHIP: Named = (IdKind::Relationship, gate::not_found);

/// A call that is ready to be sent.
type Relay<'a> = Result<Pending<'a, Json>>;

pub(super) struct Api<'a> {
    pub edge: &'a Edge,
    pub request: &'a Request,
}

impl<'a> Api<'a> {
    pub fn locate(&self, (kind, missing): Named, id: &str) -> Result<Place> {
        self.edge.company.secrets.sealer.locate(kind, id).ok_or_else(missing)
    }

    /// A call to the record's object, made from its key there.
    pub fn about<C: Call>(&self, it: Named, id: &str, call: impl FnOnce(String) -> C) -> Relay<'a> {
        let Place { address, key } = self.locate(it, id)?;
        Ok(self.edge.customer(&address).relay(&call(key)))
    }

    pub fn customer(&self, customer_id: &str) -> Result<Address> {
        require_customer_id("customer_id", customer_id)?;
        Ok(self.edge.company.secrets.sealer.customer_address(customer_id))
    }

    fn person(&self, customer_id: &str) -> Result<Person<'_>> {
        Ok(Person { edge: self.edge, address: self.customer(customer_id)? })
    }

    fn extent(&self) -> Result<Extent> {
        match self.request.query("whole_agent").as_deref() {
            None | Some("false") => Ok(Extent::OneApproval),
            Some("true") => Ok(Extent::WholeAgent),
            Some(_) => Err(Code::InvalidRequest.because("whole_agent: must be true or false")),
        }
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

    /// A malformed call is refused before an unknown relationship is.
    async fn send(&self, destination: Result<(Address, Option<String>)>) -> Result<Response> {
        let bytes = self.request.body().await?;
        let idempotency_key = idempotency_key::read(self.request)?;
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
        let body: NewDecision = parse_body(&self.request.body().await?)?;
        let (replace, submission) = (body.replace, body.submission()?);
        let consent = self.consent(user_code, &submission.customer_id).await?;
        Response::json(200, &consent.decide(submission, replace).await?.summary())
    }
}
