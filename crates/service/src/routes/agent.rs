//! The agent's routes under the endpoint.

use vxp_relationship::error::{Code, Error, Result, parse_body};
use vxp_relationship::lifecycle::revoke::RevokeRelationship;
use vxp_relationship::oauth::dpop;
use vxp_relationship::oauth::token::{AccessToken, Admit, Holder, credential};
use vxp_relationship::outbox::reply::{ReadQuestion, Reply};
use vxp_relationship::relationship::gate;
use vxp_relationship::relationship::record::ReadRelationship;
use vxp_relationship::relationship::revocation::Revoker;
use vxp_relationship::seal::{Address, IdKind, Place};

use crate::deployment::Edge;
use crate::http::{Request, Response};
use crate::objects::{Remote, class};

/// An agent whose token and proof hold. Replay and revocation are checked with its first call.
pub struct Caller {
    pub edge: Edge,
    pub holder: Holder,
    admit: Option<Admit>,
}

impl Caller {
    pub async fn authenticate(edge: Edge, request: &Request) -> Result<Self> {
        let authorization = request.header("authorization");
        let text = credential(authorization.as_deref(), "DPoP").ok_or_else(|| {
            Code::InvalidToken.because("send the access token as Authorization: DPoP")
        })?;
        let token = AccessToken::open(&edge.company, text, edge.now())?;
        let call = dpop::Call {
            method: &request.method,
            url: &edge.company.config.url(&request.path),
            access_token: Some(text),
        };
        let proof =
            dpop::verify(&edge, &edge.company, request.header("dpop").as_deref(), call, edge.now())
                .await;
        // RFC 9449 §7.1: at a resource, a bad proof is a 401.
        let admit = proof
            .and_then(|proof| token.admission(proof))
            .map_err(|error| Error { status: 401, ..error })?;
        Ok(Self { edge, holder: token.holder, admit: Some(admit) })
    }

    /// Refuses a blocked agent. It may still read its relationships and revoke them.
    pub async fn require_admitted(&self) -> Result<()> {
        self.edge.require_admitted(&self.holder.party.client_id).await
    }

    pub async fn admit(&mut self) -> Result<()> {
        let Some(admit) = self.admit.take() else { return Ok(()) };
        self.edge.ask_home_of(&self.holder.grant, &admit).await
    }

    /// The customer's object, for one call. If the token is this customer's, that same call checks it.
    pub async fn customer(&mut self, address: &Address) -> Result<Remote<class::Customer>> {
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
        if let Some(place) = self.edge.company.secrets.sealer.locate(kind, id) {
            return Ok(place);
        }
        // Check the token first, so that a revoked token or a replayed proof is refused for that
        // reason.
        self.admit().await?;
        Err(missing())
    }

    /// The object of the relationship that the path names, and its key there.
    async fn relationship(
        &mut self,
        request: &Request,
    ) -> Result<(Remote<class::Customer>, String)> {
        let id = request.param("relationship_id")?;
        let Place { address, key } = self.locate(IdKind::Relationship, id, gate::not_found).await?;
        Ok((self.customer(&address).await?, key))
    }
}

pub async fn read_relationship(caller: &mut Caller, request: &Request) -> Result<Response> {
    let (customer, key) = caller.relationship(request).await?;
    let party = Some(caller.holder.party.clone());
    Response::json(200, &customer.ask(&ReadRelationship { key, party }).await?)
}

pub async fn revoke_relationship(caller: &mut Caller, request: &Request) -> Result<Response> {
    let (customer, key) = caller.relationship(request).await?;
    let party = Some(caller.holder.party.clone());
    Response::json(
        200,
        &customer.ask(&RevokeRelationship { key, by: Revoker::Agent, party }).await?,
    )
}

pub async fn reply(caller: &mut Caller, request: &Request) -> Result<Response> {
    caller.require_admitted().await?;
    let answer = parse_body(&request.body().await?)?;
    let (customer, relationship_key) = caller.relationship(request).await?;
    let party = caller.holder.party.clone();
    Response::json(200, &customer.ask(&Reply { relationship_key, party, answer }).await?)
}

pub async fn read_question(caller: &mut Caller, request: &Request) -> Result<Response> {
    let (customer, relationship_key) = caller.relationship(request).await?;
    let (party, alert_id) = (caller.holder.party.clone(), request.param("alert_id")?.to_owned());
    Response::json(200, &customer.ask(&ReadQuestion { relationship_key, party, alert_id }).await?)
}
