//! The agent's routes for requests and proposals.

use vxp_relationship::config::Effect;
use vxp_relationship::error::{Code, Result, parse_body};
use vxp_relationship::guard::Count;
use vxp_relationship::negotiation::held::{FollowHeld, HoldRequest, Holding, Intent};
use vxp_relationship::negotiation::proposal::{
    Accept, Counter, CounterTerms, Proposal, proposal_not_found,
};
use vxp_relationship::negotiation::request::{
    AgentRequest, CheckRequest, Checked, FollowRequest, Inquiry, Propose, read_result,
    started_by_agent,
};
use vxp_relationship::operation::StatusAndBody;
use vxp_relationship::operation::proof::ReadProof;
use vxp_relationship::operation::quote::Quote;
use vxp_relationship::operation::record::{Operation, request_not_found};
use vxp_relationship::seal::{Address, IdKind, Place};

use super::agent::Caller;
use crate::backend;
use crate::clients::count_if_new;
use crate::http::{Request, Response};
use crate::objects::Pending;

pub async fn start(caller: &mut Caller, request: &Request) -> Result<Response> {
    caller.require_admitted().await?;
    respond(caller.start(request).await?)
}

pub async fn read(caller: &mut Caller, request: &Request) -> Result<Response> {
    respond(caller.follow(request.param("request_id")?, Inquiry::View).await?)
}

pub async fn events(caller: &mut Caller, request: &Request) -> Result<Response> {
    respond(caller.follow(request.param("request_id")?, Inquiry::Events).await?)
}

pub async fn cancel(caller: &mut Caller, request: &Request) -> Result<Response> {
    respond(caller.follow(request.param("request_id")?, Inquiry::Cancel).await?)
}

pub async fn proof(caller: &mut Caller, request: &Request) -> Result<Response> {
    respond(caller.proof(request.param("request_id")?).await?)
}

pub async fn accept(caller: &mut Caller, request: &Request) -> Result<Response> {
    caller.require_admitted().await?;
    let approval = parse_body(&request.body().await?)?;
    let (address, proposal) = caller.proposal(request.param("proposal_id")?).await?;
    respond(caller.customer(&address).await?.ask(&Accept { proposal, approval }).await?)
}

pub async fn counter(caller: &mut Caller, request: &Request) -> Result<Response> {
    caller.require_admitted().await?;
    let terms = CounterTerms::parse(&request.body().await?)?;
    let (address, proposal) = caller.proposal(request.param("proposal_id")?).await?;
    caller.count_request().await?;
    let counter = Counter { proposal, terms, quoted: None };
    respond(caller.customer(&address).await?.ask(&counter).await?)
}

fn respond((status, body): StatusAndBody) -> Result<Response> {
    Response::json(status, &body)
}

impl Caller {
    /// Counts a request against its agent. Requests cost storage or a call to the backend, and an agent
    /// can invent any number of people.
    async fn count_request(&self) -> Result<()> {
        let (company, client_id) = (&self.edge.company, &self.holder.party.client_id);
        let limit = company.config.rate_limits.requests_per_client;
        let requests = Count::new(company, "requests by this agent", &[client_id], limit);
        self.edge.count_spread(requests).await
    }

    fn party_address(&self) -> Address {
        self.edge.company.secrets.sealer.party_address(&self.holder.party)
    }

    fn hold(&self, request: &AgentRequest, intent: Intent) -> Pending<'_, Holding> {
        self.edge
            .party(&self.party_address())
            .ask(&HoldRequest { request: request.clone(), intent })
    }

    async fn start(&mut self, http: &Request) -> Result<StatusAndBody> {
        let (edge, body) = (&self.edge.clone(), http.body().await?);
        let request = AgentRequest::parse(
            &edge.company,
            self.holder.clone(),
            http.header("idempotency-key"),
            &body,
        )?;
        self.admit().await?;
        self.count_request().await?;
        let Some(customer) = self.holder.grant.customer().map(|address| edge.customer(address))
        else {
            count_if_new(edge, &self.holder.party.client_id, &http.visitor()).await?;
            return self.wait_for_authority(&request).await;
        };
        let (call, budget) = match customer.ask(&CheckRequest(request.clone())).await? {
            Checked::Repeat(answer) => return Ok(answer),
            Checked::NeedsAuthority => return self.wait_for_authority(&request).await,
            Checked::Read(call) => return read_result(&request, &backend::ask(edge, call).await?),
            Checked::Quote(call, budget) => (call, budget),
        };
        if let Holding::Answered(answer) = self.hold(&request, Intent::Check).await? {
            return Ok(answer);
        }
        let mut quote = Quote::read(backend::ask(edge, call).await?)?;
        if let Some(fields) = request.check_total(&edge.company.config, &mut quote, budget)? {
            edge.log().warn("terms_without_total", fields);
        }
        if let Some(costly) = request.over_budget(&edge.company.config, &quote, budget) {
            return self.wait_for_authority(&costly).await;
        }
        match self.hold(&request, Intent::Bind).await? {
            Holding::Answered(answer) => Ok(answer),
            Holding::GoOn(history) => customer.ask(&Propose { request, quote, history }).await,
        }
    }

    /// Stores a request to wait for the authority that it lacks. A read is never stored, so it is
    /// refused instead.
    async fn wait_for_authority(&self, request: &AgentRequest) -> Result<StatusAndBody> {
        if request.effect == Effect::Write
            && let Holding::Answered(answer) = self.hold(request, Intent::Wait).await?
        {
            return Ok(answer);
        }
        Err(request.authorization_required(&self.edge.company.config))
    }

    /// The request's place, and the Customer object that would have its operation.
    async fn request(&mut self, id: &str) -> Result<(Place, Option<Address>)> {
        let place = self.locate(IdKind::Request, id, request_not_found).await?;
        if !started_by_agent(&place.key) {
            return Ok((place.clone(), Some(place.address)));
        }
        if place.address != self.party_address() {
            self.admit().await?;
            return Err(request_not_found());
        }
        Ok((place, self.holder.grant.customer().cloned()))
    }

    async fn follow(&mut self, id: &str, inquiry: Inquiry) -> Result<StatusAndBody> {
        let (Place { address, key }, customer) = self.request(id).await?;
        if let Some(customer) = &customer {
            let follow = FollowRequest { key: key.clone(), holder: self.holder.clone(), inquiry };
            if let Some(answer) = self.customer(customer).await?.ask(&follow).await? {
                return Ok(answer);
            }
        }
        if !started_by_agent(&key) {
            return Err(request_not_found());
        }
        self.admit().await?;
        self.edge
            .party(&address)
            .ask(&FollowHeld { key, has_account: customer.is_some(), inquiry })
            .await
    }

    async fn proof(&mut self, id: &str) -> Result<StatusAndBody> {
        let (Place { key, .. }, Some(customer)) = self.request(id).await? else {
            self.follow(id, Inquiry::View).await?;
            return Err(Code::RequestNotFound.because("the request has no operation yet"));
        };
        let read = ReadProof { key, holder: Some(self.holder.clone()) };
        Ok((200, self.customer(&customer).await?.ask(&read).await?))
    }

    async fn proposal(&mut self, id: &str) -> Result<(Address, Proposal)> {
        let (operation_id, revision) = Operation::split_proposal_id(id).unwrap_or_default();
        let Place { address, key } =
            self.locate(IdKind::Operation, operation_id, proposal_not_found).await?;
        Ok((address, Proposal { key, revision, holder: self.holder.clone() }))
    }
}
