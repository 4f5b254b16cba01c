//! The agent's routes under the endpoint.

use vxp_relationship::error::{Code, Error, Result, parse_body};
use vxp_relationship::oauth::dpop;
use vxp_relationship::oauth::token::{AccessToken, Admit, Holder, credential};
use vxp_relationship::relationship::gate;
use vxp_relationship::relationship::record::ReadRelationship;
use vxp_relationship::relationship::reply::Reply;
use vxp_relationship::relationship::revoke::{RevokeRelationship, Revoker};
use vxp_relationship::seal::{Address, IdKind, Place};
use vxp_webcrypto::WebCrypto;

use super::{method_not_allowed, operations};
use crate::deployment::Edge;
use crate::http::{Request, Response};
use crate::objects::Remote;
use crate::platform::now;

/// An agent whose token and proof hold. Replay and revocation are checked with its first call.
pub(super) struct Caller<'a> {
    pub edge: &'a Edge,
    pub holder: Holder,
    admit: Option<Admit>,
}

impl<'a> Caller<'a> {
    async fn authenticate(edge: &'a Edge, request: &Request, path: &str) -> Result<Self> {
        let authorization = request.header("authorization");
        let text = credential(authorization.as_deref(), "DPoP").ok_or_else(|| {
            Code::InvalidToken.because("send the access token as Authorization: DPoP")
        })?;
        let token = AccessToken::open(&edge.company, text, now())?;
        let call = dpop::Call {
            method: &request.method,
            url: &edge.company.config.url(path),
            access_token: Some(text),
        };
        let proof =
            dpop::verify(&WebCrypto, &edge.company, request.header("dpop").as_deref(), call, now())
                .await;
        // RFC 9449 §7.1: at a resource, a bad proof is a 401.
        let admit = proof
            .and_then(|proof| token.admission(proof))
            .map_err(|error| Error { status: 401, ..error })?;
        Ok(Self { edge, holder: token.holder, admit: Some(admit) })
    }

    pub async fn admit(&mut self) -> Result<()> {
        let Some(admit) = self.admit.take() else { return Ok(()) };
        self.edge.home_of(&self.holder.grant).ask(&admit).await
    }

    /// For one call. It takes one hop when the token is this customer's.
    pub async fn customer(&mut self, address: &Address) -> Result<Remote<'a>> {
        if self.holder.grant.customer() != Some(address) {
            self.admit().await?;
        }
        Ok(self.edge.customer(address).admitting(self.admit.take()))
    }

    pub async fn locate(
        &mut self,
        kind: IdKind,
        id: &str,
        missing: fn() -> Error,
    ) -> Result<Place> {
        match self.edge.company.secrets.sealer.locate(kind, id) {
            Some(place) => Ok(place),
            None => self.admit().await.and(Err(missing())),
        }
    }

    async fn relationship(&mut self, id: &str) -> Result<(Remote<'a>, String)> {
        let Place { address, key } = self.locate(IdKind::Relationship, id, gate::not_found).await?;
        Ok((self.customer(&address).await?, key))
    }
}

pub async fn route(
    edge: &Edge,
    request: &Request,
    path: &str,
    segments: &[&str],
) -> Result<Response> {
    let mut caller = Caller::authenticate(edge, request, path).await?;
    let party = caller.holder.party.clone();
    let answer = match (request.method.as_str(), segments) {
        ("GET", ["relationships", id]) => {
            let (customer, key) = caller.relationship(id).await?;
            customer.relay(&ReadRelationship { key, party: Some(party) })
        }
        ("DELETE", ["relationships", id]) => {
            let (customer, key) = caller.relationship(id).await?;
            customer.relay(&RevokeRelationship { key, by: Revoker::Agent, party: Some(party) })
        }
        (_, ["relationships", _]) => return method_not_allowed("GET, DELETE"),
        ("POST", ["relationships", id, "replies"]) => {
            let answer = parse_body(&request.body().await?)?;
            let (customer, relationship_key) = caller.relationship(id).await?;
            customer.relay(&Reply { relationship_key, party, answer })
        }
        (_, ["relationships", _, "replies"]) => return method_not_allowed("POST"),
        _ => return operations::route(caller, request, segments).await,
    };
    Ok(Response::relayed(200, answer.await?))
}
