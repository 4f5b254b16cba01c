//! Poppy's conversation endpoint (§8).

use serde::Serialize;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::guard::{Count, Spend};
use vxp_relationship::oauth::sign_in::{self, SignInToken};
use vxp_relationship::oauth::{call_limits, dpop};
use vxp_relationship::poppy::conversation::Caller;
use vxp_relationship::poppy::post::{Body, Post, Route};
use vxp_relationship::poppy::read::{ReadEvents, parse_wait};
use vxp_relationship::poppy::session;
use vxp_relationship::poppy::session::{Presented, Session};
use vxp_relationship::poppy::sign_in::{Account, UseSignIn};

use crate::clients::{Agent, count_if_new};
use crate::deployment::Edge;
use crate::http::{Request, Response};
use crate::objects::{Remote, class};

/// Adds Poppy's `WWW-Authenticate` challenge to a 401.
pub fn with_challenge(
    edge: &Edge,
    authorization: Option<&str>,
    answer: Result<Response>,
) -> Result<Response> {
    match answer {
        Err(error) if error.status == 401 => {
            let challenge = sign_in::challenge(&edge.company.config, &error, authorization);
            Ok(Response::json(401, &error.body())?.header("www-authenticate", challenge))
        }
        answer => answer,
    }
}

pub async fn start(edge: &Edge, request: &Request) -> Result<Response> {
    post(edge, request, Route::Start).await
}

pub async fn message(edge: &Edge, request: &Request) -> Result<Response> {
    post(edge, request, Route::Messages(conversation_id(request)?)).await
}

pub async fn handoff(edge: &Edge, request: &Request) -> Result<Response> {
    post(edge, request, Route::Handoff(conversation_id(request)?)).await
}

pub async fn cancel_handoff(edge: &Edge, request: &Request) -> Result<Response> {
    post(edge, request, Route::CancelHandoff(conversation_id(request)?)).await
}

pub async fn close(edge: &Edge, request: &Request) -> Result<Response> {
    post(edge, request, Route::Close(conversation_id(request)?)).await
}

fn conversation_id(request: &Request) -> Result<String> {
    Ok(request.param("conversation_id")?.into())
}

fn home_of(edge: &Edge, caller: &Caller) -> Remote<class::Party> {
    edge.party(&edge.company.secrets.sealer.party_address(&caller.party))
}

pub async fn read(edge: &Edge, request: &Request) -> Result<Response> {
    let (caller, _) = authenticate(edge, request).await?;
    let wait_seconds = request.query("wait").map_or(Ok(0), |wait| parse_wait(&wait))?;
    let (home, cursor) = (home_of(edge, &caller), request.query("cursor"));
    let read =
        ReadEvents { caller, conversation_id: conversation_id(request)?, cursor, wait_seconds };
    Response::json(200, &home.ask(&read).await?)
}

/// The answer to a post that does not wait for events.
#[derive(Serialize)]
struct Accepted {
    conversation_id: String,
}

async fn post(edge: &Edge, request: &Request, route: Route) -> Result<Response> {
    let (caller, jti) = authenticate(edge, request).await?;
    edge.require_admitted(&caller.party.client_id).await?;
    let wait = request.query("wait").map(|wait| parse_wait(&wait)).transpose()?;
    let body = Body::parse(&edge.company, route, &request.body().await?)?;
    if caller.account.is_none() {
        // Limit posts by visitor, because anyone can run an agent and every post is stored.
        let visitor = request.visitor();
        count_if_new(edge, &caller.party.client_id, &visitor).await?;
        let limit = edge.company.config.rate_limits.signed_out_posts_per_visitor;
        let what = "signed-out posts from this address";
        edge.count_spread(Count::new(&edge.company, what, &[&visitor], limit)).await?;
    }
    let (home, status) = (home_of(edge, &caller), body.status());
    let cursor = if wait.is_some() { request.query("cursor") } else { None };
    let post = Post { caller, jti, body, cursor };
    let conversation_id = home.ask(&post).await?;
    let Some(wait_seconds) = wait else {
        return Response::json(status, &Accepted { conversation_id });
    };
    let Post { caller, cursor, .. } = post;
    let read = ReadEvents { caller, conversation_id, cursor, wait_seconds };
    Response::json(status, &home.ask(&read).await?)
}

/// Authenticates the caller. Also gives the session's `jti`, which a post spends.
async fn authenticate(edge: &Edge, request: &Request) -> Result<(Caller, Spend)> {
    session::require_version(request.header("poppy-version").as_deref())?;
    let authorization = request.header("authorization");
    let call = dpop::Call {
        method: &request.method,
        url: &edge.company.config.url(&request.path),
        access_token: sign_in::presented_token(authorization.as_deref())?,
    };
    let Session { party, jti } = verify_session(edge, request, &call).await?;
    let Some(text) = call.access_token else { return Ok((Caller { party, account: None }, jti)) };

    let token = SignInToken::open(&edge.company, text, edge.now())?;
    if let Some(thumbprint) = token.check_use(&party.client_id, authorization.as_deref())? {
        // RFC 9449 §7.1: at a resource, a bad proof is a 401.
        prove_possession(edge, request, call, thumbprint).await.map_err(|error| {
            if error.code == Code::InvalidDpopProof {
                Error { status: 401, ..error }
            } else {
                error
            }
        })?;
    }
    let sign_in = UseSignIn { place: token.delegation, sub: party.sub.clone() };
    let account: Account = edge.customer(&sign_in.place.address).ask(&sign_in).await?;
    Ok((Caller { party, account: Some(account) }, jti))
}

async fn verify_session(edge: &Edge, request: &Request, call: &dpop::Call<'_>) -> Result<Session> {
    let header = request.header("poppy-session");
    let presented = Presented::parse(header.as_deref())?;
    let (company, visitor) = (&edge.company, request.visitor());
    let verified: Result<(Session, bool)> = async {
        let agent = Agent::named(edge, &presented.client_id, &visitor).await;
        let mut agent = agent.map_err(session::of_client)?;
        let delegation =
            agent.verify(async |client| presented.verify_delegation(edge, client).await).await?;
        agent.client.require_own_keys().map_err(session::of_client)?;
        let session = presented.verify(edge, company, delegation, call, edge.now()).await?;
        Ok((session, agent.is_approved))
    }
    .await;
    let is_approved = verified.as_ref().is_ok_and(|(_, is_approved)| *is_approved);
    if !is_approved {
        edge.count(&call_limits::poppy_call(company, call.method, &visitor)).await?;
    }
    verified.map(|(session, _)| session)
}

async fn prove_possession(
    edge: &Edge,
    request: &Request,
    call: dpop::Call<'_>,
    thumbprint: &str,
) -> Result<()> {
    let header = request.header("dpop");
    let proof = dpop::verify(edge, &edge.company, header.as_deref(), call, edge.now()).await?;
    proof.require_key(thumbprint)?;
    if edge.spend(&proof.jti).await? { Ok(()) } else { Err(dpop::replayed()) }
}
